"""What stands above a file of baskets, and baskets kept as a table: one-hot, in pairs, or as lists."""

import re
from typing import Any

from exactpma.io.cells import PADDING, names_from
from exactpma.io.content import parse_structured
from exactpma.io.grid import Grid
from exactpma.io.layout import Kind, doubt, lay_out
from exactpma.io.numbering import counts_from, is_count, numbers_rows, whole_name
from exactpma.io.options import ReadOptions
from exactpma.io.spelling import TRUTH, is_word, looks_numeric
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.errors import InputError, option, quoted
from exactpma.runtime.limits import MAX_ITEMS

_BITS = TRUTH | {"0": "0", "1": "1"}
_LIST = re.compile(r"\[.*\]|\{.*\}|\(.*\)|set\(\)|frozenset\(.*\)", re.DOTALL)
_QUANTITY = re.compile(r"[0-9]*+[.,]?[0-9]++|[0-9]++")
_SEVERAL = re.compile(r"[,' ]|^\[[0-9]*+\]$")


def _is_heading(row: list[str], below: list[list[str]]) -> bool:
    """R's V1, V2, … or X1, X2, … above rows of their width."""
    heads = row[not row[0] :]
    from_r = all(x[:1] in "VX" for x in heads) and counts_from(1, (x[1:] for x in heads)) and len(heads) > 1
    return (
        from_r and bool(below) and all(len(x) - len(row) in (0, 1) and not set(heads) & set(x) for x in below)
    )


def find_layout(sample: Grid) -> str:
    """Lines of items, unless every row has the same cells and they cannot be items."""
    top, *rows = sample.trimmed().rows
    lists = [cell for row in sample.rows for cell in row if _LIST.fullmatch(cell)]
    if 2 * len(lists) > len(rows) > 0 and any(map(_SEVERAL.search, lists)):
        return "lists"
    while (
        len(rows) > 2
        and is_word(top[0])
        and not any(x in _BITS or is_count(x) for x in rows[0][1:] or rows[0])
    ):
        if len(sample.rows) - len(rows) > 4 or (len(top) == len(rows[-1]) and all(top)):
            break
        top, *rows = rows  # a title
    if not rows or any(len(row) != len(rows[-1]) for row in rows):
        return "lines"
    columns = [set(map(whole_name, column)) for column in zip(*rows, strict=True)]
    flags = [column for column in columns if _BITS.keys() >= column]
    if len(flags) > 1:
        places = [j for j, column in enumerate(columns) if column in flags]
        repeats = any(len({row[j] for j in places}) < len(flags) for row in rows)
        headed = not _BITS.keys() >= set(map(whole_name, top[-len(flags) :]))
        if headed and (repeats or set.union(*flags) & TRUTH.keys()):
            return "one-hot"
        if repeats or (headed and len(flags) == len(columns) and not any(map(is_count, top))):
            raise InputError(
                "this looks like a table of 0 and 1 with a column for each item; "
                f"give {option('layout', 'one-hot')} if it is, "
                f"or {option('layout', 'lines')} if 0 and 1 are items"
            )
    if len(columns) == 2 and all(map(is_count, columns[0])) and len(columns[0]) < len(rows):
        headed = not is_count(top[0]) and not (top[0] and any(map(is_count, columns[1])))
        if headed or (len(columns[0]) > 1 and not any(map(looks_numeric, columns[1] | {top[-1]}))):
            raise doubt(
                sample,
                "the start of a list of basket numbers and items",
                "a basket",
                "layout",
                ("pairs", "lines"),
            )
    if _may_hold_quantities(top, rows):
        layouts = ("one-hot", "pairs", "lines") if len(columns) == 2 else ("one-hot", "lines")
        raise doubt(
            sample, "the start of a table with a column for each item", "of lines of items", "layout", layouts
        )
    return "lines"


def _may_hold_quantities(top: list[str], rows: list[list[str]]) -> bool:
    """Whether rows of one length hold numbers that repeat within a row, or that stand under items' names."""
    width = len(rows[0])
    has_labels = len(top) == width - 1 or not top[0] or any(is_word(row[0]) for row in rows)
    cells = [[whole_name(cell) for cell in row[has_labels:] if cell not in PADDING] for row in rows]
    if width - has_labels < 2 or not all(looks_numeric(cell) for row in cells for cell in row):
        return False
    names = top[has_labels - width :]
    stems = {name.rstrip("0123456789") for name in names}  # item1, item2 are places in a basket
    named = len(top) in (width - 1, width) and all(map(is_word, names)) and len(stems) > 1
    return named or any(len(set(row)) < len(row) for row in cells)


def _refuse_numbered_baskets(body: Grid) -> None:
    """First cells that count up, as in `t1`, `t2`, `t3`, and stand nowhere else, are likely labels."""
    firsts = [re.fullmatch(r"(\D*+)([0-9]{1,18}):?(?: .*)?", row[0]) for row in body.rows]
    labels = [first for first in firsts if first]
    if not 2 < len(labels) == len(firsts) or len({label[1] for label in labels}) > 1:
        return
    items = [cell for row in body.rows for cell in row[1:] if cell]
    counting = counts_from(int(labels[0][2]), (str(int(label[2])) for label in labels))
    if counting and len(set(items)) < len(items) and not {row[0] for row in body.rows} & set(items):
        raise doubt(body, "a label and its basket", "a basket alone", "row_names")


