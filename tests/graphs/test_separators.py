import math
from itertools import combinations, permutations

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError
from exactpma.graphs import girth, local_separation, local_separator, random_graph, separates
from exactpma.graphs.separators import CONVENTIONS, reference_separator, short_paths
from exactpma.runtime.budget import BudgetSpent


def check_against_brute_force(graph, gamma, convention):
    sizes = {}
    for i, j in (permutations if convention == "ball" else combinations)(graph, 2):
        if not graph.has_edge(i, j):
            found = local_separator(graph, i, j, gamma, convention)
            assert {i, j}.isdisjoint(found)
            assert all(set(found) & set(path) for path in short_paths(graph, i, j, gamma, convention))
            sizes[i, j] = len(reference_separator(graph, i, j, gamma, convention))
            assert len(found) == sizes[i, j], (graph.edges, i, j, gamma, convention)
    result = local_separation(graph, gamma, convention)
    assert result.eta == len(result.separator) == max(sizes.values(), default=0)
    if sizes:
        assert result.eta == sizes[result.worst_pair]
        assert separates(graph, *result.worst_pair, result.separator, gamma, convention)
    else:
        assert result.worst_pair is None


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("n", [0, 1, 2, 3, 4, 5, 6, pytest.param(7, marks=pytest.mark.slow)])
def test_every_small_graph_agrees_with_brute_force(n, convention):
    for graph in nx.graph_atlas_g():
        if len(graph) == n:
            for gamma in [*range(1, n + 1), None]:
                check_against_brute_force(graph, gamma, convention)


@given(st.integers(7, 11), st.integers(0, 10**6), st.integers(2, 8), st.sampled_from(CONVENTIONS))
def test_larger_graphs_agree_with_brute_force(n, seed, gamma, convention):
    check_against_brute_force(nx.gnm_random_graph(n, n + seed % 8, seed=seed), gamma, convention)


# For each seed, a pair whose two flows disagree, so that the search has to branch.
BRANCHING = {
    0: (7, 17), 2: (10, 15), 3: (4, 15), 4: (0, 1), 5: (2, 17), 6: (0, 9), 14: (0, 19), 15: (2, 15),
    17: (1, 2), 21: (2, 10), 23: (0, 6), 26: (4, 11), 27: (1, 19), 28: (0, 8), 29: (1, 18), 31: (2, 15),
    32: (5, 6), 34: (5, 7), 35: (5, 15), 36: (0, 8), 37: (6, 9), 39: (1, 10), 46: (9, 10), 50: (8, 19),
    51: (5, 8), 54: (0, 14), 57: (12, 16), 59: (4, 16), 61: (6, 14), 62: (4, 6), 63: (1, 13), 64: (0, 3),
    68: (12, 15), 69: (1, 17), 70: (8, 15), 72: (2, 11), 74: (4, 9), 81: (1, 14), 82: (15, 19), 83: (1, 14),
}  # fmt: skip


def test_cases_that_need_branching_agree_with_brute_force():
    for seed, (i, j) in BRANCHING.items():
        graph, length = nx.gnm_random_graph(20, 28 + seed % 11, seed=seed), 5 + seed % 3
        found = local_separator(graph, i, j, length, "at-most")
        assert separates(graph, i, j, found, length, "at-most")
        assert len(found) == len(reference_separator(graph, i, j, length, "at-most"))


def test_menger_fails_under_a_length_bound():
    """Any two short paths meet, yet no one node is on all."""
    graph = nx.Graph()
    for path in ("sabct", "sdebct", "sabfgt", "sahict"):
        nx.add_path(graph, path)
    paths = [set(path[1:-1]) for path in short_paths(graph, "s", "t", 5, "at-most")]
    assert all(first & second for first, second in combinations(paths, 2))
    assert len(local_separator(graph, "s", "t", 5, "at-most")) == 2


def test_a_long_detour_between_short_paths_needs_no_cut():
    graph = nx.cycle_graph(9)
    assert [len(local_separator(graph, 0, 2, gamma)) for gamma in (2, 3, 7, 8, None)] == [0, 1, 1, 2, 2]


def test_the_ball_is_not_symmetric():
    graph = nx.Graph(["ia", "aj", "ib", "bc", "ce", "ed", "ae", "ad", "dj"])
    assert len(local_separator(graph, "i", "j", 2, "ball")) == 2
    assert len(local_separator(graph, "j", "i", 2, "ball")) == 1


@given(st.integers(0, 10**6), st.sampled_from([None, 1, 2, 3, 4]), st.sampled_from(CONVENTIONS))
def test_sets_are_separated_when_no_short_path_avoids_the_given_nodes(seed, gamma, convention):
    graph = nx.gnm_random_graph(8, 8, seed=seed)
    left, right, removed = [0, 1], [2], [3, 4, 5][: seed % 4]
    paths = [path for i in left for j in right for path in short_paths(graph, i, j, gamma, convention)]
    expected = all(set(removed) & set(path) for path in paths)
    assert separates(graph, left, right, removed, gamma, convention) == expected


def test_exact_separators_match_networkx_on_a_larger_graph():
    graph = random_graph("erdos-renyi", 60, degree=5, seed=2)
    for i, j in list(nx.non_edges(graph))[::60]:
        assert len(local_separator(graph, i, j)) == nx.node_connectivity(graph, i, j)


def test_a_thousand_nodes():
    graph = random_graph("erdos-renyi", 1000, degree=3, seed=0)
    results = [local_separation(graph, 4, convention) for convention in CONVENTIONS]
    assert results[0].eta <= results[1].eta <= results[2].eta
    for result in results:
        assert separates(graph, *result.worst_pair, result.separator, 4, result.convention)
        for smaller in combinations(result.separator, result.eta - 1):
            assert not separates(graph, *result.worst_pair, smaller, 4, result.convention)
    assert local_separation(random_graph("tree", 1000, seed=0)).eta == 1


def test_any_hashable_is_a_node():
    grid = nx.grid_2d_graph(3, 3)
    assert set(local_separator(grid, (0, 0), (1, 1), 3)) == {(0, 1), (1, 0)}
    assert separates(grid, (0, 0), [(2, 2), (1, 1)], [(0, 1), (1, 0)])


def test_loops_and_repeated_edges_change_nothing():
    graph = nx.MultiGraph([(0, 0), (0, 1), (0, 1), (1, 2)])
    assert local_separation(graph).separator == (1,)
    assert girth(graph) == math.inf


def test_girth_is_the_shortest_cycle():
    for graph in nx.graph_atlas_g()[:209]:
        assert girth(graph) == min(map(len, nx.simple_cycles(graph)), default=math.inf)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: local_separator(g, 0, 1), "adjacent"),
        (lambda g: local_separator(g, 0, 0), "two different"),
        (lambda g: local_separator(g, 0, 9), "no node '9'"),
        (lambda g: local_separator(g, 0, 2, 0), "gamma is '0'"),
        (lambda g: local_separation(g, 2.5), "gamma is '2.5'"),
        (lambda g: local_separation(g, 2, "near"), "shorter, at-most, ball"),
        (lambda g: local_separation(g.to_directed(), 2), "directed"),
        (lambda g: girth([(0, 1)]), "not a graph"),
        (lambda g: separates(g, [0, 1], [2], [1]), "disjoint"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call(nx.cycle_graph(5))


def test_a_spent_budget_gives_no_answer():
    with pytest.raises(BudgetSpent):
        local_separation(nx.petersen_graph(), 4, timeout=0)
