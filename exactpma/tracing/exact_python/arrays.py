"""NumPy on Python's own numbers, which neither wrap nor round.

In an exact run, every array of numbers has `dtype=object`. Where that would change what the user asked for,
as with `dtype=int` or a sparse matrix, the difference is noticed. numpy_calls.py has the functions.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from exactpma.tracing.exact_python.arithmetic import divide, whole_part
from exactpma.tracing.exact_python.run_state import RUN, notice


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
    def compare(a: int, b: object) -> Any:
        answer = getattr(int, name)(a, b)
        return answer if answer is NotImplemented else NumpyTruth(answer)

    return compare


class NumpyInteger(int):
    """Stands for an integer of NumPy. It never wraps, but its comparisons still give NumPy's truth values."""

    __eq__, __ne__ = _comparison("__eq__"), _comparison("__ne__")
    __lt__, __le__ = _comparison("__lt__"), _comparison("__le__")
    __gt__, __ge__ = _comparison("__gt__"), _comparison("__ge__")
    __hash__ = int.__hash__


def exact_scalar(value: object) -> Any:
    """What stands for an integer or a bool of NumPy. Any other value is returned as it is."""
    if isinstance(value, np.bool_):
        return NumpyTruth(bool(value))
    return NumpyInteger(value) if isinstance(value, np.integer) else value


