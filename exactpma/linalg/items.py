"""The items and sets that a claim for every size is given. They index a matrix, and combine as sets do."""

from collections.abc import Iterable
from functools import total_ordering
from typing import NoReturn

from exactpma.runtime.errors import InputError

NO_LENGTH = (
    "a set of `every_size` has no length and cannot be iterated, since it stands for sets of all sizes; "
    "combine sets with |, & and -, and give them to K.minor"
)


class ItemSet:
    """Items of a matrix. `indices` counts them from 0, as Python does, and `str` from 1, as reports do.

    >>> union = ItemSet([2]) | Item(0)
    >>> union.indices, str(union)
    ((0, 2), '{1,3}')
    """

    def __init__(self, indices: Iterable[int]) -> None:
        self.indices = tuple(sorted(set(indices)))

    def __or__(self, other: "ItemSet") -> "ItemSet":
        return ItemSet(self.indices + _indices(other))

    def __and__(self, other: "ItemSet") -> "ItemSet":
        return ItemSet(set(self.indices) & set(_indices(other)))

    def __sub__(self, other: "ItemSet") -> "ItemSet":
        return ItemSet(set(self.indices) - set(_indices(other)))

    def __eq__(self, other: object) -> bool:
        return self.indices == _indices(other)

    def __hash__(self) -> int:
        return hash(self.indices)

    def __contains__(self, item: "Item") -> bool:
        return item.__index__() in self.indices

    def __bool__(self) -> bool:
        return bool(self.indices)

    def __iter__(self) -> NoReturn:
        raise InputError(NO_LENGTH)

    __len__ = __iter__

    def __str__(self) -> str:
        return "{" + ",".join(str(index + 1) for index in self.indices) + "}"

    def __repr__(self) -> str:
        return f"ItemSet({list(self.indices)})"


@total_ordering
class Item(ItemSet):
    """One item. It is both an index and the set that holds that index alone."""

    def __init__(self, index: int) -> None:
        super().__init__([index])

    def __index__(self) -> int:
        return self.indices[0]

    def __eq__(self, other: object) -> bool:
        return self.indices == other.indices if isinstance(other, ItemSet) else int(self) == other

    def __lt__(self, other: "Item | int") -> bool:
        return int(self) < (int(other) if isinstance(other, Item) else other)

    def __hash__(self) -> int:
        return hash(int(self))

    def __str__(self) -> str:
        return str(int(self) + 1)

    def __repr__(self) -> str:
        return f"Item({int(self)})"


def _indices(other: object) -> tuple[int, ...]:
    if not isinstance(other, ItemSet):
        raise InputError(
            f"an item or set of `every_size` meets a value of type {type(other).__name__}; "
            "combine it only with the claim's other items and sets"
        )
    return other.indices
