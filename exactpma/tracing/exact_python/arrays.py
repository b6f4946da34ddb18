"""NumPy on Python's own numbers, which neither wrap nor round.

In an exact run, every array of numbers has `dtype=object`. Only the functions that are listed here count as
exact: they work on such arrays, with the operators of their entries.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from exactpma.tracing.exact_python.arithmetic import divide, power
from exactpma.tracing.exact_python.run_state import notice

# These build, move or select entries, and do no arithmetic.
_MOVING = """
    all any append arange argwhere array array_split asarray atleast_1d atleast_2d block broadcast_to
    column_stack concatenate copy count_nonzero diag diag_indices diagflat diagonal dstack empty_like
    expand_dims fill_diagonal flatnonzero flip fliplr flipud frompyfunc full full_like hsplit hstack
    indices insert intersect1d isin isscalar ix_ lexsort matrix_transpose meshgrid moveaxis ndim nonzero
    ones_like pad ravel reshape roll rot90 searchsorted setdiff1d shape size split squeeze stack
    swapaxes tile transpose tril tril_indices triu triu_indices union1d vsplit vstack where zeros_like
""".split()  # noqa: SIM905
_CLASSES = """
    bool dtype floating generic int64 integer ndarray ndindex number object_ vectorize
""".split()  # noqa: SIM905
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
_TWO_OPERANDS = {
    "array_equal",
    "convolve",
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

    # What the user asked for, where that array would answer otherwise than this one.
    was_declared_integer = False
    was_sparse = False

    def __array_finalize__(self, source: Any) -> None:
        self.was_declared_integer = getattr(source, "was_declared_integer", False)
        self.was_sparse = getattr(source, "was_sparse", False)

    @property
    def size(self) -> int:
        if self.was_sparse:
            notice("the size of a sparse matrix counts its stored entries; call .toarray() first")
        return super().size

    def __getitem__(self, index: Any) -> Any:
        return exact_scalar(super().__getitem__(as_integers(index)))

    def __iter__(self) -> Any:
        return map(exact_scalar, super().__iter__())

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.was_declared_integer and any(x != int(x) for x in np.asarray(value, dtype=object).flat):
            notice(
                "an array with dtype=int would cut this number to an integer; write int(...) or dtype=object"
            )
        super().__setitem__(as_integers(index), value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.ndim == 0:
            return exact_scalar(array[()])
        if array.dtype.kind in "iu":  # as from a mask times a number
            array = array.astype(object)
        return array.view(ExactArray)

    # For an array of objects, NumPy's own versions of the rest give floats or wrong answers.

    def mean(self, axis: Any = None, *, keepdims: bool = False) -> Any:  # type: ignore[override]
        total = self.sum(axis, keepdims=keepdims)
        return divide(total, super().size // np.size(np.asarray(total)))

    def var(self, axis: Any = None, *, ddof: int = 0) -> Any:  # type: ignore[override]
        total = (abs(self - self.mean(axis, keepdims=True)) ** 2).sum(axis)
        return divide(total, super().size // np.size(np.asarray(total)) - ddof)

    def round(self, decimals: int = 0) -> Any:  # type: ignore[override]
        return np.frompyfunc(lambda entry: round(entry, decimals), 1, 1)(self)

    @property  # type: ignore[misc]
    def real(self) -> Any:
        return np.frompyfunc(attrgetter("real"), 1, 1)(self)

    @property  # type: ignore[misc]
    def imag(self) -> Any:
        return np.frompyfunc(attrgetter("imag"), 1, 1)(self)

    def tobytes(self, order: Any = "C") -> bytes:
        """A key that equal arrays share. NumPy would give the addresses of the entries."""
        return " ".join(map(str, self.ravel(order).tolist())).encode()

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        """Every operator, and every function that works entry by entry, comes through here."""
        operands = list(map(_plain_operand, inputs))
        if ufunc.__name__.startswith("logical_"):  # on objects, these would return one of their operands
            operands = [np.asarray(x).astype(bool) for x in operands]
        elif method == "at":
            operands[1] = as_integers(inputs[1])
        if outputs := keywords.get("out"):
            keywords["out"] = tuple(map(np.asarray, outputs))
        if isinstance(keywords.get("where"), ExactArray):
            keywords["where"] = np.asarray(keywords["where"])
        result = getattr(ufunc, method)(*operands, **keywords)
        if outputs:
            return outputs[0]
        result = self.__array_wrap__(result) if isinstance(result, np.ndarray) else exact_scalar(result)
        if type(result) is ExactArray and method == "__call__":
            result.was_sparse = all(getattr(x, "was_sparse", np.ndim(x) == 0) for x in inputs)
        return result

    def toarray(self) -> "ExactArray":
        """It stands for the sparse matrices of NetworkX too."""
        dense = self.view()
        dense.was_sparse = False
        return dense

    todense = toarray


def _plain_operand(value: Any) -> Any:
    """An operand as NumPy's own array, of objects or truth values, if it is not a single number."""
    if isinstance(value, list | tuple | range):
        value = _as_operand(value, None)
    return np.asarray(value) if type(value) is ExactArray else with_masks(value)


