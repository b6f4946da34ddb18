"""Tables whose rows are states with a count, a weight or a probability, and how to tell one from samples."""

import math
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_DIGITS

_COUNTS = re.compile(r"counts?|cnt|freq|frequency|frequencies|n|nn|prob|probs|probability|proportion")
_ALSO_MEASUREMENTS = re.compile(r"weights?|wt|w|p|pr|cases|total|number|size|percent|pct")


def whole_weights(weights: Iterable[Any], places: Iterable[str]) -> tuple[list[int], int | None]:
    """Integers in proportion to the weights, and the number of samples if the weights were whole."""
    exact = []
    for weight, place in zip(weights, places, strict=False):
        try:
            exact.append(to_fraction(weight))
        except InputError:
            exact.append(Fraction(-1))
        if exact[-1] < 0:
            shown = "missing" if weight is None else quoted(weight)
            raise InputError(f"the weight of {place} is {shown}; give a number that is not negative")
    if not any(exact):
        raise InputError("no state has a positive weight; give at least one")
    scale = 1
    for denominator in {weight.denominator for weight in exact}:
        if (scale := math.lcm(scale, denominator)).bit_length() > 4 * MAX_DIGITS:
            raise LimitError(
                f"the weights' common denominator is past the limit of {MAX_DIGITS:,} digits; round them"
            )
    whole = [weight.numerator * (scale // weight.denominator) for weight in exact]
    return whole, sum(whole) if scale == 1 else None


def listed_states(table: Any) -> tuple[list[tuple[Hashable, ...]], list[Any], list[Any] | None]:
    """The states, their weights and any names of variables, from a mapping, an array or pandas' tables."""
    if hasattr(table, "columns") and hasattr(table, "index"):  # a cross-tabulation
        names, weights = [*table.index.names, *table.columns.names], list(table.to_numpy().ravel())
        states = [(*_state(a), *_state(b)) for a, b in product(table.index, table.columns)]
    elif hasattr(table, "index") and hasattr(table, "to_numpy"):  # `value_counts`
        names, states, weights = (
            list(table.index.names),
            list(map(_state, table.index)),
            list(table.to_numpy()),
        )
    elif isinstance(table, Mapping):
        names, states, weights = [None], list(map(_state, table)), list(table.values())
    else:
        import numpy as np

        array = np.asarray(table) if hasattr(table, "__array__") else np.array(table, dtype=object)
        if not array.ndim:
            raise InputError(
                f"{quoted(table)} is no table; give an array, or a mapping from states to weights"
            )
        names, states, weights = [None], list(np.ndindex(array.shape)), list(array.ravel())
    return states, weights, None if None in names else names


def _state(key: Any) -> tuple[Hashable, ...]:
    return key if isinstance(key, tuple) else (key,)


def counting_column(names: Sequence[str], columns: Sequence[Any], *, discrete: bool) -> int | None:
    """A column that seems to count the rows: the others are labels, and no row of theirs repeats.

    It must be headed like counts. In a discrete table a last column of any name will do, if the others list
    every joint value and it holds probabilities, or numbers too large to be labels.
    """
    for place in reversed(range(len(names) if len(names) > 2 else 0)):
        heading = names[place].casefold()
        headed = _COUNTS.fullmatch(heading) or (discrete and _ALSO_MEASUREMENTS.fullmatch(heading))
        if headed or (discrete and place == len(names) - 1):
            others = [column for k, column in enumerate(columns) if k != place]
            if _counts(columns[place], others, bool(headed)):
                return place
    return None


def _counts(column: Any, others: Sequence[Any], headed: bool) -> bool:
    rows, seen = len(column), set()
    try:
        for state in zip(*others, strict=True):
            if state in seen:
                return False
            seen.add(state)
        levels = [len(set(other)) for other in others]
        if max(levels) > max(2, rows // 2) or not (headed or (min(levels) > 1 and math.prod(levels) == rows)):
            return False
        values = [to_fraction(cell.replace(",", ".") if isinstance(cell, str) else cell) for cell in column]
    except (InputError, TypeError):
        return False
    chances = Fraction(49, 50) < sum(values, Fraction(0)) < Fraction(51, 50) and max(values) < 1
    return min(values) >= 0 and (headed or chances or max(values) > rows)


def refuse_counts(name: str) -> InputError:
    return InputError(
        f"column {quoted(name)} looks like counts or probabilities of the rows, not like a variable; name it "
        "with --counts, or give --no-counts if it is a variable (in Python, weights=NAME or weights=False)"
    )
