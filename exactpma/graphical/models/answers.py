"""The answer to one question of independence. It is exact, except for the p-value of a sample."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from exactpma.graphical.models.variables import variables_text
from exactpma.linalg.subsets import Subset
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import Number, format_number, sqrt
from exactpma.numbers.reals import DIGITS, Enclosure, Real, approximately, ball, enclose
from exactpma.runtime.errors import InputError
from exactpma.runtime.wording import count_text


@dataclass(frozen=True)
class NullLaw:
    """The law of a sample's CMI where the population is independent.

    For "t", Student's t is ±sqrt(degrees·(e^(2·CMI) - 1)), which is exact for Gaussians. For the others,
    2·size·CMI is chi-squared in large samples.
    """

    test: Literal["t", "Bartlett's chi²", "G²"]
    degrees: int
    size: float = 0

    def statistic(self, cmi: float) -> float:
        """Without its sign."""
        if self.test != "t":
            return 2 * self.size * cmi
        return math.sqrt(self.degrees * math.expm1(2 * cmi)) if cmi < 300 else math.inf

    def p_value(self, cmi: float) -> float:
        from scipy.special import chdtrc, stdtr

        if self.test == "t":
            return 2 * float(stdtr(self.degrees, -self.statistic(cmi)))
        return float(chdtrc(float(self.degrees), self.statistic(cmi)))

    def critical_cmi(self, level: float) -> float:
        from scipy.special import chdtri, stdtrit

        if self.test == "t":
            t = float(stdtrit(self.degrees, level / 2))
            return math.log1p(t * t / self.degrees) / 2
        return float(chdtri(float(self.degrees), level)) / (2 * self.size)


def gaussian_null(residual: int, left: int = 1, right: int = 1) -> NullLaw | None:
    """For sides of these ranks, where `residual` degrees of freedom are left by the mean and the given
    variables. None when the rows are too few."""
    if residual < left + right:
        return None
    if left == right == 1:
        return NullLaw("t", residual - 1)
    return NullLaw("Bartlett's chi²", left * right, residual - (left + right + 1) / 2)


def discrete_null(samples: int, left: int, right: int, given: int) -> NullLaw | None:
    """For sets of variables with so many joint values. None for a constant, or past the range of floats."""
    degrees = (left - 1) * (right - 1) * given
    return NullLaw("G²", degrees, samples) if 0 < degrees < 10**300 and samples < 10**300 else None


@dataclass(frozen=True)
class Relation:
    """With probability 1, the variable is `Σ coefficient·other + constant`; None is an unknown constant."""

    variable: int
    coefficients: tuple[tuple[int, Number], ...]
    constant: Number | None
    names: tuple[str, ...]

    def within(self, indices: Subset, names: tuple[str, ...]) -> "Relation":
        """The same among more variables, where variable i has the index `indices[i]`."""
        terms = tuple((indices[i], x) for i, x in self.coefficients)
        return Relation(indices[self.variable], terms, self.constant, names)

    def __str__(self) -> str:
        def term(coefficient: Number, name: str) -> str:
            size = "" if abs(coefficient) == 1 and name else format_number(abs(coefficient))
            size = f"({size})" if isinstance(coefficient, Surd) and len(coefficient.squares) > 1 else size
            return f"{'-' if coefficient < 0 else '+'} {size} {name}".replace("  ", " ", 1).rstrip()

        def label(name: str) -> str:
            return f"X{name}" if name.isdigit() else name

        terms = [term(value, label(self.names[other])) for other, value in self.coefficients]
        if self.constant is None:
            terms.append("+ constant")
        elif self.constant or not terms:
            terms.append(term(self.constant, ""))
        right = " ".join(terms)
        return f"{label(self.names[self.variable])} = {'-' if right[0] == '-' else ''}{right[2:]}"


@dataclass(frozen=True)
class Independence:
    """Whether `left` is independent of `right` given `given`.

    `cmi` is in nats, and None when the status is undefined. `rho_squared` and `sign` describe the partial
    correlation of two Gaussian variables. `relation` shows why a test is undefined or its CMI infinite.

    All that is exact, and about the model or the table itself. For a sample of `samples` observations,
    `test`, `statistic`, `degrees_of_freedom` and `p_value` are statistics about the population, in floats.
    They are None without a sample, or with too small a one.

    Examples
    --------
    >>> from exactpma.graphical import DiscreteModel, ci
    >>> found = ci(DiscreteModel.from_counts([[40, 10], [11, 39]]), 0, 1)
    >>> found.status, found.test, found.degrees_of_freedom, found.p_value < 1e-8
    ('dependent', 'G²', 1, True)
    """

    left: Subset
    right: Subset
    given: Subset
    names: tuple[str, ...]
    status: Literal["independent", "dependent", "undefined"]
    reason: str
    cmi: Real | None
    rho_squared: Number | None = None
    sign: int | None = None
    relation: Relation | None = None
    samples: int | None = None
    _null: NullLaw | None = field(default=None, compare=False)

    @property
    def rho(self) -> Enclosure | None:
        """The partial correlation with its sign, to 30 digits."""
        return self._rho(DIGITS)

    def _rho(self, digits: int) -> Enclosure | None:
        if self.rho_squared is None or self.sign is None:
            return None
        square, sign = self.rho_squared, self.sign
        if isinstance(square, Fraction) and isinstance(root := sqrt(square), Fraction):
            return enclose(sign * root)
        return enclose(lambda: sign * ball(square).sqrt(), digits)

    @property
    def test(self) -> str | None:
        """Its name: "t" for two Gaussian variables, "Bartlett's chi²" for sets, and "G²" for labels."""
        return self._null.test if self._null else None

    @property
    def degrees_of_freedom(self) -> int | None:
        return self._null.degrees if self._null else None

    @property
    def statistic(self) -> float | None:
        return self._null.statistic(float(self.cmi or 0)) * (self.sign or 1) if self._null else None

    @property
    def p_value(self) -> float | None:
        return self._null.p_value(float(self.cmi or 0)) if self._null else None

    def __bool__(self) -> bool:
        if self.status == "undefined":  # an open question must never pass for a "no"
            raise InputError(f"the test is undefined: {self.reason}")
        return self.status == "independent"

    def __str__(self) -> str:
        question = f"{variables_text(self.left, self.names)} and {variables_text(self.right, self.names)}"
        question += f" given {variables_text(self.given, self.names)}" if self.given else ""
        lines = [f"{self.status}: {question}", self.reason]
        if self.status == "dependent" and self.rho_squared is not None:
            exact, square = format_number(self.rho_squared), self.rho_squared
            shown = f"{exact} = " if len(exact) <= 200 and square != 1 else ""
            lines.append(f"rho² = {shown}{approximately(square)}")
        if self.status == "dependent":
            lines.append(f"CMI = {self.cmi} nats")
        if self._null:
            chance = f"= {self.p_value:.4g}" if self.p_value else "< 1e-300"
            rho = "" if self.rho is None else f"rho = {float(self.rho):.4g}, "
            lines.append(
                f"statistics of the {self.samples:,} samples: {rho}{self.test} = {self.statistic:.4g} "
                f"on {count_text(self._null.degrees, 'degree')} of freedom, p {chance}"
            )
        return "\n".join(lines)

    __repr__ = __str__
