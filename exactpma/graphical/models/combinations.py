"""Sums of informations that are no logarithms of rationals, and so no `LogSum`."""

from abc import abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Self

from exactpma.numbers.enclosures import Real, ball
from exactpma.numbers.logarithms import LogSum

_ZERO = LogSum({})


class Combination(Real):
    """`rest + Σ coefficient·term`. A subclass says what a term is worth, and when such a sum is zero."""

    def __init__(self, terms: Mapping[Any, Fraction], rest: LogSum = _ZERO) -> None:
        self._terms, self._rest = {term: x for term, x in terms.items() if x}, rest

    @abstractmethod
    def _ball_of(self, term: Any) -> Any: ...

    @abstractmethod
    def _is_zero(self) -> bool | None:
        """None when algebra cannot tell."""

    def ball(self) -> Any:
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
        both = {term: self._terms.get(term, 0) + x for term, x in other._terms.items()}
        return type(self)(self._terms | both, self._rest + other._rest)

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
