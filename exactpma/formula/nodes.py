"""The nodes of a formula. Equal nodes are one object, so `is` and hashing cost nothing.

| op | args | value | meaning |
| --- | --- | --- | --- |
| `const`, `truth` | | a Fraction; a bool | itself |
| `var` | | a name | a real unknown |
| `add`, `mul`, `sub`, `div` | a, b | | a + b, a·b, a - b, a/b. Nothing is undefined: a/0 is 0 |
| `neg`, `abs`, `floor` | a | | |
| `mod` | a, b | | a - b·floor(a/b) |
| `pow` | a | k ≥ 2 | a^k |
| `min`, `max` | a, b | | |
| `det` | k² entries, by rows | k ≥ 2 | the determinant |
| `eig` | k² entries of a symmetric matrix | 0 ≤ i < k | its eigenvalue number i, from the least |
| `root` | a | k ≥ 2 | the real k-th root of a; for an even k, of the absolute value of a |
| `if` | condition, a, b | | a number: a where the condition holds, else b |
| `lt`, `le`, `eq` | a, b | | a < b, a ≤ b, a = b |
| `not`; `and`, `or`, `iff` | p; p, q | | |

A loop makes a chain thousands of nodes deep, so walk with `fold`, `in_order` or `operands`, never by
recursion. A new operation needs a row above, and a constructor that `_CONSTRUCTORS` or `make` knows.
docs/architecture.md lists the other steps, under "Where a new thing goes".

>>> x = var("x")
>>> less(x, add(const(1), const(2))) is less(x, const(3))
True
"""

import itertools
import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from operator import attrgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from exactpma.linalg.domains import RATIONALS
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.algebraic import Radical, real_root
from exactpma.numbers.conversion import format_number, to_number
from exactpma.numbers.rationals import format_rational, parse_rational

LOGIC = frozenset(["truth", "lt", "le", "eq", "not", "and", "or", "iff"])
"""The operations whose value is true or false."""

Meaning = TypeVar("Meaning")
Arguments = Callable[["Node"], Sequence["Node"]]


class Node:
    """Make one with the functions of this module, which fold constants."""

    __slots__ = ("__weakref__", "args", "is_irrational", "op", "value")
    op: str
    args: tuple["Node", ...]
    value: Any
    is_irrational: bool
    """Whether it is a number computed from an eigenvalue or a root. The tracer puts none in a matrix."""

    def __repr__(self) -> str:
        return f"<{self.op}{'' if self.value is None else f' {self.value}'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _last_node, (NodeTable([self]).rows,)


_living_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def _node(op: str, args: tuple[Node, ...] = (), value: Any = None) -> Node:
    node = _living_nodes.get(key := (op, args, value))
    if node is None:
        node = _living_nodes[key] = Node()
        node.op, node.args, node.value = key
        node.is_irrational = op in ("eig", "root") or (op not in LOGIC and any(a.is_irrational for a in args))
    return node


def unfolded(op: str, *args: Node, value: Any = None) -> Node:
    """The node just as it is given, which is how the checker builds its own."""
    return _node(op, args, value)


def const(value: Fraction | int) -> Node:
    return _node("const", (), Fraction(value))


def var(name: str) -> Node:
    return _node("var", (), name)


TRUE, FALSE = _node("truth", (), True), _node("truth", (), False)
ZERO, ONE = const(0), const(1)


def truth(value: bool) -> Node:
    return TRUE if value else FALSE


def _are_constants(a: Node, b: Node) -> bool:
    return a.op == b.op == "const"


def add(a: Node, b: Node) -> Node:
    if a is ZERO or b is ZERO:
        return b if a is ZERO else a
    if b.op == "neg":
        return sub(a, b.args[0])
    return const(a.value + b.value) if _are_constants(a, b) else _node("add", (a, b))


def sub(a: Node, b: Node) -> Node:
    if a is b:
        return ZERO
    if a is ZERO or b is ZERO:
        return a if b is ZERO else neg(b)
    return const(a.value - b.value) if _are_constants(a, b) else _node("sub", (a, b))


def neg(a: Node) -> Node:
    if a.op == "neg":
        return a.args[0]
    return const(-a.value) if a.op == "const" else _node("neg", (a,))


