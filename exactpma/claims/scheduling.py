"""Share the units of some claims between workers, until each claim is decided or the time is up."""

import os
import time
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from fractions import Fraction

from exactpma.claims.definition import Claim
from exactpma.claims.jobs import TASK_SECONDS, Job
from exactpma.claims.shipping import NotPortable, PackedClaim, Reply, Task, Work
from exactpma.claims.stages import Settings
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import Checkpoint, RunOptions
from exactpma.runtime.errors import RunWarning, option, warn
from exactpma.runtime.progress import track
from exactpma.runtime.watching import file_digest
from exactpma.runtime.wording import count_text
from exactpma.runtime.workers import Local, run_tasks

_ALONE_SECONDS = 0.4  # a run that ends sooner starts no process
_LEAST_PLANNING_SECONDS = 0.5
_SAVE_SECONDS = 1.0
_ANNOUNCED_SECONDS = 3_600
_LIMIT_SHARE = 0.85  # of the time left, for one proof: the prover must get to say what it tried


class Scheduler:
    """Plans some claims, runs them in order on one set of workers, and saves their work as it comes in.

    Claims that were not planned beforehand are planned while the workers run the earlier ones.
    """

    def __init__(
        self,
        claims: Sequence[Claim],
        settings: Settings,
        options: RunOptions,
        checkpoint: Checkpoint,
        workers: int,
        deadline: Deadline,
    ) -> None:
        self._claims, self._settings, self._options = claims, settings, options
        self._checkpoint, self._workers, self._deadline = checkpoint, workers, deadline
        self._earlier_runs, self._planning_deadline = list(checkpoint.saved()), planning_deadline(deadline)
        self.jobs: list[Job] = []  # for the claims that are planned
        self._running: list[Task] = []
        self._run_name, self._saved_at = uuid.uuid4().hex, time.monotonic()
        self._warned: set[str] = set()
        self._replies = self._run()

    def plan(self, count: int) -> None:
        """Plan the first so many claims."""
        for number in range(len(self.jobs), count):
            saved = [run[number] for run in self._earlier_runs]
            with self._planning_deadline.polled():
                self.jobs.append(Job(number, self._claims[number], self._settings, self._options, saved))
            if not self._options.merge:
                _announce(self.jobs[-1], (self._options.shard or (0, 1))[1])

    def finish(self, numbers: range) -> list[Job]:
        """Run until these claims are done, or the time is up. The workers go on with the later ones."""
        at_start = self._left(numbers) or 1
        label = self._claims[numbers[0]].name if len(numbers) == 1 else f"{len(numbers)} claims"
        try:
            with track(label, 1, share=lambda: float(1 - self._left(numbers) / at_start)) as advance:
                for reply in self._replies:
                    advance(reply.finished.counts.examined)
                    if numbers.stop < len(self._claims) and self._is_done_before(numbers.stop):
                        break
        finally:
            self._save()
        for job in self.jobs[: numbers.stop]:
            if error := job.fatal_error:
                raise error
        self.plan(numbers.stop)
        return self.jobs[numbers.start : numbers.stop]

    def close(self) -> None:
        """End the workers."""
        self._replies.close()

    def _left(self, numbers: range) -> Fraction:
        """The work to come, in claims: the cost of a case differs too much between claims to count cases."""
        planned, shards = self.jobs[numbers.start : numbers.stop], (self._options.shard or (0, 1))[1]
        left = Fraction(len(numbers) - len(planned))
        for job in planned:
            if (size := sum(stage.size for stage in job.stages)) and not job.ledger.first_refuted():
                examined = sum(done.counts.examined for done in job.ledger.ranges)
                left += Fraction(max(size - examined * shards, 0), size)
        return left

    def _is_done_before(self, stop: int) -> bool:
        return (
            self._may_trace()
            and len(self.jobs) >= stop
            and not any(job.next_engine for job in self.jobs[:stop])
            and not any(task.claim < stop and self._matters(task) for task in self._running)
        )

    def _may_trace(self) -> bool:
        """The tracer has state that threads share, so it waits until no compiled task is running."""
        return not any(map(self._is_compiled, self._running))

    def _is_compiled(self, task: Task) -> bool:
        return self.jobs[task.claim].stages[task.stage].engine == "compiled"

    def _matters(self, task: Task) -> bool:
        return self.jobs[task.claim].matters(task.stage, task.start)

    def _run(self) -> Generator[Reply]:
        """Each reply, once it is recorded. Compiled work runs on threads, and the rest in processes."""
        # Only a process can be stopped in the middle of a case, so a time limit always gets one.
        if self._deadline.remaining is None and not self._options.scheduler:
            if self._workers == 1:
                yield from self._run_here(lambda job: True, Deadline())
            elif len(self.jobs) == len(self._claims):
                yield from self._run_here(lambda job: job.next_engine != "compiled", Deadline(_ALONE_SECONDS))
        while not self._deadline.expired and self._next_job(lambda job: True):
            yield from self._run_on_workers()
            yield from self._run_here(_is_held_here, self._deadline)

    def _next_job(self, wanted: Callable[[Job], bool]) -> Job | None:
        for number in range(len(self._claims)):
            if number == len(self.jobs) and not self._may_trace():
                break
            self.plan(number + 1)
            job = self.jobs[number]
            if job.next_engine and wanted(job):
                return job
            if job.fatal_error:  # the run will end with an error, so later claims need not start
                break
        return None

    def _plan_ahead(self) -> bool:
        """Plan one more claim, if that can be done now, so that no worker has to wait for it later."""
        if self._workers == 1 or len(self.jobs) == len(self._claims) or not self._may_trace():
            return False
        self.plan(len(self.jobs) + 1)
        return True

    def _run_task(self, task: Task) -> Reply:
        return self.jobs[task.claim].runner(task)

    def _run_here(self, wanted: Callable[[Job], bool], until: Deadline) -> Iterator[Reply]:
        return self._run_tasks(self._run_task, wanted, until, "here")

    def _run_on_workers(self) -> Iterator[Reply]:
        remote = self._options.scheduler
        try:
            work = Work(self._run_name, self._packed_claims(), bool(remote))
            yield from self._run_tasks(work, lambda job: not _is_held_here(job), self._deadline, "processes")
        except NotPortable as error:
            if remote:
                raise NotPortable(
                    f"{error}; write the claim and its data in one file and its neighbours"
                ) from None
            warn(f"{error}; running in one process", RunWarning)
            self.plan(len(self._claims))
            for job in self.jobs:
                job.stays_here = True
                job.open()

    def _packed_claims(self) -> dict[int, PackedClaim]:
        """Those that a worker may be given."""
        packed = {}
        for number, claim in enumerate(self._claims):
            if number >= len(self.jobs):
                packed[number] = PackedClaim.of(claim, self._settings)
                continue
            job = self.jobs[number]
            runs_on_threads = job.waiting_engines == {"compiled"} and not self._options.scheduler
            if job.next_engine and not job.stays_here and not runs_on_threads:
                packed[number] = PackedClaim.of(claim, job.settings)
        return packed

    def _run_tasks(
        self, work: Callable[[Task], Reply], wanted: Callable[[Job], bool], until: Deadline, local: Local
    ) -> Iterator[Reply]:
        remote = self._options.scheduler if local == "processes" else None
        discarded: list[Task] = []  # those that were running when their claim had to start again

        def take() -> Task | None:
            job, left = self._next_job(wanted), self._deadline.remaining
            if job is None or left == 0:
                return None
            seconds = 4 * TASK_SECONDS if left is None else min(4 * TASK_SECONDS, left / 2)
            self._running.append(job.take(seconds, left and left * _LIMIT_SHARE))
            return self._running[-1]

        def needed(task: Task) -> bool:
            delays_planning = self._is_compiled(task) and len(self.jobs) < len(self._claims)
            return delays_planning or (self._matters(task) and task not in discarded)

        finished = run_tasks(
            work,
            take,
            until,
            local=local,
            workers=self._workers,
            scheduler=remote,
            needed=needed,
            on_thread=lambda task: self._run_task(task) if self._is_compiled(task) else None,
            meanwhile=self._plan_ahead,
        )
        try:
            for task, reply in finished:
                job = self.jobs[task.claim]
                if reply.finished.counts.changed_state and not job.stays_here and not remote:
                    job.stays_here = True
                    if local == "processes":
                        discarded += [other for other in self._running if other.claim == task.claim]
                        job.restart()
                self._running.remove(task)
                if task in discarded:
                    discarded.remove(task)
                else:
                    self._record(task, reply)
                    yield reply
        finally:
            finished.close()
            self._running.clear()

    def _record(self, task: Task, reply: Reply) -> None:
        if self._options.scheduler:
            for path, content in reply.files.items():
                if os.path.isfile(path) and file_digest(path) != content:
                    raise NotPortable(
                        f"claim {self.jobs[task.claim].claim.name} reads another {path} on a worker"
                    )
        self.jobs[task.claim].record(task, reply)
        self._checkpoint.depends_on(reply.files)
        for text in reply.warnings:
            if text not in self._warned:
                self._warned.add(text)
                warn(text, RunWarning)
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        """Each run rewrites one file of its own, with all that it has done."""
        self._checkpoint.save(self._run_name, [job.saved_work() for job in self.jobs])
        self._saved_at = time.monotonic()


def planning_deadline(deadline: Deadline) -> Deadline:
    """Even a run with no time left is planned, so that it can say what is done."""
    left = deadline.remaining
    return Deadline(None if left is None else max(left, _LEAST_PLANNING_SECONDS))


def _is_held_here(job: Job) -> bool:
    """Whether its next task may run neither in a worker's process nor on a thread."""
    return job.stays_here and job.next_engine != "compiled"


def _announce(job: Job, shards: int) -> None:
    """Warn of a run that will take more than an hour."""
    size = sum(stage.size for stage in job.stages)
    seconds = sum(min(stage.least_evaluations, 10**100) * stage.seconds_a_case for stage in job.stages)
    if seconds / shards > _ANNOUNCED_SECONDS:
        hours, years = int(seconds / 3_600), int(seconds / 31_557_600)
        duration = count_text(years, "year") if years else count_text(hours, "hour")
        warn(
            f"claim {job.claim.name} has {count_text(size, 'case')}: more than {duration} on one core, "
            "unless it is refuted early. "
            f"Consider `search`, .sample(), .up_to() or {option('checkpoint', ...)}",
            RunWarning,
        )
