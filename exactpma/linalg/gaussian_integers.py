"""Determinants of matrices of Gaussian rationals, through Gaussian integers."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from flint import fmpz, fmpz_mat, nmod_mat

from exactpma.linalg.determinants import clear_denominators
from exactpma.runtime.budget import poll

_MODULAR_FROM = 10


class GaussianForm(NamedTuple):
    """Row k of the matrix is (real[k] + i·imag[k]) / scales[k]."""

    real: list[list[int]]
    imag: list[list[int]]
    scales: list[int]


def gaussian_form(rows: Sequence[Sequence[Any]]) -> GaussianForm:
    n = len(rows)
    both, scales = clear_denominators([[x.real for x in row] + [x.imag for x in row] for row in rows])
    return GaussianForm([row[:n] for row in both], [row[n:] for row in both], scales)


def doubled(rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """Each entry a + ib as the real block [[a, -b], [b, a]], which adds and multiplies as it does."""
    real = []
    for row in rows:
        real += [[y for x in row for y in (x.real, -x.imag)], [y for x in row for y in (x.imag, x.real)]]
    return real


def gaussian_minor(form: GaussianForm, subset: Sequence[int]) -> tuple[Fraction, Fraction]:
    """The real and imaginary parts of a principal minor."""
    real, imag = ([[part[i][j] for j in subset] for i in subset] for part in form[:2])
    x, y = _by_primes(real, imag) if len(subset) >= _MODULAR_FROM else _by_bareiss(real, imag)
    scale = math.prod([form.scales[i] for i in subset])
    return Fraction(x, scale), Fraction(y, scale)


def _by_bareiss(real: list[list[int]], imag: list[list[int]]) -> tuple[int, int]:
    """Each entry stays a minor, so that dividing by the previous pivot is exact."""
    rest = [list(zip(*pair, strict=True)) for pair in zip(real, imag, strict=True)]
    u, v, sign = 1, 0, 1
    while rest:
        place = next((i for i, row in enumerate(rest) if row[0] != (0, 0)), None)
        if place is None:
            return 0, 0
        (p, q), *top = rest.pop(place)
        sign, norm = -sign if place % 2 else sign, u * u + v * v
        for k, ((f, g), *row) in enumerate(rest):
            rest[k] = []
            for (a, b), (c, d) in zip(row, top, strict=True):
                x, y = p * a - q * b - f * c + g * d, p * b + q * a - f * d - g * c
                rest[k].append(((x * u + y * v) // norm, (y * u - x * v) // norm))
        u, v = p, q
    return sign * u, sign * v


def _by_primes(real: list[list[int]], imag: list[list[int]]) -> tuple[int, int]:
    """Modulo a prime with r² = -1, the images x ± ry of the determinant give both its parts."""
    squares = (sum(x * x for x in a + b) for a, b in zip(real, imag, strict=True))
    bound = math.isqrt(math.prod(squares)) + 1  # Hadamard's
    parts = fmpz_mat(real), fmpz_mat(imag)
    x, y, modulus, prime = 0, 0, 1, (1 << 62) + 1
    while modulus <= 2 * bound:
        poll()
        prime, r = _prime_below(prime)
        a, b = nmod_mat(parts[0], prime), nmod_mat(parts[1], prime) * r
        plus, minus = int((a + b).det()), int((a - b).det())
        x += modulus * ((plus + minus - 2 * x) * pow(2 * modulus, -1, prime) % prime)
        y += modulus * ((plus - minus - 2 * r * y) * pow(2 * r * modulus, -1, prime) % prime)
        modulus *= prime
    return x - modulus * (2 * x > modulus), y - modulus * (2 * y > modulus)


@cache
def _prime_below(start: int) -> tuple[int, int]:
    """The next prime of the form 4k + 1, and a root of -1 there."""
    prime = next(p for p in map(fmpz, range(start - 4, 0, -4)) if p.is_prime())
    return int(prime), int((prime - 1).sqrtmod(prime))
