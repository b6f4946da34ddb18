"""JSON in which exact numbers are strings, written piece by piece so that long answers need no memory."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from exactpma.linalg.kernel import Matrix
from exactpma.numbers.conversion import format_number, is_exact


@dataclass(frozen=True)
class Pairs:
    """A JSON object whose members are produced as they are written."""

    members: Iterable[tuple[str, Any]]


@dataclass(frozen=True)
class Members:
    """A JSON object whose members come in runs that are JSON already, such as `"a": 1, "b": 2`."""

    runs: Iterable[str]


def json_pieces(value: Any) -> Iterator[str]:
    if isinstance(value, Members):
        yield "{"
        yield from (f"{', ' if place else ''}{run}" for place, run in enumerate(value.runs))
        yield "}"
    elif isinstance(value, Pairs | Mapping):
        yield "{"
        for place, (key, member) in enumerate(value.members if isinstance(value, Pairs) else value.items()):
            yield f"{', ' if place else ''}{json.dumps(str(key))}: "
            yield from json_pieces(member)
        yield "}"
    elif isinstance(value, list | tuple | Iterator | Matrix):
        yield "["
        for place, member in enumerate(value):
            yield ", " if place else ""
            yield from json_pieces(member)
        yield "]"
    else:
        yield json.dumps(format_number(value) if is_exact(value) else value, allow_nan=False)


def json_text(value: Any) -> str:
    return "".join(json_pieces(value)) + "\n"
