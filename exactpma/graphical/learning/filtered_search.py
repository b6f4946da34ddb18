"""The fast search: a compiled filter bounds each test from both sides, and exact arithmetic takes the rest.

A conditioning set is a *prefix* and one last variable above it, so that the filter prepares once for each
prefix. Prefixes come by size and then in order, which visits the sets as the plain search does.
"""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np

from exactpma.graphical.learning.search import Minimum, SeparatorSearch
from exactpma.graphical.learning.statistics import Key, Statistic
from exactpma.graphical.models.variables import Pair
from exactpma.linalg.subsets import Subset
from exactpma.numbers.reals import Real
from exactpma.runtime.budget import Deadline, poll, time_left
from exactpma.runtime.progress import track

_Visit = Callable[[Pair, Subset, float], bool]
_NOTHING = -1.0  # a ceiling that no test is under
_PROBES = 12
_CHUNK_STEPS = 1 << 20


class Scan(NamedTuple):
    """What a filter reads and writes, one entry a pair."""

    pairs: np.ndarray
    ceilings: np.ndarray
    last: np.ndarray
    """In: the first last-variable to try. Out: one whose lower bound is at most the ceiling, or -1."""
    high: np.ndarray
    """Out: the upper bound of that test."""
    lows: np.ndarray
    highs: np.ndarray
    """The least lower and upper bound so far."""


class BoundsFilter(ABC):
    """Proven float bounds on tests. An upper bound is finite only if the test is defined.

    The last variable n stands for none, and gives the empty set. A filter may pass over a test that equals
    one with a smaller set, and at ceiling 0 one that it proves not to be 0.
    """

    steps_per_test = 1

    @abstractmethod
    def prepare(self, prefix: np.ndarray, start: int, stop: int, pairs: np.ndarray, zeros: bool) -> None:
        """Get ready to test these pairs given the prefix and each of start..stop-1.

        `zeros` says that every ceiling is 0.
        """

    @abstractmethod
    def advance(self, scan: Scan, active: np.ndarray) -> None:
        """Take each active pair to its next test that may be at most the ceiling. Threads may share this."""


