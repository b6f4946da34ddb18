"""Expand nodes into polynomials with rational coefficients, and read the sign of one on a box.

A monomial is an integer with one field of bits for each variable, so monomials multiply by adding. A variable
stands for an unknown, for a node that is no polynomial (such as an absolute value), or for one over a
divisor.

The sign is read from the coefficients in a basis that is not negative on the box. On a half-line the basis is
the powers of the distance from the end; on an interval it is Bernstein's; and on the whole line it is the
even powers.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from math import comb, lcm
from operator import or_
from typing import NamedTuple

from .limits import Refused, in_budget, require_bits
from .nodes import Node, beneath
from .rules import ANY, AT_LEAST_0, NEGATIVE, NIL, POSITIVE, plus, times

WIDTH = 12
FIELD = (1 << WIDTH) - 1
_ARITHMETIC = ("add", "sub", "neg", "mul", "div", "pow", "det")
Terms = dict[int, int]


class Polynomial(NamedTuple):
    """The sum of `terms`, over the positive integer `under`."""

    terms: dict[int, int]
    under: int = 1


ONE = Polynomial({0: 1})


def combination(parts: Iterable[tuple[Fraction | int, Polynomial]]) -> Polynomial:
    scaled = [(Fraction(c, p.under) if p.under > 1 else c, p.terms) for c, p in parts]
    under = lcm(*(c.denominator for c, _ in scaled))
    require_bits(under.bit_length())
    sums: dict[int, int] = {}
    for c, terms in scaled:
        factor = in_budget() * c.numerator * (under // c.denominator)
        for monomial, x in terms.items():
            sums[monomial] = sums.get(monomial, 0) + factor * x
    return Polynomial({monomial: x for monomial, x in sums.items() if x}, under)


def multiplied(a: Polynomial, b: Polynomial) -> Polynomial:
    if a is ONE or not b.terms:
        return b
    few, many = sorted((a.terms, b.terms), key=len)
    require_bits(sum(max(map(abs, [p.under, *p.terms.values()])).bit_length() for p in (a, b)))
    sums: dict[int, int] = {}
    get = sums.get
    for first, x in few.items():
        in_budget()
        for second, y in many.items():
            monomial = first + second
            sums[monomial] = get(monomial, 0) + x * y
    # Every exponent leaves the top bit of its field clear, so a sum of two never spills into the next field.
    used = reduce(or_, sums, 0)
    if used & ((1 << (used.bit_length() // WIDTH + 1) * WIDTH) // FIELD) << WIDTH - 1:
        raise Refused(f"the check needs powers past the limit of {FIELD // 2:,}")
    return Polynomial({monomial: x for monomial, x in sums.items() if x}, a.under * b.under)


def raised(a: Polynomial, exponent: int) -> Polynomial:
    if exponent > FIELD // 2:
        raise Refused(f"the check needs powers past the limit of {FIELD // 2:,}")
    return reduce(multiplied, [a] * exponent, ONE)


def by_power(terms: Mapping[int, int], shift: int) -> list[dict[int, int]]:
    """The coefficient of each power of the variable whose field starts at `shift`."""
    parts: dict[int, dict[int, int]] = {}
    for monomial, x in terms.items():
        exponent = monomial >> shift & FIELD
        parts.setdefault(exponent, {})[monomial - (exponent << shift)] = x
    return [parts.get(exponent, {}) for exponent in range(max(parts, default=0) + 1)]


def _determinant(entries: Sequence[Polynomial], size: int) -> Polynomial:
    """Row by row, with a minor for each set of columns."""
    minors = {0: ONE}
    for row in range(size):
        parts: dict[int, list[tuple[int, Polynomial]]] = {}
        for columns, minor in minors.items():
            for j in range(size):
                if in_budget() and not columns >> j & 1 and (entry := entries[row * size + j]).terms:
                    sign = -1 if (columns >> j).bit_count() % 2 else 1
                    parts.setdefault(columns | 1 << j, []).append((sign, multiplied(minor, entry)))
        minors = {columns: combination(terms) for columns, terms in parts.items()}
    return minors.get((1 << size) - 1, Polynomial({}))


class Variables:
    """The field of each variable. A divisor is known by its polynomial, so equal divisors share one."""

    def __init__(self) -> None:
        self._shifts: dict[object, int] = {}
        self.divisors: dict[int, Polynomial] = {}

    def shift(self, key: object) -> int:
        return self._shifts.setdefault(key, len(self._shifts) * WIDTH)

    def inverse(self, divisor: Polynomial) -> Polynomial:
        shift = self.shift((frozenset(divisor.terms.items()), divisor.under))
        self.divisors[shift] = divisor
        return Polynomial({1 << shift: 1})

    def cleared(self, polynomial: Polynomial) -> Polynomial:
        """The polynomial times powers of the divisors in it. A divisor holds only earlier variables."""
        for shift in sorted(self.divisors, reverse=True):
            if reduce(or_, polynomial.terms, 0) >> shift & FIELD:
                parts, polynomial = by_power(polynomial.terms, shift), Polynomial({})
                for part in parts:
                    polynomial = combination(
                        [(1, multiplied(polynomial, self.divisors[shift])), (1, Polynomial(part))]
                    )
        return polynomial


class Expansions:
    """Each node's polynomial, and the divisors beneath it, under fixed substitutions."""

    def __init__(self, variables: Variables, values: Iterable[tuple[Node, Node]], opaque: frozenset[Node]):
        self.variables, self.values, self._opaque = variables, dict(values), opaque
        self._found: dict[Node, tuple[Polynomial, frozenset[Node]]] = {}

    def __getitem__(self, root: Node) -> tuple[Polynomial, frozenset[Node]]:
        found = self._found
        for node in beneath([root], found, self._arguments):
            args = self._arguments(node)
            if node in self.values:
                found[node] = found[args[0]]
            else:
                divisors = frozenset(args[1:] if node.op == "div" else ()).union(*(found[a][1] for a in args))
                found[node] = self._expanded(node, [found[arg][0] for arg in args]), divisors
        return found[root]

    def _arguments(self, node: Node) -> Sequence[Node]:
        if node in self.values:
            return (self.values[node],)
        return node.args if node.op in _ARITHMETIC and node not in self._opaque else ()

    def _expanded(self, node: Node, args: list[Polynomial]) -> Polynomial:
        if node.op == "const":
            return combination([(node.value, ONE)])
        match node.op if args else "":
            case "add" | "sub" | "neg":
                signs = {"add": (1, 1), "sub": (1, -1), "neg": (-1,)}[node.op]
                return combination(zip(signs, args, strict=True))
            case "mul":
                return multiplied(*args)
            case "div":
                return multiplied(args[0], self.variables.inverse(args[1]))
            case "pow":
                return raised(args[0], node.value)
            case "det":
                return _determinant(args, node.value)
        return Polynomial({1 << self.variables.shift(node): 1})


