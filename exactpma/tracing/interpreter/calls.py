"""What a traced function may call and read. The lists say what is allowed; the rest ends the trace."""

import functools
import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from functools import partial
from inspect import isroutine
from types import FunctionType, MethodType, ModuleType
from typing import Any

from exactpma.linalg.kernel import Matrix
from exactpma.runtime.watching import PACKAGE
from exactpma.tracing.copies import content, exactly, from_outside, is_read_only, is_record
from exactpma.tracing.exact_python.arithmetic import holds_floats
from exactpma.tracing.exact_python.source import has_user_operators, home, is_cached, is_library, is_users
from exactpma.tracing.merging import Remark, guarded, is_immutable, is_inert, is_traced, same, settle, stored
from exactpma.tracing.models import library, sympy_calls
from exactpma.tracing.models.builtin_calls import REDUCTIONS, binary, joined
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import Traced, condition

# These look only at the shape of their arguments, or use their operators, so they run as they are.
_STRUCTURAL = {
    list, tuple, dict, set, frozenset, range, slice, zip, enumerate, reversed, iter, next, map, filter,
    divmod, partial, functools.reduce, math.floor, math.ceil, math.trunc, operator.itemgetter,
    operator.neg, operator.eq, operator.ne, operator.and_, operator.or_, operator.xor,
    itertools.accumulate, itertools.chain, itertools.chain.from_iterable, itertools.combinations,
    itertools.combinations_with_replacement, itertools.islice, itertools.pairwise, itertools.permutations,
    itertools.product, itertools.repeat, itertools.starmap, itertools.zip_longest,
}  # fmt: skip
_OPERATORS = {
    operator.add: "Add", operator.sub: "Sub", operator.mul: "Mult", operator.truediv: "Div",
    operator.pow: "Pow", operator.lt: "Lt", operator.le: "LtE", operator.gt: "Gt", operator.ge: "GtE",
    operator.matmul: "MatMult",
}  # fmt: skip
# On arguments that do not depend on the case, these give the same every time.
_STEADY_MODULES = {
    "collections", "_collections", "exactpma", "flint", "fractions", "itertools", "math", "networkx", "numpy",
    "_operator", "sympy",
}  # fmt: skip
_STEADY_BUILTINS = {str, repr, format, chr, ord, bin, round, isinstance, float}
# In an argument of `note` or `aim`, these need not be run on traced values, since they change nothing.
_REMARK_MODULES = {"exactpma", "math", "numpy", "statistics", "sympy"}
_REMARK_BUILTINS = {str, repr, format, round, float, complex}
_IN_PLACE_OPERATORS = {"iand", "ior", "isub", "ixor"}
_CONTAINER_READS = {"get", "keys", "values", "items", "copy", "index"}
CONTAINER_CHANGES = {
    "add", "append", "clear", "difference_update", "discard", "extend", "insert", "intersection_update",
    "pop", "popitem", "remove", "reverse", "setdefault", "sort", "symmetric_difference_update", "update",
}  # fmt: skip
_CHANGING = ("add_", "remove_", "set_", "appendleft", "extendleft", "popleft", "rotate", "fill", "subtract")
KERNEL_ATTRIBUTES = {
    "n", "names", "rows", "minor", "det", "submatrix", "transpose", "inverse", "schur", "rank", "trace",
    "permanent", "hadamard", "is_symmetric", "identity", "conjugate", "is_hermitian", "to_sympy",
    "shape", "T", "block", "is_positive_definite", "is_positive_semidefinite",
    "charpoly", "eigenvalues", "singular_values", "inertia",
}  # fmt: skip


def _hashable(thing: object) -> Any:
    return thing if isinstance(thing, Hashable) and not isinstance(thing, Traced | MethodType) else None


def takes_remarks(function: object) -> bool:
    return isinstance(function, FunctionType) and library.name_of(function) in ("note", "aim")


