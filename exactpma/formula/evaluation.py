"""The exact value of nodes at a point: the plain reference for every engine."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactpma.formula.nodes import Node, in_order, rows_of
from exactpma.linalg.kernel import Kernel

_MEANINGS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a / b if b else Fraction(0),
    "neg": operator.neg,
    "abs": abs,
    "floor": lambda a: Fraction(math.floor(a)),
    "mod": lambda a, b: a % b if b else a,
    "min": min,
    "max": max,
    "if": lambda condition, a, b: a if condition else b,
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "iff": operator.eq,
}


def evaluate(roots: Sequence[Node], point: Mapping[str, Any]) -> list[Any]:
    """A number or a bool for each root. The point gives each unknown a Fraction or a Surd."""
    values: dict[Node, Any] = {}
    for node in in_order(roots):
        if not node.args:
            values[node] = point[node.value] if node.op == "var" else node.value
        elif node.op == "det":
            values[node] = Kernel([[values[entry] for entry in row] for row in rows_of(node)]).det()
        elif node.op == "pow":
            values[node] = values[node.args[0]] ** node.value
        else:
            values[node] = _MEANINGS[node.op](*(values[arg] for arg in node.args))
    return [values[root] for root in roots]
