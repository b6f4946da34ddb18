"""Stream lines of items into bits, a large piece of the file at a time.

`LineReader` turns each cell into a code, and `BasketBits` packs the codes. `ShortCells` is a fast path for
cells of up to eight bytes; its reference is the splitting in `LineReader._plain_codes`.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from exactpma.io.containers.delimited import (
    HASHTAG,
    QUOTED,
    chosen_delimiter,
    comment_pattern,
    split_line,
    unclosed_quote,
)
from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.names import PADDING, unguard, whole_name
from exactpma.io.containers.source import ReadOptions
from exactpma.io.readers.layout import EVIDENCE_ROWS
from exactpma.runtime.errors import InputError, LimitError, option
from exactpma.runtime.limits import MAX_ITEMS, require_memory

END = -1
"""The code that closes a basket."""
NOTHING = -2
"""The code of an empty cell."""

_BLOCK_BASKETS = 1 << 14

_NUMBERS_ONLY = re.compile(r"[0-9., \t;\n]*+")
# With the line feed before it. A spreadsheet writes a blank row as its separators alone.
_BLANK_LINE = re.compile(r'\n[ \t,;|]*+(?:""[ \t,;|]*+)*+(?=\n)')
_SEPARATORS = "|,;\t"
_LINE_END = "\0"  # no text holds it, so it can stand among the items

_WORD_BYTES = 8
CACHE_SLOT_BITS = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with no pattern in its bits
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_WORD_BYTES + 1)], np.uint64)
_LINE_END_BYTE = 0xFF  # a byte that UTF-8 never uses
_OTHER_SPACES = "\t\v\f\r\x1c\x1d\x1e\x1f"  # where `str.split` cuts too


class BasketBits:
    """Takes baskets as codes: each item's number, in order of first mention, and END after each basket."""

    def __init__(self) -> None:
        # glibc keeps freed memory up to twice the largest block that it has seen freed. Without this block,
        # which is never touched, it gives back each piece's arrays, and page faults triple a first read.
        np.empty(16 << 20, np.uint8)
        self.codes: dict[str, int] = {}
        self.count = 0
        self.repeats = 0
        self.empty_count = 0
        self.blank_lines = 0
        """The empty baskets that the user has not confirmed, and that may be stray blank lines."""
        self._blocks: list[NDArray[np.uint8]] = []
        self._pending = np.zeros((0, 0), dtype=np.bool_)  # fewer than 8 baskets, which fill no byte yet

    def code(self, name: str) -> int:
        if name not in self.codes and len(self.codes) == MAX_ITEMS:
            raise LimitError(
                f"there are more than the limit of {MAX_ITEMS:,} different items; keep the common ones, "
                f"or give {option('row_names')} if each line starts with the basket's number"
            )
        return self.codes.setdefault(name, len(self.codes))

    def add(self, codes: NDArray[np.int16]) -> None:
        ends = np.flatnonzero(codes == END)
        start = 0
        for first in range(0, len(ends), _BLOCK_BASKETS):
            block = ends[first : first + _BLOCK_BASKETS]
            self._add_block(codes[start : block[-1] + 1], np.diff(block, prepend=start - 1))
            start = block[-1] + 1
        size = len(self.codes) * self.count // 8
        require_memory(3 * size, f"holding {self.count:,} baskets", "use a part of them")

    def _add_block(self, codes: NDArray[np.int16], lengths: NDArray[np.intp]) -> None:
        items, waiting = self._pending.shape
        total = waiting + len(lengths)
        # Two spare rows at the end take END and NOTHING, which saves filtering them out.
        held = np.zeros((len(self.codes) + 2, total), dtype=np.bool_)
        held.reshape(-1)[codes.astype(np.intp) * total + np.repeat(np.arange(waiting, total), lengths)] = True
        held = held[:-2]
        self.repeats += int(np.count_nonzero(codes >= 0)) - int(np.count_nonzero(held))
        self.empty_count += len(lengths) - int(np.count_nonzero(held.any(axis=0)))
        held[:items, :waiting] = self._pending
        whole = total - total % 8
        self._blocks.append(np.packbits(held[:, :whole], axis=1, bitorder="little"))
        self._pending = held[:, whole:].copy()
        self.count += len(lengths)

    def columns(self, names: list[str]) -> NDArray[np.uint64]:
        """A row of bits for each of these names, padded with zeros to whole words."""
        rows = np.zeros((len(self.codes) + 1, (self.count + 63) // 64 * 8), dtype=np.uint8)
        start = 0
        for block in [*self._blocks, np.packbits(self._pending, axis=1, bitorder="little")]:
            rows[: len(block), start : start + block.shape[1]] = block
            start += block.shape[1]
        return rows[[self.codes.get(name, -1) for name in names]].view("<u8")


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

    def sample(self, piece: str) -> CellGrid:
        """The first lines that hold anything, for the layout step."""
        delimiter = self._delimiter_of(piece)
        numbered = enumerate(piece.split("\n", EVIDENCE_ROWS)[:-1], self._line)
        rows = {n: split_line(line, delimiter, n) for n, line in numbered if not self._is_comment(line)}
        if not self._settled and (" " in piece or "\t" in piece):  # between numbers, spaces part items too
            rows |= {
                n: " ".join(row).split()
                for n, row in rows.items()
                if all(row) and _NUMBERS_ONLY.fullmatch("".join(row))
            }
        lines = [n for n, row in rows.items() if any(row)]
        return CellGrid([rows[n] for n in lines], lines, delimiter)

    def add(self, piece: str) -> None:
        delimiter = self._delimiter_of(piece)
        if self._row_names or _has_markup(piece):
            codes = self._codes(list(self._careful_cells(piece, delimiter)))
        else:
            lines = _BLANK_LINE.sub("", "\n" + piece)[1:] if self._blank_lines == "skip" else piece
            if delimiter != " " and " " in lines and not self._settled and _NUMBERS_ONLY.fullmatch(lines):
                lines, delimiter = lines.replace(delimiter, " "), " "
            codes = self._plain_codes(lines, delimiter)
        empty_before = self._bits.empty_count
        self._bits.add(codes)
        if self._blank_lines is None and (blank := self._bits.empty_count - empty_before):
            if self._row_names or any(word in piece for word in PADDING if word):  # those lines are not blank
                blank = len(_BLANK_LINE.findall("\n" + piece))
            self._bits.blank_lines += blank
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
                f"give {option('delimiter', ...)}"
            )
        return self._delimiter


class ShortCells:
    """A cache, with one word in each slot, in front of `code_of`. A cell that misses it asks `code_of`."""

    def __init__(self, code_of: Callable[[str], int]) -> None:
        self._code_of = code_of
        self._words = np.full(1 << CACHE_SLOT_BITS, _LINE_END_BYTE, np.uint64)
        self._codes = np.full(1 << CACHE_SLOT_BITS, END, np.int16)

    def codes(self, piece: str, delimiter: str) -> NDArray[np.int16] | None:
        """The code of each cell, with END after each line; None if the piece needs the plain reader."""
        if not piece or len(mark := delimiter.encode()) != 1:
            return None
        if delimiter == " " and (not piece.isascii() or any(space in piece for space in _OTHER_SPACES)):
            return None
        text = piece.encode().replace(b"\n", mark + bytes([_LINE_END_BYTE]) + mark)
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == mark[0])
        starts = np.concatenate([[0], ends[:-1] + 1])
        lengths = ends - starts
        if lengths.max() > _WORD_BYTES:
            return None
        at_each_byte = np.ndarray(len(text), "<u8", text + bytes(_WORD_BYTES), strides=(1,))
        words = at_each_byte[starts] & _MASKS.take(lengths)
        slots = (words * _MIXER >> np.uint64(64 - CACHE_SLOT_BITS)).view(np.int64)
        codes: NDArray[np.int16] = self._codes.take(slots)
        if (missed := np.flatnonzero(self._words.take(slots) != words)).size:
            new, first, back = np.unique(words[missed], return_index=True, return_inverse=True)
            found = np.empty(len(new), np.int16)
            for k in first.argsort().tolist():  # items are numbered in order of first mention
                index = missed[first[k]]
                cell = text[starts[index] : ends[index]]
                found[k] = END if new[k] == _LINE_END_BYTE else self._code_of(cell.decode())
                self._words[slots[index]], self._codes[slots[index]] = new[k], found[k]
            codes[missed] = found[back]
        return codes
