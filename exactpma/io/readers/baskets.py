"""Read baskets of items: one a line, a list of lists, or a table (one-hot, pairs, or a column of lists).

This module finds the layout and questions the result. `basket_lines` does the streaming.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from exactpma.io.containers.binary import read_binary
from exactpma.io.containers.content import parse_structured
from exactpma.io.containers.delimited import hashtag_doubt, split_line, split_text, without_excel_hint
from exactpma.io.containers.documents import cell_of, declared_names, member
from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.names import (
    PADDING,
    alphabetical_key,
    counts_from,
    in_quotes,
    is_count,
    name_cell,
    names_from,
    note_odd_names,
    numbers_rows,
    refuse_look_alikes,
    unguard,
    whole_name,
)
from exactpma.io.containers.source import (
    ReadOptions,
    chosen_layout,
    either,
    joined,
    note,
    opened,
    whole_lines,
)
from exactpma.io.containers.spelling import TRUTH, Typed, is_word, looks_numeric
from exactpma.io.readers.basket_lines import END, BasketBits, LineReader
from exactpma.io.readers.layout import Kind, doubt, heads_items, lay_out
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.atomic import FilePath
from exactpma.runtime.errors import InputError, option, quoted
from exactpma.runtime.limits import MAX_ITEMS
from exactpma.runtime.progress import track

_BRACKETED = re.compile(r"\s*+(?:#[^\n]*+\s*+)*+(?:[\w.]++ *+= *+)?(?:(?:np\.)?array)?[\[({]")
_QUOTED_LIST = re.compile(r"""^"[\[({].*[\])}]"$""", re.MULTILINE)  # as pandas writes a column of lists

_LINES_COMPARED = 50
_BITS = TRUTH | {"0": "0", "1": "1"}
_LIST = re.compile(r"\[.*\]|\{.*\}|\(.*\)|set\(\)|frozenset\(.*\)", re.DOTALL)
_R_NAME = re.compile(r"[VX][0-9]+")
_QUANTITY = re.compile(r"[0-9]*+[.,]?[0-9]++|[0-9]++")
_SEVERAL = re.compile(r"[,' ]|^\[[0-9]*+\]$")


@dataclass(frozen=True, eq=False)
class Baskets:
    """Bit b of row i of `columns` says whether basket b holds item i. Iterating gives tuples of indices.

    >>> list(Baskets(("tea", "rice"), 2, np.array([[0b11], [0b10]], np.uint64)))
    [(0,), (0, 1)]
    """

    names: tuple[str, ...]
    count: int
    columns: NDArray[np.uint64]

    @property
    def empty_count(self) -> int:
        return self.count - int(np.bitwise_count(np.bitwise_or.reduce(self.columns, axis=0)).sum())

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        for word in range(0, self.columns.shape[1], 64):
            block = np.ascontiguousarray(self.columns[:, word : word + 64]).view(np.uint8)
            for basket in np.unpackbits(block, axis=1, bitorder="little").T[: self.count - 64 * word]:
                yield tuple(np.flatnonzero(basket).tolist())

    def __repr__(self) -> str:
        return f"<{self.count:,} baskets of {len(self.names)} items>"


def read_baskets(path: FilePath, **options: Unpack[ReadOptions]) -> Baskets:
    r"""Read baskets: a line each, where an empty line is an empty basket; a list of lists; or a table.

    Parameters
    ----------
    path, **options
        As for `read_matrix`. `blank_lines="skip"` passes over blank lines, and `"empty"` confirms them.

    Returns
    -------
    Baskets

    Raises
    ------
    InputError
        If the file holds no baskets, or can be read in two ways.

    Examples
    --------
    >>> _ = open("b.csv", "w").write("tea,rice\n\ntea\n")
    >>> read_baskets("b.csv")
    <3 baskets of 2 items>
    """
    with opened(path, options) as source:
        if (grid := read_binary(source)) is not None:
            lines = (",".join(map(in_quotes, row)) + "\n" for row in grid.rows)
            baskets = _from_text(iter(["".join(lines)]), options | {"delimiter": ","}, 0)
        else:
            baskets = _from_text(source.chunks(), options, source.skipped_lines)
        if not baskets.count:
            raise InputError("there are no baskets in it; check that it is the right file")
    return baskets


def _from_text(chunks: Iterator[str], options: ReadOptions, skipped: int) -> Baskets:
    layout = chosen_layout(options, "lines", "one-hot", "pairs", "lists")
    start = next(chunks, "")
    in_cells = layout == "lists" or options.get("delimiter") or _QUOTED_LIST.search(start)
    if _BRACKETED.match(start) and not in_cells:
        return _from_document(joined(chain([start], chunks)), options)
    pieces = whole_lines(chain([start], chunks))
    first, options, hinted = without_excel_hint(next(pieces, ""), options)
    skipped += hinted
    sample = LineReader(BasketBits(), options, skipped + 1).sample(first)
    if sample.rows:
        if (layout := layout or _find_layout(sample)) != "lines":
            text = "\n" * skipped + joined(chain([first], pieces))
            grid = split_text(text, options | {"delimiter": sample.delimiter})
            return _from_lists(*_from_table(grid, layout, options), options)
        last, row_names = _lines_above(sample, options, _may_be_ours(first))
        if last:
            first, skipped = first.split("\n", last - skipped)[-1], last
        options = options | {"row_names": row_names}
    return _from_lines(first, pieces, options, skipped + 1)


def _from_lines(first: str, pieces: Iterator[str], options: ReadOptions, first_line: int) -> Baskets:
    bits = BasketBits()
    reader = LineReader(bits, options, first_line)
    with track("reading", None, "baskets") as advance:
        for piece in chain([first], pieces):
            before = bits.count
            reader.add(piece)
            advance(bits.count - before)
    numbered = bool(bits.codes) and all(map(is_count, bits.codes))
    if reader.first_hashtag and options.get("comments") is None and not numbered:
        raise hashtag_doubt(*reader.first_hashtag)
    if bits.repeats >= max(1, bits.count - 3) and len(TRUTH.keys() & bits.codes) == 2:
        raise InputError(
            f"True and False repeat in most lines; give {option('layout', 'one-hot')} if this is a table"
        )
    refuse_look_alikes(bits.codes)
    baskets = _collected(bits, None)
    if not baskets.count:
        return baskets
    if bits.blank_lines:
        _refuse_double_spacing(baskets, bits.blank_lines)
    if not options.get("delimiter"):
        _refuse_quoted_lines(baskets)
    if options.get("layout") is None:
        _note_pairs(baskets)
    if options.get("header") is None:
        _question_first_line(baskets, options, _may_be_ours(first) and not bits.repeats)
    _note_mentions(bits, names_listed=False)
    return baskets


def _collected(bits: BasketBits, names: list[str] | None) -> Baskets:
    order = names or _item_order(list(bits.codes))
    return Baskets(tuple(order), bits.count, bits.columns(order))


def _note_mentions(bits: BasketBits, *, names_listed: bool) -> None:
    if count := bits.blank_lines:
        read_as = "line was read as an empty basket" if count == 1 else "lines were read as empty baskets"
        note(f"{count:,} blank {read_as}; {_blank_line_options()}")
    if bits.repeats:
        note(f"{bits.repeats:,} repeats of an item within a basket were counted once")
    if not names_listed:
        note_odd_names(bits.codes, "items")


def _blank_line_options() -> str:
    skip, empty = option("blank_lines", "skip"), option("blank_lines", "empty")
    return f"give {skip} to pass over blank lines, or {empty} to confirm"


def _from_document(text: str, options: ReadOptions) -> Baskets:
    lists = parse_structured(text, lines_are_rows=False)
    names = None
    if isinstance(lists, dict):
        names = declared_names(lists)
        lists = member(lists, ("samples", "baskets", "list_of_samples"), options)
    if isinstance(lists, list) and not any(isinstance(basket, list) for basket in lists):
        lists = [lists]
    if not isinstance(lists, list) or not all(isinstance(basket, list) for basket in lists):
        raise InputError(
            'these are not baskets; give a list of lists such as [[0, 2], [], [1]], or "samples"'
        )
    rows = [list(map(cell_of, basket)) for basket in lists]
    if names is None and rows and all(rows):
        grid = CellGrid(rows, range(1, len(rows) + 1), unit="row", header=False)
        if (options.get("layout") or _find_layout(grid)) == "one-hot":
            lists, names = _from_table(grid, "one-hot", options)
    return _from_lists(lists, names, options)


def _from_lists(lists: list[list[str] | None], names: list[str] | None, options: ReadOptions) -> Baskets:
    """None stands for a blank line."""
    bits = BasketBits()
    if options.get("blank_lines") is None:
        bits.blank_lines = lists.count(None)
    elif options.get("blank_lines") == "skip":
        lists = [basket for basket in lists if basket is not None]
    for name in item_names(names, len(names)) if names else ():
        bits.code(name)
    codes = []
    for number, basket in enumerate(lists, 1):
        for item in basket or ():
            name = cell_of(item)
            if name not in bits.codes:
                name = whole_name(name) if type(name) is Typed else name
                if item is None or (names and name not in bits.codes):
                    raise InputError(f"basket {number} holds {quoted(name)}, which is no item; correct it")
            codes.append(bits.code(name))
        codes.append(END)
    bits.add(np.array(codes, dtype=np.int16))
    _note_mentions(bits, names_listed=names is not None)
    return _collected(bits, names)


def _refuse_double_spacing(baskets: Baskets, blank_lines: int) -> None:
    words = np.bitwise_or.reduce(baskets.columns, axis=0).astype("<u8")
    filled = np.unpackbits(words.view(np.uint8), bitorder="little")[: baskets.count]
    if np.count_nonzero(filled) > max(20, baskets.count // 4) and not filled[1::2].any():
        raise InputError(
            f"every second line is blank, for {blank_lines:,} empty baskets; {_blank_line_options()}"
        )


def _note_pairs(baskets: Baskets) -> None:
    """Lines of a basket's number and one item have two cells each, and none of them repeats."""
    if not 4 < baskets.count <= len(baskets.names) ** 2:
        return
    if np.bitwise_count(baskets.columns).sum() != 2 * baskets.count or baskets.empty_count:
        return
    # The mean size is 2 and no basket is empty, so all have size 2 if none has an odd size.
    if not np.bitwise_xor.reduce(baskets.columns, axis=0).any():
        note(
            "every line was read as a basket of two items; if a line is the number of a basket and one "
            f"of its items, give {option('layout', 'pairs')}"
        )


