"""Share the units of some claims between workers, until each claim is decided or the time is up."""

import os
import time
import uuid
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from fractions import Fraction

from exactpma.claims.jobs import TASK_SECONDS, Job
from exactpma.claims.shipping import NotPortable, PackedClaim, Reply, Task, Work
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import Checkpoint, RunOptions
from exactpma.runtime.errors import RunWarning, option
from exactpma.runtime.progress import track
from exactpma.runtime.watching import file_digest
from exactpma.runtime.workers import Local, run_tasks
from exactpma.spaces.showing import count_text

_ALONE_SECONDS = 0.4  # a run that ends sooner starts no process
_SAVE_SECONDS = 1.0
_ANNOUNCED_SECONDS = 3_600
_LIMIT_SHARE = 0.85  # of the time left, for one proof: the prover must get to say what it tried


class Scheduler:
    """Runs jobs that are already planned, and saves their work as it comes in."""

    def __init__(
        self, jobs: Sequence[Job], options: RunOptions, checkpoint: Checkpoint, deadline: Deadline
    ) -> None:
        self.jobs, self._options, self._checkpoint, self._deadline = jobs, options, checkpoint, deadline
        self._run_name, self._saved_at = uuid.uuid4().hex, time.monotonic()
        self._advance: Callable[[int], None] = lambda cases: None
        self._warned: set[str] = set()

    def run(self, workers: int) -> None:
        for job in self.jobs:
            _announce(job, (self._options.shard or (0, 1))[1])
        at_start = self._left()
        label = self.jobs[0].claim.name if len(self.jobs) == 1 else f"{len(self.jobs)} claims"
        try:
            with track(label, 1, share=lambda: float(1 - self._left() / (at_start or 1))) as self._advance:
                self._run(workers)
        finally:
            self._save()
        for job in self.jobs:
            job.raise_error()

    def _left(self) -> Fraction:
        """The work to come, in claims: the cost of a case differs too much between claims to count cases."""
        left, shards = Fraction(0), (self._options.shard or (0, 1))[1]
        for job in self.jobs:
            if (size := sum(stage.size for stage in job.stages)) and not job.ledger.first_refuted():
                examined = sum(done.counts.examined for done in job.ledger.ranges)
                left += Fraction(max(size - examined * shards, 0), size)
        return left

    def _run(self, workers: int) -> None:
        """Compiled work runs on threads, and the rest in processes, in turns until none is left."""
        if self._options.scheduler:
            return self._run_elsewhere(lambda job: True, workers)
        # Only a process can be stopped in the middle of a case, so a time limit always gets one.
        if self._deadline.remaining is None:
            self._run_here(
                lambda job: workers == 1 or job.next_engine != "compiled",
                Deadline(_ALONE_SECONDS if workers > 1 else None),
            )
        while self._next_job(lambda job: True) and not self._deadline.expired:
            self._run_here(lambda job: job.next_engine == "compiled", self._deadline, workers)
            self._run_elsewhere(lambda job: job.next_engine != "compiled" and not job.stays_here, workers)
            self._run_here(lambda job: job.stays_here, self._deadline)
        return None

    def _next_job(self, wanted: Callable[[Job], bool]) -> Job | None:
        for job in self.jobs:
            if job.next_engine and wanted(job):
                return job
            if job.error:  # the run will end with an error, so later claims need not start
                break
        return None

    def _run_here(self, wanted: Callable[[Job], bool], until: Deadline, threads: int = 1) -> None:
        local: Local = "threads" if threads > 1 else "here"
        self._run_tasks(lambda task: self.jobs[task.claim].runner(task), wanted, until, local, threads)

    def _run_elsewhere(self, wanted: Callable[[Job], bool], workers: int) -> None:
        if not self._next_job(wanted) or self._deadline.expired:
            return
        remote = self._options.scheduler
        try:
            travelling = (job for job in self.jobs if job.next_engine and not job.stays_here)
            claims = {job.number: PackedClaim.of(job.claim, job.settings) for job in travelling}
            work = Work(self._run_name, claims, bool(remote))
            self._run_tasks(work, wanted, self._deadline, "processes", workers)
        except NotPortable as error:
            if remote:
                raise NotPortable(
                    f"{error}; write the claim and its data in one file and its neighbours"
                ) from None
            warnings.warn(f"{error}; running in one process", RunWarning, stacklevel=1)
            for job in self.jobs:
                job.stays_here = True
                job.open()

    def _run_tasks(
        self,
        work: Callable[[Task], Reply],
        wanted: Callable[[Job], bool],
        until: Deadline,
        local: Local,
        workers: int,
    ) -> None:
        elsewhere = local == "processes" and not self._options.scheduler

        def take() -> Task | None:
            job, left = self._next_job(wanted), self._deadline.remaining
            seconds = 4 * TASK_SECONDS if left is None else min(4 * TASK_SECONDS, left / 2)
            return job.take(seconds, left and left * _LIMIT_SHARE) if job else None

        def needed(task: Task) -> bool:
            job = self.jobs[task.claim]
            return job.matters(task.stage, task.start) and not (elsewhere and job.stays_here)

        finished = run_tasks(
            work, take, until, local=local, workers=workers, scheduler=self._options.scheduler, needed=needed
        )
        with closing(finished):
            for task, reply in finished:
                job = self.jobs[task.claim]
                if reply.finished.counts.changed_state and not job.stays_here and not self._options.scheduler:
                    job.stays_here = True
                    if elsewhere:
                        job.restart()
                        continue
                if not (elsewhere and job.stays_here):
                    self._record(task, reply)

    def _record(self, task: Task, reply: Reply) -> None:
        if self._options.scheduler:
            for path, content in reply.files.items():
                if os.path.isfile(path) and file_digest(path) != content:
                    raise NotPortable(
                        f"claim {self.jobs[task.claim].claim.name} reads another {path} on a worker"
                    )
        self.jobs[task.claim].record(task, reply)
        self._checkpoint.depends_on(reply.files)
        self._advance(reply.finished.counts.examined)
        for text in reply.warnings:
            if text not in self._warned:
                self._warned.add(text)
                warnings.warn(text, RunWarning, stacklevel=1)
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        """Each run rewrites one file of its own, with all that it has done."""
        self._checkpoint.save(self._run_name, [job.saved_work() for job in self.jobs])
        self._saved_at = time.monotonic()


def _announce(job: Job, shards: int) -> None:
    """Warn of a run that will take more than an hour."""
    size = sum(stage.size for stage in job.stages)
    seconds = sum(min(stage.least_evaluations, 10**100) * stage.seconds_a_case for stage in job.stages)
    if seconds / shards > _ANNOUNCED_SECONDS:
        hours, years = int(seconds / 3_600), int(seconds / 31_557_600)
        duration = count_text(years, "year") if years else count_text(hours, "hour")
        warnings.warn(
            f"claim {job.claim.name} has {count_text(size, 'case')}: more than {duration} on one core, "
            "unless it is refuted early. "
            f"Consider `search`, .sample(), .up_to() or {option('checkpoint', ...)}",
            RunWarning,
            stacklevel=1,
        )
