"""The false claims of `benchmarks/false_claims.py`, with default options and no `aim`, on one core.

Times are processor time, and include shrinking unless a row says otherwise. Hypothesis draws from the same
space, with positive definite matrices as L Lᵀ, and runs the same function. The SciPy scripts are written for
each claim: restarts of BFGS, of SLSQP under constraints, or of differential evolution on whole numbers. They
are credited with a float point, which is no exact counterexample. For a longer comparison, run
`python -m benchmarks.bench_search SECONDS SEEDS`.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from statistics import median
from typing import Any

import hypothesis
from hypothesis import strategies as st

from benchmarks import false_claims
from benchmarks.harness import Row, duration
from benchmarks.scipy_scripts import SCRIPTS
from exactpma import Kernel, search
from exactpma.claims import Claim
from exactpma.claims.judge import Judge
from exactpma.claims.running import run_jobs
from exactpma.claims.stages import Settings
from exactpma.claims.stages.planning import SEARCH_CASES
from exactpma.engines.layout import Layout
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import RunOptions
from exactpma.spaces.grid import Grid
from exactpma.spaces.trial import Outcome

CLAIMS = [
    claim for claim in vars(false_claims).values() if isinstance(claim, Claim) and claim.name in SCRIPTS
]
CONJECTURES = [false_claims.bapat_sunder, false_claims.ramsey_3_5, false_claims.aouchiche_hansen]
SMOOTH = ["ingleton", "doubly-stochastic", "five-cycle", "commutator", "attraction", "narrow-valley"]
Tool = Callable[[Claim, float, int], bool]


class _Stop(BaseException):
    """Hypothesis lets it through, and so spends no time on shrinking."""


def ours(claim: Claim, seconds: float, seed: int) -> bool:
    return search(claim, seed=seed, jobs=1).verdict == "refuted"


def to_first_counterexample(claim: Claim, seconds: float, seed: int) -> bool:
    """Trace and search until the claim's own function comes out false. Nothing is shrunk."""
    settings = Settings(seed=seed, search_cases=SEARCH_CASES)
    (job,) = run_jobs([claim], settings, RunOptions(), 1, Deadline())
    return any(report.refuted_unit is not None for report in job.reports())


def _kernel(draw: Any, grid: Grid, as_gram: bool) -> Kernel:
    rows = [[Fraction(0)] * grid.items for _ in range(grid.items)]
    for slot in grid.slots:
        listed = slot.values.finite
        value = draw(st.sampled_from(listed) if listed else st.fractions(-9, 9, max_denominator=100))
        slot.put(rows, value, draw(st.sampled_from(slot.mirrors)) if slot.mirrors else None)
    if as_gram and all(slot.size is None for slot in grid.slots):
        rows = [
            [sum(a[k] * b[k] for k in range(min(i, j) + 1)) + Fraction(0) for j, b in enumerate(rows)]
            for i, a in enumerate(rows)
        ]
    return Kernel(rows)


def by_hypothesis(claim: Claim, seconds: float, seed: int) -> bool:
    (part,) = claim.over.parts
    layout, judge, end, found = Layout(part, ()), Judge(claim), time.process_time() + seconds, []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=10**9, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(st.data())
    def test(data: st.DataObject) -> None:
        as_gram = "positive definite" in part.description
        grids = {
            factor: _kernel(data.draw, factor.part, as_gram)
            for factor in layout.factors
            if isinstance(factor.part, Grid)
        }
        if judge.run(part, layout.member(grids))[0] is Outcome.FALSE:
            found.append(grids)
        if found or time.process_time() > end:
            raise _Stop

    with suppress(_Stop):
        test()
    return bool(found)


def by_scipy(claim: Claim, seconds: float, seed: int) -> bool:
    return SCRIPTS[claim.name].succeeds(seconds, seed)


def times_to_refute(tool: Tool, claim: Claim, seconds: float, seeds: int) -> list[float]:
    """Of the seeds on which it succeeds in time."""
    times = []
    for seed in range(seeds):
        began = time.process_time()
        if tool(claim, seconds, seed) and (took := time.process_time() - began) <= seconds:
            times.append(took)
    return times


def _told(times: list[float], seeds: int) -> str:
    if not times:
        return "missed"
    return duration(times[0]) if seeds == 1 else f"{len(times)} of {seeds}, median {duration(median(times))}"


def seeds_row(claim: Claim, seconds: float, least: int) -> Row:
    times = times_to_refute(ours, claim, seconds, 10)
    measured = f"{_told(times, 10)}, longest {duration(max(times, default=0))}"
    what = f"{claim.name}, seeds refuted within {seconds:g} s"
    return Row(what, measured, f"{least} of 10", len(times) >= least)


def first_counterexample_row(claim: Claim) -> Row:
    """Medians of nine seeds. A seed that misses counts as the 30 s that it was given."""
    tools = to_first_counterexample, by_scipy, ours
    first, script, shrunk = (median([*times_to_refute(tool, claim, 30, 9), *[30] * 9][:9]) for tool in tools)
    measured = f"{duration(first)}, {first / script:.2g} times SciPy's {duration(script)}"
    measured += f"; {duration(shrunk)} with shrinking"
    is_met = first <= max(3 * script, 0.1)
    return Row(f"{claim.name}, to the first exact counterexample", measured, "3 times, or 0.1 s", is_met)


def rows(seconds: float = 3, seeds: int = 1) -> Iterator[Row]:
    ours(CLAIMS[0], seconds, 0)  # loads the compiled code
    yield from (seeds_row(claim, 30, 9) for claim in CLAIMS[:5])
    yield from (seeds_row(claim, 60, 8) for claim in CONJECTURES)
    yield from (first_counterexample_row(claim) for claim in CLAIMS if claim.name in SMOOTH)
    tools: dict[str, Tool] = {"search": ours, "Hypothesis": by_hypothesis, "SciPy": by_scipy}
    for claim in CLAIMS:
        told = (
            f"{name}: {_told(times_to_refute(tool, claim, seconds, seeds), seeds)}"
            for name, tool in tools.items()
        )
        yield Row(f"{claim.name}, given {seconds:g} s", "; ".join(told))


if __name__ == "__main__":
    for row in rows(*map(int, sys.argv[1:])):
        print(f"| {row.what} | {row.measured} |", flush=True)
