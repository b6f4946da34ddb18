"""Determinants and permanents that only add, subtract and multiply, and so serve the entries of any ring."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from exactpma.linalg.subsets import subset_of
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import LimitError

MAX_PERMANENT_ITEMS = 30

Element = Any
"""A member of a commutative ring: a number, a polynomial, or a term of a solver."""

_Terms = tuple[tuple[int, int], ...]


def all_principal_minors(rows: Sequence[Sequence[Any]]) -> list[Any]:
    """The minors on non-empty subsets in mask order. They share their pieces, which suits a small matrix."""
    if len(rows) == 4:
        return _minors_of_four(rows)
    steps, positions = _plan(len(rows))
    values = [entry for row in rows for entry in row]
    for a, b, c, d, added, subtracted in steps:
        total = values[a] * values[b] - values[c] * values[d]
        for i, j in added:
            total = total + values[i] * values[j]
        for i, j in subtracted:
            total = total - values[i] * values[j]
        values.append(total)
    return [values[position] for position in positions]


def _minors_of_four(rows: Sequence[Sequence[Any]]) -> list[Any]:
    """The commonest size, written out. `uij` and `vij` are the upper and lower minors on columns i, j."""
    (a0, a1, a2, a3), (b0, b1, b2, b3), (c0, c1, c2, c3), (d0, d1, d2, d3) = rows
    u01, u02, u03 = a0 * b1 - a1 * b0, a0 * b2 - a2 * b0, a0 * b3 - a3 * b0
    u12, u13, u23 = a1 * b2 - a2 * b1, a1 * b3 - a3 * b1, a2 * b3 - a3 * b2
    v01, v02, v03 = c0 * d1 - c1 * d0, c0 * d2 - c2 * d0, c0 * d3 - c3 * d0
    v12, v13, v23 = c1 * d2 - c2 * d1, c1 * d3 - c3 * d1, c2 * d3 - c3 * d2
    return [
        a0, b1, u01, c2, a0 * c2 - a2 * c0, b1 * c2 - b2 * c1, u01 * c2 - u02 * c1 + u12 * c0,
        d3, a0 * d3 - a3 * d0, b1 * d3 - b3 * d1, u01 * d3 - u03 * d1 + u13 * d0,
        v23, a0 * v23 - a2 * v03 + a3 * v02, b1 * v23 - b2 * v13 + b3 * v12,
        u01 * v23 - u02 * v13 + u03 * v12 + u12 * v03 - u13 * v02 + u23 * v01,
    ]  # fmt: skip


def laplace_determinant(
    rows: Sequence[Sequence[Element]],
    one: Element,
    *,
    multiply: Callable[[Element, Element], Element] = operator.mul,
    is_zero: Callable[[Element], bool] = operator.not_,
    check_size: Callable[[Iterable[Element]], None] = lambda minors: None,
) -> Element:
    """Laplace's expansion along one row after another, in n·2^n products, for the entries of any ring.

    It suits polynomials in many symbols, where the products of an elimination swell. `multiply` may refuse a
    product that is too large, and `check_size` the minors of the rows taken so far.
    """
    minors = {0: one}  # of the rows taken so far, by the mask of their columns
    for row in rows:
        entries = [(j, entry) for j, entry in enumerate(row) if not is_zero(entry)]
        larger: dict[int, Element] = {}
        for columns, minor in minors.items():
            for j, entry in entries:
                if not columns >> j & 1:
                    columns_to_the_right = (columns >> j).bit_count()
                    term = multiply(minor, -entry if columns_to_the_right % 2 else entry)
                    wider = columns | 1 << j
                    larger[wider] = larger[wider] + term if wider in larger else term
        check_size(larger.values())
        minors = larger
    return minors.get((1 << len(rows)) - 1, one - one)


def expanded_determinant(rows: Sequence[Sequence[Any]]) -> Any:
    last = characteristic_coefficients(rows)[-1]
    return -last if len(rows) % 2 else last


def characteristic_coefficients(rows: Sequence[Sequence[Any]]) -> list[Any]:
    """Of det(xI - A), from the highest power, by Berkowitz's n⁴ steps: one leading block after another."""
    coefficients: list[Any] = [1]
    for k, row in enumerate(rows):
        poll()
        column, series = [above[k] for above in rows[:k]], [1, -row[k]]
        for _ in range(k):
            series.append(-sum(map(operator.mul, row, column)))
            column = [sum(map(operator.mul, above, column)) for above in rows[:k]]
        coefficients = [sum(map(operator.mul, series[m::-1], coefficients)) for m in range(k + 2)]
    return coefficients


@cache
def _plan(n: int) -> tuple[list[tuple[int, int, int, int, _Terms, _Terms]], list[int]]:
    """Each step expands one minor along its last row, in earlier values. The entries come first."""
    steps: list[tuple[int, int, int, int, _Terms, _Terms]] = []

    @cache
    def position(down: tuple[int, ...], across: tuple[int, ...]) -> int:
        if len(down) == 1:
            return down[0] * n + across[0]
        terms = [
            (down[-1] * n + across[k], position(down[:-1], across[:k] + across[k + 1 :]))
            for k in reversed(range(len(across)))
        ]
        steps.append((*terms[0], *terms[1], tuple(terms[2::2]), tuple(terms[3::2])))
        return n * n + len(steps) - 1

    return steps, [position(subset, subset) for subset in map(subset_of, range(1, 1 << n))]


def permanent(rows: Sequence[Sequence[Any]]) -> Any:
    """Ryser's formula, with the column sets in Gray-code order: n·2^n operations and no table."""
    n = len(rows)
    if n > MAX_PERMANENT_ITEMS:
        raise LimitError(f"a permanent of {n} items is past the limit of {MAX_PERMANENT_ITEMS}; take fewer")
    if n == 0:
        return 1
    if n <= 4:  # Laplace's expansion has as few products as Ryser's, and none that cancel
        top, *rest = rows
        return sum(x * permanent([(*row[:j], *row[j + 1 :]) for row in rest]) for j, x in enumerate(top))
    columns = list(zip(*rows, strict=True))
    sums: list[Any] = [0] * n
    total = 0
    for step in range(1, 1 << n):
        if not step & 1023:
            poll()
        j = (step & -step).bit_length() - 1
        pairs = zip(sums, columns[j], strict=True)
        sums = [a - b for a, b in pairs] if step >> j & 2 else [a + b for a, b in pairs]
        total = total - math.prod(sums) if (n - step) & 1 else total + math.prod(sums)
    return total
