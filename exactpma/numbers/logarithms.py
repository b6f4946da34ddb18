"""Rational combinations of logarithms, such as entropies and mutual informations.

Such a sum is the logarithm of an algebraic number. By the Hermite-Lindemann theorem it is zero or
transcendental, so it never equals a rational other than zero. And the logarithms of pairwise coprime
integers are linearly independent over the rationals, so greatest common divisors decide whether it is zero.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from flint import arb

from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.numbers.reals import Real, ball
from exactpma.numbers.root_terms import coprime_powers
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.errors import InputError
from exactpma.runtime.libraries import sympy


class LogSum(Real):
    """`constant + Σ weight·log(base) / divisor`, with whole bases and weights. Make one with `log`.

    >>> log(6) / 2 == log(4) / 4 + log(9) / 4, log(2) < Fraction("0.6932")
    (True, True)
    """

    def __init__(self, terms: Mapping[int, int], divisor: int = 1, constant: Fraction = Fraction(0)) -> None:
        self._terms = {base: weight for base, weight in terms.items() if weight and base != 1}
        self._divisor, self._constant = divisor, constant

    def ball(self) -> arb:
        total = arb(0)
        for base, weight in self._terms.items():
            total += arb(base).log() * weight
        total /= self._divisor
        return total + ball(self._constant) if self._constant else total

    def ties_with(self, other: Real | Fraction) -> bool | None:
        if not isinstance(other, LogSum | Fraction):
            return other.ties_with(self)
        gap = self - other
        return not gap._constant and not coprime_powers(gap._terms)

    def __add__(self, other: "LogSum | Fraction | int") -> "LogSum":
        if isinstance(other, Fraction | int):
            return LogSum(self._terms, self._divisor, self._constant + other)
        if not isinstance(other, LogSum):
            return NotImplemented
        divisor = math.lcm(self._divisor, other._divisor)
        mine, theirs = divisor // self._divisor, divisor // other._divisor
        terms = {base: weight * mine for base, weight in self._terms.items()}
        for base, weight in other._terms.items():
            terms[base] = terms.get(base, 0) + weight * theirs
        return LogSum(terms, divisor, self._constant + other._constant)

    __radd__ = __add__

    def __mul__(self, factor: Fraction | int) -> "LogSum":
        if not isinstance(factor, Fraction | int):
            return NotImplemented
        terms = {base: weight * factor.numerator for base, weight in self._terms.items()}
        return LogSum(terms, self._divisor * factor.denominator, self._constant * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Fraction | int) -> "LogSum":
        return self * (Fraction(1) / divisor)

    def __neg__(self) -> "LogSum":
        return self * -1

    def __sub__(self, other: "LogSum | Fraction | int") -> "LogSum":
        return self + -other

    def __rsub__(self, other: Fraction | int) -> "LogSum":
        return -self + other

    def _sympy_(self) -> Any:
        logs = (sympy.Rational(w, self._divisor) * sympy.log(base) for base, w in self._terms.items())
        return sympy.Add(sympy.sympify(self._constant), *logs)


def log(value: NumberLike) -> LogSum:
    """The exact natural logarithm of a positive rational.

    Parameters
    ----------
    value
        A rational above 0.

    Returns
    -------
    A `Real`, which compares exactly.

    Raises
    ------
    InputError
        If the value is not a positive rational.

    Examples
    --------
    >>> log(2) < log(3), log(1) == 0
    (True, True)
    """
    number = to_fraction(value)
    if number <= 0:
        raise InputError(f"log({format_rational(number)}) is not real; give a positive number")
    return LogSum({number.numerator: 1, number.denominator: -1})
