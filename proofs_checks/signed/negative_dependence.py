"""The items of a symmetric DPP repel each other. The minor p(S) of its kernel is P[S ⊆ Y]."""

from exactpma import Kernel, claim, spaces
from exactpma.linalg.items import Item, ItemSet


@claim(over=spaces.every_size("symmetric", items="i j", sets="S"), expected="proved")
def pairs_repel(K: Kernel, i: Item, j: Item, S: ItemSet) -> bool:
    """If K is symmetric, the events i ∈ Y and j ∈ Y never correlate positively, given S ⊆ Y."""
    return bool(K.minor(S | i | j) * K.minor(S) <= K.minor(S | i) * K.minor(S | j))


@claim(over=spaces.every_size("positive-semidefinite", sets="A B S", disjoint=True), expected="proved")
def negative_dependence(K: Kernel, A: ItemSet, B: ItemSet, S: ItemSet) -> bool:
    """If K is symmetric, the events A ⊆ Y and B ⊆ Y on disjoint sets never correlate positively, given S ⊆ Y.

    A symmetric kernel is positive semidefinite, since its minors are probabilities.
    """
    return bool(K.minor(A | B | S) * K.minor(S) <= K.minor(A | S) * K.minor(B | S))
