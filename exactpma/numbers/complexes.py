"""Exact complex numbers: Gaussian rationals, and sums of their square roots.

A `Complex` is a pair of exact reals. The root of a Gaussian rational is one only when its absolute value is
rational; the other sums are `ComplexSurd`s. As with real roots, square roots whose ratios are not Gaussian
rationals are linearly independent, so such a sum is zero only when like terms cancel.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, cast

from exactpma.numbers.algebraic import (
    Algebraic,
    Surd,
    from_unlike_roots,
    rational_sqrt,
    real_root,
    signed_squares,
)
from exactpma.numbers.operators import Arithmetic, binary, equals_sympy
from exactpma.numbers.rationals import format_rational
from exactpma.numbers.root_terms import collect_like_terms
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import sympy

MAX_TERMS = 1024

_Term = tuple[int, Any]
"""(s, z) is s times the principal root of the Gaussian rational z, with s = ±1."""


class ComplexNumber(Arithmetic):
    """What both kinds share. A result that is rational, or a sum of real square roots, comes back as one."""

    __slots__ = ()

    def _takes(self, other: object) -> bool:
        return isinstance(other, (int, Fraction, Algebraic, ComplexNumber))

    def _plus(self: Any, other: Any) -> Any:
        if isinstance(self, ComplexSurd) or isinstance(other, ComplexSurd):
            return _from_terms(_collected(_terms(other), _terms(self)))
        return complex_number(self.real + other.real, self.imag + other.imag)

    def _times(self: Any, other: Any) -> Any:
        if isinstance(self, ComplexSurd) or isinstance(other, ComplexSurd):
            return _from_terms(_collected(_term_product(x, y) for y in _terms(other) for x in _terms(self)))
        if not isinstance(other, Complex):
            return complex_number(self.real * other, self.imag * other)
        return complex_number(
            self.real * other.real - self.imag * other.imag, self.real * other.imag + self.imag * other.real
        )

    __lt__ = binary(lambda a, b: _real(a) < _real(b))
    __le__ = binary(lambda a, b: _real(a) <= _real(b))
    __gt__ = binary(lambda a, b: _real(a) > _real(b))
    __ge__ = binary(lambda a, b: _real(a) >= _real(b))

    def __abs__(self: Any) -> Any:
        return real_root(self.real**2 + self.imag**2, 2)

    def __complex__(self: Any) -> complex:
        return complex(float(self.real), float(self.imag))

    def _root_(self, index: int) -> Any:
        if index > 2:
            raise InputError(f"{quoted(self)} is complex; only its square root is exact here")
        return self if index == 1 else complex_sqrt(self)


class Complex(ComplexNumber):
    """A number with exact parts `real` and `imag`, the second not zero. Write one as text: `"1/2+3*i"`."""

    __slots__ = ("imag", "real")

    def __init__(self, real: Any, imag: Any) -> None:
        self.real, self.imag = real, imag

    def conjugate(self) -> "Complex":
        return Complex(self.real, -self.imag)

    def _inverse(self) -> Any:
        return self.conjugate() / (self.real**2 + self.imag**2)

    def __neg__(self) -> "Complex":
        return Complex(-self.real, -self.imag)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Complex | complex):
            return cast(bool, equals_sympy(self, other))
        return bool(self.real == other.real and self.imag == other.imag)

    def __hash__(self) -> int:
        if type(self.real) is type(self.imag) is Fraction and max(abs(self.real), abs(self.imag)) < 1 << 1000:
            return hash(complex(self))  # it may equal one of Python's
        return hash((self.real, self.imag))

    def __repr__(self) -> str:
        real = format_rational(self.real) if isinstance(self.real, Fraction) else str(self.real)
        parts = [self.imag]
        if isinstance(self.imag, Surd):
            parts = [from_unlike_roots([square]) for square in self.imag.squares]
        imag = "".join(("-" if part < 0 else "+") + _times_i(abs(part)) for part in parts)
        return f"{real if self.real else ''}{imag}".removeprefix("+")

    def _sympy_(self) -> Any:
        return sympy.sympify(self.real, strict=True) + sympy.I * sympy.sympify(self.imag, strict=True)


class ComplexSurd(ComplexNumber):
    """A sum of square roots of Gaussian rationals that is no `Complex`, such as sqrt(1+i)."""

    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[_Term]) -> None:
        self.terms = tuple(sorted(terms, key=lambda term: (term[1].real, term[1].imag)))

    def conjugate(self) -> "ComplexSurd":
        return ComplexSurd((-s if not z.imag and z < 0 else s, z.conjugate()) for s, z in self.terms)

    @property
    def real(self) -> Any:
        return sum(s * _parts_of_root(z)[0] for s, z in self.terms)

    @property
    def imag(self) -> Any:
        return sum(s * _parts_of_root(z)[1] for s, z in self.terms)

    def _inverse(self) -> Any:
        # Write each term as a Gaussian rational times a product of independent roots. Changing the sign of
        # one of those is a conjugation, and the product with that conjugate is free of it.
        products: list[_Term] = [(1, Fraction(1))]
        for term in self.terms:
            if all(_ratio(term, other) is None for other in products):
                products += [_term_product(term, other) for other in products]
                if len(products) > MAX_TERMS:
                    raise LimitError(f"{quoted(self)} has too many independent roots to divide by")
        without = products[: len(products) // 2]
        conjugate = ComplexSurd(
            (s if any(_ratio((s, z), other) is not None for other in without) else -s, z)
            for s, z in self.terms
        )
        return conjugate / (self * conjugate)

    def __neg__(self) -> "ComplexSurd":
        return ComplexSurd((-s, z) for s, z in self.terms)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Algebraic | Complex) and not _has_terms(other):
            return bool(self.real == other.real and self.imag == other.imag)
        return self.terms == other.terms if isinstance(other, ComplexSurd) else equals_sympy(self, other)

    def __hash__(self) -> int:
        return hash(self.terms)

    def __repr__(self) -> str:
        plain = _from_terms([term for term in self.terms if _is_plain(term[1])])
        roots = "".join(f"{'+' if s > 0 else '-'}sqrt({z})" for s, z in self.terms if not _is_plain(z))
        start = format_rational(plain) if isinstance(plain, Fraction) else str(plain)
        return start + roots if plain else roots.removeprefix("+")

    def _sympy_(self) -> Any:
        return sum(s * sympy.sqrt(sympy.sympify(z, strict=True)) for s, z in self.terms)


IMAGINARY_UNIT = Complex(Fraction(0), Fraction(1))


def complex_number(real: Any, imag: Any) -> Any:
    """real + i·imag, from Fractions or exact roots."""
    return Complex(real, imag) if imag else real


def is_gaussian(value: object) -> bool:
    """Whether this is a Gaussian rational; a Fraction is one."""
    return type(value) is Fraction or (
        type(value) is Complex and type(value.real) is type(value.imag) is Fraction
    )


def complex_sqrt(value: Any) -> Any:
    """The principal square root of any Gaussian rational, a negative rational included.

    >>> complex_sqrt(-2), complex_sqrt(2 * IMAGINARY_UNIT), complex_sqrt(1 + IMAGINARY_UNIT)
    (i*sqrt(2), 1+i, sqrt(1+i))
    """
    square = Fraction(value) if isinstance(value, int) else value
    if not is_gaussian(square):
        raise InputError(f"{quoted(value)} holds roots already; its square root is not exact here")
    return _from_terms([(1, square)] if square else [])


def _times_i(size: Any) -> str:
    if isinstance(size, Fraction):
        return "i" if size == 1 else f"{format_rational(size)}*i"
    return f"i*{size}" if isinstance(size, Surd) else f"i*({size})"


def is_real(value: Any) -> bool:
    return not isinstance(value, ComplexNumber) or value == value.conjugate()  # type: ignore[attr-defined]


def _real(value: Any) -> Any:
    if not is_real(value):
        raise InputError(f"{quoted(value)} is complex, and so has no sign and no order")
    return value.real


def _parts_of_root(z: Any) -> tuple[Any, Any]:
    size = rational_sqrt(z.real**2 + z.imag**2)
    real, imag = real_root((size + z.real) / 2, 2), real_root((size - z.real) / 2, 2)
    return real, -imag if z.imag < 0 else imag


def _is_plain(z: Any) -> bool:
    """Whether the parts of the root of z are roots of rationals."""
    return isinstance(rational_sqrt(z.real**2 + z.imag**2), Fraction)


def _from_terms(terms: Sequence[_Term]) -> Any:
    if not all(_is_plain(z) for _, z in terms):
        return ComplexSurd(terms)
    return sum((s * complex_number(*_parts_of_root(z)) for s, z in terms), Fraction(0))


def _has_terms(value: Any) -> bool:
    """Whether the value is a sum of square roots of Gaussian rationals."""
    square_roots = (int, Fraction, Surd)
    return isinstance(value, ComplexSurd) or all(
        isinstance(x, square_roots) for x in (value.real, value.imag)
    )


def _terms(value: Any) -> Sequence[_Term]:
    if isinstance(value, ComplexSurd):
        return value.terms
    if not _has_terms(value):
        raise InputError(f"{quoted(value)} cannot be combined with the root of a complex number")
    real, imag = (filter(None, signed_squares(part)) for part in (value.real, value.imag))
    return _collected(
        [(1 if x > 0 else -1, -abs(x)) for x in imag], [(1 if x > 0 else -1, abs(x)) for x in real]
    )


def _upper(z: Any) -> bool:
    """Whether the argument is in (0, π]."""
    return bool(z.imag > 0 or (not z.imag and z.real < 0))


def _term_product(a: _Term, b: _Term) -> _Term:
    """The product of two principal roots is principal unless the arguments add up past π or -π."""
    (s, z), (t, w) = a, b
    product = z * w
    wraps = (_upper(z) and _upper(w) and not _upper(product)) or (
        z.imag < 0 and w.imag < 0 and _upper(product)
    )
    return -s * t if wraps else s * t, product


def _scaled(term: _Term, factor: Any) -> _Term:
    """The term times a Gaussian rational that is not zero."""
    principal = factor.real > 0 or (not factor.real and factor.imag > 0)
    return _term_product(term, (1 if principal else -1, factor * factor))


def _ratio(a: _Term, b: _Term) -> Any:
    """a / b, if it is a Gaussian rational."""
    quotient = a[1] / b[1]
    if not _is_plain(quotient) or not is_gaussian(ratio := complex_number(*_parts_of_root(quotient))):
        return None
    return ratio if _scaled(b, ratio) == a else -ratio


def _collected(terms: Iterable[_Term], unlike: Iterable[_Term] = ()) -> list[_Term]:
    return collect_like_terms(unlike, terms, _ratio, _scaled, most_terms=MAX_TERMS)
