"""Travelings, their sum π, and the expansion of a principal minor in cycle sums.

These are defined for any square matrix, and use only its entries, sums and products; no determinant.
`cycle_sums_from_minors` goes the other way.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations

from exactpma.graphs.signed import Cycle, steps
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset, bits, checked_subset, mask_of
from exactpma.numbers.conversion import Number
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.errors import InputError, LimitError

MAX_PATHS = 1_000_000
MAX_TERMS = 200_000

CycleSums = Callable[[Subset], Number]


@dataclass(frozen=True)
class Term:
    """One partition's share of a minor: `value` is `sign` times the product of the parts' cycle sums."""

    parts: tuple[Subset, ...]
    sign: int
    cycle_sums: tuple[Number, ...]
    value: Number

    def __str__(self) -> str:
        return f"{'-' if self.sign < 0 else '+'} {' '.join(f'π{part}' for part in self.parts)} = {self.value}"


def cycle_product(matrix: MatrixLike, cycle: Sequence[int]) -> Number:
    """The product of the entries along a directed cycle."""
    kernel = as_kernel(matrix)
    return math.prod(kernel[step] for step in steps(cycle))  # type: ignore[return-value]


def travelings(matrix: MatrixLike, subset: Iterable[int]) -> list[Cycle]:
    """The directed cycles of non-zero entries that visit exactly these items, each from its least item.

    Parameters
    ----------
    matrix
        A square matrix.
    subset
        The items to visit, counted from 0.

    Returns
    -------
    list of tuple of int

    Raises
    ------
    InputError
        The subset is empty or out of range, or has too many cycles to list.

    Examples
    --------
    >>> travelings([[0, 1, 2], [-1, 0, 3], [2, 3, 0]], [0, 1, 2])
    [(0, 1, 2), (0, 2, 1)]
    """
    kernel, items = _checked(matrix, subset)
    successors = _successors(kernel, items)
    found: list[Cycle] = []
    paths: list[Cycle] = [items[:1]]
    for _ in range(MAX_PATHS):
        if not paths:
            return sorted(found)
        path = paths.pop()
        if len(path) < len(items):
            paths += [(*path, item) for item in successors[path[-1]] if item not in path]
        elif _may_count(kernel[path[-1], path[0]]):
            found.append(path)
    raise _too_many(items, MAX_PATHS, "paths")


def cycle_sum(matrix: MatrixLike, subset: Iterable[int]) -> Number:
    """π: the sum of `cycle_product` over the travelings of these items. For one item, its diagonal entry.

    Parameters
    ----------
    matrix
        A square matrix.
    subset
        The items of the cycles, counted from 0.

    Returns
    -------
    A number of the kind of the entries

    Raises
    ------
    InputError
        The subset is empty or out of range, or has too many cycles to list.

    Examples
    --------
    >>> cycle_sum([[0, 1, 2], [1, 0, 3], [2, 3, 0]], [0, 1, 2])
    Fraction(12, 1)
    """
    kernel, items = _checked(matrix, subset)
    return _sums_through_first(kernel, items).get(mask_of(items), Fraction(0))


def decomposition(matrix: MatrixLike, subset: Iterable[int]) -> list[Term]:
    """The non-zero terms of det K_J = Σ Π (-1)^(|B|-1) π(B), summed over the partitions of J into parts B.

    Parameters
    ----------
    matrix
        A square matrix.
    subset
        J, counted from 0.

    Returns
    -------
    list of Term
        Each has its `parts`, `sign`, `cycle_sums` and `value`.

    Raises
    ------
    InputError
        The subset is empty or out of range, or has too many cycles to list.

    References
    ----------
    Brunel, *Learning Signed Determinantal Point Processes through the Principal Minor Assignment
    Problem*, NeurIPS 2018, Lemma 1.

    Examples
    --------
    >>> [int(term.value) for term in decomposition([[1, 2], [3, 4]], [0, 1])]
    [4, -6]
    """
    kernel, items = _checked(matrix, subset)

    @cache
    def first_parts(rest: int) -> list[tuple[int, Subset, Number]]:
        sums = _sums_through_first(kernel, tuple(bits(rest)))
        return [(part, tuple(bits(part)), value) for part, value in sums.items() if _may_count(value)]

    def terms() -> Iterator[Term]:
        stack: list[tuple[int, tuple[Subset, ...], tuple[Number, ...], Number]]
        stack = [(mask_of(items), (), (), Fraction(1))]
        for _ in range(2 * MAX_TERMS):
            if not stack:
                return
            rest, parts, sums, product = stack.pop()
            if rest:
                stack += [
                    (rest ^ mask, (*parts, part), (*sums, value), product * value)
                    for mask, part, value in first_parts(rest)
                ]
            else:
                sign = partition_sign(parts)
                yield Term(parts, sign, sums, sign * product)
        raise _too_many(items, MAX_TERMS, "partitions")

    return sorted(terms(), key=lambda term: (-len(term.parts), term.parts))


def cycle_sums_from_minors(minor: Callable[[Subset], Number]) -> CycleSums:
    """Invert the partition formula: det K_J = Σ (-1)^(|B|-1) π(B) det K_(J-B), B holding J's first item."""

    @cache
    def cycle_sum(subset: Subset) -> Number:
        first, *others = subset
        rest = minor(subset)
        for size in range(len(others)):
            for chosen in combinations(others, size):
                term = cycle_sum((first, *chosen)) * minor(tuple(i for i in others if i not in chosen))
                rest = rest + term if size % 2 else rest - term
        return -rest if len(others) % 2 else rest

    return cycle_sum


def partition_sign(parts: Iterable[Subset]) -> int:
    """The sign of a permutation whose cycles have these vertex sets."""
    return -1 if sum(len(part) - 1 for part in parts) % 2 else 1


def _sums_through_first(kernel: Kernel, items: Subset) -> dict[int, Number]:
    """π of the subsets that hold the first item, by mask, by summing paths that share items and end."""
    first = items[0]
    successors = _successors(kernel, items)
    sums = {1 << first: kernel[first, first]}
    paths = {(1 << first | 1 << item, item): kernel[first, item] for item in successors[first]}
    seen = 0
    while paths:
        longer: dict[tuple[int, int], Number] = {}
        for (visited, end), product in paths.items():
            if _may_count(kernel[end, first]):
                sums[visited] = sums.get(visited, 0) + product * kernel[end, first]
            for item in successors[end]:
                if not visited >> item & 1:
                    key = visited | 1 << item, item
                    longer[key] = longer.get(key, 0) + product * kernel[end, item]
                    seen += 1
            if seen > MAX_PATHS:
                raise _too_many(items, MAX_PATHS, "paths")
        paths = longer
    return sums


def _successors(kernel: Kernel, items: Subset) -> dict[int, list[int]]:
    return {i: [j for j in items if i != j and _may_count(kernel[i, j])] for i in items}


def _may_count(value: Number) -> bool:
    """False for the number zero. A symbolic entry is never tested, so identities hold for all values."""
    return not isinstance(value, Fraction) or bool(value)


def _checked(matrix: MatrixLike, subset: Iterable[int]) -> tuple[Kernel, Subset]:
    kernel = as_kernel(matrix)
    items = checked_subset(subset, kernel.n)
    if not items:
        raise InputError("the subset is empty; give at least one item")
    return kernel, items


def _too_many(items: Subset, limit: int, what: str) -> LimitError:
    return LimitError(
        f"these {len(items)} items have more than the limit of {limit:,} {what}; take fewer items"
    )
