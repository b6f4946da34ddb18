"""The prover on the classical inequalities, and on twenty statements from the literature beside z3 alone.

Four harder statements are in `benchmarks/harder.py`.
The twenty are in `benchmarks/literature.py`. They were fixed before any was tried, and have 5 s each.
The prover's time includes the checker's run on its proof. z3 gets that time, and a second more to start.
"""

import time
from collections.abc import Iterator
from contextlib import suppress

from benchmarks import harder, literature
from benchmarks.harness import Row, duration
from exactpma import verify
from exactpma.claims.judge import Judge
from exactpma.claims.loading import claims_in
from exactpma.claims.stages.tracing import formula_of, traced
from exactpma.engines.layout import Layout
from exactpma.prover import decide
from exactpma.prover.decision import ask_z3
from exactpma.runtime.budget import BudgetSpent, time_limit
from exactpma.runtime.errors import RunError
from proofs_checks.classical import determinants, griffiths, minors

SECONDS, TARGET = 5, 10


def formula(claim):
    layout = Layout(claim.over.parts[0], claim.labels)
    return formula_of(layout, traced(Judge(claim), layout, {}))


def timed(claim, limit):
    asked, start = formula(claim), time.perf_counter()
    with time_limit(limit):
        return asked, decide(asked), time.perf_counter() - start


def rows() -> Iterator[Row]:
    for module in (minors, determinants, griffiths, harder):
        for claim in claims_in(module):
            start = time.perf_counter()
            result = verify(claim, timeout=TARGET)
            measured = f"{result.verdict} in {duration(time.perf_counter() - start)}"
            yield Row(claim.name, measured, f"{TARGET} s", result.certified or result.verdict == "refuted")
    proved = certified = by_z3 = 0
    for claim in claims_in(literature):
        asked, decision, seconds = timed(claim, SECONDS)
        alone = False
        with time_limit(seconds + 1), suppress(BudgetSpent, RunError):
            alone = ask_z3(asked)[0] == "proved"
        proved, certified = proved + (decision.verdict == "proved"), certified + decision.certified
        by_z3 += alone
        yield Row(
            claim.name, f"{decision.verdict} in {duration(seconds)}; z3 alone: {'yes' if alone else 'no'}"
        )
    yield Row("of twenty", f"{proved} proved, {certified} certified, {by_z3} by z3 alone", "15", proved >= 15)
