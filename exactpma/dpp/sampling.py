"""Draw baskets with exactly the law of the DPP.

Items are decided in turn. Item k is taken when a uniform number U in [0, 1) is below its chance given the
earlier decisions. U is an endless string of random bits, of which only as many are drawn as settle the
comparison, so the item is taken with exactly that chance. `DecisionTree` is this definition
in exact arithmetic, and `float_filter.py` reaches the same decisions sooner.
"""

import itertools
import math
import operator
import random
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.dpp.admissibility import InadmissibleKernel, require_admissible
from exactpma.dpp.features import Features, FeatureSampler
from exactpma.dpp.probabilities import as_dpp, event_mass, no_such_size, scaled_kernel, size_masses
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.engine import is_gaussian_matrix
from exactpma.numbers.conversion import Number
from exactpma.pma.admissibility import NegativeMass
from exactpma.pma.finding import Finding
from exactpma.runtime.arguments import MatrixLike, seed_or_fresh, whole
from exactpma.runtime.budget import BudgetSpent, Deadline, worker_count
from exactpma.runtime.errors import option
from exactpma.runtime.limits import require_memory
from exactpma.runtime.progress import track
from exactpma.runtime.threads import in_threads

_WORK_PER_CALL = 20_000_000  # matrix entries visited, about 20 ms
_LEAST_ACCEPTANCE = 0.002  # if fewer baskets than this have the wanted size, rejection is too slow
_MAX_THREADED_ITEMS = 1000  # past this one basket takes seconds, and Ctrl-C would wait for a thread
_MAX_FORMED_ITEMS = 200  # up to here features are turned into K, whose sampler is compiled
_EXACT_MICROSECONDS = 300_000  # a job this small is over before Numba has loaded

MoreWords = Callable[[int], Iterator[int]]
"""For the decision at a place, the 64-bit words of U after the first."""


@dataclass(frozen=True, eq=False)
class Samples:
    """A sequence of baskets, each a tuple of indices. `admissible.holds` is None if that was only assumed.

    Examples
    --------
    >>> baskets = sample([[1, 0], [0, 0]], 2)
    >>> list(baskets), baskets.to_numpy().tolist()
    ([(0,), (0,)], [[True, False], [True, False]])
    """

    names: tuple[str, ...]
    admissible: Finding[NegativeMass]
    _packed: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Samples(self.names, self.admissible, self._packed[index])
        return tuple(np.flatnonzero(np.unpackbits(self._packed[operator.index(index)])).tolist())

    def __iter__(self) -> Iterator[Subset]:
        for start in range(0, len(self), 4096):
            flags = self[start : start + 4096].to_numpy()
            items, ends = np.nonzero(flags)[1].tolist(), flags.sum(axis=1).cumsum().tolist()
            yield from (tuple(items[low:high]) for low, high in zip([0, *ends], ends, strict=False))

    def to_numpy(self) -> NDArray[np.bool_]:
        """A row for each basket and a column for each item."""
        return np.unpackbits(self._packed, axis=1, count=len(self.names)).view(np.bool_)

    def __repr__(self) -> str:
        doubt = "" if self.admissible.holds else "; admissibility undecided"
        return f"<{len(self):,} baskets of {len(self.names)} items{doubt}>"


