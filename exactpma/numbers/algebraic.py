"""Real algebraic numbers. `Algebraic` has all their operators, and its subclasses are ways to write one.

    Radical   a sum of real roots of rationals
    Surd      the Radical whose roots are all square roots, which has quicker arithmetic
    RealRoot  a root of an irreducible polynomial of degree 3 or more, as an eigenvalue is
    Nested    a sum, a product, an inverse, a root, or a part of a complex root, that has none of those forms

Each of the first three is unique within its kind, so a tie there is read off. Any other difference equals U/L
for algebraic integers whose conjugates are at most u and l in size, so its Weil height is at most max(u, l).
conjugates.py bounds its degree by D. Unless it is zero, its size is then at least 1/max(u, l)^D, by
Liouville's inequality, and a ball narrower than that proves the tie.
"""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, count, pairwise
from typing import Any, NamedTuple, Self, TypeAlias

from flint import acb, arb, ctx, fmpq_poly, fmpz, fmpz_poly

from exactpma.numbers.conjugates import Form, Forms, degree_bound
from exactpma.numbers.operators import Arithmetic, binary, whole_power
from exactpma.numbers.polynomials import symbol
from exactpma.numbers.rationals import format_rational
from exactpma.numbers.reals import FIRST_BITS, Real, ball, midpoint, narrowing_balls
from exactpma.numbers.root_terms import (
    MAX_BITS,
    Term,
    collect_like_terms,
    divides_oddly,
    exact_root,
    fingerprint,
    independent_radicands,
    inverse_in_small_field,
    least_index,
    radicand,
    scaled_term,
    term_product,
    term_ratio,
)
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import sympy

MAX_INDEX = 10_000
_RATIONALITY_BITS = 1 << 14  # the effort spent on finding whether an expression is rational

Exact: TypeAlias = Any
"""An integer, a Fraction or an `Algebraic`."""


class _Size(NamedTuple):
    """The bounds on a number U/L that decide a tie. Neither is negative."""

    upper: int  # at least log₂ u
    lower: int  # at least log₂ l


