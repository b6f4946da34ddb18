"""A user's function, rewritten so that its arithmetic is exact and any float that remains is noticed."""

import math
import operator
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from sys import _getframe
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from exactpma.tracing.exact_python.arithmetic import (
    FEW,
    IN_PLACE,
    OPERATIONS,
    holds_floats,
    with_fractions,
    written,
)
from exactpma.tracing.exact_python.bytecode import keeps_its_operators, with_exact_arithmetic
from exactpma.tracing.exact_python.rewriting import may_round, meant_floats, rewritten
from exactpma.tracing.exact_python.source import blocks, definition, home, is_cached, is_library

_PLAIN = frozenset([int, bool, Fraction, str, type(None), range, dict])
_CALLING_BACK = {"functools", "_functools", "itertools", "networkx", "numpy", "scipy", "sympy"}
_SET_READS = ("issubset", "issuperset", "isdisjoint", "union", "intersection", "difference")
_LOOKUPS = {"list.count", "list.index", "tuple.count", "tuple.index", "dict.get"}
_LOOKUPS |= {f"{kind}.{name}" for kind in ("set", "frozenset") for name in _SET_READS}


@dataclass(slots=True)
class Floats:
    """What one run has met."""

    first: str | None = None  # the line at which a float first took part
    converted: str | None = None  # the first at which Python would have had one


watching: ContextVar[Floats | None] = ContextVar("floats", default=None)


def _line() -> str:
    frame = _getframe()
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}, line {frame.f_lineno}"


def _notice(place: str | None = None) -> None:
    if (floats := watching.get()) and not floats.first:
        floats.first = place or _line()


def _converting(place: str | None = None) -> None:
    if (floats := watching.get()) and not floats.converted:
        floats.converted = place or _line()


def _exact(value: Any) -> Any:
    if type(value) in (tuple, list) or (type(value) in (set, frozenset) and len(value) < FEW):
        return type(value)(map(_exact, value)) if float in map(type, value) else value
    if type(value) is dict and len(value) < FEW and float in map(type, value):
        return {_exact(key): item for key, item in value.items()}
    if not isinstance(value, float) or math.isinf(value):
        return value
    decimal = written(value)
    if decimal is None:
        _notice()
    else:
        _converting()
    return value if decimal is None else decimal


def _loaded(value: Any) -> Any:
    """A constant, or what a name from outside the function holds. What can be changed is not copied."""
    kind: type = type(value)
    if isinstance(value, float) or (kind in (tuple, frozenset) and len(value) < FEW):
        return _exact(value)
    if _hides_floats(kind):
        _notice()
    return value


def _item(container: Any, key: Any) -> Any:
    """A dictionary from outside may have a decimal for a key, where we have its fraction."""
    if type(key) is Fraction and isinstance(container, dict) and key not in container:
        with suppress(OverflowError):
            key = float(key) if float(key) in container and written(float(key)) == key else key
    return container[key]


@lru_cache(maxsize=1024)
def _hides_floats(kind: Any) -> bool:
    """Python runs a class's special methods and properties itself, and so as they were written."""
    unseen = (
        getattr(member, "fget", None) or getattr(member, "func", member)
        for base in kind.__mro__
        for name, member in vars(base).items()
        if isinstance(member, property | cached_property) or (name.startswith("__") and name != "__call__")
    )
    return any(_is_users(function) and meant_floats(function) for function in unseen)


def _is_users(function: Any) -> bool:
    return type(function) is FunctionType and not is_library(home(function))


def _result(value: Any) -> Any:
    if type(value) not in _PLAIN and holds_floats(value):
        _notice()
    return value


def _operation(operation: Callable[[Any, Any], Any], rounds: bool) -> Callable[[Any, Any], Any]:
    def apply(a: Any, b: Any) -> Any:
        if type(a) not in _PLAIN or type(b) not in _PLAIN:
            if (hasattr(a, "shape") and a.shape) or (
                hasattr(b, "shape") and b.shape
            ):  # an array keeps its type
                _result(a), _result(b)
                return _result(operation(a, b))
            return _result(operation(_exact(a), _exact(b)))
        if rounds and (type(a) is int or type(b) is not int):
            _converting()
        return _result(operation(a, b)) if rounds else operation(a, b)

    return apply


