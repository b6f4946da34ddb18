"""Proven float bounds on the tests of a discrete table. The counts are exact; only the last step rounds.

With N rows and T(A) = Σ k·log k over the counts k of the variables A, the CMI is (T(ijS) + T(S) - T(iS) -
T(jS)) / N. Each k·log k errs by less than k·2^-45 (see `x_log_x`), and the counts add up to 4N. Every
partial sum is below 2N·log N < 64N in size, so each of the t additions errs by less than N·2^-47. The CMI
therefore errs by less than (t + 32)·2^-47; the bound used is twice that. A variation distance is one quotient
of exact integers.

Most tests given two variables need no count. By the chain rule, I(i;j|k) <= I(i;l|k) + I(i;j|kl), so the
tables of three variables bound them from below. If such a table has at most t cells, the same reasoning puts
the error of that bound, a signed sum of eight values of T/N, below (t + 32)·2^-43.
"""

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np

from exactpma.graphical.learning.filtered_search import BoundsFilter, PairBounds, record_low
from exactpma.graphical.learning.ising_filter import x_log_x
from exactpma.graphical.models.discrete import DiscreteModel, bit_rows
from exactpma.runtime.budget import poll
from exactpma.runtime.jit import in_place, inner

_MAX_CELLS = 1 << 20  # a larger table is left to exact arithmetic
_BIT_CELLS = 256  # up to here, counting 64 rows at a time wins
_BIT_LEVELS = 8
_MAX_CHAIN_VARIABLES = 200  # the chain rule keeps a float for every three variables


class Columns(NamedTuple):
    """The table, with a constant for the variable n."""

    codes: np.ndarray
    bits: np.ndarray
    levels: np.ndarray
    logs: np.ndarray
    """k·log k, for each count k."""


class Strata(NamedTuple):
    """The joint value of the prefix in each row, as one variable."""

    codes: np.ndarray
    bits: np.ndarray
    levels: int


class Scratch(NamedTuple):
    """The rows in each cell of the strata and a pair, how many they are, and the counts of one test."""

    masks: np.ndarray
    totals: np.ndarray
    table: np.ndarray


