"""A formula on principal minors that the matrices of a census must satisfy, and how it is read from text.

Python's parser gives the tree of the text, and nothing in it is run.
"""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import and_, or_
from typing import Any, NamedTuple, NoReturn

from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import FALSE, TRUE, ZERO, Node
from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import subset_of
from exactpma.numbers.rationals import TYPOGRAPHY, parse_rational
from exactpma.runtime.errors import InputError, LimitError, quoted

MAX_LENGTH, MAX_DEGREE = 100_000, 1_000

_SPELLINGS = {"^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "·": "*", "×": "*", "\n": " ", "\r": " "}
_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Mod: "mod"}
_COMPARISONS: dict[type, Callable[[Node, Node], Node]] = {
    ast.Lt: nodes.less,
    ast.LtE: nodes.at_most,
    ast.Gt: lambda a, b: nodes.less(b, a),
    ast.GtE: lambda a, b: nodes.at_most(b, a),
    ast.Eq: nodes.equal,
    ast.NotEq: lambda a, b: nodes.negation(nodes.equal(a, b)),
}
_ALLOWED = "use minors such as p12 and det, numbers, + - * / % ^, abs, min, max, comparisons, and, or, not"


def minor(mask: int) -> Node:
    """The unknown that stands for a principal minor."""
    return nodes.var(f"p{mask}") if mask else nodes.ONE


def mask_of_minor(unknown: Node) -> int:
    return int(unknown.value[1:])


def masks_in(roots: Sequence[Node]) -> list[int]:
    return sorted(mask_of_minor(node) for node in nodes.in_order(roots) if node.op == "var")


@dataclass(frozen=True)
class Condition:
    """A formula whose unknowns are made by `minor`. Calling it on a kernel tests that kernel."""

    holds: Node = TRUE
    raises: Node = FALSE
    """Where it has no answer, as when it divides by zero."""

    @property
    def roots(self) -> tuple[Node, Node]:
        return self.holds, self.raises

    @cached_property
    def masks(self) -> list[int]:
        """The minors that it reads."""
        return masks_in(self.roots)

    def __and__(self, other: "Condition") -> "Condition":
        raises = nodes.disjunction(self.raises, nodes.conjunction(self.holds, other.raises))
        return Condition(nodes.conjunction(self.holds, other.holds), raises)

    def __invert__(self) -> "Condition":
        return Condition(nodes.negation(self.holds), self.raises)

    def __or__(self, other: "Condition") -> "Condition":
        return Condition(nodes.disjunction(self.holds, other.holds), (~self & other).raises)

    def within(self, size: int) -> "Condition":
        """What it demands of the leading items alone, so that a failure prunes every extension."""
        parts = nodes.operands(self.holds, "and") if self.raises is FALSE else []
        return Condition(nodes.every(part for part in parts if max(masks_in([part]), default=0) < 1 << size))

    def __call__(self, kernel: Kernel) -> bool:
        """The plain reference."""
        point: dict[str, Any] = {minor(mask).value: kernel.minor(subset_of(mask)) for mask in self.masks}
        roots: Sequence[Node] = self.roots
        if isinstance(field := kernel.domain, FiniteField):
            roots, constants = self._in_field
            point |= {name: field.convert(value) for name, value in constants.items()}
        holds, raises = evaluate(roots, point)
        if raises:
            raise no_answer(kernel)
        return bool(holds)

    @cached_property
    def _in_field(self) -> tuple[list[Node], dict[str, Any]]:
        """With unknowns in place of the constants, which a field must convert."""
        constants = [node for node in nodes.in_order(self.roots) if node.op == "const"]
        unknowns = {node: nodes.var(f"c{place}") for place, node in enumerate(constants)}
        return nodes.substitute(self.roots, unknowns), {new.value: old.value for old, new in unknowns.items()}

    def is_kept_by(self, symmetry: str, n: int) -> bool:
        """Whether the generators of a symmetry provably leave it as it is."""
        if symmetry in ("switching", "transposition"):  # they change no principal minor
            return True
        if not self.masks or (symmetry == "relabelling" and n == 1):
            return True
        from exactpma.engines.invariance import is_unchanged

        if symmetry == "row-negation":
            moves = [{minor(m): nodes.neg(minor(m)) for m in self.masks if m >> i & 1} for i in range(n)]
        else:  # the first two items change places, or all move down one
            moves = [
                {minor(m): minor(m & ~3 | (m & 1) << 1 | m >> 1 & 1) for m in self.masks},
                {minor(m): minor(m >> 1 | (m & 1) << n - 1) for m in self.masks},
            ]
        return all(is_unchanged(self.roots, move) for move in moves)


