"""Change the unknowns so that the hypotheses only say that each new unknown is positive.

A hypothesis that is linear in an unknown, with a positive coefficient, is solved for it. So the leading minors
of a matrix take the place of its diagonal. An unknown whose absolute value is bounded becomes a sign times that
value. The goal is then read from its coefficients, if need be after some squares are taken out.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import isqrt, prod

from exactpma.checker.rules import NIL, POSITIVE
from exactpma.formula.nodes import Node, const, div, in_order, mul, sub
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.bounds import DIRECTIONS, new_slack, read_coefficients
from exactpma.prover.branch import Identity, gap, term
from exactpma.prover.expansion import Poly, exponents, linear_combination, sum_of_terms
from exactpma.prover.programs import least_combination
from exactpma.prover.squares import by_squares
from exactpma.prover.steps import Step

_MAX_MINORS = 20  # of one order, whose differences are squared
_TERMS_A_ROUND = 100


def in_magnitudes(branch: Algebra, goal: Factor) -> None:
    """Where the hypotheses bound |x| and the goal holds x, write x as σ·|x|. Raises Closed, or changes nothing."""
    ring = branch.ring
    bounded = dict.fromkeys(ring.nodes[place] for fact in branch.facts() for place in fact.degrees)
    in_goal = [ring.nodes[place] for place in goal.degrees]
    absolutes = [node for node in bounded if node.op == "abs" and node.args[0] in in_goal]
    if len(absolutes) < 3 or branch.units or any(node.op != "var" for node in in_goal):
        return
    if not branch.first_time("magnitudes"):
        return
    trial = branch.copy()
    for k, absolute in enumerate(absolutes, 1):
        sign, unknown = trial.new_unknown(f"σ{k}"), absolute.args[0]
        trial.make_unit(sign, step := Step("name-sign", {"unknown": sign, "value": unknown}))
        trial.learn(difference := gap(absolute, mul(sign, unknown)), NIL, step, informative=False)
        trial.substitute(unknown, mul(sign, absolute), [term(1, sign, difference)], [step])
    _solve_hypotheses(trial)
    # The goal's sign may depend on the signs σ. A coefficient that is one product of them tells how.
    if whole := trial.unfactored(goal.node):
        groups = trial.by_units(whole.poly, list(trial.units)).values()
        unit = min(groups, key=len, default=[(1, ring.one)])[0][1]
        turned = mul(ring.node(unit), goal.node)
        trial.apply_rule(turned)
        poly, needs = trial.reduced(whole.poly * unit, whole.needs)
        read_coefficients(trial, [Factor(turned, poly, needs, ring.degrees(poly))])


def in_pivots(branch: Algebra, goal: Factor) -> None:
    """Solve the hypotheses, and try the goal in the new unknowns. Raises Closed, or changes nothing."""
    if branch.units or not branch.first_time("pivots", goal.node):
        return
    trial = branch.copy()
    if not _solve_hypotheses(trial):
        return
    trial.link(goal.node)
    trial.link_all()
    factors = [factor for factor, _ in trial.forms[goal.node] if len(factor.poly) > 1]
    read_coefficients(trial, factors)
    if trial.signs(goal.node) in DIRECTIONS:
        _take_out_squares(trial, goal.node, int(goal.poly.total_degree()))
    for factor in factors:
        if trial.signs(factor.node) in DIRECTIONS:
            by_squares(trial, factor, 0)


def _solve_hypotheses(branch: Algebra) -> bool:
    """Solve one inequality after another, the shortest first, each for an unknown that the earlier ones lack."""
    ring, taken, before = branch.ring, set[int](), len(branch.values)
    branch.saturate()
    hypotheses = [fact for fact in branch.facts() if branch.known[fact.node].time < branch.goal_time]
    for node, *_ in sorted(hypotheses, key=lambda fact: len(fact.poly)):
        branch.link(node)
        branch.propagate()
        for fact, _ in branch.forms.get(node, ()):
            if branch.signs(fact.node) in DIRECTIONS and len(fact.poly) > 1:
                free = (p for p, k in fact.degrees.items() if k == 1 and p < ring.given and p not in taken)
                any(_solve_for(branch, fact, place) for place in free)
                taken.update(fact.degrees)
            elif ring.nodes[min(fact.degrees)].op == "var" and branch.signs(fact.node) in DIRECTIONS:
                taken.update(fact.degrees)
    return len(branch.values) > before


def _solve_for(branch: Algebra, fact: Factor, place: int) -> bool:
    """Put a new unknown for an inequality's left side, if that grows with the unknown at this place."""
    ring, direction = branch.ring, DIRECTIONS[branch.signs(fact.node)]
    derivative = fact.poly.derivative(place) * direction
    if branch.sign_of(slope := ring.node(derivative)) != POSITIVE:
        return False
    new, difference = new_slack(branch, mul(const(direction), fact.node))
    rest = ring.gens[place] * derivative - fact.poly * direction
    value = div(ring.node(ring.gens[ring.place(new)] + rest), slope)
    needs = [*fact.needs, branch.known.get(slope)]
    branch.substitute(ring.nodes[place], value, [term(1, difference)], needs, times=slope)
    branch.unlinked[:] = [fact.node]  # the goal can wait: it grows with each substitution
    branch.link_all()
    return True


