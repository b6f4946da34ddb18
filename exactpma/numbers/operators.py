"""Python's operators for a type of exact number, from its sum, its product and its inverse."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from exactpma.runtime.budget import poll
from exactpma.runtime.libraries import sympy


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


def equals_sympy(value: Any, other: Any) -> Any:
    """`value == other` where the other may be SymPy's, whose own `==` compares spellings, not values."""
    if not hasattr(value, "_sympy_") or not getattr(other, "is_scalar", False):
        return NotImplemented
    gap = value._sympy_() - other
    if gap.is_number and gap.is_algebraic:
        return bool(sympy.minimal_polynomial(gap, polys=True).TC() == 0)
    return bool(sympy.cancel(sympy.expand_log(gap, factor=True)) == 0)


def whole_power(value: Any, exponent: int, times: Callable[[Any, Any], Any] = operator.mul) -> Any:
    """By repeated squaring. A positive power needs nothing of the value but `times`."""
    if exponent <= 0:
        return 1 / whole_power(value, -exponent, times) if exponent else Fraction(1)
    power = value
    for bit in f"{exponent:b}"[1:]:
        poll()
        power = times(power, power)
        if bit == "1":
            power = times(power, value)
    return power
