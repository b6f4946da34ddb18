"""Exact arithmetic on a column of minors at once: rationals, and elements of a small finite field."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.formula.nodes import Node, in_order, rows_of
from exactpma.linalg.expansion import all_principal_minors
from exactpma.linalg.finite_fields import FiniteField
from exactpma.spaces.coded import field_code

_WORD = 1 << 63
_LOGIC: dict[str, Any] = {"and": np.logical_and, "or": np.logical_or, "iff": np.equal, "not": np.logical_not}


@dataclass(frozen=True)
class Integers:
    """An array or one integer, none larger than `bound`. Arrays leave words before they could overflow."""

    values: Any
    bound: int

    @classmethod
    def of(cls, values: Any) -> "Integers":
        if isinstance(values, int):
            return cls(values, abs(values))
        return cls(values, max(int(values.max(initial=0)), -int(values.min(initial=0))))

    def combined(self, other: "Integers", operation: Callable[[Any, Any], Any], bound: int) -> "Integers":
        a, b = self.values, other.values
        if max(bound, self.bound, other.bound) >= _WORD:
            a, b = np.array(a, object, ndmin=1), np.array(b, object, ndmin=1)
        return Integers(operation(a, b), bound)

    def __add__(self, other: "Integers") -> "Integers":
        return self.combined(other, operator.add, self.bound + other.bound)

    def __mul__(self, other: "Integers") -> "Integers":
        if isinstance(other.values, int) and other.values == 1:
            return self
        return self.combined(other, operator.mul, self.bound * other.bound)

    def __neg__(self) -> "Integers":
        return Integers(-self.values, self.bound)

    def where(self, test: Any, other: "Integers") -> "Integers":
        return self.combined(other, lambda a, b: np.where(test, a, b), max(self.bound, other.bound))


_ONE = Integers(1, 1)


@dataclass(frozen=True)
class Rationals:
    """Quotients with positive denominators. As in a formula, a/0 is 0."""

    top: Integers
    bottom: Integers = _ONE

    @classmethod
    def constant(cls, value: Fraction) -> "Rationals":
        return cls(Integers.of(value.numerator), Integers.of(value.denominator))

    def __add__(self, other: "Rationals") -> "Rationals":
        a, b = self.bottom.values, other.bottom.values
        if isinstance(a, int) and isinstance(b, int):
            common = math.lcm(a, b)
            top = self.top * Integers.of(common // a) + other.top * Integers.of(common // b)
            return Rationals(top, Integers.of(common))
        return Rationals(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> "Rationals":
        return Rationals(-self.top, self.bottom)

    def __sub__(self, other: "Rationals") -> "Rationals":
        return self + -other

    def __mul__(self, other: "Rationals") -> "Rationals":
        return Rationals(self.top * other.top, self.bottom * other.bottom)

    def inverse(self) -> "Rationals":
        top = self.top.values
        size = Integers(abs(top), self.top.bound).where(top != 0, _ONE)
        return Rationals(self.bottom.where(top > 0, (-self.bottom).where(top < 0, Integers(0, 0))), size)

    def floor(self) -> "Rationals":
        return Rationals(self.top.combined(self.bottom, operator.floordiv, self.top.bound))

    def where(self, test: Any, other: "Rationals") -> "Rationals":
        return Rationals(self.top.where(test, other.top), self.bottom.where(test, other.bottom))

    @property
    def signed(self) -> Any:
        """Integers with the same signs."""
        return self.top.values


class FieldTables:
    """A field's sums and products, on the integers that write its elements."""

    def __init__(self, field: FiniteField) -> None:
        self.field, elements = field, [field.element(k) for k in range(field.order)]
        place = {str(element.value): k for k, element in enumerate(elements)}

        def table(operation: Callable[[Any, Any], Any]) -> NDArray[np.uint16]:
            found = [place[str(operation(a.value, b.value))] for a in elements for b in elements]
            return np.array(found, np.uint16)

        self.sums, self.differences, self.products = map(table, (operator.add, operator.sub, operator.mul))
        self.inverses = np.array([int(1 / a) if a else 0 for a in elements], np.uint16)
        self.codes = np.array(list(map(field_code, elements)), np.int64)
        self._by_code = np.zeros(2 * field.order, np.uint16)
        self._by_code[self.codes] = np.arange(field.order)

    def of_codes(self, codes: Any) -> "FieldElements":
        return FieldElements(self._by_code[codes], self)

    def constant(self, value: Fraction) -> "FieldElements":
        return FieldElements(np.array([int(self.field.convert(value))], np.uint16), self)


tables_of = cache(FieldTables)


@dataclass(frozen=True)
class FieldElements:
    """Of a field with at most 256 elements, so that a pair of them indexes a table in 16 bits."""

    signed: Any
    """Zero exactly where the element is."""
    tables: FieldTables

    def _look_up(self, table: NDArray[np.uint16], other: "FieldElements") -> "FieldElements":
        return FieldElements(table.take(self.signed * self.tables.field.order + other.signed), self.tables)

    def __add__(self, other: "FieldElements") -> "FieldElements":
        return self._look_up(self.tables.sums, other)

    def __sub__(self, other: "FieldElements") -> "FieldElements":
        return self._look_up(self.tables.differences, other)

    def __mul__(self, other: "FieldElements") -> "FieldElements":
        return self._look_up(self.tables.products, other)

    def __neg__(self) -> "FieldElements":
        return FieldElements(self.tables.differences.take(self.signed), self.tables)

    def inverse(self) -> "FieldElements":
        return FieldElements(self.tables.inverses.take(self.signed), self.tables)


def evaluate_columns(
    roots: Sequence[Node], column: Callable[[Node], Any], constant: Callable[[Fraction], Any]
) -> list[Any]:
    """The twin of `formula.evaluation.evaluate`, where `column` gives each unknown many values at once."""
    order, values = in_order(roots), dict[Node, Any]()
    last_use = {arg: node for node in order for arg in node.args}
    for node in order:
        if node.op == "var":
            values[node] = column(node)
        elif node.op == "const":
            values[node] = constant(node.value)
        elif node.op == "truth":
            values[node] = node.value
        elif node.op == "det":
            rows = [[values[entry] for entry in row] for row in rows_of(node)]
            values[node] = all_principal_minors(rows)[-1]
        else:
            values[node] = _apply(node, *(values[arg] for arg in node.args))
        for arg in {*node.args} - {*roots}:  # columns are large, so each is freed after its last use
            if last_use[arg] is node:
                del values[arg]
    return [values[root] for root in roots]


def _apply(node: Node, *args: Any) -> Any:
    a, b = args[0], args[-1]
    match node.op:
        case "add" | "sub" | "mul":
            return getattr(operator, node.op)(a, b)
        case "lt" | "le" | "eq":
            return getattr(operator, node.op)((a - b).signed, 0)
        case "neg":
            return -a
        case "div":
            return a * b.inverse()
        case "pow":
            for bit in f"{node.value:b}"[1:]:
                a = a * a * b if bit == "1" else a * a
            return a
        case "abs":
            return a.where(a.signed > 0, -a)
        case "min" | "max":
            return a.where(((a - b).signed < 0) == (node.op == "min"), b)
        case "floor":
            return a.floor()
        case "mod":
            return a - b * (a * b.inverse()).floor()
        case "if":
            return args[1].where(a, b)
    return _LOGIC[node.op](*args)
