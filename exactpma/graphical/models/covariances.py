"""One covariance matrix: the checks on it, its inverse, and independence from its minors.

The matrix may be singular, or hold square roots.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any, cast

from flint import fmpq, fmpz, fmpz_mat

from exactpma.graphical.models.answers import Independence, Relation
from exactpma.graphical.models.irrationals import RootLogs
from exactpma.graphical.models.variables import variables_text
from exactpma.linalg.definiteness import proves_definite, rank_or_witness, scaled_floats
from exactpma.linalg.domains import RATIONALS, SQUARE_ROOTS
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import integer_lists
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import Number, format_number, sign
from exactpma.numbers.logarithms import LogSum
from exactpma.numbers.rationals import from_flint
from exactpma.numbers.reals import INFINITY, Real, approximately
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.libraries import np
from exactpma.runtime.limits import MAX_ITEMS

_LARGE_ARRAY = 20


class Covariance:
    """The rational matrix `entries / denominator`. `regular` says that it is known to be invertible.

    Quotients stay in FLINT's type, which is quicker to compare; `from_quotient` converts them.
    """

    def __init__(
        self,
        entries: Sequence[Sequence[Any]],
        denominator: int = 1,
        *,
        regular: bool = False,
        means: tuple[Fraction, ...] | None = None,
    ) -> None:
        self.entries, self.denominator, self.regular, self.means = entries, denominator, regular, means
        self._whole_rows: dict[int, tuple[list[Any], Any]] = {}

    @cached_property
    def constants(self) -> Subset:
        return () if self.regular else tuple(i for i, row in enumerate(self.entries) if not row[i])

    @cached_property
    def scaled_floats(self) -> "np.ndarray":
        return cast("np.ndarray", scaled_floats(self.entries, self.denominator))

    def whole_row(self, i: int) -> tuple[list[Any], Any]:
        """Row i of the covariance times a positive integer that makes it whole, and that integer."""
        if i not in self._whole_rows:
            row = self.entries[i]
            if set(map(type, row)) == {int}:
                return self._whole_rows.setdefault(i, (list(row), self.denominator))
            bottoms = {bottom: fmpz(bottom) for bottom in {entry.denominator for entry in row}}
            scale = fmpz(1)
            for bottom in bottoms.values():
                scale = scale.lcm(bottom) if scale % bottom else scale
            whole = [scale // bottoms[entry.denominator] * entry.numerator for entry in row]
            self._whole_rows[i] = whole, scale * self.denominator
        return self._whole_rows[i]

    def minor(self, rows: Subset, columns: Subset | None = None) -> Any:
        """A minor of the whole rows: that of the covariance, times the scales of these rows."""
        columns = rows if columns is None else columns
        entries = [row[j] for row, _ in map(self.whole_row, rows) for j in columns]
        return fmpz_mat(len(rows), len(rows), entries).det()

    def quotient(self, top: Any, bottom: Any = 1) -> Any:
        return fmpq(top, bottom)

    def basis(self, variables: Iterable[int], start: Subset = ()) -> Subset:
        """Those variables that `start` and the earlier ones do not determine."""
        wanted = tuple(variables)
        if self.regular or self.minor(start + wanted):
            return wanted
        kept: Subset = ()
        for variable in wanted:
            if self.minor((*start, *kept, variable)):
                kept += (variable,)
        return kept

    def covariance_given(self, i: int, j: int, given: Subset) -> Any:
        basis = self.basis(given)
        cross = self.minor((*basis, i), (*basis, j))
        return self.quotient(cross, self.minor(basis) * self.whole_row(i)[1] if cross else 1)

    def rho_squared(self, i: int, j: int, given: Subset) -> Any:
        """The squared partial correlation; None when `given` determines i or j."""
        basis = self.basis(given)
        with_i, with_j = (*basis, i), (*basis, j)
        cross = self.minor(with_i, with_j)
        if not cross:
            return self.quotient(0) if self.regular or (self.minor(with_i) and self.minor(with_j)) else None
        # By symmetry, the minor with i and j exchanged differs only in the scale of its last row.
        (_, scale_i), (_, scale_j) = self.whole_row(i), self.whole_row(j)
        mirror = cross if scale_i == scale_j else cross * scale_j // scale_i
        return self.quotient(cross * mirror, self.minor(with_i) * self.minor(with_j))

    def relation(self, variable: int, basis: Subset, names: tuple[str, ...]) -> Relation:
        """The variable as a linear function of the basis, which determines it, by Cramer's rule."""
        whole, means = self.minor(basis), self.means
        parts = ((a, self.minor(basis, tuple(variable if b == a else b for b in basis))) for a in basis)
        terms = tuple((a, from_quotient(self.quotient(part, whole))) for a, part in parts if part)
        constant = None if means is None else means[variable] - sum(x * means[a] for a, x in terms)
        return Relation(variable, terms, constant, names)

    def determined(self, variables: Subset, basis: Subset) -> int | None:
        return None if self.regular else next((i for i in variables if not self.minor((*basis, i))), None)

    def independent(self, left: Subset, right: Subset, given: Subset) -> bool | None:
        basis = self.basis(given)
        if self.determined(left + right, basis) is not None:
            return None
        return not any(self.minor((*basis, i), (*basis, j)) for i in left for j in right)

    def test(self, left: Subset, right: Subset, given: Subset, names: tuple[str, ...]) -> Independence:
        question, basis = (left, right, given, names), self.basis(given)
        if (fixed := self.determined(left + right, basis)) is not None:
            relation = self.relation(fixed, basis, names)
            reason = f"{relation}, so {names[fixed]} has no variance left"
            return Independence(*question, "undefined", reason, None, relation=relation)
        single = len(left) == len(right) == 1
        correlation: tuple[Number | None, int | None]
        crosses = ((i, j, self.minor((*basis, i), (*basis, j))) for i in left for j in right)
        i, j, cross = next((found for found in crosses if found[2]), (0, 0, 0))
        if not cross:
            reason = f"{'the' if single else 'every'} conditional covariance is exactly 0"
            correlation = (Fraction(0), 0) if single else (None, None)
            return Independence(*question, "independent", reason, LogSum({}), *correlation)

        first, second = self.basis(left, basis), self.basis(right, basis)
        joint = self.minor(basis + first + second) * self.minor(basis)
        unexplained = from_quotient(
            self.quotient(joint, self.minor(basis + first) * self.minor(basis + second))
        )
        correlation = (1 - unexplained, sign(cross)) if single else (None, None)
        if unexplained:
            reason = f"the conditional covariance of {names[i]} and {names[j]} is "
            reason += "positive" if cross > 0 else "negative"
            return Independence(*question, "dependent", reason, gaussian_cmi(1 - unexplained), *correlation)
        free = self.basis(second, basis + first)
        relation = self.relation(next(k for k in second if k not in free), basis + first + free, names)
        rho_squared, direction = correlation
        return Independence(*question, "dependent", str(relation), INFINITY, rho_squared, direction, relation)