def _may_be_ours(text: str) -> bool:
    """Whether `write_baskets` could have written the first lines. What it wrote must lose no line."""
    lines = [line for line in text.split("\n", _LINES_COMPARED)[:-1] if line]

    def as_we_write(line: str, separator: str) -> bool:
        cells = dict.fromkeys(split_line(line, separator, 1))
        return line == separator.join(name_cell(unguard(cell)) for cell in cells if cell not in PADDING)

    return any(all(as_we_write(line, separator) for line in lines) for separator in ",\t")


def _question_first_line(baskets: Baskets, options: ReadOptions, may_be_ours: bool) -> None:
    """A title or a heading looks like a basket whose items never come again."""
    later_count = baskets.count - baskets.empty_count - 1
    if later_count < 1 or all(map(is_count, baskets.names)):
        return
    recurs = np.bitwise_count(baskets.columns).sum(axis=1) > 1
    recurring = set(compress(baskets.names, recurs))
    first = [baskets.names[i] for i in next(filter(None, baskets))]
    others = set(baskets.names).difference(first)
    among_numbers = 2 * sum(map(looks_numeric, others)) > len(others)
    suspects = list(filter(is_word, first)) if among_numbers else first  # the 1 of `Day 1` may recur
    if not suspects or recurring.intersection(suspects):
        return
    if options.get("skip") is not None and not among_numbers:
        return
    usual_heading = heads_items(first) and not any(heads_items([name]) for name in others)
    row_of_words = among_numbers and len(suspects) == len(first) > 1 and not any(map(is_word, recurring))
    heads_columns = row_of_words and len(first) == max(map(len, islice(baskets, _LINES_COMPARED)))
    ordinary_count = int(np.bitwise_count(np.bitwise_or.reduce(baskets.columns[recurs], axis=0)).sum())
    if not (usual_heading or among_numbers) and 2 * ordinary_count < later_count:
        return  # few items recur anywhere
    problem = f"{quoted(suspects[0])} stands in the first line and in no other"
    mend = (
        f"{option('header')} if that is a heading, {option('skip', ...)} for titles, "
        f"or {option('header', False)} if it is a basket"
    )
    if usual_heading or heads_columns or not may_be_ours:
        raise InputError(f"{problem}; give {mend}")
    note(f"{problem}, and that line was read as a basket; give {mend}")


