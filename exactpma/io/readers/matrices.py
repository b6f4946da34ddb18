"""Read matrices: square ones, whose shape tells labels from entries, and rectangular ones.

A covariance may stand as a statistics program prints it, with rules, stars, footnotes and one triangle only.
"""

import re
from dataclasses import replace
from typing import NamedTuple, Unpack

from exactpma.io.containers.binary import read_binary
from exactpma.io.containers.content import Content, as_grid, parse_text, read_content
from exactpma.io.containers.documents import declared_names, member
from exactpma.io.containers.grid import CellGrid, filled_length
from exactpma.io.containers.names import R_POSITION, is_count, names_from, numbers_rows
from exactpma.io.containers.source import ReadOptions, note, opened
from exactpma.io.containers.spelling import Code, is_word
from exactpma.io.readers.layout import Kind, Layout, lay_out
from exactpma.io.readers.tables import index_doubt, is_index_column, table_layout
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.unpacking import item_names
from exactpma.numbers.conversion import Number
from exactpma.runtime.atomic import FilePath
from exactpma.runtime.errors import InputError, LimitError, option, quoted
from exactpma.runtime.limits import MAX_ITEMS
from exactpma.runtime.wording import count_text

_KEYS = ("kernel", "matrix", "covariance", "precision", "rows", "data")

# Ruled lines, and what Stata and lavaan put above the matrix.
_ORNAMENT = re.compile(
    r"^(?:[+| ]*+[-=_─━]{3}[-=+_─━┼| ]*+|\. [a-z].*|\(obs=[0-9,]++\)|\$\w++|symmetric \S++) *+$", re.M
)
_STATA_RULE = re.compile(r"^ *+-++\+-++ *+$", re.M)
_FOOTNOTE = re.compile(r'(?:^[ \t"]*+(?:\*++[. ]*+[A-Za-z]|Notes?[.:] )[^\n]*+\s*+)++\Z', re.M)
_STARRED = re.compile(r"([-−+]?[0-9.,]++) ?\*{1,3}")
_SPSS_ROWS = ("Covariance", "Pearson Correlation")


class Rows(NamedTuple):
    """A rectangular matrix, and a name for each row."""

    rows: list[list[Number]]
    names: tuple[str, ...]


def read_matrix(path: FilePath, **options: Unpack[ReadOptions]) -> Kernel:
    r"""Read a square matrix exactly.

    Parameters
    ----------
    path, **options
        A file in any format of docs/formats.md, or `-` for standard input, and the options listed there.

    Returns
    -------
    Kernel
        Its items carry the file's names, else 1..N.

    Raises
    ------
    InputError
        If the file holds no square matrix, or can be read in two ways.

    Examples
    --------
    >>> _ = open("k.csv", "w").write("tea,rice\n0.5,1/4\n1/4,1")
    >>> read_matrix("k.csv")
    Kernel([["1/2", "1/4"], ["1/4", 1]], names=['tea', 'rice'])
    """
    with opened(path, options) as source:
        content = read_binary(source) or parse_text(_without_ornaments(source.text()), options)
        return matrix_of(content, options)


def read_rows(path: FilePath, **options: Unpack[ReadOptions]) -> Rows:
    """Read a rectangular matrix, laid out as a data table is. A first column of words names the rows."""
    with opened(path, options) as source:
        body, columns, labels = table_layout(read_content(source), options)
        side = [row[0] for row in body.rows]
        if labels is None and options.get("row_names") is None and body.width() > 1:
            if all(map(is_word, side)):
                body, labels = body.right_of(1), side
            elif columns and is_index_column(columns[0], side):
                raise index_doubt(columns[0])
        return Rows(body.numbers(options), item_names(_item_names_in(labels), len(body.rows)))