class RootCovariance(Covariance):
    """Its entries, minors and quotients are sums of square roots."""

    def whole_row(self, i: int) -> tuple[list[Any], Any]:
        return list(self.entries[i]), 1

    def minor(self, rows: Subset, columns: Subset | None = None) -> Any:
        return SQUARE_ROOTS.det([[self.entries[i][j] for j in columns or rows] for i in rows])

    def quotient(self, top: Any, bottom: Any = 1) -> Any:
        return top * (Fraction(1) / bottom)


def from_quotient(quotient: Any) -> Number:
    return quotient if isinstance(quotient, Fraction | Surd) else from_flint(quotient)


def gaussian_cmi(rho_squared: Number | fmpq) -> Real:
    """The mutual information -½ log(1 - rho²) of two Gaussian variables."""
    if isinstance(rho_squared, Surd):
        return RootLogs({1 - rho_squared: Fraction(-1, 2)})
    top, bottom = int(rho_squared.numerator), int(rho_squared.denominator)
    if top == bottom:
        return INFINITY
    return LogSum({bottom - top: -1, bottom: 1} if top else {}, 2)


def quickest_rows(kernel: Kernel) -> Sequence[Sequence[Any]]:
    """The entries, as Python's integers if the kernel was made from such."""
    rows, scales = kernel.__dict__.get("_integer_form", ((), ()))
    return rows if set(scales) == {1} else kernel.rows


