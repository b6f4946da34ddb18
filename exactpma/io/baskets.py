"""Baskets of items, one a line. The file is streamed, and a basket is kept as one bit for each item."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from exactpma.io.basket_bits import END, BasketBits
from exactpma.io.basket_lines import LineReader, whole_lines
from exactpma.io.basket_tables import find_layout, from_table, lines_above
from exactpma.io.binary import read_binary
from exactpma.io.cells import in_quotes, name_cell
from exactpma.io.content import parse_structured
from exactpma.io.delimited import hashtag_doubt, split_text, without_excel_hint
from exactpma.io.documents import cell_of, listed_names, member
from exactpma.io.grid import Grid
from exactpma.io.numbering import alphabetical_key, is_count, note_odd_names, whole_name
from exactpma.io.options import ReadOptions, chosen_layout, note
from exactpma.io.source import FilePath, joined, opened
from exactpma.io.spelling import TRUTH, Typed
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.errors import InputError, option, quoted
from exactpma.runtime.limits import MAX_ITEMS
from exactpma.runtime.progress import track

_BRACKETED = re.compile(r"\s*+(?:#[^\n]*+\s*+)*+(?:[\w.]++ *+= *+)?(?:(?:np\.)?array)?[\[({]")
_QUOTED_LIST = re.compile(r"""^"[\[({].*[\])}]"$""", re.MULTILINE)  # as pandas writes a column of lists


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
        As for `read_matrix`.

    Returns
    -------
    Baskets

    Examples
    --------
    >>> _ = open("b.csv", "w").write("tea,rice\n\ntea\n")
    >>> read_baskets("b.csv")
    <3 baskets of 2 items>
    """
    with opened(path, options) as source:
        if (meaning := options.get("blank_lines")) not in (None, "skip", "empty"):
            raise InputError(f"{option('blank_lines', meaning)} is unknown; give skip or empty")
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
        if (layout := layout or find_layout(sample)) != "lines":
            text = "\n" * skipped + joined(chain([first], pieces))
            grid = split_text(text, options | {"delimiter": sample.delimiter})
            return _from_lists(*from_table(grid, layout, options), options)
        last, row_names = lines_above(sample, options)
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
    baskets = _collected(bits, None)
    if not baskets.count:
        return baskets
    if bits.blank_lines:
        _refuse_double_spacing(baskets, bits.blank_lines)
    if not options.get("delimiter"):
        _refuse_quoted_lines(baskets)
    if options.get("layout") is None:
        _note_pairs(baskets)
    if options.get("header") is None and options.get("skip") is None:
        _question_first_line(baskets, first, bits.repeats)
    _note_mentions(bits, names_listed=False)
    return baskets


def _collected(bits: BasketBits, names: list[str] | None) -> Baskets:
    order = names or _ordered(list(bits.codes))
    return Baskets(tuple(order), bits.count, bits.columns(order))


def _note_mentions(bits: BasketBits, *, names_listed: bool) -> None:
    if count := bits.blank_lines:
        read_as = (
            "blank line was read as an empty basket"
            if count == 1
            else "blank lines were read as empty baskets"
        )
        note(f"{count:,} {read_as}; {_blank_line_options()}")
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
        names = listed_names(lists)
        lists = member(lists, ("samples", "baskets", "list_of_samples"), options)
    if isinstance(lists, list) and not any(isinstance(basket, list) for basket in lists):
        lists = [lists]
    if not isinstance(lists, list) or not all(isinstance(basket, list) for basket in lists):
        raise InputError(
            'these are not baskets; give a list of lists such as [[0, 2], [], [1]], or "samples"'
        )
    rows = [list(map(cell_of, basket)) for basket in lists]
    if names is None and rows and all(rows):
        grid = Grid(rows, range(1, len(rows) + 1), unit="row", header=False)
        if (options.get("layout") or find_layout(grid)) == "one-hot":
            lists, names = from_table(grid, "one-hot", options)
    return _from_lists(lists, names, options)


def _from_lists(lists: list[list[Any] | None], names: list[str] | None, options: ReadOptions) -> Baskets:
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


def _question_first_line(baskets: Baskets, text: str, repeats: int) -> None:
    """A title or a heading looks like a basket whose items never come again."""
    recurs = np.bitwise_count(baskets.columns).sum(axis=1) > 1
    in_first = baskets.columns[:, 0] & 1 == 1
    ordinary = int(np.bitwise_count(np.bitwise_or.reduce(baskets.columns[recurs], axis=0)).sum())
    if not in_first.any() or recurs[in_first].any() or all(map(is_count, baskets.names)):
        return
    if 2 * ordinary < max(baskets.count - baskets.empty_count - 1, 1):
        return
    mend = f"{option('header')} if it is a heading or a title, or {option('header', False)} if it is a basket"
    # `write_baskets` may have written such a line, and those files must open as they are.
    as_we_write = ",".join(map(name_cell, compress(baskets.names, in_first)))
    if repeats or sorted(as_we_write) != sorted(text.partition("\n")[0].replace("\t", ",")):
        raise InputError(f"no item of the first line recurs; give {mend}")
    note(f"no item of the first line recurs, and it was read as a basket; give {mend}")


def _refuse_quoted_lines(baskets: Baskets) -> None:
    """A spreadsheet with a whole basket in each cell writes every line as one quoted item."""
    listed = next((name for name in baskets.names if "," in name), None)
    if listed and np.bitwise_count(baskets.columns).sum() == baskets.count - baskets.empty_count:
        raise InputError(
            f"no basket has two items, and {quoted(listed)} is one item because it stands in quotes; "
            "remove the quotes, or give --delimiter comma if that is its name"
        )


def _ordered(names: list[str]) -> list[str]:
    """Words in sorted order. Numbers in theirs, with the gaps filled unless they are sparse, like codes."""
    if not names or not all(map(is_count, names)):
        return sorted(names, key=alphabetical_key)
    numbers = sorted(map(int, names))
    if numbers[-1] > min(2 * len(names) + 8, MAX_ITEMS - 1) or any(name != str(int(name)) for name in names):
        return sorted(names, key=int)
    return [str(number) for number in range(min(numbers[0], 1), numbers[-1] + 1)]
