"""Families of 2^n integer determinants, one for each subset, with a proven bound on their size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from operator import mul

from flint import fmpz, fmpz_mat, nmod_mat

UNITS_PER_BIT = 64
_UNITS_PER_PRIME = 30 * UNITS_PER_BIT - 1  # every prime in use exceeds 2^(30 - 1/64)
MAX_PRIMES = 4096

Rows = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Family:
    """For each subset of the last n rows of `matrix`, its principal minor together with all earlier rows.

    Each is also the determinant of an n×n matrix whose row i has a length of at most 2^inside[i] or
    2^outside[i], as i is in the subset or not. By Hadamard's inequality the product of those bounds it.
    Logarithms are rounded up, to 1/64 of a bit.
    """

    matrix: Rows
    inside: tuple[int, ...]
    outside: tuple[int, ...]
    largest: int
    """A bound on the logarithm of every determinant."""
    imaginary: Rows | None = None
    """If given, the matrix is `matrix` + i·`imaginary`, and each prime puts a root of -1 in the place of i.
    A real determinant comes out as it is."""

    @property
    def n(self) -> int:
        return len(self.inside)

    @property
    def most_primes(self) -> int:
        return primes_for(self.largest)


def primes_for(log_bound: int) -> int:
    """How many primes have a product above four times the bound."""
    return (log_bound + 2 * UNITS_PER_BIT) // _UNITS_PER_PRIME + 1


@cache
def root_of_minus_one(prime: int) -> int:
    return int(fmpz(prime - 1).sqrtmod(prime))


def minors_family(rows: Rows, imaginary: Rows | None = None) -> Family:
    if imaginary is not None:
        lengths = tuple(_log_length([*x, *y]) for x, y in zip(rows, imaginary, strict=True))
        return Family(rows, lengths, (0,) * len(rows), sum(lengths), imaginary)
    lengths = tuple(map(_log_length, rows))
    # A minor of more rows than the rank is zero, so only that many rows count.
    largest = sum(sorted(lengths, reverse=True)[: _rank(rows)])
    return Family(rows, lengths, (0,) * len(rows), largest)


def masses_family(rows: Rows, scales: Sequence[int]) -> Family:
    """The point masses of the kernel rows[i][j] / scales[i], each times the product of the scales.

    P[Y = J] is the determinant with the rows of K inside J and those of I - K outside. By Schur's formula
    that is the minor of [[I - K, I], [-I, -I]] on all the first n rows and on J among the last n.
    """
    n = len(rows)
    identity = [[int(i == j) for j in range(n)] for i in range(n)]
    complement = [[scales[i] * identity[i][j] - rows[i][j] for j in range(n)] for i in range(n)]
    top = [complement[i] + [scales[i] * unit for unit in identity[i]] for i in range(n)]
    bottom = [[-unit for unit in row * 2] for row in identity]
    inside, outside = tuple(map(_log_length, rows)), tuple(map(_log_length, complement))
    return Family(top + bottom, inside, outside, sum(map(max, inside, outside)))


def _rank(rows: Rows) -> int:
    """Full rank modulo any one prime proves full rank, and is much quicker to find."""
    matrix = fmpz_mat(list(rows))
    return len(rows) if nmod_mat(matrix, 2**31 - 1).det() else int(matrix.rank())


def _log_length(row: Sequence[int]) -> int:
    square = sum(map(mul, row, row))
    shift = max(0, square.bit_length() - 32)
    leading = -(-square >> shift)  # rounded up
    power = UNITS_PER_BIT // 2
    return shift * power + int(max(leading, 1) ** power - 1).bit_length()
