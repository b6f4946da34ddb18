"""From a formula on rationals to a program on integers: a number is a quotient, never divided out."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactpma.engines.compiled.integers import INNER, OUTER, Integers, Monomial, Test, Value, inverted
from exactpma.formula.nodes import Node, fold, in_order, in_rows

_MOST_FACTORS = 8
_MOST_EXPANDED = 9  # beyond this, k⁴ steps are fewer than k·2^k

Matrix = tuple[tuple[Value, ...], ...]


@dataclass(frozen=True)
class Quotient:
    """Σ terms / (scale · Π divisors). The scale and the divisors are positive."""

    terms: list[Monomial]
    scale: int = 1
    divisors: Counter[Value] = field(default_factory=Counter)

    @property
    def is_short_product(self) -> bool:
        return len(self.terms) == 1 and len(self.terms[0][1]) < _MOST_FACTORS


@dataclass(frozen=True)
class Unknown:
    """The values that an entry takes, and whether it is outer or inner."""

    values: Sequence[Fraction]
    varies: int

    @property
    def scale(self) -> int:
        return math.lcm(*{value.denominator for value in self.values})


class Lowering:
    """Has a method `_op` for each operation. A number becomes a Quotient, and a condition a Test."""

    def __init__(self, roots: Sequence[Node], unknowns: Mapping[str, Unknown]) -> None:
        self.integers, self._unknowns = Integers(), unknowns
        self._determinants = Determinants(self.integers)
        self._done: dict[Node, Any] = {}
        order = in_order(roots)
        self._uses = Counter(arg for node in order for arg in node.args) + Counter(roots)
        links = Counter(arg for node in order for arg in node.args if arg.op == node.op)
        self._chained = {
            node for node in order if node.op in ("and", "or") and links[node] == self._uses[node] == 1
        }
        fold(roots, self._lowered, self._done)

    def _lowered(self, node: Node, args: list[Any]) -> Quotient | Test | None:
        if node in self._chained:  # the end of its chain of `and` or `or` takes all the members at once
            return None
        found: Quotient | Test = getattr(self, f"_{node.op}")(node, *args)
        if isinstance(found, Quotient) and self._uses[node] > 1 and len(found.terms) > 1:
            return self._gathered(found)
        return found

    def test(self, node: Node) -> Test:
        found: Test = self._done[node]
        return found

    def number(self, node: Node) -> tuple[Value, Value]:
        """A numerator and a positive denominator."""
        return self._top(self._done[node]), self._bottom(self._done[node])

    def _top(self, a: Quotient) -> Value:
        """The numerator, summed into one value."""
        return self.integers.polynomial(a.terms)

    def _bottom(self, a: Quotient) -> Value:
        return self.integers.polynomial([(a.scale, tuple(a.divisors.elements()))])

    def _whole(self, value: Value, like: Quotient) -> Quotient:
        """The value over the denominator of `like`."""
        return Quotient([(1, (value,))], like.scale, like.divisors)

    def _gathered(self, a: Quotient) -> Quotient:
        """The same number with one term, so that its sum is computed once."""
        return self._whole(self._top(a), a)

    def _common(self, numbers: Sequence[Quotient]) -> list[Quotient]:
        """The same numbers over one denominator."""
        scale, bottom = math.lcm(*(a.scale for a in numbers)), Counter[Value]()
        for a in numbers:
            bottom |= a.divisors
        made = []
        for a in numbers:
            extra = tuple((bottom - a.divisors).elements()) if bottom else ()
            terms = (self._gathered(a) if extra and len(a.terms) > 1 else a).terms
            if extra or scale != a.scale:
                terms = [(c * (scale // a.scale), factors + extra) for c, factors in terms]
            made.append(Quotient(terms, scale, bottom))
        return made

    def _const(self, node: Node) -> Quotient:
        return Quotient([(node.value.numerator, ())], node.value.denominator)

    def _var(self, node: Node) -> Quotient:
        unknown = self._unknowns[node.value]
        scale = unknown.scale
        low, high = (int(end(unknown.values) * scale) for end in (min, max))
        return Quotient([(1, (self.integers.input((node.value, 0), low, high, unknown.varies),))], scale)

    def _add(self, node: Node, a: Quotient, b: Quotient) -> Quotient:
        a, b = self._common([a, b])
        total = Quotient(a.terms + b.terms, a.scale, a.divisors)
        return self._gathered(total) if len(total.terms) > 500 else total

    def _neg(self, node: Node, a: Quotient) -> Quotient:
        return Quotient([(-c, factors) for c, factors in a.terms], a.scale, a.divisors)

    def _sub(self, node: Node, a: Quotient, b: Quotient) -> Quotient:
        return self._add(node, a, self._neg(node, b))

    def _mul(self, node: Node, a: Quotient, b: Quotient) -> Quotient:
        if any(factors for _, factors in a.terms):
            a, b = (x if x.is_short_product else self._gathered(x) for x in (a, b))
        terms = [(c * d, left + right) for c, left in a.terms for d, right in b.terms]
        return Quotient(terms, a.scale * b.scale, a.divisors + b.divisors)

    def _pow(self, node: Node, a: Quotient) -> Quotient:
        a = result = self._gathered(a)
        for bit in f"{node.value:b}"[1:]:
            result = self._gathered(self._mul(node, result, result))
            result = self._mul(node, result, a) if bit == "1" else result
        return result

    def _div(self, node: Node, a: Quotient, b: Quotient) -> Quotient:
        integers, divisor = self.integers, self._top(b)
        vanishes = integers.is_zero(divisor)
        sign = integers.select(integers.negative(divisor), integers.const(-1), integers.one)
        size = integers.select(vanishes, integers.one, integers.absolute(divisor))
        size = integers.within(size, 1, divisor.size or 1)
        factors = self._top(a), integers.select(vanishes, integers.zero, sign)  # a/0 is 0
        above, below = b.divisors - a.divisors, a.divisors - b.divisors + Counter([size])
        common = math.gcd(a.scale, b.scale)
        return Quotient([(b.scale // common, (*factors, *above.elements()))], a.scale // common, below)

    def _abs(self, node: Node, a: Quotient) -> Quotient:
        return self._whole(self.integers.absolute(self._top(a)), a)

    def _floor(self, node: Node, a: Quotient) -> Quotient:
        bottom = self._bottom(a)
        return Quotient([(1, (self.integers.floordiv(self._top(a), bottom),))])

    def _mod(self, node: Node, a: Quotient, b: Quotient) -> Quotient:
        a, b = self._common([a, b])
        if (divisor := self._top(b)).low > 0:
            return self._whole(self.integers.remainder(self._top(a), divisor), a)
        return self._sub(node, a, self._mul(node, b, self._floor(node, self._div(node, a, b))))

    def _if(self, node: Node, test: Test, a: Quotient, b: Quotient) -> Quotient:
        a, b = self._common([a, b])
        return self._whole(self.integers.select(test, self._top(a), self._top(b)), a)

    def _min(self, node: Node, a: Quotient, b: Quotient) -> Quotient:
        a, b = self._gathered(a), self._gathered(b)
        return self._if(node, self._lt(node, a, b), a, b)

    def _max(self, node: Node, a: Quotient, b: Quotient) -> Quotient:
        a, b = self._gathered(a), self._gathered(b)
        return self._if(node, self._lt(node, a, b), b, a)

    def _det(self, node: Node, *_: object) -> Quotient:
        distinct = list(dict.fromkeys(node.args))
        entries = self._common([self._done[arg] for arg in distinct])
        tops = dict(zip(distinct, map(self._top, entries), strict=True))
        value = self._determinants.of(
            tuple(tuple(tops[entry] for entry in row) for row in in_rows(node.args))
        )
        divisors = Counter({divisor: power * node.value for divisor, power in entries[0].divisors.items()})
        return Quotient([(1, (value,))], entries[0].scale ** node.value, divisors)

    def _gap(self, node: Node, a: Quotient, b: Quotient) -> Value:
        """An integer with the sign of a - b."""
        terms = self._sub(node, a, b).terms
        common = math.gcd(*(c for c, _ in terms)) or 1
        return self.integers.polynomial((c // common, factors) for c, factors in terms)

    def _truth(self, node: Node) -> Test:
        return self.integers.true if node.value else self.integers.false

    def _lt(self, node: Node, a: Quotient, b: Quotient) -> Test:
        return self.integers.negative(self._gap(node, a, b))

    def _le(self, node: Node, a: Quotient, b: Quotient) -> Test:
        return inverted(self._lt(node, b, a))

    def _eq(self, node: Node, a: Quotient, b: Quotient) -> Test:
        return self.integers.is_zero(self._gap(node, a, b))

    def _not(self, node: Node, p: Test) -> Test:
        return inverted(p)

    def _members(self, node: Node) -> list[Test]:
        found, stack = [], list(node.args)
        while stack:
            if (top := stack.pop()) in self._chained:
                stack += top.args
            else:
                found.append(self._done[top])
        return found

    def _and(self, node: Node, *_: object) -> Test:
        return self.integers.every(self._members(node))

    def _or(self, node: Node, *_: object) -> Test:
        return inverted(self.integers.every(map(inverted, self._members(node))))

    def _iff(self, node: Node, p: Test, q: Test) -> Test:
        return inverted(self.integers.differ(p, q))


class Determinants:
    """Determinants without division, so that a singular block is no special case. They share their pieces."""

    def __init__(self, integers: Integers) -> None:
        self._integers = integers
        self._known: dict[Matrix, Value] = {(): integers.one}

    def of(self, matrix: Matrix) -> Value:
        if (value := self._known.get(matrix)) is None:
            kinds = {entry.varies for row in matrix for entry in row}
            bordered = OUTER in kinds and max(kinds) >= INNER
            if len(matrix) > _MOST_EXPANDED + 2 * bordered:
                value = self._by_birds_method(matrix)
            else:
                # A new item's row and column both go, which leaves minors of the outer entries alone.
                value = self._integers.polynomial(self._expanded(matrix, 2 if bordered else 1))
            hadamard = math.isqrt(math.prod(sum(entry.size**2 for entry in row) for row in matrix))
            value = self._known[matrix] = self._integers.within(value, -hadamard, hadamard)
        return value

    def _expanded(self, matrix: Matrix, depth: int) -> Iterator[Monomial]:
        """Laplace's expansion, along the line with the most inner entries."""
        size, columns = len(matrix), tuple(zip(*matrix, strict=True))
        inner = [sum(entry.varies >= INNER for entry in line) for line in columns + matrix]
        place = max(range(2 * size), key=lambda k: (inner[k], k))
        by_row, place = divmod(place, size)
        for other, entry in enumerate((matrix if by_row else columns)[place]):
            if entry is not self._integers.zero:
                i, j = (place, other) if by_row else (other, place)
                rest = tuple(row[:j] + row[j + 1 :] for row in matrix[:i] + matrix[i + 1 :])
                deeper = depth > 1 and any(x.varies >= INNER for row in rest for x in row)
                for sign, factors in self._expanded(rest, depth - 1) if deeper else [(1, (self.of(rest),))]:
                    yield -sign if (i + j) % 2 else sign, (entry, *factors)

    def _by_birds_method(self, matrix: Matrix) -> Value:
        """Repeat X → μ(X)·A, where μ keeps the upper triangle and puts -Σ_(j>i) X[j,j] at (i, i)."""
        integers, n = self._integers, len(matrix)
        upper = {(i, j): matrix[i][j] for i in range(n) for j in range(i, n)}
        for _ in range(n - 1):
            for i in range(n):
                upper[i, i] = integers.dot((-1, upper[j, j], integers.one) for j in range(i + 1, n))
            for i, j in (mu := upper.copy()):
                upper[i, j] = integers.dot((1, mu[i, k], matrix[k][j]) for k in range(i, n))
        return integers.dot([((-1) ** (n - 1), upper[0, 0], integers.one)])
