"""The values that one entry of a matrix may take."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any

from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.runtime.errors import InputError, LimitError
from exactpma.tracing.exact_python.arithmetic import unrounded

_MOST_LISTED = 1_000_000
_LONG_RANGE = 5_000  # a longer range stays a range, in its own order


def height(value: Fraction) -> int:
    return max(abs(value.numerator), value.denominator) if value else 0


class Values:
    """A finite set of rationals, simplest first; or all of them, when `listed` is None."""

    def __init__(self, listed: Any, role: str = "entries", nonzero: bool = False) -> None:
        self._nonzero = nonzero
        self.listed: Sequence[Fraction | int] | None = None
        self._members: Any = None
        if isinstance(listed, range) and listed[_LONG_RANGE:] and not (nonzero and 0 in listed):
            self.listed = self._members = listed
        elif isinstance(listed, range) and listed[_MOST_LISTED:]:
            raise LimitError(
                f"{role} is past the limit of {_MOST_LISTED:,} values here; leave it out for all rationals"
            )
        elif listed is not None:
            several = isinstance(listed, Iterable) and not isinstance(listed, str)
            try:
                self._members = {to_fraction(unrounded(value)) for value in (listed if several else [listed])}
            except InputError as error:
                raise InputError(f"{role}: {error}") from None
            self._members -= {0} if nonzero else set()
            if not self._members:
                raise InputError(f"{role} has no {'non-zero ' * nonzero}value; give at least one")
            self.listed = sorted(self._members, key=lambda x: (height(x), x.denominator, abs(x), x < 0))
        self.size = None if self.listed is None else self.listed.index(self.listed[-1]) + 1
        self.zero_place = self.listed.index(0) if self.listed is not None and 0 in self else None

    def __getitem__(self, place: int) -> Fraction:
        assert self.listed is not None
        value = self.listed[place]
        return value if isinstance(value, Fraction) else Fraction(value)

    def __contains__(self, value: Fraction | int) -> bool:
        if self._members is None:
            return bool(value) or not self._nonzero
        if isinstance(self._members, range):
            return value.denominator == 1 and value.numerator in self._members
        return value in self._members

    @property
    def least(self) -> Fraction:
        """Of a finite set."""
        assert self.listed is not None
        return min(self[0], self[-1]) if isinstance(self.listed, range) else Fraction(min(self.listed))

    def draw(self, random: Random, reach: int) -> Fraction:
        """Uniform on a finite set; else a rational of height at most `reach`, most often an integer."""
        if self.size is not None:
            return self[random.randrange(self.size)]
        top = random.randint(-reach, reach) or int(self._nonzero)
        return Fraction(top, random.randint(1, reach) if random.random() < 0.25 else 1)

    def draw_low(self, random: Random, reach: int) -> Fraction:
        """One of the few values of least height in a finite set."""
        assert self.size is not None
        middle = 0
        if isinstance(self.listed, range):
            middle = min(max(-self.listed.start // self.listed.step, 0), self.size - 1)
        first = max(middle - reach, 0)
        return self[random.randrange(first, min(first + 2 * reach + 1, self.size))]

    def simplest(self) -> list[Fraction]:
        """A few values to try in place of a complicated one."""
        if isinstance(self.listed, list):
            return self.listed[:7]
        ends = [self[0], self[-1]] if self.listed else []
        usual = [Fraction(x) for x in (0, 1, -1, 2, -2, 3, Fraction(1, 2))]
        return [value for value in usual + ends if value in self]

    def __str__(self) -> str:
        if self.listed is None:
            return "the non-zero rationals" if self._nonzero else "the rationals"
        if isinstance(self.listed, range):
            return f"{{{self[0]}, {self[1]}, ..., {self[-1]}}}"
        ordered = sorted(self.listed)
        if len(ordered) > 5 and all(b - a == ordered[1] - ordered[0] for a, b in pairwise(ordered)):
            first, second, last = map(format_rational, (ordered[0], ordered[1], ordered[-1]))
            return f"{{{first}, {second}, ..., {last}}}"
        return "{" + ", ".join(map(format_rational, ordered)) + "}"
