"""Where the entries of a Kernel lie, and the linear algebra there.

Each type of exact number has a domain. Finite fields, and the unknowns of a traced claim, name theirs in the
class attribute `domain`. Among the domains of a matrix's entries, that of highest priority converts all.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq_mat, fmpz_mat

from exactpma.linalg.determinants import (
    Rows,
    clear_denominators,
    determinant,
    doubled,
    expression_determinant,
    gaussian_elimination,
    gaussian_form,
    gaussian_minor,
    integer_minor,
)
from exactpma.linalg.expansion import characteristic_coefficients, expanded_determinant, permanent
from exactpma.linalg.root_matrices import RootMatrix
from exactpma.linalg.spectra import gaussian_eigenvalues, rational_charpoly, rational_eigenvalues
from exactpma.numbers.algebraic import Nested, Radical, RealRoot, Surd, real_root
from exactpma.numbers.complexes import Complex, ComplexSurd, complex_number, is_gaussian
from exactpma.numbers.polynomials import Expression
from exactpma.numbers.rationals import flint_matrix, from_flint, to_fraction, whole_fraction
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.libraries import sympy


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
        rank, _, inverse = gaussian_elimination(top + [[-x for x in unit] + [zero] * n for unit in units], n)
        if rank < n:
            raise SingularMatrix
        return inverse

    def rank(self, rows: Rows) -> Any:
        return gaussian_elimination(rows, len(rows))[0]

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

    def charpoly(self, rows: Rows) -> Sequence[Any]:
        return list(map(self.convert, characteristic_coefficients(rows)))

    def eigenvalues(self, rows: Rows) -> Sequence[Any]:
        raise InputError(
            f"eigenvalues need entries that are rational, or complex with rational parts, not {self.name}"
        )

    def root_of_square(self, square: Any) -> Any:
        """The square root of a number that is sure not to be negative, which a trace need not check."""
        return real_root(square, 2)

    def to_sympy(self, rows: Rows) -> Any:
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
            return _fractions(flint_matrix(rows).inv())
        except ZeroDivisionError:
            raise SingularMatrix from None

    def rank(self, rows: Rows) -> int:
        return int(fmpz_mat(clear_denominators(rows)[0]).rank())

    def product(self, left: Rows, right: Rows) -> Rows:
        return _fractions(flint_matrix(left) * flint_matrix(right))

    def schur(self, rows: Rows, size: int) -> Rows:
        if size == len(rows):
            if not self.det(rows):
                raise SingularMatrix
            return []
        head, tail = slice(size), slice(size, None)
        a, b, c, d = (flint_matrix(row[j] for row in rows[i]) for i in (head, tail) for j in (head, tail))
        try:
            return _fractions(d - c * a.solve(b))
        except ZeroDivisionError:
            raise SingularMatrix from None

    def permanent(self, rows: Rows) -> Fraction:
        integers, scales = clear_denominators(rows)
        return Fraction(permanent(integers), math.prod(scales))

    def charpoly(self, rows: Rows) -> Sequence[Fraction]:
        return rational_charpoly(rows)

    def eigenvalues(self, rows: Rows) -> Sequence[Any]:
        return rational_eigenvalues(rows)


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
        rank, _, complement = gaussian_elimination(rows, size)
        if rank < size:
            raise SingularMatrix
        return complement


class RealAlgebraics(Domain):
    name = "roots other than square roots of rationals"
    priority = 20

    def det(self, rows: Rows) -> Any:
        return self.convert(expanded_determinant(rows))


class Complexes(Domain):
    name = "complex numbers"
    priority = 30
    ordered = False

    def det(self, rows: Rows) -> Any:
        return self.minors(rows)(range(len(rows)))

    def minors(self, rows: Rows) -> Callable[[Sequence[int]], Any]:
        if not are_gaussian(rows):
            return lambda s: self.convert(expanded_determinant([[rows[i][j] for j in s] for i in s]))
        form = gaussian_form(rows)
        return lambda subset: complex_number(*gaussian_minor(form, subset))

    def inverse(self, rows: Rows) -> Rows:
        return _halved(RATIONALS.inverse(doubled(rows))) if are_gaussian(rows) else super().inverse(rows)

    def rank(self, rows: Rows) -> Any:
        return RATIONALS.rank(doubled(rows)) // 2 if are_gaussian(rows) else super().rank(rows)

    def product(self, left: Rows, right: Rows) -> Rows:
        if left and right and right[0] and are_gaussian([*left, *right]):
            return _halved(RATIONALS.product(doubled(left), doubled(right)))
        return super().product(left, right)

    def eigenvalues(self, rows: Rows) -> Sequence[Any]:
        return gaussian_eigenvalues(rows) if are_gaussian(rows) else SQUARE_ROOTS.eigenvalues(rows)

    def describe(self, entry: Any) -> str:
        return f"the complex number {entry}"


class Parameters(Domain):
    name = "expressions in symbols"
    priority = 40
    ordered = False

    def convert(self, value: Any) -> Any:
        if isinstance(value, Expression):
            return value
        if domain_of(value) and not isinstance(value, Fraction):
            raise InputError(f"{quoted(value)} stands beside symbols, where numbers must be rational")
        return to_fraction(value)

    def det(self, rows: Rows) -> Expression | Fraction:
        if any(isinstance(entry, Expression) for row in rows for entry in row):
            return expression_determinant(rows)
        return RATIONALS.det(rows)

    def describe(self, entry: Any) -> str:
        return f"{quoted(entry)}, which holds a symbol"


RATIONALS, SQUARE_ROOTS, COMPLEXES, PARAMETERS = Rationals(), SquareRoots(), Complexes(), Parameters()
_DOMAINS: dict[type, Domain] = {
    Fraction: RATIONALS,
    Surd: SQUARE_ROOTS,
    **dict.fromkeys([Radical, RealRoot, Nested], RealAlgebraics()),
    **dict.fromkeys([Complex, ComplexSurd], COMPLEXES),
    Expression: PARAMETERS,
}


def domain_of(value: object) -> Domain | None:
    """The domain that a value brings; None for a value that is yet to be converted, such as a float."""
    domain = _DOMAINS.get(type(value)) or getattr(type(value), "domain", None)
    return domain if isinstance(domain, Domain) else None


def common_domain(domains: Iterable[Domain]) -> Domain:
    return max(domains, key=lambda domain: domain.priority, default=RATIONALS)


def scaled_minors(integers: Rows, scales: Sequence[int]) -> Callable[[Sequence[int]], Fraction]:
    """The minors of the matrix whose row i is `integers[i]` divided by `scales[i]`."""
    if max(scales, default=1) == 1:
        return lambda subset: whole_fraction(integer_minor(integers, subset))
    return lambda subset: Fraction(integer_minor(integers, subset), math.prod([scales[i] for i in subset]))


def _fractions(matrix: fmpq_mat) -> Rows:
    return [list(map(from_flint, row)) for row in matrix.tolist()]


def are_gaussian(rows: Rows) -> bool:
    return all(is_gaussian(entry) for row in rows for entry in row)


def _halved(rows: Rows) -> Rows:
    """The complex matrix that `doubled` turns into these rows."""
    return [list(map(complex_number, a[::2], b[::2])) for a, b in zip(rows[::2], rows[1::2], strict=True)]
