"""The laws that a certificate can carry: Gaussian, a table of weights, and Ising."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm

from .fields import Fields, matrix_text, typed
from .limits import in_budget, require, require_bits, require_sweep
from .matrices import (
    Matrix,
    is_definite,
    is_rational,
    is_semidefinite,
    schur_complement,
    submatrix,
    transposed,
)
from .radicals import Logs, Number, bounded

Items = Sequence[int]
State = tuple[object, ...]

_MATRICES = {
    "covariance": "Gaussian covariance",
    "precision": "Gaussian precision",
    "ising-weights": "Ising weights e^(2J) (and e^(2h) on the diagonal)",
    "ising-couplings": "Ising couplings J (and h on the diagonal)",
}


class Gaussian:
    def __init__(self, covariance: Matrix) -> None:
        self._covariance = covariance

    def conditional(self, targets: Items, given: Items) -> Matrix:
        rest = schur_complement(submatrix(self._covariance, [*given, *targets]), len(given))
        assert rest is not None, "the covariance was checked to be semidefinite"
        return rest

    def status(self, left: Items, right: Items, given: Items) -> str:
        rest = self.conditional([*left, *right], given)
        if not all(row[i] for i, row in enumerate(rest)):
            return "undefined"
        return "dependent" if any(any(row[len(left) :]) for row in rest[: len(left)]) else "independent"

    def rho_squared(self, i: int, j: int, given: Items) -> Number:
        """None where a non-empty `given` leaves i or j no variance. With nothing given, a constant has 0."""
        (first, cross), (_, second) = self.conditional([i, j], given)
        if first and second:
            return cross * cross / (first * second)
        return None if given else Fraction(0)


class Table:
    """Positive whole weights, one for each joint value that can occur."""

    def __init__(self, weights: dict[State, int]) -> None:
        self._weights = weights

    def cells(self, left: Items, right: Items, given: Items) -> Iterator[tuple[int, int, int, int]]:
        """For each joint value: its weight, and that with only the left, only the right, and neither side."""
        joint: Counter[tuple[State, ...]] = Counter()
        for state, weight in self._weights.items():
            in_budget()
            joint[tuple([tuple([state[i] for i in side]) for side in (left, right, given)])] += weight
        sums: Counter[tuple[State | None, ...]] = Counter()
        for (x, y, z), weight in joint.items():
            for key in ((x, None, z), (None, y, z), (None, None, z)):
                sums[key] += weight
            in_budget()
        for (x, y, z), weight in joint.items():
            in_budget()
            yield weight, sums[x, None, z], sums[None, y, z], sums[None, None, z]

    def status(self, left: Items, right: Items, given: Items) -> str:
        """Values that cannot occur need no look: both sides of the identity have the same total."""
        cells = self.cells(left, right, given)
        return "independent" if all(xyz * z == xz * yz for xyz, xz, yz, z in cells) else "dependent"

    def information(self, i: int, j: int, given: Items) -> Logs:
        cells = list(self.cells([i], [j], given))
        whole = sum(cell[0] for cell in cells)
        return [
            (Fraction(side * cell[0], whole), weight)
            for cell in cells
            for side, weight in zip((1, -1, -1, 1), cell, strict=True)
            if in_budget()
        ]

    def variation(self, i: int, j: int, given: Items) -> Number:
        """The least total variation between the laws of i at the two values of j; None if `given` fixes j."""
        binary = all(len({state[k] for state in self._weights}) <= 2 for k in (i, j))
        require(binary, "the variation distance is for variables of two values")
        cells = self.cells([i], [j], given)
        gaps = (Fraction(abs(xyz * z - xz * yz), yz * (z - yz)) for xyz, xz, yz, z in cells if yz != z)
        return min(gaps, default=None)


def read_matrix(fields: Fields, kinds: Sequence[str]) -> tuple[str, Matrix]:
    model = Fields(fields.get("model", dict), "model", fields)
    kind = model.choice("type", kinds)
    if model.has("matrix"):
        matrix = model.to_matrix(model.get("matrix", list), "model.matrix")
        shown = matrix_text(model.get("matrix", list))
    else:
        matrix, shown = fields.matrix("kernel"), "kernel"
    model.finish()
    require(is_rational(matrix) and matrix == transposed(matrix), "the model must be rational and symmetric")
    fields.show("model", f"{_MATRICES[kind]} = {shown}")
    if kind == "ising-weights":
        require(all(weight > 0 for row in matrix for weight in row), "an Ising weight must be positive")
    return kind, matrix


def read_model(fields: Fields, needed: Items, only_independence: bool = False) -> Gaussian | Table:
    """The law, fit for questions about the `needed` items."""
    if fields.get("model", dict).get("type") == "table":
        return _read_table(fields)
    kinds = [kind for kind in _MATRICES if only_independence or kind != "ising-couplings"]
    kind, matrix = read_matrix(fields, kinds)
    if kind == "covariance":
        require(is_semidefinite(matrix), "the covariance is not positive semidefinite")
        return Gaussian(matrix)
    if kind == "precision":
        require(is_definite(matrix), "the precision matrix is not positive definite")
        return Gaussian(_inverse_on(matrix, needed))
    require_sweep(fields.n)
    return _enumerated(matrix if kind == "ising-weights" else _stand_in_weights(matrix))


def _inverse_on(matrix: Matrix, needed: Items) -> Matrix:
    """The inverse in the needed rows and columns, and zero elsewhere: J bordered by E leaves -Eᵀ J⁻¹ E."""
    items = range(len(matrix))
    bordered = [row + [int(i == k) for k in needed] for i, row in enumerate(matrix)]
    bordered += [[int(i == k) for i in items] + [0] * len(needed) for k in needed]
    inverse: Matrix = [[0] * len(matrix) for _ in items]
    for i, row in zip(needed, schur_complement(bordered, len(matrix)) or (), strict=True):
        for j, entry in zip(needed, row, strict=True):
            inverse[i][j] = -entry
    return inverse


def _read_table(fields: Fields) -> Table:
    model = Fields(fields.get("model", dict), "model", fields)
    model.get("type", str)
    weights: Counter[State] = Counter()
    for row in model.objects("rows"):
        state = tuple(typed(value, str, row.place("values")) for value in row.get("values", list))
        require(len(state) == fields.n, f"{row.place('values')} must hold one value for each item")
        weight = row.rational("weight")
        require(weight > 0 and weight.denominator == 1, f"{row.place('weight')} must be a positive integer")
        weights[state] += weight.numerator
    model.finish()
    require(weights, "the table has no rows")
    fields.show("model", f"the law of the table in the file, with {len(weights):,} distinct rows")
    return Table(weights)


def _stand_in_weights(couplings: Matrix) -> Matrix:
    """Weights that give the same independences as these couplings.

    With d the common denominator, an independence equates two polynomials in t = e^(2/d), which is
    transcendental. Their coefficients lie in 0..4^n, so they agree iff they do at t = 2^(2n+1).
    """
    denominator = 1
    for row in couplings:
        for coupling in row:
            denominator = bounded(lcm(denominator, coupling.denominator))
    exponents = [[int(x * denominator) * (2 * len(row) + 1) for x in row if in_budget()] for row in couplings]
    require_bits(sum(abs(exponent) for row in exponents for exponent in row) // 2)
    return [[Fraction(2) ** exponent for exponent in row] for row in exponents]


def _enumerated(ratios: Matrix) -> Table:
    """Each pair that agrees, and each spin that is +1, multiplies the weight by its ratio."""
    weights: dict[State, int] = {(): 1}
    for k, row in enumerate(ratios):
        factors = [(j, x.numerator, x.denominator) for j, x in enumerate(row[: k + 1]) if x != 1]
        longer: dict[State, int] = {}
        for state, before in weights.items():
            for spin in (-1, 1):
                weight, partners = before, (*state, 1)
                for j, agreeing, differing in factors:
                    weight = bounded(weight * (agreeing if partners[j] == spin else differing))
                longer[*state, spin] = bounded(weight)
        weights = longer
    return Table(weights)
