"""The conjecture of docs/search.md."""

from itertools import combinations

from exactpma import claim, note, spaces
from exactpma.graphical import GaussianModel

SMALL = spaces.walk_summable([3, 4], entries=[-1, 0, 1], diagonal=[5])
LARGE = spaces.walk_summable([3, 4, 5], entries=range(-999, 1000), diagonal=range(1, 5000))


@claim(over=SMALL, deep=LARGE.sample(3000))
def neighbours_correlate(J):
    """In a walk-summable Gaussian model, adjacent variables are correlated."""
    model = GaussianModel.from_precision(J)
    for i, j in combinations(range(J.n), 2):
        if J[i, j] != 0 and model.independent(i, j, []):
            note(f"variables {i + 1} and {j + 1} are adjacent, yet independent")
            return False
    return True
