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

from exactpma.engines.layout import Layout, SpaceFactor
from exactpma.linalg.kernel import Kernel
from exactpma.spaces.entries import OptionTable, digits
from exactpma.spaces.grid import Grid
from exactpma.spaces.symmetry.orbits import Orbits

if TYPE_CHECKING:
    from numpy.typing import NDArray

_ZERO = Fraction(0)
_MOST_BORDERED = 100_000  # up to here, listing the orbits themselves costs no more than bordering


@dataclass(frozen=True, eq=False)
class Axis:
    factor: SpaceFactor
    table: OptionTable

    def __len__(self) -> int:
        return len(self.table.codes)

    @cached_property
    def option(self) -> Callable[[int], list[tuple[int, int, Fraction]]]:
        """The cells and values of the option with a digit."""

        def option(digit: int) -> list[tuple[int, int, Fraction]]:
            codes = zip(self.table.cells, self.table.codes[digit].tolist(), strict=True)
            return [(i, j, self.table.values[code]) for (i, j), code in codes]

        return lru_cache(maxsize=1_024)(option)

    @cached_property
    def item(self) -> tuple[SpaceFactor, int]:
        """The last item that it touches."""
        return self.factor, max(map(max, self.table.cells))

    @cached_property
    def columns(self) -> "dict[str, NDArray[Any]]":
        """For each of its unknowns, the place of each option's value among `table.values`."""
        names, codes = self.factor.names, self.table.codes
        return {
            names[place]: codes[:, k].copy() for k, place in enumerate(self.table.cells) if place in names
        }


class Axes:
    """With the first factor's `orbits`, one leading block of each orbit stands for all.

    `in_order` keeps the space's own order. With a `batch` of whole matrices, those are the cases.
    """

    def __init__(
        self,
        layout: Layout,
        orbits: Orbits | None = None,
        in_order: bool = False,
        batch: OptionTable | None = None,
    ) -> None:
        self.layout, self.by_orbits = layout, False
        self.axes: list[Axis] = []
        for factor in layout.free_factors:
            tables = [batch] if batch else self._option_tables(factor, orbits)
            if in_order and not orbits:  # in a grid's own order, the first slot changes fastest
                tables.reverse()
            self.axes += [Axis(factor, table) for table in tables]
        self.size = math.prod(map(len, self.axes))
        self._radices = [(axis, len(axis)) for axis in reversed(self.axes)]
        self._grids = [factor for factor in layout.free_factors if factor.grid]

    def _option_tables(self, factor: SpaceFactor, orbits: Orbits | None) -> list[OptionTable]:
        if not isinstance(factor.part, Grid):
            return [_table_of_members(factor)]
        tables, n = factor.part.option_tables(), factor.part.items
        if not orbits or factor is not self.layout.factors[0]:
            return tables
        tables = [orbits.leading(n - 1), *(table for table in tables if n - 1 in table.cells[0])]
        self.by_orbits = math.prod(len(table.codes) for table in tables) <= _MOST_BORDERED
        return [orbits.leading(n)] if self.by_orbits else tables

    def weight(self, index: int) -> int:
        weights = self.axes[0].table.weights
        return 1 if weights is None else int(weights[index * len(weights) // self.size])

    def member(self, index: int, seed: int = 0) -> Any:
        """The fixed factors change slowest."""
        members: dict[SpaceFactor, Any] = {}
        tables = {factor: [[_ZERO] * len(row) for row in factor.rows] for factor in self._grids}
        for axis, size in self._radices:
            index, digit = divmod(index, size)
            if rows := tables.get(axis.factor):
                for i, j, value in axis.option(digit):
                    rows[i][j] = value
            else:
                members[axis.factor] = digit
        kernels = {factor: Kernel(rows) for factor, rows in tables.items()}
        return self.layout.member(members | kernels | self.layout.fixed_members(index, seed))


def _table_of_members(factor: SpaceFactor) -> OptionTable:
    tables = map(factor.table, range(factor.part.size or 0))
    return OptionTable.of_rows(factor.names, ([table[i][j] for i, j in factor.names] for table in tables))


def digits_of(axes: Sequence[Axis], indices: "NDArray[Any]") -> "dict[Axis, NDArray[Any]]":
    return dict(zip(axes, digits(indices, list(map(len, axes))), strict=True))
