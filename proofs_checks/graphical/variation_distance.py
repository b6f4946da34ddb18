"""The conditional variation distance is a minimum over contexts, so one context can bring it to zero."""

from fractions import Fraction
from itertools import product
from typing import Any

from exactpma import Kernel, claim, spaces
from exactpma.claims import note
from exactpma.graphical import IsingModel
from proofs_checks.graphical._models import statements, told


def _weights(n: int, height: int) -> Any:
    """Ising weights e^(2J): every quotient of whole numbers up to the height. The diagonal has e^(2h)."""
    quotients = {Fraction(a, b) for a, b in product(range(1, height + 1), repeat=2)}
    return spaces.matrices(range(2, n + 1), "symmetric", entries=quotients, diagonal=["1/2", 1, 2])


@claim(over=_weights(4, 5), expected="refuted")
def variation_zero_iff_independent(weights: Kernel) -> bool:
    """In an Ising model, the conditional variation distance of Xi and Xj given XS is 0 if and only if they
    are independent given XS (as printed)."""
    model = IsingModel.from_weights(weights)
    for i, j, given in statements(model.n):
        if ((distance := model.variation(i, j, given)) == 0) != model.independent(i, j, given):
            note("the matrix holds the weights e^(2J), and e^(2h) on its diagonal")
            note(f"{told(i, j, given)} have distance {distance}, yet CMI {model.cmi(i, j, given)} nats")
            return False
    return True


@claim(over=_weights(3, 5) + _weights(4, 2), deep=_weights(4, 4))
def variation_zero_iff_independent_repaired(weights: Kernel) -> bool:
    """The distance is 0 if and only if Xi and Xj are independent given XS = xS for some one value xS."""
    model = IsingModel.from_weights(weights)
    for i, j, given in statements(model.n):
        law = model.marginal((i, j, *given))
        in_some_context = any(
            law[(1, 1, *x)] * law[(-1, -1, *x)] == law[(1, -1, *x)] * law[(-1, 1, *x)]
            for x in product((-1, 1), repeat=len(given))
        )
        if (model.variation(i, j, given) == 0) != in_some_context:
            return False
    return True
