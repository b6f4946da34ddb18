"""More than yes or no: the distribution of a function over a space, and its extremes."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any, cast

from exactpma.claims.definition import Claim, Statistic, checked_symmetries, statistic
from exactpma.claims.jobs import Job, first_inexact_step
from exactpma.claims.results import Result
from exactpma.claims.running import resolved, run_jobs
from exactpma.claims.stages import Seen, Settings
from exactpma.claims.stages.planning import SEARCH_CASES
from exactpma.claims.verdicts import coverage_of, engines_used
from exactpma.linalg.kernel import Matrix
from exactpma.linalg.vectors import Vector
from exactpma.runtime.arguments import one_or_many, whole
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import Place, RunOptions
from exactpma.runtime.errors import InputError, as_typed
from exactpma.runtime.wording import aligned, count_text
from exactpma.spaces.parts import Part
from exactpma.spaces.showing import case_text, part_text
from exactpma.spaces.space import Space

Function = Callable[..., Any] | str
_ROWS_SHOWN = 200
_LONGEST_BOUND = 40  # characters; a longer bound is printed as a decimal, rounded so that it still holds


def caveats(result: Result) -> str:
    """What the headline of a statistic must add, in every form of its report."""
    return result._caveats + ("" if result.exact else ", not exact")


@dataclass(frozen=True)
class Tally(Result):
    """How many labelled cases give each value of a function, and a simplest case for each.

    Examples
    --------
    >>> from exactpma import spaces
    >>> found = tally(lambda K: K.det(), over=spaces.matrices(2, "symmetric", [0, 1]))
    >>> found.counts[-1], found.witnesses[-1]
    (3, Kernel([[0, 1], [1, 0]]))
    """

    counts: dict[Hashable, int]
    """In the order of the values, where they have one."""
    witnesses: dict[Hashable, Any] = field(repr=False)
    exhaustive: bool
    """Whether every case of the space was counted. If not, the counts are of the cases examined."""

    def __str__(self) -> str:
        rows = [("value", "cases", "simplest case")]
        for value, count in list(self.counts.items())[:_ROWS_SHOWN]:
            rows.append((part_text(value), count_text(count), on_one_line(self.witnesses[value])))
        headline = f"{self.name}: {count_text(len(self.counts), 'value')}"
        if not self.exhaustive:
            headline += " among the cases examined"
        lines = [headline + caveats(self)]
        lines += [f"  {line}" for line in aligned(rows, ">><")]
        if (more := len(self.counts) - _ROWS_SHOWN) > 0:
            where = as_typed(command="which --json and -o FILE.csv list", python="all in .counts")
            lines.append(f"  and {more:,} more, {where}")
        return "\n".join([*lines, *self._account()])


@dataclass(frozen=True)
class Extreme(Result):
    """The greatest or least value of a function. Unless `exhaustive`, it is a bound: the best one found.

    Examples
    --------
    >>> from exactpma import spaces
    >>> best = maximise(lambda K: K.det(), over=spaces.matrices(4, "skew", [-1, 1]))
    >>> best.value, best.count, best.exhaustive
    (Fraction(9, 1), 16, True)
    """

    goal: str
    """`maximise` or `minimise`."""
    value: Any
    """None when no case met the hypotheses."""
    witness: Any
    count: int | None
    """The labelled cases that attain it; None for a bound."""
    exhaustive: bool
    _labels: tuple[str, ...] = field(default=(), repr=False)

    @property
    def headline(self) -> str:
        what = "maximum" if self.goal == "maximise" else "minimum"
        if self.value is None:
            return f"no {what}: no case {'met' if self.exhaustive else 'examined met'} the hypotheses"
        if self.count is None:
            side = "least" if self.goal == "maximise" else "most"
            return f"a bound: the {what} is at {side} {self._value_text()}"
        text = f"the {what} is {self._value_text()}, on {count_text(self.count, 'case')}"
        return f"{text} of those listed" if any(part.listed for part in self.coverage) else text

    def _value_text(self) -> str:
        """The value, with a decimal beside it or in its place where a fraction is hard to read."""
        text = part_text(self.value)
        if not isinstance(self.value, Fraction):
            return text
        if self.count is None and len(text) > _LONGEST_BOUND:
            weaker = Context(8, ROUND_FLOOR if self.goal == "maximise" else ROUND_CEILING)
            return f"{weaker.divide(self.value.numerator, self.value.denominator):g} (rounded)"
        if self.value.denominator > 99 and 1e-300 < abs(self.value) < 1e300:
            return f"{text} ≈ {float(self.value):.6g}"
        return text

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.headline}{caveats(self)}"]
        if self.value is not None:
            lines += [f"  {line}" for line in case_text(self.witness, self._labels).splitlines()]
        return "\n".join([*lines, *self._account()])


def on_one_line(case: Any) -> str:
    if isinstance(case, Matrix):
        return "[" + "; ".join(map(" ".join, case.to_strings())) + "]"
    return ", ".join(map(on_one_line, case)) if type(case) is tuple else " ".join(part_text(case).split())


def tally(
    function: Function,
    over: Space | None = None,
    *,
    invariant: Iterable[str] | str = (),
    floats: bool = False,
    deep: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    checkpoint: Place | None = None,
    shard: tuple[int, int] | None = None,
    merge: Iterable[Place] = (),
    scheduler: str | None = None,
    engine: str = "auto",
) -> Tally:
    """The exact distribution of a function over a space.

    Parameters
    ----------
    function
        Takes a case, may call `assume`, and returns a number, a string, a tuple or another hashable value.
        A `@statistic`, or `FILE.py:NAME`, brings its own space.
    over, invariant
        The space, and the symmetries that keep the value and the hypotheses.
    floats
        Whether to accept an answer in which floats take part. It is then marked "not exact".
    deep, jobs, timeout, seed, checkpoint, shard, merge, scheduler, engine
        As for `verify`.

    Returns
    -------
    A `Tally`. When the time runs out, it counts the cases so far, and is not `exhaustive`.

    Raises
    ------
    ClaimError
        If the function raises an error, returns a value of the wrong kind, or is not exact.
    InputError
        If it has no space, or an option is wrong.

    Examples
    --------
    >>> from exactpma import spaces
    >>> tally(lambda K: K.rank(), over=spaces.matrices(3, "skew", [-1, 0, 1])).counts
    {0: 1, 2: 26}
    """
    options = RunOptions(checkpoint, shard, tuple(one_or_many(merge)), scheduler)
    settings = Settings(deep, seed, None, engine, "tally")
    declared = _as_statistic(function, over, invariant, floats)
    return cast(Tally, run_statistics([declared], settings, options, jobs, timeout)[0])


def maximise(
    function: Function,
    over: Space | None = None,
    *,
    invariant: Iterable[str] | str = (),
    floats: bool = False,
    cases: int = SEARCH_CASES,
    deep: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    checkpoint: Place | None = None,
    shard: tuple[int, int] | None = None,
    merge: Iterable[Place] = (),
    scheduler: str | None = None,
    engine: str = "auto",
) -> Extreme:
    """The greatest value of a function: exactly where the space can be finished, else the best one found.

    Parameters
    ----------
    function, over, invariant, floats
        As for `tally`. The function returns a number.
    cases
        The effort of the search, where the space is endless or would take more than an hour. With
        `checkpoint`, `shard`, `merge` or `scheduler`, a finite space is always run to its end.
    deep, jobs, timeout, seed, checkpoint, shard, merge, scheduler, engine
        As for `verify`.

    Returns
    -------
    An `Extreme`.

    Raises
    ------
    ClaimError
        If the function raises an error, returns a value of the wrong kind, or is not exact.
    InputError
        If it has no space, or an option is wrong.

    Examples
    --------
    >>> from exactpma import spaces
    >>> maximise(lambda K: K.det(), over=spaces.matrices(6, "skew", [-1, 1])).value
    Fraction(81, 1)
    """
    options = RunOptions(checkpoint, shard, tuple(one_or_many(merge)), scheduler)
    settings = Settings(deep, seed, whole("cases", cases, 1), engine, "maximise")
    declared = _as_statistic(function, over, invariant, floats)
    return cast(Extreme, run_statistics([declared], settings, options, jobs, timeout)[0])


def minimise(
    function: Function,
    over: Space | None = None,
    *,
    invariant: Iterable[str] | str = (),
    floats: bool = False,
    cases: int = SEARCH_CASES,
    deep: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    checkpoint: Place | None = None,
    shard: tuple[int, int] | None = None,
    merge: Iterable[Place] = (),
    scheduler: str | None = None,
    engine: str = "auto",
) -> Extreme:
    """The least value of a function: exactly where the space can be finished, else the best one found.

    Parameters
    ----------
    function, over, invariant, floats, cases
        As for `maximise`.
    deep, jobs, timeout, seed, checkpoint, shard, merge, scheduler, engine
        As for `maximise`.

    Returns
    -------
    An `Extreme`.

    Raises
    ------
    ClaimError
        If the function raises an error, returns a value of the wrong kind, or is not exact.
    InputError
        If it has no space, or an option is wrong.

    Examples
    --------
    >>> from exactpma import spaces
    >>> minimise(lambda K: K.det(), over=spaces.matrices(3, "symmetric", [0, 1])).value
    Fraction(-2, 1)
    """
    options = RunOptions(checkpoint, shard, tuple(one_or_many(merge)), scheduler)
    settings = Settings(deep, seed, whole("cases", cases, 1), engine, "minimise")
    declared = _as_statistic(function, over, invariant, floats)
    return cast(Extreme, run_statistics([declared], settings, options, jobs, timeout)[0])


def _as_statistic(
    function: Function, over: Space | None, invariant: Iterable[str] | str, floats: bool
) -> Claim:
    """The function as a statistic. What the caller gives takes the place of what it declares."""
    if not callable(function):
        function = resolved(Statistic, function)
    floats = floats or (isinstance(function, Claim) and function.floats)
    if over is not None:
        return statistic(over, invariant=invariant, floats=floats)(function)
    if not isinstance(function, Statistic):
        raise InputError("the function has no space; give over=spaces.matrices(...)")
    if not invariant and floats == function.floats:
        return function
    return replace(function, invariant=checked_symmetries(invariant or function.invariant), floats=floats)


def run_statistics(
    statistics: Sequence[Claim],
    settings: Settings,
    options: RunOptions,
    jobs: int | None,
    timeout: float | None,
) -> list[Any]:
    settings = replace(settings, patient=options != RunOptions())
    return list(map(_result, run_jobs(statistics, settings, options, jobs, Deadline(timeout))))


def _result(job: Job) -> Tally | Extreme:
    reports = job.reports()
    coverage = tuple(map(coverage_of, reports))
    exhaustive = not job.is_split_with_state and all(
        part.method == "exhaustive" and part.verdict != "undecided" for part in coverage
    )
    counts: Counter[Any] = Counter()
    simplest: dict[Any, tuple[tuple[object, ...], Part, Seen]] = {}  # for each value, led by its rank
    for number, report in enumerate(reports):
        for value, seen in report.counts.values.items():
            counts[value] += seen.times
            rank = seen.complexity, number, seen.unit, seen.place
            if value not in simplest or rank < simplest[value][0]:
                simplest[value] = rank, report.stage.part, seen

    def witness(value: Any) -> Any:
        _, part, seen = simplest[value]
        return part.build(seen.member)

    shared = engines_used(reports)
    shared.update(name=job.claim.name, exhaustive=exhaustive, coverage=coverage, complete=job.is_done)
    if step := first_inexact_step(reports):
        shared["float_line"] = step.partition(": ")[0]
    if (goal := job.settings.goal) == "tally":
        values = _in_order(sorted(counts, key=lambda value: simplest[value][0]))
        return Tally(
            counts={v: counts[v] for v in values}, witnesses={v: witness(v) for v in values}, **shared
        )
    best = (max if goal == "maximise" else min)(counts, default=None)
    count = counts[best] if exhaustive else None
    case = witness(best) if counts else None
    return Extreme(goal=str(goal), value=best, witness=case, count=count, _labels=job.claim.labels, **shared)


def _in_order(values: list[Any]) -> list[Any]:
    try:
        return sorted(values, key=lambda value: tuple(value) if isinstance(value, Vector) else value)
    except (TypeError, InputError):  # complex numbers and finite fields have no order
        return values
