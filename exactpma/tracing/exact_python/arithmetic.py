"""Arithmetic as a claim means it: 0.1 is 1/10, 1/3 is a third, and a fractional power is exact."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from exactpma.numbers.conversion import root
from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.errors import InputError
from exactpma.runtime.libraries import np, sympy
from exactpma.tracing.exact_python.run_state import notice

_LITERAL_DIGITS = 15  # every decimal this short survives a float
_VALUE_DIGITS = 10  # a computed double hardly ever has so few, but often has 15
_LARGEST_ROOT = 1_000
_LARGEST_GUESSED_TERM = 10_000
_EXACT = frozenset([int, bool, Fraction, str])


def _decimal(value: float, most_digits: int) -> Fraction | None:
    digits = repr(float(value)).partition("e")[0].replace(".", "").strip("-0")
    return to_fraction(float(value)) if math.isfinite(value) and len(digits) <= most_digits else None


def decimal_literal(value: float) -> Fraction | None:
    """The decimal that stands in the code. None if it has more digits than a float is sure to keep."""
    return _decimal(value, _LITERAL_DIGITS)


@lru_cache(maxsize=1024)
def short_decimal(value: float) -> Fraction | None:
    """The decimal that a float from elsewhere spells. None if it is long, and so was probably rounded."""
    return _decimal(value, _VALUE_DIGITS)


def small_fraction(value: float) -> Fraction | None:
    """The fraction with small terms that rounds to this float, such as 1/3, if there is one."""
    if not math.isfinite(value):
        return None
    guess = Fraction(value).limit_denominator(_LARGEST_GUESSED_TERM)
    return guess if abs(guess.numerator) <= _LARGEST_GUESSED_TERM and float(guess) == value else None


def rounded_float_advice(value: float) -> str:
    """What is wrong with a long float, and how to write the number exactly."""
    if (guess := small_fraction(value) or short_decimal(value)) is not None:
        return f"the float {float(value)} was rounded; write Fraction({guess.numerator}, {guess.denominator})"
    return f"the float {float(value)} was rounded; give a Fraction, or a root from exactpma.sqrt"


def unrounded(value: object) -> Any:
    """An entry or a bound of a space, as it is, unless it is a float that was rounded on the way."""
    if isinstance(value, float | complex) or type(value).__name__ in ("float16", "float32", "Float", "mpf"):
        for part in (value.real, value.imag) if isinstance(value, complex) else (value,):
            number = float(str(part))  # a float32 is read as it prints
            if math.isfinite(number) and short_decimal(number) is None:
                raise InputError(rounded_float_advice(number))
    return value


def holds_floats(value: object) -> bool:
    """Whether it is a finite float, or an array, a collection or a SymPy expression with one."""
    if isinstance(value, float | complex):
        return not math.isinf(abs(value))
    if isinstance(value, list | tuple | set | frozenset | dict):
        return not _EXACT.issuperset(map(type, value)) and any(map(holds_floats, value))
    if is_sympy(value) and not isinstance(value, type) and hasattr(value, "atoms"):
        return any(atom.is_Float for atom in value.atoms())
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    return kind in ("f", "c") or (kind == "O" and hasattr(value, "tolist") and holds_floats(value.tolist()))


def _on_infinity(operation: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*operands: object) -> Any:
        # Only the sign of a Fraction counts here. Its own operator would give a plain float.
        result = operation(*((x > 0) - (x < 0) if isinstance(x, Fraction) else x for x in operands))
        if result != result:
            notice("inf - inf and 0 * inf have no value; treat the infinite case apart")
        return INFINITIES.get(result, result)

    return apply


class _Infinity(float):
    """Stands for `math.inf`. Its arithmetic may give nan, on which every comparison is false."""

    __add__ = __radd__ = _on_infinity(float.__add__)
    __mul__ = __rmul__ = _on_infinity(float.__mul__)
    __sub__, __rsub__ = _on_infinity(float.__sub__), _on_infinity(float.__rsub__)
    __neg__, __pos__ = _on_infinity(float.__neg__), _on_infinity(float.__pos__)

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


INFINITIES = {value: _Infinity(value) for value in (math.inf, -math.inf)}


def divide(a: Any, b: Any) -> Any:
    if isinstance(a, int) and isinstance(b, int) and b:
        return Fraction(a, b)
    if is_object_array(a) or is_object_array(b) or type(a).__name__ == "ExactArray":  # a mask too
        return _entrywise(divide, a, b)
    if isinstance(b, float) and math.isinf(b) and isinstance(a, int | Fraction):
        return Fraction(0)
    result = a / b
    if is_sympy(result) and b == 0:  # SymPy answers nan, and raises nothing
        raise ZeroDivisionError("division by zero")
    return result


def power(a: Any, b: Any) -> Any:
    if is_object_array(a) or is_object_array(b):
        return _entrywise(power, a, b)
    if isinstance(b, Fraction) and 1 < b.denominator <= _LARGEST_ROOT and _is_exact(a):
        return root(a, b.denominator) ** b.numerator
    if isinstance(a, int) and isinstance(b, int | Fraction) and b < 0:
        return Fraction(a) ** b
    if is_sympy(a) and isinstance(b, int | Fraction):
        if b < 0 and a == 0:
            raise ZeroDivisionError("division by zero")
        if b.denominator % 2 and getattr(a, "is_negative", False):  # SymPy's own root would be complex
            return (-1) ** (b.numerator % 2) * (-a) ** b
    return a**b


def whole_part(function: Callable[[Any], int], value: object) -> int:
    """`math.floor` or `math.ceil`, which go through a float for a class that lacks the method."""
    if is_sympy(value):
        return int(sympy.floor(value) if function is math.floor else sympy.ceiling(value))
    if not hasattr(type(value), f"__{function.__name__}__"):
        notice(f"`{function.__name__}` rounds this number to a float first; compare it with integers")
    return function(value)


def is_sympy(value: object) -> bool:
    return type(value).__module__.startswith("sympy.")


def is_object_array(value: Any) -> bool:
    """Whether it is a NumPy array of Python objects. For a matrix, `**` has another meaning."""
    return type(value).__name__ in ("ndarray", "ExactArray") and value.dtype == object


def _entrywise(operation: Callable[[Any, Any], Any], a: object, b: object) -> Any:
    return np.frompyfunc(operation, 2, 1)(a, b)


def _is_exact(value: object) -> bool:
    return isinstance(value, int | Fraction) or type(value).__module__.startswith("exactpma.")


OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": divide, "Pow": power,
    "FloorDiv": operator.floordiv, "Mod": operator.mod, "MatMult": operator.matmul,
    "BitAnd": operator.and_, "BitOr": operator.or_, "BitXor": operator.xor,
    "LShift": operator.lshift, "RShift": operator.rshift,
    "Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge,
    "Eq": operator.eq, "NotEq": operator.ne,
}  # fmt: skip
"""By the name of the operator in a syntax tree."""

IN_PLACE = {name: f"__i{function.__name__.rstrip('_')}__" for name, function in OPERATIONS.items()}
IN_PLACE |= {"Div": "__itruediv__", "Pow": "__ipow__"}
