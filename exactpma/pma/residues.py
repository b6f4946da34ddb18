"""Matrices plus a random diagonal, modulo a random prime, and the search for a minor in which two differ.

The prime p is 3 modulo 4. Square roots and i go to the field of p² elements, whose element
x + y·sqrt(-1) is kept as (x, y).

For diagonal X, det(A + X) is the sum over subsets S of det(A_S) times the product of the x outside S. So A
and B have the same minors iff det(A + X) = det(B + X) as polynomials, and a least subset of the items on
which the two polynomials differ is one whose own minors differ.

The chance that one trial misses a difference d = det(A_S) - det(B_S) ≠ 0. Write every term of every entry as
±sqrt(u/v), and let h add up 1 + bits(u) + bits(v) over all of them. With V the product of the v, Vd is an
algebraic integer whose conjugates are at most 2^(h+1). The prime p is uniform among the more than 2^54 primes
of 62 bits that are 3 modulo 4, and the signs of the roots are uniform, so the prime ideal above p is too.
Comparing norms, the shares of those ideals that divide Vd add up, over all p, to at most (h + 1)/61; and at
most h/61 primes divide some u or v. Otherwise the polynomials differ modulo the ideal, and a random X is a
root, or makes a real part singular, with chance at most 3n/2^61. In all, less than (h + n)/2^58. The
two parts of a complex entry count as terms. Finite fields, symbols and nested roots have no such residues,
and are shifted as they are: X is then a root with chance at most n/2^32.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpz, fmpz_mod_poly_ctx, fq_default_ctx, nmod_mat, nmod_poly

from exactpma.linalg.domains import common_domain
from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.complexes import Complex
from exactpma.numbers.conversion import Number
from exactpma.numbers.root_terms import coprime_base
from exactpma.runtime.budget import poll

Residues = list[list[tuple[int, int]]]
FieldRows = Sequence[Sequence[Any]]
"""A matrix of our own numbers, or of the elements of one of FLINT's finite fields."""


SHIFTS = 1 << 32
"""Where there are no residues, a diagonal entry is shifted by one of this many values."""


def real_parts(kernels: Sequence[Kernel]) -> Iterator[Number]:
    """Each entry that is not zero; for a complex one, its two parts."""
    for entry in (entry for kernel in kernels for row in kernel for entry in row if entry):
        yield from (entry.real, entry.imag) if isinstance(entry, Complex) else (entry,)


def has_residues(kernels: Sequence[Kernel]) -> bool:
    return all(k.is_rational for k in kernels) or all(
        isinstance(x, Fraction | Surd) for x in real_parts(kernels)
    )


def shifted_exactly(kernels: Sequence[Kernel], generator: random.Random) -> list[Kernel]:
    """A + Y for each A and one random diagonal Y, over their own field or, if that is small, an extension."""
    shift: list[Any] = [generator.randrange(SHIFTS) for _ in range(kernels[0].n)]
    matrices: list[FieldRows] = [kernel.rows for kernel in kernels]
    if isinstance(domain := common_domain(kernel.domain for kernel in kernels), FiniteField):
        field, lift = domain.extension(SHIFTS)
        shift = list(map(field.element, shift))
        matrices = [[list(map(lift, row)) for row in rows] for rows in matrices]
    return [
        Kernel([[x + shift[i] if i == j else x for j, x in enumerate(row)] for i, row in enumerate(rows)])
        for rows in matrices
    ]


