"""Verify claims, or search for counterexamples, and give each the verdict that its coverage supports."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from exactpma.claims.definition import Claim
from exactpma.claims.identity import is_of_another_catalogue, run_identity
from exactpma.claims.jobs import Job
from exactpma.claims.loading import load
from exactpma.claims.refutation import confirmed_counterexample
from exactpma.claims.results import ClaimResult
from exactpma.claims.scheduling import Scheduler, planning_deadline
from exactpma.claims.shipping import collecting_rarely
from exactpma.claims.stages import Settings
from exactpma.claims.stages.planning import SEARCH_CASES
from exactpma.claims.verdicts import claim_result
from exactpma.runtime.arguments import one_of, one_or_many, whole
from exactpma.runtime.budget import BudgetSpent, Deadline, worker_count
from exactpma.runtime.checkpoints import Checkpoint, Piece, Place, RunOptions
from exactpma.runtime.errors import InputError, quoted
from exactpma.tracing.exact_python.admission import forget_caches

ENGINES = ("auto", "python")


def verify(
    claim: Claim | str,
    *,
    deep: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    checkpoint: Place | None = None,
    shard: tuple[int, int] | None = None,
    merge: Iterable[Place] = (),
    scheduler: str | None = None,
    engine: str = "auto",
) -> ClaimResult:
    """Run a claim on every case of its space, and prove it on the symbolic parts.

    Parameters
    ----------
    claim
        A claim, the name of one in the catalogue, or `FILE.py:NAME`.
    deep
        Use the claim's larger space.
    jobs, timeout, seed
        The cores to use (all by default), the seconds after which the verdict is `undecided`, and the seed.
    checkpoint, shard, merge, scheduler
        For long runs: a folder for finished work, `(r, m)` for one share, folders to add up, a Dask address.
    engine
        `python` forces the plain run.

    Returns
    -------
    A `ClaimResult`.

    Raises
    ------
    ClaimError
        If the claim raises an error, divides by zero where its hypotheses hold, or breaks its symmetry.
    InputError
        If there is no such claim, an option is wrong, or the checkpoint belongs to another run.
    RunError
        If a worker or the cluster fails.
    TracerError
        If the claim and its formula disagree, which is a fault of ours.

    Examples
    --------
    >>> from exactpma import claim, spaces
    >>> signs = spaces.matrices(4, "signed", entries=[-1, 1], diagonal=[0])
    >>> result = verify(claim(signs)(lambda K: K.det() % 2 == 1))
    >>> result.verdict, result.cases
    ('holds', 4096)
    """
    options = RunOptions(checkpoint, shard, tuple(one_or_many(merge)), scheduler)
    return run_claims(
        [resolved(Claim, claim)], Settings(deep, seed, engine=engine), options, jobs, Deadline(timeout)
    )[0]


def search(
    claim: Claim | str,
    *,
    cases: int = SEARCH_CASES,
    deep: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    checkpoint: Place | None = None,
    shard: tuple[int, int] | None = None,
    merge: Iterable[Place] = (),
    scheduler: str | None = None,
    engine: str = "auto",
) -> ClaimResult:
    """Hunt for a counterexample in a space that is too big to finish.

    Parameters
    ----------
    claim, deep, jobs, timeout, seed, checkpoint, shard, merge, scheduler, engine
        As for `verify`.
    cases
        How many cases to try.

    Returns
    -------
    A `ClaimResult`.

    Raises
    ------
    ClaimError, InputError, RunError, TracerError
        As for `verify`.

    Examples
    --------
    >>> from exactpma import claim, spaces
    >>> search(claim(spaces.matrices(3, "symmetric"))(lambda K: K.det() >= 0)).verdict
    'refuted'
    """
    options = RunOptions(checkpoint, shard, tuple(one_or_many(merge)), scheduler)
    settings = Settings(deep, seed, whole("cases", cases, 1), engine)
    return run_claims([resolved(Claim, claim)], settings, options, jobs, Deadline(timeout))[0]


def assert_claim(
    claim: Claim | str,
    *,
    deep: bool = False,
    jobs: int | None = 1,
    timeout: float | None = None,
    seed: int = 0,
) -> ClaimResult:
    """Fail a test, with the whole report, unless the claim gets its expected verdict.

    Parameters
    ----------
    claim, deep, jobs, timeout, seed
        As for `verify`, but with one job by default.

    Returns
    -------
    The `ClaimResult`.

    Raises
    ------
    AssertionError
        If the verdict is not the expected one. Other errors are as for `verify`.

    Examples
    --------
    >>> from exactpma import claim, spaces
    >>> assert_claim(claim(spaces.of(range(9)))(lambda k: k * k >= k)).cases
    9
    """
    __tracebackhide__ = True  # pytest then points at the test, not at this function
    result = verify(claim, deep=deep, jobs=jobs, timeout=timeout, seed=seed)
    if not result.as_expected:
        raise AssertionError(f"{result}\n\n{result.refutation.snippet}" if result.refutation else str(result))
    return result


def resolved(kind: type[Claim], claim: object) -> Claim:
    """The claim or statistic itself, or the one that a name picks out."""
    mark = kind.__name__.lower()
    if type(claim) is kind:
        return claim
    if not isinstance(claim, str | os.PathLike):
        raise InputError(f"{quoted(claim)} is not a {mark}; mark the function with @{mark}(over=...)")
    first, *others = load(kind, [claim])
    if others:
        raise InputError(f"{claim} has several {mark}s; name one, as in '{claim}:{first.name}'")
    return first


def run_jobs(
    claims: Sequence[Claim], settings: Settings, options: RunOptions, workers: int | None, deadline: Deadline
) -> list[Job]:
    """Plan the claims, or the statistics, and run them together on one set of workers."""
    with _scheduled(claims, settings, options, workers, deadline) as scheduler:
        scheduler.plan(len(claims))
        return scheduler.jobs if options.merge else scheduler.finish(range(len(claims)))


def run_claims(
    claims: Sequence[Claim], settings: Settings, options: RunOptions, workers: int | None, deadline: Deadline
) -> list[ClaimResult]:
    """The whole path of a claim: plan and run it, confirm any counterexample, and give the verdict."""
    return [_result(job, deadline) for job in run_jobs(claims, settings, options, workers, deadline)]


def run_groups(
    groups: Sequence[Sequence[Claim]], settings: Settings, workers: int | None, deadline: Deadline
) -> Generator[list[ClaimResult]]:
    """`run_claims` on this machine, with the results of each group as soon as it is done."""
    claims, start = [claim for group in groups for claim in group], 0
    with _scheduled(claims, settings, RunOptions(), workers, deadline) as scheduler:
        for group in groups:
            yield [_result(job, deadline) for job in scheduler.finish(range(start, start + len(group)))]
            start += len(group)


@contextmanager
def _scheduled(
    claims: Sequence[Claim], settings: Settings, options: RunOptions, workers: int | None, deadline: Deadline
) -> Iterator[Scheduler]:
    whole("the seed", settings.seed, 0)
    one_of("engine", settings.engine, ENGINES)
    workers = worker_count(workers)
    forget_caches()
    try:
        with planning_deadline(deadline).polled():  # a run's identity needs the orbits of `up_to` counted
            checkpoint = _checkpoint_for(claims, settings, options)
    except BudgetSpent:
        if not deadline.expired:  # it was another budget than the run's own
            raise
        checkpoint = Checkpoint(RunOptions(), {})  # no case will be run, so there is nothing to save
    scheduler = Scheduler(claims, settings, options, checkpoint, workers, deadline)
    with collecting_rarely(), closing(scheduler):
        yield scheduler


def _result(job: Job, deadline: Deadline) -> ClaimResult:
    reports = job.reports()
    counterexample = confirmed_counterexample(reports, deadline)
    return claim_result(job.claim, reports, counterexample, job.is_done, job.is_split_with_state)


def _checkpoint_for(claims: Sequence[Claim], settings: Settings, options: RunOptions) -> Checkpoint:
    if options.checkpoint is None and not options.merge:
        return Checkpoint(options, {})
    identity = run_identity(claims, settings)

    def upgrade(pieces: list[Piece]) -> list[Piece]:
        from exactpma.claims import migrations

        return migrations.upgrade(claims, settings, identity, pieces)

    return Checkpoint(options, identity, upgrade, partial(is_of_another_catalogue, claims, identity))
