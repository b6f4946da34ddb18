"""Bounded degree gives small exact separators."""

from typing import Any

import networkx as nx

from exactpma import claim
from exactpma.graphs import local_separator
from proofs_checks.graphical._models import unlabelled_graphs


@claim(over=unlabelled_graphs(range(2, 7)), deep=unlabelled_graphs(range(2, 9)))
def degree_separator(graph: Any) -> bool:
    """If no degree exceeds Δ, every non-adjacent pair has an exact separator of at most Δ nodes.

    The search for separators relies on this very fact, so NetworkX confirms that each one separates.
    """
    largest = max(degree for _, degree in graph.degree)
    for i, j in nx.non_edges(graph):
        separator = local_separator(graph, i, j)
        if len(separator) > largest or nx.has_path(nx.restricted_view(graph, separator, []), i, j):
            return False
    return True
