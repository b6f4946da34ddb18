"""The learner's statistical tests, in floats: which pairs are tied, and whether the triples fit.

A pair gives K[i,j] K[j,i] = -cov(i ∈ Y, j ∈ Y), and is an edge when that differs significantly from 0.

For a signed kernel the joint cumulant of three items is ±2·sqrt(P) when P, the product of their three
K[i,j] K[j,i], is positive, and 0 otherwise. A directed cycle of entries breaks that, and no pair shows it.
"""

import math
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from exactpma.dpp.moments import CountedMoments
from exactpma.graphs.signed import Edge, SignedGraph
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number
from exactpma.pma.signed.shape import Shape
from exactpma.runtime.budget import poll

_DIGITS = 6
_ROWS_AT_ONCE = 16  # of the table of pairs

_MOST_ITEMS = 100
_MOST_WORDS = 10**8  # of 64 baskets each, over all triples: a fraction of a second


def significant_shape(moments: CountedMoments, level: float) -> Shape:
    """The edges are the pairs that pass Fisher's exact test, with `level` shared among all tests.

    So the chance of any false edge is at most `level`, for rare items and small samples too.
    """
    n, counts, total = moments.n, moments.pair_counts, moments.count
    tail = level / max(1, n * (n - 1))
    unit = 10 ** max(_DIGITS, len(str(total)) - 1)
    signs: dict[Edge, int] = {}
    magnitudes: dict[Edge, Number] = {}
    for i, j in _screened(counts, total, tail):
        poll()
        together, first, second = counts.item(i, j), counts.item(i, i), counts.item(j, j)
        if fisher_tail(together, first, second, total) <= tail and (
            product := first * second - together * total
        ):
            signs[i, j] = 1 if product > 0 else -1
            # Rounded towards 0, so that a pair which never meets is left a chance of 0 or more.
            magnitudes[i, j] = Fraction(math.isqrt(abs(product) * unit**2) // total, unit)
    diagonal = tuple(Fraction(count, total) for count in counts.diagonal().tolist())
    return Shape(moments.names, diagonal, SignedGraph(n, signs), magnitudes)


def _screened(counts: np.ndarray, total: int, tail: float) -> list[tuple[int, int]]:
    """The pairs whose likelihood-ratio statistic comes near significance; the rest need no exact test."""
    least = max(0.0, -NormalDist().inv_cdf(tail) - 1) ** 2
    singles, pairs = counts.diagonal().astype(float), []
    for top in range(0, len(singles), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        together, a, b = counts[rows, top:], singles[rows, None], singles[top:]
        observed = np.array([together, a - together, b - together, total - a - b + together])
        expected = np.array([a * b, a * (total - b), (total - a) * b, (total - a) * (total - b)]) / total
        ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
        statistic = 2 * (observed * np.log(ratios)).sum(axis=0)
        pairs += [(top + i, top + j) for i, j in np.argwhere(statistic > least).tolist() if i < j]
    return pairs


def fisher_tail(together: int, first: int, second: int, total: int) -> float:
    """For independent items with these counts, the chance of an overlap this far out on its side."""
    if together * total < first * second:  # too few with the second item is too many without it
        together, second = first - together, total - second
    head = math.exp(
        _log_choose(first, together)
        + _log_choose(total - first, second - together)
        - _log_choose(total, second)
    )
    # Beyond 40 standard deviations the terms are lost in the rounding.
    last = min(
        first, second, together + 100 + 40 * math.isqrt(min(first, second, total - first, total - second))
    )
    overlap = np.arange(together, last, dtype=float)
    ratios = (first - overlap) * (second - overlap) / ((overlap + 1) * (total - first - second + overlap + 1))
    return head * (1 + float(np.cumprod(ratios).sum())) if head else 0.0


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def unsigned_triple(moments: CountedMoments, level: float) -> Subset | None:
    """Three items that no signed kernel fits; `level` bounds the chance of a false alarm.

    Of many items, those whose chances are nearest 1/2 are tested.
    """
    count, size = moments.count, min(moments.n, _MOST_ITEMS)
    while size > 3 and math.comb(size, 3) * moments.words > _MOST_WORDS:
        size -= 1
    if size < 3:
        return None
    items = np.sort(np.argsort(np.abs(moments.pair_counts.diagonal() / count - 0.5), kind="stable")[:size])
    pairs = moments.pair_counts[np.ix_(items, items)] / count
    p = pairs.diagonal()
    z = -NormalDist().inv_cdf(level / (2 * (math.comb(size, 3) + math.comb(size, 2))))

    def margin(deviation: np.ndarray) -> np.ndarray:
        return np.asarray(z * deviation / math.sqrt(count) + z * z / count)  # the last term covers rare items

    # (x - p)² = p² + (1 - 2p) x gives the mean squares of the centred products.
    flat, slope, spread = p * p, 1 - 2 * p, np.sqrt(p * (1 - p))
    product = np.outer(p, p) - pairs
    pair_square = np.outer(flat, p * (1 - p)) + np.outer(slope * p, flat) + np.outer(slope, slope) * pairs
    doubt = margin(np.maximum(np.sqrt(pair_square.clip(0)), np.outer(spread, spread)))
    tied = np.abs(product) > doubt
    triples = moments.triple_counts(items)
    for i in range(size - 2):
        poll()
        later = slice(i + 1, None)
        threes = triples[i, later, later] / count
        through_i = np.outer(p[later], product[i, later])
        cumulants = threes - p[i] * pairs[later, later] + through_i + through_i.T
        # Most triples have a cumulant within the least margin, and a pair that may be untied. They fit.
        large = np.abs(cumulants) > margin(spread[i] * np.outer(spread[later], spread[later]))
        triangles = np.outer(tied[i, later], tied[i, later]) & tied[later, later]
        suspects = np.nonzero(np.triu(large | triangles, 1))
        if not len(suspects[0]):
            continue
        three, cumulant = threes[suspects], np.abs(cumulants[suspects])
        j, k = (side + i + 1 for side in suspects)
        with_i = flat[j] * (flat[k] * p[i] + slope[k] * pairs[i, k])
        with_i += slope[j] * (flat[k] * pairs[i, j] + slope[k] * three)
        square = (flat[i] * pair_square[j, k] + slope[i] * with_i).clip(0)
        deviation = np.maximum(np.sqrt(square), spread[i] * spread[j] * spread[k])
        low = high = np.ones(len(j))
        for corner, side in ((i, (j, k)), (j, (i, k)), (k, (i, j))):
            deviation += spread[corner] * np.abs(product[side])
            ends = [end * (product[side] + way * doubt[side]) for end in (low, high) for way in (-1, 1)]
            low, high = np.min(ends, axis=0), np.max(ends, axis=0)
        least, most, error = 2 * np.sqrt(low.clip(0)), 2 * np.sqrt(high.clip(0)), margin(deviation)
        for place in np.flatnonzero((cumulant - error > most) | (cumulant + error < least)):
            return int(items[i]), int(items[j[place]]), int(items[k[place]])
    return None
