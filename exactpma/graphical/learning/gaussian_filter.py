"""Proven float bounds on |rho(i,j|S)| and |Σ(i,j|S)|, by Cholesky steps in midpoint-radius arithmetic.

Scale the covariance by powers of two to C, with a diagonal below 1. Conditioning on one more variable l does
c[i,j] -= b[i] b[j], where b[i] = c[i,l] / sqrt(c[l,l]), and b = 0 when c[l,l] = 0. As C is semidefinite,
every true c and b lies in [-1, 1]. Each is held as a float and a radius that bounds its error. Proof, with u
= 2^-53:

- The entries of C are rounded correctly, so EPS·|c| + TINY bounds their error, where EPS = 4u.
- `_reduce`: with radii r, the exact c - xy moves by at most r_c + |x| r_y + r_x (|y| + r_y). Its two
  roundings add less than EPS (|c| + |xy|).
- `_inverse_root`: 1/sqrt(v) lies between its values at the two ends of v's interval. If that interval may
  hold zero, the bounds are 0 and infinity.
- `_divide`: with w in [low, high], cw differs from the float c·low by at most r_c·high + |c| (high - low),
  plus one rounding. If that exceeds 1 or w is unbounded, the ball 0 ± 1 serves, which covers a zero pivot
  too.
- Each bound above is a sum or product of non-negative terms with at most 8 roundings on any path, so the
  computed bound is within a factor 1 ± 9u of the exact one. UP = 1 + 16u and DOWN = 1 - 16u more than undo
  it. TINY = 2^-400 covers underflow. No value exceeds 2^200 before the final product, so nothing overflows.
- Then |rho| = |c[i,j]| w[i] w[j] with w = 1/sqrt(c[i,i]), and |Σ| is the same with w the scale. Both factors
  w lie in 2^±100, or the bounds are 0 and infinity, so the products neither overflow nor underflow.

Floats cannot tell a true zero from a near one. At ceiling 0, the minor with rows iS and columns jS is
therefore also computed modulo a prime. If it is not 0 there, it is not 0, and the test is passed over.
"""

import math
from functools import cached_property

import numpy as np

from exactpma.graphical.learning.filtered_search import BoundsFilter, PairBounds, record_low
from exactpma.graphical.models.gaussian import GaussianModel
from exactpma.linalg.definiteness import half_exponent
from exactpma.runtime.jit import in_place, inner

EPS, TINY = 2.0**-51, 2.0**-400
UP, DOWN = 1 + 2.0**-49, 1 - 2.0**-49
_LEAST_VARIANCE = 2.0**-200
_PRIME = 2**31 - 1


class GaussianFilter(BoundsFilter):
    def __init__(self, model: GaussianModel, covariance_test: bool) -> None:
        n, law = model.n, model._law
        rows = law.entries
        self._model, self._covariance_test = model, covariance_test
        self._scaled = law.scaled_floats.copy()
        exponents = np.array(
            [
                half_exponent(row[i].numerator, row[i].denominator * law.denominator)
                for i, row in enumerate(rows)
            ]
        )
        self._scales = np.where(np.abs(exponents) <= 100, np.ldexp(1.0, exponents.clip(-100, 100)), 0.0)
        linked = self._scaled != 0
        for i, j in np.argwhere(~linked).tolist():
            linked[i, j] = bool(rows[i][j])
        self._components = _components(linked)
        # A constant is given variance 1/2: then, as it should, it depends on nothing and tells nothing.
        np.fill_diagonal(self._scaled, np.where(linked.diagonal(), self._scaled.diagonal(), 0.5))
        self._steps = np.zeros((4, n, n + 1))

    @cached_property
    def _residues(self) -> np.ndarray:
        """The whole rows modulo the prime."""
        rows = (self._model._law.whole_row(i)[0] for i in range(self._model.n))
        return np.array([[int(entry % _PRIME) for entry in row] for row in rows], dtype=np.int64)

    def prepare(self, prefix: np.ndarray, start: int, stop: int, pairs: np.ndarray, zeros: bool) -> None:
        self._prefix, self._stop = prefix, stop
        n = len(self._scaled)
        self._factors = np.zeros((2, len(prefix), n))
        _prepare(
            self._scaled, prefix, start, stop, pairs, self._covariance_test, self._scales, self._steps,
            self._factors, np.zeros((2, n)), np.zeros(n),
        )  # fmt: skip
        self._modular = self._residues if zeros else np.zeros((0, 0), dtype=np.int64)

    def advance(self, bounds: PairBounds, pairs: np.ndarray) -> None:
        lower, upper = np.empty(len(self._scaled) + 2), np.empty(len(self._scaled) + 2)
        size = len(self._prefix) + 2
        _advance(
            self._scaled, self._factors, self._steps, self._prefix, self._stop, self._components,
            self._modular, bounds, pairs, lower, upper, lower.view(np.int64), upper.view(np.int64),
            np.empty((2, size), np.int64), np.empty((size, size), np.int64),
        )  # fmt: skip


