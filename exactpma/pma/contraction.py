"""A polynomial test that is sufficient for admissibility: the spectral norm of 2K - I is at most 1.

With S the diagonal matrix that is +1 on J and -1 elsewhere, P[Y = J] = det(I + S(2K - I)) / 2^N. When the
norm is at most 1, the real eigenvalues of I + S(2K - I) are not negative and the others come in conjugate
pairs, so no point mass is negative. For symmetric K the condition is also necessary.
"""

from typing import Any

from flint import fmpz_mat

from exactpma.linalg.kernel import Kernel

_BITS = 44
_MAX_BOUNDARY_ITEMS = 200


def is_contraction(kernel: Kernel) -> bool:
    """True proves that ‖2K - I‖ ≤ 1. False proves nothing: floats only propose what integers then check.

    >>> is_contraction(Kernel([["1/2", "1/2"], ["-1/2", "1/2"]]))
    True
    """
    import numpy as np

    if not all(0 <= kernel[i, i] <= 1 for i in range(kernel.n)):
        return False
    # An item tied to no other is a block of its own, and may sit on the boundary at no cost.
    lines = zip(kernel.rows, zip(*kernel.rows, strict=True), strict=True)
    tied = [i for i, both in enumerate(lines) if any(any(line[:i]) or any(line[i + 1 :]) for line in both)]
    if not tied:
        return True
    core = kernel if len(tied) == kernel.n else kernel.submatrix(tied)
    try:
        rounded = core.to_numpy(float)
    except OverflowError:
        return False
    if np.abs(rounded).max() > 2:
        return False
    centred = 2 * rounded - np.eye(core.n)
    gap = float(np.linalg.eigvalsh(np.eye(core.n) - centred.T @ centred)[0])
    if gap < -1e-9:
        return False
    if gap > 0 and _cholesky_certifies(centred, gap):
        return True
    return core.is_rational and _on_or_inside_boundary(core)


def _cholesky_certifies(centred: Any, gap: float) -> bool:
    """Whether r²I - CᵀC - RRᵀ is diagonally dominant, for integer matrices C ≈ 2^b (2K - I) and R.

    If so, ‖C‖ ≤ r. No entry of C is out by more than 1, so ‖2^b (2K - I)‖ ≤ r + n, and r is 2^b - n.
    """
    import numpy as np

    n = len(centred)
    try:
        factor = np.linalg.cholesky((1 - gap / 2) * np.eye(n) - centred.T @ centred)
    except np.linalg.LinAlgError:
        return False
    C, R = (fmpz_mat(np.rint(np.ldexp(x, _BITS)).astype(np.int64).tolist()) for x in (centred, factor))
    rows = (C.transpose() * C + R * R.transpose()).tolist()  # the diagonal is not negative
    return all(sum(map(abs, row)) <= ((1 << _BITS) - n) ** 2 for row in rows)


def _on_or_inside_boundary(kernel: Kernel) -> bool:
    """Whether K + Kᵀ - 2KᵀK, which is (I - CᵀC) / 2 for C = 2K - I, has no negative eigenvalue."""
    K = kernel.to_flint()
    negated = 2 * K.transpose() * K - K - K.transpose()
    if not any(negated.entries()):  # a projection, at any size
        return True
    return kernel.n <= _MAX_BOUNDARY_ITEMS and all(c >= 0 for c in negated.charpoly().coeffs())
