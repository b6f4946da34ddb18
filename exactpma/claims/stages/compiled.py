"""The compiled engine's stages. The user's function confirms each counterexample, and gives each value."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from typing import Any

import numpy as np

from exactpma.claims.judge import Judge
from exactpma.claims.stages import Counts, Seen, Settings
from exactpma.claims.stages.python import Stage, Streamed
from exactpma.claims.stages.tracing import tracer_error
from exactpma.engines.axes import Axes
from exactpma.engines.compiled.integers import OUTER
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.program import Array
from exactpma.engines.compiled.spectral import program_for
from exactpma.engines.compiled.sweep import Sweep, Swept
from exactpma.engines.layout import Layout
from exactpma.formula import nodes
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import TracerError
from exactpma.spaces.parts import Mode
from exactpma.spaces.space import finite_size
from exactpma.spaces.symmetry import random_images
from exactpma.spaces.symmetry.orbits import Orbits
from exactpma.spaces.trial import Outcome
from exactpma.tracing.paths import Trace

_SECONDS_A_TERM = 1e-11  # at best
_SECONDS_A_GRAPH = 2e-7  # that nauty takes, at best
_MOST_IMAGES, _IMAGES_A_CASE = 2_000_000, 40
_IMAGES_A_BATCH = 1 << 15


class _Compiled(Stage):
    """What the compiled stages share."""

    engine, least_stride = "compiled", 1 << 12

    def _confirm(self, member: Any, weight: int, counts: Counts, unit: int) -> TracerError:
        """The formula fails here, so the function must be false, or raise its error."""
        self._try(member, weight, counts, unit)
        return self._disagreement(member)

    def _worth_seeing(self, sweep: Sweep, swept: Swept) -> list[tuple[tuple[int, ...], Any, Any]]:
        """Each value of a tally, or only the extreme: its words, its number if known, and its cases."""
        if self.settings.goal == "tally" or not swept.values:
            return [(words, None, found) for words, found in swept.values.items()]
        numbers = {words: sweep.program.numbers(words)[0] for words in swept.values}
        best = (max if self.settings.goal == "maximise" else min)(numbers.values())
        return [(words, best, found) for words, found in swept.values.items() if numbers[words] == best]

    def _value(self, member: Any, expected: Any, counts: Counts) -> Any:
        """What the function itself gives. It must be the expected value, unless that is None."""
        outcome, value, floats = self.judge.run(self.part, member)
        counts.floats = counts.floats or floats
        if outcome is not Outcome.TRUE or (expected is not None and value != expected):
            raise self._disagreement(member)
        return value

    def _disagreement(self, member: Any) -> TracerError:
        case = self.judge.shown(self.part, member)
        return tracer_error(self.judge, f"the function and its formula disagree on the case\n{case}")


class Exhaustive(_Compiled):
    """Every case, or the cases that stand for all under the symmetries. Each formula has a trace."""

    def __init__(
        self,
        judge: Judge,
        settings: Settings,
        axes: Axes,
        traces: Sequence[Trace],
        symmetries: tuple[str, ...] = (),
        unproved: tuple[str, ...] = (),
    ) -> None:
        super().__init__(judge, axes.layout.part, settings, finite_size(axes.layout.part))
        self._axes, self._trace, self.member = axes, traces[0], axes.member
        self.units = self.least_evaluations = axes.size * len(traces)
        self._sweeps = [Sweep(axes, trace, settings.goal) for trace in traces]
        sweep = self._sweeps[0]
        self.seconds_a_case = _SECONDS_A_TERM * sweep.program.terms / (20 if sweep.prunes else 1)
        self._values: dict[tuple[int, tuple[int, ...]], tuple[tuple[int, int], Any, Seen]] = {}
        self.symmetries, self.by_orbits, self.unproved = symmetries, axes.by_orbits, unproved
        if unproved:
            self.mode, self.symmetry_check = Mode.SAMPLED, f"tested on {_image_count(self.size):,} images"
        elif symmetries:
            self.symmetry_check = "proved"

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        must_test = unit == 0 and self.symmetries and self.unproved
        if must_test and (broken := _broken_symmetry(self._axes, self._trace, self.unproved, self.seed)):
            raise self._asymmetry(*broken)
        formula, start = divmod(unit, self._axes.size)
        sweep, base = self._sweeps[formula], unit - start
        swept = sweep.run(start, min(stop - base, self._axes.size))
        if swept.failed and swept.stop == start:
            raise self._confirm(self.member(unit, self.seed), self._axes.weight(unit), counts, unit)
        counts.examined += sweep.labelled(swept.stop) - sweep.labelled(start)
        counts.met += swept.met
        counts.evaluated += swept.stop - start
        self._see(swept, formula, counts)
        return base + swept.stop

    def _see(self, swept: Swept, formula: int, counts: Counts) -> None:
        for words, number, (times, *rank) in self._worth_seeing(self._sweeps[formula], swept):
            known = self._values.get((formula, words))
            if not known or tuple(rank) < known[0]:
                member = self.member(unit := formula * self._axes.size + rank[1], self.seed)
                value = self._value(member, known[1] if known else number, counts)
                seen = Seen(0, self.part.complexity(member) or (), unit, 0, member)
                known = self._values[formula, words] = (rank[0], rank[1]), value, seen
            counts.see(known[1], known[2]._replace(times=times))
        counts.keep_extreme(self.settings.goal)

    def members(self) -> Iterator[Any]:
        if not self.symmetries:
            return super().members()
        return (self.member(unit, self.seed) for unit in range(self.units))


class Batches(_Compiled, Streamed):
    """Representatives that are too many to list."""

    least_stride = 1

    def __init__(
        self, judge: Judge, settings: Settings, layout: Layout, trace: Trace, orbits: Orbits
    ) -> None:
        super().__init__(judge, layout.part, settings, orbits)
        self._layout = layout
        with closing(orbits.batches(0)) as batches:
            axes = Axes(layout, batch=next(batches))
        self._sweep = Sweep(axes, trace, settings.goal, cases=self.size)  # only its copies are run
        self.seconds_a_case = _SECONDS_A_GRAPH + _SECONDS_A_TERM * self._sweep.program.terms
        self._values: dict[tuple[int, ...], Any] = {}

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        earlier = 0  # the cases of this unit in its earlier batches
        for batch in self._orbits.batches(unit):
            sweep, start = self._sweep.on_batch(Axes(self._layout, batch=batch)), 0
            while start < len(batch.codes):
                swept = sweep.run(start, len(batch.codes))
                counts.examined += swept.stop - start
                counts.evaluated += swept.stop - start
                counts.met += swept.met
                if swept.failed:
                    raise self._confirm(batch.kernel(swept.stop), 1, counts, unit)
                for words, number, (times, _, index) in self._worth_seeing(sweep, swept):
                    member = batch.kernel(index)
                    if words not in self._values:
                        self._values[words] = self._value(member, number, counts)
                    complexity = self.part.complexity(member) or ()
                    counts.see(self._values[words], Seen(times, complexity, unit, earlier + index, member))
                counts.keep_extreme(self.settings.goal)
                start = swept.stop
            earlier += start
        return unit + 1


class Drawn(_Compiled):
    """A sample of a finite space. Python draws the cases, which then costs more than running them."""

    _BATCH = 1_024

    def __init__(self, judge: Judge, settings: Settings, axes: Axes, trace: Trace) -> None:
        super().__init__(judge, axes.layout.part, settings, finite_size(axes.layout.part))
        self._layout = axes.layout
        unknowns = {name: Unknown(axis.table.values, OUTER) for axis in axes.axes for name in axis.columns}
        self._codes = {name: {x: code for code, x in enumerate(unknowns[name].values)} for name in unknowns}
        fails = nodes.conjunction(
            trace.hypothesis, nodes.negation(trace.results[0] if trace.results else nodes.TRUE)
        )
        self._program = program_for([trace.hypothesis, nodes.disjunction(trace.raises, fails)], [], unknowns)

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        members = [self.member(index, self.seed) for index in range(unit, min(stop, unit + self._BATCH))]
        points = list(map(self._layout.point, members))
        codes = {name: np.array([self._codes[name][point[name]] for point in points]) for name in self._codes}
        (met, fails), _ = self._program.run(codes, len(members), self._program.is_worth_compiling(self.size))
        if fails[0]:
            raise self._confirm(members[0], 1, counts, unit)
        done = int(fails.argmax()) or len(members)
        counts.examined += done
        counts.evaluated += done
        counts.met += int(met[:done].sum())
        return unit + done


def _image_count(cases: int) -> int:
    return min(_MOST_IMAGES, _IMAGES_A_CASE * cases)


def _broken_symmetry(
    reduced: Axes, trace: Trace, symmetries: Sequence[str], seed: int
) -> tuple[str, Kernel, Kernel] | None:
    """A symmetry with two matrices that it joins and the trace tells apart.

    Half the cases are uniform. Half are representatives, among which the structured ones are far commoner.
    """
    (factor,), whole = reduced.layout.factors, Axes(reduced.layout)
    values = sorted({sign * x for axis in whole.axes for x in axis.table.values for sign in (1, -1)})
    place, n = {value: code for code, value in enumerate(values)}, len(factor.rows)
    tests = [nodes.conjunction(trace.hypothesis, nodes.negation(trace.raises)), trace.raises]
    tests += [result for result in trace.results if result.op in nodes.LOGIC]
    numbers = [result for result in trace.results if result.op not in nodes.LOGIC]
    program = program_for(tests, numbers, dict.fromkeys(factor.names.values(), Unknown(values, OUTER)))
    random, total = np.random.default_rng(seed), _image_count(whole.size)
    compiled = program.is_worth_compiling(2 * total)

    def drawn(axes: Axes, count: int) -> Array:
        codes = np.empty((count, n, n), np.int16)
        for axis in axes.axes:
            options = np.array([place[x] for x in axis.table.values], np.int16)[
                axis.table.codes[random.integers(len(axis), size=count)]
            ]
            rows, columns = np.array(axis.table.cells).T
            codes[:, rows, columns] = options
        return codes

    def outcomes(codes: Array) -> Array:
        truths, words = program.run(
            {name: codes[:, i, j] for (i, j), name in factor.names.items()}, len(codes), compiled
        )
        return np.vstack([truths[:2], truths[2:] & truths[0], words * truths[0]])

    def meaning(column: Array) -> tuple[list[int], list[Fraction]]:
        """A quotient is not in lowest terms, so its words may differ where its value does not."""
        return column[: len(tests)].tolist(), program.numbers(column[len(tests) :].tolist())

    def matrix(codes: Array) -> Kernel:
        return Kernel([[values[code] for code in row] for row in codes])

    size = min(_IMAGES_A_BATCH, -(-total // (2 * len(symmetries))))
    for turn, done in enumerate(range(0, total, size)):
        symmetry = symmetries[turn // 2 % len(symmetries)]
        cases = drawn(reduced if turn % 2 else whole, min(size, total - done))
        moved = random_images(cases, values, symmetry, random)
        before, after = outcomes(cases), outcomes(moved)
        for k in np.flatnonzero((before != after).any(axis=0)):
            if meaning(before[:, k]) != meaning(after[:, k]):
                return symmetry, matrix(cases[k]), matrix(moved[k])
    return None
