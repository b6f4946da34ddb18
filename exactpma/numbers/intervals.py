"""The exact set on which polynomials in one variable are not negative."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from typing import Any

from flint import ctx, fmpz_poly

from exactpma.numbers.conversion import format_number
from exactpma.numbers.polynomials import symbol
from exactpma.numbers.square_roots import Number, rational_sqrt
from exactpma.runtime.budget import poll


@dataclass(frozen=True)
class RealRoot:
    """Real root number `index`, counted from 0 at the left, of an irreducible integer polynomial."""

    coefficients: tuple[int, ...]
    """The constant first; the last is positive."""
    index: int

    @property
    def exact(self) -> "Number | RealRoot":
        """A Fraction or a Surd, up to degree 2."""
        if len(self.coefficients) > 3:
            return self
        if len(self.coefficients) == 2:
            return Fraction(-self.coefficients[0], self.coefficients[1])
        c, b, a = self.coefficients
        return (rational_sqrt(Fraction(b * b - 4 * a * c)) * (2 * self.index - 1) - b) / (2 * a)

    def __float__(self) -> float:
        return float(_real_roots(self.coefficients, 64)[self.index])

    def __repr__(self) -> str:
        """As SymPy spells it."""
        x = symbol("x")
        return f"CRootOf({sum(c * x**k for k, c in enumerate(self.coefficients))}, {self.index})"

    def _sympy_(self) -> Any:
        import sympy

        return sympy.CRootOf(sympy.Poly(self.coefficients[::-1], sympy.Symbol("x")), self.index)


@dataclass(frozen=True)
class Interval:
    """Each end is a Fraction, a Surd, a RealRoot, or None where there is none."""

    lower: "Number | RealRoot | None"
    upper: "Number | RealRoot | None"
    lower_closed: bool
    upper_closed: bool

    @property
    def ends(self) -> tuple[str, str]:
        lower, upper = (end if end is None else format_number(end) for end in (self.lower, self.upper))  # type: ignore[arg-type]
        return lower or "-inf", upper or "inf"

    def __repr__(self) -> str:
        lower, upper = self.ends
        if lower == upper:
            return f"{{{lower}}}"
        return f"{'[' if self.lower_closed else '('}{lower}, {upper}{']' if self.upper_closed else ')'}"


def where_not_negative(polynomials: Iterable[Any], poles: Any) -> list[Interval]:
    """Where no polynomial is negative and `poles` is not zero. All are FLINT's, with rational coefficients.

    The line is kept as points in order, with a flag for each piece: the gap before the first point, that
    point, the next gap, and so on.
    """
    points = [root for root, _ in _signed_roots(poles)]
    allowed = [piece % 2 == 0 for piece in range(2 * len(points) + 1)]
    for polynomial in polynomials:
        poll()
        if polynomial.is_zero():
            continue
        crossings = dict(_signed_roots(polynomial))
        positive = (polynomial.leading_coefficient() > 0) == (polynomial.degree() % 2 == 0)  # far to the left
        old, piece, kept, flags = set(points), 0, [], [allowed[0] and positive]
        for point in sorted(old | crossings.keys(), key=cmp_to_key(_compare)):
            piece += point in old
            at = allowed[piece] and (positive or point in crossings)
            piece += point in old
            positive ^= crossings.get(point, False)
            after = allowed[piece] and positive
            if not flags[-1] == at == after:
                kept.append(point)
                flags += [at, after]
        points, allowed = kept, flags
        if not any(allowed):
            break
    return list(_intervals([None, *(point.exact for point in points), None], allowed))


def _intervals(ends: list[Any], allowed: list[bool]) -> Iterator[Interval]:
    start = 0
    for piece, flag in enumerate(allowed):
        if not flag:
            start = piece + 1
        elif piece + 1 == len(allowed) or not allowed[piece + 1]:
            yield Interval(ends[(start + 1) // 2], ends[piece // 2 + 1], start % 2 == 1, piece % 2 == 1)


def _signed_roots(polynomial: Any) -> list[tuple[RealRoot, bool]]:
    """The real roots in order, each with whether the sign changes there."""
    found = []
    for factor, power in polynomial.numer().factor()[1]:
        coefficients = tuple(map(int, (factor if factor.leading_coefficient() > 0 else -factor).coeffs()))
        found += [
            (RealRoot(coefficients, k), power % 2 == 1) for k in range(len(_real_roots(coefficients, 64)))
        ]
    return sorted(found, key=lambda pair: cmp_to_key(_compare)(pair[0]))


@lru_cache(maxsize=4096)
def _real_roots(coefficients: tuple[int, ...], bits: int) -> list[Any]:
    """FLINT isolates the roots, and lists first, in order, those that it has proved real."""
    with ctx.workprec(bits):
        return [root.real for root, _ in fmpz_poly(list(coefficients)).complex_roots() if root.imag.is_zero()]


def _compare(a: RealRoot, b: RealRoot) -> int:
    """Distinct irreducible polynomials share no root, so narrow enough balls come apart."""
    if a.coefficients == b.coefficients:
        return a.index - b.index
    bits = 64
    while True:
        poll()
        x, y = (_real_roots(root.coefficients, bits)[root.index] for root in (a, b))
        if x < y or x > y:
            return -1 if x < y else 1
        bits *= 2
