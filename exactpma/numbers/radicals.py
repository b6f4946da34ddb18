"""Exact real roots of any index.

Real roots of rationals whose ratios are irrational are linearly independent over the rationals. So a
`Radical`, a sum of such roots, has one form, and is zero only when like terms cancel.

A root of a sum, or a quotient by a sum of high degree, is a `Nested` expression. It equals U/L for
algebraic integers of degree at most D whose conjugates are at most u and l in size. Unless it is zero, its
size is therefore at least 1/(u^(D-1) l), and a ball narrower than that decides a tie.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpz

from exactpma.linalg.domains import Domain
from exactpma.linalg.elimination import Rows
from exactpma.linalg.expansion import expanded_determinant
from exactpma.numbers.operators import Arithmetic, FloorDivision, binary, whole_power
from exactpma.numbers.rationals import format_rational, to_flint
from exactpma.numbers.root_terms import MAX_BITS, Term, collected, inverse_in_small_field, least, times
from exactpma.numbers.square_roots import Surd, from_unlike_roots, rational_sqrt, sign
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError, LimitError, quoted

MAX_INDEX = 10_000
_RATIONALITY_BITS = 1 << 14


class RealRoots(Domain):
    name = "roots other than square roots of rationals"
    priority = 20

    def det(self, rows: Rows) -> Any:
        return self.convert(expanded_determinant(rows))


class Root(Arithmetic, FloorDivision):
    """A real number made with `root`. It computes and compares exactly with integers, Fractions and Surds."""

    __slots__ = ()
    domain = RealRoots()

    def _takes(self, other: object) -> bool:
        return isinstance(other, int | Fraction | Surd | Root)

    def _plus(self, other: Any) -> Any:
        return _add(self, other)

    def _times(self, other: Any) -> Any:
        return _multiply(self, other)

    def _inverse(self) -> Any:
        return _inverse(self)

    __lt__ = binary(lambda a, b: _compare(a, b) < 0)
    __le__ = binary(lambda a, b: _compare(a, b) <= 0)
    __gt__ = binary(lambda a, b: _compare(a, b) > 0)
    __ge__ = binary(lambda a, b: _compare(a, b) >= 0)
    __eq__ = binary(lambda a, b: _compare(a, b) == 0)

    def __neg__(self) -> Any:
        return self * -1

    @property
    def real(self) -> "Root":
        return self

    @property
    def imag(self) -> Fraction:
        return Fraction(0)

    def conjugate(self) -> "Root":
        return self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return self != 0

    def __pow__(self, exponent: int | Fraction) -> Any:
        return power(self, exponent) if isinstance(exponent, int | Fraction) else NotImplemented

    def __float__(self) -> float:
        return next(float(x) for x in _balls(self) if x.rel_accuracy_bits() > 60) if self else 0.0

    def __floor__(self) -> int:
        ball = next(x for x in _balls(self) if x.rad() < 0.25)
        near = round(_middle(ball))
        return near - bool(self < near)

    def __ceil__(self) -> int:
        return math.floor(self) + (self != math.floor(self))

    def __hash__(self) -> int:
        if isinstance(self, Nested) and not self.irrational:
            raise LimitError("this nest of roots is too deep to serve as a key; compare it instead")
        return hash(math.floor(self * (1 << 64)))  # as a Surd's, which may be equal

    def _sympy_(self) -> Any:
        raise NotImplementedError


class Radical(Root):
    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = tuple(sorted(terms))

    def __repr__(self) -> str:
        def size(k: int, text: str) -> str:
            return text if k == 1 else f"sqrt({text})" if k == 2 else f"root({text}, {k})"

        texts = (("-" if r < 0 else "+") + size(k, format_rational(abs(r))) for k, r in self.terms)
        return "".join(texts).removeprefix("+")

    def _sympy_(self) -> Any:
        import sympy

        return sum((1 if r > 0 else -1) * sympy.root(sympy.Rational(abs(r)), k) for k, r in self.terms)


class Nested(Root):
    """a + b, a·b, 1/a, or the b-th root of a positive a. `upper` and `lower` bound log₂ u and log₂ l."""

    __slots__ = ("a", "b", "irrational", "lower", "op", "roots", "upper")

    def __init__(self, op: str, a: Any, b: Any = 1) -> None:
        self.op, self.a, self.b, self.irrational = op, a, b, False
        (u, low, roots), (v, other_low, other_roots) = _bounds(a), _bounds(b)
        self.roots: dict[Any, int] = roots | other_roots
        if op == "+":
            self.upper, self.lower = max(u + other_low, v + low) + 1, low + other_low
        elif op == "*":
            self.upper, self.lower = u + v, low + other_low
        elif op == "/":
            self.upper, self.lower = low, u
        else:  # the root of U/L is the root of U L^(b-1), over L
            self.upper, self.lower = -(-(u + (b - 1) * low) // b), low
            self.roots[repr(self)] = b

    def __repr__(self) -> str:
        a, b = (format_rational(x) if isinstance(x, Fraction | int) else repr(x) for x in (self.a, self.b))
        return {"+": f"{a}+({b})", "*": f"({a})*({b})", "/": f"1/({a})"}.get(self.op, f"root({a}, {b})")

    def _sympy_(self) -> Any:
        import sympy

        a, b = sympy.sympify(self.a, strict=True), sympy.sympify(self.b, strict=True)
        return (
            a + b
            if self.op == "+"
            else a * b
            if self.op == "*"
            else 1 / a
            if self.op == "/"
            else a ** (1 / b)
        )


def real_root(value: Any, index: int) -> Any:
    """The real root of a Fraction, a Surd or a Root."""
    if index > MAX_INDEX:
        raise LimitError(
            f"a root's index is past the limit of {MAX_INDEX:,}; write a power as Fraction(1, 3)"
        )
    if index == 1 or not value:
        return value
    if value < 0:
        if index % 2 == 0:
            raise InputError(f"an even root of {quoted(value)} is not real; put the sign outside the root")
        return -real_root(-value, index)
    if not isinstance(value, Nested):
        terms = _terms(value)
        if len(terms) == 1:
            return _sum([least(terms[0][0] * index, terms[0][1])])
        if index == 2 and [k for k, _ in terms] == [1, 2]:  # a + √b is a square when a² - b is
            a, b = terms[0][1], terms[1][1]
            if a * a > abs(b) and isinstance(gap := rational_sqrt(a * a - abs(b)), Fraction):
                return rational_sqrt((a + gap) / 2) + rational_sqrt((a - gap) / 2) * (1 if b > 0 else -1)
    return _nested("root", value, index)


def power(value: Any, exponent: int | Fraction) -> Any:
    if exponent.denominator > 1:
        return real_root(value, exponent.denominator) ** exponent.numerator
    if exponent < 0:
        return _inverse(value ** -int(exponent))
    if isinstance(value, Nested) and value.op == "root" and exponent % value.b == 0:
        return value.a ** (int(exponent) // value.b)
    return whole_power(value, int(exponent))


def _terms(value: Any) -> tuple[Term, ...]:
    if isinstance(value, Surd):
        return tuple(sorted(least(2, square) for square in value.squares))
    return value.terms if isinstance(value, Radical) else ((1, Fraction(value)),) if value else ()


def _sum(terms: Iterable[Term], unlike: Iterable[Term] = ()) -> Any:
    kept = collected(terms, unlike)
    if any(k > 2 for k, _ in kept):
        return Radical(kept)
    return from_unlike_roots([r if k == 2 else r * abs(r) for k, r in kept])


def _add(a: Any, b: Any) -> Any:
    if isinstance(a, Nested) or isinstance(b, Nested):
        return _nested("+", a, b)
    return _sum(_terms(b), _terms(a))


def _multiply(a: Any, b: Any) -> Any:
    if isinstance(a, Nested) or isinstance(b, Nested):
        return _nested("*", a, b)
    return _sum(times(x, y) for y in _terms(b) for x in _terms(a))


def _inverse(value: Any) -> Any:
    if not isinstance(value, Root):
        return Fraction(1) / value
    if isinstance(value, Radical) and len(value.terms) == 1:
        return Radical((k, 1 / r) for k, r in value.terms)
    if not value:
        raise ZeroDivisionError("division by zero")
    inverse = inverse_in_small_field(value.terms) if isinstance(value, Radical) else None
    return _nested("/", value) if inverse is None else _sum([], inverse)


def _bounds(value: Any) -> tuple[int, int, dict[Any, int]]:
    """log₂ u, log₂ l, and the index of each distinct root: their product bounds the degree."""
    if isinstance(value, Nested):
        return value.upper, value.lower, value.roots
    terms = _terms(value)
    lower = (math.lcm(*(r.denominator for _, r in terms)) - 1).bit_length()
    largest = max((-(-r.numerator.bit_length() // k) for k, r in terms), default=0)
    return lower + largest + len(terms).bit_length(), lower, {(k, abs(r)): k for k, r in terms}


def _nested(op: str, a: Any, b: Any = 1) -> Any:
    """The expression, or the Fraction that it equals. A rational U/L has a denominator of at most l^D."""
    value = Nested(op, a, b)
    bits = value.lower * math.prod(value.roots.values())
    if bits <= _RATIONALITY_BITS:
        ball = next(x for x in _balls(value, 2 * bits + 64) if x.rad() * fmpz(4) ** (bits + 8) < 1)
        nearest = _middle(ball).limit_denominator(1 << bits)
        try:
            if not _compare(value, nearest):
                return nearest
        except LimitError:
            return value
        value.irrational = True
    return value


def _compare(a: Any, b: Any) -> int:
    if isinstance(a, Nested) or isinstance(b, Nested):
        gap = Nested("+", a, Nested("*", b, -1))
        tie = gap.upper * (math.prod(gap.roots.values()) - 1) + gap.lower
    else:
        gap, tie = a - b, None
        if not isinstance(gap, Root):
            return sign(gap)
    for ball in _balls(gap):
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if tie is not None and tie < MAX_BITS and abs(ball) * fmpz(2) ** tie < 1:
            break
    return 0


def _balls(value: Any, bits: int = 64) -> Iterator[Any]:
    """Ever narrower enclosures."""
    while bits <= MAX_BITS:
        poll()
        with ctx.workprec(bits):
            ball = _ball(value, {})
        if ball.is_finite():
            yield ball
        bits *= 2
    raise LimitError(f"these roots agree to the limit of {MAX_BITS:,} bits, and are too deep to prove equal")


def _ball(value: Any, known: dict[int, Any]) -> Any:
    if not isinstance(value, Nested):
        return sum((arb(to_flint(abs(r))).root(k) * (1 if r > 0 else -1) for k, r in _terms(value)), arb(0))
    if id(value) not in known:
        a, b = _ball(value.a, known), _ball(value.b, known)
        op = value.op
        known[id(value)] = (
            a + b if op == "+" else a * b if op == "*" else 1 / a if op == "/" else a.root(value.b)
        )
    return known[id(value)]


def _middle(ball: Any) -> Fraction:
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa * Fraction(2) ** exponent
