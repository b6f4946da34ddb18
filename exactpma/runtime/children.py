"""Start one of our functions in a fresh Python process, and make sure that the process ends.

A child is for work that could crash the interpreter, or that ignores its clock. Unlike `multiprocessing`, it
does not run the caller's script again, so the script needs no `__main__` guard.
"""

import faulthandler
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from exactpma.runtime.budget import BudgetSpent
from exactpma.runtime.errors import RunError

Result = TypeVar("Result")

_BOOT = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {0} import {1}; {1}(*sys.argv[2:])"
# The system's timers count milliseconds in 32 bits, which is 24 days. A longer wait is taken as no limit.
LONGEST_WAIT = 2_000_000.0


def start_child(
    function: Callable[..., object], arguments: Sequence[str] = (), **popen: Any
) -> "subprocess.Popen[bytes]":
    """Call a top-level function, with strings as arguments, in a child that has our `sys.path`."""
    boot = _BOOT.format(function.__module__, function.__name__)
    path = json.dumps([str(folder) for folder in sys.path])
    try:
        return subprocess.Popen([sys.executable, "-P", "-c", boot, path, *arguments], **popen)
    except OSError as error:
        raise RunError(f"cannot start a process: {error.strerror}; free some memory or processes") from None


def call_in_child(
    function: Callable[..., Result], *arguments: object, what: str, seconds: float | None = None
) -> Result:
    """`function(*arguments)`, computed in a child. The function, its arguments and its result must pickle.

    Raises whatever the function raises; `BudgetSpent` after `seconds`; and `RunError`, which names `what`, if
    the child dies.
    """
    if seconds is not None and seconds > LONGEST_WAIT:
        seconds = None
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with start_child(_answer_one_call, [str(os.getpid()), json.dumps(seconds)], **pipes) as child:
        try:
            answer, complaints = child.communicate(pickle.dumps((function, arguments)), seconds)
        except subprocess.TimeoutExpired:
            raise BudgetSpent("the time budget ran out") from None
        finally:
            child.kill()
    if child.returncode != 0 or not answer:
        raise RunError(f"{what} crashed ({_cause_of_death(child.returncode, complaints)})")
    succeeded, value = pickle.loads(answer)
    if not succeeded:
        raise value
    result: Result = value
    return result


def _answer_one_call(parent: str, limit: str) -> None:
    end_with_parent(int(parent))
    if (seconds := json.loads(limit)) is not None:
        end_after(seconds + 1)
    with open(private_output(), "wb") as answers:
        function, arguments = pickle.load(sys.stdin.buffer)
        answer: tuple[bool, object]
        try:
            answer = True, function(*arguments)
        except Exception as error:
            answer = False, error
        pickle.dump(answer, answers)
    os._exit(0)


def _cause_of_death(status: int, complaints: bytes) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    last_line = complaints.decode(errors="replace").strip().rpartition("\n")[2]
    return last_line or f"exit status {status}"


def private_output() -> int:
    """For a child: a descriptor of its standard output that nothing else writes to or inherits.

    What libraries and other programs print goes to standard error from now on.
    """
    private = os.dup(1)
    os.dup2(2, 1)
    return private


def end_with_parent(parent: int) -> None:
    """For a child: end, with all that it started, when the parent does, even if the parent was killed."""

    def watch() -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        kill_with_descendants(os.getpid())

    # Most children are done before the first look, and so never pay for the import.
    watcher = threading.Timer(0.2, watch)
    watcher.daemon = True
    watcher.start()


def end_after(seconds: float) -> None:
    """End this process with status 1 after so long. This timer needs no GIL, so FLINT cannot delay it."""
    if seconds <= LONGEST_WAIT:
        silence = os.open(os.devnull, os.O_WRONLY)
        faulthandler.dump_traceback_later(max(seconds, 0.001), exit=True, file=silence)


def kill_with_descendants(pid: int, *, spare_it: bool = False) -> None:
    """Kill a process and every program that it started; with `spare_it`, only those programs."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        descendants = process.children(recursive=True)
        # A parent that outlived its children would report their deaths, so it goes first if it can.
        doomed = [*descendants, process] if pid == os.getpid() else [process, *descendants]
        for each in descendants if spare_it else doomed:
            with suppress(psutil.Error):
                each.kill()
