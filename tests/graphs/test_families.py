from statistics import mean

import networkx as nx
import pytest

from exactpma import InputError
from exactpma.graphs import girth, random_graph
from exactpma.graphs.families import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_the_seed_fixes_a_simple_graph(family):
    first, again, other = (random_graph(family, 60, seed=seed) for seed in (1, 1, 2))
    assert list(first) == list(range(60))
    assert list(first.edges) == list(again.edges) != list(other.edges)
    assert nx.number_of_selfloops(first) == 0
    assert all(
        len(random_graph(family, p, seed=0)) == p for p in ((3,) if family == "watts-strogatz" else (1, 2, 3))
    )


def test_trees():
    assert all(nx.is_tree(random_graph("tree", p, seed=p)) for p in range(1, 30))


@pytest.mark.parametrize(("degree", "least"), [(2, 3), (3, 5), (4, 6), (3, 9), (1, 4)])
def test_bounded_degree_keeps_its_bounds_and_has_no_room_left(degree, least):
    graph = random_graph("bounded-degree", 80, degree=degree, girth=least, seed=3)
    assert max(d for _, d in graph.degree) == degree
    assert girth(graph) >= least
    far = dict(nx.all_pairs_shortest_path_length(graph))
    for i, j in nx.non_edges(graph):
        assert degree in (graph.degree[i], graph.degree[j]) or far[i].get(j, least) + 1 < least


def test_mean_degrees_and_tails():
    even, skewed = (
        [d for _, d in random_graph(family, 4000, degree=3, seed=0).degree]
        for family in ("erdos-renyi", "power-law")
    )
    assert mean(even) == pytest.approx(3, abs=0.15)
    assert mean(skewed) == pytest.approx(3, abs=0.15)
    assert max(skewed) > 4 * max(even)


def test_without_chance_the_lattices_remain():
    assert nx.is_isomorphic(random_graph("watts-strogatz", 9, rewiring=0, seed=0), nx.cycle_graph(9))
    assert nx.is_isomorphic(random_graph("augmented-grid", 12, degree=0, seed=0), nx.grid_2d_graph(3, 4))
    assert random_graph("augmented-grid", 100, degree=1, seed=0).number_of_edges() > 180 + 30


@pytest.mark.parametrize(
    ("family", "p", "parameters", "message"),
    [
        ("lattice", 5, {}, "give one of tree"),
        ("tree", 0, {}, "p is '0'"),
        ("tree", 10**9, {}, "limit"),
        ("tree", 5, {"degree": 2}, "no degree"),
        ("erdos-renyi", 5, {"degree": 6}, "from 0 to p"),
        ("erdos-renyi", 5, {"degree": "many"}, "degree: 'many'"),
        ("erdos-renyi", 10**6, {"degree": 1000}, "edges"),
        ("bounded-degree", 5, {"degree": 2.5}, "whole number"),
        ("bounded-degree", 5, {"girth": 2}, "3 or more"),
        ("power-law", 5, {"exponent": 2}, "more than 2"),
        ("watts-strogatz", 9, {"degree": 3}, "even"),
        ("watts-strogatz", 9, {"rewiring": 2}, "probability"),
    ],
)
def test_bad_parameters(family, p, parameters, message):
    with pytest.raises(InputError, match=message):
        random_graph(family, p, **parameters)
