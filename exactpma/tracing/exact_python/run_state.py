"""What the exact run in progress has noticed, and the changes to the user's objects that it must undo."""

import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from exactpma.runtime.watching import LIBRARIES

AS_WRITTEN = threading.RLock()
"""A run holds this while the user's functions have exact code. Hold it to read them as they were written."""

if hasattr(os, "register_at_fork"):  # a child must not begin in the middle of another thread's run
    os.register_at_fork(
        before=AS_WRITTEN.acquire, after_in_parent=AS_WRITTEN.release, after_in_child=AS_WRITTEN.release
    )

exact_codes: set[int] = set()
"""The ids of the code objects that rewriting made. They are kept alive, so no id is used again."""


class Run:
    """There is one, shared by all threads, so that the threads which a claim starts are watched too."""

    __slots__ = (
        "active",
        "admitted",
        "before_inexact",
        "function",
        "inexact",
        "is_pardonable",
        "keys",
        "met_numpy",
        "met_spellings",
        "undo",
    )

    def __init__(self) -> None:
        self.active = False
        self.function: Any = None
        self.inexact: str | None = None  # the first inexact step, as "FILE, line N: cause; mend"
        self.before_inexact: Callable[[], None] | None = None  # set in the arguments of `note` and `aim`
        self.is_pardonable = True  # whether it may yet turn out to be inside `note`, `aim` or `print`
        self.keys: set[Any] = set()  # of the sets and dictionaries that were built since SymPy came in
        self.met_numpy = False
        self.met_spellings = False  # whether a SymPy value with several spellings has been seen
        self.admitted: dict[int, tuple[Any, Any]] = {}  # by id: a value, and what stands for it
        self.undo: list[Callable[[], None]] = []


RUN = Run()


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


def place(path: str, line: int | None) -> str:
    return f"{os.path.basename(path)}, line {line}"


def _current_line() -> str:
    frame = sys._getframe()
    while frame.f_back and id(frame.f_code) not in exact_codes:
        frame = frame.f_back
    if id(frame.f_code) in exact_codes:
        return place(frame.f_code.co_filename, frame.f_lineno)
    code = getattr(RUN.function, "__code__", None)
    if code is None or code.co_filename.startswith(LIBRARIES):
        return "the function"
    return place(code.co_filename, code.co_firstlineno)
