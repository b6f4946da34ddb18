"""The properties that Brunel's theorems assume or conclude: signed, dense, Condition 3 and identifiable."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import braced, paced
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.cuts import second_matrix, with_blocks
from exactpma.pma.finding import Finding
from exactpma.pma.signed.shape import shape_of
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import BudgetSpent, Deadline, worker_count
from exactpma.runtime.errors import InputError
from exactpma.runtime.libraries import np
from exactpma.runtime.progress import track

# Fewest terms first, and one of each pair of opposites.
COMBINATIONS = sorted((c for c in product((1, -1, 0), repeat=3) if c > (0, 0, 0)), key=lambda c: -c.count(0))
_FILTER_FROM = 8
_SAFE_RANGE = 10**140

_FIXED = (
    "the minors fix the sign of every positive cycle, so they fix the kernel up to D K D and transposition"
)


@dataclass(frozen=True)
class Cancellation:
    """On i < j < k < l, the products round ijkl, ijlk and ikjl, and coefficients that sum them to zero."""

    items: Subset
    products: tuple[Number, ...]
    coefficients: tuple[int, ...]


def check_signed(matrix: MatrixLike) -> Finding[tuple[int, int]]:
    """Whether K[j,i] = ±K[i,j] throughout. The witness is a pair where not.

    Parameters
    ----------
    matrix
        A square matrix over any field.

    Returns
    -------
    Finding

    Raises
    ------
    InputError
        The matrix is not a square table of numbers.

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

    Raises
    ------
    InputError
        The matrix is not a square table of numbers.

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

    Raises
    ------
    InputError
        The matrix is not a square table of numbers.

    References
    ----------
    Brunel, *Learning Signed Determinantal Point Processes through the Principal Minor Assignment
    Problem*, NeurIPS 2018, Condition 3.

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

    Raises
    ------
    InputError
        The matrix is not a square table of numbers.

    References
    ----------
    Chatterjee, Ghosh, Gurjar and Raj, arXiv 2410.01961.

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
        items = braced(shape.graph.vertices(unbalanced[0].edges), kernel.names)
        witness = shape.kernel(signs ^ unbalanced[0].edges & shape.graph.negative)
        return Finding(False, f"transposing the block on {items} alone changes no minor", witness)
    if not unbalanced:
        return Finding(True, _FIXED)
    # Only a cut-transpose can give another, and a balanced block is a switching of all its cut-transposes.
    block = shape.graph.vertices(unbalanced[0].edges)
    try:
        with deadline.polled():
            other = second_matrix(kernel.submatrix(block))
    except BudgetSpent as stop:
        return Finding(None, f"other signs may give the same minors: {stop}", undecided=True)
    if other is None:
        return Finding(True, _FIXED)
    rival = with_blocks(kernel.rows, [(block, other)], kernel.names)
    return Finding(False, "another kernel has the same minors, and a positive cycle of the other sign", rival)


def tour_products(K: Kernel, items: Subset) -> tuple[Number, ...]:
    i, j, k, m = items
    tours = (i, j, k, m), (i, j, m, k), (i, k, j, m)
    return tuple(K[a, b] * K[b, c] * K[c, d] * K[d, a] for a, b, c, d in tours)


def cancellation_on(K: Kernel, items: Subset) -> Cancellation | None:
    x, y, z = products = tour_products(K, items)
    low, middle, high = sorted(map(abs, products))
    if low and low != middle != high != low + middle:
        return None
    return Cancellation(items, products, next(c for c in COMBINATIONS if not x * c[0] + y * c[1] + z * c[2]))


def first_cancellation(K: Kernel, deadline: Deadline, *, filtered: bool = True) -> Cancellation | None:
    """A cancellation in a signed kernel, if there is one. `filtered=False` is the plain reference."""
    candidates: Iterator[Subset] = paced(combinations(range(K.n), 4), math.comb(K.n, 4), deadline)
    if filtered and K.n >= _FILTER_FROM:
        magnitudes = {(i, j): abs(K[i, j]) for i, j in combinations(range(K.n), 2)}
        if zero := next((pair for pair, size in magnitudes.items() if not size), None):
            others = [item for item in range(4) if item not in zero][:2]
            return cancellation_on(K, tuple(sorted([*zero, *others])))
        largest = max(magnitudes.values())
        if all(size * _SAFE_RANGE > largest for size in magnitudes.values()):
            candidates = _suspects(K.n, [float(largest / size) for size in magnitudes.values()], deadline)
    return next(filter(None, (cancellation_on(K, items) for items in candidates)), None)


def _suspects(n: int, reciprocals: list[float], deadline: Deadline) -> Iterator[Subset]:
    """The sets of four items that floats cannot clear, in lexicographic order.

    With x, y, z the products of the magnitudes on the three perfect matchings, the cycle products are
    ±xy, ±xz, ±yz. Dividing by xyz, they cancel when two of 1/x, 1/y, 1/z are equal or sum to the third.
    The reciprocals lie in [1, 10^140] with a relative error below 2^-52, so a product's is below 2^-50,
    nothing overflows, and a sum that is truly zero computes to less than 2^-47 of the largest term.
    """
    first, second = np.triu_indices(n, 1)
    flat = np.array(reciprocals)
    square = np.zeros((n, n))
    square[first, second] = flat
    with track("Condition 3", math.comb(n, 4), "quadruples") as advance:
        for i, j in combinations(range(n - 2), 2):
            start = np.searchsorted(first, j + 1)
            k, m = first[start:], second[start:]
            x, y, z = square[i, j] * flat[start:], square[i][k] * square[j][m], square[i][m] * square[j][k]
            gap, total = abs(x - y), x + y
            nearest = np.minimum(np.minimum(gap, abs(gap - z)), np.minimum(abs(x - z), abs(y - z)))
            for place in np.flatnonzero(np.minimum(nearest, abs(total - z)) <= (total + z) * 2.0**-46):
                deadline.check()
                yield i, j, int(k[place]), int(m[place])
            deadline.check()
            advance(len(k))
