"""The linear system over GF(2) whose solutions are the sign patterns of the kernels with given minors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from exactpma.graphs.signed import Cycle, Edge
from exactpma.linalg.gf2 import AffineSpace, Span, solve, solve_with_galois
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import bits
from exactpma.pma.signed.shape import Shape
from exactpma.runtime.jit import import_galois

if TYPE_CHECKING:
    import galois

CycleEquation = tuple[Cycle, int]
"""A positive cycle, and the number modulo 2 of its edges (i, j), i < j, at which K[i,j] is negative."""

MAX_GALOIS_SIGNS = 400
"""galois reduces a system of this size in 0.1 s. Beyond it, XOR on integers gives the same answer sooner."""


@dataclass(frozen=True, repr=False)
class SignSystem:
    """Equations over GF(2) on the signs of the entries above the diagonal, and all their solutions.

    The unknown of an edge is 1 where its entry is negative, and the system is `matrix @ x == parities`.

    Examples
    --------
    >>> from exactpma import solve_pma
    >>> system = solve_pma([0, 0, -1, 0, -4, -9, -12]).sign_system
    >>> system.edges, system.matrix.tolist(), system.parities.tolist(), system.solution_count
    (((0, 1), (0, 2), (1, 2)), [[1, 1, 1]], [1], 4)
    """

    equations: tuple[CycleEquation, ...]
    _shape: Shape
    _signs: int

    @property
    def edges(self) -> tuple[Edge, ...]:
        """The unknowns, in the order of the columns."""
        return self._shape.graph.edges

    @property
    def matrix(self) -> "galois.FieldArray":
        """The coefficients as a galois GF(2) array, with a row for each equation."""
        import numpy as np

        rows = np.zeros((len(self.equations), len(self.edges)), np.uint8)
        for row, vector in zip(rows, self._vectors(), strict=True):
            row[list(bits(vector))] = 1
        return import_galois().GF2(rows)

    @property
    def parities(self) -> "galois.FieldArray":
        """The right-hand sides as a galois GF(2) array."""
        import numpy as np

        return import_galois().GF2(np.array([parity for _, parity in self.equations], np.uint8))

    def _vectors(self) -> list[int]:
        return [self._shape.graph.vector(cycle) for cycle, _ in self.equations]

    def _null_space(self, vectors: list[int]) -> tuple[int, ...]:
        method = solve_with_galois if len(self.edges) <= MAX_GALOIS_SIGNS else solve
        space = method([(vector, 0) for vector in vectors], len(self.edges))
        assert space is not None  # zero solves it
        return space.null_space

    @cached_property
    def _space(self) -> AffineSpace:
        return AffineSpace(self._signs, self._null_space(self._vectors()))

    def beyond_switching(self) -> tuple[int, ...]:
        """The null space, as bits, once a spanning forest keeps its signs: one vector a switching class."""
        ends = Span()
        forest = [1 << k for k, (i, j) in enumerate(self.edges) if ends.add(1 << i | 1 << j)]
        return self._null_space(self._vectors() + forest)

    @property
    def kernel(self) -> Kernel:
        """One solution."""
        return self._shape.kernel(self._signs)

    @property
    def null_space(self) -> list[list[Edge]]:
        """A basis of the null space. Negating the entries on such a set of edges gives another solution."""
        edges = self._shape.graph.edges
        return [sorted(edges[k] for k in bits(vector)) for vector in self._space.null_space]

    @property
    def solution_count(self) -> int:
        return self._space.size

    def kernels(self) -> Iterator[Kernel]:
        """Every solution, lazily."""
        return map(self._shape.kernel, self._space)

    def __repr__(self) -> str:
        equations = f"{len(self.equations):,} equation{'s' * (len(self.equations) != 1)}"
        return (
            f"<{equations} over GF(2) in {len(self.edges):,} signs, with 2^{len(self.null_space)} solutions>"
        )
