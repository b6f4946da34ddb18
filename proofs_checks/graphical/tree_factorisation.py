"""On a tree, the laws of the nodes and of the edges fix the whole law."""

from itertools import product
from math import prod
from typing import Any

import networkx as nx

from exactpma import Kernel, claim, spaces
from exactpma.graphical import GaussianModel, IsingModel
from exactpma.spaces import Space
from proofs_checks.graphical._models import gaussian


def on_tree(tree: Any) -> Space:
    """Every Gaussian and every Ising model whose edges are among the tree's."""
    n, absent = len(tree), dict.fromkeys(nx.non_edges(tree), 0)
    precisions, spins = (spaces.symbolic(n, kind, signs=absent) for kind in ("positive-definite", "ising"))
    normal = precisions.map(lambda J: (gaussian(J), tree, _gaussian_factorises), "as precision matrices")
    return normal + spins.map(lambda model: (model, tree, _ising_factorises), "on that tree")


def on_trees(largest: int) -> Space:
    """One labelling of each tree, which is enough, since the statement does not look at the labels."""
    return sum(
        (on_tree(tree) for n in range(2, largest + 1) for tree in nx.nonisomorphic_trees(n)), Space([])
    )


def _ising_factorises(model: IsingModel, tree: Any) -> bool:
    """A node's marginal divides once for each of its edges, and so moves to the left but for one time."""
    nodes = {v: model.marginal(v) for v in tree}
    edges = {edge: model.marginal(edge) for edge in tree.edges}
    return all(
        model.probability(x) * prod(nodes[v][x[v],] ** (tree.degree[v] - 1) for v in tree)
        == prod(law[x[i], x[j]] for (i, j), law in edges.items())
        for x in product((-1, 1), repeat=model.n)
    )


def _gaussian_factorises(model: GaussianModel, tree: Any) -> bool:
    """Densities multiply by adding their precision matrices and multiplying their normalising constants."""
    covariance, items = model.covariance, range(model.n)
    rows = [[(i == j) * (1 - tree.degree[i]) / covariance[i, i] for j in items] for i in items]
    volume = prod(covariance[v, v] ** (1 - tree.degree[v]) for v in tree)
    for edge in tree.edges:
        minor = covariance.minor(edge)
        volume *= minor
        for i, j in (edge, edge[::-1]):
            rows[i][i] += covariance[j, j] / minor
            rows[i][j] -= covariance[i, j] / minor
    return Kernel(rows) == model.precision and volume == covariance.det()


@claim(over=on_trees(5), deep=on_trees(6), expected="proved")
def tree_factorisation(model: Any, tree: Any, factorises: Any) -> bool:
    """On a tree, P(x) is the product of the node marginals Pi and the edge ratios Pij / (Pi Pj)."""
    return bool(factorises(model, tree))
