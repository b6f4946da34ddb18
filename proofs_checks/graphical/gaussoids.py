"""The rules that the independences and the information of every regular Gaussian obey."""

from collections.abc import Callable
from typing import Any

from exactpma import Kernel, claim, spaces
from exactpma.graphical import GaussianModel
from exactpma.linalg.items import Item, ItemSet


@claim(over=spaces.every_size("positive-definite", items="i j k", sets="S"), expected="proved")
def gaussoid_axioms(covariance: Kernel, i: Item, j: Item, k: Item, S: ItemSet) -> bool:
    """The independences of a positive definite matrix form a gaussoid.

    That is: they obey the semigraphoid rule, intersection, composition and weak transitivity.
    """
    holds = GaussianModel(covariance).independent
    ij, ik, jk = holds(i, j, S), holds(i, k, S), holds(j, k, S)
    ij_given_k, ik_given_j = holds(i, j, S | k), holds(i, k, S | j)
    rules = [
        (ij and ik_given_j, ik and ij_given_k),
        (ij_given_k and ik_given_j, ij and ik),
        (ij and ik, ij_given_k and ik_given_j),
        (ij and ij_given_k, ik or jk),
    ]
    return all(conclusion for premise, conclusion in rules if premise)


@claim(over=spaces.every_size("positive-definite", sets="A B C S", disjoint=True), expected="proved")
def cmi_chain_rule(covariance: Kernel, A: ItemSet, B: ItemSet, C: ItemSet, S: ItemSet) -> bool:
    """For Gaussian variables, I(A; B ∪ C | S) = I(A; B | S) + I(A; C | B ∪ S), and I(A; B | S) ≥ 0."""
    cmi: Callable[..., Any] = GaussianModel(covariance).cmi
    return bool(cmi(A, B | C, S) == cmi(A, B, S) + cmi(A, C, B | S) and cmi(A, B, S) >= 0)
