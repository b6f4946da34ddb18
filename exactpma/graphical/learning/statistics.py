"""The statistics that structure learning thresholds: exact values of one test of i and j given a set.

A test yields a *key*, which orders tests as the statistic does and is cheaper: rho² stands for a Gaussian
CMI.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from exactpma.graphical.models.covariances import Covariance, from_quotient, gaussian_cmi
from exactpma.graphical.models.finite import FiniteModel
from exactpma.graphical.models.gaussian import GaussianModel
from exactpma.graphical.models.model import Model
from exactpma.graphical.models.variables import Pair, edge_text, variables_text
from exactpma.linalg.subsets import Subset
from exactpma.numbers.rationals import to_flint
from exactpma.numbers.reals import Enclosure, Real, ball, enclose, extreme
from exactpma.runtime.arguments import one_of
from exactpma.runtime.errors import InputError, StatisticalWarning, warn

Key: TypeAlias = Any
"""It orders tests as their statistic does: a rational of FLINT's or Python's, a `Surd`, or a `Real`."""
TESTS = ("cmi", "covariance", "variation")
_LARGE = 10**300


class Statistic(ABC):
    """By default the key is the value, and a float filter estimates it as it is."""

    name: str
    _undefined: tuple[int, int, Subset] | None = None
    """A test that was passed over, if any was."""
    _zero: Key = Fraction(0)

    def __init__(self, model: Any) -> None:
        self.model = model

    def key(self, i: int, j: int, given: Subset) -> Key:
        """None where the test is undefined. A constant is independent of all, so every pair has a key."""
        key = self._key(i, j, given)
        if key is None and not {i, j}.intersection(self.model._constants):
            if not given:
                raise InputError(
                    f"{edge_text((i, j), self.model.names)} cannot be tested, since too few rows hold "
                    "both, or one is constant in those rows; leave out one of the two columns"
                )
            self._undefined = self._undefined or (i, j, given)
        return self._zero if key is None and not given else key

    def warn(self, separators: Mapping[Pair, Subset] | None = None) -> None:
        """Say what the answer rests on, if the model is degenerate."""
        for caveat in self._caveats(separators or {}):
            warn(caveat, StatisticalWarning)

    def _caveats(self, separators: Mapping[Pair, Subset]) -> Iterator[str]:
        names, gaps = self.model.names, self.model._gaps
        if constants := self.model._constants:
            yield f"a constant counts as independent of everything: {variables_text(constants[:10], names)}"
        if gaps and separators:
            kept, pair = min((gaps.kept((*pair, *given)), pair) for pair, given in separators.items())
            if (share := kept / gaps.total) < 1 / 4:
                edge = edge_text(pair, names)
                yield f"{edge} was dropped by a test that keeps only {share:.0%} of the data"
        if self._undefined:
            i, j, given = self._undefined
            cause = "that determines one of them" + " or leaves too few rows" * bool(gaps)
            test = f"{names[i]} and {names[j]} given {variables_text(given, names)}"
            yield f"the test of {test} is undefined, as {cause}; such tests are passed over"

    @abstractmethod
    def _key(self, i: int, j: int, given: Subset) -> Key: ...

    def value(self, key: Key) -> Real | Fraction:
        return key if isinstance(key, Real) else from_quotient(key)

    def at_most(self, threshold: Real | Fraction) -> Callable[[Key], bool]:
        return lambda key: self.value(key) <= threshold

    def filter_bounds(self, value: Real | Fraction) -> tuple[float, float]:
        """Floats between which this value of the statistic lies, on the filter's scale."""
        return _outward(enclose(value, 17))

    def from_filter(self, estimate: float) -> float:
        """The statistic that a float on the filter's scale stands for."""
        return estimate


class GaussianStatistic(Statistic):
    def __init__(self, model: GaussianModel) -> None:
        super().__init__(model)
        model._require_numbers(range(model.n))
        self._as_key = to_flint if model._is_rational else Fraction
        self._zero = self._as_key(0)

    def _within(self, i: int, j: int, given: Subset) -> tuple[Covariance, int, int, Subset]:
        """The covariance that answers the test, and the test in its numbering."""
        if not self.model._observed:
            return self.model._law, i, j, given
        local = self.model._local((i,), (j,), given)
        return local.law, local.left[0], local.right[0], local.given


