"""What a command hands back, and the exit statuses."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any


class Status(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130
    PIPE_CLOSED = 141


@dataclass(frozen=True)
class Report:
    """One answer in each of its forms. The forms are functions, so only those asked for cost anything."""

    text: Callable[[], Iterable[str]]
    """Lines for a person: the answer first, then the reason."""
    data: Callable[[], dict[str, Any]]
    """The JSON object. Fractions, surds and kernels become strings; iterators are streamed."""
    status: Status = Status.DONE
    save: Callable[[str], None] | None = None
    """Writes the file for `-o`."""
    certificate: Callable[[], dict[str, Any] | None] | None = None
    """The document for `--certificate`, or None when this answer has none."""
    latex: Callable[[], str] | None = None
    plot: Callable[[str], None] | None = None
    page: Callable[[str], None] | None = None
    """Writes the web page for `--report`."""
