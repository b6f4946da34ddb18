"""The look at each value that comes into an exact run.

A value is *admitted* when the function reads it from outside, or a call returns it:

- a user's function gets its exact code, and a user's class gets it in all its methods;
- a short float from outside becomes its decimal, in containers too, and a NumPy integer becomes an `int`;
- a library's function or object is looked up in `libraries.py`;
- anything else that is inexact is noticed, and the run goes on, so that it can still find a suspect case.

Functions and containers are changed in place, because Python reaches them in ways that no edited code sees:
through special methods, callbacks and aliases. Each change is undone when the run ends.
"""

import gc
import math
import operator
import sys
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, partial, update_wrapper
from io import IOBase
from itertools import starmap
from numbers import Rational, Real
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    GeneratorType,
    MethodType,
    ModuleType,
)
from typing import Any

from exactpma.linalg.kernel import Kernel, Matrix
from exactpma.numbers.conversion import to_number
from exactpma.runtime.libraries import np
from exactpma.tracing.exact_python import asides, field_keys, libraries, spellings
from exactpma.tracing.exact_python.arithmetic import (
    INFINITIES,
    is_sympy,
    rounded_float_advice,
    short_decimal,
)
from exactpma.tracing.exact_python.constants import may_hold_a_slip, rounding_within
from exactpma.tracing.exact_python.rewriting import Watcher, with_exact_arithmetic
from exactpma.tracing.exact_python.run_state import (
    AS_WRITTEN,
    RUN,
    exact_codes,
    notice,
    notice_step,
)
from exactpma.tracing.exact_python.source import (
    blocks,
    home,
    is_cached,
    is_users,
    is_users_class,
    source_file,
)

_CONTAINERS = frozenset([tuple, list, set, frozenset, dict])
_MATRICES = frozenset([Kernel, Matrix])
# A float in an attribute of their objects was computed, however short it is.
_COMPUTING_LIBRARIES = ("exactpma.", "networkx.", "numpy", "sympy.")
# The attributes in which decorators and descriptors keep the functions that they call.
_WRAPPED_PARTS = ("__wrapped__", "__func__", "func", "fget", "fset", "fdel", "dispatcher", "registry")
_SEARCHES = ("add", "count", "discard", "get", "index", "remove", "setdefault")
_LARGE = 256  # a container with so many parts is searched once, and not in every run
_MOST_REMEMBERED = 10_000

_exact_types: set[type] = {int, bool, Fraction, str, bytes, range, slice, type(None), ModuleType}
"""Those whose objects need no look. A listed class of a library is added when it is first met."""
_view_types: set[type] = set()
"""Views and iterators. They need no look when a call returns them, since what they show has had one."""
_stand_ins: dict[int, tuple[Any, Any]] = {}  # by id: a listed function or class, and what stands for it
_unchanged: set[int] = set()  # the ids of those that stand for themselves
_exact_code: dict[int, tuple[CodeType, CodeType]] = {}  # by id, since hashing code is slow
_large: dict[int, tuple[Any, set[type]]] = {}  # by id: a container with nothing to convert, and its classes
_constants: dict[int, tuple[Any, str | None]] = {}  # by id: a value from outside, and what was rounded in it
_caches: dict[int, tuple[Any, Any]] = {}  # by id: a function under `functools.cache`, and its exact twin


def forget_caches() -> None:
    """Drop what was remembered about the user's objects, which may have changed since the last run."""
    with AS_WRITTEN:
        _large.clear()
        _constants.clear()
        _caches.clear()


# What edited code calls. These run very often, so each begins with its commonest case.


def admit_read(value: object) -> Any:
    if type(value) in _MATRICES:
        field_keys.meet(value)
    if type(value) in _exact_types or id(value) in _unchanged:
        return value
    return _admit(value, True)


def _admit_variable(value: object) -> Any:
    """A global, or a variable of a closure that was made outside the run."""
    kind: Any = type(value)
    if kind is int or id(value) in _unchanged:
        return value
    if kind in _MATRICES:
        field_keys.meet(value)
    if may_hold_a_slip(kind) and RUN.active and id(getattr(value, "gi_code", None)) not in exact_codes:
        if id(value) not in _constants:
            if len(_constants) >= _LARGE:
                _constants.clear()
            _constants[id(value)] = value, rounding_within(value)
        if advice := _constants[id(value)][1]:
            notice(advice)
    return value if kind in _exact_types else _admit(value, True)


