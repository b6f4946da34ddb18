"""NumPy on Python's own numbers, which neither wrap nor round.

In an exact run, every array of numbers has `dtype=object`. Only the functions that are listed here count as
exact: they work on such arrays, with the operators of their entries.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from exactpma.tracing.exact_python.arithmetic import divide, power

# These build, move or select entries, and do no arithmetic.
_MOVING = """
    all any append arange argwhere array array_split asarray atleast_1d atleast_2d block bool broadcast_to
    column_stack concatenate copy count_nonzero diag diag_indices diagflat diagonal dstack dtype empty_like
    expand_dims fill_diagonal flatnonzero flip fliplr flipud floating frompyfunc full full_like generic
    hsplit hstack insert int64 integer intersect1d isin isscalar ix_ lexsort logical_and logical_not
    logical_or logical_xor matrix_transpose meshgrid moveaxis ndarray ndenumerate ndim ndindex nonzero
    number object_ ones_like pad ravel reshape roll rot90 searchsorted setdiff1d shape size split squeeze
    stack swapaxes tile transpose tril tril_indices triu triu_indices union1d unique vectorize vsplit vstack
    where zeros_like
""".split()  # noqa: SIM905
# These take positions or counts, which NumPy wants as its own integers.
_INDEXED = ("bincount", "delete", "repeat", "take", "unravel_index")
# These compute or compare, so their lists and numbers are made object arrays first.
_COMPUTING = """
    absolute add amax amin argmax argmin argsort array_equal ceil conj conjugate convolve cross cumprod
    cumsum diff dot einsum equal floor floor_divide gcd greater greater_equal inner kron lcm less less_equal
    matmul matrix_power max maximum min minimum multi_dot multiply negative not_equal outer polyval prod
    remainder sign sort square subtract sum tensordot trace vdot
""".split()  # noqa: SIM905
_TWO_OPERANDS = {
    "array_equal",
    "convolve",
    "cross",
    "dot",
    "inner",
    "kron",
    "outer",
    "polyval",
    "tensordot",
    "vdot",
}
# These would give floats for 0 and 1.
_CONSTANT = ("eye", "identity", "ones", "tri", "zeros")


class NumpyTruth(int):
    """Stands for NumPy's bool, for which `~` means "not". Arithmetic on it gives Python's integers."""

    def __invert__(self) -> "NumpyTruth":
        return NumpyTruth(not self)

    def __and__(self, other: Any) -> Any:
        return _combined(int.__and__(self, other), other)

    def __or__(self, other: Any) -> Any:
        return _combined(int.__or__(self, other), other)

    def __xor__(self, other: Any) -> Any:
        return _combined(int.__xor__(self, other), other)

    def __repr__(self) -> str:
        return repr(bool(self))


def _combined(result: Any, other: Any) -> Any:
    return NumpyTruth(result) if isinstance(other, bool | NumpyTruth) else result


def _comparison(name: str) -> Callable[[int, Any], Any]:
    def compare(a: int, b: Any) -> Any:
        answer = getattr(int, name)(a, b)
        return answer if answer is NotImplemented else NumpyTruth(answer)

    return compare


class NumpyInteger(int):
    """Stands for an integer of NumPy. It never wraps, but its comparisons still give NumPy's truth values."""

    __eq__, __ne__ = _comparison("__eq__"), _comparison("__ne__")
    __lt__, __le__ = _comparison("__lt__"), _comparison("__le__")
    __gt__, __ge__ = _comparison("__gt__"), _comparison("__ge__")
    __hash__ = int.__hash__


def exact_scalar(value: Any) -> Any:
    """What stands for an integer or a bool of NumPy. Any other value is returned as it is."""
    if isinstance(value, np.bool_):
        return NumpyTruth(bool(value))
    return NumpyInteger(value) if isinstance(value, np.integer) else value


