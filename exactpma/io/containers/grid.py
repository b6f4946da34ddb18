"""Rows of text cells: the form in which every tabular format reaches the readers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from exactpma.io.containers.source import ReadOptions, note
from exactpma.io.containers.spelling import Spelling, nearest_fractions
from exactpma.numbers.conversion import Number
from exactpma.runtime.errors import InputError, convert_each, option, quoted
from exactpma.runtime.wording import count_text

_TOTALS = frozenset(["total", "totals", "sum", "mean", "average", "grand total"])


@dataclass(frozen=True)
class CellGrid:
    rows: list[list[str]]
    lines: Sequence[int]
    """Where each row stands in the file."""
    delimiter: str | None = None
    """A space stands for any white space, and None for a format that has cells of its own."""
    unit: str = "line"
    header: bool | None = None
    """Whether the first row holds names, if the format says so."""
    bare: bool = False
    """Lists from a program, in which numbers are never labels and nothing is a title."""
    is_matrix: bool = False
    """The format holds matrices only."""
    first_column: int = 1
    comment: list[str] | None = None
    """The cells of a comment just above the rows, which is how NumPy writes a header."""

    def place(self, row: int, column: int | None = None) -> str:
        line = f"{self.unit} {self.lines[row]}"
        return line if column is None else f"{line}, column {column + self.first_column}"

    def shown(self, row: int) -> str:
        return f"{self.place(row)}, {quoted((self.delimiter or ',').join(self.rows[row]))}"

    def below(self, count: int) -> "CellGrid":
        return replace(self, rows=self.rows[count:], lines=self.lines[count:]) if count else self

    def right_of(self, count: int) -> "CellGrid":
        rows = [row[count:] for row in self.rows] if count else self.rows
        return replace(self, rows=rows, first_column=self.first_column + count)

    def has_header(self, options: ReadOptions) -> bool | None:
        return self.header if self.header is not None else options.get("header")

    def width(self) -> int:
        """The commonest length of a row; on a tie the later one, since headers and titles come first."""
        return Counter(map(len, reversed(self.rows[:200]))).most_common(1)[0][0]

    def require_width(self, width: int) -> None:
        for index, row in enumerate(self.rows):
            if len(row) != width:
                raise InputError(
                    f"{self.place(index)} has {count_text(len(row), 'cell')} where {width} "
                    f"{'is' if width == 1 else 'are'} expected: {quoted((self.delimiter or ',').join(row))}; "
                    f"complete or remove it, or give {option('skip', ...)} for a title, "
                    f"{option('delimiter', ...)} for another separator"
                )

    def refuse_totals(self) -> None:
        """Refuse a spreadsheet's last row of sums, which shows by a label that no row above holds."""
        label = self.rows[-1][0]
        if label.lower().rstrip(":") in _TOTALS and not any(label in row for row in self.rows[:-1]):
            raise InputError(f"{self.place(-1)}, {quoted(label)}, sums up the rows above it; remove it")

    def numbers(self, options: ReadOptions, *, symbols: bool = False) -> list[list[Number]]:
        spelling = Spelling(self.rows, self.delimiter, options)
        any_name = self.bare or options.get("header") is False
        read = partial(spelling.entry, any_name) if symbols else spelling.number
        values = [convert_each(read, row, partial(self.place, i)) for i, row in enumerate(self.rows)]
        return nearest_fractions(values, options, lambda i, j: f"row {i + 1}, column {j + 1}")

    def trimmed(self) -> "CellGrid":
        """Without blank rows, and without the blank columns that a spreadsheet leaves on either side."""
        kept = [index for index, row in enumerate(self.rows) if any(row)]
        if not kept:
            raise InputError("there is no data in it; check that it is the right file")
        rows = [self.rows[index] for index in kept]
        end = max(map(filled_length, rows))
        start = min(0 if row[0] else next(j for j, cell in enumerate(row) if cell) for row in rows)
        rows = [row[:end] if len(row) > end else row for row in rows]
        return replace(self, rows=rows, lines=[self.lines[index] for index in kept]).right_of(start)

    def without_tab_stops(self) -> "CellGrid":
        """For files with no empty cells, where a run of tabs only lines up the columns."""
        if self.delimiter != "\t":
            return self
        first, *rest = self.rows
        return replace(
            self, rows=[[first[0], *filter(None, first[1:])], *(list(filter(None, row)) for row in rest)]
        )

    def skipping(self, count: int, reason: str) -> "CellGrid":
        for index in range(count):
            text = (self.delimiter or " ").join(filter(None, self.rows[index]))
            note(f"{self.place(index)} was skipped as {reason}: {quoted(text)}")
        return self.below(count)


def filled_length(row: list[str]) -> int:
    length = len(row)
    while length and not row[length - 1]:
        length -= 1
    return length
