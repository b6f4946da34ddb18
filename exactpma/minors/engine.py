"""Choose how to compute principal minors: FLINT for small jobs, the compiled recursion for large ones."""

import sys
from collections import Counter
from collections.abc import Callable, Collection

from exactpma.linalg.determinants import clear_denominators, gaussian_form
from exactpma.linalg.domains import COMPLEXES, PARAMETERS, RATIONALS, are_gaussian
from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel, as_kernel, rational_twin
from exactpma.linalg.subsets import Subset, subset_of
from exactpma.minors.family import MAX_PRIMES, Family, minors_family
from exactpma.minors.listing import MaskOrderMinors
from exactpma.minors.small import LowOrderMinors, SmallMinors, count_to_order
from exactpma.minors.table import (
    MappedMinors,
    Minors,
    SymbolicMinors,
    first_subset,
    paced,
    reference_minors,
    require_table_memory,
    subsets_to_order,
    too_big_mend,
)
from exactpma.numbers.conversion import Number, sign
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, LimitError, option

MAX_SWEEP_ITEMS = 62  # a subset is a bit mask in one machine word
MAX_COUNT_ITEMS = 44  # days of work
MAX_LOW_ORDER_MINORS = 10**9
_PYTHON_BYTES_PER_MINOR = 300
_LEAST_COMPILED = 8


def principal_minors(
    matrix: MatrixLike, max_order: int | None = None, *, jobs: int | None = None, timeout: float | None = None
) -> Minors:
    """Every principal minor of a square matrix, or those of at most `max_order` rows, exactly.

    Parameters
    ----------
    matrix
        Anything that `Kernel` takes.
    max_order
        The most rows of a minor. Such a table is computed as it is read.
    jobs, timeout
        Threads to use, and seconds after which `TimeoutError` is raised.

    Returns
    -------
    Minors
        A mapping from subsets to minors. For a matrix with symbols they are factored SymPy expressions.

    Raises
    ------
    InputError
        If the matrix is not square or not exact; a `LimitError` if the table would not fit in memory.
    TimeoutError
        If `timeout` passes first.

    Examples
    --------
    >>> minors = principal_minors([[2, "1/2"], ["-1/2", 3]])
    >>> minors[(0, 1)]
    Fraction(25, 4)
    >>> minors.signs().tolist()
    [1, 1, 1, 1]
    """
    kernel = as_kernel(matrix)
    small = kernel.n < _LEAST_COMPILED and (max_order is None or max_order >= kernel.n) and timeout is None
    if small and kernel.domain is RATIONALS and type(kernel) is Kernel:  # a subclass may watch `minor`
        return SmallMinors(kernel)
    table = _table(rational_twin(kernel), max_order, jobs, Deadline(timeout))
    return SymbolicMinors(table) if kernel.domain is PARAMETERS else table


def _table(kernel: Kernel, max_order: int | None, jobs: int | None, deadline: Deadline) -> Minors:
    n = kernel.n
    if max_order is not None and max_order < n:
        if max_order < 1:
            raise InputError(f"max_order is {max_order}; give 1 or more")
        if count_to_order(n, max_order) > MAX_LOW_ORDER_MINORS:
            raise LimitError(
                f"{n} items have more than the limit of {MAX_LOW_ORDER_MINORS:,} minors"
                f" up to order {max_order}; lower {option('max_order', ...)}"
            )
        return LowOrderMinors(kernel, max_order)

    require_table_memory(n, 4 << n)
    field = kernel.domain
    if n >= _LEAST_COMPILED and isinstance(field, FiniteField) and field.degree == 1:
        lifted = Kernel(kernel.to_strings(), kernel.names)
        return MappedMinors(_table(lifted, None, jobs, deadline), field.convert)
    if found := integer_family(kernel):
        family, scales = found
        if worth_compiling(family):
            from exactpma.minors.packed import GaussianMinors, PackedMinors

            if not (kernel.is_rational or kernel.is_hermitian):
                require_table_memory(n, 8 * family.most_primes << n)
                return GaussianMinors(family, scales, kernel.names, jobs, deadline)
            return PackedMinors(family, scales, kernel.names, jobs, deadline)
        require_table_memory(n, (_PYTHON_BYTES_PER_MINOR + 4 * family.most_primes) << n)
    require_table_memory(n, _PYTHON_BYTES_PER_MINOR << n)
    return reference_minors(kernel, deadline=deadline)


def first_with_sign(
    matrix: MatrixLike, signs: Collection[int], *, jobs: int | None = None, timeout: float | None = None
) -> Subset | None:
    """The first subset, in mask order, whose minor has one of these signs; None when there is none.

    No table is kept, and the sweep stops at the first witness. The empty minor, 1, counts.

    Parameters
    ----------
    matrix, jobs, timeout
        As for `principal_minors`.
    signs
        Some of -1, 0 and 1. Where the minors have no order, only {0} is allowed.

    Returns
    -------
    tuple of int, or None

    Raises
    ------
    InputError
        If a sign is asked of minors that are not real.
    TimeoutError
        If `timeout` passes first.

    Examples
    --------
    >>> first_with_sign([[1, 2], [2, 4]], {0, -1})
    (0, 1)
    """
    if not set(signs) <= {-1, 0, 1}:
        raise InputError(f"signs is {signs}; choose among -1, 0 and 1")
    kernel, deadline = rational_twin(as_kernel(matrix)), Deadline(timeout)
    if kernel.n > MAX_SWEEP_ITEMS:
        # Mask order exhausts the leading items first, and no machine gets past this many.
        witness = first_with_sign(kernel.submatrix(range(MAX_SWEEP_ITEMS)), signs, jobs=jobs, timeout=timeout)
        if witness is None:
            raise LimitError(f"a sweep covers at most {MAX_SWEEP_ITEMS} items; use a submatrix")
        return witness
    if family := _compiled_family(kernel):
        from exactpma.minors.packed import first_mask_with_sign

        mask = first_mask_with_sign(family, signs, jobs, deadline)
        return None if mask is None else subset_of(mask)
    return first_subset(kernel.n, lambda subset: has_sign(kernel.minor(subset), signs), deadline)


