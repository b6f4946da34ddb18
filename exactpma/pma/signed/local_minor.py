"""One minor, seen as a condition on the signs of the positive cycles among its items."""

import math
from fractions import Fraction
from functools import cached_property
from typing import cast

from flint import fmpz_mat

from exactpma.linalg.determinants import clear_denominators
from exactpma.linalg.gf2 import dot
from exactpma.linalg.root_matrices import RootMatrix
from exactpma.linalg.subsets import Subset, bits
from exactpma.numbers.conversion import Number, Surd
from exactpma.pma.signed.shape import Shape


class LocalMinor:
    """The minor on `subset` as a function of parities: bit k counts the negative entries on `cycles[k]`.

    Negative cycles cancel against their reverses, so the minor depends on the signs only through the space of
    positive cycles. `cycles` is a basis of it, in which each has an edge of its own to carry its parity.
    """

    def __init__(self, shape: Shape, subset: Subset) -> None:
        self.subset, self._shape = subset, shape
        generators = [pair for block in shape.graph.blocks(subset) for pair in block.generators.items()]
        self._places = [place for place, _ in generators]
        self.cycles = [cycle for _, cycle in generators]
        self._values: dict[int, Number] = {}

    def __call__(self, parities: int) -> Number:
        if parities not in self._values:
            self._values[parities] = self._determinant([self._places[k] for k in bits(parities)])
        return self._values[parities]

    def under(self, signs: int) -> Number:
        """The minor under one choice of signs for all edges."""
        return self(sum(dot(cycle, signs) << k for k, cycle in enumerate(self.cycles)))

    @cached_property
    def _integers(self) -> tuple[list[list[int]], int] | None:
        rows = self._shape.rows(0, self.subset)
        if any(type(entry) is Surd for row in rows for entry in row):
            return None
        integers, scales = clear_denominators(cast(list[list[Fraction]], rows))
        return integers, math.prod(scales)

    def _determinant(self, negated: list[int]) -> Number:
        if self._integers is None:
            rows = self._shape.rows(sum(1 << place for place in negated), self.subset)
            return RootMatrix(rows).minor(range(len(rows)))
        integers, scale = self._integers
        matrix = fmpz_mat(integers)
        for place in negated:
            i, j = map(self.subset.index, self._shape.graph.edges[place])
            matrix[i, j], matrix[j, i] = -integers[i][j], -integers[j][i]
        return Fraction(int(matrix.det()), scale)
