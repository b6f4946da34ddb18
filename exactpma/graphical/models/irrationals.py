"""The exact irrational numbers that models give, beyond logarithms of rationals.

A covariance with square roots has informations that are `RootLogs`. An Ising model with
rational couplings gives `Exponentials`, and its informations are `Information`.

Let d be a common denominator of the couplings and fields. Every weight is a polynomial in t = e^(2/d) with
whole coefficients, and t is transcendental. So two quotients of weights are equal exactly when they are equal
as rational functions. Balls settle every comparison that is not a tie; the polynomials are built only for the
rest.
"""

import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn, Self

from flint import arb, fmpz_mpoly, fmpz_mpoly_ctx

from exactpma.numbers.algebraic import Surd
from exactpma.numbers.logarithms import LogSum
from exactpma.numbers.operators import Arithmetic
from exactpma.numbers.rationals import common_factor
from exactpma.numbers.reals import Real, Undecided, ball
from exactpma.runtime.budget import poll

_ZERO = LogSum({})

_MAX_POWER = 64

RING = fmpz_mpoly_ctx.get(("t",), "lex")
ONE = RING.constant(1)
Quotient = tuple[fmpz_mpoly, fmpz_mpoly]
_MAX_PRODUCT_TERMS = 5_000_000
_MAX_PRODUCT_STEPS = 2_000_000_000


class InformationSum(Arithmetic, Real):
    """`rest + Σ coefficient·term`. A subclass says what a term is worth, and when such a sum is zero."""

    def __init__(self, terms: Mapping[Any, Fraction], rest: LogSum = _ZERO) -> None:
        self._terms, self._rest = {term: x for term, x in terms.items() if x}, rest

    @abstractmethod
    def _ball_of(self, term: Any) -> arb: ...

    @abstractmethod
    def _is_zero(self) -> bool | None:
        """None when algebra cannot tell."""

    def ball(self) -> arb:
        return sum((ball(x) * self._ball_of(term) for term, x in self._terms.items()), self._rest.ball())

    def ties_with(self, other: Real | Fraction) -> bool | None:
        if not self._takes(other):
            return None
        gap = self - other
        return gap._is_zero() if gap._terms else not gap._rest

    def _takes(self, other: object) -> bool:
        return isinstance(other, type(self) | LogSum | Fraction | int)

    def _plus(self, other: Self | LogSum | Fraction | int) -> Self:
        if isinstance(other, LogSum | Fraction | int):
            return type(self)(self._terms, self._rest + other)
        summed = {term: self._terms.get(term, 0) + x for term, x in other._terms.items()}
        return type(self)(self._terms | summed, self._rest + other._rest)

    def _times(self, factor: Fraction | int) -> Self:
        """Any other factor raises TypeError, since `rest` does."""
        return type(self)({term: x * factor for term, x in self._terms.items()}, self._rest * factor)

    def _inverse(self) -> NoReturn:
        raise TypeError("an information is no divisor; divide the floats, or the ends of an enclosure")

    def __neg__(self) -> Self:
        return self._times(-1)


class RootLogs(InformationSum):
    """A term is the logarithm of a positive sum of square roots.

    The whole is a rational plus the logarithm of an algebraic number, which is 0 or transcendental.
    """

    def _ball_of(self, term: Surd) -> arb:
        return term.ball().log()

    def _is_zero(self) -> bool | None:
        rest = self._rest
        if rest._constant:
            return False
        powers = {**self._terms, **{Fraction(x): Fraction(w, rest._divisor) for x, w in rest._terms.items()}}
        unit = common_factor(powers.values())
        if max(map(abs, powers.values())) > _MAX_POWER * unit:
            return None
        above, below = (
            math.prod(base ** int(side * x / unit) for base, x in powers.items() if side * x > 0)
            for side in (1, -1)
        )
        return bool(above == below)


def checked_product(a: fmpz_mpoly, b: fmpz_mpoly) -> fmpz_mpoly:
    poll()
    steps = len(a) * len(b)
    if steps > _MAX_PRODUCT_STEPS or min(steps, a.total_degree() + b.total_degree()) > _MAX_PRODUCT_TERMS:
        raise Undecided("a possible tie is too large to check; give the model by its tanh or its weights")
    return a * b


