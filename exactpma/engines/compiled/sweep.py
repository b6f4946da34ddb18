"""Run a trace on a range of cases: count those that meet the hypothesis, and stop at the first that fails.

The last axes fill the lanes, and a choice on the others is a *prefix*. Prefixes are built a few axes at a
time, and one that already fails a hypothesis is dropped with all that extends it.
"""

import copy
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from exactpma.engines.axes import Axes, Axis, digits_of
from exactpma.engines.compiled.integers import INNER, OUTER, NotCompiled
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.program import Array, Program
from exactpma.engines.compiled.spectral import program_for
from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.spaces.entries import height
from exactpma.tracing.paths import Trace

LEAST_LANES, _MOST_LANES = 128, 1 << 16
_MOST_PREFIXES = 1 << 14
_BATCH_TERMS = 1 << 31  # some hundredths of a second
_MOST_DIRECT = 1 << 14  # values that are counted without hashing
_MOST_TALLIED = 1 << 22  # cases in a batch, each of which may have a value of its own
_MOST_SPAN = 1 << 60
_SECONDS = 0.05
Digits = dict[Axis, Array]
"""Some cases, as the option that each takes on each axis."""


@dataclass
class Swept:
    """The cases up to `stop` are done. If `failed`, the one at `stop` is false or raises an error."""

    stop: int
    failed: bool = False
    met: int = 0
    values: dict[tuple[int, ...], tuple[int, int, int]] = field(default_factory=dict)
    """By the words of a value: its count, and the cost and index of its simplest case."""


@dataclass(frozen=True)
class _Step:
    axes: Sequence[Axis]
    stride: int  # the cases that extend a choice on these axes and the earlier ones
    test: Program | None

    @cached_property
    def digits(self) -> Digits:
        return digits_of(self.axes, np.arange(math.prod(map(len, self.axes))))


