"""Which files a piece of work reads as it runs, so that a checkpoint can tell when one has changed."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

PACKAGE = str(Path(__file__).parents[1]) + os.sep
LIBRARIES = (PACKAGE, *map(sysconfig.get_path, ("stdlib", "purelib")))
UNKNOWN = "unknown"
"""In place of the digest of a source whose content cannot be known."""

_NOT_DATA = (*LIBRARIES, "/proc/", "/sys/", os.devnull)
_CODE = (".py", ".pyc", ".nbi", ".nbc")
_OUTSIDE = {
    "subprocess.Popen": "another program",
    "os.system": "another program",
    "socket.connect": "a server",
}
_EVENTS = frozenset({"open", "sqlite3.connect", *_OUTSIDE})
_read: ContextVar[dict[str, str] | None] = ContextVar("read", default=None)
_watcher: ContextVar[FrameType | None] = ContextVar("watcher", default=None)


@contextmanager
def watching() -> Iterator[dict[str, str]]:
    """Yield the digest of each file that this thread opens to read, by its path as it was given."""
    _install()
    read: dict[str, str] = {}
    token, watcher = _read.set(read), _watcher.set(sys._getframe(2))  # the frame of the `with`
    try:
        yield read
    finally:
        _read.reset(token)
        _watcher.reset(watcher)


def file_digest(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return UNKNOWN if os.path.exists(path) and not os.path.isdir(path) else "no file"
        status = os.stat(path)
        return _content(os.path.abspath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return UNKNOWN


@lru_cache(maxsize=1024)
def _content(path: str, *stamp: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _install() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (read := _read.get()) is None:
        return
    if event in _OUTSIDE:
        if any(not file.startswith((*LIBRARIES, "<frozen ")) for file in _callers()):
            read[_OUTSIDE[event]] = UNKNOWN
        return
    if isinstance(arguments[0], int) or (
        event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
    ):
        return
    path = os.fsdecode(arguments[0])
    is_code = path.endswith(_CODE) or path in sys.path
    if path not in read and not path.startswith(_NOT_DATA) and not is_code and _callers():
        token = _read.set(None)
        try:
            read[path] = file_digest(path)
        finally:
            _read.reset(token)


def _callers() -> list[str]:
    """The files of the code that is running inside the watch; none while a module is being imported."""
    frame: FrameType | None = sys._getframe(1)
    files = []
    while frame and frame is not _watcher.get():
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    return [] if any(file.startswith("<frozen importlib") for file in files) else files
