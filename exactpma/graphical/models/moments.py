"""The exact sample covariance: integer sums of products over one common denominator."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz_mat

from exactpma.graphical.models.covariances import Covariance
from exactpma.graphical.models.observations import Column, common_denominator
from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.errors import convert_each, quoted
from exactpma.runtime.libraries import np
from exactpma.runtime.limits import require_memory

_BLOCK_CELLS = 1 << 20


def sample_covariance(columns: Sequence[Column], names: Sequence[str]) -> Covariance:
    return covariance_of_sums(len(columns[0]), *(_machine_sums(columns) or exact_sums(columns, names)))


def covariance_of_sums(count: int, products: list[list[int]], sums: list[int], scale: int) -> Covariance:
    """With the divisor n - 1, and with the means, from what `exact_sums` gives for `count` samples."""
    centred = [
        [count * product - first * second for product, second in zip(row, sums, strict=True)]
        for row, first in zip(products, sums, strict=True)
    ]
    means = tuple(Fraction(total, count * scale) for total in sums)
    return Covariance(centred, count * (count - 1) * scale**2, means=means)


def whole_columns(columns: Sequence[Column], names: Sequence[str]) -> tuple[list[list[int]], int]:
    """The cells times a scale that makes them whole, and that scale."""
    numbers = [_numbers(column, name) for column, name in zip(columns, names, strict=True)]
    denominators = {cell.denominator for column in numbers for cell in column}
    scale = common_denominator(denominators, "cells", "write them as decimals")
    size = (sum(map(len, numbers)) + 2 * len(numbers) ** 2) * (scale.bit_length() // 4 + 32)
    require_memory(size, "the exact covariance", "round the cells to fewer digits")
    factor = {denominator: scale // denominator for denominator in denominators}
    return [[cell.numerator * factor[cell.denominator] for cell in column] for column in numbers], scale


def exact_sums(columns: Sequence[Column], names: Sequence[str]) -> tuple[list[list[int]], list[int], int]:
    """Sums of products and sums of the cells times a scale that makes them whole, and that scale."""
    whole, scale = whole_columns(columns, names)
    products = fmpz_mat(len(whole), len(whole))
    step = max(1, _BLOCK_CELLS // len(whole))
    for start in range(0, len(whole[0]), step):
        block = fmpz_mat([column[start : start + step] for column in whole])
        products += block * block.transpose()
    return [list(map(int, row)) for row in products.tolist()], list(map(sum, whole)), scale


def _numbers(column: Column, name: str) -> list[Fraction]:
    return convert_each(to_fraction, column, lambda i: f"row {i + 1}, column {quoted(name)}")


def _machine_sums(columns: Sequence[Column]) -> tuple[list[list[int]], list[int], int] | None:
    """The same, quickly, for columns that doubles hold as they are; None for any others."""

    def fits(column: Column) -> bool:
        if not hasattr(column, "dtype"):
            return len(column) > 100 and all(type(cell) is float for cell in column)
        whole = column.dtype.kind in "iub" and -(10**15) < int(column.min()) <= int(column.max()) < 10**15
        return bool(whole or column.dtype == "float64")

    if not all(map(fits, columns)):
        return None
    from exactpma.graphical.models.array_sums import array_sums

    return array_sums(np.array(columns, dtype=np.float64))
