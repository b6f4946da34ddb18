"""Gaussian models: the ways to make one, and the smallest covariance that answers a question."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations
from typing import TYPE_CHECKING, NamedTuple

from exactpma.graphical.models.answers import Independence, gaussian_null
from exactpma.graphical.models.covariances import (
    Covariance,
    RootCovariance,
    conditional_from_precision,
    definite_integer_array,
    from_quotient,
    quickest_rows,
    semidefinite_rank,
    symmetric_inverse,
    symmetric_kernel,
)
from exactpma.graphical.models.equations import solve_equations
from exactpma.graphical.models.model import OF_DOUBLES, Model, ModelLike, rounding_level
from exactpma.graphical.models.moments import sample_covariance
from exactpma.graphical.models.observations import is_text, is_truth_text, read_columns
from exactpma.graphical.models.variables import Pair, Variables, graph_of, has_numbered_labels
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import item_names
from exactpma.numbers.conversion import Number
from exactpma.runtime.arguments import DataLike, MatrixLike, NumberLike, whole
from exactpma.runtime.errors import InputError, as_typed, option, quoted
from exactpma.runtime.libraries import np, nx

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from exactpma.graphical.models.numeric_table import NumericTable, TableMoments

_INVERTED = 12  # a precision matrix this small is inverted at once


class LocalQuestion(NamedTuple):
    """In the numbering of `law`. `indices` gives its variables' indices in the model, if they differ."""

    law: Covariance
    left: Subset
    right: Subset
    given: Subset
    indices: Subset | None = None
    moments: "TableMoments | None" = None

    def answer(self, names: tuple[str, ...], samples: int | None) -> Independence:
        """Its reason and relation speak of the model's variables; its sides keep the local numbering."""
        law, left, right, given, indices, moments = self
        labels = names + (moments.indicators if moments else ())
        indices = (*(indices or range(len(names))), *range(len(names), len(labels)))
        result = law.test(left, right, given, tuple(labels[i] for i in indices))
        reason, null = result.reason, None
        relation = result.relation and result.relation.within(indices, labels)
        if relation and moments and moments.centred_in is not None:
            reason = f"within each level of {names[moments.centred_in]}, {reason}"
        if samples is not None and result.cmi is not None:
            basis = law.basis(given)
            residual = samples - (moments.groups if moments else 1) - len(basis)
            null = gaussian_null(residual, len(law.basis(left, basis)), len(law.basis(right, basis)))
        return replace(result, names=names, reason=reason, relation=relation, samples=samples, _null=null)


def question_in_table(table: "NumericTable", left: Subset, right: Subset, given: Subset) -> LocalQuestion:
    variables = tuple(sorted({*left, *right, *given}))
    moments, indices = table.moments(variables), tuple(i for i in variables if i not in table.factors)
    first, second, rest = (
        tuple(indices.index(i) for i in side if i in indices) for side in (left, right, given)
    )
    indicators = range(len(indices), len(indices) + len(moments.indicators))
    return LocalQuestion(moments.law, first, second, (*indicators, *rest), indices, moments)


def question_in_precision(precision: Kernel, left: Subset, right: Subset, given: Subset) -> LocalQuestion:
    indices = tuple(dict.fromkeys(left + right))
    law = Covariance(conditional_from_precision(precision, indices, given), regular=True)
    return LocalQuestion(law, tuple(map(indices.index, left)), tuple(map(indices.index, right)), (), indices)


