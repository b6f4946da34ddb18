"""The compiled engine's stages. The user's function confirms each counterexample, and gives each value."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from exactpma.claims.judge import Judge
from exactpma.claims.stages.counts import Counts, Seen, Settings
from exactpma.claims.stages.python import Stage
from exactpma.engines.axes import Axes
from exactpma.engines.compiled.integers import OUTER
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.program import Program
from exactpma.engines.compiled.sweep import Sweep, Swept
from exactpma.engines.images import broken_symmetry, image_count
from exactpma.formula import nodes
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mode
from exactpma.spaces.space import finite_size
from exactpma.spaces.trial import ClaimError, Outcome
from exactpma.tracing.paths import Trace

_SECONDS_A_TERM = 1e-11  # at best


class _Compiled(Stage):
    engine, least_stride = "compiled", 1 << 12

    def _confirm(self, member: Any, weight: int, counts: Counts, unit: int) -> ClaimError:
        """The formula fails here, so the function must be false, or raise its error."""
        self._try(member, weight, counts, unit)
        return self._disagreement(member)

    def _disagreement(self, member: Any) -> ClaimError:
        return self.judge.complaint(
            "its formula and its code disagree; remove its randomness or its state, or use --engine python",
            f"on the case\n{self.judge.shown(self.part, member)}",
        )


class Exhaustive(_Compiled):
    """Every case, or the cases that stand for all under the symmetries. There is a trace for each pin."""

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
        goal = settings.goal and ("tally" if settings.goal == "tally" else "extreme")
        self._sweeps = [Sweep(axes, trace, goal) for trace in traces]
        self.seconds_a_case = (
            _SECONDS_A_TERM * self._sweeps[0].program.terms / (20 if self._sweeps[0].prunes else 1)
        )
        self._values: dict[tuple[int, tuple[int, ...]], tuple[tuple[int, int], Any, Seen]] = {}
        self.symmetries, self.by_orbits, self.unproved = symmetries, axes.by_orbits, unproved
        if unproved:
            self.mode, self.symmetry_check = Mode.SAMPLED, f"tested on {image_count(self.size):,} images"
        elif symmetries:
            self.symmetry_check = "proved"

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        must_test = unit == 0 and self.symmetries and self.unproved
        if must_test and (broken := broken_symmetry(self._axes, self._trace, self.unproved, self.seed)):
            raise self._asymmetry(*broken)
        pin, start = divmod(unit, self._axes.size)
        sweep, base = self._sweeps[pin], unit - start
        swept = sweep.run(start, min(stop - base, self._axes.size))
        if swept.failed and swept.stop == start:
            raise self._confirm(self.member(unit, self.seed), self._axes.weight(unit), counts, unit)
        counts.examined += sweep.labelled(swept.stop) - sweep.labelled(start)
        counts.met += swept.met
        counts.evaluated += swept.stop - start
        self._see(swept, pin, counts)
        return base + swept.stop

    def _see(self, swept: Swept, pin: int, counts: Counts) -> None:
        found, goal = swept.values, self.settings.goal
        numbers = {words: self._sweeps[pin].program.numbers(words)[0] for words in found if goal != "tally"}
        if numbers:
            best = (max if goal == "maximise" else min)(numbers.values())
            found = {words: found[words] for words, value in numbers.items() if value == best}
        for words, (times, *rank) in found.items():
            known = self._values.get((pin, words))
            if not known or tuple(rank) < known[0]:
                member = self.member(unit := pin * self._axes.size + rank[1], self.seed)
                outcome, value, floats = self.judge.run(self.part, member)
                counts.floats = counts.floats or floats
                if outcome is not Outcome.TRUE or value != (known[1] if known else numbers.get(words, value)):
                    raise self._disagreement(member)
                seen = Seen(0, self.part.complexity(member) or (), unit, 0, member)
                known = self._values[pin, words] = (rank[0], rank[1]), value, seen
            counts.see(known[1], known[2]._replace(times=times))
        counts.keep_extreme(goal)

    def members(self) -> Iterator[Any]:
        return (
            (self.member(unit, self.seed) for unit in range(self.units))
            if self.symmetries
            else super().members()
        )


class Drawn(_Compiled):
    """A sample of a finite space. Python draws the cases, which then costs more than running them."""

    _BATCH = 1_024

    def __init__(self, judge: Judge, settings: Settings, axes: Axes, trace: Trace) -> None:
        super().__init__(judge, axes.layout.part, settings, finite_size(axes.layout.part))
        self._layout = axes.layout
        unknowns = {name: Unknown(axis.table.values, OUTER) for axis in axes.axes for name in axis.columns}
        self._codes = {name: {x: code for code, x in enumerate(own.values)} for name, own in unknowns.items()}
        fails = nodes.both(
            trace.hypothesis, nodes.negation(trace.results[0] if trace.results else nodes.TRUE)
        )
        self._program = Program([trace.hypothesis, nodes.either(trace.raises, fails)], [], unknowns)

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        members = [self.member(own, self.seed) for own in range(unit, min(stop, unit + self._BATCH))]
        points = list(map(self._layout.point, members))
        codes = {name: np.array([own[point[name]] for point in points]) for name, own in self._codes.items()}
        (met, fails), _ = self._program.run(codes, len(members), self._program.is_worth_compiling(self.size))
        if fails[0]:
            raise self._confirm(members[0], 1, counts, unit)
        done = int(fails.argmax()) or len(members)
        counts.examined += done
        counts.evaluated += done
        counts.met += int(met[:done].sum())
        return unit + done
