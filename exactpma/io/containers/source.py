"""Open a path, or `-` for standard input, and hold what the user has said about the file."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import PurePath
from typing import BinaryIO, Literal, TypedDict, cast

from exactpma.runtime.arguments import one_of
from exactpma.runtime.atomic import FilePath, refuse_if_output
from exactpma.runtime.errors import InputError, InputWarning, LimitError, option, warn
from exactpma.runtime.limits import require_memory

MAX_FILE_BYTES = 1 << 30
MAX_LINE_CHARACTERS = 1 << 22
MAX_NESTING = 32
CHUNK_CHARACTERS = 1 << 17
_MEMORY_PER_BYTE = 25  # a short cell becomes a Python string and then a Fraction
_MARKDOWN_FENCE = re.compile(r"^```\w*+ *+$", re.MULTILINE)


class ReadOptions(TypedDict, total=False):
    """The keyword arguments of every reader. Each is the command-line option of the same name."""

    encoding: str | None
    delimiter: str | None
    decimal: Literal["point", "comma"] | None
    header: bool | None
    row_names: bool | None
    skip: int | None
    select: str | None
    max_denominator: int | None
    as_written: bool | None
    layout: str | None
    field: int | None
    comments: bool | None
    blank_lines: Literal["skip", "empty"] | None


def chosen_layout(options: ReadOptions, *known: str) -> str | None:
    if (layout := options.get("layout")) not in (None, *known):
        raise InputError(f"{option('layout', layout)} does not apply here; give one of {', '.join(known)}")
    return layout


def either(keyword: str, values: Sequence[object] = (True, False)) -> str:
    """The values of an option that settle a doubt, such as `--header or --no-header`."""
    return " or ".join(option(keyword, value) for value in values)


def note(message: str) -> None:
    """Say how a file was read. Where the reading could be wrong, raise `InputError` instead."""
    warn(message, InputWarning)


@dataclass(frozen=True)
class Source:
    """An open file. `start` is a look at its first bytes, which tell its format."""

    suffix: str
    start: bytes
    file: BinaryIO
    options: ReadOptions

    def data(self) -> bytes:
        data = self.file.read(MAX_FILE_BYTES + 1)
        require_size(len(data))
        return data

    @property
    def skipped_lines(self) -> int:
        return self.options.get("skip") or 0

    def text(self) -> str:
        """The whole text, with the lines that `skip` passes over left blank, so that line numbers hold."""
        text = joined(self.chunks())
        text = text and "\n" * self.skipped_lines + text
        return _MARKDOWN_FENCE.sub("", text) if "```" in text else text

    def chunks(self) -> Iterator[str]:
        """The text below the skipped lines, a part at a time, with a line feed for every line end."""
        encoding = self.options.get("encoding") or "utf-8-sig"
        try:
            stream = io.TextIOWrapper(self.file, encoding, newline="")
        except LookupError:
            raise InputError(f"{option('encoding', encoding)} is unknown; try cp1252 or utf-16") from None
        to_skip = self.skipped_lines
        try:
            while chunk := stream.read(CHUNK_CHARACTERS):
                if "\0" in chunk:
                    raise InputError(
                        f"this is not plain text (it holds NUL characters); {_name_the_encoding()}"
                    )
                if "\r" in chunk:
                    for _ in range(CHUNK_CHARACTERS):  # never cut a line end in two
                        if not chunk.endswith("\r") or not (more := stream.read(1)):
                            break
                        chunk += more
                    # Python's csv module ends its lines with CR CR LF on Windows.
                    chunk = chunk.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
                *skipped, chunk = chunk.split("\n", min(to_skip, len(chunk)))
                to_skip -= len(skipped)
                if chunk and not to_skip:
                    yield chunk
        finally:
            if not self.file.closed:
                stream.detach()  # standard input stays open


@contextmanager
def opened(path: FilePath, options: ReadOptions) -> Iterator[Source]:
    """Open a file for a reader. Every refusal raised inside the block gains the file's name."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    one_of("decimal", options.get("decimal") or "point", ("point", "comma"))
    one_of("blank_lines", options.get("blank_lines") or "empty", ("skip", "empty"))
    if path == "-":
        refuse_if_output(0)
    with about(path):
        try:
            with nullcontext(sys.stdin.buffer) if path == "-" else open(os.fspath(path), "rb") as file:
                stream, suffix = cast(io.BufferedReader, file), suffix_of(path)
                if stream.peek(2).startswith(b"\x1f\x8b"):
                    stream = io.BufferedReader(gzip.GzipFile(fileobj=file))
                    suffix = suffix_of(PurePath(path).stem)
                yield Source(suffix, stream.peek(32), stream, options)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("this is not a sound gzip file; compress it again") from None
        except UnicodeError:
            raise InputError(
                f"this is not {options.get('encoding') or 'UTF-8'} text; {_name_the_encoding()}"
            ) from None
        except TimeoutError:
            raise
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror or error}); check the path") from None


@contextmanager
def about(path: FilePath) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{label_of(path)}: {error}") from None


def label_of(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def suffix_of(path: FilePath) -> str:
    return PurePath(path).suffix.lower()


def joined(chunks: Iterable[str]) -> str:
    kept, size = [], 0
    for chunk in chunks:
        kept.append(chunk)
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            break
    require_size(size)
    return "".join(kept)


def whole_lines(chunks: Iterable[str]) -> Iterator[str]:
    """The text in pieces that each end in a line feed."""
    text = ""
    for chunk in chunks:
        finished, line_feed, text = text.rpartition("\n")
        if line_feed:
            yield finished + line_feed
        if len(text) > MAX_LINE_CHARACTERS:
            raise LimitError(f"a line is past the limit of {MAX_LINE_CHARACTERS:,} characters; split it")
        text += chunk
    if text:
        yield text.removesuffix("\n") + "\n"


def _name_the_encoding() -> str:
    return f"save it as UTF-8, or name its encoding, such as {either('encoding', ('cp1252', 'utf-16'))}"


def require_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"the file is past the limit of {MAX_FILE_BYTES >> 30} GiB; use a part of it")
    require_memory(size * _MEMORY_PER_BYTE, "reading this file", "use a part of it")


def too_deep() -> LimitError:
    return LimitError(f"brackets are nested past the limit of {MAX_NESTING} levels; a matrix needs 2")