class GaussianCMI(GaussianStatistic):
    """The key is rho², and the filter estimates |rho|."""

    name = "cmi"

    def _key(self, i: int, j: int, given: Subset) -> Key:
        return Covariance.rho_squared(*self._within(i, j, given))

    def value(self, key: Key) -> Real:
        return gaussian_cmi(key)

    def at_most(self, threshold: Real | Fraction) -> Callable[[Key], bool]:
        bounds = _rho_squared_at(threshold)
        low, high = self._as_key(Fraction(bounds.lower)), self._as_key(Fraction(bounds.upper))
        return lambda key: bool(key <= low or (key <= high and self.value(key) <= threshold))

    def filter_bounds(self, value: Real | Fraction) -> tuple[float, float]:
        low, high = _outward(_rho_squared_at(value))
        return math.nextafter(math.sqrt(low), 0), math.nextafter(math.sqrt(high), 2) if high else 0.0

    def from_filter(self, estimate: float) -> float:
        return -math.log1p(-(estimate**2)) / 2 if estimate < 1 else math.inf


class ConditionalCovariance(GaussianStatistic):
    name = "covariance"

    def _key(self, i: int, j: int, given: Subset) -> Key:
        law, i, j, given = self._within(i, j, given)
        if self.model._gaps and law.determined((i, j), law.basis(given)) is not None:
            return None  # the covariance may be 0 only because the test has too few rows
        return abs(law.covariance_given(i, j, given))

    def _caveats(self, separators: Mapping[Pair, Subset]) -> Iterator[str]:
        yield from super()._caveats({})
        names = self.model.names
        for pair, given in separators.items():
            law, i, j, rest = self._within(*pair, given)
            if given and (fixed := law.determined((i, j), law.basis(rest))) is not None:
                yield (
                    f"{edge_text(pair, names)} was dropped only because {variables_text(given, names)} "
                    f"determines {names[pair[fixed == j]]}; drop the redundant variable, or use the cmi test"
                )
                return


class DiscreteCMI(Statistic):
    name = "cmi"

    def _key(self, i: int, j: int, given: Subset) -> Key:
        law = self.model._complete_cases((i, j, *given))
        return law and law._cmi((i,), (j,), given)


class VariationDistance(Statistic):
    """The larger of the two directions, so that the test is symmetric in i and j."""

    name = "variation"

    def _key(self, i: int, j: int, given: Subset) -> Key:
        law = self.model._complete_cases((i, j, *given))
        directions = (law._variation(i, j, given), law._variation(j, i, given)) if law else ()
        defined = [distance for distance in directions if distance is not None]
        return extreme(max, defined)[0] if defined else None


def statistic_for(model: Model, test: str) -> Statistic:
    one_of("test", test, TESTS)
    if isinstance(model, GaussianModel) and test != "variation":
        return GaussianCMI(model) if test == "cmi" else ConditionalCovariance(model)
    if isinstance(model, FiniteModel) and test == "cmi":
        return DiscreteCMI(model)
    if isinstance(model, FiniteModel) and test == "variation":
        model._require_binary(tuple(range(model.n)))
        return VariationDistance(model)
    kind, other = ("discrete", "covariance") if test == "variation" else ("Gaussian", "variation")
    raise InputError(f"the {test} test is for {kind} models; choose cmi or {other}")


def _rho_squared_at(cmi: Real | Fraction) -> Enclosure:
    """Bounds on 1 - exp(-2·cmi)."""
    if not cmi:
        return enclose(0)
    if cmi > 100:
        return Enclosure(1 - Fraction(1, 10**80), Fraction(1))
    if isinstance(cmi, Real):  # narrowed first, since a tiny sum of logarithms may need many digits
        bounds = cmi.enclosure(20)
        lower, upper = (_rho_squared_at(Fraction(end)) for end in (bounds.lower, bounds.upper))
        return Enclosure(lower.lower, upper.upper)
    return enclose(lambda: -(-2 * ball(cmi)).expm1(), 20)


def _outward(bounds: Enclosure) -> tuple[float, float]:
    """Floats outside the bounds of a number that is not negative. Zero stays exact."""
    low = math.nextafter(float(min(max(bounds.lower, 0), _LARGE)), 0)
    if bounds.upper > _LARGE:
        return low, math.inf
    return low, math.nextafter(float(bounds.upper), math.inf) if bounds.upper else 0.0
