"""The plain search: every test of every pair in exact arithmetic. It is the definition, and the reference."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Context
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from exactpma.graphical.learning.statistics import Key, Statistic
from exactpma.graphical.models.variables import Pair
from exactpma.linalg.subsets import Subset
from exactpma.numbers.reals import Pick, Real, as_float, enclose, extreme
from exactpma.runtime.budget import poll
from exactpma.runtime.progress import track


class Minimum(NamedTuple):
    """A pair's least statistic, and a conditioning set that gives it."""

    key: Key
    pair: Pair
    given: Subset


class LeastTest(NamedTuple):
    """The exact `value` of a pair's least statistic, and a set `given` that attains it."""

    pair: Pair
    value: Real | Fraction
    given: Subset


def _extreme(pick: Pick, tests: Iterable[Minimum]) -> Minimum:
    key, test = extreme(pick, tests, lambda test: test.key)
    return test._replace(key=key)


class SeparatorSearch:
    """For each pair, the least statistic given any set of at most `eta` other variables."""

    def __init__(self, statistic: Statistic, eta: int) -> None:
        self.statistic, self.eta = statistic, eta
        self.n: int = statistic.model.n
        self._minima: dict[Pair, Minimum] = {}

    def _candidates(self, pair: Pair) -> Iterable[Subset]:
        """In order, the sets that may give the pair its least statistic."""
        others = [k for k in range(self.n) if k not in pair]
        return (given for size in range(self.eta + 1) for given in combinations(others, size))

    def _tests(self, pair: Pair) -> Iterator[Minimum]:
        for given in self._candidates(pair):
            poll()
            if (key := self.statistic.key(*pair, given)) is not None:
                yield Minimum(key, pair, given)

    def minima(self, pairs: Sequence[Pair]) -> list[Minimum]:
        with track("testing", len(pairs), "pairs") as advance:
            for pair in pairs:
                if pair not in self._minima:
                    self._minima[pair] = _extreme(min, self._tests(pair))
                advance(1)
        return [self._minima[pair] for pair in pairs]

    def separators(self, pairs: Sequence[Pair], threshold: Real | Fraction) -> dict[Pair, Subset]:
        """For each pair that has one, the first set, by size and then by order, that meets the threshold."""
        at_most = self.statistic.at_most(threshold)
        return {
            least.pair: next(test.given for test in self._tests(least.pair) if at_most(test.key))
            for least in self.minima(pairs)
            if at_most(least.key)
        }

    def weakest(self, pairs: Sequence[Pair]) -> Minimum:
        return _extreme(min, self.minima(pairs))

    def strongest(self, pairs: Sequence[Pair]) -> Minimum:
        return _extreme(max, self.minima(pairs))

    def estimates(self, pairs: Sequence[Pair]) -> list[float]:
        """Each pair's least statistic as a float, for a plot."""
        return [as_float(self.statistic.value(least.key)) for least in self.minima(pairs)]


class LeastTests:
    """Each pair's least statistic, worked out when it is first asked for."""

    def __init__(self, start: Callable[[], SeparatorSearch]) -> None:
        self._start = start

    @cached_property
    def search(self) -> SeparatorSearch:
        return self._start()

    def __reduce__(self) -> tuple[object, ...]:
        """What the search has found so far holds balls, which do not pickle."""
        return LeastTests, (self._start,)

    def __call__(self, pairs: Sequence[Pair]) -> list[LeastTest]:
        """In the order of the pairs."""
        value = self.search.statistic.value
        return [LeastTest(least.pair, value(least.key), least.given) for least in self.search.minima(pairs)]

    def path(self) -> tuple[LeastTest, ...]:
        """Every pair, the largest first. Where a tie is costly to prove, the order is good to 25 digits."""
        pairs = list(combinations(range(self.search.n), 2))
        keys = {least.pair: least.key for least in self.search.minima(pairs)}
        if any(getattr(key, "costly_ties", False) for key in keys.values()):
            keys = {pair: Context(25).create_decimal(enclose(key).strings()[1]) for pair, key in keys.items()}
        return tuple(self(sorted(pairs, key=keys.__getitem__, reverse=True)))
