"""What is known at one place in a proof: a set of signs for each node, and the substitutions made."""

from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import NamedTuple

from .fields import Fields, typed
from .limits import in_budget, require
from .nodes import Formula, Node, beneath
from .polynomials import FIELD, ONE, Expansions, Polynomial, Variables, combination, multiplied, raised
from .rules import NIL, Shape, evident, is_zero, mask_of


class Identity(NamedTuple):
    """A sum of products of the `nodes` that is zero."""

    nodes: list[Node]
    coefficients: list[Fraction]
    shape: Shape


class Situation:
    """Invariant: if the assumptions can be met, then at some point each node has one of its known signs."""

    def __init__(self, formula: Formula) -> None:
        self.formula, self.closed = formula, False
        self._known: dict[Node, int] = {}
        self.variables = Variables()
        # Cases often make the same substitutions, and then they share their expansions.
        self._expansions = lru_cache(128)(partial(Expansions, self.variables))
        self.expansions = self._expansions(frozenset(), frozenset())
        self.units = 0  # the bits to clear in a monomial, for the variables whose square is 1
        self._bits: dict[Node, int] = {}  # the unknowns beneath each node
        self._mentioned = self._unknowns(formula.unknowns.values())

    def branch(self) -> "Situation":
        other = copy(self)
        other._known = dict(self._known)
        return other

    def signs(self, node: Node) -> int:
        return self._known.get(node) or evident(node)

    def narrow(self, node: Node, mask: int) -> None:
        self._known[node] = mask = self.signs(node) & mask
        self._mentioned |= self._unknowns([node])
        self.closed |= not mask

    def gap(self, a: Node, b: Node) -> Node:
        return a if is_zero(b) else self.formula.node("sub", a, b)

    def introduce(self, place: object, besides: Iterable[Node] = ()) -> Node:
        """An unknown that nothing has spoken of, so that any value may be chosen for it."""
        node = self.formula.at(place)
        self._mentioned |= self._unknowns(besides)
        require(node.op == "var" and not self._unknowns([node]) & self._mentioned, "an unknown is not new")
        self._mentioned |= self._unknowns([node])
        return node

    def substitute(self, node: Node, value: Node) -> None:
        require(self.signs(self.gap(node, value)) == NIL, "a substitution is not known to be an equation")
        values = {**self.expansions.values, node: value}
        self.expansions = self._expansions(frozenset(values.items()), frozenset())

    def make_unit(self, node: Node) -> None:
        self.units |= FIELD - 1 << self.variables.shift(node)

    def reduced(self, polynomial: Polynomial) -> dict[int, int]:
        """A positive multiple of the polynomial, with 1 for the square of each unit."""
        sums: dict[int, int] = {}
        for monomial, x in polynomial.terms.items():
            sums[monomial & ~self.units] = sums.get(monomial & ~self.units, 0) + x
        return {monomial: x for monomial, x in sums.items() if x}

    def identity(self, fields: Fields) -> Identity:
        """Read a sum of products, and check that it expands to zero."""
        at, places, coefficients, shape = self.formula.at, dict[Node, int](), [], []
        for term in fields.get("terms", list):
            require(len(typed(term, list, "a term")) % 2, "a term is a coefficient, then nodes and exponents")
            require(all(typed(k, int, "an exponent") > 0 for k in term[2::2]), "an exponent is not positive")
            coefficients.append(self.formula.rational(term[0]))
            factors = [places.setdefault(at(k), len(places)) for k in term[1::2]]
            shape.append((mask_of(coefficients[-1]), list(zip(factors, term[2::2], strict=True))))
        expansions = self.expansions
        if fields.has("opaque"):
            opaque = frozenset(map(at, fields.get("opaque", list)))
            expansions = self._expansions(frozenset(), opaque)
        identity = Identity(list(places), coefficients, shape)
        self.require_zero(identity, expansions)
        return identity

    def require_zero(self, identity: Identity, expansions: Expansions) -> None:
        nodes, coefficients, shape = identity
        expanded = [expansions[node] for node in nodes]
        for divisor in frozenset().union(*(divisors for _, divisors in expanded)):
            require(not self.signs(divisor) & NIL, "a divisor is not known to differ from zero")
        products = (
            reduce(multiplied, (raised(expanded[place][0], k) for place, k in factors), ONE)
            for _, factors in shape
        )
        total = combination(zip(coefficients, products, strict=True))
        require(not self.reduced(self.variables.cleared(total)), "an identity does not hold")

    def masks(self, nodes: Sequence[Node]) -> tuple[int, ...]:
        return tuple(map(self.signs, nodes))

    def _unknowns(self, roots: Iterable[Node]) -> int:
        found = 0
        for root in roots:
            for node in () if root in self._bits else beneath([root], self._bits):
                bit = 1 << self.variables.shift(node) if node.op == "var" else 0
                self._bits[node] = reduce(int.__or__, (self._bits[arg] for arg in node.args), bit)
            found |= in_budget() * self._bits[root]
        return found
