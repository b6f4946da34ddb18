"""Run compiled work, which releases the GIL, on several cores."""

import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends. Every call that starts a thread or touches a future needs this.

    Python raises `KeyboardInterrupt` even between taking a lock and noting that it must be released. A thread
    that needs that lock then waits for ever, and the process, which waits for its threads, never ends.
    """
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield  # only the main thread is interrupted, and a handler from outside Python cannot be put back
        return
    received: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def in_threads(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int
) -> Generator[Result, None, None]:
    """The results in the order of the tasks. Few run ahead, and closing the generator drops the rest."""
    if workers == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()

    @interrupt_deferred()
    def oldest_result() -> Result:
        return pending.popleft().result()

    try:
        for task in tasks:
            with interrupt_deferred():
                pending.append(pool.submit(work, task))
            if len(pending) > 4 * workers:
                yield oldest_result()
        while pending:
            yield oldest_result()
    finally:
        with interrupt_deferred():
            pool.shutdown(cancel_futures=True)


def share_out(
    work: Callable[[Task], None], tasks: Iterable[Task], workers: int, between: Callable[[], None]
) -> None:
    """Do all tasks in any order. The caller is one of the workers, and calls `between` after each of its own.

    Nothing is handed from thread to thread, which matters when the whole job takes milliseconds.
    """
    remaining, lock = iter(tasks), threading.Lock()
    errors: list[BaseException] = []

    def drain(after: Callable[[], None]) -> None:
        try:
            while not errors:
                with lock:
                    task = next(remaining, None)
                if task is None:
                    return
                work(task)
                after()
        except BaseException as error:
            errors.append(error)

    helpers = [threading.Thread(target=drain, args=[lambda: None]) for _ in range(workers - 1)]
    try:
        with interrupt_deferred():
            for helper in helpers:
                helper.start()
        drain(between)
    except BaseException as error:
        errors.append(error)  # which stops the helpers
        raise
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
