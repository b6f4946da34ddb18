"""Exact eigenvalues, as the roots of the factors of the characteristic polynomial, and majorisation."""

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any

from flint import acb, acb_poly, ctx, fmpq_poly

from exactpma.linalg.determinants import Rows, doubled
from exactpma.linalg.expansion import characteristic_coefficients
from exactpma.numbers.algebraic import nonreal_roots, real_roots
from exactpma.numbers.complexes import complex_number, is_real
from exactpma.numbers.conversion import to_number
from exactpma.numbers.rationals import flint_matrix, from_flint, to_flint
from exactpma.numbers.reals import ball
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError


def rational_charpoly(rows: Rows) -> tuple[Fraction, ...]:
    """The coefficients of det(xI - A), from the highest power."""
    return tuple(map(from_flint, reversed(flint_matrix(rows).charpoly().coeffs())))


def rational_eigenvalues(rows: Rows) -> tuple[Any, ...]:
    """Of a rational matrix, with multiplicity, by real part and then by imaginary part."""
    return _roots(rational_charpoly(rows))


@lru_cache(maxsize=1_024)  # many matrices share a polynomial
def _roots(coefficients: tuple[Fraction, ...]) -> tuple[Any, ...]:
    polynomial = fmpq_poly([to_flint(c) for c in reversed(coefficients)])
    roots = [root for root, multiplicity in real_roots(polynomial) for _ in range(multiplicity)]
    if len(roots) < polynomial.degree():
        for real, imag, multiplicity in nonreal_roots(polynomial):
            roots += [complex_number(real, -imag), complex_number(real, imag)] * multiplicity
        roots.sort(key=lambda root: (root.real, root.imag))
    return tuple(roots)


def gaussian_eigenvalues(rows: Rows) -> tuple[Any, ...]:
    """The same for Gaussian rational entries. The doubled matrix has these and their conjugates."""
    coefficients = characteristic_coefficients(rows)
    if not any(c.imag for c in coefficients):
        return _roots(tuple(map(Fraction, coefficients)))
    candidates = Counter(rational_eigenvalues(doubled(rows)))
    bits = 64
    while True:
        # A derivative that a ball shows not to vanish bounds a multiplicity. The true ones add up to n.
        poll()
        with ctx.workprec(bits := 2 * bits):
            polynomial = acb_poly([acb(ball(c.real), ball(c.imag)) for c in reversed(coefficients)])
            roots = [z for z in candidates for _ in range(_most_multiplicity(polynomial, z))]
        if len(roots) == len(rows):
            return tuple(roots)


def _most_multiplicity(polynomial: acb_poly, root: Any) -> int:
    near, multiplicity = acb(ball(root.real), ball(root.imag)), 0
    while polynomial(near).contains(acb(0)):
        polynomial, multiplicity = polynomial.derivative(), multiplicity + 1
    return multiplicity


def positive_roots(coefficients: Sequence[Any]) -> Any:
    """How many roots of a monic polynomial are positive, given that all are real: Descartes' rule of signs.

    The coefficients may be the unknowns of a traced claim, so no comparison is asked for its truth.

    >>> positive_roots([1, -1, -2, 0])  # x(x - 2)(x + 1)
    1
    """
    changes, last_sign = 0, 1
    for coefficient in coefficients[1:]:
        is_change = last_sign * coefficient < 0
        changes += is_change
        last_sign *= 1 - 2 * is_change
    return changes


def negative_roots(coefficients: Sequence[Any]) -> Any:
    return positive_roots([-c if k % 2 else c for k, c in enumerate(coefficients)])


def majorises(x: Iterable[NumberLike], y: Iterable[NumberLike]) -> bool:
    """Whether x and y have equal sums, and for each k the largest k of x sum to at least the largest k of y.

    Parameters
    ----------
    x, y
        Real numbers, in any order.

    Returns
    -------
    bool

    Raises
    ------
    InputError
        If the two differ in length, or hold a number that is not real.

    Examples
    --------
    >>> from exactpma import Kernel
    >>> majorises(Kernel([[1, 1], [1, 2]]).eigenvalues(), [1, 2]), majorises([2, 2], [1, 3])
    (True, False)
    """
    first, second = list(map(to_number, x)), list(map(to_number, y))
    if not all(map(is_real, first + second)):
        raise InputError("majorises is given a complex number; give real parts or absolute values")
    return all(majorisation(sorted(first), sorted(second)))


def majorisation(x: Sequence[Any], y: Sequence[Any]) -> list[Any]:
    """The comparisons that make up `majorises`, for two ascending lists."""
    if len(x) != len(y):
        raise InputError(f"majorises is given {len(x)} and {len(y)} numbers; pad the shorter list with zeros")
    x_sums, y_sums = (list(accumulate(reversed(side))) for side in (x, y))
    return [*map(operator.ge, x_sums[:-1], y_sums[:-1]), *map(operator.eq, x_sums[-1:], y_sums[-1:])]
