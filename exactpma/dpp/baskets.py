"""Baskets from Python, read once and packed to one bit for each item and basket."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.dpp.sampling import Samples
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.arguments import whole
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_ITEMS

_CHUNK = 1 << 13  # baskets; a multiple of 64, so that chunks join at whole words


@dataclass(frozen=True, eq=False)
class PackedBaskets:
    """The layout that `exactpma.io.read_baskets` also gives: a row of 64-bit words for each item."""

    columns: NDArray[np.uint64]
    count: int
    names: tuple[str, ...]


def pack_baskets(baskets: object, items: int | Iterable[object] | None = None) -> PackedBaskets:
    """`items` is their number or their names, for a list of baskets in which some may never appear."""
    baskets = getattr(baskets, "list_of_samples", baskets)  # DPPy's FiniteDPP
    if isinstance(baskets, str | bytes | PathLike | Mapping) or not isinstance(baskets, Iterable):
        raise InputError(f"{quoted(baskets)} is not a list of baskets; use io.read_baskets for a file")
    names = _declared_names(items)
    if isinstance(baskets, Samples):
        parts = (baskets[start : start + _CHUNK].to_numpy().T for start in range(0, len(baskets), _CHUNK))
        columns = _concatenated(map(_words, parts), len(baskets.names))
        found = PackedBaskets(columns, len(baskets), baskets.names)
    elif all(hasattr(baskets, field) for field in ("columns", "count", "names")):
        found = PackedBaskets(baskets.columns, baskets.count, baskets.names)  # type: ignore[attr-defined]
    elif hasattr(baskets, "toarray"):
        found = _from_flags(baskets.toarray())
    elif hasattr(baskets, "columns") or getattr(baskets, "dtype", None) == np.bool_:
        found = _from_flags(baskets)
    else:
        return _from_lists(iter(baskets), names)
    return found if names is None else replace(found, names=item_names(names, len(found.names)))


def _declared_names(items: int | Iterable[object] | None) -> tuple[str, ...] | None:
    if items is None:
        return None
    if isinstance(items, Iterable) and not isinstance(items, str):
        items = list(items)
        return item_names(items, _within_limit(len(items)))
    return item_names(None, _within_limit(whole("items", items, least=1)))


def _within_limit(n: int) -> int:
    if n > MAX_ITEMS:
        raise LimitError(f"{n:,} items are past the limit of {MAX_ITEMS:,}; keep the most frequent")
    return n


def _from_flags(table: object) -> PackedBaskets:
    flags = np.asarray(table)
    if flags.ndim != 2 or flags.dtype.kind not in "biuf" or not np.isin(flags, (0, 1)).all():
        raise InputError("a table of baskets needs a row a basket and a column an item, all True or False")
    names = item_names(getattr(table, "columns", None), _within_limit(flags.shape[1]))
    return PackedBaskets(_words(flags.T != 0), len(flags), names)


def _from_lists(baskets: Iterator[Any], names: tuple[str, ...] | None) -> PackedBaskets:
    """Whole numbers are indices from 0; strings are names."""
    rows = {name: row for row, name in enumerate(names or ())}
    n, count, parts, kinds = len(rows), 0, [], set()
    while chunk := list(itertools.islice(baskets, _CHUNK)):
        chunk = [_as_list(basket, number) for number, basket in enumerate(chunk, count + 1)]
        members = list(itertools.chain.from_iterable(chunk))
        kinds |= set(map(_item_type, set(map(type, members))))
        if len(kinds) > 1 or None in kinds:
            raise InputError("the baskets must hold only indices from 0, or only names; convert the rest")
        if kinds == {str}:
            members = [rows.setdefault(name, len(rows)) for name in members]
        if members and min(members) < 0:
            raise InputError(f"a basket holds the index {min(members)}; count the items from 0")
        n = _within_limit(max(n, int(max(members, default=-1)) + 1))
        if names is not None and n > len(names):
            stray = list(rows)[len(names)] if kinds == {str} else n - 1
            raise InputError(f"a basket holds {quoted(stray)}, which is not among the items; add it to them")
        flags = np.zeros((n, len(chunk)), np.bool_)
        flags[np.array(members, np.intp), np.repeat(np.arange(len(chunk)), list(map(len, chunk)))] = True
        if np.count_nonzero(flags) != len(members):
            raise _repeat_error(chunk, count)
        parts.append(_words(flags))
        count += len(chunk)
    columns = _concatenated(parts, n)
    if names is None and kinds == {str}:
        return PackedBaskets(columns[[rows[name] for name in sorted(rows)]], count, tuple(sorted(rows)))
    return PackedBaskets(columns, count, item_names(names, n))


def _as_list(basket: Any, number: int) -> Any:
    if type(basket) in (list, tuple):
        return basket
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
        raise InputError(f"basket {number} is {quoted(basket)}; give each basket as a list of items")
    return basket.tolist() if isinstance(basket, np.ndarray) else list(basket)


def _item_type(kind: type) -> type | None:
    if issubclass(kind, str):
        return str
    return int if kind is not bool and issubclass(kind, Integral) else None


def _repeat_error(chunk: list[Any], before: int) -> InputError:
    number, basket = next((k, b) for k, b in enumerate(chunk, before + 1) if len(set(b)) < len(b))
    return InputError(
        f"basket {number} holds {quoted(Counter(basket).most_common(1)[0][0])} more than once; "
        "list each item once, or give rows of 0 and 1 as an array of dtype bool"
    )


def _words(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(flags, axis=1, bitorder="little")
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.uint64)


def _concatenated(parts: Iterable[NDArray[np.uint64]], n: int) -> NDArray[np.uint64]:
    """Early parts lack the rows of items that appeared later."""
    grown = [np.pad(part, ((0, n - len(part)), (0, 0))) for part in parts]
    return np.concatenate([np.zeros((n, 0), np.uint64), *grown], axis=1)
