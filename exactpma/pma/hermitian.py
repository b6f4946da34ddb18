"""A Hermitian kernel is admissible exactly when K and I - K are positive semidefinite.

A + iB is semidefinite exactly when the real symmetric [[A, -B], [B, A]] is, so the real test serves.
"""

from collections.abc import Sequence

from exactpma.linalg.definiteness import negative_minor
from exactpma.linalg.gaussian_integers import doubled
from exactpma.linalg.kernel import Kernel
from exactpma.minors.engine import is_gaussian_matrix
from exactpma.numbers.complexes import complex_number
from exactpma.numbers.conversion import Number
from exactpma.pma.cuts.transposing import diagonal_scales


def hermitian_weights(K: Kernel) -> Sequence[Number] | None:
    """For an irreducible K with rational parts: a positive diagonal W with W K Hermitian, if there is one.

    K is then diagonally similar to a Hermitian matrix, and the minors of W K have the signs of those of K.
    """
    adjoint = [[entry.conjugate() for entry in column] for column in zip(*K.rows, strict=True)]
    scales = diagonal_scales(K.rows, adjoint) if is_gaussian_matrix(K) else None
    return None if not scales or any(scale.imag or scale < 0 for scale in scales) else scales


def negative_pattern(K: Kernel, weights: Sequence[Number] = ()) -> dict[int, bool] | None:
    """For Gaussian rational entries: items all present, or all absent, with a negative probability."""
    for present, side in ((True, K), (False, Kernel.identity(K.n) - K)):
        if weights:
            side = Kernel([[weights[i] * entry for entry in row] for i, row in enumerate(side)])
        if items := negative_hermitian_minor(side):
            return dict.fromkeys(items, present)
    return None


def negative_hermitian_minor(K: Kernel) -> list[int] | None:
    """Items with a negative minor. A least set on which K is not semidefinite is one."""
    items = _indefinite_part(K, range(K.n))
    while items and K.minor(items) >= 0:
        smaller = (_indefinite_part(K, [i for i in items if i != left_out]) for left_out in items)
        items = next(filter(None, smaller))
    return items


def _indefinite_part(K: Kernel, items: Sequence[int]) -> list[int] | None:
    subset = negative_minor(real_form(K.submatrix(items)).rational_rows())
    return None if subset is None else sorted({items[k // 2] for k in subset})


def has_real_form(K: Kernel) -> bool:
    """Whether K is complex and Hermitian, with rational parts."""
    return is_gaussian_matrix(K) and K.is_hermitian


def real_form(K: Kernel) -> Kernel:
    """A real symmetric kernel with the eigenvalues of K, twice over."""
    return Kernel(doubled(K.rows))


def complex_form(R: Kernel, names: Sequence[str]) -> Kernel:
    """The way back. It averages R with its turn by i, which keeps every bound on the eigenvalues."""
    places = range(0, R.n, 2)
    rows = [
        [complex_number(R[i, j] + R[i + 1, j + 1], R[i + 1, j] - R[i, j + 1]) / 2 for j in places]
        for i in places
    ]
    return Kernel(rows, names)
