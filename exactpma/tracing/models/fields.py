"""Traced elements of a finite field GF(p^k).

An element is k traced integers: the coefficients of its polynomial. They are reduced modulo p only to be
compared, or when they would grow long. So a minor is a plain integer minor, and its symmetries show.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from exactpma.formula import nodes
from exactpma.linalg.finite_fields import FieldElement, FiniteField
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import (
    Rows,
    Traced,
    TracedDomain,
    TracedNumber,
    condition,
    holds,
    real,
    real_node,
)

_LONG = 1 << 28  # a product of two shorter coefficients fits in a machine word


def coefficients(element: FieldElement) -> list[int]:
    """From the constant up. For an odd p they lie on both sides of 0, so those of -x are their negatives."""
    p, code = element.domain.characteristic, int(element)
    digits = (code // p**k % p for k in range(element.domain.degree))
    return [digit - p if 2 * digit > p else digit for digit in digits]


def _field_operators(operation: Callable[["Element", "Element"], Any]) -> tuple[Any, Any]:
    def forward(self: "Element", other: object) -> Any:
        is_scalar = isinstance(other, int | Fraction | FieldElement | Traced)
        return operation(self, self.domain.convert(other)) if is_scalar else NotImplemented

    return forward, lambda self, other: operation(self.domain.convert(other), self)


class Element(TracedNumber):
    """Each field has its own subclass. `bound` estimates the size of a coefficient, and decides nothing."""

    domain: "TracedField"

    def __init__(self, coefficients: Sequence[Any], bound: int | None = None) -> None:
        self.coefficients, self.bound = coefficients, bound or self.domain.characteristic

    def coordinates(self) -> list[Any]:
        """Its coefficients modulo p, which fix it."""
        return [x % self.domain.characteristic for x in self.coefficients]

    def shortened(self) -> "Element":
        return self if self.bound < _LONG else type(self)(self.coordinates())

    def _sum(self, other: "Element") -> "Element":
        total = list(map(operator.add, self.coefficients, other.coefficients))
        return type(self)(total, self.bound + other.bound)

    def _product(self, other: "Element") -> "Element":
        a, b, k = self.shortened(), other.shortened(), self.domain.degree
        product: list[Any] = [0] * (2 * k - 1)
        for i, x in enumerate(a.coefficients):
            for j, y in enumerate(b.coefficients):
                product[i + j] += x * y
        while len(product) > k:  # the modulus is monic, and is zero in the field
            top = product.pop()
            for j, weight in enumerate(self.domain.modulus[:-1]):
                product[j - k] -= weight * top
        return type(self)(product, a.bound * b.bound * k * self.domain.characteristic ** (k - 1))

    def _inverse(self) -> Any:
        current().require(self.where_true(), division=True)
        return self ** (self.domain.order - 2)

    __add__, __radd__ = _field_operators(_sum)
    __sub__, __rsub__ = _field_operators(lambda a, b: a + -b)
    __mul__, __rmul__ = _field_operators(_product)
    __truediv__, __rtruediv__ = _field_operators(lambda a, b: a * b._inverse())

    def __neg__(self) -> "Element":
        return type(self)([-x for x in self.coefficients], self.bound)

    def __pow__(self, exponent: object) -> Any:
        if not isinstance(exponent, int):
            raise Untraceable("it takes this power in a finite field")
        base, power = self._inverse() if exponent < 0 else self, self.domain.convert(1)
        for bit in f"{abs(exponent):b}":
            power = power * power * base if bit == "1" else power * power
        return power

    def __eq__(self, other: object) -> Any:
        if isinstance(other, int | Fraction) and other.denominator == 1 and 0 <= other < self.domain.order:
            other = self.domain.field.element(int(other))  # such an integer is compared as a code
        difference = self - self.domain.convert(other)
        return condition(nodes.every(holds(residue == 0) for residue in difference.coordinates()))

    def code(self) -> Any:
        """What `int` gives."""
        return sum(x * self.domain.characteristic**k for k, x in enumerate(self.coordinates()))


class TracedField(TracedDomain, FiniteField):
    """It is a `FiniteField` too, so that a kernel reads a list of integers beside it as the real one does."""

    priority, ordered = TracedDomain.priority + 2, False

    def __init__(self, field: FiniteField) -> None:
        super().__init__(field.characteristic, field.modulus)
        self.field, self.expands = field, field.degree > 1
        self.traced_element: type[Element] = type(f"Traced{field.name}", (Element,), {"domain": self})

    def convert(self, value: object) -> Any:
        if isinstance(value, self.traced_element):
            return value
        if not isinstance(value, int | Fraction | FieldElement):
            raise Untraceable(f"it mixes an element of {self.name} with another kind of value")
        return self.traced_element(coefficients(self.field.convert(value)))

    def minors(self, rows: Rows) -> Callable[[Sequence[int]], Any]:
        return lambda subset: self.det([[rows[i][j] for j in subset] for i in subset])

    def det(self, rows: Rows) -> Any:
        if self.expands:
            return self.convert(self.expanded_det(rows))
        entries = [[self.convert(entry).shortened() for entry in row] for row in rows]
        value = nodes.det([[real_node(entry.coefficients[0]) for entry in row] for row in entries])
        largest = max((entry.bound for row in entries for entry in row), default=1)
        return self.traced_element([real(value)], largest ** len(rows))


traced_field = cache(TracedField)
