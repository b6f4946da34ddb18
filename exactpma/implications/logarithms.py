"""Contradictions among the logarithms of the minors, proposed by a linear program and confirmed exactly.

A *bound* says that a linear form in the log p(S) and log |a(ij|K)| is not negative. If bounds add up to zero
with positive weights, none of them is strict. A set S is its bit mask, and statement s is unknown 2^n + s.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import permutations
from typing import Any, NamedTuple

from flint import fmpz_mat

from exactpma.implications.rules import Clause, Place, Rule, literal, relation, sign_rules
from exactpma.implications.structures import all_statements
from exactpma.runtime.budget import Deadline


class Bound(NamedTuple):
    """The form is at least 0 where all of `needs` hold, and above 0 if `strict` holds too."""

    kind: str
    detail: Any
    form: Sequence[tuple[int, int]]
    needs: Clause
    strict: Clause | None


def _mask(*variables: int) -> int:
    return sum(1 << k for k in variables)


@cache
def _submodular(n: int, s: int, independent: bool) -> Sequence[Bound]:
    """From p(iK) p(jK) - p(ijK) p(K) = a(ij|K)²."""
    i, j, given = all_statements(n)[s]
    form = [(_mask(*given, *more), x) for *more, x in ((i, 1), (j, 1), (i, j, -1), (-1,))]
    reverse = Bound("independent", s, [(unknown, -x) for unknown, x in form], (s + 1,), None)
    return [Bound("submodular", s, form, (), (-s - 1,)), *[reverse] * independent]


@cache
def _correlation(n: int, s: int) -> Bound:
    """A partial correlation is below 1 in size."""
    i, j, given = all_statements(n)[s]
    form = [(_mask(i, *given), 1), (_mask(j, *given), 1), ((1 << n) + s, -2)]
    return Bound("correlation", s, form, (-s - 1,), ())


@lru_cache(1 << 15)
def _terms(n: int, place: Place, *signs: int) -> Sequence[Bound]:
    """Of three terms that sum to 0, the one with a sign of its own is the largest."""
    a, b, c, d = statements = relation(n, place)
    sign, base, found = dict(zip(statements, signs, strict=True)), _mask(*place.given, *place.extra), []
    factors, values = ((a,), (b,), (c, d)), (sign[a], -sign[b], sign[c] * sign[d])
    unknowns = [[(1 << n) + s for s in term] for term in factors]
    unknowns[0].append(base)
    unknowns[1].append(base | 1 << place.k)
    for large, small, third in permutations(range(3)):
        if values[small] and values[third] in (0, values[small]):
            form = [(x, 1) for x in unknowns[large]] + [(x, -1) for x in unknowns[small]]
            if values[third]:
                needs = tuple(literal(n, s, sign[s]) for s in (*factors[small], *factors[third]))
            else:
                needs = (
                    next(s + 1 for s in factors[third] if not sign[s]),
                    *(-s - 1 for s in factors[small]),
                )
            found.append(
                Bound("terms", (place, signs, large, small), form, needs, () if values[third] else None)
            )
    return found


def _bounds(n: int, signs: Sequence[int], magnitudes: bool) -> Iterator[Bound]:
    for s, sign in enumerate(signs):
        yield from _submodular(n, s, not sign)
    if magnitudes:
        yield from (_correlation(n, s) for s, sign in enumerate(signs) if sign)
        for rule in sign_rules(n):
            a, b, c, d = relation(n, rule.detail)
            yield from _terms(n, rule.detail, signs[a], signs[b], signs[c], signs[d])


def contradiction(n: int, signs: Sequence[int], magnitudes: bool, deadline: Deadline) -> Rule | None:
    """A rule that these signs of the minors break. Without `magnitudes` it uses principal minors alone."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    bounds = list(_bounds(n, signs, magnitudes))
    last = (1 << n) + len(signs) * magnitudes
    cells = [(x, unknown, b) for b, bound in enumerate(bounds) for unknown, x in bound.form]
    for b, bound in enumerate(bounds):
        if bound.strict is not None and (bound.kind != "submodular" or signs[bound.detail]):
            cells.append((1, last, b))
    entries, rows, columns = zip(*cells, strict=True)
    found = linprog(
        [1 + len(bound.needs) for bound in bounds],  # a rule that needs few signs says more
        A_eq=coo_array((entries, (rows, columns)), (last + 1, len(bounds))),
        b_eq=[0] * last + [1],
        method="highs-ds",
        options={"time_limit": deadline.remaining, "presolve": False},
    )
    deadline.check()
    if found.status:
        return None
    used = [bound for bound, weight in zip(bounds, found.x, strict=True) if weight > 1e-9]
    if not (weights := _exact_weights(used)):
        return None
    unless = dict.fromkeys(-x for bound in used for x in bound.needs)
    strict = dict.fromkeys(bound.strict for bound in used if bound.strict is not None)
    clauses = [tuple(unless | dict.fromkeys(-x for x in more)) for more in ([()] if () in strict else strict)]
    return Rule("logarithms", list(zip(used, weights, strict=True)), clauses)


def _exact_weights(bounds: Sequence[Bound]) -> list[int] | None:
    """At a vertex of the linear program, the bounds in use have one linear relation."""
    sums = [Counter[int]() for _ in bounds]
    for total, bound in zip(sums, bounds, strict=True):
        for unknown, x in bound.form:
            total[unknown] += x
    kernel, nullity = fmpz_mat([[total[u] for total in sums] for u in set().union(*sums)]).nullspace()
    weights = [int(kernel[b, 0]) for b in range(len(bounds))]
    if nullity != 1 or min(weights) * max(weights) <= 0:
        return None
    return [abs(weight) // math.gcd(*weights) for weight in weights]