class Range(NamedTuple):
    """An end is None where there is none, and open where the variable cannot equal it."""

    low: Fraction | None = None
    high: Fraction | None = None
    low_open: bool = False
    high_open: bool = False


def sign_on(terms: Terms, ranges: Mapping[int, Range]) -> int:
    """The signs that the coefficients leave possible. `ranges` is by the shift of each variable's field."""
    used, intervals, shared, closed = reduce(or_, terms, 0), {}, 0, 0
    for shift in (shift for shift in range(0, used.bit_length(), WIDTH) if used >> shift & FIELD):
        low, high, low_open, high_open = ranges.get(shift, Range())
        if low is not None and high is not None:
            terms = _moved(terms, shift, (low + high) / 2, (high - low) / 2)  # onto [-1, 1]
            intervals[shift] = low_open, high_open
            shared |= FIELD << shift
        elif (end := high if low is None else low) is not None:
            terms = _moved(terms, shift, end, Fraction(-1 if low is None else 1))
            closed |= 0 if (high_open if low is None else low_open) else FIELD << shift
        elif used >> shift & 1:
            return ANY
        else:
            closed |= FIELD << shift
    for direction, mask in ((1, POSITIVE), (-1, NEGATIVE)):
        groups: dict[int, Terms] = {}
        for monomial, x in terms.items():
            groups.setdefault(monomial & ~shared, {})[monomial & shared] = direction * x
        found = NIL
        for monomial, group in sorted(groups.items(), key=lambda pair: len(pair[1])):
            if (sign := _on_cube(group, intervals)) == ANY:
                break
            found = plus(found, AT_LEAST_0 if monomial & closed else sign)
        else:
            return times(found, mask)
    return ANY


def _mixed(parts: list[Terms], weights: list[int]) -> Terms:
    return combination((c, Polynomial(part)) for c, part in zip(weights, parts, strict=True) if c).terms


def _moved(terms: Terms, shift: int, centre: Fraction, scale: Fraction) -> Terms:
    """A positive multiple of the polynomial, with centre + scale·x for x."""
    if not centre and scale == 1:
        return terms
    parts, under = by_power(terms, shift), lcm(centre.denominator, scale.denominator)
    a, b, degree = int(centre * under), int(scale * under), len(parts) - 1
    require_bits(degree * (abs(a) + abs(b) + under).bit_length())
    moved: Terms = {}
    for j in range(degree + 1):
        weights = [comb(k, j) * a ** (k - j) * b**j * under ** (degree - k) for k in range(j, degree + 1)]
        moved |= {rest + (j << shift): x for rest, x in _mixed(parts[j:], weights).items()}
    return moved


def _on_cube(terms: Terms, intervals: Mapping[int, tuple[bool, bool]]) -> int:
    """POSITIVE, AT_LEAST_0 or ANY, with every variable in [-1, 1]."""
    constant = terms.get(0, 0)
    if 2 * constant > sum(map(abs, terms.values())):
        return POSITIVE
    if not any(terms):
        return AT_LEAST_0 if constant >= 0 else ANY
    shift = (min(filter(None, terms), key=int.bit_count).bit_length() - 1) // WIDTH * WIDTH
    parts, strict = by_power(terms, shift), []
    degree = len(parts) - 1
    for j in range(degree + 1):  # the coefficient of u^j v^(degree - j), with x = u - v and u + v = 1
        weights = [
            sum((-1) ** (k - i) * comb(k, i) * comb(degree - k, j - i) for i in range(min(j, k) + 1))
            for k in range(degree + 1)
            if in_budget()
        ]
        if (sign := _on_cube(_mixed(parts, weights), intervals)) == ANY:
            return ANY
        strict.append(sign == POSITIVE)
    low_open, high_open = intervals[shift]
    return POSITIVE if any(strict) and (strict[0] or low_open) and (strict[-1] or high_open) else AT_LEAST_0
