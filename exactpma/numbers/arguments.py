"""Checks of plain arguments, with a message that names the argument."""

import operator
import random
from collections.abc import Collection
from fractions import Fraction
from typing import Any

from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.errors import InputError, quoted


def whole(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} is {quoted(value)}; give a whole number, {least} or more")
    return operator.index(value)


def seed_or_fresh(seed: int | None) -> int:
    """The caller's seed or, as in NumPy, fresh bits from the operating system when there is none."""
    return random.SystemRandom().getrandbits(128) if seed is None else whole("seed", seed)


def rational(name: str, value: Any) -> Fraction:
    try:
        return to_fraction(value)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def one_of(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {quoted(value)}; give one of {', '.join(choices)}")