def mul(a: Node, b: Node) -> Node:
    if b.op == "const":
        a, b = b, a
    if _are_constants(a, b):
        return const(a.value * b.value)
    if a.op == "const" and a.value in (1, -1):
        return b if a is ONE else neg(b)
    return ZERO if a is ZERO else _node("mul", (a, b))


def div(a: Node, b: Node) -> Node:
    if b.op == "const":
        return mul(const(1 / b.value), a) if b.value else ZERO
    return ZERO if a is ZERO else _node("div", (a, b))


def power(a: Node, exponent: int) -> Node:
    if exponent < 0:
        return div(ONE, power(a, -exponent))
    if exponent < 2:
        return a if exponent == 1 else ONE
    return const(a.value**exponent) if a.op == "const" else _node("pow", (a,), exponent)


def absolute(a: Node) -> Node:
    if a.op == "const":
        return const(abs(a.value))
    return _node("abs", a.args if a.op in ("neg", "abs") else (a,))


def floor(a: Node) -> Node:
    return const(math.floor(a.value)) if a.op == "const" else _node("floor", (a,))


def mod(a: Node, b: Node) -> Node:
    if b is ZERO:
        return a
    return const(a.value % b.value) if _are_constants(a, b) else _node("mod", (a, b))


def _share_a_spectrum(a: Node, b: Node) -> bool:
    return a.op == b.op == "eig" and a.args == b.args


def minimum(a: Node, b: Node) -> Node:
    if a is b:
        return a
    if _share_a_spectrum(a, b):
        return a if a.value < b.value else b
    return const(min(a.value, b.value)) if _are_constants(a, b) else _node("min", (a, b))


def maximum(a: Node, b: Node) -> Node:
    if a is b:
        return a
    if _share_a_spectrum(a, b):
        return b if a.value < b.value else a
    return const(max(a.value, b.value)) if _are_constants(a, b) else _node("max", (a, b))


def det(rows: Sequence[Sequence[Node]]) -> Node:
    entries = tuple(itertools.chain.from_iterable(rows))
    if len(rows) < 2:
        return entries[0] if rows else ONE
    if all(entry.op == "const" for entry in entries):
        return const(RATIONALS.det([[entry.value for entry in row] for row in rows]))
    return _node("det", entries, len(rows))


def eigenvalue(rows: Sequence[Sequence[Node]], index: int) -> Node:
    """Of the symmetric matrix with this lower triangle."""
    entries = tuple(rows[max(i, j)][min(i, j)] for i in range(len(rows)) for j in range(len(rows)))
    if len(rows) == 1:
        return entries[0]
    if all(entry.op == "const" for entry in entries):
        values = Kernel(in_rows([entry.value for entry in entries])).eigenvalues()
        if all(isinstance(value, Fraction) for value in values):
            return const(values[index])
    return _node("eig", entries, index)


def root(a: Node, index: int) -> Node:
    if a.op == "const" and isinstance(value := root_value(a.value, index), Fraction):
        return const(value)
    return _node("root", (a,), index) if index > 1 else a


def root_value(a: Any, index: int) -> Any:
    return real_root(a if index % 2 else abs(a), index)


def radicals(value: Radical) -> Node:
    """A constant that is a sum of roots of rationals."""
    sizes = ((radicand > 0, root(const(abs(radicand)), index)) for index, radicand in value.terms)
    return reduce(add, (size if is_positive else neg(size) for is_positive, size in sizes))


def in_rows(entries: Sequence[Meaning]) -> list[Sequence[Meaning]]:
    """The k² arguments of a `det` or `eig` node, or their meanings, as k rows."""
    size = math.isqrt(len(entries))
    return [entries[start : start + size] for start in range(0, len(entries), size)]


def select(condition: Node, a: Node, b: Node) -> Node:
    """a where the condition holds, else b: two numbers, or two conditions."""
    if condition.op == "truth" or a is b:
        return b if condition is FALSE else a
    if b is ZERO and condition.op == "not" and condition.args[0] is equal(a, ZERO):
        return a
    if a.op not in LOGIC:
        return _node("if", (condition, a, b))
    if a.op == "truth":
        return disjunction(condition, b) if a.value else conjunction(negation(condition), b)
    if b is FALSE:
        return conjunction(condition, a)
    return conjunction(disjunction(negation(condition), a), disjunction(condition, b))


def less(a: Node, b: Node) -> Node:
    if a is b:
        return FALSE
    return truth(a.value < b.value) if _are_constants(a, b) else _node("lt", (a, b))