def sample(
    kernel: MatrixLike | Features,
    count: int = 1,
    *,
    size: int | None = None,
    seed: int | None = None,
    assume_admissible: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
) -> Samples:
    """Independent baskets with exactly the law of the DPP.

    Parameters
    ----------
    kernel
        A marginal kernel K, or `Features`.
    count
        How many baskets.
    size
        Each basket has exactly this many items, which is the k-DPP.
    seed
        It fixes the baskets, whatever `jobs` and `count` are. Without one, every call draws afresh.
    assume_admissible
        Draw even if it is too costly to decide whether the kernel is admissible. Every conditional
        probability that is met is then checked to lie in [0, 1].
    jobs, timeout
        Cores and seconds.

    Returns
    -------
    Samples

    Raises
    ------
    InadmissibleKernel
        The kernel defines no DPP.
    InputError
        No basket has that `size`.
    TimeoutError
        The time ran out, or admissibility is undecided and was not assumed.

    References
    ----------
    Poulson, arXiv 1905.00165.

    Examples
    --------
    >>> sorted(set(sample([["1/2", "1/2"], ["-1/2", "1/2"]], 100)))
    [(), (0, 1)]
    >>> sorted(set(sample([["1/2", "1/4"], ["1/4", "1/2"]], 100, size=1)))
    [(0,), (1,)]
    """
    model, count, seed = as_dpp(kernel), whole("count", count), seed_or_fresh(seed)
    n, deadline, workers = model.n, Deadline(timeout), worker_count(jobs)
    require_memory(count * (n + 7) // 8, "the sample", "draw it in parts, with different seeds")
    if isinstance(model, Features):
        admissible = Finding[NegativeMass](True, "L = V Vᵀ is positive semidefinite")
    else:
        admissible = require_admissible(model, jobs=jobs, deadline=deadline)
    if not admissible.holds and not assume_admissible:
        raise BudgetSpent(
            f"the kernel may not be admissible ({admissible.reason}); "
            f"if you know that it is, give {option('assume_admissible')}"
        )
    law = [] if size is None else size_masses(model)
    if size is not None and not (whole("size", size) <= n and law[size] > 0):
        raise no_such_size(size)
    packed, filled = np.zeros((count, (n + 7) // 8), np.uint8), 0
    if not n or not count:
        return Samples(model.names, admissible, packed)
    job = _SamplingJob(seed, bool(admissible.holds), workers, deadline)
    if isinstance(model, Features) and n > _MAX_FORMED_ITEMS:
        batches = job.from_features(model, size)
    elif size is None:
        batches = job.baskets(scaled_kernel(model, Fraction(1)), count)
    else:
        batches = job.of_size(model, count, size, law)
    with track("sampling", count, "baskets") as advance, closing(batches), deadline.polled():
        while filled < count:
            batch = next(batches)[: count - filled]
            packed[filled : filled + len(batch)] = np.packbits(batch, axis=1)
            filled += len(batch)
            advance(len(batch))
    return Samples(model.names, admissible, packed)


_Batches = Generator[NDArray[np.int8], None, None]
"""Arrays with a row for each basket and a column for each item."""


@dataclass(frozen=True)
class _SamplingJob:
    """One call of `sample`. `trusted` says that the kernel is proved admissible."""

    seed: int
    trusted: bool
    workers: int
    deadline: Deadline

    def baskets(self, kernel: Kernel, count: int, *, endless: bool = False) -> _Batches:
        """The seed's first `count` baskets, and the rest after them if `endless`."""
        n, seed = kernel.n, self.seed
        sampler = Sampler(kernel, trusted=self.trusted, filtered=_worth_compiling(kernel, count))
        length = min(count, max(1, _WORK_PER_CALL // (n**3 + 200 * n)))

        def fill(start: int) -> NDArray[np.int8]:
            first, number = start * n, length if endless else min(length, count - start)
            words = np.random.PCG64(seed).advance(first).random_raw(number * n)
            states = sampler.decide(
                words, lambda place: _more_words(seed, first + place), self.deadline.check
            )
            return states.reshape(-1, n)

        workers = self.workers if count > length and n <= _MAX_THREADED_ITEMS else 1
        yield from in_threads(fill, range(0, sys.maxsize if endless else count, length), workers)

    def of_size(self, model: Kernel | Features, count: int, size: int, law: Sequence[Number]) -> _Batches:
        """Scale L until the size is likely, and keep the baskets that have it. Failing that, decide each item
        by its chance given the size."""
        if tilted := factor_for_size(law, size):
            factor, chance = tilted
            kernel = scaled_kernel(model, factor)
            with closing(self.baskets(kernel, math.ceil(count / chance), endless=True)) as batches:
                yield from (batch[batch.sum(axis=1) == size] for batch in batches)
        kernel = scaled_kernel(model, Fraction(1))
        tree, more = DecisionTree(kernel, size), partial(_more_words, self.seed)
        for start in itertools.count(0, kernel.n):
            self.deadline.check()
            words = np.random.PCG64(self.seed).advance(start).random_raw(kernel.n).tolist()
            yield np.frombuffer(tree.walk(words, more, start), np.int8).reshape(1, -1)

    def from_features(self, features: Features, size: int | None) -> _Batches:
        sampler, generator = FeatureSampler(features), random.Random(self.seed)
        while True:
            self.deadline.check()
            states = np.zeros((1, features.n), np.int8)
            states[0, list(sampler.draw(size, generator))] = 1
            yield states


class Sampler:
    """Turns random words into decisions. With or without the float filter, the decisions are the same."""

    def __init__(self, kernel: Kernel, *, trusted: bool, filtered: bool) -> None:
        self._tree, self._trusted = DecisionTree(kernel), trusted
        self._rounded: np.ndarray | None = None
        if filtered and (kernel.domain.ordered or kernel.is_hermitian):
            with suppress(OverflowError):
                self._rounded = kernel.to_numpy(float if kernel.domain.ordered else complex)

    def decide(
        self, words: NDArray[np.uint64], more: MoreWords, poll: Callable[[], None]
    ) -> NDArray[np.int8]:
        """The states, 1 or 0, of the items of one basket after another."""
        tree, n = self._tree, self._tree.kernel.n
        if self._rounded is None:
            walks = []
            for start in range(0, len(words), n):
                poll()
                walks.append(tree.walk(words[start : start + n].tolist(), more, start))
            return np.frombuffer(b"".join(walks), np.int8)

        from exactpma.dpp.float_filter import UNDECIDED, SamplerFilter

        floats, states = SamplerFilter(self._rounded, self._trusted), np.full(len(words), UNDECIDED, np.int8)
        place, stride = 0, max(1, 3 * _WORK_PER_CALL // n**2)
        while place < len(words):
            poll()
            stop = min(place + stride, len(words))
            place = floats.advance(words, states, place, stop)
            if place < stop:
                node = states[place - place % n : place].tobytes()
                states[place] = tree.takes(node, int(words[place]), more(place))
        return states


def _more_words(seed: int, place: int) -> Iterator[int]:
    """Each decision has its own stream, so that drawing from it moves no other decision."""
    draws = random.Random(f"{seed}/{place}")
    while True:
        yield draws.getrandbits(64)


def _worth_compiling(kernel: Kernel, count: int) -> bool:
    n = kernel.n
    determinants = min(count * n, 2 << n)
    cost = 30 + n * n  # microseconds for one rational determinant
    if not kernel.is_rational:
        cost *= 5 if is_gaussian_matrix(kernel) else 30 << min(n, 20)
    return "exactpma.dpp.float_filter" in sys.modules or (
        2 * count * n + determinants * cost > _EXACT_MICROSECONDS
    )


def factor_for_size(law: Sequence[Number], size: int) -> tuple[Fraction, float] | None:
    """A factor for L that makes this size likely, and about how likely; None if none does.

    Scaling L leaves the law of the baskets of any one size as it is, so floats may choose the factor.
    """
    logs = {k: _log2(chance) for k, chance in enumerate(law) if chance > 0}

    def chance_at(quarters: int) -> float:
        excess = (log - logs[size] + (k - size) * quarters / 4 for k, log in logs.items())
        return 1 / math.fsum(2.0 ** min(x, 500) for x in excess)

    span = 4 * math.ceil(max(logs.values()) - min(logs.values())) + 16
    low, high = -span, span
    while low < high:  # the chance is log-concave in the exponent; it is largest where the mean is `size`
        middle = (low + high) // 2
        weights = {k: log + k * middle / 4 for k, log in logs.items()}
        top = max(weights.values())
        drift = math.fsum((k - size) * 2.0 ** (weight - top) for k, weight in weights.items())
        low, high = (middle + 1, high) if drift < 0 else (low, middle)
    while low and chance_at(int(low / 2)) > 0.8 * chance_at(low):
        low = int(low / 2)  # a smaller factor keeps the numbers short
    factor = Fraction(2) ** (low // 4) * Fraction((5, 6, 7, 8)[low % 4], 5)
    return (factor, chance_at(low)) if chance_at(low) > _LEAST_ACCEPTANCE else None


def _log2(chance: Number) -> float:
    if isinstance(chance, Fraction):
        return math.log2(chance.numerator) - math.log2(chance.denominator)
    return math.log2(max(float(chance), 1e-300))


class DecisionTree:
    """A node is a byte string with one state for each decided item: 1 taken, 0 left out."""

    def __init__(self, kernel: Kernel, size: int | None = None) -> None:
        self.kernel = kernel
        self._mass = lru_cache(1 << 14)(lambda node: event_mass(kernel, *_event(node), size))
        self.chance = lru_cache(1 << 14)(self._checked_chance)

    def _checked_chance(self, node: bytes) -> Number:
        reached, taken = self._mass(node), self._mass(node + b"\1")
        for state, mass in ((b"\1", taken), (b"\0", reached - taken)):
            if mass < Fraction(0):
                raise InadmissibleKernel(self.kernel.names, *_event(node + state), mass)
        return taken / reached

    def takes(self, node: bytes, word: int, more: Iterator[int]) -> bool:
        """Whether U, which starts with `word`, is below the chance of the next item."""
        chance = self.chance(node)
        top, bottom = (chance.numerator, chance.denominator) if isinstance(chance, Fraction) else (chance, 1)
        bits = 64
        while True:  # U lies in [word, word + 1) / 2^bits
            scaled = top * (1 << bits)
            if scaled >= (word + 1) * bottom:
                return True
            if scaled <= word * bottom:
                return False
            word, bits = word << 64 | next(more), bits + 64

    def walk(self, words: Iterable[int], more: MoreWords, start: int = 0) -> bytes:
        """One basket, from one word for each item; `start` is the place of its first decision."""
        node = b""
        for place, word in enumerate(words, start):
            node += b"\1" if self.takes(node, word, more(place)) else b"\0"
        return node


def _event(node: bytes) -> tuple[Subset, Subset]:
    present = tuple(i for i, state in enumerate(node) if state)
    return present, tuple(i for i, state in enumerate(node) if not state)
