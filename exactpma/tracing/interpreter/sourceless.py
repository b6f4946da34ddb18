"""Trace a function whose source is gone, as when it was typed at a prompt or piped to Python.

Python runs it, so every `if`, `and` and `or` forks. Its bytecode is read first for what the tracer could not
see, and its global names are replaced by ones whose calls are checked.
"""

import builtins
import dis
import inspect
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

from exactpma.tracing.copies import from_outside
from exactpma.tracing.exact_python.arithmetic import is_sympy
from exactpma.tracing.exact_python.rewriting import with_exact_arithmetic
from exactpma.tracing.exact_python.source import blocks
from exactpma.tracing.interpreter import calls
from exactpma.tracing.merging import is_immutable, iterators_in
from exactpma.tracing.models import graphical, library, networks, sympy_calls
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import Traced

_UNSEEN = {
    "IS_OP": "`is`", "PUSH_EXC_INFO": "`try` or `with`", "STORE_GLOBAL": "`global`",
    "STORE_ATTR": "an assignment to an attribute", "IMPORT_NAME": "`import`", "MATCH_CLASS": "`match`",
    "LOAD_BUILD_CLASS": "`class`", "DELETE_GLOBAL": "`global`", "MATCH_SEQUENCE": "`match`",
    "MATCH_MAPPING": "`match`", **{name: "`is`" for name in dis.opmap if name.endswith("_NONE")},
}  # fmt: skip
_ATTRIBUTES = {
    *calls.KERNEL_ATTRIBUTES, *calls.CONTAINER_CHANGES, *library.Check.attributes, *graphical.ATTRIBUTES,
    *sympy_calls.METHODS, "real", "imag", "value", "items", "values", "keys", "get", "join", "count",
    *networks.TracedGraph.attributes,
}  # fmt: skip


class _Checked(Traced):
    """A module, class or function as the function sees it."""

    def __init__(self, inner: object) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        return _guarded(calls.attribute(self._inner, name))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if self._inner is any or self._inner is all:
            caller = inspect.currentframe().f_back.f_locals  # type: ignore[union-attr]
            if iterators_in([value for name, value in caller.items() if name != ".0"]):
                return self._inner(*arguments)  # Python's own forks, and leaves the rest of an iterator
        result = calls.call(self._inner, *arguments, **keywords)
        return sympy_calls.guarded_constant(result, symbols_too=True) if is_sympy(result) else result


def _guarded(value: object) -> Any:
    value = sympy_calls.guarded_constant(from_outside(value), symbols_too=True)
    is_code = callable(value) and not isinstance(value, Traced) and not hasattr(type(value), "is_Matrix")
    return _Checked(value) if is_code or isinstance(value, ModuleType) else value


def checked_copy(function: FunctionType) -> Callable[..., Any]:
    code, run = function.__code__, current()
    steps = [(block, step) for block in blocks(code) for step in dis.get_instructions(block)]
    scope = vars(builtins) | function.__globals__
    names = {step.argval: _guarded(scope[step.argval]) for _, step in steps if step.opname == "LOAD_GLOBAL"}
    cells = [_guarded(cell.cell_contents) for cell in function.__closure__ or ()]
    outside = [*names.values(), *cells, *from_outside(function.__defaults__ or ())]
    holds_state = any(isinstance(value, list | dict | set) for value in outside)
    checked = writes = False
    for (_, previous), (block, step) in zip([steps[0], *steps], steps, strict=False):
        if step.opname == "IS_OP" and previous.opname == "LOAD_COMMON_CONSTANT":
            continue  # from 3.14, Python itself asks whether `any`, `all` or `tuple` is the built-in one
        run.place = code.co_filename, (step.positions and step.positions.lineno) or code.co_firstlineno
        reads = step.opname in ("LOAD_ATTR", "LOAD_METHOD")
        changes = step.opname.endswith("E_SUBSCR") or (reads and step.argval in calls.CONTAINER_CHANGES)
        if step.opname in _UNSEEN or (reads and not checked and step.argval not in _ATTRIBUTES):
            raise Untraceable(f"it has no source, and uses {_UNSEEN.get(step.opname, f'`{step.argval}`')}")
        if (changes and (holds_state or block is not code)) or (
            step.opname == "STORE_DEREF" and step.argval in block.co_freevars
        ):
            raise Untraceable("it has no source, and may change an object that outlives the case")
        writes |= changes or (step.opname == "BINARY_OP" and step.argrepr.endswith("="))
        checked = (reads and checked) or (
            step.opname == "LOAD_GLOBAL" and isinstance(names[step.argval], _Checked)
        )
    run.place = code.co_filename, code.co_firstlineno
    defaults = from_outside(function.__defaults__)
    copy = FunctionType(with_exact_arithmetic(code), names, None, defaults, tuple(map(CellType, cells)))
    copy.__kwdefaults__ = from_outside(function.__kwdefaults__)

    def committing(*arguments: object, **keywords: object) -> Any:
        if not all(map(is_immutable, (*arguments, *keywords.values()))):
            run.commit()
        return copy(*arguments, **keywords)

    return committing if writes else copy
