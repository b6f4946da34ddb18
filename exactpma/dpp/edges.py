"""Which pairs are tied, and how strongly: K[i,j] K[j,i] = -cov(i ∈ Y, j ∈ Y)."""

import math
from fractions import Fraction
from statistics import NormalDist
from typing import Any

import numpy as np

from exactpma.dpp.moments import CountedMoments
from exactpma.graphs.signed import Edge, SignedGraph
from exactpma.numbers.conversion import Number
from exactpma.pma.signed.shape import Shape
from exactpma.runtime.budget import Deadline

_DIGITS = 6


def significant_shape(moments: CountedMoments, level: float, deadline: Deadline) -> Shape:
    """The edges are the pairs that pass Fisher's exact test, with `level` shared among all tests.

    So the chance of any false edge is at most `level`, for rare items and small samples too.
    """
    n, counts, total = moments.n, moments.pair_counts, moments.count
    tail = level / max(1, n * (n - 1))
    unit = 10 ** max(_DIGITS, len(str(total)) - 1)
    signs: dict[Edge, int] = {}
    magnitudes: dict[Edge, Number] = {}
    for i, j in _screened(counts, total, tail):
        deadline.check()
        both, first, second = counts.item(i, j), counts.item(i, i), counts.item(j, j)
        if fisher_tail(both, first, second, total) <= tail and (product := first * second - both * total):
            signs[i, j] = 1 if product > 0 else -1
            # Rounded towards 0, so that a pair which never meets is left a chance of 0 or more.
            magnitudes[i, j] = Fraction(math.isqrt(abs(product) * unit**2) // total, unit)
    diagonal = tuple(Fraction(count, total) for count in counts.diagonal().tolist())
    return Shape(moments.names, diagonal, SignedGraph(n, signs), magnitudes)


def _screened(counts: Any, total: int, tail: float) -> list[tuple[int, int]]:
    """The pairs whose likelihood-ratio statistic comes near significance; the rest need no exact test."""
    least = max(0.0, -NormalDist().inv_cdf(tail) - 1) ** 2
    singles, pairs = counts.diagonal().astype(float), []
    for i, a in enumerate(singles):
        both, b = counts[i, i + 1 :], singles[i + 1 :]
        observed = np.array([both, a - both, b - both, total - a - b + both])
        expected = np.array([a * b, a * (total - b), (total - a) * b, (total - a) * (total - b)]) / total
        ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
        statistic = 2 * (observed * np.log(ratios)).sum(axis=0)
        pairs += [(i, i + 1 + j) for j in np.flatnonzero(statistic > least).tolist()]
    return pairs


def fisher_tail(both: int, first: int, second: int, total: int) -> float:
    """For independent items with these counts, the chance of an overlap this far out on its side."""
    if both * total < first * second:  # too few with the second item is too many without it
        both, second = first - both, total - second
    head = math.exp(
        _log_choose(first, both) + _log_choose(total - first, second - both) - _log_choose(total, second)
    )
    # Beyond 40 standard deviations the terms are lost in the rounding.
    last = min(first, second, both + 100 + 40 * math.isqrt(min(first, second, total - first, total - second)))
    overlap = np.arange(both, last, dtype=float)
    ratios = (first - overlap) * (second - overlap) / ((overlap + 1) * (total - first - second + overlap + 1))
    return head * (1 + float(np.cumprod(ratios).sum())) if head else 0.0


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
