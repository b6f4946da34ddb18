"""A command's `Report`, and its delivery: the files, then standard output. Notes go to standard error."""

import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from pathlib import Path
from typing import Any, TextIO, cast

from exactpma import io, present
from exactpma.cli.options import DESTINATIONS
from exactpma.runtime.atomic import file_id, guarding_inputs, is_stream, require_writable, write_text
from exactpma.runtime.budget import BudgetSpent
from exactpma.runtime.errors import ExactPMAError, InputError, RunError
from exactpma.runtime.libraries import nx

_CERTIFICATE = re.compile(rb'\s*\{\s*"format":\s*"exactpma-certificate"')


class Status(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130
    PIPE_CLOSED = 141


@dataclass(frozen=True)
class Report:
    """One answer in each of its forms. The forms are functions, so only those asked for cost anything."""

    text: Callable[[], Iterable[str]]
    """Lines for a person: the answer first, then the reason."""
    data: Callable[[], dict[str, Any]]
    """The JSON object. Fractions, surds and kernels become strings; iterators are streamed."""
    status: Status = Status.DONE
    save: Callable[[str], None] | None = None
    """Writes the file for `-o`."""
    certificate: Callable[[], dict[str, Any] | None] | None = None
    """The document for `--certificate`, or None when this answer has none."""
    latex: Callable[[], str] | None = None
    plot: Callable[[str], None] | None = None
    page: Callable[[str], None] | None = None
    """Writes the web page for `--report`."""


def save_edges(edges: Iterable[Sequence[int]], names: Sequence[str], path: str) -> None:
    """Write a graph whose edges are pairs of indices into `names`."""
    graph = nx.empty_graph(names)
    graph.add_edges_from((names[i], names[j]) for i, j in edges)
    io.write_graph(graph, path)


def tell(message: str) -> None:
    """A line on standard error. If that is closed or full, the answer and the exit status still stand."""
    try:
        if sys.stderr:
            print(message, file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


@contextmanager
def printing() -> Iterator[None]:
    """Flush standard output after the block, and turn a failure to write into a message."""
    try:
        yield
        sys.stdout.flush()
    except TimeoutError:
        raise
    except OSError as error:
        _discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(
            f"cannot write to standard output: {error.strerror}; it is incomplete, so send it elsewhere"
        ) from error


def _discard(stream: TextIO) -> None:
    """Else Python tries the buffered text again as it exits, and changes the exit status."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def destinations(args: Namespace) -> dict[str, str]:
    """The path that each output flag was given."""
    return {f"--{name}": path for name in DESTINATIONS if (path := getattr(args, name, None))}


def check_destinations(args: Namespace) -> None:
    """Refuse, before the work and not after it, an output that cannot be written or would destroy a file."""
    folders = [getattr(args, "checkpoint", None), *(getattr(args, "merge", None) or ())]
    checkpoints = [Path(os.path.realpath(folder)) for folder in folders if folder]
    taken = {file_id(1): "standard output", file_id(2): "standard error"}
    for flag, path in destinations(args).items():
        if os.path.isdir(path):
            raise InputError(f"{flag} {path} is a folder; give a file name")
        target = Path(os.path.realpath(path))
        if not os.path.isdir(target.parent):
            raise InputError(f"{flag} {path}: the folder does not exist; create it first")
        require_writable(path)
        if is_stream(path):
            continue
        # Python may import a module without opening its source, so `guarding_inputs` would not hear of it.
        if target.suffix == ".py" and target.exists():
            raise InputError(
                f"{flag} {path} would replace a Python file, which may be an input; give another name"
            )
        for folder in checkpoints:
            is_piece = target.is_relative_to(folder) and target.match("piece-*.json")
            if is_piece or folder.is_relative_to(target):
                raise InputError(f"{flag} {path} belongs to a checkpoint; give another name")
        key = file_id(path) or os.path.normcase(target)
        if key in taken:
            raise InputError(f"{flag} {path} is the same file as {taken[key]}; give each output its own")
        taken[key] = f"{flag} {path}"
    for flag, path in destinations(args).items():
        _check_format(flag, path, args)


def _check_format(flag: str, path: str, args: Namespace) -> None:
    if flag == "--plot":
        present.canvas.check_destination(path)
    elif flag == "--report":
        if not path.lower().endswith((".html", ".htm")):
            raise InputError(f"--report {path} is written as a web page; end the name with .html")
    else:
        from exactpma.io.writers import output_suffix

        output_suffix(path, graph=flag == "--output" and getattr(args, "writes_graph", False))
        if flag == "--certificate" and path.lower().endswith(".gz"):
            raise InputError(f"--certificate {path} is written as plain JSON; end the name with .json")


class Delivery:
    """Made before the work starts, so that it can tell an earlier run's certificate from this one's."""

    def __init__(self, args: Namespace) -> None:
        self._args = args
        self._certificate: str | None = getattr(args, "certificate", None)
        self._earlier = self._certificate and _identity(self._certificate)

    def run_command(self) -> Report:
        with guarding_inputs(destinations(self._args)):
            return cast(Report, self._args.run(self._args))

    def answer(self, report: Report) -> None:
        """Write the files, then print the answer, even if a file has failed."""
        args = self._args
        writers = {
            "--output": report.save,
            "--certificate": lambda path: self._write_certificate(report, path),
            "--plot": report.plot,
            "--report": report.page,
        }
        failures: list[str] = []
        for flag, path in destinations(args).items():
            try:
                if write := writers[flag]:
                    write(path)
                else:
                    action = "draw" if flag == "--plot" else f"write to {path}"
                    tell(f"note: this answer leaves nothing to {action}")
            except BudgetSpent:
                raise
            except ExactPMAError as error:
                failures.append(str(error))
                if flag == "--output":
                    args.output = None  # some commands print only what they have not saved
        try:
            self._print(report)
        except InputError as error:
            failures.append(str(error))
        if failures:
            raise RunError("\nexactpma: ".join(failures))

    def _write_certificate(self, report: Report, path: str) -> None:
        from exactpma.io.writers import json_pieces

        if report.certificate and (document := report.certificate()):
            write_text(path, "".join(json_pieces(document)) + "\n")
        else:
            self._no_certificate(path)

    def _print(self, report: Report) -> None:
        args = self._args
        with printing():
            if getattr(args, "json", False):
                from exactpma.io.writers import json_document

                sys.stdout.writelines(json_document(args.command, report.data()))
            elif getattr(args, "latex", False) and report.latex:
                print(report.latex())
            else:
                sys.stdout.writelines(f"{line}\n" for line in report.text())

    def undecided(self, reason: str) -> None:
        if self._certificate and self._earlier and self._earlier == _identity(self._certificate):
            self._no_certificate(self._certificate)
        with printing():
            if getattr(self._args, "json", False):
                print(json.dumps({"status": "undecided", "reason": reason}))
            else:
                print(f"undecided: {reason}")

    def _no_certificate(self, path: str) -> None:
        note = "note: this answer has no certificate"
        if self._earlier and self._earlier == _identity(path):
            aside = _set_aside(path)
            note += f"; the earlier one is now {aside}" if aside else f"; {path} is not from this run"
        tell(note)


def _identity(path: str) -> tuple[int, int] | None:
    """What changes when a file is written again."""
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_mtime_ns


def _set_aside(path: str) -> str | None:
    """Rename a certificate to an unused name, and return that. Any other file stays as it is."""
    with suppress(OSError):
        with open(path, "rb") as file:
            if not _CERTIFICATE.match(file.read(200)):
                return None
        names = (f"{path}.old{number or ''}" for number in count())
        aside = next(name for name in names if not os.path.lexists(name))
        os.rename(path, aside)
        return aside
    return None
