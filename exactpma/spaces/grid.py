"""Matrices whose entries are chosen independently. Every space of matrices, graphs or models is a grid."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any

from exactpma.linalg.kernel import Kernel
from exactpma.runtime.errors import InputError
from exactpma.spaces import moves
from exactpma.spaces.levels import Level, slot_level
from exactpma.spaces.orbits import Orbits, grid_symmetries
from exactpma.spaces.parts import Part, up_to_text
from exactpma.spaces.slots import Rows, Slot
from exactpma.spaces.values import height

_ZERO = Fraction(0)
_WIDE = 20  # values in a slot


class Grid(Part):
    """The member is the Kernel itself. `shape` adjusts a draw from an endless grid to make it useful."""

    is_traced = True  # whether `build` can be run on unknown entries
    letter = ""  # for its entries in a formula, where the case is not the matrix itself

    def __init__(
        self,
        n: int,
        slots: Sequence[Slot],
        description: str,
        shape: Callable[[Rows, Random], Rows] | None = None,
    ) -> None:
        self.items, self.slots, self.description, self._shape = n, slots, description, shape
        self.free_slots = [slot for slot in slots if slot.size != 1]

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
    def _digits(self) -> list[tuple[Any, ...]]:
        return [(slot.i, slot.j, slot.size, slot.tabled) for slot in self.free_slots]

    def member(self, index: int, seed: int) -> Kernel:
        rows = [row.copy() for row in self._fixed]
        for i, j, size, option in self._digits:
            index, place = divmod(index, size)
            rows[i][j], mirror = option(place)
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
        return moves.vary(member, self.free_slots, random)

    def simpler(self, member: Kernel) -> Iterator[Kernel]:
        return moves.simpler(member, self.free_slots)

    def contains(self, member: Any) -> bool:
        return (
            isinstance(member, Kernel)
            and member.n == self.items
            and all(s.allows(member.rows) for s in self.slots)
        )

    def complexity(self, member: Kernel) -> tuple[int, ...] | None:
        return matrix_complexity(member) if member.is_rational else None

    def levels(self) -> list[Level]:
        """One level for each slot of a finite grid, item by item. Together they cover every cell."""
        return [slot_level(slot) for slot in self.slots]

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

    def signature(self) -> Any:
        return [*super().signature(), [(s.i, s.j, str(s.values), s.mirrors) for s in self.slots]]


class Representatives(Grid):
    """One matrix from each orbit of a grid. The orbits are not listed until one is needed."""

    def __init__(self, grid: Grid, symmetries: tuple[str, ...]) -> None:
        super().__init__(grid.items, grid.slots, grid.description + up_to_text(symmetries))
        self._grid, self.is_traced, self.letter = grid, grid.is_traced, grid.letter
        self.build = grid.build  # type: ignore[method-assign]
        self.one_for_each_orbit = symmetries

    @cached_property
    def _orbits(self) -> Orbits:
        return self._grid.orbits_under(self.one_for_each_orbit)

    @cached_property
    def size(self) -> int:
        return self._orbits.count

    def member(self, index: int, seed: int) -> Kernel:
        return self._orbits.representative(index)

    def draw(self, random: Random) -> Kernel:
        return self.member(random.randrange(self.size), 0)

    def start(self, random: Random) -> Kernel:
        return self.draw(random)

    def vary(self, member: Kernel, random: Random) -> Kernel:
        neighbour = super().vary(member, random)
        return neighbour if self.contains(neighbour) else self.draw(random)

    def contains(self, member: Any) -> bool:
        return super().contains(member) and self._orbits.is_representative(member)

    def levels(self) -> list[Level]:
        """A single level, whose options are the whole matrices."""
        return [replace(self._orbits.leading(self.items), weights=None)]

    def symmetries(self) -> tuple[str, ...]:
        return ()

    def stream(self) -> Orbits | None:
        return self._orbits if self._orbits.is_streamed else None

    def up_to(self, symmetries: tuple[str, ...]) -> Part:
        raise InputError(f"the space is already the {self.description}; name all the symmetries in one up_to")


def matrix_complexity(kernel: Kernel) -> tuple[int, ...]:
    entries = [entry for row in kernel.rational_rows() for entry in row if entry]
    heights = list(map(height, entries))
    signs_and_fractions = sum((entry < 0) + (entry.denominator > 1) for entry in entries)
    return kernel.n, len(entries), max(heights, default=0), sum(heights), signs_and_fractions
