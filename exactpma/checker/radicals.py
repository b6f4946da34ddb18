"""Exact arithmetic on sums of square roots, and the exact sign of a sum of logarithms.

Every radicand is a product of distinct members of one set of pairwise coprime non-squares. The roots of such
products are linearly independent over the rationals, so equal numbers have equal terms. A negative
radicand -r stands for i·sqrt(r), which keeps that so.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import MAX_EMAX, Context
from fractions import Fraction
from functools import cached_property
from math import gcd, isqrt
from typing import Any

from .limits import Refused, in_budget, require, require_bits

Number = Any  # an int, a Fraction or a Radical
Logs = list[tuple[Number, int]]
"""Terms (c, k), which stand for the sum of c·log(k) over positive integers k."""

_PRECISIONS = (25, 100, 400, 1600)


class Radical:
    """The sum of coefficient · sqrt(radicand) over `terms`. It may be rational."""

    def __init__(self, terms: Iterable[tuple[int, Fraction]]) -> None:
        sums: dict[int, Fraction] = {}
        for radicand, coefficient in terms:
            in_budget()
            sums[radicand] = total = sums[radicand] + coefficient if radicand in sums else coefficient
            require_bits(bits(total) + radicand.bit_length())
        self.terms = {radicand: total for radicand, total in sums.items() if total}

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: Number) -> bool:
        return self.terms == radical(other).terms

    def __neg__(self) -> "Radical":
        return Radical((radicand, -x) for radicand, x in self.terms.items())

    def __add__(self, other: Number) -> "Radical":
        return Radical([*self.terms.items(), *radical(other).terms.items()])

    def __sub__(self, other: Number) -> "Radical":
        return self + -radical(other)

    def __rsub__(self, other: Number) -> "Radical":
        return -self + radical(other)

    def __mul__(self, other: Number) -> "Radical":
        return Radical(
            (r // (common := gcd(r, s)) * (s // common), x * y * (-common if r < 0 and s < 0 else common))
            for s, y in radical(other).terms.items()
            for r, x in self.terms.items()
        )

    __radd__, __rmul__ = __add__, __mul__

    def __floordiv__(self, other: Number) -> "Radical":
        """The exact quotient, under the name that the integer determinants use for it."""
        return self * radical(other).inverse if self else self

    @cached_property
    def inverse(self) -> "Radical":
        """Multiply by the conjugate in one root after another, until the product is rational."""
        top = radical(1) if is_real(self) else conjugate(self)
        bottom = self * top
        while (root := max(bottom.terms)) > 1:
            for radicand in bottom.terms:  # narrow it until it divides each radicand or is coprime to it
                root = gcd(root, radicand) if in_budget() and gcd(root, radicand) > 1 else root
            flipped = Radical((r, x if r % root else -x) for r, x in bottom.terms.items())
            top, bottom = top * flipped, bottom * flipped
        return top * (1 / bottom.terms[1])


def radical(value: Number) -> Radical:
    return value if isinstance(value, Radical) else Radical([(1, Fraction(value))])


def is_real(value: Number) -> bool:
    return not isinstance(value, Radical) or min(value.terms, default=1) > 0


def conjugate(value: Number) -> Number:
    return Radical((r, x if r > 0 else -x) for r, x in radical(value).terms.items())


def real_and_imaginary(value: Number) -> tuple[Number, Number]:
    terms = radical(value).terms.items()
    real, imaginary = (Radical((r * side, x) for r, x in terms if r * side > 0) for side in (1, -1))
    return simplest(real), simplest(imaginary)


def simplest(value: Number) -> Number:
    """A Fraction, if the value is rational."""
    if isinstance(value, Radical) and value.terms.keys() <= {1}:
        return value.terms.get(1, Fraction(0))
    return value


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def bounded(value: Number) -> Number:
    """Each step of a running sum or product passes through here, so that none can outgrow the limits."""
    in_budget()
    if not isinstance(value, Radical):
        require_bits(bits(value))
    return value


def total(values: Iterable[Number]) -> Number:
    result: Number = 0
    for value in values:
        result = bounded(result + value)
    return result


def sign(value: Number) -> int:
    if not isinstance(value, Radical):
        return int(value > 0) - int(value < 0)
    require(is_real(value), "a complex number has no sign")
    precision = 32
    while value:
        require_bits(precision)
        # Each scaled root is short by less than 1, which bounds the error of the estimate.
        estimate = total(x * isqrt(r << 2 * precision) for r, x in value.terms.items())
        if abs(estimate) > total(map(abs, value.terms.values())):
            return sign(estimate)
        precision *= 2
    return 0


class CoprimeBase:
    """Pairwise coprime integers, of whose powers each given positive integer is a product."""

    def __init__(self, integers: Iterable[int]) -> None:
        self._members: list[int] = []
        pending = sorted(set(integers) - {0, 1}, reverse=True)
        while pending:
            value = pending.pop()
            shared = next((m for m in self._members if in_budget() and gcd(m, value) > 1), None)
            if shared is None:
                self._members.append(value)
                continue
            common = gcd(shared, value)
            if common != shared:
                self._members.remove(shared)
                pending += [common, shared // common]
            if common != value:
                pending.append(value // common)

    def factors(self, value: int) -> Iterator[int]:
        """The members whose product is `value`, with repeats."""
        for member in self._members:
            while in_budget() and value % member == 0:
                value //= member
                yield member
            if value == 1:
                break
        assert value == 1, "the base was not built for this value"

    def sqrt(self, square: Fraction) -> Number:
        """The root of u/v, when the base was built with u·v."""
        if not square:
            return square
        outside, inside = 1, 1
        for member in self.factors(square.numerator * square.denominator):
            if isqrt(member) ** 2 == member:
                outside *= isqrt(member)
            elif inside % member:
                inside *= member
            else:
                outside, inside = outside * member, inside // member
        return simplest(Radical([(inside, Fraction(outside, square.denominator))]))


def compare(logs: Logs, bound: Number = 0) -> int:
    """The sign of the sum less `bound`. A tie needs bound = 0: e to any other rational is transcendental."""
    terms = _collected(logs)
    for digits in _PRECISIONS:
        context = Context(prec=digits, Emax=MAX_EMAX, traps=[])
        estimate = (
            total(c * Fraction(context.ln(context.create_decimal(k))) for k, c in terms.items()) - bound
        )
        # Rounding k, and then its logarithm, each errs by at most one unit in the last place.
        error = total(abs(c) * (k.bit_length() + 2) for k, c in terms.items()) * Fraction(10, 10**digits)
        if abs(estimate) > error or not terms:
            return sign(estimate)
        if digits == _PRECISIONS[0]:  # the logarithms of coprime integers cancel only term by term
            base = CoprimeBase(terms)
            terms = _collected((c, factor) for k, c in terms.items() for factor in base.factors(k))
    raise Refused(f"two quantities agree past the limit of {_PRECISIONS[-1]:,} digits")


def _collected(logs: Iterable[tuple[Number, int]]) -> dict[int, Number]:
    terms: Counter[int] = Counter()
    for coefficient, integer in logs:
        in_budget()
        terms[integer] += coefficient
    return {integer: coefficient for integer, coefficient in terms.items() if coefficient and integer > 1}
