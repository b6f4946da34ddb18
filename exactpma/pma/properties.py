"""The hypotheses of Brunel's theorems: signed, dense, Condition 3, admissible."""

from itertools import combinations

from exactpma.linalg.finding import Finding
from exactpma.linalg.kernel import as_kernel
from exactpma.minors.table import braced
from exactpma.numbers.aliases import MatrixLike
from exactpma.numbers.conversion import format_number
from exactpma.pma.admissibility import NegativeMass, check_admissible, point_mass
from exactpma.pma.condition3 import Cancellation, first_cancellation
from exactpma.runtime.budget import BudgetSpent, Deadline

__all__ = [
    "NegativeMass",
    "check_admissible",
    "check_condition3",
    "check_dense",
    "check_signed",
    "point_mass",
]


def check_signed(matrix: MatrixLike) -> Finding[tuple[int, int]]:
    """Whether K[j,i] = ±K[i,j] throughout. The witness is a pair where not.

    Parameters
    ----------
    matrix
        A square matrix over any field.

    Returns
    -------
    Finding

    Examples
    --------
    >>> check_signed([[0, 1], [2, 0]]).witness
    (0, 1)
    """
    K = as_kernel(matrix)
    for i, j in combinations(range(K.n), 2):
        if K[i, j] != K[j, i] and K[i, j] != -K[j, i]:
            a, b = K.names[i], K.names[j]
            entries = f"K[{a},{b}] = {format_number(K[i, j])} but K[{b},{a}] = {format_number(K[j, i])}"
            return Finding(False, entries, (i, j))
    return Finding(True, "K[j,i] = ±K[i,j] for every pair")


def check_dense(matrix: MatrixLike) -> Finding[tuple[int, int]]:
    """Whether no entry off the diagonal is zero. The witness is the place of one that is.

    Parameters
    ----------
    matrix
        A square matrix, whose diagonal is ignored.

    Returns
    -------
    Finding

    Examples
    --------
    >>> check_dense([[0, 1], [0, 0]]).witness
    (1, 0)
    """
    K = as_kernel(matrix)
    for i, row in enumerate(K.rows):
        for j, entry in enumerate(row):
            if not entry and i != j:
                return Finding(False, f"K[{K.names[i]},{K.names[j]}] = 0", (i, j))
    return Finding(True, "no entry off the diagonal is zero")


def check_condition3(matrix: MatrixLike, *, timeout: float | None = None) -> Finding[Cancellation]:
    """Whether, on every four items, no {-1,0,1} combination of the three 4-cycle products vanishes.

    The condition is about signed kernels; for any other matrix `holds` is None.

    Parameters
    ----------
    matrix
        A square matrix.
    timeout
        Seconds.

    Returns
    -------
    Finding
        The witness of a "no" has the four items and their products.

    Examples
    --------
    >>> check_condition3([[1] * 4] * 4).witness.items
    (0, 1, 2, 3)
    """
    K = as_kernel(matrix)
    if not K.domain.ordered:
        return Finding(None, f"it is about real kernels, not {K.domain.name}")
    if not check_signed(K):
        return Finding(None, "the matrix is not signed")
    try:
        found = first_cancellation(K, Deadline(timeout))
    except BudgetSpent as spent:
        return Finding(None, str(spent), undecided=True)
    if found is None:
        return Finding(True, "no 4-cycle products cancel" if K.n > 3 else "there are fewer than four items")
    terms = " ".join(
        f"{'+' if coefficient > 0 else '-'} ({format_number(product)})"
        for coefficient, product in zip(found.coefficients, found.products, strict=True)
        if coefficient
    )
    reason = f"the 4-cycle products on {braced(found.items, K.names)} cancel: {terms.removeprefix('+ ')} = 0"
    if sum(map(abs, found.coefficients)) == 1:
        reason = f"a 4-cycle product on {braced(found.items, K.names)} is 0"
    return Finding(False, reason, found)
