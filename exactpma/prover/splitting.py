"""Where to split a case in two, and how to rule out one side and go on in the other.

A split is a node and some of its signs. What closes a case is left to the methods, in search.py.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import combinations
from typing import Literal, NoReturn

from exactpma.checker.limits import MAX_CASES
from exactpma.checker.rules import (
    ANY,
    AT_LEAST_0,
    AT_MOST_0,
    NEGATIVE,
    NIL,
    NONZERO,
    POSITIVE,
    SIGN_NAMES,
    times,
)
from exactpma.formula.nodes import LOGIC, Node, in_order, operands
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.branch import PIECEWISE, PRODUCTS, Identity, Rule, as_product, term
from exactpma.prover.expansion import TooLarge, Undefined
from exactpma.prover.steps import Closed, Step, used_since

Split = tuple[Node, int]
_SINGLE = (NEGATIVE, NIL, POSITIVE)
QUICK, PLAIN, FULL = range(3)
"""How hard to try: with no cases; with no semidefinite program; with everything."""

Role = Literal["goal", "part of the goal", "hypothesis"]
"""What an assumption is. The methods aim at the goal, and a new goal makes a hypothesis of the old one."""

Method = Callable[[Algebra], NoReturn]
"""One method, in place of the portfolio at some effort. It raises Closed, or else Stuck."""

_SIGN_TEXTS = {mask: name for name, mask in SIGN_NAMES.items()}
_MAX_KEPT = 200  # proved equations that later parts may use


def undecided_part(branch: Algebra, node: Node) -> Split | None:
    """A part of an open condition whose truth is not known, unless the condition needs no more cases."""
    if node.op == "iff":
        return (node.args[0], POSITIVE) if branch.signs(node.args[0]) == AT_LEAST_0 else None
    parts, enough = operands(node, node.op), branch.signs(node)
    if any(branch.signs(part) == enough for part in parts):
        return None
    return next(((part, enough) for part in parts if branch.signs(part) == AT_LEAST_0), None)


def opened_by_goal(branch: Algebra) -> list[Node]:
    """The latest first."""
    return [node for node in reversed(branch.open) if branch.conditions[node] >= branch.goal_time]


def within_goal(branch: Algebra) -> Split | None:
    """The cases of the goal's own logic, and then whether a divisor is zero."""
    parts = (undecided_part(branch, node) for node in opened_by_goal(branch))
    divisors = (
        node for node in branch.undefined.values() if branch.signs(node) in (ANY, AT_LEAST_0, AT_MOST_0)
    )
    return next(filter(None, parts), None) or next(((node, NIL) for node in divisors), None)


def _term_count(branch: Algebra, part: Node) -> int:
    """How hard an equation looks: its number of terms."""
    part = part.args[0] if part.op == "not" else part
    if part.op != "eq":
        return 0
    with suppress(TooLarge, Undefined):
        return sum(len(branch.quotient(leaf).top) for side in part.args for leaf in as_product(side)[1])
    return 1 << 30


def on_pieces(branch: Algebra, facts: list[Factor]) -> Split | None:
    """Which of its arguments a minimum, a maximum, an absolute value or a choice is."""
    for place in dict.fromkeys(place for fact in facts for place in fact.degrees):
        if (node := branch.ring.nodes[place]).op in PIECEWISE:
            which = node.args[0] if node.op in ("if", "abs") else Rule(node).nodes[-2]
            mask = {"if": POSITIVE, "abs": NEGATIVE}.get(node.op, NIL)
            if branch.signs(which) & mask and branch.signs(which) & ~mask:
                return which, mask
    return None


def on_units(branch: Algebra, fact: Factor, alike: bool) -> Split | None:
    """Whether two products of units are equal: with `alike`, two that multiply the same monomial."""
    if not (places := [place for place in fact.degrees if place in branch.units]):
        return None
    groups = [[unit for _, unit in terms] for terms in branch.by_units(fact.poly, places).values()]
    pairs = (
        pair
        for units in (groups if alike else [[units[0] for units in groups]])
        for pair in combinations(units[:4], 2)
    )
    for first, second in pairs:
        if first != second:
            ratio = branch.reduced(first * second, frozenset())[0]
            equal, opposite = (branch.ring.node(ratio + k) for k in (-1, 1))
            if branch.first_time("opposite", equal):
                needs = [branch.units[place] for place in branch.ring.degrees(ratio)]
                branch.relate(Identity([term(1, equal, opposite)], needs))
            if branch.sign_of(equal) & NIL and branch.signs(equal) != NIL:
                return equal, NIL
    return None


