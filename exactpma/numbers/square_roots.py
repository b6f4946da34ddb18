"""Exact sums of square roots of rationals.

Square roots whose ratios are irrational are linearly independent over the rationals. So a sum is zero
only when like terms cancel, and like terms are found by a perfect-square test, with no factoring.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import total_ordering
from numbers import Integral
from typing import Any, TypeAlias

from flint import fmpz

from exactpma.numbers.operators import FloorDivision
from exactpma.numbers.rationals import format_rational
from exactpma.numbers.square_classes import divides_oddly, fingerprint, independent_radicands, radicand


@total_ordering
class Surd(FloorDivision):
    """An irrational sum of square roots; make one with `sqrt`. Rational results come back as Fractions.

    Examples
    --------
    >>> from exactpma import sqrt
    >>> x = 1 + sqrt(2)
    >>> isinstance(x, Surd), x > 2, x * (x - 2)
    (True, True, Fraction(1, 1))
    """

    __slots__ = ("squares",)
    squares: tuple[Fraction, ...]  # each term t as t·|t|, sorted: a form that is unique

    def __init__(self, squares: Iterable[Fraction]) -> None:
        self.squares = tuple(sorted(squares))

    def __add__(self, other: "Number | int") -> "Number":
        if not isinstance(other, Surd | Fraction | int):
            return NotImplemented
        return sum_of_roots(signed_squares(other), unlike=self.squares)

    __radd__ = __add__

    def __mul__(self, other: "Number | int") -> "Number":
        if not isinstance(other, Surd | Fraction | int):
            return NotImplemented
        if not isinstance(other, Surd):
            factor = Fraction(other) * abs(Fraction(other))
            return Surd(square * factor for square in self.squares) if other else Fraction(0)
        return sum_of_roots(a * b for a in self.squares for b in other.squares)

    __rmul__ = __mul__

    def __neg__(self) -> "Surd":
        return Surd(-square for square in self.squares)

    def __pos__(self) -> "Surd":
        return self

    def __sub__(self, other: "Number | int") -> "Number":
        return self + -other

    def __rsub__(self, other: "Number | int") -> "Number":
        return -self + other

    def __abs__(self) -> "Number":
        return self if self._sign() > 0 else -self

    def __pow__(self, exponent: int | Fraction) -> Any:
        if not isinstance(exponent, int | Fraction | Integral):
            return NotImplemented
        if exponent.denominator > 1:
            from exactpma.numbers.radicals import power as fractional_power

            return fractional_power(self, exponent)
        base: Number = self if exponent >= 0 else self._inverse()
        power: Number = Fraction(1)
        for _ in range(abs(int(exponent))):
            power = power * base
        return power

    def __truediv__(self, other: "Number | int") -> "Number":
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: "Number | int") -> "Number":
        return self._inverse() * other

    def _inverse(self) -> "Number":
        """Multiply by the conjugate in one independent root after another, until the product is rational."""
        top: Number = Fraction(1)
        bottom: Number = self
        for factor in independent_radicands(map(radicand, self.squares)):
            if isinstance(bottom, Surd):
                conjugate = Surd(-s if divides_oddly(factor, radicand(s)) else s for s in bottom.squares)
                if conjugate != bottom:
                    top, bottom = top * conjugate, bottom * conjugate
        return top / bottom

    def _bounds(self, bits: int) -> tuple[int, int]:
        """Integers between which the value times 2^bits lies."""
        low = 0
        for square in self.squares:
            root = math.isqrt((abs(square.numerator) << 2 * bits) // square.denominator)
            low += root if square > 0 else -root - 1
        return low, low + len(self.squares)

    def _separated(self, margin: int) -> tuple[int, int]:
        """The value as (multiple of 2^-bits, bits), at least `margin` error widths away from zero."""
        bits = 64
        while True:
            low, high = self._bounds(bits)
            if abs(low) > margin * (high - low):
                return low, bits
            bits *= 2

    def _sign(self) -> int:
        return 1 if self._separated(1)[0] > 0 else -1

    def __float__(self) -> float:
        value, bits = self._separated(1 << 60)
        return value / (1 << bits)

    def __lt__(self, other: "Number | int") -> bool:
        if not isinstance(other, Surd | Fraction | int):
            return NotImplemented
        return sign(self - other) < 0

    def __eq__(self, other: object) -> bool:
        return self.squares == other.squares if isinstance(other, Surd) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._floor(64))  # of the value, since a nest of roots may equal it

    def _floor(self, places: int) -> int:
        """The integer part of the value times 2^places."""
        spare = 32
        while True:
            low, high = self._bounds(places + spare)
            if low >> spare == high >> spare:
                return low >> spare
            spare *= 2

    def __floor__(self) -> int:
        return self._floor(0)

    def __ceil__(self) -> int:
        return self._floor(0) + 1

    @property
    def real(self) -> "Surd":
        return self

    @property
    def imag(self) -> Fraction:
        return Fraction(0)

    def conjugate(self) -> "Surd":
        return self

    def __str__(self) -> str:
        terms = []
        for square in sorted(self.squares, key=lambda s: (_rational_root(abs(s)) is None, abs(s))):
            root = _rational_root(abs(square))
            size = f"sqrt({format_rational(abs(square))})" if root is None else format_rational(root)
            terms.append(("-" if square < 0 else "+") + size)
        return "".join(terms).removeprefix("+")

    __repr__ = __str__

    def _sympy_(self) -> Any:
        import sympy

        return sum(
            sign(s) * sympy.sqrt(sympy.Rational(abs(s.numerator), s.denominator)) for s in self.squares
        )


Number: TypeAlias = Fraction | Surd


def rational_sqrt(square: Fraction) -> Number:
    """The square root of a Fraction that is not negative."""
    return from_unlike_roots([square] if square else [])


def sign(value: Number | int) -> int:
    return value._sign() if isinstance(value, Surd) else (value > 0) - (value < 0)


def signed_squares(value: Number | int) -> tuple[Fraction, ...]:
    """Each term t of a number, as t·|t|."""
    return value.squares if isinstance(value, Surd) else (Fraction(value) ** 2 * sign(value),)


def _rational_root(square: Fraction) -> Fraction | None:
    top, bottom = fmpz(square.numerator), fmpz(square.denominator)
    return Fraction(int(top.isqrt()), int(bottom.isqrt())) if top.is_square() and bottom.is_square() else None


def sum_of_roots(squares: Iterable[Fraction], unlike: Sequence[Fraction] = ()) -> Number:
    """Add terms, given as signed squares, to terms already known to be `unlike` one another."""
    added = list(filter(None, squares))
    few = len(added) * (len(added) + len(unlike)) <= 16  # then trying every pair is cheaper than sorting
    groups: dict[int, list[Fraction]] = {}
    for term in unlike:
        groups.setdefault(0 if few else fingerprint(radicand(term)), []).append(term)
    for square in added:
        _collect(groups.setdefault(0 if few else fingerprint(radicand(square)), []), square)
    return from_unlike_roots([term for group in groups.values() for term in group])


def _collect(terms: list[Fraction], square: Fraction) -> None:
    for place, term in enumerate(terms):
        ratio = _rational_root(abs(square / term))
        if ratio is not None:
            scale = 1 + (ratio if (square > 0) == (term > 0) else -ratio)
            terms[place : place + 1] = [term * scale * abs(scale)] if scale else []
            return
    terms.append(square)


def from_unlike_roots(squares: Sequence[Fraction]) -> Number:
    """The sum of non-zero terms, given as signed squares, of which no two have a rational ratio."""
    if not squares:
        return Fraction(0)
    root = _rational_root(abs(squares[0])) if len(squares) == 1 else None
    return Surd(squares) if root is None else root if squares[0] > 0 else -root