def has_sign(value: Number, signs: Collection[int]) -> bool:
    """Whether a value is zero is a question in every domain; its sign only in an ordered one."""
    return not value if set(signs) == {0} else sign(value) in signs


def count_signs(
    matrix: MatrixLike, max_order: int | None = None, *, jobs: int | None = None, timeout: float | None = None
) -> Counter[int]:
    """How many minors on non-empty subsets have each sign, -1, 0 or 1. No table is kept.

    Parameters
    ----------
    matrix, max_order, jobs, timeout
        As for `principal_minors`. The minors must be real.

    Returns
    -------
    Counter
        The count for each sign.

    Raises
    ------
    InputError
        If the minors are not real; a `LimitError` if there are more than 2^44.
    TimeoutError
        If `timeout` passes first.

    Examples
    --------
    >>> sorted(count_signs([[1, 2], [2, 1]]).items())
    [(-1, 1), (1, 2)]
    """
    kernel, deadline = rational_twin(as_kernel(matrix)), Deadline(timeout)
    if max_order is not None and max_order < kernel.n:
        minors = _table(kernel, max_order, jobs, deadline)
        return Counter(map(sign, paced(minors.values(), len(minors), deadline)))
    if kernel.n > MAX_COUNT_ITEMS:
        raise LimitError(f"2^{kernel.n} minors are past the limit of 2^{MAX_COUNT_ITEMS}; {too_big_mend()}")
    if family := _compiled_family(kernel):
        from exactpma.minors.packed import count_streamed_signs

        return count_streamed_signs(family, jobs, deadline) - Counter([1])  # less the empty minor
    subsets = paced(subsets_to_order(kernel.n, kernel.n), 1 << kernel.n, deadline)
    return Counter(sign(kernel.minor(subset)) for subset in subsets)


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
        left = minors_family([row[: a.n] for row in joined])
        right = minors_family([row[a.n :] for row in joined])
        if worth_compiling(left) and worth_compiling(right):
            from exactpma.minors.packed import first_mask_that_differs

            mask = first_mask_that_differs(left, right, jobs, deadline)
            return None if mask is None else subset_of(mask)
    return first_subset(a.n, lambda subset: a.minor(subset) != other.minor(subset), deadline)


def _against_table(kernel: Kernel, table: Minors, jobs: int | None, deadline: Deadline) -> Subset | None:
    minor: Callable[[Subset], Number] = kernel.minor
    if table.complete and integer_family(kernel):
        computed = principal_minors(kernel, jobs=jobs, timeout=deadline.remaining)
        if isinstance(table, MaskOrderMinors) and table.is_spelled_like(computed, deadline):
            return None
        minor = computed._value
    elif table.complete and kernel.is_rational and kernel.n < _LEAST_COMPILED:
        minor = SmallMinors(kernel)._value
    given = paced(table.items(), len(table), deadline)
    return next((subset for subset, value in given if minor(subset) != value), None)


def _compiled_family(kernel: Kernel) -> Family | None:
    """A family that gives the signs of the minors, which must then be real."""
    found = integer_family(kernel) if kernel.is_rational or kernel.is_hermitian else None
    return found[0] if found and worth_compiling(found[0]) else None


def integer_family(kernel: Kernel) -> tuple[Family, list[int]] | None:
    """The family of a kernel that the compiled path can take, and the factor that cleared each row."""
    if may_compile(kernel):
        rows, scales = kernel._integer_form
        return minors_family(rows), scales
    if _LEAST_COMPILED <= kernel.n <= MAX_SWEEP_ITEMS and is_gaussian_matrix(kernel):
        real, imaginary, scales = gaussian_form(kernel.rows)
        return minors_family(real, imaginary), scales
    return None


def is_gaussian_matrix(kernel: Kernel) -> bool:
    return kernel.domain is COMPLEXES and are_gaussian(kernel.rows)


def may_compile(kernel: Kernel) -> bool:
    return _LEAST_COMPILED <= kernel.n <= MAX_SWEEP_ITEMS and kernel.is_rational


def worth_compiling(family: Family, cost: int = 1) -> bool:
    """Loading Numba takes about as long as FLINT does for 2^16 short minors, and is paid only once.

    `cost` is how many times dearer than a plain minor the reference finds each determinant.
    """
    if family.most_primes > MAX_PRIMES:
        return False
    cost *= 1 if family.imaginary is None else 32
    return "exactpma.minors.packed" in sys.modules or cost * (8 + family.most_primes) << family.n >= 8 << 16
