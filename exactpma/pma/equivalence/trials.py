"""Look for a minor that tells two matrices apart, by random evaluation modulo a prime.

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
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import nmod_mat, nmod_poly

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number, Surd
from exactpma.pma.cuts.residues import SHIFTS, Reduction, Residues, has_residues, real_parts, shifted_exactly
from exactpma.runtime.budget import Deadline


class RandomComparison:
    """Trials on one pair of matrices. `error_bound` bounds the chance that all of them so far missed."""

    def __init__(self, a: Kernel, b: Kernel, generator: random.Random, deadline: Deadline) -> None:
        self._pair, self._generator, self._deadline = (a, b), generator, deadline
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
            self._deadline.check()
            first, second = _determinant(a, items, prime), _determinant(b, items, prime)
            return first is not None and second is not None and bool(first != second)

        return differ

    def _suspect(self) -> Subset | None:
        self._deadline.check()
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


def _determinant(rows: Residues, items: Sequence[int], prime: int) -> Any:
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
