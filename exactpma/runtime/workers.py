"""Apply one function to many tasks: here, on threads, in local processes, or on a Dask cluster.

`run_tasks` is the one loop that hands tasks out. `run_shards` adds a checkpoint, for numbered shards.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, Literal, TypeVar

from exactpma import __version__
from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.checkpoints import Checkpoint, RunOptions
from exactpma.runtime.children import kill_with_descendants, private_output, start_child
from exactpma.runtime.errors import InputError, RunError, RunWarning, naming_flags, option, quoted, warn
from exactpma.runtime.supervisor import end_on_time
from exactpma.runtime.threads import interrupt_deferred

Task = TypeVar("Task")
Result = TypeVar("Result")
Local = Literal["here", "threads", "processes"]

_POLL_SECONDS = 0.2
_CONNECT_SECONDS = 10
_TASKS_A_WORKER = 2  # so that none waits for its next task


def run_tasks(
    work: Callable[[Task], Result],
    take: Callable[[], Task | None],
    deadline: Deadline,
    *,
    local: Local = "here",
    workers: int = 1,
    scheduler: str | None = None,
    needed: Callable[[Task], bool] = lambda task: True,
    on_thread: Callable[[Task], Result | None] = lambda task: None,
    meanwhile: Callable[[], bool] = lambda: False,
) -> Generator[tuple[Task, Result], None, None]:
    """Each task with its result, as it finishes, until none is left or the deadline passes.

    `take` gives the next task, or None while there is none. It is asked again after each result, which may
    make new tasks. The run does not wait for tasks that are no longer `needed`. Before it waits, `meanwhile`
    may do a little work of the caller's, and says whether it did.

    Tasks run on the Dask cluster at `scheduler` if there is one, and else as `local` says. Threads suit work
    that releases the GIL. Only a process can be stopped in the middle of a task. For processes and for Dask,
    `work` must pickle. A task goes to a local process only if `on_thread`, which sees it first, gives None.
    Closing the generator ends the workers.
    """
    if local == "here" and not scheduler:
        while not deadline.expired and (task := take()) is not None:
            yield task, work(task)
        return
    start = thread_workers if local == "threads" else partial(process_workers, on_thread=on_thread)
    with cluster_workers(work, scheduler) if scheduler else start(work, workers) as pool:
        submit = interrupt_deferred()(pool.submit)
        running: dict[Future[Result], Task] = {}
        while not deadline.expired:
            idle = False
            while not idle and len(running) < _TASKS_A_WORKER * pool.count():
                if (task := take()) is None:
                    idle = True
                else:
                    running[submit(task)] = task
            if not any(map(needed, running.values())):
                if idle or (task := take()) is None:
                    return
                running[submit(task)] = task
            patience = 0 if meanwhile() else min(_POLL_SECONDS, deadline.remaining or _POLL_SECONDS)
            with interrupt_deferred():
                finished = wait(running, patience, FIRST_COMPLETED).done
            for future in finished:
                yield running.pop(future), future.result()


@dataclass(frozen=True)
class Workers:
    """A way to start a task, and the number of tasks that can run at once."""

    submit: Callable[[Any], "Future[Any]"]
    count: Callable[[], int]


@dataclass(frozen=True)
class Caller:
    """The process that hands out the tasks. By default, this one."""

    python: str = "{}.{}".format(*sys.version_info)
    version: str = __version__
    is_command_line: bool = field(default_factory=lambda: option("jobs").startswith("--"))

    def run(self, work: Callable[[Task], Result], task: Task) -> Result:
        """On a worker: do a task as the caller would. Bytecode and results may differ between versions."""
        worker = Caller()
        if (worker.python, worker.version) != (self.python, self.version):
            raise RunError(
                f"a worker has Python {worker.python} and exactpma {worker.version}, but the caller has "
                f"Python {self.python} and exactpma {self.version}; install the same versions everywhere"
            )
        with naming_flags() if self.is_command_line else nullcontext():
            return work(task)


@contextmanager
def thread_workers(work: Callable[[Any], Any], count: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(lambda task: pool.submit(work, task), lambda: count)
    finally:
        with interrupt_deferred():
            pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def process_workers(
    work: Callable[[Any], Any], count: int, on_thread: Callable[[Any], Any] = lambda task: None
) -> Iterator[Workers]:
    """Fresh interpreters, killed on the way out, so a time-out or Ctrl-C stops even a call into FLINT.

    Unlike `multiprocessing`, they do not run the caller's script again, so it needs no `__main__` guard.
    """
    greeting = pickle.dumps((Caller(), work))
    started: list[subprocess.Popen[bytes]] = []
    per_thread, closing, lock = threading.local(), threading.Event(), threading.Lock()

    def call(task: object) -> object:
        if (answer := on_thread(task)) is not None:
            return answer
        for _ in range(2):
            message = pickle.dumps(task)
            if (process := getattr(per_thread, "process", None)) is None:
                with lock:
                    if closing.is_set():
                        break
                    process = per_thread.process = _start_worker()
                    started.append(process)
                message = greeting + message
            assert process.stdin and process.stdout  # noqa: PT018
            try:
                process.stdin.write(message)
                process.stdin.flush()
                succeeded, answer = pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                per_thread.process = None
                continue
            if succeeded:
                return answer
            raise answer
        raise RunError("a worker process died twice on the same task; look for a crash or a lack of memory")

    try:
        with thread_workers(call, count) as workers:
            yield workers
    finally:
        with lock:
            closing.set()
        for process in started:
            kill_with_descendants(process.pid)
            with suppress(OSError), process:  # closes the pipes, and waits
                pass


def _start_worker() -> "subprocess.Popen[bytes]":
    # In a session of its own, a worker misses the terminal's Ctrl-C, which the parent handles.
    return start_child(_serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def _serve() -> None:
    """The life of a worker process."""
    end_on_time()
    answers = os.fdopen(private_output(), "wb")
    sys.stdout, source = sys.stderr, sys.stdin.buffer
    caller, work = pickle.load(source)
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(source))
        finally:  # the parent has gone, perhaps by SIGKILL; leave no orphan
            kill_with_descendants(os.getpid())

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            answer = True, caller.run(work, tasks.get())
        except Exception as error:
            answer = False, error
        with suppress(BrokenPipeError):
            answers.write(pickle.dumps(answer))
            answers.flush()


@contextmanager
def cluster_workers(work: Callable[[Any], Any], address: str) -> Iterator[Workers]:
    """The workers of a running Dask scheduler, which itself reruns the tasks of any that is lost."""
    try:
        import distributed
    except ImportError:
        raise InputError(f"{option('scheduler', ...)} needs Dask; pip install 'exactpma[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {quoted(address, 80)}; start one, and give its address"
        ) from error
    lost = RunError(f"the Dask scheduler at {address} was lost; start it, and run this again")
    caller, running = Caller(), set[distributed.Future]()  # Dask cancels a future that nothing refers to

    def ask(request: Callable[..., Result], *arguments: object, **options: object) -> Result:
        """A client that has lost its scheduler raises errors of many classes."""
        try:
            return request(*arguments, **options)
        except Exception as error:
            raise lost from error

    def submit(task: object) -> "Future[Any]":
        outer: Future[Any] = Future()

        def finish(done: distributed.Future) -> None:
            try:
                outer.set_result(done.result())
            except distributed.KilledWorker:
                outer.set_exception(RunError("one task ended several Dask workers; look at their logs"))
            except BaseException as error:
                outer.set_exception(lost if done.cancelled() or client.status != "running" else error)
            finally:
                running.discard(done)

        running.add(future := ask(client.submit, Caller.run, caller, shared, task, pure=False))
        future.add_done_callback(finish)
        return outer

    @lru_cache(maxsize=1)
    def count_threads(second: int) -> int:
        """Asked once a second, since workers come and go."""
        threads: int = sum(ask(client.nthreads).values())
        if not threads:
            warn("the Dask cluster has no worker; waiting for one", RunWarning)
        return max(threads, 1)

    with client:
        # A task rather than scattered data, so that the scheduler can make it again after a loss.
        shared = ask(client.submit, pickle.loads, pickle.dumps(work), pure=False)
        yield Workers(submit, lambda: count_threads(int(time.monotonic())))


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
