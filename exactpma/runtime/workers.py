"""Workers that apply one function to many tasks: threads, local processes, or a Dask cluster."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from exactpma.runtime.errors import InputError, RunWarning, quoted
from exactpma.runtime.supervisor import end_on_time

_CONNECT_SECONDS = 10
_BOOT = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {0}; {0}.serve()"


class WorkerLost(InputError):
    """A task ended its worker every time it was tried."""


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Any], "Future[Any]"]
    count: Callable[[], int]


@contextmanager
def thread_workers(work: Callable[[Any], Any], count: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(lambda task: pool.submit(work, task), lambda: count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def process_workers(work: Callable[[Any], Any], count: int) -> Iterator[Workers]:
    """Fresh interpreters, killed on the way out, so a time-out or Ctrl-C stops even a call into FLINT.

    Unlike `multiprocessing`, they do not run the caller's script again, so it needs no `__main__` guard.
    """
    greeting = pickle.dumps(sys.path) + pickle.dumps(work)
    started: list[subprocess.Popen[bytes]] = []
    own, closing, lock = threading.local(), threading.Event(), threading.Lock()

    def call(task: Any) -> Any:
        for _ in range(2):
            message = pickle.dumps(task)
            if getattr(own, "process", None) is None:
                with lock:
                    if closing.is_set():
                        break
                    own.process = _start()
                    started.append(own.process)
                message = greeting + message
            try:
                own.process.stdin.write(message)
                own.process.stdin.flush()
                succeeded, answer = pickle.load(own.process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                own.process = None
                continue
            if succeeded:
                return answer
            raise answer
        raise WorkerLost("a worker process died twice on the same task; look for a crash or a lack of memory")

    try:
        with thread_workers(call, count) as workers:
            yield workers
    finally:
        with lock:
            closing.set()
        for process in started:
            process.kill()
            with suppress(OSError), process:  # closes the pipes, and waits
                pass


def _start() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-c", _BOOT.format(__name__)]
    # In a session of its own, a worker misses the terminal's Ctrl-C, which the parent handles.
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def serve() -> None:
    """The life of a worker process."""
    end_on_time()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the work prints must not enter the stream of answers
    sys.stdout, source = sys.stderr, sys.stdin.buffer
    work = pickle.load(source)
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(source))
        finally:  # the parent has gone, perhaps by SIGKILL; leave no orphan
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            answer = True, work(tasks.get())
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
        raise InputError("--scheduler needs Dask; run: pip install 'exactpma[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {quoted(address, 80)}; start one, and give its address"
        ) from error

    def submit(task: Any) -> "Future[Any]":
        outer: Future[Any] = Future()

        def finish(done: Any) -> None:
            try:
                outer.set_result(done.result())
            except distributed.KilledWorker:
                outer.set_exception(WorkerLost("one task ended several Dask workers; look at their logs"))
            except InputError as error:
                outer.set_exception(error)
            except BaseException as error:
                lost = done.cancelled() or client.status != "running"
                outer.set_exception(
                    WorkerLost(f"the Dask scheduler at {address} was lost") if lost else error
                )
            finally:
                running.discard(done)

        future = client.submit(_apply, shared, task, pure=False)
        running.add(future)
        future.add_done_callback(finish)
        return outer

    with client:
        running: set[Any] = set()
        # A task rather than scattered data, so that the scheduler can make it again after a loss.
        shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)
        yield Workers(submit, _thread_counter(client))


def _apply(work: Callable[[Any], Any], task: Any) -> Any:
    return work(task)


def _thread_counter(client: Any) -> Callable[[], int]:
    """The size of the cluster, asked for once a second, since workers come and go."""

    @lru_cache(maxsize=1)
    def count(second: int) -> int:
        try:
            threads: int = sum(client.nthreads().values())
        except OSError as error:
            raise WorkerLost("the Dask scheduler was lost; start it again, and resume") from error
        if not threads:
            warnings.warn("the Dask cluster has no worker; waiting for one", RunWarning, stacklevel=1)
        return max(threads, 1)

    return lambda: count(int(time.monotonic()))
