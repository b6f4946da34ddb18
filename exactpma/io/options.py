"""What a user can say about a file, where the file alone leaves doubt."""

import warnings
from typing import Literal, TypedDict

from exactpma.runtime.errors import InputError, InputWarning, quoted


class ReadOptions(TypedDict, total=False):
    """The keyword arguments of every reader. Each is the command-line option of the same name."""

    encoding: str | None
    delimiter: str | None
    decimal: Literal["point", "comma"] | None
    header: bool | None
    row_names: bool | None
    skip: int | None
    select: str | None
    max_denominator: int | None
    as_written: bool | None
    layout: str | None
    field: int | None
    comments: bool | None
    blank_lines: Literal["skip", "empty"] | None


def chosen_layout(options: ReadOptions, *known: str) -> str | None:
    if (layout := options.get("layout")) not in (None, *known):
        raise InputError(f"--layout {quoted(layout)} does not apply here; give one of {', '.join(known)}")
    return layout


def note(message: str) -> None:
    """Say how a file was read. Where the reading could be wrong, raise `InputError` instead."""
    warnings.warn(message, InputWarning, stacklevel=3)
