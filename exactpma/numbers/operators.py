"""Python's operators for a type of exact number, from its sum, its product and its inverse."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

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


def whole_power(value: Any, exponent: int) -> Any:
    """By repeated squaring."""
    result: Any = Fraction(1)
    for bit in f"{abs(exponent):b}":
        result = result * result * value if bit == "1" else result * result
    return result if exponent >= 0 else 1 / result
