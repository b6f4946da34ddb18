"""Structure learning by thresholding conditional mutual information (CMIT), and by its two siblings.

The threshold may come from the level of a test. It is then a statistic, found in floats; what is done with it
is exact. An edge stays only if all its tests exceed the threshold. So with the largest critical CMI of any
test, a pair that some small set separates keeps its edge with probability at most the level: exactly so for
Gaussians, and in large samples for labels.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from functools import partial
from itertools import combinations, filterfalse

from exactpma.graphical.learning.learned import LearnedGraph, Thresholds
from exactpma.graphical.learning.search import LeastTests, SeparatorSearch
from exactpma.graphical.learning.statistics import Statistic, statistic_for
from exactpma.graphical.models.answers import NullLaw, discrete_null, gaussian_null
from exactpma.graphical.models.discrete import DiscreteModel
from exactpma.graphical.models.finite import FiniteModel
from exactpma.graphical.models.gaussian import GaussianModel, as_model
from exactpma.graphical.models.ising import IsingModel
from exactpma.graphical.models.model import Gaps, Model, ModelLike, note_rounding
from exactpma.graphical.models.variables import Pair, Statement, edge_text, edges_of
from exactpma.numbers.rationals import rational
from exactpma.numbers.reals import INFINITY, Real, approximately
from exactpma.runtime.arguments import NumberLike, whole
from exactpma.runtime.budget import poll, time_limit, worker_count
from exactpma.runtime.errors import InputError, LimitError, StatisticalWarning, option, quoted, warn
from exactpma.runtime.libraries import nx

MAX_VARIABLES = 2000
MAX_SETS = 10**9
# Up to so many tests, exact arithmetic alone is quicker than loading the filter, or than calling it.
_PLAIN_TESTS_COLD, _PLAIN_TESTS_WARM = 20_000, 400
_PLAIN_TESTS_ISING = 200
_MAX_REPEATED_CELLS = 20_000_000  # the filter counts a table of counts by repeating its rows
_DIGITS = 6


def cmit(
    model: ModelLike,
    eta: int,
    threshold: NumberLike | None = None,
    *,
    alpha: NumberLike | None = None,
    test: str = "cmi",
    truth: "nx.Graph | None" = None,
    jobs: int | None = None,
    timeout: float | None = None,
) -> LearnedGraph:
    """Keep the edge ij iff the statistic exceeds the threshold given every set of at most `eta` variables.

    Parameters
    ----------
    model
        A model, or a covariance matrix.
    eta
        The size of the largest conditioning set.
    threshold, alpha
        Give one: an exact number, or the level of a test on a sample, which sets a threshold on the CMI.
    test
        "cmi" (nats), "covariance" (Gaussian) or "variation" (binary variables).
    truth
        An undirected graph to compare with.
    jobs, timeout
        Threads, and seconds.

    Returns
    -------
    A `LearnedGraph`.

    Raises
    ------
    InputError
        The options do not suit the model, or some pair has too few rows for any test.
    TimeoutError
        The time ran out.

    References
    ----------
    Anandkumar, Tan and Willsky, *High-Dimensional Graphical Model Selection* (slides).

    Examples
    --------
    >>> cmit([[3, 2, 1], [2, 4, 2], [1, 2, 3]], eta=1, threshold="0.01").separators
    {(0, 2): (1,)}
    """
    if (threshold is None) == (alpha is None):
        raise InputError("give either a threshold or a level alpha")
    if alpha is not None and test != "cmi":
        raise InputError("a level sets a threshold on the CMI only; give a threshold for this test")
    level = None if alpha is None else checked_level(alpha)
    cut = Fraction(0) if threshold is None else checked_threshold(threshold)
    law = as_model(model)
    least = LeastTests(partial(search_for, law, eta, test, jobs))
    true_edges = None if truth is None else edges_of(truth, law.names, law._numbered_labels)
    with time_limit(timeout):
        search = least.search
        found = threshold_graph(search, threshold_at(law, search.eta, level) if level else cut, true_edges)
    if test == "cmi" and found.margin.edge and law._is_rounding(found.margin.upper):
        note_rounding(
            edge_text(found.margin.edge[:2], law.names), "a threshold of 1e-12 would drop such edges"
        )
    return replace(found, alpha=level, _least=least)


def recovering_thresholds(
    model: ModelLike,
    truth: "nx.Graph",
    eta: int,
    *,
    test: str = "cmi",
    jobs: int | None = None,
    timeout: float | None = None,
) -> Thresholds:
    """The thresholds at which `cmit` returns exactly the graph `truth`.

    Parameters
    ----------
    model, truth, eta, test, jobs, timeout
        As for `cmit`.

    Returns
    -------
    `Thresholds`, which is false if there are none.

    Raises
    ------
    InputError
        As for `cmit`.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> recovering_thresholds([[3, 2, 1], [2, 4, 2], [1, 2, 3]], [(0, 1), (1, 2)], eta=1)
    0 <= threshold < 0.1438410362…
    """
    law = as_model(model)
    edges = edges_of(truth, law.names, law._numbered_labels)
    with time_limit(timeout):
        search = search_for(law, eta, test, jobs)
        thresholds = _recovery(search, edges)
    search.statistic.warn()
    return thresholds


def threshold_graph(
    search: SeparatorSearch, threshold: Real | Fraction, truth: tuple[Pair, ...] | None = None
) -> LearnedGraph:
    statistic, pairs = search.statistic, list(combinations(range(search.n), 2))
    separators = search.separators(pairs, threshold)
    edges = tuple(filterfalse(separators.__contains__, pairs))
    zero = next(((*pair, given) for pair, given in separators.items()), None) if not threshold else None
    margin = _thresholds(search, edges, list(separators), zero)
    recovery = None
    if truth is not None:
        recovery = margin if truth == edges else _recovery(search, truth)
    statistic.warn(separators)
    names, least = statistic.model.names, LeastTests(lambda: search)
    return LearnedGraph(
        names, statistic.name, search.eta, threshold, edges, separators, margin, truth, recovery, _least=least
    )


def _recovery(search: SeparatorSearch, truth: Sequence[Pair]) -> Thresholds:
    return _thresholds(search, truth, sorted(set(combinations(range(search.n), 2)).difference(truth)))


def _thresholds(
    search: SeparatorSearch, edges: Sequence[Pair], non_edges: Sequence[Pair], zero: Statement | None = None
) -> Thresholds:
    """`zero` is a test of a non-edge that gives 0, if every non-edge is known to have one."""
    lower: Real | Fraction = Fraction(0)
    upper: Real | Fraction = INFINITY
    non_edge, edge = zero, None
    if non_edges and not zero:
        least = search.strongest(non_edges)
        lower, non_edge = search.statistic.value(least.key), (*least.pair, least.given)
    if edges:
        least = search.weakest(edges)
        upper, edge = search.statistic.value(least.key), (*least.pair, least.given)
    return Thresholds(lower, upper, non_edge, edge)


def require_few_variables(model: Model) -> None:
    if model.n > MAX_VARIABLES:
        raise LimitError(f"{model.n:,} variables are past the limit of {MAX_VARIABLES:,}; use fewer columns")


def search_for(model: Model, eta: int, test: str, jobs: int | None) -> SeparatorSearch:
    """The plain search for a small job, and a filtered one for a large job. Their answers are the same."""
    statistic, workers = statistic_for(model, test), worker_count(jobs)
    size = min(whole("eta", eta, 0), max(model.n - 2, 0))
    require_few_variables(model)
    sets = sum(math.comb(max(model.n - 2, 0), k) for k in range(size + 1))
    if sets > MAX_SETS:
        raise LimitError(f"eta = {eta} gives each pair over {MAX_SETS:,} conditioning sets; lower it")
    tests = sets * math.comb(model.n, 2)
    if isinstance(model, DiscreteModel):
        tests *= 10 + model._size // 500
    if isinstance(model, IsingModel) and tests > _PLAIN_TESTS_ISING:
        return filtered_search(statistic, size)
    loaded = "exactpma.graphical.learning.filtered_search" in sys.modules
    if tests > (_PLAIN_TESTS_WARM if loaded else _PLAIN_TESTS_COLD):
        return filtered_search(statistic, size, workers)
    return SeparatorSearch(statistic, size)


def filtered_search(statistic: Statistic, eta: int, jobs: int = 1) -> SeparatorSearch:
    """The search with a compiled filter, where the model has one."""
    model = statistic.model
    if isinstance(model, IsingModel):
        from exactpma.graphical.learning.ising_filter import ising_search

        return ising_search(statistic, eta)
    if model._gaps:
        return SeparatorSearch(statistic, eta)
    if isinstance(model, DiscreteModel) and sum(model.counts or ()) * model.n <= _MAX_REPEATED_CELLS:
        from exactpma.graphical.learning.discrete_filter import DiscreteFilter
        from exactpma.graphical.learning.filtered_search import FilteredSearch

        return FilteredSearch(statistic, eta, DiscreteFilter(model, statistic.name == "variation", eta), jobs)
    if isinstance(model, GaussianModel) and model._is_rational:
        from exactpma.graphical.learning.filtered_search import FilteredSearch
        from exactpma.graphical.learning.gaussian_filter import GaussianFilter

        return FilteredSearch(statistic, eta, GaussianFilter(model, statistic.name == "covariance"), jobs)
    return SeparatorSearch(statistic, eta)


def checked_threshold(threshold: NumberLike) -> Real | Fraction:
    level = threshold if isinstance(threshold, Real) else rational("threshold", threshold)
    if level < 0 or level is INFINITY:
        raise InputError(f"threshold is {quoted(approximately(level))}; give a finite number, 0 or more")
    return level


def checked_level(alpha: NumberLike) -> Fraction:
    if not Fraction(1, 10**100) <= (level := rational("alpha", alpha)) < 1:
        raise InputError(f"alpha is {quoted(alpha)}; give a level between 1e-100 and 1, such as 0.05")
    return level


def threshold_at(model: Model, eta: int, level: Fraction) -> Fraction:
    """Rounded up to six digits."""
    if model.samples is None:
        raise InputError(
            "a level needs the number of samples; give data, whole counts, or a covariance with "
            f"{option('samples', ...)}, or else give a threshold"
        )
    samples = _fewest_samples(model._gaps, eta + 2) if model._gaps else model.samples
    null: NullLaw | None = gaussian_null(samples - 1 - eta)
    if isinstance(model, FiniteModel):
        # The degrees of freedom are greatest when the pair has the most levels, and the set the next most.
        sizes = sorted((max(len(levels), 2) for levels in model.levels), reverse=True)
        first, second, *given = [*sizes, 2][: eta + 2]
        null = discrete_null(samples, first, second, math.prod(given))
        if null and 5 * null.degrees > max(samples, 5):
            warn(
                f"the largest test has {null.degrees:,} degrees of freedom and {samples:,} samples, so the "
                "level is rough and edges may be lost; lower eta, or merge levels",
                StatisticalWarning,
            )
    if null is None:
        raise InputError(f"{samples:,} samples are too few for a test given {eta} variables; lower eta")
    critical = null.critical_cmi(float(level))
    return Fraction(Context(_DIGITS, ROUND_CEILING).create_decimal(critical))


def _fewest_samples(gaps: Gaps, size: int) -> int:
    """Under pairwise deletion, among the tests that have more samples than variables."""
    total = fewest = gaps.total
    distinct = {mask: i for i, mask in enumerate(gaps.masks)}.values()
    for chosen in (chosen for count in range(size + 1) for chosen in combinations(distinct, count)):
        poll()
        if size < (kept := gaps.kept(chosen)) < fewest:
            fewest = kept
    if 2 * fewest < total:
        warn(
            f"the threshold is set by a test that keeps only {fewest:,} of {total:,} samples, so edges may "
            "be lost; lower eta, or leave out the columns with most missing cells",
            StatisticalWarning,
        )
    return fewest
