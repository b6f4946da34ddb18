"""The formula in a certificate: a table of nodes, each built from earlier ones, and its value at a point."""

import operator
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import floor, isqrt
from typing import Any

from .fields import Fields, number_text, printable, typed
from .irrationals import Interval, Spectrum, Unsure, root
from .limits import Refused, in_budget, require, require_bits
from .matrices import determinant
from .radicals import Number, Radical, bits, bounded, radical, sign, simplest
from .rules import CONDITIONS
from .spelling import Speller

# The sorts of each operation's arguments: n for a number, c for a condition.
_SORTS = dict.fromkeys(["add", "sub", "mul", "div", "mod", "min", "max", "lt", "le", "eq"], "nn")
_SORTS |= {"neg": "n", "abs": "n", "floor": "n", "pow": "n", "root": "n", "if": "cnn", "not": "c"}
_SORTS |= dict.fromkeys(["and", "or", "iff"], "cc")
_IRRATIONAL_ENTRY = "a matrix holds an eigenvalue or a root, which the checker does not follow"


class Node:
    __slots__ = ("args", "op", "value")

    def __init__(self, op: str, args: tuple["Node", ...], value: Any) -> None:
        self.op, self.args, self.value = op, args, value


def beneath(
    roots: Iterable[Node],
    done: Container[Node],
    arguments: Callable[[Node], Sequence[Node]] = operator.attrgetter("args"),
) -> Iterator[Node]:
    """Each node that is not done, after its arguments. The caller puts it in `done`."""
    stack, entered = list(roots), set()
    while stack and in_budget():
        if (node := stack[-1]) in done:
            stack.pop()
        elif waiting := [arg for arg in arguments(node) if arg not in done]:
            require(node not in entered, "a substitution refers to itself")
            entered.add(node)
            stack += waiting
        else:
            yield stack.pop()


class Formula:
    """For all real values of the unknowns, within their choices, the hypothesis implies the conclusion."""

    def __init__(self, fields: Fields) -> None:
        self._fields, self._made = fields, dict[tuple[Any, ...], Node]()
        self._table: list[Node] = []
        self.extend(fields.get("nodes", list))
        self.unknowns = {node.value: node for node in self._table if node.op == "var"}
        self.hypothesis, self.conclusion = (
            self.at(fields.get(key, int), "c") for key in ("hypothesis", "conclusion")
        )
        self.choices: dict[str, list[Fraction]] = {}
        for name, values in fields.get("choices", dict).items():
            require(name in self.unknowns, "choices names something that is no unknown")
            self.choices[name] = [self.rational(value) for value in typed(values, list, "each choice")]
        self.matrices = {name: self.square(rows) for name, rows in fields.get("matrices", dict).items()}

    def node(self, op: str, *args: Node, value: Any = None) -> Node:
        """Equal nodes are one object."""
        key = (op, args, value)
        return self._made.get(key) or self._made.setdefault(key, Node(*key))

    def at(self, place: object, sorts: str = "n") -> Node:
        """The node with this number. `sorts` has n if it may be a number, and c if it may be a condition."""
        number = typed(place, int, "a node's number")
        require(0 <= number < len(self._table), "a node is used before it is made")
        node = self._table[number]
        sort = "c" if node.op in CONDITIONS else "n"
        require(sort in sorts, f"node {number} is a number for a condition, or the reverse")
        return node

    def square(self, places: object) -> list[list[Node]]:
        rows = [list(map(self.at, typed(row, list, "a row"))) for row in typed(places, list, "a matrix")]
        require(all(len(row) == len(rows) for row in rows), "a matrix is not square")
        return rows

    def rational(self, text: object) -> Fraction:
        value = self._fields.to_number(text, "a constant")
        require(not isinstance(value, Radical), "a constant must be rational")
        return Fraction(value)

    def extend(self, rows: list[Any]) -> None:
        for row in rows:
            require(in_budget() and len(typed(row, list, "a node")) > 1, "a node lacks its arguments")
            op, rest = typed(row[0], str, "an operation"), row[1:]
            value: Any
            if op == "const":
                value, sorts = self.rational(rest.pop()), ""
            elif op in ("var", "truth"):
                value, sorts = typed(rest.pop(), str if op == "var" else bool, op), ""
            elif op == "det":
                value = isqrt(len(rest))
                sorts = "n" * value**2
            elif op == "eig":
                value, size = typed(rest.pop(), int, "an eigenvalue's number"), isqrt(len(rest))
                require(0 <= value < size, "an eigenvalue's number is out of range")
                is_symmetric = all(rest[i * size : (i + 1) * size] == rest[i::size] for i in range(size))
                require(is_symmetric, "an eigenvalue is of a matrix that is not square and symmetric")
                sorts = "n" * size**2
            else:
                require(op in _SORTS, f"'{printable(op, 20)}' is no operation")
                value = typed(rest.pop(), int, "an exponent") if op in ("pow", "root") else None
                sorts = _SORTS[op]
                require(value is None or value >= 2, "an exponent is below 2")
            require(len(rest) == len(sorts), f"a node '{op}' has the wrong number of arguments")
            self._table.append(self.node(op, *map(self.at, rest, sorts), value=value))

    def described(self) -> Iterator[str]:
        speller = Speller(self.matrices, [self.hypothesis, self.conclusion], width=1000)
        for name, rows in self.matrices.items():
            text = "[" + ", ".join(f"[{', '.join(map(speller.entry, row))}]" for row in rows) + "]"
            yield f"with {printable(name, 40)} = {printable(text, 1000)}, on the items 1, 2, … in this order"
        yield "with the formula: " + speller.formula(self.hypothesis, self.conclusion, self.choices)

    def values_at(self, fields: Fields) -> dict[Node, Any]:
        """The value of every node at the certificate's `point`, which the report then shows."""
        given = fields.get("point", dict)
        require(given.keys() == self.unknowns.keys(), "the point must give each unknown, and nothing else")
        point = {name: fields.to_number(text, "the point") for name, text in given.items()}
        for name, allowed in self.choices.items():
            require(point[name] in allowed, f"{printable(name, 40)} is not one of its choices")
        values: dict[Node, Any] = {self.unknowns[name]: value for name, value in point.items()}
        entries = [entry for rows in self.matrices.values() for row in rows for entry in row]
        roots = [self.hypothesis, self.conclusion, *entries]
        if any(node.op in ("eig", "root") for node in self._table):
            return _enclosed(roots, values)
        for node in beneath(roots, values):
            values[node] = _value(node, [values[arg] for arg in node.args])
        return values

    def point_text(self, values: Mapping[Node, Any]) -> str:
        parts, shown = [], set()
        for name, rows in self.matrices.items():
            spelled = (f"[{', '.join(number_text(values[entry]) for entry in row)}]" for row in rows)
            parts.append(f"{name} = [{', '.join(spelled)}]")
            shown |= {entry for row in rows for entry in row}
        parts += [
            f"{n} = {number_text(values[node])}" for n, node in self.unknowns.items() if node not in shown
        ]
        return printable(", ".join(parts), 2000) or "the only point"


