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

from exactpma.engines.layout import Factor, Layout
from exactpma.linalg.kernel import Kernel
from exactpma.spaces.grid import Grid
from exactpma.spaces.levels import Level
from exactpma.spaces.orbits import Orbits

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_BORDERED = 100_000  # up to here, listing the orbits themselves costs no more than bordering


@dataclass(frozen=True, eq=False)
class Axis:
    factor: Factor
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
    def item(self) -> tuple[Factor, int]:
        """The last item that it touches."""
        return self.factor, max(map(max, self.level.places))

    @cached_property
    def columns(self) -> "dict[str, NDArray[Any]]":
        """For each of its unknowns, the place of each option's value among `level.values`."""
        names, codes = self.factor.names, self.level.codes
        return {
            names[place]: codes[:, k].copy() for k, place in enumerate(self.level.places) if place in names
        }


class Axes:
    """With `orbits`, one leading block of each orbit stands for all. `listed` keeps the space's own order."""

    def __init__(self, layout: Layout, orbits: Orbits | None = None, listed: bool = False) -> None:
        self.layout, self.by_orbits = layout, False
        self.axes: list[Axis] = []
        for factor in layout.factors:
            if factor.rows:
                levels = self._levels(factor, orbits)
                self.axes += [
                    Axis(factor, level) for level in (levels[::-1] if listed and not orbits else levels)
                ]
        self.size = math.prod(map(len, self.axes))
        self._radices = [(axis, len(axis)) for axis in reversed(self.axes)]
        self._blanks = {
            factor: factor.rows for factor in layout.factors if factor.rows and isinstance(factor.part, Grid)
        }

    def _levels(self, factor: Factor, orbits: Orbits | None) -> list[Level]:
        if not isinstance(factor.part, Grid):
            return [_level_of_members(factor)]
        levels, n = factor.part.levels(), factor.part.items
        if not orbits:
            return levels
        levels = [orbits.leading(n - 1), *(level for level in levels if n - 1 in level.places[0])]
        self.by_orbits = math.prod(len(level.codes) for level in levels) <= _MOST_BORDERED
        return [orbits.leading(n)] if self.by_orbits else levels

    def weight(self, index: int) -> int:
        weights = self.axes[0].level.weights
        return 1 if weights is None else int(weights[index * len(weights) // self.size])

    def member(self, index: int, seed: int = 0) -> Any:
        """The fixed factors change slowest."""
        members: dict[Factor, Any] = {}
        tables: dict[Factor, list[list[Any]]] = {
            factor: list(map(list, rows)) for factor, rows in self._blanks.items()
        }
        for axis, size in self._radices:
            index, digit = divmod(index, size)
            if rows := tables.get(axis.factor):
                for i, j, value in axis.option(digit):
                    rows[i][j] = value
            else:
                members[axis.factor] = digit
        kernels = {factor: Kernel(rows) for factor, rows in tables.items()}
        return self.layout.member(members | kernels | self.layout.fixed_members(index, seed))


def _level_of_members(factor: Factor) -> Level:
    import numpy as np

    known: dict[Any, int] = {}
    tables = map(factor.table, range(factor.part.size or 0))
    codes = [[known.setdefault(table[i][j], len(known)) for i, j in factor.names] for table in tables]
    return Level(tuple(factor.names), tuple(map(Fraction, known)), np.array(codes, np.int32))


def digits_of(axes: Sequence[Axis], indices: "NDArray[Any]") -> "dict[Axis, NDArray[Any]]":
    found = {}
    for axis in reversed(axes):
        indices, found[axis] = divmod(indices, len(axis))
    return found
