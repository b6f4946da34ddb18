"""The law of a table of labels: one observation a row, or each state with its weight."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import cast

from exactpma.graphical.models.answers import Independence, discrete_null
from exactpma.graphical.models.finite import FiniteModel, State
from exactpma.graphical.models.model import OF_DOUBLES
from exactpma.graphical.models.observations import (
    MISSING_LABEL,
    Observations,
    level_codes,
    read_columns,
    states_and_weights,
    whole_weights,
)
from exactpma.graphical.models.variables import Variables
from exactpma.linalg.subsets import Subset
from exactpma.numbers.rationals import format_rational
from exactpma.runtime.arguments import DataLike, Label, NumberLike, Scalar, WeightsLike
from exactpma.runtime.errors import InputError, as_typed, option, quoted
from exactpma.runtime.libraries import np

_BIT_ROWS, _BIT_CELLS = 2000, 64  # with so many rows and so few cells, counting 64 rows at a time wins
_FRACTIONAL = re.compile(r"-?[0-9]*[.,/][0-9]*[1-9][0-9]*(?:[eE].*)?")


class DiscreteModel(FiniteModel):
    """The empirical law of a table with any labels, or a law listed state by state.

    `DiscreteModel(data)` is `DiscreteModel.from_data(data)`.

    Parameters
    ----------
    data, names, missing, weights, factors
        As for `from_data`.

    Examples
    --------
    >>> model = DiscreteModel.from_data([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    >>> model.independent(0, 1), model.independent(0, 1, given=[2])
    (True, False)
    """

    codes: "np.ndarray"
    """An integer array with a row for each variable: the place in `levels` of each value; -1 if missing."""
    counts: tuple[int, ...] | None
    """The whole-number weight of each observation; None when each counts once."""
    _is_part = False  # some rows of another model, kept for one test

    def __init__(
        self,
        data: DataLike,
        names: Iterable[object] | None = None,
        *,
        missing: str = "refuse",
        weights: str | int | Iterable[NumberLike] | None = None,
        factors: Variables = (),
    ) -> None:
        table = read_columns(data, names, missing, weights, discrete=True)
        self._encode(table)
        labelled = {*self._indices(factors), *table.categorical}
        if table.weights is None:  # a table with weights may list each state just once
            for i in range(self.n):
                if i not in labelled:
                    self._refuse_measurements(i)

    def _encode(self, table: Observations) -> None:
        columns = list(map(level_codes, table.columns, table.names, table.gaps))
        self._start(table.names, tuple(levels for levels, _ in columns))
        narrow = max(map(len, self.levels)) < 1 << 15
        self.codes = np.array([codes for _, codes in columns], dtype=np.int16 if narrow else np.int32)
        self.counts = None if table.weights is None else tuple(table.weights)
        self.samples, self._numbered_labels = table.samples, table.numbered
        self._gaps = table.missing

    def _refuse_measurements(self, i: int) -> None:
        """A column whose values hardly repeat determines every other, so that any test given it is void."""
        labels = [label for label in self.levels[i] if label is not MISSING_LABEL]
        if len(labels) < 3:
            return
        cells = int((self.codes[i] >= 0).sum())
        if len(labels) < len(self.levels[i]):
            cells -= int((self.codes[i] == self.levels[i].index(MISSING_LABEL)).sum())
        if 2 * len(labels) <= cells:
            return
        is_fractional = any(_FRACTIONAL.fullmatch(str(label)) for label in labels)
        if len(labels) == cells and (is_fractional or cells >= 5):
            how_many = "every value is different"
        elif len(labels) > (4 if is_fractional else 20):
            how_many = f"{len(labels):,} of {cells:,} values are different"
        else:
            return
        mend = as_typed(
            command="give --input gaussian-data for measurements, --row-names if it names the rows",
            python="use GaussianModel.from_data for measurements, leave it out if it names the rows",
        )
        raise InputError(
            f"in column {quoted(self.names[i])} {how_many}, so these are no labels; {mend}, or list it in "
            f"{option('factors', ...)} if they are labels"
        )

    @classmethod
    def from_data(
        cls,
        data: DataLike,
        names: Iterable[object] | None = None,
        *,
        missing: str = "refuse",
        weights: str | int | Iterable[NumberLike] | None = None,
        factors: Variables = (),
    ) -> "DiscreteModel":
        """The empirical law of a table.

        Parameters
        ----------
        data, names
            Rows, an array, a data frame or `{name: column}`. One row is one observation.
        missing
            A missing cell is refused, "drop"s its row, drops it only from the tests that need the cell
            ("pairwise"), or is a "label" of its own.
        weights
            A column's name, or a number for each row. Whole numbers count observations; others are
            probabilities. False says that no column holds counts.
        factors
            Columns that hold labels although their values hardly repeat. Categorical columns always do.

        Raises
        ------
        InputError
            A cell is missing, or a column looks like counts or like measurements.

        Examples
        --------
        >>> data = {"x": [0, 0, 1], "y": [0, 1, 1], "n": [3, 1, 4]}
        >>> DiscreteModel.from_data(data, weights="n").probability([0, 0])
        Fraction(3, 8)
        """
        return cls(data, names, missing=missing, weights=weights, factors=factors)

    @classmethod
    def from_probabilities(
        cls, weights: WeightsLike, names: Iterable[object] | None = None
    ) -> "DiscreteModel":
        """The law proportional to rational weights of joint values.

        Parameters
        ----------
        weights
            `{state: weight}`; an array with an axis a variable; or pandas' `crosstab` or `value_counts`.
        names
            Of the variables.

        Examples
        --------
        >>> DiscreteModel.from_probabilities([[0.1, 0.2], [0.3, 0.4]]).marginal(0)
        {(0,): Fraction(3, 10), (1,): Fraction(7, 10)}
        """
        model = cls._of_states(weights, names)
        model.samples = None
        return model

    @classmethod
    def from_counts(cls, counts: WeightsLike, names: Iterable[object] | None = None) -> "DiscreteModel":
        """The law of a contingency table, given as for `from_probabilities`. Its tests have p-values.

        Examples
        --------
        >>> DiscreteModel.from_counts([[40, 10], [11, 39]]).samples
        100
        """
        model = cls._of_states(counts, names)
        if model.samples is None:
            raise InputError("a count is not whole; correct it, or use from_probabilities")
        return model

    @classmethod
    def _of_states(cls, table: WeightsLike, names: Iterable[object] | None) -> "DiscreteModel":
        states, weights, found = states_and_weights(table)
        whole, samples = whole_weights(weights, map(quoted, states))
        positive = [state for state, weight in zip(states, whole, strict=True) if weight]
        model = cls.__new__(cls)
        model._encode(
            read_columns(positive, found if names is None else names, "refuse", False, discrete=True)
        )
        model.counts, model.samples = tuple(filter(None, whole)), samples
        return model

    @classmethod
    def _of_codes(
        cls, names: tuple[str, ...], levels: tuple[tuple[Label, ...], ...], codes: "np.ndarray"
    ) -> "DiscreteModel":
        model = cls.__new__(cls)
        model._start(names, levels)
        model.codes, model.counts, model.samples = codes, None, codes.shape[1]
        return model

    @cached_property
    def _bits(self) -> list["np.ndarray"]:
        """For each variable of few levels, its `bit_rows`."""
        counts = [len(levels) if len(levels) <= _BIT_CELLS else 0 for levels in self.levels]
        return [bit_rows(codes[None], count)[0] for codes, count in zip(self.codes, counts, strict=True)]

    @property
    def _size(self) -> int:
        return int(self.codes.shape[1])

    @cached_property
    def _rounding_level(self) -> Fraction:
        return OF_DOUBLES if self.samples is None and sum(self.counts or ()) > 10**12 else Fraction(0)

    def _complete_cases(self, variables: Subset) -> "DiscreteModel | None":
        if not self._gaps:
            return self
        rows = (self.codes[list(variables)].min(axis=0, initial=0) >= 0).nonzero()[0]
        law = copy(self)  # with no tables
        law.codes, law._gaps = self.codes[:, rows], None
        law._is_part = True
        law.counts = self.counts and tuple(map(self.counts.__getitem__, rows.tolist()))
        law.samples = self.samples and (sum(law.counts) if law.counts else len(rows))
        return law if len(rows) else None

    def _independent(self, left: Subset, right: Subset, given: Subset) -> bool | None:
        law = self._complete_cases(left + right + given)
        return FiniteModel._independent(law, left, right, given) if law else None

    def _test(self, left: Subset, right: Subset, given: Subset) -> Independence:
        if (law := self._complete_cases(left + right + given)) is None:
            return self._without_rows(left, right, given, self.samples and 0)
        result = FiniteModel._test(law, left, right, given)
        if law.samples is None:
            return result
        sizes = (math.prod(len(self.levels[i]) for i in side) for side in (left, right, given))
        return replace(result, samples=law.samples, _null=discrete_null(law.samples, *sizes))

    def _tabulate(self, variables: Subset) -> Mapping[State, int]:
        if not variables:
            return {(): self._size if self.counts is None else sum(self.counts)}
        shape = [len(self.levels[i]) for i in variables]
        if self.counts is None and len(shape) < 32 and math.prod(shape) <= self._size:
            if self._size >= _BIT_ROWS and math.prod(shape) <= _BIT_CELLS and not self._is_part:
                cells = self._bits[variables[0]]
                for i in variables[1:]:
                    cells = (cells[:, None] & self._bits[i]).reshape(-1, cells.shape[1])
                table = np.bitwise_count(cells).sum(axis=1, dtype=np.int64)
            else:
                table = np.bincount(np.ravel_multi_index(tuple(self.codes[list(variables)]), shape))
            states = zip(
                *(axis.tolist() for axis in np.unravel_index(table.nonzero()[0], shape)), strict=True
            )
            return dict(zip(states, table[table > 0].tolist(), strict=True))
        states = zip(*self.codes[list(variables)].tolist(), strict=True)
        if self.counts is None:
            return Counter(states)
        totals: Counter[State] = Counter()
        for state, count in zip(states, self.counts, strict=True):
            totals[state] += count
        return totals

    def __repr__(self) -> str:
        rows = "observations" if self.counts is None else "states"
        return f"<discrete model of {self.n} variables and {self._size:,} {rows}>"


def bit_rows(codes: "np.ndarray", levels: int) -> "np.ndarray":
    """Bit r of entry [i, v] says that variable i has value v in row r."""
    packed = np.zeros((len(codes), levels, -(-codes.shape[1] // 64) * 8), dtype=np.uint8)
    for level in range(levels):
        packed[:, level, : -(-codes.shape[1] // 8)] = np.packbits(codes == level, axis=1)
    return packed.view(np.uint64)


class ProbabilityTable(DiscreteModel):
    """A discrete model that keeps its whole table, with the values that have probability 0.

    It is the case of `spaces.probability_tables`.
    """

    table: "np.ndarray"
    """The probabilities as an array of fractions, with an axis for each variable."""

    @classmethod
    def of(cls, weights: "np.ndarray") -> "ProbabilityTable":
        model = cast(ProbabilityTable, cls.from_probabilities(weights))
        model.table = weights / weights.sum()
        return model

    def probability(self, values: Sequence[Label] | Mapping[Label, Label]) -> Scalar:
        """The probability of a value for every variable, or of `{variable: value}` for some."""
        given = values if isinstance(values, Mapping) else dict(enumerate(values))
        chosen = list(zip(self._indices(given), given.values(), strict=True))
        whole = isinstance(values, Mapping) or len(values) == self.n
        known = whole and all(value in range(self.table.shape[i]) for i, value in chosen)
        if known and any(value not in self.levels[i] for i, value in chosen):
            return Fraction(0)
        return super().probability(values)

    def __repr__(self) -> str:
        return f"DiscreteModel.from_probabilities({np.vectorize(format_rational)(self.table).tolist()})"
