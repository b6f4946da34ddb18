"""A time limit on a whole command, which nothing in the work can delay.

FLINT holds the GIL and defers signals, so no thread or handler in a process can end it in good order. The
work therefore runs in a child process, which its supervisor kills, with every program that it started. In
case the supervisor is killed first, the child and its workers also carry a timer of their own.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import IO, BinaryIO, NoReturn

from exactpma.runtime.children import (
    LONGEST_WAIT,
    end_after,
    end_with_parent,
    kill_with_descendants,
    start_child,
)
from exactpma.runtime.errors import RunError

_END = "EXACTPMA_END"  # on the monotonic clock, which all processes of a machine share
_CHUNK = 1 << 16
_CLOCK_TICK = 0.05
# The child's own timer, a kill on Windows and a failed start all give status 1, which must not pass for "no".
_CUT_SHORT, _TRUE_ONE = 1, 101


def supervise(entry: Callable[..., None], arguments: Sequence[str], end: float, *, whole: bool) -> int | None:
    """Call `entry` in a child. It must begin with `follow_supervisor` and end in `leave`.

    Returns its exit status, which is negative if it crashed, or None if it was killed at `end`. Its output is
    passed on in whole lines, so that no number is cut short. With `whole`, it goes to a file, and is passed
    on only if the child ends by itself.
    """
    environment = os.environ | {_END: repr(end)}
    if sys.stdout.isatty():
        environment["PYTHONUNBUFFERED"] = "1"
    with ExitStack() as stack:
        held = stack.enter_context(_temporary_file()) if whole else None
        reading, writing = os.pipe()
        stack.callback(os.close, reading)
        # Descriptors stay open for the shell's <(...).
        child = start_child(entry, arguments, stdout=held or writing, env=environment, close_fds=False)

        def kill() -> None:
            if child.poll() is None:
                kill_with_descendants(child.pid)

        stack.enter_context(child)
        stack.callback(kill)
        if (seconds := end - time.monotonic()) <= LONGEST_WAIT:
            timer = threading.Timer(seconds, kill)
            timer.start()
            stack.callback(timer.cancel)
        _pass_on_signals(child)
        rest = _pass_on_lines(reading, sys.stdout.buffer, _mark_the_end(child, writing))
        status = child.wait()
        if status < 0 or status == _CUT_SHORT:
            return None if time.monotonic() >= end - _CLOCK_TICK else -abs(status)
        sys.stdout.buffer.write(rest)
        if held:
            held.seek(0)
            shutil.copyfileobj(held, sys.stdout.buffer)
        return 1 if status == _TRUE_ONE else status


def _temporary_file() -> IO[bytes]:
    try:
        return tempfile.TemporaryFile()
    except OSError:
        raise RunError("no temporary folder can be written; set TMPDIR to one that can") from None


def _mark_the_end(child: "subprocess.Popen[bytes]", pipe: int) -> bytes:
    """Write a mark to the pipe when the child ends, and return the mark.

    Waiting for the pipe to close would not do, since a program that a claim started may keep it open.
    """
    mark = secrets.token_hex().encode() + b"\n"

    def wait() -> None:
        child.wait()
        with suppress(OSError), open(pipe, "wb") as file:
            file.write(mark)

    threading.Thread(target=wait, daemon=True).start()
    return mark


def _pass_on_lines(pipe: int, target: BinaryIO, mark: bytes) -> bytearray:
    """Copy whole lines until the mark comes, and return the unfinished line before it."""
    rest, ended = bytearray(), bytearray()
    while not ended:
        chunk = os.read(pipe, _CHUNK)
        rest += chunk
        if b"\n" in chunk:
            text, ended, _ = rest.partition(mark)
            lines, newline, rest = text.rpartition(b"\n")
            target.write(lines + newline)
            target.flush()
    return rest


def _pass_on_signals(child: "subprocess.Popen[bytes]") -> None:
    """Ctrl-C lets the child save its work. A second one, or a request to terminate, kills it."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if sys.platform != "win32":  # there, the console has told the child already
            child.send_signal(signal.SIGINT)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def follow_supervisor(supervisor: int) -> None:
    """For the child: end when the supervisor does, and take Ctrl-C once, though both sides may send it."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, lambda *_: None)
        raise KeyboardInterrupt

    end_with_parent(supervisor)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    end_on_time()


def leave(status: int) -> NoReturn:
    """For the child: end at once, since a slow farewell could be killed after the answer was given."""
    kill_with_descendants(os.getpid(), spare_it=True)
    os._exit(_TRUE_ONE if status == 1 else status)


def end_on_time() -> None:
    """Under a supervisor, end this process just after the limit."""
    if end := os.environ.get(_END):
        end_after(float(end) + 0.2 - time.monotonic())
