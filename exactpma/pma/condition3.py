"""Find four items whose 4-cycle products cancel, against Brunel's Condition 3."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.reference import paced
from exactpma.numbers.conversion import Number
from exactpma.runtime.budget import Deadline
from exactpma.runtime.progress import track

# Fewest terms first, and one of each pair of opposites.
COMBINATIONS = sorted((c for c in product((1, -1, 0), repeat=3) if c > (0, 0, 0)), key=lambda c: -c.count(0))
_FILTER_FROM = 8
_SAFE_RANGE = 10**140


@dataclass(frozen=True)
class Cancellation:
    """On i < j < k < l, the products round ijkl, ijlk and ikjl, and coefficients that sum them to zero."""

    items: Subset
    products: tuple[Number, ...]
    coefficients: tuple[int, ...]


def tour_products(K: Kernel, items: Subset) -> tuple[Number, ...]:
    i, j, k, m = items
    tours = (i, j, k, m), (i, j, m, k), (i, k, j, m)
    return tuple(K[a, b] * K[b, c] * K[c, d] * K[d, a] for a, b, c, d in tours)


def cancellation_on(K: Kernel, items: Subset) -> Cancellation | None:
    x, y, z = products = tour_products(K, items)
    low, middle, high = sorted(map(abs, products))
    if low and low != middle != high != low + middle:
        return None
    return Cancellation(items, products, next(c for c in COMBINATIONS if not x * c[0] + y * c[1] + z * c[2]))


def first_cancellation(K: Kernel, deadline: Deadline, *, filtered: bool = True) -> Cancellation | None:
    """A cancellation in a signed kernel, if there is one. `filtered=False` is the plain reference."""
    candidates: Iterator[Subset] = paced(combinations(range(K.n), 4), math.comb(K.n, 4), deadline)
    if filtered and K.n >= _FILTER_FROM:
        magnitudes = {(i, j): abs(K[i, j]) for i, j in combinations(range(K.n), 2)}
        if zero := next((pair for pair, size in magnitudes.items() if not size), None):
            others = [item for item in range(4) if item not in zero][:2]
            return cancellation_on(K, tuple(sorted([*zero, *others])))
        largest = max(magnitudes.values())
        if all(size * _SAFE_RANGE > largest for size in magnitudes.values()):
            candidates = _suspects(K.n, [float(largest / size) for size in magnitudes.values()], deadline)
    return next(filter(None, (cancellation_on(K, items) for items in candidates)), None)


def _suspects(n: int, reciprocals: list[float], deadline: Deadline) -> Iterator[Subset]:
    """The sets of four items that floats cannot clear, in lexicographic order.

    With x, y, z the products of the magnitudes on the three perfect matchings, the cycle products are
    ±xy, ±xz, ±yz. Dividing by xyz, they cancel when two of 1/x, 1/y, 1/z are equal or sum to the third.
    The reciprocals lie in [1, 10^140] with a relative error below 2^-52, so a product's is below 2^-50,
    nothing overflows, and a sum that is truly zero computes to less than 2^-47 of the largest term.
    """
    import numpy as np

    first, second = np.triu_indices(n, 1)
    flat = np.array(reciprocals)
    square = np.zeros((n, n))
    square[first, second] = flat
    with track("Condition 3", math.comb(n, 4), "quadruples") as advance:
        for i, j in combinations(range(n - 2), 2):
            start = np.searchsorted(first, j + 1)
            k, m = first[start:], second[start:]
            x, y, z = square[i, j] * flat[start:], square[i][k] * square[j][m], square[i][m] * square[j][k]
            gap, total = abs(x - y), x + y
            nearest = np.minimum(np.minimum(gap, abs(gap - z)), np.minimum(abs(x - z), abs(y - z)))
            for place in np.flatnonzero(np.minimum(nearest, abs(total - z)) <= (total + z) * 2.0**-46):
                deadline.check()
                yield i, j, int(k[place]), int(m[place])
            deadline.check()
            advance(len(k))