def _components(linked: np.ndarray) -> np.ndarray:
    """For each variable, the first one of its block. Conditioning outside a pair's block changes nothing."""
    labels = np.full(len(linked), -1)
    while len(unseen := np.flatnonzero(labels < 0)):
        frontier = unseen[:1]
        while len(frontier):
            labels[frontier] = unseen[0]
            frontier = np.flatnonzero(linked[frontier].any(axis=0) & (labels < 0))
    return labels


@inner
def _reduce(
    c: float, c_radius: float, x: float, x_radius: float, y: float, y_radius: float
) -> tuple[float, float]:
    product = x * y
    moved = c_radius + abs(x) * y_radius + x_radius * (abs(y) + y_radius)
    return c - product, (moved + EPS * (abs(c) + abs(product))) * UP + TINY


@inner
def _inverse_root(variance: float, radius: float) -> tuple[float, float]:
    if variance - radius > _LEAST_VARIANCE:
        return DOWN / math.sqrt(variance + radius), UP / math.sqrt(variance - radius)
    return 0.0, np.inf


@inner
def _divide(c: float, c_radius: float, low: float, high: float) -> tuple[float, float]:
    value = c * low
    radius = (c_radius * high + abs(c) * (high - low) + EPS * abs(value)) * UP + TINY
    return (value, radius) if radius < 1 else (0.0, 1.0)  # also when the radius is infinite or NaN


@inner
def _conditioned(scaled: np.ndarray, factors: np.ndarray, depth: int, i: int, j: int) -> tuple[float, float]:
    """c[i,j] given the first `depth` variables of the prefix."""
    c = scaled[i, j]
    radius = EPS * abs(c) + TINY
    for t in range(depth):
        c, radius = _reduce(c, radius, factors[0, t, i], factors[1, t, i], factors[0, t, j], factors[1, t, j])
    return c, radius


