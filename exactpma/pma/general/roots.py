"""Square roots that stay among the exact numbers: sums of square roots of Gaussian rationals."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, cast

from exactpma.numbers.complexes import Complex, complex_number, complex_sqrt, is_gaussian
from exactpma.numbers.square_classes import divides_oddly, independent_radicands, radicand
from exactpma.numbers.square_roots import Number, Surd, from_unlike_roots, rational_sqrt
from exactpma.runtime.errors import LimitError, quoted


class NoExactRoot(LimitError):
    """The root exists, but only as a nested radical. That refutes nothing."""


def square_root(square: Any) -> Number:
    """One of the two roots; the positive one of a positive number."""
    root = complex_sqrt(square) if is_gaussian(square) else None
    if isinstance(square, Surd) and (size := _real_root(abs(square))):
        root = size if square > 0 else complex_number(Fraction(0), size)
    elif root is None and isinstance(square, Complex):
        size = _real_root(square.real**2 + square.imag**2)
        if real := size and _real_root((size + square.real) / 2):
            root = complex_number(real, square.imag / (2 * real))
    if root is None:
        raise NoExactRoot(
            f"an entry needs the square root of {quoted(square)}, which is no sum of square roots"
        )
    return cast(Number, root)


def _real_root(square: Number, factors: Sequence[int] | None = None) -> Number | None:
    """If a + b·sqrt(r) is (u + v·sqrt(r))², then u² is (a ± n) / 2 with n² = a² - r b². Both lack sqrt(r)."""
    if isinstance(square, Fraction):
        return rational_sqrt(square) if square >= 0 else None
    if not isinstance(square, Surd):
        return None
    factors = list(independent_radicands(map(radicand, square.squares))) if factors is None else factors
    if not factors:
        return None
    odd = from_unlike_roots([s for s in square.squares if divides_oddly(factors[0], radicand(s))])
    even = square - odd
    if not odd:
        return _real_root(square, factors[1:])
    if norm := _real_root(even * even - odd * odd, factors[1:]):
        for half in ((even + norm) / 2, (even - norm) / 2):
            if (u := _real_root(half, factors[1:])) and (root := u + odd / (2 * u)) * root == square:
                return abs(root)
    return None
