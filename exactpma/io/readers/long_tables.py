"""Stream a long table that a program wrote, a block of rows at a time, with no object made for a cell.

`read_table` is the reference. Here it reads the head of the file, which settles the separator and the names.
Every row must then be so regular that it changes nothing that the head settled, and calls for no new note.
Anything else raises `Irregular`, and the caller starts again with `read_table`.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from exactpma.graphical.models.array_sums import POWERS, exact_product, printed_decimals
from exactpma.io.containers.binary import read_binary
from exactpma.io.containers.content import parse_text
from exactpma.io.containers.delimited import HASHTAG
from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.source import Source, whole_lines
from exactpma.io.containers.spelling import MISSING, prints_doubles
from exactpma.io.readers.layout import EVIDENCE_ROWS
from exactpma.io.readers.tables import table_from
from exactpma.runtime.atomic import FilePath
from exactpma.runtime.budget import poll

_PREAMBLE_LINES = 50
_BLOCK_CELLS = 1 << 16
_MOST_LABELS = EVIDENCE_ROWS // 2
_MOST_DECIMALS = 30
_ALLOWED_OPTIONS = {"as_written", "delimiter", "encoding", "header", "row_names"}
_WORD = r"[-+<>=]*+\w[-+\w.]*+"
_LABEL = re.compile(rf'("?)({_WORD}(?: {_WORD})*+)\1')
_SAVETXT = re.compile(r"-?[0-9]\.[0-9]{18}e[-+][0-9]{2}")  # the default of numpy.savetxt
_SHAPES = bytes.maketrans(b"123456789-", b"000000000+")
_LAST_BYTES = np.array([(1 << 64) - (1 << 64 - 8 * count) for count in range(9)], np.uint64)


class Irregular(Exception):
    """The file needs the plain reader."""


def require(condition: object) -> None:
    if not condition:
        raise Irregular


class LongTable:
    """`head` is the table of the first rows. Either `decimals` or `labels` then reads all the rows, once."""

    holds_doubles = False
    """Set by `decimals` if the cells are doubles printed in full, which calls for `note_doubles`."""

    def __init__(self, path: FilePath, source: Source) -> None:
        given = {key for key, value in source.options.items() if value is not None}
        require(given <= _ALLOWED_OPTIONS and read_binary(source) is None)
        lines = chain.from_iterable(piece[:-1].split("\n") for piece in whole_lines(source.chunks()))
        first = list(islice(lines, EVIDENCE_ROWS + _PREAMBLE_LINES))
        text = "\n".join(first) + "\n"
        grid = parse_text(text, source.options)
        require("```" not in text and not any(map(HASHTAG.match, first)))
        if not isinstance(grid, CellGrid) or grid.delimiter not in (",", ";", "\t", " "):
            raise Irregular
        self.head = table_from(grid, path, source.options)
        require(len(self.head.rows) > EVIDENCE_ROWS and len(self.head.names) > 1)
        self._as_written = source.options.get("as_written")
        self._delimiter, self._width = grid.delimiter, len(self.head.names)
        self._lines: Iterator[str] = chain(first[self.head.lines[0] - 1 :], lines)
        if len(grid.rows[-1]) > self._width:
            self._lines = _without_row_numbers(self._lines, self._delimiter)

    def _blocks(self) -> Iterator[bytes]:
        """Rows of the right width, with a line feed after each cell."""
        separators = self._delimiter.encode() * (self._width - 1) + b"\n"
        cell_bytes = bytes(byte for byte in range(256) if byte not in separators)
        while rows := list(islice(self._lines, max(256, _BLOCK_CELLS // self._width))):
            poll()
            text = ("\n".join(rows) + "\n").encode()
            require(text.translate(None, cell_bytes) == separators * len(rows))
            yield text.translate(bytes.maketrans(separators[:1], b"\n"))

    def decimals(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each block, integers m and k such that a cell is m/10^k, with a row for each variable."""
        require(self._delimiter != ";")  # there, 1.234 may be a whole number
        first_row = [cell or "" for cell in self.head.rows[0]]
        if all(map(_SAVETXT.fullmatch, first_row)) and prints_doubles(first_row) and not self._as_written:
            self.holds_doubles = True
            for text in self._blocks():
                yield printed_decimals(_doubles(text).reshape(-1, self._width).T)
            return
        # Long cells are read as written if the head alone shows that they are no doubles printed in full.
        as_written = self._as_written
        for text in self._blocks():
            digits, decimals, longest = _decimals(text)
            if longest > 17 and not as_written:
                cells = filter(None, chain(*self.head.rows, ["0.10000000000000001"]))
                as_written = not prints_doubles(cells)
                require(as_written)
            yield digits.reshape(-1, self._width).T, decimals.reshape(-1, self._width).T

    def labels(self) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """Each variable's sorted levels, and a row for each variable with the place of each cell in them."""
        numbers: dict[str, int] = {}
        blocks = [_label_numbers(text, numbers).reshape(-1, self._width).T for text in self._blocks()]
        codes, labels, levels = np.hstack(blocks), list(numbers), []
        for column in codes:
            present = sorted(labels[number] for number in np.flatnonzero(np.bincount(column)))
            places = np.zeros(len(labels), np.int16)
            places[[numbers[label] for label in present]] = range(len(present))
            column[:] = places.take(column)
            levels.append(tuple(present))
        # A row may repeat the header, and the last may hold totals.
        require(not all(map(tuple.__contains__, levels, self.head.names)))
        last = levels[0][codes[0, -1]]
        side = [[row[0] or ""] for row in self.head.rows[:EVIDENCE_ROWS]] + [[last]]
        CellGrid(side, range(len(side))).refuse_totals()
        return levels, codes


