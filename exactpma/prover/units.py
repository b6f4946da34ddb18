"""Methods for *units*: the unknowns whose square is 1, such as the signs of a signed kernel.

First, two-way choices are written with units. Equations between products of units are then linear over GF(2),
so their cases need no polynomials. A *parity* is a factor a·(p ± q), where p and q are products of units, and
a product of parities that is zero is a clause. The cases are searched on bit masks, and only those that the
contradiction uses become steps. Last, a polynomial in units and other unknowns is taken term by term.
"""

import operator
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import count
from math import prod
from typing import NamedTuple, NoReturn

from exactpma.checker.rules import NIL, NONZERO
from exactpma.formula.nodes import ONE, Node, const, mul, neg, operands, power, select
from exactpma.numbers.rationals import from_flint
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.branch import Identity, gap, term
from exactpma.prover.expansion import sum_of_terms
from exactpma.prover.splitting import Splitter, Stuck, generators_of
from exactpma.prover.steps import Step
from exactpma.runtime.budget import poll

_LEAST_CHOICES = 3  # fewer two-way choices are quicker to go through one by one
_MAX_SPLITS = 20_000
_MOST_WAITING = 40


def name_signs(branch: Algebra) -> None:
    """Write |a| as σ·a with σ = ±1. Then the cases are those of the few products of signs that matter."""
    nodes = dict.fromkeys(
        branch.ring.nodes[place] for form in branch.forms.values() for f, _ in form for place in f.degrees
    )
    absolutes = [node for node in nodes if node.op == "abs"]
    if len(absolutes) < _LEAST_CHOICES or not branch.first_time("signs named"):
        return
    for k, node in enumerate(absolutes, 1):
        sign = branch.new_unknown(f"σ{k}")
        branch.make_unit(sign, step := Step("name-sign", {"unknown": sign, "value": node.args[0]}))
        branch.learn(gap(node, mul(sign, node.args[0])), NIL, step, time=0)


def merge_opposites(splitter: Splitter, branch: Algebra, goals: list[Factor]) -> None:
    """Likewise write "a = b, or else a = -b" as a = σ·b."""
    near, found = {place for goal in goals for place in goal.degrees}, []
    for node in branch.open:
        options = operands(node, "or") if node.op == "or" else []
        if len(options) == 2 and near & generators_of(branch, node):
            first, second = (
                [part.args[::way] for part in operands(option, "and") if part.op == "eq" for way in (1, -1)]
                for option in options
            )
            if pairs := [(a, b) for a, b in first if (a, neg(b)) in second and b.op != "const"]:
                found.append((node, select(options[0], ONE, const(-1)), pairs))
    for node, sign, pairs in found if len(found) >= _LEAST_CHOICES else ():
        if branch.first_time("merged", node):
            generators = {*generators_of(branch, node), branch.ring.place(sign)}
            locally = partial(splitter.refute_within, generators, [node])
            if splitter.ruled_out(branch, gap(power(sign, 2), ONE), NONZERO, locally):
                branch.make_unit(sign)
            gaps = [gap(a, mul(sign, b)) for a, b in pairs]
            if all([splitter.ruled_out(branch, difference, NONZERO, locally) for difference in gaps]):  # noqa: C419
                branch.open.remove(node)


class Parity(NamedTuple):
    """The node expands to scale·q·(m - value). The products `q` and `m` have a bit for each unit."""

    node: Node
    needs: frozenset[Step]
    scale: Fraction
    q: int
    m: int
    value: int


class _Option(NamedTuple):
    """That a parity is zero, or not. After the splits in `uses`, this says that `rest` equals `value`."""

    parity: Parity
    zero: bool
    rest: int
    value: int
    uses: int = 0


class _Split(NamedTuple):
    parity: Parity
    depth: int
    zero: "_Cases"
    nonzero: "_Cases"


_Clause = list[_Option]
_Cases = _Split | _Clause
"""A tree whose leaves are the clauses that fail there."""


