"""From the unit that failed to a counterexample that is shrunk, confirmed and explained."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from exactpma.claims.definition import Claim
from exactpma.claims.jobs import StageReport, first_inexact_step
from exactpma.claims.judge import Judge
from exactpma.claims.loading import ClaimFile, origins
from exactpma.claims.results import Refutation
from exactpma.claims.stages import Settings
from exactpma.claims.stages.python import Stage
from exactpma.claims.stages.tracing import LIGHT_CHECK, formula_of, traced
from exactpma.engines.layout import Layout
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import Formula, in_order
from exactpma.linalg.determinants import determinant
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, as_indices, checked_subset
from exactpma.numbers.conversion import Number
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mapped, Mode, Part
from exactpma.spaces.showing import case_source, case_text
from exactpma.spaces.trial import Outcome, Unmet, remarking
from exactpma.tracing.paths import NotTraced

_VERIFY_BUDGET, _SEARCH_BUDGET = 500, 5_000  # evaluations, for shrinking
_CHECKER_SECONDS = 10
_MEMBERS_AN_EVALUATION = 10  # reading off a member's complexity is far cheaper than running a claim


@dataclass(frozen=True)
class Counterexample:
    """A case on which the user's own function came out false."""

    report: StageReport
    refutation: Refutation
    floats: str | None
    """The first inexact step of the run, if there was one."""
    formula: tuple[Formula, dict[str, Number]] | None
    """The claim's formula at this size, with the point at which it is false."""


class _ReferenceKernel(Kernel):
    """Takes its minors by plain elimination on Python fractions, not through FLINT, and remembers them."""

    def __init__(self, kernel: Kernel, read: dict[Subset, Number]) -> None:
        super().__init__(kernel)
        self.__dict__["read"] = read

    def minor(
        self, indices: Iterable[int], columns: Iterable[int] | None = None, *, given: Iterable[int] = ()
    ) -> Number:
        if columns is not None:
            return super().minor(indices, columns, given=given)
        subset, read = checked_subset(as_indices(indices) + as_indices(given), self.n), self.__dict__["read"]
        if subset not in read:
            read[subset] = determinant([[self.rows[i][j] for j in subset] for i in subset])
        value: Number = read[subset]
        return value


def confirmed_counterexample(reports: Sequence[StageReport], deadline: Deadline) -> Counterexample | None:
    """The simplest counterexample that can be reached from the first failure; None if no unit failed."""
    report = next((report for report in reports if report.refuted_unit is not None), None)
    if report is None or report.refuted_unit is None:
        return None
    stage, judge, settings = report.stage, report.stage.judge, report.stage.settings
    first = stage.counterexample(report.refuted_unit, report.counts)
    if first is None:
        raise judge.complaint(
            "it was false on a case, but not when run again; remove its randomness or its state",
            f"in {stage.part.description}",
        )

    parts = [other.stage.part for other in reports]
    uncleared = [
        other.stage for other in reports if not other.is_finished or other.stage.mode is Mode.SAMPLED
    ]
    budget = _SEARCH_BUDGET if settings.search_cases else _VERIFY_BUDGET
    shrinker = Shrinker(judge, first.part, first.member, budget, deadline)
    shrinker.descend([part for part in parts if part.has_symbols == stage.part.has_symbols])
    smallest = shrinker.settle(uncleared)
    part, member = shrinker.part, shrinker.member

    case = part.build(member)
    notes, minors, floats = _confirm(judge, part, member)
    floats = first_inexact_step(reports) or floats
    if floats or any(other.mapped for other in parts):  # after a map, only what went into it was measured
        smallest = None
    text, snippet = case_text(case, judge.claim.labels), _snippet(judge.claim, case, settings)
    n = max(part.sizes) if len(part.sizes) == 1 else None
    formula = None if floats or settings.engine == "python" else _false_formula(judge, part, member)
    return Counterexample(
        report, Refutation(case, text, notes, minors, smallest, snippet, n), floats, formula
    )


def _false_formula(judge: Judge, part: Part, member: Any) -> tuple[Formula, dict[str, Number]] | None:
    layout = Layout(part, judge.claim.labels)
    members = layout.members(member)
    fixed = {factor: members[factor] for factor in layout.fixed_factors}
    with suppress(NotTraced):
        formula = formula_of(layout, traced(judge, layout, fixed, work=LIGHT_CHECK))
        point = layout.point(member)
        if evaluate([formula.hypothesis, formula.conclusion], point) == [True, False]:
            return (formula, point) if _is_checkable(formula, point) else None
    return None


def _is_checkable(formula: Formula, point: dict[str, Number]) -> bool:
    """The checker's own eigenvalues are slow, so a tie among many may be past it."""
    if not any(node.is_irrational for node in in_order([formula.hypothesis, formula.conclusion])):
        return True
    from exactpma.certificates import refutation
    from exactpma.checker import Refused, recheck

    with suppress(Refused):
        return bool(recheck(json.dumps(refutation("", "", formula, point)), _CHECKER_SECONDS))
    return False


