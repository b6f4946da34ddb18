"""Chow and Liu's tree is the maximum-likelihood tree."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from math import prod
from string import digits

import networkx as nx

from exactpma import assume, claim, spaces
from exactpma.graphical import DiscreteModel, chow_liu
from exactpma.spaces import Space

Rows = list[tuple[int, ...]]
Tree = tuple[tuple[int, ...], ...]


def _tables(variables: int, values: int, rows: int) -> Space:
    """A table is written as a word for each row, such as "000 011 110"."""
    states = list(map("".join, product(digits[:values], repeat=variables)))
    tables = [" ".join([states[0], *rest]) for rest in combinations_with_replacement(states, rows - 1)]
    return spaces.of(
        tables, f"tables of {rows} sorted rows, the first all 0, on {variables} variables of {values} values"
    )


@claim(
    over=_tables(3, 2, 6) + _tables(4, 2, 4),
    deep=_tables(3, 2, 9) + _tables(3, 3, 5) + _tables(4, 2, 6) + _tables(5, 2, 4),
)
def chow_liu_maximum_likelihood(table: str) -> bool:
    """The spanning tree of greatest total mutual information gives the data the greatest likelihood.

    The likelihoods are plain fractions, with no logarithm. The tree is unique just when the maximum is.
    """
    rows = [tuple(map(int, word)) for word in table.split()]
    assume(all(len(set(column)) > 1 for column in zip(*rows, strict=True)))  # no variable is constant
    likelihoods = _likelihoods(rows)
    greatest = max(likelihoods.values())
    best = [tree for tree, likelihood in likelihoods.items() if likelihood == greatest]
    found = chow_liu(DiscreteModel.from_data(rows))
    return tuple(sorted(found.edges)) in best and found.unique == (len(best) == 1)


def _likelihoods(rows: Rows) -> dict[Tree, Fraction]:
    """The chance of the rows under each tree's best law: each child follows its parent's frequencies."""

    def frequencies(*variables: int) -> int:
        counts = Counter(tuple(row[v] for v in variables) for row in rows)
        return prod(count**count for count in counts.values())

    variables = range(len(rows[0]))
    of_node = [frequencies(v) for v in variables]
    of_edge: dict[tuple[int, ...], int] = {edge: frequencies(*edge) for edge in combinations(variables, 2)}
    return {
        tree: Fraction(
            of_node[0] * prod(of_edge[edge] for edge in tree),
            len(rows) ** len(rows) * prod(of_node[parent] for parent, _ in _rooted(tree)),
        )
        for tree in _spanning_trees(len(variables))
    }


@cache
def _rooted(tree: Tree) -> list[tuple[int, int]]:
    return list(nx.bfs_edges(nx.Graph(list(tree)), 0))


@cache
def _spanning_trees(n: int) -> list[Tree]:
    choices = combinations(combinations(range(n), 2), n - 1)
    return [edges for edges in choices if nx.is_forest(nx.Graph(list(edges)))]