def parity_of(branch: Algebra, factor: Factor) -> Parity | None:
    if len(factor.poly) != 2 or not factor.degrees.keys() <= branch.units.keys():
        return None
    (p, a), (q, b) = (
        (sum(1 << place for place in factor.degrees if monomial[place] % 2), from_flint(c))
        for monomial, c in factor.poly.terms()
    )
    return Parity(factor.node, factor.needs, a, q, p ^ q, int(-b / a)) if abs(a) == abs(b) else None


def by_parities(splitter: Splitter, branch: Algebra) -> None:
    """Close the case if its clauses have no solution."""
    if branch.units and (found := _refutation(list(_clauses(branch)), 0, count())):
        with splitter.trying():
            _follow(splitter, found[0], {}, branch)


def _clauses(branch: Algebra) -> Iterator[_Clause]:
    parities = {factor.node: p for factor in branch.factors() if (p := parity_of(branch, factor))}
    for node, p in parities.items():
        if (zero := branch.signs(node) == NIL) or not branch.signs(node) & NIL:
            yield [_Option(p, zero, p.m, p.value if zero else -p.value)]
    for node in branch.literals if parities else ():
        if branch.signs(node) == NIL:
            factors = [
                parities.get(f.node) for f, _ in branch.forms.get(node, ()) if branch.signs(f.node) & NIL
            ]
            if len(factors) > 1 and all(factors):
                yield [_Option(p, True, p.m, p.value) for p in filter(None, factors)]


def _refutation(clauses: Sequence[_Clause], depth: int, splits: Iterator[int]) -> tuple[_Cases, int] | None:
    """The cases, and the earlier splits that they use."""
    poll()
    clauses = [clause for clause in clauses if all(option.rest or option.value < 0 for option in clause)]
    if not clauses or next(splits) > _MAX_SPLITS:
        return None
    choices = [[option for option in clause if option.rest] for clause in clauses]
    if not (fewest := min(map(len, choices))):
        false = (clause for clause, left in zip(clauses, choices, strict=True) if not left)
        uses = ((clause, reduce(int.__or__, (option.uses for option in clause))) for clause in false)
        return min(uses, key=lambda pair: pair[1])
    often = Counter(option.rest for left in choices for option in left)
    candidates = (option for left in choices if len(left) == fewest for option in left)
    chosen = max(candidates, key=lambda option: often[option.rest])
    sides, used = {}, 0
    for true in (False, True):
        found = _refutation(_given(clauses, chosen, true, depth), depth + 1, splits)
        if found is None or not found[1] >> depth & 1:
            return found
        sides[true == chosen.zero], used = found[0], used | found[1] ^ 1 << depth
    return _Split(chosen.parity, depth, sides[True], sides[False]), used


def _given(clauses: Sequence[_Clause], chosen: _Option, true: bool, depth: int) -> list[_Clause]:
    """One step of Gaussian elimination."""
    _, _, rest, value, uses = chosen
    pivot, value, uses = rest & -rest, value if true else -value, uses | 1 << depth
    return [
        [
            _Option(o.parity, o.zero, o.rest ^ rest, o.value * value, o.uses ^ uses) if o.rest & pivot else o
            for o in clause
        ]
        for clause in clauses
    ]


def _follow(splitter: Splitter, cases: _Cases, zeros: Mapping[int, Parity], branch: Algebra) -> NoReturn:
    """`zeros` has, by the depth of each split so far, a parity that is zero on this side of it."""
    while isinstance(cases, _Split):
        parity, depth = cases[:2]
        if branch.signs(parity.node) != NIL:
            other = partial(_follow, splitter, cases.nonzero, {**zeros, depth: _opposite(branch, parity)})
            if not branch.signs(parity.node) & NIL:
                other(branch)
            step = splitter.excluded(branch, (parity.node, NONZERO), other, "hypothesis")
            branch.learn(step.node, step.mask, step, informative=False)
        cases, zeros = cases.zero, {**zeros, depth: parity}
    for option in cases:
        branch.propagate()
        if branch.signs(option.parity.node) & (NIL if option.zero else NONZERO):
            _multiply(branch, option.parity, [p for depth, p in zeros.items() if option.uses >> depth & 1])
    branch.propagate()
    raise Stuck


