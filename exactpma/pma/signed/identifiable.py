"""Do the principal minors fix a signed kernel, up to transposition and conjugation by signs?"""

from exactpma.linalg.finding import Finding
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.aliases import MatrixLike
from exactpma.pma.cuts.structure import second_matrix
from exactpma.pma.signed.shape import shape_of
from exactpma.runtime.budget import BudgetSpent, Deadline, worker_count
from exactpma.runtime.errors import InputError

_FIXED = (
    "the minors fix the sign of every positive cycle, so they fix the kernel up to D K D and transposition"
)


def check_identifiable(
    matrix: MatrixLike, *, jobs: int | None = None, timeout: float | None = None
) -> Finding[Kernel]:
    """Whether each signed kernel with these minors is D K D or D Kᵀ D, for a diagonal D of signs.

    Parameters
    ----------
    matrix
        A signed kernel.
    jobs, timeout
        Cores, of which one is enough, and seconds.

    Returns
    -------
    Finding
        The witness of a "no" is a kernel with the same minors that is neither.

    Examples
    --------
    >>> check_identifiable([[2, 1, 3], [-1, 2, 5], [3, 5, 2]]).holds
    True
    """
    kernel, deadline, _ = as_kernel(matrix), Deadline(timeout), worker_count(jobs)
    if not kernel.domain.ordered:
        return Finding(None, f"it is about real kernels, not {kernel.domain.name}")
    if kernel.is_symmetric:  # induced cycles span, and a minor gives the sign of each
        return Finding(True, _FIXED)
    try:
        shape, signs = shape_of(kernel)
    except InputError:
        return Finding(None, "the matrix is not signed")
    unbalanced = [block for block in shape.graph.blocks() if not block.balanced]
    if len(unbalanced) > 1:
        items = ",".join(kernel.names[i] for i in shape.graph.vertices(unbalanced[0].edges))
        witness = shape.kernel(signs ^ unbalanced[0].edges & shape.graph.negative)
        return Finding(False, f"transposing the block on {{{items}}} alone changes no minor", witness)
    try:
        with deadline.polled():
            rival = _rival(kernel, shape.graph.vertices(unbalanced[0].edges)) if unbalanced else None
    except BudgetSpent as stop:
        return Finding(None, f"other signs may give the same minors: {stop}", undecided=True)
    if rival is None:
        return Finding(True, _FIXED)
    return Finding(False, "another kernel has the same minors, and a positive cycle of the other sign", rival)


def _rival(kernel: Kernel, block: Subset) -> Kernel | None:
    """Only a cut-transpose can give one, and a balanced block is a switching of all its cut-transposes."""
    if (other := second_matrix(kernel.submatrix(block))) is None:
        return None
    rows = [list(row) for row in kernel]
    for i, row in zip(block, other, strict=True):
        for j, entry in zip(block, row, strict=True):
            rows[i][j] = entry
    return Kernel(rows, kernel.names)
