"""The one strict parser for rationals, and their conversions.

Digits pass through FLINT, because Python's own conversions are quadratic and stop at 4,300 digits.
"""

import math
import numbers
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mat, fmpz

from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_DIGITS, MAX_EXPONENT

_DECIMAL = re.compile(r"([+-]?) ?(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")
TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "⁄": "/", "∕": "/"})
_SHORT_DIGITS = 600  # Python's limit on int(str) can be lowered to 640, but no further


def parse_rational(text: str) -> Fraction:
    """Read an integer, a decimal with an optional exponent, or a quotient of two of these."""
    top, slash, bottom = text.translate(TYPOGRAPHY).partition("/")
    value = _parse_decimal(top.strip(), text)
    if not slash:
        return value
    divisor = _parse_decimal(bottom.strip(), text)
    if not divisor:
        raise InputError(f"{quoted(text)} divides by zero; correct the denominator")
    return value / divisor if len(text) < _SHORT_DIGITS else from_flint(to_flint(value) / to_flint(divisor))


def _parse_decimal(part: str, whole: str) -> Fraction:
    if len(part) > MAX_DIGITS:
        raise LimitError(f"{quoted(whole)} is longer than the limit of {MAX_DIGITS:,} digits; round it")
    match = _DECIMAL.fullmatch(part)
    if not match:
        raise InputError(f"{quoted(whole)} is not a finite number; write it like 3, -0.25, 1e-3 or 2/7")
    sign, units, decimals, exponent = match.groups("")
    if len(exponent) > 20 or abs(int(exponent or 0)) > MAX_EXPONENT:
        raise LimitError(
            f"the exponent of {quoted(whole)} is past the limit of ±{MAX_EXPONENT:,}; rescale it"
        )
    shift = int(exponent or 0) - len(decimals)
    digits = sign.lstrip("+") + units + decimals
    if len(digits) + abs(shift) < _SHORT_DIGITS:
        return Fraction(int(digits) * 10**shift) if shift >= 0 else Fraction(int(digits), 10**-shift)
    return from_flint(fmpz(digits) * fmpq(10) ** shift)


def float_text(value: Any) -> str:
    """What a Python or NumPy float means: the shortest decimal that identifies it, or its whole number.

    A float holds 2**60 exactly, but prints it rounded. One that prints with very few digits was typed so.

    >>> float_text(0.1), float_text(2.0**60), float_text(1e23)
    ('0.1', '1152921504606846976', '1e+23')
    """
    text = str(value)
    if "e+" not in text and not text.endswith("0.0"):
        return text
    digits = text.partition("e")[0].replace(".", "").strip("-0")
    few_digits = {2: 2, 4: 4}.get(getattr(value, "itemsize", 8), 10)  # in half, single and double precision
    return str(int(value)) if len(digits) > few_digits and value == int(value) else text


def to_fraction(value: Any) -> Fraction:
    """The exact value of any rational scalar. A float means the decimal it prints as: 0.1 is 1/10."""
    if type(value) is Fraction:
        return value
    if isinstance(value, int | fmpz | numbers.Integral):
        return Fraction(int(value))
    if isinstance(value, str):
        return parse_rational(value)
    if isinstance(value, fmpq):
        return from_flint(value)
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if getattr(value, "is_Float", False):  # SymPy pads with zeros or rounds, according to its precision
        return parse_rational(
            repr(float(value)) if value._prec == 53 and math.isfinite(value) else str(value)
        )
    if isinstance(value, Decimal):
        return parse_rational(str(value))
    if isinstance(value, numbers.Real):
        return parse_rational(float_text(value))
    if isinstance(value, numbers.Complex) and value.imag == 0:
        return to_fraction(value.real)
    if getattr(value, "dtype", None) == "bool" and value.shape == ():
        return Fraction(int(value))
    raise InputError(f"{quoted(value)} is not a rational number; give an integer, a fraction or a decimal")


# Exhaustive runs meet the same few integers millions of times.
whole_fraction = lru_cache(maxsize=4096)(Fraction)


def to_flint(value: Fraction | int) -> Any:
    return fmpq(value.numerator, value.denominator)


def flint_matrix(rows: Iterable[Iterable[Fraction | int]]) -> fmpq_mat:
    return fmpq_mat([list(map(to_flint, row)) for row in rows])


def from_flint(value: Any) -> Fraction:
    """The Fraction equal to an `fmpq` or `fmpz`."""
    return Fraction(_LowestTerms(int(value.numerator), int(value.denominator)))  # type: ignore[call-overload,no-any-return]


@numbers.Rational.register
class _LowestTerms:
    """Fraction copies another Rational as it stands, which saves repeating FLINT's gcd in quadratic time."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


def format_rational(value: Fraction | int) -> str:
    """`3` or `-2/7`, at any length."""
    top = str(fmpz(value.numerator))
    return top if value.denominator == 1 else f"{top}/{fmpz(value.denominator)}"


def rational(name: str, value: Any) -> Fraction:
    """An argument as a Fraction, with a message that names it."""
    try:
        return to_fraction(value)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def common_factor(values: Collection[Fraction]) -> Fraction:
    """What to divide these numbers by, to make them coprime integers."""
    return Fraction(math.gcd(*(x.numerator for x in values)), math.lcm(*(x.denominator for x in values)))
