"""A dense kernel from an oracle, with a few operations for each entry. The sign search is the reference.

Switching makes the first row positive. Call an edge ij *odd* if the triangle 0ij is negative. The minor on
0ij gives the sign of an even edge. Transposing changes the signs of just the odd edges, so the first of them
stays positive, and each other follows from a minor of order 3 or 4 whose remaining signs are known. Every
step is forced, so all the kernels that fit the answers have the same minors.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import TypeAlias

from flint import fmpq

from exactpma.graphs.signed import Edge
from exactpma.linalg.determinants import integer_minor
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, bits
from exactpma.numbers.conversion import Number
from exactpma.numbers.rationals import from_flint
from exactpma.pma.signed.shape import Shape, shape_of
from exactpma.pma.signed.solutions import Solutions
from exactpma.runtime.budget import StepBudget

_Rational: TypeAlias = int | fmpq


class NotGeneric(Exception):
    """An entry is zero or irrational, or a minor fits no choice of signs, or several."""


class DenseSolutions(Solutions):
    """The solutions of a dense problem. There is no rival, and the graph is built only on request."""

    def __init__(self, minor: Callable[[Subset], Number], names: tuple[str, ...], kind: str) -> None:
        entries = _Entries(minor, len(names), kind)
        self._has_odd_edge = entries.settle_signs()
        rows = [[x if type(x) is int else from_flint(x) for x in row] for row in entries.rows]
        self.kernel, self.point, self.open_blocks = Kernel(rows, names), 1, []

    @cached_property
    def _shape_and_signs(self) -> tuple[Shape, int]:
        return shape_of(self.kernel)

    @property
    def shape(self) -> Shape:  # type: ignore[override]
        return self._shape_and_signs[0]

    @property
    def signs(self) -> int:  # type: ignore[override]
        return self._shape_and_signs[1]

    def count(self, budget: StepBudget) -> int:
        return 1 << (self.kernel.n - 1 + self._has_odd_edge)


class _Entries:
    """`rows` starts with every entry above the diagonal positive."""

    def __init__(self, minor: Callable[[Subset], Number], n: int, kind: str) -> None:
        self._minor = minor
        self.rows: list[list[_Rational]] = [[0] * n for _ in range(n)]
        rows = self.rows
        for i in range(n):
            rows[i][i] = self._ask((i,))
            if rows[i][i] and kind == "skew":
                raise NotGeneric
        for j in range(n):
            for i in range(j):
                mirror_product = rows[i][i] * rows[j][j] - self._ask((i, j))
                if not mirror_product or kind == ("skew" if mirror_product > 0 else "symmetric"):
                    raise NotGeneric
                rows[i][j] = size = _rational_root(abs(mirror_product))
                rows[j][i] = size if mirror_product > 0 else -size

    def _ask(self, subset: Subset) -> _Rational:
        if type(value := self._minor(subset)) is not Fraction:
            raise NotGeneric
        top, bottom = value.as_integer_ratio()
        return top if bottom == 1 else fmpq(top, bottom)

    def settle_signs(self) -> bool:
        """Give every entry its sign, and say whether some edge is odd."""
        rows, n = self.rows, len(self.rows)
        odd_edges: list[Edge] = []
        odd = [0] * n  # bit j of odd[i] says that ij is odd
        for j in range(2, n):
            for i in range(1, j):
                if (rows[i][0] < 0) ^ (rows[j][0] < 0) ^ (rows[j][i] < 0):
                    odd_edges.append((i, j))
                    odd[i] |= 1 << j
                    odd[j] |= 1 << i
                else:
                    self._by_triangle(i, j, 0)
        unknown = odd.copy()
        for i, j in odd_edges:
            if not unknown[i] >> j & 1:
                continue
            settled = [(i, j)]
            if (i, j) != odd_edges[0]:  # no triangle reaches it, so join it to an odd edge that is known
                beside = odd[j] ^ unknown[j] or odd[i] ^ unknown[i]
                four = tuple(sorted((i, j, 0, beside.bit_length() - 1) if beside else (i, j, *odd_edges[0])))
                settled = [(a, b) for a, b in combinations(four, 2) if unknown[a] >> b & 1]
                self._by_trial(four, settled)
            for a, b in settled:
                unknown[a] ^= 1 << b
                unknown[b] ^= 1 << a
            for edge in settled:  # the list grows: two odd edges and an even one make a positive triangle
                for a, b in (edge, edge[::-1]):
                    for c in bits(unknown[a] & ~odd[b]):
                        self._by_triangle(a, c, b)
                        unknown[a] ^= 1 << c
                        unknown[c] ^= 1 << a
                        settled.append((a, c))
        return bool(odd_edges)

    def _by_triangle(self, i: int, j: int, k: int) -> None:
        """The sign at ij, from a positive triangle."""
        x, y, z = self.rows[i], self.rows[j], self.rows[k]
        without_cycles = x[i] * (y[j] * z[k] - y[k] * z[j]) - y[j] * x[k] * z[i] - z[k] * x[j] * y[i]
        wanted, cycles = self._ask(tuple(sorted((i, j, k)))) - without_cycles, 2 * x[j] * y[k] * z[i]
        if wanted == -cycles:
            x[j], y[i] = -x[j], -y[i]
        elif wanted != cycles:
            raise NotGeneric

    def _by_trial(self, four: Subset, edges: list[Edge]) -> None:
        """The signs at these edges, of which just one choice may give the minor on the four items."""
        wanted = self._ask(four)
        choices = product(*(((a, b, 1), (a, b, -1)) for a, b in edges))
        fitting = [choice for choice in choices if integer_minor(self._signed(choice), four) == wanted]
        if len(fitting) != 1:
            raise NotGeneric
        self._signed(fitting[0])

    def _signed(self, choice: Iterable[tuple[int, int, int]]) -> list[list[_Rational]]:
        rows = self.rows
        for a, b, sign in choice:
            if rows[a][b] * sign < 0:
                rows[a][b], rows[b][a] = -rows[a][b], -rows[b][a]
        return rows


def _rational_root(square: _Rational) -> _Rational:
    if isinstance(square, int):
        root: _Rational = math.isqrt(square)
    else:
        root = fmpq(square.numerator.isqrt(), square.denominator.isqrt())
    if root * root != square:
        raise NotGeneric
    return root
