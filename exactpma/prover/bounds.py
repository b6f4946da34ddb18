"""Use the bounds on unknowns: put in slack variables, and read a polynomial's sign from its coefficients."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import lcm

import numpy as np
from flint import fmpq

from exactpma.checker.polynomials import WIDTH, Range, sign_on
from exactpma.checker.rules import ANY, AT_LEAST_0, AT_MOST_0, NEGATIVE, NIL, POSITIVE
from exactpma.formula.nodes import Node, add, const, div, mul, sub
from exactpma.numbers.rationals import from_flint, to_flint
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.branch import PIECEWISE, Identity, gap, term
from exactpma.prover.expansion import Poly, TooLarge
from exactpma.prover.splitting import PLAIN, QUICK, Splitter, Stuck
from exactpma.prover.steps import Step
from exactpma.runtime.budget import poll, time_left

DIRECTIONS = {POSITIVE: 1, AT_LEAST_0: 1, NEGATIVE: -1, AT_MOST_0: -1}
"""What to multiply an inequality by, for it to say that something is not negative."""


def constant_bounds(branch: Algebra, facts: Iterable[Factor]) -> dict[int, dict[str, Fraction]]:
    """The best `low` and `high` of each generator."""
    found = {place: {"low": Fraction(-1), "high": Fraction(1)} for place in branch.units}
    for fact in facts:
        direction = DIRECTIONS.get(branch.signs(fact.node))
        if direction and [*fact.degrees.values()] == [1] and (place := min(fact.degrees)) not in branch.units:
            slope = fact.poly.leading_coefficient()
            end = from_flint((branch.ring.gens[place] - fact.poly / slope).leading_coefficient())
            key, best = ("low", max) if slope * direction > 0 else ("high", min)
            found.setdefault(place, {})[key] = best(end, found.get(place, {}).get(key, end))
    return found


def by_coefficients(branch: Algebra, goals: Iterable[Factor]) -> None:
    """Narrow the sign of each goal whose coefficients share a sign within the bounds on its unknowns."""

    def is_suitable(goal: Factor) -> bool:  # of the others, cases on the units say more
        return branch.signs(goal.node) in DIRECTIONS or branch.units.keys().isdisjoint(goal.degrees)

    read_coefficients(branch, filter(is_suitable, {goal.node: goal for goal in goals}.values()))


def read_coefficients(branch: Algebra, goals: Iterable[Factor]) -> None:
    """`by_coefficients`, for every one of these goals."""
    ring, ends = branch.ring, constant_bounds(branch, branch.facts())
    for goal in goals:
        used = {place: ends[place] for place in goal.degrees if place in ends}
        tried = [(place, *pair) for place, bounds in used.items() for pair in bounds.items()]
        is_linear_in_one = goal.poly.total_degree() == len(goal.degrees) == 1
        if is_linear_in_one and len(tried) < 2 and branch.signs(goal.node) != ANY:
            continue  # it is the bound
        if any(place not in used and degree % 2 for place, degree in goal.degrees.items()):
            continue
        gaps = {(place, key): gap(ring.nodes[place], const(end)) for place, key, end in tried}
        for (place, key), node in gaps.items():
            if place in branch.units and branch.first_time("bounded", node):
                terms = [term(1, node, node), term(2 if key == "high" else -2, node)]
                branch.relate(Identity(terms, [branch.units[place]], informative=False, silent=True))
        signs = {at: branch.sign_of(node) for at, node in gaps.items()}
        if not branch.first_time("coefficients", goal.node, *tried, *signs.values(), len(branch.values)):
            continue
        if any(mask & (NEGATIVE if key == "low" else POSITIVE) for (_, key), mask in signs.items()):
            continue
        used = {p: b if len(b) < 2 or b["low"] < b["high"] else {"low": b["low"]} for p, b in used.items()}
        ranges = {}
        for place, b in used.items():
            is_open = [not signs.get((place, key), NIL) & NIL for key in ("low", "high")]
            ranges[place * WIDTH] = Range(b.get("low"), b.get("high"), *is_open)
        sparse = ring.sparse(goal.poly)
        scale = lcm(*(c.denominator for c in sparse.values()))
        mask = sign_on({monomial: int(c * scale) for monomial, c in sparse.items()}, ranges)
        if branch.signs(goal.node) & ~mask:
            bounds = [{"node": ring.nodes[place]} | dict(b) for place, b in used.items()]
            needs = [*goal.needs, *branch.quotient(goal.node).needs, *map(branch.known.get, gaps.values())]
            needs.append(branch.known.get(goal.node))
            fields = {
                "node": goal.node,
                "bounds": bounds,
                "found": mask,
                "squares": used.keys() < goal.degrees.keys(),
            }
            step = Step("coefficients", fields, needs, goal.node, mask & branch.signs(goal.node))
            branch.record(step, informative=True, time=branch.literals.get(goal.node, 0))
        if branch.signs(goal.node) == NIL and len(sparse) < 50:  # then terms of one sign are each zero
            branch.relate(Identity([term(-1, goal.node), *ring.terms(sparse)], goal.needs))
        branch.propagate()


def _put_in_slack(
    splitter: Splitter, branch: Algebra, goal: Node, growth: dict[int, int] | None, effort: int
) -> bool:
    """Replace unknowns of the goal by their distances from bounds that hold other unknowns.

    An unknown with two bounds becomes its place between them. But with `growth`, which gathers the sign of
    the goal's slope in each unknown, only the bound is used towards which the goal gets tighter.

    To expand the goal again is costly, so this goes on until it meets a bound that it has itself changed.
    """
    ring, poly = branch.ring, branch.quotient(goal).top
    goal_factors = {factor.node for factor, _ in branch.forms.get(goal, ())}
    facts = [f for f in branch.facts() if f.node not in goal_factors and branch.signs(f.node) in DIRECTIONS]
    # A bound on |x| has given bounds on x. To bring |x| into the goal would only force its cases.
    pieces = {p for p, node in enumerate(ring.nodes) if node.op in PIECEWISE}.difference(ring.degrees(poly))
    facts = [fact for fact in facts if pieces.isdisjoint(fact.degrees)]
    places = [place for place in ring.degrees(poly) if place < ring.given and place not in branch.units]
    busy = {place: sum(place in f.degrees and len(f.degrees) > 1 for f in facts) for place in places}
    replaced = set[int]()
    for place in sorted(filter(busy.get, places), key=lambda p: (ring.nodes[p].op != "var", busy[p])):
        if any(place in fact.degrees and not replaced.isdisjoint(fact.degrees) for fact in facts):
            break
        sides = _ends(branch, facts, place)
        if len(sides) > 1 and growth is not None:
            if place not in growth and (centre := _centre(branch, facts)):
                slack = poly * -DIRECTIONS.get(branch.signs(goal), -1)
                slopes = {p: slack.derivative(p)(*centre) for p in places}
                growth |= {p: (slope > 0) - (slope < 0) for p, slope in slopes.items()}
            sides = {side: end for side, end in sides.items() if side * growth.get(place, 0) >= 0}
        if all(end.is_constant() for end in sides.values()):
            continue
        if len(sides) == 1:
            ((side, end),) = sides.items()
            _rename(branch, ring.nodes[place], ring.node(end), const(side))
        else:
            # Between opposite bounds it is measured from 0, so that the goal gains no terms.
            start = sides[1] if sides[1] != -sides[-1] else 0 * ring.one
            width = ring.node(sides[-1] - start)
            if branch.signs(width) != POSITIVE and branch.sign_of(width) != POSITIVE:
                _separate_bounds(splitter, branch, width, effort)
                return True
            _rename(branch, ring.nodes[place], ring.node(start), width)
        replaced.add(place)
    branch.saturate()
    return bool(replaced)


def _ends(branch: Algebra, facts: Iterable[Factor], place: int) -> dict[int, Poly]:
    """A lower bound under 1 and an upper bound under -1: the longest, among those with no slack variable."""
    ring, ends = branch.ring, dict[int, list[Poly]]()
    for fact in facts:
        if fact.degrees.get(place) == 1 and (slope := fact.poly.derivative(place)).is_constant():
            side = DIRECTIONS[branch.signs(fact.node)] * (1 if slope.leading_coefficient() > 0 else -1)
            ends.setdefault(side, []).append(ring.gens[place] - fact.poly / slope)

    def merit(end: Poly) -> tuple[int, ...]:
        return max(ring.degrees(end), default=0) < ring.given, not end.is_constant(), len(end)

    return {side: max(found, key=merit) for side, found in ends.items()}


def _separate_bounds(splitter: Splitter, branch: Algebra, width: Node, effort: int) -> None:
    """Rule out the case in which two bounds meet, so that their distance is positive. Raises Stuck."""
    if effort == QUICK or not branch.first_time("narrow", width):
        raise Stuck
    splitter.ruled_out(branch, width, NEGATIVE)
    splitter.split(branch, (width, AT_MOST_0), PLAIN)
    branch.saturate()


def new_slack(branch: Algebra, value: Node) -> tuple[Node, Node]:
    """A new unknown for this value, and their difference, which is known to be zero."""
    slack_count = sum(name.startswith("s") for name in branch.new_names)
    new = branch.new_unknown(f"s{slack_count + 1}")
    difference = gap(new, value)
    branch.record(Step("name", {"unknown": new, "value": value}, (), difference, NIL), informative=False)
    return new, difference


def _rename(branch: Algebra, node: Node, start: Node, scale: Node) -> None:
    """Replace an unknown by start + scale·s, for a new unknown s."""
    value = sub(start, node) if scale is const(-1) else div(sub(node, start), scale)
    new, difference = new_slack(branch, value)
    replacement = add(start, mul(scale, new))
    branch.substitute(node, replacement, [term(1, scale, difference)], [branch.known.get(scale)])


def _centre(branch: Algebra, facts: Iterable[Factor]) -> list[fmpq] | None:
    """A point deep inside the linear inequalities, which only steers a choice."""
    linear = [f.poly * DIRECTIONS[branch.signs(f.node)] for f in facts if f.poly.total_degree() == 1]
    forms = frozenset(tuple(branch.ring.sparse(poly).items()) for poly in linear)
    return _centre_of(forms, len(branch.ring.gens)) if forms else None


@lru_cache(maxsize=64)  # the parts of a conjunction have the same hypotheses
def _centre_of(forms: frozenset[tuple[tuple[int, Fraction], ...]], size: int) -> list[fmpq] | None:
    from scipy.optimize import linprog

    rows, right = [], []
    for form in sorted(forms):
        row = np.zeros(size + 1)
        for monomial, c in form:
            row[monomial.bit_length() // WIDTH if monomial else size] = c
        rows.append([*-row[:size], np.linalg.norm(row[:size])])
        right.append(row[size])
    found = linprog([0] * size + [-1], rows, right, bounds=(-4, 4), options={"time_limit": time_left()})
    poll()  # an answer that was cut short is not kept
    if found.status:
        return None
    matrix, point = np.array(rows)[:, :size], found.x[:size]
    for _ in range(3):  # move each coordinate to the middle of its range
        for k in np.flatnonzero(matrix.any(0)):
            with np.errstate(all="ignore"):
                reach = (right - matrix @ point) / matrix[:, k]
            point[k] += (
                min(reach[matrix[:, k] > 0], default=2) + max(reach[matrix[:, k] < 0], default=-2)
            ) / 2
    return [to_flint(Fraction(x).limit_denominator(1000)) for x in point]


def with_slack(splitter: Splitter, branch: Algebra, goal: Node, effort: int) -> None:
    """Read the goal's coefficients after putting in slack variables. The branch itself stays as it is."""
    for one_sided in (True, False):
        if not branch.first_time("slack", goal, one_sided, len(branch.values), len(splitter.path)):
            return
        trial, growth = branch.copy(), dict[int, int]() if one_sided else None
        with splitter.trying():
            with suppress(TooLarge):
                while _put_in_slack(splitter, trial, goal, growth, effort):
                    pass
                if len(trial.values) > len(branch.values):
                    by_coefficients(trial, trial.factors(trial.goal_time))
            raise Stuck
