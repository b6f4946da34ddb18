"""Whether a Gaussian model is walk-summable: the regime in which far nodes have little influence."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import networkx as nx

from exactpma.graphical.models.gaussian import GaussianModel, as_model
from exactpma.graphical.models.model import ModelLike
from exactpma.graphical.regimes.perron import Bracket, PerronProblem
from exactpma.numbers.aliases import NumberLike
from exactpma.numbers.arguments import rational
from exactpma.numbers.enclosures import DIGITS, Enclosure
from exactpma.numbers.rationals import format_rational
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, LimitError, quoted

MAX_CONNECTED = 2000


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
        return (
            f"{answer}\nthe norm of the absolute partial correlations is "
            f"{f'exactly {bound}' if self.on_boundary else size}"
        )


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

    Examples
    --------
    >>> model = GaussianModel.from_precision([[2, -1], [-1, 2]])
    >>> walk_summable(model).holds, walk_summable(model, "1/2").holds, walk_summable(model, "0.4999").holds
    (True, True, False)
    """
    alpha = None if alpha is None else checked_alpha(alpha)
    bound = Fraction(1) if alpha is None else alpha
    deadline = Deadline(timeout)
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
    for items in components:
        problem = PerronProblem(rows, items)
        bracket = problem.bracket(DIGITS + 2, deadline)
        side = max(side, _side(problem, bracket, bound))
        lower, upper = max(lower, bracket.lower), max(upper, bracket.upper)
        weights.update(zip(items, bracket.vector, strict=True))
    norm = Enclosure(bound, bound) if side == 0 else Enclosure(lower, upper)
    holds = side < 0 if alpha is None else side <= 0
    return WalkSummability(holds, alpha, norm, side == 0, tuple(weights[i] for i in range(model.n)))


def checked_alpha(alpha: Any) -> Fraction:
    if not 0 <= (exact := rational("alpha", alpha)) < 1:
        raise InputError(f"alpha is {quoted(alpha)}; give a number that is at least 0 and below 1")
    return exact


def _side(problem: PerronProblem, bracket: Bracket, bound: Fraction) -> int:
    if bracket.lower <= bound <= bracket.upper:
        return problem.compare(bound)
    return 1 if bound < bracket.lower else -1
