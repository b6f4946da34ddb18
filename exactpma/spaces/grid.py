"""Grids: the matrices whose entries are chosen independently of each other.

Every space of matrices, graphs or Ising models is a grid, perhaps with a hypothesis. After the classes come
the moves from one matrix to a neighbour, for a search, and to a simpler one, for shrinking.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, pairwise
from random import Random
from typing import Any

from exactpma.linalg.domains import RATIONALS
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import sqrt
from exactpma.numbers.rationals import common_factor
from exactpma.runtime.errors import InputError
from exactpma.spaces.entries import MOST_HEIGHT, OptionTable, Rows, Slot, height, slot_options
from exactpma.spaces.parts import Part, up_to_text
from exactpma.spaces.symmetry.orbits import Orbits, grid_symmetries

_ZERO = Fraction(0)
_WIDE = 20  # values in a slot
_MOST_ORDER = 8  # of a minor that a move makes zero
_ATTEMPTS = 8

Quantity = Callable[[Rows], Fraction]


class Grid(Part):
    """The member is the Kernel itself. `shape` adjusts a draw from an endless grid to make it useful."""

    is_traced = True  # whether its entries can be the unknowns of a formula
    letter = ""  # for its entries in a formula, where the case is not the matrix itself

    def __init__(
        self,
        n: int,
        slots: Sequence[Slot],
        description: str,
        shape: Callable[[Rows, Random], Rows] | None = None,
    ) -> None:
        self.items, self.slots, self.description, self._shape = n, slots, description, shape

    @property
    def labelled(self) -> "Grid":
        """The grid before any `up_to`."""
        return self

    @cached_property
    def free_slots(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.size != 1]

    @cached_property
    def size(self) -> int | None:
        sizes = [slot.size for slot in self.slots if slot.size is not None]
        return math.prod(sizes) if len(sizes) == len(self.slots) else None

    @cached_property
    def _fixed(self) -> Rows:
        rows = [[_ZERO] * self.items for _ in range(self.items)]
        for slot in self.slots:
            if slot.size == 1:
                slot.put(rows, slot.values[0])
        return rows

    @cached_property
    def _digits(self) -> list[tuple[int, int, int, Callable[[int], tuple[Fraction, Fraction | None]]]]:
        return [(slot.i, slot.j, slot.size or 1, slot.cached_option) for slot in self.free_slots]

    def member(self, index: int, seed: int) -> Kernel:
        rows = [row.copy() for row in self._fixed]
        for i, j, radix, option in self._digits:
            index, digit = divmod(index, radix)
            rows[i][j], mirror = option(digit)
            if mirror is not None:
                rows[j][i] = mirror
        return Kernel(rows)

    def build(self, member: Kernel) -> Kernel:
        return member

    def draw(self, random: Random) -> Kernel:
        rows = [row.copy() for row in self._fixed]
        reach = random.choice((2, 3, 5, 9, 30))
        for slot in self.free_slots:
            slot.redraw(rows, random, reach)
        if self.size is None and self._shape:
            shaped = self._shape([row.copy() for row in rows], random)
            rows = shaped if all(slot.allows(shaped) for slot in self.slots) else rows
        return Kernel(rows)

    def start(self, random: Random) -> Kernel:
        """In a wide range of integers, the entry that makes a minor vanish is whole only among small ones."""
        member = self.draw(random)
        wide = [slot for slot in self.free_slots if (slot.values.size or 0) > _WIDE]
        if not wide or random.random() < 0.5:
            return member
        rows, reach = [list(row) for row in member.rational_rows()], random.choice((2, 3, 5, 9))
        for slot in wide:
            slot.put(rows, slot.values.draw_low(random, reach))
        return Kernel(rows)

    def vary(self, member: Kernel, random: Random) -> Kernel:
        return neighbour_of(member, self.free_slots, random)

    def simpler(self, member: Kernel) -> Iterator[Kernel]:
        return simpler_matrices(member, self.free_slots)

    def contains(self, member: object) -> bool:
        if not isinstance(member, Kernel) or member.n != self.items:
            return False
        return all(slot.allows(member.rows) for slot in self.slots)

    def complexity(self, member: Kernel) -> tuple[int, ...] | None:
        return matrix_complexity(member) if member.is_rational else None

    def option_tables(self) -> list[OptionTable]:
        """One table for each slot of a finite grid, item by item. Together they cover every cell."""
        return [slot_options(slot) for slot in self.slots]

    def symmetries(self) -> tuple[str, ...]:
        """Those that map the cases to each other."""
        return grid_symmetries(self.slots)

    def orbits_under(self, symmetries: tuple[str, ...]) -> Orbits:
        """The orbits under some of `symmetries()`."""
        return Orbits(self.items, self.slots, symmetries)

    def orbits(self, symmetries: frozenset[str]) -> Orbits | None:
        if not symmetries or self.items < 2:
            return None
        usable = tuple(name for name in self.symmetries() if name in symmetries)
        return self.orbits_under(usable) if usable else None

    def up_to(self, symmetries: tuple[str, ...]) -> Part:
        if self.size is None:
            raise InputError(
                f"up_to lists orbits, and there is no end to the {self.description}; give entries"
            )
        self.require_symmetries(symmetries, self.symmetries())
        return Representatives(self, symmetries)

    def signature(self) -> list[object]:
        return [*super().signature(), [(s.i, s.j, str(s.values), s.mirrors) for s in self.slots]]


class Representatives(Grid):
    """One matrix from each orbit of a grid. The orbits are not listed until one is needed."""

    def __init__(self, grid: Grid, symmetries: tuple[str, ...]) -> None:
        super().__init__(grid.items, grid.slots, grid.description + up_to_text(symmetries))
        self._grid, self.is_traced, self.letter = grid, grid.is_traced, grid.letter
        self.build = grid.build  # type: ignore[method-assign]
        self.one_for_each_orbit, self.sizes = symmetries, grid.sizes

    @property
    def labelled(self) -> Grid:
        return self._grid

    @cached_property
    def _orbits(self) -> Orbits:
        return self._grid.orbits_under(self.one_for_each_orbit)

    @cached_property
    def size(self) -> int:
        return self._orbits.count

    def member(self, index: int, seed: int) -> Kernel:
        return self._orbits.representative(index)

    draw, start = Part.draw, Part.start  # by number, since a matrix drawn slot by slot is seldom a member

    def vary(self, member: Kernel, random: Random) -> Kernel:
        neighbour = super().vary(member, random)
        return neighbour if self.contains(neighbour) else self.draw(random)

    def contains(self, member: Any) -> bool:
        return super().contains(member) and self._orbits.is_representative(member)

    def option_tables(self) -> list[OptionTable]:
        """A single table, whose options are the whole matrices."""
        return [self._orbits.table()]

    def symmetries(self) -> tuple[str, ...]:
        return ()

    def stream(self) -> Orbits | None:
        return self._orbits if self._orbits.is_streamed else None

    def up_to(self, symmetries: tuple[str, ...]) -> Part:
        raise InputError(f"the space is already the {self.description}; name all the symmetries in one up_to")


def matrix_complexity(kernel: Kernel) -> tuple[int, ...]:
    """What shrinking lowers: the size, then the non-zeros, the greatest height and tie-breakers."""
    entries = [entry for row in kernel.rational_rows() for entry in row if entry]
    heights = list(map(height, entries))
    signs_and_fractions = sum((entry < 0) + (entry.denominator > 1) for entry in entries)
    return kernel.n, len(entries), max(heights, default=0), sum(heights), signs_and_fractions


def _minor(row_items: Sequence[int], column_items: Sequence[int], shifted: Sequence[int] = ()) -> Quantity:
    """A minor, after 1 is taken from the diagonal entries `shifted` (which gives a DPP's point masses)."""

    def value(rows: Rows) -> Fraction:
        block = [
            [rows[i][j] - 1 if i == j and i in shifted else rows[i][j] for j in column_items]
            for i in row_items
        ]
        return RATIONALS.det(block)

    return value


def _zeros(quantity: Quantity, rows: Rows, slot: Slot) -> list[Fraction]:
    """The allowed values of a slot at which the quantity, of degree at most 2 in it, vanishes."""

    def at(value: int) -> Fraction:
        return quantity(_with_entry(rows, slot, Fraction(value)))

    constant, plus, minus = at(0), at(1), at(-1)
    square, linear = (plus + minus) / 2 - constant, (plus - minus) / 2
    if not square:
        found = [-constant / linear] if linear else []
    else:
        discriminant = linear**2 - 4 * square * constant
        root = sqrt(discriminant) if discriminant >= 0 else None
        found = [(s * root - linear) / (2 * square) for s in (1, -1)] if isinstance(root, Fraction) else []
    return [value for value in found if value in slot.values and height(value) <= MOST_HEIGHT]


def _with_entry(
    rows: Sequence[Sequence[Fraction]], slot: Slot, value: Fraction, sign: int | None = None
) -> Rows:
    changed = [list(row) for row in rows]
    slot.put(changed, value, sign)
    return changed


def _other_items(rows: Rows, taken: set[int], random: Random, least: int = 0) -> list[int]:
    rest = [item for item in range(len(rows)) if item not in taken]
    most = min(len(rest), _MOST_ORDER - 2)
    return random.sample(rest, random.randint(min(least, most), most))


def _principal_minor(rows: Rows, slot: Slot, random: Random) -> Quantity:
    items = sorted({slot.i, slot.j}) + _other_items(rows, {slot.i, slot.j}, random)
    shifted = [i for i in items if random.random() < 0.5] if random.random() < 0.2 else []
    return _minor(items, items, shifted)


def _partial_correlation(rows: Rows, slot: Slot, random: Random) -> Quantity:
    """The minor on rows iS and columns jS: zero exactly when i and j are independent given S."""
    items = sorted({slot.i, slot.j}) + _other_items(rows, {slot.i, slot.j}, random, least=1)
    if slot.i == slot.j or random.random() < 0.4:
        random.shuffle(items)
    return _minor([items[0], *items[2:]], items[1:] or items)


def _two_paths(rows: Rows, slot: Slot, random: Random) -> Quantity:
    """The sum or difference of two paths with the same ends, or of two cycles on the same items."""
    inner = _other_items(rows, {slot.i, slot.j}, random, least=1)[:3]
    first = [slot.i, slot.j, *inner]
    if random.random() < 0.5:
        second = random.sample(first, len(first))
        first, second = [*first, first[0]], [*second, second[0]]
    else:
        second = [first[0], *_other_items(rows, {*first}, random)[:2], first[-1]]
    sign = random.choice((1, -1))

    def weight(matrix: Rows, path: list[int]) -> Fraction:
        return math.prod((matrix[a][b] for a, b in pairwise(path)), start=Fraction(1))

    return lambda matrix: weight(matrix, first) + sign * weight(matrix, second)


def _two_minors(rows: Rows, slot: Slot, random: Random) -> Quantity:
    """The difference of two principal minors."""
    first = _principal_minor(rows, slot, random)
    items = _other_items(rows, set(), random, least=1)
    return lambda matrix: first(matrix) - _minor(items, items)(matrix)


_QUANTITIES = (
    _principal_minor,
    _principal_minor,
    _partial_correlation,
    _partial_correlation,
    _two_paths,
    _two_minors,
)


def neighbour_of(kernel: Kernel, slots: Sequence[Slot], random: Random) -> Kernel:
    """A matrix of the same grid that differs in one slot.

    Random matrices are generic, and a conjecture usually fails where something vanishes or ties. So most
    moves solve exactly for the value of one entry that makes a minor, or another quantity, zero.
    """
    rows = [list(row) for row in kernel.rational_rows()]
    for _ in range(_ATTEMPTS if slots else 0):
        slot, other, kind = random.choice(slots), random.choice(slots), random.random()
        now, sign = rows[slot.i][slot.j], None
        if kind < 0.5 and (slot.size is None or slot.size > 4):
            values = _zeros(random.choice(_QUANTITIES)(rows, slot, random), rows, slot)
        elif kind < 0.6:
            values = [Fraction(0)]
        elif kind < 0.7:
            values = [rows[other.i][other.j], -rows[other.i][other.j]]
        elif kind < 0.75:
            values, sign = [now, -now], random.choice(slot.mirrors or (1,))
        elif kind < 0.9:
            step = random.choice((Fraction(1), Fraction(1, 2 * now.denominator), Fraction(int(now / 4))))
            values = [now + step, now - step]
        else:
            break
        if allowed := [value for value in values if value in slot.values]:
            moved = _with_entry(rows, slot, random.choice(allowed), sign)
            if moved != rows:
                return Kernel(moved)
    if slots:
        random.choice(slots).redraw(rows, random, 9)
    return Kernel(rows)


def simpler_matrices(kernel: Kernel, slots: Sequence[Slot]) -> Iterator[Kernel]:
    """Candidates with fewer items, then fewer non-zeros, then lower entries."""
    rows = [list(row) for row in kernel.rational_rows()]
    for dropped in range(kernel.n if kernel.n > 1 else 0):
        yield Kernel(kernel.submatrix(i for i in range(kernel.n) if i != dropped).rows)
    steps = [(slot, Fraction(0)) for slot in slots if rows[slot.i][slot.j]]
    steps += [(slot, value) for slot in slots for value in _lower_values(rows[slot.i][slot.j], slot)]
    for slot, value in steps:
        yield Kernel(_with_entry(rows, slot, value))
    for slot in slots:
        if len(slot.mirrors) > 1:
            yield Kernel(_with_entry(rows, slot, rows[slot.i][slot.j], 1))
    yield from map(Kernel, _keeping_ties(rows, steps))
    yield from map(Kernel, _keeping_zeros(rows, slots, steps))


def _lower_values(value: Fraction, slot: Slot) -> list[Fraction]:
    """The allowed non-zero values that are simpler than this one."""
    if not value:
        return []
    whole, unit = int(value), 1 if value > 0 else -1
    near: list[Fraction | int] = [whole // 2, whole, whole + unit, whole * 7 // 8, value - unit, -value]
    near += [value.limit_denominator(bound) for bound in (3, 10, 100, max(value.denominator // 2, 1))]
    options = dict.fromkeys(slot.values.simplest() + [Fraction(x) for x in near])
    return [x for x in options if x and (height(x), x < 0) < (height(value), value < 0) and x in slot.values]


def _keeping_ties(rows: Rows, steps: list[tuple[Slot, Fraction]]) -> Iterator[Rows]:
    """Rescale the whole matrix, or change all entries of one magnitude together."""
    entries = [entry for row in rows for entry in row if entry]
    if entries:
        common = common_factor(entries)
        yield [[entry / common for entry in row] for row in rows]
        yield [[-entry for entry in row] for row in rows]
    for old, new in dict.fromkeys((rows[slot.i][slot.j], value) for slot, value in steps):
        changes = {-old: -new, old: new}
        yield [[changes.get(entry, entry) for entry in row] for row in rows]


def _keeping_zeros(rows: Rows, slots: Sequence[Slot], steps: list[tuple[Slot, Fraction]]) -> Iterator[Rows]:
    """Simplify one entry, and solve for another so that a minor that vanished still does."""
    n = len(rows)
    subsets = [s for size in range(1, n + 1) for s in combinations(range(n), size)] if n <= 6 else [range(n)]
    quantities = [_minor(s, s) for s in subsets]
    quantities += [
        _minor([i, *s], [j, *s]) for s in subsets for i, j in combinations(range(n), 2) if not {i, j} & {*s}
    ]
    vanishing = [quantity for quantity in quantities if not quantity(rows)]
    for slot, value in steps if vanishing else ():
        moved = _with_entry(rows, slot, value)
        if broken := next((quantity for quantity in vanishing if quantity(moved)), None):
            for other in slots:
                if other is not slot:
                    yield from (_with_entry(moved, other, root) for root in _zeros(broken, moved, other))
