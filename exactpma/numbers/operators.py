"""Python's operators for a type of exact number, from its sum, its product and its inverse."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any


def binary(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """An operator that leaves to the other side whatever this number's `_takes` does not."""
    return lambda self, other: method(self, other) if self._takes(other) else NotImplemented


class Arithmetic:
    """A subclass supplies `_takes`, `_plus`, `_times`, `_inverse` and negation."""

    __slots__ = ()
    _inverse: Callable[..., Any]

    __add__ = __radd__ = binary(lambda a, b: a._plus(b))
    __mul__ = __rmul__ = binary(lambda a, b: a._times(b))
    __sub__ = binary(lambda a, b: a + -b)
    __rsub__ = binary(lambda a, b: -a + b)
    __truediv__ = binary(lambda a, b: a * (b._inverse() if isinstance(b, Arithmetic) else Fraction(1) / b))
    __rtruediv__ = binary(lambda a, b: a._inverse() * b)

    def __pos__(self) -> Any:
        return self

    def __pow__(self, exponent: Any) -> Any:
        return whole_power(self, exponent) if isinstance(exponent, int) else NotImplemented


class FloorDivision:
    """`//`, `%` and `divmod` as Fractions have them, for a real number with exact `/` and floor."""

    __slots__ = ()

    def __floordiv__(self: Any, other: Any) -> Any:
        return math.floor(self / other)

    def __rfloordiv__(self: Any, other: Any) -> Any:
        return math.floor(other / self)

    def __mod__(self: Any, other: Any) -> Any:
        return self - other * (self // other)

    def __rmod__(self: Any, other: Any) -> Any:
        return other - self * (other // self)

    def __divmod__(self: Any, other: Any) -> tuple[int, Any]:
        return self // other, self % other

    def __rdivmod__(self: Any, other: Any) -> tuple[int, Any]:
        return other // self, other % self


def whole_power(value: Any, exponent: int) -> Any:
    result: Any = Fraction(1)
    for bit in f"{abs(exponent):b}":
        result = result * result * value if bit == "1" else result * result
    return result if exponent >= 0 else 1 / result