class ExactArray(np.ndarray):
    """An array of Python objects that can still be indexed by another, as it could by integers."""

    def __getitem__(self, index: Any) -> Any:
        return exact_scalar(super().__getitem__(as_integers(index)))

    def __iter__(self) -> Any:
        return map(exact_scalar, super().__iter__())

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(as_integers(index), value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.ndim == 0:
            return exact_scalar(array[()])
        if array.dtype.kind in "iu":  # as from a mask times a number
            array = array.astype(object)
        return array.view(ExactArray)

    def mean(self, axis: Any = None) -> Any:  # type: ignore[override]
        return divide(self.sum(axis), self.size if axis is None else self.shape[axis])

    def toarray(self) -> "ExactArray":
        """It stands for the sparse matrices of NetworkX too."""
        return self

    todense = toarray


def as_integers(index: Any) -> Any:
    """An exact array of whole numbers as NumPy's own, where it is used for positions and not for sums."""
    if type(index) is tuple:
        return tuple(map(as_integers, index))
    if (
        isinstance(index, np.ndarray)
        and index.dtype == object
        and {type(i) for i in index.flat} <= {int, NumpyInteger}
    ):
        return np.asarray(index, dtype=np.intp)
    return index


def exact_array(array: Any, admit: Callable[[Any], Any], from_outside: bool) -> Any:
    """The array with exact entries. It shares its memory with the original if it can."""
    if array.dtype.kind in "bSU":
        return array.view(ExactArray)
    entries = np.asarray(array).ravel().tolist()
    if array.dtype.kind in "iu":
        entries = list(map(NumpyInteger, entries))
    admitted = [admit(entry) for entry in entries]
    if array.dtype == object and all(new is old for new, old in zip(admitted, entries, strict=True)):
        return array if type(array) is ExactArray else array.view(ExactArray)
    copy = np.fromiter(admitted, object, array.size).reshape(array.shape).view(ExactArray)
    copy.flags.writeable = not from_outside  # a change would not reach the original
    return copy


def exact_version(function: Any) -> Any:
    """What stands for a function or a class of NumPy. None if it is not known to be exact."""
    name = getattr(function, "__name__", "")
    if function is not getattr(np, name, None) and function is not getattr(np.linalg, name, None):
        return None
    if name in _INDEXED:
        return partial(_with_indices, function)
    if name in _MOVING:
        return function
    if name in _COMPUTING:
        return partial(_on_objects, function)
    if name in _CONSTANT:
        return partial(_of_integers, function)
    return _REPLACED.get(name)


def exact_method(method: Any) -> Any:
    """A method of an exact array, which `dtype=int` must not send back to fixed-width integers."""
    return partial(_without_dtype, method) if method.__name__ in _COMPUTING else method


def _without_dtype(method: Any, /, *arguments: Any, dtype: Any = None, **keywords: Any) -> Any:
    return method(*arguments, **keywords)


def as_objects(value: Any) -> Any:
    return np.asarray(value, dtype=object).view(ExactArray)


def _on_objects(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    def is_operand(place: int, value: Any) -> bool:
        """The other arguments are such things as axes and exponents."""
        if isinstance(value, np.ndarray):
            return False
        if isinstance(function, np.ufunc) or function.__name__ in _TWO_OPERANDS:
            return place < 2
        if function.__name__ == "einsum":
            return not isinstance(value, str)
        return place == 0 and function.__name__ != "multi_dot"

    keywords.pop("dtype", None)
    return function(*(as_objects(x) if is_operand(k, x) else x for k, x in enumerate(arguments)), **keywords)


def on_machine_numbers(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Call a function that cannot take exact arrays."""

    def plain(value: Any) -> Any:
        value = as_integers(value) if type(value) is ExactArray else value
        return (
            np.asarray(value, dtype=float) if type(value) is ExactArray and value.dtype == object else value
        )

    return function(*map(plain, arguments), **keywords)


def _with_indices(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    entries = 0 if function in (np.bincount, np.unravel_index) else 1
    return function(*arguments[:entries], *as_integers(arguments[entries:]), **keywords)


def _of_integers(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    array = function(*arguments, **keywords)
    return array.astype(int) if array.dtype.kind in "fiu" else array


def _empty(shape: Any, dtype: Any = None) -> Any:
    return np.zeros(shape, dtype=bool if dtype is bool else object)


def _mean(values: Any, axis: int | None = None) -> Any:
    return as_objects(values).mean(axis)


_REPLACED: dict[str, Callable[..., Any]] = {
    "empty": _empty,
    "mean": _mean,
    "divide": lambda a, b: divide(as_objects(a), b),
    "power": lambda a, b: power(as_objects(a), b),
}