def matrix_of(content: Content, options: ReadOptions) -> Kernel:
    names, field = None, options.get("field")
    if isinstance(content, dict) and is_count(stored := str(content.get("field"))) and "format" in content:
        if field not in (None, int(stored)):
            raise InputError(f"the matrix is over GF({stored}); leave out {option('field', ...)}")
        field = int(stored)
    if isinstance(content, dict) and (rows := member(content, _KEYS, options)) is not None:
        names, index = declared_names(content), content.get("index")
        content = as_grid(rows)
        if names is not None and content.header is None:
            content = replace(content, header=False)
        if names is not None and isinstance(index, list) and len(index) == len(content.rows) == len(names):
            content = _in_order_of(names, list(map(str, index)), content)
    grid = as_grid(content).trimmed()
    if len(grid.rows) > MAX_ITEMS + 20:  # room for titles
        raise LimitError(f"{len(grid.rows):,} rows are past the limit of {MAX_ITEMS:,}; use a submatrix")
    layout = lay_out(_with_names_first(_as_full_matrix(grid)), options, Kind(square=True))
    body, columns, labels = layout.body, _item_names_in(layout.columns), _item_names_in(layout.labels)
    if not body.rows or len(body.rows) != len(body.rows[0]):
        raise _not_square(layout)
    if columns and labels:
        body = _in_order_of(columns, labels, body)
    if (comment := body.comment) and len(set(comment)) == len(comment) == len(body.rows) > 1:
        labels = labels or (None if any(" " in name for name in comment) else comment)
    # A first column of bare names, in a table with no row names, is those and not a column of symbols.
    told = layout.labels or body.bare or options.get("header") is False or len(body.rows) == 1
    symbols = bool(told) or not all(row[0].isidentifier() and type(row[0]) is not Code for row in body.rows)
    return Kernel(body.numbers(options, symbols=symbols), names or columns or labels, field=field)


def _item_names_in(cells: list[str] | None) -> list[str] | None:
    return names_from(cells) if cells and not all(map(R_POSITION.fullmatch, cells)) else None


def _with_names_first(grid: CellGrid) -> CellGrid:
    """Move to the front a column of row names that stands elsewhere, known by its repeating the header."""
    n = len(grid.rows[-1])
    top, *below = block = grid.rows[-n:]
    if len(block) == n > 2 and all(len(row) == n for row in block):
        words = [j for j, cell in enumerate(below[0]) if is_word(cell)]
        j = words[0] if len(words) == 1 else 0
        if j and sorted(row[j] for row in below) == sorted(top[:j] + top[j + 1 :]):
            return replace(grid, rows=grid.rows[:-n] + [[row[j], *row[:j], *row[j + 1 :]] for row in block])
    return grid


def _not_square(layout: Layout) -> InputError:
    body, header, labels = layout
    height, n = len(body.rows), len(body.rows[0] if body.rows else header or ())
    mend = "make it square"
    columns = range(n - 1, -1, -1)  # from the right, since names stand on the left
    words = ((i, j) for j in columns for i, row in enumerate(body.rows) if is_word(row[j]))
    if height > 1 and (word := next(words, None)):
        mend += f", and remove words such as {quoted(body.rows[word[0]][word[1]])} at {body.place(*word)}"
    elif height > 1 and (empty := [j for j in columns if not any(row[j] for row in body.rows)]):
        mend += f", and fill or remove the empty column {empty[0] + body.first_column}"
    elif height == n + 1 and not header and body.header is None:
        mend += f", or give {option('header')} if {body.place(0)} holds names"
    elif height == n - 1 and height and not labels and body.header is None:
        mend += f", or give {option('row_names')} if the first column holds names"
    elif n == 2 * height and body.delimiter == ",":
        mend += ", or separate the cells with semicolons if these are decimal commas"
    elif height == 1 and any(";" in cell or " " in cell for cell in body.rows[0]):
        mend += ", with a line for each row or in brackets like [1 2; 3 4]"
    return InputError(
        f"the matrix is not square: it has {count_text(height, 'row')}"
        f"{' below its header' * bool(header)} and {count_text(n, 'column')}; {mend}"
    )


