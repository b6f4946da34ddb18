"""Traced complex numbers, as pairs of traced reals. A formula holds only the two parts."""

from collections.abc import Callable
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.linalg.domains import Domain
from exactpma.linalg.expansion import expanded_determinant
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.complexes import Complex
from exactpma.numbers.conversion import root
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import Real, Rows, Traced, TracedDomain, condition, holds, number, real


def _parts(value: Any) -> tuple[Any, Any]:
    parts = (value.real, value.imag) if isinstance(value, Pair | Complex | complex) else (value, 0)
    if any(number(part) is None for part in parts):
        raise Untraceable(f"it mixes a complex entry with a {type(value).__name__}")
    return tuple(real(number(part) or nodes.ZERO) for part in parts)


def _pair(re: Any, im: Any) -> Any:
    return re if number(im) is nodes.ZERO else Pair(re, im)


class _ComplexDomain(TracedDomain):
    name, priority, ordered = "traced complex entries", TracedDomain.priority + 1, False

    def convert(self, value: Any) -> Any:
        return _pair(*_parts(value))

    def det(self, rows: Rows) -> Any:
        value, items = expanded_determinant(rows), range(len(rows))
        is_hermitian = all((rows[i][j] == rows[j][i].conjugate()) is True for i in items for j in items)
        return _parts(value)[0] if is_hermitian else self.convert(value)


def _operator(operation: Callable[..., tuple[Any, Any]]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def forward(a: Any, b: Any) -> Any:
        return NotImplemented if isinstance(b, Kernel) else _pair(*operation(*_parts(a), *_parts(b)))

    return forward, lambda a, b: forward(b, a)


class Pair(Traced):
    attributes = ("real", "imag", "conjugate")
    domain: Domain = _ComplexDomain()

    def __init__(self, re: Any, im: Any) -> None:
        self.real, self.imag = re, im

    __add__, __radd__ = _operator(lambda a, b, c, d: (a + c, b + d))
    __sub__, __rsub__ = _operator(lambda a, b, c, d: (a - c, b - d))
    __mul__, __rmul__ = _operator(lambda a, b, c, d: (a * c - b * d, a * d + b * c))
    __truediv__, __rtruediv__ = _operator(
        lambda a, b, c, d: ((a * c + b * d) / (c**2 + d**2), (b * c - a * d) / (c**2 + d**2))
    )

    def conjugate(self) -> "Pair":
        return Pair(self.real, -self.imag)

    def __neg__(self) -> "Pair":
        return Pair(-self.real, -self.imag)

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, int):
            return NotImplemented
        return 1 / self**-exponent if exponent < 0 else self * self ** (exponent - 1) if exponent else 1

    def __abs__(self) -> Any:
        square = self.real**2 + self.imag**2
        current().learn(holds(square >= 0))
        return root(square, 2)

    def __eq__(self, other: object) -> Any:
        return condition(nodes.every(holds(a == b) for a, b in zip(_parts(self), _parts(other), strict=True)))

    def __ne__(self, other: object) -> Any:
        return condition(nodes.negation(holds(self == other)))

    __hash__ = Traced.__hash__

    def where_true(self) -> Node:
        return holds(self != 0)

    def __bool__(self) -> bool:
        return current().decide(self.where_true())


def promoted(value: Any, other: Any) -> Any:
    """A complex constant that meets a traced real, as a traced number."""
    return Pair(*_parts(value)) if isinstance(value, Complex | complex) and isinstance(other, Real) else value
