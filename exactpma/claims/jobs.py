"""One claim's share of a run: its stages, the units that are done, and those that wait.

A `Job` hands out tasks, and keeps what comes back in a `Ledger` of finished ranges of units. When the run is
over it gives a `StageReport` for each stage, and the verdict is worked out from those alone.
"""

import heapq
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from flint import fmpz

from exactpma.claims.definition import Claim
from exactpma.claims.shipping import FinishedRange, Reply, Runner, Task
from exactpma.claims.stages import Counts, Goal, Settings
from exactpma.claims.stages.planning import BY_FIRST_FACTOR, plan
from exactpma.claims.stages.python import Stage
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import RunOptions
from exactpma.runtime.errors import RunWarning, warn
from exactpma.spaces.trial import ClaimError

TASK_SECONDS = 0.15
Position = tuple[int, int]  # a stage and a unit
SavedRange = dict[str, Any]  # a finished range as a checkpoint stores it
_SAVED_NUMBERS = ("stage", "start", "stop", "examined", "met", "evaluated")


@dataclass(frozen=True)
class StageReport:
    """What a run found on one stage, up to the claim's first counterexample."""

    stage: Stage
    counts: Counts
    is_finished: bool
    """Whether every unit was run and decided, and none failed."""
    refuted_unit: int | None

    @property
    def obstacle(self) -> str:
        """Why it ran in Python; empty if it did not."""
        untraced = (decision["obstacle"] for decision in self.counts.decisions if "obstacle" in decision)
        return next(untraced, self.stage.reason)

    @property
    def engine(self) -> str:
        return "python" if self.obstacle else self.stage.led_by or self.stage.engine


def first_inexact_step(reports: Sequence[StageReport]) -> str | None:
    return next((report.counts.floats for report in reports if report.counts.floats), None)


def _to_json(done: FinishedRange, order: str) -> SavedRange:
    """A case is not stored. Its unit is, from which the case and its value are worked out again."""
    counts = done.counts
    numbers = done.stage, done.start, done.stop, counts.examined, counts.met, counts.evaluated
    optional = {
        "changed_state": counts.changed_state,
        "floats": counts.floats,
        "decisions": counts.decisions,
        "values": [
            [str(fmpz(x)) for x in (seen.times, seen.unit, seen.place)] for seen in counts.values.values()
        ],
        "float_steps": counts.float_steps,
        "closest": counts.closest and str(counts.closest.unit),
    }
    saved: SavedRange = {key: str(fmpz(x)) for key, x in zip(_SAVED_NUMBERS, numbers, strict=True)}
    return saved | {"refuted": done.refuted, "order": order} | {key: x for key, x in optional.items() if x}


def _from_json(saved: SavedRange, stage: Stage) -> FinishedRange:
    @cache
    def run_again(unit: int) -> Counts:
        stage.advance(unit, unit + 1, found := Counts(), Deadline())
        return found

    number, start, stop, examined, met, evaluated = (int(fmpz(saved[key])) for key in _SAVED_NUMBERS)
    counts = Counts(examined, met, evaluated, saved.get("changed_state", False), saved.get("floats"))
    counts.decisions, counts.float_steps = saved.get("decisions", []), int(saved.get("float_steps", 0))
    for value in saved.get("values", ()):
        times, unit, place = (int(fmpz(x)) for x in value)
        # The place tells apart the values of a unit that has several.
        value, seen = min(run_again(unit).values.items(), key=lambda pair: pair[1].place != place)
        counts.see(value, seen._replace(times=times))
    if "closest" in saved:
        counts.closest = run_again(int(saved["closest"])).closest
    return FinishedRange(number, start, stop, counts, saved["refuted"])


