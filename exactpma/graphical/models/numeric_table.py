"""Gaussian data with weights, factors or missing cells. Each question gets the covariance that it needs.

Conditioning on a factor is conditioning on an indicator of each of its levels. For the factor with the most
levels, centring within each level does the same at less cost.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from exactpma.graphical.models.covariances import Covariance
from exactpma.graphical.models.moments import whole_columns
from exactpma.graphical.models.observations import Observations, level_codes, truth_values
from exactpma.linalg.subsets import Subset
from exactpma.numbers.rationals import from_flint
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import LimitError

MAX_INDICATORS = 500
_CACHED_QUESTIONS = 50_000


class TableMoments(NamedTuple):
    """The covariance of the numeric variables asked for, in order, and then of the `indicators`."""

    law: Covariance
    indicators: tuple[str, ...]
    samples: int | None
    rows: int
    centred_in: int | None
    groups: int
    """How many means were taken out: one for each level of the factor `centred_in`, or else one."""


class NumericTable:
    def __init__(self, data: Observations, factors: Sequence[int]) -> None:
        self._names, self._gaps, self._counted = data.names, data.gaps, data.samples is not None
        self.factors = {i: level_codes(data.columns[i], data.names[i], data.gaps[i]) for i in factors}
        numeric = [i for i in range(len(data.names)) if i not in self.factors]
        filled = [
            [0 if row in data.gaps[i] else cell for row, cell in enumerate(truth_values(data.columns[i]))]
            for i in numeric
        ]
        whole, self._scale = whole_columns(filled, [data.names[i] for i in numeric])
        self._cells = {i: np.array(column, dtype=object) for i, column in zip(numeric, whole, strict=True)}
        self._weights = np.array(data.weights or [1] * len(data.columns[0]), dtype=object)
        self._present = np.ones((len(data.names), len(self._weights)), dtype=bool)
        for present, rows in zip(self._present, data.gaps, strict=True):
            present[list(rows)] = False
        self.constants = tuple(i for i, cells in self._cells.items() if len(set(cells[self._present[i]])) < 2)
        self._cache: dict[Subset, TableMoments] = {}

    def moments(self, variables: Subset) -> TableMoments:
        """Over the rows in which none of these sorted variables is missing."""
        if variables not in self._cache:
            if len(self._cache) > _CACHED_QUESTIONS:
                self._cache.clear()
            self._cache[variables] = self._moments(variables)
        return self._cache[variables]

    def _moments(self, variables: Subset) -> TableMoments:
        poll()
        rows = np.flatnonzero(self._present[list(variables)].all(axis=0))
        columns = [self._cells[i][rows] for i in variables if i in self._cells]
        factors = sorted((i for i in variables if i in self.factors), key=lambda i: len(self.factors[i][0]))
        largest = factors.pop() if factors else None
        indicators = [(i, code) for i in factors for code in np.unique(self.factors[i][1][rows])[1:]]
        if len(indicators) > MAX_INDICATORS:
            raise LimitError(
                f"the factors beside the largest have {len(indicators):,} levels, past the limit of "
                f"{MAX_INDICATORS}; merge levels, or condition on fewer factors"
            )
        columns += [
            (self.factors[i][1][rows] == code).astype(int).astype(object) * self._scale
            for i, code in indicators
        ]
        names = tuple(f"[{self._names[i]}={self.factors[i][0][code]}]" for i, code in indicators)
        weights = self._weights[rows]
        total = int(weights.sum())
        samples, divisor = (total, total - 1) if self._counted else (None, total)
        if len(rows) < 2:
            law = Covariance([[0] * len(columns)] * len(columns))
            return TableMoments(law, names, samples, len(rows), largest, 1)

        cells = np.array(columns, dtype=object)
        weighted = cells * weights
        if largest is None:
            sums, sizes = weighted.sum(axis=1)[None], [total]
        else:
            levels, groups = np.unique(self.factors[largest][1][rows], return_inverse=True)
            totals = np.zeros((len(levels), len(columns) + 1), dtype=object)
            np.add.at(totals, groups, np.vstack([weighted, weights]).T)
            sums, sizes = totals[:, :-1], totals[:, -1].tolist()
        means = fmpq_mat(
            [[fmpq(x, size) for x in row] for row, size in zip(sums.tolist(), sizes, strict=True)]
        )
        products = fmpz_mat(weighted.tolist()) * fmpz_mat(cells.T.tolist())
        entries, denominator = (fmpq_mat(products) - fmpq_mat(sums.T.tolist()) * means).numer_denom()
        scale = int(denominator) * divisor * self._scale**2
        law = Covariance([list(map(int, row)) for row in entries.tolist()], scale)
        if largest is None:
            law.means = tuple(from_flint(mean) / self._scale for mean in means.entries())
        return TableMoments(law, names, samples, len(rows), largest, len(sizes))
