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

from exactpma.formula.nodes import Node, fold, in_order, in_rows
from exactpma.linalg.expansion import all_principal_minors
from exactpma.linalg.finite_fields import FiniteField
from exactpma.numbers.operators import whole_power
from exactpma.spaces.coded import field_code

_WORD = 1 << 63
_LOGIC: dict[str, Any] = {
    "and": np.logical_and,
    "or": np.logical_or,
    "iff": np.equal,
    "not": np.logical_not,
}


@dataclass(frozen=True)
class IntColumn:
    """An array or one integer, none larger than `bound`. Arrays leave words before they could overflow."""

    values: Any
    bound: int

    @classmethod
    def of(cls, values: Any) -> "IntColumn":
        if isinstance(values, int):
            return cls(values, abs(values))
        return cls(values, max(int(values.max(initial=0)), -int(values.min(initial=0))))

    def combined(self, other: "IntColumn", operation: Callable[[Any, Any], Any], bound: int) -> "IntColumn":
        a, b = self.values, other.values
        if max(bound, self.bound, other.bound) >= _WORD:
            a, b = np.array(a, object, ndmin=1), np.array(b, object, ndmin=1)
        return IntColumn(operation(a, b), bound)

    def __add__(self, other: "IntColumn") -> "IntColumn":
        return self.combined(other, operator.add, self.bound + other.bound)

    def __mul__(self, other: "IntColumn") -> "IntColumn":
        if isinstance(other.values, int) and other.values == 1:
            return self
        return self.combined(other, operator.mul, self.bound * other.bound)

    def __neg__(self) -> "IntColumn":
        return IntColumn(-self.values, self.bound)

    def where(self, test: NDArray[np.bool_], other: "IntColumn") -> "IntColumn":
        return self.combined(other, lambda a, b: np.where(test, a, b), max(self.bound, other.bound))


_ONE = IntColumn(1, 1)


@dataclass(frozen=True)
class RationalColumn:
    """Quotients with positive denominators. As in a formula, a/0 is 0."""

    top: IntColumn
    bottom: IntColumn = _ONE

    @classmethod
    def constant(cls, value: Fraction) -> "RationalColumn":
        return cls(IntColumn.of(value.numerator), IntColumn.of(value.denominator))

    def __add__(self, other: "RationalColumn") -> "RationalColumn":
        a, b = self.bottom.values, other.bottom.values
        if isinstance(a, int) and isinstance(b, int):
            common = math.lcm(a, b)
            top = self.top * IntColumn.of(common // a) + other.top * IntColumn.of(common // b)
            return RationalColumn(top, IntColumn.of(common))
        return RationalColumn(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> "RationalColumn":
        return RationalColumn(-self.top, self.bottom)

    def __sub__(self, other: "RationalColumn") -> "RationalColumn":
        return self + -other

    def __mul__(self, other: "RationalColumn") -> "RationalColumn":
        return RationalColumn(self.top * other.top, self.bottom * other.bottom)

    def inverse(self) -> "RationalColumn":
        top = self.top.values
        size = IntColumn(abs(top), self.top.bound).where(top != 0, _ONE)
        signed_bottom = self.bottom.where(top > 0, (-self.bottom).where(top < 0, IntColumn(0, 0)))
        return RationalColumn(signed_bottom, size)

    def floor(self) -> "RationalColumn":
        return RationalColumn(self.top.combined(self.bottom, operator.floordiv, self.top.bound))

    def where(self, test: NDArray[np.bool_], other: "RationalColumn") -> "RationalColumn":
        return RationalColumn(self.top.where(test, other.top), self.bottom.where(test, other.bottom))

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

    def of_codes(self, codes: NDArray[np.int64]) -> "FieldColumn":
        return FieldColumn(self._by_code[codes], self)

    def constant(self, value: Fraction) -> "FieldColumn":
        return FieldColumn(np.array([int(self.field.convert(value))], np.uint16), self)


tables_of = cache(FieldTables)


@dataclass(frozen=True)
class FieldColumn:
    """Of a field with at most 256 elements, so that a pair of them indexes a table in 16 bits."""

    signed: NDArray[np.uint16]
    """Zero exactly where the element is."""
    tables: FieldTables

    def _look_up(self, table: NDArray[np.uint16], other: "FieldColumn") -> "FieldColumn":
        return FieldColumn(table.take(self.signed * self.tables.field.order + other.signed), self.tables)

    def __add__(self, other: "FieldColumn") -> "FieldColumn":
        return self._look_up(self.tables.sums, other)

    def __sub__(self, other: "FieldColumn") -> "FieldColumn":
        return self._look_up(self.tables.differences, other)

    def __mul__(self, other: "FieldColumn") -> "FieldColumn":
        return self._look_up(self.tables.products, other)

    def __neg__(self) -> "FieldColumn":
        return FieldColumn(self.tables.differences.take(self.signed), self.tables)

    def inverse(self) -> "FieldColumn":
        return FieldColumn(self.tables.inverses.take(self.signed), self.tables)


def evaluate_columns(
    roots: Sequence[Node], column: Callable[[Node], Any], constant: Callable[[Fraction], Any]
) -> list[Any]:
    """The twin of `formula.evaluation.evaluate`, where `column` gives each unknown many values at once."""
    values: dict[Node, Any] = {}
    last_use = {arg: node for node in in_order(roots) for arg in node.args}

    def value(node: Node, args: list[Any]) -> Any:
        for arg in node.args:
            if last_use[arg] is node and arg not in roots:  # columns are large, so each is freed early
                values[arg] = None
        if node.op == "var":
            return column(node)
        if node.op == "const":
            return constant(node.value)
        return _apply(node, *args) if args else node.value

    fold(roots, value, values)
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
            return whole_power(a, node.value)
        case "abs":
            return a.where(a.signed > 0, -a)
        case "min" | "max":
            return a.where(((a - b).signed < 0) == (node.op == "min"), b)
        case "floor":
            return a.floor()
        case "mod":
            return a - b * (a * b.inverse()).floor()
        case "det":
            return all_principal_minors(in_rows(args))[-1]
        case "if":
            return args[1].where(a, b)
    return _LOGIC[node.op](*args)
