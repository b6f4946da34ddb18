"""Correlation decay in Ising models: what the regime tanh Jmax < 1/Δ rests on."""

from itertools import combinations, pairwise, permutations
from math import prod

from exactpma import claim, spaces
from exactpma.graphical import IsingModel

SMALL = spaces.ising(range(2, 5), [0, "1/4", "-1/4", "1/2", "-1/2", "3/4", "-3/4"])
FIVE = spaces.ising(5, [0, "1/2", "-1/2"])
SIX = spaces.ising(6, [0, "1/2", "-1/2"]).up_to("relabelling", "switching")


@claim(
    over=SMALL + FIVE,
    deep=SMALL + FIVE + SIX,
    invariant=("relabelling", "switching"),
)
def ising_correlation_decay(model: IsingModel) -> bool:
    """With no field, |E XiXj| is at most the sum, over the paths from i to j, of the product of |tanh J|.

    At most Δ^k paths of length k leave a node, so with α = Δ tanh Jmax < 1 this is at most α^d / (1 - α) at
    distance d.
    """
    for i, j in combinations(range(model.n), 2):
        others = [k for k in range(model.n) if k not in (i, j)]
        paths = ((i, *inner, j) for length in range(model.n - 1) for inner in permutations(others, length))
        bound = sum(prod(abs(model.tanh(a, b)) for a, b in pairwise(path)) for path in paths)
        if abs(sum(a * b * chance for (a, b), chance in model.marginal((i, j)).items())) > bound:
            return False
    return True
