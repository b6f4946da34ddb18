"""Numbers that record each comparison made of them, while CPython runs the user's own function.

This is the second tracer. It shares nothing with the interpreter, so it sees a comparison that the
interpreter passed over. What it records only suggests cases to try, and decides nothing.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, NamedTuple

from flint import fmpq_mat

from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.linalg.domains import RATIONALS, Domain
from exactpma.numbers.rationals import from_flint, to_flint, to_fraction


class Comparison(NamedTuple):
    """How one comparison came out on one case."""

    outcome: Node  # the comparison or its negation, whichever was true
    side: Node  # the same, but that a ≤ b is told apart into a < b and a = b

    @classmethod
    def of(cls, test: Node, is_true: bool, is_tie: bool) -> "Comparison":
        outcome = test if is_true else nodes.negation(test)
        if outcome.op != "le":
            return cls(outcome, outcome)
        return cls(outcome, (nodes.equal if is_tie else nodes.less)(*outcome.args))

    def other_sides(self) -> list[Node]:
        if self.outcome.op in ("eq", "not"):
            return [nodes.negation(self.outcome)]
        a, b = self.outcome.args
        return [s for s in (nodes.less(b, a), nodes.equal(a, b), nodes.less(a, b)) if s is not self.side]


def _plain(number: object) -> Fraction:
    return number.plain if type(number) is Recorded else to_fraction(number)


def _is_rational(value: object) -> bool:
    return type(value) in (Recorded, int, Fraction) or isinstance(value, Rational)  # the second test is slow


def _node(number: Any) -> Node:
    return number.node if type(number) is Recorded else _constant(number.numerator, number.denominator)


@lru_cache(maxsize=256)  # by integers, since a Fraction is slow to hash
def _constant(numerator: int, denominator: int) -> Node:
    return nodes.const(Fraction(int(numerator), int(denominator)))


def _recording_operators(
    name: str, make: Callable[[Node, Node], Node], divides: bool = False
) -> tuple[Any, Any]:
    def apply(self: "Recorded", a: object, b: object) -> Any:
        if not (_is_rational(a) and _is_rational(b)):
            return NotImplemented
        if divides:
            bool(b)  # this records whether the divisor is zero
        return Recorded(getattr(operator, name)(_plain(a), _plain(b)), make(_node(a), _node(b)), self.log)

    return lambda self, other: apply(self, self, other), lambda self, other: apply(self, other, self)


def _recording_comparison(relation: Callable[[Any, Any], bool], make: Callable[[Node, Node], Node]) -> Any:
    def compare(self: "Recorded", other: object) -> Any:
        if not _is_rational(other):
            return relation(self.plain, other)
        value, test = _plain(other), make(self.node, _node(other))
        a, b = self.numerator * value.denominator, value.numerator * self.denominator
        if test.op != "truth":
            self.log.append(Comparison.of(test, relation(a, b), a == b))
        return relation(a, b)

    return compare


class _RecordedDomain(Domain):
    """A determinant is one step, so that its pivots are not taken for the user's comparisons."""

    name, priority = "recorded entries", 1

    def det(self, rows: Sequence[Sequence[Any]]) -> Fraction:
        return self.minors(rows)(range(len(rows)))

    def minors(self, rows: Sequence[Sequence[Any]]) -> Callable[[Sequence[int]], Fraction]:
        values = [list(map(to_flint, row)) for row in rows]
        entries = [list(map(_node, row)) for row in rows]
        log = next((entry.log for row in rows for entry in row if type(entry) is Recorded), [])

        def minor(subset: Sequence[int]) -> Fraction:
            value = fmpq_mat(len(subset), len(subset), [values[i][j] for i in subset for j in subset]).det()
            node = nodes.det([[entries[i][j] for j in subset] for i in subset])
            return Recorded(from_flint(value), node, log)

        return minor

    def eigenvalues(self, rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
        """They record nothing, but the function can go on to its other comparisons."""
        return RATIONALS.eigenvalues([list(map(_plain, row)) for row in rows])


class Recorded(Fraction):
    """A number that knows the `node` by which it follows from the case, and adds its comparisons to `log`."""

    domain = _RecordedDomain()
    plain: Fraction  # the same number, which records nothing
    node: Node
    log: list[Comparison]

    def __new__(cls, value: Fraction | int, node: Node, log: list[Comparison]) -> "Recorded":
        number = super().__new__(cls, *value.as_integer_ratio())
        number.plain, number.node, number.log = to_fraction(value), node, log
        return number

    __add__, __radd__ = _recording_operators("add", nodes.add)
    __sub__, __rsub__ = _recording_operators("sub", nodes.sub)
    __mul__, __rmul__ = _recording_operators("mul", nodes.mul)
    __truediv__, __rtruediv__ = _recording_operators("truediv", nodes.div, divides=True)
    __mod__, __rmod__ = _recording_operators("mod", nodes.mod, divides=True)
    __floordiv__, __rfloordiv__ = _recording_operators(
        "floordiv", lambda a, b: nodes.floor(nodes.div(a, b)), True
    )
    __lt__ = _recording_comparison(operator.lt, nodes.less)
    __le__ = _recording_comparison(operator.le, nodes.at_most)
    __gt__ = _recording_comparison(operator.gt, lambda a, b: nodes.less(b, a))
    __ge__ = _recording_comparison(operator.ge, lambda a, b: nodes.at_most(b, a))
    __eq__ = _recording_comparison(operator.eq, nodes.equal)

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
        return math.floor(_plain(self))

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, Rational) or exponent.denominator != 1:
            return _plain(self) ** exponent
        whole = int(exponent.numerator)
        if whole < 0:
            return 1 / self**-whole
        return Recorded(_plain(self) ** whole, nodes.power(self.node, whole), self.log)
