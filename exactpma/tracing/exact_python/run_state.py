"""What the exact run in progress has noticed, and the changes to the user's objects that it must undo."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from exactpma.linalg.finite_fields import FiniteField
from exactpma.runtime.watching import LIBRARIES

AS_WRITTEN = threading.RLock()
"""A run holds this while the user's functions have exact code. Hold it to read them as they were written."""

if hasattr(os, "register_at_fork"):  # a child must not begin in the middle of another thread's run
    os.register_at_fork(
        before=AS_WRITTEN.acquire, after_in_parent=AS_WRITTEN.release, after_in_child=AS_WRITTEN.release
    )

exact_codes: set[int] = set()
"""The ids of the code objects that rewriting made. They are kept alive, so no id is used again."""

Compared = tuple[tuple[int, int], Any, Any]
"""Where in the user's code a comparison stands, and its left and right sides."""
_MOST_LOGGED = 1_000


@dataclass(slots=True)
class ExactRun:
    """There is one, shared by all threads, so that the threads which a claim starts are watched too."""

    active: bool = False
    comparisons: deque[Compared] | None = None  # while a search asks for them
    function: Callable[..., object] | None = None
    inexact: str | None = None  # the first inexact step, as "FILE, line N: cause; mend"
    before_inexact: Callable[[], None] | None = None  # set in the arguments of `note` and `aim`
    is_pardonable: bool = True  # whether it may yet turn out to be inside `note`, `aim` or `print`
    keys: set[object] = field(default_factory=set)  # of the sets and dictionaries built since SymPy came in
    finite_field: FiniteField | None = None  # that of the last matrix over a field that it met
    element_keys: set[object] = field(default_factory=set)  # the keys that hold elements of that field
    reduced_keys: set[object] = field(default_factory=set)  # those that held other integers than its own
    met_numpy: bool = False
    met_spellings: bool = False  # whether a SymPy value with several spellings has been seen
    unequal_matrices: int = 0  # how often `==` or `!=` met two that differ, and gave one truth for all
    admitted: dict[int, tuple[Any, Any]] = field(default_factory=dict)  # by id: a value, and its stand-in
    undo: list[Callable[[], None]] = field(default_factory=list)


RUN = ExactRun()


def notice(advice: str) -> None:
    """Record that something inexact takes part, at the line that the user's code has reached."""
    if RUN.active and not RUN.inexact:
        notice_step(f"{_current_line()}: {advice}")


def notice_step(step: str | None) -> None:
    """The same for a step that has its line already, because a cache remembered it."""
    if step and not RUN.inexact:
        if RUN.before_inexact:
            RUN.before_inexact()
        RUN.inexact = step


@contextmanager
def logging_comparisons() -> Iterator[deque[Compared]]:
    """Collect the last comparisons that the user's code makes. They guide a search, and decide nothing."""
    with AS_WRITTEN:
        outer, RUN.comparisons = RUN.comparisons, deque(maxlen=_MOST_LOGGED)
        try:
            yield RUN.comparisons
        finally:
            RUN.comparisons = outer


def log_comparison(right: object, left: object) -> Any:
    """Returns the left side."""
    if RUN.comparisons is not None:
        frame = _users_frame()
        RUN.comparisons.append(((id(frame.f_code), frame.f_lasti), left, right))
    return left


def place(path: str, line: int | None) -> str:
    return f"{os.path.basename(path)}, line {line}"


def _users_frame() -> FrameType:
    """The innermost that runs exact code, or else the outermost of all."""
    frame = sys._getframe(2)
    while frame.f_back and id(frame.f_code) not in exact_codes:
        frame = frame.f_back
    return frame


def _current_line() -> str:
    frame = _users_frame()
    if id(frame.f_code) in exact_codes:
        return place(frame.f_code.co_filename, frame.f_lineno)
    code = getattr(RUN.function, "__code__", None)
    if code is None or code.co_filename.startswith(LIBRARIES):
        return "the function"
    return place(code.co_filename, code.co_firstlineno)