class Ledger:
    """Disjoint finished ranges in order, with neighbours joined."""

    def __init__(self, goal: Goal | None = None) -> None:
        self.ranges: list[FinishedRange] = []
        self._goal = goal

    def add(self, new: FinishedRange) -> bool:
        """Record a range, unless it overlaps one already here: no unit is ever counted twice."""
        ranges = self.ranges
        place = bisect_left(ranges, (new.stage, new.start), key=lambda old: (old.stage, old.start))
        nearby = [old for old in ranges[max(place - 1, 0) : place + 1] if old.stage == new.stage]
        if new.start == new.stop or any(old.start < new.stop and new.start < old.stop for old in nearby):
            return False
        ranges.insert(place, new)
        for left in (place, place - 1):
            if 0 <= left < len(ranges) - 1:
                a, b = ranges[left : left + 2]
                if (a.stage, a.stop) == (b.stage, b.start) and not a.refuted:
                    ranges[left : left + 2] = [replace(b, start=a.start, counts=a.counts + b.counts)]
                    ranges[left].counts.keep_extreme(self._goal)
        return True

    def first_refuted(self) -> Position | None:
        return next(((old.stage, old.stop - 1) for old in self.ranges if old.refuted), None)

    def gaps(self, stage: int, start: int, stop: int) -> Iterator[tuple[int, int]]:
        for old in self.ranges:
            if old.stage == stage and old.start < stop and start < old.stop:
                if start < old.start:
                    yield start, old.start
                start = old.stop
        if start < stop:
            yield start, stop

    def counts(self, stage: int) -> Counts:
        """The stage's totals up to the first counterexample, which do not depend on who ran what."""
        last = self.first_refuted()
        counted = (s for s in self.ranges if s.stage == stage and (not last or (stage, s.start) <= last))
        return sum((done.counts for done in counted), Counts())


