"""Floats with proven error bounds, for many cases at once. They settle only what the bounds make sure.

Let u = 2^-53. A float sum, product, quotient or square root errs by at most u times its size, or by 2^-1074
where it underflows. Nothing else is assumed: other roots are guessed, and then bounded by their residual.

**Balls.** A true value lies within `radius` of `middle`. Each operation bounds the effect of its arguments'
radii. The constructor adds 8u·|middle| for the rounding of the middle, raises the sum by 32u for the few
roundings in the radius itself, and adds `_TINY` for underflow. An overflow leaves inf or NaN in the radius,
and then nothing is sure.

**Eigenvalues.** Jacobi's method turns A by plane rotations, and ‖·‖ is the Frobenius norm.
1. The entries are quotients of rounded integers, so A is within 4u‖A‖ of the true matrix. They are 0 or
   between 2^-300 and 2^300 in size, so nothing overflows, and all underflow together is far below `_TINY`.
2. Whatever float t comes out as a tangent, c = 1/√(1 + t²) and s = tc are computed within 5u of their sizes.
   Their exact values make an orthogonal J. The choice of t affects only the speed.
3. A pair (x, y) is turned with an error of at most 7.1u(|cx| + |sy|) ≤ 7.1u‖(x, y)‖ in each part, so of
   10.1u‖(x, y)‖ in all. Turning columns and then rows gives JᵀAJ within 21u‖A‖. Only the lower triangle is
   kept; mirroring it leaves a symmetric error of at most √2·21u‖A‖ < 30u‖A‖.
4. Similarity keeps eigenvalues. By Weyl's inequality, a symmetric error E moves the k-th by at most ‖E‖.
   So after R rotations, the k-th least diagonal entry is within (30R + 4)u·max‖A‖ + ‖rest‖ of the k-th
   eigenvalue, where the rest is what lies off the diagonal.
5. The norm grows by a factor of at most (1 + 30u)^R, and a computed norm errs by at most n²u of itself. Both
   are far below 1% for n ≤ `MOST_ROWS`, so twice the bound of step 4, from computed norms, is safe.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, cast

import numpy as np

from exactpma.engines.compiled.program import Array
from exactpma.formula.nodes import Node
from exactpma.numbers.operators import whole_power

MOST_BITS, MOST_ROWS = 300, 1_000
_U, _TINY = 2.0**-53, 2.0**-400
_MOST_SWEEPS = 30
_CONVERGED = 2.0**-26  # the share of the norm that may stay off the diagonal
_LANES = 64


class Ball:
    """For each case, a real number within `radius` of `middle`."""

    def __init__(self, middle: Array, radius: Array | float = 0.0) -> None:
        self.middle, self.radius = middle, (radius + 8 * _U * abs(middle)) * (1 + 32 * _U) + _TINY

    def __add__(self, other: "Ball") -> "Ball":
        return Ball(self.middle + other.middle, self.radius + other.radius)

    def __sub__(self, other: "Ball") -> "Ball":
        return Ball(self.middle - other.middle, self.radius + other.radius)

    def __mul__(self, other: "Ball") -> "Ball":
        spread = abs(self.middle) * other.radius + self.radius * (abs(other.middle) + other.radius)
        return Ball(self.middle * other.middle, spread)

    def __truediv__(self, other: "Ball") -> "Ball":
        """The true divisor is at least half the size of its middle, or else nothing is known."""
        size, quotient = abs(other.middle), self.middle / other.middle
        spread = 2 * (self.radius + abs(quotient) * other.radius + _TINY) / size
        return Ball(quotient, np.where(size > 2 * other.radius, spread, np.inf))

    def __pow__(self, exponent: int) -> "Ball":
        return cast(Ball, whole_power(self, exponent))

    @property
    def is_nonzero(self) -> Array:
        """Where the number is sure to have the sign of its middle."""
        sure: Array = abs(self.middle) > self.radius
        return sure

    def root(self, index: int) -> "Ball":
        """Of a number x, or for an even index of |x|. If r is the root of |x|, and y > 0 is any guess, then
        |y^k - |x|| ≥ |y - r|·y^(k-1). For an odd index, a ball round 0 may hold a root of the other sign."""
        size = Ball(abs(self.middle), self.radius)
        guess = Ball((size.middle + size.radius) ** (1 / index))
        slope = guess ** (index - 1)
        error = (slope * guess - size) / slope
        radius = abs(error.middle) + error.radius
        if index % 2 == 0:
            return Ball(guess.middle, radius)
        return Ball(np.copysign(guess.middle, self.middle), radius + 2 * guess.middle * ~self.is_nonzero)

    def floor(self) -> "Ball":
        low, high = (np.floor(self.middle + side * self.radius) for side in (-2, 2))
        return Ball(low, high - low)


def ball_of(node: Node, args: Sequence[Any]) -> Ball:
    """An irrational node other than an eigenvalue, from the balls of its arguments."""
    a: Ball = args[0]
    b: Ball = args[-1]
    match node.op:
        case "add":
            return a + b
        case "sub":
            return a - b
        case "mul":
            return a * b
        case "div":
            return a / b
        case "mod":
            return a - b * (a / b).floor()
        case "pow":
            return a ** int(node.value)
        case "root":
            return a.root(node.value)
        case "floor":
            return a.floor()
        case "neg" | "abs":
            return Ball(-a.middle if node.op == "neg" else abs(a.middle), a.radius)
        case "min" | "max":
            pick = np.minimum if node.op == "min" else np.maximum
            return Ball(pick(a.middle, b.middle), np.maximum(a.radius, b.radius))
    test, a, b = args  # only `if` is left
    return Ball(np.where(test, a.middle, b.middle), np.where(test, a.radius, b.radius))


def eigenvalue_balls(rows: Sequence[Sequence[Array]], compiled: bool) -> tuple[Array, Array]:
    """The eigenvalues of symmetric matrices, a row for each index from the least, and a radius for each case.

    An entry has a float for each case. The number of cases is a multiple of 64.
    """
    n, count = len(rows), len(rows[0][0])
    width = _LANES if compiled else count
    blocks = np.empty((count // width, n, n, width))
    lower = [(i, j) for i in range(n) for j in range(i)]
    for i, j in [*lower, *zip(range(n), range(n), strict=True)]:
        blocks[:, i, j] = rows[i][j].reshape(-1, width)
    norm = np.sqrt(2 * sum(rows[i][j] ** 2 for i, j in lower) + sum(rows[i][i] ** 2 for i in range(n)))
    allowed, work = ((_CONVERGED * norm) ** 2).reshape(-1, width), np.empty((3, width))
    if compiled:
        sweeps = _compiled_jacobi()(blocks, allowed, work, None)
    else:
        sweeps = _jacobi(blocks, allowed, work, [slice(None)])
    rest = np.sqrt(2 * sum(blocks[:, i, j] ** 2 for i, j in lower)).ravel()
    diagonals = np.sort(blocks.diagonal(axis1=1, axis2=2).reshape(count, n))
    return diagonals.T, 2 * ((30 * sweeps * len(lower) + 4) * _U * norm + rest)


@cache
def _compiled_jacobi() -> Callable[..., int]:
    from exactpma.runtime.jit import in_place

    return in_place(_jacobi)


def _jacobi(blocks: Array, allowed: Array, work: Array, all_lanes: list[slice] | None) -> int:
    """Rotate the lower triangles towards diagonal ones. Returns the most sweeps that any block took.

    Numba runs this lane by lane. NumPy runs the same lines with one slice for all the lanes.
    """
    lanes: Any = range(_LANES) if all_lanes is None else all_lanes
    n, most, cosine, sine, excess = blocks.shape[1], 0, work[0], work[1], work[2]

    def turn(x: Array, y: Array) -> None:
        for k in lanes:
            x[k], y[k] = cosine[k] * x[k] - sine[k] * y[k], sine[k] * x[k] + cosine[k] * y[k]

    for block in range(len(blocks)):
        a = blocks[block]
        for sweep in range(_MOST_SWEEPS):
            for k in lanes:
                excess[k] = -allowed[block, k]
            for q in range(n):
                for p in range(q):
                    for k in lanes:
                        excess[k] += a[q, p, k] * a[q, p, k]
            for lane_excess in excess:
                if lane_excess > 0:
                    break
            else:
                break
            most = max(most, sweep + 1)
            for p in range(n):
                for q in range(p + 1, n):
                    first, second, below, above = a[p, p], a[q, q], a[q, p], a[p, q]
                    for k in lanes:
                        gap, twice = second[k] - first[k], 2 * below[k]
                        tangent = twice / (gap + np.copysign(np.sqrt(gap * gap + twice * twice) + _TINY, gap))
                        cosine[k] = 1 / np.sqrt(1 + tangent * tangent)
                        sine[k], above[k] = tangent * cosine[k], below[k]
                    turn(first, above)
                    turn(below, second)
                    turn(first, below)
                    turn(above, second)
                    for i in range(n):
                        if i != p and i != q:
                            turn(a[max(i, p), min(i, p)], a[max(i, q), min(i, q)])
    return most
