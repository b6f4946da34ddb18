"""The minors that a solver may ask for: a table, a plain list or an oracle, behind one face."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import cast

from exactpma.linalg.finite_fields import FieldElement
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, bits, checked_subset
from exactpma.linalg.unpacking import as_entry, item_names
from exactpma.minors.table import ListedMinors, Minors, MinorsLike, braced, minors_in_mask_order
from exactpma.numbers.conversion import Number, to_number
from exactpma.runtime.arguments import whole
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_ITEMS

MODEST_STEPS = 150_000
"""The budget of a search that is optional. A step is about one small determinant."""

MAX_ASKED_IN_FULL = 16
"""An oracle is asked for every minor of a block only as a last resort, and only up to this many items."""


class MissingMinor(Exception):
    """A partial list lacks this minor."""

    def __init__(self, subset: Subset) -> None:
        self.subset = subset


class MinorSource:
    """Remembers each answer in `asked`, so that no minor is asked for twice. An oracle has no `table`."""

    def __init__(
        self,
        minors: MinorsLike,
        n: int | None = None,
        names: Iterable[object] | None = None,
        jobs: int | None = None,
    ) -> None:
        self.jobs = jobs  # for comparing a kernel with the table
        self.table: Minors | None = None
        self.asked: dict[Subset, Number] = {}
        self._ask: Callable[[Subset], object]
        n = None if n is None else _item_count(n)
        if callable(minors):
            if n is None:
                raise InputError("an oracle does not tell the number of items; give n as well")
            self._ask, self.n = minors, n
        else:
            self.table = _as_table(minors, n)
            if n not in (None, self.table.n):
                raise InputError(f"n is {n}, but the minors are those of {self.table.n} items; leave n out")
            self._ask, self.n = self.table.__getitem__, self.table.n
            names = self.table.names if names is None else names
        self.names = item_names(names, self.n)

    def minor(self, subset: Subset) -> Number:
        if subset not in self.asked:
            try:
                answer = self._ask(subset)
            except KeyError:
                if self.table is None:
                    raise
                raise MissingMinor(subset) from None
            self.asked[subset] = _number(answer, subset)
        return self.asked[subset]

    def braced_names(self, subset: Subset) -> str:
        return braced(subset, self.names)


def items_of(subsets: tuple[Subset, ...]) -> Subset:
    return tuple(sorted({item for subset in subsets for item in subset}))


def subsets_given_among(table: Mapping[Subset, Number], items: Subset) -> Iterator[Subset]:
    """The subsets of these items whose minors the table has."""
    if 1 << len(items) > len(table):
        return filter(set(items).issuperset, table)
    subsets = (tuple(items[k] for k in bits(mask)) for mask in range(1, 1 << len(items)))
    return subsets if isinstance(table, Minors) and table.complete else filter(table.__contains__, subsets)


def _item_count(n: int) -> int:
    if (count := whole("n", n)) > MAX_ITEMS:
        raise LimitError(f"n is {n:,}, past the limit of {MAX_ITEMS:,} items; solve a subset of them")
    return count


def _number(value: object, subset: Subset) -> Number:
    if type(value) is Fraction:
        return cast(Fraction, as_entry(value))
    try:
        if isinstance(number := to_number(value), FieldElement):
            raise InputError(f"it lies in {number.domain.name}; the solver takes real and complex minors")
        return number
    except InputError as error:
        raise type(error)(f"the minor on the indices {quoted(subset)}: {error}") from None


def _as_table(minors: object, n: int | None) -> Minors:
    if isinstance(minors, Minors):
        return minors
    if isinstance(minors, Mapping):
        return _from_mapping(minors, n)
    if isinstance(minors, Kernel):
        raise InputError("this is a matrix, not a list of minors; give principal_minors(matrix)")
    if isinstance(minors, str | bytes | set | frozenset) or not isinstance(minors, Iterable):
        raise InputError(
            f"{quoted(minors)} is not a list of minors; give a list, a table or an oracle, "
            "or use read_minors for a file"
        )
    return minors_in_mask_order(list(minors))


def _from_mapping(minors: Mapping[Iterable[int], object], n: int | None) -> Minors:
    values: dict[Subset, Number] = {}
    for key, value in minors.items():
        subset = checked_subset(key, MAX_ITEMS if n is None else n)
        number = _number(value, subset)
        if values.setdefault(subset, number) != number:
            raise InputError(f"the minor on the indices {quoted(subset)} has two values; keep one")
    if values.pop((), 1) != 1:
        raise InputError("the minor on no items is not 1; set it to 1 or leave it out")
    if not values:
        raise InputError("the table has no minors; give at least those of orders 1 and 2")
    return ListedMinors(1 + max(subset[-1] for subset in values) if n is None else n, values)