def _without_row_numbers(lines: Iterator[str], delimiter: str) -> Iterator[str]:
    """The rows after the index that pandas or R puts first."""
    first = next(lines)
    quote = '"' if first.startswith('"') else ""
    start = 0 if first.startswith(f"{quote}0") else 1
    for number, line in enumerate(chain([first], lines), start):
        label, _, cells = line.partition(delimiter)
        require(label == f"{quote}{number}{quote}")
        yield cells


def _words(text: bytes, ends: np.ndarray, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """The last eight bytes of each cell as one integer, then the eight before, and so on; 0 before a cell."""
    longest = int(lengths.max())
    require(lengths.min() > 0 and longest <= 64)
    padded = bytes(longest + 8) + text
    for skip in range(0, longest, 8):
        ending_at = np.ndarray(len(text), "<u8", padded, offset=longest - skip, strides=(1,))
        yield ending_at[ends] & _LAST_BYTES.take(lengths - skip, mode="clip")


def _doubles(text: bytes) -> np.ndarray:
    """The doubles of which the lines are the prints, in the format of `_SAVETXT`.

    A line m/10^k prints the double x if x·10^k, which Dekker's product gives exactly, is within 1/2 of m.
    The rounded quotient, corrected once, proposes x. Any line that this leaves in doubt is read and printed
    again.
    """
    unsigned, shape = (b"\n" + text).replace(b"\n-", b"\n")[1:], b"0.000000000000000000e+00\n"
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    require(unsigned.translate(_SHAPES) == shape * len(ends))
    chars = np.frombuffer(unsigned, np.uint8).reshape(-1, len(shape))
    figures = chars - ord("0")
    digits = figures[:, [0, *range(2, 20)]] @ 10 ** np.arange(19, dtype=np.uint64)[::-1]
    is_small = chars[:, 21] == ord("-")
    decimals = 18 + (10 * figures[:, 22] + figures[:, 23]) * np.where(is_small, 1, -1)
    scales = POWERS.take(decimals, mode="clip")

    def shortfall(sizes: np.ndarray) -> np.ndarray:
        high, low = exact_product(sizes, scales)
        return np.asarray((digits - high.astype(np.uint64)).view(np.int64) - low)

    sizes = digits / scales
    sizes += shortfall(sizes) / scales
    sure = (digits > 10**18) & (decimals >= 0) & (decimals < len(POWERS)) & (np.abs(shortfall(sizes)) < 0.499)
    lengths = np.diff(ends, prepend=-1) - 1
    doubles: np.ndarray = np.where(lengths == len(shape), -sizes, sizes)
    for k in np.flatnonzero(~sure).tolist():
        line = text[ends[k] - lengths[k] : ends[k]]
        doubles[k] = float(line)
        require(b"%.18e" % doubles[k] == line)
    sizes = np.abs(doubles)
    require(((sizes == 0) | ((sizes > 1e-20) & (sizes < 1e15))).all())
    return doubles


def _decimals(text: bytes) -> tuple[np.ndarray, np.ndarray, int]:
    """The m and the k of each line m/10^k, and a bound on the length of a line."""
    has_exponents = b"e" in text or b"E" in text
    parts = text.lower().replace(b"e", b"\n") if has_exponents else text
    digits, decimals, ends, has_point = _fixed_point(parts)
    if has_exponents:  # each was read as a number of its own
        is_mantissa = np.frombuffer(text, np.uint8)[ends] != ord("\n")
        mantissas = np.flatnonzero(is_mantissa)
        exponents = mantissas + 1
        require(not (is_mantissa | has_point)[exponents].any())
        require((ends[exponents] - ends[mantissas]).max() <= 4)
        decimals[mantissas] -= digits[exponents]
        digits, decimals = np.delete(digits, exponents), np.delete(decimals, exponents)
        ends = np.delete(ends, mantissas)
    require(np.abs(decimals).max() <= _MOST_DECIMALS)
    return digits, decimals, int(np.diff(ends, prepend=-1).max()) - 1


def _fixed_point(text: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For lines such as -1.25: the integer -125, the 2 decimals, the line's end, and that it has a point."""
    chars = np.frombuffer(text, np.uint8)
    marks = np.flatnonzero((chars == ord("\n")) | (chars == ord(".")))
    is_point = chars[marks] == ord(".")
    end_marks = np.flatnonzero(~is_point)
    ends, has_point = marks[end_marks], is_point[end_marks - 1]
    decimals = (ends - marks[end_marks - 1] - 1) * has_point
    starts = np.concatenate([[0], ends[:-1] + 1])
    first = chars[starts]
    negative = first == ord("-")
    lengths = ends - starts - has_point - (negative | (first == ord("+")))
    require(lengths.sum() == np.count_nonzero(chars - ord("0") < 10))  # so all else is a digit
    points_so_far = end_marks - np.arange(len(ends))
    digits = np.zeros(len(ends), np.uint64)
    for place, word in enumerate(_words(text.translate(None, b"."), ends - points_so_far, lengths)):
        # Neighbouring digits merge into pairs, fours and eights.
        word = (word & 0x0F0F0F0F0F0F0F0F) * (1 + (10 << 8)) >> 8
        word = (word & 0x00FF00FF00FF00FF) * (1 + (100 << 16)) >> 16
        word = (word & 0x0000FFFF0000FFFF) * (1 + (10_000 << 32)) >> 32
        require(place < 2 or (place == 2 and word.max() < 900))  # below 2^63
        digits += word * 10 ** (8 * place)
    return digits.view(np.int64) * (1 - 2 * negative.view(np.int8)), decimals, ends, has_point


def _label_numbers(text: bytes, numbers: dict[str, int]) -> np.ndarray:
    """The number of the label on each line. `numbers` gains the labels that are new."""

    def number_of(cell: bytes) -> int:
        label = _LABEL.fullmatch(cell.decode())
        if not label or label[2] in MISSING or len(numbers) >= _MOST_LABELS:
            raise Irregular
        return numbers.setdefault(label[2], len(numbers))

    chars = np.frombuffer(text, np.uint8)
    if len(text) % 2 == 0 and (chars[1::2] == ord("\n")).all():  # labels of one character are the commonest
        cells, by_character = chars[::2].tobytes(), np.zeros(256, np.int16)
        for character in range(chars.max() + 1):
            if character in cells:
                by_character[character] = number_of(bytes([character]))
        return by_character.take(chars[::2])
    ends = np.flatnonzero(chars == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    kinds, *others = map(_ranks, _words(text, ends, lengths))
    for ranks in others:
        kinds = _ranks(kinds * len(ends) + ranks)
    examples = np.zeros(kinds.max() + 1, np.intp)
    examples[kinds] = np.arange(len(ends))
    spans = zip(ends[examples].tolist(), lengths[examples].tolist(), strict=True)
    return np.array([number_of(text[end - length : end]) for end, length in spans], np.int16).take(kinds)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place among the distinct ones."""
    ordered = np.sort(values)
    return np.searchsorted(ordered[np.append(True, ordered[1:] != ordered[:-1])], values)
