"""A path, or `-` for standard input, as bytes and as text."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import PurePath
from typing import BinaryIO, TextIO, cast

from exactpma.io.options import ReadOptions
from exactpma.runtime.atomic import FilePath as FilePath, refuse_if_output
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import require_memory

MAX_FILE_BYTES = 1 << 30
MAX_NESTING = 32
_MEMORY_PER_BYTE = 25  # a short cell becomes a Python string and then a Fraction
_MARKDOWN_FENCE = re.compile(r"^```\w*+ *+$", re.MULTILINE)
_NOT_TEXT = "save it as UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16"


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

    def text(self) -> str:
        """The whole text, with the lines that `skip` passes over left blank, so that line numbers hold."""
        with self.stream() as stream:
            text = "\n" * self.skip_lines(stream) + rest_of(stream)
        return _MARKDOWN_FENCE.sub("", text) if "```" in text else text

    @contextmanager
    def stream(self) -> Iterator[TextIO]:
        encoding = self.options.get("encoding") or "utf-8-sig"
        try:
            stream = io.TextIOWrapper(self.file, encoding)
        except LookupError:
            raise InputError(f"--encoding {quoted(encoding)} is unknown; try cp1252 or utf-16") from None
        try:
            yield stream
        finally:
            stream.detach()  # standard input stays open

    def skip_lines(self, stream: TextIO) -> int:
        return sum(1 for _ in zip(range(self.options.get("skip") or 0), stream, strict=False))


@contextmanager
def opened(path: FilePath, options: ReadOptions) -> Iterator[Source]:
    """Open a file for a reader. Every refusal raised inside the block gains the file's name."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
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
            raise InputError(f"this is not {options.get('encoding') or 'UTF-8'} text; {_NOT_TEXT}") from None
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


def rest_of(stream: TextIO) -> str:
    text = stream.read(MAX_FILE_BYTES + 1)
    require_size(len(text))
    return without_nul(text)


def without_nul(text: str) -> str:
    if "\0" in text:
        raise InputError(f"this is not plain text (it holds NUL characters); {_NOT_TEXT}")
    return text


def require_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"the file is past the limit of {MAX_FILE_BYTES >> 30} GiB; use a part of it")
    require_memory(size * _MEMORY_PER_BYTE, "reading this file", "use a part of it")


def too_deep() -> LimitError:
    return LimitError(f"brackets are nested past the limit of {MAX_NESTING} levels; a matrix needs 2")
