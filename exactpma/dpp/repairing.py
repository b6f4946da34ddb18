"""Move a kernel, as little as we readily can, to one that is proved admissible.

A kernel with ‖2K - I‖ ≤ 1 is called a contraction here, and every contraction is admissible. Floats propose
one, its entries are rounded to decimals, and the exact test `is_contraction` has the last word.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from exactpma.dpp.admissibility import decide_admissible
from exactpma.linalg.domains import RATIONALS, SQUARE_ROOTS
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.numbers.complexes import complex_number
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.admissibility import has_real_form, is_contraction, real_form
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import Deadline, poll
from exactpma.runtime.progress import track

_DIGITS = 6
_ROUNDS = 200
_INSIDE = 0.999  # off the boundary, where some baskets would have probability 0
_BISECTIONS = 12

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Repair:
    """An admissible kernel, the largest change of an entry, and the sum of the squared changes.

    Examples
    --------
    >>> print(repair([["1/2"]]))
    already admissible, so nothing moved
    """

    kernel: Kernel
    largest_change: Number
    squared_distance: Number

    def __str__(self) -> str:
        if not self.largest_change:
            return "already admissible, so nothing moved"
        return f"made admissible; no entry moved by more than {_rounded_up(self.largest_change)}"


def _rounded_up(value: Number) -> str:
    """The value, rounded up to a few decimals."""
    if value > Fraction(10**9):
        return format_number(value)
    return f"{(int(float(value) * 10**_DIGITS) + 1) / 10**_DIGITS:.{_DIGITS}f}"


def repair(kernel: MatrixLike, *, jobs: int | None = None, timeout: float | None = None) -> Repair:
    """The kernel itself if it is proved admissible; else one near it with ‖2K - I‖ ≤ 1.

    The diagonal is kept, clipped to [0, 1]. Zeros stay, and so does each relation K[j,i] = ±K[i,j]. Floats
    propose the new entries, and an exact test accepts them.

    Parameters
    ----------
    kernel
        A real square matrix.
    jobs, timeout
        Cores and seconds.

    Returns
    -------
    Repair

    Raises
    ------
    InputError
        The matrix is neither real nor Hermitian with rational parts.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> repair([["3/2"]]).kernel
    Kernel([[1]])
    """
    kernel, deadline = as_kernel(kernel), Deadline(timeout)
    if decide_admissible(kernel, jobs=jobs, deadline=deadline).holds:
        return Repair(kernel, Fraction(0), Fraction(0))
    with deadline.polled():
        return move_to_contraction(kernel)


def move_to_contraction(kernel: Kernel) -> Repair:
    """A kernel near this one with ‖2K - I‖ ≤ 1. A Hermitian kernel is moved through its real form."""
    if has_real_form(kernel):
        moved = move_to_contraction(real_form(kernel)).kernel
        return _repair_between(kernel, _complex_form(moved, kernel.names))
    if not kernel.domain.ordered:
        kernel.require("real entries, or a Hermitian matrix with rational parts", RATIONALS, SQUARE_ROOTS)
    items = range(kernel.n)
    chances = [_rational(_clipped(kernel[i, i], 0, 1)) for i in items]
    diagonal = np.array(chances, dtype=float)
    uncertain = (diagonal > 0) & (diagonal < 1)  # a sure or impossible item can be tied to no other
    start = np.array([[_clipped(entry, -1, 1) for entry in row] for row in kernel], dtype=float)
    start *= np.outer(uncertain, uncertain) & ~np.eye(kernel.n, dtype=bool)
    entries = _nearest_contraction(diagonal, start)
    entries *= _INSIDE * largest_scale(diagonal, entries, most=1.0)
    return _repair_between(kernel, rounded_contraction(chances, entries, _DIGITS, kernel.names))


def _complex_form(R: Kernel, names: Iterable[str]) -> Kernel:
    """The way back from `real_form`. Averaging R with its turn by i keeps every bound on the eigenvalues."""
    corners = range(0, R.n, 2)
    rows = [
        [complex_number(R[i, j] + R[i + 1, j + 1], R[i + 1, j] - R[i, j + 1]) / 2 for j in corners]
        for i in corners
    ]
    return Kernel(rows, names)


def _repair_between(kernel: Kernel, moved: Kernel) -> Repair:
    changes = [
        abs(a - b)
        for old, new in zip(kernel, moved, strict=True)
        for a, b in zip(old, new, strict=True)
        if a != b
    ]
    return Repair(moved, max(changes, default=Fraction(0)), sum((c * c for c in changes), Fraction(0)))


def _clipped(value: Number, low: int, high: int) -> Number:
    return min(max(value, Fraction(low)), Fraction(high))


def _rational(value: Number) -> Fraction:
    return value if isinstance(value, Fraction) else Fraction(round(float(value) * 10**_DIGITS), 10**_DIGITS)


def _nearest_contraction(diagonal: Floats, start: Floats) -> Floats:
    """Dykstra's alternating projections, between the ball ‖K - I/2‖ ≤ 1/2 and the kernel's pattern."""
    centre, support = np.diag(diagonal - 0.5), start != 0
    mirror = np.where(start == start.T, 1.0, np.where(start == -start.T, -1.0, 0.0))
    entries, correction = start, np.zeros_like(start)
    with track("repairing", _ROUNDS, "rounds") as advance:
        for _ in range(_ROUNDS):
            poll()
            point = centre + entries + correction
            left, values, right = np.linalg.svd(point)
            inside = (left * np.minimum(values, 0.5)) @ right
            correction, before = point - inside, entries
            entries = support * (inside + mirror * inside.T) / (1 + np.abs(mirror))
            advance(1)
            if np.abs(entries - before).max() < 10.0**-_DIGITS:
                break
    return entries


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
