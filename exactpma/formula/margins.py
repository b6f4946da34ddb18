"""A condition as a float, its *margin*, which is positive where the condition seems to hold.

The search and the prover both climb margins towards a counterexample, which they then confirm exactly. The
search compiles these functions for one point at a time, and the prover runs them on NumPy arrays of points.
So they branch only on the operation, never on a value.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Value = TypeVar("Value", float, Floats)

CONDITION_CODES = ("lt", "le", "eq", "not", "and", "or", "iff")
LT, LE, EQ, NOT, AND, OR, IFF = range(len(CONDITION_CODES))
TIE = 1e-100  # the margin of a ≤ b where the sides seem equal, and minus that of a < b


def comparison_margin(op: int, a: Value, b: Value, rounding: Value, scale: Value) -> Value:
    """The gap between two numbers as a share of `scale`. A gap within `rounding` counts as a tie."""
    gap = b - a
    is_tie = abs(gap) <= rounding
    share = gap / (scale + is_tie)  # only a tie can have the scale 0
    if op == EQ:
        share = -abs(share)
    at_tie = -TIE if op == LT else TIE
    margin: Value = is_tie * at_tie + (1 - is_tie) * share
    return margin


def logical_margin(op: int, p: Value, q: Value) -> Value:
    """From the margins of the parts. `not` ignores q."""
    if op == NOT:
        return -p
    high: Value = np.maximum(p, q)
    if op == OR:
        return high
    low: Value = np.minimum(p, q)
    if op == AND:
        return low
    same_side: Value = np.maximum(low, -high)
    return same_side
