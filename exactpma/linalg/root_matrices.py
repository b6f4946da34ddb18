"""Principal minors of matrices whose entries are sums of square roots.

A diagonal similarity, which keeps every principal minor, first makes the entries on a spanning forest
rational. That often leaves no root at all, and usually one for each block.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import or_

from exactpma.linalg.determinants import determinant_by_conjugates, integer_minor
from exactpma.linalg.subsets import bits
from exactpma.numbers.algebraic import Surd, from_unlike_roots, rational_sqrt, signed_squares
from exactpma.numbers.conversion import Number
from exactpma.numbers.root_terms import divides_oddly, independent_radicands, radicand
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import LimitError

MAX_CONJUGATED_ROOTS = 10
MAX_PRODUCTS = 5_000_000

Rows = Sequence[Sequence[Number]]
_Element = dict[int, int]
"""Integer coefficients of products of independent roots; a product is the bit mask of its factors."""


def with_fewer_roots(rows: Rows) -> list[list[Number]]:
    """D·M·D⁻¹, for a positive diagonal D that makes a spanning forest of its entries rational."""
    n = len(rows)
    squares: dict[int, int] = {}  # of the entries of D
    for root in range(n):
        if root in squares:
            continue
        squares[root] = 1
        for i in (queue := [root]):
            for j in range(n):
                entry = j not in squares and (rows[i][j] or rows[j][i])
                if entry and len(signed_squares(entry)) == 1:
                    step = radicand(entry.squares[0]) if isinstance(entry, Surd) else 1
                    squares[j] = squares[i] * step // math.gcd(squares[i], step) ** 2
                    queue.append(j)
    similar = [list(row) for row in rows]
    for i, j in product(range(n), repeat=2):
        if rows[i][j] and squares[i] != squares[j]:
            similar[i][j] *= rational_sqrt(Fraction(squares[i], squares[j]))
    return similar


class RootMatrix:
    """A matrix prepared for many principal minors. `determinant` is the plain reference.

    >>> from exactpma import sqrt
    >>> RootMatrix([[Fraction(1), sqrt(2)], [sqrt(3), Fraction(1)]]).minor([0, 1])
    1-sqrt(6)
    """

    def __init__(self, rows: Rows) -> None:
        similar = with_fewer_roots(rows)
        roots = (entry for row in similar for entry in row if isinstance(entry, Surd))
        self._factors = independent_radicands(radicand(s) for entry in roots for s in entry.squares)
        self._radicands: dict[int, int] = {}
        self._scales: list[int] = []
        self._rows: list[list[_Element]] = []
        for row in similar:
            cells = [self._coordinates(entry) if entry else {} for entry in row]
            scale = math.lcm(*(part.denominator for cell in cells for part in cell.values()))
            self._scales.append(scale)
            self._rows.append(
                [{mask: x.numerator * (scale // x.denominator) for mask, x in cell.items()} for cell in cells]
            )

    def minor(self, subset: Sequence[int]) -> Number:
        rows = [[self._rows[i][j] for j in subset] for i in subset]
        masks = sorted({mask for row in rows for cell in row for mask in cell})
        used = reduce(or_, masks, 0)
        if not used:
            element = {0: integer_minor([[cell.get(0, 0) for cell in row] for row in rows], range(len(rows)))}
        elif used.bit_count() <= min(len(rows) - 3, MAX_CONJUGATED_ROOTS):
            element = self._by_conjugates(rows, masks)
        else:
            element = self._by_expansion(rows)
        scale = math.prod(self._scales[i] for i in subset)
        if not any(mask and x for mask, x in element.items()):
            return Fraction(element.get(0, 0), scale)
        return from_unlike_roots(
            [Fraction(x * abs(x) * self._radicand(mask), scale**2) for mask, x in element.items() if x]
        )

    def _radicand(self, mask: int) -> int:
        if mask not in self._radicands:
            self._radicands[mask] = math.prod(self._factors[k] for k in bits(mask))
        return self._radicands[mask]

    def _coordinates(self, entry: Number) -> dict[int, Fraction]:
        if not isinstance(entry, Surd):
            return {0: entry}
        coordinates = {}
        for square in entry.squares:
            value = radicand(square)
            mask = sum(1 << k for k, factor in enumerate(self._factors) if divides_oddly(factor, value))
            size = Fraction(
                math.isqrt(value * self._radicand(mask)), square.denominator * self._radicand(mask)
            )
            coordinates[mask] = size if square > 0 else -size
        return coordinates

    def _by_expansion(self, rows: list[list[_Element]]) -> _Element:
        """Laplace's expansion row by row, keeping one minor for each set of columns. It never divides."""
        minors: dict[int, _Element] = {0: {0: 1}}
        products = 0
        for done, row in enumerate(rows, 1):
            cells = [(j, cell) for j, cell in enumerate(row) if cell]
            # A column that no later row can fill must be taken by now.
            due = sum(1 << j for j in range(len(rows)) if not any(later[j] for later in rows[done:]))
            larger: dict[int, _Element] = {}
            for columns, minor in minors.items():
                poll()
                for j, cell in cells:
                    if columns >> j & 1 or due & ~(columns | 1 << j):
                        continue
                    total = larger.setdefault(columns | 1 << j, {})
                    sign = -1 if (columns >> j).bit_count() % 2 else 1
                    for a, x in cell.items():
                        for b, y in minor.items():
                            total[a ^ b] = total.get(a ^ b, 0) + sign * x * y * self._radicand(a & b)
                    products += len(cell) * len(minor) + 1
                if products > MAX_PRODUCTS:
                    raise LimitError(
                        f"a minor of order {len(rows)} has too many independent square roots to expand; "
                        "take fewer items, or round the entries to rationals"
                    )
            minors = {key: {mask: x for mask, x in minor.items() if x} for key, minor in larger.items()}
        return next(iter(minors.values()), {})

    def _by_conjugates(self, rows: list[list[_Element]], masks: list[int]) -> _Element:
        """Each conjugate of the determinant is at most the product of the rows' 1-norms."""
        layers = {mask: [[cell.get(mask, 0) for cell in row] for row in rows] for mask in masks}
        ceilings = {mask: math.isqrt(self._radicand(mask) - 1) + 1 for mask in masks}
        bound = math.prod(sum(abs(x) * ceilings[m] for cell in row for m, x in cell.items()) for row in rows)
        return determinant_by_conjugates(layers, self._factors, bound)
