"""Tables of principal minors, looked up by subsets of items."""

from abc import abstractmethod
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from fractions import Fraction
from itertools import combinations
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, checked_subset, subset_of
from exactpma.linalg.unpacking import dimensions, item_names
from exactpma.linalg.vectors import AmbiguousOperation
from exactpma.numbers.conversion import Number, format_number, sign, to_number
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, convert_each, option
from exactpma.runtime.libraries import np, sympy
from exactpma.runtime.limits import require_memory
from exactpma.runtime.progress import track

if TYPE_CHECKING:
    from numpy.typing import NDArray


MinorsLike: TypeAlias = Mapping[Any, object] | Iterable[object] | Callable[[Subset], object]
"""A `Minors`, `{subset: minor}`, a list of all minors in bit-mask order, or a function of a subset."""

Step = TypeVar("Step")


def too_big_mend() -> str:
    return f"ask for small minors only, with {option('max_order', ...)}"


def require_table_memory(n: int, size: int) -> None:
    require_memory(size, f"the table of 2^{n} minors", too_big_mend())


def names_of(subset: Iterable[int], names: Sequence[str]) -> list[str]:
    return [names[i] for i in subset]


def braced(subset: Iterable[int], names: Sequence[str]) -> str:
    return "{" + ",".join(names_of(subset, names)) + "}"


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
    _by_mask = True  # the table is full and in mask order, unless a subclass has its own iteration

    @abstractmethod
    def _value(self, subset: Subset) -> Number:
        """The minor on a sorted, non-empty subset; KeyError when the table lacks it."""

    def _in_order(self) -> Iterator[Number]:
        """The values in the order of iteration; a table overrides this when it can read them in bulk."""
        return map(self._value, self)

    def _texts(self) -> Iterator[str]:
        """`_in_order` as text; a table overrides this when it can skip the numbers."""
        return map(format_number, self._in_order())

    def __iter__(self) -> Iterator[Subset]:
        return subsets_to_order(self.n, self.n)

    def __len__(self) -> int:
        return (1 << self.n) - 1

    def values(self) -> ValuesView[Number]:
        return _Values(self)

    def items(self) -> ItemsView[Subset, Number]:
        return _Items(self)

    @property
    def complete(self) -> bool:
        """Whether all 2^n - 1 minors are here."""
        return len(self) == (1 << self.n) - 1

    def __getitem__(self, indices: Any) -> Number:
        try:
            subset = checked_subset((int(indices),) if isinstance(indices, Integral) else indices, self.n)
        except InputError as error:
            raise KeyError(str(error)) from None
        return self._value(subset) if subset else Fraction(1)

    def __contains__(self, indices: object) -> bool:
        if dimensions(indices) == 0:
            raise AmbiguousOperation("`in` asks for a subset, such as (0,); for a value ask minors.values()")
        return super().__contains__(indices)

    def __eq__(self, other: object) -> bool:
        if dimensions(other) is not None:
            raise AmbiguousOperation("a table of minors is a mapping; compare list(minors.values()) instead")
        return super().__eq__(other)

    def signs(self) -> "NDArray[np.int8]":
        """All 2^n exact signs, indexed by bit mask."""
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

    _by_mask = False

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


class MappedMinors(Minors):
    """Another table with a function applied to each value as it is read."""

    def __init__(self, table: Minors, function: Callable[[Number], Any]) -> None:
        self.n, self.names, self._by_mask = table.n, table.names, table._by_mask
        self._table, self._function = table, function

    def _value(self, subset: Subset) -> Any:
        return self._function(self._table._value(subset))

    def _in_order(self) -> Iterator[Any]:
        return map(self._function, self._table._in_order())

    def __iter__(self) -> Iterator[Subset]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)


class SymbolicMinors(MappedMinors):
    """Factored SymPy expressions. Listing them as text needs no SymPy."""

    def __init__(self, table: Minors) -> None:
        super().__init__(table, _to_sympy)

    def _texts(self) -> Iterator[str]:
        return map(format_number, self._table._in_order())


def _to_sympy(value: Number) -> Any:
    return sympy.sympify(value, strict=True)


def minors_in_mask_order(values: Sequence[object], names: Iterable[object] | None = None) -> ListedMinors:
    """A plain list of 2^n - 1 values, where value m belongs to the set bits of m."""
    count = len(values)
    n = count.bit_length()
    if not count or count != (1 << n) - 1:
        nearest = f"{(1 << n - 1) - 1} (N = {n - 1}) or {(1 << n) - 1} (N = {n})" if count else "at least 1"
        raise InputError(f"the list has {count} values, but N items have 2^N - 1 minors; give {nearest}")
    numbers = convert_each(to_number, values, lambda k: f"value {k + 1}")
    return ListedMinors(n, dict(zip(subsets_to_order(n, n), numbers, strict=True)), names)


# Subsets in order, and the plain reference: one determinant for each


def subsets_to_order(n: int, max_order: int) -> Iterator[Subset]:
    """Non-empty subsets: in mask order for a full table, else by size and then lexicographically."""
    if max_order < n:
        for size in range(1, max_order + 1):
            yield from combinations(range(n), size)
        return
    low = min(n, 10)
    heads: list[Subset] = [()]
    for item in range(low):
        heads += [(*head, item) for head in heads]
    yield from heads[1:]
    for block in range(1, 1 << (n - low)):
        tail = subset_of(block << low)
        yield from [head + tail for head in heads]


def subset_products(factors: Iterable[int]) -> list[int]:
    """The product of each subset of the factors, in mask order."""
    products = [1]
    for factor in factors:
        products += [product * factor for product in products]
    return products


def paced(steps: Iterable[Step], total: int, deadline: Deadline) -> Iterator[Step]:
    """The steps, under a progress bar and a deadline."""
    with track("subsets", total, "subsets") as advance:
        for step in steps:
            deadline.check()
            yield step
            advance(1)


def reference_minors(kernel: Kernel, deadline: Deadline | None = None) -> ListedMinors:
    subsets = paced(subsets_to_order(kernel.n, kernel.n), (1 << kernel.n) - 1, deadline or Deadline())
    return ListedMinors(kernel.n, {subset: kernel.minor(subset) for subset in subsets}, kernel.names)


def first_subset(n: int, wanted: Callable[[Subset], bool], deadline: Deadline) -> Subset | None:
    """The first wanted subset in mask order, the empty one included."""
    return () if wanted(()) else next(filter(wanted, paced(subsets_to_order(n, n), 1 << n, deadline)), None)
