"""Data tables: a sample a row, a variable a column."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Unpack

from exactpma.io.containers.content import Content, as_grid, read_content
from exactpma.io.containers.documents import declared_names, headed, member
from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.names import is_count, names_from, note_odd_names, numbers_rows, unguard
from exactpma.io.containers.source import ReadOptions, either, label_of, note, opened
from exactpma.io.containers.spelling import MISSING, Spelling, is_word, looks_numeric, nearest_fractions
from exactpma.io.readers.layout import EVIDENCE_ROWS, Kind, Layout, heads_an_index, lay_out
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.atomic import FilePath
from exactpma.runtime.errors import InputError, LimitError, option, quoted
from exactpma.runtime.limits import MAX_ITEMS


@dataclass(frozen=True)
class Table:
    """Named columns of text cells, None where a value is missing. `lines` says where each row stands.

    >>> Table(("x", "y"), [("0.5", None)], [2]).numbers()
    [[Fraction(1, 2), None]]
    """

    names: tuple[str, ...]
    rows: list[tuple[str | None, ...]] = field(repr=False)
    lines: Sequence[int] = field(repr=False)
    _where: str = field(default="line", repr=False, compare=False)
    _delimiter: str | None = field(default=None, repr=False, compare=False)
    _options: ReadOptions = field(default_factory=ReadOptions, repr=False, compare=False)

    def numbers(self, columns: Sequence[int] | None = None) -> list[list[Fraction | None]]:
        """The exact values in these columns, or in all. A cell that is no number is refused by its place."""
        chosen = range(len(self.names)) if columns is None else columns
        spelling = Spelling(self.rows, self._delimiter, self._options)
        values = [[self._number(spelling, i, j) for j in chosen] for i in range(len(self.rows))]
        return nearest_fractions(values, self._options, lambda i, k: self._place(i, chosen[k]))

    def _number(self, spelling: Spelling, i: int, j: int) -> Fraction | None:
        cell = self.rows[i][j]
        try:
            value = None if cell is None else spelling.number(cell)
            if value is None or type(value) is Fraction:
                return value
            raise InputError(f"{quoted(cell)} is irrational; data must be decimals or fractions")
        except InputError as error:
            mend = ""
            if not any(looks_numeric(row[j] or "") for row in self.rows):
                if len({row[j] for row in self.rows}) < len(self.rows):
                    mend = f", or name it in {option('factors', ...)} if these are the levels of a factor"
                elif j == 0:
                    mend = f", or give {option('row_names')} if this column names the rows"
            raise type(error)(f"{self._place(i, j)}: {error}{mend}") from None

    def _place(self, i: int, j: int) -> str:
        return f"{self._where} {self.lines[i]}, column {quoted(self.names[j])}"


def read_table(path: FilePath, **options: Unpack[ReadOptions]) -> Table:
    r"""Read a table with a sample a row and a variable a column.

    Parameters
    ----------
    path, **options
        As for `read_matrix`.

    Returns
    -------
    Table
        The cells as text; `numbers()` gives their exact values.

    Raises
    ------
    InputError
        If the rows differ in length, or the first may be either names or a sample.

    Examples
    --------
    >>> _ = open("t.csv", "w").write("dose,barn\n0.5,east\nNA,west")
    >>> read_table("t.csv").rows
    [('0.5', 'east'), (None, 'west')]
    """
    with opened(path, options) as source:
        return table_from(read_content(source), path, options)


def table_from(content: Content, path: FilePath, options: ReadOptions) -> Table:
    body, columns, labels = table_layout(content, options)
    names = item_names(columns, len(body.rows[0]))
    side = [row[0] for row in body.rows]
    may_label = is_index_column(names[0], side) and len(names) > 1 and body.header is not False
    if may_label and not labels and options.get("row_names") is None:
        note(f"the first column is read as a variable; give {option('row_names')} for labels")
    rows = [
        tuple([None if cell in MISSING else unguard(cell) if cell[0] == "'" else cell for cell in row])
        for row in body.rows
    ]
    for name, column in zip(names, zip(*rows[:EVIDENCE_ROWS], strict=True), strict=True):
        levels = dict.fromkeys(filter(None, column))
        if all(map(is_word, levels)):
            note_odd_names(levels, f"values of {quoted(name)}")
    return Table(names, rows, body.lines, f"{label_of(path)}: {body.unit}", body.delimiter, options)


def is_index_column(heading: str, cells: Sequence[str | None]) -> bool:
    """Whether a first column counts the rows, or has a heading such as `id` and no value twice."""
    return numbers_rows(cells, least=5) or (heads_an_index(heading) and len(set(cells)) == len(cells))


def index_doubt(heading: str) -> InputError:
    return InputError(
        f"the column {quoted(heading)} may label the rows or be a variable; give {either('row_names')}"
    )


def table_layout(content: Content, options: ReadOptions) -> Layout:
    """The samples, their names and their labels. Rows that are no samples are refused."""
    if isinstance(content, dict):
        rows = member(content, ("rows", "data", "samples"), options)
        if not options.get("row_names"):
            _refuse_either_way_round(rows if isinstance(rows, dict) else content)
        if rows is not None and (isinstance(rows, dict) or (rows and isinstance(rows[0], list | dict))):
            names, content = declared_names(content), as_grid(rows)
            content = headed(names, content.rows) if names and content.header is None else content
    body, top, labels = lay_out(grid := as_grid(content), options, Kind(samples=True))
    if not body.rows:
        raise InputError("there are no rows below the header; check that it is the right file")
    if not (width := len(body.rows[0])):
        raise InputError(f"there is no column besides the row names; leave out {option('row_names')}")
    if width > MAX_ITEMS:
        raise LimitError(f"{width:,} columns are past the limit of {MAX_ITEMS:,}; put a variable a column")
    if top and grid.header is None and options.get("skip") is None:
        _refuse_second_header(body)
    if top and top in body.rows and width > 1 and all(map(is_word, top)):
        raise InputError(f"{body.place(body.rows.index(top))} repeats the header; remove it")
    (replace(body, rows=[[label] for label in labels]) if labels else body).refuse_totals()
    if top is None and grid.comment and len(grid.comment) == width + bool(labels) > 1:
        top = grid.comment[-width:]
    if top and "" in top:
        for j, name in enumerate(top):
            if not name and any(row[j] for row in body.rows):
                raise InputError(f"column {j + body.first_column} has no name in the header; give it one")
        kept = [j for j, name in enumerate(top) if name]
        top, body = [top[j] for j in kept], replace(body, rows=[[row[j] for j in kept] for row in body.rows])
    return Layout(body, top and (top if grid.header else names_from(top)), labels)


def _refuse_either_way_round(columns: dict[str, object]) -> None:
    """In an object of objects, only inner keys that are numbers show that the outer ones name the columns."""
    inner = [column for column in columns.values() if isinstance(column, dict)]
    if len(inner) == len(columns) and not all(is_count(key) for column in inner for key in column):
        raise InputError(
            f"the outer keys may name the rows or the columns; give {option('row_names')} if the inner keys "
            "name the rows, or save it with to_json(orient='split')"
        )


def _refuse_second_header(body: CellGrid) -> None:
    """A row of words that nothing below repeats is a row of units, or the real header under a title."""
    first, *below = body.rows[:EVIDENCE_ROWS]
    if len(first) < 2 or len(below) < 2 or not all(map(is_word, first)):
        return
    columns = [set(column) - MISSING for column in zip(*below, strict=True)]
    patterned = all(all(map(looks_numeric, column)) or 4 * len(column) <= len(below) for column in columns)
    if patterned and not any(cell in column for cell, column in zip(first, columns, strict=True)):
        raise InputError(
            f"{body.shown(0)}, looks like a second header; give {option('skip', body.lines[0] - 1)} if "
            f"it is the real one, {option('skip', 0)} if it is a sample, or remove it"
        )
