"""A claim's trace on one part, and the check that holds it against the function itself."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from exactpma.claims.contents import Contents
from exactpma.claims.judge import Judge
from exactpma.engines.boundaries import WORK, probes
from exactpma.engines.layout import Layout, SpaceFactor
from exactpma.formula import nodes
from exactpma.formula.nodes import FALSE, Formula, Node
from exactpma.runtime.budget import BudgetSpent
from exactpma.runtime.errors import LimitError, TracerError, option
from exactpma.spaces.parts import Part
from exactpma.spaces.trial import ClaimError, Outcome, Unmet
from exactpma.tracing.merging import fingerprint
from exactpma.tracing.paths import MOST_STEPS, NotTraced, Trace
from exactpma.tracing.run import Untraceable
from exactpma.tracing.values import number

LIGHT_CHECK = WORK // 10  # for a formula that settles nothing: the function itself confirms what it finds


class _Behaviour(NamedTuple):
    """What a function or a formula does on one case."""

    verb: str
    value: Any = ...

    def __str__(self) -> str:
        return self.verb if self.value is ... else f"{self.verb} {self.value}"


_RAISES, _UNMET = _Behaviour("raises an error"), _Behaviour("fails a hypothesis")


def traced(
    judge: Judge, layout: Layout, fixed: Mapping[SpaceFactor, Any], steps: int = MOST_STEPS, work: int = WORK
) -> Trace:
    """The checked trace. Raises `NotTraced` where there is none, and `TracerError` where it is wrong."""
    results = {None: None, "tally": fingerprint}.get(judge.goal, _number)
    with leaving_unchanged(judge, layout, fixed):
        trace = layout.trace(judge.test, fixed, results, steps)
    check_trace(judge, layout, fixed, trace, work)
    return replace(trace, branches=())  # only the check reads them, and they may be many


@contextmanager
def leaving_unchanged(judge: Judge, layout: Layout, fixed: Mapping[SpaceFactor, Any]) -> Iterator[None]:
    """Raise `TracerError` if the block changes anything that the claim reads, whether or not it finishes."""
    cases = []
    for factor, member in fixed.items():
        with suppress(Unmet):  # such as a table of zeros, which is no case
            cases.append(factor.part.build(member))
    read = judge.claim.function, layout.functions, cases
    before = Contents("change").digest(read)
    try:
        yield
    finally:
        if Contents("change").digest(read) != before:
            raise tracer_error(judge, "tracing changed an object that the function reads")


def check_trace(
    judge: Judge, layout: Layout, fixed: Mapping[SpaceFactor, Any], trace: Trace, work: int = WORK
) -> None:
    """Raise `TracerError` unless the function does what the trace says, on each side of each comparison."""
    tallied: dict[tuple[Any, ...], _Behaviour] = {}  # a tally's formula gives a fingerprint of the value
    for probe in probes(layout, fixed, judge.test, trace, work):
        found = _behaviour(judge, layout.part, probe.member)
        if found is None:
            continue
        if probe.raises or not probe.meets_hypotheses:
            expected = _RAISES if probe.raises else _UNMET
        elif judge.goal != "tally":
            expected = _Behaviour("gives", probe.results[0])
        elif found in (_RAISES, _UNMET):
            expected = _Behaviour("gives a value")
        else:
            expected = tallied.setdefault(tuple(probe.results), found)
        if found != expected:
            if found is _RAISES and trace.passed_over:
                raise NotTraced(f"{trace.passed_over}: an argument of `note` or `aim` raises an error")
            case = judge.shown(layout.part, probe.member)
            raise tracer_error(
                judge, f"the function {found}, but its formula {expected}, on the case\n{case}"
            )


def _behaviour(judge: Judge, part: Part, member: object) -> _Behaviour | None:
    """None where the function meets a limit of size, which a formula does not have."""
    try:
        outcome, value, float_line = judge.run(part, member)
    except ClaimError as error:
        if isinstance(error.__cause__, BudgetSpent):
            raise error.__cause__ from None
        return None if isinstance(error.__cause__, LimitError) else _RAISES
    if float_line:
        raise NotTraced(f"{float_line}: a float takes part")
    return _UNMET if outcome is Outcome.UNMET else _Behaviour("gives", value)


def tracer_error(judge: Judge, evidence: str) -> TracerError:
    """The error to raise when a claim and its formula disagree."""
    mend = f"{option('engine', 'python')} runs it without tracing"
    return TracerError.about(judge.claim.name, evidence, mend)


def _number(value: object) -> list[Node]:
    if (node := number(value)) is None:
        raise Untraceable("its value is not a rational number")
    return [node]


def formula_of(layout: Layout, trace: Trace) -> Formula:
    """The claim where it does not divide by zero. A proof must show apart that it never does."""
    stated = set(nodes.operands(trace.hypothesis, "and"))
    errors = (nodes.operands(error, "and") for error in nodes.operands(trace.divisions, "or"))
    defined = (nodes.negation(nodes.every(m for m in members if m not in stated)) for members in errors)
    return layout.formula(
        nodes.every([trace.hypothesis, *defined]), trace.results[0] if trace.results else FALSE
    )
