"""A job cut into numbered shards, run on any workers, saved as they finish, and resumed."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.checkpoints import Checkpoint, RunOptions
from exactpma.runtime.errors import InputError
from exactpma.runtime.workers import run_tasks


def run_shards(
    work: Callable[[int], Any],
    count: int,
    checkpoint: Checkpoint | None = None,
    *,
    jobs: int | None = None,
    deadline: Deadline | None = None,
    options: RunOptions | None = None,
    threads: bool = False,
) -> Iterator[tuple[int, Any]]:
    """Each shard's number and result, saved ones first and the rest as they finish.

    `work` must pickle, unless `threads` is set and the run is local, and its results must be plain JSON.
    """
    options, deadline = options or RunOptions(), deadline or Deadline()
    checkpoint = checkpoint or Checkpoint(RunOptions(), {})
    first, step = options.shard or (0, 1)
    wanted = range(first, count, step)
    if not wanted:  # a shard with nothing to do still leaves a piece, so that its folder can be merged
        checkpoint.save(f"none-{first}", [-1, None])
    done = set()
    for index, result in checkpoint.saved():
        if index in wanted and index not in done:
            done.add(index)
            yield index, result
    missing = (index for index in wanted if index not in done)
    if len(done) == len(wanted):
        return
    if options.merge:
        raise InputError(
            f"{count - len(done):,} of {count:,} pieces are missing, the first being number {next(missing)}; "
            "run every shard to its end, and merge them all"
        )
    finished = run_tasks(
        work,
        lambda: next(missing, None),
        deadline,
        local="threads" if threads else "processes",
        workers=worker_count(jobs),
        scheduler=options.scheduler,
    )
    left = len(wanted) - len(done)
    with closing(finished):
        for index, result in finished:
            checkpoint.save(str(index), [index, result])
            left -= 1
            yield index, result
    if left:
        deadline.check()
