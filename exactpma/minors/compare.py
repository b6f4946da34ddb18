"""Compare all the principal minors of a matrix with another's, or with a list."""

from collections.abc import Callable

from exactpma.linalg.determinants import clear_denominators
from exactpma.linalg.kernel import Kernel, rational_twin
from exactpma.linalg.subsets import Subset, subset_of
from exactpma.minors.engine import integer_family, may_compile, principal_minors, worth_compiling
from exactpma.minors.family import minors_family
from exactpma.minors.listing import MaskOrderMinors
from exactpma.minors.reference import first_subset, paced
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError


def first_difference(
    a: Kernel, b: Kernel | Minors, *, jobs: int | None = None, timeout: float | None = None
) -> Subset | None:
    """A subset on which the minors differ, or None when all agree: all that `b` lists, if it is a table."""
    if a.n != b.n:
        raise InputError(f"the two have {a.n} and {b.n} items; give two of one size")
    a, deadline = rational_twin(a), Deadline(timeout)
    if isinstance(b, Minors):
        return _against_table(a, b, jobs, deadline)
    other = rational_twin(b)
    if may_compile(a) and may_compile(other):
        # One scale for row i of both matrices, so that equal minors are equal integers.
        joined, _ = clear_denominators(
            [x + y for x, y in zip(a.rational_rows(), other.rational_rows(), strict=True)]
        )
        left, right = (
            minors_family([row[: a.n] for row in joined]),
            minors_family([row[a.n :] for row in joined]),
        )
        if worth_compiling(left) and worth_compiling(right):
            from exactpma.minors.packed import first_mask_that_differs

            mask = first_mask_that_differs(left, right, jobs, deadline)
            return None if mask is None else subset_of(mask)
    return first_subset(a.n, lambda subset: a.minor(subset) != other.minor(subset), deadline)


def _against_table(kernel: Kernel, table: Minors, jobs: int | None, deadline: Deadline) -> Subset | None:
    minor: Callable[[Subset], Number] = kernel.minor
    if table.complete and integer_family(kernel):
        own = principal_minors(kernel, jobs=jobs, timeout=deadline.remaining)
        if isinstance(table, MaskOrderMinors) and table.is_spelled_like(own, deadline):
            return None
        minor = own.__getitem__
    listed = paced(table.items(), len(table), deadline)
    return next((subset for subset, value in listed if minor(subset) != value), None)
