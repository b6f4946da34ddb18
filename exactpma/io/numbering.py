"""The names of items that a file mentions without listing them: their spelling and their order."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable

from exactpma.runtime.errors import InputWarning, quoted

_WHOLE = re.compile(r"([0-9]{1,18})\.0*")
_SCIENTIFIC = re.compile(r"([0-9])(?:\.([0-9]{1,20}))?[eE]\+([01][0-9])")
_RUNS = re.compile(r"[0-9]+|[^0-9]+")


def is_count(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


def counts_from(start: int, cells: Iterable[str]) -> bool:
    return all(cell == str(expected) for expected, cell in enumerate(cells, start))


def numbers_rows(cells: list[str], least: int = 1) -> bool:
    return len(cells) >= least and (counts_from(0, cells) or counts_from(1, cells))


def whole_name(name: str) -> str:
    """`3.0` and `3.000e+00` are item 3: pandas and NumPy write whole numbers so in a column of floats."""
    if whole := _WHOLE.fullmatch(name):
        return whole[1]
    if scientific := _SCIENTIFIC.fullmatch(name):
        digits, length = scientific[1] + (scientific[2] or ""), int(scientific[3]) + 1
        if not digits[length:].strip("0"):
            return digits[:length].ljust(length, "0")
    return str(name)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """The distinct names: in numeric order if all are numbers, else in order of first mention."""
    distinct = list(dict.fromkeys(names))
    return sorted(distinct, key=int) if all(map(is_count, distinct)) else distinct


def alphabetical_key(name: str) -> list[tuple[int, str]]:
    """Sorts `x2` before `x10`."""
    return [(len(run), run) if is_count(run) else (99, run) for run in _RUNS.findall(name)]


def note_odd_names(names: Collection[str], what: str) -> None:
    """Point at what is probably a slip: two spellings of one name, or a few words among numbers."""
    spellings: dict[str, str] = {}
    for name in names:
        folded = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        folded = folded.lstrip("0") if is_count(folded) else folded
        if len(folded) > 1 or not folded.isalpha():  # a and A are often meant to differ
            other = spellings.setdefault(folded, name)
            if other != name:
                warnings.warn(
                    f"{quoted(other)} and {quoted(name)} count as different {what}",
                    InputWarning,
                    stacklevel=2,
                )
                return
    if odd := next((name for name in names if name in ("NA", "NaN", "nan") or name.endswith(":")), None):
        warnings.warn(f"{quoted(odd)} counts as one of the {what}", InputWarning, stacklevel=2)
        return
    words = [name for name in names if not is_count(name)]
    if words and 2 * len(words) < len(names):
        warnings.warn(
            f"most {what} are whole numbers, but {quoted(words[0])} counts as one too",
            InputWarning,
            stacklevel=2,
        )
