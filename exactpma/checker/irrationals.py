"""Eigenvalues and roots in a formula: their values at a rational point, and what a proof may assume of them.

A value is an interval with bounds on its Weil height H and its degree D. By Liouville's inequality a number
that is not zero is at least 1/H^D in size, so a narrower interval round zero proves a tie.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, pairwise
from math import ceil, factorial, floor, lcm, perm, prod
from typing import Any, NamedTuple

from .limits import in_budget, require_bits
from .radicals import bits, bounded
from .rules import AT_LEAST_0, NIL, AnyNode

MAX_VIETA = 8  # Vieta's formulas hold every principal minor


class Unsure(Exception):
    """The intervals are too wide to tell."""


class Source(NamedTuple):
    """Number `place` of the `count` roots of some rational polynomial, which `family` names."""

    family: Hashable
    count_: int
    place: int


Weights = dict[Source, Fraction | None]


class Interval:
    """A real algebraic number in [low, high], with log₂ H at most `height`.

    It is a rational function of the sources in `weights`. A source with a weight enters only as that multiple
    of itself, added on; one with None enters in any way.
    """

    def __init__(self, low: Fraction, high: Fraction, height: int, weights: Weights) -> None:
        self.low, self.high, self.height, self.weights = bounded(low), bounded(high), height, weights

    @staticmethod
    def of(value: Any) -> "Interval":
        if isinstance(value, Interval):
            return value
        return Interval(Fraction(value), Fraction(value), bits(value), {})

    def __add__(self, value: Any) -> "Interval":
        other, weights = Interval.of(value), dict(self.weights)
        for source, weight in other.weights.items():
            before = weights.get(source, 0)
            weights[source] = None if weight is None or before is None else weight + before
        return Interval(self.low + other.low, self.high + other.high, self.height + other.height + 1, weights)

    def __mul__(self, value: Any) -> "Interval":
        other = Interval.of(value)
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        weights: Weights = dict.fromkeys([*self.weights, *other.weights])
        if not isinstance(value, Interval):
            weights |= {source: x * value for source, x in self.weights.items() if x is not None}
        return Interval(min(ends), max(ends), self.height + other.height, weights)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Interval":
        return self * -1

    def __sub__(self, other: Any) -> "Interval":
        return self + -Interval.of(other)

    def __rsub__(self, other: Any) -> "Interval":
        return -self + Interval.of(other)

    def inverse(self) -> "Interval":
        """Of an interval that does not hold zero."""
        return Interval(1 / self.high, 1 / self.low, self.height, dict.fromkeys(self.weights))

    def _degree(self) -> int:
        """A conjugation permutes each family. Exchanging sources of equal weight gives nothing new."""
        families = defaultdict(list)
        for source, weight in self.weights.items():
            if weight != 0:
                families[source.family, source.count_].append(weight)
        degree = 1
        for (_, count), weights in families.items():
            alike = Counter(weight for weight in weights if weight is not None)
            degree *= perm(count, len(weights)) // prod(map(factorial, alike.values()))
        return degree

    def _sign(self) -> int:
        if self.low > 0 or self.high < 0:
            return 1 if self.low > 0 else -1
        width = self.high - self.low
        zero_bits = width.denominator.bit_length() - width.numerator.bit_length() - 1  # width < 2^-zero_bits
        if width and zero_bits < self.height * self._degree():
            raise Unsure
        return 0

    def __bool__(self) -> bool:
        return self._sign() != 0

    def __gt__(self, other: Any) -> bool:
        return self.__sub__(other)._sign() > 0

    def __lt__(self, other: Any) -> bool:
        return self.__sub__(other)._sign() < 0

    def __floor__(self) -> int:
        if self.high - self.low >= 1:
            raise Unsure
        whole: int = floor(self.high)
        return whole - 1 if self < whole else whole


def root(value: Any, index: int, precision: int, name: Hashable) -> Any:
    """The real root; for an even index, that of the absolute value. `name` tells it from other roots."""
    if not value:
        return Fraction(0)
    if value < 0:
        return root(-value, index, precision, name) * (-1 if index % 2 else 1)
    require_bits(precision * index)
    number, unit = Interval.of(value), Fraction(1, 1 << precision)
    low, high = (_whole_root(ceil(end / unit**index), index) for end in (number.low, number.high))
    weights: Weights = dict.fromkeys([*number.weights, Source(name, index, 0)])
    return Interval((low - 1) * unit, (high + 1) * unit, number.height, weights)


def _whole_root(value: int, index: int) -> int:
    """The integer part of the root of a positive integer. Newton's steps fall to it from above."""
    guess = 1 << -(-value.bit_length() // index)
    while in_budget() and (lower := ((index - 1) * guess + value // guess ** (index - 1)) // index) < guess:
        guess = lower
    return guess


class Spectrum:
    """The eigenvalues of a rational symmetric matrix, by bisection on a multiple of it with whole entries."""

    def __init__(self, rows: Sequence[Sequence[Fraction]]) -> None:
        self._scale = reduce(lambda a, b: bounded(lcm(a, b)), (x.denominator for row in rows for x in row))
        whole = [[int(x * self._scale) for x in row] for row in rows]
        reach = 1 << max(sum(map(abs, row)) for row in whole).bit_length()
        require_bits(len(rows) * reach.bit_length())
        self._height, self._coefficients = bits(Fraction(max(reach, self._scale))), _charpoly(whole)
        self._ends = [(Fraction(-reach), Fraction(reach))] * len(rows)  # each lies in [low, high)
        self._irrational = 0
        for index in range(len(rows)):  # a rational root of this monic polynomial is an integer
            low, _ = self._narrowed(index, Fraction(1))
            if self._count_beyond(low, 1) < len(rows) - index:
                self._ends[index] = low, low
            else:
                self._irrational += 1

    def eigenvalue(self, index: int, precision: int) -> Any:
        low, high = (end / self._scale for end in self._narrowed(index, Fraction(1, 1 << precision)))
        source = Source(self, self._irrational, index)
        return low if low == high else Interval(low, high, self._height, {source: Fraction(1)})

    def _narrowed(self, index: int, width: Fraction) -> tuple[Fraction, Fraction]:
        low, high = self._ends[index]
        while high - low > width:
            middle = (low + high) / 2
            low, high = (low, middle) if self._count_beyond(middle, -1) > index else (middle, high)
        self._ends[index] = low, high
        return low, high

    def _count_beyond(self, point: Fraction, side: int) -> int:
        """How many eigenvalues are above the point, or for side -1 below. All are real, so Descartes' rule
        on the shifted polynomial counts them exactly."""
        require_bits(len(self._ends) * bits(point))
        shifted = [c * point.denominator**k for k, c in enumerate(self._coefficients)]
        for end in range(len(shifted), 1, -1):
            for k in range(1, end if in_budget() else 0):
                shifted[k] += shifted[k - 1] * point.numerator
        signs = [c * side**k > 0 for k, c in enumerate(shifted) if c]
        return sum(a != b for a, b in pairwise(signs))


def _charpoly(rows: list[list[int]]) -> list[int]:
    """The coefficients of det(xI - A) for a symmetric A, highest first, by Faddeev and LeVerrier's rule."""
    coefficients, product = [1], [[0] * len(rows) for _ in rows]
    for k in range(1, len(rows) + 1):
        for i, row in enumerate(product):
            row[i] += coefficients[-1]
        product = [[sum(map(int.__mul__, a, b)) for b in rows if in_budget()] for a in product]
        coefficients.append(-sum(row[i] for i, row in enumerate(product)) // k)
    return coefficients


def defining_signs(node: AnyNode, make: Callable[..., Any]) -> Iterator[tuple[Any, int]]:
    """Nodes with their signs, which together define a root, or all the eigenvalues of one matrix.

    `make(op, *args, value=...)` builds a node, and folds nothing.
    """
    if node.op == "root":
        radicand = node.args[0] if node.value % 2 else make("abs", *node.args)
        yield make("sub", make("pow", node, value=node.value), radicand), NIL
        if node.value % 2 == 0:
            yield node, AT_LEAST_0
        return
    n = round(len(node.args) ** 0.5)
    eigenvalues = [make("eig", *node.args, value=index) for index in range(n)]
    for lower, upper in pairwise(eigenvalues):
        yield make("sub", upper, lower), AT_LEAST_0
    for size in range(1, n + 1) if n <= MAX_VIETA else ():
        products = [reduce(partial(make, "mul"), chosen) for chosen in combinations(eigenvalues, size)]
        blocks = [[node.args[n * i + j] for i in s for j in s] for s in combinations(range(n), size)]
        minors = [make("det", *block, value=size) if size > 1 else block[0] for block in blocks]
        yield make("sub", *(reduce(partial(make, "add"), terms) for terms in (products, minors))), NIL
