"""Gaussian and Ising models with traced parameters: each question is answered by its definition."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import Any

from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.graphical.models.model import Model
from exactpma.graphical.models.variables import Variables, has_numbered_labels
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import subsets_to_order
from exactpma.runtime.arguments import MatrixLike
from exactpma.tracing.merging import Selection, merge
from exactpma.tracing.models.builtin_calls import REDUCTIONS
from exactpma.tracing.models.every_size import SizelessGaussian, SizelessKernel
from exactpma.tracing.models.irrationals import Logarithm, Ordered
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import Traced, condition, holds, number

_MOST_VARIABLES = 8


class _Model(Traced, Model):
    def __init__(self, matrix: Any, names: Iterable[object] | None) -> None:
        self._matrix = Kernel(matrix, names)
        if not self._matrix.domain.ordered:
            raise Untraceable("it makes a graphical model of a matrix that may not be real")
        self.n, self.names = self._matrix.n, self._matrix.names
        self._numbered_labels = has_numbered_labels(matrix, names)
        current().require(holds(self._matrix.is_symmetric))

    def _test(self, left: Subset, right: Subset, given: Subset) -> Any:
        return _Independence(self, left, right, given)

    def _adjacent(self, i: int, j: int) -> Node:
        others = [name for k, name in enumerate(self.names) if k not in (i, j)]
        return nodes.negation(holds(self.independent(self.names[i], self.names[j], others)))

    @property
    def edges(self) -> Any:
        return _Edges((self._adjacent(*pair), pair) for pair in combinations(range(self.n), 2))


class _Edges(Selection):
    def settled(self) -> Any:
        return tuple(super().settled())


class _Independence(Traced):
    attributes = ("status", "cmi", "rho_squared")

    def __init__(self, model: _Model, *question: Subset) -> None:
        self._model, self._question = model, question

    def where_true(self) -> Node:
        return holds(self._model.independent(*self._question))

    @property
    def status(self) -> Any:
        return merge(self.where_true(), "independent", "dependent")

    @property
    def cmi(self) -> Any:
        return self._model.cmi(*self._question)

    @property
    def rho_squared(self) -> Any:
        left, right, _ = self._question
        if not isinstance(self._model, _Gaussian) or len(left + right) > 2:
            return None
        top, bottom = self._model.volumes(*self._question)
        return 1 - math.prod(bottom) / math.prod(top)


def _is_definite(K: Kernel) -> list[Node]:
    return [holds(K.minor(range(size)) > 0) for size in range(1, K.n + 1)]


class _Gaussian(_Model):
    attributes = (
        "n", "names", "source", "is_regular", "covariance", "precision", "edges", "independent", "cmi",
        "conditional_covariance",
    )  # fmt: skip
    is_regular = True

    def __init__(
        self, matrix: MatrixLike, names: Iterable[object] | None = None, source: str = "covariance"
    ) -> None:
        super().__init__(matrix, names)
        self.source, run = source, current()
        if source == "covariance" and not all(map(run.known, _is_definite(self._matrix))):
            raise Untraceable("its covariance may be singular; assume that the leading minors are positive")
        run.require(nodes.every(_is_definite(self._matrix)))
        if self.n <= _MOST_VARIABLES:
            run.learn(nodes.every(holds(self._matrix.minor(S) > 0) for S in subsets_to_order(self.n, self.n)))

    @property
    def covariance(self) -> Kernel:
        return self._matrix if self.source == "covariance" else self._matrix.inverse()

    @property
    def precision(self) -> Kernel:
        return self._matrix if self.source == "precision" else self._matrix.inverse()

    def _dual(self, *sets: Subset) -> list[int]:
        """The conditioning set; for a precision matrix, by Jacobi's identity, all that is not named."""
        if self.source == "covariance":
            return sorted(sets[-1])
        return [k for k in range(self.n) if not any(k in subset for subset in sets)]

    def _cross(self, i: int, j: int, rest: list[int]) -> Any:
        if i == j:
            return self._matrix.minor([i, *rest])
        return self._matrix.minor([min(i, j), *rest], [max(i, j), *rest])

    def _independent(self, left: Subset, right: Subset, given: Subset) -> Any:
        rest = self._dual(left, right, given)
        return condition(nodes.every(holds(self._cross(i, j, rest) == 0) for i in left for j in right))

    def volumes(self, left: Subset, right: Subset, given: Subset) -> tuple[list[Any], list[Any]]:
        """The minors whose quotient is e^(2·CMI)."""
        rest, minor = self._dual(left, right, given), self._matrix.minor
        volumes = (
            [minor([*left, *rest]), minor([*right, *rest])],
            [minor([*left, *right, *rest]), minor(rest)],
        )
        current().learn(nodes.every(holds(volume > 0) for side in volumes for volume in side))
        return volumes

    def cmi(self, left: Variables, right: Variables, given: Variables = ()) -> Any:
        top, bottom = self.volumes(*self._question(left, right, given))
        logs = [Logarithm({number(volume) or nodes.ONE: Fraction(1, 2)}) for volume in (*top, *bottom)]
        return logs[0] + logs[1] - logs[2] - logs[3]

    def conditional_covariance(self, i: int | str, j: int | str, given: Variables = ()) -> Any:
        (first,), (second,), known = self._indices(i), self._indices(j), self._indices(given)
        if first in known or second in known:
            return Fraction(0)
        if self.source == "covariance":
            top, bottom = self._cross(first, second, sorted(known)), self._matrix.minor(known)
        else:
            rest = self._dual((first, second), known)
            top = self._matrix.minor(rest) if first == second else -self._cross(first, second, rest)
            bottom = self._matrix.minor(self._dual(known))
        current().learn(holds(bottom > 0))
        return top / bottom