def attribute(owner: object, name: str) -> Any:
    kind = type(owner)
    if isinstance(owner, ModuleType):
        return from_outside(getattr(owner, name))
    if isinstance(owner, Traced):
        if name not in getattr(kind, "attributes", ()):
            return _unmodelled_attribute(owner, name)
    elif isinstance(owner, Matrix) and name not in KERNEL_ATTRIBUTES and is_traced(owner):
        if name == "is_rational" and current().place[0].startswith(PACKAGE):
            return False  # a built-in space picks its method
        return _unmodelled_attribute(owner, name)
    elif name.startswith("_") or name == "dtype":  # an exact array has another type than NumPy's own
        raise Untraceable(f"it reads `{name}`")
    elif isinstance(found := getattr(kind, name, None), property) and _is_interpreted(found.fget):
        return call(found.fget, owner)
    elif not isinstance(owner, type | tuple) and not is_library(kind.__module__):
        if hasattr(found, "__get__") and not isinstance(found, FunctionType):
            raise Untraceable(f"it reads `{name}` of a {kind.__name__}")
        return from_outside(getattr(owner, name))
    value = getattr(owner, name)
    if isroutine(value) or is_traced(owner):
        return value
    # What a class or a function holds was not copied with it.
    if is_read_only(owner):
        return from_outside(value)
    if holds_floats(value):
        raise Untraceable(f"`{name}` is a float")
    return current().share(value)


def _unmodelled_attribute(owner: object, name: str) -> Any:
    try:
        return sympy_calls.attribute(owner, name)
    except Untraceable:
        if not (current().in_remark and is_inert(owner)):
            raise
    return Remark()


def item(container: Any, key: Any) -> Any:
    if isinstance(container, defaultdict) and key not in container:
        current().change(container)
        return stored(container[key])
    if not isinstance(container, Traced | tuple) and not is_library(type(container).__module__):
        raise Untraceable(f"it indexes a {type(container).__name__}")
    only_reads = isinstance(container, Traced | Sequence | Mapping | Set) or is_read_only(container)
    if only_reads or hasattr(container, "tolist") or hasattr(container, "adj") or is_traced(key):
        return container[key]
    return _foreign(container.__getitem__, container, (key,), {})  # a union-find, say, adds the key


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    run, key = current(), _hashable(function)
    run.step()
    if isinstance(function, Traced) or _is_tracers(function):
        return function(*arguments, **keywords)
    if isinstance(function, partial):
        arguments = *from_outside(function.args), *arguments
        return call(function.func, *arguments, **from_outside(function.keywords) | keywords)
    if (modelled := library.modelled(function, arguments, keywords)) is not None:
        return modelled(*arguments, **keywords)
    if isinstance(function, MethodType) and _is_interpreted(function.__func__):
        return call(function.__func__, function.__self__, *arguments, **keywords)
    if _is_interpreted(function):
        return run.hooks.enter(function)(*arguments, **keywords)
    if _is_interpreted(inner := getattr(function, "__wrapped__", None)):
        if is_cached(function):
            return _remembered(inner, arguments, keywords)
        if home(function) == "exactpma.claims.definition":
            return call(inner, *arguments, **keywords)
        raise Untraceable(f"it calls `{function.__wrapped__.__name__}` through a wrapper")

    arguments, keywords = tuple(map(_mediated, arguments)), {k: _mediated(v) for k, v in keywords.items()}
    if key in REDUCTIONS:
        result = REDUCTIONS[key](*arguments, **keywords)
        return run.made(result) if key is sorted else result
    if key is operator.getitem:
        return item(*map(settle, arguments))
    if key in _OPERATORS:
        return binary(_OPERATORS[key], *arguments)
    if key in _STRUCTURAL or _is_plain_named_tuple(function):
        result = function(*map(settle, arguments), **keywords)
        return run.made(result) if key in (list, dict, set) else result
    owner = getattr(function, "__self__", None)
    is_of_python = home(function) in ("builtins", "collections")
    if is_of_python and isinstance(owner, list | tuple | dict | set | frozenset | str):
        return _container_method(function, owner, arguments, keywords)
    if function is Matrix.block or (isinstance(owner, Matrix) and function.__name__ in KERNEL_ATTRIBUTES):
        return function(*arguments, **keywords)
    if isinstance(owner, Mapping) and function.__name__ in _CONTAINER_READS:
        return function(*arguments)
    return _foreign(function, owner, arguments, keywords)


def _is_interpreted(function: object) -> bool:
    """The hypotheses of the built-in spaces are read like a user's."""
    return is_users(function) or (
        isinstance(function, FunctionType) and home(function).startswith("exactpma.spaces")
    )


def _is_plain_named_tuple(kind: object) -> bool:
    is_named_tuple = isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")
    return is_named_tuple and not has_user_operators(kind)


def _is_tracers(function: object) -> bool:
    """Whether it belongs to a model. The methods of an exact array are NumPy's."""
    module = home(function)
    return module.startswith("exactpma.tracing") and not module.startswith("exactpma.tracing.exact_python")


def _mediated(argument: object) -> Any:
    """A function that is handed to another is called through these checks too."""
    if callable(argument) and not isinstance(argument, Traced) and not home(argument).startswith("sympy"):
        return _Mediated(argument)
    return argument