def at_most(a: Node, b: Node) -> Node:
    if a is b:
        return TRUE
    return truth(a.value <= b.value) if _are_constants(a, b) else _node("le", (a, b))


def equal(a: Node, b: Node) -> Node:
    if a is b or _are_constants(a, b):
        return truth(a is b)
    return _node("eq", (b, a) if a.op == "const" else (a, b))


def negation(p: Node) -> Node:
    match p.op:
        case "truth":
            return truth(not p.value)
        case "not":
            return p.args[0]
        case "lt" | "le":
            return _node("le" if p.op == "lt" else "lt", p.args[::-1])
    return _node("not", (p,))


def conjunction(p: Node, q: Node) -> Node:
    if p is TRUE or q is FALSE:
        return q
    return p if p is FALSE or q is TRUE or p is q else _node("and", (p, q))


def disjunction(p: Node, q: Node) -> Node:
    if p is FALSE or q is TRUE:
        return q
    return p if p is TRUE or q is FALSE or p is q else _node("or", (p, q))


def iff(p: Node, q: Node) -> Node:
    if q.op == "truth":
        p, q = q, p
    if p.op == "truth":
        return q if p is TRUE else negation(q)
    return TRUE if p is q else _node("iff", (p, q))


def every(conditions: Iterable[Node]) -> Node:
    return reduce(conjunction, conditions, TRUE)


def some(conditions: Iterable[Node]) -> Node:
    return reduce(disjunction, conditions, FALSE)


_CONSTRUCTORS: dict[str, Callable[..., Node]] = {
    "add": add, "sub": sub, "mul": mul, "div": div, "neg": neg, "abs": absolute, "floor": floor, "mod": mod,
    "min": minimum, "max": maximum, "if": select, "lt": less, "le": at_most, "eq": equal, "not": negation,
    "and": conjunction, "or": disjunction, "iff": iff,
}  # fmt: skip
OPERATIONS = ("const", "truth", "var", "pow", "root", "det", "eig", *_CONSTRUCTORS)


def make(op: str, args: Sequence[Node], value: Any = None) -> Node:
    """The node with this op, arguments and value, folded as the named constructors fold."""
    if op == "det":
        return det(in_rows(args))
    if op == "eig":
        return eigenvalue(in_rows(args), value)
    if op in ("pow", "root"):
        return (power if op == "pow" else root)(args[0], value)
    return _CONSTRUCTORS[op](*args) if args else _node(op, (), value)


def in_order(
    roots: Iterable[Node], known: Container[Node] = (), arguments: Arguments = attrgetter("args")
) -> list[Node]:
    """Each node beneath the roots once, after its arguments. The walk stops at `known` nodes."""
    order: list[Node] = []
    seen: set[Node] = set()
    stack = [(TRUE, iter(roots))]  # each node with its arguments still to walk; the first holds the roots
    while stack:
        for node in stack[-1][1]:
            if node not in seen and node not in known:
                seen.add(node)
                stack.append((node, iter(arguments(node))))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]


def fold(
    roots: Iterable[Node],
    meaning: Callable[[Node, list[Meaning]], Meaning],
    known: dict[Node, Meaning] | None = None,
    arguments: Arguments = attrgetter("args"),
) -> dict[Node, Meaning]:
    """Give each node beneath the roots a meaning, from the meanings of its arguments.

    This is how a back end reads a formula. The walk stops at `known` nodes, and adds to that dictionary.
    A back end that substitutes for nodes, or leaves some unopened, says so through `arguments`.

    >>> square = power(add(var("x"), ONE), 2)
    >>> fold([square], lambda node, sizes: 1 + sum(sizes))[square]
    4
    """
    found = {} if known is None else known
    for node in in_order(roots, found, arguments):
        found[node] = meaning(node, [found[arg] for arg in arguments(node)])
    return found


def operands(node: Node, op: str) -> list[Node]:
    """The distinct members of a chain of `and`, `or`, `min` or `max`, from left to right."""
    found: dict[Node, None] = {}
    stack = [node]
    while stack:
        if (top := stack.pop()) not in found:
            found[top] = None
            stack += reversed(top.args) if top.op == op else ()
    return [member for member in found if member.op != op]


def substitute(roots: Sequence[Node], values: Mapping[Node, Node]) -> list[Node]:
    """The roots with some nodes replaced, all at once."""
    new = fold(roots, lambda node, args: make(node.op, args, node.value) if args else node, dict(values))
    return [new[root] for root in roots]


