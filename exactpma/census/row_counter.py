"""Exact grouping of integer rows. A hash picks the slot; only a full comparison says that rows are equal."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.runtime.jit import in_place, inner
from exactpma.runtime.limits import require_memory

Words = NDArray[np.int64]


class RowCounter:
    """The distinct rows seen so far, numbered in order of arrival, and the total weight of each."""

    count: int

    def __init__(self, width: int, multipliers: Words | None = None) -> None:
        """A row's hash comes from its dot product with `multipliers`, which are random by default."""
        self._multipliers = _multipliers(width) if multipliers is None else multipliers
        self._allocate(1, width)

    @property
    def rows(self) -> Words:
        return self._rows[: self.count]

    @property
    def weights(self) -> Words:
        return self._weights[: self.count]

    def clear(self) -> None:
        """Forget the rows but keep the memory, which costs more to map than to fill."""
        if self.count:
            self._slots.fill(-1)
            self.count = 0

    def add(self, rows: Words, weights: Words) -> tuple[Words, Words]:
        """The number of each row, and the places in `rows` of those not seen before."""
        self._reserve(self.count + len(rows))
        numbers, fresh = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
        before, table = self.count, (self._rows, self._hashes, self._weights, self._slots)
        rows, weights = np.ascontiguousarray(rows), np.ascontiguousarray(weights)
        self.count = _insert(rows, weights, self._multipliers, table, before, numbers, fresh)
        return numbers, fresh[: self.count - before]

    def first_repeat(self, columns: NDArray[np.bool_]) -> list[int]:
        """The numbers of the first two rows that agree in these columns; empty when no two do."""
        wanted = columns.astype(np.int64)
        slots, hashes = np.full(2 << self.count.bit_length(), -1), np.empty(self.count, np.int64)
        pair = _first_repeat(self.rows, wanted, self._multipliers * wanted, slots, hashes)
        return list(pair) if pair[0] >= 0 else []

    def _reserve(self, count: int) -> None:
        if count <= len(self._rows):
            return
        capacity, width = 1 << count.bit_length(), self._rows.shape[1]
        require_memory(12 * capacity * (width + 4), "this census", "ask for a smaller n or fewer entries")
        rows, weights = self.rows, self.weights
        self._allocate(capacity, width)
        self.add(rows, weights)

    def _allocate(self, capacity: int, width: int) -> None:
        self.count = 0
        self._rows: Words = np.empty((capacity, width), np.int64)
        self._hashes: Words = np.empty(capacity, np.int64)
        self._weights: Words = np.empty(capacity, np.int64)
        self._slots: Words = np.full(2 * capacity, -1)


@cache
def _multipliers(width: int) -> Words:
    return np.random.default_rng(0).integers(-(1 << 63), 1 << 63, width) | 1


@inner
def scramble(word: Any) -> Any:
    mixed = (word ^ (word >> 31 & 0x1FFFFFFFF)) * 0x2545F4914F6CDD1D
    return mixed ^ (mixed >> 29 & 0x7FFFFFFFF)


@inner
def _row_hash(rows: Words, place: int, multipliers: Words) -> Any:
    total = np.uint64(0)
    for column in range(rows.shape[1]):
        total += np.uint64(rows[place, column]) * np.uint64(multipliers[column])
    return scramble(np.int64(total))


@in_place
def _insert(
    rows: Words,
    weights: Words,
    multipliers: Words,
    table: tuple[Words, Words, Words, Words],
    count: int,
    numbers: Words,
    fresh: Words,
) -> int:
    stored, hashes, totals, slots = table
    width, last, before = rows.shape[1], len(slots) - 1, count
    for place in range(len(rows)):
        digest = _row_hash(rows, place, multipliers)
        slot = digest & last
        while slots[slot] >= 0:
            number = slots[slot]
            if hashes[number] == digest:
                difference = 0
                for column in range(width):
                    difference |= stored[number, column] ^ rows[place, column]
                if not difference:
                    break
            slot = (slot + 1) & last
        number = slots[slot]
        if number < 0:
            number = slots[slot] = count
            for column in range(width):
                stored[number, column] = rows[place, column]
            hashes[number], totals[number], fresh[count - before] = digest, 0, place
            count += 1
        totals[number] += weights[place]
        numbers[place] = number
    return count


@in_place
def _first_repeat(rows: Words, wanted: Words, factors: Words, slots: Words, hashes: Words) -> tuple[int, int]:
    """The places of the first two rows that agree in every column where `wanted` is 1, or (-1, -1)."""
    width, size = rows.shape[1], len(slots)
    for place in range(len(rows)):
        digest = hashes[place] = _row_hash(rows, place, factors)
        slot = digest & (size - 1)
        while slots[slot] >= 0:
            other = slots[slot]
            if hashes[other] == digest:
                difference = 0
                for column in range(width):
                    difference |= (rows[other, column] ^ rows[place, column]) * wanted[column]
                if not difference:
                    return other, place
            slot = (slot + 1) & (size - 1)
        slots[slot] = place
    return -1, -1
