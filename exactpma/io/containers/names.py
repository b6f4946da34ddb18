"""The names of items: how they are quoted in a cell, spelled as numbers, and put in order."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from exactpma.io.containers.source import note
from exactpma.runtime.errors import InputError, quoted

PADDING = frozenset(["", "NA", "NaN", "nan"])  # how R and pandas fill out short rows
R_POSITION = re.compile(r"\[,[0-9]+\]|\[[0-9]+,\]")  # what R prints where a matrix has no names

# A spreadsheet runs a cell that starts with one of =+-@, unless an apostrophe comes first.
_GUARDED = re.compile(r"'*[-=+@\s]")
_PLAIN = re.compile(r"[\w.'/+*<>=-]+")

_LISTED_NAME = re.compile(r'\s*+(?:"((?:[^"]|"")*+)"\s*+|(?!")([^,]*+))(,|\Z)')


_WHOLE = re.compile(r"([0-9]{1,18})\.0*|[0-9](?:\.[0-9]{1,20})?[eE]\+[01][0-9]")
_RUNS = re.compile(r"[0-9]+|[^0-9]+")


def guard(name: str) -> str:
    return "'" + name if _GUARDED.match(name) else name


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


@lru_cache(maxsize=1 << 14)
def name_cell(name: str) -> str:
    """A name as one cell, whichever separator the line has."""
    text = guard(name)
    return text if _PLAIN.fullmatch(text) else in_quotes(text)


def names_from(cells: Iterable[str]) -> list[str]:
    return [unguard(cell) for cell in cells]


def split_names(text: str) -> list[str]:
    """Names between commas. One that holds a comma, a quote or outer spaces stands in double quotes."""
    if '"' not in text:
        return [name.strip() for name in text.split(",")] if text.strip() else []
    names, position = [], 0
    while position <= len(text):
        match = _LISTED_NAME.match(text, position)
        if not match:
            raise InputError(f"the quotes in {quoted(text)} do not pair up; close them")
        names.append(match[2].strip() if match[1] is None else match[1].replace('""', '"'))
        position = match.end() if match[3] else len(text) + 1
    return names


def is_count(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


def counts_from(start: int, cells: Iterable[str | None]) -> bool:
    return all(cell == str(expected) for expected, cell in enumerate(cells, start))


def numbers_rows(cells: Sequence[str | None], least: int = 1) -> bool:
    return len(cells) >= least and (counts_from(0, cells) or counts_from(1, cells))


def whole_name(name: str) -> str:
    """`3.0` and `3.000e+00` are item 3: pandas and NumPy write whole numbers so in a column of floats."""
    if (number := _WHOLE.fullmatch(name)) and Decimal(name) % 1 == 0:
        return number[1] or str(int(Decimal(name)))
    return str(name)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """The distinct names: in numeric order if all are numbers, else in order of first mention."""
    distinct = list(dict.fromkeys(names))
    return sorted(distinct, key=int) if all(map(is_count, distinct)) else distinct


def alphabetical_key(name: str) -> list[tuple[int, str]]:
    """Sorts `x2` before `x10`."""
    return [(len(run), run) if is_count(run) else (99, run) for run in _RUNS.findall(name)]


def refuse_look_alikes(names: Iterable[str]) -> None:
    """Refuse two names that differ only in an accent's encoding or the kind of a space."""
    by_look: dict[str, str] = {}
    for name in names:
        other = by_look.setdefault(re.sub("[\xa0\u202f]", " ", unicodedata.normalize("NFC", name)), name)
        if other != name:
            raise InputError(
                f"{other[:40]!a} and {name[:40]!a} look the same but differ; spell the name one way"
            )


def note_odd_names(names: Collection[str], what: str) -> None:
    """Point at what is probably a slip: two spellings of one name, or a few words among numbers."""
    spellings: dict[str, str] = {}
    for name in names:
        folded = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        folded = folded.lstrip("0") if is_count(folded) else folded
        if len(folded) > 1 or not folded.isalpha():  # a and A are often meant to differ
            other = spellings.setdefault(folded, name)
            if other != name:
                note(f"{quoted(other)} and {quoted(name)} count as different {what}")
                return
    if odd := next((name for name in names if name in ("NA", "NaN", "nan") or name.endswith(":")), None):
        note(f"{quoted(odd)} counts as one of the {what}")
        return
    words = [name for name in names if not is_count(name)]
    if words and 2 * len(words) < len(names):
        note(f"most {what} are whole numbers, but {quoted(words[0])} counts as one too")
