"""Telling a dependence from the rounding of floats in the input. This only ever adds a note."""

import warnings
from collections.abc import Iterable
from fractions import Fraction

from exactpma.runtime.errors import StatisticalWarning

SUSPECT = Fraction(1, 10**12)
"""No CMI above this is put down to rounding."""
OF_DOUBLES = Fraction(1, 10**24)
EXACT_ENTRIES = "if the entries stand for fractions, give those, or use --max-denominator"


def rounding_level(entries: Iterable[Fraction]) -> Fraction:
    """The CMI that rounding can leave where there is none: the square of the error, with room for its growth.

    It is 0 unless the entries are decimals, some as long as those of a double or of a float32.
    """
    longest = 0
    for top, bottom in {(entry.numerator, entry.denominator) for entry in entries}:
        if bottom.bit_length() > 1200 or pow(10, bottom.bit_length(), bottom):
            return Fraction(0)
        longest = max(longest, abs(top), bottom) if bottom > 1 else longest
    return OF_DOUBLES if longest > 10**12 else SUSPECT if longest > 10**6 else Fraction(0)


def note_rounding(question: str, mend: str) -> None:
    warnings.warn(
        f"the dependence of {question} is as small as float rounding, and may be nothing else; {mend}",
        StatisticalWarning,
        stacklevel=4,
    )
