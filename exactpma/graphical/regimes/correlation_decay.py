"""Whether an Ising model's couplings are weak enough for correlations to decay along its graph."""

from dataclasses import dataclass
from fractions import Fraction

from exactpma.graphical.models.ising import IsingModel
from exactpma.numbers.logarithms import log
from exactpma.numbers.rationals import format_rational, rational, to_fraction
from exactpma.numbers.reals import INFINITY, Enclosure, Real, ball, enclose
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.errors import InputError, quoted


@dataclass(frozen=True)
class IsingRegime:
    """`holds` says whether `alpha` = tanh(j_max) / tanh(j_star) is below 1; `j_star` = atanh(1 / degree).

    `j_min` and `j_max` are the sizes of the weakest and the strongest coupling, which is on
    `strongest_edge`. With no edge they are 0. At degree 1 or less no coupling is too strong: `j_star` is
    infinite.

    Examples
    --------
    >>> ising_regime(IsingModel.from_tanh([[0, "1/4"], ["1/4", 0]]), degree=2).alpha.strings()
    ('0.5', '0.5')
    """

    holds: bool
    alpha: Enclosure
    degree: Fraction
    j_star: Enclosure
    j_min: Enclosure
    j_max: Enclosure
    strongest_edge: tuple[int, int] | None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        side, relation = ("in", "<") if self.holds else ("outside", ">=")
        lines = [
            f"{side} the tractable regime: alpha {relation} 1",
            f"alpha  {self.alpha}",
            f"J*     {self.j_star} for degree {format_rational(self.degree)}",
            f"Jmax   {self.j_max}",
            f"Jmin   {self.j_min}",
        ]
        return "\n".join(lines)


def ising_regime(model: IsingModel, degree: NumberLike | None = None) -> IsingRegime:
    """Decide exactly whether the strongest coupling is below the critical one, atanh(1 / degree).

    Parameters
    ----------
    model
        An `IsingModel`.
    degree
        The graph's largest by default. For a graph drawn from G(p, c/p), give c.

    Returns
    -------
    An `IsingRegime`.

    Raises
    ------
    InputError
        The model is no Ising model, or the degree is negative.

    References
    ----------
    Anandkumar, Tan and Willsky, *High-Dimensional Graphical Model Selection* (slides).

    Examples
    --------
    >>> path = IsingModel.from_tanh([[0, "1/4", 0], ["1/4", 0, "-1/3"], [0, "-1/3", 0]])
    >>> ising_regime(path).alpha.lower, ising_regime(path, degree=3).holds
    (Fraction(2, 3), False)
    """
    if not isinstance(model, IsingModel):
        raise InputError(
            f"this needs an IsingModel, not a {type(model).__name__}; build one with from_couplings"
        )
    if degree is None:
        degree = max((count for _, count in model.graph.degree), default=0)
    if (degree := rational("degree", degree)) < 0:
        raise InputError(f"degree is {quoted(degree)}; give 0 or more")
    branching = max(degree, Fraction(1))
    j_star = (_atanh(1 / degree) if degree > 1 else INFINITY).enclosure()
    if not model.edges:
        return IsingRegime(True, enclose(0), degree, j_star, enclose(0), enclose(0), None)

    sizes = {edge: _size(model, *edge) for edge in model.edges}
    strongest = max(sizes, key=sizes.__getitem__)
    least, most = min(sizes.values()), sizes[strongest]
    if model.scale == "coupling":
        holds = degree <= 1 or _atanh(1 / degree) > most
        alpha = enclose(lambda: ball(most).tanh() * ball(branching))
        return IsingRegime(holds, alpha, degree, j_star, enclose(least), enclose(most), strongest)
    j_min, j_max, product = _atanh(least).enclosure(), _atanh(most).enclosure(), most * branching
    return IsingRegime(product < 1, enclose(product), degree, j_star, j_min, j_max, strongest)


def _size(model: IsingModel, i: int, j: int) -> Fraction:
    """|J| or |tanh J|, whichever is rational."""
    if model.scale == "coupling":
        return abs(to_fraction(model.parameters[i, j]))
    return abs(to_fraction(model.tanh(model.names[i], model.names[j])))


def _atanh(value: Fraction) -> Real:
    return log((1 + value) / (1 - value)) / 2
