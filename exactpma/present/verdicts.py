"""Verdicts in LaTeX, and the wording that the web page shares with it."""

from collections.abc import Sequence
from typing import TypeAlias

from exactpma.claims.definition import Claim
from exactpma.claims.results import ClaimResult, Refutation, covered_in_brief, qualified_verdict
from exactpma.linalg.kernel import Matrix
from exactpma.present.latex import array, escape, is_number, table, table_cell
from exactpma.runtime.arguments import Case
from exactpma.spaces.showing import case_parts, part_text

Verdicts: TypeAlias = Sequence[tuple[Claim, ClaimResult]]


def caveat(result: ClaimResult) -> str:
    """What weakens the verdict, such as " (not exact)"."""
    weakness = qualified_verdict(result).partition(", ")[2]
    return weakness and f" ({weakness})"


def explanation(found: Refutation) -> list[str]:
    return [*found.reasons, f"This counterexample is {found.standing}."]


def as_latex(verdicts: Verdicts) -> str:
    """The table of verdicts, what each covers, and then each counterexample and each proof."""
    rows, reaches, counterexamples, proofs = [], [], [], []
    for claim, result in verdicts:
        rows.append((result.name, result.verdict + caveat(result), result.expected, result.cases))
        reach = f"{result.name}: {covered_in_brief(result)}."
        reaches.append(escape(" ".join([reach, *result._doubts()])))
        if found := result.refutation:
            lines = [rf"\paragraph{{Counterexample to {escape(result.name)}.}}"]
            if result.statement:
                lines.append(rf"Claimed: \emph{{{escape(result.statement)}}}")
            notes = [rf"\par {escape(note)}" for note in explanation(found)]
            counterexamples.append("\n".join(lines + case_lines(found.case, claim.labels) + notes))
        if result._latex_proof:
            heading = rf"\paragraph{{Proof of {escape(result.name)}.}}"
            proofs.append("\n\\par ".join([heading, *result._latex_proof]))
    summary = table(("claim", "verdict", "expected", "cases"), rows)
    return "\n\n".join([summary, *reaches, *counterexamples, *proofs])


def case_lines(case: Case, labels: Sequence[str]) -> list[str]:
    """A case in LaTeX: each matrix displayed, and each other part in a paragraph."""
    lines = []
    for label, part in case_parts(case, labels):
        if isinstance(part, Matrix):
            lead = rf"\mbox{{{escape(label)}}} = " if label else ""
            lines.append("\\[\n" + lead + array(part) + "\n\\]")
        else:
            shown = table_cell(part if is_number(part) else part_text(part))
            lines.append(rf"\par {escape(label)}: {shown}" if label else rf"\par {shown}")
    return lines
