"""What stands for each function of NumPy in an exact run.

Only the functions that are listed here count as exact: they work on arrays of objects, with the operators of
their entries.
"""

import math
from collections.abc import Callable, MappingView
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from exactpma.tracing.exact_python.arithmetic import divide, power
from exactpma.tracing.exact_python.arrays import (
    ExactArray,
    NumpyInteger,
    as_integers,
    as_objects,
    as_operand,
    declared_integer,
    keeping_declaration,
    notice_fractions,
    notice_whole_truth,
    with_masks,
)
from exactpma.tracing.exact_python.run_state import RUN, notice

# These build, move or select entries, and do no arithmetic.
_MOVING = """
    all any append argwhere array array_split atleast_1d atleast_2d block broadcast_to
    column_stack concatenate copy count_nonzero diag diag_indices diagflat diagonal dstack
    expand_dims fill_diagonal flatnonzero flip fliplr flipud frompyfunc full full_like hsplit hstack
    indices insert intersect1d isin isscalar ix_ lexsort matrix_transpose meshgrid moveaxis ndim nonzero
    ones_like pad ravel reshape roll rot90 searchsorted setdiff1d shape size split squeeze stack
    swapaxes tile transpose tril tril_indices triu triu_indices union1d vsplit vstack where zeros_like
""".split()  # noqa: SIM905
# These, and the methods among them, put new entries into an array of the type of their first argument.
_FILLING = ("fill", "fill_diagonal", "full_like", "insert", "pad", "put")
_TYPED = """
    arange array asarray astype concatenate full full_like hstack indices ones_like stack vstack zeros_like
""".split()  # noqa: SIM905
# With `dtype=int`, these cut the entries in this argument. `astype(int)` does too, but says so.
_CUTTING = {"array": 0, "asarray": 0, "full": 1, "full_like": 1}
_CLASSES = ("bool", "dtype", "floating", "int64", "ndarray", "ndindex", "object_", "vectorize")
# These take positions or counts, which NumPy wants as its own integers.
_INDEXED = ("bincount", "delete", "repeat", "take", "unravel_index")
# These compute or compare, so their lists and numbers are made object arrays first.
_COMPUTING = """
    absolute add amax amin argmax argmin argsort array_equal ceil clip conj conjugate convolve cumprod
    cumsum diff dot einsum equal floor floor_divide gcd greater greater_equal inner kron lcm less less_equal
    logical_and logical_not logical_or logical_xor matmul matrix_power max maximum min minimum
    multiply negative not_equal outer polyval prod ptp remainder sign sort square subtract sum tensordot
    trace vander vdot
""".split()  # noqa: SIM905
_TWO_OPERANDS = ("array_equal", "convolve", "dot", "inner", "kron", "outer", "polyval", "tensordot", "vdot")
# These would give floats for 0 and 1.
_CONSTANT = ("eye", "identity", "ones", "tri", "zeros")


def exact_version(function: object) -> Any:
    """What stands for a function or a class of NumPy. None if it is not known to be exact."""
    name = getattr(function, "__name__", "")
    if function is not getattr(np, name, None) and function is not getattr(np.linalg, name, None):
        return None
    if name in _INDEXED:
        return partial(_with_indices, function)
    if name in _CLASSES:
        return function
    if name in ("generic", "integer", "number"):
        return _ScalarType(name, (), {})
    if name in _MOVING:
        return partial(_moving, function)
    if name in _COMPUTING:
        stand_in = partial(_on_objects, function)
        if isinstance(function, np.ufunc):
            for method in ("accumulate", "at", "outer", "reduce"):
                setattr(stand_in, method, partial(_on_objects, getattr(function, method)))
        return stand_in
    if name in _CONSTANT:
        return partial(_of_integers, function)
    return _REPLACED.get(name)


