"""The rows, columns and other vectors that a matrix gives out, and what an index in brackets selects."""

import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from numbers import Integral
from typing import Any, NoReturn

from exactpma.linalg.unpacking import as_entry, dimensions
from exactpma.runtime.errors import InputError, quoted


class AmbiguousOperation(InputError, TypeError):
    """An operator on matrices or vectors that has two common meanings, or none. The message names them."""


def _as_on_bools(operation: Callable[[Any, Any], Any]) -> Any:
    def apply(self: "WholeTruth", other: Any) -> Any:
        if dimensions(other):
            self.refuse()
        return as_a_whole(operation(bool(self), bool(other) if isinstance(other, WholeTruth) else other))

    return apply


class WholeTruth:
    """One truth for all the entries compared. It is no bool or int, which NumPy would take for a mask."""

    def __init__(self, holds: bool) -> None:
        self._holds = holds

    def refuse(self, *_: object, **__: object) -> NoReturn:
        raise AmbiguousOperation(
            "`K == 0` is one truth for the whole matrix or vector, not a mask; use it as it is, "
            "or compare the entries, as in any(x == 0 for row in K for x in row)"
        )

    __array__ = __array_function__ = __array_ufunc__ = __invert__ = refuse
    __and__ = __rand__ = _as_on_bools(operator.and_)
    __or__ = __ror__ = _as_on_bools(operator.or_)
    __xor__ = __rxor__ = _as_on_bools(operator.xor)
    __add__ = __radd__ = _as_on_bools(operator.add)  # so that `sum` counts them
    __mul__ = __rmul__ = _as_on_bools(operator.mul)
    __eq__, __le__, __ge__ = map(_as_on_bools, (operator.eq, operator.le, operator.ge))

    def __bool__(self) -> bool:
        return self._holds

    def __int__(self) -> int:
        return int(self._holds)

    __hash__ = __int__

    def __repr__(self) -> str:
        return repr(self._holds)


def as_a_whole(condition: Any) -> Any:
    """The answer of `==`, guarded. A condition on unknowns stays as it is."""
    return WholeTruth(condition) if isinstance(condition, bool) else condition


def all_of(conditions: Iterable[Any]) -> Any:
    """Like `all`, but conditions on unknowns are joined into one, where `all` would ask for their truth."""
    return reduce(operator.and_, conditions, True)


def negated(condition: Any) -> Any:
    """Like `not`, for a condition on unknowns too."""
    return condition if condition is NotImplemented else condition ^ True


def _entrywise(operation: Callable[[Any, Any], Any]) -> Callable[["Vector", Any], Any]:
    def apply(self: "Vector", other: Any) -> "Vector":
        if operation is operator.add and type(other) is tuple:
            raise AmbiguousOperation(
                "a vector plus a tuple may join or add; to join, write (*u, *v) or take the rows from "
                "K.rows, and to add, give a list"
            )
        if dimensions(other) == 0:
            scalar = as_entry(other)
            return Vector(operation(entry, scalar) for entry in self)
        return Vector(map(operation, self, self._partner(other)))

    return apply


class Vector(tuple[Any, ...]):
    """A tuple of exact entries that computes as a NumPy vector does. A plain tuple would join and repeat.

    >>> from exactpma import Kernel
    >>> K = Kernel([[1, 2], [3, 4]])
    >>> 2 * K[0] + K[:, 0] == [3, 7], K[0] @ K[1]
    (True, Fraction(11, 1))
    """

    __slots__ = ()
    __array_priority__ = __pandas_priority__ = 10_000  # so that NumPy and pandas leave operators to us

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int:
            return tuple.__getitem__(self, index)
        chosen = selected(index, len(self))
        return self[chosen] if isinstance(chosen, int) else Vector(self[i] for i in chosen)

    def __radd__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, list) else self + other  # `entries += row` extends a list

    __add__ = _entrywise(operator.add)
    __mul__ = __rmul__ = _entrywise(operator.mul)
    __sub__ = _entrywise(operator.sub)
    __rsub__ = _entrywise(lambda a, b: b - a)
    __truediv__ = _entrywise(operator.truediv)
    __rtruediv__ = _entrywise(lambda a, b: b / a)

    def __neg__(self) -> "Vector":
        return Vector(-entry for entry in self)

    def __abs__(self) -> "Vector":
        return Vector(map(abs, self))

    def __pow__(self, exponent: int) -> "Vector":
        return Vector(entry ** operator.index(exponent) for entry in self)

    def __contains__(self, value: object) -> bool:
        return tuple.__contains__(self, as_entry(value) if dimensions(value) == 0 else value)

    def __matmul__(self, other: Any) -> Any:
        if dimensions(other) != 1:
            return NotImplemented
        return sum(map(operator.mul, self, self._partner(other)), Fraction(0))

    __rmatmul__ = __matmul__

    def _partner(self, other: Any) -> list[Any]:
        if dimensions(other) != 1:
            raise AmbiguousOperation("a vector meets a matrix; for a product write @, or give a flat list")
        if len(other) != len(self):
            raise InputError(
                f"the vectors have {len(self)} and {len(other)} entries; to join two, write (*u, *v)"
            )
        return list(map(as_entry, other))

    def __eq__(self, other: object) -> Any:
        match dimensions(other):
            case None:
                return NotImplemented
            case 0:
                return equal_to_scalar(self, other)
            case 1 if len(other) != len(self):  # type: ignore[arg-type]
                return WholeTruth(False)
        return as_a_whole(all_of(map(operator.eq, self, self._partner(other))))

    def __ne__(self, other: object) -> Any:
        return negated(self == other)

    __hash__ = tuple.__hash__

    def __lt__(self, other: object) -> NoReturn:
        raise AmbiguousOperation(
            "vectors have no one order; write all(a <= b for a, b in zip(u, v)) to compare their entries, "
            "or tuple(u) <= tuple(v) to sort them"
        )

    __le__ = __gt__ = __ge__ = __lt__

    def __bool__(self) -> NoReturn:
        raise AmbiguousOperation("a vector is neither true nor false; write any(v), all(v) or len(v)")


def equal_to_scalar(entries: tuple[Any, ...], scalar: Any) -> Any:
    """Whether a matrix or a vector, given by its entries, is zero. One entry may equal any number."""
    value = as_entry(scalar)
    if len(entries) != 1 and (value == 0) is not True:
        raise AmbiguousOperation(
            "a matrix or a vector is compared with a number other than 0; "
            "compare it with a multiple of Kernel.identity(n), or compare each entry"
        )
    return as_a_whole(all_of(entry == value for entry in entries))


def selected(index: Any, length: int) -> int | list[int]:
    """What an index selects along one axis, as in NumPy: a number, a slice, a list of numbers, or a mask."""
    if isinstance(index, WholeTruth):
        index.refuse()
    if index is Ellipsis:
        index = slice(None)
    positions = range(length)
    if isinstance(index, slice):
        return list(positions[index])
    if not dimensions(index) and hasattr(index, "__index__"):
        return positions[operator.index(index)]
    if dimensions(index) == 1:
        members = index.tolist() if hasattr(index, "tolist") else list(index)
        are_truths = [type(member).__name__ in ("bool", "NumpyTruth") for member in members]
        if members and all(are_truths):
            if len(members) != length:
                raise IndexError(f"the mask has {len(members)} entries, for an axis of {length}")
            return [i for i in positions if members[i]]
        if not any(are_truths) and all(isinstance(member, Integral) for member in members):
            return [positions[member] for member in members]
    raise AmbiguousOperation(
        f"{quoted(index)} is no index; give a whole number, a slice, a list of whole numbers, or a mask"
    )
