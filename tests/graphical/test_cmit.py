"""The filtered search gives the plain exact search's answer, however close the call."""

import random
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError, cmit
from exactpma.graphical import (
    DiscreteModel,
    GaussianModel,
    IsingModel,
    causal_learn_test,
    pgmpy_test,
    recovering_thresholds,
)
from exactpma.graphical.learning.filtered_search import FilteredSearch
from exactpma.graphical.learning.search import SeparatorSearch
from exactpma.graphical.learning.statistics import statistic_for
from exactpma.graphical.learning.thresholding import filtered_search, threshold_graph
from exactpma.numbers.reals import INFINITY, enclose
from tests.graphical.models import discrete_models, gaussian_models, hilbert, statements

pytestmark = pytest.mark.filterwarnings(
    "ignore:a constant counts", "ignore:the test of", "ignore:.*dropped only"
)
HAIR = Fraction(1, 10**31)


def assert_searches_agree(model, test, eta, rng):
    """At 0, and at, just under and just over a pair's minimum and the value of some other test."""
    statistic, eta = statistic_for(model, test), min(eta, model.n - 2)
    plain, (i, j, rest) = (
        SeparatorSearch(statistic, eta),
        rng.choice(list(statements(model.n, eta))),
    )
    thresholds, pairs = [Fraction(0)], list(combinations(range(model.n), 2))
    least = filtered_search(statistic, eta).minima(pairs)
    assert [test.key for test in least] == [test.key for test in plain.minima(pairs)]
    for key in (plain.weakest([(i, j)]).key, statistic.key(i, j, rest)):
        if key is not None and (value := statistic.value(key)) is not INFINITY:
            bounds = enclose(value, 40)
            thresholds += [value, bounds.lower * (1 - HAIR), bounds.upper * (1 + HAIR), bounds.upper + HAIR]
    for threshold in thresholds:
        fast = filtered_search(statistic, eta, jobs=2)
        assert isinstance(fast, FilteredSearch)
        assert threshold_graph(fast, threshold, ((0, 1),)) == threshold_graph(plain, threshold, ((0, 1),))


@pytest.mark.parametrize("test", ["cmi", "covariance"])
@given(model=gaussian_models(), eta=st.integers(0, 3), rng=st.randoms(use_true_random=True))
def test_the_gaussian_filter(test, model, eta, rng):
    assert_searches_agree(model, test, eta, rng)


@pytest.mark.parametrize(("n", "shift", "eta"), [(12, 0, 2), (9, 10**6, 3), (9, 0, 7)])
def test_the_gaussian_filter_on_hilbert_matrices(n, shift, eta):
    assert_searches_agree(GaussianModel(hilbert(n, shift)), "cmi", eta, random.Random(n))


@given(discrete_models(), st.integers(0, 3), st.randoms(use_true_random=True))
def test_the_discrete_filter(model, eta, rng):
    assert_searches_agree(model, "cmi", eta, rng)


@given(discrete_models(most_levels=2), st.integers(0, 3), st.randoms(use_true_random=True))
def test_the_variation_filter(model, eta, rng):
    assert_searches_agree(model, "variation", eta, rng)


@pytest.mark.parametrize("seed", range(3))
def test_the_chain_rule_passes_over_no_test_that_matters(seed):
    """A noisy chain, where its bounds are sharp, with a copied column and a sum of two others."""
    generator = np.random.default_rng(seed)
    chain = (generator.random((600, 5)) < 0.15).cumsum(axis=1) % 3
    rows = np.column_stack([chain, chain[:, 1], (chain[:, 0] + chain[:, 4]) % 2])
    model = DiscreteModel(generator.permutation(rows, axis=1))
    assert_searches_agree(model, "cmi", 2, random.Random(seed))


def test_a_large_array_of_integers_is_checked_as_a_list_is():
    factor = np.random.default_rng(0).integers(-9, 10, (24, 30))
    regular, singular = factor @ factor.T, factor[:, :20] @ factor[:, :20].T
    for matrix in (regular, singular):
        array, lists = GaussianModel(matrix), GaussianModel(matrix.tolist())
        assert cmit(array, 1, "0.05") == cmit(lists, 1, "0.05")
        assert (array.covariance, array.is_regular) == (lists.covariance, matrix is regular)
    with pytest.raises(InputError, match="is symmetric"):
        GaussianModel(regular + np.eye(24, k=3, dtype=int))
    with pytest.raises(InputError, match="not positive semidefinite"):
        GaussianModel(singular - np.eye(24, dtype=int))


@pytest.mark.parametrize(("dtype", "bits"), [(np.int8, 6), (np.int64, 62), (np.uint64, 63)])
def test_an_array_of_integers_that_floats_would_round_is_taken_exactly(dtype, bits):
    """Two variables differ in the last bit of a variance, and one is a constant."""
    matrix = np.eye(20, dtype=dtype)
    matrix[:2, :2] = 1 << bits
    for last_bit, constant in ((1, 1), (0, 1), (1, 0)):
        matrix[1, 1], matrix[2, 2] = (1 << bits) + last_bit, constant
        array, lists = GaussianModel(matrix), GaussianModel(matrix.tolist())
        assert array.is_regular == lists.is_regular == bool(last_bit and constant)
        assert array.cmi(0, 1) == lists.cmi(0, 1)
    matrix[1, 1] = (1 << bits) - 1
    with pytest.raises(InputError, match="not positive semidefinite"):
        GaussianModel(matrix)