def _in_order_of(columns: list[str], labels: list[str], body: CellGrid) -> CellGrid:
    """Put the rows in the order of the columns, where both carry the same names."""
    position = {label: index for index, label in enumerate(labels)}
    if set(item_names(columns, len(columns))) == position.keys():
        order = [position[name] for name in columns]
        return replace(body, rows=[body.rows[i] for i in order], lines=[body.lines[i] for i in order])
    for index, name in enumerate(columns):
        if position.get(name, index) != index and not numbers_rows(labels):
            raise InputError(
                f"{quoted(name)} names column {index + 1} but row {position[name] + 1}, and the other names "
                "differ; give rows and columns the same names"
            )
    return body


def _without_ornaments(text: str) -> str:
    """The text with such lines left blank. They hold no entry, as the square that remains confirms."""
    if _STATA_RULE.search(text[:10_000]):
        text = text.replace("|", " ")
    return _ORNAMENT.sub("", text[:-2000] + _FOOTNOTE.sub("", text[-2000:]))


def _as_full_matrix(grid: CellGrid) -> CellGrid:
    """The grid without SPSS's other statistics and without stars, and with a lone triangle mirrored."""
    for statistic in _SPSS_ROWS:
        if positions := [i for i, row in enumerate(grid.rows) if statistic in row[1:2]]:
            note(f"only the rows headed {statistic!r} were read")
            names = [row[0] for row in grid.rows if row[0] and any(row[1:2]) and is_word(row[1])]
            rows = [[name, *grid.rows[i][2:]] for name, i in zip(names, positions, strict=False)]
            grid = replace(grid, rows=rows, lines=[grid.lines[i] for i in positions]).trimmed()
            break
    if any("*" in "".join(row) for row in grid.rows):
        rows = [[m[1] if (m := _STARRED.fullmatch(x)) else x for x in row] for row in grid.rows]
        if rows != grid.rows:
            note("the stars after numbers were passed over")
            grid = replace(grid, rows=rows)
    return _mirrored(grid, 0) or _mirrored(grid, 1) or grid


def _mirrored(grid: CellGrid, start: int) -> CellGrid | None:
    """The full square, if the last rows hold exactly one triangle, to the right of `start` row names."""
    n = filled_length(grid.rows[-1]) - start
    if not 1 < n <= len(grid.rows) or grid.bare or grid.header is not None:
        return None
    above, block = grid.rows[:-n], grid.rows[-n:]
    side = [row[0] for row in block]
    if not (all(map(is_word, side)) or numbers_rows(side) if start else not is_word(side[-1])):
        return None
    lower = all(filled_length(row) == start + i + 1 and all(row[: start + i]) for i, row in enumerate(block))
    upper = (
        filled_length(row) == start + n and row[start : start + n].count("") == i and not any(row[start:][:i])
        for i, row in enumerate(block)
    )
    if not (lower or all(upper)) or (n == 2 and not above and not start and len(block[0]) > 1):
        return None  # one empty cell in four is more likely a slip
    top = [cell for cell in above[-1] if cell] if above else []
    if top and all(map(is_word, top)) and len(top) == (1 if start else n + 1):
        return None  # a triangle without its diagonal
    pick = (max, min) if lower else (min, max)
    rows = [
        [*side[i:][:start], *(block[pick[0](i, j)][start + pick[1](i, j)] for j in range(n))]
        for i in range(n)
    ]
    if start and len(top) == n and all(map(_abbreviates, top, side)):
        above = [*above[:-1], ["", *side]]
    note("one triangle was given, and was mirrored to make the matrix symmetric")
    grid = replace(grid, rows=above + rows)
    sizes = [i for i, row in enumerate(above[:2]) if filled_length(row) == 1 and is_count(row[0])]
    return grid.skipping(sizes[0] + 1, "a title or the sample size") if sizes else grid


def _abbreviates(short: str, name: str) -> bool:
    letters = iter(name)
    return all(letter in letters for letter in short)
