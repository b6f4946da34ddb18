"""Propose, in floats, a correlation matrix with given independences. Nothing here decides anything.

Levenberg and Marquardt's method drives the wanted partial correlations to 0. It gives each of the others its
sign and a size between `gap` and 1 - `gap`, which steers it away from matrices with more independences.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from exactpma.formula.margins import Floats
from exactpma.implications.statements import all_statements
from exactpma.runtime.budget import poll
from exactpma.runtime.jit import compiled

_STEPS = 60
_BATCH = 32
_WELL_INSIDE = 256  # later starts are nearly singular and have small gaps, as the hardest structures need


def proposals(
    n: int, orientations: Sequence[Sequence[int]], starts: int, seed: int
) -> Iterator[list[list[float]]]:
    """Matrices whose minors a(ij|K) have, up to rounding, the signs of one of the orientations."""
    random = np.random.default_rng(seed)
    statements = np.array([(i, j, sum(1 << k for k in (i, j, *given))) for i, j, given in all_statements(n)])
    for first in range(0, starts, _BATCH):
        poll()
        count = min(_BATCH, starts - first)
        vectors = random.normal(size=(count, n, n + (first < _WELL_INSIDE)))
        vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
        matrices = vectors @ vectors.transpose(0, 2, 1)
        matrices[:, range(n), range(n)] = 1
        gaps = 10 ** random.uniform(-3.5 if first else -2, -0.9 if first < _WELL_INSIDE else -2, count)
        signs = np.array(orientations)[np.arange(first, first + count) % len(orientations)]
        done = 0
        while (found := _solve(matrices[done:], gaps[done:], statements, signs[done:])) >= 0:
            yield matrices[done + found].tolist()
            done += found + 1


@compiled
def _residuals(
    matrix: Floats,
    statements: NDArray[np.int64],
    signs: NDArray[np.int64],
    gap: float,
    swept: Floats,
    errors: Floats,
    slopes: Floats,
) -> int:
    """Fill in the errors with their gradients, and count them; -1 if the matrix is not positive definite."""
    n = len(matrix)
    for a in range(n):
        for b in range(n):
            swept[0, a, b] = matrix[a, b]
    for k in range(n):  # swept[S] holds minus the inverse of the block on S
        for low in range(1 << k):
            high, pivot = low | 1 << k, swept[low, k, k]
            if not pivot > 1e-9:
                return -1
            for a in range(n):
                ratio = swept[low, a, k] / pivot
                for b in range(n):
                    swept[high, a, b] = swept[low, a, b] - ratio * swept[low, k, b]
            for a in range(n):
                swept[high, a, k] = swept[high, k, a] = swept[low, a, k] / pivot
            swept[high, k, k] = -1 / pivot
    count = 0
    for s in range(len(statements)):
        i, j, block = statements[s, 0], statements[s, 1], statements[s, 2]
        p = swept[block]
        scale = 1 / np.sqrt(p[i, i] * p[j, j])
        rho = p[i, j] * scale
        sign = signs[s]
        if not gap < sign * rho < 1 - gap:
            goal = sign * (1.2 * gap if sign * rho < 0.5 else 1 - 1.2 * gap)
            errors[count], x = rho - goal, 0
            for a in range(n):
                for b in range(a + 1, n):
                    slope = 0.0
                    if block >> a & block >> b & 1:
                        slope = scale * (p[i, a] * p[j, b] + p[i, b] * p[j, a])
                        slope -= rho * (p[i, a] * p[i, b] / p[i, i] + p[j, a] * p[j, b] / p[j, j])
                    slopes[count, x] = slope
                    x += 1
            count += 1
    return count


@compiled
def _step(errors: Floats, slopes: Floats, count: int, damping: float, system: Floats) -> None:
    """Solve the damped normal equations; the step is the last column of `system`."""
    size = len(system)
    for a in range(size):
        for b in range(size + 1):
            system[a, b] = damping if a == b else 0.0
        for r in range(count):
            for b in range(size):
                system[a, b] += slopes[r, a] * slopes[r, b]
            system[a, size] -= slopes[r, a] * errors[r]
    for k in range(size):
        for b in range(size, k - 1, -1):
            system[k, b] /= system[k, k]
        for a in range(size):
            if a != k:
                for b in range(size, k - 1, -1):
                    system[a, b] -= system[a, k] * system[k, b]


@compiled
def _solve(starts: Floats, gaps: Floats, statements: NDArray[np.int64], signs: NDArray[np.int64]) -> int:
    """Improve each matrix of `starts` in place, until one meets its goal; return its number, or -1.

    A row of `statements` holds i, j and the bit mask of ijK. Each start has its own row of `signs`.
    """
    n = starts.shape[1]
    size = n * (n - 1) // 2
    swept, trial, system = np.empty((1 << n, n, n)), np.eye(n), np.empty((size, size + 1))
    errors, slopes, now = np.empty((2, len(statements))), np.empty((2, len(statements), size)), 0
    for number in range(len(starts)):
        matrix, damping, cost, count = starts[number], 1.0, np.inf, 0
        for step in range(_STEPS):
            _step(errors[now], slopes[now], count, damping * min(cost, 1.0) + 1e-11, system)
            x = 0
            for a in range(n):
                for b in range(a + 1, n):
                    trial[a, b] = trial[b, a] = matrix[a, b] + system[x, size]
                    x += 1
            found = _residuals(
                trial, statements, signs[number], gaps[number], swept, errors[1 - now], slopes[1 - now]
            )
            total = 0.0
            for r in range(found):
                total += errors[1 - now, r] ** 2
            if found >= 0 and total < cost:
                now, cost, count, damping = 1 - now, total, found, damping / 3
                for a in range(n):
                    for b in range(n):
                        matrix[a, b] = trial[a, b]
            else:
                damping *= 8
            if cost < 1e-29:
                return number
            if damping > 1e9 or (step > 25 and cost > gaps[number] ** 2 / 4):
                break
    return -1
