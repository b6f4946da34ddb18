"""The compiled path's answers: a table kept in machine words, and searches that keep no table."""

import math
from collections import Counter
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.linalg.subsets import Subset, mask_of, subset_of
from exactpma.minors.blocks import MinorBlocks, to_integers
from exactpma.minors.family import Family, root_of_minus_one
from exactpma.minors.lanes import Array, aligned
from exactpma.minors.listing import quotient_texts
from exactpma.minors.table import Minors, require_table_memory, subset_products
from exactpma.numbers.complexes import complex_number
from exactpma.numbers.conversion import format_number
from exactpma.runtime.budget import Deadline


class PackedMinors(Minors):
    """All minors of the matrix whose row i is the family's divided by `scales[i]`."""

    def __init__(
        self,
        family: Family,
        scales: Sequence[int],
        names: tuple[str, ...],
        jobs: int | None,
        deadline: Deadline,
    ) -> None:
        self.n, self.names, self._scales = family.n, names, scales
        self._table = table = MinorBlocks(family)
        self._counts = table.prime_counts(range(table.blocks))
        self._starts = np.concatenate(([0], self._counts.cumsum()))
        shape = int(self._starts[-1]), table.width
        require_table_memory(self.n, 4 * math.prod(shape) + (1 << self.n))
        self._digits = aligned(*shape)
        self._signs = np.empty((table.blocks, table.width), np.int8)

        def fill(blocks: range) -> None:
            part = slice(blocks.start, blocks.stop)
            table.fill(blocks, self._counts[part], self._rows(blocks.start, blocks.stop), self._signs[part])

        table.run_all(fill, jobs, deadline)

    def _rows(self, start: int, stop: int) -> Array:
        return self._digits[self._starts[start] : self._starts[stop]]

    def _value(self, subset: Subset) -> Fraction:
        block, column = divmod(mask_of(subset), self._table.width)
        *digits, value = self._rows(block, block + 1)[:, column].tolist()
        *radices, top = self._table.primes[: len(digits) + 1].tolist()
        value -= top if value > top // 2 else 0
        for digit, radix in zip(reversed(digits), reversed(radices), strict=True):
            value = value * radix + digit
        return Fraction(value, math.prod([self._scales[i] for i in subset]))

    def _quotients(self) -> Iterator[tuple[list[int], list[int]]]:
        """The numerators and denominators of each block, not yet in lowest terms."""
        low = self._table.low
        low_scales = subset_products(self._scales[:low])
        for block in range(self._table.blocks):
            high_scale = math.prod([self._scales[low + i] for i in subset_of(block)])
            integers = to_integers(self._rows(block, block + 1), self._table.primes)
            scales = low_scales if high_scale == 1 else [high_scale * scale for scale in low_scales]
            yield (integers, scales) if block else (integers[1:], scales[1:])  # less the empty minor

    def _in_order(self) -> Iterator[Fraction]:
        return chain.from_iterable(map(Fraction, tops, bottoms) for tops, bottoms in self._quotients())

    def _texts(self) -> Iterator[str]:
        return chain.from_iterable(starmap(quotient_texts, self._quotients()))

    def signs(self) -> NDArray[np.int8]:
        return self._signs.flatten()


