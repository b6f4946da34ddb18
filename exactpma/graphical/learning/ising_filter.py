"""Proven float bounds on the tests of an Ising model, from P(every spin of T is +1) for each small set T.

Let u = 2^-53, and scale each of the m factors so that its larger value is 1. The other is then held to 2u.

- A sum over states takes only products and sums of non-negative floats, with at most m + 3n roundings on any
  path. So each P(T), a quotient of two such sums, errs by less than δ = 8(m + n + 1)u. Underflow adds less
  than 2^-1074 an operation, later sums multiply that by at most 2^n, and the total weight is required to be
  above 2^(n - 900): so underflow is lost in δ.
- The probability of a state of k spins is a signed sum of at most 2^k of them, and errs by less than
  e = 2^k (δ + 2ku).
- On [0, 1], x·log x moves by at most -e·log e < 37e when x moves by e < 1/2. Computing it (see `x_log_x`)
  and adding it to a sum below 64 err by less than 2^-44. A CMI has fewer than 3·2^k such terms.
- A conditional probability a/(a + c) errs by at most e/(a + c), with the computed a + c. A variation distance
  is the difference of two of them; the bound used is twice theirs, which covers its roundings.
"""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from exactpma.graphical.learning.search import Minimum, SeparatorSearch
from exactpma.graphical.learning.statistics import Statistic
from exactpma.graphical.models.ising import IsingModel
from exactpma.graphical.models.state_sums import (
    MAX_TABLE,
    cheapest_order,
    potentials_of,
    sum_out,
    table_cells,
)
from exactpma.graphical.models.variables import Pair
from exactpma.linalg.subsets import Subset, mobius_inversion
from exactpma.numbers.reals import Real
from exactpma.runtime.budget import poll
from exactpma.runtime.progress import track

_MAX_SETS, _MAX_SIZE, _MAX_SPINS = 20_000_000, 14, 500
_BATCH_CELLS = 1 << 21


def ising_search(statistic: Statistic, eta: int) -> SeparatorSearch:
    """The search behind the filter; the plain one for a model that is too large or too extreme for floats."""
    n, size = statistic.model.n, eta + 2
    if (
        size <= _MAX_SIZE
        and 2 <= n <= _MAX_SPINS
        and sum(math.comb(n, k) for k in range(size + 1)) <= _MAX_SETS
    ):
        sums = _upper_sums(statistic.model, [_sets(n, k) for k in range(size + 1)])
        if (total := sums[0][0]) > 2.0 ** (n - 900):
            return IsingSearch(statistic, eta, [part / total for part in sums])
    return SeparatorSearch(statistic, eta)


def _sets(n: int, size: int) -> np.ndarray:
    """The sets of one size as rows, in order."""
    members = (i for subset in combinations(range(n), size) for i in subset)
    return np.fromiter(members, dtype=np.int16).reshape(math.comb(n, size), size)


def _upper_sums(model: IsingModel, families: list[np.ndarray]) -> list[np.ndarray]:
    """For each set, the weight of the states that are +1 on it."""
    n, order = model.n, cheapest_order(range(model.n), model.edges)
    potentials = potentials_of(n, model._float_factors(), 1.0, float)
    if n <= MAX_TABLE and n << n <= table_cells(order) * sum(map(len, families)):
        table = sum_out(potentials, [], tuple(range(n)), operator.mul).ravel()
        for axis in range(n):
            halves = table.reshape(1 << axis, 2, -1)
            halves[:, 0] += halves[:, 1]
        return [table[(1 << n - 1 - sets.astype(np.int64)).sum(axis=1)] for sets in families]

    def clamped(sets: np.ndarray) -> Any:
        allowed = np.ones((n, 2, len(sets)))
        allowed[sets, 0, np.arange(len(sets))[:, None]] = 0
        return sum_out([*potentials, *(((i,), allowed[i]) for i in range(n))], order, (), operator.mul)

    return [np.concatenate(list(map(clamped, _batches(sets, table_cells(order))))) for sets in families]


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