def on_graph(graph):
    return GaussianModel.from_precision(nx.to_numpy_array(graph) + 4 * np.eye(len(graph)))


def test_the_margin_is_exactly_the_thresholds_of_the_same_graph():
    model = on_graph(nx.cycle_graph(6))
    found = cmit(model, 1, "0.01")
    lower, upper = found.margin.lower, found.margin.upper
    assert nx.is_isomorphic(found.graph, nx.cycle_graph(6))
    assert cmit(model, 1, lower).edges == cmit(model, 1, enclose(upper, 40).lower).edges == found.edges
    assert cmit(model, 1, enclose(lower, 40).lower).edges != found.edges != cmit(model, 1, upper).edges
    assert all(model.cmi(*pair, rest) <= Fraction(1, 100) for pair, rest in found.separators.items())
    assert recovering_thresholds(model, nx.cycle_graph(6), 1) == found.margin
    assert not recovering_thresholds(model, nx.path_graph(6), 1)


def test_true_zeros_are_proved_on_sixty_variables():
    found = cmit(on_graph(nx.cycle_graph(60)).covariance, 2, 0)
    assert nx.utils.edges_equal(found.edges, nx.cycle_graph(60).edges)
    assert found.separators[10, 40] == (0, 11)


@pytest.mark.parametrize("test", ["cmi", "variation"])
def test_an_exact_ising_model_gives_its_graph(test):
    model = IsingModel.from_tanh(nx.to_numpy_array(nx.cycle_graph(5)) / 4)
    assert cmit(model, 2, 0, test=test).edges == model.edges


def test_ties_that_bear_on_nothing_are_not_proved():
    rng = random.Random(1)
    couplings = np.diag([rng.uniform(0.1, 0.5) for _ in range(8)], 1)
    model = IsingModel.from_couplings(couplings + couplings.T)
    found = cmit(model, 1, "0.01", test="variation")
    assert found.edges == model.edges
    assert float(model.variation(0, 1)) == pytest.approx(np.tanh(couplings[0, 1]))
    assert found.margin.lower == 0 < found.margin.upper <= np.tanh(couplings[couplings > 0].min()) + 1e-9


@pytest.mark.parametrize("test", ["cmi", "variation"])
def test_couplings_give_the_margin_of_the_same_model_by_its_tanh(test):
    couplings = nx.to_numpy_array(nx.cycle_graph(5)) / 4 + np.eye(5) / 10
    exact, near = (
        cmit(model, 1, "0.02", test=test)
        for model in (IsingModel.from_couplings(couplings), IsingModel.from_tanh(np.tanh(couplings)))
    )
    assert exact.edges == near.edges
    assert float(exact.margin.lower) == pytest.approx(float(near.margin.lower), rel=1e-12)
    assert float(exact.margin.upper) == pytest.approx(float(near.margin.upper), rel=1e-12)


def test_an_edge_lost_to_a_copied_variable_gets_a_note():
    with pytest.warns(UserWarning, match="dropped only because 2 determines 1"):
        assert cmit([[2, 2, 1], [2, 2, 1], [1, 1, 2]], 1, "0.01", test="covariance").edges == ((0, 1),)


@pytest.mark.parametrize(("eta", "threshold", "test"), [(-1, 0, "cmi"), (1, -1, "cmi"), (1, 0, "variation")])
def test_bad_arguments_are_refused(eta, threshold, test):
    with pytest.raises(InputError):
        cmit([[1, 0], [0, 1]], eta, threshold, test=test)


def test_causal_learn_recovers_a_known_dag():
    search = pytest.importorskip("causallearn.search.ConstraintBased.PC")
    truth = nx.petersen_graph()
    result = search.pc(np.eye(20, 10), indep_test=causal_learn_test(on_graph(truth)), show_progress=False)
    assert nx.utils.graphs_equal(nx.Graph(nx.Graph(result.G.graph != 0).edges()), nx.Graph(truth.edges))


def test_pgmpy_recovers_a_known_dag():
    discovery, pandas = pytest.importorskip("pgmpy.causal_discovery"), pytest.importorskip("pandas")
    model = GaussianModel.from_sem({("a", "c"): 1, ("b", "c"): 1, ("c", "d"): 1})
    search = discovery.PC(ci_test=pgmpy_test(model), variant="stable", show_progress=False)
    found = search.fit(pandas.DataFrame(np.eye(9, 4), columns=list("abcd"))).causal_graph_
    assert set(found.edges) == {("a", "c"), ("b", "c"), ("c", "d")}


def test_the_pgmpy_oracle_takes_names_and_a_threshold():
    model = GaussianModel(on_graph(nx.path_graph(3)).covariance, "abc")
    assert [pgmpy_test(model)("a", "c", rest, data=None) for rest in ([], ["b"])] == [False, True]
    assert pgmpy_test(model, "0.01")("a", "c", [])