class Job:
    """Plans a claim when it is made, and takes in the ranges that earlier runs saved."""

    def __init__(
        self,
        number: int,
        claim: Claim,
        settings: Settings,
        options: RunOptions,
        earlier_runs: Sequence[list[SavedRange]],
    ) -> None:
        saved, self._runs = [done for run in earlier_runs for done in run], sum(map(bool, earlier_runs))
        self.number, self.claim, self._options = number, claim, options
        self._plan(settings)
        # Where work was saved in a slower order than today's, that order is kept.
        unreduced = {int(done["stage"]) for done in saved if not done["order"].startswith(BY_FIRST_FACTOR)}
        if any(self.stages[stage].order.startswith(BY_FIRST_FACTOR) for stage in unreduced):
            self._plan(settings := replace(settings, whole_products=True))
        relisted = {self.stages[int(done["stage"])] for done in saved if done["order"] == "listed"}
        engines = {stage.engine for stage in relisted if stage.order == "by item"}
        if engines == {"python"}:
            self._plan(replace(settings, in_own_order=True))
        elif engines and options.merge and all(done["order"] == "listed" for done in saved):
            self._plan(replace(settings, in_own_order=True, engine="python"))
        self.runner = Runner(self.stages.__getitem__)
        usable = [done for done in saved if done["order"] == self.stages[int(done["stage"])].order]
        if len(usable) < len(saved):
            mend = "run those shards again" if options.merge else "it is done again"
            note = f"some saved work on {claim.name} was done by another engine or version; {mend}"
            warn(note, RunWarning)
        restored = (_from_json(done, self.stages[int(done["stage"])]) for done in usable)
        self._saved = [done for done in restored if options.merge or not done.counts.is_undecided]
        self.stays_here = False  # whether it must run in this process, for the sake of its state
        self._strides = [stage.least_stride for stage in self.stages]
        self.restart()

    def _plan(self, settings: Settings) -> None:
        parts = self.claim.space(settings.deep).parts
        self.settings, self.stages = settings, [plan(self.claim, settings, k) for k in range(len(parts))]

    def restart(self) -> None:
        """Forget all but the saved work."""
        self.ledger, self.new_work = Ledger(self.settings.goal), Ledger(self.settings.goal)
        self.error: tuple[Position, ClaimError] | None = None
        for done in sorted(self._saved, key=lambda done: done.start - done.stop):  # longest first
            self.ledger.add(done)
        self.open()

    def open(self) -> None:
        """Make every unit that is not done wait again."""
        self._waiting = self._gaps()  # a heap

    def _gaps(self) -> list[tuple[int, int, int]]:
        shard = self._options.shard
        return [
            (number, *gap)
            for number, stage in enumerate(self.stages)
            for start, stop in (stage.share(shard) if shard else [(0, stage.units)])
            for gap in self.ledger.gaps(number, start, stop)
        ]

    @property
    def is_done(self) -> bool:
        return not self._gaps()

    @property
    def is_split_with_state(self) -> bool:
        """Whether a claim that changes its own variables did not see all its cases in one process."""
        split = self._options.scheduler or self._runs + bool(self.new_work.ranges) > 1
        return bool(split) and any(done.counts.changed_state for done in self.ledger.ranges)

    def matters(self, stage: int, unit: int) -> bool:
        """The first counterexample or error in the space's order is the answer, so later units do not."""
        ends = [self.ledger.first_refuted(), self.error and self.error[0]]
        return all((stage, unit) < end for end in ends if end)

    @property
    def next_engine(self) -> str | None:
        """That of the first unit that waits; None when none does."""
        waiting = self._waiting and self.matters(*self._waiting[0][:2])
        return self.stages[self._waiting[0][0]].engine if waiting else None

    @property
    def waiting_engines(self) -> set[str]:
        return {self.stages[stage].engine for stage, _, _ in self._waiting}

    def take(self, seconds: float, limit: float | None) -> Task:
        """The next task, sized by how long the last one of its stage took."""
        stage, start, stop = heapq.heappop(self._waiting)
        middle = min(stop, start + self._strides[stage])
        self._put_back(stage, middle, stop)
        files_may_differ = bool(self._options.checkpoint is not None or self._options.scheduler)
        watched = files_may_differ and self.stages[stage].engine == "python"
        return Task(self.number, stage, self.stages[stage].order, start, middle, seconds, limit, watched)

    def _put_back(self, stage: int, start: int, stop: int) -> None:
        if start < stop:
            heapq.heappush(self._waiting, (stage, start, stop))

    def record(self, task: Task, reply: Reply) -> None:
        done = reply.finished
        self.ledger.add(done)
        self.new_work.add(done)
        self._put_back(task.stage, done.stop, task.stop)
        if reply.error and self.matters(task.stage, done.stop):
            self.error = (task.stage, done.stop), reply.error
        stage = self.stages[task.stage]
        growth = min(64.0 if stage.engine == "compiled" else 8.0, TASK_SECONDS / max(reply.seconds, 1e-9))
        stride = (done.stop - done.start) * int(growth * 1024) >> 10  # a stage may be too long for a float
        self._strides[task.stage] = max(stage.least_stride, stride)

    def saved_work(self) -> list[SavedRange]:
        """What this run has done, for its checkpoint."""
        return [_to_json(done, self.stages[done.stage].order) for done in self.new_work.ranges]

    def reports(self) -> list[StageReport]:
        refuted_stage, refuted_unit = self.ledger.first_refuted() or (len(self.stages), None)
        reports = []
        for number, stage in enumerate(self.stages):
            counts, has_gaps = self.ledger.counts(number), any(self.ledger.gaps(number, 0, stage.units))
            is_finished = number < refuted_stage and not has_gaps and not counts.is_undecided
            if is_finished and counts.examined != stage.size:
                raise RuntimeError(
                    f"{counts.examined} of the {stage.size} {stage.part.description} were counted"
                )
            reports.append(
                StageReport(stage, counts, is_finished, refuted_unit if number == refuted_stage else None)
            )
        return reports

    @property
    def fatal_error(self) -> ClaimError | None:
        """The claim's error, unless a counterexample comes before it."""
        refuted = self.ledger.first_refuted()
        return self.error[1] if self.error and not (refuted and refuted < self.error[0]) else None
