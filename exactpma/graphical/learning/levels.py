"""A threshold from the level of a test. This is a statistic, found in floats; what is done with it is exact.

An edge stays only if all its tests exceed the threshold. So with the largest critical CMI of any test, a pair
that some small set separates keeps its edge with probability at most the level: exactly so for Gaussians, and
in large samples for labels.
"""

import math
import warnings
from collections.abc import Iterator
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from itertools import combinations
from typing import Any

from exactpma.graphical.models.finite import FiniteModel
from exactpma.graphical.models.model import Gaps, Model
from exactpma.graphical.models.significance import NullLaw, discrete_null, gaussian_null
from exactpma.numbers.arguments import rational
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError, StatisticalWarning, quoted

_DIGITS = 6


def checked_level(alpha: Any) -> Fraction:
    if not Fraction(1, 10**100) <= (level := rational("alpha", alpha)) < 1:
        raise InputError(f"alpha is {quoted(alpha)}; give a level between 1e-100 and 1, such as 0.05")
    return level


def threshold_at(model: Model, eta: int, level: Fraction) -> Fraction:
    """Rounded up to six digits."""
    if model.samples is None:
        raise InputError(
            "a level needs the number of samples; give data, whole counts, or a covariance with --samples "
            "(in Python, samples=), or else give a threshold"
        )
    samples = _fewest_samples(model._gaps, eta + 2) if model._gaps else model.samples
    null: NullLaw | None = gaussian_null(samples - 1 - eta)
    if isinstance(model, FiniteModel):
        # The degrees of freedom are greatest when the pair has the most levels, and the set the next most.
        sizes = sorted((max(len(levels), 2) for levels in model.levels), reverse=True)
        first, second, *given = [*sizes, 2][: eta + 2]
        null = discrete_null(samples, first, second, math.prod(given))
        if null and 5 * null.degrees > max(samples, 5):
            warnings.warn(
                f"the largest test has {null.degrees:,} degrees of freedom and {samples:,} samples, so the "
                "level is rough and edges may be lost; lower eta, or merge levels",
                StatisticalWarning,
                stacklevel=3,
            )
    if null is None:
        raise InputError(f"{samples:,} samples are too few for a test given {eta} variables; lower eta")
    critical = null.critical_cmi(float(level))
    return Fraction(Context(_DIGITS, ROUND_CEILING).create_decimal(critical))


def _fewest_samples(gaps: Gaps, size: int) -> int:
    """Under pairwise deletion, among the tests that have more samples than variables."""
    total, distinct = gaps.total, list({mask: i for i, mask in enumerate(gaps.masks)}.values())

    def counts() -> Iterator[int]:
        for number in range(size + 1):
            for chosen in combinations(distinct, number):
                poll()
                yield gaps.kept(chosen)

    fewest = min((count for count in counts() if count > size), default=total)
    if 2 * fewest < total:
        warnings.warn(
            f"the threshold is set by a test that keeps only {fewest:,} of {total:,} samples, so edges may "
            "be lost; lower eta, or leave out the columns with most missing cells",
            StatisticalWarning,
            stacklevel=4,
        )
    return fewest