class _Information(Ordered):
    """The CMI of spins weighs its logarithms by probabilities, so only its sign is a formula."""

    def __init__(self, vanishes: object) -> None:
        self._size = merge(holds(vanishes), 0, 1)

    def sides(self, other: object) -> tuple[Any, int]:
        if number(other) is not nodes.ZERO:
            raise Untraceable("it compares the CMI of spins with a value other than 0")
        return self._size, 0


class _Ising(_Model):
    attributes = (
        "n", "names", "scale", "parameters", "edges", "tanh", "independent", "cmi", "marginal", "probability",
        "variation",
    )  # fmt: skip

    def __init__(self, matrix: Any, fields: Any = None, names: Any = None, scale: str = "tanh") -> None:
        super().__init__(matrix, names)
        self.scale, self._absent, rows = scale, int(scale == "weight"), self._matrix.rows
        if self.n > _MOST_VARIABLES:
            raise Untraceable(f"its Ising model has more than {_MOST_VARIABLES} spins")
        if fields is not None:
            diagonal = list(fields)
            free = (holds((row[i] == 0) | (row[i] == self._absent)) for i, row in enumerate(rows))
            current().require(nodes.every([nodes.truth(len(diagonal) == self.n), *free]))
            rows = tuple((*row[:i], diagonal[i], *row[i + 1 :]) for i, row in enumerate(rows))
        self.parameters = Kernel(rows, self.names)
        current().require(self.in_range(self.parameters, scale))

    @staticmethod
    def in_range(parameters: Kernel, scale: str) -> Node:
        values: list[Any] = [x for i, row in enumerate(parameters.rows) for x in row[i:]]
        return nodes.every(holds(x > 0 if scale == "weight" else (x > -1) & (x < 1)) for x in values)

    def _adjacent(self, i: int, j: int) -> Node:
        return holds(self.parameters[i, j] != self._absent)

    def _factor(self, i: int, j: int, sign: int) -> Any:
        value = self.parameters[min(i, j), max(i, j)]
        if self.scale == "weight":
            return value if sign > 0 else 1
        return 1 + value if sign > 0 else 1 - value

    def tanh(self, i: int | str, j: int | str) -> Any:
        pair = *self._indices(i), *self._indices(j)
        if self.scale == "tanh":
            return self.parameters[pair]
        return self._share(self._factor(*pair, 1) - 1, self._factor(*pair, 1) + 1)  # type: ignore[call-arg]

    @cached_property
    def _weights(self) -> dict[tuple[int, ...], Any]:
        weights: dict[tuple[int, ...], Any] = {(): Fraction(1)}
        for k in range(self.n):
            weights = {
                (*x, s): weight * math.prod(self._factor(j, k, s * spin) for j, spin in enumerate((*x, 1)))
                for x, weight in weights.items()
                for s in (-1, 1)
            }
        return weights

    def _weight(self, variables: Sequence[int], values: Sequence[int]) -> Any:
        chosen = list(zip(variables, values, strict=True))
        return sum(w for x, w in self._weights.items() if all(x[i] == s for i, s in chosen))

    def _share(self, part: Any, total: Any) -> Any:
        current().learn(holds(total > 0))
        return part / total

    def marginal(self, variables: Variables) -> dict[tuple[int, ...], Any]:
        wanted = self._indices(variables)
        ordered = sorted(wanted)
        states = (tuple(x[ordered.index(i)] for i in wanted) for x in product((-1, 1), repeat=len(wanted)))
        return {x: self._share(self._weight(wanted, x), self._weight((), ())) for x in states}

    def probability(self, values: Sequence[int] | Mapping[Any, int]) -> Any:
        variables = self._indices(values if isinstance(values, Mapping) else self.names)
        spins = list(values.values() if isinstance(values, Mapping) else values)
        current().require(nodes.truth(len(spins) == len(variables) and {*spins} <= {-1, 1}))
        return self._share(self._weight(variables, spins), self._weight((), ()))

    def _independent(self, left: Subset, right: Subset, given: Subset) -> Any:
        """Each table of the two sides has rank one: its entries are positive, so one corner decides."""
        equations = []
        for x in product((1, -1), repeat=len(given)):
            first, *others = product((1, -1), repeat=len(left))
            top, *lower = product((1, -1), repeat=len(right))
            cell = {
                (a, b): self._weight(left + right + given, a + b + x)
                for a in (first, *others)
                for b in (top, *lower)
            }
            equations += [
                cell[first, top] * cell[a, b] == cell[first, b] * cell[a, top] for a in others for b in lower
            ]
        return condition(nodes.every(map(holds, equations)))

    def cmi(self, left: Variables, right: Variables, given: Variables = ()) -> Any:
        return _Information(self.independent(left, right, given))

    def variation(self, i: int | str, j: int | str, given: Variables = ()) -> Any:
        (first,), (second,), rest = self._question([i], [j], given)

        def chance(s: int, x: tuple[int, ...]) -> Any:
            return self._share(
                self._weight((first, second, *rest), (1, s, *x)), self._weight((second, *rest), (s, *x))
            )

        return REDUCTIONS[min](abs(chance(1, x) - chance(-1, x)) for x in product((-1, 1), repeat=len(rest)))


def _from_covariance(covariance: MatrixLike, names: Iterable[object] | None = None) -> Traced:
    if isinstance(covariance, SizelessKernel):
        return SizelessGaussian(covariance, names)
    return _Gaussian(covariance, names)


def _ci(model: Any, left: Variables, right: Variables, given: Variables = (), **_: Any) -> _Independence:
    law = model if isinstance(model, _Model) else _Gaussian(model)
    return _Independence(law, *law._question(left, right, given))


ATTRIBUTES = {*_Gaussian.attributes, *_Ising.attributes, *_Independence.attributes}
MODELLED: dict[str, Callable[..., Any]] = {
    "GaussianModel": _from_covariance,
    "GaussianModel.from_covariance": lambda matrix, names=None: _from_covariance(matrix, names),
    "GaussianModel.from_precision": lambda matrix, names=None: _Gaussian(matrix, names, "precision"),
    "IsingModel.from_tanh": lambda matrix, fields=None, names=None: _Ising(matrix, fields, names),
    "IsingModel.from_weights": lambda matrix, fields=None, names=None: _Ising(
        matrix, fields, names, "weight"
    ),
    "ci": _ci,
}
