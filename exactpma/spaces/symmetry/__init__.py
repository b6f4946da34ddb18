"""The symmetries of matrices: which of them a family has, and how they act on its words.

    __init__.py  the symmetries, the group that they generate, and random images of a matrix
    orbits.py    one matrix from each orbit, with the size of the orbit
    compiled.py  its test of a single matrix, compiled for many at once

A symmetry permutes the items, gives each a *gauge* (a sign for its row and one for its column), and may
transpose. The *word* of a matrix reads it item by item: the code of the diagonal entry, then the codes of the
pairs (K[i,j], K[j,i]) with the earlier items.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from random import Random
from typing import TYPE_CHECKING, Any

from exactpma.linalg.kernel import Kernel
from exactpma.runtime.libraries import np

if TYPE_CHECKING:
    from numpy.typing import NDArray

SYMMETRIES = ("relabelling", "switching", "transposition", "row-negation")
SIMILARITIES = frozenset(SYMMETRIES[:3])

Pair = tuple[Fraction, Fraction]


def symmetries_of(
    diagonals: Collection[frozenset[Fraction]], pair_sets: Collection[frozenset[Pair]]
) -> tuple[str, ...]:
    """Those that map a family to itself, given its distinct sets of diagonal entries and of pairs."""

    def closed(first: int, second: int, step: int = 1) -> bool:
        return all(
            (a if first > 0 else -a, b if second > 0 else -b)[::step] in pairs
            for pairs in pair_sets
            for a, b in pairs
        )

    swaps = closed(1, 1, step=-1)
    negatable = all(-entry in entries for entries in diagonals for entry in entries)
    kept = (
        len(diagonals) == 1 and len(pair_sets) <= 1 and swaps,
        closed(-1, -1),
        swaps,
        negatable and closed(-1, 1) and closed(1, -1),
    )
    return tuple(name for name, holds in zip(SYMMETRIES, kept, strict=True) if holds)


def word_length(n: int) -> int:
    """The length of the word of an n×n matrix, which is also where the codes of item n begin."""
    return n * (n + 1) // 2


@dataclass(frozen=True)
class Group:
    """The group that some symmetries generate. A code is a place in `diagonals` or in `pairs`."""

    symmetries: tuple[str, ...]
    diagonals: tuple[Fraction, ...]
    pairs: tuple[Pair, ...]

    @classmethod
    def on(cls, symmetries: tuple[str, ...], diagonals: Sequence[Fraction], pairs: Sequence[Pair]) -> "Group":
        """Codes follow the order given, which fixes the least word of an orbit and so the units of a run."""
        known = dict.fromkeys(pairs)
        for (a, b), r, c in product(list(known), (1, -1), (1, -1)):  # their images come after them
            known |= {(r * a, c * b): None, (c * b, r * a): None}
        return cls(symmetries, tuple(dict.fromkeys(diagonals)), tuple(known))

    @cached_property
    def relabels(self) -> bool:
        return "relabelling" in self.symmetries

    @cached_property
    def transposes(self) -> bool:
        return "transposition" in self.symmetries

    @cached_property
    def gauges(self) -> list[tuple[int, int]]:
        switch, negate = "switching" in self.symmetries, "row-negation" in self.symmetries
        if negate and (switch or self.transposes):  # together they also negate columns
            return [(1, 1), (-1, -1), (-1, 1), (1, -1)]
        return [(1, 1)] + [(-1, -1)] * switch + [(-1, 1)] * negate

    def order(self, n: int) -> int:
        relabellings = math.factorial(n) if self.relabels else 1
        return int(relabellings * len(self.gauges) ** n * (1 + self.transposes))

    @cached_property
    def diagonal_codes(self) -> dict[Fraction, int]:
        return {entry: code for code, entry in enumerate(self.diagonals)}

    @cached_property
    def pair_codes(self) -> dict[Pair, int]:
        return {pair: code for code, pair in enumerate(self.pairs)}

    @cached_property
    def swapped(self) -> list[int]:
        return [self.pair_codes[b, a] for a, b in self.pairs]

    @cached_property
    def gauged_diagonals(self) -> list[list[int]]:
        """By the item's gauge and the code."""
        return [[self.diagonal_codes[r * c * entry] for entry in self.diagonals] for r, c in self.gauges]

    @cached_property
    def gauged_pairs(self) -> list[list[list[int]]]:
        """By the earlier item's gauge, the later item's gauge, and the code."""
        return [
            [[self.pair_codes[r * d * a, s * c * b] for a, b in self.pairs] for s, d in self.gauges]
            for r, c in self.gauges
        ]

    def word(self, kernel: Kernel) -> list[int]:
        rows, word = kernel.rational_rows(), []
        for j, row in enumerate(rows):
            word += [self.diagonal_codes[row[j]], *(self.pair_codes[rows[i][j], row[i]] for i in range(j))]
        return word

    def kernel(self, n: int, word: Sequence[int]) -> Kernel:
        rows = [[self.diagonals[word[word_length(j)]]] * n for j in range(n)]
        for j in range(n):
            for i, code in enumerate(word[word_length(j) + 1 : word_length(j + 1)]):
                rows[i][j], rows[j][i] = self.pairs[code]
        return Kernel(rows)


def random_image(kernel: Kernel, symmetry: str, random: Random) -> Kernel:
    """The matrix under a random symmetry of this kind."""
    if symmetry == "transposition":
        return kernel.transpose()
    n, rows = kernel.n, kernel.rows
    if symmetry == "relabelling":
        order = random.sample(range(n), n)
        return Kernel([[rows[i][j] for j in order] for i in order])
    left = [random.choice((1, -1)) for _ in range(n)]
    right = left if symmetry == "switching" else [1] * n
    return Kernel([[x if left[i] == right[j] else -x for j, x in enumerate(rows[i])] for i in range(n)])


def random_images(
    codes: "NDArray[Any]", values: Sequence[Fraction], symmetry: str, random: "np.random.Generator"
) -> "NDArray[Any]":
    """An image of each matrix in an array (count, n, n) of places in `values`, each by its own symmetry.

    `values` must hold the negative of each entry that the symmetry may negate.
    """
    count, n = codes.shape[:2]
    if symmetry == "transposition":
        return codes.transpose(0, 2, 1).copy()
    if symmetry == "relabelling":
        order = random.permuted(np.tile(np.arange(n), (count, 1)), axis=1)
        return np.asarray(codes[np.arange(count)[:, None, None], order[:, :, None], order[:, None, :]])
    place = {value: code for code, value in enumerate(values)}
    negatives = np.array([place.get(-value, -1) for value in values], np.int32)
    rows = random.integers(0, 2, (count, n, 1), dtype=np.bool_)
    negated = rows ^ rows.transpose(0, 2, 1) if symmetry == "switching" else rows
    found = np.where(negated, negatives[codes], codes)
    if found.min(initial=0) < 0:
        raise ValueError("the values lack the negative of an entry")
    return found.astype(codes.dtype, copy=False)
