"""What the minors of orders 1 and 2 fix, and each higher minor as a function of the signs left open."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import cast

from flint import fmpz_mat

from exactpma.graphs.cycles import CycleBasis, positive_cycle_basis
from exactpma.graphs.signed import Edge, SignedGraph, steps
from exactpma.linalg.determinants import clear_denominators
from exactpma.linalg.gf2 import dot
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, bits, mask_of
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import Number, sign, sqrt
from exactpma.runtime.errors import InputError

_ZERO = Fraction(0)


@dataclass(frozen=True)
class Shape:
    """A signed kernel but for the signs of its entries above the diagonal.

    A choice of those signs is a vector over GF(2), whose bit k is set when the entry at `graph.edges[k]`
    is negative.
    """

    names: tuple[str, ...]
    diagonal: tuple[Number, ...]
    graph: SignedGraph
    magnitudes: dict[Edge, Number]

    @cached_property
    def cycle_basis(self) -> CycleBasis:
        return positive_cycle_basis(self.graph)

    def rows(self, signs: int, items: Sequence[int]) -> list[list[Number]]:
        """The principal submatrix on increasing items, under one choice of signs."""
        rows: list[list[Number]] = [[_ZERO] * len(items) for _ in items]
        position = {item: a for a, item in enumerate(items)}
        for a, i in enumerate(items):
            rows[a][a] = self.diagonal[i]
            around = self.graph.neighbours[i]
            for j in around.keys() & position.keys():
                if i < j:
                    b = position[j]
                    entry = -self.magnitudes[i, j] if signs >> around[j] & 1 else self.magnitudes[i, j]
                    rows[a][b], rows[b][a] = entry, entry if self.graph.signs[i, j] > 0 else -entry
        return rows

    def kernel(self, signs: int, items: Sequence[int] | None = None) -> Kernel:
        items = range(self.graph.n) if items is None else items
        return Kernel(self.rows(signs, items), [self.names[i] for i in items])

    def unsigned_product(self, cycle: Sequence[int]) -> Number:
        """The product along a cycle when no entry above the diagonal is negative.

        It is not the product of the magnitudes: a step downwards along a negative edge brings a factor -1.
        """
        product: Number = Fraction(1)
        for i, j in steps(cycle):
            product *= self.magnitudes[i, j] if i < j else self.graph.signs[j, i] * self.magnitudes[j, i]
        return product

    def restricted(self, items: Subset) -> "Shape":
        """The same shape with only the edges among these items."""
        inside = set(items)
        signs = {edge: sign for edge, sign in self.graph.signs.items() if inside.issuperset(edge)}
        return Shape(self.names, self.diagonal, SignedGraph(self.graph.n, signs), self.magnitudes)


def read_shape(minor: Callable[[Subset], Number], names: tuple[str, ...]) -> Shape:
    """K[i,j] K[j,i] is a{i} a{j} - a{i,j}: its sign is the edge's, and its size is the squared magnitude."""
    n = len(names)
    diagonal = tuple(minor((i,)) for i in range(n))
    signs, magnitudes = {}, {}
    for j in range(n):
        for i in range(j):
            product = diagonal[i] * diagonal[j] - minor((i, j))
            if isinstance(product, Surd):
                raise InputError(
                    f"the minors on items {names[i]} and {names[j]} give their entry an irrational square; "
                    "give rational minors of orders 1 and 2"
                )
            if product:
                signs[i, j], magnitudes[i, j] = sign(product), sqrt(abs(product))
    return Shape(names, diagonal, SignedGraph(n, signs), magnitudes)


def shape_of(kernel: Kernel) -> tuple[Shape, int]:
    """The shape of a signed kernel, and the choice of signs that gives the kernel back."""
    graph = SignedGraph.from_kernel(kernel)
    diagonal = tuple(kernel[i, i] for i in range(kernel.n))
    shape = Shape(kernel.names, diagonal, graph, {edge: abs(kernel[edge]) for edge in graph.edges})
    return shape, sum(1 << place for place, edge in enumerate(graph.edges) if kernel[edge] < 0)


class LocalMinor:
    """The minor on `subset` as a function of parities: bit k counts the negative entries on `cycles[k]`.

    Negative cycles cancel against their reverses, so the minor depends on the signs only through the space of
    positive cycles. `cycles` is a basis of it, in which each has an edge of its own to carry its parity.
    """

    def __init__(self, shape: Shape, subset: Subset) -> None:
        self.subset, self._shape = subset, shape
        generators = [pair for block in shape.graph.blocks(subset) for pair in block.generators.items()]
        self._generator_edges = [place for place, _ in generators]
        self.cycles = [cycle for _, cycle in generators]
        self._values: dict[int, Number] = {}

    def __call__(self, parities: int) -> Number:
        if parities not in self._values:
            self._values[parities] = self._determinant([self._generator_edges[k] for k in bits(parities)])
        return self._values[parities]

    def under(self, signs: int) -> Number:
        """The minor under one choice of signs for all edges."""
        return self(sum(dot(cycle, signs) << k for k, cycle in enumerate(self.cycles)))

    @cached_property
    def _integers(self) -> tuple[list[list[int]], int] | None:
        rows = self._shape.rows(0, self.subset)
        if any(type(entry) is not Fraction for row in rows for entry in row):
            return None
        integers, scales = clear_denominators(cast(list[list[Fraction]], rows))
        return integers, math.prod(scales)

    def _determinant(self, negated: list[int]) -> Number:
        if self._integers is None:
            return self._shape.kernel(mask_of(negated), self.subset).det()
        integers, scale = self._integers
        matrix = fmpz_mat(integers)
        for place in negated:
            i, j = map(self.subset.index, self._shape.graph.edges[place])
            matrix[i, j], matrix[j, i] = -integers[i][j], -integers[j][i]
        return Fraction(int(matrix.det()), scale)
