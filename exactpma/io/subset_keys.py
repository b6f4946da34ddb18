"""Subsets as text, such as `1,2` or `{a b}`, and the items that a list of them implies."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from exactpma.io.cells import in_quotes, split_names
from exactpma.io.json_text import Members
from exactpma.io.numbering import is_count
from exactpma.minors.listing import minors_text
from exactpma.minors.table import Minors
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_ITEMS

_NEEDS_QUOTES = re.compile(r'[,"]|\A[\s{(\[]|\s\Z|\A\Z')
_BRACKETS = ("{}", "()", "[]")


def subset_key(subset: Iterable[int], names: Sequence[str]) -> str:
    """`a,b`: the names between commas, in double quotes where they could be misread."""
    return ",".join([_key_part(names[i]) for i in subset])


@lru_cache(maxsize=2 * MAX_ITEMS)
def _key_part(name: str) -> str:
    return in_quotes(name) if _NEEDS_QUOTES.search(name) else name


def json_minors(minors: Minors, deadline: Deadline | None = None) -> Members:
    parts = [json.dumps(_key_part(name))[1:-1] for name in minors.names]
    return Members(minors_text(minors, parts, ('"', '": "', '"'), ", ", deadline))


def key_parts(names: Sequence[str]) -> list[str]:
    """The names for a list with no line of items: all in quotes, if plain keys would imply other items."""
    parts = [_key_part(name) for name in names]
    with suppress(InputError):
        if read_keys(parts, None)[1] == list(names):
            return parts
    return list(map(in_quotes, names))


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
            "give --row-names if the first column only numbers the rows"
        )
    return names


def _names_in(keys: list[list[str]]) -> list[str]:
    """Numbered items in numeric order; others as they are mentioned."""
    names = _mentioned(keys)
    words = [name for name in names if not is_count(name)]
    if (
        0 < len(words) < len(names)
        and not any(words[0] in key for key in keys if len(key) > 1)
        and any(len(key) > 1 for key in keys)
    ):
        raise InputError(f"{quoted(words[0])} stands among numbered items, in no subset with them; remove it")
    if not words:
        names.sort(key=int)
        glued = next((name for name in names if len(name) > 1 and set(name) <= set(names)), None)
        if glued and max(map(len, keys)) == 1 and int(names[-1]) > len(names):
            raise InputError(f"the subset {quoted(glued)} may be one item or several; write it like 1,2")
    return names