def admit_returned(value: object) -> Any:
    if type(value) in _MATRICES:
        field_keys.meet(value)
    if type(value) in _exact_types or type(value) in _view_types:
        return value
    return _admit(value, False)


def _admit_attribute(value: Any, owner: Any) -> Any:
    kind = type(value)
    if kind in _exact_types:
        if value is None and RUN.met_spellings and is_sympy(owner):
            notice(libraries.SYMPY_COULD_NOT_TELL)
        return value
    if kind is MethodType and id(value.__func__) in _unchanged:
        return value
    compares_plainly = not RUN.met_spellings and not RUN.finite_field
    if kind is BuiltinMethodType and type(owner) in (list, tuple, dict) and compares_plainly:
        return value
    if kind.__name__ == "ObjectDType" and type(owner).__name__ == "ExactArray":
        from exactpma.tracing.exact_python import arrays

        return arrays.visible_dtype(owner)
    return _admit(value, not type(owner).__module__.startswith(_COMPUTING_LIBRARIES))


_WATCHER = Watcher(read=_admit_variable, attribute=_admit_attribute, returned=admit_returned)


def _admit(value: Any, from_outside: bool) -> Any:
    """What stands for the value in this run. `from_outside` is false for one that was just computed."""
    kind = type(value)
    if kind in _exact_types or not RUN.active:  # a lambda or a generator may outlive its run
        return value
    if known := _stand_ins.get(id(value)) or RUN.admitted.get(id(value)):
        return known[1]
    if RUN.finite_field and isinstance(value, set | frozenset | dict):
        field_keys.hold_container(value)
    if kind in _CONTAINERS and len(value) < _LARGE and _is_flat(value):
        return value
    if isinstance(value, float | complex):
        return _admit_float(value, from_outside)
    if kind is GeneratorType and id(value.gi_code) in exact_codes:
        return value
    if kind in (GeneratorType, map, starmap):  # code that is not edited makes their values
        return map(admit_returned, value)
    if kind is MethodType or (kind is BuiltinMethodType and _is_bound(value)):
        return _admit_method(value)
    if kind in (FunctionType, BuiltinMethodType) and asides.changes_no_answer(value):
        return asides.Aside(value, sys._getframe(2))
    if len(RUN.admitted) > _MOST_REMEMBERED and not from_outside:
        RUN.admitted.clear()
    RUN.admitted[id(value)] = value, value  # at once, since it may contain itself
    stand_in = _admit_object(value, from_outside)
    RUN.admitted[id(value)] = value, stand_in
    return stand_in


def _is_bound(builtin: BuiltinMethodType) -> bool:
    """Whether it is a method of an object. A compiled function is bound to its module, or to a capsule."""
    owner = builtin.__self__
    return not isinstance(owner, ModuleType | None) and type(owner).__name__ != "PyCapsule"


def _is_flat(container: Any) -> bool:
    if type(container) is dict and not _exact_types.issuperset(map(type, container.values())):
        return False
    return _exact_types.issuperset(map(type, container))


def _admit_float(value: float | complex, from_outside: bool) -> Any:
    if isinstance(value, complex):
        if from_outside and None not in (short_decimal(value.real), short_decimal(value.imag)):
            return to_number(value)
        notice("a complex number of Python has float parts; write exactpma's, as in 1 + 2j or sqrt(-1)")
    elif math.isinf(value):
        return INFINITIES[value]
    elif not from_outside:
        notice(f"this gives the float {float(value)}; compute it with integers, Fractions or roots")
    elif (decimal := short_decimal(value)) is not None:
        return decimal
    else:
        notice(rounded_float_advice(value))
    return value