class Sweep:
    """`goal` is None for a claim. A tally only tells values apart, and an extreme reads them as numbers."""

    def __init__(self, axes: Axes, trace: Trace, goal: str | None = None, cases: int = 0) -> None:
        """`cases` is how many there are in all, where the axes hold only a first batch."""
        self._axes, self._goal, self._weights = axes, goal, axes.axes[0].table.weights
        if self._weights is not None and int(self._weights.max()) >> 40:
            raise NotCompiled("its orbits are too large to count in machine words")
        cut = _first_inner(axes.axes)
        self._outer, self._inner = axes.axes[:cut], axes.axes[cut:]
        self._lanes = math.prod(map(len, self._inner))
        members = nodes.operands(trace.hypothesis, "and")
        # A hypothesis may drop a case only if no error can be raised ahead of it.
        errors = [] if trace.raises is nodes.FALSE else nodes.operands(trace.raises, "or")
        ahead = [set(nodes.operands(error, "and")) for error in errors]
        depths = _depths(members, axes.axes)
        early = {m: depths[m] for m in members if 0 <= depths[m] < cut and all(m in error for error in ahead)}
        self._steps, self.prunes = list(self._plan_steps(early)), bool(early)
        tests = [nodes.every(m for m in members if m not in early), trace.raises]
        tests.append(trace.results[0] if trace.results and not goal else nodes.TRUE)
        numbers = (trace.results or [nodes.ZERO]) if goal else []
        self.program = program_for(tests, numbers, _unknowns(self._outer, self._inner), goal)
        # NumPy spells out each axis of each case, however short the formula is.
        effort = max(axes.size, cases) * (1 + len(axes.axes) // self.program.terms)
        self._compiled = self.program.is_worth_compiling(effort)
        cases_a_batch = min(_BATCH_TERMS // self.program.terms, _MOST_TALLIED if goal else _MOST_SPAN)
        self._prefixes = min(max(cases_a_batch // self._lanes, 1), _MOST_PREFIXES)

    def on_batch(self, axes: Axes) -> "Sweep":
        """The same program on another batch: one axis, with the same values, that fits in the lanes."""
        assert not self._outer
        sweep = copy.copy(self)
        sweep._axes, sweep._inner, sweep._lanes = axes, axes.axes, axes.size
        return sweep

    def _plan_steps(self, early: dict[Node, int]) -> Iterator[_Step]:
        start, stride = 0, self._axes.size
        for end in range(1, len(self._outer) + 1):
            taken, following = self._outer[start:end], self._outer[end : end + 1]
            size = math.prod(map(len, taken))
            tests = [m for m, depth in early.items() if start <= depth < end]
            is_full = not following or size * len(following[0]) > _MOST_PREFIXES
            if is_full or (tests and following[0].item != taken[-1].item):
                test = program_for([nodes.every(tests)], [], _unknowns(self._outer, [])) if tests else None
                start, stride = end, stride // size
                yield _Step(taken, stride, test)

    def labelled(self, index: int) -> int:
        """The labelled cases that the first so many stand for."""
        if self._weights is None:
            return index
        blocks, rest = divmod(index, stride := self._axes.size // len(self._weights))
        return int(self._running_weights[blocks]) * stride + (rest and rest * int(self._weights[blocks]))

    @cached_property
    def _running_weights(self) -> Array:
        return np.concatenate([[0], np.cumsum(np.asarray(self._weights, object))])

    def run(self, start: int, stop: int) -> Swept:
        """Do some of the range, from its start: about a twentieth of a second's worth."""
        stop, end = min(stop, start + _MOST_SPAN), time.monotonic() + _SECONDS
        swept, first = Swept(stop), start // self._lanes
        for reached, offsets, digits in self._extended(0, np.zeros(1, np.int64), {}, start, stop):
            if len(offsets):
                ranges = np.empty((len(offsets), 2), np.int64)
                ranges[:, 0] = np.where(offsets == 0, start % self._lanes, 0)
                ranges[:, 1] = np.minimum(stop - first * self._lanes - offsets * self._lanes, self._lanes)
                self._batch(swept, first, offsets, digits, ranges)
            if swept.failed:
                break
            if time.monotonic() > end:
                swept.stop = min(stop, reached)
                break
        return swept

    def _extended(
        self, depth: int, offsets: Array, digits: Digits, start: int, stop: int
    ) -> Iterator[tuple[int, Array, Digits]]:
        """Batches of prefixes, as offsets from the range's first, each with the index that it reaches."""
        if depth == len(self._steps):
            for k in range(0, len(offsets), self._prefixes):
                batch = slice(k, k + self._prefixes)
                reached = (start // self._lanes + int(offsets[batch][-1]) + 1) * self._lanes
                yield reached, offsets[batch], _select(digits, batch)
            return
        step = self._steps[depth]
        size, first = math.prod(map(len, step.axes)), start // step.stride
        low, count = first % size, (stop - 1) // step.stride - first + 1
        place = int(np.clip(low - offsets[0] * size, 0, size))
        end = (len(offsets) - 1) * size + int(np.clip(low + count - offsets[-1] * size, 0, size))
        for k in range(place, end, _MOST_PREFIXES):
            parents, options = np.divmod(np.arange(k, min(k + _MOST_PREFIXES, end)), size)
            new = offsets[parents] * size + options - low
            reached = (first + int(new[-1]) + 1) * step.stride
            longer = _select(digits, parents) | _select(step.digits, options)
            if step.test:
                kept = step.test.run(_codes(longer), len(new), self._compiled)[0][0]
                new, longer = new[kept], _select(longer, kept)
            if len(new):
                yield from self._extended(depth + 1, new, longer, start, stop)
            yield reached, new[:0], {}

    def _batch(self, swept: Swept, first: int, offsets: Array, digits: Digits, ranges: Array) -> None:
        weights = np.ones(len(offsets), np.int64)
        if self._weights is not None:
            weights = np.asarray(self._weights, np.int64)[digits[self._outer[0]]]
        is_on_lanes = self._compiled and self._inner and self.program.has_lanes
        run = self._on_lanes if is_on_lanes else self._one_by_one
        met, stops, found = run(digits, ranges, weights)
        if len(failures := np.flatnonzero(stops >= 0)):
            last = failures[0]
            swept.stop, swept.failed = (first + int(offsets[last])) * self._lanes + int(stops[last]), True
            ranges[last, 1], ranges[last + 1 :] = stops[last], 0
            met, _, found = run(digits, ranges, weights)
        swept.met += int(met.sum() if self._weights is None else met.astype(object) @ weights.astype(object))
        if self._goal != "tally" and len(found) and self.program.word_count == 2:
            tops, bottoms = found[:, 4:].T
            if bottoms.min() == bottoms.max():  # then only the two ends can be extreme
                found = found[(tops == tops.min()) | (tops == tops.max())]
        for count, cost, prefix, lane, *words in found.tolist():
            index = (first + int(offsets[prefix])) * self._lanes + lane
            before, *best = swept.values.get(key := tuple(words), (0, cost, index))
            swept.values[key] = (before + count, *min(tuple(best), (cost, index)))

    @cached_property
    def _inner_digits(self) -> Digits:
        return digits_of(self._inner, np.arange(self._lanes))

    @cached_property
    def _inner_columns(self) -> Array:
        inputs = [value for value in self.program.inputs if value.varies == INNER]
        return self.program.columns(inputs, _codes(self._inner_digits), self._lanes)

    def _on_lanes(self, digits: Digits, ranges: Array, weights: Array) -> tuple[Array, Array, Array]:
        from exactpma.engines.compiled.interpreter import Tallies, sweep

        program, assembly, count = self.program, self.program.assembly, len(ranges)
        outer = program.columns([x for x in program.inputs if x.varies == OUTER], _codes(digits), count)
        costs, varying = self._costs(digits if self._goal else {}, count), program.words[:1]
        span = sum(word.high - word.low for word in varying)
        direct = bool(varying) and span < _MOST_DIRECT and not any(word.varies for word in program.words[1:])
        slots = max(1 << span.bit_length() if direct else 0, 1 << 10)
        code, outputs = (assembly.code, assembly.starts), (assembly.tests, assembly.words)
        columns = outer, self._inner_columns
        while True:
            met, stops = np.zeros(count, np.int64), np.full(count, -1)
            rows = np.zeros((slots, 4 + len(program.words)), np.int64)
            rows[:, 1] = np.iinfo(np.int64).max  # the cost, until there is a witness
            rows[:, 4:] = [0 if word.varies else word.low for word in program.words]
            table = Tallies(rows, direct, weights, costs, *self._lane_costs)
            if sweep(*code, *program.registers(), *columns, *outputs, ranges, met, stops, table):
                return met, stops, rows[rows[:, 0] > 0]
            slots *= 16

    def _one_by_one(self, digits: Digits, ranges: Array, weights: Array) -> tuple[Array, Array, Array]:
        """The reference: each case is a column of its own."""
        lanes = np.arange(self._lanes)
        prefixes, lanes = np.nonzero((ranges[:, :1] <= lanes) & (lanes < ranges[:, 1:]))
        met, stops = np.zeros(len(ranges), np.int64), np.full(len(ranges), -1)
        found = np.empty((0, 4 + self.program.word_count), np.int64)
        if not len(lanes):
            return met, stops, found
        cases = _select(digits, prefixes) | _select(self._inner_digits, lanes)
        (inside, raises, true), words = self.program.run(_codes(cases), len(lanes), self._compiled)
        if len(bad := np.flatnonzero(raises | (inside & ~true))):
            stops[prefixes[bad[0]]] = lanes[bad[0]]
        if self._goal and inside.any():
            costs = self._costs(cases, len(lanes)).sum(axis=0)
            order = np.flatnonzero(inside)[np.argsort(costs[inside], kind="stable")]
            keys, firsts, groups = np.unique(words.T[order], axis=0, return_index=True, return_inverse=True)
            counts, best = np.zeros(len(keys), np.int64), order[firsts]
            np.add.at(counts, groups.ravel(), weights[prefixes[order]])
            found = np.column_stack([counts, costs[best], prefixes[best], lanes[best], keys])
        return np.bincount(prefixes[inside], minlength=len(ranges)), stops, found

    @cached_property
    def _lane_costs(self) -> tuple[Array, Array]:
        costs = self._costs(self._inner_digits if self._goal else {}, self._lanes)
        return costs, np.minimum.reduceat(costs[0], np.arange(0, self._lanes, 64))

    def _costs(self, digits: Digits, count: int) -> Array:
        costs = np.zeros((2, count), np.int64)
        for axis, column in digits.items():
            costs[0] += self._axis_costs[axis][0][column]
            np.maximum(costs[1], self._axis_costs[axis][1][column], out=costs[1])
        return costs

    @cached_property
    def _axis_costs(self) -> dict[Axis, tuple[Array, Array]]:
        """Complexity as bits of one word: non-zeros, the rank of the greatest height, heights, then marks."""
        heights = sorted({height(x) for axis in self._axes.axes for x in axis.table.values})
        ranks, found = {size: min(rank, 1023) for rank, size in enumerate(heights)}, {}
        for axis in self._axes.axes:
            added, greatest = np.zeros((2, len(axis.table.values)), np.int64)
            for k, x in enumerate(axis.table.values if axis.factor.grid else ()):  # a list costs nothing
                added[k] = (bool(x) << 52) + (min(height(x), 1 << 21) << 11) + (x < 0) + (x.denominator > 1)
                greatest[k] = ranks[height(x)] << 42
            found[axis] = added[axis.table.codes].sum(axis=1), greatest[axis.table.codes].max(axis=1)
        return found


def _first_inner(axes: Sequence[Axis]) -> int:
    """Whole rows and columns go to the lanes, until there are enough. Weights stay with the prefix."""
    cut, lanes = len(axes), 1
    if cut == 1 and len(axes[0]) > _MOST_LANES:  # each task would pay for all the lanes, to use a few of them
        return cut
    while cut and axes[cut - 1].table.weights is None:
        options = len(axes[cut - 1])
        if lanes >= LEAST_LANES and (axes[cut - 1].item != axes[cut].item or lanes * options > _MOST_LANES):
            break
        if lanes > 1 and lanes * options > 16 * _MOST_LANES:
            break
        cut, lanes = cut - 1, lanes * options
    return cut


def _unknowns(outer: Sequence[Axis], inner: Sequence[Axis]) -> dict[str, Unknown]:
    kinds = dict.fromkeys(outer, OUTER) | dict.fromkeys(inner, INNER)
    return {name: Unknown(axis.table.values, kind) for axis, kind in kinds.items() for name in axis.columns}


def _select(digits: Digits, cases: Array | slice) -> Digits:
    return {axis: column[cases] for axis, column in digits.items()}


def _codes(digits: Digits) -> dict[str, Array]:
    return {name: column[digits[axis]] for axis in digits for name, column in axis.columns.items()}


def _depths(roots: Sequence[Node], axes: Sequence[Axis]) -> dict[Node, int]:
    """The last axis that each node reads."""
    axis_of = {nodes.var(name): k for k, axis in enumerate(axes) for name in axis.columns}
    return nodes.fold(roots, lambda _, depths: max(depths, default=-1), axis_of)
