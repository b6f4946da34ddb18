"""Tracing leaves the user's objects as they were, because it only ever sees copies of them.

Each value that a traced function reads from outside passes through `from_outside`. What cannot change, or can
be changed only by steps that the tracer refuses, is not copied. A copy holds the same exact numbers as a
plain run sees: fractions for decimals, and Python's integers for NumPy's.
"""

import copy
import pickle
from collections.abc import Callable, Collection, Iterator, MappingView
from functools import cache
from inspect import isroutine
from numbers import Number
from operator import itemgetter
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any

from exactpma.tracing.exact_python.arithmetic import holds_floats, is_sympy
from exactpma.tracing.exact_python.running import Floats, run_exactly, watching
from exactpma.tracing.exact_python.source import is_users, is_users_class
from exactpma.tracing.exact_python.spellings import is_flint
from exactpma.tracing.run import Untraceable, current, members

_HARMLESS_METHODS = {"__init__", "__post_init__", "__init_subclass__", "__repr__", "__str__"}


def exactly(function: Callable[..., Any], /, *arguments: object, **keywords: object) -> Any:
    """Call it as an exact run would. A step that is not exact ends the trace."""
    token = watching.set(floats := Floats())
    try:
        result = run_exactly(function, arguments, keywords)
    finally:
        watching.reset(token)
    if floats.first:
        raise Untraceable(floats.first.partition(": ")[2] or floats.first)
    return _unless_of_flint(result)


def _unless_of_flint(value: object) -> Any:
    """Only an exact run compares FLINT's numbers with Fractions by their values."""
    if is_flint(value):
        raise Untraceable("it computes with FLINT")
    return value


def is_read_only(thing: object) -> bool:
    """Numbers, code, our own objects and SymPy's expressions: no library changes them."""
    return (
        isinstance(thing, Number | str | range | type | ModuleType | None)
        or isroutine(thing)
        or (type(thing).__module__.startswith("exactpma.") and not hasattr(type(thing), "dtype"))
        or hasattr(type(thing), "is_Atom")
    )


def is_record(kind: type) -> bool:
    """Whether it is a class of the user's alone, whose objects the tracer reads attribute by attribute."""
    return kind is not object and all(map(is_users_class, kind.__mro__[:-1]))


@cache
def _hidden_method(kind: type) -> str | None:
    """A special method that the user wrote. Python would run it out of the tracer's sight."""
    for base in kind.__mro__:
        for name, method in vars(base).items():
            is_special = name.startswith("__") and name not in _HARMLESS_METHODS and "annotate" not in name
            if is_special and is_users(method):
                is_generated = method.__code__.co_filename == "<string>" and (
                    hasattr(kind, "__dataclass_fields__") or hasattr(kind, "_fields")
                )
                if not is_generated:
                    return name
    return None


def from_outside(value: object) -> Any:
    """What the traced function gets for a value that outlives the case. It may read it, and not change it."""
    run = current()
    return run.share(run.hooks.copy(value))


class Copies:
    """Those of one trace. All its paths use them, since a path that changes one ends the trace."""

    def __init__(self, of_sympy: Callable[[Any], Any]) -> None:
        self._of_sympy = of_sympy
        self._made: dict[int, Any] = {}  # by the id of the original, as `copy.deepcopy` keeps them
        self._originals: list[Any] = []  # kept, so that no id is used again
        self._watched: list[tuple[Any, Any]] = []  # a library's objects, each with its first content

    def of(self, value: object) -> Any:
        """The same copy each time, so that two names for one object are still that."""
        if isinstance(value, int | str):
            return value
        if id(value) not in self._made:
            self._originals.append(value)
            made = self._made[id(value)] = self._copied(value)
            self._made[id(made)] = made
        return self._made[id(value)]

    def _copied(self, value: Any) -> Any:
        kind: Any = type(_unless_of_flint(value))
        if name := _hidden_method(kind):
            raise Untraceable(f"it reads a {kind.__name__}, which has its own `{name}`")
        if isinstance(value, Iterator):
            raise Untraceable("it reads an iterator that outlives the case")
        if isinstance(value, float | complex) or (kind.__module__ == "numpy" and hasattr(kind, "dtype")):
            value = exactly(itemgetter(0), (copy.copy(value),))  # what stands for it in such a run
            return self._watch(value) if hasattr(value, "shape") else value
        if is_sympy(value):
            value = self._of_sympy(value)
        if kind in (list, dict):
            made = self._made[id(value)] = kind()  # before its members, which may hold it
            if kind is list:
                made.extend(map(self.of, value))
            else:
                made.update({self.of(key): self.of(item) for key, item in value.items()})
            return made
        if isinstance(value, tuple | set | frozenset):
            # A copy of a set may be in another order, so a set of constants stays.
            parts = list(map(self.of, value))
            if all(new is old for new, old in zip(parts, value, strict=True)):
                return value
            return tuple.__new__(kind, parts) if isinstance(value, tuple) else kind(parts)
        if isinstance(value, MethodType | BuiltinMethodType):
            owner = self.of(value.__self__)
            return value if owner is value.__self__ else getattr(owner, value.__name__)
        if is_read_only(value) or is_record(kind) or (callable(value) and not hasattr(kind, "__iter__")):
            return value
        try:
            made = copy.deepcopy(value, self._made)
        except (TypeError, copy.Error):
            raise Untraceable(f"it reads a {kind.__name__}, which cannot be copied") from None
        if hasattr(made, "adj"):  # a graph
            for data in (made.graph, *made.nodes.values(), *(edge[-1] for edge in made.edges(data=True))):
                data.update({key: self.of(item) for key, item in data.items() if isinstance(item, float)})
        elif isinstance(made, Collection) and holds_floats([*made, *members(made)]):
            raise Untraceable(f"it reads a {kind.__name__} of floats")
        return self._watch(made)

    def _watch(self, made: object) -> Any:
        self._watched.append((made, content(made)))
        return made

    def require_unchanged(self) -> None:
        """A change through a view, such as a row of an array, is not seen when it is made."""
        for made, first in self._watched:
            if content(made) != first:
                raise Untraceable(f"it changes a {type(made).__name__} that outlives the case")


def content(thing: Any) -> Any:
    """Enough of an object to see that a library has changed it."""
    if isinstance(thing, dict):
        return list(map(content, thing.items()))
    if isinstance(thing, list | tuple | set | frozenset | MappingView):
        return list(map(content, thing))  # type: ignore[arg-type]
    if is_read_only(thing):
        return thing
    if type(thing).__module__.endswith(("reportviews", "coreviews")):  # a view of a graph
        return repr(thing.data() if hasattr(thing, "data") else thing)
    if hasattr(thing, "adj"):
        return repr((thing.adj, thing.nodes.data(), thing.graph))
    if hasattr(thing, "tolist"):
        return repr(thing.tolist())
    try:
        return pickle.dumps(thing)
    except (TypeError, AttributeError, pickle.PickleError):
        raise Untraceable(f"a library may change its {type(thing).__name__}") from None
