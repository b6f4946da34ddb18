"""The compiled loops. They are compiled once for each width, so a new formula waits for no compiler.

Sums and products wrap; `integers.width` says why that is exact.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactpma.engines.compiled import lanes
from exactpma.engines.compiled.assembly import (
    ALL,
    DOT,
    END,
    FLOORDIV,
    NEGATIVE,
    SELECT,
    SHIFT,
    SPREAD,
    XOR,
    ZERO,
)
from exactpma.engines.compiled.lanes import at, load, plus, spread, store, times
from exactpma.runtime.jit import in_place, inlined, inner

Array = NDArray[Any]


@inner
def _run(code: Array, place: int, vectors: Array, masks: Array, prefix: int) -> None:
    while True:
        op = at(code, place)
        if op == END:
            return
        target = at(code, place + 1)
        if op <= ZERO:
            scaled = place + 5 + 2 * at(code, place + 2)
            added = scaled + 2 * at(code, place + 3)
            taken = added + 2 * at(code, place + 4)
            place += 5
            zero = total = spread(vectors, 0)
            while place < scaled:
                weight = spread(vectors, at(vectors, at(code, place + 1) + prefix))
                total = plus(total, times(load(vectors, at(code, place)), weight))
                place += 2
            while place < added:
                total = plus(total, times(load(vectors, at(code, place)), load(vectors, at(code, place + 1))))
                place += 2
            while place < taken:
                product = times(load(vectors, at(code, place)), load(vectors, at(code, place + 1)))
                total = lanes.minus(total, product)
                place += 2
            if op == DOT:
                store(vectors, target, total)
            elif op == NEGATIVE:
                masks[target] = lanes.less(total, zero)
            else:
                masks[target] = lanes.equal(total, zero)
        elif op == ALL:
            mask, end = -1, place + 3 + 2 * at(code, place + 2)
            place += 3
            while place < end:
                mask &= at(masks, at(code, place)) ^ at(code, place + 1)
                place += 2
            masks[target] = mask
        elif op == SELECT:
            a, b = load(vectors, at(code, place + 3)), load(vectors, at(code, place + 4))
            store(vectors, target, lanes.select(at(masks, at(code, place + 2)), a, b))
            place += 5
        elif op == XOR:
            masks[target] = at(masks, at(code, place + 3)) ^ at(masks, at(code, place + 5))
            place += 7
        elif op == SPREAD:
            masks[target] = -(at(masks, at(code, place + 2)) >> prefix & 1)
            place += 3
        else:
            source, other = at(code, place + 2), at(code, place + 3)
            if op == FLOORDIV:
                for lane in range(64):
                    vectors[target + lane] = at(vectors, source + lane) // at(vectors, other + lane)
            elif op == SHIFT:
                store(vectors, target, lanes.shifted(load(vectors, source), spread(vectors, other)))
            else:
                store(vectors, target, lanes.masked(load(vectors, source), spread(vectors, (1 << other) - 1)))
            place += 4


@inlined
def _fetch(columns: Array, start: int, vectors: Array, register: int) -> None:
    for row in range(columns.shape[0]):
        store(vectors, 64 * (register + row), load(columns, row * columns.shape[1] + start))


@in_place
def evaluate(
    code: Array,
    vectors: Array,
    masks: Array,
    columns: Array,
    tests: Array,
    words: Array,
    truths: Array,
    found: Array,
) -> None:
    """Run a program with no inner input on each column."""
    for block in range(columns.shape[1] // 64):
        _fetch(columns, 64 * block, vectors, 0)
        _run(code, 0, vectors, masks, 0)
        for k in range(len(tests)):
            truths[k, block] = masks[tests[k, 0]] ^ tests[k, 1]
        for k in range(len(words)):
            store(found, k * columns.shape[1] + 64 * block, load(vectors, words[k]))


class Tallies(NamedTuple):
    """A hash table of values. A row is a count, the cost, prefix and lane of a witness, and the words."""

    rows: Array
    is_direct: bool
    """Whether there is one word, whose low bits are its row."""
    weights: Array
    prefix_costs: Array
    """Two rows: what is added up, and what is taken the greatest of."""
    lane_costs: Array
    least_costs: Array
    """Of what is added up, in each block of 64 lanes."""


@inner
def _offer(table: Tallies, slot: int, prefix: int, lane: int) -> None:
    """Keep the case as its value's witness if it is simpler, or as simple and earlier."""
    rows, of_prefix, of_lane = table.rows, table.prefix_costs, table.lane_costs
    cost = of_prefix[0, prefix] + of_lane[0, lane] + max(of_prefix[1, prefix], of_lane[1, lane])
    if cost < rows[slot, 1] or (cost == rows[slot, 1] and prefix < rows[slot, 2]):
        rows[slot, 1], rows[slot, 2], rows[slot, 3] = cost, prefix, lane