class Algebraic(Arithmetic, Real):
    """A real algebraic number. It computes, compares and hashes exactly. Rational results are Fractions."""

    def _takes(self, other: object) -> bool:
        return isinstance(other, (Algebraic, int, Fraction))

    def _plus(self, other: Exact) -> Exact:
        return _simplified("+", self, other) if other else self

    def _times(self, other: Exact) -> Exact:
        return _simplified("*", self, other)

    def _inverse(self) -> Exact:
        if not self:
            raise ZeroDivisionError("division by zero")
        return _simplified("/", self)

    def __pow__(self, exponent: int | Fraction) -> Exact:
        if not isinstance(exponent, int | Fraction):
            return NotImplemented
        if exponent.denominator > 1:
            return real_root(self, exponent.denominator) ** exponent.numerator
        if isinstance(self, Nested) and self.op == "root" and exponent % self.b == 0:
            return self.a ** (int(exponent) // self.b)
        return whole_power(self, int(exponent))

    def __neg__(self) -> Exact:
        return self * -1

    def __abs__(self) -> Exact:
        return -self if self < 0 else self

    __floordiv__ = binary(lambda a, b: math.floor(a / b))
    __rfloordiv__ = binary(lambda a, b: math.floor(b / a))
    __mod__ = binary(lambda a, b: a - b * (a // b))
    __rmod__ = binary(lambda a, b: b - a * (b // a))
    __divmod__ = binary(lambda a, b: (a // b, a % b))
    __rdivmod__ = binary(lambda a, b: (b // a, b % a))

    def __floor__(self) -> int:
        return self._scaled_floor(1)

    def __ceil__(self) -> int:
        return math.floor(self) + (self != math.floor(self))

    def __trunc__(self) -> int:
        return math.ceil(self) if self < 0 else math.floor(self)

    __int__ = __trunc__

    def __round__(self, digits: int | None = None) -> int | Fraction:
        scale = 2 * Fraction(10) ** (digits or 0)
        below = self._scaled_floor(scale) / scale
        # No boundary of rounding lies strictly between two neighbouring multiples of 1/scale.
        stand_in = below if self == below else below + 1 / (2 * scale)
        return round(stand_in, digits)

    def _scaled_floor(self, scale: int | Fraction) -> int:
        """The integer part of the value times `scale`."""
        with ctx.workprec(128):
            if (floor := (self.rough_ball() * ball(scale)).floor().unique_fmpz()) is not None:
                return int(floor)
        near = next(x for x in _balls(self) if x.rad() * ball(scale) < 0.25)
        nearest = round(midpoint(near) * scale)
        return nearest - 1 if self < Fraction(nearest) / scale else nearest

    def __hash__(self) -> int:
        return hash(self._scaled_floor(1 << 64))  # of the value, since two forms may be equal

    def __bool__(self) -> bool:
        return True  # only a `Nested` may be rational

    def ties_with(self, other: Real | Fraction) -> bool | None:
        if not isinstance(other, Algebraic | Fraction):
            return None
        if isinstance(self, Radical) and _has_terms(other):
            return self.terms == _terms(other)
        gap = Nested("+", self, Nested("*", other, -1))
        tie_bits = max(gap.size) * degree_bound(partial(_form, gap))
        # Where no tie can be proved, look only as far as a mere near miss is likely to need.
        last_bits = MAX_BITS if tie_bits < MAX_BITS else min(MAX_BITS, _RATIONALITY_BITS + 8 * max(gap.size))
        for near in _balls(gap, last_bits):
            if near > 0 or near < 0:
                return False
            if tie_bits < MAX_BITS and abs(near) * fmpz(2) ** tie_bits < 1:
                break
        return True

    @property
    def real(self) -> Self:
        return self

    @property
    def imag(self) -> Fraction:
        return Fraction(0)

    def conjugate(self) -> Self:
        return self

    def __str__(self) -> str:
        return repr(self)

    @abstractmethod
    def _sympy_(self) -> Any: ...


class Radical(Algebraic):
    """An irrational sum of unlike roots of rationals. It is a `Surd` unless some index is above 2."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = tuple(sorted(terms))

    def _plus(self, other: Exact) -> Exact:
        return _from_terms(_terms(other), unlike=self.terms) if _has_terms(other) else super()._plus(other)

    def _times(self, other: Exact) -> Exact:
        if _has_terms(other):
            return _from_terms(term_product(a, b) for b in _terms(other) for a in self.terms)
        return super()._times(other)

    def _inverse(self) -> Exact:
        if len(self.terms) == 1:
            return Radical((k, 1 / r) for k, r in self.terms)
        inverse = inverse_in_small_field(self.terms)
        return super()._inverse() if inverse is None else _from_terms([], inverse)

    def ball(self) -> arb:
        return _ball_of_terms(self.terms)

    def __repr__(self) -> str:
        text = ""
        for k, r in sorted(self.terms, key=lambda term: (term[0], abs(term[1]))):
            size = format_rational(abs(r))
            text += "-" if r < 0 else "+"
            text += {1: size, 2: f"sqrt({size})"}.get(k, f"root({size}, {k})")
        return text.removeprefix("+")

    def _sympy_(self) -> Any:
        return sum((1 if r > 0 else -1) * sympy.root(sympy.Rational(abs(r)), k) for k, r in self.terms)


class Surd(Radical):
    """An irrational sum of square roots; make one with `sqrt`. Rational results come back as Fractions.

    Examples
    --------
    >>> from exactpma import sqrt
    >>> x = 1 + sqrt(2)
    >>> isinstance(x, Surd), x > 2, x * (x - 2)
    (True, True, Fraction(1, 1))
    """

    squares: tuple[Fraction, ...]
    """Each term t as t·|t|, in increasing order. Square roots multiply quickly in this form."""

    def __init__(self, squares: Iterable[Fraction]) -> None:
        self.squares = tuple(sorted(squares))

    @property
    def terms(self) -> tuple[Term, ...]:  # type: ignore[override]
        return tuple(sorted(least_index(2, square) for square in self.squares))

    def _plus(self, other: Exact) -> Exact:
        if isinstance(other, (Surd, int, Fraction)):
            return sum_of_roots(signed_squares(other), unlike=self.squares)
        return super()._plus(other)

    def _times(self, other: Exact) -> Exact:
        if isinstance(other, Surd):
            return sum_of_roots(a * b for a in self.squares for b in other.squares)
        if isinstance(other, Algebraic):
            return super()._times(other)
        factor = other * abs(other)
        return Surd(square * factor for square in self.squares) if other else Fraction(0)

    def __neg__(self) -> "Surd":
        return Surd(-square for square in self.squares)

    def _inverse(self) -> Exact:
        """Multiply by the conjugate in one independent root after another, until the product is rational."""
        top: Exact = Fraction(1)
        bottom: Exact = self
        for factor in independent_radicands(map(radicand, self.squares)):
            if isinstance(bottom, Surd):
                conjugate = Surd(-s if divides_oddly(factor, radicand(s)) else s for s in bottom.squares)
                if conjugate != bottom:
                    top, bottom = top * conjugate, bottom * conjugate
        return top / bottom

    def ball(self) -> arb:
        return _ball_of_terms((2, square) for square in self.squares)

    def compare(self, other: Any) -> int:
        if type(other) is int and other == 0:  # the sign, which all the terms may share
            first, last = self.squares[0].numerator, self.squares[-1].numerator
            if (first > 0) == (last > 0):
                return 1 if first > 0 else -1
        return super().compare(other)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (Surd, int, Fraction)):
            return isinstance(other, Surd) and self.squares == other.squares
        return super().__eq__(other)

    __hash__ = Algebraic.__hash__


class RealRoot(Algebraic):
    """Real root number `index`, from 0 at the left, of an irreducible polynomial. `real_roots` makes them."""

    def __init__(self, coefficients: tuple[int, ...], index: int) -> None:
        """The coefficients are coprime. The constant comes first, and the last is positive."""
        self.coefficients, self.index = coefficients, index

    def ball(self) -> arb:
        return _isolated_roots(self.coefficients, ctx.prec)[self.index].real

    def ties_with(self, other: Real | Fraction) -> bool | None:
        if isinstance(other, RealRoot):  # distinct irreducible polynomials share no root
            return (self.coefficients, self.index) == (other.coefficients, other.index)
        return False if isinstance(other, Fraction) else super().ties_with(other)

    def __repr__(self) -> str:
        """As SymPy spells it."""
        return f"CRootOf({_polynomial_text(self.coefficients)}, {self.index})"

    def _sympy_(self) -> Any:
        return sympy.CRootOf(sympy.Poly(self.coefficients[::-1], sympy.Symbol("x")), self.index)


@dataclass(frozen=True, repr=False)
class _NonrealRoot:
    """Root number `position` of `_isolated_roots`. It is above the real axis; the next is its conjugate."""

    coefficients: tuple[int, ...]
    position: int

    def ball(self) -> acb:
        return _isolated_roots(self.coefficients, ctx.prec)[self.position]

    def __repr__(self) -> str:
        near = complex(_isolated_roots(self.coefficients, FIRST_BITS)[self.position])
        return f"the root of {_polynomial_text(self.coefficients)} near {near.real:.10g}+{near.imag:.10g}*i"

    def _sympy_(self) -> Any:
        """SymPy numbers the roots otherwise, so its own are told apart by their digits."""
        others = sympy.Poly(self.coefficients[::-1], sympy.Symbol("x")).all_roots(radicals=False)
        for digits in count(20, 40):
            with ctx.workprec(4 * digits):
                parts = (map(str, other.eval_approx(digits).as_real_imag()) for other in others)
                gaps = [abs(acb(*pair) - self.ball()) / abs(self.ball()) for pair in parts]
                close = [other for other, gap in zip(others, gaps, strict=True) if gap * 10**digits < 10**5]
            if len(close) == 1:
                return close[0]


class Nested(Algebraic):
    """As `op` is "+", "*", "/" or "root": a + b, a·b, 1/a, or the b-th root of a positive a.

    For "re" and "im", it is that part of a root a that is not real.
    """

    def __init__(self, op: str, a: Exact, b: Exact = 1) -> None:
        self.op, self.a, self.b, self.is_known_irrational = op, a, b, False
        x, y = _size(a), _size(b)
        if op == "+":
            self.size = _Size(max(x.upper + y.lower, y.upper + x.lower) + 1, x.lower + y.lower)
        elif op == "*":
            self.size = _Size(x.upper + y.upper, x.lower + y.lower)
        elif op == "/":
            self.size = _Size(x.lower, x.upper)
        elif op == "root":  # the root of U/L is the root of U L^(b-1), over L
            self.size = _Size(-(-(x.upper + (b - 1) * x.lower) // b), x.lower)
        else:  # U + Ū or (U - Ū)/i, over 2L
            self.size = _Size(x.upper + 1, x.lower + 1)

    def _applied(self, a: Any, b: Any) -> Any:
        """The operation on two balls, or on two expressions of SymPy's."""
        match self.op:
            case "+":
                return a + b
            case "*":
                return a * b
            case "/":
                return 1 / a
            case "re" | "im":
                parts = (a.real, a.imag) if isinstance(a, acb) else a.as_real_imag()
                return parts[self.op == "im"]
        return a.root(self.b) if isinstance(a, arb) else a ** (1 / b)

    def ball(self) -> arb:
        known: dict[int, arb] = {}  # a part may be used many times

        def ball_of(value: Exact) -> Any:
            if not isinstance(value, Nested):
                return value.ball() if isinstance(value, _NonrealRoot) else ball(value)
            if value._rough is not None and ctx.prec <= FIRST_BITS:
                return value._rough
            if id(value) not in known:
                known[id(value)] = value._applied(ball_of(value.a), ball_of(value.b))
            return known[id(value)]

        result: arb = ball_of(self)
        return result

    def __bool__(self) -> bool:
        return self != 0

    def __hash__(self) -> int:
        if not self.is_known_irrational:  # it may have to hash as a Fraction does
            raise LimitError("this nest of roots is too deep to serve as a key; compare it instead")
        return super().__hash__()

    def __repr__(self) -> str:
        a, b = (format_rational(x) if isinstance(x, Fraction | int) else repr(x) for x in (self.a, self.b))
        texts = {"+": f"{a}+({b})", "*": f"({a})*({b})", "/": f"1/({a})", "root": f"root({a}, {b})"}
        return texts.get(self.op, f"{self.op}({a})")

    def _sympy_(self) -> Any:
        return self._applied(sympy.sympify(self.a, strict=True), sympy.sympify(self.b, strict=True))


def real_root(value: Exact, index: int) -> Exact:
    """The real root of a rational or an algebraic number."""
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
    if _has_terms(value):
        terms = _terms(value)
        if len(terms) == 1:
            return _from_terms([least_index(terms[0][0] * index, terms[0][1])])
        if index == 2 and [k for k, _ in terms] == [1, 2]:  # a + √b is a square when a² - b is
            a, b = terms[0][1], terms[1][1]
            if a * a > abs(b) and isinstance(gap := rational_sqrt(a * a - abs(b)), Fraction):
                return rational_sqrt((a + gap) / 2) + rational_sqrt((a - gap) / 2) * (1 if b > 0 else -1)
    return _simplified("root", value, index)


def real_roots(polynomial: fmpq_poly) -> list[tuple[Exact, int]]:
    """The real roots of FLINT's rational polynomial, in increasing order, each with its multiplicity.

    >>> from flint import fmpq_poly
    >>> real_roots(fmpq_poly([-2, 0, 0, 1]) * fmpq_poly([-2, 0, 1]) * fmpq_poly([1, 1]) ** 2)
    [(-sqrt(2), 1), (Fraction(-1, 1), 2), (CRootOf(x^3-2, 0), 1), (sqrt(2), 1)]
    """
    found: list[tuple[Exact, int]] = []
    for coefficients, multiplicity in _factors(polynomial):
        roots: list[Exact]
        match coefficients:
            case (b, a):
                roots = [Fraction(-b, a)]
            case (c, b, a) if b * b > 4 * a * c:
                spread = rational_sqrt(Fraction(b * b - 4 * a * c))
                roots = [(-b - spread) / (2 * a), (-b + spread) / (2 * a)]
            case _:
                roots = [RealRoot(coefficients, k) for k in range(_real_count(coefficients))]
        found += [(root, multiplicity) for root in roots]
    return sorted(found, key=lambda pair: pair[0])


def nonreal_roots(polynomial: fmpq_poly) -> Iterator[tuple[Exact, Exact, int]]:
    """Its roots above the real axis: the real part, the imaginary part and the multiplicity of each."""
    for coefficients, multiplicity in _factors(polynomial):
        for position in range(_real_count(coefficients), len(coefficients) - 1, 2):
            if len(coefficients) == 3:
                c, b, a = coefficients
                yield Fraction(-b, 2 * a), rational_sqrt(Fraction(4 * a * c - b * b, 4 * a * a)), multiplicity
            else:
                root = _NonrealRoot(coefficients, position)
                yield _simplified("re", root), _simplified("im", root), multiplicity


def _factors(polynomial: fmpq_poly) -> Iterator[tuple[tuple[int, ...], int]]:
    for factor, multiplicity in polynomial.numer().factor()[1]:
        positive = factor if factor.leading_coefficient() > 0 else -factor
        yield tuple(map(int, positive.coeffs())), int(multiplicity)


def _real_count(coefficients: tuple[int, ...]) -> int:
    return sum(root.imag.is_zero() for root in _isolated_roots(coefficients, FIRST_BITS))


@lru_cache(maxsize=4096)
def _isolated_roots(coefficients: tuple[int, ...], bits: int) -> list[acb]:
    """The real roots in order, which FLINT proves real, and then the others, each before its conjugate.

    Those go by Re + π·Im, on which no two algebraic numbers tie, so their order is the same at any precision.
    """
    with ctx.workprec(bits):
        roots = [root for root, _ in fmpz_poly(list(coefficients)).complex_roots()]
        real = [root for root in roots if root.imag.is_zero()]
        keyed = [(root.real + arb.pi() * root.imag, root) for root in roots if root.imag > 0]
        keyed.sort(key=lambda pair: pair[0].mid())
        if len(real) + 2 * len(keyed) == len(roots) and all(a < b for (a, _), (b, _) in pairwise(keyed)):
            return real + [z for _, root in keyed for z in (root, root.conjugate())]
    return _isolated_roots(coefficients, 2 * bits)


def _polynomial_text(coefficients: tuple[int, ...]) -> str:
    x = symbol("x")
    return str(sum(c * x**k for k, c in enumerate(coefficients)))


# Sums of square roots, whose terms are given as signed squares


def rational_sqrt(square: Fraction) -> Fraction | Surd:
    """The square root of a Fraction that is not negative."""
    return from_unlike_roots([square] if square else [])


def signed_squares(value: Fraction | Surd | int) -> tuple[Fraction, ...]:
    """Each term t of a number, as t·|t|."""
    return value.squares if isinstance(value, Surd) else (Fraction(value) * abs(Fraction(value)),)


def sum_of_roots(squares: Iterable[Fraction], unlike: Sequence[Fraction] = ()) -> Fraction | Surd:
    """Add terms to terms already known to be `unlike` one another."""
    added = list(filter(None, squares))
    is_short = len(added) * (len(added) + len(unlike)) <= 16  # then trying every pair is cheaper than sorting
    terms = collect_like_terms(
        unlike,
        added,
        ratio=lambda a, b: exact_root(a / b, 2),
        scaled=lambda square, factor: square * factor * abs(factor),
        group_of=lambda square: 0 if is_short else fingerprint(radicand(square)),
    )
    return from_unlike_roots(terms)


def from_unlike_roots(squares: Sequence[Fraction]) -> Fraction | Surd:
    """The sum of non-zero terms of which no two have a rational ratio."""
    if len(squares) == 1 and (root := exact_root(squares[0], 2)) is not None:
        return root
    return Surd(squares) if squares else Fraction(0)


# Sums of roots of any index


def _has_terms(value: Exact) -> bool:
    return not isinstance(value, Nested | RealRoot)


def _terms(value: Exact) -> tuple[Term, ...]:
    if isinstance(value, Radical):
        return value.terms
    return ((1, Fraction(value)),) if value else ()


def _from_terms(terms: Iterable[Term], unlike: Iterable[Term] = ()) -> Exact:
    kept = collect_like_terms(unlike, terms, term_ratio, scaled_term)
    if any(k > 2 for k, _ in kept):
        return Radical(kept)
    return from_unlike_roots([r if k == 2 else r * abs(r) for k, r in kept])


def _ball_of_terms(terms: Iterable[Term]) -> arb:
    total = arb(0)
    for k, r in terms:
        size = abs(ball(r)).root(k)
        total += size if r.numerator > 0 else -size
    return total


# Expressions


def _size(value: Exact) -> _Size:
    if isinstance(value, Nested):
        return value.size
    if isinstance(value, RealRoot | _NonrealRoot):
        return _size_of_roots(value.coefficients)
    terms = _terms(value)
    lower = (math.lcm(*(r.denominator for _, r in terms)) - 1).bit_length()
    largest = max((-(-r.numerator.bit_length() // k) for k, r in terms), default=0)
    return _Size(lower + largest + len(terms).bit_length(), lower)


@lru_cache(maxsize=4096)
def _size_of_roots(coefficients: tuple[int, ...]) -> _Size:
    """L is the leading coefficient, and the conjugates of U are L times the roots."""
    leading, roots = coefficients[-1], _isolated_roots(coefficients, FIRST_BITS)
    largest = max(midpoint(root.abs_upper()) for root in roots)
    return _Size(math.ceil(leading * largest).bit_length(), (leading - 1).bit_length())


def _form(number: Nested, forms: Forms) -> Form:
    known: dict[int, Form] = {}  # a part may be used many times

    def form_of(value: Exact) -> Form:
        if isinstance(value, RealRoot):
            return forms.root(value.coefficients, value.index)
        if not isinstance(value, Nested):
            return forms.sum(*map(form_of_term, _terms(value)))
        if id(value) not in known:
            known[id(value)] = form_of_operation(value.op, value.a, value.b)
        return known[id(value)]

    def form_of_term(term: Term) -> tuple[int, Form]:
        index, radicand = term
        size = forms.constant(abs(radicand))
        return 1 if radicand > 0 else -1, size if index == 1 else forms.radical(size, index)

    def form_of_operation(op: str, a: Exact, b: Exact) -> Form:
        match op:
            case "+":
                return forms.sum((1, form_of(a)), (1, form_of(b)))
            case "*":
                return forms.product(form_of(a), form_of(b))
            case "/":
                return forms.inverse(form_of(a))
            case "root":
                return forms.radical(form_of(a), b)
        root, conjugate = (forms.root(a.coefficients, a.position + k) for k in (0, 1))
        half = Fraction(1, 2)
        if op == "re":
            return forms.sum((half, root), (half, conjugate))
        return forms.product(forms.imaginary_unit(), forms.sum((-half, root), (half, conjugate)))

    return form_of(number)


def _simplified(op: str, a: Exact, b: Exact = 1) -> Exact:
    """The expression, or the Fraction that it equals.

    If U/L = p/q in lowest terms, then q divides L. So q^d divides the norm of L, and q is at most l.
    """
    value = Nested(op, a, b)
    if (bits := value.size.lower) <= _RATIONALITY_BITS:
        try:
            near = next(x for x in _balls(value) if x.rad() * fmpz(4) ** (bits + 8) < 1)
            if bits or near.contains_integer():
                nearest = midpoint(near).limit_denominator(1 << bits)
                if abs(nearest - midpoint(near)) <= midpoint(near.rad()) and value == nearest:
                    return nearest
        except LimitError:
            return value
        value.is_known_irrational = True
    return value


def _balls(value: Algebraic, last_bits: int = MAX_BITS) -> Iterator[arb]:
    balls = chain([value.rough_ball()], narrowing_balls(value.ball, 256, last_bits))
    yield from (near for near in balls if near.is_finite())
    raise LimitError(f"these roots agree to the limit of {last_bits:,} bits, and are too deep to prove equal")