def _quotient(a: Number, b: Number) -> Number:
    if not b:
        return Fraction(0)
    if isinstance(a, Interval) or isinstance(b, Interval):
        return a * (b.inverse() if isinstance(b, Interval) else 1 / Fraction(b))
    return radical(a) // b if isinstance(a, Radical) or isinstance(b, Radical) else Fraction(a) / b


def _floor(a: Number) -> Number:
    if not isinstance(a, Radical):
        return Fraction(floor(a))
    # Each term is rounded down by less than 2, and then the sum is raised.
    guess = sum(sign(x) * isqrt(floor(x * x * r)) - 1 for r, x in a.terms.items() if in_budget())
    while sign(a - (guess + 1)) >= 0:
        guess += 1
    return Fraction(guess)


def _power(a: Number, exponent: int) -> Number:
    if not isinstance(a, Radical | Interval):
        require_bits((bits(a) - 1) * exponent)
        return a**exponent
    half = _power(a, exponent // 2) if exponent > 1 else 1
    return half * half * (a if exponent % 2 else 1)


_MEANINGS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "div": _quotient,
    "abs": lambda a: a * sign(a),
    "floor": _floor,
    "mod": lambda a, b: a - b * _floor(_quotient(a, b)),
    "min": lambda a, b: a if sign(a - b) < 0 else b,
    "max": lambda a, b: b if sign(a - b) < 0 else a,
    "if": lambda condition, a, b: a if condition else b,
    "lt": lambda a, b: sign(a - b) < 0,
    "le": lambda a, b: sign(a - b) <= 0,
    "eq": lambda a, b: not a - b,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "iff": operator.eq,
}


def _value(node: Node, args: list[Any]) -> Any:
    if not args:
        return node.value
    if node.op == "det":
        return determinant([args[i : i + node.value] for i in range(0, len(args), node.value)])
    result = _power(args[0], node.value) if node.op == "pow" else _MEANINGS[node.op](*args)
    return result if node.op in CONDITIONS or isinstance(result, Interval) else bounded(simplest(result))


def _enclosed(roots: list[Node], point: Mapping[Node, Any]) -> dict[Node, Any]:
    """Values where there are eigenvalues or roots. The precision rises until those of `roots` are sure.

    A value that is not yet sure is None. It does no harm where the other part of an `and` or `or` decides.
    """
    if any(isinstance(value, Radical) for value in point.values()):
        raise Refused("a formula with eigenvalues or roots is checked only at a rational point")
    spectra, precision = dict[tuple[Node, ...], Spectrum](), 32

    def value_of(node: Node, args: list[Any]) -> Any:
        if node.op in ("and", "or") and any(arg is (node.op == "or") for arg in args):
            return node.op == "or"
        if node.op == "if" and args[0] is not None:
            return args[1 if args[0] else 2]
        if any(arg is None for arg in args):
            return None
        if node.op in ("det", "eig") and any(isinstance(arg, Interval) for arg in args):
            raise Refused(_IRRATIONAL_ENTRY)
        if node.op == "eig":
            if node.args not in spectra:
                size = isqrt(len(args))
                spectra[node.args] = Spectrum([args[i::size] for i in range(size)])
            return spectra[node.args].eigenvalue(node.value, precision)
        return root(args[0], node.value, precision, node) if node.op == "root" else _value(node, args)

    while True:
        require_bits(precision := 2 * precision)
        values = dict(point)
        for node in beneath(roots, values):
            try:
                values[node] = value_of(node, [values[arg] for arg in node.args])
            except Unsure:
                values[node] = None
        if any(isinstance(values[node], Interval) for node in roots):
            raise Refused(_IRRATIONAL_ENTRY)
        if all(values[node] is not None for node in roots):
            return values


def title(fields: Fields) -> tuple[str, str]:
    """The claim's name, and the caveat that nothing but the formula was checked."""
    claim, statement = printable(fields.get("claim", str), 80), printable(fields.get("statement", str), 400)
    return claim, f"that the formula says what '{claim}' means" + (f" ({statement})" if statement else "")
