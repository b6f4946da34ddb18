"""The sampler's compiled filter: floats take a decision only where a proven bound shows it to be right.

Let A be the leading k×k block of K - I_absent, and B the next leading block, with K[k,k] in its corner.
The chance of item k is the Schur complement p of A in B. The exact null vectors are the row x and the
column y, both ending in 1, with xB = (0, .., 0, p) and By = (0, .., 0, p)ᵀ. For ANY column v ending in 1,

    p = xBv = (Bv)[k] + x[:k]·(Bv)[:k].

An approximate inverse of A supplies v ≈ y and w ≈ x. How good it is affects only the speed. With
s ≥ ‖(Bv)[:k]‖ + δ(v), r ≥ ‖(wB)[:k]‖ + δ(w) and ν ≥ ‖A⁻¹‖, and with Bv and wB taken in floats:

    ‖x‖ ≤ ‖w‖ + νr,    ‖y‖ ≤ ‖v‖ + νs,    |p - (Bv)[k]| ≤ ‖x‖ s   (Cauchy-Schwarz).

Here δ(v) = (n + 8) 2⁻⁵² M ‖v‖, with M ≥ 1 + ‖|K| + I‖_F, is over twice what the rounding of the entries
and of sums of n products can add to Bv, in any order; as M, ‖v‖ ≥ 1, the excess also covers underflow.
The next inverse is A⁻¹ (bordered by zeros) + yx / pivot, where the pivot is p or p - 1. So ν grows by at
most ‖x‖‖y‖ / |pivot|: by a sum over the steps, where interval elimination would grow by a product.
The bounds are themselves sums and products of under 10⁸ positive floats, which `_UP` covers. Overflow
gives inf or nan, under which every comparison fails and the caller decides exactly.
For a complex Hermitian K the same holds with moduli and twice that δ; p is then real.
"""

import math

import numpy as np

from exactpma.runtime.jit import compiled, inlined

_UP = 1 + 2.0**-20
_STEP = 2.0**-53
UNDECIDED = -1


@inlined
def _border(
    k: int,
    rows: np.ndarray,
    columns: np.ndarray,
    inverse_columns: np.ndarray,
    vector: np.ndarray,
    image: np.ndarray,
) -> tuple[float, float]:
    """Fill `vector` with v and `image` with Bv; return the norms of v and of (Bv)[:k]."""
    vector[: k + 1] = 0.0
    for j in range(k):
        factor = rows[j, k]
        for i in range(k):
            vector[i] -= factor * inverse_columns[j, i]
    vector[k] = 1.0
    image[: k + 1] = 0.0
    for j in range(k + 1):
        factor = vector[j]
        for i in range(k + 1):
            image[i] += factor * columns[j, i]
    length, residual = 1.0, 0.0
    for i in range(k):
        length += (vector[i] * vector[i].conjugate()).real
        residual += (image[i] * image[i].conjugate()).real
    return math.sqrt(length), math.sqrt(residual)


@inlined
def _grow(k: int, inverse: np.ndarray, down: np.ndarray, across: np.ndarray, pivot: float) -> None:
    for i in range(k + 1):
        inverse[i, k] = inverse[k, i] = 0.0
    for i in range(k + 1):
        factor = down[i] / pivot
        for j in range(k + 1):
            inverse[i, j] += factor * across[j]


@compiled
def advance(
    squares: np.ndarray,
    lines: np.ndarray,
    rounding: float,
    trusted: bool,
    words: np.ndarray,
    states: np.ndarray,
    place: int,
    stop: int,
    inverse_norm: float,
) -> tuple[int, float]:
    """Decide `states[place:stop]`, the items of one basket after another; return where it got to, and ν.

    `squares` holds K, Kᵀ and room for two inverses; `lines` holds K's diagonal and room for three vectors.
    `rounding` is δ(v) / ‖v‖. It stops early at a state that floats cannot decide, or whose chance might
    leave [0, 1] when the kernel is not `trusted`; the caller fills in that state and calls again.
    """
    rows, columns, inverse, inverse_columns = squares[0], squares[1], squares[2], squares[3]
    diagonal, right, left, image = lines[0], lines[1], lines[2], lines[3]
    while place < stop:
        k = place % len(diagonal)
        if k == 0:
            inverse_norm = 0.0
        rows[k, k] = columns[k, k] = diagonal[k]
        left_norm, left_residual = _border(k, columns, rows, inverse, left, image)
        right_norm, right_residual = _border(k, rows, columns, inverse_columns, right, image)
        chance = image[k].real
        left_residual += rounding * left_norm
        right_residual += rounding * right_norm
        left_bound = left_norm + inverse_norm * left_residual
        right_bound = right_norm + inverse_norm * right_residual
        # The last term pays for rounding chance ± radius, and chance - 1.
        radius = (left_bound * right_residual + 8 * _STEP * (1 + abs(chance))) * _UP

        if states[place] == UNDECIDED:
            low, high = chance - radius, chance + radius
            uniform = (words[place] >> np.uint64(11)) * _STEP  # exact; the true number is within one step
            if not (trusted or (low >= 0 and high <= 1)):
                break
            if uniform + _STEP <= low:
                states[place] = 1
            elif uniform >= high:
                states[place] = 0
            else:
                break

        pivot = chance
        if states[place] == 0:
            pivot -= 1
            rows[k, k] = columns[k, k] = diagonal[k] - 1
        if abs(pivot) > radius:
            inverse_norm = (inverse_norm + left_bound * right_bound / (abs(pivot) - radius)) * _UP
        else:
            inverse_norm = math.inf
        _grow(k, inverse, right, left, pivot)
        _grow(k, inverse_columns, left, right, pivot)
        place += 1
    return place, inverse_norm


class SamplerFilter:
    """One thread's arrays for `advance`."""

    def __init__(self, rounded: np.ndarray, trusted: bool) -> None:
        n = len(rounded)
        self._squares, self._lines = np.zeros((4, n, n), rounded.dtype), np.zeros((4, n), rounded.dtype)
        self._squares[0], self._squares[1], self._lines[0] = rounded, rounded.T, rounded.diagonal()
        with np.errstate(over="ignore"):
            size = 1 + float(np.sqrt(np.square(np.abs(rounded) + np.eye(n)).sum()))
        self._rounding = (n + 8) * (4 if np.iscomplexobj(rounded) else 2) * _STEP * size * _UP
        self._trusted, self._inverse_norm = trusted, 0.0

    def advance(self, words: np.ndarray, states: np.ndarray, place: int, stop: int) -> int:
        place, self._inverse_norm = advance(
            self._squares,
            self._lines,
            self._rounding,
            self._trusted,
            words,
            states,
            place,
            stop,
            self._inverse_norm,
        )
        return place
