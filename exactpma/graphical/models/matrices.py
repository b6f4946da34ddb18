"""The matrix that defines a model: the checks on it, and its inverse or a part of that."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations
from typing import Any

from flint import fmpz_mat

from exactpma.graphical.models.covariances import RootCovariance
from exactpma.graphical.models.roots import real
from exactpma.graphical.models.variables import Subset, listed
from exactpma.linalg.definiteness import rank_or_witness
from exactpma.linalg.domains import RATIONALS, SQUARE_ROOTS
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number, format_number
from exactpma.numbers.enclosures import approximately
from exactpma.numbers.rationals import from_flint
from exactpma.runtime.errors import InputError, quoted


def symmetric_kernel(matrix: Any, names: Iterable[object] | None, what: str) -> Kernel:
    kernel = matrix if isinstance(matrix, Kernel) and names is None else Kernel(matrix, names)
    kernel.require("real numbers", RATIONALS, SQUARE_ROOTS)
    if not (rows := kernel.rows):
        raise InputError(f"the matrix is empty; {what} needs at least one variable")
    if not kernel.is_symmetric:
        i, j = next((i, j) for i, j in combinations(range(kernel.n), 2) if rows[i][j] != rows[j][i])
        raise InputError(
            f"row {i + 1}, column {j + 1} is {_shown(rows[i][j], 20)}, but row {j + 1}, column {i + 1} is "
            f"{_shown(rows[j][i], 20)}; {what} is symmetric, so average the matrix with its transpose"
        )
    return kernel


def semidefinite_rank(kernel: Kernel, what: str) -> int:
    if kernel.is_rational:
        rank, subset = rank_or_witness(kernel.rational_rows())
    else:
        rank, subset = RootCovariance(kernel.rows).rank_or_witness()
    if subset is not None:
        where = listed(subset, kernel.names)
        where = quoted(where) if len(subset) == 1 else where
        raise InputError(
            f"the matrix is not positive semidefinite: its principal minor on {where} is "
            f"{_shown(kernel.minor(subset))}, so it is not {what}; correct the entries, or give more "
            "digits if they were rounded"
        )
    return rank


def symmetric_inverse(kernel: Kernel) -> Kernel:
    """Converting long entries is much of the cost, so only one triangle is."""
    if not kernel.is_rational:
        return kernel.inverse()
    lower = [list(map(from_flint, row[: i + 1])) for i, row in enumerate(kernel.to_flint().inv().tolist())]
    rows = [row + [below[i] for below in lower[i + 1 :]] for i, row in enumerate(lower)]
    return Kernel(rows, kernel.names)


def conditional_from_precision(precision: Kernel, wanted: Subset, given: Subset) -> list[list[Fraction]]:
    """The covariance of `wanted` given `given`: columns of the inverse of what is left without `given`."""
    (rows, scales), rest = precision._integer_form, sorted(set(range(precision.n)).difference(given))
    block = fmpz_mat([[rows[i][j] for j in rest] for i in rest])
    columns = block.solve(fmpz_mat([[scales[i] * (i == j) for j in wanted] for i in rest]))
    return [[from_flint(columns[rest.index(i), k]) for k in range(len(wanted))] for i in wanted]


def _shown(value: Number, digits: int = 10) -> str:
    return text if len(text := format_number(value)) <= 24 else approximately(real(value), digits)
