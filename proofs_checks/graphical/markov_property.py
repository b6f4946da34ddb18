"""Separation in the graph gives independence. The converse fails, because paths can cancel."""

from itertools import combinations, product
from typing import Any

import networkx as nx

from exactpma import Kernel, assume, claim, spaces
from exactpma.claims import note
from exactpma.graphs import separates
from proofs_checks.graphical._models import (
    equal_strengths,
    gaussian,
    ising,
    on_every_tree,
    statements,
    support,
    told,
    two_strengths,
)


def all_real(largest: int) -> Any:
    precisions = spaces.symbolic(range(2, largest + 1), "positive-definite")
    return precisions.map(gaussian, "as precision matrices") + spaces.symbolic(range(2, largest + 1), "ising")


FIVE = equal_strengths(5).map(gaussian, "as precision matrices") + spaces.ising(5, [0, "1/2", "-1/2"], "1/3")


@claim(over=all_real(4), deep=all_real(4).beyond(FIVE), expected="proved")
def separation_implies_independence(model: Any) -> bool:
    """In a Gaussian or an Ising model, if S separates A from B, then XA and XB are independent given XS.

    S separates them when the other nodes can join A (as a) or B (as b) with no edge between the two sides.
    """
    edges = model.edges
    for roles in product("AaBbS", repeat=model.n):
        left, right, given = ([v for v in range(model.n) if roles[v] == role] for role in "ABS")
        across = (
            (i, j)
            for i, j in combinations(range(model.n), 2)
            if {roles[i].upper(), roles[j].upper()} == {"A", "B"}
        )
        separated = left and left < right and not any(pair in edges for pair in across)
        if separated and not model.independent(left, right, given):
            return False
    return True


@claim(over=two_strengths(4), expected="refuted")
def independence_implies_separation(precision: Kernel) -> bool:
    """If Gaussian Xi and Xj are independent given XS, then S separates i and j in the graph."""
    graph, model = support(precision), gaussian(precision)
    for i, j, given in statements(precision.n):
        if model.independent(i, j, given) and not separates(graph, i, j, given):
            note(f"with this precision matrix, {told(i, j, given)} are independent but not separated")
            return False
    return True


@claim(over=equal_strengths(4) + on_every_tree(6), deep=two_strengths(4) + on_every_tree(8))
def independence_implies_separation_repaired(precision: Kernel) -> bool:
    """On a forest, independence does imply separation, for Gaussian and Ising models."""
    graph = support(precision)
    assume(nx.is_forest(graph))
    models = gaussian(precision), ising(precision)
    return not any(
        model.independent(i, j, given)
        for i, j, given in statements(precision.n)
        if not separates(graph, i, j, given)
        for model in models
    )
