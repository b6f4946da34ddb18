"""Kernels that are inadmissible only because their entries were rounded, and what mends them."""

import math
from collections.abc import Callable
from fractions import Fraction

from exactpma.linalg.contraction import is_contraction
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.numbers.aliases import MatrixLike, NumberLike
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.pma.admissibility import check_admissible
from exactpma.pma.hermitian import has_real_form, real_form
from exactpma.runtime.errors import InputError, quoted

_FEWEST_DIGITS, _MOST_DIGITS = 3, 13  # with fewer the entries are as meant; beyond, floats' own errors count
_MOST_SHRINK = Fraction(1, 100)
_SWEPT_ITEMS = 12


def shrink(kernel: MatrixLike, amount: NumberLike) -> Kernel:
    """(1 - 2ε) K + ε I: the DPP in which each item is then put in or taken out with chance ε.

    A tiny ε mends a projection, or any kernel on the boundary, that rounding has pushed outside.

    Parameters
    ----------
    kernel
        A marginal kernel.
    amount
        ε, from 0 to 1/2.

    Returns
    -------
    Kernel

    Examples
    --------
    >>> shrink([[1, 0], [0, 0]], "0.01")
    Kernel([["99/100", 0], [0, "1/100"]])
    """
    K, chance = as_kernel(kernel), to_fraction(amount)
    if not 0 <= chance <= Fraction(1, 2):
        raise InputError(
            f"the amount to shrink by is {quoted(amount)}; give a number from 0 to 1/2, like 1e-9"
        )
    return (1 - 2 * chance) * K + chance * Kernel.identity(K.n)


def rounding_mend(given: Kernel, marginal: Callable[[Kernel], Kernel] = as_kernel) -> str | None:
    """For an inadmissible matrix of long decimals: the option, if any, that was found to make it admissible.

    It moves the entries no further than rounding can. `marginal` turns the matrix as given into K.
    """
    given = real_form(given) if has_real_form(given) else given
    if (error := _rounding_error(given)) is None:
        return None
    for limit in (10**k for k in range(1, 5) if error * 100**k <= 10):
        nearest = ([x.limit_denominator(limit) for x in row] for row in given.rational_rows())
        rows = []
        for new, old in zip(nearest, given.rows, strict=True):
            if any(abs(a - b) > error for a, b in zip(new, old, strict=True)):
                break
            rows.append(new)
        else:
            if _is_admissible(marginal(Kernel(rows))):
                return f"rounding is the cause, and --max-denominator {limit} mends it"
    K, most = marginal(given), min(_MOST_SHRINK, 10 * given.n * error)
    amount = min(_needed(K), Fraction(10) ** math.floor(math.log10(most)))
    if _is_admissible(shrink(K, amount)):
        spelled = f"1e-{len(format_rational(amount.denominator)) - 1}"
        return f"rounding can be the cause, and --shrink {spelled} mends it (dpp.shrink in Python)"
    return None


def _rounding_error(matrix: Kernel) -> Fraction | None:
    """One unit in the last significant place of the largest entry; None unless all are decimals."""
    if not matrix.is_rational:
        return None
    digits, entries = 0, {abs(x) for row in matrix.rational_rows() for x in row if x}
    for x in entries:
        scale = 10 ** x.denominator.bit_length()
        if scale % x.denominator:
            return None
        digits = max(digits, len(format_rational(x.numerator * (scale // x.denominator)).rstrip("0")))
    if digits < _FEWEST_DIGITS:
        return None
    return Fraction(10) ** (len(format_rational(int(max(entries))).lstrip("0")) - min(digits, _MOST_DIGITS))


def _needed(K: Kernel) -> Fraction:
    """A power of ten that takes ‖2K - I‖ far enough below 1 for floats to propose the proof."""
    import numpy as np

    try:
        excess = float(np.linalg.norm(2 * K.to_numpy(float) - np.eye(K.n), 2)) - 1
    except (OverflowError, np.linalg.LinAlgError):
        return Fraction(1)
    return Fraction(10) ** math.ceil(math.log10(max(excess, 0) + 2e-13 * K.n))


def _is_admissible(K: Kernel) -> bool:
    return is_contraction(K) or (K.n <= _SWEPT_ITEMS and check_admissible(K).holds is True)
