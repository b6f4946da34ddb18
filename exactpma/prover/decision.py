"""The portfolio under one time budget, and its verdict."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from exactpma.checker import Refused, recheck
from exactpma.checker.limits import Budget, OutOfTime, budget
from exactpma.checker.verdict import FORMAT, VERSION
from exactpma.formula.nodes import FALSE, Formula, every, negation, point_to_json, table_of, to_json
from exactpma.formula.text import node_text
from exactpma.numbers.conversion import Number, format_number, to_number
from exactpma.prover.points import Point, PointSearch, holds_at
from exactpma.prover.reading import condition, reading
from exactpma.prover.search import Found, Search
from exactpma.prover.smt import ask_z3
from exactpma.prover.splitting import Stuck
from exactpma.prover.steps import encoded
from exactpma.runtime.budget import BudgetSpent, Deadline

DEFAULT_SECONDS = 60.0
_MEETING_SECONDS = 15.0  # for a point that meets the hypothesis


@dataclass(frozen=True)
class Decision:
    """What the prover found. Read `verdict`: a decision is neither true nor false."""

    verdict: Literal["proved", "refuted", "vacuous", "undecided"]
    point: dict[str, str] | None = None
    """For `refuted`, an exact value for each unknown."""
    certified: bool = False
    """Whether a certificate establishes the verdict. The checker has already accepted `proof`."""
    proof: dict[str, Any] | None = None
    """The steps, for `certificates.proof`."""
    lines: tuple[str, ...] = ()
    latex: tuple[str, ...] = ()
    """Each of `lines`, for LaTeX's text mode."""
    reason: str = ""

    def __bool__(self) -> bool:
        raise TypeError("a decision is neither true nor false; compare its verdict")


def decide(formula: Formula, deadline: Deadline, seed: int = 0, *, z3: bool = True) -> Decision:
    """Prove or refute a formula for all real values of its unknowns.

    Parameters
    ----------
    formula : the hypothesis, the conclusion and the choices.
    deadline : when to give up. One with no end means a minute.
    seed : for the search for points.
    z3 : whether to ask z3 when the certified methods fail.

    Returns
    -------
    Decision

    Examples
    --------
    >>> from exactpma.formula.nodes import ONE, TRUE, at_most, const, mul, power, sub, var
    >>> x = var("x")
    >>> decide(Formula(TRUE, at_most(sub(mul(const(2), x), ONE), power(x, 2))), Deadline(10)).verdict
    'proved'
    """
    deadline = deadline if deadline.remaining is not None else Deadline(DEFAULT_SECONDS)
    found = _decided(formula, deadline, seed, z3)
    if found.verdict != "proved":
        return found
    # A proof says little until the hypothesis is known to be met.
    shorter = Deadline(min(deadline.remaining or 0, _MEETING_SECONDS))
    met = _decided(replace(formula, conclusion=FALSE), shorter, seed, z3, formula)
    if met.verdict in ("proved", "vacuous"):
        return replace(met, verdict="vacuous")
    if met.point is None:
        unknown = "no point that meets the hypothesis was found, so the claim may be vacuous"
        return replace(found, reason="; ".join(filter(None, [found.reason, unknown])))
    point = point_to_json(formula, dict.fromkeys(formula.unknowns, "0") | met.point)
    return replace(found, proof=found.proof and found.proof | {"point": point})


@contextmanager
def _share(deadline: Deadline, fraction: float) -> Iterator[None]:
    """Give a block this share of the time left, and leave it quietly when that is spent."""
    seconds = fraction * (deadline.remaining or 0)
    token = budget.set(Budget(seconds))  # the search borrows the checker's lemmas, which watch this clock
    try:
        with Deadline(seconds).polled(), suppress(BudgetSpent, OutOfTime, Refused):
            yield
    finally:
        budget.reset(token)


def _refuted(point: Mapping[str, Number]) -> Decision:
    return Decision("refuted", {name: format_number(value) for name, value in point.items()}, certified=True)


def _decided(
    formula: Formula, deadline: Deadline, seed: int, z3: bool, whole: Formula | None = None
) -> Decision:
    """With `whole`, the formula is that with a false conclusion, and a proof of it is for the whole."""
    points = PointSearch(formula, formula.hypothesis, negation(formula.conclusion), seed)
    with _share(deadline, 0.1):
        if (point := points.run(2)) is not None:
            return _refuted(point)
    search, steps, why = Search(formula, seed), None, "the time ran out"
    with _share(deadline, 0.7):
        try:
            steps, vacuous = search.run()
        except Found as found:
            return _refuted(found.point)
        except Stuck:
            why = "no method applies"
    if steps is not None:
        table, vacuous = table_of(whole or formula), vacuous or whole is not None
        start, rows = len(table.rows), encoded(steps, table)
        proof = {"vacuous": vacuous, "more_nodes": table.rows[start:], "steps": rows}
        if not (why := _fault(whole or formula, proof, deadline)):
            lines, latex = reading(formula, steps, vacuous)
            return Decision("vacuous" if vacuous else "proved", None, True, proof, lines, latex)
    with _share(deadline, 0.3):
        if (point := points.run(150)) is not None:
            return _refuted(point)
    answer = ask_z3(formula, (deadline.remaining or 0)) if z3 else None
    if answer and answer.status == "proved":
        return Decision("proved", reason="z3 alone proved it, which gives no certificate")
    if answer and answer.status == "false":
        exact: Point = {name: to_number(text) for name, text in (answer.point or {}).items()}
        if answer.point is not None and holds_at(
            formula, (formula.hypothesis, negation(formula.conclusion)), exact
        ):
            return _refuted(exact)
        return Decision("undecided", reason="z3 finds it false, at a point that square roots cannot spell")
    left = every(
        [negation(formula.conclusion)] * (not search.path) + [condition(*split) for split in search.path]
    )
    tried = ", ".join(["counterexamples", "factors", *search.tried, *["z3"] * z3])
    return Decision(
        "undecided", reason=f"{why}; tried {tried}; left to rule out: {node_text(left, formula.matrices)}"
    )


def _fault(formula: Formula, proof: dict[str, Any], deadline: Deadline) -> str:
    """Why the checker does not accept the proof. Nothing is called certified until it has."""
    header = {"format": FORMAT, "version": VERSION, "kind": "proof", "claim": "", "statement": ""}
    try:
        verdict = recheck(json.dumps(header | to_json(formula) | proof), (deadline.remaining or 0))
    except Refused as refusal:
        return f"a proof was found, but {refusal}"
    if verdict.valid is None:
        return "a proof was found, but the time ran out while it was checked"
    return "" if verdict.valid else f"the checker rejected the proof that was found ({verdict.reason})"
