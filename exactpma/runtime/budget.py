"""Time and cores that a job may spend."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from exactpma.runtime.errors import ExactPMAError, InputError

_THREAD_POOLS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


class BudgetSpent(ExactPMAError, TimeoutError):
    """The time ran out. The answer is `undecided`."""


class Deadline:
    """A time limit that long loops poll; `None` never expires."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not seconds >= 0:
            raise InputError(f"timeout is {seconds}; give a number of seconds, zero or more")
        self._end = None if seconds is None else time.monotonic() + seconds

    @property
    def remaining(self) -> float | None:
        return None if self._end is None else max(0.0, self._end - time.monotonic())

    @property
    def expired(self) -> bool:
        return self._end is not None and time.monotonic() >= self._end

    def check(self) -> None:
        if self.expired:
            raise BudgetSpent("the time budget ran out")

    @contextmanager
    def polled(self) -> Iterator[None]:
        """Make this the deadline that `poll` checks, unless it has no end."""
        token = _polled.set(_polled.get() if self._end is None else self)
        try:
            yield
        finally:
            _polled.reset(token)


_polled: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def time_limit(seconds: float | None) -> AbstractContextManager[None]:
    """Within this block, `poll` raises after so many seconds, or sooner if the limit round it says so."""
    return Deadline(None if seconds is None else min(seconds, time_left())).polled()


def poll() -> None:
    """For long arithmetic behind an operator or a cached table, where no deadline can be passed."""
    if deadline := _polled.get():
        deadline.check()


def time_left() -> float:
    """The seconds until the polled deadline, for a solver that keeps its own clock."""
    deadline = _polled.get()
    return float("inf") if deadline is None or deadline.remaining is None else deadline.remaining


class StepBudget:
    """A deadline with a limit on steps. Unlike time, steps give the same answer on every machine."""

    def __init__(
        self, deadline: Deadline, steps: int | None = None, advance: Callable[[int], None] | None = None
    ) -> None:
        self.deadline, self.steps, self._advance = deadline, steps, advance

    def limited(self, steps: int) -> "StepBudget":
        """A new allowance of steps, under the same deadline."""
        return StepBudget(self.deadline, steps, self._advance)

    def spend(self, steps: int = 1) -> None:
        self.deadline.check()
        if self._advance:
            self._advance(steps)
        if self.steps is not None:
            self.steps -= steps
            if self.steps < 0:
                raise BudgetSpent("the search reached its limit of steps")


def worker_count(jobs: int | None) -> int:
    """The workers to use: `jobs`, or every core this process may run on."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"jobs is {jobs}; give 1 or more")
    return jobs


def limit_library_threads(jobs: int | None) -> None:
    """Hold BLAS and the like to `jobs` threads, here and in workers. They read this when first imported."""
    if jobs is not None:
        most = min(jobs, worker_count(None))
        for pool in _THREAD_POOLS:
            given = os.environ.get(pool, "")
            if not (given.isdecimal() and 0 < int(given) <= most):
                os.environ[pool] = str(most)
