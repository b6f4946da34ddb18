"""`census`: check the request, and count by the plain reference or by fibres."""

import os
from collections import Counter
from collections.abc import Iterable

from exactpma.census.family import MatrixFamily
from exactpma.census.plan import Plan, is_tiny
from exactpma.census.result import Census, Twins
from exactpma.census.where import Requirement, checked_where
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import subsets_to_order
from exactpma.numbers.conversion import Number
from exactpma.runtime.arguments import whole
from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.checkpoints import RunOptions
from exactpma.runtime.errors import InputWarning, warn
from exactpma.spaces.entries import Entries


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

    Raises
    ------
    InputError
        For a bad argument, a `where` that has no answer on some matrix, or the checkpoint of another census.
    LimitError
        If the census is past a limit, or would not fit in memory.
    TimeoutError
        When `timeout` runs out.
    RunError
        If a worker or the scheduler dies.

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
        warn(
            f"the entries are those above the diagonal; below it, {kind} matrices also have their negatives",
            InputWarning,
        )
    return Plan.of(family, required, order, symmetry)


def count(plan: Plan, jobs: int | None, deadline: Deadline, options: RunOptions) -> Census:
    """A tiny census is left to the reference, so that it loads no compiled code."""
    workers = worker_count(jobs)
    if is_tiny(plan) and options == RunOptions():
        return reference_census(plan, deadline)
    from exactpma.census.run import fibre_census

    return fibre_census(plan, workers, deadline, options)


def reference_census(plan: Plan, deadline: Deadline | None = None) -> Census:
    """The plain reference: every labelled matrix, one determinant for each subset, and no symmetry."""
    subsets = sorted(subsets_to_order(plan.family.n, plan.max_order), key=len)
    sizes: Counter[tuple[Number, ...]] = Counter()
    examples: dict[tuple[Number, ...], Kernel] = {}
    for kernel in plan.family:
        if deadline:
            deadline.check()
        if plan.accepts(kernel):
            vector = tuple(map(kernel.minor, subsets))
            sizes[vector] += 1
            examples.setdefault(vector, kernel)

    twins = None  # of the highest order at which two vectors first differ
    for order in range(plan.max_order):
        known = sum(len(subset) <= order for subset in subsets)
        first: dict[tuple[Number, ...], Kernel] = {}
        for vector, kernel in examples.items():
            if first.setdefault(vector[:known], kernel) is not kernel:
                twins = Twins.of(first[vector[:known]], kernel)
                break
    return Census(
        plan.family, plan.where.labels, plan.max_order, Counter(sizes.values()), twins, (), sizes.total()
    )
