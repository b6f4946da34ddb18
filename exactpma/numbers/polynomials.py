"""Entries with parameters: quotients of polynomials with rational coefficients, on FLINT."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NoReturn, cast

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from exactpma.numbers.operators import Arithmetic, equals_sympy
from exactpma.numbers.rationals import format_rational, from_flint, to_flint
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import sympy

MAX_DEGREE = 10_000
MAX_PRODUCTS = 20_000_000  # of terms, in one multiplication
MAX_SYMBOLS = 200
MAX_TERMS = 200_000


class Expression(Arithmetic):
    """A quotient of polynomials in lowest terms that is not constant. SymPy takes it as it takes its own."""

    __slots__ = ("bottom", "symbols", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly, symbols: Mapping[str, Any]) -> None:
        """`symbols` holds each name, with the SymPy symbol that it came as, if any."""
        self.top, self.bottom, self.symbols = top, bottom, symbols

    def _takes(self, other: object) -> bool:
        return isinstance(other, int | Fraction | Expression)

    def _plus(self, other: "Expression | Fraction") -> "Expression | Fraction":
        symbols, ((a, b), (c, d)) = in_common_symbols(self, other)
        return lowest_terms(product(a, d) + product(c, b), product(b, d), symbols)

    def _times(self, other: "Expression | Fraction") -> "Expression | Fraction":
        symbols, ((a, b), (c, d)) = in_common_symbols(self, other)
        return lowest_terms(product(a, c), product(b, d), symbols)

    def _inverse(self) -> "Expression":
        """Its denominator is not yet monic. `Arithmetic` only multiplies by it, and that mends it."""
        return Expression(self.bottom, self.top, self.symbols)

    def __neg__(self) -> "Expression":
        return Expression(-self.top, self.bottom, self.symbols)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Expression):
            return cast(bool, equals_sympy(self, other))
        _, (mine, theirs) = in_common_symbols(self, other)
        return mine == theirs

    def __hash__(self) -> int:
        return hash((*map(str, self.top.coeffs()), len(self.bottom)))

    def __lt__(self, other: object = None) -> NoReturn:
        raise InputError(f"{quoted(self)} holds a symbol, so it has no sign; give the symbol a value")

    __le__ = __gt__ = __ge__ = __abs__ = __lt__

    def __reduce__(self) -> tuple[Any, ...]:
        parts = [{tuple(map(int, k)): from_flint(c) for k, c in p.terms()} for p in (self.top, self.bottom)]
        return _restored, (dict(self.symbols), *parts)

    def subs(self, *values: Any) -> Any:
        """SymPy's `subs`, on the factored expression."""
        return self._sympy_().subs(*values)

    def expand(self) -> Any:
        return self._sympy_().expand()

    def conjugate(self) -> "Expression":
        return self  # a parameter is real

    @property
    def names(self) -> list[str]:
        """The symbols on which the value depends."""
        degrees = zip(sorted(self.symbols), self.top.degrees(), self.bottom.degrees(), strict=True)
        return [name for name, above, below in degrees if above > 0 or below > 0]

    def _factored(self) -> tuple[Fraction, list[tuple[fmpq_mpoly, int]]]:
        (a, above), (b, below) = self.top.factor(), self.bottom.factor()
        factors = [(factor, int(power)) for factor, power in above] + [(f, -int(k)) for f, k in below]
        return from_flint(a / b), sorted(
            factors, key=lambda pair: (len(pair[0]), pair[0].total_degree(), str(pair[0]))
        )

    def _text(self, polynomial: fmpq_mpoly) -> str:
        names, text = sorted(self.symbols), ""
        for powers, coefficient in polynomial.terms():
            parts = [name if k == 1 else f"{name}^{k}" for name, k in zip(names, powers, strict=True) if k]
            size = [] if parts and abs(coefficient) == 1 else [str(abs(coefficient))]
            text += ("-" if coefficient < 0 else "+") + "*".join(size + parts)
        return text.removeprefix("+")

    def __repr__(self) -> str:
        """Factored, in a spelling that is read back."""
        constant, factors = self._factored()
        if constant in (1, -1) and [power for _, power in factors] == [1]:
            return self._text(factors[0][0] * int(constant))

        def side_of(number: int, side: int) -> list[str]:
            texts = [format_rational(number)] if number != 1 else []
            for factor, power in factors:
                if power * side > 0:
                    base = self._text(factor) if len(factor) == 1 else f"({self._text(factor)})"
                    texts.append(base if abs(power) == 1 else f"{base}^{abs(power)}")
            return texts

        above, below = side_of(abs(constant.numerator), 1), side_of(constant.denominator, -1)
        divisor = f"/({'*'.join(below)})" if len(below) > 1 else "".join(f"/{text}" for text in below)
        return ("-" if constant < 0 else "") + ("*".join(above) or "1") + divisor

    def _sympy_(self) -> Any:
        symbols = [self.symbols[name] or sympy.Symbol(name) for name in sorted(self.symbols)]

        def expression(polynomial: fmpq_mpoly) -> Any:
            terms = ((from_flint(c), map(int, powers)) for powers, c in polynomial.terms())
            return sympy.Add(*(sympy.Mul(sympy.Rational(c), *map(pow, symbols, k)) for c, k in terms))

        constant, factors = self._factored()
        factored = sympy.Mul(*(expression(factor) ** power for factor, power in factors))
        if factored.is_Add and abs(constant) != 1:  # SymPy would multiply out
            return sympy.Mul(sympy.Rational(constant), factored, evaluate=False)
        return sympy.Rational(constant) * factored


