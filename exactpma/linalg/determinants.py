"""Single determinants by elimination: over any field, and more quickly for each common kind of entry."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

from flint import fmpq_mpoly, fmpz, fmpz_mat, nmod_mat

from exactpma.linalg.expansion import laplace_determinant
from exactpma.linalg.gf2 import dot
from exactpma.linalg.subsets import bits, mask_of
from exactpma.numbers.polynomials import Expression, in_common_symbols, lowest_terms, product
from exactpma.runtime.budget import poll

Rows = Sequence[Sequence[Any]]
_MODULAR_FROM = 10  # rows of Gaussian integers, from which primes are quicker than Bareiss's elimination


def gaussian_elimination(rows: Rows, size: int) -> tuple[int, Any, list[list[Any]]]:
    """Clear the first `size` columns, with pivots from the first `size` rows.

    Returns the rank of that block, its determinant and, if that is not zero, its Schur complement.
    """
    rest = [list(row) for row in rows]
    rank, determinant_so_far = 0, Fraction(1)
    for _ in range(size):
        poll()
        index = next((i for i in range(size - rank) if rest[i][0]), None)
        if index is None:
            determinant_so_far, rest = Fraction(0), [row[1:] for row in rest]
            continue
        pivot, *tail = rest.pop(index)
        rank, determinant_so_far = rank + 1, determinant_so_far * (-pivot if index % 2 else pivot)
        if any(row[0] for row in rest):
            inverse = 1 / pivot
            tail = [entry * inverse for entry in tail]
        rest = [
            [a - first * b if b else a for a, b in zip(row, tail, strict=True)] if first else row
            for first, *row in rest
        ]
    return rank, determinant_so_far, rest


def determinant(rows: Rows) -> Any:
    """For the entries of any field. It is the reference for every quicker method."""
    return gaussian_elimination(rows, len(rows))[1]


# Rationals, through integers


def clear_denominators(rows: Sequence[Sequence[Fraction]]) -> tuple[list[list[int]], list[int]]:
    """Integer rows, and the positive factor by which each row was multiplied."""
    integers, scales = [], []
    for row in rows:
        ratios = [entry.as_integer_ratio() for entry in row]
        scales.append(scale := math.lcm(*[bottom for _, bottom in ratios]))
        integers.append([top * (scale // bottom) for top, bottom in ratios])
    return integers, scales


def integer_minor(rows: Sequence[Sequence[int]], subset: Sequence[int]) -> int:
    """Up to four rows, the written-out formula takes less time than handing the entries to FLINT."""
    size = len(subset)
    if size > 4:
        return int(fmpz_mat(size, size, [rows[i][j] for i in subset for j in subset]).det())
    if size < 2:
        return rows[subset[0]][subset[0]] if size else 1
    i, j = subset[0], subset[1]
    a, b = rows[i], rows[j]
    ij = a[i] * b[j] - a[j] * b[i]
    if size == 2:
        return ij
    k = subset[2]
    c, ik, jk = rows[k], a[i] * b[k] - a[k] * b[i], a[j] * b[k] - a[k] * b[j]
    if size == 3:
        return ij * c[k] - ik * c[j] + jk * c[i]
    m = subset[3]
    d = rows[m]
    return (
        ij * (c[k] * d[m] - c[m] * d[k])
        - ik * (c[j] * d[m] - c[m] * d[j])
        + jk * (c[i] * d[m] - c[m] * d[i])
        + (a[i] * b[m] - a[m] * b[i]) * (c[j] * d[k] - c[k] * d[j])
        - (a[j] * b[m] - a[m] * b[j]) * (c[i] * d[k] - c[k] * d[i])
        + (a[k] * b[m] - a[m] * b[k]) * (c[i] * d[j] - c[j] * d[i])
    )


# Gaussian rationals, through Gaussian integers


class GaussianForm(NamedTuple):
    """Row k of the matrix is (real[k] + i·imag[k]) / scales[k]."""

    real: list[list[int]]
    imag: list[list[int]]
    scales: list[int]


def gaussian_form(rows: Rows) -> GaussianForm:
    n = len(rows)
    joined, scales = clear_denominators([[x.real for x in row] + [x.imag for x in row] for row in rows])
    return GaussianForm([row[:n] for row in joined], [row[n:] for row in joined], scales)


def doubled(rows: Rows) -> list[list[Any]]:
    """Each entry a + ib as the real block [[a, -b], [b, a]], which adds and multiplies as it does."""
    real = []
    for row in rows:
        real += [[y for x in row for y in (x.real, -x.imag)], [y for x in row for y in (x.imag, x.real)]]
    return real


def gaussian_minor(form: GaussianForm, subset: Sequence[int]) -> tuple[Fraction, Fraction]:
    """The real and imaginary parts of a principal minor."""
    real, imag = ([[part[i][j] for j in subset] for i in subset] for part in form[:2])
    if len(subset) < _MODULAR_FROM:
        x, y = _by_bareiss(real, imag)
    else:
        squares = (sum(entry * entry for entry in a + b) for a, b in zip(real, imag, strict=True))
        hadamard_bound = math.isqrt(math.prod(squares)) + 1
        x, y = determinant_by_conjugates({0: real, 1: imag}, [-1], hadamard_bound).values()
    scale = math.prod([form.scales[i] for i in subset])
    return Fraction(x, scale), Fraction(y, scale)


def _by_bareiss(real: list[list[int]], imag: list[list[int]]) -> tuple[int, int]:
    """Each entry stays a minor, so that dividing by the previous pivot is exact."""
    rest = [list(zip(*pair, strict=True)) for pair in zip(real, imag, strict=True)]
    u, v, sign = 1, 0, 1
    while rest:
        pivot_row = next((i for i, row in enumerate(rest) if row[0] != (0, 0)), None)
        if pivot_row is None:
            return 0, 0
        (p, q), *top = rest.pop(pivot_row)
        sign, norm = -sign if pivot_row % 2 else sign, u * u + v * v
        for k, ((f, g), *row) in enumerate(rest):
            rest[k] = []
            for (a, b), (c, d) in zip(row, top, strict=True):
                x, y = p * a - q * b - f * c + g * d, p * b + q * a - f * d - g * c
                rest[k].append(((x * u + y * v) // norm, (y * u - x * v) // norm))
        u, v = p, q
    return sign * u, sign * v


# Integers with square roots adjoined, through primes


def determinant_by_conjugates(
    layers: Mapping[int, list[list[int]]], radicands: Sequence[int], bound: int
) -> dict[int, int]:
    """The determinant of Σ layers[mask]·√mask, as the coefficient of each √mask.

    Here √mask is the product of the square roots of the `radicands` in that mask. Modulo primes in which the
    roots exist, we take the determinant under each choice of their signs. A coefficient times its root is a
    signed mean of those conjugates. So if none exceeds `bound`, residues modulo more than twice that fix it.
    """
    roots = list(bits(reduce(or_, layers)))
    products = [mask_of(roots[k] for k in bits(choice)) for choice in range(1 << len(roots))]
    matrices = {mask: fmpz_mat(layer) for mask, layer in layers.items()}
    coefficients, modulus, prime = dict.fromkeys(products, 0), 1, 1 << 62 | 1
    while modulus <= 2 * bound:
        poll()
        prime, images = _splitting_prime_below(prime, tuple(radicands[k] for k in roots))
        image = dict(zip(products, images, strict=True))
        parts = {mask: nmod_mat(matrix, prime) * image[mask] for mask, matrix in matrices.items()}
        conjugates = []
        for flipped in products:
            first, *rest = (-part if dot(mask, flipped) else part for mask, part in parts.items())
            conjugates.append(int(sum(rest, first).det()))
        for mask, total in zip(products, _walsh_hadamard(conjugates), strict=True):
            weight = len(products) * image[mask]
            step = (total - coefficients[mask] * weight) * pow(weight * modulus, -1, prime) % prime
            coefficients[mask] += modulus * step
        modulus *= prime
    return {mask: x - modulus if 2 * x > modulus else x for mask, x in coefficients.items()}


def _walsh_hadamard(values: list[int]) -> list[int]:
    for _ in range(len(values).bit_length() - 1):
        pairs = list(zip(values[::2], values[1::2], strict=True))
        values = [a + b for a, b in pairs] + [a - b for a, b in pairs]
    return values


@lru_cache(maxsize=4096)
def _splitting_prime_below(odd: int, radicands: tuple[int, ...]) -> tuple[int, list[int]]:
    """A prime modulo which each radicand is a non-zero square, and the images of all products of roots."""
    prime = fmpz(odd - 2)
    while not (all((radicand % prime).jacobi(prime) == 1 for radicand in radicands) and prime.is_prime()):
        prime -= 2
    images = [1]
    for radicand in radicands:
        root = (radicand % prime).sqrtmod(prime)
        images += [int(image * root % prime) for image in images]
    return int(prime), images


# Expressions in symbols, through polynomials


def expression_determinant(rows: Rows) -> Expression | Fraction:
    """With each row's denominators cleared, it is a determinant of polynomials."""
    symbols, pairs = in_common_symbols(*(entry for row in rows for entry in row))
    polynomials, scale, n = [], pairs[0][1] ** 0, len(rows)
    for row in (pairs[k : k + n] for k in range(0, n * n, n)):
        common = scale**0
        for _, bottom in row:
            common = product(common, bottom / common.gcd(bottom))
        polynomials.append([product(top, common / bottom) for top, bottom in row])
        scale = product(scale, common)
    return lowest_terms(_polynomial_determinant(polynomials), scale, symbols)


def _polynomial_determinant(rows: list[list[fmpq_mpoly]]) -> fmpq_mpoly:
    """Bareiss's elimination; or Laplace's expansion with many symbols, where that one's products swell."""
    one = rows[0][0] ** 0
    if len(rows) <= 12 and one.context().nvars() > 3:
        return product(laplace_determinant(rows, one, multiply=product), one)
    previous, sign = one, 1
    while rows:
        pivot_row = next((i for i, row in enumerate(rows) if not row[0].is_zero()), None)
        if pivot_row is None:
            return one * 0
        pivot, *top = rows.pop(pivot_row)
        rows = [
            [(product(pivot, a) - product(first, b)) / previous for a, b in zip(row, top, strict=True)]
            for first, *row in rows
        ]
        previous, sign = pivot, -sign if pivot_row % 2 else sign
    return previous * sign
