"""Whether a Gaussian model is walk-summable: the regime in which far nodes have little influence.

Let D be the diagonal of the precision matrix, and A the absolute values off it. The question is about the
*Perron root*, the largest eigenvalue of D^-1 A.

It is the spectral norm of D^-1/2 A D^-1/2. Any vector x > 0 brackets it by rationals,

    x'Ax / x'Dx  <=  root  <=  max (Ax)_i / (Dx)_i     (Rayleigh; Collatz and Wielandt),

so floats and balls may propose x, and the bounds computed from it are rigorous however poor it is.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import networkx as nx
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactpma.graphical.models.gaussian import GaussianModel, as_model
from exactpma.graphical.models.model import ModelLike
from exactpma.numbers.rationals import format_rational, from_flint, rational, to_flint
from exactpma.numbers.reals import DIGITS, Enclosure, midpoint
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.budget import poll, time_limit
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import np

MAX_CONNECTED = 2000

_GUARD_BITS = 100
_FLOAT_SLACK = 2.0**-40


@dataclass(frozen=True)
class WalkSummability:
    """`norm` encloses the spectral norm of the absolute partial correlations.

    `holds` says whether it is at most `alpha`, or below 1 when `alpha` is None. `on_boundary` says that it
    equals that bound exactly. The witness is `weights`, a positive vector x: with D the precision matrix's
    diagonal and A the absolute values off it, the norm is at most max (Ax)_i / (Dx)_i, and at least
    x'Ax / x'Dx on any connected component.

    Examples
    --------
    >>> walk_summable([[2, 1], [1, 2]], "1/2").on_boundary
    True
    """

    holds: bool
    alpha: Fraction | None
    norm: Enclosure
    on_boundary: bool
    weights: tuple[Fraction, ...]

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        bound = "1" if self.alpha is None else format_rational(self.alpha)
        answer = f"{'' if self.holds else 'not '}walk-summable"
        if self.alpha is not None:
            answer += f" with alpha = {bound}"
        size = f"{'below' if self.holds else 'above'} {bound}, in {self.norm}"
        size = f"exactly {bound}" if self.on_boundary else size
        return f"{answer}\nthe norm of the absolute partial correlations is {size}"


def walk_summable(
    model: ModelLike, alpha: NumberLike | None = None, *, timeout: float | None = None
) -> WalkSummability:
    """Decide exactly whether the norm of the absolute partial correlations is below 1, or at most `alpha`.

    Parameters
    ----------
    model
        A `GaussianModel` or a covariance matrix, of rationals.
    alpha
        At least 0 and below 1.
    timeout
        In seconds.

    Returns
    -------
    A `WalkSummability`.

    Raises
    ------
    InputError
        The model is not Gaussian, rational and regular, or `alpha` is out of range.
    TimeoutError
        The time ran out.

    References
    ----------
    Anandkumar, Tan and Willsky, *High-Dimensional Graphical Model Selection* (slides).

    Examples
    --------
    >>> model = GaussianModel.from_precision([[2, -1], [-1, 2]])
    >>> walk_summable(model).holds, walk_summable(model, "1/2").holds, walk_summable(model, "0.4999").holds
    (True, True, False)
    """
    alpha = None if alpha is None else checked_alpha(alpha)
    bound = Fraction(1) if alpha is None else alpha
    model = as_model(model)
    if not isinstance(model, GaussianModel):
        raise InputError("walk-summability is for Gaussian models; for an Ising model use ising_regime")
    if not model.precision.is_rational:
        raise InputError("walk-summability needs a rational model; rescale the variables to clear the roots")
    rows = model.precision.rational_rows()
    components = [sorted(component) for component in nx.connected_components(model.graph)]
    if (largest := max(map(len, components), default=0)) > MAX_CONNECTED:
        raise LimitError(
            f"the graph has {largest:,} connected variables, past the limit of {MAX_CONNECTED:,}; use fewer"
        )

    side, lower, upper = -1, Fraction(0), Fraction(0)
    weights: dict[int, Fraction] = {}
    with time_limit(timeout):
        for items in components:
            problem = PerronProblem(rows, items)
            bracket = problem.bracket(DIGITS + 2)
            if bound <= bracket.upper:
                side = max(side, 1 if bound < bracket.lower else problem.compare(bound))
            lower, upper = max(lower, bracket.lower), max(upper, bracket.upper)
            weights.update(zip(items, bracket.vector, strict=True))
    norm = Enclosure(bound, bound) if side == 0 else Enclosure(lower, upper)
    holds = side < 0 if alpha is None else side <= 0
    return WalkSummability(holds, alpha, norm, side == 0, tuple(weights[i] for i in range(model.n)))


def checked_alpha(alpha: NumberLike) -> Fraction:
    if not 0 <= (exact := rational("alpha", alpha)) < 1:
        raise InputError(f"alpha is {quoted(alpha)}; give a number that is at least 0 and below 1")
    return exact


@dataclass(frozen=True)
class Bracket:
    lower: Fraction
    upper: Fraction
    vector: tuple[Fraction, ...]


class PerronProblem:
    """One connected block: the diagonal of a precision matrix, and the absolute values off it."""

    def __init__(self, rows: Sequence[Sequence[Fraction]], items: Sequence[int]) -> None:
        self.size = len(items)
        self._diagonal = [to_flint(rows[i][i]) for i in items]
        self._weights = fmpq_mat(self.size, self.size)
        self._edges = [
            (a, b) for a, i in enumerate(items) for b, j in enumerate(items) if i != j and rows[i][j]
        ]
        for a, b in self._edges:
            self._weights[a, b] = abs(to_flint(rows[items[a]][items[b]]))

    def compare(self, bound: Fraction) -> int:
        """The exact sign of root - bound, from one rational solve.

        Let M = bound D - A. If root <= bound, M without its last item is a regular M-matrix, so some x > 0
        has Mx = (0, ..., 0, s). Multiplying by the Perron vector shows that s has the sign of bound - root.
        """
        last = self.size - 1
        matrix = (-self._weights).tolist()
        for a, entry in enumerate(self._diagonal):
            matrix[a][a] = to_flint(bound) * entry
        head = fmpq_mat(last, last, [entry for row in matrix[:last] for entry in row[:last]])
        try:
            vector = [*head.solve(fmpq_mat(last, 1, [-row[last] for row in matrix[:last]])).entries(), 1]
        except ZeroDivisionError:
            return 1
        if min(vector) <= 0:
            return 1
        slack = sum(entry * x for entry, x in zip(matrix[last], vector, strict=True))
        return int(slack < 0) - int(slack > 0)

    def bracket(self, digits: int) -> Bracket:
        """Bounds that agree to `digits` digits, by Noda's quadratically convergent inverse iteration."""
        if not self._edges:
            return Bracket(Fraction(0), Fraction(0), (Fraction(1),))
        bits = digits * 10 // 3 + _GUARD_BITS
        while True:
            with ctx.workprec(bits):
                if found := self._iterate(digits):
                    return found
            bits *= 2

    def _iterate(self, digits: int) -> Bracket | None:
        """None when rounding spoils the vector, and more bits are needed."""
        roots = [arb(entry).sqrt() for entry in self._diagonal]
        scaled = arb_mat(self.size, self.size)
        for a, b in self._edges:
            scaled[a, b] = (self._weights[a, b] / (roots[a] * roots[b])).mid()
        shift, vector = self._float_start(scaled)
        previous = None
        while True:
            poll()
            shifted = -scaled
            for a in range(self.size):
                shifted[a, a] = shift
            vector = shifted.solve(vector, nonstop=True, algorithm="approx")
            entries = [(x / root).mid() for x, root in zip(vector.entries(), roots, strict=True)]
            if not all(x.is_finite() and x > 0 for x in entries):
                return None
            found = self._bounds([to_flint(midpoint(x)) for x in entries])
            if (found.upper - found.lower) * 10**digits <= found.lower:
                return found
            if previous is not None and found.upper >= previous:
                return None
            previous = found.upper
            # Staying just above the upper bound keeps the inverse positive and the system regular.
            shift = (arb(to_flint(found.upper)) * (1 + arb(2) ** (_GUARD_BITS // 2 - ctx.prec))).mid()

    def _float_start(self, scaled: arb_mat) -> tuple[arb, arb_mat]:
        """A shift a little above the root, and a positive vector near the Perron vector."""
        top = max(scaled[edge] for edge in self._edges)
        rounded = np.zeros((self.size, self.size))
        for edge in self._edges:
            rounded[edge] = float(scaled[edge] / top)
        values, vectors = np.linalg.eigh(rounded)
        slack = _FLOAT_SLACK * ctx.prec / 200  # grows on each retry, in case the floats were worse than usual
        start = [abs(float(x)) + _FLOAT_SLACK for x in vectors[:, -1]]
        return (top * float(values[-1]) * (1 + slack)).mid(), arb_mat(self.size, 1, start)

    def _bounds(self, vector: list[fmpq]) -> Bracket:
        pushed = (self._weights * fmpq_mat(self.size, 1, vector)).entries()
        held = [entry * x for entry, x in zip(self._diagonal, vector, strict=True)]
        upper = max(a / d for a, d in zip(pushed, held, strict=True))
        lower = sum(map(operator.mul, pushed, vector)) / sum(map(operator.mul, held, vector))
        return Bracket(from_flint(lower), from_flint(upper), tuple(map(from_flint, vector)))