class FilteredSearch(SeparatorSearch):
    def __init__(self, statistic: Statistic, eta: int, bounds: BoundsFilter, jobs: int) -> None:
        super().__init__(statistic, eta)
        self._filter, self._jobs = bounds, jobs
        # What is known of each pair's least statistic, on the filter's scale.
        self._lows, self._highs = np.zeros((self.n, self.n)), np.full((self.n, self.n), np.inf)
        self._swept = np.zeros((self.n, self.n), dtype=bool)
        # A sweep also finds the prefix with the least lower bound, and the least bound under any other.
        self._best_prefix = np.zeros((self.n, self.n), dtype=np.int64)
        self._other_lows = np.full((self.n, self.n), -np.inf)

    def separators(self, pairs: Sequence[Pair], threshold: Real | Fraction) -> dict[Pair, Subset]:
        found = self._first_below(_array(pairs), threshold, self.statistic.at_most(threshold))
        return {pair: found[pair] for pair in pairs if pair in found}

    def weakest(self, pairs: Sequence[Pair]) -> Minimum:
        candidates = _array(pairs)
        lows, highs = self._bounds(candidates)
        best: list[Minimum] = []

        def visit(pair: Pair, given: Subset, _: float) -> bool:
            if best and not best[0].key:
                return True
            key = self._key(pair, given)
            if key is not None and (not best or key < best[0].key):
                best[:] = [Minimum(key, pair, given)]
            return False

        self._scan(candidates[lows == 0], 0.0, visit)  # one true zero saves a look at every near one
        if not best or best[0].key:
            self._scan(candidates[lows <= highs.min()], highs.min(), visit)
        return best[0]

    def minima(self, pairs: Sequence[Pair]) -> list[Minimum]:
        rest = _array([pair for pair in pairs if pair not in self._minima])
        lows, highs = self._bounds(rest)
        best: dict[Pair, Minimum] = {}

        def visit(pair: Pair, given: Subset, _: float) -> bool:
            key = self._key(pair, given)
            if key is not None and (pair not in best or key < best[pair].key):
                best[pair] = Minimum(key, pair, given)
            return key is not None and not key

        self._scan(rest[lows == 0], 0.0, visit)
        best = {pair: least for pair, least in best.items() if not least.key}
        positive = np.array([tuple(pair) not in best for pair in rest.tolist()], dtype=bool)
        self._scan(rest[positive], highs[positive], visit)
        self._minima |= best
        return [self._minima[pair] for pair in pairs]

    def strongest(self, pairs: Sequence[Pair]) -> Minimum:
        """Find one promising pair's minimum, drop every pair with a test at or below it, and repeat."""
        rest, generator = _array(pairs), random.Random(0)
        self._scan(rest[np.isinf(self._highs[tuple(rest.T)])], _NOTHING, eta=0)
        while True:
            order = np.argsort(-self._highs[tuple(rest.T)], kind="stable")
            self._bounds(rest[np.union1d(order[:_PROBES], order[:: len(order) // _PROBES + 1])])
            lows = self._lows[tuple(rest.T)]
            place = int(lows.argmax()) if lows.any() else generator.randrange(len(rest))
            best = self.weakest([tuple(rest[place].tolist())])
            rest = self._above(np.delete(rest, place, axis=0), best.key)
            if not len(rest):
                return best

    def estimates(self, pairs: Sequence[Pair]) -> list[float]:
        lows, highs = self._bounds(_array(pairs))
        return [
            self.statistic.from_filter((low + high) / 2 if low else 0.0)
            if high - low < 1e-9 + 1e-3 * low * min(abs(1 - low), 1)  # a CMI grows steeply as rho nears 1
            else self.statistic.rounded(self.weakest([pair]).key)
            for pair, low, high in zip(pairs, lows.tolist(), highs.tolist(), strict=True)
        ]

    def _key(self, pair: Pair, given: Subset) -> Key:
        poll()
        return self.statistic.key(*pair, given)

    def _above(self, pairs: np.ndarray, key: Key) -> Any:
        """The pairs whose every test is above this key."""
        value = self.statistic.value(key)
        pairs = pairs[self._highs[tuple(pairs.T)] > self.statistic.filter_bounds(value)[0]]
        below = self._first_below(pairs, value, lambda other: bool(other <= key))
        return pairs[[tuple(pair) not in below for pair in pairs.tolist()]]

    def _first_below(
        self, pairs: np.ndarray, value: Real | Fraction, at_most: Callable[[Key], bool]
    ) -> dict[Pair, Subset]:
        floor, ceiling = self.statistic.filter_bounds(value)
        found: dict[Pair, Subset] = {}

        def visit(pair: Pair, given: Subset, high: float) -> bool:
            if high <= floor or ((key := self._key(pair, given)) is not None and at_most(key)):
                found[pair] = given
                return True
            return False

        self._scan(pairs[self._lows[tuple(pairs.T)] <= ceiling], ceiling, visit)
        return found

    def _bounds(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._scan(pairs[~self._swept[tuple(pairs.T)]], _NOTHING)
        return self._lows[tuple(pairs.T)], self._highs[tuple(pairs.T)]

    def _prefixes(self, eta: int) -> Iterator[tuple[Subset, int, int]]:
        yield (), self.n, self.n + 1
        for size in range(eta):
            for prefix in combinations(range(self.n - 1), size):
                yield prefix, prefix[-1] + 1 if prefix else 0, self.n

    def _scan(
        self,
        pairs: np.ndarray,
        ceiling: float | np.ndarray,
        visit: _Visit = lambda *_: False,
        eta: int | None = None,
    ) -> None:
        """Visit, in order, every test that may be at most its ceiling. A visit giving True ends its pair."""
        count, depth = len(pairs), self.eta if eta is None else eta
        last, active = np.zeros(count, dtype=np.int64), np.arange(count)
        ceilings = np.full(count, ceiling, dtype=float)
        zeros = not ceilings.any()
        scan = Scan(pairs, ceilings, last, np.zeros(count), np.full(count, np.inf), np.full(count, np.inf))
        sets = sum(math.comb(self.n, size) for size in range(depth + 1))
        lows, other_lows = np.full((2, count), np.inf)
        best_prefix = np.zeros(count, dtype=np.int64)
        # A pair that only one prefix can bring under its ceiling joins in for that prefix alone.
        is_placed = self._other_lows[tuple(pairs.T)] > ceilings
        placed: dict[int, list[int]] = {}
        numbers = self._best_prefix[tuple(pairs[is_placed].T)]
        for index, number in zip(active[is_placed].tolist(), numbers.tolist(), strict=True):
            placed.setdefault(number, []).append(index)
        active = active[~is_placed]
        with track("testing", sets, "sets") as advance, ThreadPoolExecutor(self._jobs) as pool:
            for number, (prefix, start, stop) in enumerate(self._prefixes(depth)):
                if not len(active) and not placed:
                    break
                waiting = np.append(active, placed.pop(number)) if number in placed else active
                advance(stop - start)
                if not len(waiting):
                    continue
                self._filter.prepare(np.array(prefix, dtype=np.int64), start, stop, pairs[waiting], zeros)
                last[waiting], scan.lows[waiting] = start, np.inf
                ended: list[int] = []
                while len(waiting := self._advance(scan, waiting, stop - start, pool)):
                    columns = waiting, *pairs[waiting].T, last[waiting], scan.high[waiting]
                    again: list[int] = []
                    for index, i, j, final, high in zip(*(part.tolist() for part in columns), strict=True):
                        given = prefix if final == self.n else (*prefix, final)
                        (ended if visit((i, j), given, high) else again).append(index)
                    waiting = np.array(again, dtype=np.int64)
                    last[waiting] += 1
                if ended:
                    active = np.setdiff1d(active, ended, assume_unique=True)
                if len(active):
                    here, before = scan.lows[active], lows[active]
                    best_prefix[active[here < before]] = number
                    other_lows[active] = np.minimum(other_lows[active], np.maximum(here, before))
                    lows[active] = np.minimum(here, before)
        self._highs[tuple(pairs.T)] = np.minimum(self._highs[tuple(pairs.T)], scan.highs)
        if depth == self.eta:
            finished = tuple(pairs[active].T)
            self._lows[finished], self._swept[finished] = lows[active], True
            self._best_prefix[finished], self._other_lows[finished] = best_prefix[active], other_lows[active]

    def _advance(self, scan: Scan, active: np.ndarray, width: int, pool: ThreadPoolExecutor) -> Any:
        """The active pairs that stopped at a test."""
        step = max(1, _CHUNK_STEPS // (width * self._filter.steps_per_test))
        if len(active) <= step:
            poll()
            self._filter.advance(scan, active)
            return active[scan.last[active] >= 0]
        deadline = Deadline(time_left())  # `poll` sees no limit from another thread

        def work(chunk: np.ndarray) -> None:
            deadline.check()
            self._filter.advance(scan, chunk)

        chunks = [active[start : start + step] for start in range(0, len(active), step)]
        list((pool.map if self._jobs > 1 else map)(work, chunks))
        return active[scan.last[active] >= 0]


def _array(pairs: Sequence[Pair]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(pairs), np.int64, 2 * len(pairs)).reshape(-1, 2)


def x_log_x(values: np.ndarray) -> Any:
    """x·log x for floats in [0, 2^31), by a series, since no library promises the accuracy of `log`.

    For x = m·2^e with m in [1/2, 1), log x = e·log 2 + 2·atanh z, where z = (m - 1)/(m + 1) is in [-1/3, 0].
    Twenty terms leave less than 2^-60. They share one sign, so their rounding is below 64u, with u = 2^-53,
    and that of the rest below 64u·max(x, 1). So the result errs by less than max(x, 1)·2^-45.
    """
    mantissas, exponents = np.frexp(np.where(values > 0, values, 1.0))
    z = (mantissas - 1) / (mantissas + 1)
    square, series = z * z, np.zeros_like(z)
    for odd in range(39, 0, -2):
        series = series * square + 1 / odd
    return values * (exponents * float.fromhex("0x1.62e42fefa39efp-1") + 2 * z * series)
