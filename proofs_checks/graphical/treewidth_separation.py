"""Small treewidth does not give small separators: many short paths can join one pair."""

from functools import cache
from typing import Any

import networkx as nx

from exactpma import claim
from exactpma.claims import note
from exactpma.graphs import local_separation
from proofs_checks.graphical._models import unlabelled_graphs


@claim(over=unlabelled_graphs(range(2, 7)), expected="refuted")
def treewidth_local_separation(graph: Any) -> bool:
    """For every γ, local separators need no more nodes than the graph's treewidth (as printed)."""
    width = _treewidth(graph)
    for gamma in range(1, len(graph) + 1):
        if (result := local_separation(graph, gamma)).eta > width:
            note(f"the treewidth is {width}, and {result}".replace("\n", ": "))
            return False
    return True


def _treewidth(graph: Any) -> int:
    """The least, over all orders of elimination, of the most neighbours that a node has when it goes."""

    @cache
    def width(gone: frozenset[int]) -> int:
        def neighbours(last: int) -> int:
            joined = {last}
            while more := nx.node_boundary(graph, joined) & gone:
                joined |= more
            return len(nx.node_boundary(graph, joined))

        return min((max(width(gone - {last}), neighbours(last)) for last in gone), default=0)

    return width(frozenset(graph))