def definite_integer_array(matrix: Any) -> Covariance | None:
    """A large NumPy array of integers that floats prove to be a regular covariance; else None.

    It needs no `Kernel`, whose fractions take as long to make as a fifth of a search for its graph.
    """
    rows = integer_lists(matrix)
    if rows is matrix or not _LARGE_ARRAY <= len(rows) == len(rows[0]) <= MAX_ITEMS:
        return None
    law = Covariance(rows, regular=True)
    return law if (matrix == matrix.T).all() and proves_definite(law.scaled_floats) else None


def symmetric_kernel(matrix: MatrixLike, names: Iterable[object] | None, what: str) -> Kernel:
    kernel = matrix if isinstance(matrix, Kernel) and names is None else Kernel(matrix, names)
    kernel.require("real numbers", RATIONALS, SQUARE_ROOTS)
    if not (rows := quickest_rows(kernel)):
        raise InputError(f"the matrix is empty; {what} needs at least one variable")
    if list(map(tuple, rows)) != list(zip(*rows, strict=True)):
        i, j = next((i, j) for i, j in combinations(range(kernel.n), 2) if rows[i][j] != rows[j][i])
        above, below = _entry_text(rows[i][j], 20), _entry_text(rows[j][i], 20)
        raise InputError(
            f"row {i + 1}, column {j + 1} is {above}, but row {j + 1}, column {i + 1} is "
            f"{below}; {what} is symmetric, so average the matrix with its transpose"
        )
    return kernel


def semidefinite_rank(kernel: Kernel, what: str) -> int:
    rank, subset = rank_or_witness(quickest_rows(kernel))
    if subset is not None:
        where = variables_text(subset, kernel.names)
        where = quoted(where) if len(subset) == 1 else where
        raise InputError(
            f"the matrix is not positive semidefinite: its principal minor on {where} is "
            f"{_entry_text(kernel.minor(subset))}, so it is not {what}; correct the entries, or give more "
            "digits if they were rounded"
        )
    return rank


def symmetric_inverse(kernel: Kernel) -> Kernel:
    """Converting long entries is much of the cost, so only one triangle is."""
    if not kernel.is_rational:
        return kernel.inverse()
    lower = [list(map(from_flint, row[: i + 1])) for i, row in enumerate(kernel.to_flint().inv().tolist())]
    rows = [row + [below[i] for below in lower[i + 1 :]] for i, row in enumerate(lower)]
    return Kernel(rows, kernel.names)


def conditional_from_precision(precision: Kernel, wanted: Subset, given: Subset) -> list[list[Fraction]]:
    """The covariance of `wanted` given `given`: columns of the inverse of what is left without `given`."""
    (rows, scales), rest = precision._integer_form, sorted(set(range(precision.n)).difference(given))
    block = fmpz_mat([[rows[i][j] for j in rest] for i in rest])
    columns = block.solve(fmpz_mat([[scales[i] * (i == j) for j in wanted] for i in rest]))
    return [[from_flint(columns[rest.index(i), k]) for k in range(len(wanted))] for i in wanted]


def _entry_text(value: Number, digits: int = 10) -> str:
    return text if len(text := format_number(value)) <= 24 else approximately(value, digits)