def _admit_object(value: Any, from_outside: bool) -> Any:
    kind = type(value)
    library = kind.__module__.partition(".")[0]
    if kind is FunctionType:
        return _admit_function(value)
    if isinstance(value, type):
        return _admit_class(value)
    if is_cached(value):
        return _admit_cache(value)
    if kind is partial:
        return _admit_partial(value)
    if kind is BuiltinMethodType:
        return _admit_library_function(value)
    if library == "numpy" or kind.__name__ == "ExactArray":
        return _admit_numpy(value, from_outside)
    _admit_class_of(value)
    if isinstance(value, tuple | list | set | frozenset | dict | deque):
        return _admit_container(value, from_outside)
    if library == "sympy":
        _admit_sympy(value)
    elif library == "flint":
        RUN.met_spellings = True
    elif hasattr(kind, "adjacency") and hasattr(value, "_adj"):
        _admit_graph(value, from_outside)
    elif not is_users_class(kind):
        _admit_parts(value, from_outside)
    return value


def _admit_partial(call: Any) -> Any:
    if home(call.func).startswith(__package__):  # it is a stand-in already
        return call
    function, arguments = admit_read(call.func), admit_read(call.args)
    admit_read(call.keywords)
    if function is call.func and arguments is call.args:
        return call
    return partial(function, *arguments, **call.keywords)


def _admit_graph(graph: Any, from_outside: bool) -> None:
    """A graph of NetworkX keeps numbers in the attributes of its edges, of its nodes and of itself."""
    if "_graph" in vars(graph):  # a view of another
        _admit(graph._graph, from_outside)
    elif any(map(any, map(dict.values, graph._adj.values()))) or any(graph._node.values()) or graph.graph:
        _admit((graph._adj, graph._node, graph.graph), from_outside)


def _admit_class_of(value: object) -> None:
    kind = type(value)
    if is_users_class(kind):
        _admit(kind, True)
        if isinstance(value, Real) and not isinstance(value, Rational) and hasattr(kind, "__round__"):
            # It says that it is like a float, as the numbers of other packages for rounded arithmetic do.
            notice(libraries.advice_for(value))
    elif not libraries.is_exact_class(kind):
        notice(libraries.advice_for(value))


def _admit_parts(value: object, from_outside: bool) -> None:
    """Look inside a library's object. If there is nothing to see, its class needs no second look."""
    kind = type(value)
    is_ours = kind.__module__.startswith("exactpma.")
    if not libraries.is_exact_class(kind):
        return
    if not is_ours and isinstance(value, Iterable) and not isinstance(value, IOBase):
        _view_types.add(kind)
        if from_outside:
            _admit([part for part in gc.get_referents(value) if not isinstance(part, type)], True)
    elif not is_ours and (callable(value) or hasattr(kind, "__get__")):
        admit_read(_wrapped_by(value))
    else:
        _exact_types.add(kind)


def _wrapped_by(wrapper: object) -> tuple[object, ...]:
    return tuple(getattr(wrapper, name, None) for name in _WRAPPED_PARTS)


def _admit_function(function: FunctionType) -> Any:
    if id(function.__code__) in exact_codes:  # an earlier run may have made it, as a `.map` does
        admit_read(gc.get_referents(*function.__closure__ or ()))
        return function
    if not is_users(function):
        if not any(map(is_users, _wrapped_by(function))):
            return _admit_library_function(function)
        admit_read(_wrapped_by(function))  # a library's decorator round a function of the user's
        return function
    code = function.__code__
    if id(code) not in _exact_code:
        edited = with_exact_arithmetic(code, source_file(function), _WATCHER)
        _exact_code[id(code)] = code, edited
        exact_codes.update(map(id, blocks(edited)))
    _swap(function, "__code__", _exact_code[id(code)][1])
    if function.__defaults__:
        _swap(function, "__defaults__", _admit_variable(function.__defaults__))
    _admit_variable(function.__kwdefaults__)
    return function


def _swap(owner: object, name: str, value: object) -> None:
    RUN.undo.append(partial(setattr, owner, name, getattr(owner, name)))
    setattr(owner, name, value)