def _batches(sets: np.ndarray, width: int) -> Iterator[np.ndarray]:
    step = max(1, _BATCH_CELLS // width)
    for start in range(0, len(sets), step):
        poll()
        yield sets[start : start + step]


class IsingSearch(SeparatorSearch):
    """Exact arithmetic takes only the tests that the bounds leave open."""

    def __init__(self, statistic: Statistic, eta: int, chances: list[np.ndarray]) -> None:
        super().__init__(statistic, eta)
        n, model, size = self.n, statistic.model, eta + 2
        self._chances = chances
        self._binomials = np.array([[math.comb(n - 1 - i, k) for i in range(n)] for k in range(size + 1)])
        self._error = 2.0 ** (size - 53) * (8 * (len(model.edges) + 2 * n + 1) + 2 * size)
        self._conditions = [_sets(n - 2, k) for k in range(eta + 1)]
        self._ranges: dict[Pair, tuple[float, float]] = {}
        self._entropies = [
            np.concatenate([-x_log_x(self._law(sets)).sum(axis=0) for sets in _batches(_sets(n, k), 8 << k)])
            for k in range(size + 1 if statistic.name == "cmi" else 0)
        ]

    def _ranks_of(self, sets: np.ndarray) -> Any:
        """Where each row, in any order, stands among the sets of its size."""
        size, ordered = sets.shape[1], np.sort(sets, axis=1)
        return math.comb(self.n, size) - 1 - self._binomials[np.arange(size, 0, -1), ordered].sum(axis=1)

    def _law(self, sets: np.ndarray) -> np.ndarray:
        """A row for each state of the sets' spins, the first changing slowest; a column for each set."""
        size = sets.shape[1]
        parts = ([k for k in range(size) if mask >> size - 1 - k & 1] for mask in range(1 << size))
        all_plus = [self._chances[len(part)][self._ranks_of(sets[:, part])] for part in parts]
        return np.array(mobius_inversion(all_plus)).clip(0, 1)

    def _information(self, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parts = sets, sets[:, 2:], sets[:, 1:], np.delete(sets, 1, axis=1)
        with_both, neither, second, first = (self._entropies[x.shape[1]][self._ranks_of(x)] for x in parts)
        value, error = first + second - with_both - neither, (12 << self.eta) * (37 * self._error + 2.0**-44)
        return value - error, value + error

    def _variation(self, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (a, b), (c, d) = self._law(sets).reshape(2, 2, -1, len(sets))
        lows, highs = [], []
        for top, rest, other_top, other_rest in ((a, c, b, d), (a, b, c, d)):
            # Where a total is below the error, the bound exceeds 1 and says nothing.
            totals = np.maximum([top + rest, other_top + other_rest], self._error)
            gap, error = abs(top / totals[0] - other_top / totals[1]), (2 * self._error / totals).sum(axis=0)
            lows.append((gap - error).min(axis=0))
            highs.append((gap + error).min(axis=0))
        return np.maximum(*lows), np.maximum(*highs)

    def _bounds(self, pair: Pair) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """In order and in batches: the conditioning sets, and the lower and upper bounds of their tests."""
        poll()
        others, found = np.delete(np.arange(self.n), pair), []
        bound = self._information if self.statistic.name == "cmi" else self._variation
        for conditions in self._conditions:
            for given in (others[batch] for batch in _batches(conditions, 32 << self.eta)):
                found.append((given, *bound(np.hstack([np.tile(pair, (len(given), 1)), given]))))
        self._ranges[pair] = min(part[1].min() for part in found), min(part[2].min() for part in found)
        return found

    def _range(self, pair: Pair) -> tuple[float, float]:
        """Bounds on the pair's least statistic."""
        if pair not in self._ranges:
            self._bounds(pair)
        return self._ranges[pair]

    def _open_tests(self, pair: Pair, ceiling: float) -> Iterator[tuple[Subset, float]]:
        """In order, the sets whose tests may be at most the ceiling, with their upper bounds."""
        for sets, lows, highs in self._bounds(pair):
            chosen = lows <= ceiling
            yield from zip(map(tuple, sets[chosen].tolist()), highs[chosen].tolist(), strict=True)

    def _candidates(self, pair: Pair) -> Iterable[Subset]:
        """A set that separates the pair in the graph gives 0. One with idle members repeats a smaller one."""
        needed = []
        for given, _ in self._open_tests(pair, self._range(pair)[1]):
            if (relevant := self.statistic.model._relevant(pair[:1], pair[1:], given)) is None:
                return [given]
            if relevant == given:
                needed.append(given)
        return needed

    def separators(self, pairs: Sequence[Pair], threshold: Real | Fraction) -> dict[Pair, Subset]:
        (floor, ceiling), at_most = self.statistic.filter_bounds(threshold), self.statistic.at_most(threshold)
        found = {}
        with track("testing", len(pairs), "pairs") as advance:
            for pair in pairs:
                for given, high in self._open_tests(pair, ceiling):
                    if high <= floor or at_most(self.statistic.key(*pair, given)):
                        found[pair] = given
                        break
                advance(1)
        return found

    def weakest(self, pairs: Sequence[Pair]) -> Minimum:
        ceiling = min(self._range(pair)[1] for pair in pairs)
        return super().weakest([pair for pair in pairs if self._range(pair)[0] <= ceiling])

    def strongest(self, pairs: Sequence[Pair]) -> Minimum:
        floor = max(self._range(pair)[0] for pair in pairs)
        return super().strongest([pair for pair in pairs if self._range(pair)[1] >= floor])
