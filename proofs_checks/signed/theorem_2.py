"""Theorem 2: for a dense generic kernel, cycles on three and four items suffice.

Below five items it says nothing that Theorem 1 does not.
"""

from exactpma import Kernel, assume, claim
from exactpma.pma import check_condition3, check_dense, cycle_sum
from proofs_checks.signed._definitions import same_minors, same_outline, subsets
from proofs_checks.signed._families import real_pairs, resignings


def short_cycles_agree(H: Kernel, K: Kernel) -> bool:
    return same_outline(H, K) and all(cycle_sum(H, J) == cycle_sum(K, J) for J in subsets(range(K.n), (3, 4)))


SMALL, LARGER = resignings(5, "signed", [1, 2]), resignings(5, "signed", [1, 2, 3])


@claim(
    over=real_pairs(range(3, 6)).beyond(SMALL),
    deep=real_pairs(range(3, 7)).beyond(LARGER),
    expected="proved",
    invariant="switching",
)
def theorem_2(H: Kernel, K: Kernel) -> bool:
    """For dense K with Condition 3, π on the sets of three and four items suffices in Theorem 1."""
    assume(check_dense(K) and check_condition3(K))
    return same_minors(H, K) == short_cycles_agree(H, K)


@claim(over=resignings(4, "signed", [-1, 1]) + resignings(5, "signed", [-1, 1]), expected="refuted")
def theorem_2_without_condition_3(H: Kernel, K: Kernel) -> bool:
    """For every dense K, π on the sets of three and four items suffices in Theorem 1."""
    assume(check_dense(K))
    return same_minors(H, K) == short_cycles_agree(H, K)
