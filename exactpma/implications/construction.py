"""Build a rational positive definite matrix on which the statements of a gaussoid hold.

Most structures fill a thin set, which no random matrix meets. So start from a random matrix, and make one
statement after another hold by a *move* that leaves the earlier ones alone. A move adds t to an entry of the
covariance, or to an entry of its inverse, or adds t times one variable to another. A statement's minor is
linear in t for most moves that touch it, so t is rational. The order of the moves is planned backwards.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations
from random import Random
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from exactpma.implications.rules import closure_within
from exactpma.implications.statements import Statement, all_statements, dual
from exactpma.linalg.definiteness import is_positive_definite
from exactpma.linalg.subsets import bits

Rows: TypeAlias = list[list[Any]]

_KINDS = ("covariance", "precision", "regression")
# A regression keeps the matrix positive definite, and so succeeds most often.
_FAVOURITES = ("regression", "regression", "regression", "covariance", "regression", "precision")
_MOST_BITS = 2000


class Move(NamedTuple):
    kind: str
    a: int
    b: int
    touched: int
    """The statements whose minors it may change."""
    linear: int
    """Those among them whose minors are linear in t."""


@cache
def _moves(n: int) -> Sequence[Move]:
    found = []
    for kind, a_given, b_given in zip(_KINDS, (True, False, True), (True, False, False), strict=True):
        pairs = permutations if kind == "regression" else combinations_with_replacement
        for a, b in pairs(range(n), 2):
            touched = linear = 0
            for s, (i, j, given) in enumerate(all_statements(n)):
                ends = (a in (i, j)) + (b in (i, j))
                reaches_a = a in (i, j) or (a in given) == a_given
                reaches_b = b in (i, j) or (b in given) == b_given
                if reaches_a and reaches_b and not (a == b and ends):
                    touched |= 1 << s
                    linear |= (a == b or ends > 0) << s
            found.append(Move(kind, a, b, touched, linear))
    return found


def minor(rows: Rows, statement: Statement, matrix: type[fmpz_mat | fmpq_mat] = fmpz_mat) -> fmpz | fmpq:
    """a(ij|K), which is zero exactly when the statement holds."""
    i, j, given = statement
    return matrix([[rows[a][b] for b in (j, *given)] for a in (i, *given)]).det() if given else rows[i][j]


def fits(rows: Rows, independent: int, dependent: int) -> bool:
    """Whether a symmetric integer matrix is positive definite, with these statements true and these false."""
    statements = all_statements(len(rows))
    return (
        not any(minor(rows, statements[s]) for s in bits(independent))
        and is_positive_definite(rows)
        and all(minor(rows, statements[s]) for s in bits(dependent))
    )


def constructions(n: int, gaussoid: int, attempts: int, random: Random) -> Iterator[Rows | None]:
    """For each attempt a positive definite integer matrix, or None. The caller checks what it realises."""
    closure = closure_within(n, gaussoid)
    planned, reach = False, 2 ** (n - 1)
    for attempt in range(attempts):
        plan = _plan(n, gaussoid, closure, random, _FAVOURITES[attempt % len(_FAVOURITES)])
        planned |= plan is not None
        if attempt and not planned:
            return
        yield None if plan is None else _carry_out(plan, _start(n, random.randint(2, reach), 0, random))


def short_constructions(n: int, gaussoid: int, attempts: int, random: Random) -> Iterator[Rows | None]:
    """The same from starts with small entries and zeros: fewer succeed, but their numbers are far shorter."""
    closure = closure_within(n, gaussoid)
    for attempt in range(attempts):
        plan = _plan(n, gaussoid, closure, random, _KINDS[attempt % len(_KINDS)])
        zeros = random.choice((0, 0, 0.3, 0.6))
        yield None if plan is None else _carry_out(plan, _start(n, random.randint(1, 3), zeros, random))


def _plan(
    n: int, goal: int, closure: Callable[[int], int], random: Random, favourite: str
) -> list[tuple[Move, int]] | None:
    """The last move makes one statement hold, and with those that it leaves alone this gives the goal."""
    moves = sorted(_moves(n), key=lambda move: random.random() + (move.kind != favourite))
    plan = []
    while goal:
        for move in moves:
            if goal & move.linear and (before := closure(goal & ~move.touched)) != goal:
                kept = goal & ~move.touched
                if last := [s for s in bits(goal & move.linear) if closure(kept | 1 << s) == goal]:
                    plan.append((move, random.choice(last)))
                    goal = before
                    break
        else:
            return None
    return plan[::-1]


def _start(n: int, reach: int, zeros: float, random: Random) -> Rows:
    rows = [[fmpq(reach * (n + 1) // 2 if i == j else 0) for j in range(n)] for i in range(n)]
    for i, j in combinations(range(n), 2):
        if not zeros or random.random() > zeros:
            rows[i][j] = rows[j][i] = fmpq(random.choice((1, -1)) * random.randint(1, reach))
    return rows


def _carry_out(plan: Sequence[tuple[Move, int]], rows: Rows) -> Rows | None:
    n = len(rows)
    inverted = bool(plan) and plan[0][0].kind == "precision"
    try:
        for move, s in plan:
            if inverted != (move.kind == "precision"):
                rows, inverted = fmpq_mat(rows).inv().tolist(), not inverted
            statement = dual(n, all_statements(n)[s]) if inverted else all_statements(n)[s]
            if now := minor(rows, statement, fmpq_mat):
                t = now / (now - minor(_moved(rows, move, 1), statement, fmpq_mat))
                if t.height_bits() > _MOST_BITS:
                    return None
                rows = _moved(rows, move, t)
        rows = fmpq_mat(rows).inv().tolist() if inverted else rows
    except ZeroDivisionError:
        return None
    return in_small_integers(rows) if is_positive_definite(rows) else None


def _moved(rows: Rows, move: Move, t: fmpq | int) -> Rows:
    a, b, rows = move.a, move.b, [row.copy() for row in rows]
    if move.kind == "regression":
        rows[a] = [x + t * y for x, y in zip(rows[a], rows[b], strict=True)]
        for row in rows:
            row[a] += t * row[b]
    else:
        rows[a][b] = rows[b][a] = rows[a][b] + t
    return rows


def in_small_integers(fractions: Rows) -> Rows:
    """Rescale the matrix, then each variable; neither changes an independence."""
    rows = [[int(entry) for entry in row] for row in fmpq_mat(fractions).numer_denom()[0].tolist()]
    common = math.gcd(*(entry for row in rows for entry in row))
    rows = [[entry // common for entry in row] for row in rows]
    for i, row in enumerate(rows):
        common = math.gcd(*row)
        factor = math.gcd(common, row[i] // common)
        for j in range(len(rows)):
            rows[i][j] //= factor
            rows[j][i] //= factor
    return rows
