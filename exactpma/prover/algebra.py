"""A case that factors its polynomials, and solves the equations that it can.

Each irreducible polynomial is stood for by one node. An identity links every other node to those of its
factors, so equal polynomials share their signs however they were written.
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple

from flint import fmpq

from exactpma.checker.rules import ANY, NEGATIVE, NIL, NONZERO, POSITIVE, times
from exactpma.formula.nodes import ONE, Node, power, var
from exactpma.linalg.subsets import mask_of
from exactpma.numbers.rationals import from_flint
from exactpma.prover.branch import Branch, Identity, as_product, gap, term
from exactpma.prover.expansion import Expansion, Poly, Quotient, Ring, TooLarge, Undefined, sum_of_terms
from exactpma.prover.steps import Step, Term

Exponents = tuple[tuple[int, int], ...]
"""A monomial, as the place of each generator with its exponent."""

_QUICK_TO_LINK = 12  # terms
_LONG_PRODUCT = 100  # terms
_LONGEST_KEPT, _MOST_KEPT = 200, 5_000  # terms, and factorisations


class Factor(NamedTuple):
    """A node that expands to `poly`."""

    node: Node
    poly: Poly
    needs: frozenset[Step]
    degrees: dict[int, int]


class _Factorisation(NamedTuple):
    """With 1 for the squares of these `units`, a polynomial is `poly`: the content times the parts."""

    poly: Poly
    content: Fraction
    parts: list[tuple[str, Poly, int]]
    """The text of each monic factor, the factor, and its exponent."""
    units: list[int]


class _Shared(dict[tuple[str, tuple[int, ...]], _Factorisation]):
    """By a polynomial's text and the units. All cases share it, since `copy` takes only a plain dict."""


