"""Baskets of items, one a line. The file is streamed, and a basket is kept as one bit for each item."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, TextIO, Unpack

import numpy as np
from numpy.typing import NDArray

from exactpma.io.basket_bits import END, BasketBits
from exactpma.io.basket_lines import PIECE_CHARACTERS, LineReader, pieces
from exactpma.io.basket_tables import find_layout, from_table, lines_above
from exactpma.io.binary import read_binary
from exactpma.io.cells import in_quotes
from exactpma.io.content import parse_structured
from exactpma.io.delimited import split_text, without_excel_hint
from exactpma.io.documents import cell_of, listed_names, member
from exactpma.io.grid import Grid
from exactpma.io.numbering import alphabetical_key, is_count, note_odd_names, whole_name
from exactpma.io.options import ReadOptions, chosen_layout
from exactpma.io.source import FilePath, opened, rest_of
from exactpma.io.spelling import TRUTH, Typed
from exactpma.linalg.kernel import item_names
from exactpma.runtime.errors import InputError, InputWarning, quoted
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
        bits = BasketBits()
        if (grid := read_binary(source)) is not None:
            lines = "".join(",".join(map(in_quotes, row)) + "\n" for row in grid.rows)
            names, by_lines = _add_text(io.StringIO(lines), bits, options | {"delimiter": ","}, 0)
        else:
            with source.stream() as stream:
                names, by_lines = _add_text(stream, bits, options, source.skip_lines(stream))
        if not bits.count:
            raise InputError("there are no baskets in it; check that it is the right file")
        if bits.repeats >= max(1, bits.count - 3) and by_lines and len(TRUTH.keys() & bits.codes) == 2:
            raise InputError("True and False repeat in most lines; give --layout one-hot if this is a table")
        if bits.repeats:
            warnings.warn(
                f"{bits.repeats:,} repeats of an item within a basket were counted once",
                InputWarning,
                stacklevel=2,
            )
        if names is None:
            note_odd_names(bits.codes, "items")
        order = names or _ordered(list(bits.codes))
        baskets = Baskets(tuple(order), bits.count, bits.columns(order))
        if by_lines:
            _check_lines(baskets)
        if by_lines and not options.get("delimiter"):
            _refuse_quoted_lines(baskets)
    return baskets


def _add_text(
    stream: TextIO, bits: BasketBits, options: ReadOptions, skipped: int
) -> tuple[list[str] | None, bool]:
    """Returns the names of the items if the file lists them, and whether each line was a basket."""
    layout = chosen_layout(options, "lines", "one-hot", "pairs", "lists")
    start = stream.read(PIECE_CHARACTERS)
    if not (layout == "lists" or options.get("delimiter") or _QUOTED_LIST.search(start)) and _BRACKETED.match(
        start
    ):
        return _add_document(start + rest_of(stream), bits, options), False
    text = pieces(start, stream)
    first, options, hinted = without_excel_hint(next(text, ""), options)
    skipped += hinted
    sample = LineReader(bits, options, skipped + 1).sample(first)
    if sample.rows:
        if (layout := layout or find_layout(sample)) != "lines":
            grid = split_text(
                "\n" * skipped + first + rest_of(stream), options | {"delimiter": sample.delimiter}
            )
            lists, names = from_table(grid.trimmed(), layout, options)
            _add_lists(lists, bits, names)
            return names, False
        last, row_names = lines_above(sample, options)
        if last:
            first, skipped = first.split("\n", last - skipped)[-1], last
        options = options | {"row_names": row_names}
    reader = LineReader(bits, options, skipped + 1)
    with track("reading", None, "baskets") as advance:
        for piece in chain([first], text):
            before = bits.count
            reader.add(piece)
            advance(bits.count - before)
    return None, True


def _add_document(text: str, bits: BasketBits, options: ReadOptions) -> list[str] | None:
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
    _add_lists(lists, bits, names)
    return names


def _add_lists(lists: list[list[Any]], bits: BasketBits, names: list[str] | None) -> None:
    for name in item_names(names, len(names)) if names else ():
        bits.code(name)
    codes = []
    for number, basket in enumerate(lists, 1):
        for item in basket:
            name = cell_of(item)
            if name not in bits.codes:
                name = whole_name(name) if type(name) is Typed else name
                if item is None or (names and name not in bits.codes):
                    raise InputError(f"basket {number} holds {quoted(name)}, which is no item; correct it")
            codes.append(bits.code(name))
        codes.append(END)
    bits.add(np.array(codes, dtype=np.int16))


def _check_lines(baskets: Baskets) -> None:
    """Blank lines and headings are baskets like any other, so only their pattern can betray them."""
    words = np.bitwise_or.reduce(baskets.columns, axis=0).astype("<u8")
    filled = np.unpackbits(words.view(np.uint8), bitorder="little")[: baskets.count]
    total = int(np.count_nonzero(filled))
    if total > 20 and total > baskets.count // 4 and not filled[1::2].any():
        raise InputError(
            "every second line is blank, and would count as an empty basket; remove those lines "
            "(Python's csv module writes them on Windows unless the file is opened with newline='')"
        )
    trailing = int(filled[::-1].argmax())
    share = (baskets.count - total - trailing) / (baskets.count - trailing)
    if trailing and share**trailing < 0.02:
        warnings.warn(
            f"the last {trailing} line(s) are blank, and count as empty baskets; remove them if they are not",
            InputWarning,
            stacklevel=2,
        )
    distinct = 4 < total <= len(baskets.names) ** 2  # lines of (basket, item) do not repeat
    if distinct and np.bitwise_count(baskets.columns).sum() == 2 * total == 2 * baskets.count:
        warnings.warn(
            "every line was read as a basket of two items; if a line is the number of a basket and one "
            "of its items, give --layout pairs",
            InputWarning,
            stacklevel=2,
        )
    recurs, first = np.bitwise_count(baskets.columns).sum(axis=1) > 1, baskets.columns[:, 0] & 1 == 1
    ordinary = int(np.bitwise_count(np.bitwise_or.reduce(baskets.columns[recurs], axis=0)).sum())
    alone = first.any() and not recurs[first].any() and 2 * ordinary >= max(total - 1, 1)
    if alone and not all(map(is_count, baskets.names)):
        warnings.warn(
            "no item of the first line recurs, and it was read as a basket; give --header if it is a "
            "heading, or --skip 1 if it is a title",
            InputWarning,
            stacklevel=2,
        )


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
