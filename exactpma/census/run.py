"""The fast count: grow the fibres to one item short, add the last item in shards, and total the shards.

Nearly all the time goes on the last item, so only that step is shared between workers and checkpointed.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TypedDict

import numpy as np

from exactpma.census.conditions import Condition
from exactpma.census.fibres import FibreExtension, Fibres, grow
from exactpma.census.plan import Announcer, Plan, nanoseconds, shard_count
from exactpma.census.result import Census, Twins
from exactpma.census.row_counter import RowCounter
from exactpma.formula.nodes import NodeTable
from exactpma.numbers.rationals import format_rational
from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.checkpoints import Checkpoint, Piece, RunOptions
from exactpma.runtime.errors import InputError, RunWarning, option, warn
from exactpma.runtime.progress import track
from exactpma.runtime.workers import run_shards

_MAX_THREADED_SHARDS = 100  # some seconds of work, beside which starting processes is cheap


class ShardCounts(TypedDict):
    """What a shard found, as a checkpoint stores it."""

    fibres: list[list[str]]  # each size of fibre, with the number of minor vectors that have it
    evaluated: int
    twin_order: int
    twins: list[list[list[int]]]


@dataclass(frozen=True)
class LastItem:
    """The work of adding the last item. Shard k extends the fibres from `bounds[k]` up to `bounds[k + 1]`."""

    plan: Plan
    fibres: Fibres
    bounds: list[int]

    @classmethod
    def split(cls, plan: Plan, fibres: Fibres, shards: int) -> "LastItem":
        """At most this many shards, with about equal numbers of members."""
        shards = max(1, min(shards, len(fibres)))
        targets = np.arange(1, shards + 1) * len(fibres.members) // shards
        ends = np.unique(np.searchsorted(fibres.starts, targets))
        return cls(plan, fibres, [0, *ends.tolist()])

    def fingerprint(self) -> str:
        """Changes with the question, the fibres or their shards."""
        digest = hashlib.sha256()
        family, fibres = self.plan.family, self.fibres
        values = [list(map(format_rational, values)) for values in (family.entries, family.diagonal)]
        orders = self.plan.max_order, self.plan.fibre_order
        where = self.plan.where
        question = [family.n, family.kind, values, where.labels, self.plan.symmetries, orders, self.bounds]
        if family.field or where.condition != Condition():
            question += [family.field_order, NodeTable(where.condition.roots).rows]
        digest.update(json.dumps(question).encode())
        for array in fibres.members, fibres.weights, fibres.starts, fibres.orbits:
            digest.update(array.ravel().data)
        return digest.hexdigest()

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __call__(self, shard: int, deadline: Deadline) -> ShardCounts:
        """Count the minor vectors that arise from the fibres of one shard."""
        extension, kinds, evaluated = FibreExtension(self.plan, self.fibres, deadline), RowCounter(2), 0
        for batch in extension.batches(self.bounds[shard], self.bounds[shard + 1]):
            orbits = self.fibres.orbits[batch.vectors[:, -1]]
            kinds.add(np.column_stack([batch.sizes, orbits]), np.ones_like(orbits))
            evaluated += batch.evaluated
        sizes: Counter[int] = Counter()
        for (size, orbit), count in zip(kinds.rows.tolist(), kinds.weights.tolist(), strict=True):
            sizes[size] += orbit * count  # in Python's integers: totals pass 2^64 at N = 9
        return {
            "fibres": [[str(size), str(count)] for size, count in sizes.items()],
            "evaluated": evaluated,
            "twin_order": extension.twin_order,
            "twins": extension.twins,
        }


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
        raise InputError(
            f"a shard needs a place for its counts; give a folder with {option('checkpoint', ...)}"
        )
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
    announcer = Announcer(plan)
    announcer.start()
    fibres, order, n = Fibres.of_empty_matrix(), 0, plan.family.n
    for size in range(1, n + 1):
        time = nanoseconds(plan, size, len(fibres.members), fibres.branching)
        announcer.expect(time)
        if size < n:
            extension = FibreExtension(plan, fibres, deadline)
            with track(f"item {size} of {n}", len(fibres.members), "submatrices") as advance:
                fibres = grow(extension, deadline, advance)
            order = max(order, extension.twin_order)
    return LastItem.split(plan, fibres, shard_count(time)), order


class _StopSignal(Deadline):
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
    """Pieces of release 0.2.0 are kept as they are. Those of 0.1.0 are known by counting two again.

    Their identity was a hash of that release's source, so it cannot be worked out. Equal counts show the same
    family and conditions. They show the same `max_order` only if some pair of matrices needed all of it.
    """
    kept = [piece for piece in pieces if "census" in piece.identity]
    if work.plan.where.condition.masks and any(piece.identity != identity for piece in kept):
        # The fingerprint covers the formula, which that release may have built otherwise from the same words.
        note = "work that 0.2.0 saved must be done again: it is not known to be of this census and formula"
        warn(note, RunWarning)
        kept = [piece for piece in kept if piece.identity == identity]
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
        warn(note, RunWarning)
        return kept
    return kept + [replace(piece, identity=identity) for piece in oldest]


def _pieces(
    work: LastItem, jobs: int | None, deadline: Deadline, options: RunOptions
) -> Iterator[tuple[int, ShardCounts]]:
    # Threads start at once, but share the GIL: FLINT holds it throughout, and compiled code between chunks.
    short = work.plan.route == "words" and len(work) <= _MAX_THREADED_SHARDS
    threads = short or bool(work.plan.where.functions) or min(worker_count(jobs), len(work)) == 1
    first, step = options.shard or (0, 1)
    ended, n, starts = _StopSignal(), work.plan.family.n, work.fibres.starts[work.bounds].tolist()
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
