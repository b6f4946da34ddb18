"""`Real`, the one kind of irrational real number, and rigorous bounds on it.

A ball of FLINT's can prove a strict inequality but never an equality. So a `Real` pairs a ball of any
precision with an algebraic test for ties, and precision is raised only where that test says that the two
sides differ. Roots (algebraic.py), logarithms and the numbers of graphical models each supply those two.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import reduce
from numbers import Real as RealNumber
from typing import Any, SupportsFloat, TypeVar, cast

from flint import arb, ctx, fmpq, fmpz

from exactpma.numbers.operators import equals_sympy
from exactpma.numbers.rationals import to_flint, to_fraction
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.budget import BudgetSpent, poll
from exactpma.runtime.errors import InputError

DIGITS = 30
MAX_DIGITS = 100_000
FIRST_BITS = 96
_OPEN_BITS = 1 << 14  # the effort spent on a comparison that may be a tie
_MAX_BITS = 1 << 24

_Item = TypeVar("_Item")
Pick = Callable[..., Any]
"""The built-in `min` or `max`."""


class Undecided(BudgetSpent):
    """No precision within the limit settled the question."""


@dataclass(frozen=True)
class Enclosure:
    """A closed interval that holds a real number. Its ends are Fractions, or both `math.inf`.

    >>> Enclosure(Fraction(1, 3), Fraction(1, 3)).strings(5)
    ('0.33333', '0.33334')
    """

    lower: Fraction | float
    upper: Fraction | float

    def strings(self, digits: int = DIGITS) -> tuple[str, str]:
        """The ends as decimals of this many significant digits, rounded outwards."""
        return _decimal(self.lower, digits, ROUND_FLOOR), _decimal(self.upper, digits, ROUND_CEILING)

    def __contains__(self, value: Any) -> bool:
        exact = value if isinstance(value, Real) or value == math.inf else to_fraction(value)
        return bool(self.lower <= exact <= self.upper)

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)

    def __str__(self) -> str:
        return "[{}, {}]".format(*self.strings())


def _decimal(value: Fraction | float, digits: int, rounding: str) -> str:
    if isinstance(value, float):
        return str(value)
    context = Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
    rounded = context.normalize(context.divide(Decimal(value.numerator), Decimal(value.denominator)))
    return format(rounded, "f" if -12 <= rounded.adjusted() < DIGITS else "e")


def ball(value: "Real | Fraction | int") -> arb:
    """An `arb` that holds the value, at the working precision."""
    return value.ball() if isinstance(value, Real) else arb(to_flint(value))


def narrowing_balls(compute: Callable[[], arb], first: int, last: int) -> Iterator[arb]:
    """What a function computes in `arb`, as the precision doubles from `first` bits up to `last`."""
    bits = first
    while bits <= max(first, last):
        poll()
        with ctx.workprec(bits):
            result = compute()
        yield result
        bits *= 2


def midpoint(near: arb) -> Fraction:
    mantissa, exponent = map(int, near.mid().man_exp())
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def enclose(value: "Callable[[], arb] | Real | Fraction | int", digits: int = DIGITS) -> Enclosure:
    """An enclosure, good to `digits` significant digits, of a number or of what a function computes in `arb`.

    The function is called at rising precision. If its value is zero and no ball says so exactly, the result
    is a very narrow interval round zero.

    >>> enclose(lambda: ball(2).sqrt()).strings(6)
    ('1.41421', '1.41422')
    """
    if isinstance(value, Real):
        return value.enclosure(digits)
    if not callable(value):
        return Enclosure(Fraction(value), Fraction(value))
    return _narrowed(value, digits, _OPEN_BITS)


def check_digits(digits: int) -> None:
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits is {digits}; give 1 to {MAX_DIGITS:,}")


def _narrowed(compute: Callable[[], arb], digits: int, last: int) -> Enclosure:
    check_digits(digits)
    wanted = digits * 10 // 3 + 16
    for result in narrowing_balls(compute, wanted + 32, last):
        if result.is_finite() and result.rel_accuracy_bits() >= wanted:
            break
    if not result.is_finite():
        raise Undecided("no finite enclosure was found")
    middle, radius = midpoint(result), midpoint(result.rad())
    return Enclosure(middle - radius, middle + radius)


def _comparison(*signs: int) -> Callable[["Real", Any], bool]:
    """The operator that is true where `compare` gives one of these signs."""

    def operator(self: "Real", other: Any) -> Any:
        if isinstance(other, (Real, int, Fraction, RealNumber, Decimal, str, fmpq, fmpz)):
            return self.compare(other) in signs
        return NotImplemented

    return operator


class Real:
    """An exact real number. It compares exactly with rationals and with other Reals, ties included.

    Examples
    --------
    >>> from exactpma.graphical import log
    >>> isinstance(log(2), Real), log(2) < 1, log(2).enclosure().strings(5)
    (True, True, ('0.69314', '0.69315'))
    """

    _rough: arb | None = None
    costly_ties = False
    """Whether proving a tie can cost so much that `extreme` should put it off."""
    leads_comparisons = False
    """Whether its own `compare` must be used, on whichever side it stands."""

    @abstractmethod
    def ball(self) -> arb:
        """An `arb` that holds the number, and shrinks as the working precision rises."""

    @abstractmethod
    def ties_with(self, other: "Real | Fraction") -> bool | None:
        """Whether the two are equal, by algebra; None when algebra cannot tell."""

    def rough_ball(self) -> arb:
        """A ball of low precision, which is kept, since it settles nearly every comparison."""
        if self._rough is None:
            with ctx.workprec(FIRST_BITS):
                self._rough = self.ball()
        return self._rough

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_rough": None}  # balls do not pickle

    def compare(self, other: "Real | NumberLike") -> int:
        """-1, 0 or 1, as this number is below, equal to or above the other."""
        if not isinstance(other, Real):
            if isinstance(other, float) and math.isinf(other):
                return -1 if other > 0 else 1
            other = to_fraction(other)
        elif other.leads_comparisons:
            return -other.compare(self)
        mine, theirs = self.rough_ball(), other.rough_ball() if isinstance(other, Real) else ball(other)
        if not mine.overlaps(theirs):
            return 1 if mine > theirs else -1
        tie = other is self or self.ties_with(other)
        if tie:
            return 0
        last = _OPEN_BITS if tie is None else _MAX_BITS
        for gap in narrowing_balls(lambda: self.ball() - ball(other), 2 * FIRST_BITS, last):
            if gap > 0 or gap < 0:
                return 1 if gap > 0 else -1
        raise Undecided(f"two numbers agree to {last:,} bits, and no identity shows that they are equal")

    def enclosure(self, digits: int = DIGITS) -> Enclosure:
        return _narrowed(self.ball, digits, _MAX_BITS) if self else enclose(0)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (Real, int, Fraction, RealNumber, Decimal)):
            is_nan = not isinstance(other, Real) and other != other
            return not is_nan and self.compare(other) == 0
        return cast(bool, equals_sympy(self, other))

    __lt__, __le__ = _comparison(-1), _comparison(-1, 0)
    __gt__, __ge__ = _comparison(1), _comparison(1, 0)

    def __bool__(self) -> bool:
        return self.compare(0) != 0

    def __float__(self) -> float:
        near = self.rough_ball()
        is_accurate = near.is_finite() and near.rel_accuracy_bits() > 70
        return float(midpoint(near) if is_accurate else self.enclosure(17))

    def __str__(self) -> str:
        return approximately(self)

    def __repr__(self) -> str:
        return f"<exact {self}>"


class _Infinity(Real):
    """The information in a variable that another determines."""

    leads_comparisons = True

    def ball(self) -> arb:
        return arb.pos_inf()

    def ties_with(self, other: Real | Fraction) -> bool:
        return isinstance(other, _Infinity)

    def compare(self, other: Any) -> int:
        return 0 if isinstance(other, _Infinity) or (isinstance(other, float) and other == math.inf) else 1

    def enclosure(self, digits: int = DIGITS) -> Enclosure:
        return Enclosure(math.inf, math.inf)


INFINITY: Real = _Infinity()


def approximately(value: Real | Fraction | int, digits: int = 10) -> str:
    """A short decimal for a person: the leading digits, with an ellipsis when more follow."""
    enclosure = enclose(value, digits + 10)
    lower, upper = enclosure.strings(digits)
    if lower == upper:
        return lower
    short = _decimal(enclosure.lower, digits, ROUND_CEILING)  # a ball round an exact 1/2 also holds 0.4999…
    with suppress(Undecided):
        if (candidate := Fraction(Decimal(short))) in enclosure and value == candidate:
            return short
    leading, mark, exponent = (lower if enclosure.lower >= 0 else upper).partition("e")
    shown = len(leading.replace(".", "").lstrip("-0"))
    padding = ("" if "." in leading or shown >= digits else ".") + "0" * (digits - shown)
    return f"{leading}{padding}…{mark}{exponent}"


class Extreme(Real):
    """The least or greatest of some close numbers, with no proof of which one that is.

    Such a proof can cost far more than what is asked of the result, mostly a comparison with a threshold.
    """

    costly_ties = leads_comparisons = True

    def __init__(self, pick: Pick, values: Sequence[Real | Fraction]) -> None:
        self._pick, self._values = pick, values

    def ball(self) -> arb:
        return reduce(lambda a, b: a.min(b) if self._pick is min else a.max(b), map(ball, self._values))

    def compare(self, other: Any) -> int:
        if other is self:
            return 0
        return int(self._pick(_compare(value, other) for value in self._values))

    def ties_with(self, other: Real | Fraction) -> bool:
        return self.compare(other) == 0


def _compare(value: Real | Fraction, other: Any) -> int:
    return value.compare(other) if isinstance(value, Real) else int(value > other) - int(value < other)


def extreme(
    pick: Pick, items: Iterable[_Item], key: Callable[[_Item], Any] = lambda item: item
) -> tuple[Any, _Item]:
    """The exact least or greatest key, and its item.

    Where ties are costly, the item is one of those whose keys low precision cannot tell from that value.
    """
    candidates = list(items)
    keys = list(map(key, candidates))
    if not any(getattr(value, "costly_ties", False) for value in keys):
        index = pick(range(len(keys)), key=keys.__getitem__)
        return keys[index], candidates[index]
    balls = [value.rough_ball() if isinstance(value, Real) else ball(value) for value in keys]
    best = pick(balls, key=lambda near: near.mid())
    close = [k for k, near in enumerate(balls) if not (near > best if pick is min else near < best)]
    value = keys[close[0]] if len(close) == 1 else Extreme(pick, [keys[k] for k in close])
    return value, candidates[close[0]]


def as_float(value: SupportsFloat) -> float:
    """For a plot or an estimate. A value past the range of floats becomes infinity."""
    try:
        return float(value)
    except OverflowError:
        return math.inf
