"""Mend what floating point did to a file, on request, and say what was changed."""

import warnings
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from exactpma.numbers.complexes import Complex, complex_number
from exactpma.numbers.conversion import Number, format_number
from exactpma.runtime.errors import InputError, InputWarning


def nearest_fractions(
    values: Sequence[Number], limit: int | None, place: Callable[[int], str]
) -> list[Number]:
    """Each rational replaced by the nearest one whose denominator is at most `limit`."""
    if limit is None:
        return list(values)
    if limit < 1:
        raise InputError(f"--max-denominator {limit} will not do; give a whole number, 1 or more")
    rounded = [_nearest(value, limit) for value in values]
    changed = [k for k, value in enumerate(values) if value != rounded[k]]
    report = "changed nothing"
    if changed:
        worst = max(changed, key=lambda k: _size(values[k] - rounded[k]))
        report = (
            f"changed {len(changed):,} of {len(values):,} values; the largest change is "
            f"{shown(_size(values[worst] - rounded[worst]), 2)}, at {place(worst)}, "
            f"from {shown(values[worst])} to {format_number(rounded[worst])}"
        )
    warnings.warn(f"--max-denominator {limit} {report}", InputWarning, stacklevel=2)
    return rounded


def _nearest(value: Any, limit: int) -> Any:
    if isinstance(value, Complex):
        return complex_number(_nearest(value.real, limit), _nearest(value.imag, limit))
    return value.limit_denominator(limit) if isinstance(value, Fraction) else value


def _size(change: Any) -> Any:
    return max(abs(change.real), abs(change.imag))


def rounded_rows(rows: list[list[Number]], limit: int | None) -> list[list[Number]]:
    if limit is None or not rows:
        return rows
    width = len(rows[0])
    flat = nearest_fractions(
        [value for row in rows for value in row],
        limit,
        lambda k: f"row {k // width + 1}, column {k % width + 1}",
    )
    return [flat[start : start + width] for start in range(0, len(flat), width)]


def shown(value: Number, digits: int = 20) -> str:
    if not isinstance(value, Fraction):
        return str(value)
    return f"{Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator)):g}"
