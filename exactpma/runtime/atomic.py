"""Writing files safely: each appears whole or not at all, and none replaces a file that the work has read."""

import errno
import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from exactpma.runtime.errors import InputError, RunError

FilePath: TypeAlias = str | os.PathLike[str]

# Child processes learn both from the environment.
_DRAFT_PREFIX = "EXACTPMA_DRAFTS"
_GUARDED_OUTPUTS = "EXACTPMA_OUTPUTS"

_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}
_FAULTS_OF_THE_MACHINE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextmanager
def atomic_file(path: FilePath) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` only when the block ends without an error."""
    with _explaining_failure(path):
        if is_stream(path):  # renaming a draft over a device would destroy the device
            descriptor = _STANDARD_STREAMS.get(os.fspath(path))
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        with _draft_beside(target) as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_text(path: FilePath, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode())


def require_writable(path: FilePath) -> None:
    """Raise now what `atomic_file` would raise on opening this path."""
    with _explaining_failure(path):
        if not is_stream(path):
            with _draft_beside(Path(os.path.realpath(path))):
                pass


def is_stream(path: FilePath) -> bool:
    """Whether the path is a device or a pipe, so that writing to it replaces nothing."""
    return os.fspath(path) in _STANDARD_STREAMS or Path(path).is_char_device() or Path(path).is_fifo()


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    if target.exists() and not os.access(target, os.W_OK):  # a rename would ignore the protection
        raise PermissionError(errno.EACCES, "the file is read-only")
    draft = target.parent / f".{os.environ.get(_DRAFT_PREFIX, '')}{uuid.uuid4().hex}.part"
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explaining_failure(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, BrokenPipeError):
        raise
    except OSError as error:
        kind = RunError if error.errno in _FAULTS_OF_THE_MACHINE else InputError
        raise kind(f"cannot write {path}: {error.strerror}; choose another place") from error


@contextmanager
def removing_drafts(folders: Iterable[Path]) -> Iterator[None]:
    """Afterwards, remove the drafts that killed children left in these folders, and nobody else's."""
    prefix = os.environ[_DRAFT_PREFIX] = uuid.uuid4().hex
    try:
        yield
    finally:
        for folder in folders:
            with suppress(OSError):
                for draft in folder.glob(f".{prefix}*.part"):
                    draft.unlink()


def file_id(file: FilePath | int) -> str | None:
    """What all the names and links of one regular file have in common; None if there is no such file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return f"{status.st_dev}:{status.st_ino}" if os.path.isfile(file) else None


_guarded: dict[str, str] = json.loads(os.environ.get(_GUARDED_OUTPUTS, "{}"))
"""The option that names each output which exists already, by the file's id."""
_refusals: list[InputError] = []


@contextmanager
def guarding_inputs(outputs: Mapping[str, str]) -> Iterator[None]:
    """Refuse, in this process and its workers, to read a file that one of these options is to write.

    A claim may read any file, so no list of a command's inputs would be complete. Python's audit hook
    reports each file as it is opened.
    """
    _guarded.update({key: f"{flag} {path}" for flag, path in outputs.items() if (key := file_id(path))})
    if _guarded:
        os.environ[_GUARDED_OUTPUTS] = json.dumps(_guarded)
        _start_listening()
    try:
        yield
    finally:
        os.environ.pop(_GUARDED_OUTPUTS, None)
        _guarded.clear()
        if _refusals:  # the user's code may have caught it
            refusal = _refusals[0]
            _refusals.clear()
            raise refusal from None


def refuse_if_output(file: FilePath | int) -> None:
    """Called for each file that is about to be read."""
    if output := _guarded.get(file_id(file) or ""):
        _refusals.append(
            InputError(f"{output} would replace a file that this command reads; give another name")
        )
        raise _refusals[-1]


@cache
def _start_listening() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if _guarded and event in ("open", "sqlite3.connect"):
        only_writes = event == "open" and arguments[2] & os.O_WRONLY
        if not only_writes:
            refuse_if_output(arguments[0])


if _guarded:  # this is a worker of a command that guards its inputs
    _start_listening()
