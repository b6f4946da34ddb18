"""Whose code a function is, and its source, when that is at hand and is what it was compiled from."""

import ast
import dis
import linecache
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from types import CodeType, FunctionType, MethodDescriptorType, ModuleType, WrapperDescriptorType
from typing import Any, TypeGuard

from exactpma.runtime.watching import LIBRARIES

Definition = ast.FunctionDef | ast.Lambda

# Any other package is treated as the user's own code.
_LIBRARIES = {
    "exactpma", "flint", "galois", "gmpy2", "jax", "matplotlib", "mpmath", "networkx", "numba", "numpy",
    "pandas", "scipy", "sklearn", "sympy", "torch",
}  # fmt: skip
_sources_read: dict[str, str] = {}


def home(thing: object) -> str:
    """The module that defines a function, a class or a method."""
    if isinstance(thing, FunctionType):
        return str(thing.__globals__.get("__name__", ""))
    owner = getattr(thing, "__self__", None)
    if owner is not None and not isinstance(owner, ModuleType):
        return (owner if isinstance(owner, type) else type(owner)).__module__
    return getattr(thing, "__module__", None) or getattr(thing, "__objclass__", type(thing)).__module__


@cache
def is_library(module: str) -> bool:
    top = module.partition(".")[0]
    return top in _LIBRARIES or top in sys.stdlib_module_names


def is_users(function: object) -> TypeGuard[FunctionType]:
    """Whether it is a Python function that no library defines."""
    if type(function) is not FunctionType:
        return False
    module = home(function)
    if module.partition(".")[0] in sys.stdlib_module_names:  # a user's file may be called `code.py` too
        return not (function.__globals__.get("__file__") or LIBRARIES[0]).startswith(LIBRARIES)
    return not is_library(module)


def _is_users_class(kind: type) -> bool:
    """Whether no library defines it, and it is written in Python, so that all its code can be made exact."""
    members = vars(kind).values()
    if is_library(kind.__module__):
        return any(is_users(getattr(member, "__func__", member)) for member in members)
    compiled = (
        member for member in members if isinstance(member, WrapperDescriptorType | MethodDescriptorType)
    )
    return all(member.__objclass__ is not kind for member in compiled)


is_users_class: Callable[[type], bool] = lru_cache(maxsize=1024)(_is_users_class)


@cache
def has_user_operators(kind: type) -> bool:
    """Whether a user wrote one of its special methods. Those that `namedtuple` generates are not theirs."""
    special = (
        getattr(method, "__func__", method)
        for base in kind.__mro__
        for name, method in vars(base).items()
        if name.startswith("__") and "annotate" not in name
    )
    return any(is_users(method) and not home(method).startswith("namedtuple_") for method in special)


def is_cached(function: object) -> bool:
    """Whether it is `functools.cache` round another. Other wrappers may change what their function does."""
    return type(function) is type(is_library)


def definition(function: FunctionType) -> Definition | None:
    """Its syntax tree. The source is read a second time if what was cached does not match."""
    code = function.__code__
    for _ in range(2):
        source = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if found := _matching(source, code):
            _sources_read[code.co_filename] = source
            return found
        linecache.checkcache(code.co_filename)
    return None


def source_file(function: FunctionType) -> str:
    """The text of its file or notebook cell, which may have been edited since. Empty if there is none."""
    path = function.__code__.co_filename
    if source := "".join(linecache.getlines(path, function.__globals__)):
        _sources_read.setdefault(path, source)
    return source


def typed_sources() -> dict[str, str]:
    """Those that no file holds, such as the cells of a notebook."""
    kept = {
        path: "".join(entry[2])
        for path, entry in linecache.cache.copy().items()
        if len(entry) == 4 and entry[1] is None
    }
    return {path: source for path, source in (kept | _sources_read).items() if not os.path.exists(path)}


def remember(path: str, source: str) -> None:
    """Keep the text from which a file was run, even if the file changes or is on another machine."""
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path


def blocks(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions, classes and generators inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from blocks(constant)


@lru_cache(maxsize=32)
def _parsed(source: str) -> tuple[list[Definition], list[CodeType]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            module = compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return [], []
    return [node for node in ast.walk(tree) if isinstance(node, Definition)], list(blocks(module))


@lru_cache(maxsize=4096)
def _matching(source: str, code: CodeType) -> Definition | None:
    definitions, compiled = _parsed(source)
    twins = [other for other in compiled if other.co_firstlineno == code.co_firstlineno]
    if code not in twins and _essence(code) not in map(_essence, twins):
        return None
    spans = [(a, c, b, d) for a, b, c, d in code.co_positions() if a and b and c is not None and d]

    def fits(node: Definition) -> bool:
        if isinstance(node, ast.FunctionDef):
            first = (node.decorator_list[0] if node.decorator_list else node).lineno
            return (node.name, first) == (code.co_name, code.co_firstlineno)
        start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        inside = all(start <= span[:2] and span[2:] <= end for span in spans)
        body = (node.body.lineno, node.body.col_offset)
        reads = any(body <= span[:2] for span in spans)
        return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno) and inside and reads

    found = [node for node in definitions if fits(node) and _arguments(node) == _parameters(code)]
    return found[-1] if found else None  # the walk is breadth first, so the last is the innermost


def _arguments(node: Definition) -> tuple[str, ...]:
    return tuple(one.arg for one in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs))


def _parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def _essence(code: CodeType) -> list[Any]:
    """What the source fixes. How a call is compiled also depends on the rest of a notebook's cell."""
    return [
        (
            block.co_name,
            block.co_names,
            block.co_varnames,
            [repr(value) for value in block.co_consts if not isinstance(value, CodeType)],
            [
                (step.opname, step.arg, step.positions)
                for step in dis.get_instructions(block)
                if "_OP" in step.opname
            ],
            [
                step.opname
                for step in dis.get_instructions(block)
                if "JUMP" in step.opname or "UNARY" in step.opname
            ],
        )
        for block in blocks(code)
    ]