def _take_out_squares(branch: Algebra, goal: Node, degree: int) -> None:
    """Subtract multiples of (a - b)² for minors of half the goal's degree, to leave coefficients of one sign."""
    ring, direction = branch.ring, -DIRECTIONS[branch.signs(goal)]
    nodes = in_order([goal])
    outside = dict.fromkeys(arg for node in nodes if node.op != "det" for arg in node.args)
    minors = [n for n in outside if n.op in ("det", "var") and 2 * max(1, isqrt(len(n.args))) == degree]
    if not 2 <= len(minors) <= _MAX_MINORS:
        return
    roots = [sub(a, b) for a, b in combinations(minors, 2)]
    whole, squares = branch.quotient(goal), [branch.quotient(mul(root, root)) for root in roots]
    below = reduce(lambda a, b: a * b / a.gcd(b), (square.bottom for square in squares), whole.bottom)
    if branch.sign_of(ring.node(below)) != POSITIVE:
        return
    columns = [ring.times(square.top, below / square.bottom) for square in squares]
    if weights := _weights(branch, columns, ring.times(whole.top, below / whole.bottom) * direction):
        taken = [term(-weights[k], root, root) for k, root in enumerate(roots) if k in weights]
        remainder = sum_of_terms(terms := [term(direction, goal), *taken])
        branch.relate(Identity([term(-1, remainder), *terms], opaque=[goal, *roots]))
        branch.link(remainder)
        branch.link_all()
        read_coefficients(branch, [factor for factor, _ in branch.forms.get(remainder, ())])


def _weights(branch: Algebra, squares: Sequence[Poly], target: Poly) -> dict[int, Fraction] | None:
    """The multiples to subtract. Few terms constrain them, so a term joins the program once it goes wrong."""
    columns, wanted = [*map(branch.ring.sparse, squares)], branch.ring.sparse(target)
    signs = {monomial: _sign_of_monomial(branch, monomial) for monomial in set(wanted).union(*columns)}
    watched: list[int] = []
    weights: dict[int, Fraction] = {}
    while True:
        left = linear_combination([(Fraction(1), wanted), *((-w, columns[k]) for k, w in weights.items())])
        if not (wrong := [monomial for monomial, c in left.items() if c * signs[monomial] <= 0]):
            return weights
        watched += wrong[:: 1 + len(wrong) // _TERMS_A_ROUND]
        goal, *rows = ({m: column[m] for m in watched if m in column} for column in [wanted, *columns])
        found = least_combination([*rows, *({m: signs[m]} for m in watched if signs[m])], goal)
        if found is None:
            return None
        weights = {k: weight for k, weight in found.items() if k < len(columns)}


def _sign_of_monomial(branch: Algebra, monomial: int) -> int:
    """1 if it is known not to be negative, -1 if not to be positive, and otherwise 0."""
    odd = (branch.ring.nodes[place] for place, exponent in exponents(monomial) if exponent % 2)
    return prod(DIRECTIONS.get(branch.signs(node), 0) for node in odd)