def _on_decimals(function: Callable[..., Any]) -> Callable[..., Any]:
    def exactly(*arguments: Any, **keywords: Any) -> Any:
        if len(arguments) == 1 and isinstance(arguments[0], Iterator):
            return function(map(_exact, arguments[0]), **keywords)
        return function(*map(_exact, arguments), **keywords)

    return exactly


def _checked(function: Callable[..., Any], floating: bool, /, *arguments: Any, **keywords: Any) -> Any:
    """A call of another library, which takes a float for what it is, and may call the user's code back."""
    if floating or holds_floats(arguments):
        _notice()
    if home(function).partition(".")[0] in _CALLING_BACK:
        arguments = tuple(map(_called_back, arguments))
        keywords = {word: _called_back(value) for word, value in keywords.items()}
    return _result(function(*arguments, **keywords))


def _called_back(value: Any) -> Any:
    return exact(value) if _is_users(value) else value


def _ours(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """We read decimals exactly ourselves."""
    if any(hasattr(type(argument), "dtype") and holds_floats(argument) for argument in arguments):
        _notice()
    return _result(function(*arguments, **keywords))


_REPLACED: dict[Any, Callable[..., Any]] = {
    f: _on_decimals(f) for f in (min, max, Fraction, sorted, divmod, round)
}
_REPLACED |= {
    pow: lambda a, b, *m: pow(a, b, *m) if m else _NAMESPACE.Pow(a, b),
    abs: lambda value: _result(abs(_exact(value))),
    float: partial(_checked, float, False),
}
_REPLACED[sum] = lambda values, start=0: _result(sum(map(_exact, values), _exact(start)))
_REPLACED[math.prod] = lambda values, start=1: _result(math.prod(map(_exact, values), start=_exact(start)))


def run_exactly(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Where a library refuses a fraction in place of a float, the function is run as it was written."""
    try:
        return exact(function)(*arguments)
    except (TypeError, AttributeError, ValueError, KeyError):
        if not (floats := watching.get()) or not floats.converted:
            raise
        _notice(floats.converted)
    return function(*arguments)


def exact(function: Any) -> Any:
    """What a rewritten function calls in place of this one."""
    if type(function) is FunctionType:
        if is_library(function.__globals__.get("__name__", "")):
            return _other(function)
        code = (_rewritten.get(id(function.__code__)) or _rewrite(function))[1]
        return function if code is function.__code__ else _copy(function, code)
    if type(function) is MethodType and type(function.__func__) is FunctionType:
        inner = exact(function.__func__)
        return function if inner is function.__func__ else partial(inner, function.__self__)
    if isinstance(function, type) and _hides_floats(function):
        _notice()
    if _is_users(call := type(function).__call__):
        return partial(exact(call), function)
    if type(function) is partial:
        return partial(exact(function.func), *function.args, **function.keywords)
    elif type(function) is BuiltinMethodType and function.__qualname__ in _LOOKUPS:
        return _on_decimals(getattr(_exact(function.__self__), function.__name__))
    try:
        return _other(function) if _is_fixed(function) else _called(function)
    except TypeError:  # not hashable
        return function


def _is_fixed(function: Any) -> bool:
    return isinstance(getattr(function, "__self__", None), ModuleType | None)


@lru_cache(maxsize=1024)
def _other(function: Any) -> Any:
    if function in _REPLACED:
        return _REPLACED[function]
    inner = getattr(function, "__wrapped__", getattr(function, "pyfunc", None))  # as numpy.vectorize names it
    if not _is_users(inner) or home(function).startswith("exactpma."):
        return _called(function)
    if is_cached(function):
        return _cached(function, exact(inner))
    if home(function) == "functools" and hasattr(function, "dispatch"):
        return lambda first, *rest, **words: exact(function.dispatch(type(first)))(first, *rest, **words)
    return partial(_checked, function, meant_floats(inner))  # the wrapper runs it as it was written


def forget_caches() -> Any:
    """Our copies of the user's caches, which cannot see the originals being cleared."""
    _other.cache_clear()


def _cached(original: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    """A cache that also remembers whether a float went into a value."""

    def watched(*arguments: Any, **keywords: Any) -> tuple[Any, str | None]:
        token = watching.set(floats := Floats())
        try:
            return function(*arguments, **keywords), floats.first
        finally:
            watching.reset(token)

    remembered = lru_cache(**original.cache_parameters())(watched)

    def call(*arguments: Any, **keywords: Any) -> Any:
        value, place = remembered(*arguments, **keywords)
        if place:
            _notice(place)
        return value

    return call


def _called(function: Any) -> Any:
    module = home(function) if callable(function) else ""
    top = module.partition(".")[0]
    if top == "itertools":
        return lambda *given, **words: _checked(function, False, *map(_compared, given), **words)
    if is_cached(getattr(function, "__self__", None)) and function.__name__ == "cache_clear":
        return lambda: forget_caches() or function()
    if top in ("builtins", ""):
        return function
    if top == "exactpma" or not is_library(top):
        return partial(_ours, function)
    rounds = "linalg" in module and not module.startswith(("networkx", "sympy"))
    return partial(_checked, function, rounds or getattr(function, "__name__", "").endswith("close"))


_rewritten: dict[int, tuple[CodeType, CodeType]] = {}  # old and new, by id: hashing code is slow
_unseen: dict[int, tuple[str, bool]] = {}  # for code without source: its place, and whether it may round


def _copy(function: FunctionType, code: CodeType) -> Callable[..., Any]:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells.get(name, _CELL) for name in code.co_freevars)
    made = FunctionType(code, function.__globals__, None, with_fractions(function.__defaults__), closure)
    made.__kwdefaults__ = {k: with_fractions(x) for k, x in (function.__kwdefaults__ or {}).items()}
    if id(function.__code__) not in _unseen:
        return made

    def unseen(*arguments: Any, **keywords: Any) -> Any:
        place, rounds = _unseen[id(function.__code__)]
        (_notice if rounds else _converting)(place)
        return made(*arguments, **keywords)

    return unseen


def _rewrite(function: FunctionType) -> tuple[CodeType, CodeType]:
    code = function.__code__
    node = None if "__class__" in code.co_freevars else definition(function)
    new = rewritten(node, code) if node else with_exact_arithmetic(code)
    stays = not node and any(map(keeps_its_operators, blocks(code)))
    if not node and (meant_floats(function) or stays):
        place = f"{os.path.basename(code.co_filename)}, line {code.co_firstlineno}"
        _unseen[id(code)] = f"{place}, whose source is not at hand", stays or may_round(function)
    _rewritten.update({id(block): (block, block) for block in blocks(new)} | {id(code): (code, new)})
    return code, new


def _compared(value: Any) -> Any:
    if type(value) in (int, Fraction, bool):
        return value
    if type(value) in (tuple, list) and _has_float(value):
        return type(value)(map(_compared, value))
    if isinstance(value, set | frozenset):  # a large one is not searched at each `in`
        return _exact(value)
    return _exact(value if isinstance(value, float | tuple | list) else _result(value))


def _has_float(values: Any) -> bool:
    kinds = set(map(type, values))
    nested = tuple in kinds or list in kinds
    return float in kinds or (nested and any(_has_float(x) for x in values if type(x) in (tuple, list)))


def _augmented(name: str, a: Any, b: Any) -> Any:
    if type(a) in (int, Fraction) or not hasattr(a, IN_PLACE[name]):
        return getattr(_NAMESPACE, name)(a, b)
    return _result(getattr(operator, IN_PLACE[name])(a, b if hasattr(a, "shape") else _exact(b)))


_NAMESPACE: SimpleNamespace = SimpleNamespace(
    exact=exact,
    compared=_compared,
    loaded=_loaded,
    item=_item,
    augmented=_augmented,
    **{name: _operation(operation, name in ("Div", "Pow")) for name, operation in OPERATIONS.items()},
)
_CELL = CellType(_NAMESPACE)
