"""Prove, in integers, that a small box around a proposed matrix holds a matrix with a given structure.

All entries in the box of radius r are at most 1 in size. So a minor moves by at most n·n!·r, and differs from
its linear part by at most n²·n!·r². The leading principal minors, and the minors that must not vanish, exceed
n·n!·r in size at the centre, and so keep their signs.

Take m statements, the *equations*, from which the axioms give the rest. Let f be their minors, J the Jacobian
of f at the centre, and e = max |f| + n²·n!·r² there. If J Jᵀ - m (e/r)² I is positive definite, then the
right inverse Y of J takes the cube of radius e into the box. The map u ↦ u - f(centre + Yu) takes that cube
into itself, so by Brouwer's theorem it has a fixed point, where the equations hold.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import Any

from flint import fmpq, fmpq_mat, fmpz_mat

from exactpma.implications.construction import Rows, minor
from exactpma.implications.rules import closure_within
from exactpma.implications.statements import Statement, all_statements, full_mask
from exactpma.linalg.definiteness import is_positive_definite
from exactpma.linalg.subsets import bits

MAX_BOXED = 6
_DIGITS = 16
SCALE = 10**_DIGITS
_RADIUS = 10**6  # in units of 1/SCALE; near the best for a centre that is right to 15 digits
_ORDERS = 8


@dataclass(frozen=True)
class Box:
    """A correlation matrix lies within `radius` of `centre` in each entry. Both are in units of 1/SCALE."""

    gaussoid: int
    centre: Rows
    radius: int
    equations: Sequence[int]

    @property
    def data(self) -> dict[str, Any]:
        """The centre and the radius as exact decimals."""
        return {"centre": [list(map(_decimal, row)) for row in self.centre], "radius": _decimal(self.radius)}

    def __str__(self) -> str:
        rows = "\n".join(" ".join(f"{_decimal(x):>{_DIGITS + 3}}" for x in row) for row in self.centre)
        return (
            f"a correlation matrix that is proved to lie within {_decimal(self.radius)} of this one:\n{rows}"
        )


def _decimal(units: int) -> str:
    whole, part = divmod(abs(units), SCALE)
    return f"{'-' * (units < 0)}{whole}.{part:0{_DIGITS}}".rstrip("0").rstrip(".")


def box_around(gaussoid: int, proposal: Sequence[Sequence[float]], random: Random) -> Box | None:
    """A box around the proposal that holds a positive definite matrix with exactly these independences."""
    n, statements = len(proposal), all_statements(len(proposal))
    centre = [[round(proposal[min(a, b)][max(a, b)] * SCALE) for b in range(n)] for a in range(n)]
    for a in range(n):
        centre[a][a] = SCALE
    sizes = [abs(_value(centre, statements[s])) for s in bits(full_mask(n) ^ gaussoid)]
    sizes += [fmpq(fmpz_mat([row[:k] for row in centre[:k]]).det(), SCALE**k) for k in range(1, n + 1)]
    sizes += [1 - fmpq(abs(centre[a][b]), SCALE) for a, b in combinations(range(n), 2)]
    slope = n * math.factorial(n)
    radius = min(_RADIUS, int(min(sizes) * SCALE / slope) - 1)
    if radius < 1:
        return None
    wanted, r = list(bits(gaussoid)), fmpq(radius, SCALE)
    error = max((abs(_value(centre, statements[s])) for s in wanted), default=0) + n * slope * r**2
    gradients = {s: _gradient(centre, statements[s]) for s in wanted}

    def are_independent(equations: list[int]) -> bool:
        jacobian = fmpq_mat([gradients[s] for s in equations])
        gram = jacobian * jacobian.transpose()
        for k in range(len(equations)):
            gram[k, k] -= len(equations) * (error / r) ** 2
        return is_positive_definite(gram.tolist())

    closure = closure_within(n, gaussoid)
    for _ in range(_ORDERS):
        equations, known = [], 0
        for s in random.sample(wanted, len(wanted)):
            if not known >> s & 1:
                equations.append(s)
                known = closure(known | 1 << s)
        for s in equations.copy():
            if closure(sum(1 << other for other in equations if other != s)) == gaussoid:
                equations.remove(s)
        if not equations or are_independent(equations):
            return Box(gaussoid, centre, radius, sorted(equations))
    return None


def _value(centre: Rows, statement: Statement) -> fmpq:
    return fmpq(minor(centre, statement), SCALE ** (len(statement[2]) + 1))


def _gradient(centre: Rows, statement: Statement) -> list[fmpq]:
    """A minor is at most quadratic in each entry, so central differences are exact."""
    found, used = [], {*statement[:2], *statement[2]}
    for a, b in combinations(range(len(centre)), 2):
        ends = []
        for step in (SCALE, -SCALE) if a in used and b in used else ():
            moved = [row.copy() for row in centre]
            moved[a][b] = moved[b][a] = centre[a][b] + step
            ends.append(_value(moved, statement))
        found.append((ends[0] - ends[1]) / 2 if ends else fmpq(0))
    return found
