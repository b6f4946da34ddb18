"""Checks of plain arguments, with a message that names the argument."""

import operator
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any

from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.errors import InputError, quoted


def whole(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} is {quoted(value)}; give a whole number, {least} or more")
    return operator.index(value)


def rational(name: str, value: Any) -> Fraction:
    try:
        return to_fraction(value)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def one_of(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {quoted(value)}; give one of {', '.join(choices)}")


def as_indices(indices: Iterable[int]) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, indices))
    except TypeError:
        raise InputError(f"{quoted(indices)} is not a set of items; give indices such as (0, 2)") from None


def checked_subset(indices: Iterable[int], n: int) -> tuple[int, ...]:
    """The indices in increasing order, after checking that they are distinct items of 0..n-1."""
    subset = tuple(sorted(as_indices(indices)))
    if subset and not 0 <= subset[0] <= subset[-1] < n:
        raise InputError(f"the indices {quoted(subset)} leave the range; use 0 to {n - 1}")
    if len(set(subset)) != len(subset):
        raise InputError(f"the indices {quoted(subset)} repeat an item; give each once")
    return subset
