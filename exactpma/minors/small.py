"""Small minors, on Python's integers: all those of a small matrix, or those of low order of a large one."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations

from exactpma.linalg.determinants import integer_minor
from exactpma.linalg.expansion import all_principal_minors
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import Minors, subset_products, subsets_to_order
from exactpma.numbers.conversion import Number
from exactpma.numbers.rationals import whole_fraction


class SmallMinors(Minors):
    """All the minors of a small rational matrix, which claims ask for millions of times.

    They are integers in mask order. Making a Fraction costs more than its minor, so it waits to be read.
    """

    def __init__(self, kernel: Kernel) -> None:
        rows, self._scales = kernel._integer_form
        self.n, self.names, self._integers = kernel.n, kernel.names, all_principal_minors(rows)
        self._fractions: list[Fraction] = []

    def _make_fractions(self) -> list[Fraction]:
        if max(self._scales, default=1) == 1:
            self._fractions = list(map(whole_fraction, self._integers))
        else:
            self._fractions = list(map(Fraction, self._integers, subset_products(self._scales)[1:]))
        return self._fractions

    def __getitem__(self, indices: Iterable[int]) -> Number:
        if type(indices) is tuple and {int}.issuperset(map(type, indices)) and indices in _positions(self.n):
            return self._value(indices)
        return super().__getitem__(indices)

    def _value(self, subset: Subset) -> Fraction:
        return (self._fractions or self._make_fractions())[_positions(self.n)[subset]]

    def _in_order(self) -> Iterator[Fraction]:
        return iter(self._fractions or self._make_fractions())

    def __iter__(self) -> Iterator[Subset]:
        return iter(_positions(self.n))


@cache
def _positions(n: int) -> dict[Subset, int]:
    return {subset: position for position, subset in enumerate(subsets_to_order(n, n))}


def count_to_order(n: int, max_order: int) -> int:
    total, binomial = 0, 1
    for size in range(1, min(max_order, n) + 1):
        binomial = binomial * (n - size + 1) // size
        total += binomial
    return total


class LowOrderMinors(Minors):
    """The minors up to an order. They are computed as they are read, so they cost no memory."""

    _by_mask = False

    def __init__(self, kernel: Kernel, max_order: int) -> None:
        self.n, self.names = kernel.n, kernel.names
        self._kernel, self._max_order = kernel, max_order

    def _value(self, subset: Subset) -> Number:
        if len(subset) > self._max_order:
            raise KeyError(f"{subset} is beyond this table's order, {self._max_order}; raise max_order")
        return self._kernel.minor(subset)

    def _in_order(self) -> Iterator[Number]:
        if not self._kernel.is_rational:
            yield from super()._in_order()
            return
        rows, scales = self._kernel._integer_form
        for size in range(1, self._max_order + 1):
            denominators = map(math.prod, combinations(scales, size))
            yield from map(Fraction, _extensions(rows, (), rows, 1, size), denominators)

    def __iter__(self) -> Iterator[Subset]:
        return subsets_to_order(self.n, self._max_order)

    def __len__(self) -> int:
        return count_to_order(self.n, self._max_order)


def _extensions(
    rows: list[list[int]], prefix: Subset, bordered: list[list[int]], minor: int, more: int
) -> Iterator[int]:
    """The minors on `prefix` and `more` later items, in lexicographic order, by Sylvester's identity.

    `minor` belongs to the prefix, and `bordered[i][j]` to the prefix with later row i and later column j.
    """
    n, size = len(rows), len(bordered)
    for a in range(size - more + 1):
        top = bordered[a]
        pivot, item = top[a], n - size + a
        if more == 1:
            yield pivot
        elif more == 2:
            yield from [
                (pivot * bordered[b][b] - top[b] * bordered[b][a]) // minor for b in range(a + 1, size)
            ]
        elif pivot:
            tail = top[a + 1 :]
            following = [
                [
                    (pivot * entry - row[a] * above) // minor
                    for entry, above in zip(row[a + 1 :], tail, strict=True)
                ]
                for row in bordered[a + 1 :]
            ]
            yield from _extensions(rows, (*prefix, item), following, pivot, more - 1)
        else:
            for rest in combinations(range(item + 1, n), more - 1):
                yield integer_minor(rows, (*prefix, item, *rest))
