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
from typing import Any, Self

from flint import arb, fmpz_mpoly, fmpz_mpoly_ctx

from exactpma.numbers.algebraic import Surd
from exactpma.numbers.logarithms import LogSum
from exactpma.numbers.reals import Real, Undecided, ball
from exactpma.runtime.budget import poll

_ZERO = LogSum({})

_MAX_POWER = 64

RING = fmpz_mpoly_ctx.get(("t",), "lex")
ONE = RING.constant(1)
Quotient = tuple[fmpz_mpoly, fmpz_mpoly]
_MAX_PRODUCT_TERMS = 5_000_000
_MAX_PRODUCT_STEPS = 2_000_000_000


class InformationSum(Real):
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
        if not isinstance(other, type(self) | LogSum | Fraction):
            return None
        gap = self - other
        return gap._is_zero() if gap._terms else not gap._rest

    def __add__(self, other: "Self | LogSum | Fraction | int") -> Self:
        if isinstance(other, LogSum | Fraction | int):
            return type(self)(self._terms, self._rest + other)
        if not isinstance(other, type(self)):
            return NotImplemented
        summed = {term: self._terms.get(term, 0) + x for term, x in other._terms.items()}
        return type(self)(self._terms | summed, self._rest + other._rest)

    def __mul__(self, factor: Fraction | int) -> Self:
        if not isinstance(factor, Fraction | int):
            return NotImplemented
        return type(self)({term: x * factor for term, x in self._terms.items()}, self._rest * factor)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, divisor: Fraction | int) -> Self:
        return self * (Fraction(1) / divisor)

    def __neg__(self) -> Self:
        return self * -1

    def __sub__(self, other: "Self | LogSum | Fraction | int") -> Self:
        return self + -other

    def __rsub__(self, other: LogSum | Fraction | int) -> Self:
        return -self + other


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
        unit = Fraction(
            math.gcd(*(x.numerator for x in powers.values())),
            math.lcm(*(x.denominator for x in powers.values())),
        )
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


class Exponentials(Real):
    """A rational function of e^(2/denominator), as a recipe for its ball and one for its two polynomials."""

    costly_ties = True

    def __init__(self, denominator: int, near: Callable[[], arb], exact: Callable[[], Quotient]) -> None:
        self._denominator, self._near, self._exact = denominator, near, exact

    def ball(self) -> arb:
        return self._near()

    @cached_property
    def _quotient(self) -> Quotient:
        return self._exact()

    def _with(self, other: Any) -> tuple[int, Callable[[], tuple[fmpz_mpoly, ...]]]:
        """A denominator that serves both numbers, and a recipe for their four polynomials over it."""
        common = math.lcm(self._denominator, other._denominator if isinstance(other, Exponentials) else 1)

        def polynomials(number: Any) -> Any:
            if not isinstance(number, Exponentials):
                return ONE * number.numerator, ONE * number.denominator
            return [part.inflate([common // number._denominator]) for part in number._quotient]

        return common, lambda: (*polynomials(self), *polynomials(other))

    def _combined(self, other: Any, operation: Callable[[Any, Any], Any]) -> "Exponentials":
        if not isinstance(other, Exponentials | Fraction | int):
            return NotImplemented  # type: ignore[no-any-return]
        common, polynomials = self._with(other)

        def exact() -> Quotient:
            a, b, c, d = polynomials()
            if operation is operator.mul:
                return checked_product(a, c), checked_product(b, d)
            if operation is operator.truediv:
                return (a, c) if b == d else (checked_product(a, d), checked_product(b, c))
            return (
                (operation(a, c), b)
                if b == d
                else (operation(checked_product(a, d), checked_product(c, b)), checked_product(b, d))
            )

        return Exponentials(common, lambda: operation(self.ball(), ball(other)), exact)

    def __add__(self, other: Any) -> "Exponentials":
        return self._combined(other, operator.add)

    def __sub__(self, other: Any) -> "Exponentials":
        return self._combined(other, operator.sub)

    def __mul__(self, other: Any) -> "Exponentials":
        return self._combined(other, operator.mul)

    def __truediv__(self, other: Any) -> "Exponentials":
        if other == 0:
            raise ZeroDivisionError("division by zero")
        return self._combined(other, operator.truediv)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Exponentials":
        return self * -1

    def __rsub__(self, other: Any) -> "Exponentials":
        return (-self)._combined(other, operator.add)

    def __rtruediv__(self, other: Any) -> "Exponentials":
        one = Exponentials(1, lambda: ball(1), lambda: (ONE, ONE))
        return (one / self)._combined(other, operator.mul)

    def __abs__(self) -> "Exponentials":
        return -self if self < 0 else self

    def ties_with(self, other: Real | Fraction) -> bool | None:
        if not isinstance(other, Exponentials | Fraction):
            return None
        a, b, c, d = self._with(other)[1]()
        return bool(a == c if b == d else checked_product(a, d) == checked_product(c, b))


@dataclass(frozen=True)
class Expectation:
    """Σ weight·log(ratio) / total over Exponentials. Those with one `label` are equal."""

    label: Hashable
    cells: Sequence[tuple[Any, Any]] = field(compare=False)
    total: Any = field(compare=False)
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
