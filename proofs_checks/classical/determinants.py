"""The determinant of a sum, of a product, and of an entrywise product."""

from itertools import combinations
from math import prod

from exactpma import Kernel, Matrix, claim, root, spaces

DEFINITE = spaces.symbolic(3, "positive-definite")
DEFINITE_PAIR = spaces.symbolic(2, "positive-definite")


@claim(over=spaces.symbolic(6, "skew"), expected="proved")
def identity_plus_skew(S: Kernel) -> bool:
    """For skew-symmetric S, det(I + S) ≥ 1."""
    return bool((Kernel.identity(S.n) + S).det() >= 1)


@claim(over=spaces.product(DEFINITE, DEFINITE), expected="proved")
def oppenheim(A: Kernel, B: Kernel) -> bool:
    """For positive definite A and B, det(A∘B) is at least det A times the product of B's diagonal."""
    return bool(A.hadamard(B).det() >= A.det() * prod(B[i, i] for i in range(B.n)))


@claim(over=spaces.product(DEFINITE_PAIR, DEFINITE_PAIR), expected="proved")
def minkowski(A: Kernel, B: Kernel) -> bool:
    """For positive definite A and B, det(A + B)^(1/N) ≥ det(A)^(1/N) + det(B)^(1/N)."""
    return bool(root((A + B).det(), A.n) >= root(A.det(), A.n) + root(B.det(), B.n))


@claim(over=spaces.product(spaces.symbolic(shape=(3, 5)), spaces.symbolic(shape=(5, 3))), expected="proved")
def cauchy_binet(A: Matrix, B: Matrix) -> bool:
    """det(AB) is the sum, over the sets S of as many columns as A has rows, of det A[:, S] · det B[S, :]."""
    rows, columns = A.shape
    return bool(
        Kernel(A @ B).det() == sum(A[:, S].det() * B[S, :].det() for S in combinations(range(columns), rows))
    )
