"""From what a run counted to the verdict that it supports."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from exactpma.claims.closest import ClosestCall, thin_evidence
from exactpma.claims.coverage import Coverage
from exactpma.claims.jobs import Job
from exactpma.claims.judge import Refuted, not_exact
from exactpma.claims.refutation import refutation
from exactpma.claims.results import ClaimResult
from exactpma.claims.stages.counts import Counts
from exactpma.claims.stages.proving import Proving
from exactpma.claims.stages.python import Stage
from exactpma.claims.stages.tracing import LIGHT_CHECK, formula_of, traced
from exactpma.engines.layout import Layout
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import Formula
from exactpma.formula.text import formula_text
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Listed, Mode, Part
from exactpma.spaces.showing import case_text
from exactpma.tracing.paths import NotTraced

_TRUE = {Mode.SAMPLED: "not-refuted", Mode.EXHAUSTIVE: "holds", Mode.SYMBOLIC: "proved"}
_NEVER_READ = "its formula does not depend on the entries of the case; check that it says what you mean"
_SPLIT = (
    "it changes a variable outside itself, and its cases were shared between processes or runs; "
    "run it whole on one machine, or keep what it remembers in functools.cache"
)


def coverage_of(job: Job, number: int, counts: Counts) -> Coverage:
    stage, failure = job.stages[number], job.ledger.first_refuted()
    is_open = any(decision["verdict"] == "undecided" for decision in counts.decisions)
    if failure and failure[0] == number:
        verdict = "refuted"
    elif (failure and failure[0] < number) or is_open or next(job.ledger.gaps(number, 0, stage.units), None):
        verdict = "undecided"
    elif counts.examined != stage.size:
        raise RuntimeError(
            f"{counts.examined} cases were counted of the {stage.size} {stage.part.description}"
        )
    else:
        verdict = _TRUE[stage.mode] if counts.met else "vacuous"
    method = stage.mode.name.lower()
    if stage.searched:
        method = "searched"
    elif stage.rests_on_declaration:
        method = "representatives"
    return Coverage(
        description=stage.part.description,
        n=tuple(sorted(stage.part.sizes)),
        method=method,
        verdict=verdict,
        size=stage.size,
        examined=counts.examined,
        cases=counts.met,
        evaluated=counts.evaluated,
        symmetries=stage.symmetries,
        engine="python" if _obstacle(counts) else stage.led_by or stage.engine,
        symmetry_check=stage.symmetry_check,
        unproved=stage.unproved,
        by_orbits=stage.by_orbits,
        up_to=stage.part.one_for_each_orbit,
        listed=_is_listed(stage.part),
        float_steps=counts.float_steps,
    )


def _is_listed(part: Part) -> bool:
    return isinstance(part, Listed) or any(
        _is_listed(own) for own in part.ingredients if isinstance(own, Part)
    )


def _obstacle(counts: Counts) -> str:
    return next((decision["obstacle"] for decision in counts.decisions if "obstacle" in decision), "")


def engines_used(stages: Sequence[Stage], counts: Sequence[Counts]) -> dict[str, Any]:
    """The fields of a result that say how these stages ran."""
    reasons = [_obstacle(own) or stage.reason for stage, own in zip(stages, counts, strict=True)]
    engines = {
        "python" if reason else stage.led_by or stage.engine
        for stage, reason in zip(stages, reasons, strict=True)
    }
    engine = next((name for name in ("python", "compiled", "prover") if name in engines), "python")
    return {"engine": engine, "engine_reason": next(filter(None, reasons), None)}


def claim_result(job: Job, deadline: Deadline) -> ClaimResult:
    claim, stages, failure = job.claim, job.stages, job.ledger.first_refuted()
    counts = [job.ledger.counts(number) for number in range(len(stages))]
    coverage = tuple(coverage_of(job, number, own) for number, own in enumerate(counts))
    main = [number for number, stage in enumerate(stages) if not stage.part.is_beyond]
    best = _TRUE[min((stages[number].mode for number in main), default=Mode.EXHAUSTIVE)]
    floats = next((own.floats for own in counts if own.floats), None)
    if failure:
        fields = _refuted(job, coverage, counts[failure[0]], floats, deadline)
    else:
        fields = _passed([stages[number] for number in main], [counts[number] for number in main])
        decisions = (decision for own in counts for decision in own.decisions)
        reason = next((own["reason"] for own in decisions if own["verdict"] == "undecided"), None)
        reason = _SPLIT if job.is_split_with_state else reason
        verdict = best if any(coverage[number].cases for number in main) else "vacuous"
        if reason or any(part.verdict == "undecided" for part in coverage):
            verdict, fields["certified"] = "undecided", False
        fields |= {"verdict": verdict, "reason": reason, "float_line": floats}
        if verdict == "not-refuted":
            fields |= {"closest": _closest(stages, counts), "warning": thin_evidence(coverage)}
    expected = best if claim.expected in ("holds", "not-refuted") else claim.expected
    complete = bool(failure) or job.is_done
    result = ClaimResult(
        claim.name, claim.statement, expected=expected, coverage=coverage, complete=complete, **fields
    )
    return _inexact(result, result.float_line, claim.floats) if result.float_line else result


def _inexact(result: ClaimResult, step: str, accepts_floats: bool) -> ClaimResult:
    """An inexact step leaves no verdict, unless the claim accepts one. Even then it leaves no proof."""
    result = replace(result, float_line=step.partition(": ")[0], certified=False)
    if accepts_floats and result.verdict != "proved":
        return result
    reason = not_exact(step)
    if result.refutation:
        reason += (
            f". A suspect case, on which it came out false, is {' '.join(result.refutation.text.split())}"
        )
    coverage = tuple(replace(part, verdict="undecided") for part in result.coverage)
    return replace(
        result, verdict="undecided", reason=reason, coverage=coverage, refutation=None, _documents=list
    )


def _closest(stages: Sequence[Stage], counts: Sequence[Counts]) -> ClosestCall | None:
    calls = [(own.closest, stage) for stage, own in zip(stages, counts, strict=True) if own.closest]
    if not calls:
        return None
    call, stage = min(calls, key=lambda pair: pair[0].rank)
    case = stage.part.build(call.member)
    return ClosestCall(case, case_text(case, stage.judge.claim.labels), call.slack, call.comparison)


def _passed(stages: Sequence[Stage], counts: Sequence[Counts]) -> dict[str, Any]:
    fields = engines_used(stages, counts)
    proofs = [
        (stage, decision)
        for stage, own in zip(stages, counts, strict=True)
        for decision in own.decisions
        if isinstance(stage, Proving) and "formula" in decision
    ]
    settled = [(stage, decision) for stage, decision in proofs if decision["certified"] and decision["proof"]]

    def documents() -> list[Any]:
        return [document for stage, decision in settled for document in stage.certificates(decision)]

    if fields["engine"] == "prover" and proofs:
        _, shown = max(
            reversed(proofs), key=lambda pair: (pair[1]["verdict"] != "vacuous", pair[0].part.items)
        )
        fields |= {
            "formula": shown["formula"],
            "proof": tuple(shown["lines"]),
            "_latex_proof": tuple(shown["latex"]),
        }
        fields["certified"] = len(settled) == len(proofs)
        if all(decision.get("is_constant") for _, decision in proofs):
            fields["warning"] = _NEVER_READ
    elif fields["engine"] == "compiled":
        largest = max(
            (stage for stage in reversed(stages) if stage.formula), key=lambda stage: stage.part.items
        )
        fields["formula"] = largest.formula and formula_text(largest.formula)
        is_constant = not any(stage.formula and stage.formula.unknowns for stage in stages)
        if is_constant and not Layout(largest.part, ()).fixed_factors:  # those have further formulas
            fields["warning"] = _NEVER_READ
    return fields | {"_documents": documents}


def _refuted(
    job: Job, coverage: Sequence[Coverage], counts: Counts, floats: str | None, deadline: Deadline
) -> dict[str, Any]:
    number, unit = job.ledger.first_refuted() or (0, 0)
    stage, claim = job.stages[number], job.claim
    clean = [
        own
        for own, part in zip(job.stages, coverage, strict=True)
        if part.verdict in ("holds", "proved", "vacuous") and own.mode is not Mode.SAMPLED
    ]
    first = stage.counterexample(unit, counts)
    found, last, later_floats = refutation(stage, first, job.stages, clean, not floats, deadline)
    fields = engines_used([stage], [counts]) | {"float_line": floats or later_floats}
    refuting = None if fields["float_line"] or job.settings.engine == "python" else _formula_at(stage, last)

    def documents() -> list[Any]:
        from exactpma import certificates

        if refuting:
            return [certificates.refutation(claim.name, claim.statement, *refuting)]
        return [certificates.counterexample(claim.name, claim.statement, found.case, labels=claim.labels)]

    if refuting and fields["engine"] != "python":
        fields["formula"] = formula_text(refuting[0])
    return fields | {
        "verdict": "refuted",
        "refutation": found,
        "certified": bool(refuting),
        "_documents": documents,
    }


def _formula_at(stage: Stage, found: Refuted) -> tuple[Formula, dict[str, Any]] | None:
    """The claim's formula at the size of its counterexample, and the point at which that is false."""
    layout = Layout(found.part, stage.judge.claim.labels)
    members = layout.members(found.member)
    with suppress(NotTraced):
        formula = formula_of(
            layout,
            traced(
                stage.judge,
                layout,
                {factor: members[factor] for factor in layout.fixed_factors},
                work=LIGHT_CHECK,
            ),
        )
        point = layout.point(found.member)
        if evaluate([formula.hypothesis, formula.conclusion], point) == [True, False]:
            return formula, point
    return None
