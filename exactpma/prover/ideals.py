"""Use equations that cannot be solved outright: divide by them, keeping the cofactors."""

from dataclasses import dataclass, field
from itertools import combinations

from exactpma.checker.rules import NIL
from exactpma.formula.nodes import Node, div
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.branch import Identity, term
from exactpma.prover.expansion import Poly, TooLarge
from exactpma.runtime.budget import poll

_MAX_TERMS, _MAX_PAIRS = 20_000, 60


@dataclass
class _Combination:
    """A polynomial that is either a fact, or a sum of multiples of earlier combinations."""

    poly: Poly
    fact: Factor | None = None
    parts: list[tuple[Poly, "_Combination"]] = field(default_factory=list)

    def related(self, branch: Algebra, informative: bool = False) -> Factor:
        """Give it a node, whose sign follows from those of its parts. Most are never needed."""
        if self.fact is None:
            ring, parts = branch.ring, [(weight, part.related(branch)) for weight, part in self.parts]
            self.fact = Factor(ring.node(self.poly), self.poly, frozenset(), {})
            terms = [term(1, ring.node(weight), part.node) for weight, part in parts]
            needs = [step for _, part in parts for step in part.needs]
            branch.relate(Identity([*terms, term(-1, self.fact.node)], needs, informative=informative))
        return self.fact


def equations(branch: Algebra) -> list[Factor]:
    """The factors that are zero, and the literals that are zero through no known factor."""
    found = {fact.node: fact for fact in branch.facts() if branch.signs(fact.node) == NIL}
    for node in branch.literals:
        form = branch.forms.get(node) if branch.signs(node) == NIL else None
        if form and not any(f.node in found for f, _ in form) and (unfactored := branch.unfactored(node)):
            found[node] = unfactored
    return list(found.values())


def _as_first_stated(branch: Algebra, facts: list[Factor]) -> list[Factor]:
    """Turning a factor by units moves its leading term, so division takes the literal that it came from."""
    first: dict[Node, Node] = {}
    for node in branch.literals if branch.units else ():
        form = [(f, k) for f, k in branch.forms.get(node, ()) if not f.degrees.keys() <= branch.units.keys()]
        if len(form) == 1 and form[0][1] == 1:
            first.setdefault(form[0][0].node, node)
    return [(fact.node in first and branch.unfactored(first[fact.node])) or fact for fact in facts]


def _remainder(start: list[tuple[Poly, _Combination]], basis: list[_Combination]) -> _Combination:
    """The sum of these multiples, divided by the basis."""
    poly, cofactors = sum(weight * part.poly for weight, part in start), dict[int, Poly]()
    changed = True
    while changed and poly:
        changed = False
        for k, divisor in enumerate(basis):
            poll()
            cofactor, poly = divmod(poly, divisor.poly)
            if cofactor:
                cofactors[k], changed = cofactors.get(k, 0) - cofactor, True
            if len(poly) > _MAX_TERMS:
                raise TooLarge
    parts = [*start, *((cofactor, basis[k]) for k, cofactor in cofactors.items() if cofactor)]
    return _Combination(poly, None, parts) if len(parts) > 1 else start[0][1]


def _basis(given: list[Factor], one: Poly, steps: int) -> list[_Combination]:
    """The equations divided by each other, and then so many of Buchberger's pairs."""
    basis: list[_Combination] = []
    for fact in sorted(given, key=lambda fact: (len(fact.poly), fact.poly.total_degree())):
        if (rest := _remainder([(one, _Combination(fact.poly, fact))], basis)).poly:
            basis.append(rest)
    pairs = list(combinations(range(len(basis)), 2))
    for _ in range(steps):
        leads = [one.context().term(p.poly.leading_coefficient(), p.poly.monomial(0)) for p in basis]
        common = {(i, j): c for i, j in pairs if not (c := leads[i].gcd(leads[j])).is_constant()}
        if not common:
            break
        i, j = min(common, key=lambda p: (leads[p[0]] * leads[p[1]] / common[p]).total_degree())
        pairs = [pair for pair in common if pair != (i, j)]
        start = [(leads[j] / common[i, j], basis[i]), (-leads[i] / common[i, j], basis[j])]
        if (new := _remainder(start, basis)).poly:
            pairs += [(k, len(basis)) for k in range(len(basis))]
            basis.append(new)
    return basis


def by_cofactors(branch: Algebra, goals: list[Factor], thorough: bool = False) -> None:
    """Give each goal's remainder the goal's signs. Unless `thorough`, use only the nearest equations."""
    goals, one = [goal for goal in goals if branch.signs(goal.node) != NIL], branch.ring.one
    near = set(branch.units).union(*(goal.degrees for goal in goals))
    zeros = equations(branch)
    wider = [fact for fact in zeros if near <= branch.units.keys() | fact.degrees.keys()]
    near.update(min(wider, key=lambda fact: len(fact.degrees)).degrees if wider else ())
    given = [fact for fact in zeros if thorough or near.issuperset(fact.degrees)]
    state = thorough, len(branch.values), *(fact.node for fact in given + goals)
    if not given or not branch.first_time("divided", *state):
        return
    basis = _basis(_as_first_stated(branch, given), one, _MAX_PAIRS * thorough)
    for goal in _as_first_stated(branch, goals):
        rest = _remainder([(one, _Combination(goal.poly, goal))], basis)
        if len(rest.poly) < min(len(goal.poly), 2 if branch.units else _MAX_TERMS):
            rest.related(branch, informative=True)
    for part in basis if thorough else ():
        if len(part.poly) <= 2:
            part.related(branch, informative=True)
    branch.saturate(lazily=True)


def pivot(branch: Algebra) -> tuple[Factor, int, Node] | None:
    """An equation of degree 1 in some unknown, that unknown, and its coefficient: non-zero if possible."""
    found = []
    for fact in branch.facts():
        for place, degree in fact.degrees.items() if branch.signs(fact.node) == NIL else ():
            if degree == 1 and place not in branch.units:
                found.append((fact, place, fact.poly.derivative(place)))
    found.sort(key=lambda choice: len(choice[2]))
    choices = [(fact, place, branch.ring.node(slope)) for fact, place, slope in found[:20]]
    choices = [choice for choice in choices if branch.sign_of(choice[2]) != NIL]
    return min(choices, key=lambda choice: branch.signs(choice[2]) & NIL, default=None)


def solve_for_pivot(branch: Algebra, fact: Factor, place: int, slope: Node) -> None:
    """Solve an equation for an unknown whose coefficient is not zero."""
    ring, node = branch.ring, branch.ring.nodes[place]
    value = div(ring.node(ring.gens[place] * fact.poly.derivative(place) - fact.poly), slope)
    branch.substitute(node, value, [term(-1, fact.node)], [*fact.needs, branch.known.get(slope)], scale=slope)
