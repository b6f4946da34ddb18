"""The combinatorial core of Theorem 2."""

import math
from itertools import combinations

import networkx as nx
from flint import nmod_mat

from exactpma import claim, spaces


@claim(
    over=spaces.signed_graphs(range(3, 8), complete=True).up_to("relabelling", "switching"),
    deep=spaces.signed_graphs(range(3, 10), complete=True).up_to("relabelling", "switching"),
)
def short_positive_cycles_span(graph: nx.Graph) -> bool:
    """In a signed complete graph, the positive 3-cycles and 4-cycles span the positive cycle space."""
    n = len(graph)
    places = {frozenset(pair): place for place, pair in enumerate(combinations(range(n), 2))}
    tours: list[tuple[int, ...]] = list(combinations(range(n), 3))
    for i, j, k, m in combinations(range(n), 4):
        tours += [(i, j, k, m), (i, j, m, k), (i, k, j, m)]
    vectors, balanced = nmod_mat(len(tours), len(places), 2), True
    for row, tour in enumerate(tours):
        steps = list(zip(tour, tour[1:] + tour[:1], strict=True))
        if math.prod(graph.adj[a][b]["sign"] for a, b in steps) < 0:
            balanced = False
            continue
        for step in steps:
            vectors[row, places[frozenset(step)]] = 1
    # Positive cycles lie in the whole cycle space, or in a hyperplane of it once some cycle is negative.
    return bool(vectors.rank() == len(places) - n + balanced)