def no_answer(kernel: Kernel) -> InputError:
    return InputError(
        f"the condition divides by zero, or raises an error, on the matrix {kernel.to_strings()}; "
        'test the divisor first, as in "p1 != 0 and p12/p1 > 1"'
    )


class _Term(NamedTuple):
    """An expression of the text that is a number."""

    node: Node
    raises: Node = FALSE  # where it divides by zero
    degree: int = 1  # bounds the growth of its digits


def parse_condition(text: str, n: int, field: FiniteField | None = None) -> Condition:
    """The condition on the minors of an n×n matrix. `and` and `or` stop early, as in Python."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the condition is past the limit of {MAX_LENGTH:,} characters; shorten it")
    source = text.translate(TYPOGRAPHY).translate(str.maketrans(_SPELLINGS)).strip()
    source = re.sub(r"(?<![<>=!])=(?!=)", "==", source)
    reader = _ConditionReader(text, source, n, field)
    if not source.isascii() or "#" in source:
        reader.refuse(_ALLOWED)
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError):
        reader.refuse('write it like "p12*p13 >= p1*p123 and det != 0"')
    except (RecursionError, MemoryError):
        raise LimitError(f"{quoted(text)} is too long or too deeply nested; simplify it") from None
    walked = list(ast.walk(tree))
    functions = {part.func for part in walked if isinstance(part, ast.Call)}
    for part in reversed(walked):  # operands first
        if isinstance(part, ast.expr) and part not in functions:
            reader.read(part)
    return reader.truth_value(tree)


class _ConditionReader:
    """Turns expressions into terms, operands first, so that a long text needs no recursion."""

    def __init__(self, text: str, source: str, n: int, field: FiniteField | None) -> None:
        self._text, self._source, self._n, self._field = text, source, n, field
        self._terms: dict[ast.expr, _Term | Condition] = {}

    def refuse(self, why: str) -> NoReturn:
        raise InputError(f"the condition {quoted(self._text, 80)} cannot be used: {why}")

    def _spelling(self, part: ast.expr) -> str:
        return self._source[part.col_offset : part.end_col_offset]

    def truth_value(self, part: ast.expr) -> Condition:
        if not isinstance(condition := self._terms[part], Condition):
            self.refuse(f"{quoted(self._spelling(part))} is a number; compare it, as in det != 0")
        return condition

    def _number(self, part: ast.expr) -> _Term:
        term, field = self._terms[part], self._field
        if isinstance(term, Condition):
            self.refuse(f"{quoted(self._spelling(part))} is true or false, where a number is needed")
        # Beyond a prime field, 2 could be 1 + 1 or the element that is written 2.
        bound = field.characteristic if field and field.degree > 1 and term.node.op == "const" else None
        if field and bound and term.node.value not in range(1 - bound, bound):
            self.refuse(f"in {field.name}, use only whole numbers below {bound}")
        return term

    def _need_order(self) -> None:
        if self._field:
            self.refuse(f"{self._field.name} has no order; use + - * / ^, and compare with == or !=")

    def read(self, part: ast.expr) -> None:
        self._terms[part] = term = self._term(part)
        if isinstance(term, _Term):
            self._limit(term.degree)

    def _limit(self, degree: int) -> None:
        if degree > MAX_DEGREE:
            raise LimitError(f"{quoted(self._text)} is past the limit of degree {MAX_DEGREE:,}; simplify it")

    def _term(self, part: ast.expr) -> _Term | Condition:
        match part:
            case ast.Name(name):
                return _Term(minor(self._mask(name)))
            case ast.Constant(value) if type(value) in (int, float):
                return _Term(nodes.const(parse_rational(self._spelling(part))))
            case ast.UnaryOp(ast.Not(), operand):
                return ~self.truth_value(operand)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                a = self._number(operand)
                return a._replace(node=nodes.neg(a.node)) if isinstance(sign, ast.USub) else a
            case ast.BinOp(left, ast.Pow(), right):
                return self._power(self._number(left), self._terms[right])
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return self._operation(_ARITHMETIC[type(operator)], self._number(left), self._number(right))
            case ast.Call(ast.Name("abs"), [operand], []):
                self._need_order()
                return self._number(operand)._replace(node=nodes.absolute(self._number(operand).node))
            case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as operands, []):
                return reduce(lambda a, b: self._operation(name, a, b), map(self._number, operands))
            case ast.Compare(first, operators, rest) if all(type(op) in _COMPARISONS for op in operators):
                sides = list(map(self._number, [first, *rest]))
                return reduce(and_, map(self._comparison, operators, sides, sides[1:]))
            case ast.BoolOp(operator, operands):
                return reduce(and_ if isinstance(operator, ast.And) else or_, map(self.truth_value, operands))
        self.refuse(f"{quoted(self._spelling(part))} is not understood; {_ALLOWED}")

    def _mask(self, name: str) -> int:
        if name in ("det", "p0"):
            return (1 << self._n) - 1 if name == "det" else 0
        if not re.fullmatch(r"p([0-9]+|(_[0-9]{1,9})+)", name):
            self.refuse(f"{quoted(name)} is no minor; write p1, p12, ... or det")
        if self._n > 9 and "_" not in name and len(name) > 2:
            self.refuse(f"with more than 9 items, separate them, as in p_1_2 or p_12, not {name}")
        items = list(map(int, name[2:].split("_") if "_" in name else name[1:]))
        if len(set(items)) < len(items) or not all(1 <= item <= self._n for item in items):
            self.refuse(f"{name} must name different items from 1 to {self._n}")
        return sum(1 << item - 1 for item in items)

    def _operation(self, op: str, a: _Term, b: _Term) -> _Term:
        if op in ("mod", "min", "max"):
            self._need_order()
        raises = nodes.disjunction(a.raises, b.raises)
        if op in ("div", "mod"):
            raises = nodes.disjunction(raises, nodes.equal(b.node, ZERO))
        degree = a.degree + b.degree if op in ("mul", "div", "mod") else max(a.degree, b.degree)
        return _Term(nodes.make(op, [a.node, b.node]), raises, degree)

    def _power(self, base: _Term, exponent: _Term | Condition) -> _Term:
        power = exponent.node.value if isinstance(exponent, _Term) else None
        if exponent.raises is not FALSE or not isinstance(power, Fraction) or power.denominator > 1:
            self.refuse("an exponent must be a whole number")
        self._limit(degree := base.degree * abs(int(power)))
        raises = nodes.disjunction(base.raises, nodes.equal(base.node, ZERO) if power < 0 else FALSE)
        return _Term(nodes.power(base.node, int(power)), raises, max(degree, 1))

    def _comparison(self, operator: ast.cmpop, a: _Term, b: _Term) -> Condition:
        if not isinstance(operator, ast.Eq | ast.NotEq):
            self._need_order()
        if self._field and a.node.op == b.node.op == "const":  # they would be compared as rationals
            a = a._replace(node=nodes.const(int(self._field.convert(a.node.value - b.node.value))))
            b = b._replace(node=ZERO)
        return Condition(_COMPARISONS[type(operator)](a.node, b.node), nodes.disjunction(a.raises, b.raises))
