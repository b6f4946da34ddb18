"""Ising models: P(x) ∝ exp(½ xᵀJx + hᵀx) on x in {-1, 1}^n."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

from flint import arb, ctx

from exactpma.graphical.models.covariances import symmetric_kernel
from exactpma.graphical.models.finite import FiniteModel, State, Weight, entropy_terms
from exactpma.graphical.models.irrationals import (
    ONE,
    RING,
    Expectation,
    Exponentials,
    Information,
    Quotient,
    checked_product,
)
from exactpma.graphical.models.state_sums import MAX_TABLE, Factors, StateSums, require_table, state_weights
from exactpma.graphical.models.variables import Pair, has_numbered_labels
from exactpma.graphs.vertex_cuts import Adjacency, distances
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.logarithms import LogSum
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.numbers.reals import Real, ball, enclose
from exactpma.runtime.arguments import MatrixLike, NumberLike, Scalar
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.libraries import np

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_COUPLING = 300
_TABULATED = 10  # the probability of more spins than this is found alone, not in a table
_RANGES: dict[str, tuple[Callable[[Fraction], bool], str]] = {
    "coupling": (lambda x: abs(x) <= MAX_COUPLING, f"a coupling or field lies between ±{MAX_COUPLING}"),
    "tanh": (lambda x: abs(x) < 1, "a tanh lies strictly between -1 and 1"),
    "weight": (lambda x: x > 0, "a weight is positive, and 1 means no edge or no field"),
}


class IsingModel(FiniteModel):
    """Make one with `from_couplings`, `from_tanh` or `from_weights`.

    Each takes a symmetric matrix. The fields come as a list, or on the diagonal, on the same scale.

    Examples
    --------
    >>> model = IsingModel.from_tanh([[0, "1/2"], ["1/2", 0]])
    >>> model.probability([1, 1])
    Fraction(3, 8)
    """

    scale: str
    """What the parameters are: "coupling" (J), "tanh" (tanh J) or "weight" (e^2J)."""
    parameters: Kernel
    """The parameters on that scale, with the fields on the diagonal."""

    def __init__(
        self,
        matrix: MatrixLike,
        fields: Iterable[NumberLike] | None,
        names: Iterable[object] | None,
        scale: str,
    ) -> None:
        kernel = symmetric_kernel(matrix, names, "a matrix of Ising parameters")
        self.scale, self._absent = scale, 1 if scale == "weight" else 0
        self.parameters = kernel if fields is None else _with_diagonal(kernel, fields, self._absent)
        self._start(kernel.names, ((-1, 1),) * kernel.n)
        self._numbered_labels = has_numbered_labels(matrix, names)
        allowed, rule = _RANGES[scale]
        for i, row in enumerate(self.parameters.rational_rows()):
            for j, value in enumerate(row[i:], i):
                if not allowed(value):
                    place = f"row {i + 1}, column {j + 1} is {quoted(format_rational(value))}"
                    raise InputError(f"{place}, but {rule}; correct it")

    @staticmethod
    def from_couplings(
        matrix: MatrixLike, fields: Iterable[NumberLike] | None = None, names: Iterable[object] | None = None
    ) -> "IsingModel":
        """From rational J and h. Probabilities are exact irrational numbers, each with an `enclosure()`."""
        return CouplingModel(matrix, fields, names, "coupling")

    @staticmethod
    def from_tanh(
        matrix: MatrixLike, fields: Iterable[NumberLike] | None = None, names: Iterable[object] | None = None
    ) -> "IsingModel":
        """From rational tanh J and tanh h. Every probability is a Fraction."""
        return IsingModel(matrix, fields, names, "tanh")

    @staticmethod
    def from_weights(
        matrix: MatrixLike, fields: Iterable[NumberLike] | None = None, names: Iterable[object] | None = None
    ) -> "IsingModel":
        """From rational e^(2J) and e^(2h), so that 1 means no edge. Every probability is a Fraction."""
        return IsingModel(matrix, fields, names, "weight")

    @cached_property
    def edges(self) -> tuple[Pair, ...]:
        """The pairs with a non-zero coupling."""
        return tuple(pair for pair in combinations(range(self.n), 2) if self.parameters[pair] != self._absent)

    def tanh(self, i: int | str, j: int | str) -> Scalar:
        """tanh J[i,j]; with i = j, tanh h[i]."""
        plus, minus = self._factor(*self._indices([i]), *self._indices([j]))
        return self._share(plus - minus, plus + minus)

    def sample(self, count: int, seed: int | None = None, *, sweeps: int | None = None) -> "NDArray[np.int8]":
        """An array of `count` rows of ±1, drawn in floating point.

        A `seed` fixes the rows. Without one, every call draws afresh. The draws are direct where the
        graph has small treewidth, as any graph of 20 nodes has. A denser graph raises LimitError, unless
        `sweeps` is given: each row then ends its own Gibbs chain of that many passes, which is approximate.
        """
        from exactpma.graphical.models.sampling import sample_ising

        parameters = {pair: self._float_coupling(*pair) for pair in self._interactions}
        return sample_ising(self.n, parameters, count, seed, sweeps)

    @cached_property
    def _interactions(self) -> tuple[Pair, ...]:
        """The edges, and (i, i) for each field."""
        return (*self.edges, *((i, i) for i in range(self.n) if self.parameters[i, i] != self._absent))

    def _float_coupling(self, i: int, j: int) -> float:
        if self.scale == "coupling":
            return float(self.parameters.rational_rows()[i][j])
        plus, minus = self._factor(i, j)
        return (math.log(plus) - math.log(minus)) / 2

    def _factor(self, i: int, j: int) -> tuple[Weight, Weight]:
        """Two weights whose ratio is e^(2J[i,j])."""
        value = self.parameters.rational_rows()[i][j]
        ratio = value if self.scale == "weight" else (1 + value) / (1 - value)
        return ratio.numerator, ratio.denominator

    @cached_property
    def _factors(self) -> Factors:
        return {pair: self._factor(*pair) for pair in self._interactions}

    def _float_factors(self) -> Factors:
        """Each scaled so that its larger value is 1, and rounded."""
        scaled = {}
        for pair, (plus, minus) in self._factors.items():
            ratio = float(enclose(self._share(*sorted([plus, minus])), 20))
            scaled[pair] = (1.0, ratio) if plus > minus else (ratio, 1.0)
        return scaled

    @cached_property
    def _sums(self) -> StateSums:
        cell_bytes = 100 + sum(max(x).bit_length() for x in self._factors.values()) // 3
        return StateSums(self.n, self._factors, 1, cell_bytes)

    def _tabulate(self, variables: Subset) -> Mapping[State, Weight]:
        weights = self._sums.marginal(variables)
        return dict(zip(product((0, 1), repeat=len(variables)), weights, strict=True))

    def _weight(self, variables: Subset, state: State) -> Weight:
        if len(variables) <= _TABULATED:
            return self._table(variables)[state]
        return self._sums.weight(dict(zip(variables, state, strict=True)))

    @cached_property
    def _neighbours(self) -> Adjacency:
        rows = enumerate(self.parameters.rows)
        return {i: [j for j, x in enumerate(row) if j != i and x != self._absent] for i, row in rows}

    def _relevant(self, left: Subset, right: Subset, given: Subset) -> Subset | None:
        """By the global Markov property, those at which some path from either side first meets `given`."""
        if distances(self._neighbours, left, self.n, set(given)).keys().isdisjoint(right):
            return None
        reached = distances(self._neighbours, left + right, self.n, set(given)).keys()
        return tuple(i for i in given if not reached.isdisjoint(self._neighbours[i]))

    def __repr__(self) -> str:
        if self.n > 12:
            return f"<Ising model of {self.n} variables and {len(self.edges)} edges>"
        return f"IsingModel.from_{self.scale}{'' if self.scale == 'tanh' else 's'}({self.parameters!r})"


class CouplingModel(IsingModel):
    """What `IsingModel.from_couplings` returns."""

    _precision = 0

    def __reduce__(self) -> tuple[object, ...]:
        return IsingModel.from_couplings, (self.parameters,), {"_numbered_labels": self._numbered_labels}

    @cached_property
    def _denominator(self) -> int:
        return math.lcm(*(x.denominator for row in self.parameters.rational_rows() for x in row))

    def _powers(self, i: int, j: int) -> tuple[int, int]:
        power = int(self.parameters.rational_rows()[i][j] * self._denominator)
        return max(power, 0), max(-power, 0)

    def _factor(self, i: int, j: int) -> tuple[Weight, Weight]:
        def exponential(power: int) -> Exponentials:
            return Exponentials(
                self._denominator,
                lambda: ball(Fraction(2 * power, self._denominator)).exp(),
                lambda: (RING.from_dict({(power,): 1}), ONE),
            )

        plus, minus = self._powers(i, j)
        return exponential(plus), exponential(minus)

    def _share(self, weight: Weight, total: Weight) -> Any:
        return weight / total

    def _ball_sums(self) -> StateSums:
        if self._precision < ctx.prec:
            precision = max(2 * ctx.prec, 256)
            with ctx.workprec(precision):
                factors = {pair: (a.ball(), b.ball()) for pair, (a, b) in self._factors.items()}
            self._balls, self._precision = StateSums(self.n, factors, arb(1), 300 + precision // 2), precision
        return self._balls

    @cached_property
    def _polynomial_sums(self) -> StateSums:
        factors = {pair: (a._quotient[0], b._quotient[0]) for pair, (a, b) in self._factors.items()}
        return StateSums(self.n, factors, ONE, 1000, checked_product)

    @cached_property
    def _energies(self) -> "np.ndarray":
        """The power of t in each state, with one axis a variable."""
        powers = {pair: self._powers(*pair) for pair in self._interactions}
        energies = state_weights(self.n, powers, 0, operator.add)
        return np.array(energies, dtype=object if max(energies) >> 62 else np.int64).reshape((2,) * self.n).T

    def _polynomial(self, variables: Subset, state: State) -> Quotient:
        poll()
        spins = dict(zip(variables, state, strict=True))
        if self.n > MAX_TABLE:
            return self._polynomial_sums.weight(spins), ONE
        cell = self._energies[(*(spins.get(i, slice(None)) for i in range(self.n)), ...)]
        powers, counts = (part.tolist() for part in np.unique(cell.ravel("K"), return_counts=True))
        return RING.from_dict({(power,): count for power, count in zip(powers, counts, strict=True)}), ONE

    def _lazy_balls(self, compute: Callable[[StateSums], Any]) -> Callable[[], Any]:
        """A sum over states in balls, which is computed again only when the precision rises."""
        kept: dict[int, Any] = {}

        def near() -> Any:
            sums = self._ball_sums()
            if self._precision not in kept:
                with ctx.workprec(self._precision):
                    kept[self._precision] = compute(sums)
            return kept[self._precision]

        return near

    def _tabulate(self, variables: Subset) -> Mapping[State, Weight]:
        require_table(variables)
        balls = self._lazy_balls(lambda sums: sums.marginal(variables))
        return {
            state: Exponentials(
                self._denominator,
                partial(lambda place: balls()[place], place),
                partial(self._polynomial, variables, state),
            )
            for place, state in enumerate(product((0, 1), repeat=len(variables)))
        }

    def _weight(self, variables: Subset, state: State) -> Weight:
        if len(variables) <= _TABULATED:
            return self._table(variables)[state]
        near = self._lazy_balls(lambda sums: sums.weight(dict(zip(variables, state, strict=True))))
        return Exponentials(self._denominator, near, partial(self._polynomial, variables, state))

    def _information(
        self, parts: Iterable[tuple[int, Subset]], label: Iterable[tuple[int, Subset]], cells: Iterable[Any]
    ) -> Real:
        entropies = [(sign, (self, frozenset(part))) for sign, part in parts if part]
        name = self, frozenset((sign, frozenset(part)) for sign, part in label)
        return Information({Expectation(name, list(cells), self._table(())[()], entropies): Fraction(1)})

    def _cmi(self, left: Subset, right: Subset, given: Subset) -> Real:
        if (relevant := self._relevant(left, right, given)) is None:
            return LogSum({})
        cells = (
            (with_both, with_both * neither * (first * second)._reciprocal())
            for _, with_both, first, second, neither in self._cells(left, right, relevant)
        )
        return self._information(
            entropy_terms(left, right, given), entropy_terms(left, right, relevant), cells
        )

    def _logs(self, parts: Iterable[tuple[int, Subset]]) -> Real:
        signed, total = [(sign, tuple(sorted(part))) for sign, part in parts], self._table(())[()]
        cells = ((w * sign, w / total) for sign, part in signed for w in self._table(part).values())
        return self._information(signed, signed, cells)


def _with_diagonal(kernel: Kernel, fields: Iterable[NumberLike], absent: int) -> Kernel:
    if not isinstance(fields, Iterable) or isinstance(fields, str | Mapping):
        raise InputError(f"fields is {quoted(fields)}; give a list with one number for each variable")
    values: list[Fraction] = [to_fraction(field) for field in fields]
    if len(values) != kernel.n:
        raise InputError(f"{len(values)} fields for {kernel.n} variables; give one for each")
    if any(kernel[i, i] not in (0, absent) for i in range(kernel.n)):
        raise InputError("fields are given both as a list and on the diagonal; keep one of the two")
    return Kernel([(*row[:i], values[i], *row[i + 1 :]) for i, row in enumerate(kernel)], kernel.names)
