"""One exact run of a user's function."""

import sys
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from exactpma.runtime.errors import ExactPMAError
from exactpma.tracing.exact_python.admission import admit_read, admit_returned
from exactpma.tracing.exact_python.run_state import AS_WRITTEN, RUN, exact_codes, place


@dataclass(slots=True)
class Floats:
    """Set `watching` to one of these, to learn whether the runs that follow are exact."""

    first: str | None = None  # the first inexact step, as "FILE, line N: cause; mend"


watching: ContextVar[Floats | None] = ContextVar("floats", default=None)


def exact(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, on exact numbers."""
    return lambda *arguments, **keywords: run_exactly(function, arguments, keywords)


def run_exactly(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: Mapping[str, Any] | None = None
) -> Any:
    """Call it on exact numbers. If a library refuses those, it is called as written, which is inexact."""
    if RUN.active and _is_inside_exact_code():
        return _call(function, arguments, keywords)
    with AS_WRITTEN:
        RUN.active, RUN.function = True, function
        try:
            try:
                return _call(function, arguments, keywords)
            finally:
                _undo()
        except (TypeError, AttributeError, ValueError, LookupError) as error:
            if isinstance(error, ExactPMAError) and not RUN.inexact:
                raise
            return _as_written(function, arguments, keywords or {}, error)
        finally:
            if RUN.inexact and (floats := watching.get()):
                floats.first = floats.first or RUN.inexact
            RUN.function = RUN.inexact = None


def _is_inside_exact_code() -> bool:
    """Whether this thread is in the run, which need not be the thread that began it."""
    frame = sys._getframe(2)
    while frame.f_back and id(frame.f_code) not in exact_codes and frame.f_code is not _call.__code__:
        frame = frame.f_back
    return frame.f_back is not None


def _call(function: object, arguments: tuple[Any, ...], keywords: Mapping[str, Any] | None) -> Any:
    keywords = {word: admit_read(value) for word, value in keywords.items()} if keywords else {}
    return admit_returned(admit_read(function)(*map(admit_read, arguments), **keywords))


def _undo() -> None:
    while RUN.undo:
        RUN.undo.pop()()
    RUN.admitted.clear()
    RUN.keys.clear()
    if RUN.finite_field:
        RUN.finite_field, RUN.element_keys, RUN.reduced_keys = None, set(), set()
    RUN.unequal_matrices = 0
    RUN.is_pardonable, RUN.before_inexact = True, None
    RUN.active = RUN.met_numpy = RUN.met_spellings = False


def _as_written(
    function: Any, arguments: tuple[Any, ...], keywords: Mapping[str, Any], error: Exception
) -> Any:
    noticed, line, traceback = RUN.inexact, "the function", error.__traceback__
    while traceback:
        if id(code := traceback.tb_frame.f_code) in exact_codes:
            line = place(code.co_filename, traceback.tb_lineno)
        traceback = traceback.tb_next
    refusal = noticed or (
        f"{line}: it runs only on floats or fixed-width integers ({type(error).__name__}: {error}); "
        "compute this step with lists, Fractions or a Kernel"
    )
    try:
        RUN.inexact = refusal  # it stands if `assume` ends the call
        return function(*arguments, **keywords)
    except Exception:
        RUN.inexact = noticed
        raise error from None
