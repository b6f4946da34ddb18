"""Exact tests against the definitions: Schur complements in SymPy, and sums over all states."""

import math
import random
from fractions import Fraction
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError
from exactpma.graphical import DiscreteModel, GaussianModel, IsingModel, chow_liu, ci, log, structure
from exactpma.graphical.independence import one_by_one
from exactpma.graphical.models.array_sums import array_sums
from exactpma.graphical.models.moments import exact_sums
from tests.graphical.models import discrete_models, gaussian_models, statements

pytestmark = pytest.mark.filterwarnings("ignore:a constant counts")


def conditioned(matrix, given):
    for k in given:
        if matrix[k, k]:
            matrix = matrix - matrix[:, k] * matrix[k, :] / matrix[k, k]
    return matrix


@given(gaussian_models(range(2, 5)))
def test_gaussian_tests_equal_the_schur_complement(model):
    for i, j, rest in statements(model.n):
        left, found = conditioned(model.covariance.to_sympy(), rest), ci(model, i, j, rest)
        assert model.conditional_covariance(i, j, rest) == left[i, j]
        if not left[i, i] * left[j, j]:
            assert found.status == "undefined"
        else:
            assert found.rho_squared == left[i, j] ** 2 / (left[i, i] * left[j, j])
            assert (found.sign, found.status == "dependent") == (sympy.sign(left[i, j]), left[i, j] != 0)


def test_an_undefined_test_is_no_answer():
    with pytest.raises(InputError, match="undefined"):
        bool(ci([[1, 1, 0], [1, 1, 0], [0, 0, 1]], 0, 2, [1]))


@pytest.mark.parametrize(
    "model",
    [
        GaussianModel([[3, 2, 1, 2], [2, 4, 2, 1], [1, 2, 7, 1], [2, 1, 1, 6]]),
        IsingModel.from_weights([[2, 3, 1, 5], [3, 1, 7, 2], [1, 7, 3, 4], [5, 2, 4, 1]]),
    ],
    ids=["gaussian", "ising"],
)
def test_the_chain_rule_is_an_exact_tie(model):
    whole, parts = model.cmi(0, [1, 2], [3]), model.cmi(0, 1, [3]) + model.cmi(0, 2, [1, 3])
    assert whole == parts
    assert whole < parts + log(1 + Fraction(1, 10**200))


@given(gaussian_models())
def test_the_structure_from_minors_equals_one_test_at_a_time(model):
    found = structure(model)
    assert (found._independent, found._undefined) == one_by_one(model)
    assert found.is_gaussoid or not model.is_regular


def test_parity_breaks_a_gaussoid_axiom():
    found = structure(DiscreteModel([[a, b, a ^ b] for a in (0, 1) for b in (0, 1)]))
    assert (found.cinet, found.gaussoid_violation.axiom) == ("010101", "composition")


def test_a_path_is_faithful_to_its_graph_and_to_no_other():
    model = GaussianModel.from_precision(nx.to_numpy_array(nx.path_graph(5)) + 3 * np.eye(5))
    assert structure(model).faithful
    assert (0, 4, (2,)) in structure(model, nx.cycle_graph(5)).unfaithful
    assert (0, 4, ()) in structure(model, nx.path_graph(4)).non_markov


@given(st.lists(st.lists(st.floats(-1e12, 1e12) | st.integers(-9, 9), min_size=5, max_size=5), min_size=1))
def test_machine_sums_equal_exact_sums(columns):
    cells = np.array(columns, dtype=float)
    cells[np.abs(cells) < 1e-20] = 0
    readings = array_sums(cells), exact_sums(cells.tolist(), list(map(str, range(len(cells)))))
    fast, plain = (
        ([Fraction(x, scale**2) for row in products for x in row], [Fraction(x, scale) for x in sums])
        for products, sums, scale in readings
    )
    assert fast == plain


def test_the_sample_covariance_reads_each_float_as_it_prints():
    data = np.random.default_rng(0).standard_normal((5000, 2)) * [1e-3, 1e6]
    x, y = ([Fraction(repr(cell)) for cell in column] for column in data.T.tolist())
    expected = (sum(a * b for a, b in zip(x, y, strict=True)) - sum(x) * sum(y) / 5000) / 4999
    assert GaussianModel.from_data(data).covariance[0, 1] == expected


def plain_cmi(law, i, j, rest):
    def chance(state, places):
        return sum(p for other, p in law.items() if all(other[k] == state[k] for k in places))

    ratios = {
        x: chance(x, (i, j, *rest)) * chance(x, rest) / (chance(x, (i, *rest)) * chance(x, (j, *rest)))
        for x in law
    }
    return set(ratios.values()) == {1}, sum(law[x] * math.log(ratios[x]) for x in law)


