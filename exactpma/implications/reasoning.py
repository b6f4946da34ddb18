"""Which gaussoids fit a question, as far as the signs and the logarithms of the minors can tell.

Where none does, the contradiction is cut down to the few rules that it needs, and told as a chain.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import TYPE_CHECKING

from exactpma.implications import rules
from exactpma.implications.rules import Clause, Rule, contradiction
from exactpma.implications.statements import all_statements, full_mask, statement_text, statements_text
from exactpma.linalg.subsets import bits, mask_of
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import RunError

if TYPE_CHECKING:
    from pysat.solvers import Glucose4

MAX_MAGNITUDES = 6
_CONFLICTS = 5000  # between two looks at the clock
_CONFLICTS_TO_DROP = 2000  # a rule stays if the proof without it takes more
_ORDERS = 8  # the solver finds another proof for each order of the rules, and the shortest is kept
_MOST_REORDERED = 5


def sat_solver(clauses: Iterable[Clause], with_proof: bool = False) -> "Glucose4":
    """Glucose, which can be paused, and whose proofs need nothing but unit propagation."""
    from pysat.solvers import Glucose4

    return Glucose4(clauses, with_proof=with_proof)


def _solve_briefly(solver: "Glucose4", assumptions: Sequence[int], conflicts: int) -> bool | None:
    """Whether the clauses have a model, or None if so many conflicts do not tell."""
    poll()
    solver.conf_budget(conflicts)
    # Without `expect_interrupt`, python-sat takes over Ctrl-C and turns it into an error of its own.
    answer: bool | None = solver.solve_limited(assumptions, expect_interrupt=True)
    return answer


def satisfiable(solver: "Glucose4", assumptions: Sequence[int]) -> bool:
    while True:
        if (answer := _solve_briefly(solver, assumptions, _CONFLICTS)) is not None:
            return answer


def literals(independent: int, dependent: int) -> list[int]:
    return [s + 1 for s in bits(independent)] + [-s - 1 for s in bits(dependent)]


class Reasoner:
    """A SAT solver with the axioms, the sign rules, and the `lemmas` that the linear program has found."""

    def __init__(self, n: int) -> None:
        self.n, self.lemmas = n, list[Rule]()
        self._m = len(all_statements(n))
        self._solver = sat_solver(rules.one_sign_each(n))
        for rule in (*rules.axioms(n), *rules.sign_rules(n)):
            poll()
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
            for s in bits(found):
                outside = literals(0, full_mask(self.n) ^ found | 1 << s)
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
            lemma = None if program else contradiction(self.n, signs, False)
            if lemma is None and self.n <= MAX_MAGNITUDES:
                lemma = contradiction(self.n, signs, True)
            if lemma is None:
                return False
            self.lemmas.append(lemma)
            self._solver.append_formula(lemma.clauses)
        return self._signs(*self._exactly(gaussoid)) is None

    def _exactly(self, gaussoid: int) -> list[int]:
        return literals(gaussoid, full_mask(self.n) ^ gaussoid)

    def _signs(self, *assumptions: int) -> list[int] | None:
        if not satisfiable(self._solver, [*self._question, *assumptions]):
            return None
        model, m = self._solver.get_model(), self._m
        return [
            (plus > 0) - (minus > 0) for plus, minus in zip(model[m : 2 * m], model[2 * m :], strict=False)
        ]


def _zeros(signs: Sequence[int]) -> int:
    return mask_of(s for s, sign in enumerate(signs) if not sign)


@dataclass(frozen=True)
class Proof:
    """By the `rules`, if the `premises` hold then so does one of the `conclusions`."""

    n: int
    premises: int
    conclusions: int
    rules: Sequence[Rule]
    has_cases: bool = False
    """Whether it takes more than unit propagation to see that."""

    def learned_clauses(self) -> list[list[int]]:
        """For a certificate: clauses that each follow by unit propagation, until a contradiction does.

        The solver hands them over in a temporary file. Raises RunError if it can make none.
        """
        if not self.has_cases:
            return []
        clauses = [*rules.one_sign_each(self.n), *((x,) for x in literals(self.premises, self.conclusions))]
        clauses += [clause for rule in self.rules for clause in rule.clauses]
        try:
            with sat_solver(clauses, with_proof=True) as solver:
                if satisfiable(solver, ()):
                    raise AssertionError("the core of a contradiction is satisfiable")
                lines = solver.get_proof() or []
        except OSError:
            raise RunError(
                "this certificate needs a temporary file; set TMPDIR to a writable folder"
            ) from None
        learned = ([int(x) for x in line.split()[:-1]] for line in lines if not line.startswith("d"))
        return list(filter(None, learned))

    @property
    def method(self) -> str:
        names = {rule.name for rule in self.rules}
        return next((name for name in ("logarithms", "signs") if name in names), "axioms")

    @property
    def steps(self) -> tuple[str, ...]:
        if not self.rules:
            return (f"given: {statements_text(self.n, self.premises & self.conclusions)}",)
        lines = [f"{rule.name}: {_rule_text(self, rule)}" for rule in self.rules]
        if any(_is_about_signs(self.n, rule) for rule in self.rules):
            either = statements_text(self.n, self.conclusions, " or ")
            lines.append(f"cases: every choice of signs that obeys these has {either}")
        return tuple(lines)


def by_propagation(n: int, independent: int, dependent: int, lemmas: Sequence[Rule]) -> Proof | None:
    """A proof with no cases, breadth first so that it is short."""
    if shared := independent & dependent:
        return Proof(n, shared & -shared, shared & -shared, ())
    steps, watching = _one_clause_each([*rules.axioms(n), *lemmas]), defaultdict(list)
    for step in steps:
        for x in step.clauses[0]:
            watching[-x].append(step)
    reasons: dict[int, Rule | None] = dict.fromkeys(literals(independent, dependent))
    queue = deque(reasons)
    while queue:
        for step in watching[queue.popleft()]:
            free = [x for x in step.clauses[0] if -x not in reasons]
            if len(free) == 1 and free[0] not in reasons:
                reasons[free[0]] = step
                queue.append(free[0])
            elif not free:
                used, given = [step], set()
                for rule in used:
                    for x in (x for x in rule.clauses[0] if -x in reasons):
                        if (reason := reasons[-x]) is None:
                            given.add(-x)
                        elif reason not in used:
                            used.append(reason)
                return _proof(n, given, used[::-1], has_cases=False)
    return None


def short_proof(n: int, independent: int, dependent: int, lemmas: Sequence[Rule]) -> Proof:
    """The proof, once the solver has found that these statements contradict the rules and the lemmas."""
    if proof := by_propagation(n, independent, dependent, lemmas):
        return proof
    given = [Rule("given", x, [(x,)]) for x in literals(independent, dependent)]
    axioms, forest = _one_clause_each(rules.axioms(n)), rules.switching(n, dependent)
    pairs = [r for r in rules.sign_rules(n) if any(independent >> s & 1 for s in rules.relation(n, r.detail))]
    # The plainest rules that will do. A relation in which a premise stands has only two terms.
    learned = _one_clause_each(lemmas)
    for more in ((), learned, pairs, (*learned, *rules.sign_rules(n), forest)):
        if core := _unsatisfiable_core(n, [*given, *axioms, *more]):
            break
    else:
        raise AssertionError("the rules that gave a contradiction no longer do")
    random, candidates = Random(0), [*axioms, *more]
    for _ in range(_ORDERS if n <= _MOST_REORDERED else 0):
        other = _unsatisfiable_core(n, given + random.sample(candidates, len(candidates)))
        core = min(core, other or core, key=len)
    needed = [rule.detail for rule in core if rule.name == "given"]
    return _proof(n, needed, [rule for rule in core if rule.name != "given"], has_cases=True)


def _one_clause_each(some: Iterable[Rule]) -> list[Rule]:
    return [Rule(rule.name, rule.detail, [clause]) for rule in some for clause in rule.clauses]


def _unsatisfiable_core(n: int, candidates: Sequence[Rule], shrink: bool = False) -> list[Rule] | None:
    """Rules that still contradict each other, or None if all of them together do not."""
    by_switch = dict(enumerate(candidates, 3 * len(all_statements(n)) + 1))
    with sat_solver(rules.one_sign_each(n)) as solver:
        for switch, rule in by_switch.items():
            poll()
            solver.append_formula([(*clause, -switch) for clause in rule.clauses])
        if satisfiable(solver, list(by_switch)):
            return None
        core = sorted(solver.get_core())
        for switch in core[::-1] if shrink else ():
            others = [x for x in core if x != switch]
            if switch in core and _solve_briefly(solver, others, _CONFLICTS_TO_DROP) is False:
                core = sorted(solver.get_core())
    found = [by_switch[switch] for switch in core]
    return found if shrink else _unsatisfiable_core(n, found, True)


def _proof(n: int, given: Iterable[int], used: Sequence[Rule], has_cases: bool) -> Proof:
    """With the rules in an order in which each has its premises from those before it, where there is one."""
    given, left, ordered = list(given), list(used), []
    known, m = {x for x in given if x > 0}, len(all_statements(n))

    def lateness(rule: Rule) -> tuple[bool, bool, bool]:
        if _is_about_signs(n, rule):
            return True, False, rule.name != "signs"
        return any(x < 0 and -x not in known for x in rule.clauses[0]), True, False

    while left:
        ordered.append(rule := min(left, key=lateness))
        left.remove(rule)
        known.update(x for x in rule.clauses[0] if 0 < x <= m)
    return Proof(n, _statements_in(given, 1), _statements_in(given, -1), ordered, has_cases)


def _rule_text(proof: Proof, rule: Rule) -> str:
    statements = all_statements(proof.n)
    if rule.name == "switching":
        minors = ", ".join(f"a({statement_text(statements[s])}) ≥ 0" for s in rule.detail)
        return f"negate variables so that {minors}"
    if rule.name == "logarithms" and _is_about_signs(proof.n, rule):
        return f"{len(rule.detail)} bounds on the sizes of minors exclude a pattern of signs"
    if rule.name != "signs":
        return _implication(proof.n, rule.clauses[0])
    numbers = rules.relation(proof.n, rule.detail)
    a, b, c, d = (f"a({statement_text(statements[s])})" for s in numbers)
    # Where a premise makes one term zero, the other two have opposite signs.
    for s, (left, right) in zip(numbers, [(b, f"{c} {d}"), (a, f"-{c} {d}"), (a, b), (a, b)], strict=True):
        if proof.premises >> s & 1:
            return f"{statement_text(statements[s])} ⇒ {left} has the sign of {right}"
    return f"{a}, -{b} and {c} {d} are all 0, or have both signs among them"


def _is_about_signs(n: int, rule: Rule) -> bool:
    return any(abs(x) > len(all_statements(n)) for x in rule.clauses[0])


def _implication(n: int, clause: Clause) -> str:
    premises, conclusions = _statements_in(clause, -1), _statements_in(clause, 1)
    return f"{statements_text(n, premises)} ⇒ {statements_text(n, conclusions, ' or ')}"


def _statements_in(literals: Iterable[int], side: int) -> int:
    return mask_of(side * x - 1 for x in literals if side * x > 0)
