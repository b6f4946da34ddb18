"""Change the unknowns so that the hypotheses only say that each new unknown is positive.

A hypothesis that is linear in an unknown, with a positive coefficient, is solved for it. So the leading
minors of a matrix take the place of its diagonal. An unknown whose absolute value is bounded becomes a sign
times that value. The goal is then read from its coefficients, or written as a sum of squares. Each method
works on a copy of the case, so it closes the case or changes nothing.
"""

from exactpma.checker.rules import NIL, POSITIVE
from exactpma.formula.nodes import const, div, mul
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.bounds import DIRECTIONS, new_slack, read_coefficients
from exactpma.prover.branch import gap, term
from exactpma.prover.squares import by_squares
from exactpma.prover.steps import Step


def in_magnitudes(branch: Algebra, goal: Factor) -> None:
    """Where the hypotheses bound |x| and the goal holds x, write x as σ·|x|."""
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
    """Solve the hypotheses, and try the goal in the new unknowns."""
    if branch.units or not branch.first_time("pivots", goal.node):
        return
    trial = branch.copy()
    if not _solve_hypotheses(trial):
        return
    trial.link(goal.node)
    trial.link_all()
    factors = [factor for factor, _ in trial.forms[goal.node] if len(factor.poly) > 1]
    read_coefficients(trial, factors)
    for factor in factors:
        if trial.signs(factor.node) in DIRECTIONS:
            by_squares(trial, factor, 0)


def _solve_hypotheses(branch: Algebra) -> bool:
    """Solve the inequalities, the shortest first, each for an unknown that the earlier ones lack."""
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
    branch.substitute(ring.nodes[place], value, [term(1, difference)], needs, scale=slope)
    branch.unlinked[:] = [fact.node]  # the goal can wait: it grows with each substitution
    branch.link_all()
    return True
