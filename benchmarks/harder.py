"""True statements that need more than one sum of squares, stated as a user would state them."""

from itertools import product
from math import comb

from benchmarks.literature import DEFINITE, minors, two
from exactpma import assume, claim, spaces


@claim(over=two(3, DEFINITE))
def inverse_reverses_order(A, B):
    """In Loewner's order, A ≥ B > 0 implies B⁻¹ ≥ A⁻¹."""
    assume((A - B).is_positive_semidefinite)
    return (B.inverse() - A.inverse()).is_positive_semidefinite


@claim(over=two(3, "m-matrix"))
def fiedler_markham(M, N):
    """For M-matrices M and N, M ∘ N⁻¹ is an M-matrix."""
    P = M.hadamard(N.inverse())
    off_diagonal = all(P[i, j] <= 0 for i, j in product(range(P.n), repeat=2) if i != j)
    return off_diagonal and all(P.minor(range(k + 1)) > 0 for k in range(P.n))


@claim(over=spaces.symbolic(4, "m-matrix"))
def newton_for_m_matrices(K):
    """The means of the principal minors of each order are log-concave (Holtz)."""
    c = [sum(minors(K, order)) / comb(K.n, order) for order in range(K.n + 1)]
    return all(c[k] ** 2 >= c[k - 1] * c[k + 1] for k in range(1, K.n))


@claim(over=spaces.symbolic(3, "hermitian"))
def hermitian_hadamard(K):
    """Hadamard's inequality for a positive definite Hermitian matrix."""
    assume(all(K.minor(range(k + 1)) > 0 for k in range(K.n)))
    return K.det() <= K[0, 0] * K[1, 1] * K[2, 2]
