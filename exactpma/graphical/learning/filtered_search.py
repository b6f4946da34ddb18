"""The fast search: a compiled filter bounds each test from both sides, and exact arithmetic takes the rest.

A conditioning set is a *prefix* and one last variable above it, so that the filter prepares once for each
prefix. Prefixes come by size and then in order, which visits the sets as the plain search does. In arrays,
the pair ij is the number i·n + j, and the variable n stands for none.
"""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from exactpma.graphical.learning.search import Minimum, SeparatorSearch
from exactpma.graphical.learning.statistics import Key, Statistic
from exactpma.graphical.models.variables import Pair
from exactpma.linalg.subsets import Subset
from exactpma.numbers.reals import Real, as_float
from exactpma.runtime.budget import poll
from exactpma.runtime.jit import inlined
from exactpma.runtime.progress import track
from exactpma.runtime.threads import share_out

_Visit = Callable[[Minimum], bool]
_NOTHING = -1.0  # a ceiling that no test is under
_PROBES = 12
_CHUNK_STEPS = 1 << 20


class PairBounds(NamedTuple):
    """What a filter reads and writes, one entry a pair."""

    ceiling: np.ndarray
    last: np.ndarray
    """In: the first last-variable to try. Out: one whose lower bound is at most the ceiling, or -1."""
    last_high: np.ndarray
    """Out: the upper bound of that test."""
    high: np.ndarray
    low: np.ndarray
    """The least upper and lower bound so far."""
    low_set: np.ndarray
    other_low: np.ndarray
    """The set that gives `low`, and the least lower bound of any other set."""
    swept: np.ndarray
    """Whether all the pair's tests have been bounded. Its lower bounds are then final."""


@inlined  # a call would copy all of `bounds`, and slows the loop around it by half
def record_low(bounds: PairBounds, pair: int, prefix: np.ndarray, last: int, low: float) -> None:
    if bounds.swept[pair] or low >= bounds.other_low[pair]:
        return
    bounds.other_low[pair] = max(low, bounds.low[pair])
    if low < bounds.low[pair]:
        bounds.low[pair], bounds.low_set[pair, len(prefix)] = low, last
        for position in range(len(prefix)):
            bounds.low_set[pair, position] = prefix[position]


class BoundsFilter(ABC):
    """Proven float bounds on tests. An upper bound is finite only if the test is defined.

    A filter may pass over a test that equals one with a smaller set, and at ceiling 0 one that it proves not
    to be 0.
    """

    steps_per_test = 1

    @abstractmethod
    def prepare(self, prefix: np.ndarray, start: int, stop: int, pairs: np.ndarray, zeros: bool) -> None:
        """Get ready to test these pairs given the prefix and each of start..stop-1.

        `zeros` says that every ceiling is 0.
        """

    @abstractmethod
    def advance(self, bounds: PairBounds, pairs: np.ndarray) -> None:
        """Take each pair to its next test that may be at most the ceiling. Threads may share this."""


