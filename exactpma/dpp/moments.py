"""The moments P[J ⊆ Y] that the learner asks for: counted in baskets, or given exactly."""

import itertools
import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.linalg.subsets import Subset
from exactpma.minors.table import Minors
from exactpma.pma.cycle_sums import cycle_sums_from_minors
from exactpma.pma.source import MinorSource, MissingMinor
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError
from exactpma.runtime.progress import track

_BLOCK_WORDS = 1 << 16
_STRIP_WORDS = 1000  # their 64,000 baskets can be counted in 16 bits, and exactly in single floats
_RARE_ITEM = 0.2  # below this chance, it is quicker to pick out the baskets that hold an item


class Moments(ABC):
    """Values are floats when estimated, and exact numbers when given."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names, self.n = names, len(names)
        self.higher: dict[Subset, Any] = {}  # those of order 3 and more that were asked for
        self._cycle_sum = cycle_sums_from_minors(self.moment)

    @abstractmethod
    def _moment(self, subset: Subset) -> Any: ...

    @abstractmethod
    def variance(self, subset: Subset) -> float:
        """The variance of the estimate of the cumulant."""

    def moment(self, subset: Subset) -> Any:
        if len(subset) < 3:
            return self._moment(subset) if subset else 1
        if subset not in self.higher:
            self.higher[subset] = self._moment(subset)
        return self.higher[subset]

    def cumulant(self, subset: Subset) -> Any:
        """The joint cumulant of the items' indicators. For a DPP it is (-1)^(|J|-1) times the cycle sum."""
        return self._cycle_sum(subset) if len(subset) % 2 else -self._cycle_sum(subset)


class GivenMoments(Moments):
    def __init__(self, minors: Minors) -> None:
        super().__init__(minors.names)
        self._source = MinorSource(minors)

    def _moment(self, subset: Subset) -> Any:
        try:
            return self._source.minor(subset)
        except MissingMinor:
            items = self._source.braced_names(subset)
            raise InputError(f"the list lacks the minor on {items}, which the fit needs; add it") from None

    def variance(self, subset: Subset) -> float:
        return 0  # an integer, which exact numbers accept


class CountedMoments(Moments):
    """Bit b of row i of `columns` says that basket b holds item i. Baskets past the last bit are empty."""

    def __init__(self, columns: NDArray[np.uint64], count: int, names: tuple[str, ...]) -> None:
        super().__init__(names)
        self._columns, self.count = columns, count
        self.words = columns.shape[1]
        self.pair_counts = _pair_counts(columns)
        self.empty_count = count - int(np.bitwise_count(np.bitwise_or.reduce(columns)).sum())

    def _moment(self, subset: Subset) -> float:
        if len(subset) < 3:
            return int(self.pair_counts[subset[0], subset[-1]]) / self.count
        common = self._columns[subset[0]] & self._columns[subset[1]]
        for item in subset[2:]:
            common &= self._columns[item]
        return int(np.bitwise_count(common).sum()) / self.count

    def triple_counts(self, items: NDArray[np.intp]) -> NDArray[np.int64]:
        """At [i, j, k], for i < j and i < k: how many baskets hold items[i], items[j] and items[k]."""
        counts = np.zeros((len(items),) * 3, np.int64)
        rare = self.pair_counts[items, items] < _RARE_ITEM * self.count
        for start in range(0, self.words, _STRIP_WORDS):
            strip = np.ascontiguousarray(self._columns[items, start : start + _STRIP_WORDS])
            if rare.any():
                octets = strip.view(np.uint8).T.copy()
                baskets = np.concatenate([octets >> bit & 1 for bit in range(8)])  # a row for each
            for i in range(len(items) - 2):
                poll()
                later = slice(i + 1, None)
                if rare[i]:
                    holding = np.concatenate([strip[i].view(np.uint8) >> bit & 1 for bit in range(8)])
                    rows = baskets.compress(holding.view(np.bool_), axis=0)[:, later].astype(np.float32)
                    counts[i, later, later] += (rows.T @ rows).astype(np.int64)
                else:
                    counts[i, later, later] += _pair_counts(strip[later] & strip[i])
        return counts

    def variance(self, subset: Subset) -> float:
        """From the mean square of Π(x - p), as observed or as for independent items, whichever is larger.

        The second keeps rare items, which may never have met, from looking well measured.
        """
        chances = {i: self.moment((i,)) for i in subset}
        observed = sum(  # (x - p)² = p² + (1 - 2p) x
            self.moment(part) * math.prod(1 - 2 * p if i in part else p * p for i, p in chances.items())
            for size in range(len(subset) + 1)
            for part in itertools.combinations(subset, size)
        )
        return float(max(observed, math.prod(p * (1 - p) for p in chances.values()))) / self.count


def _pair_counts(columns: NDArray[np.uint64]) -> NDArray[np.int64]:
    """How many baskets hold each pair; the diagonal counts single items. Blocks stay in the cache."""
    n, words = columns.shape
    counts = np.zeros((n, n), np.int64)
    width = min(max(256, _BLOCK_WORDS // max(n, 1)), _STRIP_WORDS)
    with track("counting pairs", words * n, "words") as advance:
        for start in range(0, words, width):
            block = np.ascontiguousarray(columns[:, start : start + width])
            for i in range(n):
                poll()
                counts[i, i:] += np.bitwise_count(block[i:] & block[i]).sum(axis=1, dtype=np.uint16)
                advance(block.shape[1])
    return counts + np.triu(counts, 1).T
