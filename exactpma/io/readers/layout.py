"""The one layout step: which rows are titles, and whether there are a header and a column of row names.

An option or a container that says so is believed. Otherwise the evidence depends on the `Kind` of object.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from exactpma.io.containers.grid import CellGrid, filled_length
from exactpma.io.containers.names import R_POSITION, alphabetical_key, counts_from, is_count, numbers_rows
from exactpma.io.containers.source import ReadOptions, either, note
from exactpma.io.containers.spelling import MISSING, SHORT_SYMBOL, Code, Typed, is_word, looks_numeric
from exactpma.runtime.errors import InputError, option

EVIDENCE_ROWS = 2000
_MOST_TITLES = 10
_INDEX_HEADINGS = frozenset(["", "#", "id", "index", "item", "row", "unnamed: 0", "...1", "rownames"])
_ITEMS_HEADING = re.compile(
    r"(?:item|itemset|basket|transaction|product|order|sample|subset|set|value|data|id|col|column|[vx])s?"
    r"[ _.]?(?:ids?|[0-9]*)",
    re.IGNORECASE,
)
_DECIMAL = re.compile(r"-?[0-9]{1,30}(?:[.,][0-9]{0,30})?(?:[eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Kind:
    """What a reader knows of its object beforehand."""

    square: bool = False
    """The entries form a square, so a row or a column too many holds labels."""
    samples: bool = False
    """The cells of a column are alike, so a first row unlike the rest holds names."""
    pooled: int = 0
    """How many leading columns draw on one pool of names. Rows may be short, and any word may be data."""
    is_heading: Callable[[list[str], list[list[str]]], bool] = lambda row, below: False
    """Whether a row above these others has headings that settle it, such as `source,target`."""


class Layout(NamedTuple):
    body: CellGrid
    columns: list[str] | None
    labels: list[str] | None


def lay_out(grid: CellGrid, options: ReadOptions, kind: Kind) -> Layout:
    """The data, the header above it and the row names beside it. Titles are dropped with a note."""
    grid = _without_titles(grid.trimmed(), options, kind)
    if kind.square or kind.pooled == 2:
        grid = grid.without_tab_stops()
    top = grid.rows[0]
    width = grid.below(1).width() if len(grid.rows) > 1 else len(top)
    if kind.square or kind.samples:
        width = max(width, len(top)) if kind.samples or len(grid.rows) < 3 else width
        grid.below(1).require_width(width)
    if kind.square and len(top) == width > 1 and not top[-1] and all(map(is_word, top[:-1])):
        top = top[:-1]  # R's short header, after a spreadsheet has padded it
    if kind.square:
        header, row_names = _labels_by_shape(grid, top, width, options)
    else:
        header, row_names = _labels_by_cells(grid, top, width, options, kind)
    if (kind.square or kind.samples) and len(top) != width and not (header and len(top) == width - row_names):
        grid.require_width(width)
    body = grid.below(header)
    columns = top[1:] if row_names and len(top) >= width else top
    labels = [row[0] for row in body.rows] if row_names else None
    return Layout(body.right_of(row_names), columns if header else None, labels)


def heads_an_index(cell: str) -> bool:
    return cell.lower() in _INDEX_HEADINGS


def heads_items(cells: Sequence[str]) -> bool:
    """Whether these are the usual headings of a file of baskets, such as `items` or `item1,item2`."""
    return all(map(_ITEMS_HEADING.fullmatch, filter(None, cells)))


def doubt(
    grid: CellGrid, one: str, other: str, keyword: str = "header", values: Sequence[object] = (True, False)
) -> InputError:
    """The refusal of a first row that has two meanings, with the values of the option that settle it."""
    return InputError(f"{grid.shown(0)}, may be {one} or {other}; give {either(keyword, values)}")


def _without_titles(grid: CellGrid, options: ReadOptions, kind: Kind) -> CellGrid:
    if options.get("skip") is not None or grid.header is not None or grid.bare:
        return grid
    width = max(map(filled_length, grid.rows[len(grid.rows) // 2 :][-50:]))
    count, most = 0, min(_MOST_TITLES, len(grid.rows) - 1)
    while count < most and _is_title(grid.below(count), width, options, kind):
        count += 1
    return grid.skipping(count, "a title").trimmed() if count else grid


def _is_title(grid: CellGrid, width: int, options: ReadOptions, kind: Kind) -> bool:
    """Whether the first row is prose above a table of this width, and neither its header nor its data."""
    row, *below = grid.rows[:EVIDENCE_ROWS]
    filled, after = [cell for cell in row if cell], below[0]
    if not any(map(is_word, filled)) or looks_numeric(filled[0]):
        return False
    set_apart = grid.lines[1] > grid.lines[0] + 1
    if kind.pooled:
        if kind.is_heading(row, below) or any(
            is_word(x) and x in other for x in filled[:2] for other in below
        ):
            return False
        numbered = not any(
            is_word(x) for other in below[1 + (len(below) > 2) :] for x in other[: kind.pooled]
        )
        spaced_names = any(" " in x and is_word(x) for other in below[1:] for x in other[:2])
        unlike_names = (" " in filled[0] and not spaced_names) or (
            set_apart and numbered and not is_word(after[0])
        )
        prose = len(filled) > max(2, width) or (len(filled) == 1 and unlike_names)
        if kind.is_heading(after, below[1:]) or (kind.pooled == 2 and prose):
            return True
        if options.get("header") is False:
            return kind.pooled == 2 and numbered and (len(filled) == 1 or is_word(after[0]))
        may_head = kind.pooled == 2 or bool(options.get("header")) or heads_items(after)
        return numbered and may_head and is_word(after[0]) and looks_numeric(below[-1][0])
    if filled[-1].endswith("=") and (len(filled) == 1 or grid.delimiter == " ") and not options.get("header"):
        return True  # MATLAB's `K =`
    if len(filled) == 1 and width > 1:
        return width > 2 or bool(row[0])  # `,x` heads one column with an index
    if width == 1 and not kind.samples and not kind.square:
        return len(filled) > 1 or is_word(after[0])  # the last line of words is the header
    if grid.delimiter == " " and sum(map(looks_numeric, filled)) == len(filled) - 1 > 1:
        return False  # a named row of the wrong length
    spare = kind.square and len(below) >= max(2, width) and row[0] and len(set(after)) == len(after) > 1
    if spare and all(map(is_word, after[1:])) and not any(map(is_word, below[-1][1:])):
        return True  # a row too many, above the header
    if grid.delimiter != " " and not set_apart and not any(map(is_word, after)):
        return False  # more likely a header that does not fit its rows
    misfit = len(row) - grid.width() not in (0, -1) and len(filled) != width
    return misfit or (set_apart and len(filled) < width - 1)


def _labels_by_shape(grid: CellGrid, top: list[str], width: int, options: ReadOptions) -> tuple[bool, bool]:
    """Whether a square has a header, and row names. A row or a column too many may hold them."""
    header, row_names = grid.has_header(options), options.get("row_names")
    height, side = len(grid.rows), [row[0] for row in grid.rows[1:]]
    if grid.header is False:
        return False, False
    if height > width > 2:
        grid.refuse_totals()
    if row_names is not None:
        return height == width - row_names + 1 if header is None else header, row_names
    if height == width - 1 and (
        header is False or not (header or len(top) < width or all(map(is_word, top[not top[0] :])))
    ):
        return False, _are_labels([top[0], *side], grid, "the first column")
    if height == width + 1 and header is None:
        return _are_labels(top, grid, grid.place(0)), False
    if height == width > 1 and header is not False and _has_both_labels(grid, top, side, bool(header)):
        return True, True
    worded = height > 1 and not any(map(looks_numeric, top)) and (height != width or type(top[0]) is not Code)
    return worded if header is None else header, False


def _has_both_labels(grid: CellGrid, top: list[str], side: list[str], header: bool) -> bool:
    """The first row equals the first column in any symmetric matrix, so numbers need more evidence."""
    heads = top[-len(side) :]
    corner = top[0] if len(top) > len(side) else ""
    same, indexed = sorted(heads) == sorted(side), heads_an_index(corner)
    if not header and not indexed:  # the corner may be an entry, and a word may be a symbol
        if looks_numeric(corner) or type(corner) is Code:
            return False
        if any(is_word(cell) for row in grid.rows[1:] for cell in row[1:]) and all(map(is_word, heads)):
            raise doubt(grid, "names", "a row of symbols")
    if header or any(map(is_word, heads)) or _stored_as_text(heads, grid):
        return same or any(map(is_word, side)) or (numbers_rows(side) and indexed)
    if same and (corner == "item" or (not top[0] and numbers_rows(side))):
        return True
    numbered = (
        all(map(is_count, side)) and len(side) > 1 and heads == sorted(set(heads), key=alphabetical_key)
    )
    corner_is_name = corner.isalpha() and is_word(corner) and corner.lower() != "inf"
    plain = not any(is_word(cell) for row in grid.rows[1:] for cell in row)
    if same and numbered and plain and not grid.bare and (not corner or corner_is_name):
        if SHORT_SYMBOL.fullmatch(corner):
            raise doubt(grid, "labels", "the entries of a symmetric matrix")
        note(f"{grid.place(0)} and the first column were read as labels")
        return True
    return not corner and numbers_rows(heads) and all(map(is_word, side))


def _are_labels(cells: list[str], grid: CellGrid, where: str) -> bool:
    """Whether the one row or column too many holds labels."""
    if any(map(is_word, cells)) or _stored_as_text(cells, grid):
        return True
    if from_pandas := len(cells) > 1 and not grid.bare and counts_from(0, cells):
        note(f"{where} was read as the labels 0, 1, … that pandas writes")
    return from_pandas


def _stored_as_text(cells: list[str], grid: CellGrid) -> bool:
    """A sheet that stores `450` as text, and the cells below as numbers, has said that it is a label."""
    typed = not grid.bare and all(type(x) is Typed or not x for row in grid.rows[1:50] for x in row[1:])
    as_text = all(type(cell) is str and _DECIMAL.fullmatch(cell) for cell in cells)
    return typed and as_text and type(grid.rows[-1][-1]) is Typed


def _labels_by_cells(
    grid: CellGrid, top: list[str], width: int, options: ReadOptions, kind: Kind
) -> tuple[bool, bool]:
    """Whether there are a header, and row names, where the shape says nothing and the cells must."""
    header, row_names = grid.has_header(options), options.get("row_names")
    below, side = grid.rows[1:EVIDENCE_ROWS], [row[0] for row in grid.rows[1:]]
    short, distinct = len(top) == width - 1, len(set(side)) == len(side)
    indexed = width > 1 and (short or top[0] in ("", "Unnamed: 0"))
    if kind.pooled:  # a short or padded first row may be data, so the index must show itself
        heads = top[not short :]
        new = all(is_word(x) and not any(x in row for row in below) for x in heads) or counts_from(0, heads)
        regular = new and bool(below) and all(len(row) == width for row in below)
        counted = (numbers_rows(side) or all(map(R_POSITION.fullmatch, side))) and len(heads) > short
        indexed = indexed and regular and distinct and (counted or (len(heads) > 1 and not short))
        if header is None and (indexed or (row_names and not top[0]) or kind.is_heading(top, below)):
            header = True
        elif header is None:
            header = _heads_a_pool(grid.right_of(bool(row_names and top[1:])), kind.pooled)
            if header and kind.pooled == 2:
                grid.skipping(1, "a heading")
    elif not kind.samples:  # the first column may hold keys
        indexed = width > 1 and (short or heads_an_index(top[0])) and top[0] != "item" and numbers_rows(side)
        header = kind.is_heading(top, below) if header is None else header
    elif header is None:
        header = _heads_samples(grid, [""] * (width - len(top)) + top, below)
    if row_names is None and header and indexed and not distinct:
        raise InputError(
            "the first column has no name, yet its values repeat; "
            f"name it, or give {option('row_names')} to drop it"
        )
    return header, header and indexed if row_names is None else row_names


def _heads_a_pool(grid: CellGrid, pooled: int) -> bool:
    """Headings above numbered items, or pandas' labels 0, 1, … above named ones.

    Names may mix words and numbers. So above edges it takes two words, and above baskets the usual headings.
    """
    top = grid.rows[0][:pooled]
    others = (cell for row in grid.rows[1:] for cell in row[:pooled] if cell not in MISSING)
    if (first := next(others, None)) is None:
        return False
    if looks_numeric(first):
        worded = sum(map(is_word, top)) == 2 if pooled == 2 else any(top) and heads_items(top)
        return worded and all(map(looks_numeric, set(others)))
    return len(top) > 1 and counts_from(0, top) and not any(map(looks_numeric, set(others)))


def _heads_samples(grid: CellGrid, top: list[str], below: list[list[str]]) -> bool:
    """Whether the first row is unlike the rows below it."""
    if all(map(is_word, top)) and 2 * below.count(top) < len(below) and any(map(looks_numeric, below[-1])):
        below = [row for row in below if row != top]
    if not below:
        return all(map(is_word, top))
    columns = [set(column) - MISSING for column in zip_longest(*below, fillvalue="")]
    over = [(x, c) for x, c in zip(top, columns, strict=True) if c and all(map(looks_numeric, c))]
    heads = [x for x, _ in over]
    indexed = not top[0] and len(top) > 1 and len(columns[0]) == len(below)
    if (indexed and (counts_from(0, top[1:]) or numbers_rows([row[0] for row in below[:5]], least=3))) or (
        _stored_as_text(top[not top[0] :], grid)
    ):
        return True
    if any(map(is_word, heads)):
        if 2 * sum(map(looks_numeric, heads)) >= len(heads):
            raise doubt(grid, "names", "a sample with a stray word")
        return True
    if len(top) > 1 and not grid.bare and counts_from(0, top):
        decimal_pair = len(top) == 2 == len(over) and not any(map(is_count, below[0]))
        if any(map(_is_foreign, top, columns)) and not decimal_pair:  # two curves may well start at 0 and 1
            note(f"{grid.place(0)} was read as names; give {option('header', False)} if it is data")
            return True
        raise doubt(grid, "the labels 0, 1, … that pandas writes", "the first sample")
    if any(map(looks_numeric, heads)):
        if len(below) > 2 and len(set(heads)) == len(heads) > 1 and not grid.bare:
            whole = len(below) > 3 and all(is_count(x) and _is_foreign(x, c) and len(c) > 2 for x, c in over)
            if whole or all(_is_far(x, column) for x, column in over):
                raise doubt(grid, "numbers that name the columns", "the first sample")
        if len(heads) > 2 and not grid.bare and is_count(heads[0]) and counts_from(int(heads[0]), heads):
            raise doubt(grid, "numbers that name the columns", "the first sample")
        return False
    recurring = sum(cell in column for cell, column in zip(top, columns, strict=True))
    if recurring == sum(cell not in MISSING for cell in top):
        note(f"{grid.place(0)} was read as data; give {option('header')} if it holds names")
        return False
    if recurring:
        raise doubt(grid, "names", "the first sample")
    return True


def _is_foreign(label: str, column: set[str]) -> bool:
    """Whether a column of decimals, words or bits could not hold this whole number."""
    bits = column <= {"0", "1", "-1"}
    return label not in column and (bits or not any(x.lstrip("-").isdigit() for x in column))


def _is_far(cell: str, column: set[str]) -> bool:
    """Whether a number lies several spreads from its column. Floats only choose to ask the user."""
    if not all(map(_DECIMAL.fullmatch, [cell, *column])):
        return False
    value, *values = (float(x.replace(",", ".")) for x in [cell, *column])
    spread = 3 * max(max(values) - min(values), len(values) == 1)
    return not min(values) - spread <= value <= max(values) + spread
