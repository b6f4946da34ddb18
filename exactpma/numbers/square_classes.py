"""Positive integers up to square factors, handled without factoring them."""

import math
from collections.abc import Iterable
from fractions import Fraction

from flint import fmpz

_PRIMES = (3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59)


def radicand(square: Fraction) -> int:
    """An integer whose root is a rational multiple of that of |square|."""
    return abs(square.numerator) * square.denominator


def fingerprint(value: int) -> int:
    """A hash that square factors do not change: quadratic characters of the parts prime to small primes."""
    key = 0
    for prime in _PRIMES:
        unit = value
        while not unit % prime:
            unit //= prime
        key = 2 * key + (pow(unit % prime, prime // 2, prime) == 1)
    return key


def independent_radicands(values: Iterable[int]) -> list[int]:
    """Pairwise coprime non-squares, such that each value is a square times a product of some of them.

    No product of them is a square, so their roots can change sign independently of one another.
    """
    classes: dict[int, list[int]] = {}
    for value in set(values):
        alike = classes.setdefault(fingerprint(value), [])
        place = next((k for k, other in enumerate(alike) if fmpz(value * other).is_square()), None)
        if place is None:
            alike.append(value)
        else:
            alike[place] = math.gcd(alike[place], value)  # in the same class, with fewer square factors
    roots = [value for alike in classes.values() for value in alike if not fmpz(value).is_square()]
    return sorted(factor for factor in coprime_base(roots) if not fmpz(factor).is_square())


def coprime_base(values: Iterable[int]) -> list[int]:
    """Pairwise coprime integers, of whose powers each value is a product."""
    base: list[int] = []
    pending = list(values)
    while pending:
        value = pending.pop()
        shared = next((factor for factor in base if math.gcd(factor, value) > 1), None)
        if shared is not None:
            base.remove(shared)
            common = math.gcd(shared, value)
            pending += [common, shared // common, value // common]
        elif value > 1:
            base.append(value)
    return base


def divides_oddly(factor: int, value: int) -> bool:
    """Whether `factor`, one of the independent radicands, is needed to make up the class of `value`."""
    part = 1
    while (common := math.gcd(value, factor)) > 1:
        value //= common
        part *= common
    return part > 1 and not fmpz(part).is_square()