def exact_method(method: Any) -> Any:
    """What stands for a method of an exact array. It is treated as the function of its name is."""
    name = method.__name__
    if name in _COMPUTING:
        return partial(_on_objects, getattr(np.ndarray, name), method.__self__)
    if name in _FILLING or name == "astype":
        return partial(_moving, getattr(np.ndarray, name), method.__self__)
    return method


class _ScalarType(type):
    """Stands for `np.integer` and its bases. Arithmetic forgets whether an integer was NumPy's."""

    def __instancecheck__(cls, value: object) -> bool:
        if type(value) is int or (type(value) is Fraction and cls.__name__ != "integer"):
            notice(f"an exact number may stand for a np.{cls.__name__}; test it against the module numbers")
        return isinstance(value, NumpyInteger)


def _notice_misread(function: object, arguments: tuple[Any, ...]) -> None:
    """Notice what NumPy takes for one entry, where the claim means many."""
    for argument in arguments[: 1 if function is np.full else 2]:
        if isinstance(argument, set | frozenset | MappingView):
            notice("NumPy takes a set, or the values of a dictionary, for one entry; give it a list")
    first = arguments[0] if arguments else None
    if (function is np.all and first is False) or (function is np.any and first is True):
        # Of unequal matrices, these are `np.all(A == B)` and `np.any(A != B)`, which a mask answers alike.
        RUN.unequal_matrices = max(0, RUN.unequal_matrices - 1)
    else:
        notice_whole_truth(first)


def _on_objects(function: Any, /, *arguments: Any, dtype: Any = None, **keywords: Any) -> Any:
    def is_operand(position: int, value: Any) -> bool:
        """The other arguments are such things as axes and exponents."""
        if isinstance(function, np.ufunc) or function.__name__ in _TWO_OPERANDS:
            return position < 2
        if function.__name__ == "einsum":
            return not isinstance(value, str)
        return position == 0

    _notice_misread(function, arguments)
    if any(x is int or x is np.int64 for x in arguments):  # a `dtype` by position
        dtype, arguments = int, tuple(None if isinstance(x, type) else x for x in arguments)
    operands = (as_operand(x, dtype) if is_operand(k, x) else x for k, x in enumerate(arguments))
    return keeping_declaration(function(*operands, **keywords), arguments)


