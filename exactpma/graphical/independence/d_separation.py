"""The sets that d-separate each pair of a DAG, as the families of `statement_sets.py`."""

from collections.abc import Sequence
from itertools import combinations

from exactpma.graphical.independence.statement_sets import Families, sets_without
from exactpma.graphical.models.variables import Pair, graph_of
from exactpma.linalg.subsets import subset_of

_ASKED_ONE_BY_ONE = 5


def d_separations(n: int, arrows: Sequence[Pair]) -> Families:
    return by_networkx(n, arrows) if n <= _ASKED_ONE_BY_ONE else all_at_once(n, arrows)


def by_networkx(n: int, arrows: Sequence[Pair]) -> Families:
    """The reference."""
    import networkx as nx

    dag = graph_of(arrows, [""] * n, directed=True)
    return {
        (i, j): sum(
            nx.is_d_separator(dag, i, j, set(subset_of(mask))) << mask
            for mask in range(1 << n)
            if not mask & (1 << i | 1 << j)
        )
        for i, j in combinations(range(n), 2)
    }


def all_at_once(n: int, arrows: Sequence[Pair]) -> Families:
    """The Bayes ball, for every set together. It passes a node that is not given, except from one parent to
    another, and bounces from a given node back to its parents."""
    without, families = sets_without(n), {}
    for i in range(n):
        from_child, from_parent, before = [0] * n, [0] * n, None
        from_child[i] = without[i]
        while before != (before := from_child + from_parent):
            for parent, child in arrows:
                from_child[parent] |= (
                    from_child[child] & without[child] | from_parent[child] & ~without[child]
                )
                from_parent[child] |= (from_child[parent] | from_parent[parent]) & without[parent]
        for j in range(i + 1, n):
            families[i, j] = without[i] & without[j] & ~(from_child[j] | from_parent[j])
    return families
