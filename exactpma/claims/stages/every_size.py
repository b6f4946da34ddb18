"""A claim for every size: only a rule can prove it, and only a matrix of some small size can refute it."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any

from exactpma import certificates
from exactpma.checker.every_size import CLASSES
from exactpma.claims.judge import Judge, Refuted
from exactpma.claims.stages import Counts, SavedDecision, Settings
from exactpma.claims.stages.proving import HAZARDS, NOT_RULED_OUT, Proving
from exactpma.claims.stages.tracing import check_trace, formula_of, leaving_unchanged
from exactpma.engines.boundaries import WORK
from exactpma.engines.layout import Layout, answer_nodes
from exactpma.formula import nodes
from exactpma.formula.nodes import Formula, Node
from exactpma.formula.text import formula_text
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number
from exactpma.runtime.budget import BudgetSpent, Deadline, poll, time_left, time_limit
from exactpma.runtime.wording import count_text
from exactpma.spaces.parts import seeded
from exactpma.spaces.placements import EverySize, Placement, always
from exactpma.spaces.trial import Spreading
from exactpma.tracing.interpreter.calls import call
from exactpma.tracing.models.every_size import SizelessKernel
from exactpma.tracing.paths import NotTraced, Trace, trace

if TYPE_CHECKING:
    from exactpma.prover.every_size import SizelessDecision

_MOST_SCREENED = 1_000  # placements that are searched for points first
_ROUNDS = 30  # of that search
_SECONDS_A_PLACEMENT = 5.0


class _Fails(Exception):
    """The claim's function is false on this matrix, with its items and sets so placed."""

    def __init__(self, placement: Placement, matrix: Kernel) -> None:
        self.decision = {"verdict": "refuted", "atoms": list(placement.atoms), "matrix": matrix.to_strings()}


