"""All the minors of a small rational matrix, as claims ask for them millions of times."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache

from exactpma.linalg.expansion import all_principal_minors
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.reference import subsets_to_order
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.numbers.rationals import whole_fraction


class SmallMinors(Minors):
    """Integers in mask order. Making a Fraction costs more than its minor, so that waits until it is read."""

    _by_mask = True

    def __init__(self, kernel: Kernel) -> None:
        rows, self._scales = kernel._integer_form
        self.n, self.names, self._integers = kernel.n, kernel.names, all_principal_minors(rows)
        self._fractions: list[Fraction] = []

    def _listed(self) -> list[Fraction]:
        if max(self._scales, default=1) == 1:
            self._fractions = list(map(whole_fraction, self._integers))
        else:
            products = [1]
            for scale in self._scales:
                products += [product * scale for product in products]
            self._fractions = list(map(Fraction, self._integers, products[1:]))
        return self._fractions

    def __getitem__(self, indices: Iterable[int]) -> Number:
        if type(indices) is tuple and {int}.issuperset(map(type, indices)) and indices in _places(self.n):
            return self._value(indices)
        return super().__getitem__(indices)

    def _value(self, subset: Subset) -> Fraction:
        return (self._fractions or self._listed())[_places(self.n)[subset]]

    def _in_order(self) -> Iterator[Fraction]:
        return iter(self._fractions or self._listed())

    def __iter__(self) -> Iterator[Subset]:
        return iter(_places(self.n))

    def __len__(self) -> int:
        return len(self._integers)


@cache
def _places(n: int) -> dict[Subset, int]:
    return {subset: place for place, subset in enumerate(subsets_to_order(n, n))}
