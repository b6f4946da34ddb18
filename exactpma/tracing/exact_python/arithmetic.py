"""Arithmetic as a claim means it: 0.1 is 1/10, 1/3 is a third, and a fractional power is exact."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from exactpma.numbers.conversion import root
from exactpma.numbers.rationals import to_fraction

_WRITTEN_DIGITS = 15  # every decimal this short survives a float
_MOST_ROOT = 1_000
FEW = 100  # a larger collection is not searched for decimals each time that it is read
_EXACT = frozenset([int, bool, Fraction, str])


@lru_cache(maxsize=1024)
def written(value: float) -> Fraction | None:
    """The decimal that a float spells. None for one that was rounded, such as `math.pi`."""
    digits = repr(float(value)).partition("e")[0].replace(".", "").strip("-0")
    return to_fraction(float(value)) if math.isfinite(value) and len(digits) <= _WRITTEN_DIGITS else None


def holds_floats(value: Any) -> bool:
    """Whether it is a finite float, or an array, a collection or a SymPy expression with one."""
    if isinstance(value, float | complex):
        return not math.isinf(abs(value))
    if isinstance(value, list | tuple | set | frozenset | dict):
        return not _EXACT.issuperset(map(type, value)) and any(map(holds_floats, value))
    if (
        type(value).__module__.startswith("sympy.")
        and not isinstance(value, type)
        and hasattr(value, "atoms")
    ):
        return any(atom.is_Float for atom in value.atoms())
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    return kind in ("f", "c") or (kind == "O" and hasattr(value, "tolist") and holds_floats(value.tolist()))


def with_fractions(value: Any) -> Any:
    """A constant with fractions for the decimals written in it."""
    if type(value) in (tuple, frozenset) and len(value) < FEW:
        return type(value)(map(with_fractions, value)) if holds_floats(value) else value
    return decimal if isinstance(value, float) and (decimal := written(value)) is not None else value


def divide(a: Any, b: Any) -> Any:
    if isinstance(a, int) and isinstance(b, int) and b:
        return Fraction(a, b)
    result = a / b
    if type(result).__module__.startswith("sympy.") and b == 0:  # SymPy answers nan, and raises nothing
        raise ZeroDivisionError("division by zero")
    return result


def power(a: Any, b: Any) -> Any:
    if isinstance(b, Fraction) and 1 < b.denominator <= _MOST_ROOT and _is_exact(a):
        return root(a, b.denominator) ** b.numerator
    if isinstance(a, int) and isinstance(b, int | Fraction) and b < 0:
        return Fraction(a) ** b
    if type(a).__module__.startswith("sympy.") and isinstance(b, int | Fraction):
        if b < 0 and a == 0:
            raise ZeroDivisionError("division by zero")
        if b.denominator % 2 and getattr(a, "is_negative", False):  # SymPy's own root would be complex
            return (-1) ** (b.numerator % 2) * (-a) ** b
    return a**b


def _is_exact(value: Any) -> bool:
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
