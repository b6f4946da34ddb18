"""Write a command's answer: its files, then standard output. Notes go to standard error."""

import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TextIO

from exactpma.cli.arguments import DESTINATIONS
from exactpma.cli.report import Report
from exactpma.runtime.atomic import write_text
from exactpma.runtime.errors import InputError

FORMAT_VERSION = 1
_CERTIFICATE = re.compile(rb'\s*\{\s*"format":\s*"exactpma-certificate"')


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


def check_destinations(args: Namespace) -> None:
    """Refuse an unwritable destination before the work, not after it."""
    for option in DESTINATIONS:
        if path := getattr(args, option, None):
            if Path(path).is_dir():
                raise InputError(f"--{option} {path} is a folder; give a file name")
            if not Path(path).resolve().parent.is_dir():
                raise InputError(f"--{option} {path}: the folder does not exist; create it first")
    if path := getattr(args, "plot", None):
        from exactpma.present.canvas import check_destination

        check_destination(path)


class Delivery:
    """Made before the work starts, so that it can tell an earlier run's certificate from this one's."""

    def __init__(self, args: Namespace) -> None:
        self._args = args
        self._certificate: str | None = getattr(args, "certificate", None)
        self._earlier = self._certificate and _identity(self._certificate)

    def answer(self, report: Report) -> None:
        from exactpma.linalg.jsontext import json_pieces, json_text

        args = self._args
        if path := getattr(args, "output", None):
            report.save(path) if report.save else tell(f"note: this answer leaves nothing to write to {path}")
        if path := self._certificate:
            document = report.certificate() if report.certificate else None
            write_text(path, json_text(document)) if document else self._no_certificate(path)
        if path := getattr(args, "plot", None):
            report.plot(path) if report.plot else tell("note: this answer leaves nothing to draw")

        with printing():
            if getattr(args, "json", False):
                header = {"format": f"exactpma-{args.command}", "version": FORMAT_VERSION}
                sys.stdout.writelines(json_pieces(header | report.data()))
                print()
            elif getattr(args, "latex", False) and report.latex:
                print(report.latex())
            else:
                sys.stdout.writelines(f"{line}\n" for line in report.text())

    def undecided(self, reason: str) -> None:
        if self._certificate and self._earlier and self._earlier == _identity(self._certificate):
            self._no_certificate(self._certificate)
        as_json = getattr(self._args, "json", False)
        with printing():
            print(
                json.dumps({"status": "undecided", "reason": reason}) if as_json else f"undecided: {reason}"
            )

    def _no_certificate(self, path: str) -> None:
        note = "note: this answer has no certificate"
        if self._earlier and self._earlier == _identity(path):
            aside = _set_aside(path)
            note += f"; the earlier one is now {aside}" if aside else f"; {path} is not from this run"
        tell(note)


def _identity(path: str) -> tuple[int, int] | None:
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