class ExactArray(np.ndarray):
    """An array of Python objects that can still be indexed by another, as it could by integers."""

    # What the user asked for, where that array would answer otherwise than this one.
    was_declared_integer = False
    was_sparse = False

    def __array_finalize__(self, source: object) -> None:
        self.was_declared_integer = getattr(source, "was_declared_integer", False)
        self.was_sparse = getattr(source, "was_sparse", False)

    @property
    def size(self) -> int:
        self._notice_if_sparse("size")
        return super().size

    @property
    def data(self) -> memoryview:
        self._notice_if_sparse("data")
        return super().data

    def _notice_if_sparse(self, name: str) -> None:
        if self.was_sparse:
            notice(f"the {name} of a sparse matrix is that of its stored entries; call .toarray() first")

    @property
    def flat(self) -> Any:
        """What is stored through it is out of sight, so the entries are looked at before and after."""
        if self.was_declared_integer and RUN.active:
            notice_fractions(self)
            RUN.undo.append(partial(notice_fractions, self))
        return super().flat

    def __getitem__(self, index: object) -> Any:
        notice_whole_truth(index)
        return exact_scalar(super().__getitem__(as_integers(index)))

    def __iter__(self) -> Any:
        return map(exact_scalar, super().__iter__())

    def __setitem__(self, index: Any, value: Any) -> None:
        notice_whole_truth(index)
        if self.was_declared_integer:
            notice_fractions(value)
        if self.dtype == object and _is_mask(value):  # an array of numbers stores 1 for True
            value = value * 1
        super().__setitem__(as_integers(index), value)

    def tolist(self) -> Any:
        return _with_python_integers(super().tolist())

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

    def var(self, axis: object = None, *, ddof: int = 0) -> Any:  # type: ignore[override]
        total = (abs(self - self.mean(axis, keepdims=True)) ** 2).sum(axis)
        return divide(total, super().size // np.size(np.asarray(total)) - ddof)

    def round(self, decimals: int = 0) -> Any:  # type: ignore[override]
        return np.frompyfunc(lambda entry: round(entry, decimals), 1, 1)(self)

    @property  # type: ignore[misc]
    def real(self) -> Any:
        if self.ndim and not self.imag.any():
            return self  # as in NumPy, so that a change to one is a change to the other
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
        elif ufunc in (np.floor, np.ceil):
            ufunc = np.frompyfunc(partial(whole_part, getattr(math, ufunc.__name__)), 1, 1)
        if outputs := keywords.get("out"):
            keywords["out"] = tuple(map(np.asarray, outputs))
        if isinstance(keywords.get("where"), ExactArray):
            keywords["where"] = np.asarray(keywords["where"])
        result = getattr(ufunc, method)(*operands, **keywords)
        target = inputs[0] if method == "at" else outputs and outputs[0]
        if getattr(target, "was_declared_integer", False):
            notice_fractions(target)
        if outputs:
            return outputs[0]
        result = self.__array_wrap__(result) if isinstance(result, np.ndarray) else exact_scalar(result)
        if type(result) is ExactArray and method == "__call__":
            result.was_sparse = all(getattr(x, "was_sparse", np.ndim(x) == 0) for x in inputs)
        return keeping_declaration(result, inputs)

    def toarray(self) -> "ExactArray":
        """It stands for the sparse matrices of NetworkX too."""
        dense = self.view()
        dense.was_sparse = False
        return dense

    todense = toarray


class _HiddenType:
    """The `dtype` of an array of objects. It may be handed back to NumPy, but a look at it is noticed."""

    dtype = np.dtype(object)  # NumPy reads this

    def _looked_at(self) -> np.dtype[Any]:
        notice("an array holds exact numbers here, so its dtype is not NumPy's; test the entries instead")
        return self.dtype

    def __getattr__(self, name: str) -> Any:
        return getattr(self.dtype if name.startswith("_") else self._looked_at(), name)

    def __eq__(self, other: object) -> bool:
        return self._looked_at() == other

    def __hash__(self) -> int:
        return hash(self._looked_at())

    def __str__(self) -> str:
        return str(self._looked_at())


def visible_dtype(array: ExactArray) -> Any:
    """What a claim gets for `array.dtype`."""
    if array.was_declared_integer:
        return np.dtype(int)
    return _HiddenType() if array.dtype == object else array.dtype


def declared_integer(array: object) -> Any:
    """The array with exact entries, marked as one for which the user asked for integers."""
    marked = exact_array(array, lambda entry: entry, from_outside=False).view()
    marked.was_declared_integer = True
    return marked


def keeping_declaration(result: Any, arguments: Iterable[Any]) -> Any:
    """What was made from arrays of declared integers, and from no other numbers, is such an array too."""
    sources = [
        x for argument in arguments for x in (argument if type(argument) in (list, tuple) else [argument])
    ]
    arrays = [x for x in sources if type(x) is ExactArray and x.dtype == object]
    if not arrays or not all(array.was_declared_integer for array in arrays):
        return result
    is_of_numbers = isinstance(result, np.ndarray) and result.dtype in (object, np.int64)
    if is_of_numbers and all(isinstance(entry, int | np.integer) for entry in np.asarray(result).flat):
        return declared_integer(result)
    return result


def notice_fractions(values: object) -> None:
    """These go into an array that was declared to hold integers."""
    if any(x != int(x) for x in np.asarray(values, dtype=object).flat if not isinstance(x, str)):
        notice("an array with dtype=int would cut this number to an integer; write int(...) or dtype=object")


def notice_whole_truth(value: object) -> None:
    """A single truth value where NumPy takes a mask may be that of `A == B`, which the user took for one."""
    if type(value) is bool and RUN.unequal_matrices:
        notice("`A == B` is one truth for two matrices, not a mask; compare np.array(A) with np.array(B)")


def _is_mask(value: object) -> bool:
    return type(value) in (bool, NumpyTruth) or (type(value) is ExactArray and value.dtype == bool)


def _with_python_integers(value: object) -> Any:
    if type(value) is list:
        return list(map(_with_python_integers, value))
    return int(value) if type(value) is NumpyInteger else value


def _plain_operand(value: object) -> Any:
    """An operand as NumPy's own array, of objects or truth values, if it is not a single number."""
    notice_whole_truth(value)
    if type(value) in (int, NumpyInteger):  # with a mask, NumPy would compute in its own integers
        return np.asarray(value, dtype=object)
    if isinstance(value, list | tuple | range):
        value = as_operand(value)
    return np.asarray(value) if type(value) is ExactArray else with_masks(value)


def with_masks(value: Any) -> Any:
    """Lists with NumPy's own truth values, of which it makes a mask. Of ours it would make positions."""
    if type(value) in (list, tuple):
        return type(value)(map(with_masks, value))
    if isinstance(value, Iterator):  # NumPy would take it for one entry, which is true
        return list(map(with_masks, value))
    return np.bool_(value) if type(value) is NumpyTruth else value


def as_integers(index: object) -> Any:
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


def as_objects(value: object) -> Any:
    if isinstance(value, np.ndarray) and type(value) not in (np.ndarray, ExactArray):
        return value  # it has an arithmetic of its own, as over a finite field
    value = list(value) if isinstance(value, Iterator) else value
    return np.asarray(value, dtype=object).view(ExactArray)


def as_operand(value: Any, dtype: Any = None) -> Any:
    """Truth values stay a mask, unless `dtype` asks for them to be counted."""
    if isinstance(value, np.ndarray) and type(value) is not ExactArray and value.dtype != object:
        return value
    array = value if type(value) is ExactArray else as_objects(value)
    if dtype is not None:
        if np.dtype(dtype).kind in "iu":
            notice_fractions(array)
        return array.astype(bool if np.dtype(dtype) == bool else object)
    if array is not value and array.size and {type(entry) for entry in array.flat} <= {bool, NumpyTruth}:
        return array.astype(bool)
    return array
