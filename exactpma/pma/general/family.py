"""One solution in a tidy form, and all the matrices that share its minors."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number
from exactpma.pma.cuts import conjugated, cut_transpose, cut_tree, second_matrix, with_blocks
from exactpma.pma.general.orientation import square_root
from exactpma.runtime.budget import StepBudget

Blocks = dict[Subset, Kernel]
"""Each irreducible part of a solution, with its matrix."""


def tree_normal_form(kernel: Kernel, hermitian: bool = False) -> Kernel:
    """The one diagonal similarity of an irreducible matrix that has ones along a spanning tree.

    For a matrix that is similar to a Hermitian one: that one, with positive entries along the tree.
    """
    scales: dict[int, Number] = {0: Fraction(1)}
    reached = [0]
    for i in reached:
        for j, entry in enumerate(kernel.rows[i]):
            if entry and j not in scales:
                scales[j] = scales[i] * entry / (square_root(entry * kernel[j, i]) if hermitian else 1)
                reached.append(j)
    return conjugated(kernel, [scales[j] for j in range(kernel.n)])


class MatrixFamily:
    """The matrices with the minors of a block diagonal one: cut-transposes and transposes of each block.

    A general matrix may also have any entries between the parts that close no cycle.
    """

    def __init__(self, blocks: Blocks, names: Sequence[str], hermitian: bool) -> None:
        self._parts, self._blocks = tuple(blocks), tuple(blocks.values())
        self._names, self._hermitian = names, hermitian
        self._endless = len(blocks) > 1 and not hermitian
        self.kernel = self._whole(self._blocks)

    def _whole(self, blocks: Sequence[Kernel]) -> Kernel:
        """Blocks are kept with ones along a tree, where they need no new square roots."""
        shown = [tree_normal_form(block, hermitian=True) for block in blocks] if self._hermitian else blocks
        zeros = [[Fraction(0)] * len(self._names)] * len(self._names)
        return with_blocks(zeros, zip(self._parts, shown, strict=True), self._names)

    def count(self, budget: StepBudget) -> int | None:
        """Up to diagonal similarity; None when there is no end to them."""
        budget.spend(0)
        return None if self._endless else math.prod(cut_tree(block).class_count for block in self._blocks)

    def kernels(self, budget: StepBudget) -> Iterator[Kernel]:
        """One block diagonal matrix from each class under diagonal similarity."""
        found, seen = [self._blocks], {self._blocks}
        yield self.kernel
        for blocks in found:
            for place, block in enumerate(blocks):
                for side in (range(block.n), *cut_tree(block).sides()):
                    budget.spend()
                    turned = tree_normal_form(cut_transpose(block, side))
                    other = (*blocks[:place], turned, *blocks[place + 1 :])
                    if other not in seen:
                        seen.add(other)
                        found.append(other)
                        yield self._whole(other)

    @cached_property
    def second(self) -> Kernel | None:
        """A solution that is neither D K D⁻¹ nor D Kᵀ D⁻¹."""
        if self._endless:
            rows = [list(row) for row in self.kernel]
            rows[self._parts[0][0]][self._parts[1][0]] = Fraction(1)
            return Kernel(rows, self._names)
        blocks = list(self._blocks)
        directed = [k for k, block in enumerate(blocks) if tree_normal_form(block.transpose()) != block]
        for k in directed:
            other = blocks[k].transpose() if len(directed) > 1 else second_matrix(blocks[k])
            if other is not None:
                return self._whole([*blocks[:k], tree_normal_form(other), *blocks[k + 1 :]])
        return None
