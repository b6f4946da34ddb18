"""Is there a regular Gaussian in which these statements hold and those fail?

Both `implies` and `realise` ask this. The SAT solver proposes gaussoids that fit; each is built, or ruled out
by a lemma that goes back to the solver. What is left goes to Newton's method, and then to the prover.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

from flint import fmpq

from exactpma.formula import nodes
from exactpma.implications.boxes import MAX_BOXED, Box, box_around
from exactpma.implications.construction import (
    Rows,
    constructions,
    fits,
    in_small_integers,
    short_constructions,
)
from exactpma.implications.reasoning import Proof, Reasoner, by_propagation, short_proof
from exactpma.implications.statements import all_statements
from exactpma.linalg.subsets import bits
from exactpma.runtime.budget import BudgetSpent, poll, time_left, time_limit
from exactpma.runtime.errors import InputError, option

if TYPE_CHECKING:
    from exactpma.prover import Decision

PROVER_SECONDS = 20  # when no timeout is given
ATTEMPTS = 60
_COMPARED = 20  # attempts at a matrix with shorter numbers, for each variable
_ORIENTATIONS = 64
_PROGRAMS = 100
_RETRIED = 3
_STARTS_AN_ATTEMPT = 16  # once the linear program has failed too


@dataclass(frozen=True)
class ProverProof:
    """A proof by the prover."""

    formula: nodes.Formula
    decision: "Decision"
    method = "prover"

    @property
    def steps(self) -> tuple[str, ...]:
        return self.decision.lines + (() if self.decision.certified else ("this proof has no certificate",))


def _name(a: int, b: int) -> str:
    return f"s{min(a, b) + 1}{max(a, b) + 1}"


def _question_formula(n: int, premises: int, conclusions: int) -> nodes.Formula:
    """In a positive definite matrix on which the premises hold, so does one of the conclusions."""
    rows = tuple(tuple(nodes.var(_name(a, b)) for b in range(n)) for a in range(n))

    def holds(s: int) -> nodes.Node:
        i, j, given = all_statements(n)[s]
        return nodes.equal(nodes.det([[rows[a][b] for b in (j, *given)] for a in (i, *given)]), nodes.ZERO)

    definite = [nodes.less(nodes.ZERO, nodes.det([row[:k] for row in rows[:k]])) for k in range(1, n + 1)]
    hypothesis = nodes.every([*definite, *map(holds, bits(premises))])
    return nodes.Formula(hypothesis, nodes.some(map(holds, bits(conclusions))), matrices={"S": rows})


def by_prover(n: int, independent: int, dependent: int, seed: int) -> ProverProof | Rows | None:
    """The last resort: the question as a formula in the entries, for the general prover."""
    from exactpma.prover import decide

    asked = _question_formula(n, independent, dependent)
    with time_limit(PROVER_SECONDS if math.isinf(time_left()) else None):
        decision = decide(asked, seed)
    if decision.verdict == "proved":
        return ProverProof(asked, decision)
    if decision.point:
        with suppress(ValueError):  # a point with roots in it is no rational covariance
            values = [[Fraction(decision.point.get(_name(a, b), 0)) for b in range(n)] for a in range(n)]
            rows = in_small_integers([[fmpq(*x.as_integer_ratio()) for x in row] for row in values])
            if fits(rows, independent, dependent):
                return rows
    poll()
    return None


@dataclass(frozen=True)
class Answer:
    """A `proof` that there is none, an integer matrix, a `box` that holds a matrix, or else a `reason`."""

    n: int
    independent: int
    dependent: int
    proof: Proof | ProverProof | None = None
    rows: Rows | None = None
    box: Box | None = None
    reason: str = ""

    @property
    def method(self) -> str | None:
        if self.proof:
            return self.proof.method
        if self.rows:
            return "construction"
        return "box" if self.box else None


def settle(n: int, independent: int, dependent: int, attempts: int, seed: int) -> Answer:
    """Try the methods in turn. When the time limit in force is spent, the answer has only a reason."""
    if not isinstance(attempts, int) or attempts < 1:
        raise InputError(f"{option('attempts', attempts)} is not allowed; give a whole number, 1 or more")
    question = n, independent, dependent
    try:
        poll()
        found = (
            by_propagation(*question, ())
            or by_gaussoids(*question, attempts, Random(seed))
            or by_prover(*question, seed)
        )
    except BudgetSpent as spent:
        return Answer(*question, reason=str(spent))
    if isinstance(found, Box):
        return Answer(*question, box=found)
    if isinstance(found, list):
        return Answer(*question, rows=found)
    return Answer(*question, found, reason="" if found else "neither a proof nor a matrix was found")


def by_gaussoids(
    n: int, independent: int, dependent: int, attempts: int, random: Random
) -> Proof | Rows | Box | None:
    """Build each gaussoid that fits the question, or rule it out, until one is built or none is left."""

    def fitting(matrices: Iterable[Rows | None]) -> Iterator[Rows]:
        for rows in matrices:
            poll()
            if rows and fits(rows, independent, dependent):
                yield rows

    reasoner, unbuilt = Reasoner(n), list[int]()
    reasoner.ask(independent, dependent)
    for gaussoid in islice(reasoner.gaussoids(), 5 * attempts):
        if built := list(islice(fitting(constructions(n, gaussoid, attempts, random)), 1)):
            with suppress(BudgetSpent):
                built.extend(fitting(short_constructions(n, gaussoid, _COMPARED * n, random)))
            return min(built, key=lambda rows: max(map(max, rows)))
        if not reasoner.rules_out(gaussoid, _PROGRAMS):
            unbuilt.append(gaussoid)
            if len(unbuilt) == attempts:
                break
    if not reasoner.ask(independent, dependent):
        return short_proof(n, independent, dependent, reasoner.lemmas)
    for gaussoid in unbuilt[:_RETRIED]:
        if rows := next(fitting(constructions(n, gaussoid, _STARTS_AN_ATTEMPT * attempts, random)), None):
            return rows
    boxes = (boxed(reasoner, gaussoid, _STARTS_AN_ATTEMPT * attempts, random) for gaussoid in unbuilt)
    return next(filter(None, boxes), None) if n <= MAX_BOXED else None


def boxed(reasoner: Reasoner, gaussoid: int, starts: int, random: Random) -> Box | None:
    """A box that holds a matrix with exactly this gaussoid, which fits the reasoner's question."""
    from exactpma.implications.newton import proposals

    if not (orientations := reasoner.orientations(gaussoid, _ORIENTATIONS)):
        return None
    found = proposals(reasoner.n, orientations, starts, random.getrandbits(64))
    # Where the equations are singular, every proposal fails alike.
    return next(filter(None, (box_around(gaussoid, each, random) for each in islice(found, 4))), None)
