"""Tables of principal minors, looked up by subsets of items."""

from abc import abstractmethod
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from exactpma.linalg.kernel import item_names
from exactpma.linalg.subsets import Subset, checked_subset, subset_of
from exactpma.numbers.conversion import Number, format_number, sign, to_number
from exactpma.runtime.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


MinorsLike: TypeAlias = Mapping[Any, object] | Iterable[object] | Callable[[Subset], object]
"""A `Minors`, `{subset: minor}`, a list of all minors in bit-mask order, or a function of a subset."""

TOO_BIG_MEND = "ask for small minors only, with --max-order"


def named(subset: Iterable[int], names: Sequence[str]) -> list[str]:
    return [names[i] for i in subset]


def braced(subset: Iterable[int], names: Sequence[str]) -> str:
    return "{" + ",".join(named(subset, names)) + "}"


class Minors(Mapping[Subset, Number]):
    """Principal minors by subset: `minors[(0, 2)]`. The empty minor is 1, and is not listed.

    Examples
    --------
    >>> from exactpma import principal_minors
    >>> minors = principal_minors([[2, 1], [1, 3]])
    >>> minors[(0, 1)], list(minors), minors.complete
    (Fraction(5, 1), [(0,), (1,), (0, 1)], True)
    """

    n: int
    names: tuple[str, ...]
    _by_mask = False  # whether the table is full, and iterates in mask order

    @abstractmethod
    def _value(self, subset: Subset) -> Number:
        """The minor on a sorted, non-empty subset; KeyError when the table lacks it."""

    def _in_order(self) -> Iterator[Number]:
        """The values in the order of iteration; a table overrides this when it can read them in bulk."""
        return map(self._value, self)

    def _texts(self) -> Iterator[str]:
        """`_in_order` as text; a table overrides this when it can skip the numbers."""
        return map(format_number, self._in_order())

    def values(self) -> ValuesView[Number]:
        return _Values(self)

    def items(self) -> ItemsView[Subset, Number]:
        return _Items(self)

    @property
    def complete(self) -> bool:
        """Whether all 2^n - 1 minors are here."""
        return len(self) == (1 << self.n) - 1

    def __getitem__(self, indices: Iterable[int]) -> Number:
        try:
            subset = checked_subset((indices,) if isinstance(indices, int) else indices, self.n)
        except InputError as error:
            raise KeyError(str(error)) from None
        return self._value(subset) if subset else Fraction(1)

    def signs(self) -> "NDArray[np.int8]":
        """All 2^n exact signs, indexed by bit mask."""
        import numpy as np

        if not self.complete:
            raise InputError(
                "signs() needs every minor, and this table is partial; read it by subset instead"
            )
        return np.array([sign(to_number(self[subset_of(m)])) for m in range(1 << self.n)], dtype=np.int8)

    def __repr__(self) -> str:
        return f"<{len(self):,} principal minors of {self.n} items>"


class _Values(ValuesView[Number]):
    _mapping: Minors

    def __iter__(self) -> Iterator[Number]:
        return self._mapping._in_order()


class _Items(ItemsView[Subset, Number]):
    _mapping: Minors

    def __iter__(self) -> Iterator[tuple[Subset, Number]]:
        return zip(self._mapping, self._mapping._in_order(), strict=True)


class ListedMinors(Minors):
    """Minors held as Python numbers: a small table, or a user's list, which may be partial."""

    def __init__(self, n: int, values: dict[Subset, Number], names: Iterable[object] | None = None) -> None:
        self.n, self.names, self._values = n, item_names(names, n), values

    def _value(self, subset: Subset) -> Number:
        return self._values[subset]

    def _in_order(self) -> Iterator[Number]:
        return iter(self._values.values())

    def __iter__(self) -> Iterator[Subset]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def minors_in_mask_order(values: Sequence[Any], names: Iterable[object] | None = None) -> ListedMinors:
    """A plain list of 2^n - 1 values, where value m belongs to the set bits of m."""
    count = len(values)
    n = count.bit_length()
    if not count or count != (1 << n) - 1:
        nearest = f"{(1 << n - 1) - 1} (N = {n - 1}) or {(1 << n) - 1} (N = {n})" if count else "at least 1"
        raise InputError(f"the list has {count} values, but N items have 2^N - 1 minors; give {nearest}")
    table = {}
    for mask, value in enumerate(values, 1):
        try:
            table[subset_of(mask)] = to_number(value)
        except InputError as error:
            raise type(error)(f"value {mask}: {error}") from None
    return ListedMinors(n, table, names)
