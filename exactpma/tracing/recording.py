"""Numbers that record each comparison made of them, while CPython runs the user's own function.

This is the second tracer. It shares nothing with the interpreter, so it sees a comparison that the
interpreter passed over. What it records only suggests cases to try, and decides nothing.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.linalg.domains import RATIONALS, Domain
from exactpma.numbers.rationals import from_flint, to_flint

Relation = tuple[str, Node, Node]
"""One of "lt", "le", "eq" and "ne", and its two numbers. Few become nodes, which are slower to make."""


def relation_node(relation: Relation) -> Node:
    op, a, b = relation
    return nodes.negation(nodes.equal(a, b)) if op == "ne" else nodes.make(op, (a, b))


def opposite(relation: Relation) -> Relation:
    op, a, b = relation
    if op in ("eq", "ne"):
        return "ne" if op == "eq" else "eq", a, b
    return "le" if op == "lt" else "lt", b, a


def _equation(a: Node, b: Node) -> Relation:
    return ("eq", b, a) if a.op == "const" else ("eq", a, b)


class Comparison(NamedTuple):
    """How one comparison came out on one case."""

    outcome: Relation  # the comparison or its opposite, whichever was true
    side: Relation  # the same, but that a ≤ b is told apart into a < b and a = b

    @classmethod
    def of(cls, op: str, a: Node, b: Node, is_true: bool, is_tie: bool) -> "Comparison":
        test = _equation(a, b) if op == "eq" else (op, a, b)
        op, a, b = outcome = test if is_true else opposite(test)
        if op != "le":
            return cls(outcome, outcome)
        return cls(outcome, _equation(a, b) if is_tie else ("lt", a, b))

    def other_sides(self) -> list[Relation]:
        op, a, b = self.outcome
        if op in ("eq", "ne"):
            return [opposite(self.outcome)]
        return [side for side in (("lt", b, a), _equation(a, b), ("lt", a, b)) if side != self.side]


def _operand(number: object) -> tuple[fmpq, Node] | None:
    """The value and the node of a rational number. None for anything else."""
    if type(number) is Recorded:
        return number.value, number.node
    return _constant(int(number.numerator), int(number.denominator)) if isinstance(number, Rational) else None


@lru_cache(maxsize=256)  # by integers, since a Fraction is slow to hash
def _constant(numerator: int, denominator: int) -> tuple[fmpq, Node]:
    value = Fraction(numerator, denominator)
    return to_flint(value), nodes.const(value)


def _recording_operators(
    operation: Callable[[fmpq, fmpq], fmpq], make: Callable[[Node, Node], Node], divides: bool = False
) -> tuple[Any, Any]:
    def apply(a: Any, b: Any) -> Any:
        left, right = _operand(a), _operand(b)
        if left is None or right is None:
            return NotImplemented
        if divides:
            bool(b)  # this records whether the divisor is zero
        log = a.log if type(a) is Recorded else b.log
        return Recorded(operation(left[0], right[0]), make(left[1], right[1]), log)

    return apply, lambda a, b: apply(b, a)


def _recording_comparison(relation: Callable[[Any, Any], bool], op: str, is_reversed: bool = False) -> Any:
    def compare(self: "Recorded", other: object) -> Any:
        if (right := _operand(other)) is None:
            return relation(from_flint(self.value), other)
        value, node = right
        is_true = relation(self.value, value)
        if self.node is not node and not self.node.op == node.op == "const":
            a, b = (node, self.node) if is_reversed else (self.node, node)
            self.log.append(Comparison.of(op, a, b, is_true, self.value == value))
        return is_true

    return compare


class _RecordedDomain(Domain):
    """A determinant is one step, so that its pivots are not taken for the user's comparisons."""

    name, priority = "recorded entries", 1

    def det(self, rows: Sequence[Sequence[Any]]) -> Fraction:
        return self.minors(rows)(range(len(rows)))

    def minors(self, rows: Sequence[Sequence[Any]]) -> Callable[[Sequence[int]], Fraction]:
        operands: list[list[Any]] = [list(map(_operand, row)) for row in rows]
        log = next((entry.log for row in rows for entry in row if type(entry) is Recorded), [])

        def minor(subset: Sequence[int]) -> Fraction:
            block = [[operands[i][j] for j in subset] for i in subset]
            values = fmpq_mat([[value for value, _ in row] for row in block])
            return Recorded(values.det(), nodes.det([[node for _, node in row] for row in block]), log)

        return minor

    def eigenvalues(self, rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
        """They record nothing, but the function can go on to its other comparisons."""
        return RATIONALS.eigenvalues([[Fraction(*entry.as_integer_ratio()) for entry in row] for row in rows])


class Recorded(Fraction):
    """A number that knows the `node` by which it follows from the case, and adds its comparisons to `log`."""

    domain = _RecordedDomain()
    value: fmpq  # the same number, which records nothing
    node: Node
    log: list[Comparison]

    def __new__(cls, value: fmpq, node: Node, log: list[Comparison]) -> "Recorded":
        number = super().__new__(cls, int(value.numerator), int(value.denominator))
        number.value, number.node, number.log = value, node, log
        return number

    __add__, __radd__ = _recording_operators(operator.add, nodes.add)
    __sub__, __rsub__ = _recording_operators(operator.sub, nodes.sub)
    __mul__, __rmul__ = _recording_operators(operator.mul, nodes.mul)
    __truediv__, __rtruediv__ = _recording_operators(operator.truediv, nodes.div, divides=True)
    __mod__, __rmod__ = _recording_operators(lambda a, b: a - b * (a / b).floor(), nodes.mod, divides=True)
    __floordiv__, __rfloordiv__ = _recording_operators(
        lambda a, b: fmpq((a / b).floor()), lambda a, b: nodes.floor(nodes.div(a, b)), divides=True
    )
    __lt__ = _recording_comparison(operator.lt, "lt")
    __le__ = _recording_comparison(operator.le, "le")
    __gt__ = _recording_comparison(operator.gt, "lt", is_reversed=True)
    __ge__ = _recording_comparison(operator.ge, "le", is_reversed=True)
    __eq__ = _recording_comparison(operator.eq, "eq")

    def __hash__(self) -> int:  # type: ignore[override]
        """Unlike its value's, so that no cache hands it to a later, plain run."""
        return id(self)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __pos__(self) -> "Recorded":
        return self

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __floor__(self) -> Any:
        return self // 1

    def __index__(self) -> int:
        return int(self.value.floor())

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, Rational) or exponent.denominator != 1:
            return from_flint(self.value) ** exponent
        whole = int(exponent.numerator)
        if whole < 0:
            return 1 / self**-whole
        return Recorded(self.value**whole, nodes.power(self.node, whole), self.log)