class FilteredSearch(SeparatorSearch):
    def __init__(self, statistic: Statistic, eta: int, float_filter: BoundsFilter, jobs: int) -> None:
        super().__init__(statistic, eta)
        self._filter, self._jobs = float_filter, jobs
        size = self.n**2
        self._bounds = PairBounds(
            ceiling=np.zeros(size),
            last=np.zeros(size, dtype=np.int16),
            last_high=np.zeros(size),
            high=np.full(size, np.inf),
            low=np.zeros(size),
            low_set=np.zeros((size, max(eta, 1)), dtype=np.int16),
            other_low=np.zeros(size),
            swept=np.zeros(size, dtype=bool),
        )

    def separators(self, pairs: Sequence[Pair], threshold: Real | Fraction) -> dict[Pair, Subset]:
        numbers = self._numbers(pairs)
        found = self._first_below(numbers, threshold, self.statistic.at_most(threshold))
        sets = map(found.get, numbers.tolist())
        return {pair: given for pair, given in zip(pairs, sets, strict=True) if given is not None}

    def minima(self, pairs: Sequence[Pair]) -> list[Minimum]:
        best: dict[Pair, Minimum] = {}

        def keep_least(test: Minimum) -> bool:
            if test.pair not in best or test.key < best[test.pair].key:
                best[test.pair] = test
            return False

        rest = self._numbers([pair for pair in pairs if pair not in self._minima])
        self._sweep(rest)
        zeros = self._zeros(rest)  # one true zero saves a look at every near one
        rest = np.setdiff1d(rest, self._numbers(list(zeros)), assume_unique=True)
        self._scan(rest, self._bounds.high[rest], keep_least)
        self._minima |= zeros | best
        return [self._minima[pair] for pair in pairs]

    def weakest(self, pairs: Sequence[Pair]) -> Minimum:
        lows, highs = self._sweep(numbers := self._numbers(pairs))
        if len(pairs) > 1 and (zeros := self._zeros(numbers)):
            return next(iter(zeros.values()))
        return super().weakest(list(compress(pairs, lows <= highs.min())))

    def strongest(self, pairs: Sequence[Pair]) -> Minimum:
        """Find one promising pair's minimum, drop every pair with a test at or below it, and repeat."""
        rest, generator, highs = self._numbers(pairs), random.Random(0), self._bounds.high
        self._scan(rest[np.isinf(highs[rest])], eta=0)
        # Small sets are cheap, and show which of the pairs that look strong deserve a sweep.
        self._scan(_largest(rest, highs, 2 * self.n), eta=self.eta // 2)
        while True:
            lows, _ = self._sweep(_largest(rest, highs, _PROBES))
            if len(rivals := rest[highs[rest] > lows.max()]) > 2 * self.n:
                self._sweep(rivals[:: len(rivals) // _PROBES + 1])
            lows = np.where(self._bounds.swept[rest], self._bounds.low[rest], 0.0)
            chosen = int(lows.argmax()) if lows.any() else generator.randrange(len(rest))
            best = self.weakest([divmod(int(rest[chosen]), self.n)])
            rest = self._above(np.delete(rest, chosen), best.key)
            if not len(rest):
                return best

    def estimates(self, pairs: Sequence[Pair]) -> list[float]:
        def estimate(pair: Pair, low: float, high: float) -> float:
            if high - low < 1e-9 + 1e-3 * low * min(abs(1 - low), 1):  # a CMI grows steeply as rho nears 1
                return self.statistic.from_filter((low + high) / 2 if low else 0.0)
            return as_float(self.statistic.value(self.weakest([pair]).key))

        lows, highs = self._sweep(self._numbers(pairs))
        return list(map(estimate, pairs, lows.tolist(), highs.tolist()))

    def _numbers(self, pairs: Sequence[Pair]) -> np.ndarray:
        n = self.n
        return np.array([i * n + j for i, j in pairs], dtype=np.int64)

    def _sweep(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Lower and upper bounds on each pair's least statistic, on the filter's scale."""
        self._scan(pairs[~self._bounds.swept[pairs]])
        return self._bounds.low[pairs], self._bounds.high[pairs]

    def _zeros(self, pairs: np.ndarray) -> dict[Pair, Minimum]:
        """The first test that gives 0, for each pair that has one."""
        found: dict[Pair, Minimum] = {}

        def keep_zero(test: Minimum) -> bool:
            if not test.key:
                found[test.pair] = test
            return test.pair in found

        self._scan(pairs, 0.0, keep_zero)
        return found

    def _above(self, pairs: np.ndarray, key: Key) -> np.ndarray:
        """The pairs whose every test is above this key."""
        value = self.statistic.value(key)
        pairs = pairs[self._bounds.high[pairs] > self.statistic.filter_bounds(value)[0]]
        below = self._first_below(pairs, value, lambda other: bool(other <= key))
        return np.setdiff1d(pairs, list(below), assume_unique=True)

    def _first_below(
        self, pairs: np.ndarray, value: Real | Fraction, at_most: Callable[[Key], bool]
    ) -> dict[int, Subset]:
        floor, ceiling = self.statistic.filter_bounds(value)
        return self._scan(pairs, ceiling, lambda test: at_most(test.key), floor)

    def _prefixes(self, eta: int) -> Iterator[tuple[Subset, int, int]]:
        """Each prefix, with the range of its last variable."""
        yield (), self.n, self.n + 1
        for size in range(eta):
            for prefix in combinations(range(self.n - 1), size):
                yield prefix, prefix[-1] + 1 if prefix else 0, self.n

    def _scan(
        self,
        pairs: np.ndarray,
        ceiling: float | np.ndarray = _NOTHING,
        visit: _Visit = lambda _: False,
        floor: float = _NOTHING,
        eta: int | None = None,
    ) -> dict[int, Subset]:
        """Visit, in order, every defined test that may be at most its ceiling.

        A pair ends at a test whose visit gives True, or that is surely at most the floor and so needs no
        visit. The result has the set at which each ended.
        """
        n, bounds, eta = self.n, self._bounds, self.eta if eta is None else eta
        ended: dict[int, Subset] = {}

        def ends_at(number: int, members: Sequence[int]) -> bool:
            poll()
            pair, given = divmod(number, n), tuple([k for k in members if k < n])
            key = self.statistic.key(*pair, given)
            if key is not None and visit(Minimum(key, pair, given)):
                ended[number] = given
            return number in ended

        bounds.ceiling[pairs] = ceiling
        # After a sweep, most pairs are known to have at most one test under the ceiling.
        needs_scan = ~bounds.swept[pairs] | (bounds.other_low[pairs] <= ceiling)
        for number in pairs[~needs_scan & (bounds.low[pairs] <= ceiling)].tolist():
            ends_at(number, bounds.low_set[number].tolist())
        active = pairs[needs_scan]
        fresh = active[~bounds.swept[active]]
        bounds.low[fresh], bounds.other_low[fresh], bounds.low_set[fresh] = np.inf, np.inf, n
        zeros = not np.any(ceiling)
        with track("testing", sum(math.comb(n, size) for size in range(eta + 1)), "sets") as advance:
            for prefix, start, stop in self._prefixes(eta):
                if not len(active):
                    break
                self._filter.prepare(np.array(prefix, dtype=np.int64), start, stop, active, zeros)
                bounds.last[active] = start
                stopped, count = active, len(ended)
                while len(stopped := self._advance(stopped, stop - start)):
                    is_sure = bounds.last_high[stopped] <= floor
                    lasts = bounds.last[stopped[is_sure]].tolist()
                    sets = {last: prefix if last == n else (*prefix, last) for last in set(lasts)}
                    ended.update(zip(stopped[is_sure].tolist(), map(sets.__getitem__, lasts), strict=True))
                    stopped = stopped[~is_sure]
                    tests = zip(stopped.tolist(), bounds.last[stopped].tolist(), strict=True)
                    stopped = stopped[[not ends_at(number, (*prefix, last)) for number, last in tests]]
                    bounds.last[stopped] += 1
                if len(ended) > count:
                    active = active[bounds.last[active] < 0]
                advance(stop - start)
        bounds.swept[active] |= eta == self.eta
        return ended

    def _advance(self, pairs: np.ndarray, width: int) -> np.ndarray:
        """The pairs that stopped at a test, when each has `width` tests to go."""
        step = max(1, _CHUNK_STEPS // (width * self._filter.steps_per_test))
        if len(pairs) > step:
            chunks = (pairs[start : start + step] for start in range(0, len(pairs), step))
            share_out(lambda chunk: self._filter.advance(self._bounds, chunk), chunks, self._jobs, poll)
        elif len(pairs):
            poll()
            self._filter.advance(self._bounds, pairs)
        return pairs.compress(self._bounds.last[pairs] >= 0)


def _largest(pairs: np.ndarray, highs: np.ndarray, count: int) -> np.ndarray:
    """So many pairs, those with the largest upper bounds."""
    return pairs if len(pairs) <= count else pairs[np.argpartition(highs[pairs], -count)[-count:]]
