"""Turn lines of items into codes, a large piece of the file at a time."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from exactpma.io.basket_bits import END, NOTHING, BasketBits
from exactpma.io.cells import PADDING, unguard
from exactpma.io.delimited import (
    HASHTAG,
    QUOTED,
    chosen_delimiter,
    comment_pattern,
    split_line,
    unclosed_quote,
)
from exactpma.io.grid import Grid
from exactpma.io.layout import EVIDENCE_ROWS
from exactpma.io.numbering import whole_name
from exactpma.io.options import ReadOptions
from exactpma.io.short_cells import ShortCells
from exactpma.runtime.errors import InputError, LimitError

MAX_LINE_CHARACTERS = 1 << 22

_NUMBERS_ONLY = re.compile(r"[0-9., \t;\n]*+")
# With the line feed before it. A spreadsheet writes a blank row as its separators alone.
_BLANK_LINE = re.compile(r'\n[ \t,;|]*+(?:""[ \t,;|]*+)*+(?=\n)')
_SEPARATORS = "|,;\t"
_LINE_END = "\0"  # no text holds it, so it can stand among the items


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


def _has_markup(piece: str) -> bool:
    """Whether there may be quotes or comments, which need a slower pass, line by line."""
    return any(mark in piece for mark in '"#%`')


class LineReader(dict[str, int]):
    """The code of each spelling met so far, so that a cell costs one look-up and is cleaned only once."""

    def __init__(self, bits: BasketBits, options: ReadOptions, first_line: int) -> None:
        super().__init__({_LINE_END: END})
        self._bits, self._line = bits, first_line
        self._row_names = bool(options.get("row_names"))
        self._delimiter = chosen_delimiter(options)
        self._settled = self._delimiter is not None
        self._met_spaces = False
        self._is_comment = comment_pattern(options).match
        self._blank_lines = options.get("blank_lines")
        self.first_hashtag: tuple[str, int] | None = None
        """The first comment like `#tea`, with its line number."""
        self._short_cells = ShortCells(self.__getitem__)

    def __missing__(self, cell: str) -> int:
        name = cell.strip()
        code = self[cell] = NOTHING if name in PADDING else self._bits.code(whole_name(unguard(name)))
        return code

    def sample(self, piece: str) -> Grid:
        """The first lines that hold anything, for the layout step."""
        delimiter = self._delimiter_of(piece)
        numbered = enumerate(piece.split("\n", EVIDENCE_ROWS)[:-1], self._line)
        rows = {n: split_line(line, delimiter, n) for n, line in numbered if not self._is_comment(line)}
        if not self._settled:  # between numbers, spaces part items too
            rows |= {
                n: " ".join(row).split()
                for n, row in rows.items()
                if all(row) and _NUMBERS_ONLY.fullmatch("".join(row))
            }
        lines = [n for n, row in rows.items() if any(row)]
        return Grid([rows[n] for n in lines], lines, delimiter)

    def add(self, piece: str) -> None:
        delimiter = self._delimiter_of(piece)
        if self._blank_lines is None:
            self._bits.blank_lines += len(_BLANK_LINE.findall("\n" + piece))
        if self._row_names or _has_markup(piece):
            codes = self._codes(list(self._careful_cells(piece, delimiter)))
        else:
            lines = _BLANK_LINE.sub("", "\n" + piece)[1:] if self._blank_lines == "skip" else piece
            if delimiter != " " and " " in lines and not self._settled and _NUMBERS_ONLY.fullmatch(lines):
                lines, delimiter = lines.replace(delimiter, " "), " "
            codes = self._plain_codes(lines, delimiter)
        self._bits.add(codes)
        self._line += piece.count("\n")

    def _plain_codes(self, piece: str, delimiter: str) -> NDArray[np.int16]:
        if (codes := self._short_cells.codes(piece, delimiter)) is not None:
            return codes
        if delimiter == " ":
            return self._codes(piece.replace("\n", f" {_LINE_END} ").split())
        return self._codes(piece.replace("\n", delimiter + _LINE_END + delimiter).split(delimiter))

    def _codes(self, cells: list[str]) -> NDArray[np.int16]:
        return np.fromiter(map(self.__getitem__, cells), np.int16, len(cells))

    def _careful_cells(self, piece: str, delimiter: str) -> Iterator[str]:
        unclosed = unclosed_quote(delimiter)
        for number, line in enumerate(piece.split("\n")[:-1], self._line):
            if self._is_comment(line):
                if not self.first_hashtag and HASHTAG.match(line):
                    self.first_hashtag = line, number
                continue
            if self._blank_lines == "skip" and _BLANK_LINE.match(f"\n{line}\n"):
                continue
            if line.count('"') % 2 and unclosed.fullmatch(line):
                raise InputError(
                    f"line {number} opens a quote that is never closed on it; keep a basket on one line"
                )
            cells = split_line(line, delimiter, number)[self._row_names :]
            if not self._settled and _NUMBERS_ONLY.fullmatch(line):
                cells = " ".join(cells).split()
            yield from cells
            yield _LINE_END

    def _delimiter_of(self, piece: str) -> str:
        """A comma, semicolon, tab or bar if the file has one, so that names may hold spaces; else spaces."""
        if self._delimiter is not None:
            return self._delimiter
        if _has_markup(piece):
            piece = QUOTED.sub(
                "q", "\n".join(line for line in piece.split("\n") if not self._is_comment(line))
            )
        if "\t" in piece:
            piece = re.sub(r"(?m)^[ \t]++|(?<![ \t])[ \t]++$|(?<=[,;])\t", "", piece)
        counts = {
            mark: len(re.findall(f"(?m)^[^{mark}\n]*+[{mark}]", piece))
            for mark in _SEPARATORS
            if mark in piece
        }
        if not counts:
            self._met_spaces = self._met_spaces or (
                " " in piece and not _NUMBERS_ONLY.fullmatch(piece) and bool(re.search(r"\S +\S", piece))
            )
            return " "
        self._delimiter = max(reversed(counts), key=counts.__getitem__)
        if self._met_spaces:
            raise InputError(
                f"after line {self._line} items are parted by {self._delimiter!r}, and before it by spaces; "
                "give --delimiter"
            )
        return self._delimiter
