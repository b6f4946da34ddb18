"""The case of a space of probability tables."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

import numpy as np

from exactpma.graphical.models.discrete import DiscreteModel
from exactpma.numbers.rationals import format_rational


class ProbabilityTable(DiscreteModel):
    """A discrete model that keeps its whole table, with the values that have probability 0."""

    table: Any
    """The probabilities as an array of fractions, with an axis for each variable."""

    @classmethod
    def of(cls, weights: Any) -> "ProbabilityTable":
        model = cast(ProbabilityTable, cls.from_probabilities(weights))
        model.table = weights / weights.sum()
        return model

    def probability(self, values: Sequence[Any] | Mapping[Any, Any]) -> Any:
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
