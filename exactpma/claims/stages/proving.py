"""A symbolic part: the prover decides its formula. A function with no formula can only be refuted."""

import ast
import linecache
import os
import traceback
from contextlib import suppress
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactpma import certificates
from exactpma.claims.judge import Judge, Refuted
from exactpma.claims.stages import Counts, SavedDecision, Settings
from exactpma.claims.stages.python import Stage
from exactpma.claims.stages.tracing import formula_of, traced
from exactpma.engines.layout import Layout
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import FALSE, Formula, Node, every, negation, operands
from exactpma.formula.text import formula_text, node_text
from exactpma.numbers.conversion import to_number
from exactpma.runtime.budget import BudgetSpent, Deadline, time_limit
from exactpma.runtime.watching import LIBRARIES
from exactpma.spaces.parts import seeded
from exactpma.spaces.space import finite_size
from exactpma.spaces.trial import ClaimError, Outcome
from exactpma.tracing.paths import NotTraced, Trace

if TYPE_CHECKING:
    from exactpma.prover import Decision

PROOF_SECONDS, DEEP_PROOF_SECONDS = 60.0, 600.0  # for one formula, in a run with no time limit
_SECONDS_PAST_A_DIVISION = 5.0
_POINTS = 120
_PACKAGE = f"{Path(__file__).parents[2]}{os.sep}"

HAZARDS = {"errors": "raise an error", "divisions": "divide by zero"}
NOT_RULED_OUT = "it may {}, and that was not ruled out; `assume` that it does not"
_DISAGREEMENT = "its formula says that it can {}, but its code does not at that point; please report this"
_NO_DIVISION = "It was also proved that no divisor is zero where the hypotheses hold."
_LEAVE_OUT = "to leave out the cases where it divides by zero"


def _denied(where: Node) -> tuple[Node, Node]:
    """That none of these cases arises. What they share is the hypothesis, so that it is worked out once."""
    cases = [operands(case, "and") for case in operands(where, "or")]
    shared = [condition for condition in cases[0][:-1] if all(condition in case for case in cases)]
    return every(shared), every(negation(every(c for c in case if c not in shared)) for case in cases)


def _mend_from_source(error: ClaimError) -> str | None:
    """The `assume` that guards the division at which the user's own code stopped, if it stopped at one."""
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    users = [frame for frame in frames if not frame.filename.startswith((_PACKAGE, *LIBRARIES))]
    if not users:
        return None
    frame = users[-1]
    try:
        tree = ast.parse("".join(linecache.getlines(frame.filename)))
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.expr | ast.stmt) and (divisor := _divisor_of(node)):
            place = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
            if place == (frame.lineno, frame.colno, frame.end_lineno, frame.end_colno):
                test = ast.unparse(ast.Compare(divisor, [ast.NotEq()], [ast.Constant(0)]))
                return f"{_LEAVE_OUT}, add `assume({test})` ahead of the division"
    return None


