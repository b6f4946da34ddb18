"""Which gaussoids fit a question, as far as the signs and the logarithms of the minors can tell."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from exactpma.implications import rules
from exactpma.implications.logarithms import contradiction
from exactpma.implications.rules import Clause, Rule
from exactpma.implications.structures import all_statements, everything, members
from exactpma.runtime.budget import Deadline

MAX_MAGNITUDES = 6
_CONFLICTS = 5000  # between two looks at the clock


def sat_solver(clauses: Iterable[Clause], with_proof: bool = False) -> Any:
    """Glucose, which can be paused, and whose proofs need nothing but unit propagation."""
    from pysat.solvers import Glucose4

    return Glucose4(clauses, with_proof=with_proof)


def satisfiable(solver: Any, assumptions: Sequence[int], deadline: Deadline) -> bool:
    while True:
        deadline.check()
        solver.conf_budget(_CONFLICTS)
        if (answer := solver.solve_limited(assumptions)) is not None:
            return bool(answer)


def literals(independent: int, dependent: int) -> list[int]:
    return [s + 1 for s in members(independent)] + [-s - 1 for s in members(dependent)]


class Reasoner:
    """A SAT solver with the axioms, the sign rules, and the `lemmas` that the linear program has found."""

    def __init__(self, n: int, deadline: Deadline) -> None:
        self.n, self.deadline, self.lemmas = n, deadline, list[Rule]()
        self._m = len(all_statements(n))
        self._solver = sat_solver(rules.one_sign_each(n))
        for rule in (*rules.axioms(n), *rules.sign_rules(n)):
            deadline.check()
            self._solver.append_formula(rule.clauses)
        self._switches = count(3 * self._m + 1)
        self._question: list[int] = []

    def ask(self, independent: int, dependent: int) -> bool:
        """Turn to this question, and say whether the rules so far allow it."""
        forest = rules.switching(self.n, dependent)
        self._question = literals(independent, dependent) + [unit for (unit,) in forest.clauses]
        return self._signs() is not None

    def gaussoids(self) -> Iterator[int]:
        """The gaussoids that the rules allow, each with as few statements as those not yet given can have."""
        switch = next(self._switches)
        while signs := self._signs(switch):
            found = _zeros(signs)
            for s in members(found):
                outside = literals(0, everything(self.n) ^ found | 1 << s)
                if found >> s & 1 and (signs := self._signs(switch, *outside)):
                    found = _zeros(signs)
            yield found
            self._solver.add_clause([-switch, *(-x for x in self._exactly(found))])

    def orientations(self, gaussoid: int, most: int) -> list[list[int]]:
        """Signs of the minors that the rules allow for this gaussoid."""
        switch, found = next(self._switches), list[list[int]]()
        while len(found) < most and (signs := self._signs(switch, *self._exactly(gaussoid))):
            found.append(signs)
            self._solver.add_clause([-switch, *(-rules.literal(self.n, *each) for each in enumerate(signs))])
        self._solver.add_clause([-switch])
        return found

    def rules_out(self, gaussoid: int, programs: int) -> bool:
        """Alternate signs and logarithms, until no orientation is left or one passes the linear program."""
        for program in range(programs):
            if not (signs := self._signs(*self._exactly(gaussoid))):
                break
            # Principal minors alone make a far smaller program, and a lemma for every orientation.
            lemma = None if program else contradiction(self.n, signs, False, self.deadline)
            if lemma is None and self.n <= MAX_MAGNITUDES:
                lemma = contradiction(self.n, signs, True, self.deadline)
            if lemma is None:
                return False
            self.lemmas.append(lemma)
            self._solver.append_formula(lemma.clauses)
        return self._signs(*self._exactly(gaussoid)) is None

    def _exactly(self, gaussoid: int) -> list[int]:
        return literals(gaussoid, everything(self.n) ^ gaussoid)

    def _signs(self, *assumptions: int) -> list[int] | None:
        if not satisfiable(self._solver, [*self._question, *assumptions], self.deadline):
            return None
        model, m = self._solver.get_model(), self._m
        return [
            (plus > 0) - (minus > 0) for plus, minus in zip(model[m : 2 * m], model[2 * m :], strict=False)
        ]


def _zeros(signs: Sequence[int]) -> int:
    return sum(1 << s for s, sign in enumerate(signs) if not sign)
