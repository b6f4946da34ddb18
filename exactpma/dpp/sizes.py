"""Events together with the size of the basket. A k-DPP is a DPP given that its basket has k items."""

import math
from collections.abc import Sequence
from fractions import Fraction

from exactpma.linalg.domains import SingularMatrix
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number
from exactpma.numbers.rationals import from_flint
from exactpma.runtime.budget import poll

_LEAST_ACCEPTANCE = 0.002


def count_masses(block: Kernel, fixed: int) -> list[Number]:
    """From the block of an event, whose first `fixed` items are decided: its determinant, split by how many
    of the other items the basket holds."""
    law: list[Number] = []
    for moment in reversed(bordered_sums(block, fixed)):  # binomial moments; Horner's rule in z - 1
        law = [low - high for low, high in zip([moment, *law], [*law, Fraction(0)], strict=True)]
    return law


def bordered_sums(block: Kernel, fixed: int) -> list[Number]:
    """For each r, the sum of the minors on the first `fixed` items and r others."""
    if not fixed:
        return _minor_sums(block)
    try:
        return [block.minor(range(fixed)) * total for total in _minor_sums(block.schur(range(fixed)))]
    except SingularMatrix:
        # Adding t to those diagonal entries gives a polynomial of degree `fixed` in t: extrapolate it to 0.
        unit = Kernel([[int(i == j < fixed) for j in range(block.n)] for i in range(block.n)])
        shifted = ((t, block + t * unit) for t in range(1, 2 * fixed + 2))
        points = [(t, matrix) for t, matrix in shifted if matrix.minor(range(fixed))][: fixed + 1]
        sums: list[Number] = [Fraction(0)] * (block.n - fixed + 1)
        for t, matrix in points:
            poll()
            weight = math.prod(Fraction(s, s - t) for s, _ in points if s != t)
            sums = [a + weight * b for a, b in zip(sums, bordered_sums(matrix, fixed), strict=True)]
        return sums


def _minor_sums(kernel: Kernel) -> list[Number]:
    """The sums of the principal minors of each order 0..N."""
    if kernel.is_rational:
        return [from_flint(c) for c in reversed((-kernel.to_flint()).charpoly().coeffs())]
    sums: list[Number] = [Fraction(1)]
    traces, power = [], kernel
    for k in range(1, kernel.n + 1):  # Newton's identities
        traces.append(power.trace())
        power = power @ kernel
        sums.append(sum(((-1) ** i * traces[i] * sums[k - 1 - i] for i in range(k)), Fraction(0)) / k)
    return sums


def tilt(law: Sequence[Number], size: int) -> tuple[Fraction, float] | None:
    """A factor for L that makes this size likely, and about how likely; None if none does.

    Scaling L leaves the law of the baskets of any one size as it is, so floats may choose the factor.
    """
    logs = {k: _log2(chance) for k, chance in enumerate(law) if chance > 0}

    def chance_at(quarters: int) -> float:
        excess = (log - logs[size] + (k - size) * quarters / 4 for k, log in logs.items())
        return 1 / math.fsum(2.0 ** min(x, 500) for x in excess)

    span = 4 * math.ceil(max(logs.values()) - min(logs.values())) + 16
    low, high = -span, span
    while low < high:  # the chance is log-concave in the exponent; it is largest where the mean is `size`
        middle = (low + high) // 2
        weights = {k: log + k * middle / 4 for k, log in logs.items()}
        top = max(weights.values())
        drift = math.fsum((k - size) * 2.0 ** (weight - top) for k, weight in weights.items())
        low, high = (middle + 1, high) if drift < 0 else (low, middle)
    while low and chance_at(low // 2 if low > 0 else -(-low // 2)) > 0.8 * chance_at(low):
        low = low // 2 if low > 0 else -(-low // 2)  # a smaller factor keeps the numbers short
    factor = Fraction(2) ** (low // 4) * Fraction((5, 6, 7, 8)[low % 4], 5)
    return (factor, chance_at(low)) if chance_at(low) > _LEAST_ACCEPTANCE else None


def _log2(chance: Number) -> float:
    if isinstance(chance, Fraction):
        return math.log2(chance.numerator) - math.log2(chance.denominator)
    return math.log2(max(float(chance), 1e-300))
