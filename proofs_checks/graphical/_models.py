"""The small models that these claims run over. A case is a precision matrix with a unit diagonal."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Any

import networkx as nx

from exactpma import Kernel, spaces
from exactpma.graphical import GaussianModel, IsingModel

Statement = tuple[int, int, tuple[int, ...]]


def equal_strengths(n: int) -> Any:
    """Every graph up to n nodes with every choice of signs. Equal sizes let paths cancel each other."""
    return spaces.positive_definite(range(2, n + 1), entries=[0, "1/4", "-1/4"], diagonal=[1])


def two_strengths(n: int) -> Any:
    """As above, with a second size, so that a path can cancel an edge."""
    return spaces.positive_definite(range(2, n + 1), entries=[0, "1/2", "-1/2", "1/4", "-1/4"], diagonal=[1])


def unlabelled_graphs(sizes: range) -> Any:
    return spaces.graphs(sizes).up_to("relabelling")


def on_every_graph(*sizes: int) -> Any:
    """One model, with unequal strengths, on each graph of these sizes."""
    graphs = [graph for graph in nx.graph_atlas_g() if len(graph) in sizes]
    return weighted(graphs, f"graphs on {' or '.join(map(str, sizes))} nodes")


def on_every_tree(n: int) -> Any:
    trees = [tree for size in range(2, n + 1) for tree in nx.nonisomorphic_trees(size)]
    return weighted(trees, f"trees on 2 to {n} nodes")


def weighted(graphs: list[Any], name: str) -> Any:
    def precision(graph: Any) -> Kernel:
        n = len(graph)
        rows = [[Fraction(i == j) for j in range(n)] for i in range(n)]
        for i, j in graph.edges:
            rows[i][j] = rows[j][i] = Fraction((-1) ** (i * j), n + i + j)
        return Kernel(rows)

    listed = spaces.of(graphs, f"{name}, one labelling each")
    return listed.map(precision, "with the precision (-1)^(ij) / (n + i + j) on edge ij")


def support(precision: Kernel) -> Any:
    graph = nx.empty_graph(precision.n)
    graph.add_edges_from(pair for pair in combinations(range(precision.n), 2) if precision[pair])
    return graph


def gaussian(precision: Kernel) -> GaussianModel:
    return GaussianModel.from_precision(precision)


def ising(precision: Kernel) -> IsingModel:
    """The Ising model whose tanh J are the partial correlations, with tanh h = 1/3 at every node."""
    return IsingModel.from_tanh(
        [[Fraction(1, 3) if i == j else -x for j, x in enumerate(row)] for i, row in enumerate(precision)]
    )


def statements(n: int, largest: int | None = None) -> Iterator[Statement]:
    """Every pair i < j with every set of the other variables, up to the `largest` size."""
    for i, j in combinations(range(n), 2):
        others = [k for k in range(n) if k not in (i, j)]
        for size in range(n - 1 if largest is None else largest + 1):
            yield from ((i, j, given) for given in combinations(others, size))


def told(i: int, j: int, given: tuple[int, ...]) -> str:
    """A statement in words, with variables counted from 1 as a matrix's rows are."""
    return f"{i + 1} and {j + 1} given {{{','.join(str(k + 1) for k in given)}}}"
