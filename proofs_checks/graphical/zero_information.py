"""Conditional mutual information vanishes exactly on conditional independences."""

from functools import cache

from exactpma import Kernel, claim
from proofs_checks.graphical._models import equal_strengths, gaussian, ising, on_every_graph, statements


@claim(
    over=equal_strengths(4).up_to("relabelling") + on_every_graph(5),
    deep=equal_strengths(5).up_to("relabelling") + on_every_graph(6),
)
def cmi_zero_iff_independent(precision: Kernel) -> bool:
    """In a Gaussian or an Ising model, I(Xi;Xj|XS) = 0 if and only if Xi and Xj are independent given XS.

    The information is taken from four entropies, which know nothing of the test for independence.
    """
    normal, spins = gaussian(precision), ising(precision)
    # A Gaussian entropy is half the logarithm of a minor, plus a constant.
    volume, entropy = cache(normal.covariance.minor), cache(spins.entropy)
    for i, j, given in statements(precision.n):
        with_i, with_j, with_both = (frozenset((*given, *more)) for more in ([i], [j], [i, j]))
        vanishes = volume(with_i) * volume(with_j) == volume(with_both) * volume(given)
        if not vanishes == normal.independent(i, j, given) == (normal.cmi(i, j, given) == 0):
            return False
        vanishes = entropy(with_i) + entropy(with_j) == entropy(with_both) + entropy(given)
        if not vanishes == spins.independent(i, j, given) == (spins.cmi(i, j, given) == 0):
            return False
    return True
