"""Proven float bounds on the tests of a discrete table. The counts are exact; only the last step rounds.

With N rows and T(A) = Σ k·log k over the counts k of the variables A, the CMI is (T(ijS) + T(S) - T(iS) -
T(jS)) / N. Each k·log k errs by less than k·2^-45 (see `x_log_x`), and the counts add up to 4N. Every
partial sum is below 2N·log N < 64N in size, so each of the t additions errs by less than N·2^-47. The CMI
therefore errs by less than (t + 32)·2^-47; the bound used is twice that. A variation distance is one quotient
of exact integers.
"""

import math
from typing import Any

import numpy as np

from exactpma.graphical.learning.filtered_search import BoundsFilter, Scan, x_log_x
from exactpma.graphical.models.discrete import DiscreteModel, bit_rows
from exactpma.runtime.jit import in_place, inner

_MAX_CELLS = 1 << 20  # a larger table is left to exact arithmetic
_BIT_CELLS = 256  # up to here, counting 64 rows at a time wins
_BIT_LEVELS = 8


class DiscreteFilter(BoundsFilter):
    def __init__(self, model: DiscreteModel, variation_test: bool) -> None:
        codes = model.codes if model.counts is None else np.repeat(model.codes, model.counts, axis=1)
        rows = codes.shape[1]
        self._variation_test, self._logs = variation_test, x_log_x(np.arange(rows + 1.0))
        self._codes = np.vstack([codes, np.zeros((1, rows), dtype=codes.dtype)])
        self._levels = np.array([max(len(levels), 2) for levels in model.levels] + [1])
        self._bits = bit_rows(self._codes, min(self._levels.max(), _BIT_LEVELS))
        self.steps_per_test = 32 + rows // 32

    def prepare(self, prefix: np.ndarray, start: int, stop: int, pairs: np.ndarray, zeros: bool) -> None:
        self._prefix, self._stop = prefix, stop
        strata, count = np.zeros(self._codes.shape[1], dtype=np.int64), 1
        for variable in prefix:
            strata, count = (
                strata * self._levels[variable] + self._codes[variable],
                count * self._levels[variable],
            )
            if count > _BIT_CELLS // 8:
                seen, strata = np.unique(strata, return_inverse=True)
                count = len(seen)
        self._strata, self._count = strata, int(count)
        self._strata_bits = bit_rows(strata[None], count if count <= _BIT_CELLS // 4 else 0)[0]

    def advance(self, scan: Scan, active: np.ndarray) -> None:
        masks = np.empty((_BIT_CELLS, self._bits.shape[2]), np.uint64)
        table = np.empty(min(self._count * int(self._levels.max()) ** 3, _MAX_CELLS), np.int64)
        _advance(
            self._codes, self._bits, self._levels, self._strata, self._strata_bits, self._count, self._logs,
            self._variation_test, self._prefix, self._stop, active, *scan,
            masks, np.empty(_BIT_CELLS, np.int64), table,
        )  # fmt: skip


@inner
def _ones(word: np.uint64) -> Any:
    word = word - (word >> np.uint64(1) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + (word >> np.uint64(2) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56))


@in_place
def _advance(
    codes: np.ndarray, bits: np.ndarray, levels: np.ndarray, strata: np.ndarray, strata_bits: np.ndarray,
    strata_count: int, logs: np.ndarray, variation_test: bool, prefix: np.ndarray, stop: int,
    active: np.ndarray, pairs: np.ndarray, ceilings: np.ndarray, lasts: np.ndarray, found_high: np.ndarray,
    lows: np.ndarray, highs: np.ndarray, masks: np.ndarray, totals: np.ndarray, table: np.ndarray,
) -> None:  # fmt: skip
    rows, words = codes.shape[1], bits.shape[2]
    for index in active:
        i, j, start = pairs[index, 0], pairs[index, 1], lasts[index]
        lasts[index] = -1
        for variable in prefix:
            if variable == i or variable == j:  # noqa: SIM109
                start = stop
        height, width = levels[i], levels[j]
        block = strata_count * height * width
        by_bits = start < stop and block <= _BIT_CELLS and max(height, width) <= _BIT_LEVELS
        for cell in range(block if by_bits else 0):
            stratum, a, b, total = cell // (height * width), cell // width % height, cell % width, 0
            for word in range(words):
                masks[cell, word] = strata_bits[stratum, word] & bits[i, a, word] & bits[j, b, word]
                total += _ones(masks[cell, word])
            totals[cell] = total
        for last in range(start, stop):
            if last == i or last == j:  # noqa: SIM109
                continue
            low, high = 0.0, math.inf
            if block <= _MAX_CELLS // levels[last]:
                cells = block * levels[last]
                if by_bits and cells <= _BIT_CELLS and levels[last] <= _BIT_LEVELS:
                    for cell in range(block):
                        table[cell] = totals[cell]
                        for level in range(1, levels[last]):
                            total = 0
                            for word in range(words):
                                total += _ones(masks[cell, word] & bits[last, level, word])
                            table[level * block + cell] = total
                            table[cell] -= total
                else:
                    for cell in range(cells):
                        table[cell] = 0
                    for row in range(rows):
                        cell = (strata[row] * height + codes[i, row]) * width + codes[j, row]
                        table[codes[last, row] * block + cell] += 1
                if variation_test:
                    low, high = _variation(table, cells)
                else:
                    low, high = _information(table, cells, height, width, logs)
            lows[index], highs[index] = min(lows[index], low), min(highs[index], high)
            if low <= ceilings[index]:
                lasts[index], found_high[index] = last, high
                break


@inner
def _information(
    table: np.ndarray, cells: int, height: int, width: int, logs: np.ndarray
) -> tuple[float, float]:
    total = 0.0
    for corner in range(0, cells, height * width):
        stratum = 0
        for a in range(height):
            margin = 0
            for b in range(width):
                margin += table[corner + a * width + b]
                total += logs[table[corner + a * width + b]]
            stratum += margin
            total -= logs[margin]
        for b in range(width):
            margin = 0
            for a in range(height):
                margin += table[corner + a * width + b]
            total -= logs[margin]
        total += logs[stratum]
    value, error = total / (len(logs) - 1), (3 * cells + 32) * 2.0**-46  # at most 3 additions a cell
    return max(value - error, 0.0), value + error


@inner
def _variation(table: np.ndarray, cells: int) -> tuple[float, float]:
    forward = backward = math.inf
    for corner in range(0, cells, 4):
        a, b, c, d = table[corner], table[corner + 1], table[corner + 2], table[corner + 3]
        if a + c and b + d:
            forward = min(forward, abs(a * d - b * c) / ((a + c) * (b + d)))
        if a + b and c + d:
            backward = min(backward, abs(a * d - b * c) / ((a + b) * (c + d)))
    value = max(forward, backward) if max(forward, backward) < math.inf else min(forward, backward)
    return (value * (1 - 2.0**-49), value * (1 + 2.0**-49)) if value < math.inf else (0.0, math.inf)