def _confirm(
    judge: Judge, part: Part, member: Any
) -> tuple[tuple[str, ...], dict[Subset, Number], str | None]:
    """Run the claim on the reference path: its notes, the minors read of a lone matrix, a float's line."""
    tables: list[dict[Subset, Number]] = []

    def on_reference(case: Any) -> Any:
        if type(case) is Kernel:
            tables.append({})
            return _ReferenceKernel(case, tables[-1])
        return tuple(map(on_reference, case)) if type(case) is tuple else case

    with remarking() as remarks:
        outcome, _, floats = judge.run(Mapped(part, on_reference, part.description), member)
    if outcome is not Outcome.FALSE:
        raise judge.complaint(
            f"it was false, then {outcome.value} on the reference path; remove its randomness or its state",
            f"on the case\n{judge.shown(part, member)}",
        )
    try:
        notes = tuple(str(note() if callable(note) else note) for note in remarks.notes)
    except (Exception, SystemExit, Unmet) as error:
        raise judge.fault(part, member, error) from error
    minors = tables[0] if len(tables) == 1 else {}
    return notes, {subset: value for subset, value in minors.items() if subset}, floats


def _snippet(claim: Claim, case: Any, settings: Settings) -> str:
    """Python code that runs the claim on the case."""
    imports: set[str] = set()
    function, lines = getattr(claim.function, "__name__", "claim"), []
    function = function if function.isidentifier() else "claim"
    if origin := origins.get(claim):
        imports.add("from exactpma.claims import load_claims")
        target = f"{origin.path}:{claim.name}" if isinstance(origin, ClaimFile) else claim.name
        function, lines = "claim", [f"(claim,) = load_claims({target!r})"]
    elif claim.function.__module__ != "__main__" and claim.function.__qualname__.isidentifier():
        imports.add(f"from {claim.function.__module__} import {function}")
    try:
        lines.append(f"case = {case_source(case, imports)}")
    except LookupError:  # an object with no literal form is found again, which the seed makes certain
        imports.add("import exactpma")
        run = f"verify({function}"
        if settings.search_cases:
            run = f"search({function}, cases={settings.search_cases}"
        lines.append(
            f"case = exactpma.{run}, deep={settings.deep}, seed={settings.seed}, jobs=1).counterexample"
        )
    spread = "*" * (isinstance(case, tuple) and len(claim.labels) != 1)
    return "\n".join([*sorted(imports), *lines, f"print({function}({spread}case))  # False"])


class Shrinker:
    """Makes a counterexample as simple as its space allows: fewest items, then non-zeros, then least height.

    Budgets count evaluations, not seconds, so the result is the same on any machine.
    """

    def __init__(self, judge: Judge, part: Part, member: Any, budget: int, deadline: Deadline) -> None:
        self._judge, self._budget, self._deadline = judge, budget, deadline
        self.part, self.member, self._complexity = part, member, part.complexity(member)

    def _offer(self, part: Part, member: Any, complexity: tuple[int, ...]) -> bool | None:
        """Keep the case if it is a counterexample. None when the claim gives no answer on it."""
        if is_false := self._judge.is_false(part, member):
            self.part, self.member, self._complexity = part, member, complexity
        return is_false

    def descend(self, parts: Sequence[Part]) -> None:
        """Take simpler neighbours, from any of these parts, until none is a counterexample."""
        left, improved, seen = self._budget, True, set()
        while improved and self._complexity:
            improved = False
            for place, member in enumerate(self.part.simpler(self.member)):
                if left <= 0 or place > _MEMBERS_AN_EVALUATION * self._budget or self._deadline.expired:
                    return
                for part in dict.fromkeys([self.part, *parts]):
                    complexity = part.complexity(member) if part.contains(member) else None
                    if complexity and complexity < self._complexity and (part, member) not in seen:
                        seen.add((part, member))
                        left -= 1
                        if improved := bool(self._offer(part, member, complexity)):
                            break
                if improved:
                    break

    def settle(self, open_stages: Sequence[Stage]) -> str | None:
        """Try every simpler member of the parts not known to be free of counterexamples, if they are few.

        Returns what is then known: "yes" (it is the simplest), "size" (none has fewer items), or None.
        """
        if not self._complexity:
            return None
        unsettled = [
            stage.part
            for stage in sorted(open_stages, key=lambda stage: stage.part.items)
            if stage.part.items <= self._complexity[0] and not self._exhaust(stage)
        ]
        if any(part.items < self._complexity[0] for part in unsettled):
            return None
        return "size" if any(part.items == self._complexity[0] for part in unsettled) else "yes"

    def _exhaust(self, stage: Stage) -> bool:
        """An orbit's members tie in items, non-zeros and height, so one of each is enough."""
        assert self._complexity
        part = stage.part
        if stage.rests_on_declaration or part.mode is not Mode.EXHAUSTIVE or part.has_symbols:
            return False
        count = stage.least_evaluations if stage.symmetries else part.size
        if count is None or count > _MEMBERS_AN_EVALUATION * self._budget:
            return False
        simpler = []
        for index, member in enumerate(stage.members()):
            complexity = part.complexity(member)
            if not complexity or self._deadline.expired:
                return False
            if complexity[:3] < self._complexity[:3]:
                simpler.append((complexity, index, member))
        for place, (complexity, _, member) in enumerate(sorted(simpler)):
            if place >= self._budget or self._deadline.expired:
                return False
            if (found := self._offer(part, member, complexity)) is not False:
                return bool(found)
        return True
