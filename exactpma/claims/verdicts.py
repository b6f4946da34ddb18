"""From what a run counted to the verdict that it supports. Nothing is run here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from exactpma import certificates
from exactpma.claims.definition import Claim
from exactpma.claims.jobs import StageReport, first_inexact_step
from exactpma.claims.judge import not_exact
from exactpma.claims.refutation import Counterexample
from exactpma.claims.results import ClaimResult, ClosestCall, Coverage
from exactpma.claims.stages import SavedDecision
from exactpma.claims.stages.planning import Uncounted
from exactpma.claims.stages.proving import Proving
from exactpma.engines.layout import Layout
from exactpma.formula.text import formula_text
from exactpma.runtime.wording import count_text
from exactpma.spaces.parts import Listed, Mode, Part
from exactpma.spaces.placements import EverySize
from exactpma.spaces.showing import case_text

_PASSED = {Mode.SAMPLED: "not-refuted", Mode.EXHAUSTIVE: "holds", Mode.SYMBOLIC: "proved"}
_ENOUGH_CASES = 100
_NEVER_READ = "its formula does not depend on the entries of the case; check that it says what you mean"
_SPLIT = (
    "it changes a variable outside itself, and its cases were shared between processes or runs; "
    "run it whole on one machine, or keep what it remembers in functools.cache"
)


def claim_result(
    claim: Claim,
    reports: Sequence[StageReport],
    counterexample: Counterexample | None,
    is_done: bool,
    is_split_with_state: bool,
) -> ClaimResult:
    """The weakest stage sets the verdict. One that is `beyond` the others can only spoil it."""
    main = [report for report in reports if not report.stage.part.is_beyond]
    best = _PASSED[min((report.stage.mode for report in main), default=Mode.EXHAUSTIVE)]
    result = ClaimResult(
        name=claim.name,
        statement=claim.statement,
        verdict=best if any(report.counts.met for report in main) else "vacuous",
        expected=best if claim.expected in ("holds", "not-refuted") else claim.expected,
        coverage=tuple(map(coverage_of, reports)),
        complete=is_done or counterexample is not None,
        float_line=first_inexact_step(reports),
        **engines_used([counterexample.report] if counterexample else main),
    )
    if counterexample:
        result = _refuted(result, claim, counterexample)
    else:
        result = _with_evidence(result, main)
        if is_split_with_state or not all(report.is_finished for report in reports):
            reason = _SPLIT if is_split_with_state else _why_undecided(reports)
            result = replace(result, verdict="undecided", reason=reason, certified=False)
        elif result.verdict == "not-refuted":
            warning = _thin_evidence(result.coverage) or result.warning
            result = replace(result, closest=_closest_call(reports, claim), warning=warning)
    return _inexact(result, result.float_line, claim.floats) if result.float_line else result


def coverage_of(report: StageReport) -> Coverage:
    stage, counts = report.stage, report.counts
    if report.refuted_unit is not None:
        verdict = "refuted"
    elif not report.is_finished:
        verdict = "undecided"
    else:
        verdict = _PASSED[stage.mode] if counts.met else "vacuous"
    method = stage.mode.name.lower()
    if stage.searched:
        method = "searched"
    elif stage.rests_on_declaration:
        method = "representatives"
    elif isinstance(stage, Uncounted):
        method = "uncounted"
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
        engine=report.engine,
        symmetry_check=stage.symmetry_check,
        unproved=stage.unproved,
        by_orbits=stage.by_orbits,
        up_to=stage.part.one_for_each_orbit,
        listed=_is_listed(stage.part),
        every_size=isinstance(stage.part, EverySize),
        float_steps=counts.float_steps,
    )


def _is_listed(part: Part) -> bool:
    """Whether any of its cases come from `spaces.of`."""
    made_from = (other for other in part.ingredients if isinstance(other, Part))
    return isinstance(part, Listed) or any(map(_is_listed, made_from))


def engines_used(reports: Sequence[StageReport]) -> dict[str, Any]:
    """The fields of a result that say how these stages ran."""
    engines = {report.engine for report in reports}
    engine = next((name for name in ("python", "compiled", "prover") if name in engines), "python")
    return {"engine": engine, "engine_reason": next((r.obstacle for r in reports if r.obstacle), None)}


def _refuted(result: ClaimResult, claim: Claim, found: Counterexample) -> ClaimResult:
    def documents() -> list[Any]:
        if found.formula:
            return [certificates.refutation(claim.name, claim.statement, *found.formula)]
        case = found.refutation.case
        return [certificates.counterexample(claim.name, claim.statement, case, labels=claim.labels)]

    return replace(
        result,
        verdict="refuted",
        refutation=found.refutation,
        float_line=found.floats,
        certified=found.formula is not None,
        formula=formula_text(found.formula[0]) if found.formula and result.engine != "python" else None,
        _documents=documents,
    )


def _with_evidence(result: ClaimResult, reports: Sequence[StageReport]) -> ClaimResult:
    """Add the formula of the largest size and, for the prover, its proof and the certificates."""
    proofs = [
        (report.stage, decision)
        for report in reports
        for decision in report.counts.decisions
        if isinstance(report.stage, Proving) and "formula" in decision
    ]
    certified = [
        (stage, decision) for stage, decision in proofs if decision["certified"] and decision["proof"]
    ]

    def documents() -> list[Any]:
        return [document for stage, decision in certified for document in stage.certificates(decision)]

    is_constant = False
    if result.engine == "prover" and proofs:
        _, shown = max(
            reversed(proofs), key=lambda pair: (pair[1]["verdict"] != "vacuous", pair[0].part.items)
        )
        result = replace(result, formula=shown["formula"], certified=len(certified) == len(proofs))
        result = replace(result, proof=tuple(shown["lines"]), _latex_proof=tuple(shown["latex"]))
        is_constant = all(decision.get("is_constant") for _, decision in proofs)
    elif result.engine == "compiled":
        formulas = [(report.stage.part, report.stage.formula) for report in reports if report.stage.formula]
        largest, formula = max(reversed(formulas), key=lambda pair: pair[0].items)
        result = replace(result, formula=formula_text(formula))
        has_further_formulas = bool(Layout(largest, ()).fixed_factors)
        is_constant = not has_further_formulas and not any(formula.unknowns for _, formula in formulas)
    warning = _NEVER_READ if is_constant else _doubt_of_vacuity(proofs)
    return replace(result, warning=warning, _documents=documents)


def _doubt_of_vacuity(proofs: Sequence[tuple[Proving, SavedDecision]]) -> str | None:
    for stage, decision in proofs:
        if decision.get("may_be_vacuous"):
            where = stage.part.description
            return (
                f"no case that meets the hypotheses was found among the {where}, so it may be vacuous there"
            )
    return None


def _why_undecided(reports: Sequence[StageReport]) -> str | None:
    """The prover's reason. There is none if only time or shards were lacking."""
    decisions = (decision for report in reports for decision in report.counts.decisions)
    return next((decision["reason"] for decision in decisions if decision["verdict"] == "undecided"), None)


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


