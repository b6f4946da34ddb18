"""The last resort: a question about independences as a formula in the entries, for the general prover."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import fmpq

from exactpma.formula import nodes
from exactpma.implications.construction import Rows, fits, in_small_integers
from exactpma.implications.structures import all_statements, members
from exactpma.runtime.budget import Deadline

if TYPE_CHECKING:
    from exactpma.prover import Decision

PROVER_SECONDS = 20  # when no timeout is given


@dataclass(frozen=True)
class Algebra:
    """A proof by the prover."""

    formula: nodes.Formula
    decision: "Decision"
    method = "prover"

    @property
    def steps(self) -> tuple[str, ...]:
        return self.decision.lines + (() if self.decision.certified else ("this proof has no certificate",))


def _name(a: int, b: int) -> str:
    return f"s{min(a, b) + 1}{max(a, b) + 1}"


def formula(n: int, premises: int, conclusions: int) -> nodes.Formula:
    """In a positive definite matrix on which the premises hold, so does one of the conclusions."""
    rows = tuple(tuple(nodes.var(_name(a, b)) for b in range(n)) for a in range(n))

    def holds(s: int) -> nodes.Node:
        i, j, given = all_statements(n)[s]
        return nodes.equal(nodes.det([[rows[a][b] for b in (j, *given)] for a in (i, *given)]), nodes.ZERO)

    definite = [nodes.less(nodes.ZERO, nodes.det([row[:k] for row in rows[:k]])) for k in range(1, n + 1)]
    hypothesis = nodes.every([*definite, *map(holds, members(premises))])
    return nodes.Formula(hypothesis, nodes.some(map(holds, members(conclusions))), matrices={"S": rows})


def by_prover(
    n: int, independent: int, dependent: int, seed: int, deadline: Deadline
) -> Algebra | Rows | None:
    from exactpma.prover import decide

    asked = formula(n, independent, dependent)
    decision = decide(asked, Deadline(PROVER_SECONDS) if deadline.remaining is None else deadline, seed)
    if decision.verdict == "proved":
        return Algebra(asked, decision)
    if decision.point:
        with suppress(ValueError):  # a point with roots in it is no rational covariance
            values = [[Fraction(decision.point.get(_name(a, b), 0)) for b in range(n)] for a in range(n)]
            rows = in_small_integers([[fmpq(*x.as_integer_ratio()) for x in row] for row in values])
            if fits(rows, independent, dependent):
                return rows
    deadline.check()
    return None
