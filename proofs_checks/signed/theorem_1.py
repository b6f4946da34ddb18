"""Theorem 1: when two signed kernels have the same principal minors.

One side is determinants, and the other is sums of products along cycles.
"""

from exactpma import Kernel, claim
from exactpma.pma import cycle_sum
from proofs_checks.signed._definitions import same_minors, same_outline, subsets
from proofs_checks.signed._families import real_pairs, resignings

SIGNS = resignings(5, "signed", [-1, 1])


@claim(
    over=real_pairs(range(2, 6)).beyond(SIGNS),
    deep=real_pairs(range(2, 6)).beyond(resignings(5, "signed", [-1, 0, 1]) + resignings(6, "signed", [1])),
    expected="proved",
    invariant="switching",
)
def theorem_1(H: Kernel, K: Kernel) -> bool:
    """Signed kernels have equal minors iff their diagonals, magnitudes, signed graphs and all π agree."""
    cycles = subsets(range(K.n), range(3, K.n + 1))
    return same_minors(H, K) == (
        same_outline(H, K) and all(cycle_sum(H, J) == cycle_sum(K, J) for J in cycles)
    )