class GaussianMinors(Minors):
    """Complex minors x + iy, from two compiled tables: x + ry and x - ry, modulo primes in which r² = -1."""

    def __init__(
        self, family: Family, scales: list[int], names: tuple[str, ...], jobs: int | None, deadline: Deadline
    ) -> None:
        self.n, self.names, self._scales = family.n, names, scales
        self._plus = PackedMinors(family, scales, names, jobs, deadline)
        conjugate = replace(family, imaginary=[[-entry for entry in row] for row in family.imaginary or ()])
        self._minus = PackedMinors(conjugate, scales, names, jobs, deadline)

    def _parts(self, block: int, plus: list[int], minus: list[int]) -> tuple[list[int], list[int]]:
        """The x and the y of some minors of a block, each times its scale."""
        primes = self._plus._table.primes[: self._plus._counts[block]]
        modulus, over_root = _modulus_and_inverse(tuple(primes.tolist()))
        middle, pairs = modulus // 2, list(zip(plus, minus, strict=True))
        return (
            [((a + b + middle) % modulus - middle) // 2 for a, b in pairs],  # 2x is below half the modulus
            [((a - b) * over_root + middle) % modulus - middle for a, b in pairs],
        )

    def _blocks(self) -> Iterator[tuple[list[int], list[int], list[int]]]:
        blocks = zip(self._plus._quotients(), self._minus._quotients(), strict=True)
        for block, ((plus, scales), (minus, _)) in enumerate(blocks):
            yield *self._parts(block, plus, minus), scales

    def _value(self, subset: Subset) -> Any:
        scale = math.prod([self._scales[i] for i in subset])
        plus, minus = ([int(table._value(subset) * scale)] for table in (self._plus, self._minus))
        (x,), (y,) = self._parts(mask_of(subset) // self._plus._table.width, plus, minus)
        return complex_number(Fraction(x, scale), Fraction(y, scale))

    def _in_order(self) -> Iterator[Any]:
        for xs, ys, scales in self._blocks():
            yield from map(complex_number, map(Fraction, xs, scales), map(Fraction, ys, scales))

    def _texts(self) -> Iterator[str]:
        return chain.from_iterable(starmap(_complex_texts, self._blocks()))


def _complex_texts(xs: list[int], ys: list[int], scales: list[int]) -> list[str]:
    """What `format_number` makes of each number; it is asked only about a part that is 0 or ±1."""
    texts = []
    parts = zip(xs, ys, scales, quotient_texts(xs, scales), quotient_texts(ys, scales), strict=True)
    for x, y, scale, real, imag in parts:
        if x and y and abs(y) != scale:
            texts.append(f"{real}{'+' if y > 0 else ''}{imag}*i")
        else:
            texts.append(format_number(complex_number(Fraction(x, scale), Fraction(y, scale))))
    return texts


@cache
def _modulus_and_inverse(primes: tuple[int, ...]) -> tuple[int, int]:
    """The product of the primes and, modulo it, 1/(2r)."""
    modulus = math.prod(primes)
    root = sum(root_of_minus_one(p) * (modulus // p) * pow(modulus // p, -1, p) for p in primes)
    return modulus, pow(2 * root, -1, modulus)


def stream_signs(family: Family, jobs: int | None, deadline: Deadline) -> Generator[Array, None, None]:
    """The signs in mask order, an array at a time."""
    table = MinorBlocks(family)

    def signs_of(blocks: range) -> Array:
        return table.digits_and_signs(blocks, table.prime_counts(blocks))[1]

    return table.run(signs_of, jobs, deadline)


def count_streamed_signs(family: Family, jobs: int | None, deadline: Deadline) -> Counter[int]:
    counts: Counter[int] = Counter()
    for signs in stream_signs(family, jobs, deadline):
        counts.update({sign: int(np.count_nonzero(signs == sign)) for sign in (-1, 0, 1)})
    return counts


def first_mask_with_sign(
    family: Family, wanted: Collection[int], jobs: int | None, deadline: Deadline
) -> int | None:
    start = 0
    with closing(stream_signs(family, jobs, deadline)) as stream:
        for signs in stream:
            firsts = [int(hits.argmax()) for sign in wanted if (hits := signs == sign).any()]
            if firsts:
                return start + min(firsts)
            start += len(signs)
    return None


def first_mask_that_differs(a: Family, b: Family, jobs: int | None, deadline: Deadline) -> int | None:
    """Under one bound the two families use the same primes, so equal integers have equal digits."""
    inside, outside = tuple(map(max, a.inside, b.inside)), tuple(map(max, a.outside, b.outside))
    largest = max(a.largest, b.largest)
    left, right = (MinorBlocks(replace(f, inside=inside, outside=outside, largest=largest)) for f in (a, b))

    def compare(blocks: range) -> int | None:
        counts = left.prime_counts(blocks)
        differs = left.digits_and_signs(blocks, counts)[0] != right.digits_and_signs(blocks, counts)[0]
        if not differs.any():
            return None
        by_block = np.logical_or.reduceat(differs, counts.cumsum() - counts)
        return blocks.start * left.width + int(by_block.argmax())

    with closing(left.run(compare, jobs, deadline)) as results:
        return next((mask for mask in results if mask is not None), None)
