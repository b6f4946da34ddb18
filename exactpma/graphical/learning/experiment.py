"""How often CMIT recovers a graph from samples: a simulation.

Graphs, couplings and samples are drawn at random, the samples in floating point. What CMIT makes of each
sample is then exact. The counts estimate probabilities, and prove nothing.
"""

import math
import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, TypeVar

from exactpma.graphical.learning.thresholding import MAX_VARIABLES, checked_threshold, cmit
from exactpma.graphical.models.discrete import DiscreteModel
from exactpma.graphical.models.gaussian import GaussianModel
from exactpma.graphical.models.ising import MAX_COUPLING
from exactpma.graphical.models.random_models import TooStrong, random_gaussian, random_ising
from exactpma.graphical.regimes.bounds import sample_bounds
from exactpma.graphical.regimes.walk_summability import walk_summable
from exactpma.graphs.families import FAMILIES, random_graph
from exactpma.numbers.rationals import rational
from exactpma.numbers.reals import Enclosure
from exactpma.runtime.arguments import NumberLike, one_of, one_or_many, seed_or_fresh, whole
from exactpma.runtime.budget import Deadline, worker_count
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import require_memory
from exactpma.runtime.progress import track
from exactpma.runtime.workers import run_shards

KINDS = ("gaussian", "ising")
NODES = (10, 30)
J_MIN = ("0.15", "0.3")
SAMPLES = (100, 200, 400, 800, 1600, 3200, 6400)
TRIALS = 20
MAX_TRIALS = 10**6
_ATTEMPTS = 100

_Value = TypeVar("_Value", str, int, Fraction)


@dataclass(frozen=True)
class Recovery:
    """What came of `trials` random models of one kind, with p nodes and couplings ±j_min, at n samples.

    CMIT returned the true graph `recovered` times at `threshold`, and would have `recoverable` times at the
    best threshold for each sample. `wrong_edges` counts missed and false edges over all trials. `redrawn`
    counts the Gaussian models set aside as not walk-summable. `lower_bound` is the journal's bound on n, for
    Erdős-Rényi graphs only.

    Examples
    --------
    >>> (row,) = recovery_experiment(kinds="gaussian", p=4, j_min="0.3", n=500, trials=2, jobs=1)
    >>> row.trials
    2
    """

    kind: str
    p: int
    j_min: Fraction
    n: int
    threshold: Fraction
    trials: int
    recovered: int
    recoverable: int
    wrong_edges: int
    redrawn: int
    lower_bound: Enclosure | None

    def __str__(self) -> str:
        return (
            f"{self.kind}, p = {self.p}, Jmin = {float(self.j_min):g}, n = {self.n}: "
            f"recovered in {self.recovered} of {self.trials} simulated trials"
        )


class _Setting(NamedTuple):
    kind: str
    p: int
    j_min: Fraction
    threshold: Fraction


class _Trial(NamedTuple):
    redrawn: int
    norm_in_thousandths: int
    outcomes: list[tuple[bool, int]]
    """For each n: whether some threshold returns the graph, and the wrong edges at the chosen one."""


