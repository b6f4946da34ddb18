"""The principal minor assignment problem: a matrix of a given kind with given principal minors."""

from collections.abc import Iterable
from typing import get_args

from exactpma.minors.table import MinorsLike
from exactpma.pma.general_solver import GeneralSolver
from exactpma.pma.result import Kind, SolveResult
from exactpma.pma.signed_solver import SignedSolver
from exactpma.pma.source import MinorSource
from exactpma.runtime.budget import Deadline, StepBudget, worker_count
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.progress import track


def solve_pma(
    minors: MinorsLike,
    n: int | None = None,
    *,
    kind: Kind | None = None,
    symmetric: bool = False,
    names: Iterable[object] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
) -> SolveResult:
    """A matrix with these principal minors, or a proof that there is none.

    Parameters
    ----------
    minors
        A table, a mapping from subsets (it may be partial), a plain list in bit-mask order, or an oracle
        that takes an increasing tuple of indices below `n`.
    n
        The number of items, which only an oracle needs.
    kind
        The real kinds are "signed" (K[j,i] = ±K[i,j], the default), "symmetric" and "skew". The complex
        ones are "hermitian" and "general", which allows any matrix.
    symmetric
        The same as kind="symmetric".
    names
        The items' names.
    jobs, timeout
        Cores and seconds.

    Returns
    -------
    SolveResult
        True when solved and false when there is no solution. It is undecided, and raises as a Boolean, when
        the time passes, a needed minor is missing, or an entry would be no sum of square roots.

    Raises
    ------
    InputError
        The minors are malformed, or the kind is unknown.

    References
    ----------
    Brunel, *Learning Signed Determinantal Point Processes through the Principal Minor Assignment
    Problem*, NeurIPS 2018. Rising, Kulesza and Taskar, Linear Algebra and its Applications 473 (2015),
    treat the symmetric case.

    Examples
    --------
    >>> result = solve_pma([0, 0, -2, 0, -3, -6, 12])
    >>> result.status, result.kernel[0, 1], result.solution_count
    ('solved', sqrt(2), 4)
    >>> solve_pma([1, 5, -3, 9, -12, -3, 0], kind="general").unique
    True
    """
    if kind not in (None, *get_args(Kind)):
        raise InputError(f"the kind is {quoted(kind)}; choose from {', '.join(get_args(Kind))}")
    if symmetric and kind not in (None, "symmetric"):
        raise InputError(f"both symmetric and the kind {kind} were asked for; give only the kind")
    kind = kind or ("symmetric" if symmetric else "signed")
    deadline = Deadline(timeout)
    source = MinorSource(minors, n, names, worker_count(jobs))
    solver = GeneralSolver if kind in ("general", "hermitian") else SignedSolver
    with track("solving", None, "steps") as advance, deadline.polled():
        return solver(source, kind, StepBudget(deadline, advance=advance)).solve()
