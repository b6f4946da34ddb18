"""The sampler's definition, in exact arithmetic.

Items are decided in turn. Item k is taken when a uniform number U in [0, 1) is below its chance given the
earlier decisions. U is an endless string of random bits, of which only as many are drawn as settle the
comparison, so the item is taken with exactly that chance.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from exactpma.dpp.admissibility import InadmissibleKernel
from exactpma.dpp.probabilities import event_mass
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number

MoreWords = Callable[[int], Iterator[int]]
"""For the decision at a place, the 64-bit words of U after the first."""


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
