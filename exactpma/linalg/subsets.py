"""Subsets of items: as increasing tuples of indices, and as bit masks, where bit k stands for item k."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from exactpma.linalg.items import ItemSet
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError, quoted

Subset = tuple[int, ...]
_INTEGERS = frozenset([int])


def bits(mask: int) -> Iterator[int]:
    """The indices of the set bits, lowest first. It takes one step for each, however long the mask is."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def subset_of(mask: int) -> Subset:
    return tuple(bits(mask))


def mask_of(items: Iterable[int]) -> int:
    """The mask with these bits set. An item may come more than once."""
    mask = 0
    for item in items:
        mask |= 1 << item
    return mask


def as_indices(indices: Iterable[int]) -> tuple[int, ...]:
    """Python's integers. True and False are refused, since a NumPy user means a mask by them."""
    if isinstance(indices, ItemSet):
        return indices.indices
    try:
        items = tuple(indices)
        if _INTEGERS.issuperset(map(type, items)):
            return items
        # NumPy's are refused too, which 2.0 takes as an index, and so is what stands for them in a claim.
        if all(type(item).__name__ not in ("bool", "NumpyTruth") for item in items):
            return tuple(map(operator.index, items))
    except TypeError:
        pass
    raise InputError(f"{quoted(indices)} is not a set of items; give indices such as (0, 2)")


def checked_subset(indices: Iterable[int], n: int) -> Subset:
    """The indices in increasing order, after checking that they are distinct items of 0..n-1."""
    subset = tuple(sorted(as_indices(indices)))
    if subset and not 0 <= subset[0] <= subset[-1] < n:
        raise InputError(f"the indices {quoted(subset)} leave the range; use 0 to {n - 1}")
    if len(set(subset)) != len(subset):
        raise InputError(f"the indices {quoted(subset)} repeat an item; give each once")
    return subset


def superset_sums(values: list[Any], combine: Callable[[Any, Any], Any] = operator.add) -> list[Any]:
    """For each mask, the sum of the values of all its supersets, in any ring."""
    for _ in range(len(values).bit_length() - 1):  # each pass treats the lowest bit, and moves it to the top
        poll()
        with_bit = values[1::2]
        values = [*map(combine, values[::2], with_bit), *with_bit]
    return values


def mobius_inversion(sums: list[Any]) -> list[Any]:
    """The values that have these `superset_sums`. It turns minors into point masses."""
    return superset_sums(sums, operator.sub)