def _units(branch: Algebra, product: int) -> list[Node]:
    return [branch.ring.nodes[place] for place in branch.units if product >> place & 1]


def _needs(branch: Algebra, parities: Sequence[Parity]) -> frozenset[Step]:
    places = reduce(int.__or__, (p.m | p.q for p in parities))
    unit_steps = (step for place, step in branch.units.items() if places >> place & 1)
    return frozenset(unit_steps).union(*(p.needs for p in parities))


def _opposite(branch: Algebra, p: Parity) -> Parity:
    """The parity that is zero where this one is not."""
    first, second = _units(branch, p.q ^ p.m), _units(branch, p.q)
    node = sum_of_terms([term(p.scale, *first), term(p.scale * p.value, *second)])
    branch.relate(Identity([term(1, p.node, node)], _needs(branch, [p]), informative=False, silent=True))
    return p._replace(node=node, needs=frozenset(), value=-p.value)


def _multiply(branch: Algebra, target: Parity, zeros: Sequence[Parity]) -> None:
    """The target's m is the product of theirs, so its value is the product of their values."""
    terms, value, rest = [term(1 / target.scale, target.node, *_units(branch, target.q))], 1, target.m
    for p in zeros:
        rest ^= p.m
        terms.append(term(-value / p.scale, p.node, *_units(branch, p.q ^ rest)))
        value *= p.value
    branch.deduce(Identity([*terms, term(target.value - value)], _needs(branch, [target, *zeros])))


def term_by_term(splitter: Splitter, branch: Algebra, goal: Factor) -> None:
    """Each coefficient that is shown to be zero stays known, and serves those with more units."""
    places = [place for place in goal.degrees if place in branch.units]
    if not places or branch.signs(goal.node) == NIL or not branch.first_time("termwise", goal.node):
        return
    ring, parts = branch.ring, []
    for exponents, group in branch.by_units(goal.poly, places).items():
        monomial = prod((ring.gens[place] ** k for place, k in exponents if k), start=ring.one)
        parts.append((monomial, reduce(operator.add, (c * unit for c, unit in group))))
    if len(parts) < 2 or any(len(coefficient) < 2 for _, coefficient in parts):
        return
    parts.sort(key=lambda part: len(ring.degrees(part[1])))
    pending, waiting = deque(ring.node(coefficient) for _, coefficient in parts), list[Node]()
    while pending:
        if _vanishes(splitter, branch, node := pending.popleft()):
            if not pending:  # a later coefficient may be the lemma that an earlier one lacked
                pending, waiting = deque(waiting), []
        elif len(waiting) == _MOST_WAITING or len(pending) in (0, len(parts) - 1):
            return
        else:
            waiting.append(node)
    terms = (term(-1, ring.node(coefficient), ring.node(monomial)) for monomial, coefficient in parts)
    branch.deduce(Identity([term(1, goal.node), *terms], goal.needs))


def _vanishes(splitter: Splitter, branch: Algebra, coefficient: Node) -> bool:
    if branch.sign_of(coefficient) == NIL:
        return True
    factors = [factor for factor, _ in branch.forms.get(coefficient, ()) if len(factor.poly) > 1]
    if not factors or not all(parity_of(branch, factor) for factor in factors):
        return False
    units = {place for factor in factors for place in factor.degrees}
    return splitter.ruled_out(branch, coefficient, NONZERO, partial(_refute, splitter, units))


def _refute(splitter: Splitter, units: set[int], branch: Algebra) -> NoReturn:
    """By the clauses alone, or else within the smallest equation that holds these units."""
    branch.propagate()
    by_parities(splitter, branch)
    equations = [
        fact
        for fact in branch.facts()
        if branch.signs(fact.node) == NIL and units <= fact.degrees.keys() and len(fact.poly) > 2
    ]
    if not equations:
        raise Stuck
    smallest = min(equations, key=lambda fact: (len(fact.degrees), len(fact.poly)))
    splitter.refute_within(set(smallest.degrees), [], branch)
