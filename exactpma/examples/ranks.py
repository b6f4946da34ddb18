"""The statistics of docs/statistics.md."""

from itertools import combinations

from exactpma import spaces, statistic

SIMILARITIES = ("relabelling", "switching", "transposition")


@statistic(
    over=spaces.matrices(3, "symmetric", entries=[-1, 0, 1]),
    deep=spaces.matrices(6, "symmetric", entries=[-1, 0, 1]),
    invariant=SIMILARITIES,
)
def rank_sequence(K):
    """For each order: are all (A), some (S) or none (N) of the principal minors non-zero?"""
    letters = ""
    for order in range(1, K.n + 1):
        nonzero = [K.minor(S) != 0 for S in combinations(range(K.n), order)]
        letters += "A" if all(nonzero) else "S" if any(nonzero) else "N"
    return letters


@statistic(
    over=spaces.matrices(6, "skew", entries=[-1, 1]),
    deep=spaces.matrices(10, "skew", entries=[-1, 1]),
    invariant=SIMILARITIES,
)
def skew_determinant(K):
    return K.det()