def shared_by_parts(branch: Algebra, parts: list[Node]) -> Split | None:
    """A split on units for a conjunction of `≠`. Each part would need the same ones, so they come first."""
    gaps = [Rule(part.args[0]).nodes[1] for part in parts if branch.signs(part) != POSITIVE]
    factors = [f for node in gaps for leaf in as_product(node)[1] for f, _ in branch.forms.get(leaf, ())]
    near = {place for factor in factors for place in factor.degrees}.union(branch.units)
    factors += [
        fact for fact in branch.facts() if branch.signs(fact.node) == NONZERO and near >= {*fact.degrees}
    ]
    splits = (on_units(branch, factor, alike=False) for factor in factors if len(factor.poly) > 1)
    return next(filter(None, splits), None)


def on_factors(branch: Algebra, literal: Node) -> Split | None:
    """The sign of a factor, when the literal says more than the signs of its factors do."""
    leaves = as_product(literal)[1]
    forms = [(leaf, {factor.node: k for factor, k in branch.forms.get(leaf, ())}) for leaf in leaves]
    for node, powers in [(literal, leaves), *forms]:
        mask, possible = branch.signs(node), POSITIVE
        for part, k in powers.items():
            possible = times(possible, branch.signs(part), abs(k))
        if mask == ANY or len(powers) < 2 or possible in (mask, times(mask, NEGATIVE)) or possible in _SINGLE:
            continue
        for part, k in powers.items():
            if branch.signs(part) & NIL and mask & NIL:
                return part, NIL
            if branch.signs(part) == NONZERO and k % 2 and mask not in (NIL, NONZERO):
                return part, POSITIVE
    return None


def generators_of(branch: Algebra, node: Node) -> set[int]:
    """The generators that a node now depends on."""
    stack, seen, places = [node], set(), set[int]()
    while stack:
        if (top := stack.pop()) not in seen:
            seen.add(top)
            if top in branch.forms:
                places.update(*(factor.degrees for factor, _ in branch.forms[top]))
            elif top.op == "var":
                places.add(branch.ring.place(top))
            else:
                stack += top.args
    return places


def among_hypotheses(branch: Algebra, goals: list[Factor]) -> tuple[Split | None, bool]:
    """Of the splits that the case offers, the nearest to the goals, and whether it is sure to simplify."""
    # A lower rank is tried first: equations, then open conditions, then units, then signs of factors.
    wanted = {goal.node for goal in goals}
    near = {place for goal in goals for place in goal.degrees}
    found: list[tuple[tuple[int, ...], Node | Factor, bool]] = []

    def distance(places: set[int], rank: int, size: int) -> tuple[int, ...]:
        plain = places.difference(branch.units)
        return bool(near) and not places & near, rank > 5 or bool(plain - near), rank, size

    found += [(distance(generators_of(branch, node), 1, 0), node, False) for node in reversed(branch.open)]
    for fact in branch.facts() if branch.units else ():
        if len(fact.poly) > 1 and not branch.units.keys().isdisjoint(fact.degrees):
            rank = 2 if fact.node in wanted else 4
            if branch.signs(fact.node) == NIL:
                rank = 0
            found += [
                (distance(set(fact.degrees), rank + (not alike), len(fact.poly)), fact, alike)
                for alike in (True, False)
            ]
    for node, time in branch.literals.items():
        has_factors = len(branch.forms[node]) > 1 if node in branch.forms else node.op in PRODUCTS
        if has_factors and node.op != "var":
            rank = 6 if time >= branch.goal_time else 7
            if branch.signs(node) == NIL:
                rank = 0
            found.append((distance(generators_of(branch, node), rank, 0), node, False))
    for (far, _, rank, _), source, alike in sorted(found, key=lambda entry: entry[0]):
        if isinstance(source, Factor):
            split = on_units(branch, source, alike)
        else:
            split = undecided_part(branch, source) if source.op in LOGIC else on_factors(branch, source)
        if split:
            return split, rank < 2 and not far
    return None, False