def _refuse_quoted_lines(baskets: Baskets) -> None:
    """A spreadsheet with a whole basket in each cell writes every line as one quoted item."""
    with_comma = next((name for name in baskets.names if "," in name), None)
    if with_comma and np.bitwise_count(baskets.columns).sum() == baskets.count - baskets.empty_count:
        raise InputError(
            f"no basket has two items, and {quoted(with_comma)} is one item because it stands in quotes; "
            f"remove the quotes, or give {option('delimiter', 'comma')} if that is its name"
        )


def _item_order(names: list[str]) -> list[str]:
    """Words in sorted order. Numbers in theirs, with the gaps filled unless they are sparse, like codes."""
    if not names or not all(map(is_count, names)):
        return sorted(names, key=alphabetical_key)
    numbers = sorted(map(int, names))
    if numbers[-1] > min(2 * len(names) + 8, MAX_ITEMS - 1) or any(name != str(int(name)) for name in names):
        return sorted(names, key=int)
    return [str(number) for number in range(min(numbers[0], 1), numbers[-1] + 1)]


def _is_r_heading(row: list[str], below: list[list[str]]) -> bool:
    """R's V1, V2, … or X1, X2, … above rows of their width, in which no item is spelled so."""
    heads = row[not row[0] :]
    if len(heads) < 2 or not all(map(_R_NAME.fullmatch, heads)) or not counts_from(1, (x[1:] for x in heads)):
        return False
    regular = bool(below) and all(len(other) - len(row) in (0, 1) for other in below)
    return regular and not any(map(_R_NAME.fullmatch, chain(*below)))


