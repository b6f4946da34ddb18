"""Check a request for a census, and choose how to count."""

import os
import warnings
from collections.abc import Iterable

from exactpma.census.cost import is_tiny
from exactpma.census.family import MatrixFamily
from exactpma.census.plan import Plan
from exactpma.census.reference import reference_census
from exactpma.census.result import Census
from exactpma.census.where import Requirement, checked_where
from exactpma.runtime.arguments import whole
from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.checkpoints import RunOptions
from exactpma.runtime.errors import InputWarning
from exactpma.spaces.kernels import Entries


def census(
    n: int,
    kind: str,
    entries: Entries = None,
    diagonal: Entries = None,
    *,
    where: Requirement | Iterable[Requirement] | None = None,
    field: int | None = None,
    max_order: int | None = None,
    symmetry: bool = True,
    jobs: int | None = None,
    timeout: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
) -> Census:
    """Count the labelled n×n matrices of a family, and their distinct vectors of principal minors.

    Parameters
    ----------
    n, kind
        The size, and what stands below the diagonal: `signed`, `symmetric`, `skew` or `general`.
    entries, diagonal
        The rational values above the diagonal and on it.
    where
        What a matrix must satisfy: a property's name, a formula such as `"p12*p13 >= p1*p123"`, a function
        of a Kernel, or a list of these.
    field
        A prime power Q, to count over GF(Q). The entries then default to the whole field, and the diagonal
        to the entries, or to 0 for `skew`.
    max_order
        Compare only the minors on at most this many items.
    symmetry
        False evaluates every labelled matrix. The counts are the same.
    jobs, timeout, checkpoint, scheduler
        The workers, the seconds until TimeoutError, a folder to resume from, and a Dask scheduler's address.

    Returns
    -------
    Census

    Examples
    --------
    >>> census(3, "signed", entries=[-1, 1], diagonal=[0])
    <Census matrices=64, minor_vectors=12, order_needed=3>
    >>> census(3, "general", field=2, where="det != 0").matrices
    168
    """
    plan = checked_plan(n, kind, entries, diagonal, where, max_order, symmetry, field)
    return count(plan, jobs, Deadline(timeout), RunOptions(checkpoint, scheduler=scheduler))


def checked_plan(
    n: int,
    kind: str,
    entries: Entries,
    diagonal: Entries,
    where: Requirement | Iterable[Requirement] | None = None,
    max_order: int | None = None,
    symmetry: bool = True,
    field: int | None = None,
) -> Plan:
    family = MatrixFamily.of(n, kind, entries, diagonal, field)
    required = checked_where(where, family)
    order = family.n if max_order is None else min(family.n, whole("max_order", max_order, 1))
    if "relabelling" not in family.symmetries:
        warnings.warn(
            f"the entries are those above the diagonal; below it, {kind} matrices also have their negatives",
            InputWarning,
            stacklevel=3,
        )
    return Plan.of(family, required, order, symmetry)


def count(plan: Plan, jobs: int | None, deadline: Deadline, options: RunOptions) -> Census:
    workers = worker_count(jobs)
    if is_tiny(plan) and options == RunOptions():
        return reference_census(plan, deadline)
    from exactpma.census.run import fibre_census

    return fibre_census(plan, workers, deadline, options)
