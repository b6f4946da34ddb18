"""Read a list of principal minors: plain, in bit-mask order, or labelled by subsets such as `1,2`.

A long full list, exactly as we write it, takes a quick way (`full_list`). Its reference is the rest of this
module, which reads any list.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

from exactpma.io.containers.binary import read_binary
from exactpma.io.containers.content import Content, as_grid, parse_structured, parse_text
from exactpma.io.containers.delimited import COMMENT, split_text
from exactpma.io.containers.documents import cell_of, declared_names, member
from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.names import guard, in_quotes, is_count, split_names, unguard
from exactpma.io.containers.source import ReadOptions, note, opened
from exactpma.io.containers.spelling import Spelling, is_word, looks_numeric, nearest_fractions
from exactpma.io.readers.layout import Kind, lay_out
from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import item_names
from exactpma.minors.listing import MaskOrderMinors, keys_in_mask_order
from exactpma.minors.table import ListedMinors, Minors, braced, minors_in_mask_order
from exactpma.numbers.conversion import Number
from exactpma.runtime.atomic import FilePath
from exactpma.runtime.errors import InputError, LimitError, option, quoted
from exactpma.runtime.limits import MAX_ITEMS

_KEYED_LINE = re.compile(r"\s*+(?:([{(\[][^{}()\[\]]*+[})\]])\s*+[:=]?|([^:=]*+)[:=])\s*+(\S.*)")
_MAKE_LIST = "`exactpma minors FILE -o LIST` makes the list"
_R_VECTOR = re.compile(r"\s*+\[1\] ++\S++ ++[-0-9]")
_R_VECTOR_POSITION = re.compile(r"^ *+\[[0-9]++\] ", re.MULTILINE)
_MINOR_HEADINGS = frozenset(["minor", "minors", "value", "det", "determinant"])

_NEEDS_QUOTES = re.compile(r'[,"]|\A[\s{(\[]|\s\Z|\A\Z')
_BRACKETS = ("{}", "()", "[]")

MIN_QUICK_LIST = 255
_NAME = re.compile(r"\w(?:[\w. -]*[\w.])?")
_VALUE = r"-?[0-9]{1,600}+(?:/[1-9][0-9]{0,600}+)?+"
_VALUES = re.compile(rf"(?:{_VALUE}\n)*+")
_FORMS = {r"# .*\n\{": ("{", "}  "), 'subset,minor\n"': ('"', '",'), 'subset\tminor\n"': ('"', '"\t')}


def read_minors(path: FilePath, **options: Unpack[ReadOptions]) -> Minors:
    r"""Read a list of principal minors exactly.

    Parameters
    ----------
    path, **options
        As for `read_matrix`.

    Returns
    -------
    Minors
        A mapping from subsets of 0..N-1, which may be partial.

    Raises
    ------
    InputError
        If the file holds no list of minors, or can be read in two ways.

    Examples
    --------
    >>> _ = open("m.txt", "w").write("{1} 2\n{2} 3\n{1,2} 11/2")
    >>> read_minors("m.txt")[0, 1]
    Fraction(11, 2)
    """
    with opened(path, options) as source:
        given = {key for key, value in options.items() if value or (key == "header" and value is not None)}
        quick = given <= {"encoding"}
        content: Content | None = read_binary(source)
        if content is None:
            text = source.text()
            if quick and (minors := full_list_in(text)):
                return minors
            content = _parse_text(text, options)
        names = None
        if isinstance(content, dict) and "field" in content and "minors" in content:
            raise InputError("these minors lie in a finite field; a list is read only over the numbers")
        if isinstance(content, dict) and "kernel" in content and "minors" not in content:
            raise InputError(f"this is a matrix, not a list of minors; {_MAKE_LIST}")
        if isinstance(content, dict) and (table := member(content, ["minors"], options)) is not None:
            names, content = declared_names(content) or _numbered_items(content), table
        if isinstance(content, dict):
            if quick and names and (minors := full_list(list(content), list(content.values()), names)):
                return minors
            rows = [[cell_of(key), cell_of(value)] for key, value in content.items()]
            return _labelled_list(CellGrid(rows, range(1, len(rows) + 1), unit="entry"), names, options)
        if isinstance(content, list):
            content = [_with_joined_subset(record) for record in content]
        return _from_grid(as_grid(content), names, options)


def _with_joined_subset(record: object) -> object:
    if not (isinstance(record, dict) and isinstance(record.get("subset"), list)):
        return record
    key = ",".join(name_in_key(cell_of(name)) for name in record["subset"])
    return record | {"subset": guard(key)}


def _numbered_items(document: dict[str, Any]) -> list[str] | None:
    """The items 1..n of a document that gives `n` and no names, if its keys are such numbers."""
    n, minors = str(document.get("n")), document.get("minors")
    if not (is_count(n) and int(n) <= MAX_ITEMS):
        return None
    names = list(item_names(None, int(n)))
    return None if isinstance(minors, dict) and not minors.keys() >= set(names) else names


def _parse_text(text: str, options: ReadOptions) -> Content:
    if options.get("delimiter"):
        return split_text(text, options)
    if text.startswith('{"format": "exactpma-'):
        return parse_text(text, options)
    if _R_VECTOR.match(text):
        text = _R_VECTOR_POSITION.sub("", text)
    lines = [
        (n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip() and not COMMENT.match(line)
    ]
    last = _KEYED_LINE.fullmatch(lines[-1][1]) if lines else None
    if last and looks_numeric(last[3].strip()) and last[3][0] != "," and "\t" not in (last[2] or ""):
        found = [_KEYED_LINE.fullmatch(line) for _, line in lines]
        rows = [
            [(match[1] or match[2]).strip(), match[3].strip()] if match else [line.strip()]
            for match, (_, line) in zip(found, lines, strict=True)
        ]
        return CellGrid(rows, [number for number, _ in lines], ":")
    structured = parse_structured(text, lines_are_rows=False)
    if structured is not None:
        return structured
    grid = split_text(text, options)
    if grid.delimiter == "," and not options.get("row_names") and _reads_as_decimal_commas(grid):
        distinct = len({row[0] for row in grid.rows}) == len(grid.rows)
        if distinct and all(len(row) == 2 for row in grid.rows[1:]):
            raise InputError(
                f"{grid.shown(-1)}, may be one number or a subset and its minor; "
                f"give {option('decimal', 'comma')} for the first, "
                f"{option('delimiter', 'comma')} for the second"
            )
        return split_text(text, options | {"delimiter": ";"})
    return grid


def _reads_as_decimal_commas(grid: CellGrid) -> bool:
    """Whether every comma stands between digits, one a line, under no heading of two columns."""
    pairs = [row for row in grid.rows if len(row) > 1]
    return bool(pairs) and all(
        len(row) == 2 and re.fullmatch(r"[-−+]?[0-9.]+;[0-9]+(?:[eE][-+]?[0-9]+)?%?", ";".join(row))
        for row in pairs
    )


def _heads_minors(top: list[str], below: list[list[str]]) -> bool:
    """A word above the values, unless it is a garbled value without which the list would be one short."""
    if top[-1].lower() in _MINOR_HEADINGS or "subset" in top:
        return True
    garbled = len(top) == 1 and _is_power_of_two(len(below) + 2)
    return bool(below) and (top == ["", "0"] or (is_word(top[-1]) and not garbled))


def _from_grid(grid: CellGrid, names: list[str] | None, options: ReadOptions) -> Minors:
    if "subset" in grid.trimmed().rows[0] and options.get("skip") is None:
        options = options | {"skip": 0}  # that row is no title, even above an empty column
    body, header, _ = lay_out(grid, options, Kind(is_heading=_heads_minors))
    if not body.rows:
        raise InputError("there are no minors below the header; check that it is the right file")
    headings = [cell.lower() for cell in header or ()]
    if "subset" in headings and (values := _MINOR_HEADINGS.intersection(headings)):
        body.require_width(len(headings))
        key, value = headings.index("subset"), headings.index(min(values))
        rows = [[unguard(row[key]), row[value]] for row in body.rows]
        return _labelled_list(replace(body, rows=rows, header=True), names, options)
    if headings == ["subset"]:
        raise InputError("there is a column of subsets, but none of minors; add it")
    width = body.width() if len(body.rows) > 2 else max(map(len, body.rows))
    if width != 2 or not (len(body.rows) > 1 or header or grid.delimiter == ":"):
        return _plain_list(body, names, options)
    body.require_width(2)
    said = grid.delimiter == ":" or options.get("delimiter")
    if not said and all(looks_numeric(key) and not re.search("[, ]", key) for key, _ in body.rows):
        raise InputError(
            f"the first of its two columns holds no subset such as 1,2; give {option('row_names')} if it "
            "numbers the rows, or put the header subset,minor above it if it does hold the subsets"
        )
    return _labelled_list(
        replace(body, rows=[[unguard(key), value] for key, value in body.rows]), names, options
    )


def _is_power_of_two(count: int) -> bool:
    return count & (count - 1) == 0


def _plain_list(body: CellGrid, names: list[str] | None, options: ReadOptions) -> Minors:
    widths = [len(row) for row in body.rows]
    if len(widths) > 1 and max(widths) > 1:
        if len(widths) == widths[0] and len(set(widths)) == 1:
            raise InputError(
                f"this is a {len(widths)} × {len(widths)} matrix, not a list of minors; {_MAKE_LIST}"
            )
        if widths[0] < 3 or widths[-1] > widths[0] or len(set(widths[:-1])) > 1 or body.unit != "line":
            body.require_width(1)
        note(f"the list runs over {len(widths)} lines, and was read line by line")
    values = [value for row in body.numbers(options) for value in row]
    if len(values) > 1 and _is_power_of_two(len(values)) and values[0] in (0, 1):
        mend = f"give {option('header')} if the first, 0, is the column label that pandas writes"
        mend = "if the first, 1, is the minor of the empty set, remove it" if values[0] else mend
        raise InputError(f"the list has {len(values)} values, one more than 2^N - 1; {mend}")
    return minors_in_mask_order(values, names)


def _labelled_list(pairs: CellGrid, names: list[str] | None, options: ReadOptions) -> Minors:
    spelling = Spelling([[value for _, value in pairs.rows]], pairs.delimiter, options)
    declared = names is not None or pairs.header
    keys, names = read_keys([key for key, _ in pairs.rows], names)
    position = {name: index for index, name in enumerate(item_names(names, len(names)))}
    table: dict[Subset, Number] = {}
    for index, (key, (text, cell)) in enumerate(zip(keys, pairs.rows, strict=True)):
        try:
            if unknown := [name for name in key if name not in position]:
                raise InputError(f"{quoted(unknown[0])} is not one of the items; correct it")
            subset, value = tuple(sorted({position[name] for name in key})), spelling.number(cell)
            if len(subset) < len(key):
                raise InputError("an item is repeated; give each once")
            if not subset and value != 1:
                raise InputError("the subset is empty, and the minor of that is 1; name its items")
            if subset and table.setdefault(subset, value) != value:
                raise InputError("this subset already has another minor; correct one of the two")
        except InputError as error:
            raise type(error)(f"{pairs.place(index)}, subset {quoted(text)}: {error}") from None
    if not table:
        raise InputError("there are no minors in it; check that it is the right file")
    subsets = list(table)
    if len(subsets) > 2 and max(map(len, subsets)) == 1:
        if not declared:
            _refuse_glued_names(names)
        note("every subset was read as one item; write larger subsets like 1,2")
    [values] = nearest_fractions([list(table.values())], options, lambda _, k: braced(subsets[k], names))
    return ListedMinors(len(names), dict(zip(subsets, values, strict=True)), names)


def _refuse_glued_names(names: list[str]) -> None:
    """Beside `a` and `b`, a key such as `ab` or `a-b` is more likely their subset than a third item."""
    known = set(names)
    for name in names:
        for parts in (list(name), re.split(r"[\W_]+", name)):
            if len(set(parts)) == len(parts) > 1 and known.issuperset(parts):
                raise InputError(
                    f"the subset {quoted(name)} may be one item or several; write it like {','.join(parts)}, "
                    "or put the header subset,minor above the list if it is one"
                )


def name_in_key(name: str) -> str:
    """A name as it stands in a key such as `a,b`: in double quotes where it could be misread."""
    return in_quotes(name) if _NEEDS_QUOTES.search(name) else name


def read_keys(texts: list[str], names: list[str] | None) -> tuple[list[list[str]], list[str]]:
    """The names in each key, and all the items. Where every key is in quotes, nothing is interpreted."""
    keys = list(map(_key_names, texts))
    if all(text.startswith('"') for text in texts):
        return keys, names or _mentioned(keys)
    known = set(names or (key[0] for key in keys if len(key) == 1))
    keys = [_spaced(key, known, names is not None) for key in keys]
    return keys, names or _names_in(keys)


def _key_names(key: str) -> list[str]:
    if key[:1] + key[-1:] in _BRACKETS:
        return [name.strip("'") for name in split_names(key[1:-1].rstrip(", "))]
    return split_names(key)


def _spaced(key: list[str], known: set[str], declared: bool) -> list[str]:
    """`1 2` is two items where `1` and `2` are items, and otherwise a name with a space in it."""
    if len(key) != 1 or (declared and key[0] in known):
        return key
    words = key[0].replace(";", " ").split()
    return words if len(words) > 1 and known.issuperset(words) else key


def _mentioned(keys: list[list[str]]) -> list[str]:
    """The items in the order of their own minors, then of first mention."""
    names = list(dict.fromkeys(name for key in sorted(keys, key=lambda key: len(key) > 1) for name in key))
    if len(names) > MAX_ITEMS:
        raise LimitError(
            f"the subsets name {len(names):,} items, past the limit of {MAX_ITEMS:,}; "
            f"give {option('row_names')} if the first column only numbers the rows"
        )
    return names


def _names_in(keys: list[list[str]]) -> list[str]:
    """Numbered items in numeric order; others as they are mentioned."""
    names = _mentioned(keys)
    words = [name for name in names if not is_count(name)]
    in_subsets = {name for key in keys if len(key) > 1 for name in key}
    if 0 < len(words) < len(names) and in_subsets and words[0] not in in_subsets:
        raise InputError(f"{quoted(words[0])} stands among numbered items, in no subset with them; remove it")
    if not words:
        names.sort(key=int)
        glued = next((name for name in names if len(name) > 1 and set(name) <= set(names)), None)
        if glued and not in_subsets and int(names[-1]) > len(names):
            raise InputError(f"the subset {quoted(glued)} may be one item or several; write it like 1,2")
    return names


def full_list_in(text: str) -> Minors | None:
    for start, (before, between) in _FORMS.items():
        if found := re.match(start, text):
            body = text[found.end() :].removesuffix("\n")
            cells = body.replace("\n" + before, between).split(between)
            if len(cells) != 2 * (body.count("\n") + 1):
                return None
            keys = cells[::2]
            return full_list(keys, cells[1::2], [keys[(1 << i) - 1] for i in range(len(keys).bit_length())])
    return full_list(None, text.removesuffix("\n").split("\n"), None) if _VALUES.fullmatch(text) else None


def full_list(keys: list[str] | None, values: list[str], names: Sequence[str] | None) -> Minors | None:
    """The table, if the keys are those of every subset in mask order and the values are plain fractions."""
    n = len(values).bit_length()
    if not MIN_QUICK_LIST <= len(values) == (1 << n) - 1 or set(map(type, values)) != {str}:
        return None
    if names is not None:
        if len(names) != n or not all(map(_NAME.fullmatch, names)):
            return None
        if read_keys(list(names), None)[1] != names or keys != list(chain(*keys_in_mask_order(names))):
            return None
    lines = "\n".join(values) + "\n"
    is_plain = _VALUES.fullmatch(lines) and lines.count("\n") == len(values)
    return MaskOrderMinors(values, names) if is_plain else None