def _admit_library_function(function: object) -> Any:
    stand_in = libraries.exact_version(function, admit_returned)
    if stand_in is None:
        notice(libraries.advice_for(function))
        return libraries.inexact_version(function)
    if "<locals>" not in getattr(function, "__qualname__", ""):  # those are made afresh, without end
        _stand_ins[id(function)] = function, stand_in
        if stand_in is function:
            _unchanged.add(id(function))
    return stand_in


def _admit_class(kind: type) -> Any:
    if not is_users_class(kind):
        return _admit_library_function(kind)
    for base in kind.__mro__:
        if not is_users_class(base):
            _admit_library_function(base)
            continue
        for name, member in vars(base).items():
            is_code = callable(member) or hasattr(type(member), "__get__")
            if is_code and "annotate" not in name:  # from 3.14, annotations are functions
                admit_read(member)
    admit_read(type(kind))
    return kind


def _admit_method(method: Any) -> Any:
    owner = admit_read(method.__self__)
    if type(method) is BuiltinMethodType:
        if RUN.finite_field and isinstance(owner, set | frozenset | dict):
            return partial(field_keys.with_keys_held, getattr(owner, method.__name__))
        if isinstance(owner, set | frozenset) and "sympy" in sys.modules:
            return partial(spellings.of_a_set, getattr(owner, method.__name__))
        if RUN.met_spellings and method.__name__ in _SEARCHES and isinstance(owner, tuple(_CONTAINERS)):
            return partial(_search, method)
        if owner is not method.__self__ and not isinstance(owner, type):
            method = getattr(owner, method.__name__)
        if type(owner).__name__ == "ExactArray":
            from exactpma.tracing.exact_python import numpy_calls

            return numpy_calls.exact_method(method)
        return method
    if is_users(method.__func__) or is_cached(method.__func__):
        return MethodType(admit_read(method.__func__), owner)
    if stand_in := libraries.exact_method(method):
        return stand_in
    if type(owner) in _exact_types or home(method).startswith("networkx.classes."):
        _stand_ins[id(method.__func__)] = method.__func__, method.__func__
        _unchanged.add(id(method.__func__))
    return method


def _search(method: Any, item: Any, *arguments: Any) -> Any:
    spellings.keyed([item, *method.__self__])
    return method(item, *arguments)


def _admit_cache(original: Any) -> Any:
    """An exact twin with a memory of its own, since the original may hold values that floats went into."""
    function = admit_read(original.__wrapped__)
    if not is_users(function):
        return original
    if id(original) not in _caches:

        def with_inexact_step(*arguments: object, **keywords: object) -> tuple[Any, str | None]:
            before, aside = RUN.inexact, RUN.before_inexact
            RUN.inexact, RUN.before_inexact = None, None if before else aside
            try:
                return admit_read(function)(*arguments, **keywords), RUN.inexact
            finally:
                RUN.inexact, RUN.before_inexact = before or RUN.inexact, aside

        remembered = lru_cache(**original.cache_parameters())(with_inexact_step)

        def twin(*arguments: object, **keywords: object) -> Any:
            value, inexact = remembered(*arguments, **keywords)
            notice_step(inexact)
            return admit_read(value)

        update_wrapper(twin, function)
        vars(twin).update(cache_clear=remembered.cache_clear, cache_info=remembered.cache_info)
        _caches[id(original)] = original, twin
    return _caches[id(original)][1]


def _admit_container(container: object, from_outside: bool) -> Any:
    admit_read(getattr(container, "default_factory", None))
    classes = _classes_within(container)
    if classes is not None:
        for kind in classes:
            admit_read(kind)
        return container
    old = _contents(container)
    new = [_admit(part, from_outside) for part in old]
    if isinstance(container, set | frozenset):
        new = list(map(spellings.with_python_rationals, new))
    if isinstance(container, set | frozenset | dict):
        spellings.keyed(container if isinstance(container, dict) else new)
    if all(map(operator.is_, old, new)):
        return container
    if isinstance(container, tuple | frozenset):
        base: Any = tuple if isinstance(container, tuple) else frozenset
        return base.__new__(type(container), new)
    _fill(container, new)
    RUN.undo.append(partial(_restore, container, _contents(container), old))
    return container


