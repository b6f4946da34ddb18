"""What the entries of a matrix may be.

`Values` is the set from which one entry is taken. A `Slot` is a place in the matrix that is filled by one
choice: a single entry, or an entry together with its mirror image across the diagonal. An `OptionTable` lists
the choices for some cells as an array, for the compiled engine.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar

from exactpma.formula.nodes import in_rows
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.complexes import ComplexNumber
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.runtime.arguments import one_of, one_or_many
from exactpma.runtime.errors import InputError, LimitError
from exactpma.runtime.libraries import np
from exactpma.runtime.limits import require_memory
from exactpma.tracing.exact_python.arithmetic import unrounded

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_HEIGHT = 10**40  # of a value that a move solves for: each such move may double the digits
_MOST_LISTED = 1_000_000
_LONG_RANGE = 5_000  # a longer range stays a range, in its own order
Entry = int | Fraction | float | complex | str | ComplexNumber
Entries = Entry | Iterable[Entry] | None
Cell = tuple[int, int]
Rows = list[list[Fraction]]
_Whole = TypeVar("_Whole", int, "NDArray[np.int64]")
MIRRORS = {"signed": (1, -1), "symmetric": (1,), "skew": (-1,), "general": ()}
"""For each kind, the signs that K[j,i] / K[i,j] may have; none where the two are independent."""


def height(value: Fraction) -> int:
    """The larger of the numerator and the denominator, which measures how complicated a fraction is."""
    return max(abs(value.numerator), value.denominator) if value else 0


def digits(number: _Whole, radices: Sequence[int]) -> list[_Whole]:
    """The digits of a number, or of an array of numbers, in a mixed radix. The last one changes fastest."""
    found = []
    for radix in reversed(radices):
        number, digit = divmod(number, radix)
        found.append(digit)
    return found[::-1]


class Values:
    """A finite set of rationals, simplest first; or all of them, when `finite` is None."""

    def __init__(self, given: object, role: str = "entries", nonzero: bool = False) -> None:
        self._nonzero = nonzero
        self.finite: Sequence[Fraction | int] | None = None
        self._members: Any = ()
        if isinstance(given, range) and given[_LONG_RANGE:] and not (nonzero and 0 in given):
            self.finite = self._members = given
        elif isinstance(given, range) and given[_MOST_LISTED:]:
            raise LimitError(
                f"{role} is past the limit of {_MOST_LISTED:,} values here; leave it out for all rationals"
            )
        elif given is not None:
            try:
                self._members = {to_fraction(unrounded(value)) for value in one_or_many(given)}
            except InputError as error:
                raise InputError(f"{role}: {error}") from None
            self._members -= {0} if nonzero else set()
            if not self._members:
                raise InputError(f"{role} has no {'non-zero ' * nonzero}value; give at least one")
            self.finite = sorted(self._members, key=lambda x: (height(x), x.denominator, abs(x), x < 0))
        # A range may be too long for `len`.
        self.size = None if self.finite is None else self.finite.index(self.finite[-1]) + 1
        self.zero_index = self.finite.index(0) if self.finite is not None and 0 in self else None

    def __getitem__(self, index: int) -> Fraction:
        assert self.finite is not None
        value = self.finite[index]
        return value if isinstance(value, Fraction) else Fraction(value)

    def __iter__(self) -> Iterator[Fraction]:
        """Of a finite set."""
        return map(Fraction, self.finite or ())

    def __contains__(self, value: Fraction | int) -> bool:
        if self.finite is None:
            return bool(value) or not self._nonzero
        if isinstance(self._members, range):
            return value.denominator == 1 and value.numerator in self._members
        return value in self._members

    @property
    def least(self) -> Fraction:
        """Of a finite set."""
        assert self.finite is not None
        return min(self[0], self[-1]) if isinstance(self.finite, range) else Fraction(min(self.finite))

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
        if isinstance(self.finite, range):
            middle = min(max(-self.finite.start // self.finite.step, 0), self.size - 1)
        first = max(middle - reach, 0)
        return self[random.randrange(first, min(first + 2 * reach + 1, self.size))]

    def simplest(self) -> list[Fraction]:
        """A few values to try in place of a complicated one."""
        if isinstance(self.finite, list):
            return self.finite[:7]
        ends = [self[0], self[-1]] if self.finite else []
        usual = [Fraction(x) for x in (0, 1, -1, 2, -2, 3, Fraction(1, 2))]
        return [value for value in usual + ends if value in self]

    def __str__(self) -> str:
        if self.finite is None:
            return "the non-zero rationals" if self._nonzero else "the rationals"
        if isinstance(self.finite, range):
            return f"{{{self[0]}, {self[1]}, ..., {self[-1]}}}"
        ordered = sorted(self.finite)
        if len(ordered) > 5 and all(b - a == ordered[1] - ordered[0] for a, b in pairwise(ordered)):
            first, second, last = map(format_rational, (ordered[0], ordered[1], ordered[-1]))
            return f"{{{first}, {second}, ..., {last}}}"
        return "{" + ", ".join(map(format_rational, ordered)) + "}"


@dataclass(frozen=True)
class Slot:
    """Entry (i, j), and with `mirrors` also entry (j, i), which is the first times one of those signs."""

    i: int
    j: int
    values: Values
    mirrors: tuple[int, ...] = ()

    @cached_property
    def size(self) -> int | None:
        if self.values.size is None or len(self.mirrors) < 2:
            return self.values.size
        return 2 * self.values.size - (0 in self.values)

    def option(self, index: int) -> tuple[Fraction, Fraction | None]:
        """The entry and its mirror image."""
        if not self.mirrors:
            return self.values[index], None
        is_negative = self.mirrors[0] < 0
        if len(self.mirrors) > 1:  # each value comes with both signs, but 0 comes once
            zero = self.values.zero_index
            if zero is not None and index > 2 * zero:
                index += 1
            index, is_negative = index // 2, index % 2 == 1
        value = self.values[index]
        return value, -value if is_negative else value

    @cached_property
    def cached_option(self) -> Callable[[int], tuple[Fraction, Fraction | None]]:
        """`option`, looked up in a list where that is short."""
        if self.size is None or self.size > 1000:
            return self.option
        return list(map(self.option, range(self.size))).__getitem__

    def allows(self, rows: Sequence[Sequence[Any]]) -> bool:
        value, mirror = rows[self.i][self.j], rows[self.j][self.i]
        mirrored = not self.mirrors or any(mirror == (value if s > 0 else -value) for s in self.mirrors)
        return mirrored and value in self.values

    def put(self, rows: Rows, value: Fraction, sign: int | None = None) -> None:
        """Set the entry. Its mirror image keeps its relative sign, unless another is given."""
        if self.mirrors:
            opposed = rows[self.i][self.j] != rows[self.j][self.i]
            sign = sign or (self.mirrors[-1] if opposed else self.mirrors[0])
            rows[self.j][self.i] = value if sign > 0 else -value
        rows[self.i][self.j] = value

    def redraw(self, rows: Rows, random: Random, reach: int) -> None:
        if self.size is None:
            self.put(rows, self.values.draw(random, reach), random.choice(self.mirrors or (1,)))
            return
        rows[self.i][self.j], mirror = self.cached_option(random.randrange(self.size))
        if mirror is not None:
            rows[self.j][self.i] = mirror


def mirrors_of(kind: str) -> tuple[int, ...]:
    one_of("the kind", kind, MIRRORS)
    return MIRRORS[kind]


def mirrored(kind: str, entries: Sequence[Any]) -> tuple[tuple[Any, Any], ...]:
    """Each entry with each value that may face it across the diagonal."""
    if not (signs := mirrors_of(kind)):
        return tuple(product(entries, entries))
    return tuple(dict.fromkeys((entry, sign * entry) for entry in entries for sign in signs))


def pair_slots(i: int, j: int, values: Values, mirrors: tuple[int, ...]) -> list[Slot]:
    """The slots for the entries (i, j) and (j, i): one if they mirror each other, and else two."""
    return [Slot(i, j, values, mirrors)] if mirrors else [Slot(i, j, values), Slot(j, i, values)]


def bordered(n: int, diagonal: Callable[[int], Values], pair: Callable[[int, int], list[Slot]]) -> list[Slot]:
    """The slots of a matrix, item by item."""
    slots = []
    for j in range(n):
        slots.append(Slot(j, j, diagonal(j)))
        slots += (slot for i in range(j) for slot in pair(i, j))
    return slots


_BYTES_AN_OPTION = 300  # while its fractions are listed


@dataclass(frozen=True, eq=False)
class OptionTable:
    """Option k puts `values[codes[k, c]]` in the cell `cells[c]`."""

    cells: tuple[Cell, ...]
    values: tuple[Fraction, ...]
    codes: "NDArray[np.integer]"
    weights: "NDArray[Any] | None" = None
    """The labelled matrices that each option stands for: int64, or Python's integers. None means 1 each."""

    @classmethod
    def of_rows(cls, cells: Iterable[Cell], options: Iterable[Iterable[Any]]) -> "OptionTable":
        """Each option is given as its values in the cells."""
        known: dict[Fraction | int, int] = {}
        codes = [[known.setdefault(value, len(known)) for value in option] for option in options]
        return cls(tuple(cells), tuple(map(Fraction, known)), np.array(codes, np.int32))

    def kernel(self, option: int) -> Kernel:
        """Of a table whose cells are a whole matrix, row by row."""
        return Kernel(in_rows([self.values[code] for code in self.codes[option].tolist()]))


def slot_options(slot: Slot) -> OptionTable:
    """The options of a slot, in its own order."""
    if slot.size is None:
        raise InputError(f"there is no end to {slot.values}; give entries, or .sample the space")
    require_memory(slot.size * _BYTES_AN_OPTION, f"listing {slot.values}", "give fewer entries")
    cells = ((slot.i, slot.j), (slot.j, slot.i)) if slot.mirrors else ((slot.i, slot.j),)
    return OptionTable.of_rows(cells, (slot.option(index)[: len(cells)] for index in range(slot.size)))
