"""Large girth gives local separators of one node, but only up to about half the girth."""

import math
from typing import Any

import networkx as nx

from exactpma import assume, claim
from exactpma.claims import note
from exactpma.graphs import girth, local_separation
from proofs_checks.graphical._models import unlabelled_graphs


@claim(over=unlabelled_graphs(range(3, 8)), expected="refuted")
def girth_local_separation(graph: Any) -> bool:
    """A graph of girth g has the (η, γ) local separation property with η = 1 and γ = g (as printed)."""
    shortest = girth(graph)
    assume(shortest < math.inf)
    result = local_separation(graph, int(shortest))
    note(lambda: f"the girth is {shortest}, and {result}".replace("\n", ": "))
    return result.eta <= 1


@claim(over=unlabelled_graphs(range(3, 8)), deep=unlabelled_graphs(range(3, 9)))
def girth_local_separation_repaired(graph: Any) -> bool:
    """If 2γ - 2 is less than the girth, one node cuts the paths shorter than γ between any non-adjacent pair.

    The reason is checked too, by listing paths: two short ones would close a cycle below the girth.
    """
    shortest = girth(graph)
    gamma = max(gamma for gamma in range(1, len(graph) + 1) if 2 * gamma - 2 < shortest)
    assume(gamma > 2)  # below that, no path between non-adjacent nodes is short
    most = max(
        (len(list(nx.all_simple_paths(graph, i, j, gamma - 1))) for i, j in nx.non_edges(graph)), default=0
    )
    return bool(local_separation(graph, gamma).eta == most <= 1)
