"""Whole distributions: every point mass, the size of the basket, and the distance between two DPPs."""

import math
from fractions import Fraction
from typing import Any

from exactpma.dpp.features import Features
from exactpma.dpp.probabilities import as_dpp, size_masses
from exactpma.linalg.determinants import clear_denominators
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset, mask_of, mobius_inversion, subset_of
from exactpma.minors.engine import principal_minors
from exactpma.numbers.conversion import Number
from exactpma.pma.equivalence import matched_by_name
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import LimitError
from exactpma.runtime.limits import require_memory
from exactpma.runtime.progress import track

MAX_LISTED_ITEMS = 22


def point_masses(kernel: MatrixLike, *, timeout: float | None = None) -> dict[Subset, Number]:
    """P[Y = J] for all 2^N subsets J, in the order of their bit masks.

    Parameters
    ----------
    kernel
        A marginal kernel K.
    timeout
        Seconds.

    Returns
    -------
    dict from subsets to numbers

    Raises
    ------
    LimitError
        There are more than 22 items.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> point_masses([["1/3"]])
    {(): Fraction(2, 3), (0,): Fraction(1, 3)}
    """
    masses, scale = _scaled_masses(as_kernel(kernel), Deadline(timeout))
    return {subset_of(mask): mass / Fraction(scale) for mask, mass in enumerate(masses)}


def total_variation(first: MatrixLike, second: MatrixLike, *, timeout: float | None = None) -> Number:
    """The largest difference between the probabilities that two DPPs give one event.

    Kernels that list the same names in different orders are matched by name.

    Parameters
    ----------
    first, second
        Marginal kernels on the same items.
    timeout
        Seconds.

    Returns
    -------
    Fraction, or a sum of square roots

    Raises
    ------
    InputError
        The kernels have different items, or more than 22.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> total_variation([["1/2"]], [["1/3"]])
    Fraction(1, 6)
    """
    a, b = as_kernel(first), as_kernel(second)
    deadline = Deadline(timeout)
    a.require_numbers()
    b.require_numbers()
    a, b = matched_by_name(a, b)
    (masses_a, scale_a), (masses_b, scale_b) = _scaled_masses(a, deadline), _scaled_masses(b, deadline)
    total: Number = Fraction(0) + sum(
        abs(x * scale_b - y * scale_a) for x, y in zip(masses_a, masses_b, strict=True)
    )
    return total / Fraction(2 * scale_a * scale_b)


def size_law(kernel: MatrixLike | Features) -> tuple[Number, ...]:
    """P[|Y| = k] for k = 0..N: the coefficients of det(I - K + zK).

    Parameters
    ----------
    kernel
        A marginal kernel K, or `Features`.

    Returns
    -------
    tuple of N + 1 numbers

    Raises
    ------
    InputError
        The matrix is not a square table of numbers.

    Examples
    --------
    >>> [str(p) for p in size_law([["1/2", "1/2"], ["-1/2", "1/2"]])]
    ['1/2', '0', '1/2']
    """
    return tuple(size_masses(as_dpp(kernel)))


def _scaled_masses(kernel: Kernel, deadline: Deadline) -> tuple[list[Any], int]:
    """The point masses by bit mask, times a common denominator, by Möbius inversion of the minors."""
    n = kernel.n
    if n > MAX_LISTED_ITEMS:
        raise LimitError(
            f"{n} items have 2^{n} baskets, past the limit of {MAX_LISTED_ITEMS} items; "
            "use a submatrix, which is the kernel of those items alone"
        )
    scale = math.prod(clear_denominators(kernel.rational_rows())[1]) if kernel.is_rational else 1
    require_memory((300 + scale.bit_length() // 2) << n, "the list of point masses", "use a submatrix")
    masses: list[Any] = [scale] * (1 << n)
    with track("point masses", len(masses), "sets") as advance:
        for subset, minor in principal_minors(kernel, timeout=deadline.remaining).items():
            if isinstance(minor, Fraction) and kernel.is_rational:
                masses[mask_of(subset)] = minor.numerator * (scale // minor.denominator)
            else:
                masses[mask_of(subset)] = minor
            deadline.check()
            advance(1)
    with deadline.polled():
        return mobius_inversion(masses), scale
