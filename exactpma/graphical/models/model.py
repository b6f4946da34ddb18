"""What Gaussian and discrete models share: named variables, and questions about three disjoint sets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple, TypeAlias

from exactpma.graphical.models.answers import Independence
from exactpma.graphical.models.variables import Pair, Variables, graph_of, index_of, variables_text
from exactpma.linalg.items import ItemSet
from exactpma.linalg.subsets import Subset, bits
from exactpma.numbers.logarithms import log
from exactpma.numbers.reals import Real
from exactpma.runtime.arguments import MatrixLike, one_or_many
from exactpma.runtime.errors import InputError, StatisticalWarning, as_typed, quoted, warn
from exactpma.runtime.libraries import nx

SUSPECT = Fraction(1, 10**12)
"""No CMI above this is put down to rounding."""
OF_DOUBLES = Fraction(1, 10**24)


class Gaps(NamedTuple):
    """What pairwise deletion takes from a table. Bit r of a column's mask is set if it lacks row r."""

    masks: tuple[int, ...]
    weights: list[int] | None
    total: int

    def kept(self, variables: Iterable[int]) -> int:
        """The weight of the rows that hold all these variables."""
        lost = reduce(or_, (self.masks[i] for i in variables), 0)
        if self.weights:
            return self.total - sum(self.weights[row] for row in bits(lost))
        return self.total - lost.bit_count()


class Model(ABC):
    """The joint law of n variables. A variable is given by its index, counted from 0, or by its name."""

    n: int
    names: tuple[str, ...]
    samples: int | None = None
    """The number of observations behind the model, if it is a sample's."""
    _numbered_labels = False
    _gaps: Gaps | None = None

    @cached_property
    def _rounding_level(self) -> Fraction:
        """The CMI up to which a dependence may come from the rounding of floats in the input."""
        return Fraction(0)

    def _is_rounding(self, cmi: Real | Fraction) -> bool:
        return bool(cmi < SUSPECT and self._rounding_level and cmi < self._rounding_level and cmi)

    def _without_rows(self, left: Subset, right: Subset, given: Subset, samples: int | None) -> Independence:
        reason = f"too few rows hold all of {variables_text(left + right + given, self.names)}"
        return Independence(left, right, given, self.names, "undefined", reason, None, samples=samples)

    @abstractmethod
    def _independent(self, left: Subset, right: Subset, given: Subset) -> bool | None:
        """None where the question is undefined."""

    @abstractmethod
    def _test(self, left: Subset, right: Subset, given: Subset) -> Independence: ...

    def independent(self, left: Variables, right: Variables, given: Variables = ()) -> bool:
        """Whether `left` is independent of `right` given `given`. An undefined test raises InputError."""
        question = self._question(left, right, given)
        if not all(question[:2]):
            return True
        answer = self._independent(*question)
        return bool(self._test(*question)) if answer is None else answer

    def cmi(self, left: Variables, right: Variables, given: Variables = ()) -> Real:
        """The conditional mutual information in nats, as an exact number."""
        question = self._question(left, right, given)
        if not all(question[:2]):
            return log(1)
        result = self._test(*question)
        if result.cmi is None:
            raise InputError(f"the test is undefined: {result.reason}")
        return result.cmi

    @cached_property
    def edges(self) -> tuple[Pair, ...]:
        """The pairs that are dependent given all other variables."""
        return tuple(
            (i, j)
            for i, j in combinations(range(self.n), 2)
            if not self.independent(
                self.names[i], self.names[j], self.names[:i] + self.names[i + 1 : j] + self.names[j + 1 :]
            )
        )

    @property
    def graph(self) -> "nx.Graph":
        """The `networkx.Graph` of `edges`, on the nodes 0..n-1."""
        return graph_of(self.edges, self.names)

    def _indices(self, variables: Variables) -> Subset:
        if isinstance(variables, ItemSet):
            variables = variables.indices
        indices = (index_of(each, self.names, self._numbered_labels) for each in one_or_many(variables))
        return self._distinct(tuple(indices))

    def _distinct(self, indices: Subset) -> Subset:
        if len(set(indices)) != len(indices):
            repeated = next(i for i in indices if indices.count(i) > 1)
            raise InputError(f"variable {quoted(self.names[repeated])} is listed twice; give it once")
        return indices

    def _question(self, left: Variables, right: Variables, given: Variables) -> tuple[Subset, Subset, Subset]:
        """A side may be empty only if it is a set of `spaces.every_size`, as those take every size."""
        first, second, rest = self._indices(left), self._indices(right), self._indices(given)
        if not (first or isinstance(left, ItemSet)) or not (second or isinstance(right, ItemSet)):
            raise InputError("one side of the test is empty; give at least one variable on each side")
        self._distinct(first + second + rest)
        return first, second, rest


ModelLike: TypeAlias = Model | MatrixLike
"""A `GaussianModel`, `IsingModel` or `DiscreteModel`; a bare matrix is a covariance."""


def rounding_level(entries: Iterable[Fraction]) -> Fraction:
    """The CMI that rounding can leave where there is none: the square of the error, with room for its growth.

    It is 0 unless the entries are decimals, some as long as those of a double or of a float32.
    """
    longest = 0
    for top, bottom in {(entry.numerator, entry.denominator) for entry in entries}:
        if bottom.bit_length() > 1200 or pow(10, bottom.bit_length(), bottom):
            return Fraction(0)
        longest = max(longest, abs(top), bottom) if bottom > 1 else longest
    if longest > 10**12:
        return OF_DOUBLES
    return SUSPECT if longest > 10**6 else Fraction(0)


def exact_entries_mend() -> str:
    flag = as_typed(command=", or use --max-denominator", python="")
    return f"if the entries stand for fractions, give those{flag}"


def note_rounding(question: str, mend: str) -> None:
    """A dependence this small is exact for the input as given, which may itself have been rounded."""
    warn(
        f"the dependence of {question} is as small as float rounding, and may be nothing else; {mend}",
        StatisticalWarning,
    )