def _divisor_of(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.BinOp(_, ast.Div() | ast.FloorDiv() | ast.Mod(), divisor) | ast.BinOp(divisor, ast.Pow(), _):
            return divisor
        case ast.AugAssign(_, ast.Div() | ast.FloorDiv() | ast.Mod(), divisor):
            return divisor
        case ast.Call(ast.Attribute(matrix, "inverse"), []):
            return ast.Call(ast.Attribute(matrix, "det"), [], [])
        case ast.Call(ast.Attribute(matrix, "schur"), [items]):
            return ast.Call(ast.Attribute(matrix, "minor"), [items], [])
    return None


class Proving(Stage):
    """A unit is a member of each fixed factor, and so one formula."""

    order = "proofs"

    def __init__(self, judge: Judge, layout: Layout, settings: Settings) -> None:
        super().__init__(judge, layout.part, settings, finite_size(layout.part))
        self.layout, self.units, self.least_evaluations = layout, layout.formula_count, layout.formula_count
        self._seconds = DEEP_PROOF_SECONDS if settings.deep else PROOF_SECONDS
        self.engine = "python" if settings.engine == "python" else "prover"

    def _trace(self, unit: int) -> Trace:
        """Raises `NotTraced`. It is made on demand, since a long one takes seconds."""
        return traced(self.judge, self.layout, self.layout.fixed_members(unit, self.seed))

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        try:
            decision = self._decide(unit, counts, deadline)
        except BudgetSpent as spent:
            decision = {"verdict": "undecided", "reason": str(spent)}
        counts.decisions.append({"unit": str(unit)} | decision)
        counts.evaluated += 1
        counts.examined += self.size // self.units
        counts.met += self.size // self.units * (decision["verdict"] in ("proved", "refuted"))
        if decision["verdict"] == "refuted":
            raise Refuted(self.part, None)
        return unit + 1

    def _decide(self, unit: int, counts: Counts, deadline: Deadline) -> SavedDecision:
        try:
            self.settings.require_tracing()
            trace = self._trace(unit)
        except NotTraced as obstacle:
            return {
                "verdict": "refuted" if self._failing_point(unit, counts) else "undecided",
                "reason": f"it has no formula to prove ({obstacle}), and none of {_POINTS} rational points "
                "refuted it",
                "obstacle": str(obstacle),
            }
        return self._decide_trace(unit, trace, self._budget(deadline))

    def _budget(self, deadline: Deadline) -> Deadline:
        return deadline if deadline.remaining is not None else Deadline(self._seconds)

    def _decide_trace(self, unit: int, trace: Trace, budget: Deadline) -> SavedDecision:
        """A proof needs the formula, and also that the function raises no error and never divides by zero."""
        from exactpma.prover import decide

        def decide_within(formula: Formula, seconds: float | None) -> "Decision":
            with budget.polled(), time_limit(seconds):
                return decide(formula, self.seed)

        hazards = {
            name: decide_within(formula, self._seconds / 2)
            for name, formula in self._hazard_formulas(trace).items()
        }
        points = {name: hazard.point for name, hazard in hazards.items() if hazard.point is not None}
        if "errors" in points:
            self.judge.run(self.part, self._member(unit, points["errors"]))  # it raises its error there

        # A counterexample stands even if another case divides by zero, so there is a short look for one.
        formula = formula_of(self.layout, trace)
        decision = decide_within(formula, _SECONDS_PAST_A_DIVISION if points else None)
        found: SavedDecision = asdict(decision) | {"formula": formula_text(formula)}
        found["is_constant"] = not formula.unknowns
        if decision.verdict == "refuted":
            self.judge.run(self.part, self._member(unit, found["point"]))
            return found
        if "divisions" in points:
            self._raise_division(trace, self._member(unit, points["divisions"]))
        if decision.verdict == "undecided":
            return found
        for name, hazard in hazards.items():
            if hazard.verdict not in ("proved", "vacuous"):
                doubt = _DISAGREEMENT if name in points else NOT_RULED_OUT
                return found | {"verdict": "undecided", "reason": doubt.format(HAZARDS[name])}
        found["certified"] = decision.certified and all(hazard.certified for hazard in hazards.values())
        found["hazards"] = {name: hazard.proof for name, hazard in hazards.items()}
        if "divisions" in hazards:
            found["lines"], found["latex"] = (*decision.lines, _NO_DIVISION), (*decision.latex, _NO_DIVISION)
        return found

    def _hazard_formulas(self, trace: Trace) -> dict[str, Formula]:
        """For each way in which the function may have no answer, a formula that denies it."""
        where = {"errors": trace.errors, "divisions": trace.divisions}
        return {
            name: self.layout.formula(*_denied(node)) for name, node in where.items() if node is not FALSE
        }

    def _raise_division(self, trace: Trace, member: Any) -> None:
        """Stop as a finite space does, and name the hypothesis that is missing."""
        try:
            self.judge.run(self.part, member)
        except ClaimError as error:
            mend = _mend_from_source(error) or self._mend_from_formula(trace, member)
            raise ClaimError(f"{error}\n{mend}") from error.__cause__

    def _mend_from_formula(self, trace: Trace, member: Any) -> str:
        """For a division inside a call, or in a function that has no source."""
        cases = operands(trace.divisions, "or")
        arises = evaluate(cases, self.layout.point(member))
        case = cases[arises.index(True)] if any(arises) else cases[0]
        vanishes = operands(case, "and")[-1]
        return f"{_LEAVE_OUT}, `assume` that {node_text(negation(vanishes), self.layout.matrices)}"

    def formulas(self, unit: int) -> tuple[Formula, dict[str, Formula]]:
        """All that must be proved for a unit: the claim, and that its function always has an answer."""
        trace = self._trace(unit)
        return formula_of(self.layout, trace), self._hazard_formulas(trace)

    def certificates(self, decision: SavedDecision) -> list[dict[str, Any]]:
        """The proof of one unit's formula, and then the proofs that the function always has an answer."""
        claim, (formula, hazards) = self.judge.claim, self.formulas(int(decision["unit"]))
        documents = [certificates.proof(claim.name, claim.statement, formula, decision["proof"])]
        for name, proof in decision.get("hazards", {}).items():
            title = f"{claim.name} does not {HAZARDS[name]}"
            statement = f"Where its hypotheses hold, {title}."
            documents.append(certificates.proof(title, statement, hazards[name], proof))
        return documents

    def _member(self, unit: int, point: dict[str, str]) -> Any:
        values = {name: to_number(text) for name, text in point.items()}
        return self.layout.member_at(values, self.layout.fixed_members(unit, self.seed))

    def _failing_point(self, unit: int, counts: Counts) -> Refuted | None:
        """Zeros, then draws that are degenerate or ever wider, on which a non-zero polynomial must show."""
        layout, random = self.layout, seeded("points", self.seed)
        fixed, free = layout.fixed_members(unit, self.seed), layout.free_factors
        names, errors = [name for factor in free for name in factor.names.values()], []
        member = layout.member_at({}, fixed)
        for attempt in range(_POINTS):
            try:
                outcome, _, floats = self.judge.run(self.part, member)
                counts.floats = counts.floats or floats
                if outcome is Outcome.FALSE:
                    return Refuted(self.part, member)
            except ClaimError as error:
                if not isinstance(error.__cause__, ZeroDivisionError) and "NonInvertible" not in str(error):
                    raise
                errors.append(error)
            members = {factor: factor.part.vary(factor.part.draw(random), random) for factor in free}
            wide = {name: Fraction(random.randint(-(2**attempt), 2**attempt)) for name in names}
            member = layout.member(members | fixed) if attempt % 4 else layout.member_at(wide, fixed)
        if errors:
            mend = _mend_from_source(errors[0]) or f"{_LEAVE_OUT}, `assume` that the divisor is not zero"
            raise ClaimError(f"{errors[0]}\n{mend}") from errors[0].__cause__
        return None

    def counterexample(self, unit: int, counts: Counts) -> Refuted | None:
        with suppress(KeyError):
            return Refuted(self.part, self._member(unit, counts.decisions[-1]["point"]))
        return self._failing_point(unit, Counts())
