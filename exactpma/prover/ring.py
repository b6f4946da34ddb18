"""Polynomials in FLINT, in one generator for each node that is no polynomial, and their way back to nodes."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import compress, count
from typing import Any

from flint import fmpq_mpoly_ctx

from exactpma.checker.polynomials import FIELD, WIDTH
from exactpma.formula.nodes import ONE, ZERO, Formula, Node, add, const, in_order, mul, power, sub, var
from exactpma.numbers.rationals import from_flint
from exactpma.prover.branch import PIECEWISE
from exactpma.prover.steps import Term
from exactpma.runtime.budget import poll

Poly = Any  # an fmpq_mpoly
Sparse = dict[int, Fraction]
"""Coefficients by monomial, which is packed as the checker packs it."""

OPAQUE = ("var", "floor", "mod", *PIECEWISE)
# FLINT cannot be interrupted, and the checker must be able to follow, so each operation stays small.
_MAX_PRODUCT, _MAX_TERMS, _MAX_FACTORED, MAX_DEGREE, _MAX_GENERATORS = 4_000_000, 100_000, 4_000, 200, 2_000


class TooLarge(Exception):
    """A polynomial, or a program about it, is past the sizes that this method takes."""


class Ring:
    def __init__(self, formula: Formula) -> None:
        entries = [entry for rows in formula.matrices.values() for row in rows for entry in row]
        nodes = in_order([*entries, formula.hypothesis, formula.conclusion, *map(var, formula.choices)])
        self.nodes = [node for node in nodes if node.op in OPAQUE][:_MAX_GENERATORS]
        self.given = len(self.nodes)
        self.names = {node.value for node in nodes if node.op == "var"}
        self._places = {node: place for place, node in enumerate(self.nodes)}
        self.context = fmpq_mpoly_ctx.get(("x", self.given + min(2 * self.given, 44) + 4), "degrevlex")
        self.gens, self.one = self.context.gens(), self.context.constant(1)
        self._factors: dict[str, list[tuple[Poly, int]]] = {}

    def place(self, node: Node) -> int:
        if node not in self._places:
            if len(self.nodes) == len(self.gens):
                raise TooLarge
            self._places[node] = len(self.nodes)
            self.nodes.append(node)
        return self._places[node]

    def times(self, a: Poly, b: Poly) -> Poly:
        poll()
        if len(a) * len(b) > _MAX_PRODUCT or len(result := a * b) > _MAX_TERMS:
            raise TooLarge
        if result.total_degree() > MAX_DEGREE:
            raise TooLarge
        return result

    def determinant(self, rows: Sequence[Sequence[Poly]]) -> Poly:
        minors = {0: self.one}
        for row in rows:
            larger: dict[int, Poly] = {}
            for columns, minor in minors.items():
                for j, entry in enumerate(row):
                    if entry and not columns >> j & 1:
                        part = self.times(minor, -entry if (columns >> j).bit_count() % 2 else entry)
                        larger[columns | 1 << j] = part + larger.get(columns | 1 << j, 0)
            if sum(map(len, larger.values())) > _MAX_TERMS:
                raise TooLarge
            minors = larger
        return next(iter(minors.values()), self.one * 0)

    def factors(self, poly: Poly) -> tuple[Any, list[tuple[Poly, int]]]:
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
            found = [(rest, 1)] if plain else rest.factor()[1]
            self._factors[key] = [(part / part.leading_coefficient(), k) for part, k in found]
        return lead, parts + self._factors[key]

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
        return summed(self.terms(self.sparse(poly)))


def exponents(monomial: int) -> list[tuple[int, int]]:
    """Each generator in a packed monomial, with its exponent."""
    found = []
    while monomial:
        place = (monomial.bit_length() - 1) // WIDTH
        found.append((place, exponent := monomial >> place * WIDTH & FIELD))
        monomial -= exponent << place * WIDTH
    return found[::-1]


def mixed(parts: Iterable[tuple[Fraction, Sparse]]) -> Sparse:
    """A linear combination."""
    sums: Sparse = {}
    for weight, part in parts:
        for monomial, c in part.items() if weight else ():
            sums[monomial] = sums[monomial] + weight * c if monomial in sums else weight * c
    return {monomial: c for monomial, c in sums.items() if c}


def product(a: Sparse, b: Sparse) -> Sparse:
    return mixed((c, {first + second: x for second, x in b.items()}) for first, c in a.items())


def summed(terms: Iterable[Term]) -> Node:
    total = ZERO
    for c, factors in terms:
        poll()
        powers = reduce(mul, (power(node, k) for node, k in factors), ONE)
        total = (add if c > 0 else sub)(total, mul(const(abs(c)), powers))
    return total
