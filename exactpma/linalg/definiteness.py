"""Whether a symmetric or Hermitian matrix is positive semidefinite, and the minor that shows it is not."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from flint import fmpq

from exactpma.linalg.determinants import Rows, integer_minor
from exactpma.linalg.domains import RATIONALS, Domain, common_domain, domain_of
from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import is_integer_square
from exactpma.numbers.rationals import flint_matrix, to_flint, to_fraction
from exactpma.runtime.budget import poll
from exactpma.runtime.libraries import np

_SMALL = 12  # up to here exact elimination is quicker than importing NumPy
_NOISE, _GUESSES = 1e-15, 8


def negative_minor(rows: Rows) -> Subset | None:
    """A subset whose principal minor is negative, or None when the matrix is positive semidefinite."""
    return rank_or_witness(rows)[1]


def is_positive_definite(rows: Rows) -> bool:
    n = len(rows)
    if n <= _SMALL and all(type(entry) is int for row in rows for entry in row):
        return all(integer_minor(rows, range(size)) > 0 for size in range(1, n + 1))
    return rank_or_witness(rows) == (n, None)


def rank_or_witness(rows: Rows) -> tuple[int, Subset | None]:
    """(rank, None) for a positive semidefinite matrix, else (0, a subset with a negative minor).

    The matrix is symmetric or Hermitian. Its entries are exact numbers: ours, Python's or FLINT's.
    """
    if len(rows) > _SMALL and is_integer_square(rows) and proves_definite(scaled_floats(rows)):
        return len(rows), None
    one_of_each_type = {type(entry): entry for row in rows for entry in row}.values()
    domain = common_domain(filter(None, map(domain_of, one_of_each_type)))
    if domain is not RATIONALS:
        return _by_minors(rows, domain)
    if len(rows) > _SMALL:
        rows = [list(map(to_fraction, row)) for row in rows]
        if proves_definite(scaled_floats(rows)):
            return len(rows), None
        if subset := guessed_negative_minor(rows):
            return 0, subset
    return symmetric_elimination(rows)


def _by_minors(rows: Rows, domain: Domain) -> tuple[int, Subset | None]:
    """Grow a definite block. This divides by nothing, since the inverse of a sum of roots is long."""

    def minor(down: Subset, across: Subset) -> Any:
        return domain.det([[rows[i][j] for j in across] for i in down])

    block: Subset = ()
    for i in range(len(rows)):
        larger = (*block, i)
        value = minor(larger, larger)
        if value < 0:
            return 0, larger
        if value:
            block = larger
    # The matrix is semidefinite exactly when the Schur complement of that block is zero.
    rest = [i for i in range(len(rows)) if i not in block]
    for i, j in [*zip(rest, rest, strict=True), *combinations(rest, 2)]:
        if minor((*block, i), (*block, j)):
            return 0, tuple(sorted({*block, i, j}))
    return len(block), None


def guessed_negative_minor(rows: Sequence[Sequence[Fraction]]) -> Subset | None:
    """A negative minor, confirmed exactly, where a pivoted float Cholesky runs out. None proves nothing.

    Rounding a matrix of low rank leaves such minors, and exact elimination is slow to reach them.
    """
    rest, pivots = scaled_floats(rows), list[int]()
    while len(pivots) < len(rows) and rest[item := int(rest.diagonal().argmax()), item] > _NOISE:
        pivots.append(item)
        rest -= rest[:, [item]] * (rest[item] / rest[item, item])
    others = [item for item in rest.diagonal().argsort().tolist() if item not in pivots]
    for subset in (sorted([*pivots, item]) for item in others[:_GUESSES]):
        poll()
        if flint_matrix([rows[i][j] for j in subset] for i in subset).det() < 0:
            return tuple(subset)
    return None


def symmetric_elimination(rows: Sequence[Sequence[Fraction]]) -> tuple[int, Subset | None]:
    """The same by exact symmetric elimination alone. `rest` is the lower triangle of the Schur complement."""
    rest: list[list[Any]] = [[to_flint(entry) for entry in row[: i + 1]] for i, row in enumerate(rows)]
    items, pivots, zero = list(range(len(rows))), list[int](), fmpq(0)
    while rest:
        poll()
        for item, row in zip(items, rest, strict=True):
            if row[-1] < zero:
                return 0, (*pivots, item)
        first, *items = items
        (pivot,), *rest = rest
        column = [row.pop(0) for row in rest]
        for item, row, entry in zip(items, rest, column, strict=True):
            if entry and not pivot:
                return 0, (*pivots, first, item)
            if entry:
                factor = entry / pivot
                row[:] = [a - factor * b if b else a for a, b in zip(row, column, strict=False)]
        if pivot:
            pivots.append(first)
    return len(pivots), None


def half_exponent(top: int, bottom: int) -> int:
    """An e with 1/8 < (top/bottom) / 4^e < 1, for a positive quotient."""
    return (top.bit_length() - bottom.bit_length() + 2) // 2


def scaled_floats(rows: Sequence[Sequence[Fraction | int]], denominator: int = 1) -> Any:
    """The correctly rounded A[i,j] / 2^(e[i] + e[j]), where A = rows / denominator and e is the half exponent
    of the diagonal. An entry above 2 in size, which no semidefinite matrix has, may come out as 2."""
    exponents = [
        half_exponent(row[i].numerator, row[i].denominator * denominator) for i, row in enumerate(rows)
    ]
    if denominator == 1 and is_integer_square(rows) and (whole := np.array(rows)).dtype == np.int64:
        return np.ldexp(whole.astype(float), -np.add.outer(exponents, exponents)).clip(-2, 2)
    scaled = np.zeros((len(rows), len(rows)))
    for i, row in enumerate(rows):
        values = []
        for entry, exponent in zip(row[: i + 1], exponents, strict=False):
            top, bottom, shift = entry.numerator, entry.denominator * denominator, exponents[i] + exponent
            try:
                values.append(top / (bottom << shift) if shift >= 0 else (top << -shift) / bottom)
            except OverflowError:
                values.append(2.0)
        scaled[i, : i + 1] = scaled[: i + 1, i] = values
    return scaled.clip(-2, 2)


def proves_definite(scaled: Any) -> bool:
    """Whether floats prove positive definite the matrix A that `scaled` rounds. False proves nothing.

    Let u = 2^-53, and L any float matrix whose rows have squared length at most 2. Then A = LLᵀ + cI + E. An
    entry of the float product LLᵀ errs by at most 4nu, in any order of summation; rounding A and the two
    subtractions add at most 8u, underflow included. So |E[i,j]| ≤ r + (4n + 8)u, with r the largest computed
    residual, and ‖E‖ is at most n times that. If this is below c, A is positive definite.
    """
    n = len(scaled)
    slack = (4 * n + 8) * 2.0**-53
    shift = 4 * n * slack
    shifted = scaled - shift * np.eye(n)
    try:
        factor = np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    product = factor @ factor.T
    return bool(product.diagonal().max() <= 1.5 and np.abs(shifted - product).max() <= 2 * slack)
