"""Hadamard's inequality is a theorem for positive semidefinite matrices. Does it survive signs?"""

from exactpma import claim, spaces


@claim(over=spaces.positive_definite(n=range(2, 5), entries=[-1, 0, 1], diagonal=[2]))
def hadamard_symmetric(K):
    """The determinant is at most the product of the diagonal."""
    return K.det() <= 2**K.n


@claim(
    over=spaces.matrices(n=range(2, 5), kind="signed", entries=[-1, 0, 1], diagonal=[2]), expected="refuted"
)
def hadamard_signed(K):
    """The same for every signed matrix."""
    return K.det() <= 2**K.n
