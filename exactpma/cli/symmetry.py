"""`--symmetrize`: matrices that miss their symmetry only by rounding."""

from fractions import Fraction
from typing import Any, Literal, TypeAlias

from exactpma.io.containers.source import note
from exactpma.io.containers.spelling import decimal_text
from exactpma.linalg.kernel import Kernel
from exactpma.minors.engine import is_gaussian_matrix
from exactpma.numbers.conversion import Number, sign
from exactpma.runtime.errors import InputError

Symmetry: TypeAlias = Literal["signed", "symmetric"]

# Single precision, or a print-out of four decimals. It chooses a message, and never an answer.
_ROUNDING = Fraction(1, 5000)


def rounding_fault(kernel: Kernel, symmetry: Symmetry) -> str | None:
    """A message if the matrix lacks the symmetry only by what looks like rounding, else None."""
    if not kernel.domain.ordered:
        return _hermitian_fault(kernel) if is_gaussian_matrix(kernel) else None
    gaps = _gaps(kernel, symmetry)
    if not gaps or not all(_is_rounding(kernel, i, j, gap) for (i, j), gap in gaps.items()):
        return None
    i, j = max(gaps, key=gaps.__getitem__)
    return (
        f"the matrix is {symmetry} only up to rounding: {_pair(kernel, i, j)}; give --symmetrize to average "
        "each pair, or --max-denominator D if the entries are rounded fractions"
    )


def symmetrized(kernel: Kernel, symmetry: Symmetry) -> Kernel:
    """Average each pair of mirrored entries; for `signed`, their magnitudes. Refuses more than rounding."""
    if is_gaussian_matrix(kernel):
        if not kernel.is_hermitian and not _hermitian_fault(kernel):
            raise InputError("the matrix is further than rounding from Hermitian; correct the entries")
        note("--symmetrize averaged the matrix with its conjugate transpose")
        return (kernel + kernel.conjugate().transpose()) / 2
    kernel.require_real()
    gaps = _gaps(kernel, symmetry)
    rows = [list(row) for row in kernel.rows]
    for (i, j), gap in gaps.items():
        if not _is_rounding(kernel, i, j, gap):
            raise InputError(f"{_pair(kernel, i, j)}, which is more than rounding; correct the entries")
        upper, lower = rows[i][j], rows[j][i]
        if symmetry == "symmetric":
            rows[i][j] = rows[j][i] = (upper + lower) / 2
        else:  # a zero has no sign, so its partner can only be noise
            size = (abs(upper) + abs(lower)) / 2 if upper and lower else Fraction(0)
            rows[i][j], rows[j][i] = size * sign(upper), size * sign(lower)
    report = "changed nothing"
    if gaps:
        i, j = max(gaps, key=gaps.__getitem__)
        report = f"evened out {len(gaps):,} pair{'s' * (len(gaps) > 1)}; in the widest, {_pair(kernel, i, j)}"
    note(f"--symmetrize {report}")
    return Kernel(rows, kernel.names)


def _hermitian_fault(kernel: Kernel) -> str | None:
    def size(matrix: Kernel) -> Any:
        return max(max(x.real, -x.real, x.imag, -x.imag) for row in matrix.rows for x in row)

    if kernel.is_hermitian or size(kernel - kernel.conjugate().transpose()) > _ROUNDING * size(kernel):
        return None
    return "the matrix is Hermitian only up to rounding; give --symmetrize to average each pair"


def _gaps(kernel: Kernel, symmetry: Symmetry) -> dict[tuple[int, int], Number]:
    gaps = {}
    for i, row in enumerate(kernel.rows):
        for j in range(i + 1, kernel.n):
            upper, lower = row[j], kernel.rows[j][i]
            if upper != lower and (symmetry == "symmetric" or upper != -lower):
                gaps[i, j] = abs(upper - lower if symmetry == "symmetric" else abs(upper) - abs(lower))
    return gaps


def _is_rounding(kernel: Kernel, i: int, j: int, gap: Number) -> bool:
    """Whether the gap is small beside the pair, or beside the geometric mean of its diagonal entries."""
    scale = max(kernel[i, j] * kernel[i, j], abs(kernel[i, i] * kernel[j, j]))
    if gap * gap <= _ROUNDING**2 * scale:
        return True
    return not scale * kernel[i, i] * kernel[j, j] and gap <= _ROUNDING**3 * max(map(abs, kernel.rows[i]))


def _pair(kernel: Kernel, i: int, j: int) -> str:
    return (
        f"row {i + 1}, column {j + 1} is {decimal_text(kernel[i, j])} but "
        f"row {j + 1}, column {i + 1} is {decimal_text(kernel[j, i])}"
    )