class ProvingEverySize(Proving):
    """Its one unit is the whole claim."""

    order = "every size"
    part: EverySize

    def __init__(self, judge: Judge, part: EverySize, settings: Settings) -> None:
        super().__init__(judge, Layout(part, ()), settings)
        self._kernel = SizelessKernel(part.kind, part.diagram)
        self._in_class: dict[int, Node] = {}  # by size

    def _decide(self, unit: int, counts: Counts, deadline: Deadline) -> SavedDecision:
        try:
            with self._budget(deadline).polled():
                return self._settle(counts)
        except _Fails as found:
            return found.decision

    def _settle(self, counts: Counts) -> SavedDecision:
        try:
            sizeless = self._trace(0)
        except NotTraced as obstacle:
            tried = self._try_placements(self.part.labelled_placements(), counts)
            return {
                "verdict": "undecided",
                "reason": f"it has no formula for every size ({obstacle}); {tried}",
            }
        with time_limit(time_left() * 2 / 3):
            found = self._prove(sizeless)
        if found["verdict"] == "undecided":
            self._screen(sizeless)
            found["reason"] += f"; {self._try_placements(self.part.placements(), counts)}"
        return found

    # The formula

    def _trace(self, unit: int) -> Trace:
        """The trace on minors, held against the function itself at a few placements."""
        self.settings.require_tracing()
        if self.part.kind not in (*CLASSES, "signed"):
            raise NotTraced(f"no rule covers the kind {self.part.kind}")
        test, case = self.judge.test, self._kernel.case()
        with leaving_unchanged(self.judge, self.layout, {}):
            sizeless = trace(lambda: call(test.function, *test.arguments(case)), answer_nodes)
        for placement in self.part.shuffled_placements(seeded("placements", self.part.description)):
            layout, placed = self._placed(sizeless, placement)
            check_trace(self.judge, layout, {}, placed, WORK // 3)
        return sizeless

    def _placed(self, sizeless: Trace, placement: Placement) -> tuple[Layout, Trace]:
        """The trace at one size, with determinants for its unknowns."""
        layout, values = Layout(self.part.placed(placement), ()), {}
        (rows,) = layout.matrices.values()
        for name, minor in self._kernel.minors.items():
            given = placement.indices(minor.given)
            down, across = (
                [*map(placement.atoms.index, side), *given] for side in (minor.rows, minor.columns)
            )
            values[nodes.var(name)] = nodes.det([[rows[i][j] for j in across] for i in down])
        if len(rows) not in self._in_class:
            self._in_class[len(rows)] = layout.trace(Spreading(always), {}).hypothesis
        conditions = sizeless.hypothesis, sizeless.divisions, sizeless.errors
        hypothesis, divisions, errors = (
            nodes.conjunction(self._in_class[len(rows)], node)
            for node in nodes.substitute(conditions, values)
        )
        results = tuple(nodes.substitute(sizeless.results, values))
        return layout, Trace(hypothesis, divisions, errors, results, sizeless.passed_over)

    # Proving

    def _prove(self, sizeless: Trace) -> SavedDecision:
        """A proof needs the formula, and also that the function raises no error and never divides by zero."""
        formula = formula_of(self.layout, sizeless)
        decision = self._decide_formula(formula)
        found = asdict(replace(decision, suspect=None))
        found |= {"formula": formula_text(formula), "is_constant": not formula.unknowns, "hazards": {}}
        if decision.verdict == "undecided":
            return found
        remarks = []
        for name, denial in self._hazard_formulas(sizeless).items():
            hazard = self._decide_formula(denial)
            if hazard.verdict == "undecided":
                return {"verdict": "undecided", "reason": NOT_RULED_OUT.format(HAZARDS[name])}
            found["certified"] &= hazard.certified
            found["hazards"][name] = hazard.proof
            line = f"The same rules show that it does not {HAZARDS[name]} where the hypotheses hold."
            remarks.append(line)
        if decision.verdict == "proved" and not self._can_be_met(sizeless):
            found["may_be_vacuous"] = True
            remarks.append("No matrix that meets the hypotheses was found, so the claim may be vacuous.")
        return found | {key: (*found[key], *remarks) for key in ("lines", "latex")}

    def _can_be_met(self, sizeless: Trace) -> bool:
        """A point that meets the hypotheses of a reduced formula need not come from a matrix of the kind."""
        denial, placements = replace(sizeless, results=()), islice(self.part.placements(), _ROUNDS)
        found = (self._failing_matrix(denial, placement, 2) for placement in placements)
        return sizeless.hypothesis is nodes.TRUE or any(matrix is not None for matrix in found)

    def _decide_formula(self, formula: Formula) -> "SizelessDecision":
        from exactpma.prover.every_size import decide_for_every_size

        # A Schur complement of a signed matrix need not be signed, so those are taken as any real matrices.
        kind = "general" if self.part.kind == "signed" else self.part.kind
        decision = decide_for_every_size(kind, self.part.diagram, self._kernel.minors, formula, self.seed)
        if decision.suspect:
            self._lift(formula, *decision.suspect)
        if decision.verdict == "undecided" and kind != self.part.kind:
            reason = "signed matrices are not closed under Schur complements, and for all real matrices"
            return replace(decision, reason=f"{reason} {decision.reason}")
        return decision

    def certificates(self, decision: SavedDecision) -> list[dict[str, Any]]:
        claim = self.judge.claim
        documents = [certificates.every_size(claim.name, claim.statement, decision["proof"])]
        for name, proof in decision["hazards"].items():
            title = f"{claim.name} does not {HAZARDS[name]}"
            documents.append(certificates.every_size(title, f"Where its hypotheses hold, {title}.", proof))
        return documents

    # Refuting

    def _lift(self, formula: Formula, complement: list[list[Any]], minor: Number) -> None:
        """Try the Schur complement M itself, and M ⊕ (d) with the last row as the common set."""
        diagram = self.part.diagram
        held = [self._kernel.minors[name].given & diagram.in_sets for name in formula.unknowns]
        cell: list[int | None] = [*diagram.atoms_in(max(held, default=0))[:1]] or [None]
        bordered = [*([*row, 0] for row in complement), [0] * len(complement) + [minor]]
        for rows in filter(None, (complement, bordered)):
            placement = Placement((*range(len(diagram.items)), *cell * (len(rows) - len(diagram.items))))
            if self.part.placed(placement).contains(matrix := Kernel(rows)):
                self._offer(placement, matrix)

    def _offer(self, placement: Placement, matrix: Kernel) -> None:
        """An error of the function is left to `_try_placements`, which can say how to mend it."""
        if self.judge.is_false(self.part.placed(placement), matrix):
            raise _Fails(placement, matrix)

    def _screen(self, sizeless: Trace) -> None:
        """A quick search for points at each placement, and a longer one where no atom has two rows."""
        deadline = Deadline(time_left() / 2)
        every = list(islice(self.part.placements(), _MOST_SCREENED))
        plain = [placement for placement in every if len(set(placement.atoms)) == len(placement.atoms)]
        for placements, rounds in ((every, 1), (plain, _ROUNDS)):
            for placement in takewhile(lambda _: not deadline.expired, placements):
                if (matrix := self._failing_matrix(sizeless, placement, rounds)) is not None:
                    self._offer(placement, matrix)

    def _failing_matrix(self, sizeless: Trace, placement: Placement, rounds: int) -> Kernel | None:
        from exactpma.prover.points import PointSearch

        layout, placed = self._placed(sizeless, placement)
        point = PointSearch(formula_of(layout, placed), self.seed).run(rounds)
        return None if point is None else layout.member_at(point, {})

    def _try_placements(self, placements: Iterator[Placement], counts: Counts) -> str:
        """Treat each as a claim at one size. Returns what was tried, if none is false."""
        tried, extent = 0, "all"
        try:
            for placement in placements:
                poll()
                stage = Proving(self.judge, Layout(self.part.placed(placement), ()), self.settings)
                found = Counts()
                try:
                    stage.advance(0, 1, found, Deadline(min(_SECONDS_A_PLACEMENT, time_left())))
                except Refuted:
                    if refuted := stage.counterexample(0, found):
                        raise _Fails(placement, refuted.member) from None
                finally:
                    counts.floats = counts.floats or found.floats
                tried += 1
        except BudgetSpent:
            extent = "the first"
        return (
            f"no counterexample was found in {extent} {count_text(tried, 'way')} to place its items and sets "
            f"at N ≤ {self.part.largest_placed}, which proves nothing about larger sizes"
        )

    def counterexample(self, unit: int, counts: Counts) -> Refuted | None:
        decision = counts.decisions[-1]
        return Refuted(self.part.placed(Placement(tuple(decision["atoms"]))), Kernel(decision["matrix"]))
