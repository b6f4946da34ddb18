"""In a walk-summable model, what a local separator leaves of a covariance is exponentially small."""

from fractions import Fraction

from exactpma import Kernel, assume, claim
from exactpma.graphical import walk_summable
from exactpma.graphs import separates
from proofs_checks.graphical._models import (
    equal_strengths,
    gaussian,
    on_every_graph,
    statements,
    support,
    two_strengths,
)


@claim(
    over=(two_strengths(3) + equal_strengths(4)).up_to("relabelling", "switching") + on_every_graph(5),
    deep=(two_strengths(4) + equal_strengths(5)).up_to("relabelling", "switching") + on_every_graph(5, 6),
)
def walk_sum_decay(precision: Kernel) -> bool:
    """If the precision has a unit diagonal and is α-walk-summable, and S cuts every i-j path of length at
    most γ, then |Σ(i,j|S)| ≤ α^(γ+1) / (1 - α).

    The bound grows with α, so it is tested at a rational just below the least valid α.
    """
    graph, model = support(precision), gaussian(precision)
    regime = walk_summable(model)
    assume(regime.holds)
    alpha = Fraction(regime.norm.lower)
    for i, j, given in statements(precision.n):
        cut = (
            gamma for gamma in range(precision.n, 0, -1) if separates(graph, i, j, given, gamma, "at-most")
        )
        if abs(model.conditional_covariance(i, j, given)) > alpha ** (next(cut, 0) + 1) / (1 - alpha):
            return False
    return True
