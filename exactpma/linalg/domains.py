"""Where the entries of a Kernel lie, and the linear algebra there.

An entry brings the domain that its type names in the class attribute `domain`. Among the domains of a
matrix's entries, the one of highest priority converts them all.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq_mat, fmpz_mat

from exactpma.linalg.determinants import clear_denominators, integer_minor
from exactpma.linalg.elimination import Rows, determinant, eliminate
from exactpma.linalg.expansion import permanent
from exactpma.linalg.root_matrices import RootMatrix
from exactpma.numbers.rationals import from_flint, to_flint, to_fraction, whole_fraction
from exactpma.numbers.square_roots import Surd
from exactpma.runtime.errors import InputError


class SingularMatrix(InputError, ZeroDivisionError):
    """A matrix, or a block of one, has no inverse."""

    def __init__(self, message: str = "the matrix is singular, so it has no inverse") -> None:
        super().__init__(message)


class Domain:
    """A field. Only `det`, `inverse`, `rank` and `equal` ever test an entry; the rest is built on them."""

    name = "exact numbers"
    priority = 0
    ordered = True

    def convert(self, value: Any) -> Any:
        """The value as an element, or an InputError."""
        return value if domain_of(value) else to_fraction(value)

    def det(self, rows: Rows) -> Any:
        return self.convert(determinant(rows))

    def inverse(self, rows: Rows) -> Rows:
        """It is the Schur complement of [[A, I], [-I, 0]]."""
        n, zero, one = len(rows), self.convert(0), self.convert(1)
        units = [[one if i == j else zero for j in range(n)] for i in range(n)]
        top = [[*row, *unit] for row, unit in zip(rows, units, strict=True)]
        rank, _, inverse = eliminate(top + [[-x for x in unit] + [zero] * n for unit in units], n)
        if rank < n:
            raise SingularMatrix
        return inverse

    def rank(self, rows: Rows) -> Any:
        return eliminate(rows, len(rows))[0]

    def equal(self, rows: Rows, other_rows: Rows) -> Any:
        """Whether two matrices of one size, as tuples of tuples, are equal."""
        return rows == other_rows

    def raise_unless(self, condition: Any, error: Exception) -> None:
        """A traced domain records instead that the claim raises where the condition fails."""
        if not condition:
            raise error

    def minors(self, rows: Rows) -> Callable[[Sequence[int]], Any]:
        """A function from subsets to principal minors, which may prepare the matrix once for many."""
        return lambda subset: self.det([[rows[i][j] for j in subset] for i in subset])

    def product(self, left: Rows, right: Rows) -> Rows:
        columns = list(zip(*right, strict=True))
        return [[sum(a * b for a, b in zip(row, column, strict=True)) for column in columns] for row in left]

    def schur(self, rows: Rows, size: int) -> Rows:
        """The Schur complement of the leading block, whose size is at least 1."""
        top, bottom = rows[:size], rows[size:]
        solved = self.product(self.inverse([row[:size] for row in top]), [row[size:] for row in top])
        removed = self.product([row[:size] for row in bottom], solved)
        return [
            [a - b for a, b in zip(row[size:], less, strict=True)]
            for row, less in zip(bottom, removed, strict=True)
        ]

    def permanent(self, rows: Rows) -> Any:
        return self.convert(permanent(rows))

    def to_sympy(self, rows: Rows) -> Any:
        import sympy

        return sympy.Matrix([[sympy.sympify(entry) for entry in row] for row in rows])

    def describe(self, entry: Any) -> str:
        """An entry, for a message that says why it is refused."""
        return f"among the {self.name}"

    def __repr__(self) -> str:
        return f"<{self.name}>"


class Rationals(Domain):
    name = "rational numbers"

    def det(self, rows: Rows) -> Fraction:
        return self.minors(rows)(range(len(rows)))

    def minors(self, rows: Rows) -> Callable[[Sequence[int]], Fraction]:
        return scaled_minors(*clear_denominators(rows))

    def inverse(self, rows: Rows) -> Rows:
        try:
            return _fractions(_flint(rows).inv())
        except ZeroDivisionError:
            raise SingularMatrix from None

    def rank(self, rows: Rows) -> int:
        return int(fmpz_mat(clear_denominators(rows)[0]).rank())

    def product(self, left: Rows, right: Rows) -> Rows:
        return _fractions(_flint(left) * _flint(right))

    def schur(self, rows: Rows, size: int) -> Rows:
        if size == len(rows):
            if not self.det(rows):
                raise SingularMatrix
            return []
        head, tail = slice(size), slice(size, None)
        a, b, c, d = (_flint([row[j] for row in rows[i]]) for i in (head, tail) for j in (head, tail))
        try:
            return _fractions(d - c * a.solve(b))
        except ZeroDivisionError:
            raise SingularMatrix from None

    def permanent(self, rows: Rows) -> Fraction:
        integers, scales = clear_denominators(rows)
        return Fraction(permanent(integers), math.prod(scales))


class SquareRoots(Domain):
    name = "square roots"
    priority = 10

    def det(self, rows: Rows) -> Any:
        return self.minors(rows)(range(len(rows)))

    def minors(self, rows: Rows) -> Callable[[Sequence[int]], Any]:
        return RootMatrix(rows).minor

    def describe(self, entry: Any) -> str:
        return str(entry)

    def schur(self, rows: Rows, size: int) -> Rows:
        """Elimination forms no inverse, whose entries would be long sums of roots."""
        rank, _, complement = eliminate(rows, size)
        if rank < size:
            raise SingularMatrix
        return complement


RATIONALS, SQUARE_ROOTS = Rationals(), SquareRoots()
_BELOW = {Fraction: RATIONALS, Surd: SQUARE_ROOTS}  # types that this module imports


def domain_of(value: object) -> Domain | None:
    """The domain that a value brings; None for a value that is yet to be converted, such as a float."""
    domain = _BELOW.get(type(value)) or getattr(type(value), "domain", None)
    return domain if isinstance(domain, Domain) else None


def common_domain(domains: Iterable[Domain]) -> Domain:
    return max(domains, key=lambda domain: domain.priority, default=RATIONALS)


def scaled_minors(integers: Rows, scales: Sequence[int]) -> Callable[[Sequence[int]], Fraction]:
    """The minors of the matrix whose row i is `integers[i]` divided by `scales[i]`."""
    if max(scales, default=1) == 1:
        return lambda subset: whole_fraction(integer_minor(integers, subset))
    return lambda subset: Fraction(integer_minor(integers, subset), math.prod([scales[i] for i in subset]))


def _flint(rows: Rows) -> Any:
    return fmpq_mat([[to_flint(entry) for entry in row] for row in rows])


def _fractions(matrix: Any) -> Rows:
    return [list(map(from_flint, row)) for row in matrix.tolist()]
