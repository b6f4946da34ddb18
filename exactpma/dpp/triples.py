"""Whether any signed kernel fits the triples of the data. This is a statistical test, in floats.

For a signed kernel the joint cumulant of three items is ±2·sqrt(P) when P, the product of their three
K[i,j] K[j,i], is positive, and 0 otherwise. A directed cycle of entries breaks that, and no pair shows it.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from exactpma.dpp.moments import CountedMoments
from exactpma.linalg.subsets import Subset
from exactpma.runtime.budget import Deadline

_MOST_ITEMS = 100
_MOST_WORDS = 10**8  # of 64 baskets each, over all triples: a fraction of a second


def unsigned_triple(moments: CountedMoments, level: float, deadline: Deadline) -> Subset | None:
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
    for i in range(size - 2):
        deadline.check()
        j, k = (side + i + 1 for side in np.triu_indices(size - i - 1, 1))
        three = moments.triple_counts(items[i], items[i + 1 :]) / count
        sides = (j, k), (i, k), (i, j)
        opposite: list[tuple[Any, Any]] = list(zip((i, j, k), sides, strict=True))
        cumulant = three - p[i] * p[j] * p[k] + sum(p[a] * product[b] for a, b in opposite)
        with_i = flat[j] * (flat[k] * p[i] + slope[k] * pairs[i, k])
        with_i += slope[j] * (flat[k] * pairs[i, j] + slope[k] * three)
        square = (flat[i] * pair_square[j, k] + slope[i] * with_i).clip(0)
        deviation = np.maximum(np.sqrt(square), spread[i] * spread[j] * spread[k])
        error = margin(deviation + sum(spread[a] * np.abs(product[b]) for a, b in opposite))
        low = high = np.ones(len(j))
        for _, side in opposite:
            ends = [end * (product[side] + way * doubt[side]) for end in (low, high) for way in (-1, 1)]
            low, high = np.min(ends, axis=0), np.max(ends, axis=0)
        least, most = 2 * np.sqrt(low.clip(0)), 2 * np.sqrt(high.clip(0))
        for place in np.flatnonzero((np.abs(cumulant) - error > most) | (np.abs(cumulant) + error < least)):
            return int(items[i]), int(items[j[place]]), int(items[k[place]])
    return None
