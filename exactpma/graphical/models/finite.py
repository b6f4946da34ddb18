"""Finite laws: anything that gives exact weights to the joint values of a set of variables."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from exactpma.graphical.models.answers import Independence
from exactpma.graphical.models.model import Model
from exactpma.graphical.models.variables import Variables, variables_text
from exactpma.linalg.subsets import Subset
from exactpma.numbers.logarithms import LogSum
from exactpma.numbers.reals import Real, approximately, extreme
from exactpma.runtime.arguments import Label, Scalar
from exactpma.runtime.errors import InputError, quoted

State = tuple[int, ...]
Weight: TypeAlias = Any
"""In proportion to a probability: an integer or, under rational couplings, an `Exponentials`."""
Cell: TypeAlias = tuple[State, Weight, Weight, Weight, Weight]
"""A state of a question's sorted variables; its weight with both sides, the left, the right and neither."""
_CACHED_CELLS = 1 << 19


def entropy_terms(left: Subset, right: Subset, given: Subset) -> list[tuple[int, Subset]]:
    """A CMI is minus this signed sum of entropies."""
    return [(1, left + right + given), (1, given), (-1, left + given), (-1, right + given)]


class FiniteModel(Model):
    """A law on finitely many states. `levels[i]` lists the values of variable i."""

    levels: tuple[tuple[Label, ...], ...]

    def _start(self, names: tuple[str, ...], levels: tuple[tuple[Label, ...], ...]) -> None:
        self.n, self.names, self.levels = len(names), names, levels
        self._tables: dict[Subset, Mapping[State, Weight]] = {}
        self._cached_cells = 0

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_tables": {}, "_cached_cells": 0}

    @abstractmethod
    def _tabulate(self, variables: Subset) -> Mapping[State, Weight]:
        """The positive weights of the states of these sorted variables; a state holds places in `levels`."""

    def _table(self, variables: Subset) -> Mapping[State, Weight]:
        if (table := self._tables.get(variables)) is None:
            if self._cached_cells > _CACHED_CELLS:
                self._tables, self._cached_cells = {}, 0
            table = self._tables[variables] = self._tabulate(variables)
            self._cached_cells += len(table)
        return table

    @cached_property
    def _constants(self) -> Subset:
        return tuple(i for i, levels in enumerate(self.levels) if len(levels) == 1)

    def _share(self, weight: Weight, total: Weight) -> Any:
        return Fraction(weight, total)

    def marginal(self, variables: Variables) -> dict[tuple[Label, ...], Scalar]:
        """The probability of each joint value of these variables. Values of probability 0 are left out."""
        wanted = self._indices(variables)
        ordered, law = tuple(sorted(wanted)), self._law_of(wanted)
        table, total = law._table(ordered), law._table(())[()]
        return {
            tuple(self.levels[i][state[ordered.index(i)]] for i in wanted): self._share(weight, total)
            for state, weight in sorted(table.items(), key=lambda cell: cell[0])
        }

    def probability(self, values: Sequence[Label] | Mapping[Label, Label]) -> Scalar:
        """The probability of a value for every variable, or of `{variable: value}` for some."""
        if not isinstance(values, Mapping):
            if len(values) != self.n:
                raise InputError(f"{len(values)} values for {self.n} variables; give one for each")
            values = dict(zip(self.names, values, strict=True))
        chosen = sorted(zip(self._indices(values), values.values(), strict=True), key=lambda item: item[0])
        for i, value in chosen:
            if value not in self.levels[i]:
                known = ", ".join(map(repr, self.levels[i][:8]))
                raise InputError(
                    f"{quoted(self.names[i])} has no value {value!r}; its values include {known}"
                )
        state = tuple(self.levels[i].index(value) for i, value in chosen)
        law = self._law_of(variables := tuple(i for i, _ in chosen))
        return self._share(law._weight(variables, state), law._table(())[()])

    def _complete_cases(self, variables: Subset) -> "FiniteModel | None":
        """The law that answers for these variables. With pairwise deletion, None if no row holds them all."""
        return self

    def _law_of(self, variables: Subset) -> "FiniteModel":
        if (law := self._complete_cases(variables)) is None:
            raise InputError(f"no row holds all of {variables_text(variables, self.names)}; ask about fewer")
        return law

    def _weight(self, variables: Subset, state: State) -> Weight:
        return self._table(variables).get(state, 0)

    def _relevant(self, left: Subset, right: Subset, given: Subset) -> Subset | None:
        """The given variables that can matter to the two sides; None if they are known to separate them."""
        return given

    def entropy(self, variables: Variables) -> Scalar:
        """The entropy of these variables together, in nats, as an exact number."""
        wanted = self._indices(variables)
        return self._law_of(wanted)._logs([(1, ()), (-1, wanted)])

    def variation(self, i: int | str, j: int | str, given: Variables = ()) -> Scalar | None:
        """The least, over the values of `given`, total variation distance between the laws of i at the two
        values of j. Values of `given` that fix j are passed over; the result is None if they all do."""
        (first,), (second,), rest = self._question([i], [j], given)
        return self._law_of((first, second, *rest))._variation(first, second, rest)

    def _logs(self, parts: Iterable[tuple[int, Subset]]) -> Real:
        """A signed sum of Σ w·log(w) over the weights of marginal tables, divided by the total weight."""
        terms: dict[int, int] = {}
        for factor, variables in parts:
            for weight in self._table(tuple(sorted(variables))).values():
                terms[weight] = terms.get(weight, 0) + factor * weight
        return LogSum(terms, self._table(())[()])

    def _cmi(self, left: Subset, right: Subset, given: Subset) -> Real:
        relevant = self._relevant(left, right, given)
        return LogSum({}) if relevant is None else self._logs(entropy_terms(left, right, relevant))

    def _cells(self, left: Subset, right: Subset, given: Subset) -> Iterator[Cell]:
        everything = tuple(sorted(left + right + given))
        joint, parts = self._table(everything), [tuple(sorted(side + given)) for side in (left, right, ())]
        lookups = [(self._table(part), [everything.index(i) for i in part]) for part in parts]
        for state, with_both in joint.items():
            first, second, neither = (
                table[tuple([state[k] for k in positions])] for table, positions in lookups
            )
            yield state, with_both, first, second, neither

    def _breach(self, left: Subset, right: Subset, given: Subset) -> Cell | None:
        """A cell where the law does not factor. Empty cells need no look: both sides have the same total."""
        cells = self._cells(left, right, given)
        return next((cell for cell in cells if cell[1] * cell[4] != cell[2] * cell[3]), None)

    def _independent(self, left: Subset, right: Subset, given: Subset) -> bool | None:
        relevant = self._relevant(left, right, given)
        return relevant is None or self._breach(left, right, relevant) is None

    def _test(self, left: Subset, right: Subset, given: Subset) -> Independence:
        question, relevant = (left, right, given, self.names), self._relevant(left, right, given)
        if relevant is None or (breach := self._breach(left, right, relevant)) is None:
            return Independence(*question, "independent", "the joint law factors exactly", LogSum({}))
        state, with_both, first, second, neither = breach
        place = dict(zip(sorted(left + right + relevant), state, strict=True))

        def event(variables: Subset) -> str:
            return ", ".join(f"{self.names[i]}={self.levels[i][place[i]]}" for i in variables)

        informed = approximately(self._share(with_both, second))
        plain = approximately(self._share(first, neither))
        reason = (
            f"P({event(left)} | {event(right + relevant)}) = {informed}, but "
            f"P({event(left)}{' | ' if relevant else ''}{event(relevant)}) = {plain}"
        )
        return Independence(*question, "dependent", reason, self._cmi(left, right, given))

    def _require_binary(self, variables: Subset) -> None:
        if many := tuple(i for i in variables if len(self.levels[i]) > 2):
            raise InputError(
                f"the variation distance is for variables of two values, and there are more in "
                f"{variables_text(many[:5], self.names)}; use the CMI"
            )

    def _variation(self, i: int, j: int, given: Subset) -> Any:
        self._require_binary((i, j))
        if (relevant := self._relevant((i,), (j,), given)) is None:
            return Fraction(0)
        distances = [
            # |P(a|b) - P(a|not b)| = |P(a,b) - P(a)P(b)| / (P(b) P(not b)), whichever a and b are taken
            self._share(abs(with_both * neither - first * second), second * (neither - second))
            for _, with_both, first, second, neither in self._cells((i,), (j,), relevant)
            if second != neither
        ]
        return extreme(min, distances)[0] if distances else None
