"""Notice a claim that changes a variable outside itself. Its answers may then depend on who ran what."""

import ast
import time
from types import FunctionType

from exactpma.claims.identity import Contents
from exactpma.claims.stages.python import Stage
from exactpma.tracing.exact_python.source import definition

_PATIENCE = 20  # a look at large data is not repeated until this many times its cost has passed


class StateWatch:
    def __init__(self, stage: Stage) -> None:
        self._read = stage.judge.claim.function, stage.part
        self._logs = _logs(stage.judge.claim.function)
        self._next, self._changed = 0.0, False
        self._before = self._look()
        self._next = 0.0

    def _look(self) -> dict[str, str]:
        began, contents = time.monotonic(), Contents("change")
        whole = contents.digest(self._read)
        cost = time.monotonic() - began
        self._next = began + (_PATIENCE * cost if cost > 0.005 else 0)
        return (
            {name: own for name, own in contents.variables.items() if name not in self._logs}
            if self._logs
            else {"": whole}
        )

    def has_changed(self) -> bool:
        if not self._changed and time.monotonic() >= self._next:
            self._changed = self._look() != self._before
        return self._changed


def _logs(function: object) -> set[str]:
    """The variables that it appends to, and of which it reads no more than the length."""
    node = definition(function) if isinstance(function, FunctionType) else None
    appended, harmless = set(), set()
    for part in ast.walk(node) if node else ():
        match part:
            case ast.Call(ast.Attribute(ast.Name(name) as use, "append")):
                appended.add(name)
                harmless.add(use)
            case ast.Call(ast.Name("len"), [ast.Name() as use]):
                harmless.add(use)
    others = (
        (part.id for part in ast.walk(node) if isinstance(part, ast.Name) and part not in harmless)
        if node
        else ()
    )
    return appended.difference(others)
