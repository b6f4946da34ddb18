"""Two slips in a value that was made outside the claim, where Python has its usual floats and runs only once.

A rounded float may have become an exact number, as in `Kernel([[1 / 3]])` or `Fraction(0.1)`. And an iterator
is used up by the first case, so that the others check nothing.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from io import IOBase
from itertools import count, cycle, repeat
from typing import Any, TypeVar

from exactpma.linalg.kernel import Matrix
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import root
from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.errors import InputError
from exactpma.tracing.exact_python.arithmetic import rounded_float_advice, short_decimal, small_fraction

Value = TypeVar("Value")

_MODELS = ("exactpma.graphical.", "exactpma.dpp.")
_LONG = 10**10  # a rounded float has a greater denominator
_LARGEST_RADICAND_TERM = 10_000


@lru_cache(maxsize=1024)
def may_hold_a_slip(kind: type) -> bool:
    holders = (Fraction, Matrix, Surd, list, tuple, dict, Iterator)
    return issubclass(kind, holders) or kind.__module__.startswith(_MODELS)


def rounding_within(value: object) -> str | None:
    """What is wrong with the first rounded float in it, if there is one. An iterator in it is refused."""
    for part in _possible_holders(value, depth=3):
        if isinstance(part, Iterator) and not isinstance(part, IOBase | count | cycle | repeat):
            raise InputError(
                f"an iterator ({type(part).__name__}) that is made outside the claim is used up by the first "
                "case; keep its values in a list"
            )
        if isinstance(part, Matrix):
            numbers = [entry for row in part.rows for entry in row]
        else:
            numbers = [part * part if isinstance(part, Surd) else part]
        for number in numbers:
            if type(number) is Fraction and number.denominator > _LONG and _was_a_float(number):
                return rounded_float_advice(float(number))
    return None


def without_slips(cases: Value) -> Value:
    """What a space is made from, as it is, unless it holds one of the two."""
    if advice := rounding_within(cases):
        raise InputError(advice)
    return cases


def _possible_holders(value: object, depth: int) -> Iterator[Any]:
    yield value
    if type(value).__module__.startswith(_MODELS):
        value = getattr(value, "__dict__", {})
    if isinstance(value, list | tuple | dict) and depth:
        for part in value.values() if isinstance(value, dict) else value:
            if may_hold_a_slip(type(part)):  # type: ignore[arg-type]
                yield from _possible_holders(part, depth - 1)


def _was_a_float(number: Fraction) -> bool:
    """Long decimals may be data. So only the float of a simple number counts."""
    if not 1 / _LONG < abs(number) < _LONG:
        return False
    rounded = float(number)
    if number not in (Fraction(rounded), to_fraction(rounded)):
        return False
    meant = short_decimal(rounded) or small_fraction(rounded)
    if meant is not None:
        return meant != number
    square = Fraction(rounded**2).limit_denominator(_LARGEST_RADICAND_TERM)
    return isinstance(root(square, 2), Surd) and math.isclose(square, rounded**2, rel_tol=1e-15)