class Algebra(Expansion):
    """A case that knows the factors of its nodes. `forms` gives each linked node's, with exponents."""

    def __init__(self, ring: Ring) -> None:
        super().__init__(ring)
        self.forms: dict[Node, list[tuple[Factor, int]]] = {}
        self.undefined: dict[Node, Node] = {}
        """The nodes that wait for a divisor."""
        self.stale: dict[Node, int] = {}
        """The nodes that a substitution changed and that can wait, each with the generators in it."""
        self.new_names: set[str] = set()
        """Those of the unknowns that this case has brought in."""
        self._factors: dict[str, Factor] = {}
        self._factorisations = _Shared()

    def link(self, node: Node) -> None:
        """Relate a node to its irreducible factors."""
        if node in self.forms or node.op == "const":
            return
        if _cancels(self, node):
            self.forms[node] = []
            return
        top, bottom, needs, _, divides = self.quotient(node)
        constant, form = Fraction(bool(top)), list[tuple[Factor, int]]()
        for side, poly in ((1, top), (-1, bottom)) if top else ():
            found = self._factorisation(poly)
            needs = needs.union(self.units[place] for place in found.units)
            is_own_factor = not divides and [k for _, _, k in found.parts] == [1] and len(found.poly) > 1
            constant *= found.content**side if found.content else 0
            for key, part, k in found.parts:
                if key not in self._factors and is_own_factor:
                    self._factors[key] = Factor(node, found.poly, needs, self.ring.degrees(found.poly))
                elif key not in self._factors:
                    self._factors[key] = self._new_factor(part)
                factor = self._factors[key]
                if (lead := factor.poly.leading_coefficient()) != 1:
                    constant /= from_flint(lead) ** (side * k)
                form.append((factor, side * k))
        self.forms[node] = form
        if [(factor.node, k) for factor, k in form] != [(node, 1)] or constant != 1:
            below, above = (tuple((f.node, s * k) for f, k in form if s * k > 0) for s in (-1, 1))
            terms = [(Fraction(1), ((node, 1), *below)), (-constant, above)]
            self.relate(Identity(terms[: 1 + bool(constant)], needs.union(*(f.needs for f, _ in form))))
            self.unlinked += [factor.node for factor, _ in form]

    def _factorisation(self, poly: Poly) -> _Factorisation:
        """Different cases come to the same polynomials again and again, so the short ones are kept."""
        key = str(poly), tuple(self.units)
        if len(self._factorisations) > _MOST_KEPT:
            self._factorisations.clear()
        if (found := self._factorisations.get(key)) is None:
            found = self._factorised(poly)
            if len(poly) <= _LONGEST_KEPT:
                self._factorisations[key] = found
        return found

    def _factorised(self, poly: Poly) -> _Factorisation:
        """Factors that differ by a product of units are given one spelling."""
        ring = self.ring
        poly, needs = self.reduced(poly, frozenset())
        content, parts = ring.factors(poly) if poly else (fmpq(), [])
        spelled, product = [], ring.one
        for part, k in parts:
            places = [place for place in ring.degrees(part) if place in self.units] if self.units else []
            if places and len(part) > 1:
                groups = self.by_units(part, places)
                turned = [(self.reduced(part * unit, needs)[0], unit) for _, unit in groups[max(groups)][:8]]
                new, unit = min(turned, key=lambda pair: str(pair[0] / pair[0].leading_coefficient()))
                part, content = new / new.leading_coefficient(), content * new.leading_coefficient() ** k
                product, needs = product * unit**k, needs | {self.units[place] for place in places}
            spelled.append((part, k))
        if not product.is_one():
            spelled += ring.factors(self.reduced(product, needs)[0])[1]
        units = [place for place, step in self.units.items() if step in needs]
        return _Factorisation(poly, from_flint(content), [(str(part), part, k) for part, k in spelled], units)

    def by_units(self, poly: Poly, units: list[int]) -> dict[Exponents, list[tuple[fmpq, Poly]]]:
        """The terms of a polynomial, each as a coefficient and a product of these units.

        They are grouped by the monomial in the other generators that stands beside them.
        """
        groups: dict[Exponents, list[tuple[fmpq, Poly]]] = {}
        others, gens = [place for place in self.ring.degrees(poly) if place not in units], self.ring.gens
        for monomial, c in poly.terms():
            product = prod((gens[place] for place in units if monomial[place] % 2), start=self.ring.one)
            exponents = tuple((place, int(monomial[place])) for place in others)
            groups.setdefault(exponents, []).append((c, product))
        return groups

    def _new_factor(self, poly: Poly) -> Factor:
        """A node for an irreducible polynomial. There is no need to expand and factor it again."""
        if len(poly) > 20_000:
            raise TooLarge
        poly = poly * lcm(*(int(c.denominator) for c in poly.coeffs()))
        factor = Factor(self.ring.node(poly), poly, frozenset(), self.ring.degrees(poly))
        self._quotients.setdefault(
            factor.node, Quotient(poly, self.ring.one, support=mask_of(factor.degrees))
        )
        self.forms.setdefault(factor.node, [(factor, 1)])
        return factor

    def unfactored(self, node: Node) -> Factor | None:
        """A linked node with its polynomial, if it has one."""
        top, _, needs, _, divides = self.quotient(node)
        return None if divides else Factor(node, top, needs, self.ring.degrees(top))

    def sign_of(self, node: Node) -> int:
        """`signs`, after all that follows from factoring the node."""
        self.examine(node)
        self.unlinked += [leaf for leaf in as_product(node)[1] if self.stale.pop(leaf, None) is not None]
        self.link_all()
        return self.signs(node)

    def link_all(self) -> None:
        """Link every waiting node that is neither too large nor waiting for a divisor."""
        self.propagate()
        while self.unlinked:
            node = self.unlinked.pop()
            try:
                self.link(node)
            except Undefined as waiting:
                self.undefined[node] = waiting.args[0]
            except TooLarge:
                pass
            self.propagate()

    def saturate(self, lazily: bool = False) -> None:
        """Link and substitute until nothing is left to do, or `lazily` nothing but the stale nodes."""
        for node in [node for node in self.unlinked if node.op == "var" and self.signs(node) == NIL]:
            self.link(node)  # an unknown that is zero makes all the others smaller
        self._solve_equations()
        self.link_all()
        while True:
            self._solve_equations()
            for node, divisor in list(self.undefined.items()):
                is_decided = self.signs(divisor) == NIL or not self.signs(divisor) & NIL
                if is_decided and self.first_time("retried", node, divisor):
                    self.unlinked.append(node)
                    del self.undefined[node]
            if not self.unlinked and (lazily or not self.stale or not self.wake()):
                return
            self.link_all()

    def factors(self, start: int = 0) -> list[Factor]:
        """The irreducible factors of the literals, from this time on."""
        found, forms = {}, self.forms
        for node, time in self.literals.items():
            if time >= start:
                for leaf in (node,) if node in forms else as_product(node)[1]:
                    for factor, _ in forms.get(leaf, ()):
                        found[factor.node] = factor
        return list(found.values())

    def facts(self) -> list[Factor]:
        """Those about whose sign something is known."""
        return [factor for factor in self.factors() if self.signs(factor.node) != ANY]

    def _solve_equations(self) -> None:
        """Substitute for each unknown that an equation gives without division, and note each new unit."""
        changed = 0
        equations = [f for f in self.factors() if self.signs(f.node) == NIL]
        for fact in sorted(equations, key=lambda f: len(f.poly)):
            if any(changed >> place & 1 for place in fact.degrees):
                continue
            free = [place for place in fact.degrees if place not in self.units]
            for place in sorted(free or (fact.degrees if len(fact.poly) == 2 else ()), key=self._reluctance):
                slope = fact.poly.derivative(place)
                is_invertible = len(slope) == 1 and all(k in self.units for k in self.ring.degrees(slope))
                if is_invertible and fact.degrees[place] == 1:
                    inverse = slope / slope.leading_coefficient() ** 2
                    solved = (self.ring.gens[place] * slope - fact.poly) * inverse
                    value, needs = self.reduced(solved, fact.needs)
                    needs |= {self.units[k] for k in self.ring.degrees(slope)}
                    scale, unit = self.ring.terms(self.ring.sparse(inverse))[0]
                    node = self.ring.nodes[place]
                    self.substitute(node, self.ring.node(value), [(-scale, (*unit, (fact.node, 1)))], needs)
                    changed |= 1 << place
                    break
        for node in list(self.literals):
            if self.signs(node) == NIL and len(form := self.forms.get(node, [])) == 2:
                poly = form[0][0].poly * form[1][0].poly
                place = next(iter(form[0][0].degrees))
                monic = poly / poly.leading_coefficient()
                if monic == self.ring.gens[place] ** 2 - 1 and place not in self.units:
                    self.make_unit(self.ring.nodes[place])

    def _reluctance(self, place: int) -> tuple[bool, ...]:
        """Keep the new unknowns, and those with a known sign: they were chosen to make things plain."""
        node = self.ring.nodes[place]
        return place >= self.ring.given, node.op == "var", self.signs(node) != ANY

    def substitute(
        self, node: Node, value: Node, rest: Iterable[Term], needs: Iterable[Step | None], scale: Node = ONE
    ) -> None:
        """`scale`·(node - value) and the terms `rest`, which are known to be zero, sum to zero."""
        if self.signs(difference := gap(node, value)) != NIL:
            self.relate(Identity([term(1, difference, scale), *rest], needs, informative=False, silent=True))
            self.propagate()
        self.values[node] = Step("substitute", {"node": node, "value": value}, [self.known[difference]])
        self._forget(self.ring.place(node))
        self.changes += 1
        if node in self.known:
            self.literals.setdefault(node, 0)
            self.unlinked.append(node)

    def make_unit(self, node: Node, step: Step | None = None) -> None:
        """Put 1 for the node's square from now on, if that is known or `step` says so."""
        if step is None and self.sign_of(excess := gap(power(node, 2), ONE)) == NIL:
            step = Step("unit", {"node": node}, [self.known[excess]])
        if step:
            self.units[place := self.ring.place(node)] = step
            self._forget(place)
            self.relate(Identity([term(1, node, node), term(-1)], [step], informative=False, silent=True))

    def _forget(self, place: int) -> None:
        """Drop the expansions that hold a generator, which has just been replaced."""
        for node in [node for node, quotient in self._quotients.items() if quotient.support >> place & 1]:
            quotient = self._quotients.pop(node)
            if not self.forms.get(node):  # a constant stays what it is
                continue
            form = self.forms.pop(node)
            in_goal = self.literals.get(node, -1) >= self.goal_time
            is_long = len(quotient.top) > (1 if self.signs(node) == NONZERO else _QUICK_TO_LINK)
            if self._follows_from_factors(node, form, self.goal_time if in_goal else 0):
                # Its factors carry on for it. Else each substitution would add a copy of every fact.
                self.literals.pop(node, None)
                self.done.discard(("examined", node))
            elif is_long and not in_goal:
                self.stale[node] = quotient.support
            else:
                self.unlinked.append(node)

    def _follows_from_factors(self, node: Node, form: list[tuple[Factor, int]], start: int) -> bool:
        """Whether its known signs follow from those of its factors that are literals since `start`."""
        implied = POSITIVE
        for factor, k in form:
            if factor.node is node:
                return False
            counts = self.literals.get(factor.node, -1) >= (start if len(factor.poly) > 1 else 0)
            implied = times(implied, self.signs(factor.node) if counts else ANY, abs(k))
        return implied != ANY and self.signs(node) in (implied, times(implied, NEGATIVE))

    def wake(self) -> bool:
        """Link some stale nodes again: first those within an equation, which they may contradict."""
        units = mask_of([*self.units, *map(self.ring.place, self.values.keys() & self.ring.nodes)])
        spans = [mask_of(fact.degrees) | units for fact in self.facts() if self.signs(fact.node) == NIL]
        near = [node for node, support in self.stale.items() if any(not support & ~span for span in spans)]
        for node in (woken := near or list(self.stale)):
            self.unlinked.append(node)
            del self.stale[node]
        return bool(woken)

    def confine(self, places: set[int], choices: list[Node]) -> None:
        """Forget what speaks of other generators, so that no method spends time on it."""
        forms = {n: form for n, form in self.forms.items() if all(places >= {*f.degrees} for f, _ in form)}
        self.literals = {node: time for node, time in self.literals.items() if node in forms}
        if not choices:  # then no other node can become a literal
            kept = {*self.literals, *(f.node for node in self.literals for f, _ in forms[node])}
            forms = {node: form for node, form in forms.items() if node in kept}
        self.forms, self.open, self.stale, self.undefined = forms, list(choices), {}, {}
        others = ~mask_of(places)
        self._quotients = {n: q for n, q in self._quotients.items() if n in forms or not q.support & others}

    def new_unknown(self, name: str) -> Node:
        """An unknown that neither the formula nor this case has used."""
        while name in self.ring.names or name in self.new_names:
            name += "'"
        self.new_names.add(name)
        self.ring.place(node := var(name))
        return node


