"""Run the modular recursion over a whole family, a batch of blocks at a time, on every core.

Garner's algorithm then turns the residues into integers, without leaving machine words.
With primes p0, p1, ..., the digits d stand for d0 + d1·p0 + d2·p0·p1 + ..., modulo the product of the
primes. That product exceeds four times the integer's size, so the top digit alone shows a negative one.
"""

import math
from collections.abc import Callable, Generator, Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np
from flint import fmpz
from numpy import uint32

from exactpma.minors.family import Family, Rows, primes_for, root_of_minus_one
from exactpma.minors.lanes import (
    LANES,
    Array,
    Word,
    aligned,
    dot,
    if_above,
    load,
    negated_inverse,
    plus,
    repeat,
    store,
)
from exactpma.minors.schur import LEAST_WIDTH, TILE, block_residues, eliminate_modulo, layout
from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.jit import in_place, inner
from exactpma.runtime.progress import track
from exactpma.runtime.threads import in_threads, share_out

BLOCK_ITEMS = 14  # at most LANES; the workspace is then about 400 kB, inside a core's own cache
_BLOCK_WORK = 1 << 30  # products spent on one block's digits, which keeps Ctrl-C prompt
_BATCH_WORDS = 1 << 19

Result = TypeVar("Result")
_primes_for = inner(primes_for)


