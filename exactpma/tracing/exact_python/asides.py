"""The arguments of `note`, `aim` and `print` may be inexact, if nothing else keeps what they made.

Python names a function, works out its arguments, and then calls it. An inexact step between the naming and
the call is forgotten, unless something that the claim can still reach has changed since that step.
"""

import gc
import operator
import sys
import time
from collections import deque
from collections.abc import Callable
from types import CellType, FrameType, FunctionType, MethodType
from typing import Any

from exactpma.tracing.exact_python.arithmetic import is_object_array
from exactpma.tracing.exact_python.run_state import RUN
from exactpma.tracing.exact_python.source import blocks, home, is_cached, is_users, is_users_class


def changes_no_answer(function: object) -> bool:
    """Whether it is `note`, `aim`, `print` or `sleep`."""
    if function is print or function is time.sleep:
        return True
    return home(function) == "exactpma.spaces.trial" and getattr(function, "__name__", "") in ("note", "aim")


class Aside:
    """Stands for one of those, from the moment that it is named."""

    def __init__(self, function: Callable[..., object], frame: FrameType) -> None:
        self._function, self._frame, self._line = function, frame, frame.f_lineno
        self._contents: list[tuple[Any, list[Any]]] | None = None  # as they were at the first inexact step
        RUN.before_inexact = self._record

    def _record(self) -> None:
        frame = self._frame
        waiting = [*frame.f_locals.values(), *_globals_used(frame.f_code, frame.f_globals)]
        contents: dict[int, tuple[Any, list[Any]]] = {}
        while waiting:
            thing = waiting.pop()
            if id(thing) not in contents and (parts := _held_by(thing)) is not None:
                contents[id(thing)] = thing, parts
                waiting += parts
        self._contents = list(contents.values())

    def _left_no_mark(self) -> bool:
        """Whether the first inexact step came in the arguments, and nothing has changed since."""
        if self._contents is None:
            return False
        return all(_are_same(parts, _held_by(thing) or []) for thing, parts in self._contents)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        caller = sys._getframe(1)
        is_the_call = caller is self._frame and caller.f_lineno == self._line
        if is_the_call and RUN.is_pardonable and self._left_no_mark():
            RUN.inexact = None
            RUN.admitted.clear()  # so that what was inexact here is noticed again elsewhere
        self._contents = RUN.before_inexact = None
        if self._function is time.sleep:
            arguments = (float(*arguments),)
        return self._function(*arguments, **keywords)


def _are_same(old: list[Any], new: list[Any]) -> bool:
    return len(old) == len(new) and all(map(operator.is_, old, new))


def _globals_used(code: Any, variables: dict[str, Any]) -> list[Any]:
    return [variables[name] for block in blocks(code) for name in block.co_names if name in variables]


def _held_by(thing: Any) -> list[Any] | None:
    """What it holds, if it is something in which a helper could leave a value."""
    if isinstance(thing, dict):
        return [*thing.keys(), *thing.values()]
    if isinstance(thing, list | tuple | set | deque):
        return list(thing)
    if isinstance(thing, CellType | MethodType):
        return gc.get_referents(thing)
    if isinstance(thing, FunctionType) and is_users(thing):
        variables = _globals_used(thing.__code__, thing.__globals__)
        return [*variables, *(thing.__closure__ or ()), thing.__defaults__, vars(thing)]
    if is_cached(thing):
        return [thing.__wrapped__]
    if is_object_array(thing) or type(thing).__name__ == "ExactArray":
        return thing.__array__().ravel().tolist()  # type: ignore[no-any-return]
    if isinstance(thing, type):
        return list(vars(thing).values()) if is_users_class(thing) else None
    if hasattr(type(thing), "adjacency"):  # a graph
        return [thing._adj, thing._node, thing.graph]
    if type(thing).__name__ == "SimpleNamespace" or is_users_class(type(thing)):
        slots = [getattr(thing, slot, None) for slot in getattr(thing, "__slots__", ())]
        return [type(thing), getattr(thing, "__dict__", None), *slots]
    return None