class Stuck(Exception):
    """No method closes this case."""


class Splitter:
    """Proof by cases. The subclass in search.py supplies `refute`."""

    def __init__(self) -> None:
        self.path: list[Split] = []
        """The assumptions of the case in hand, and so of the one that is left when the search stops."""

    def refute(self, branch: Algebra, effort: int) -> NoReturn:
        """Raise Closed, or else Stuck."""
        raise NotImplementedError

    @contextmanager
    def trying(self) -> Iterator[None]:
        """For an attempt whose failure costs nothing but time."""
        depth = len(self.path)
        try:
            yield
        except Stuck:
            del self.path[depth:]

    def excluded(self, branch: Algebra, split: Split, effort: int | Method, role: Role) -> Step:
        """The step that rules out a case."""
        (node, mask), inner, assumed, depth = split, branch.copy(), Step("given", {}), len(self.path)
        self.path.append(split)
        if depth >= MAX_CASES - 1:
            raise Stuck
        inner.goal_time = assumed.time if role == "goal" else inner.goal_time
        try:
            inner.learn(node, mask, assumed, time=0 if role == "hypothesis" else None)
            self.refute(inner, effort) if isinstance(effort, int) else effort(inner)
        except Closed as closed:
            del self.path[depth:]
            steps, needs = used_since(closed.step, assumed.time)
            if assumed not in needs:  # the other case closes by the same steps
                raise
        needs.remove(assumed)
        fields = {"node": node, "sign": _SIGN_TEXTS[mask], "steps": steps}
        return Step("case", fields, needs, node, ANY ^ mask)

    def refute_within(self, places: set[int], choices: list[Node], branch: Algebra) -> NoReturn:
        """From these open conditions, and the facts about these generators alone."""
        branch.confine(places, choices)
        self.refute(branch, PLAIN)

    def split(
        self, branch: Algebra, split: Split | None, effort: int | Method, role: Role = "hypothesis"
    ) -> bool:
        """Leave the branch in the other case. False if there is no split."""
        if split is None:
            return False
        step = self.excluded(branch, split, effort, role)
        self.path += [] if role == "goal" else [(step.node, step.mask)]
        branch.learn(step.node, step.mask, step, time=None if role == "part of the goal" else 0)
        branch.propagate()
        return True

    def ruled_out(self, branch: Algebra, node: Node, mask: int, effort: int | Method = QUICK) -> bool:
        """Show, if that can be done, that a node has none of these signs."""
        if branch.sign_of(node) & mask and branch.signs(node) & ~mask:
            with self.trying():
                self.split(branch, (node, mask), effort, "goal")
        return not branch.signs(node) & mask

    def each_part(self, branch: Algebra, node: Node, effort: int, between: Callable[[Node], None]) -> None:
        """Prove each part of a conjunction that was assumed false. `between` is given the longest one."""
        branch.open.remove(node)
        parts, proved = [part for part in operands(node, "and") if branch.signs(part) != POSITIVE], []
        parts.sort(key=partial(_term_count, branch))
        for part in parts:
            if branch.signs(part) == NIL:  # it is the last, and so the one that fails
                branch.goal_time = branch.learn(part, NIL, branch.known[part]).time
                for side in Rule(part.args[0] if part.op == "not" else part).nodes[1:]:
                    if side in branch.known:
                        branch.record(branch.known[side], True, branch.goal_time)
                return
            if branch.signs(part) != POSITIVE:
                step = self.excluded(branch, (part, NIL), effort, "goal")
                # An equation makes the larger parts simpler, and neither it nor its denial brings cases.
                if (part.args[0] if part.op == "not" else part).op == "eq" and len(parts) < _MAX_KEPT:
                    branch.learn(part, POSITIVE, step, time=0)
                    branch.saturate()
                    between(parts[-1])
                else:
                    proved.append(step)
        for step in proved:
            branch.learn(step.node, POSITIVE, step, informative=False)
        for link in in_order([node], set(operands(node, "and"))):
            branch.apply_rule(link)
        branch.propagate()