class _Mediated:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return call(self.function, *map(current().take, arguments), **keywords)


def _remembered(function: object, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A function under `functools.cache`. Its own cache is never shown a traced value."""
    run, key = current(), (function, arguments, *keywords.items())
    given = *arguments, *keywords.values()
    if is_traced(given) or not is_immutable(given):  # a bound method or a lambda may hold the case
        return run.share(call(function, *arguments, **keywords))
    if key not in run.memo:
        run.memo[key] = run.share(call(function, *arguments, **keywords))
    return run.memo[key]


def _container_method(method: Any, owner: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    name, run = method.__name__, current()
    if name == "join":
        return joined(owner, *arguments)
    if name == "count" and isinstance(owner, list | tuple):
        return sum(condition(same(member, *arguments)) for _, member in guarded(owner))
    if name in CONTAINER_CHANGES:
        run.change(owner)
        if name in ("extend", "update", "symmetric_difference_update"):  # these store what is yielded
            arguments = tuple(list(x) if isinstance(x, Iterator) else x for x in arguments)
        stored([*arguments, *keywords.values()])
    elif name not in _CONTAINER_READS and not isinstance(owner, set | frozenset | str):
        raise Untraceable(f"it calls `{name}`")
    result = method(*arguments, **keywords)
    return run.made(result) if name == "copy" or isinstance(owner, set | str) else result


def _foreign(function: Any, owner: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A call of another library. If nothing in it depends on the case, it is made as in a plain run."""
    module, run = home(function), current()
    name = getattr(function, "__name__", type(function).__name__)
    # An iterator hides what it holds.
    values = [
        list(itertools.islice(x, run.steps)) if isinstance(x, Iterator) else settle(x) for x in arguments
    ]
    values = list(map(_class_itself, values))
    keywords = {word: _class_itself(value) for word, value in keywords.items()}
    is_pure = module.partition(".")[0] in _REMARK_MODULES or _hashable(function) in _REMARK_BUILTINS
    can_wait = run.in_remark and is_pure and "rand" not in module and is_read_only(owner)
    if is_traced((owner, values, keywords)):
        if can_wait:
            return Remark()(*values, **keywords)
        if module.startswith("sympy"):
            return sympy_calls.call(function, values, keywords)
        raise Untraceable(f"it calls `{name}` on a value that depends on the case")

    things = owner, *values, *keywords.values()
    _permit(function, name, things)
    before = list(map(content, things))
    given = (iter(x) if isinstance(old, Iterator) else x for x, old in zip(values, arguments, strict=True))
    try:
        result = exactly(function, *given, **keywords)
    except Untraceable:
        if not can_wait:
            raise
        result = Remark()(*values, **keywords)
    for thing, old, new in zip(things, before, map(content, things), strict=True):
        if old != new:
            if not run.is_committed:  # too late to fork
                raise Untraceable(f"`{name}` changes an object under a condition")
            run.change(thing)
    return sympy_calls.guarded_constant(result) if module.startswith("sympy") else result


def _permit(function: Any, name: str, things: tuple[Any, ...]) -> None:
    """Refuse a call that may not do the same for every case. `things` are its owner and its arguments."""
    module, run = home(function), current()
    is_builtin = _hashable(function) in _STEADY_BUILTINS
    is_of_integers = isinstance(things[0], int | range)
    is_steady = is_builtin or is_of_integers or module.partition(".")[0] in _STEADY_MODULES
    if not is_steady or "rand" in f"{module} {name}".lower():
        raise Untraceable(f"it calls `{name}`")
    if not is_builtin and any(is_record(type(thing)) for thing in things):
        raise Untraceable(f"it gives `{name}` an object of its own class")
    asks_of_a_fraction = function is isinstance and type(things[1]) is Fraction
    if asks_of_a_fraction and function(*things[1:]) != function(0, things[2]):
        raise Untraceable("it asks the type of a number that may depend on the case")
    if module.startswith("numpy") and len(things) > 1 and type(things[1]) is bool:
        raise Untraceable(f"it gives `{name}` a single truth value, where a mask may be meant")
    if module == "_operator" and name.strip("_") in _IN_PLACE_OPERATORS:
        run.change(things[1])  # a set from outside is not a copy
    if name in CONTAINER_CHANGES or name.startswith(_CHANGING):
        run.commit()


def _class_itself(value: object) -> Any:
    """A class that is handed to a library, as in `dtype=int`, is not to be called."""
    return value.function if isinstance(value, _Mediated) and isinstance(value.function, type) else value
