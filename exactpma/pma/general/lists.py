"""Two reductions of a full list of minors, indexed by bit mask, to the case of a matrix with no zeros."""

import math
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count
from typing import Any, cast

from exactpma.linalg.subsets import Subset, mask_of, subset_of
from exactpma.numbers.conversion import Number
from exactpma.pma.general.orientation import Minor, pair_product
from exactpma.runtime.budget import poll


def irreducible_parts(minors: Sequence[Number]) -> list[Subset]:
    """The finest partition over which the minors multiply. Every solution is irreducible on each part.

    A least subset whose minor is not the product over the parts so far has a non-zero cycle sum, so a cycle
    runs through all of it.
    """
    parts = [1 << i for i in range(len(minors).bit_length() - 1)]
    for mask in range(1, len(minors)):
        poll()
        first = next(part for part in parts if part & mask)
        if mask & ~first and minors[mask] != minors[mask & first] * minors[mask & ~first]:
            parts = [part for part in parts if not part & mask] + [sum(p for p in parts if p & mask)]
            if len(parts) == 1:
                break
    return sorted(map(subset_of, parts))


def dense_shifts(minors: Sequence[Number]) -> Iterator[tuple[list[int], Minor]]:
    """Random diagonals Y for which (A + Y)⁻¹ has no zero in its first row and column, with its minors.

    For an irreducible list, nearly every Y is one.
    """
    n, generator = len(minors).bit_length() - 1, random.Random(0)
    for spread in count(1000, 1000):
        shift = [generator.randrange(spread) for _ in range(n)]
        minor = _shifted_inverse(minors, shift)
        if minor and all(pair_product(minor, 0, j) for j in range(1, n)):
            yield shift, minor


def _shifted_inverse(minors: Sequence[Number], shift: Sequence[int]) -> Minor | None:
    """The minors of (A + Y)⁻¹, with Y = diag(shift), from those of A. None when A + Y is singular.

    A minor is linear in each diagonal entry, and a minor of an inverse is the complementary one over the
    determinant.
    """
    values: list[Any] = list(minors)
    if all(type(value) is Fraction for value in values):  # integers add ten times as fast
        scale = math.lcm(*{value.denominator for value in values})
        values = [value.numerator * (scale // value.denominator) for value in values]
    for y in shift:  # treat the lowest bit, and rotate it to the top
        poll()
        without = values[::2]
        values = without + [b + y * a for a, b in zip(without, values[1::2], strict=True)]
    if not values[-1]:
        return None
    inverse = Fraction(1) / values[-1]
    return lambda subset: cast(Number, values[-1 - mask_of(subset)] * inverse)
