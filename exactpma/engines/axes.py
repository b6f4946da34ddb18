"""A finite part's cases as the digits of a number, the last digit changing fastest.

A large grid is run item by item, so that a hypothesis on a leading block rules out one long range, and the
last item's row and column fill the lanes.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from exactpma.engines.layout import Layout, Leaf
from exactpma.linalg.kernel import Kernel
from exactpma.spaces.grid import Grid
from exactpma.spaces.levels import Level
from exactpma.spaces.orbits import Orbits

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_BORDERED = 100_000  # up to here, listing the orbits themselves costs no more than bordering


@dataclass(frozen=True, eq=False)
class Axis:
    leaf: Leaf
    level: Level

    def __len__(self) -> int:
        return len(self.level.codes)

    @cached_property
    def option(self) -> Callable[[int], list[tuple[int, int, Fraction]]]:
        """The places and values of the option with a digit."""

        def option(digit: int) -> list[tuple[int, int, Fraction]]:
            codes = zip(self.level.places, self.level.codes[digit].tolist(), strict=True)
            return [(i, j, self.level.values[code]) for (i, j), code in codes]

        return lru_cache(maxsize=1_024)(option)

    @cached_property
    def item(self) -> tuple[Leaf, int]:
        """The last item that it touches."""
        return self.leaf, max(map(max, self.level.places))

    @cached_property
    def columns(self) -> "dict[str, NDArray[Any]]":
        """For each of its unknowns, the place of each option's value among `level.values`."""
        names, codes = self.leaf.names, self.level.codes
        return {
            names[place]: codes[:, k].copy() for k, place in enumerate(self.level.places) if place in names
        }


class Axes:
    """With `orbits`, one leading block of each orbit stands for all. `listed` keeps the space's own order."""

    def __init__(self, layout: Layout, orbits: Orbits | None = None, listed: bool = False) -> None:
        self.layout, self.by_orbits = layout, False
        self.axes: list[Axis] = []
        for leaf in layout.leaves:
            if leaf.rows:
                levels = self._levels(leaf, orbits)
                self.axes += [
                    Axis(leaf, level) for level in (levels[::-1] if listed and not orbits else levels)
                ]
        self.size = math.prod(map(len, self.axes))
        self._radices = [(axis, len(axis)) for axis in reversed(self.axes)]
        self._blanks = {
            leaf: leaf.rows for leaf in layout.leaves if leaf.rows and isinstance(leaf.part, Grid)
        }

    def _levels(self, leaf: Leaf, orbits: Orbits | None) -> list[Level]:
        if not isinstance(leaf.part, Grid):
            return [_level_of_members(leaf)]
        levels, n = leaf.part.levels(), leaf.part.items
        if not orbits:
            return levels
        levels = [orbits.leading(n - 1), *(level for level in levels if n - 1 in level.places[0])]
        self.by_orbits = math.prod(len(level.codes) for level in levels) <= _MOST_BORDERED
        return [orbits.leading(n)] if self.by_orbits else levels

    def weight(self, index: int) -> int:
        weights = self.axes[0].level.weights
        return 1 if weights is None else int(weights[index * len(weights) // self.size])

    def member(self, index: int, seed: int = 0) -> Any:
        """The pinned leaves change slowest."""
        members: dict[Leaf, Any] = {}
        tables: dict[Leaf, list[list[Any]]] = {
            leaf: list(map(list, rows)) for leaf, rows in self._blanks.items()
        }
        for axis, size in self._radices:
            index, digit = divmod(index, size)
            if rows := tables.get(axis.leaf):
                for i, j, value in axis.option(digit):
                    rows[i][j] = value
            else:
                members[axis.leaf] = digit
        kernels = {leaf: Kernel(rows) for leaf, rows in tables.items()}
        return self.layout.member(members | kernels | self.layout.pinned_members(index, seed))


def _level_of_members(leaf: Leaf) -> Level:
    import numpy as np

    known: dict[Any, int] = {}
    tables = map(leaf.table, range(leaf.part.size or 0))
    codes = [[known.setdefault(table[i][j], len(known)) for i, j in leaf.names] for table in tables]
    return Level(tuple(leaf.names), tuple(map(Fraction, known)), np.array(codes, np.int32))


def digits_of(axes: Sequence[Axis], indices: "NDArray[Any]") -> "dict[Axis, NDArray[Any]]":
    found = {}
    for axis in reversed(axes):
        indices, found[axis] = divmod(indices, len(axis))
    return found
