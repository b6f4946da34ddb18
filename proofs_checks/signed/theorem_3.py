"""Theorem 3: Algorithm 1 solves the dense generic problem."""

from exactpma import Kernel, assume, claim, note, principal_minors, spaces
from exactpma.pma import check_condition3, check_dense, solve_dense
from proofs_checks.signed._definitions import same_minors
from proofs_checks.signed._families import SIMILARITIES

WHOLE = spaces.matrices([3, 4], "signed", [-2, -1, 1, 2], [1]).up_to(*SIMILARITIES)
LARGER = spaces.matrices(4, "signed", [-3, -2, -1, 1, 2, 3], [1]).up_to(*SIMILARITIES)
DRAWN = spaces.matrices(range(5, 11), "signed", range(-999, 1000), range(-999, 1000))


@claim(over=WHOLE, deep=WHOLE + LARGER + DRAWN.sample(600))
def theorem_3(K: Kernel) -> bool:
    """For dense K with Condition 3, Algorithm 1 returns a kernel with all the minors of K."""
    assume(check_dense(K) and check_condition3(K))
    solutions = solve_dense(principal_minors(K, max_order=4))
    if solutions is None:
        note("the algorithm found no solution")
        return False
    note(lambda: f"the algorithm returned {solutions.kernel!r}")
    return same_minors(solutions.kernel, K)
