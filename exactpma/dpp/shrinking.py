"""Float proposals for kernels with ‖2K - I‖ ≤ 1, and their rounding. `is_contraction` has the last word."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from exactpma.linalg.contraction import is_contraction
from exactpma.linalg.kernel import Kernel

Floats = NDArray[np.float64]
_BISECTIONS = 12


def largest_scale(diagonal: Floats, off_diagonal: Floats, most: float) -> float:
    """About the largest t ≤ `most` for which diag + t·off_diagonal is a contraction. The set is convex."""
    tied = off_diagonal.any(axis=0)
    diagonal, off_diagonal = diagonal[tied], off_diagonal[np.ix_(tied, tied)]

    def inside(scale: float) -> bool:
        K = np.diag(diagonal) + scale * off_diagonal
        try:
            np.linalg.cholesky(K + K.T - 2 * K.T @ K)
        except np.linalg.LinAlgError:
            return False
        return True

    high = most
    if inside(high):
        return high
    while not inside(high / 2):
        high /= 2
        if high < most * 1e-9:
            return 0.0
    low = high / 2
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if inside(middle) else (low, middle)
    return low


def rounded_contraction(
    diagonal: list[Fraction], off_diagonal: Floats, digits: int, names: Iterable[object] | None
) -> Kernel:
    """The kernel with these entries cut to `digits` decimals, and shrunk further until it is proved."""
    for step in range(-10, 1):  # the last step leaves the diagonal alone, which is a contraction
        scale = 1.0 if step == -10 else 1 - 2.0**step
        units = np.trunc(off_diagonal * (scale * 10**digits)).astype(np.int64)
        values = {unit: Fraction(unit, 10**digits) for unit in np.unique(units).tolist()}
        rows = [[values[unit] for unit in row] for row in units.tolist()]
        for i, entry in enumerate(diagonal):
            rows[i][i] = entry
        if is_contraction(kernel := Kernel(rows, names)):
            return kernel
    raise AssertionError("a diagonal in [0, 1] is a contraction")