def assert_tests_follow(model, law):
    for i, j, rest in statements(model.n, 2):
        independent, nats = plain_cmi(law, i, j, rest)
        assert model.independent(i, j, rest) == independent == (model.cmi(i, j, rest) == 0)
        assert float(model.cmi(i, j, rest)) == pytest.approx(nats, abs=1e-12)


@given(discrete_models(most_levels=2))
def test_a_table_follows_its_empirical_law(model):
    rows = list(map(tuple, model.codes.T.tolist()))
    assert_tests_follow(model, {row: Fraction(rows.count(row), len(rows)) for row in set(rows)})


@pytest.mark.parametrize("seed", range(8))
def test_an_ising_model_follows_its_definition(seed):
    rng, weights = random.Random(seed), [[1] * 4 for _ in range(4)]
    for i, j in [*combinations(range(4), 2), *((i, i) for i in range(4))]:
        weights[i][j] = weights[j][i] = Fraction(rng.choice(["1", "1", "2", "1/2", "7/3"]))
    law = {
        x: math.prod(weights[i][j] for i, j in combinations(range(4), 2) if x[i] == x[j])
        * math.prod(weights[i][i] for i in range(4) if x[i] == 1)
        for x in product((-1, 1), repeat=4)
    }
    law = {x: Fraction(weight) / sum(law.values()) for x, weight in law.items()}
    model = IsingModel.from_weights(weights)
    by_tanh = IsingModel.from_tanh([[(w - 1) / (w + 1) for w in row] for row in weights])
    assert model.marginal(range(4)) == by_tanh.marginal(range(4)) == law
    assert_tests_follow(model, law)


def test_twenty_spins_on_a_cycle():
    model, t = IsingModel.from_tanh(nx.to_numpy_array(nx.cycle_graph(20)) / 2), Fraction(1, 2)
    assert 4 * model.probability({0: 1, 7: 1}) - 1 == (t**7 + t**13) / (1 + t**20)
    assert (model.independent(0, 7, [3, 12]), model.independent(0, 7, [3])) == (True, False)


def test_rational_couplings_decide_an_exact_cancellation():
    def square(last):
        return IsingModel.from_couplings([[0, 1, 0, last], [1, 0, 1, 0], [0, 1, 0, 1], [last, 0, 1, 0]])

    assert square(-1).independent(0, 2)
    assert not square(Fraction(1, 10**40) - 1).independent(0, 2)
    assert square(1).cmi(0, 1) == square(1).cmi(2, 3) > square(1).cmi(0, 2)
    pair = IsingModel.from_couplings([[0, "1/2"], ["1/2", 0]])
    assert float(pair.probability([1, 1])) == pytest.approx((1 + math.tanh(0.5)) / 4)


def test_a_short_decimal_prints_as_itself():
    model = IsingModel.from_couplings([[0, "0.3"], ["0.3", 0]])
    assert (str(model.probability({0: 1})), str(model.tanh(0, 1))) == ("0.5", "0.2913126124…")


@pytest.mark.parametrize("build", [IsingModel.from_couplings, IsingModel.from_tanh])
def test_the_time_limit_reaches_the_table_of_states(build):
    with pytest.raises(TimeoutError):
        ci(build(nx.to_numpy_array(nx.cycle_graph(20)) / 4), 0, 1, timeout=0)


def test_samplers_are_seeded_and_follow_their_models():
    normal = GaussianModel.from_precision([[2, 1, 0], [1, 2, 1], [0, 1, 2]])
    spins = IsingModel.from_tanh([[0.3, 0.5, -0.4], [0.5, 0, 0.2], [-0.4, 0.2, -0.1]])
    for model in (normal, spins):
        assert (model.sample(9, seed=1) == model.sample(9, seed=1)).all()
        assert (model.sample(9, seed=1) != model.sample(9, seed=2)).any()
    assert np.cov(normal.sample(50_000, seed=0).T) == pytest.approx(
        normal.covariance.to_numpy(float), abs=0.03
    )
    seen = DiscreteModel(spins.sample(50_000, seed=0)).marginal(range(3))
    assert max(abs(seen[x] - p) for x, p in spins.marginal(range(3)).items()) < 0.01


@given(discrete_models())
def test_chow_liu_equals_the_best_of_all_spanning_trees(model):
    information = {pair: model.cmi(*pair) for pair in combinations(range(model.n), 2)}
    trees = [edges for edges in combinations(information, model.n - 1) if nx.is_forest(nx.Graph(edges))]
    weights = {edges: sum(map(information.get, edges), log(1)) for edges in trees}
    heaviest, found = max(weights.values()), chow_liu(model)
    best = [edges for edges in trees if weights[edges] == heaviest]
    assert found.edges in best
    assert found.unique == (len(best) == 1)
    assert {other for _, other in found.ties} == set().union(*best) - set(found.edges)