def sides_identity(branch: Branch, node: Node) -> Identity | None:
    """A sum or a difference of two products as they are written, with their divisors cleared."""
    (a, left, below), (b, right, under) = map(as_product, node.args)
    if any(branch.signs(divisor) & NIL for divisor in below + under):
        return None
    shifts = {leaf: max(0, -left.get(leaf, 0), -right.get(leaf, 0)) for leaf in left | right}
    parts = [(Fraction(1), {node: 1}), (-a, left), (b if node.op == "sub" else -b, right)]
    terms = [
        (c, tuple((leaf, k) for leaf in powers | shifts if (k := powers.get(leaf, 0) + shifts.get(leaf, 0))))
        for c, powers in parts
    ]
    return Identity(terms, map(branch.known.get, below + under), opaque=tuple(shifts))


def _cancels(branch: Algebra, node: Node) -> bool:
    """Show that a difference is zero, if its two products have the same irreducible factors.

    Multiplied out, two long products would be far too large to check.
    """
    if node.op != "sub" or branch.units:
        return False
    products = [as_product(side)[1] for side in node.args]
    leaves = [leaf for powers in products for leaf in powers]
    if len(leaves) < 4 or any(leaf.op == "const" or branch.quotient(leaf).divides for leaf in leaves):
        return False
    lengths = [
        prod(len(branch.quotient(leaf).top) ** abs(k) for leaf, k in side.items()) for side in products
    ]
    if max(lengths) < _LONG_PRODUCT:
        return False
    for leaf in leaves:
        branch.link(leaf)
    branch.propagate()
    if (identity := sides_identity(branch, node)) is None or len(identity.terms) < 3:
        return False
    factored = {}
    for leaf in leaves:
        top, form = branch.quotient(leaf).top, branch.forms[leaf]
        lead_of_factors = prod(f.poly.leading_coefficient() ** k for f, k in form)
        scale = from_flint(top.leading_coefficient() / lead_of_factors)
        factored[leaf] = scale, [f.node for f, k in form for _ in range(k)]
    # Swap one leaf after another for its factors. Each swap costs a multiple of something that is zero.
    terms, ends, errors = [identity.terms[0]], [], {}
    common = Counter(dict(identity.terms[1][1])) & Counter(dict(identity.terms[2][1]))
    shared = sum_of_terms([term(1, *common.elements())])
    for c, powers in identity.terms[1:]:
        done, waiting = list[Node](), [*(Counter(dict(powers)) - common).elements()]
        while waiting:
            scale, factors = factored[leaf := waiting.pop()]
            if scale != 1 or factors != [leaf]:
                errors[leaf] = gap(leaf, sum_of_terms([term(scale, *factors)]))
                terms.append(term(c, errors[leaf], shared, *done, *waiting))
            c, done = c * scale, done + factors
        ends.append((c, Counter(done)))
    if ends[0] != (-ends[1][0], ends[1][1]):
        return False
    for leaf, error in errors.items():
        needs = branch.quotient(leaf).needs.union(*(factor.needs for factor, _ in branch.forms[leaf]))
        branch.relate(Identity([term(1, error)], needs, informative=False))
    opaque = dict.fromkeys([*leaves, *(factor for _, factors in factored.values() for factor in factors)])
    branch.propagate()
    branch.deduce(Identity(terms, identity.needs, opaque=tuple(opaque)))
    return True
