"""What the signs of some nodes say about the signs of others.

A set of signs is a bit mask. A condition counts as 1 where it is true and 0 where it is false.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any, Protocol

NEGATIVE, NIL, POSITIVE, ANY = 1, 2, 4, 7
AT_MOST_0, AT_LEAST_0, NONZERO = NEGATIVE | NIL, POSITIVE | NIL, NEGATIVE | POSITIVE
SIGN_NAMES = {"<": NEGATIVE, "=": NIL, ">": POSITIVE, "<=": AT_MOST_0, ">=": AT_LEAST_0, "!=": NONZERO}
CONDITIONS = frozenset(["truth", "lt", "le", "eq", "not", "and", "or", "iff"])

# A sum of products: each term is the sign of its coefficient, and pairs of a place and an exponent.
Shape = Sequence[tuple[int, Sequence[tuple[int, int]]]]


class AnyNode(Protocol):
    """A node of the checker's, or one of the prover's."""

    op: str
    args: tuple[Any, ...]
    value: Any


def mask_of(value: Fraction | int) -> int:
    if value > 0:
        return POSITIVE
    return NEGATIVE if value < 0 else NIL


def evident(node: AnyNode) -> int:
    """The signs that a node may have before anything is assumed."""
    if node.op in ("const", "truth"):
        return mask_of(node.value)
    return AT_LEAST_0 if node.op in CONDITIONS else ANY


def _signs(mask: int) -> list[int]:
    return [sign for sign in (-1, 0, 1) if mask & mask_of(sign)]


def _sums(a: int, b: int) -> tuple[int, ...]:
    return (-1, 0, 1) if a * b < 0 else (a or b,)


@cache
def times(a: int, b: int, exponent: int = 1) -> int:
    """The signs of a·b^exponent."""
    return sum({mask_of(x * y ** (2 - exponent % 2)) for x in _signs(a) for y in _signs(b)})


@cache
def plus(a: int, b: int) -> int:
    return sum({mask_of(z) for x in _signs(a) for y in _signs(b) for z in _sums(x, y)})


def term_signs(shape: Shape, masks: Sequence[int]) -> list[int]:
    found = []
    for mask, factors in shape:
        for place, exponent in factors:
            mask = times(mask, masks[place], exponent)
        found.append(mask)
    return found


def balancing(shape: Shape, masks: Sequence[int], place: int) -> int:
    """The signs at one place with which the sum can be zero."""
    allowed = 0
    for bit in (NEGATIVE, NIL, POSITIVE):
        total = NIL
        for mask in term_signs(shape, [*masks[:place], bit, *masks[place + 1 :]]):
            total = plus(total, mask)
        allowed |= bit if total & NIL else 0
    return allowed & masks[place]


# m is the sign of the node, a and b those of its arguments, and x and y those of m - a and m - b.
_RULES: dict[str, Callable[..., bool]] = {
    "add": lambda m, a, b: m in _sums(a, b),
    "sub": lambda m, a, b: m in _sums(a, -b),
    "mul": lambda m, a, b: m == a * b,
    "div": lambda m, a, b: m == a * b,
    "neg": lambda m, a: m == -a,
    "odd": lambda m, a: m == a,
    "even": lambda m, a: m == a * a,
    "abs": lambda m, a, x, total: (m, x, total) == (a * a, a < 0, a > 0),
    "min": lambda m, a, b, x, y: m == min(a, b) and max(x, y) == 0,
    "max": lambda m, a, b, x, y: m == max(a, b) and min(x, y) == 0,
    "if": lambda m, c, a, b, x, y: (m, x) == (a, 0) if c else (m, y) == (b, 0),
    "lt": lambda m, gap: m == (gap < 0),
    "le": lambda m, gap: m == (gap <= 0),
    "gt": lambda m, gap: m == (gap > 0),
    "ge": lambda m, gap: m == (gap >= 0),
    "eq": lambda m, gap: m == (gap == 0),
    "not": lambda m, p: m != p,
    "and": lambda m, p, q: m == min(p, q),
    "or": lambda m, p, q: m == max(p, q),
    "iff": lambda m, p, q: m == (p == q),
}


def is_zero(node: AnyNode) -> bool:
    return node.op == "const" and not node.value


def rule_of(node: AnyNode, make: Callable[[str, Any, Any], Any]) -> tuple[str, tuple[Any, ...]] | None:
    """The rule of a node's operation, and the nodes whose signs it relates. `make` builds a node."""

    def gap(a: Any, b: Any) -> Any:
        return a if is_zero(b) else make("sub", a, b)

    op, args = node.op, node.args
    if op in ("lt", "le", "eq"):
        if is_zero(args[0]):
            return op.replace("l", "g"), (node, args[1])
        return op, (node, gap(*args))
    if op == "abs":
        return op, (node, *args, gap(node, args[0]), make("add", node, args[0]))
    if op in ("min", "max", "if"):
        return op, (node, *args, gap(node, args[-2]), gap(node, args[-1]))
    if op == "pow":
        op = "odd" if node.value % 2 else "even"
    return (op, (node, *args)) if op in _RULES else None


@cache
def consistent(rule: str, masks: tuple[int, ...]) -> tuple[int, ...]:
    """Each mask, cut down to the signs that the rule allows beside some signs of the others."""
    allowed = [signs for signs in product(*map(_signs, masks)) if _RULES[rule](*signs)]
    return tuple(sum({mask_of(signs[place]) for signs in allowed}) for place in range(len(masks)))
