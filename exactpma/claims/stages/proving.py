"""A symbolic part: the prover decides its formula. A function with no formula can only be refuted."""

from contextlib import suppress
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from exactpma.claims.judge import Judge, Refuted
from exactpma.claims.stages.counts import Counts, Settings
from exactpma.claims.stages.python import Stage
from exactpma.claims.stages.tracing import formula_of, traced
from exactpma.engines.layout import Layout
from exactpma.formula.nodes import FALSE, Formula, Node, every, negation, operands
from exactpma.numbers.conversion import to_number
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.spaces.parts import seeded
from exactpma.spaces.space import finite_size
from exactpma.spaces.trial import ClaimError, Outcome
from exactpma.tracing.paths import NotTraced

PROOF_SECONDS, DEEP_PROOF_SECONDS = 60.0, 600.0  # for one formula, in a run with no time limit
_DIVISOR_SECONDS = 5.0
_POINTS = 120
_NEVER = ("proved", "vacuous")


def _denied(where: Node) -> tuple[Node, Node]:
    """That none of these cases arises. What they share is the hypothesis, so that it is worked out once."""
    cases = [operands(case, "and") for case in operands(where, "or")]
    shared = [condition for condition in cases[0] if all(condition in case for case in cases)]
    return every(shared), every(negation(every(c for c in case if c not in shared)) for case in cases)


class Proving(Stage):
    """A unit is a member of each pinned leaf, and so one formula."""

    order = "proofs"

    def __init__(self, judge: Judge, layout: Layout, settings: Settings) -> None:
        super().__init__(judge, layout.part, settings, finite_size(layout.part))
        self.layout, self.units, self.least_evaluations = layout, layout.pins, layout.pins
        self._seconds = DEEP_PROOF_SECONDS if settings.deep else PROOF_SECONDS
        self.engine = "python" if settings.engine == "python" else "prover"

    def formula_at(self, unit: int) -> Formula:
        """Raises `NotTraced`. It is made on demand, since a long one takes seconds."""
        return formula_of(
            self.layout, traced(self.judge, self.layout, self.layout.pinned_members(unit, self.seed))
        )

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        try:
            if self.engine == "python":
                raise NotTraced("the Python engine was asked for")
            decision: dict[str, Any] = self._decide(unit, counts, deadline)
        except BudgetSpent as spent:
            decision = {"verdict": "undecided", "reason": str(spent)}
        except NotTraced as obstacle:
            found = self._failing_point(unit, counts)
            reason = (
                f"it has no formula to prove ({obstacle}), and none of {_POINTS} rational points refuted it"
            )
            decision = {
                "verdict": "refuted" if found else "undecided",
                "reason": reason,
                "obstacle": str(obstacle),
            }
        counts.decisions.append({"unit": str(unit)} | decision)
        counts.evaluated += 1
        counts.examined += self.size // self.units
        counts.met += self.size // self.units * (decision["verdict"] in ("proved", "refuted"))
        if decision["verdict"] == "refuted":
            raise Refuted(self.part, None)
        return unit + 1

    def _decide(self, unit: int, counts: Counts, deadline: Deadline) -> dict[str, Any]:
        from exactpma.formula.text import formula_text
        from exactpma.prover import decide

        pinned = self.layout.pinned_members(unit, self.seed)
        trace = traced(self.judge, self.layout, pinned)
        budget = deadline if deadline.remaining is not None else Deadline(self._seconds)

        def arises(where: Node, seconds: float) -> Any:
            limit = Deadline(min(seconds, budget.remaining or 0))
            with limit.polled():
                return decide(self.layout.formula(*_denied(where)), self.seed)

        formula = formula_of(self.layout, trace)
        error = None if trace.errors is FALSE else arises(trace.errors, PROOF_SECONDS / 2)
        if error is not None and error.point is not None:
            self.judge.run(self.part, self._member(unit, error.point))
        with budget.polled():
            found: dict[str, Any] = asdict(decide(formula, self.seed)) | {"formula": formula_text(formula)}
        if found["verdict"] == "refuted":
            self.judge.run(self.part, self._member(unit, found["point"]))  # it may raise its error there
        elif error is not None and error.verdict not in _NEVER:
            found |= {"verdict": "undecided", "reason": "it may raise an error, and that was not ruled out"}
        elif found["verdict"] != "undecided" and trace.divisions is not FALSE:
            division = arises(trace.divisions, _DIVISOR_SECONDS)
            if found["verdict"] == "vacuous" and division.point is not None:  # every case divides by zero
                self.judge.run(self.part, self._member(unit, division.point))
            counts.restricted += division.verdict not in _NEVER
        return found

    def _member(self, unit: int, point: dict[str, str]) -> Any:
        values = {name: to_number(text) for name, text in point.items()}
        return self.layout.member_at(values, self.layout.pinned_members(unit, self.seed))

    def _failing_point(self, unit: int, counts: Counts) -> Refuted | None:
        """Zeros, then draws that are degenerate or ever wider, on which a non-zero polynomial must show."""
        layout, random = self.layout, seeded("points", self.seed)
        pinned, free = layout.pinned_members(unit, self.seed), [leaf for leaf in layout.leaves if leaf.rows]
        names, errors = [name for leaf in free for name in leaf.names.values()], []
        member = layout.member_at({}, pinned)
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
            members = {leaf: leaf.part.vary(leaf.part.draw(random), random) for leaf in free}
            wide = {name: Fraction(random.randint(-(2**attempt), 2**attempt)) for name in names}
            member = layout.member(members | pinned) if attempt % 4 else layout.member_at(wide, pinned)
        if len(errors) == _POINTS:
            raise errors[0]
        return None

    def counterexample(self, unit: int, counts: Counts) -> Refuted | None:
        with suppress(KeyError):
            return Refuted(self.part, self._member(unit, counts.decisions[-1]["point"]))
        return self._failing_point(unit, Counts())