@dataclass(frozen=True)
class _Plan:
    settings: tuple[_Setting, ...]
    samples: tuple[int, ...]
    trials: int
    eta: int
    family: str
    parameters: Mapping[str, NumberLike]
    seed: int
    sweeps: int | None

    def run_trial(self, index: int, deadline: Deadline | None = None) -> _Trial:
        """A trial's seed depends on nothing else in the plan, so adding settings changes no earlier count."""
        setting, trial = self.settings[index // self.trials], index % self.trials
        rng = random.Random(f"{self.seed} {setting.p} {trial}")
        model, redrawn, norm = self.draw_model(setting, rng)
        options = {"sweeps": self.sweeps} if setting.kind == "ising" else {}
        rows = model.sample(self.samples[-1], rng.getrandbits(64), **options)
        fit = GaussianModel.from_data if setting.kind == "gaussian" else DiscreteModel.from_data
        outcomes = []
        for n in self.samples:
            with warnings.catch_warnings(action="ignore"):  # few rows may leave a column constant
                timeout = deadline.remaining if deadline else None
                found = cmit(fit(rows[:n]), self.eta, setting.threshold, truth=model, jobs=1, timeout=timeout)
            outcomes.append((bool(found.recovery), len(set(found.edges) ^ set(model.edges))))
        return _Trial(redrawn, norm, outcomes)

    def draw_model(self, setting: _Setting, rng: random.Random) -> tuple[Any, int, int]:
        for attempt in range(_ATTEMPTS):
            graph = random_graph(self.family, setting.p, seed=rng.getrandbits(64), **self.parameters)
            seed = rng.getrandbits(64)
            if setting.kind == "ising":
                return random_ising(graph, setting.j_min, seed=seed), 0, 0
            try:
                model = random_gaussian(graph, setting.j_min, seed=seed)
            except TooStrong:
                continue
            if regime := walk_summable(model, "0.999"):
                return model, attempt, min(math.ceil(1000 * regime.norm.upper), 999)
        raise InputError(
            f"none of {_ATTEMPTS} Gaussian models with p = {setting.p} and Jmin = {float(setting.j_min):g} "
            "was walk-summable; lower Jmin or the degree"
        )

    def summarise(self, setting: _Setting, trials: list[_Trial]) -> Iterator[Recovery]:
        bound = None
        degree = rational("degree", self.parameters.get("degree", FAMILIES["erdos-renyi"][1]["degree"]))
        if self.family == "erdos-renyi" and degree:
            alpha = Fraction(max(trial.norm_in_thousandths for trial in trials), 1000)
            bound = sample_bounds(
                setting.p, degree, alpha=alpha if setting.kind == "gaussian" else None
            ).journal
        for place, n in enumerate(self.samples):
            separable, wrong = zip(*(trial.outcomes[place] for trial in trials), strict=True)
            yield Recovery(
                n=n,
                trials=len(trials),
                recovered=wrong.count(0),
                recoverable=sum(separable),
                wrong_edges=sum(wrong),
                redrawn=sum(trial.redrawn for trial in trials),
                lower_bound=bound,
                **setting._asdict(),
            )


def recovery_experiment(
    *,
    kinds: str | Iterable[str] = KINDS,
    p: int | Iterable[int] = NODES,
    j_min: NumberLike | Iterable[NumberLike] = J_MIN,
    n: int | Iterable[int] = SAMPLES,
    trials: int = TRIALS,
    eta: int = 2,
    threshold: NumberLike | None = None,
    family: str = "erdos-renyi",
    sweeps: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    **parameters: NumberLike,
) -> tuple[Recovery, ...]:
    """Simulate CMIT for every combination of `kinds`, `p`, `j_min` and `n`; each is one value or several.

    The default threshold is j_min² / 8: about the information in a correlation half as strong as an edge's.
    The result does not depend on `jobs`.

    Parameters
    ----------
    kinds, p, j_min, n
        The models ("gaussian", "ising"), their nodes, their weakest coupling, and the samples.
    trials
        For each combination.
    eta, threshold
        As for `cmit`.
    family, parameters
        The random graphs, as for `graphs.random_graph`.
    sweeps
        As for `IsingModel.sample`, where a graph is too dense for direct draws.
    seed
        It fixes every draw. Without one, every call draws afresh.
    jobs, timeout
        Processes and seconds.

    Returns
    -------
    A `Recovery` for each combination.

    Raises
    ------
    InputError
        An option is out of its range, or no walk-summable model was found for some setting.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> (row,) = recovery_experiment(kinds="gaussian", p=4, j_min="0.3", n=500, trials=2, jobs=1)
    >>> row.trials
    2
    """
    deadline, workers = Deadline(timeout), worker_count(jobs)
    level = None if threshold is None else rational("threshold", threshold)
    checked_threshold(level or 0)
    sizes = _each("p", p, lambda value: whole("p", value, 2))
    samples = _each("n", n, lambda value: whole("n", value, 2))
    combinations = product(_each("kinds", kinds, _kind), sizes, _each("j_min", j_min, _coupling))
    settings = tuple(
        _Setting(*chosen, chosen[2] ** 2 / 8 if level is None else level) for chosen in combinations
    )
    plan = _Plan(
        settings,
        samples,
        whole("trials", trials, 1),
        whole("eta", eta, 0),
        family,
        parameters,
        seed_or_fresh(seed),
        sweeps,
    )
    count = len(settings) * plan.trials
    if count > MAX_TRIALS:
        raise LimitError(
            f"the experiment has {count:,} trials, past the limit of {MAX_TRIALS:,}; ask for fewer"
        )
    if sizes[-1] > MAX_VARIABLES:
        raise LimitError(f"p is {sizes[-1]:,}, past the limit of {MAX_VARIABLES:,}; use fewer nodes")
    require_memory(48 * samples[-1] * sizes[-1] * min(workers, count), "the samples", "lower n, or jobs")
    for setting in settings:  # refuse a hopeless setting now, not after the others have run
        plan.draw_model(setting, random.Random(plan.seed))

    finished: Iterable[tuple[int, Any]] = ((index, plan.run_trial(index, deadline)) for index in range(count))
    if min(workers, count) > 1:
        finished = run_shards(plan.run_trial, count, jobs=min(workers, count), deadline=deadline)
    by_setting: list[list[_Trial]] = [[] for _ in settings]
    with track("experiment", count, "trials") as advance:
        for index, trial in finished:
            by_setting[index // plan.trials].append(_Trial(*trial))
            advance(1)
    return tuple(row for pair in zip(settings, by_setting, strict=True) for row in plan.summarise(*pair))


def _each(name: str, values: Any, check: Callable[[Any], _Value]) -> tuple[_Value, ...]:
    if not (checked := tuple(sorted(set(map(check, one_or_many(values)))))):
        raise InputError(f"{name} is empty; give at least one value")
    return checked


def _kind(value: str) -> str:
    one_of("the kind of model", value, KINDS)
    return value


def _coupling(value: NumberLike) -> Fraction:
    if not 0 < (size := rational("j_min", value)) <= MAX_COUPLING:
        raise InputError(f"j_min is {quoted(value)}; give more than 0 and at most {MAX_COUPLING}")
    return size