@in_place
def _prepare(
    scaled: np.ndarray, prefix: np.ndarray, start: int, stop: int, pairs: np.ndarray, covariance_test: bool,
    scales: np.ndarray, steps: np.ndarray, factors: np.ndarray, roots: np.ndarray, wanted: np.ndarray,
) -> None:  # fmt: skip
    """Fill steps[:, i, l] with b[i] for the pivot l, its radius, and the bounds on w[i] after that step."""
    n, depth = len(scaled), len(prefix)
    for t in range(depth):
        c, radius = _conditioned(scaled, factors, t, prefix[t], prefix[t])
        low, high = _inverse_root(c, radius)
        for i in range(n):
            c, radius = _conditioned(scaled, factors, t, prefix[t], i)
            factors[0, t, i], factors[1, t, i] = _divide(c, radius, low, high)
    for last in range(start, min(stop, n)):
        c, radius = _conditioned(scaled, factors, depth, last, last)
        roots[0, last], roots[1, last] = _inverse_root(c, radius)
    for pair in pairs:
        wanted[pair // n] = wanted[pair % n] = 1
    for i in range(n):
        if not wanted[i]:
            continue
        variance, variance_radius = _conditioned(scaled, factors, depth, i, i)
        # `_conditioned` and `_divide` for each pivot, with the pivots innermost so that it vectorises.
        b, radii, lows, highs = steps[0, i], steps[1, i], steps[2, i], steps[3, i]
        first, end = np.uint64(start), np.uint64(min(stop, n))
        for k in range(first, end):
            b[k], radii[k] = scaled[i, k], EPS * abs(scaled[i, k]) + TINY
        for t in range(depth):
            x, x_radius = factors[0, t, i], factors[1, t, i]
            for k in range(first, end):
                b[k], radii[k] = _reduce(b[k], radii[k], x, x_radius, factors[0, t, k], factors[1, t, k])
        for k in range(first, end):
            b[k], radii[k] = _divide(b[k], radii[k], roots[0, k], roots[1, k])
        if covariance_test:
            for last in range(start, stop):
                lows[last], highs[last] = scales[i], scales[i] if scales[i] else np.inf
        else:
            for k in range(first, np.uint64(stop)):  # b stays 0 at the pivot n, which stands for none
                c, radius = _reduce(variance, variance_radius, b[k], radii[k], b[k], radii[k])
                lows[k], highs[k] = _inverse_root(c, radius)


@in_place
def _advance(
    scaled: np.ndarray, factors: np.ndarray, steps: np.ndarray, prefix: np.ndarray, stop: int,
    components: np.ndarray, residues: np.ndarray, bounds: PairBounds, pairs: np.ndarray, lower: np.ndarray,
    upper: np.ndarray, lower_bits: np.ndarray, upper_bits: np.ndarray, members: np.ndarray, block: np.ndarray,
) -> None:  # fmt: skip
    n, depth = len(scaled), len(prefix)
    for pair in pairs:
        i, j, start, ceiling = pair // n, pair % n, int(bounds.last[pair]), bounds.ceiling[pair]
        bounds.last[pair] = -1
        for t in range(depth):
            members[0, t + 1] = members[1, t + 1] = prefix[t]
            if prefix[t] == i or prefix[t] == j or components[prefix[t]] != components[i]:
                start = stop
        if start >= stop:
            continue
        c, c_radius = _conditioned(scaled, factors, depth, i, j)
        for k in range(np.uint64(start), np.uint64(stop)):  # unsigned, so that the loop vectorises
            value, radius = _reduce(
                c, c_radius, steps[0, i, k], steps[1, i, k], steps[0, j, k], steps[1, j, k]
            )
            lower[k] = max(abs(value) - radius, 0.0) * steps[2, i, k] * steps[2, j, k] * DOWN
            upper[k] = (abs(value) + radius) * steps[3, i, k] * steps[3, j, k] * UP
        lower[i] = lower[j] = upper[i] = upper[j] = np.inf
        # Floats that are not negative order as their bits do, and only minima of integers vectorise.
        low, high = lower_bits[i], upper_bits[i]
        for k in range(np.uint64(start), np.uint64(stop)):
            low, high = min(low, lower_bits[k]), min(high, upper_bits[k])
        lower_bits[n + 1], upper_bits[n + 1] = low, high
        bounds.high[pair] = min(bounds.high[pair], upper[n + 1])
        if lower[n + 1] > ceiling and lower[n + 1] >= bounds.other_low[pair]:
            continue
        for last in range(start, stop):
            if last == i or last == j or (last < n and components[last] != components[i]):  # noqa: SIM109
                continue
            if lower[last] < bounds.other_low[pair]:
                record_low(bounds, pair, prefix, last, lower[last])
            if lower[last] > ceiling:
                continue
            members[0, 0], members[1, 0], members[0, -1], members[1, -1] = i, j, last, last
            if not (len(residues) and _regular(residues, members, depth + 2 if last < n else 1, block)):
                bounds.last[pair], bounds.last_high[pair] = last, upper[last]
                break


@inner
def _regular(residues: np.ndarray, members: np.ndarray, size: int, block: np.ndarray) -> bool:
    """Whether the minor on these rows and columns is non-zero modulo the prime."""
    for row in range(size):
        for column in range(size):
            block[row, column] = residues[members[0, row], members[1, column]]
    for step in range(size):
        place = step
        while place < size and not block[place, step]:
            place += 1
        if place == size:
            return False
        for column in range(step, size):
            block[step, column], block[place, column] = block[place, column], block[step, column]
        for row in range(step + 1, size):
            for column in range(step + 1, size):
                cross = block[row, column] * block[step, step] - block[row, step] * block[step, column]
                block[row, column] = cross % _PRIME
    return True