def symbol(name: str, original: Any = None) -> Expression:
    context = _context(1)
    return Expression(context.gen(0), context.constant(1), {name: original})


def univariate(value: Any) -> tuple[fmpq_poly, fmpq_poly]:
    """The numerator and the denominator of a value with at most one symbol, as FLINT's plain polynomials."""
    if not isinstance(value, Expression):
        return fmpq_poly([to_flint(value)]), fmpq_poly([1])
    top, bottom = fmpq_poly(), fmpq_poly()
    for target, source in ((top, value.top), (bottom, value.bottom)):
        for powers, coefficient in source.terms():
            target[int(sum(powers))] = coefficient
    return top, bottom


def _context(count: int) -> fmpq_mpoly_ctx:
    """FLINT knows the symbols by their places in alphabetical order, since it takes only ASCII names."""
    return fmpq_mpoly_ctx.get(("x", count), "deglex")


def _restored(symbols: Mapping[str, Any], *parts: Mapping[tuple[int, ...], Fraction]) -> Expression:
    top, bottom = (_context(len(symbols)).from_dict({k: to_flint(c) for k, c in p.items()}) for p in parts)
    return Expression(top, bottom, symbols)


def in_common_symbols(*values: Any) -> tuple[dict[str, Any], list[tuple[fmpq_mpoly, fmpq_mpoly]]]:
    """All the symbols, and each value's numerator and denominator as polynomials in them."""
    symbols: dict[str, Any] = {}
    for value in values:
        for name, original in value.symbols.items() if isinstance(value, Expression) else ():
            if symbols.get(name) is None:
                symbols[name] = original
            elif original is not None and original != symbols[name]:
                raise InputError(f"two different SymPy symbols are both named {quoted(name)}; rename one")
    if len(symbols) > MAX_SYMBOLS:
        raise LimitError(f"an expression has more than the limit of {MAX_SYMBOLS} symbols; give some values")
    context, index_of = _context(len(symbols)), {name: k for k, name in enumerate(sorted(symbols))}

    def pair(value: Expression | Fraction) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        if not isinstance(value, Expression):
            return context.constant(to_flint(value)), context.constant(1)
        if len(value.symbols) == len(symbols):
            return value.top, value.bottom
        mapping = {k: index_of[name] for k, name in enumerate(sorted(value.symbols))}
        top, bottom = (part.project_to_context(context, mapping) for part in (value.top, value.bottom))
        return top, bottom

    return symbols, list(map(pair, values))


def product(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    """Of two polynomials, within the limits on their size."""
    if len(a) * len(b) <= MAX_PRODUCTS and a.total_degree() + b.total_degree() <= MAX_DEGREE:
        poll()
        if len(result := a * b) <= MAX_TERMS:
            return result
    raise LimitError(
        f"a polynomial is past the limit of {MAX_TERMS:,} terms or degree {MAX_DEGREE:,}; "
        "give some symbols values, or take fewer items"
    )


def lowest_terms(top: fmpq_mpoly, bottom: fmpq_mpoly, symbols: Mapping[str, Any]) -> Expression | Fraction:
    if not bottom.is_one():
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        top, bottom = top / common, bottom / common
    if top.is_constant() and bottom.is_one():
        return Fraction(0) if top.is_zero() else from_flint(top.leading_coefficient())
    return Expression(top, bottom, symbols)
