"""Exact values at a point, which are the plain reference for every engine, and the closest call there."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from exactpma.formula.nodes import LOGIC, ZERO, Node, fold, in_rows, root_value
from exactpma.linalg.domains import RATIONALS
from exactpma.linalg.kernel import Kernel

MEANINGS: dict[str, Callable[..., Any]] = {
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
_SIGNS = {
    ("lt", True): "<", ("le", True): "≤", ("lt", False): "≥", ("le", False): ">", ("eq", False): "≠",
}  # fmt: skip


def evaluate(roots: Sequence[Node], point: Mapping[str, Any]) -> list[Any]:
    """A number or a bool for each root. The point gives each unknown a Fraction or a Surd."""
    values = values_at(roots, point)
    return [values[root] for root in roots]


def values_at(
    roots: Sequence[Node], point: Mapping[str, Any], known: dict[Node, Any] | None = None
) -> dict[Node, Any]:
    """The value of each node beneath the roots. They are added to those `known` at this point."""
    return fold(roots, partial(_value_at, point, {}), known)


def _value_at(point: Mapping[str, Any], spectra: dict[Any, Any], node: Node, args: list[Any]) -> Any:
    if not args:
        return point[node.value] if node.op == "var" else node.value
    if node.op == "det":
        is_rational = all(type(entry) is Fraction for entry in args)
        return RATIONALS.det(in_rows(args)) if is_rational else Kernel(in_rows(args)).det()
    if node.op == "eig":
        if node.args not in spectra:
            spectra[node.args] = Kernel(in_rows(args)).eigenvalues()
        return spectra[node.args][node.value]
    if node.op == "root":
        return root_value(args[0], node.value)
    if node.op == "pow":
        return args[0] ** node.value
    return MEANINGS[node.op](*args)


def nearly(value: Any) -> Fraction:
    """A rational as it is, and an irrational number to 30 places. It serves only to lead a search."""
    found: Fraction = value if isinstance(value, Fraction) else round(value, 30)
    return found


class Gap(NamedTuple):
    """A comparison as it came out. Gaps are ordered from the narrowest."""

    share: Fraction
    """|a - b| / (|a| + |b|); against the constant 0, |a| / (|a| + 1)."""
    slack: Fraction
    left: Fraction
    sign: str
    right: Fraction


def narrowest(condition: Node, point: Mapping[str, Fraction]) -> Gap | None:
    """The comparison that is nearest to changing the condition. An equation that holds has no gap."""
    values = values_at([condition], point)
    gaps: dict[Node, Gap | None] = {}
    for node in (node for node in values if node.op in LOGIC):
        if sign := _SIGNS.get((node.op, values[node])):
            a, b = (nearly(values[arg]) for arg in node.args)
            scale = abs(a) + abs(b) + (ZERO in node.args)
            gaps[node] = Gap(abs(a - b) / (scale or 1), abs(a - b), a, sign, b)
        elif node.op in ("and", "or") and values[node] == (node.op == "or"):
            # Each member that gives it its value must change.
            deciding = [gaps[arg] for arg in node.args if values[arg] == values[node]]
            gaps[node] = max(filter(None, deciding), default=None)
        else:
            gaps[node] = min(filter(None, map(gaps.get, node.args)), default=None)
    return gaps[condition]