def lines_above(sample: Grid, options: ReadOptions) -> tuple[int, bool]:
    """The last line that stands above the baskets, or 0; and whether each line starts with a label."""
    body, columns, labels = lay_out(sample, options, Kind(pooled=MAX_ITEMS, is_heading=_is_heading))
    top = sample.rows[0]
    padded = all(len(row) == len(top) for row in sample.rows) and not all(map(all, sample.rows))
    if columns is None and options.get("header") is None and len(top) > 1 and counts_from(0, top) and padded:
        raise doubt(sample, "the labels that pandas writes", "a basket")
    if labels is None and options.get("row_names") is None and options.get("layout") is None:
        _refuse_numbered_baskets(body)
    above = len(sample.rows) - len(body.rows)
    last = sample.lines[above - 1] if above else 0
    sure = options.get("header") or options.get("blank_lines") or labels or _is_heading(top, sample.rows[1:])
    if above and body.rows and body.lines[0] > last + 1 and not sure:
        raise InputError(
            f"line {last + 1} may be an empty basket or belong to the heading; "
            f"give {option('skip', last)} for the first, {option('skip', last + 1)} for the second"
        )
    return last, labels is not None


def from_table(
    grid: Grid, layout: str, options: ReadOptions
) -> tuple[list[list[Any] | None], list[str] | None]:
    """The baskets, with None for each blank row; and the items' names if the table lists them."""
    if layout == "one-hot":
        return _from_one_hot(grid, options)
    grid = grid.trimmed()
    if layout == "lists":
        found = [[cell for cell in row if _LIST.fullmatch(cell)] for row in grid.rows]
        start = next((i for i, cells in enumerate(found[:5]) if cells), 0)
        grid.skipping(max(0, start - 1), "a title")
        return [_listed(found[i], grid, i) for i in range(start, len(found))], None
    body = lay_out(grid, options, Kind(samples=True)).body
    body.require_width(2)
    baskets: dict[str, list[Any]] = {}
    for key, item in body.rows:
        baskets.setdefault(key, []).extend([] if item in PADDING else [whole_name(item)])
    return list(baskets.values()), None


def _from_one_hot(grid: Grid, options: ReadOptions) -> tuple[list[list[Any] | None], list[str] | None]:
    """A column for each item. Only a user who names this layout may fill it with quantities."""
    top = grid.trimmed().rows[0]
    if options.get("header") is None:
        is_sample = all(cell in _BITS or cell in PADDING or looks_numeric(cell) for cell in top[1:])
        counts_columns = len(top) > 2 and numbers_rows(top)
        options = options | {"header": not is_sample or counts_columns or (not top[0] and all(top[1:]))}
    body, columns, labels = lay_out(grid, options, Kind(samples=True))
    if not body.rows or not body.rows[0]:
        return [], None
    side = [row[0] for row in body.rows]
    if is_word(side[0]) and side[0] not in _BITS:
        body, columns = body.right_of(1), columns and columns[1:]
    elif (
        labels is None
        and options.get("row_names") is None
        and len(set(filter(is_count, side))) == len(side) > 2
    ):
        raise InputError(
            "no two values of the first column are equal, so it may label the baskets; "
            f"give {option('row_names')} or {option('row_names', False)}"
        )
    names = names_from(columns) if columns else list(item_names(None, len(body.rows[0])))
    present = {
        cell: _marks_presence(cell, options.get("layout") == "one-hot") for cell in set().union(*body.rows)
    }
    by_line: dict[int, list[Any] | None] = {}
    for i, row in enumerate(body.rows):
        if odd := [j for j, cell in enumerate(row) if present[cell] is None]:
            raise InputError(
                f"{body.place(i, odd[0])}: {quoted(row[odd[0]])} is not 0, 1, True or False; correct it, "
                f"give {option('row_names')} if the first column labels the baskets, or "
                f"{option('layout', 'one-hot')} if the cells are quantities"
            )
        by_line[body.lines[i]] = [name for name, cell in zip(names, row, strict=True) if present[cell]]
    if "" in present:  # where an empty cell means 0, a row of them may be an empty basket
        above = grid.trimmed().lines[-len(body.rows) - 1] if columns else 0
        by_line |= {
            n: None for n, row in zip(grid.lines, grid.rows, strict=True) if n > above and not any(row)
        }
    return [by_line[line] for line in sorted(by_line)], names


def _marks_presence(cell: str, quantities: bool) -> bool | None:
    """Whether a cell of a one-hot table says that the item is there; None if it says neither."""
    if whole_name(cell) in _BITS:
        return _BITS[whole_name(cell)] == "1"
    if quantities and (cell in PADDING or _QUANTITY.fullmatch(cell)):
        return cell not in PADDING and bool(cell.strip("0.,"))
    return None


def _listed(cells: list[str], grid: Grid, row: int) -> list[Any]:
    text = re.sub(r"^(?:frozen)?set\((.*)\)$", r"\1", cells[0]) if len(cells) == 1 else "?"
    if not isinstance(items := parse_structured(text or "[]", lines_are_rows=False), list):
        raise InputError(f"{grid.shown(row)}, does not hold one list; write it like ['tea', 'rice']")
    return items
