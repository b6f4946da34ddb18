"""The one Gaussian elimination, for entries of any field. It is the reference for every quicker method."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactpma.runtime.budget import poll

Rows = Sequence[Sequence[Any]]


def eliminate(rows: Rows, size: int) -> tuple[int, Any, list[list[Any]]]:
    """Clear the first `size` columns, with pivots from the first `size` rows.

    Returns the rank of that block, its determinant and, if that is not zero, its Schur complement.
    """
    rest = [list(row) for row in rows]
    rank, product = 0, Fraction(1)
    for _ in range(size):
        poll()
        place = next((i for i in range(size - rank) if rest[i][0]), None)
        if place is None:
            product, rest = Fraction(0), [row[1:] for row in rest]
            continue
        pivot, *tail = rest.pop(place)
        rank, product = rank + 1, product * (-pivot if place % 2 else pivot)
        if any(row[0] for row in rest):
            inverse = 1 / pivot
            tail = [entry * inverse for entry in tail]
        rest = [
            [a - first * b if b else a for a, b in zip(row, tail, strict=True)] if first else row
            for first, *row in rest
        ]
    return rank, product, rest


def determinant(rows: Rows) -> Any:
    return eliminate(rows, len(rows))[1]