def _find_layout(sample: CellGrid) -> str:
    """Lines of items, unless every row has the same cells and they cannot be items."""
    top, *rows = sample.trimmed().rows
    lists = [cell for row in sample.rows for cell in row if _LIST.fullmatch(cell)]
    if 2 * len(lists) > len(rows) > 0 and any(map(_SEVERAL.search, lists)):
        return "lists"
    while len(rows) > 2 and is_word(top[0]) and len(sample.rows) - len(rows) <= 4:
        above_flags = any(cell in _BITS or is_count(cell) for cell in rows[0][1:] or rows[0])
        if above_flags or (len(top) == len(rows[-1]) and all(top)):
            break
        top, *rows = rows  # a title
    if not rows or any(len(row) != len(rows[-1]) for row in rows):
        return "lines"
    columns = [set(map(whole_name, column)) for column in zip(*rows, strict=True)]
    flags = [column for column in columns if _BITS.keys() >= column]
    if len(flags) > 1:
        positions = [j for j, column in enumerate(columns) if column in flags]
        repeats = any(len({row[j] for j in positions}) < len(flags) for row in rows)
        headed = not _BITS.keys() >= set(map(whole_name, top[-len(flags) :]))
        if headed and (repeats or set.union(*flags) <= TRUTH.keys()):
            return "one-hot"
        if repeats or (headed and len(flags) == len(columns) and not any(map(is_count, top))):
            raise InputError(
                "this looks like a table of 0 and 1 with a column for each item; "
                f"give {option('layout', 'one-hot')} if it is, "
                f"or {option('layout', 'lines')} if 0 and 1 are items"
            )
    if len(columns) == 2 and all(map(is_count, columns[0])) and len(columns[0]) < len(rows):
        headed = not is_count(top[0]) and not (top[0] and any(map(is_count, columns[1])))
        numbers = [int(whole_name(row[0])) for row in rows]
        in_order = numbers == sorted(numbers) and len(set(map(tuple, rows))) == len(rows)
        worded = not any(map(looks_numeric, columns[1] | {top[-1]}))
        # A basket lists numbered items in rising order, whereas the number of a basket outgrows its item's.
        falling = any(
            is_count(row[1]) and number >= int(row[1]) for number, row in zip(numbers, rows, strict=True)
        )
        if headed or (in_order and (worded or (falling and len(rows) > 5)) and len(columns[0]) > 2):
            meaning = "the start of a list of basket numbers and items"
            raise doubt(sample, meaning, "a basket", "layout", ("pairs", "lines"))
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
    has_names = len(top) in (width - 1, width) and all(map(is_word, names)) and len(stems) > 1
    return has_names or any(len(set(row)) < len(row) for row in cells)


