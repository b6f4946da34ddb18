"""Traced numbers that are not rational: roots, logarithms and complex numbers.

Roots and logarithms are compared through their powers, so a formula holds a root only where one is added to
something. A complex number is a pair of traced reals.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.nodes import ZERO, Node
from exactpma.linalg.determinants import doubled
from exactpma.linalg.domains import Domain
from exactpma.linalg.kernel import Matrix
from exactpma.numbers.algebraic import Radical
from exactpma.numbers.complexes import Complex
from exactpma.numbers.conversion import root
from exactpma.numbers.logarithms import LogSum
from exactpma.numbers.rationals import common_factor
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import (
    Real,
    Rows,
    TracedDomain,
    TracedNumber,
    condition,
    holds,
    number,
    real,
    real_node,
)

_MOST_POWER = 1_000


def _by_sides(relation: Callable[[Any, Any], Any]) -> Any:
    return lambda self, other: relation(*self.sides(other))


class Ordered(TracedNumber):
    """Its method `sides(other)` gives two traced numbers that compare as it and the other do."""

    __eq__ = _by_sides(operator.eq)
    __lt__, __le__ = _by_sides(operator.lt), _by_sides(operator.le)
    __gt__, __ge__ = _by_sides(operator.gt), _by_sides(operator.ge)


def _keeping_sign(value: Any, exponent: int) -> Any:
    return value**exponent if exponent % 2 else value ** (exponent - 1) * abs(value)


class Root(Ordered):
    """The number with the radicand's sign whose size is the root of the radicand's size."""

    def __init__(self, radicand: Any, index: int, node: Node | None = None) -> None:
        """`node` is the same number, for sums. Give it if an even root's radicand may be negative."""
        self.radicand, self.index = radicand, index
        self.node = node or nodes.root(real_node(radicand), index)

    @staticmethod
    def of(value: object) -> "Root":
        if isinstance(value, Radical):
            constant, ((index, radicand), *others) = nodes.radicals(value), value.terms
            return Root(real(constant), 1) if others else Root(radicand, index, constant)
        if isinstance(value, Root):
            return value
        if (node := number(value)) is None:
            raise Untraceable(f"it mixes a root with a {type(value).__name__}")
        return Root(real(node), 1)

    def sides(self, other: object) -> tuple[Any, Any]:
        other = Root.of(other)
        index = math.lcm(self.index, other.index)
        left, right = (_keeping_sign(root.radicand, index // root.index) for root in (self, other))
        return left, right

    def _combined(
        self, other: object, operation: Callable[[Any, Any], Any], of_nodes: Callable[..., Node]
    ) -> "Root":
        other = Root.of(other)
        index = math.lcm(self.index, other.index)
        return Root(operation(*self.sides(other)), index, of_nodes(self.node, other.node))

    def __mul__(self, other: object) -> "Root":
        return self._combined(other, operator.mul, nodes.mul)

    __rmul__ = __mul__

    def __truediv__(self, other: object) -> "Root":
        return self._combined(other, operator.truediv, nodes.div)

    def __rtruediv__(self, other: object) -> "Root":
        return Root.of(other) / self

    def __neg__(self) -> "Root":
        return Root(-self.radicand, self.index, nodes.neg(self.node))

    def __abs__(self) -> "Root":
        return Root(abs(self.radicand), self.index, nodes.absolute(self.node))

    def __add__(self, other: object) -> Any:
        return real(nodes.add(self.node, Root.of(other).node))

    def __radd__(self, other: object) -> Any:
        return Root.of(other) + self

    def __sub__(self, other: object) -> Any:
        return self + -Root.of(other)

    def __rsub__(self, other: object) -> Any:
        return Root.of(other) - self

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, int | Fraction):
            raise Untraceable("it takes this power of a root")
        base = self._root_(exponent.denominator) if exponent.denominator > 1 else self
        clears_the_root = exponent.numerator % base.index == 0
        if clears_the_root and (base.index % 2 or current().known(holds(base.radicand >= 0))):
            return base.radicand ** (exponent.numerator // base.index)
        return Root(base.radicand**exponent.numerator, base.index, nodes.power(base.node, exponent.numerator))

    def _root_(self, index: int) -> "Root":
        return Root(self.radicand._root_(index).radicand, self.index * index, nodes.root(self.node, index))


class Logarithm(Ordered):
    """Σ weight·log(base), for positive bases."""

    def __init__(self, terms: dict[Node, Fraction]) -> None:
        self.terms = {base: weight for base, weight in terms.items() if weight and base is not nodes.ONE}

    @staticmethod
    def of(value: object) -> "Logarithm":
        if isinstance(value, LogSum) and not value._constant:
            return Logarithm({nodes.const(b): Fraction(w, value._divisor) for b, w in value._terms.items()})
        if not isinstance(value, Logarithm) and number(value) is not ZERO:
            raise Untraceable("it compares or adds a logarithm and a number other than 0")
        return value if isinstance(value, Logarithm) else Logarithm({})

    def sides(self, other: object) -> tuple[Any, Any]:
        terms = (self - other).terms
        scale = 1 / (common_factor(terms.values()) or Fraction(1))
        if any(abs(weight * scale) > _MOST_POWER for weight in terms.values()):
            raise Untraceable("its logarithms have weights too fine to clear")
        return tuple(  # type: ignore[return-value]
            math.prod(real(base) ** int(side * w * scale) for base, w in terms.items() if side * w > 0)
            for side in (1, -1)
        )

    def __add__(self, other: object) -> "Logarithm":
        terms = dict(self.terms)
        for base, weight in Logarithm.of(other).terms.items():
            terms[base] = terms.get(base, 0) + weight
        return Logarithm(terms)

    def __mul__(self, factor: object) -> "Logarithm":
        if (node := number(factor)) is None or node.op != "const":
            raise Untraceable("it multiplies a logarithm by a value that depends on the case")
        return Logarithm({base: weight * node.value for base, weight in self.terms.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, divisor: Any) -> Any:
        return self * (Fraction(1) / divisor)

    def __neg__(self) -> "Logarithm":
        return self * -1

    def __sub__(self, other: object) -> "Logarithm":
        return self + -Logarithm.of(other)

    def __rsub__(self, other: object) -> Any:
        return -self + other


def logarithm(value: object) -> Logarithm:
    if not isinstance(value, Real | Fraction | int):
        raise Untraceable(f"it takes the logarithm of a {type(value).__name__}")
    if isinstance(value, Real) and value.node.is_irrational:
        raise Untraceable("it takes the logarithm of an eigenvalue or a root")
    current().require(holds(value > 0))
    return Logarithm({real_node(value): Fraction(1)})


def _real_and_imaginary(value: object) -> tuple[Any, Any]:
    parts = (value.real, value.imag) if isinstance(value, Pair | Complex | complex) else (value, 0)
    if any(number(part) is None for part in parts):
        raise Untraceable(f"it mixes a complex entry with a {type(value).__name__}")
    return tuple(real(real_node(part)) for part in parts)


def traced_complex(re: object, im: object) -> Any:
    return re if number(im) is nodes.ZERO else Pair(re, im)


class _ComplexDomain(TracedDomain):
    name, priority, ordered = "traced complex entries", TracedDomain.priority + 1, False
    expands = True

    def convert(self, value: object) -> Any:
        return traced_complex(*_real_and_imaginary(value))

    def det(self, rows: Rows) -> Any:
        value, items = self.expanded_det(rows), range(len(rows))
        is_hermitian = all((rows[i][j] == rows[j][i].conjugate()) is True for i in items for j in items)
        return _real_and_imaginary(value)[0] if is_hermitian else self.convert(value)

    def eigenvalues(self, rows: Rows) -> Sequence[Any]:
        """The doubled matrix of a Hermitian one is symmetric, and has each eigenvalue twice."""
        return super().eigenvalues(doubled(rows))[::2]


def _on_real_parts(relation: Callable[[Any, Any], Any]) -> Any:
    def compare(a: object, b: object) -> Any:
        (x, a_imag), (y, b_imag) = _real_and_imaginary(a), _real_and_imaginary(b)
        current().require(holds((a_imag == 0) & (b_imag == 0)))  # only real numbers have an order
        return relation(x, y)

    return compare


def _complex_operators(
    operation: Callable[..., tuple[Any, Any]],
) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def forward(a: object, b: object) -> Any:
        return (
            NotImplemented
            if isinstance(b, Matrix)
            else traced_complex(*operation(*_real_and_imaginary(a), *_real_and_imaginary(b)))
        )

    return forward, lambda a, b: forward(b, a)


class Pair(TracedNumber):
    attributes = ("real", "imag", "conjugate")
    domain: Domain = _ComplexDomain()

    def __init__(self, re: Any, im: Any) -> None:
        self.real, self.imag = re, im

    __add__, __radd__ = _complex_operators(lambda a, b, c, d: (a + c, b + d))
    __sub__, __rsub__ = _complex_operators(lambda a, b, c, d: (a - c, b - d))
    __mul__, __rmul__ = _complex_operators(lambda a, b, c, d: (a * c - b * d, a * d + b * c))
    __truediv__, __rtruediv__ = _complex_operators(
        lambda a, b, c, d: ((a * c + b * d) / (c**2 + d**2), (b * c - a * d) / (c**2 + d**2))
    )

    def coordinates(self) -> tuple[Any, Any]:
        return self.real, self.imag

    __lt__, __le__, __gt__, __ge__ = map(_on_real_parts, (operator.lt, operator.le, operator.gt, operator.ge))

    def conjugate(self) -> "Pair":
        return Pair(self.real, -self.imag)

    def __neg__(self) -> "Pair":
        return Pair(-self.real, -self.imag)

    def __pow__(self, exponent: object) -> Any:
        if not isinstance(exponent, int):
            return NotImplemented
        return 1 / self**-exponent if exponent < 0 else math.prod([self] * exponent)

    def __abs__(self) -> Any:
        square = self.real**2 + self.imag**2
        current().learn(holds(square >= 0))
        return root(square, 2)

    def __eq__(self, other: object) -> Any:
        return condition(
            nodes.every(
                holds(a == b)
                for a, b in zip(_real_and_imaginary(self), _real_and_imaginary(other), strict=True)
            )
        )


def promoted(value: object, other: object) -> Any:
    """A complex or irrational constant that meets a traced real, as a traced number."""
    if isinstance(value, Radical) and isinstance(other, Real):
        return Root.of(value)
    return (
        Pair(*_real_and_imaginary(value))
        if isinstance(value, Complex | complex) and isinstance(other, Real)
        else value
    )