def with_masks(value: Any) -> Any:
    """Lists with NumPy's own truth values, of which it makes a mask. Of ours it would make positions."""
    if type(value) in (list, tuple):
        return type(value)(map(with_masks, value))
    if isinstance(value, Iterator):  # NumPy would take it for one entry, which is true
        return list(map(with_masks, value))
    return np.bool_(value) if type(value) is NumpyTruth else value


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
    return with_masks(index)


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
    if name in _CLASSES:
        return function
    if name in _MOVING:
        return partial(_with_masks, function)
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
    """A method of an exact array, which `dtype=int` must not send back to fixed-width integers."""
    if method.__name__ not in _COMPUTING:
        return method
    return partial(_on_objects, getattr(np.ndarray, method.__name__), method.__self__)


def as_objects(value: Any) -> Any:
    if isinstance(value, np.ndarray) and type(value) not in (np.ndarray, ExactArray):
        return value  # it has an arithmetic of its own, as over a finite field
    value = list(value) if isinstance(value, Iterator) else value
    return np.asarray(value, dtype=object).view(ExactArray)


def _as_operand(value: Any, dtype: Any) -> Any:
    """Truth values stay a mask, unless `dtype` asks for them to be counted."""
    if isinstance(value, np.ndarray) and type(value) is not ExactArray and value.dtype != object:
        return value
    array = value if type(value) is ExactArray else as_objects(value)
    if dtype is not None:
        return array.astype(bool if np.dtype(dtype) == bool else object)
    if array is not value and array.size and {type(entry) for entry in array.flat} <= {bool, NumpyTruth}:
        return array.astype(bool)
    return array


def _on_objects(function: Any, /, *arguments: Any, dtype: Any = None, **keywords: Any) -> Any:
    def is_operand(place: int, value: Any) -> bool:
        """The other arguments are such things as axes and exponents."""
        if isinstance(function, np.ufunc) or function.__name__ in _TWO_OPERANDS:
            return place < 2
        if function.__name__ == "einsum":
            return not isinstance(value, str)
        return place == 0

    operands = (_as_operand(x, dtype) if is_operand(k, x) else x for k, x in enumerate(arguments))
    return function(*operands, **keywords)


def _with_masks(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return _as_declared(function(*with_masks(arguments), **keywords), *arguments[1:], keywords.get("dtype"))


def vectorized(function: Any, /, *operands: Any) -> Any:
    """NumPy would cast every value to the type of the first, and so cut off fractions after a 0."""
    if function.otypes or function.signature or function.excluded:
        return function(*map(as_objects, operands))
    values = np.vectorize(function.pyfunc, otypes=[object])(*map(as_objects, operands))
    return _as_operand(np.asarray(values), None)[()]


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
    array = array.astype(int) if array.dtype.kind in "fiu" else array
    return _as_declared(array, *arguments[1:], keywords.get("dtype"))


def _as_declared(array: Any, *arguments: Any) -> Any:
    """The array, marked if one of the arguments that made it asks for integers."""
    asks_for_integers = any(x is int or x is np.int64 for x in arguments)
    if asks_for_integers and isinstance(array, np.ndarray) and array.dtype == np.int64:
        array = exact_array(array, lambda entry: entry, from_outside=False)
        array.was_declared_integer = True
    return array


def _empty(shape: Any, dtype: Any = None) -> Any:
    return np.zeros(shape, dtype=bool if dtype is bool else object)


def _unique(values: Any, *arguments: Any, **keywords: Any) -> Any:
    """NumPy compares whole rows only if they hold its own numbers."""
    values = with_masks(values) if keywords.get("axis") is None else as_integers(values)
    return np.unique(values, *arguments, **keywords)


def _linspace(start: Any, stop: Any, num: int = 50) -> Any:
    return as_objects([start + (stop - start) * Fraction(k, max(num - 1, 1)) for k in range(num)])


def _median(values: Any, axis: int | None = None) -> Any:
    ordered = np.sort(as_objects(values), axis)
    length = ordered.shape[axis or 0]
    return ordered.take([(length - 1) // 2, length // 2], axis).mean(axis)


def _by_method(name: str, values: Any, *arguments: Any, **keywords: Any) -> Any:
    member = getattr(as_objects(values), name)
    return member(*arguments, **keywords) if callable(member) else member


_REPLACED: dict[str, Callable[..., Any]] = {
    # The extra axis keeps NumPy 2.0 from holding a partial product in an integer of its own.
    "cross": lambda a, b: np.cross(as_objects(a)[None], as_objects(b)[None])[0],
    "empty": _empty,
    "linspace": _linspace,
    "median": _median,
    "multi_dot": lambda factors: np.linalg.multi_dot(list(map(as_objects, factors))),
    "ndenumerate": lambda values: np.ndenumerate(as_objects(values)),
    "unique": _unique,
    "divide": lambda a, b: divide(as_objects(a), b),
    "power": lambda a, b: power(as_objects(a), b),
    **{name: partial(_by_method, name) for name in ("imag", "mean", "real", "round", "var")},
}
