"""What the public functions accept: names for the types of arguments, and checks that name the argument.

The docstring of each type goes into the API reference.
"""

import operator
import random
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol, SupportsFloat, TypeAlias

from exactpma.runtime.errors import InputError, quoted


class Array(Protocol):
    def __array__(self) -> object: ...


class SparseArray(Protocol):
    def toarray(self) -> object: ...


class AlgebraMatrix(Protocol):
    def tolist(self) -> object: ...


class NamedRows(Protocol):
    @property
    def rows(self) -> Iterable[Iterable[object]]: ...


NumberLike: TypeAlias = SupportsFloat | str
"""An `int`, a `Fraction`, a `Decimal`, a float, a NumPy or SymPy number, or text such as "2/7". A decimal
means what is written: 0.1 is 1/10."""

MatrixLike: TypeAlias = Iterable[Iterable[object]] | Array | SparseArray | AlgebraMatrix
"""A `Kernel`, nested lists, a NumPy or SciPy array, a data frame, or a SymPy, FLINT or galois matrix."""

DataLike: TypeAlias = Iterable[Iterable[object]] | Mapping[Any, Iterable[object]] | Array | NamedRows
"""Observations, one a row: nested lists, an array, a data frame, a `Table`, or `{name: column}`."""

Case: TypeAlias = Any
"""One member of a space, whatever it holds: a `Kernel`, a model, a graph, a tuple or a value of yours."""

Label: TypeAlias = Any
"""A value of a discrete variable: ±1 for a spin, or whatever a table's cells hold."""

Scalar: TypeAlias = Any
"""An exact number, an expression in symbols, or an element of a finite field, according to the input."""

WeightsLike: TypeAlias = Mapping[Any, NumberLike] | Iterable[object] | Array
"""A weight for each state: `{state: weight}`, an array with an axis for each variable, or a pandas count."""


class SampledProcess(Protocol):
    @property
    def list_of_samples(self) -> Iterable[Iterable[int]]: ...


BasketsLike: TypeAlias = Iterable[Iterable[object]] | Array | SparseArray | SampledProcess
"""Sets of items: lists of indices or names, a Boolean table, DPPy's `FiniteDPP`, `Samples` or `Baskets`."""


def whole(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} is {quoted(value)}; give a whole number, {least} or more")
    return operator.index(value)


def seed_or_fresh(seed: int | None) -> int:
    """The caller's seed or, as in NumPy, fresh bits from the operating system when there is none."""
    return random.SystemRandom().getrandbits(128) if seed is None else whole("seed", seed)


def one_of(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {quoted(value)}; give one of {', '.join(choices)}")


def one_or_many(given: object) -> Iterable[Any]:
    """The values of an argument that may be a single one. Text, and a galois element, are single."""
    is_single = isinstance(given, str) or getattr(given, "ndim", None) == 0
    return given if isinstance(given, Iterable) and not is_single else [given]
