"""Expand the nodes of a case into quotients of FLINT polynomials, and turn polynomials back into nodes.

The ring has one *generator* for each node that is no polynomial in others: an unknown, |x|, a minimum and so
on. A generator's *place* is its index in the ring.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import compress, count
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from exactpma.checker.polynomials import FIELD, WIDTH
from exactpma.checker.rules import NIL
from exactpma.formula.nodes import (
    ONE,
    ZERO,
    Formula,
    Node,
    add,
    const,
    fold,
    in_order,
    in_rows,
    mul,
    power,
    sub,
    var,
)
from exactpma.linalg.expansion import laplace_determinant
from exactpma.numbers.rationals import from_flint, to_flint
from exactpma.prover.branch import PIECEWISE, Branch, as_product
from exactpma.prover.definitions import defining_nodes
from exactpma.prover.steps import Step, Term
from exactpma.runtime.budget import poll

Poly: TypeAlias = fmpq_mpoly
Sparse = dict[int, Fraction]
"""Coefficients by monomial, which is packed as the checker packs it."""

OPAQUE = ("var", "floor", "mod", "eig", "root", *PIECEWISE)
# FLINT cannot be interrupted, and the checker must be able to follow, so each operation stays small.
_MAX_PRODUCT, _MAX_TERMS, _MAX_FACTORED, MAX_DEGREE, _MAX_GENERATORS = 4_000_000, 100_000, 4_000, 200, 2_000
_LONGEST_CHAIN = 64  # terms; every partial sum is expanded and kept, so a longer sum is made of two halves


class TooLarge(Exception):
    """A polynomial, or a program about it, is past the sizes that this method takes."""


class Ring:
    """The polynomials of one formula. The first `given` generators are its own, and the rest are spare."""

    def __init__(self, formula: Formula) -> None:
        entries = [entry for rows in formula.matrices.values() for row in rows for entry in row]
        entries += [node for node, _ in defining_nodes(formula)]
        nodes = in_order([*entries, formula.hypothesis, formula.conclusion, *map(var, formula.choices)])
        self.nodes = [node for node in nodes if node.op in OPAQUE][:_MAX_GENERATORS]
        self.given = len(self.nodes)
        self.names = {node.value for node in nodes if node.op == "var"}
        self._places = {node: place for place, node in enumerate(self.nodes)}
        self.context = fmpq_mpoly_ctx.get(("x", self.given + min(2 * self.given, 44) + 4), "degrevlex")
        self.gens, self.one = self.context.gens(), self.context.constant(1)
        self._factors: dict[str, list[tuple[Poly, int]]] = {}

    def place(self, node: Node) -> int:
        """The index of a node's generator, which is a spare one if the node is new."""
        if node not in self._places:
            if len(self.nodes) == len(self.gens):
                raise TooLarge
            self._places[node] = len(self.nodes)
            self.nodes.append(node)
        return self._places[node]

    def times(self, a: Poly, b: Poly) -> Poly:
        if a is self.one or b is self.one:  # most denominators
            return b if a is self.one else a
        poll()
        if len(a) * len(b) > _MAX_PRODUCT or len(result := a * b) > _MAX_TERMS:
            raise TooLarge
        if result.total_degree() > MAX_DEGREE:
            raise TooLarge
        return result

    def determinant(self, rows: Sequence[Sequence[Poly]]) -> Poly:
        def check_size(minors: Iterable[Poly]) -> None:
            if sum(map(len, minors)) > _MAX_TERMS:
                raise TooLarge

        return laplace_determinant(rows, self.one, multiply=self.times, check_size=check_size)

    def factors(self, poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
        """A constant and monic irreducible factors, as far as the size allows."""
        poll()
        content = poly.term_content()
        parts, rest = [(self.gens[place], k) for place, k in self.degrees(content).items()], poly / content
        lead = rest.leading_coefficient()
        if len(rest) == 1:
            return lead, parts
        if len(rest) > _MAX_FACTORED:
            return lead, [*parts, (rest / lead, 1)]
        if (key := str(rest := rest / lead)) not in self._factors:
            # Linear in some variable and coprime to its coefficient, it is irreducible: a far quicker test.
            linear = next((place for place, k in self.degrees(rest).items() if k == 1), None)
            plain = linear is not None and rest.gcd(rest.derivative(linear)).is_one()
            found = [(rest, 1)] if plain else self._irreducible_factors(rest)
            self._factors[key] = [(part / part.leading_coefficient(), k) for part, k in found]
        return lead, parts + self._factors[key]

    def _irreducible_factors(self, poly: Poly) -> list[tuple[Poly, int]]:
        """FLINT pays for each generator of the ring, so it is given a ring of just those that occur."""
        small = fmpq_mpoly_ctx.get([f"x{place}" for place in self.degrees(poly)], "degrevlex")
        return [
            (p.project_to_context(self.context), k) for p, k in poly.project_to_context(small).factor()[1]
        ]

    def degrees(self, poly: Poly) -> dict[int, int]:
        """The degree in each generator that occurs."""
        degrees = poly.degrees()
        return {place: int(degrees[place]) for place in compress(count(), degrees)} if poly else {}

    def sparse(self, poly: Poly) -> Sparse:
        places = list(self.degrees(poly))
        return {sum(int(m[k]) << k * WIDTH for k in places): from_flint(c) for m, c in poly.terms()}

    def terms(self, sparse: Sparse) -> list[Term]:
        return [
            (c, tuple((self.nodes[k], e) for k, e in exponents(monomial))) for monomial, c in sparse.items()
        ]

    def node(self, poly: Poly) -> Node:
        return sum_of_terms(self.terms(self.sparse(poly)))


def exponents(monomial: int) -> list[tuple[int, int]]:
    """Each generator in a packed monomial, with its exponent."""
    found = []
    while monomial:
        place = (monomial.bit_length() - 1) // WIDTH
        found.append((place, exponent := monomial >> place * WIDTH & FIELD))
        monomial -= exponent << place * WIDTH
    return found[::-1]


def linear_combination(parts: Iterable[tuple[Fraction, Sparse]]) -> Sparse:
    """The sum of each polynomial times its weight."""
    sums: Sparse = {}
    for weight, part in parts:
        for monomial, c in part.items() if weight else ():
            sums[monomial] = sums[monomial] + weight * c if monomial in sums else weight * c
    return {monomial: c for monomial, c in sums.items() if c}


def sparse_product(a: Sparse, b: Sparse) -> Sparse:
    """The product of two sparse polynomials."""
    return linear_combination((c, {first + second: x for second, x in b.items()}) for first, c in a.items())


def sum_of_terms(terms: Iterable[Term]) -> Node:
    """The node for a sum of terms."""
    total, terms = ZERO, list(terms)
    if len(terms) > _LONGEST_CHAIN:
        return add(sum_of_terms(terms[: len(terms) // 2]), sum_of_terms(terms[len(terms) // 2 :]))
    for c, factors in terms:
        poll()
        powers = reduce(mul, (power(node, k) for node, k in factors), ONE)
        total = (add if c > 0 else sub)(total, mul(const(abs(c)), powers))
    return total


class Undefined(Exception):
    """It is not yet known whether this divisor is zero."""


class Quotient(NamedTuple):
    """A node's value, the steps that it rests on, and a bit for each generator that went into it."""

    top: Poly
    bottom: Poly
    needs: frozenset[Step] = frozenset()
    support: int = 0
    divides: bool = False


class Expansion(Branch):
    """A case that can expand its nodes, under the substitutions made so far."""

    def __init__(self, ring: Ring) -> None:
        super().__init__()
        self.ring = ring
        self.values: dict[Node, Step] = {}
        """The substitutions, in the order made."""
        self.units: dict[int, Step] = {}
        """The generators whose square is 1."""
        self._quotients: dict[Node, Quotient] = {}

    def link(self, node: Node) -> None:
        """Relate a node to its factors, from which the sign of a divisor may follow."""
        raise NotImplementedError

    def quotient(self, root: Node) -> Quotient:
        """A node, expanded. Raises Undefined or TooLarge."""
        if root not in self._quotients:
            fold([root], self._quotient_from, self._quotients, self._arguments)
        return self._quotients[root]

    def _arguments(self, node: Node) -> Sequence[Node]:
        if step := self.values.get(node):
            return (step.fields["value"],)
        return () if node.op in OPAQUE else node.args

    def _quotient_from(self, node: Node, parts: list[Quotient]) -> Quotient:
        if node.op == "div" and node not in self.values and not self._can_divide(node):
            parts = [self.quotient(ZERO)]
        if step := self.values.get(node):
            return parts[0]._replace(needs=parts[0].needs | {step})
        top, bottom = self._expanded(node, parts)
        if node.op in OPAQUE:
            return Quotient(top, bottom, support=1 << self.ring.place(node))
        needs, support, divides = frozenset[Step](), 0, node.op == "div"
        for part in parts:
            needs, support, divides = needs | part.needs, support | part.support, divides or part.divides
        if node.op == "div":
            needs |= {self.known[node.args[1]]}
        if self.units and node.op in ("mul", "pow", "det") and len(top) > 1 and bottom.is_one():
            top, needs = self.reduced(top, needs)
        return Quotient(top, bottom, needs, support, divides)

    def _can_divide(self, node: Node) -> bool:
        """False when the quotient has just been replaced by 0, which is what dividing by 0 gives."""
        if self.signs(divisor := node.args[1]) & NIL:
            self.examine(divisor)
            for leaf in as_product(divisor)[1]:
                self.link(leaf)
            self.propagate()
        if self.signs(divisor) == NIL:
            self.apply_rule(node)
            self.propagate()
            self.values[node] = Step("substitute", {"node": node, "value": ZERO}, [self.known[node]])
        elif self.signs(divisor) & NIL:
            raise Undefined(divisor)
        return node not in self.values

    def _expanded(self, node: Node, parts: list[Quotient]) -> tuple[Poly, Poly]:
        ring, times = self.ring, self.ring.times
        if node.op == "const":
            return ring.one * to_flint(node.value), ring.one
        if node.op in OPAQUE:
            if node.op in PIECEWISE:
                self.apply_rule(node)
            if node.op == "if":
                self.examine(node.args[0])
            return ring.gens[ring.place(node)], ring.one
        a, b = parts[0], parts[-1]
        match node.op:
            case "neg":
                return -a.top, a.bottom
            case "pow":
                if node.value > MAX_DEGREE:
                    raise TooLarge
                top, bottom = (reduce(times, [side] * node.value) for side in a[:2])
            case "mul":
                top, bottom = times(a.top, b.top), times(a.bottom, b.bottom)
            case "div":
                top, bottom = times(a.top, b.bottom), times(a.bottom, b.top)
            case "det":
                rows = in_rows(parts)
                scales = [reduce(self._multiple, (entry.bottom for entry in row)) for row in rows]
                cleared = [[e.top * (s / e.bottom) for e in row] for row, s in zip(rows, scales, strict=True)]
                top, bottom = ring.determinant(cleared), reduce(times, scales)
            case "add" | "sub":
                bottom = self._multiple(a.bottom, b.bottom)
                left, right = (
                    x.top if x.bottom == bottom else times(x.top, bottom / x.bottom) for x in (a, b)
                )
                top = left + right if node.op == "add" else left - right
            case _:
                raise NotImplementedError(f"{node.op} has no expansion, and is not listed as OPAQUE")
        if bottom.is_one():
            return top, bottom
        if not bottom:  # the divisor is zero after all, and linking it will close the case
            raise Undefined(node.args[1])
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        return top / common, bottom / common

    def _multiple(self, a: Poly, b: Poly) -> Poly:
        """The least common multiple."""
        return a if a is b or a == b else self.ring.times(a, b / a.gcd(b))

    def reduced(self, poly: Poly, needs: frozenset[Step]) -> tuple[Poly, frozenset[Step]]:
        """With 1 for the square of each unit."""
        for place, degree in self.ring.degrees(poly).items() if self.units else ():
            if degree > 1 and (step := self.units.get(place)):
                poly, needs = poly % (self.ring.gens[place] ** 2 - 1), needs | {step}
        return poly, needs
