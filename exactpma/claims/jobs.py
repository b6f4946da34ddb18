"""One claim's share of a run: its stages, the units that are done, and those that wait."""

import heapq
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from exactpma.claims.definition import Claim
from exactpma.claims.ledger import Ledger, Position, Span, share
from exactpma.claims.shipping import Reply, Runner, Task
from exactpma.claims.stages.counts import Settings
from exactpma.claims.stages.planning import plan
from exactpma.runtime.checkpoints import RunOptions
from exactpma.runtime.errors import RunWarning
from exactpma.spaces.trial import ClaimError

TASK_SECONDS = 0.15


def _is_undecided(span: Span) -> bool:
    """Whether it holds a formula that the prover left open, which a resumed run tries again."""
    return any(decision["verdict"] == "undecided" for decision in span.counts.decisions)


class Job:
    def __init__(
        self, number: int, claim: Claim, settings: Settings, options: RunOptions, pieces: Sequence[Any]
    ) -> None:
        """`pieces` hold the spans that earlier runs saved."""
        saved, self._runs = [span for piece in pieces for span in piece], sum(map(bool, pieces))
        self.number, self.claim, self._options = number, claim, options
        self._plan(settings)
        # A large space is taken item by item, unless work was saved on it in the order in which it is listed.
        relisted = {self.stages[int(span["stage"])] for span in saved if span["order"] == "listed"}
        engines = {stage.engine for stage in relisted if stage.order == "by item"}
        if engines == {"python"}:
            self._plan(replace(settings, listed=True))
        elif engines and options.merge and all(span["order"] == "listed" for span in saved):
            self._plan(replace(settings, listed=True, engine="python"))
        self.runner = Runner(self.stages.__getitem__)
        usable = [span for span in saved if span["order"] == self.stages[int(span["stage"])].order]
        if len(usable) < len(saved):
            mend = "run those shards again" if options.merge else "it is done again"
            note = f"some saved work on {claim.name} was done by another engine or version; {mend}"
            warnings.warn(note, RunWarning, stacklevel=1)
        restored = (Span.restored(span, self.stages[int(span["stage"])]) for span in usable)
        self._saved = [span for span in restored if options.merge or not _is_undecided(span)]
        self.stays_here = False  # whether it must run in this process, for the sake of its state
        self._strides = [stage.least_stride for stage in self.stages]
        self.restart()

    def _plan(self, settings: Settings) -> None:
        parts = self.claim.space(settings.deep).parts
        self.settings, self.stages = settings, [plan(self.claim, settings, k) for k in range(len(parts))]

    def restart(self) -> None:
        self.ledger, self.own_work = Ledger(self.settings.goal), Ledger(self.settings.goal)
        self.error: tuple[Position, ClaimError] | None = None
        for span in sorted(self._saved, key=lambda span: span.start - span.stop):  # longest first
            self.ledger.add(span)
        self.open()

    def open(self) -> None:
        self._waiting = self._gaps()  # a heap

    def _gaps(self) -> list[tuple[int, int, int]]:
        return [
            (number, *gap)
            for number, stage in enumerate(self.stages)
            for start, stop in stage.share(self._options.shard) or share(stage.units, self._options.shard)
            for gap in self.ledger.gaps(number, start, stop)
        ]

    @property
    def is_done(self) -> bool:
        return not self._gaps()

    @property
    def is_split_with_state(self) -> bool:
        """Whether a claim that changes its own variables did not see all its cases in one process."""
        split = self._options.scheduler or self._runs + bool(self.own_work.spans) > 1
        return bool(split) and any(span.counts.changed_state for span in self.ledger.spans)

    def matters(self, stage: int, unit: int) -> bool:
        """The first counterexample or error in the space's order is the answer, so later units do not."""
        ends = [self.ledger.first_refuted(), self.error and self.error[0]]
        return all((stage, unit) < end for end in ends if end)

    @property
    def next_engine(self) -> str | None:
        """That of the first unit that waits; None when none does."""
        waiting = self._waiting and self.matters(*self._waiting[0][:2])
        return self.stages[self._waiting[0][0]].engine if waiting else None

    def take(self, seconds: float, limit: float | None) -> Task:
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
        span = reply.span
        self.ledger.add(span)
        self.own_work.add(span)
        self._put_back(task.stage, span.stop, task.stop)
        if reply.error and self.matters(task.stage, span.stop):
            self.error = (task.stage, span.stop), reply.error
        growth = min(
            64.0 if self.stages[task.stage].engine == "compiled" else 8.0,
            TASK_SECONDS / max(reply.seconds, 1e-9),
        )
        least = self.stages[task.stage].least_stride
        self._strides[task.stage] = max(least, (span.stop - span.start) * int(growth * 1024) >> 10)

    def raise_error(self) -> None:
        refuted = self.ledger.first_refuted()
        if self.error and not (refuted and refuted < self.error[0]):
            raise self.error[1]