class GaussianModel(Model):
    """A Gaussian law. `GaussianModel(matrix)` is `GaussianModel.from_covariance(matrix)`.

    Parameters
    ----------
    covariance
        A symmetric, positive semidefinite matrix.
    names
        One for each variable; 1..n by default.
    samples
        The number of observations behind it, if it is a sample's.

    Examples
    --------
    >>> model = GaussianModel.from_precision([[2, 1, 0], [1, 2, 1], [0, 1, 2]])
    >>> model.edges, model.independent(0, 2), model.independent(0, 2, given=[1])
    (((0, 1), (1, 2)), False, True)
    """

    source: str
    """What the model was built from: "covariance", "precision" or "data"."""
    means: tuple[Fraction, ...] | None = None
    arrows: tuple[Pair, ...] | None = None
    """The pairs (parent, child) of a model from structural equations."""
    _observed: "NumericTable | None" = None  # data that has no one covariance
    _solved_columns = 0

    def __init__(
        self, covariance: MatrixLike, names: Iterable[object] | None = None, *, samples: int | None = None
    ) -> None:
        if law := definite_integer_array(covariance):
            labels = item_names(names, len(law.entries))
            self._law, self.is_regular = law, True
        else:
            self.covariance = symmetric_kernel(covariance, names, "a covariance")
            labels = self.covariance.names
            self.is_regular = semidefinite_rank(self.covariance, "a covariance") == len(labels)
        self._start("covariance", labels, samples, has_numbered_labels(covariance, names))

    def _start(self, source: str, names: tuple[str, ...], samples: int | None, numbered: bool) -> None:
        self.source, self.names, self.n, self._numbered_labels = source, names, len(names), numbered
        self.samples = None if samples is None else whole("samples", samples, 2)

    @classmethod
    def from_covariance(
        cls, matrix: MatrixLike, names: Iterable[object] | None = None, *, samples: int | None = None
    ) -> "GaussianModel":
        """The law with this positive semidefinite matrix, of rationals or square roots.

        Parameters
        ----------
        matrix, names
            As for a `Kernel`.
        samples
            The number of observations behind a sample covariance. Tests then have p-values.
        """
        return cls(matrix, names, samples=samples)

    @classmethod
    def from_precision(cls, matrix: MatrixLike, names: Iterable[object] | None = None) -> "GaussianModel":
        """The law whose covariance is the inverse of this positive definite matrix."""
        kernel = symmetric_kernel(matrix, names, "a precision matrix")
        if (rank := semidefinite_rank(kernel, "a precision matrix")) < kernel.n:
            raise InputError(
                f"the precision matrix is singular (rank {rank} of {kernel.n}, so its determinant is 0) and "
                "defines no law; make it positive definite, or give it as a covariance if that is what it is"
            )
        model = cls.__new__(cls)
        model._start("precision", kernel.names, None, has_numbered_labels(matrix, names))
        model.precision, model.is_regular = kernel, True
        return model

    @classmethod
    def from_sem(
        cls,
        coefficients: "MatrixLike | Mapping[tuple[Hashable, Hashable], NumberLike] | nx.DiGraph",
        variances: NumberLike | Iterable[NumberLike] | Mapping[Hashable, NumberLike] = 1,
        names: Iterable[object] | None = None,
    ) -> "GaussianModel":
        """The law of the structural equations X[j] = Σ B[i,j] X[i] + noise[j], with independent noises.

        Parameters
        ----------
        coefficients
            The matrix B, a row for each parent; `{(parent, child): coefficient}`; or a `networkx.DiGraph`,
            whose arrows have a `weight`, or else 1. The arrows must form no cycle.
        variances
            Of the noises: one number, a list, or `{variable: variance}`.
        names
            The variables, in order.

        Examples
        --------
        >>> collider = GaussianModel.from_sem({("a", "c"): 1, ("b", "c"): "1/2"}, names="abc")
        >>> collider.covariance[2, 2], collider.independent("a", "b"), collider.independent("a", "b", "c")
        (Fraction(9, 4), True, False)
        """
        covariance, arrows, numbered = solve_equations(coefficients, variances, names)
        model = cls(covariance)
        model.arrows, model._numbered_labels = arrows, numbered
        return model

    @classmethod
    def from_data(
        cls,
        data: DataLike,
        names: Iterable[object] | None = None,
        *,
        missing: str = "refuse",
        weights: str | int | Iterable[NumberLike] | None = None,
        factors: Variables = (),
    ) -> "GaussianModel":
        """The law with the table's exact sample covariance (divisor n - 1).

        Parameters
        ----------
        data, names
            Rows, an array, a data frame or `{name: column}`. One row is one observation.
        missing
            A missing cell is refused, "drop"s its row, or drops it only from the tests that need the cell
            ("pairwise").
        weights
            A column's name, or a number for each row. Whole numbers count observations; others are
            probabilities, and the divisor is their sum. False says that no column holds counts.
        factors
            Columns of labels, which can only be conditioned on. Text and categorical columns always are.

        Examples
        --------
        >>> data = {"x": [1, 2, 3, 5, 6, 7], "y": [2, 1, 2, 8, 7, 8], "barn": list("eeewww")}
        >>> model = GaussianModel.from_data(data)
        >>> model.independent("x", "y"), model.independent("x", "y", given="barn")
        (False, True)
        """
        table = read_columns(data, names, missing, weights, discrete=False)
        if table.samples == 1:
            raise InputError("the table has 1 row; a covariance needs at least 2 observations")
        model = cls.__new__(cls)
        model._start("data", table.names, table.samples, table.numbered)
        labels = {*model._indices(factors), *table.categorical}
        labels.update(i for i, column in enumerate(table.columns) if is_text(column))
        if labels or any(table.gaps) or table.weights or any(map(is_truth_text, table.columns)):
            from exactpma.graphical.models.numeric_table import NumericTable

            observed = NumericTable(table, sorted(labels))
            if labels or any(table.gaps):
                model._observed, model._gaps = observed, table.missing
                return model
            law = observed.moments(tuple(range(model.n))).law
        else:
            law = sample_covariance(table.columns, table.names)
        return cls._of_sample(law, table.names, table.samples, table.numbered)

    @classmethod
    def _of_sample(
        cls, law: Covariance, names: tuple[str, ...], samples: int | None, numbered: bool = False
    ) -> "GaussianModel":
        model = cls.__new__(cls)
        model._start("data", names, samples, numbered)
        model._law, model.means = law, law.means
        return model

    @cached_property
    def _law(self) -> Covariance:
        if self._observed:
            self._require_numbers(range(self.n))
            raise InputError(
                "with pairwise deletion each test has rows of its own, so there is no one covariance; use "
                f"{option('missing', 'drop')}"
            )
        kind = Covariance if self.covariance.is_rational else RootCovariance
        return kind(quickest_rows(self.covariance), regular=self.is_regular)

    @cached_property
    def covariance(self) -> Kernel:
        if self.source == "precision":
            return symmetric_inverse(self.precision)
        return Kernel(
            [[Fraction(x, self._law.denominator) for x in row] for row in self._law.entries], self.names
        )

    @cached_property
    def is_regular(self) -> bool:
        """Whether the covariance is invertible."""
        return semidefinite_rank(self.covariance, "a covariance") == self.n

    @cached_property
    def precision(self) -> Kernel:
        if not self.is_regular:
            basis = self._law.basis(range(self.n))
            relation = self._law.relation(next(i for i in range(self.n) if i not in basis), basis, self.names)
            raise InputError(f"the covariance is singular, as {relation}; drop one of these variables")
        return symmetric_inverse(self.covariance)

    @cached_property
    def edges(self) -> tuple[Pair, ...]:
        """The pairs with a non-zero entry in the precision matrix."""
        return tuple(pair for pair in combinations(range(self.n), 2) if self.precision[pair])

    @property
    def dag(self) -> "nx.DiGraph | None":
        """The `networkx.DiGraph` of `arrows`, on the nodes 0..n-1; None unless the model is `from_sem`."""
        return None if self.arrows is None else graph_of(self.arrows, self.names, directed=True)

    def conditional_covariance(self, i: int | str, j: int | str, given: Variables = ()) -> Number:
        """Σ(i,j|given); with i = j, the conditional variance."""
        (first,), (second,), rest = self._indices([i]), self._indices([j]), self._indices(given)
        if first in rest or second in rest:
            return Fraction(0)
        local = self._local((first,), (second,), rest)
        return from_quotient(local.law.covariance_given(local.left[0], local.right[0], local.given))

    def sample(self, count: int, seed: int | None = None) -> "NDArray[np.float64]":
        """A float array of `count` rows, drawn in floating point and kept to about 7 digits.

        A `seed` fixes the rows. Without one, every call draws afresh.
        """
        from exactpma.graphical.models.sampling import sample_gaussian

        return sample_gaussian(self._matrix, self.means, count, seed, inverted=self.source == "precision")

    @property
    def _matrix(self) -> Kernel:
        """The one that the model was given by."""
        return self.precision if self.source == "precision" else self.covariance

    @property
    def _is_rational(self) -> bool:
        if self.source == "precision":
            return self.precision.is_rational
        return self.source == "data" or not isinstance(self._law, RootCovariance)

    @cached_property
    def _constants(self) -> Subset:
        return self._observed.constants if self._observed else self._law.constants

    @cached_property
    def _rounding_level(self) -> Fraction:
        if self.source == "data":
            return OF_DOUBLES
        rational = self._matrix.is_rational and self.arrows is None
        return rounding_level(chain(*self._matrix.rational_rows())) if rational else Fraction(0)

    def _require_numbers(self, variables: Iterable[int]) -> None:
        for i in variables:
            if self._observed and i in self._observed.factors:
                flags = " with --columns, or give --row-names if it names the rows"
                raise InputError(
                    f"column {quoted(self.names[i])} holds labels, not numbers, so it can only be "
                    f"conditioned on, in ci; leave it out{as_typed(command=flags, python='')}"
                )

    def _local(self, left: Subset, right: Subset, given: Subset) -> LocalQuestion:
        if self._observed:
            self._require_numbers(left + right)
            return question_in_table(self._observed, left, right, given)
        if self.source == "precision" and self.n > _INVERTED and self._is_rational:
            # Solve for a few columns, until that has cost as much as the inverse.
            inverted = "covariance" in self.__dict__ or self._solved_columns > self.n
            if not inverted or len(given) > self.n // 4:
                self._solved_columns += len(left + right)
                return question_in_precision(self.precision, left, right, given)
        return LocalQuestion(self._law, left, right, given)

    def _independent(self, left: Subset, right: Subset, given: Subset) -> bool | None:
        local = self._local(left, right, given)
        return local.law.independent(local.left, local.right, local.given)

    def _test(self, left: Subset, right: Subset, given: Subset) -> Independence:
        local = self._local(left, right, given)
        samples = local.moments.samples if local.moments else self.samples
        if local.moments and local.moments.rows < 2:
            return self._without_rows(left, right, given, samples)
        return replace(local.answer(self.names, samples), left=left, right=right, given=given)

    def __repr__(self) -> str:
        if self.n > 12 or self.source == "data":
            return f"<Gaussian model of {self.n} variables, from its {self.source}>"
        return f"GaussianModel.from_{self.source}({self._matrix!r})"


def as_model(model: ModelLike) -> Model:
    """A model as it stands; a bare matrix is a covariance."""
    return model if isinstance(model, Model) else GaussianModel(model)