def _moving(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    _notice_misread(function, arguments)
    if function.__name__ in _FILLING and arguments and isinstance(arguments[0], list | tuple | range):
        arguments = as_operand(arguments[0]), *arguments[1:]  # else NumPy would choose its own integers
    result = function(*with_masks(arguments), **keywords)
    if _names_a_type(function, arguments, keywords) and isinstance(result, np.ndarray):
        if result.dtype == np.int64 and function.__name__ in _CUTTING:
            position = _CUTTING[function.__name__]
            notice_fractions(arguments[position : position + 1])
        if type(result) is ExactArray:
            result.was_declared_integer = False  # it has the type that is named, and not that of its source
        return declared_integer(result) if result.dtype == np.int64 else result
    if function.__name__ in _FILLING and arguments and getattr(arguments[0], "was_declared_integer", False):
        notice_fractions(arguments[0] if result is None else result)
    return keeping_declaration(result, arguments)


def _names_a_type(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
    """Whether a call has a `dtype`, in any spelling and any position."""
    if function.__name__ not in _TYPED:
        return False
    return keywords.get("dtype") is not None or any(isinstance(x, type | str | np.dtype) for x in arguments)


def _of_integers(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    array = function(*arguments, **keywords)
    if array.dtype == np.int64:
        return declared_integer(array)
    return array.astype(int) if array.dtype.kind == "f" else array


def _with_indices(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    entries = 0 if function in (np.bincount, np.unravel_index) else 1
    return function(*with_masks(arguments[:entries]), *as_integers(arguments[entries:]), **keywords)


def on_machine_numbers(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Call a function that cannot take exact arrays."""

    def plain(value: object) -> Any:
        if type(value) is ExactArray:
            value = as_integers(value)
        if type(value) is ExactArray and value.dtype == object:
            return np.asarray(value, dtype=float)
        return value

    return function(*map(plain, arguments), **keywords)


def vectorized(function: Any, /, *operands: Any) -> Any:
    """NumPy would cast every value to the type of the first, and so cut off fractions after a 0."""
    if function.otypes or function.signature or function.excluded:
        return function(*map(as_objects, operands))
    values = np.vectorize(function.pyfunc, otypes=[object])(*map(as_objects, operands))
    return as_operand(np.asarray(values))[()]


def _apply_along_axis(func1d: Any, axis: int, arr: Any, *arguments: Any, **keywords: Any) -> Any:
    """This too would cast every value to the type of the first."""

    def of_line(line: Any) -> Any:
        return as_objects(func1d(line, *arguments, **keywords))

    return as_operand(np.asarray(np.apply_along_axis(of_line, axis, as_operand(arr))))


def _arange(*bounds: Any, **keywords: Any) -> Any:
    """NumPy counts the steps in floats."""
    if len(bounds) > 3 or keywords or all(isinstance(bound, int) for bound in bounds):
        return _moving(np.arange, *bounds, **keywords)
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    return as_objects([start + k * step for k in range(math.ceil(divide(stop - start, step)))])


def _asarray(a: Any, dtype: Any = None, **keywords: Any) -> Any:
    """An array of integers is not copied when it is asked to hold integers."""
    asks_for_integers = dtype is not None and np.dtype(dtype) == np.int64
    if asks_for_integers and type(a) is ExactArray and {type(x) for x in a.flat} <= {int, NumpyInteger}:
        return declared_integer(a)
    return _moving(np.asarray, a, dtype=dtype, **keywords)


def _fromfunction(function: Any, shape: Any, *, dtype: Any = None, **keywords: Any) -> Any:
    return function(*as_objects(np.indices(shape)), **keywords)


def _unique(values: Any, *arguments: Any, **keywords: Any) -> Any:
    """NumPy compares whole rows only if they hold its own numbers."""
    _notice_misread(np.unique, (values,))
    values = with_masks(values) if keywords.get("axis") is None else as_integers(values)
    return np.unique(values, *arguments, **keywords)


def _linspace(start: Any, stop: Any, num: int = 50) -> Any:
    return as_objects([start + (stop - start) * Fraction(k, max(num - 1, 1)) for k in range(num)])


def _median(values: object, axis: int | None = None) -> Any:
    ordered = np.sort(as_objects(values), axis)
    length = ordered.shape[axis or 0]
    return ordered.take([(length - 1) // 2, length // 2], axis).mean(axis)


def _by_method(name: str, values: object, *arguments: object, **keywords: object) -> Any:
    notice_whole_truth(values)
    member = getattr(as_objects(values), name)
    return member(*arguments, **keywords) if callable(member) else member


_REPLACED: dict[str, Callable[..., Any]] = {
    "apply_along_axis": _apply_along_axis,
    "arange": _arange,
    "asarray": _asarray,
    # The extra axis keeps NumPy 2.0 from holding a partial product in an integer of its own.
    "cross": lambda a, b: np.cross(as_objects(a)[None], as_objects(b)[None])[0],
    "empty": partial(_of_integers, np.zeros),
    "empty_like": partial(_moving, np.zeros_like),
    "fromfunction": _fromfunction,
    "linspace": _linspace,
    "median": _median,
    "multi_dot": lambda factors: np.linalg.multi_dot(list(map(as_objects, factors))),
    "ndenumerate": lambda values: np.ndenumerate(as_objects(values)),
    "unique": _unique,
    "divide": lambda a, b: divide(as_objects(a), b),
    "power": lambda a, b: power(as_objects(a), b),
    **{name: partial(_by_method, name) for name in ("imag", "mean", "real", "round", "var")},
}