def _classes_within(container: object) -> set[type] | None:
    """The user's classes in a container that has nothing to convert at any depth. None for any other."""
    if known := _large.get(id(container)):
        return known[1]
    classes: set[type] = set()
    level, visited, size = _contents(container), {id(container)}, 0
    while level:
        size += len(level)
        kinds = set(map(type, level)) - _exact_types
        for kind in kinds - _CONTAINERS:
            if not is_users_class(kind) or not all(map(is_users_class, kind.__mro__[:-1])):
                return None
            classes.add(kind)
        if kinds.isdisjoint(_CONTAINERS):
            break
        inner = {id(part): part for part in level if type(part) in _CONTAINERS and id(part) not in visited}
        visited.update(inner)
        level = gc.get_referents(*inner.values())  # all their parts, at the speed of C
    if size >= _LARGE:
        if len(_large) >= _LARGE:
            del _large[next(iter(_large))]
        _large[id(container)] = container, classes
    return classes


def _contents(container: Any) -> list[Any]:
    """Its members; for a dictionary, its keys and then its values."""
    return [*container.keys(), *container.values()] if isinstance(container, dict) else list(container)


def _fill(container: Any, contents: list[Any]) -> None:
    container.clear()
    if isinstance(container, dict):
        half = len(contents) // 2
        for key, value in zip(contents[:half], contents[half:], strict=True):
            container[key] = value
    elif isinstance(container, set):
        container.update(contents)
    else:
        container.extend(contents)


def _restore(container: object, converted: list[Any], original: list[Any]) -> None:
    """Put the floats back, unless the function has itself changed the container."""
    now = _contents(container)
    if len(now) == len(converted) and all(map(operator.is_, now, converted)):
        _fill(container, original)


def _admit_numpy(value: Any, from_outside: bool) -> Any:
    from exactpma.tracing.exact_python import arrays, numpy_calls

    if not RUN.met_numpy and (networkx := sys.modules.get("networkx")):  # `nx.Graph(array)` calls this
        _swap(networkx, "from_numpy_array", libraries.graph_of_matrix)
    RUN.met_numpy = True
    _exact_types.update((arrays.NumpyInteger, arrays.NumpyTruth))
    if isinstance(value, np.integer | np.bool_):
        return arrays.exact_scalar(value)
    if type(value) in (np.ndarray, arrays.ExactArray) and value.dtype.kind in "biufcOSU":
        if not from_outside and value.dtype.kind in "iu" and value.dtype != np.int64:
            notice(f"an array of {value.dtype} wraps; write dtype=int or dtype=object")
        if not from_outside and value.dtype.kind in "fc" and value.size:
            notice("an array of floats rounds; write dtype=object, or use a Kernel")
            return value
        if from_outside and value.dtype.kind in "fc" and value.dtype not in (float, complex):
            notice(f"an array of {value.dtype} was rounded; give Fractions, with dtype=object")
        return arrays.exact_array(value, partial(_admit, from_outside=from_outside), from_outside)
    if isinstance(value, np.vectorize):
        admit_read(value.pyfunc)
        return partial(numpy_calls.vectorized, value)
    if callable(value):
        return _admit_library_function(value)
    if isinstance(value, np.str_ | np.flatiter | np.ndindex | np.ndenumerate):
        _exact_types.add(type(value))
    elif not isinstance(value, np.dtype):  # that needs a look each time, since an exact array's is hidden
        notice(libraries.advice_for(value))
    return value


def _admit_sympy(value: object) -> None:
    if getattr(value, "is_Integer", False) is True:
        _exact_types.add(type(value))
        return
    atoms = value.atoms() if hasattr(value, "atoms") else ()
    if any(atom.is_Float for atom in atoms):
        notice("a Float of SymPy is rounded; write sympy.Rational, and leave out N and evalf")
    elif any(type(atom).__name__ in ("ComplexInfinity", "NaN") for atom in atoms):
        notice("SymPy divided by zero, and went on with zoo or nan; assume that the divisor is not zero")
    else:
        spellings.compare_by_value()
        is_set = getattr(value, "is_FiniteSet", False)
        if is_set and not spellings.has_one_spelling(value, may_be_factored=False):
            spellings.keyed(list(value.args))  # type: ignore[attr-defined]
