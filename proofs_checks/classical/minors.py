"""Inequalities between the principal minors of one matrix."""

from math import prod

from exactpma import Kernel, claim, spaces
from exactpma.linalg.items import ItemSet


def log_submodular(K: Kernel, A: ItemSet, B: ItemSet) -> bool:
    return bool(K.minor(A | B) * K.minor(A & B) <= K.minor(A) * K.minor(B))


@claim(
    over=spaces.symbolic(6, "positive-definite"),
    deep=spaces.symbolic(7, "positive-semidefinite"),
    expected="proved",
)
def hadamard(K: Kernel) -> bool:
    """The determinant of a positive definite matrix is at most the product of its diagonal."""
    return bool(K.det() <= prod(K[i, i] for i in range(K.n)))


@claim(over=spaces.every_size("positive-definite", sets="A B"), expected="proved")
def koteljanskii(K: Kernel, A: ItemSet, B: ItemSet) -> bool:
    """For a positive definite matrix, p(A ∪ B) p(A ∩ B) ≤ p(A) p(B)."""
    return log_submodular(K, A, B)


@claim(over=spaces.every_size("m-matrix", sets="A B"), expected="proved")
def hadamard_fischer(K: Kernel, A: ItemSet, B: ItemSet) -> bool:
    """For an M-matrix, p(A ∪ B) p(A ∩ B) ≤ p(A) p(B)."""
    return log_submodular(K, A, B)


@claim(over=spaces.symbolic(4, "positive-definite"), expected="refuted")
def gaussian_ingleton(K: Kernel) -> bool:
    """The entropies of four Gaussian variables obey Ingleton's inequality.

    The ranks of four subspaces do, but these entropies, which are logarithms of minors, do not.
    """
    smaller = [0], [1], [2, 3], [0, 1, 2], [0, 1, 3]
    larger = [0, 1], [0, 2], [0, 3], [1, 2], [1, 3]
    return bool(prod(map(K.minor, smaller)) <= prod(map(K.minor, larger)))
