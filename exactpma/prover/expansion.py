"""A case that can expand its nodes into quotients of polynomials, under the substitutions made so far."""

from functools import reduce
from typing import NamedTuple

from exactpma.checker.rules import NIL
from exactpma.formula.nodes import ZERO, Node
from exactpma.numbers.rationals import to_flint
from exactpma.prover.branch import PIECEWISE, Branch
from exactpma.prover.relations import as_product
from exactpma.prover.ring import MAX_DEGREE, OPAQUE, Poly, Ring, TooLarge
from exactpma.prover.steps import Step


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
        stack, found = [root], self._quotients
        while stack:
            if (node := stack[-1]) in found:
                stack.pop()
                continue
            step = self.values.get(node)
            args = (step.fields["value"],) if step else () if node.op in OPAQUE else node.args
            if waiting := [arg for arg in args if arg not in found]:
                stack += waiting
            elif node.op != "div" or step or self._can_divide(node):
                parts = [found[arg] for arg in args]
                top, bottom = parts[0][:2] if step else self._expanded(node, parts)
                needs = frozenset[Step]().union(*(part.needs for part in parts), [step] if step else [])
                support = reduce(int.__or__, (part.support for part in parts), 0)
                divides = (node.op == "div" and not step) or any(part.divides for part in parts)
                if node.op in OPAQUE and not step:
                    support = 1 << self.ring.place(node)
                elif node.op == "div" and not step:
                    needs |= {self.known[node.args[1]]}
                if self.units and node.op in ("mul", "pow", "det") and len(top) > 1 and bottom.is_one():
                    top, needs = self.reduced(top, needs)
                found[node] = Quotient(top, bottom, needs, support, divides)
        return found[root]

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
                rows = [parts[i : i + node.value] for i in range(0, len(parts), node.value)]
                scales = [reduce(self._multiple, (entry.bottom for entry in row)) for row in rows]
                cleared = [[e.top * (s / e.bottom) for e in row] for row, s in zip(rows, scales, strict=True)]
                top, bottom = ring.determinant(cleared), reduce(times, scales)
            case _:
                bottom = self._multiple(a.bottom, b.bottom)
                left, right = (
                    x.top if x.bottom == bottom else times(x.top, bottom / x.bottom) for x in (a, b)
                )
                top = left + right if node.op == "add" else left - right
        if bottom.is_one():
            return top, bottom
        if not bottom:  # the divisor is zero after all, and linking it will close the case
            raise Undefined(node.args[1])
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        return top / common, bottom / common

    def _multiple(self, a: Poly, b: Poly) -> Poly:
        return a if a == b else self.ring.times(a, b / a.gcd(b))

    def reduced(self, poly: Poly, needs: frozenset[Step]) -> tuple[Poly, frozenset[Step]]:
        """With 1 for the square of each unit."""
        for place, degree in self.ring.degrees(poly).items() if self.units else ():
            if degree > 1 and (step := self.units.get(place)):
                poly, needs = poly % (self.ring.gens[place] ** 2 - 1), needs | {step}
        return poly, needs
