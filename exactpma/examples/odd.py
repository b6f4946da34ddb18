"""The claim of docs/large-runs.md."""

from exactpma import claim, spaces


@claim(over=spaces.matrices(4, "signed", entries=[-1, 1], diagonal=[0]))
def odd_determinant(K):
    """A signed ±1 kernel of size 4 with a zero diagonal has an odd determinant."""
    return K.det() % 2 == 1