class DiscreteFilter(BoundsFilter):
    def __init__(self, model: DiscreteModel, variation_test: bool, eta: int) -> None:
        codes = model.codes if model.counts is None else np.repeat(model.codes, model.counts, axis=1)
        rows = codes.shape[1]
        codes = np.vstack([codes, np.zeros((1, rows), dtype=codes.dtype)])
        levels = np.array([max(len(levels), 2) for levels in model.levels] + [1])
        bits = bit_rows(codes, min(levels.max(), _BIT_LEVELS))
        self._columns = Columns(codes, bits, levels, x_log_x(np.arange(rows + 1.0)))
        self._variation_test, self._triple_cells = variation_test, int(levels.max()) ** 3
        suits_chain_rule = model.n <= _MAX_CHAIN_VARIABLES and self._triple_cells <= _BIT_CELLS
        self._wants_triples = eta > 1 and suits_chain_rule and not variation_test
        self._informations = np.zeros((0, 0, 0))
        self.steps_per_test = 32 + rows // 32

    def prepare(self, prefix: np.ndarray, start: int, stop: int, pairs: np.ndarray, zeros: bool) -> None:
        n = len(self._columns.levels) - 1
        if self._wants_triples and start < n <= 4 * len(pairs):  # fewer pairs would not repay them
            self._informations, self._wants_triples = self._triple_informations(n), False
        self._prefix, self._stop, self._strata = prefix, stop, self._strata_of(prefix)

    def advance(self, bounds: PairBounds, pairs: np.ndarray) -> None:
        _advance(
            self._columns, self._strata, self._scratch(self._strata), self._prefix, self._stop,
            self._variation_test, self._informations, (self._triple_cells + 32) * 2.0**-42, bounds, pairs,
        )  # fmt: skip

    def _strata_of(self, prefix: np.ndarray) -> Strata:
        codes, count = np.zeros(self._columns.codes.shape[1], dtype=np.int32), 1
        for variable in prefix:
            levels = int(self._columns.levels[variable])
            count *= levels
            if count > _BIT_CELLS // 8:  # keep only the joint values that occur
                joint = codes * np.int64(levels) + self._columns.codes[variable]
                seen, codes[:] = np.unique(joint, return_inverse=True)
                count = len(seen)
            else:
                codes *= levels
                codes += self._columns.codes[variable]
        return Strata(codes, bit_rows(codes[None], count if count <= _BIT_CELLS // 4 else 0)[0], count)

    def _scratch(self, strata: Strata) -> Scratch:
        masks = np.empty((_BIT_CELLS, self._columns.bits.shape[2]), np.uint64)
        table = np.empty(min(strata.levels * self._triple_cells, _MAX_CELLS), np.int64)
        return Scratch(masks, np.empty(_BIT_CELLS, np.int64), table)

    def _triple_informations(self, n: int) -> np.ndarray:
        """Entry [k, i, j] is I(i;j|k)."""
        strata, sums = self._strata_of(np.arange(0)), np.full((n, n, n), -np.inf)
        for i in range(n):
            poll()
            _triple_sums(self._columns, strata, self._scratch(strata), i, sums[i])
        for axes in permutations(range(3)):
            sums = np.maximum(sums, sums.transpose(axes))
        sums /= len(strata.codes)
        pairs, singles = np.einsum("kki->ki", sums), np.einsum("kkk->k", sums)
        return np.ascontiguousarray(sums + singles[:, None, None] - pairs[:, :, None] - pairs[:, None, :])


@inner
def _ones(word: np.uint64) -> np.int64:
    word = word - (word >> np.uint64(1) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + (word >> np.uint64(2) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56))


@inner
def _mask_pair(columns: Columns, strata: Strata, scratch: Scratch, i: int, j: int) -> bool:
    """Fill the masks and the totals, if the cells are few enough to count by bits."""
    height, width, bits = columns.levels[i], columns.levels[j], columns.bits
    if strata.levels * height * width > _BIT_CELLS or max(height, width) > _BIT_LEVELS:
        return False
    for cell in range(strata.levels * height * width):
        stratum, a, b, total = cell // (height * width), cell // width % height, cell % width, np.int64(0)
        for word in range(bits.shape[2]):
            scratch.masks[cell, word] = strata.bits[stratum, word] & bits[i, a, word] & bits[j, b, word]
            total += _ones(scratch.masks[cell, word])
        scratch.totals[cell] = total
    return True


@inner
def _count(
    columns: Columns, strata: Strata, scratch: Scratch, i: int, j: int, last: int, masked: bool
) -> None:
    """Fill the table. Its axes are the last variable, the strata, i and j."""
    codes, bits, levels, table = columns.codes, columns.bits, columns.levels, scratch.table
    height, width = levels[i], levels[j]
    block = strata.levels * height * width
    if masked and block * levels[last] <= _BIT_CELLS and levels[last] <= _BIT_LEVELS:
        for cell in range(block):
            table[cell] = scratch.totals[cell]
            for level in range(1, levels[last]):
                total = np.int64(0)
                for word in range(bits.shape[2]):
                    total += _ones(scratch.masks[cell, word] & bits[last, level, word])
                table[level * block + cell] = total
                table[cell] -= total
        return
    for cell in range(block * levels[last]):
        table[cell] = 0
    for row in range(codes.shape[1]):
        cell = (strata.codes[row] * height + codes[i, row]) * width + codes[j, row]
        table[codes[last, row] * block + cell] += 1


@in_place
def _triple_sums(columns: Columns, strata: Strata, scratch: Scratch, i: int, sums: np.ndarray) -> None:
    """Entry [j, k] becomes T(ijk), for i <= j <= k."""
    for j in range(i, len(sums)):
        masked = _mask_pair(columns, strata, scratch, i, j)
        for k in range(j, len(sums)):
            _count(columns, strata, scratch, i, j, k, masked)
            total = 0.0
            for cell in range(columns.levels[i] * columns.levels[j] * columns.levels[k]):
                total += columns.logs[scratch.table[cell]]
            sums[j, k] = total


@inner
def _chain_bound(informations: np.ndarray, i: int, j: int, first: int, second: int) -> float:
    """A lower bound on the CMI of i and j given both variables, before its rounding error."""
    by_first, by_second = informations[first], informations[second]
    bound = by_first[i, j] - min(by_first[i, second], by_first[j, second])
    return float(max(bound, by_second[i, j] - min(by_second[i, first], by_second[j, first])))


@in_place
def _advance(
    columns: Columns, strata: Strata, scratch: Scratch, prefix: np.ndarray, stop: int, variation_test: bool,
    informations: np.ndarray, chain_error: float, bounds: PairBounds, pairs: np.ndarray,
) -> None:  # fmt: skip
    levels, n = columns.levels, len(columns.levels) - 1
    for pair in pairs:
        i, j, start = pair // n, pair % n, int(bounds.last[pair])
        bounds.last[pair] = -1
        for variable in prefix:
            if variable == i or variable == j:  # noqa: SIM109
                start = stop
        block, masked = strata.levels * levels[i] * levels[j], False
        for last in range(start, stop):
            if last == i or last == j:  # noqa: SIM109
                continue
            low, high = 0.0, math.inf
            if len(informations) and len(prefix) == 1:
                low = max(_chain_bound(informations, i, j, prefix[0], last) - chain_error, 0.0)
            matters = low <= max(bounds.ceiling[pair], bounds.high[pair])
            if len(informations) and len(prefix) == 0 and last < n:
                value = informations[last, i, j]
                low, high = max(value - chain_error, 0.0), value + chain_error
            elif matters and block <= _MAX_CELLS // levels[last]:
                masked = masked or _mask_pair(columns, strata, scratch, i, j)
                _count(columns, strata, scratch, i, j, last, masked)
                cells = block * levels[last]
                if variation_test:
                    low, high = _variation(scratch.table, cells)
                else:
                    low, high = _information(scratch.table, cells, levels[i], levels[j], columns.logs)
            record_low(bounds, pair, prefix, last, low)
            bounds.high[pair] = min(bounds.high[pair], high)
            if low <= bounds.ceiling[pair]:
                bounds.last[pair], bounds.last_high[pair] = last, high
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
