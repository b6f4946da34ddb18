"""All the cuts of an irreducible matrix, and with them all the matrices that have its minors."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import braced
from exactpma.numbers.aliases import MatrixLike
from exactpma.pma.admissibility import irreducible_blocks
from exactpma.pma.cuts.colours import colourings
from exactpma.pma.cuts.transposing import cut_transpose, is_cut, similarity
from exactpma.pma.cuts.tree import Node, decompose
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.runtime.errors import InputError

_ATTEMPTS = 20


@dataclass(frozen=True)
class CutTree:
    """The sides of cuts that avoid the item `root` are the modules of these nodes."""

    root: int
    nodes: list[Node]

    def sides(self) -> Iterator[Subset]:
        """Enough cuts to give all others as unions. The first module, of all but the root, is no cut."""
        modules = (module for node in self.nodes for module in node.modules())
        next(modules, None)
        return modules

    @property
    def choices(self) -> int:
        """The yes-or-no choices that minors leave: one a prime node, one a pair of children in a line."""
        return sum(
            math.comb(len(node.children), 2) if node.kind == "linear" else node.directed_pair is not None
            for node in self.nodes
        )

    @property
    def class_count(self) -> int:
        """How many matrices have these minors, up to diagonal similarity."""
        return math.prod(
            math.factorial(len(node.children)) if node.kind == "linear" else 2
            for node in self.nodes
            if node.directed_pair
        )


def cut_tree(kernel: Kernel) -> CutTree:
    """The cuts of an irreducible matrix, each confirmed exactly."""
    generator = random.Random(0)
    for _ in range(_ATTEMPTS):
        if coloured := colourings([kernel], generator):
            root, (colours,) = coloured
            tree = CutTree(root, decompose(colours, tuple(i for i in range(kernel.n) if i != root)))
            if all(is_cut(kernel.rows, side) for side in tree.sides()):
                return tree
    raise BudgetSpent("no random shift revealed the cuts")


def second_matrix(kernel: Kernel) -> Kernel | None:
    """One with the same minors that is not D K D⁻¹ or D Kᵀ D⁻¹; None when there is none."""
    others = (cut_transpose(kernel, side) for side in cut_tree(kernel).sides())
    return next((other for other in others if not similarity(kernel.rows, other.rows)), None)


def find_cuts(matrix: MatrixLike, *, timeout: float | None = None) -> list[Subset]:
    """The cuts of an irreducible matrix, in polynomial time.

    A cut splits the items, at least two on each side, so that both off-diagonal blocks have rank 1.

    Parameters
    ----------
    matrix
        A square matrix over any field, in which each item reaches each other along non-zero entries.
    timeout
        Seconds, after which TimeoutError is raised.

    Returns
    -------
    list of tuple of int
        One side each of fewer than 2N cuts; empty when there is no cut. There may be exponentially many
        cuts, and all follow from these by taking unions and differences of sides that overlap.

    Examples
    --------
    >>> find_cuts([[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 1], [1, 1, 1, 0]])
    [(2, 3)]
    """
    kernel = as_kernel(matrix)
    if len(parts := irreducible_blocks(kernel)) > 1:
        raise InputError(
            f"the matrix is reducible: no cycle joins {braced(parts[0], kernel.names)} to the other items; "
            "give the submatrix of each irreducible part"
        )
    with Deadline(timeout).polled():
        return list(cut_tree(kernel).sides()) if kernel.n > 3 else []
