"""Sets of statements "i is independent of j given K", as one *family* of sets K for each pair ij.

A family is one integer, whose bit number mask(K) is set for each member. Separation in a graph and the
gaussoid axioms then take a few bitwise operations for each triple of variables.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations
from typing import TypeAlias

from exactpma.graphical.models.variables import Pair, Statement, graph_of
from exactpma.linalg.subsets import subset_of
from exactpma.runtime.libraries import nx

Families: TypeAlias = Mapping[Pair, int]


@dataclass(frozen=True)
class GaussoidViolation:
    """The `premises` hold, but not all the `conclusions`; for weak transitivity, none of them."""

    axiom: str
    premises: tuple[Statement, ...]
    conclusions: tuple[Statement, ...]


@cache
def sets_without(n: int) -> list[int]:
    """For each variable, the family of the sets that lack it."""
    return [int(("0" * (1 << k) + "1" * (1 << k)) * (1 << n - k - 1), 2) for k in range(n)]


def statements_in(families: Families, outside: Families | None = None) -> tuple[Statement, ...]:
    """Those that `outside` lacks, pair by pair, with the sets by size and then in order."""
    found: list[Statement] = []
    for (i, j), family in families.items():
        kept = family & ~outside[i, j] if outside else family
        sets = [subset_of(mask) for mask, bit in enumerate(f"{kept:b}"[::-1]) if bit == "1"]
        found += [(i, j, given) for given in sorted(sets, key=lambda given: (len(given), given))]
    return tuple(found)


def separations(n: int, edges: Iterable[Pair]) -> Families:
    """The sets that separate each pair: Floyd and Warshall's closure, for all sets at once."""
    without, pairs = sets_without(n), list(combinations(range(n), 2))
    joined = [[0] * n for _ in range(n)]
    for i, j in edges:
        joined[i][j] = joined[j][i] = (1 << (1 << n)) - 1
    for k in range(n):
        for i, j in pairs:
            joined[i][j] = joined[j][i] = joined[i][j] | joined[i][k] & joined[k][j] & without[k]
    return {(i, j): without[i] & without[j] & ~joined[i][j] for i, j in pairs}


def violations(n: int, independent: Families, undefined: Families) -> Iterator[GaussoidViolation]:
    without = sets_without(n)
    for i, j, k in permutations(range(n), 3):
        ij, ik, jk = (i, j, None), (i, k, None), (j, k, None)
        ij_k, ik_j = (i, j, k), (i, k, j)
        holds, usable = {}, without[i] & without[j] & without[k]
        for a, b, extra in (ij, ik, jk, ij_k, ik_j):
            pair, shift = (min(a, b), max(a, b)), 0 if extra is None else 1 << extra
            holds[a, b, extra] = independent[pair] >> shift
            usable &= ~(undefined[pair] >> shift)
        for axiom, premises, conclusions, met in (
            ("semigraphoid", (ij, ik_j), (ik, ij_k), holds[ik] & holds[ij_k]),
            ("intersection", (ij_k, ik_j), (ij, ik), holds[ij] & holds[ik]),
            ("composition", (ij, ik), (ij_k, ik_j), holds[ij_k] & holds[ik_j]),
            ("weak transitivity", (ij, ij_k), (ik, jk), holds[ik] | holds[jk]),
        ):
            if broken := usable & holds[premises[0]] & holds[premises[1]] & ~met:
                mask = (broken & -broken).bit_length() - 1
                found = {
                    (a, b, c): (min(a, b), max(a, b), subset_of(mask if c is None else mask | 1 << c))
                    for a, b, c in holds
                }
                before, after = (tuple(found[key] for key in side) for side in (premises, conclusions))
                yield GaussoidViolation(axiom, before, after)


def d_separations_by_networkx(n: int, arrows: Sequence[Pair]) -> Families:
    """The reference for `d_separations`."""
    dag = graph_of(arrows, [""] * n, directed=True)
    return {
        (i, j): sum(
            nx.is_d_separator(dag, i, j, set(subset_of(mask))) << mask
            for mask in range(1 << n)
            if not mask & (1 << i | 1 << j)
        )
        for i, j in combinations(range(n), 2)
    }


def d_separations(n: int, arrows: Sequence[Pair]) -> Families:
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