@dataclass(frozen=True, eq=False)
class Formula:
    """For all values of the unknowns, the hypothesis implies the conclusion."""

    hypothesis: Node
    conclusion: Node
    choices: Mapping[str, tuple[Fraction, ...]] = field(default_factory=dict)
    """The unknowns that take only these values, such as the signs of a signed kernel. The rest are real."""
    matrices: Mapping[str, tuple[tuple[Node, ...], ...]] = field(default_factory=dict)
    """The matrices of the case by name, so that a text can call a `det` node a minor."""

    def __reduce__(self) -> tuple[Any, ...]:
        return from_json, (to_json(self),)

    @property
    def unknowns(self) -> list[str]:
        return [node.value for node in in_order([self.hypothesis, self.conclusion]) if node.op == "var"]


class NodeTable:
    """Nodes as rows of JSON, each built from earlier rows. docs/certificates.md has the format."""

    def __init__(self, roots: Iterable[Node] = ()) -> None:
        self.rows: list[list[Any]] = []
        self._places: dict[Node, int] = {}
        for root in roots:
            self.place(root)

    def place(self, root: Node) -> int:
        """The number of a node's row. It and the nodes beneath it get rows if they have none."""
        for node in in_order([root], self._places):
            value = format_rational(node.value) if node.op == "const" else node.value
            rest = [] if value is None or node.op == "det" else [value]
            self._places[node] = len(self.rows)
            self.rows.append([node.op, *(self._places[arg] for arg in node.args), *rest])
        return self._places[root]


def _nodes_of_rows(rows: Sequence[Sequence[Any]]) -> list[Node]:
    """The node of each row of a table."""
    nodes: list[Node] = []
    for op, *rest in rows:
        value = rest.pop() if op in ("const", "var", "truth", "pow", "root", "eig") else None
        if op == "const":
            value = parse_rational(str(value))
        nodes.append(make(op, [nodes[place] for place in rest], value))
    return nodes


def table_of(formula: Formula) -> NodeTable:
    """The table of `to_json`, which a proof carries on."""
    entries = (entry for rows in formula.matrices.values() for row in rows for entry in row)
    return NodeTable([formula.hypothesis, formula.conclusion, *entries, *map(var, formula.choices)])


def to_json(formula: Formula) -> dict[str, Any]:
    """A formula as a certificate holds it.

    >>> data = to_json(Formula(TRUE, at_most(ZERO, power(var("x"), 2))))
    >>> data["nodes"]
    [['truth', True], ['const', '0'], ['var', 'x'], ['pow', 2, 2], ['le', 1, 3]]
    >>> from_json(data).conclusion is at_most(ZERO, power(var("x"), 2))
    True
    """
    table = table_of(formula)
    return {
        "nodes": table.rows,
        "hypothesis": table.place(formula.hypothesis),
        "conclusion": table.place(formula.conclusion),
        "choices": {n: list(map(format_rational, c)) for n, c in formula.choices.items()},
        "matrices": {n: [list(map(table.place, row)) for row in m] for n, m in formula.matrices.items()},
    }


def from_json(data: Mapping[str, Any]) -> Formula:
    """The inverse of `to_json`, for data that the package wrote. The checker reads foreign files."""
    nodes = _nodes_of_rows(data["nodes"])
    return Formula(
        nodes[data["hypothesis"]],
        nodes[data["conclusion"]],
        {name: tuple(map(parse_rational, values)) for name, values in data["choices"].items()},
        {name: tuple(tuple(nodes[k] for k in row) for row in m) for name, m in data["matrices"].items()},
    )


def point_to_json(formula: Formula, point: Mapping[str, Any]) -> dict[str, str]:
    """A value for each unknown of `to_json`. The point may lack those that the formula never reads."""
    read, names = set(formula.unknowns), (row[1] for row in table_of(formula).rows if row[0] == "var")
    spare = {name: formula.choices.get(name, [0])[0] for name in names if name not in read}
    return {
        name: format_number(to_number(point[name] if name in read else point.get(name, spare[name])))
        for name in [*formula.unknowns, *spare]
    }


def _last_node(rows: Sequence[Sequence[Any]]) -> Node:
    """What a pickled node is rebuilt by, so that equal nodes stay one object."""
    return _nodes_of_rows(rows)[-1]
