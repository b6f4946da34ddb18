"""`decide`: the search for points, the search for a proof, and z3, under one time limit."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from exactpma.checker import Refused, recheck
from exactpma.checker.limits import Budget, OutOfTime, budget
from exactpma.checker.verdict import FORMAT, VERSION
from exactpma.formula.nodes import FALSE, Formula, every, negation, point_to_json, table_of, to_json
from exactpma.formula.text import node_text
from exactpma.numbers.conversion import Number, format_number, to_number
from exactpma.prover.points import PointSearch, is_counterexample
from exactpma.prover.reading import proof_lines, sign_condition
from exactpma.prover.search import CounterexampleFound, ProofSearch
from exactpma.prover.shifts import ShiftSearch
from exactpma.prover.splitting import Stuck
from exactpma.prover.steps import Step, steps_to_json
from exactpma.runtime.budget import BudgetSpent, time_left, time_limit
from exactpma.runtime.children import call_in_child
from exactpma.runtime.errors import RunError

DEFAULT_SECONDS = 60.0  # where no time limit is in force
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
    """The proof, for a reader."""
    latex: tuple[str, ...] = ()
    """Each of `lines`, for LaTeX's text mode."""
    reason: str = ""
    may_be_vacuous: bool = False
    """For `proved`, that no point was found which meets the hypothesis."""

    def __bool__(self) -> bool:
        raise TypeError("a decision is neither true nor false; compare its verdict")


def decide(formula: Formula, seed: int = 0, *, z3: bool = True) -> Decision:
    """Prove or refute a formula for all real values of its unknowns.

    It keeps to the `time_limit` in force, or else to a minute. When that is spent the verdict is `undecided`.

    Parameters
    ----------
    formula : the hypothesis, the conclusion and the choices.
    seed : for the search for points.
    z3 : whether to ask z3 when the certified methods fail.

    Examples
    --------
    >>> from exactpma.formula.nodes import ONE, TRUE, at_most, const, mul, power, sub, var
    >>> x = var("x")
    >>> decide(Formula(TRUE, at_most(sub(mul(const(2), x), ONE), power(x, 2)))).verdict
    'proved'
    """
    with time_limit(DEFAULT_SECONDS if math.isinf(time_left()) else None):
        found = _prove_or_refute(formula, seed, z3)
        if found.verdict != "proved":
            return found
        # A proof says little until the hypothesis is known to be met. A point that meets it refutes "false".
        with time_limit(_MEETING_SECONDS):
            met = _prove_or_refute(replace(formula, conclusion=FALSE), seed, z3, whole=formula)
    if met.verdict in ("proved", "vacuous"):
        return replace(met, verdict="vacuous")
    if met.point is None:
        return replace(found, may_be_vacuous=True)
    point = point_to_json(formula, dict.fromkeys(formula.unknowns, "0") | met.point)
    return replace(found, proof=found.proof and found.proof | {"point": point})


@contextmanager
def _share_of_time(fraction: float) -> Iterator[None]:
    """Give a block this share of the time left, and leave it quietly when that is spent."""
    seconds = fraction * time_left()
    token = budget.set(Budget(seconds))  # the search borrows the checker's lemmas, which watch this clock
    try:
        with time_limit(seconds), suppress(BudgetSpent, OutOfTime, Refused):
            yield
    finally:
        budget.reset(token)


def _refuted(point: Mapping[str, Number]) -> Decision:
    return Decision("refuted", {name: format_number(value) for name, value in point.items()}, certified=True)


def _prove_or_refute(formula: Formula, seed: int, z3: bool, whole: Formula | None = None) -> Decision:
    """With `whole`, the formula is that with a false conclusion, and a proof of it is for the whole."""
    points = PointSearch(formula, seed)
    with _share_of_time(0.1):
        if (point := points.run(rounds=2)) is not None:
            return _refuted(point)
    search, steps, why = ProofSearch(formula, seed), None, "the time ran out"
    try:
        with _share_of_time(0.2), suppress(Stuck):
            steps, vacuous = ShiftSearch(formula, seed).run()
        with _share_of_time(0.7):
            if steps is None:
                steps, vacuous = search.run()
    except CounterexampleFound as found:
        return _refuted(found.point)
    except Stuck:
        why = "no method applies"
    if steps is not None:
        try:
            return _certified(whole or formula, steps, vacuous or whole is not None)
        except BudgetSpent:
            why = "a proof was found, but the time ran out while it was checked"
        except Refused as refusal:
            why = f"a proof was found, but {refusal}"
    with _share_of_time(0.3):
        if (point := points.run(rounds=150)) is not None:
            return _refuted(point)
    tried = ["counterexamples", "factors", *search.tried]
    if z3:
        tried.append("z3")
        try:
            with _share_of_time(1):
                if (decision := _by_z3(formula)) is not None:
                    return decision
        except RunError as crash:
            why = f"{why}; {crash}"
    case = [sign_condition(*split) for split in search.path] or [negation(formula.conclusion)]
    left = node_text(every(case), formula.matrices)
    return Decision("undecided", reason=f"{why}; tried {', '.join(tried)}; left to rule out: {left}")


def _certified(formula: Formula, steps: Sequence[Step], vacuous: bool) -> Decision:
    """The verdict of a proof, once the checker has accepted it. Raises Refused if it has not."""
    table = table_of(formula)
    first_new_node = len(table.rows)
    rows = steps_to_json(steps, table)
    proof = {"vacuous": vacuous, "more_nodes": table.rows[first_new_node:], "steps": rows}
    lines, latex = proof_lines(formula, steps, vacuous, table)
    require_accepted("proof", to_json(formula) | proof)
    return Decision("vacuous" if vacuous else "proved", None, True, proof, lines, latex)


def require_accepted(kind: str, fields: Mapping[str, object]) -> None:
    """Run the checker on a proof. Raises BudgetSpent if the time runs out, and else Refused for a no."""
    header = {"format": FORMAT, "version": VERSION, "kind": kind, "claim": "", "statement": ""}
    checked = recheck(json.dumps({**header, **fields}), time_left())
    if checked.valid is None:
        raise BudgetSpent
    if not checked.valid:
        raise Refused(f"the checker rejected it ({checked.reason})")


def _by_z3(formula: Formula) -> Decision | None:
    """z3's proof is taken on trust. Its counterexample is confirmed."""
    status, texts = ask_z3(formula)
    if status == "unknown":
        return None
    if status == "proved":
        return Decision("proved", reason="z3 alone proved it, which gives no certificate")
    if texts is not None:
        point = {name: to_number(text) for name, text in texts.items()}
        if is_counterexample(formula, point):
            return _refuted(point)
    return Decision("undecided", reason="z3 finds it false, at a point that square roots cannot spell")


def ask_z3(formula: Formula) -> tuple[str, dict[str, str] | None]:
    """`smt.solve`, in a process of its own. Raises BudgetSpent, or RunError if z3 crashes."""
    return call_in_child(_run_z3, formula, what="z3", seconds=time_left())


def _run_z3(formula: Formula) -> tuple[str, dict[str, str] | None]:
    from z3 import Z3Exception

    from exactpma.prover.smt import solve

    try:
        return solve(formula)
    except (Z3Exception, MemoryError) as error:
        raise RunError(f"z3 failed ({str(error) or 'out of memory'})") from None