def _closest_call(reports: Sequence[StageReport], claim: Claim) -> ClosestCall | None:
    calls = [(report.counts.closest, report.stage.part) for report in reports if report.counts.closest]
    if not calls:
        return None
    call, part = min(calls, key=lambda pair: pair[0].rank)
    case = part.build(call.member)
    return ClosestCall(case, case_text(case, claim.labels), call.slack, call.comparison)


def _thin_evidence(parts: Sequence[Coverage]) -> str | None:
    """A warning about the drawn parts in which most cases missed the hypotheses, and few were left."""
    thin = [
        part
        for part in parts
        if part.method in ("sampled", "searched")
        and part.cases < min(part.examined // 2, max(_ENOUGH_CASES, part.examined // 100))
    ]
    if not thin:
        return None
    met, tried = sum(part.cases for part in thin), sum(part.examined for part in thin)
    sizes = sorted({n for part in thin for n in part.n})
    where = ""
    if len(thin) < len(parts):
        where = f" at N = {', '.join(map(str, sizes))}" if sizes else " in some parts"
    mend = "try `search`" if all(part.method == "sampled" for part in thin) else "try more cases"
    return (
        f"{'only ' * bool(met)}{count_text(met)} of the {count_text(tried)} cases tried{where} "
        f"met the hypotheses, so this says little; {mend}, or build the hypotheses into the space"
    )
