"""The exact numbers that a covariance with square roots gives, as `Real`s."""

import math
from fractions import Fraction
from typing import Any

from exactpma.graphical.models.combinations import Combination
from exactpma.numbers.conversion import Number, Surd, sign
from exactpma.numbers.enclosures import Real, ball

_MAX_POWER = 64


class RootSum(Real):
    """A sum of square roots, which can then be enclosed and compared with any other `Real`."""

    def __init__(self, value: Surd) -> None:
        self._value = value

    def ball(self) -> Any:
        return sum(sign(square) * ball(abs(square)).sqrt() for square in self._value.squares)

    def ties_with(self, other: Real | Fraction) -> bool | None:
        if isinstance(other, RootSum):
            return self._value == other._value
        return False if isinstance(other, Fraction) else None


def real(value: Number) -> Real | Fraction:
    return RootSum(value) if isinstance(value, Surd) else value


class RootLogs(Combination):
    """A term is the logarithm of a positive sum of square roots.

    The whole is a rational plus the logarithm of an algebraic number, which is 0 or transcendental.
    """

    def _ball_of(self, term: Surd) -> Any:
        return RootSum(term).ball().log()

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
