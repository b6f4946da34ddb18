"""Exact values of the same nodes at many points, on FLINT's rationals, which are quicker than Fractions.

evaluation.py is the reference. It takes over, with its own numbers, where there is a root or an eigenvalue.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from flint import fmpq, fmpq_mat

from exactpma.formula.evaluation import MEANINGS, values_at
from exactpma.formula.nodes import Node, in_order
from exactpma.numbers.rationals import from_flint, to_flint

FlintPoint = dict[str, fmpq]
Key = TypeVar("Key")

_FLINT_MEANINGS: dict[str, Callable[..., Any]] = MEANINGS | {
    "div": lambda a, b: a / b if b else b,
    "floor": lambda a: fmpq(a.floor()),
    "mod": lambda a, b: a - b * (a / b).floor() if b else a,
}


class FlintEvaluator:
    """Walks the nodes beneath the roots once, and keeps their `order`."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self.order = in_order(roots)
        self._is_rational = not any(node.is_irrational for node in self.order)

    def at(self, point: FlintPoint) -> dict[Node, Any]:
        """The values at this point. A look-up works out the nodes up to that one, and none after it."""
        if self._is_rational:
            return _FlintValues(iter(self.order), point)
        return _ReferenceValues(as_fractions(point))


class _FlintValues(dict[Node, Any]):
    def __init__(self, waiting: Iterator[Node], point: FlintPoint) -> None:
        self._waiting, self._point = waiting, point

    def __missing__(self, wanted: Node) -> Any:
        for node in self._waiting:
            if not node.args:
                value = self._leaf(node)
            elif node.op == "det":
                value = fmpq_mat(node.value, node.value, [self[arg] for arg in node.args]).det()
            elif node.op == "pow":
                value = self[node.args[0]] ** node.value
            else:
                value = _FLINT_MEANINGS[node.op](*[self[arg] for arg in node.args])
            self[node] = value
            if node is wanted:
                return value
        raise KeyError(wanted)

    def _leaf(self, node: Node) -> Any:
        if node.op == "var":
            return self._point[node.value]
        return to_flint(node.value) if node.op == "const" else node.value


class _ReferenceValues(dict[Node, Any]):
    def __init__(self, point: Mapping[str, Fraction]) -> None:
        self._point = point

    def __missing__(self, wanted: Node) -> Any:
        return values_at([wanted], self._point, self)[wanted]


def as_flint(point: Mapping[str, Fraction]) -> FlintPoint:
    return {name: to_flint(x) for name, x in point.items()}


def as_fractions(values: Mapping[Key, Any]) -> dict[Key, Any]:
    """A point, or the values of nodes, with Fractions in place of FLINT's rationals."""
    return {key: from_flint(x) if isinstance(x, fmpq) else x for key, x in values.items()}
