"""Single determinants of integer matrices, to which rational ones are reduced."""

import math
from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz_mat


def clear_denominators(rows: Sequence[Sequence[Fraction]]) -> tuple[list[list[int]], list[int]]:
    """Integer rows, and the positive factor by which each row was multiplied."""
    integers, scales = [], []
    for row in rows:
        ratios = [entry.as_integer_ratio() for entry in row]
        scales.append(scale := math.lcm(*[bottom for _, bottom in ratios]))
        integers.append([top * (scale // bottom) for top, bottom in ratios])
    return integers, scales


def integer_minor(rows: Sequence[Sequence[int]], subset: Sequence[int]) -> int:
    """Up to four rows, the written-out formula takes less time than handing the entries to FLINT."""
    size = len(subset)
    if size > 4:
        return int(fmpz_mat(size, size, [rows[i][j] for i in subset for j in subset]).det())
    if size < 2:
        return rows[subset[0]][subset[0]] if size else 1
    i, j = subset[0], subset[1]
    a, b = rows[i], rows[j]
    ij = a[i] * b[j] - a[j] * b[i]
    if size == 2:
        return ij
    k = subset[2]
    c, ik, jk = rows[k], a[i] * b[k] - a[k] * b[i], a[j] * b[k] - a[k] * b[j]
    if size == 3:
        return ij * c[k] - ik * c[j] + jk * c[i]
    m = subset[3]
    d = rows[m]
    return (
        ij * (c[k] * d[m] - c[m] * d[k])
        - ik * (c[j] * d[m] - c[m] * d[j])
        + jk * (c[i] * d[m] - c[m] * d[i])
        + (a[i] * b[m] - a[m] * b[i]) * (c[j] * d[k] - c[k] * d[j])
        - (a[j] * b[m] - a[m] * b[j]) * (c[i] * d[k] - c[k] * d[i])
        + (a[k] * b[m] - a[m] * b[k]) * (c[i] * d[j] - c[j] * d[i])
    )
