"""Refuse a kernel that defines no DPP, and say what mends one that rounding alone has spoilt.

The decision itself is that of `pma/admissibility.py`, held here to a cost that a sampler can afford.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import braced
from exactpma.numbers.complexes import is_real
from exactpma.numbers.conversion import Number
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.pma.admissibility import (
    NegativeMass,
    check_admissible,
    describe_mass,
    has_real_form,
    is_contraction,
    real_form,
)
from exactpma.pma.finding import Finding
from exactpma.runtime.arguments import MatrixLike, NumberLike
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, as_typed, quoted
from exactpma.runtime.libraries import np

MAX_SWEPT_ITEMS = 24

_FEWEST_DIGITS, _MOST_DIGITS = 3, 13  # with fewer the entries are as meant; beyond, floats' own errors count
_MOST_SHRINK = Fraction(1, 100)
_MAX_SWEPT_FOR_A_MEND = 12


class InadmissibleKernel(InputError):
    """The kernel gives a negative `probability` to the event that Y holds `present` and none of `absent`.

    Examples
    --------
    >>> from exactpma import dpp
    >>> try:
    ...     dpp.sample([[2]])
    ... except InadmissibleKernel as refusal:
    ...     refusal.absent, refusal.probability
    ((0,), Fraction(-1, 1))
    """

    def __init__(
        self,
        names: Sequence[str],
        present: Subset,
        absent: Subset,
        probability: Number,
        mend: str | None = None,
    ) -> None:
        super().__init__(names, present, absent, probability, mend)
        self.mend = mend
        self._repair = as_typed(command="`exactpma dpp repair`", python="dpp.repair")
        self.names, self.present, self.absent, self.probability = names, present, absent, probability

    def __str__(self) -> str:
        held, missed = braced(self.present, self.names), braced(self.absent, self.names)
        complete = len(self.present) + len(self.absent) == len(self.names)
        event = f"Y = {held}" if complete else f"Y holds {held} and none of {missed}"
        mend = self.mend or f"{self._repair} can mend it"
        if not is_real(self.probability):
            mend = "a complex kernel is usually Hermitian"
        return f"the kernel is not admissible: P[{event}] {describe_mass(self.probability)}; {mend}"


def decide_admissible(kernel: Kernel, *, jobs: int | None, deadline: Deadline) -> Finding[NegativeMass]:
    return check_admissible(kernel, jobs=jobs, timeout=deadline.remaining, max_sweep=MAX_SWEPT_ITEMS)


def require_admissible(kernel: Kernel, *, jobs: int | None, deadline: Deadline) -> Finding[NegativeMass]:
    """The finding, unless it is a "no"."""
    finding = decide_admissible(kernel, jobs=jobs, deadline=deadline)
    if witness := finding.witness:
        subset = witness.subset
        absent = tuple(sorted(set(range(kernel.n)) - set(subset)))
        raise InadmissibleKernel(kernel.names, subset, absent, witness.probability, rounding_mend(kernel))
    return finding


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

    Raises
    ------
    InputError
        The amount is not from 0 to 1/2.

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
    rows = given.rational_rows()
    for limit in (10**k for k in range(1, 5) if error * 100**k <= 10):
        if any(abs(x.limit_denominator(limit) - x) > error for row in rows for x in row):
            continue
        if _is_admissible(marginal(Kernel([[x.limit_denominator(limit) for x in row] for row in rows]))):
            python = f"limit_denominator({limit}) on each entry"
            mend = as_typed(command=f"--max-denominator {limit}", python=python)
            return f"rounding is the cause, and {mend} mends it"
    K, most = marginal(given), min(_MOST_SHRINK, 10 * given.n * error)
    amount = min(_shrink_needed(K), Fraction(10) ** math.floor(math.log10(most)))
    if _is_admissible(shrink(K, amount)):
        power = f"1e-{len(format_rational(amount.denominator)) - 1}"
        mend = as_typed(command=f"--shrink {power}", python=f"dpp.shrink(K, {power})")
        return f"rounding can be the cause, and {mend} mends it"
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


def _shrink_needed(K: Kernel) -> Fraction:
    """A power of ten that takes ‖2K - I‖ far enough below 1 for floats to propose the proof."""
    try:
        excess = float(np.linalg.norm(2 * K.to_numpy(float) - np.eye(K.n), 2)) - 1
    except (OverflowError, np.linalg.LinAlgError):
        return Fraction(1)
    return Fraction(10) ** math.ceil(math.log10(max(excess, 0) + 2e-13 * K.n))


def _is_admissible(K: Kernel) -> bool:
    return is_contraction(K) or (K.n <= _MAX_SWEPT_FOR_A_MEND and check_admissible(K).holds is True)