def _refuse_numbered_baskets(body: CellGrid) -> None:
    """First cells that count up, as in `t1`, `t2`, `t3`, and stand nowhere else, are likely labels."""
    firsts = [re.fullmatch(r"(\D*+)([0-9]{1,18}):?(?: .*)?", row[0]) for row in body.rows]
    labels = [first for first in firsts if first]
    if not 2 < len(labels) == len(firsts) or len({label[1] for label in labels}) > 1:
        return
    items = [cell for row in body.rows for cell in row[1:] if cell]
    if len(labels) < 12 and any(item.rstrip("0123456789") == labels[0][1] for item in items):
        return  # they are spelled like the items, and a few baskets may start so by chance
    counting = counts_from(int(labels[0][2]), (str(int(label[2])) for label in labels))
    if counting and len(set(items)) < len(items) and not {row[0] for row in body.rows} & set(items):
        raise doubt(body, "a label and its basket", "a basket alone", "row_names")


def _lines_above(sample: CellGrid, options: ReadOptions, may_be_ours: bool) -> tuple[int, bool]:
    """The last line that stands above the baskets, or 0; and whether each line starts with a label."""
    body, columns, labels = lay_out(sample, options, Kind(pooled=MAX_ITEMS, is_heading=_is_r_heading))
    top = sample.rows[0]
    padded = all(len(row) == len(top) for row in sample.rows) and not all(map(all, sample.rows))
    if columns is None and options.get("header") is None and len(top) > 1 and counts_from(0, top) and padded:
        raise doubt(sample, "the labels that pandas writes", "a basket")
    if labels is None and options.get("row_names") is None and options.get("layout") is None:
        _refuse_numbered_baskets(body)
    above = len(sample.rows) - len(body.rows)
    last = sample.lines[above - 1] if above else 0
    sure = (
        options.get("header") or options.get("blank_lines") or labels or _is_r_heading(top, sample.rows[1:])
    )
    if above and body.rows and body.lines[0] > last + 1 and not sure:
        raise InputError(
            f"line {last + 1} may be an empty basket or belong to the heading; "
            f"give {option('skip', last)} for the first, {option('skip', last + 1)} for the second"
        )
    if columns and options.get("header") is None:
        if may_be_ours:
            raise doubt(sample, "a heading", "a basket")
        if labels is None:
            sample.below(above - 1).skipping(1, "a heading")
    return last, labels is not None


def _from_table(
    grid: CellGrid, layout: str, options: ReadOptions
) -> tuple[list[list[str] | None], list[str] | None]:
    """The baskets, with None for each blank row; and the items' names if the table lists them."""
    if layout == "one-hot":
        return _from_one_hot(grid, options)
    grid = grid.trimmed()
    if layout == "lists":
        found = [[cell for cell in row if _LIST.fullmatch(cell)] for row in grid.rows]
        start = next((i for i, cells in enumerate(found[:5]) if cells), 0)
        grid.skipping(max(0, start - 1), "a title")
        return [_items_in_list(found[i], grid, i) for i in range(start, len(found))], None
    body = lay_out(grid, options, Kind(samples=True)).body
    body.require_width(2)
    baskets: dict[str, list[str]] = {}
    for key, item in body.rows:
        baskets.setdefault(key, []).extend([] if item in PADDING else [whole_name(item)])
    return list(baskets.values()), None


def _from_one_hot(grid: CellGrid, options: ReadOptions) -> tuple[list[list[str] | None], list[str] | None]:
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
            f"give {either('row_names')}"
        )
    names = names_from(columns) if columns else list(item_names(None, len(body.rows[0])))
    present = {
        cell: _marks_presence(cell, options.get("layout") == "one-hot") for cell in set().union(*body.rows)
    }
    by_line: dict[int, list[str] | None] = {}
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


def _items_in_list(cells: list[str], grid: CellGrid, row: int) -> list[str]:
    text = re.sub(r"^(?:frozen)?set\((.*)\)$", r"\1", cells[0]) if len(cells) == 1 else "?"
    if not isinstance(items := parse_structured(text or "[]", lines_are_rows=False), list):
        raise InputError(f"{grid.shown(row)}, does not hold one list; write it like ['tea', 'rice']")
    return items
