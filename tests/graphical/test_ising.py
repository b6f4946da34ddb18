"""Elimination against the table of all states, and the Ising filter against the plain search."""

import random
from fractions import Fraction
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpma import LimitError, cmit
from exactpma.graphical import DiscreteModel, IsingModel, ci, log
from exactpma.graphical.learning.ising_filter import IsingSearch, ising_search
from exactpma.graphical.learning.search import SeparatorSearch
from exactpma.graphical.learning.statistics import statistic_for
from exactpma.graphical.learning.thresholding import threshold_graph
from exactpma.graphical.models.state_sums import StateSums, marginal_weights
from tests.graphical.models import statements

WEIGHTS = ["1", "1", "1", "2", "1/2", "7/3", "1.000001", "1e12", "1e-30"]


def random_weights(n, rng, choices=WEIGHTS):
    rows = [[1] * n for _ in range(n)]
    for i, j in [*combinations(range(n), 2), *((i, i) for i in range(n))]:
        rows[i][j] = rows[j][i] = rng.choice(choices)
    return IsingModel.from_weights(rows)


def on_graph(graph, value, build=IsingModel.from_couplings):
    return build(nx.to_numpy_array(graph) * value)


@given(st.randoms(use_true_random=True))
def test_elimination_equals_the_table_of_states(rng):
    n = 11
    pairs = [*rng.sample(list(combinations(range(n), 2)), rng.randint(0, 25)), (3, 3), (7, 7)]
    factors = {pair: (rng.choice([1, 2, 10**20]), rng.choice([1, 3])) for pair in pairs}
    fast, table = StateSums(n, factors, 1, 100), StateSums(n, factors, 1, 100)._upper_sums
    kept = tuple(sorted(rng.sample(range(n), rng.randint(0, 4))))
    for variables in (kept, kept[1:]):
        assert fast.marginal(variables) == marginal_weights(table, variables)
    assert "_upper_sums" not in vars(fast)
    states = (dict(zip(kept, state, strict=True)) for state in product((0, 1), repeat=len(kept)))
    assert list(map(fast.weight, states)) == marginal_weights(table, kept)


@pytest.mark.parametrize("seed", range(4))
def test_leaving_out_idle_conditions_changes_nothing(seed):
    model = random_weights(5, random.Random(seed), ["1", "1", "1", "2", "1/3"])
    table = DiscreteModel.from_probabilities(model.marginal(range(5)))
    for question in statements(5):
        assert model.cmi(*question) == table.cmi(*question)
        assert model.variation(*question) == table.variation(*question)
        assert ci(model, *question).status == ci(table, *question).status


def test_a_cycle_of_two_hundred_spins():
    model, t = on_graph(nx.cycle_graph(200), 0.5, IsingModel.from_tanh), Fraction(1, 2)
    assert 4 * model.probability({0: 1, 7: 1}) - 1 == (t**7 + t**193) / (1 + t**200)
    assert model.probability([1] * 200) == ((1 + t) / 2) ** 200 / (1 + t**200)
    assert not model.independent(0, 1, range(2, 200))


def test_a_six_by_six_grid_from_couplings():
    graph = nx.grid_2d_graph(6, 6)
    model, near = on_graph(graph, 0.3), on_graph(graph, np.tanh(0.3), IsingModel.from_tanh)
    assert float(model.cmi(0, 35, [14, 21])) == pytest.approx(float(near.cmi(0, 35, [14, 21])), rel=1e-9)
    assert float(model.probability([1] * 36)) == pytest.approx(float(near.probability([1] * 36)))
    assert model.cmi(0, 1) == model.cmi(35, 29) != model.cmi(14, 15)
    assert model.probability({8: 1}) == Fraction(1, 2)


def test_a_dense_model_is_refused_at_once():
    with pytest.raises(LimitError, match="densely"):
        ci(on_graph(nx.complete_graph(30), 0.1), 0, 1)
    with pytest.raises(LimitError, match="23 spins"):
        on_graph(nx.path_graph(30), 0.1).marginal(range(23))


def test_informations_of_couplings_add_up():
    model = IsingModel.from_couplings([[0.1, 0.37, -0.2], [0.37, 0, 0.511], [-0.2, 0.511, 0.3]])
    first, second = model.cmi(0, 1), model.cmi(0, 2, [1])
    assert float(first + second) == pytest.approx(float(first) + float(second))
    assert first + second == model.cmi(0, [1, 2]) > first
    assert first + first == 2 * first == first / Fraction(1, 2)
    assert first == model.entropy(0) + model.entropy(1) - model.entropy([0, 1])
    assert sum([first, log(2), 1]) - first == log(2) + 1
    chain = on_graph(nx.path_graph(3), 0.25)
    assert chain.cmi(0, [1, 2]) == chain.cmi(0, 1) + chain.cmi(0, 2, [1])
    assert 1 / chain.probability({0: 1}) == 2


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(2, 5), st.sampled_from(["cmi", "variation"]), st.randoms(use_true_random=True))
def test_the_ising_filter(n, test, rng):
    model, eta, pairs = random_weights(n, rng), rng.randint(0, n - 2), list(combinations(range(n), 2))
    statistic = statistic_for(model, test)
    plain, fast = (make(statistic, eta) for make in (SeparatorSearch, ising_search))
    if isinstance(fast, IsingSearch):
        for pair in pairs:
            for sets, lows, highs in fast._bounds(pair):
                for rest, low, high in zip(sets.tolist(), lows, highs, strict=True):
                    assert Fraction(low) <= statistic.key(*pair, tuple(rest)) <= Fraction(high)
    assert [least.key for least in fast.minima(pairs)] == [least.key for least in plain.minima(pairs)]
    for threshold in (Fraction(0), plain.weakest([rng.choice(pairs)]).key):
        assert threshold_graph(fast, threshold) == threshold_graph(plain, threshold)


def test_the_filter_on_a_model_too_large_for_a_table():
    model = on_graph(nx.ladder_graph(13), 0.3)
    assert isinstance(ising_search(statistic_for(model, "cmi"), 2), IsingSearch)
    found = cmit(model, 2, "0.01")
    assert found.edges == model.edges
    i, j, rest = found.margin.edge
    assert float(found.margin.upper) == pytest.approx(float(model.cmi(i, j, rest)))
    assert {least.pair for least in found.path[: len(found.edges)]} == set(found.edges)
