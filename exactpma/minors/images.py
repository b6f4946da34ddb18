"""Tables of minors in other domains, read off tables of integer or exact minors."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, starmap
from typing import Any

from exactpma.linalg.subsets import Subset, mask_of
from exactpma.minors.family import Family, root_of_minus_one
from exactpma.minors.listing import quotient_texts
from exactpma.minors.table import Minors
from exactpma.numbers.complexes import complex_number
from exactpma.numbers.conversion import format_number
from exactpma.runtime.budget import Deadline


class MappedMinors(Minors):
    """Another table with a function applied to each value as it is read."""

    def __init__(self, table: Minors, function: Callable[[Any], Any]) -> None:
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


def _to_sympy(value: Any) -> Any:
    import sympy

    return sympy.sympify(value, strict=True)


class GaussianMinors(Minors):
    """Complex minors x + iy, from two compiled tables: x + ry and x - ry, modulo primes in which r² = -1."""

    _by_mask = True

    def __init__(
        self, family: Family, scales: list[int], names: tuple[str, ...], jobs: int | None, deadline: Deadline
    ) -> None:
        from exactpma.minors.packed import PackedMinors

        self.n, self.names, self._scales = family.n, names, scales
        self._plus = PackedMinors(family, scales, names, jobs, deadline)
        self._minus = PackedMinors(conjugate(family), scales, names, jobs, deadline)

    def _parts(self, block: int, plus: list[int], minus: list[int]) -> tuple[list[int], list[int]]:
        """The x and the y of some minors of a block, each times its scale."""
        modulus, over_root = _constants(self._plus.primes_of(block))
        middle, pairs = modulus // 2, list(zip(plus, minus, strict=True))
        return (
            [((a + b + middle) % modulus - middle) // 2 for a, b in pairs],  # 2x is below half the modulus
            [((a - b) * over_root + middle) % modulus - middle for a, b in pairs],
        )

    def _blocks(self) -> Iterator[tuple[list[int], list[int], list[int]]]:
        blocks = zip(self._plus._quotients(), self._minus._quotients(), strict=True)
        for block, ((plus, scales), (minus, _)) in enumerate(blocks):
            yield *self._parts(block, plus, minus), scales

    def _value(self, subset: Subset) -> Any:
        scale = math.prod([self._scales[i] for i in subset])
        plus, minus = ([int(table._value(subset) * scale)] for table in (self._plus, self._minus))
        (x,), (y,) = self._parts(self._plus.block_of(mask_of(subset)), plus, minus)
        return complex_number(Fraction(x, scale), Fraction(y, scale))

    def _in_order(self) -> Iterator[Any]:
        for xs, ys, scales in self._blocks():
            yield from map(complex_number, map(Fraction, xs, scales), map(Fraction, ys, scales))

    def _texts(self) -> Iterator[str]:
        return chain.from_iterable(starmap(_complex_texts, self._blocks()))

    def __iter__(self) -> Iterator[Subset]:
        return iter(self._plus)

    def __len__(self) -> int:
        return len(self._plus)


def _complex_texts(xs: list[int], ys: list[int], scales: list[int]) -> list[str]:
    """What `format_number` makes of each number; it is asked only about a part that is 0 or ±1."""
    return [
        f"{real}{'+' if y > 0 else ''}{imag}*i"
        if x and y and abs(y) != scale
        else format_number(complex_number(Fraction(x, scale), Fraction(y, scale)))
        for x, y, scale, real, imag in zip(
            xs, ys, scales, quotient_texts(xs, scales), quotient_texts(ys, scales), strict=True
        )
    ]


def conjugate(family: Family) -> Family:
    return replace(family, imaginary=[[-entry for entry in row] for row in family.imaginary or ()])


@cache
def _constants(primes: tuple[int, ...]) -> tuple[int, int]:
    """The product of the primes and, modulo it, 1/(2r)."""
    modulus = math.prod(primes)
    root = sum(root_of_minus_one(p) * (modulus // p) * pow(modulus // p, -1, p) for p in primes)
    return modulus, pow(2 * root, -1, modulus)