class MinorBlocks:
    """A family, reduced modulo enough primes. Block b holds the masks from b·width up to (b+1)·width."""

    def __init__(self, family: Family) -> None:
        self.family = family
        count = family.most_primes
        self.primes, self._constants = radix_system(count, family.imaginary is not None)
        self.low = min(family.n, BLOCK_ITEMS, (_BLOCK_WORK // count**2).bit_length())
        self.width = 1 << self.low
        self.blocks = 1 << (family.n - self.low)
        self._batch = max(1, _BATCH_WORDS // (count * self.width))
        size = len(family.matrix)
        self._matrices = np.zeros((count, size, size + LANES), uint32)
        self._matrices[:, :, :size] = _residues(family, self.primes)
        # A weight of plain 1 leaves every result plain, since the other factors are in Montgomery form.
        self._ranks, self._weights = np.zeros(count, np.int64), np.ones(count, uint32)
        self._shared = size - family.n
        for j in range(count if self._shared else 0):  # the rows that belong to every determinant
            self._ranks[j], self._weights[j] = _eliminate_shared(
                self._matrices[j], self._shared, self._weights[j], self.primes[j], self._constants[j, -1]
            )

    def _block_bounds(self, blocks: range) -> Array:
        """For each block, the high items' share of the logarithm of Hadamard's bound."""
        inside, outside = self.family.inside[self.low :], self.family.outside[self.low :]
        return _sums_by_mask(np.arange(blocks.start, blocks.stop), inside, outside)

    @cached_property
    def _tile_bounds(self) -> Array:
        """The low items' share, for the last subset of each tile. A further item never lowers it."""
        outside = self.family.outside[: self.low]
        inside = tuple(map(max, self.family.inside, outside))
        masks = np.arange(TILE - 1, max(self.width, LEAST_WIDTH), TILE)
        if self.family.imaginary is not None:  # x + ry has no bound, so a block must keep to one modulus
            masks[:] = self.width - 1
        return _sums_by_mask(masks, inside, outside)

    def prime_counts(self, blocks: range) -> Array:
        """For each block, the primes that its largest bound asks for."""
        return primes_for(np.minimum(self._block_bounds(blocks) + self._tile_bounds[-1], self.family.largest))

    def fill(self, blocks: range, counts: Array, digits: Array, signs: Array) -> None:
        """Write, for each of these blocks, `counts[b]` rows of mixed-radix digits and one row of signs."""
        width = max(self.width, LEAST_WIDTH)
        out = digits, signs
        if width > self.width:
            out = aligned(len(digits), width), np.empty((len(signs), width), np.int8)
        starts, room = layout(self.low)
        size = self._matrices.shape[1]
        term = aligned(max(width, (len(self.primes) + 3) * TILE))
        _fill_blocks(
            self._matrices, self._ranks, self._weights, self.primes, self._constants, self._shared, self.low,
            blocks.start, counts, self._block_bounds(blocks), self._tile_bounds, starts, aligned(room), term,
            aligned(size, (size // LANES + 2) * LANES), np.empty(size, np.int64),
            np.empty(width // TILE, np.int64), out[0].reshape(-1), out[1],
        )  # fmt: skip
        if width > self.width:
            digits[:], signs[:] = (padded[:, : self.width] for padded in out)

    def digits_and_signs(self, blocks: range, counts: Array) -> tuple[Array, Array]:
        digits, signs = aligned(counts.sum(), self.width), np.empty((len(blocks), self.width), np.int8)
        self.fill(blocks, counts, digits, signs)
        return digits, signs.ravel()

    def run_all(self, work: Callable[[range], None], jobs: int | None, deadline: Deadline) -> None:
        """`work` on every batch of blocks, in any order."""
        workers = self._workers(jobs)
        taken = shown = 0

        def batches() -> Iterator[range]:
            nonlocal taken
            while taken < self.blocks:  # they shrink towards the end, so that the workers finish together
                start = taken
                taken += min(self._batch, -(-(self.blocks - start) // (2 * workers - 1)))
                yield range(start, taken)

        def between() -> None:
            nonlocal shown
            before, shown = shown, taken
            advance((shown - before) * self.width)
            deadline.check()

        with track("subsets", self.blocks * self.width, "subsets") as advance:
            share_out(work, batches(), workers, between)

    def _workers(self, jobs: int | None) -> int:
        return min(worker_count(jobs), -(-self.blocks // self._batch))

    def run(
        self, work: Callable[[range], Result], jobs: int | None, deadline: Deadline
    ) -> Generator[Result, None, None]:
        """`work` on each batch of blocks, in mask order. Closing the iterator stops the sweep."""
        batches = (range(b, min(b + self._batch, self.blocks)) for b in range(0, self.blocks, self._batch))
        with track("subsets", self.blocks * self.width, "subsets") as advance:
            for result in in_threads(work, batches, self._workers(jobs)):
                yield result
                advance(self._batch * self.width)
                deadline.check()


def _sums_by_mask(masks: Array, inside: tuple[int, ...], outside: tuple[int, ...]) -> Array:
    """For each mask, the sum of `inside` over its items and of `outside` over the others."""
    chosen = masks[:, None] >> np.arange(len(inside)) & 1
    return chosen @ (np.array(inside, np.int64) - np.array(outside, np.int64)) + sum(outside)


def _residues(family: Family, primes: Array) -> Array:
    """The matrix modulo each prime, in Montgomery's form."""
    moduli = primes.astype(np.int64)[:, None, None]
    residues = _reduced(family.matrix, moduli)
    if family.imaginary is not None:
        roots = np.array([root_of_minus_one(prime) for prime in primes.tolist()])[:, None, None]
        residues = (residues + roots * _reduced(family.imaginary, moduli)) % moduli
    return (residues << 32) % moduli


def _reduced(rows: Rows, moduli: Array) -> Array:
    try:
        return np.array(rows, np.int64) % moduli
    except OverflowError:
        return (np.array(rows, object) % moduli).astype(np.int64)


@in_place
def _eliminate_shared(matrix: Array, shared: int, weight: Word, prime: Word, minv: Word) -> tuple[int, Word]:
    return eliminate_modulo(matrix, len(matrix), shared, weight, prime, minv)


@in_place
def _fill_blocks(
    matrices: Array, ranks: Array, weights: Array, primes: Array, constants: Array, shared: int, low: int,
    first: int, counts: Array, block_bounds: Array, tile_bounds: Array, starts: Array, work: Array,
    term: Array, matrix: Array, order: Array, tile_counts: Array, out: Array, signs: Array,
) -> None:  # fmt: skip
    """The residues of each block modulo each of its primes, and then its digits and signs."""
    total, width = matrices.shape[1], signs.shape[1]
    at: Word = np.int64(0)  # for a plain 0, Numba would compile each callee a second time
    for block in range(counts.shape[0]):
        for tile in range(len(tile_counts)):
            count = _primes_for(block_bounds[block] + tile_bounds[tile])
            tile_counts[tile] = count if count < counts[block] else counts[block]
        for j in range(counts[block]):
            prime, minv = primes[j], constants[j, -1]
            fixed: Word = np.int64(0)
            for i in range(ranks[j], total):
                item = i - shared
                if item < 0 or (item >= low and (first + block) >> (item - low) & 1):
                    order[fixed] = i
                    fixed += 1
            size = fixed + low
            for a in range(size):
                if a >= fixed:
                    order[a] = shared + a - fixed
                for b in range(a + 1):
                    matrix[a, b] = matrices[j, order[a], order[b]]
                    matrix[b, a] = matrices[j, order[b], order[a]]
            rank, weight = eliminate_modulo(matrix, size, fixed, weights[j], prime, minv)
            block_residues(
                matrix, rank, fixed, low, weight, prime, minv, starts, work, term, tile_counts, j,
                out, at + j * width,
            )  # fmt: skip
        to_digits(out, at, counts[block], tile_counts, primes, constants, term, signs, block)
        at += counts[block] * width


# From residues to integers


@lru_cache(maxsize=8)
def radix_system(count: int, with_i: bool = False) -> tuple[Array, Array]:
    """The `count` largest primes below 2^30, and the constants that `to_digits` needs for them.

    Row j gives digit j as a combination of the earlier digits and of residue j. It is padded with zeros, and
    ends in the prime's `minv`. `with_i` takes only primes 4k + 1, in which -1 has a square root.
    """
    found: list[int] = []
    candidate = (1 << 30) - 1
    while len(found) < count:
        if (candidate % 4 == 1 or not with_i) and fmpz(candidate).is_prime():
            found.append(candidate)
        candidate -= 2
    primes = np.array(found, np.int64)
    constants = np.zeros((count, count + 4), np.uint32)
    place_values = np.ones(count, np.int64)
    for i, prime in enumerate(found):
        constants[i + 1 :, i] = primes[i + 1 :] - place_values[i + 1 :]
        constants[i, i], constants[i, -1] = 1, negated_inverse(prime)
        scale = (pow(int(place_values[i]), -1, prime) << 32) % prime
        constants[i, : i + 1] = constants[i, : i + 1].astype(np.int64) * scale % prime
        place_values = place_values * prime % primes
    return primes.astype(np.uint32), constants


@inner
def to_digits(
    words: Array, at: int, rows: int, tile_counts: Array, primes: Array, constants: Array, tile: Array,
    signs: Array, block: int,
) -> None:  # fmt: skip
    """Turn `rows` rows of `words`, from index `at` on, from plain residues into digits, in place.

    Each tile reads only as many residues as `tile_counts` says. Its further digits just extend the sign.
    signs[block] gets the signs, and gives the length of a row. `tile` has room for rows + 3 rows of TILE.
    """
    width = signs.shape[1]
    for first in range(0, width, TILE):
        count = tile_counts[first // TILE]
        for j in range(count):
            prime, minv, row, tile_row = primes[j], constants[j, -1], at + j * width + first, j * TILE
            for s in range(0, TILE, LANES):
                store(tile, tile_row + s, load(words, row + s))
            for i in range(0, j + 1 if j else 0, 4):
                a, b, c, d = constants[j, i], constants[j, i + 1], constants[j, i + 2], constants[j, i + 3]
                for s in range(0, TILE, LANES):
                    k = i * TILE + s
                    w, x = load(tile, k), load(tile, k + TILE)
                    y, z = load(tile, k + 2 * TILE), load(tile, k + 3 * TILE)
                    part = dot(a, b, c, d, w, x, y, z, prime, minv)
                    store(words, row + s, plus(load(words, row + s), part, prime) if i else part)
            for s in range(0, TILE, LANES):
                store(tile, tile_row + s, load(words, row + s))
        for s in range(0, TILE, LANES):
            top, half = load(tile, (count - 1) * TILE + s), primes[count - 1] >> 1
            for j in range(count, rows):
                store(words, at + j * width + first + s, if_above(top, half, primes[j] - 1, 0))
            sign = repeat(0)
            for j in range(count):
                sign = if_above(load(tile, j * TILE + s), 0, 1, sign)
            store(signs, block * width + first + s, if_above(top, half, -1, sign))


def to_integers(digits: Array, primes: Array) -> list[int]:
    """The Python integer that each column of digits stands for."""
    radices = primes[: len(digits)].tolist()
    parts = list(digits.astype(np.int64))
    parts[-1] -= np.where(parts[-1] > radices[-1] // 2, radices[-1], 0)
    while len(parts) > 1:  # neighbours merge, first within a machine word, so long numbers multiply few times
        pairs = range(0, len(parts) - 1, 2)
        merged = [(parts[i] + parts[i + 1] * radices[i]).astype(object) for i in pairs]
        parts = merged + [part.astype(object) for part in parts[2 * len(pairs) :]]
        radices = [math.prod(radices[i : i + 2]) for i in range(0, len(radices), 2)]
    integers: list[int] = parts[0].tolist()
    return integers
