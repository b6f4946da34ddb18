"""Grow the fibres to one item short, then add the last item in shards and total them."""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from exactpma.census import cost
from exactpma.census.counting import LastItem
from exactpma.census.fibres import FibreExtension, Fibres, grow
from exactpma.census.plan import Plan
from exactpma.census.result import Census, Twins
from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.checkpoints import Checkpoint, Piece, RunOptions
from exactpma.runtime.errors import InputError, RunWarning
from exactpma.runtime.progress import track
from exactpma.runtime.shards import run_shards

_MAX_THREADED_SHARDS = 100  # some seconds of work, beside which starting processes is cheap


def fibre_census(
    plan: Plan, jobs: int | None = None, deadline: Deadline | None = None, options: RunOptions | None = None
) -> Census:
    """The census, by fibres.

    Two distinct minor vectors either share a fibre of leading submatrices, and then a shard has compared
    them, or differ within their leading items, at no higher order than was needed there. While that bound
    exceeds what the shards saw, another pass with coarser fibres meets the pairs that reach it, if any.
    """
    deadline, options = deadline or Deadline(), options or RunOptions()
    _require_portable(plan, options)
    work, bound = _prepare(plan, deadline)
    result = _total(work, jobs, deadline, options)
    while result.minor_vectors > 1 and result.order_needed < bound:
        bound -= 1
        work, _ = _prepare(replace(plan, fibre_order=bound), deadline)
        folder = None if options.checkpoint is None else Path(options.checkpoint, f"order-{bound}")
        coarser = _total(work, jobs, deadline, RunOptions(folder, scheduler=options.scheduler))
        if coarser.fibres != result.fibres:
            raise AssertionError("two passes of one census disagree")
        result = replace(result, twins=coarser.twins)
    return result


def count_share(plan: Plan, jobs: int | None, deadline: Deadline, options: RunOptions) -> tuple[int, int]:
    """Save the pieces of one share. Returns how many they are, and how many the whole census has."""
    if options.checkpoint is None:
        raise InputError("--shard needs a place for its counts; add --checkpoint FOLDER")
    work, _ = _prepare(plan, deadline)
    return sum(1 for _ in _pieces(work, jobs, deadline, options)), len(work)


def _require_portable(plan: Plan, options: RunOptions) -> None:
    if plan.where.functions and options != RunOptions():
        raise InputError(
            "a census with a checkpoint or a cluster needs a `where` that is a formula on principal minors; "
            "for any other function, use a claim or a tally"
        )


def _prepare(plan: Plan, deadline: Deadline) -> tuple[LastItem, int]:
    """The last item's work, and a bound on the order needed without that item."""
    announcer = cost.Announcer(plan)
    announcer.start()
    fibres, order, n = Fibres.of_empty_matrix(), 0, plan.family.n
    for size in range(1, n + 1):
        time = cost.nanoseconds(plan, size, len(fibres.members), fibres.branching)
        announcer.expect(time)
        if size < n:
            extension = FibreExtension(plan, fibres, deadline)
            with track(f"item {size} of {n}", len(fibres.members), "submatrices") as advance:
                fibres = grow(extension, deadline, advance)
            order = max(order, extension.twin_order)
    return LastItem.split(plan, fibres, cost.shard_count(time)), order


class _Signal(Deadline):
    """Expires on demand, which stops the threads that are inside a shard when the run ends."""

    def set(self) -> None:
        self._end = 0.0


def _checkpoint(work: LastItem, options: RunOptions, deadline: Deadline) -> Checkpoint | None:
    if options.checkpoint is None and not options.merge:
        return None
    identity = {"census": work.fingerprint(), "number of shards": str(len(work))}
    return Checkpoint(options, identity, partial(_upgrade, work, identity, deadline))


def _upgrade(
    work: LastItem, identity: dict[str, str], deadline: Deadline, pieces: list[Piece]
) -> list[Piece]:
    """Pieces of release 0.2.0 need no change. Those of 0.1.0 are recognised by counting two of them again.

    Their identity was a hash of that release's source, so it cannot be worked out. Equal counts show the same
    family and conditions. They show the same `max_order` only if some pair of matrices needed all of it.
    """
    kept = [piece for piece in pieces if "census" in piece.identity]
    oldest = [piece for piece in pieces if "census" not in piece.identity and piece.work[1]]
    if not oldest:
        return kept
    deepest = max(oldest, key=lambda piece: piece.work[1]["twin_order"])
    largest = max(oldest, key=lambda piece: piece.work[1]["evaluated"])
    same_shards = deepest.identity | {"number of shards": str(len(work))}
    if any(piece.identity != same_shards for piece in oldest):
        return oldest  # they belong to another census, and the checkpoint refuses them
    for shard, saved in deepest.work, largest.work:
        counted = work(shard, deadline)
        if (dict(saved["fibres"]), saved["evaluated"]) != (dict(counted["fibres"]), counted["evaluated"]):
            return oldest
    if deepest.work[1]["twin_order"] < min(work.plan.max_order, work.plan.family.n):
        note = "work that 0.1.0 saved on this census must be done again: it may have compared fewer minors"
        warnings.warn(note, RunWarning, stacklevel=1)
        return kept
    return kept + [replace(piece, identity=identity) for piece in oldest]


def _pieces(
    work: LastItem, jobs: int | None, deadline: Deadline, options: RunOptions
) -> Iterator[tuple[int, Any]]:
    # Threads start at once, but share the GIL: FLINT holds it throughout, and compiled code between chunks.
    short = work.plan.route == "words" and len(work) <= _MAX_THREADED_SHARDS
    threads = short or bool(work.plan.where.functions) or min(worker_count(jobs), len(work)) == 1
    first, step = options.shard or (0, 1)
    ended, n, starts = _Signal(), work.plan.family.n, work.fibres.starts[work.bounds].tolist()
    sizes = [stop - start for start, stop in pairwise(starts)]
    try:
        with track(f"item {n} of {n}", sum(sizes[first::step]), "submatrices") as advance:
            for index, piece in run_shards(
                partial(work, deadline=ended),
                len(work),
                _checkpoint(work, options, deadline),
                jobs=jobs,
                deadline=deadline,
                options=options,
                threads=threads,
            ):
                advance(sizes[index])
                yield index, piece
    finally:
        ended.set()


def _total(work: LastItem, jobs: int | None, deadline: Deadline, options: RunOptions) -> Census:
    fibres: Counter[int] = Counter()
    evaluated, closest, pair = 0, (0, 0), []
    for index, piece in _pieces(work, jobs, deadline, options):
        fibres.update({int(size): int(count) for size, count in piece["fibres"]})
        evaluated += piece["evaluated"]
        if (piece["twin_order"], -index) > closest:  # the same witness in whatever order the shards finish
            closest, pair = (piece["twin_order"], -index), piece["twins"]
    plan = work.plan
    twins = Twins.of(*map(plan.kernel, pair)) if pair else None
    return Census(plan.family, plan.where.labels, plan.max_order, fibres, twins, plan.symmetries, evaluated)