class Exponentials(Arithmetic, Real):
    """A rational function of e^(2/denominator), as a recipe for its ball and one for its two polynomials."""

    costly_ties = True

    def __init__(self, denominator: int, near: Callable[[], arb], exact: Callable[[], Quotient]) -> None:
        self._denominator, self._near, self._exact = denominator, near, exact

    def ball(self) -> arb:
        return self._near()

    @cached_property
    def _quotient(self) -> Quotient:
        return self._exact()

    def _takes(self, other: object) -> bool:
        return isinstance(other, Operand)

    def _common_denominator(self, other: "Operand") -> int:
        return math.lcm(self._denominator, other._denominator if isinstance(other, Exponentials) else 1)

    def _combined(
        self,
        other: "Operand",
        on_balls: Callable[[arb, arb], arb],
        on_quotients: Callable[[Quotient, Quotient], Quotient],
    ) -> "Exponentials":
        common = self._common_denominator(other)
        return Exponentials(
            common,
            lambda: on_balls(self.ball(), ball(other)),
            lambda: on_quotients(_polynomials(self, common), _polynomials(other, common)),
        )

    def _plus(self, other: "Operand") -> "Exponentials":
        return self._combined(other, operator.add, _sum)

    def _times(self, other: "Operand") -> "Exponentials":
        return self._combined(other, operator.mul, _product)

    def _inverse(self) -> "Exponentials":
        if not self:
            raise ZeroDivisionError("division by zero")
        return self._reciprocal()

    def _reciprocal(self) -> "Exponentials":
        """For a number that is known not to be 0."""
        return Exponentials(self._denominator, lambda: 1 / self.ball(), lambda: self._quotient[::-1])

    def __neg__(self) -> "Exponentials":
        return self._times(-1)

    def __abs__(self) -> "Exponentials":
        return -self if self < 0 else self

    def ties_with(self, other: Real | Fraction) -> bool | None:
        if not isinstance(other, Exponentials | Fraction):
            return None
        common = self._common_denominator(other)
        (a, b), (c, d) = _polynomials(self, common), _polynomials(other, common)
        return bool(a == c if b == d else checked_product(a, d) == checked_product(c, b))


Operand = Exponentials | Fraction | int


def _polynomials(number: Operand, denominator: int) -> Quotient:
    """The number as a quotient of polynomials in e^(2/denominator)."""
    if not isinstance(number, Exponentials):
        return ONE * number.numerator, ONE * number.denominator
    top, bottom = (part.inflate([denominator // number._denominator]) for part in number._quotient)
    return top, bottom


def _sum(first: Quotient, second: Quotient) -> Quotient:
    (a, b), (c, d) = first, second
    return (a + c, b) if b == d else (checked_product(a, d) + checked_product(c, b), checked_product(b, d))


def _product(first: Quotient, second: Quotient) -> Quotient:
    (a, b), (c, d) = first, second
    return (a, d) if b == c else (checked_product(a, c), checked_product(b, d))


@dataclass(frozen=True)
class Expectation:
    """Σ weight·log(ratio) / total over Exponentials. Those with one `label` are equal."""

    label: Hashable
    cells: Sequence[tuple[Exponentials, Exponentials]] = field(compare=False)
    total: Exponentials = field(compare=False)
    entropies: Sequence[tuple[int, Hashable]] = field(compare=False)
    """The same number as a signed sum of entropies, each named by its model and its variables."""


class Information(InformationSum):
    """Entropies and CMIs of models with rational couplings, and their sums. A term is an `Expectation`."""

    costly_ties = True

    def _ball_of(self, term: Expectation) -> arb:
        return sum(weight.ball() * ratio.ball().log() for weight, ratio in term.cells) / term.total.ball()

    def _is_zero(self) -> bool | None:
        """True when it cancels entropy by entropy or ratio by ratio. No theorem says that it must."""
        if self._rest:
            return None
        entropies: dict[Hashable, Fraction] = {}
        for term, coefficient in self._terms.items():
            for factor, name in term.entropies:
                entropies[name] = entropies.get(name, 0) + factor * coefficient
        if not any(entropies.values()):
            return True
        scale = math.lcm(*(x.denominator for x in self._terms.values()))
        cells = [
            (weight * (x * scale) / term.total, ratio)
            for term, x in self._terms.items()
            for weight, ratio in term.cells
        ]
        while cells:
            ratio = cells[0][1]
            alike = [other_ratio == ratio for _, other_ratio in cells]
            if ratio != 1 and sum(cell[0] for cell, same in zip(cells, alike, strict=True) if same) != 0:
                return None
            cells = [cell for cell, same in zip(cells, alike, strict=True) if not same]
        return True
