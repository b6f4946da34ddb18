"""JSON, with numbers kept as the text that spells them, and nested lists as grids."""

import json
import re
from collections.abc import Sequence
from typing import Any

from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.names import is_count, numbers_rows
from exactpma.io.containers.source import ReadOptions, note, too_deep
from exactpma.io.containers.spelling import Typed
from exactpma.runtime.errors import InputError, option, quoted
from exactpma.runtime.wording import first_few

VERSION = 1
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(text: str) -> Any:
    """Raises JSONDecodeError for the caller, who knows whether another syntax may apply."""
    try:
        document = json.loads(
            text, parse_int=Typed, parse_float=Typed, parse_constant=str, object_pairs_hook=_unique_members
        )
    except RecursionError:
        raise too_deep() from None
    if isinstance(document, dict) and str(document.get("format")).startswith("exactpma-"):
        version = document.get("version", "1")
        if version not in (str(VERSION), f"{VERSION}.0"):
            raise InputError(
                f"this is version {quoted(version)} of {quoted(document['format'])}, and this release reads "
                f"version {VERSION}; upgrade exactpma"
            )
    return document


def _unique_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    for key, value in pairs if len(members) < len(pairs) else ():
        if members[key] != value:
            raise InputError(f"the key {quoted(key)} appears twice with different values; remove one")
    return members


def member(document: dict[str, Any], keys: Sequence[str], options: ReadOptions) -> Any:
    """The member that `select` names, else the first of `keys` that is there, else None."""
    if (chosen := options.get("select")) is not None:
        if chosen not in document:
            raise InputError(f"there is no key {quoted(chosen)}; {select_one_of(list(document))}")
        keys = [chosen]
    key = next((key for key in keys if key in document), None)
    if key is None and str(document.get("format")).startswith("exactpma-"):
        raise InputError(
            f"this {quoted(document['format'])} file has no {quoted(keys[0])}; "
            f"give another file, or name the key to read with {option('select', ...)}"
        )
    if key is not None and not isinstance(document[key], list | dict):
        status = f" (its status is {quoted(document['status'])})" if "status" in document else ""
        raise InputError(f"its {quoted(key)} holds no data{status}; give a file in which it does")
    return None if key is None else document[key]


def declared_names(document: dict[str, Any]) -> list[str] | None:
    key = next((key for key in ("items", "names", "columns") if document.get(key) is not None), None)
    if key is None:
        return None
    if not isinstance(document[key], list):
        raise InputError(f"{quoted(key)} is not a list; give the names of the items as a list")
    return [cell_of(name) for name in document[key]]


def cell_of(value: object) -> str:
    if isinstance(value, str):
        if not value.isascii() and _SURROGATE.search(value):
            raise InputError(f"{value[:40]!a} holds half of a surrogate pair; correct the escape")
        return value
    if isinstance(value, list | dict):
        raise InputError("a list or an object stands where one value belongs; remove a level of brackets")
    return "" if value is None else Typed("1" if value else "0")


def grid_of(data: list[Any] | dict[str, Any]) -> CellGrid:
    """A list of rows, a flat list, a list of records, or an object of columns as pandas writes one."""
    if isinstance(data, dict):
        return _grid_of_columns(data)
    if data and all(isinstance(record, dict) for record in data):
        names = list(dict.fromkeys(name for record in data for name in record))
        return headed(names, [[record.get(name) for name in names] for record in data])
    rows = data if all(isinstance(row, list) for row in data) else [data]
    cells = [list(map(cell_of, row)) for row in rows]
    for index, row in enumerate(cells, 1):
        if not any(row):
            raise InputError(f"row {index} is empty; fill or remove it")
    return CellGrid(cells, range(1, len(rows) + 1), unit="row", bare=True)


def headed(names: Sequence[str], rows: list[list[Any]]) -> CellGrid:
    cells = [list(map(cell_of, row)) for row in [list(names), *rows]]
    return CellGrid(cells, range(len(cells)), unit="row", header=True)


def _grid_of_columns(columns: dict[str, Any]) -> CellGrid:
    if columns and all(isinstance(column, dict) for column in columns.values()):
        labels = list(dict.fromkeys(label for column in columns.values() for label in column))
        if len(columns) > 1 and numbers_rows(list(columns)) and not any(map(is_count, labels)):
            raise InputError(
                "the outer keys may number the rows or the columns; save it with to_json(orient='split')"
            )
        note("the outer keys were read as columns, as pandas writes them")
        rows = [[label, *(column.get(label) for column in columns.values())] for label in labels]
        return headed(["", *columns], rows)
    lists = [key for key, column in columns.items() if isinstance(column, list)]
    nested = [key for key in lists if columns[key] and isinstance(columns[key][0], list | dict)]
    if len(nested) == 1:
        return grid_of(columns[nested[0]])
    if nested or len(lists) < len(columns) or len({len(columns[key]) for key in lists}) != 1:
        raise InputError(
            f"it is unclear which key holds the data; {select_one_of(list(columns))}"
            if columns
            else "the object is empty; check that it is the right file"
        )
    return headed(list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def select_one_of(names: Sequence[str]) -> str:
    return f"give {option('select', ...)} one of {first_few(names)}"