class Reduction:
    """Reduces matrices of one size together, with the same roots and the same diagonal for all."""

    def __init__(self, kernels: Sequence[Kernel], generator: random.Random) -> None:
        self._kernels, self._generator = kernels, generator
        roots = {
            abs(square) for part in real_parts(kernels) if isinstance(part, Surd) for square in part.squares
        }
        self._radicands = _factored({root.numerator * root.denominator for root in roots})

    def prime(self) -> int:
        prime = 0
        while not fmpz(prime).is_prime():
            prime = self._generator.randrange(1 << 61, 1 << 62) | 3
        return prime

    def shifted(self, prime: int) -> list[Residues]:
        """Raises ValueError when the prime divides a denominator."""
        roots = self._roots(prime)

        def residue(entry: Any) -> tuple[int, int]:
            if isinstance(entry, Complex):
                (a, b), (c, d) = residue(entry.real), residue(entry.imag)
                return (a - d) % prime, (b + c) % prime
            if not isinstance(entry, Surd):
                return entry.numerator * pow(entry.denominator, -1, prime) % prime, 0
            parts = [0, 0]
            for square in entry.squares:  # sqrt(u/v) = sqrt(uv)/v
                root, imaginary = roots[abs(square.numerator) * square.denominator]
                parts[imaginary] += (root if square > 0 else -root) * pow(square.denominator, -1, prime)
            return parts[0] % prime, parts[1] % prime

        matrices = [[list(map(residue, row)) for row in kernel] for kernel in self._kernels]
        for i in range(self._kernels[0].n):
            shift = self._generator.randrange(prime)
            for rows in matrices:
                rows[i][i] = (rows[i][i][0] + shift, rows[i][i][1])
        return matrices

    def _roots(self, prime: int) -> dict[int, tuple[int, int]]:
        """Each radicand's root as (r, k), meaning r·sqrt(-1)^k. They multiply as the real roots do."""
        chosen = {}
        for factor in sorted({factor for powers in self._radicands.values() for factor in powers}):
            if fmpz(factor).is_square():
                chosen[factor] = int(fmpz(factor).isqrt()), 0
            else:
                root = pow(factor, (prime + 1) // 4, prime) * self._generator.choice((1, -1))
                chosen[factor] = root, int((root * root - factor) % prime != 0)
        roots = {}
        for radicand, powers in self._radicands.items():
            root, quarter_turns = 1, 0
            for factor, exponent in powers.items():
                root = root * pow(chosen[factor][0], exponent, prime) % prime
                quarter_turns += chosen[factor][1] * exponent
            roots[radicand] = (-root if quarter_turns & 2 else root), quarter_turns & 1
        return roots


def shifted_inverses(kernels: Sequence[Kernel], generator: random.Random) -> list[FieldRows] | None:
    """(A + Y)⁻¹ for each A and one random diagonal Y, in some large field. None if one is singular."""
    try:
        if not has_residues(kernels):
            return [kernel.inverse().rows for kernel in shifted_exactly(kernels, generator)]
        reduction = Reduction(kernels, generator)
        prime = reduction.prime()
        matrices = reduction.shifted(prime)
        if all(kernel.is_rational for kernel in kernels):
            return [nmod_mat([[x for x, _ in row] for row in A], prime).inv().tolist() for A in matrices]
        field = fq_default_ctx(modulus=fmpz_mod_poly_ctx(prime)([1, 0, 1]))
        return [_inverse_with_roots(rows, prime, field) for rows in matrices]
    except (ValueError, ZeroDivisionError):
        return None


def _inverse_with_roots(rows: Residues, prime: int, field: fq_default_ctx) -> FieldRows:
    """P + Q·sqrt(-1) multiplies as [[P, Q], [-Q, P]] does."""
    top = [[x for x, _ in row] + [y for _, y in row] for row in rows]
    bottom = [[-y for _, y in row] + [x for x, _ in row] for row in rows]
    n, inverse = len(rows), nmod_mat(top + bottom, prime).inv().tolist()
    return [[field([int(row[j]), int(row[n + j])]) for j in range(n)] for row in inverse[:n]]


def _factored(radicands: set[int]) -> dict[int, Counter[int]]:
    """Each radicand as powers of pairwise coprime integers, whose roots can be chosen independently."""
    pieces = {
        radicand: [(int(piece), power) for piece, power in fmpz(radicand).factor_smooth(15, proved=0)]
        if radicand.bit_length() < 200
        else [(radicand, 1)]
        for radicand in radicands
    }
    base = set(coprime_base(sorted({piece for found in pieces.values() for piece, _ in found})))
    factored: dict[int, Counter[int]] = {radicand: Counter() for radicand in radicands}
    for radicand, found in pieces.items():
        for piece, power in found:
            for factor in [piece] if piece in base else base:
                while piece % factor == 0:
                    piece //= factor
                    factored[radicand][factor] += power
    return factored


class RandomComparison:
    """Trials on one pair of matrices. `error_bound` bounds the chance that all of them so far missed."""

    def __init__(self, a: Kernel, b: Kernel, generator: random.Random) -> None:
        self._pair, self._generator = (a, b), generator
        self._reduction = Reduction((a, b), generator) if has_residues((a, b)) else None
        self._miss = Fraction(a.n, SHIFTS)
        if self._reduction:
            self._miss = min(Fraction(1), Fraction(sum(map(_height, real_parts((a, b)))) + a.n, 1 << 58))
        self.error_bound = Fraction(1)

    def trial(self) -> Subset | None:
        """A subset whose minors differ, confirmed exactly, or None if this trial saw no difference."""
        a, b = self._pair
        while (subset := self._suspect()) is not None:
            if a.minor(subset) != b.minor(subset):
                return subset
        self.error_bound *= self._miss
        return None

    def _random_test(self) -> Callable[[Sequence[int]], bool]:
        """Whether det(A + X) and det(B + X) differ on some items, for one random X."""
        if self._reduction is None:
            one, other = shifted_exactly(self._pair, self._generator)
            return lambda items: one.minor(items) != other.minor(items)
        prime = self._reduction.prime()
        try:
            a, b = self._reduction.shifted(prime)
        except ValueError:  # the prime divides a denominator
            return lambda items: False

        def differ(items: Sequence[int]) -> bool:
            poll()
            first, second = _determinant(a, items, prime), _determinant(b, items, prime)
            return first is not None and second is not None and bool(first != second)

        return differ

    def _suspect(self) -> Subset | None:
        poll()
        differ, kept = self._random_test(), list(range(self._pair[0].n))
        if not differ(kept):
            return None
        stride = len(kept)
        while stride > 1:  # drop long runs of items first, and single ones last
            stride //= 2
            for start in reversed(range(0, len(kept), stride)):
                rest = kept[:start] + kept[start + stride :]
                if rest and differ(rest):
                    kept = rest
        return tuple(kept)


def _height(entry: Number) -> int:
    if isinstance(entry, Surd):
        return sum(1 + s.numerator.bit_length() + s.denominator.bit_length() for s in entry.squares)
    return 1 + 2 * (entry.numerator.bit_length() + entry.denominator.bit_length())


def _determinant(rows: Residues, items: Sequence[int], prime: int) -> nmod_poly | None:
    """det(P + iQ) as a polynomial in i. None if Q ≠ 0 and P is singular, which is rare for a random X."""
    size = len(items)
    real = nmod_mat(size, size, [rows[i][j][0] for i in items for j in items], prime)
    imaginary = [rows[i][j][1] for i in items for j in items]
    scale = real.det()
    if not any(imaginary):
        return nmod_poly([scale], prime)
    if scale == 0:
        return None
    # det(P + tQ) = det(P) det(I + t P⁻¹Q), and the last is a characteristic polynomial, reversed.
    coefficients = (-real.solve(nmod_mat(size, size, imaginary, prime))).charpoly().coeffs()
    return nmod_poly(coefficients[::-1], prime) * scale % nmod_poly([1, 0, 1], prime)