@inner
def _count_directly(table: Tallies, vectors: Array, word: int, inside: int, prefix: int, lane: int) -> None:
    rows, costs, weight = table.rows, table.lane_costs, at(table.weights, prefix)
    least = table.prefix_costs[0, prefix] + table.prefix_costs[1, prefix]
    while inside:
        offset = lanes.first(inside)
        inside &= inside - 1
        slot = np.uint64(at(vectors, word + offset) & len(rows) - 1)
        rows[slot, 0] += weight
        if least + at(costs, lane + offset) <= rows[slot, 1]:
            rows[slot, 4] = at(vectors, word + offset)
            _offer(table, slot, prefix, lane + offset)  # type: ignore[arg-type]


@inner
def _count(table: Tallies, vectors: Array, words: Array, inside: int, prefix: int, lane: int) -> int:
    """Add a block's values to the table. Returns how many are new."""
    rows, weight, new = table.rows, at(table.weights, prefix), 0
    least = table.prefix_costs[0, prefix] + table.prefix_costs[1, prefix] + at(table.least_costs, lane >> 6)
    while inside:
        leader, alike, place = lanes.first(inside), inside, 0
        for k in range(len(words)):
            word = at(vectors, at(words, k) + leader)
            alike &= lanes.equal(load(vectors, at(words, k)), spread(vectors, word))
            place = (place + word) * -0x61C8864680B583EB
        inside ^= alike
        place, k = place >> 32 & len(rows) - 1, 0
        while rows[place, 0] and k < len(words):
            if rows[place, 4 + k] == at(vectors, at(words, k) + leader):
                k += 1
            else:
                place, k = place + 1 & len(rows) - 1, 0
        if not rows[place, 0]:
            new += 1
            for k in range(len(words)):
                rows[place, 4 + k] = at(vectors, at(words, k) + leader)
        rows[place, 0] += lanes.count(alike) * weight
        while alike and least <= rows[place, 1]:
            _offer(table, place, prefix, lane + lanes.first(alike))
            alike &= alike - 1
    return new


@in_place
def sweep(
    code: Array,
    starts: Array,
    vectors: Array,
    masks: Array,
    outer: Array,
    border: Array,
    tests: Array,
    words: Array,
    ranges: Array,
    met: Array,
    stops: Array,
    table: Tallies,
) -> bool:
    """Run each prefix on its range of lanes. False if the table is too small.

    The tests are the hypothesis, an error, and the conclusion. `met` counts the lanes that meet the first,
    and `stops` gets the first lane that has an error or is a counterexample.
    """
    room = len(table.rows) // 2
    for base in range(0, len(met), 64):
        _fetch(outer, base, vectors, 0)
        _run(code, starts[0], vectors, masks, 0)
        for lane in range(0, border.shape[1], 64):
            _fetch(border, lane, vectors, outer.shape[0])
            _run(code, starts[1], vectors, masks, 0)
            for prefix in range(base, min(base + 64, len(met))):
                low, high = max(ranges[prefix, 0] - lane, 0), min(ranges[prefix, 1] - lane, 64)
                if low >= high:
                    continue
                wanted = (-1 if high == 64 else (1 << high) - 1) & -1 << low
                _run(code, starts[2], vectors, masks, prefix - base)
                inside = (at(masks, at(tests, 0)) ^ at(tests, 1)) & wanted
                bad = (at(masks, at(tests, 2)) ^ at(tests, 3)) & wanted
                if inside:
                    _run(code, starts[3], vectors, masks, prefix - base)
                    bad |= inside & ~(at(masks, at(tests, 4)) ^ at(tests, 5))
                    met[prefix] += lanes.count(inside)
                if bad and stops[prefix] < 0:
                    stops[prefix] = lane + lanes.first(bad)
                if table.is_direct:
                    _count_directly(table, vectors, at(words, 0), inside, prefix, lane)
                elif len(words):
                    room -= _count(table, vectors, words, inside, prefix, lane)
                    if room < 0:
                        return False
    return True
