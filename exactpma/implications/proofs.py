"""Cut a contradiction down to the few rules that it needs, and tell it as a chain."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

from exactpma.implications import rules
from exactpma.implications.reasoning import literals, sat_solver, satisfiable
from exactpma.implications.rules import Clause, Rule
from exactpma.implications.structures import all_statements, listed, spelled
from exactpma.runtime.budget import Deadline

_CONFLICTS = 2000  # a rule stays if the proof without it takes more
_ORDERS = 8  # the solver finds another proof for each order of the rules, and the shortest is kept
_MOST_REORDERED = 5


@dataclass(frozen=True)
class Proof:
    """By the `rules`, if the `premises` hold then so does one of the `conclusions`.

    The `lemmas` are clauses, each of which follows from what comes before it by unit propagation.
    """

    n: int
    premises: int
    conclusions: int
    rules: Sequence[Rule]
    lemmas: Sequence[Sequence[int]] = ()

    @property
    def method(self) -> str:
        names = {rule.name for rule in self.rules}
        return next((name for name in ("logarithms", "signs") if name in names), "axioms")

    @property
    def steps(self) -> tuple[str, ...]:
        if not self.rules:
            return (f"given: {listed(self.n, self.premises & self.conclusions)}",)
        lines = [f"{rule.name}: {_told(self, rule)}" for rule in self.rules]
        if any(_is_about_signs(self.n, rule) for rule in self.rules):
            either = listed(self.n, self.conclusions, " or ")
            lines.append(f"cases: every choice of signs that obeys these has {either}")
        return tuple(lines)


def by_propagation(n: int, independent: int, dependent: int, lemmas: Sequence[Rule]) -> Proof | None:
    """A proof with no cases, breadth first so that it is short."""
    if both := independent & dependent:
        return Proof(n, both & -both, both & -both, ())
    steps, watching = _single([*rules.axioms(n), *lemmas]), defaultdict(list)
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
                return _proof(n, given, used[::-1], ())
    return None


def extracted(n: int, independent: int, dependent: int, lemmas: Sequence[Rule], deadline: Deadline) -> Proof:
    """The proof, once the solver has found that these statements contradict the rules and the lemmas."""
    if proof := by_propagation(n, independent, dependent, lemmas):
        return proof
    given = [Rule("given", x, [(x,)]) for x in literals(independent, dependent)]
    axioms, forest = _single(rules.axioms(n)), rules.switching(n, dependent)
    pairs = [r for r in rules.sign_rules(n) if any(independent >> s & 1 for s in rules.relation(n, r.detail))]
    # The plainest rules that will do. A relation in which a premise stands has only two terms.
    for more in ((), _single(lemmas), pairs, (*_single(lemmas), *rules.sign_rules(n), forest)):
        if core := _core(n, [*given, *axioms, *more], deadline):
            break
    else:
        raise AssertionError("the rules that gave a contradiction no longer do")
    random, candidates = Random(0), [*axioms, *more]
    for _ in range(_ORDERS if n <= _MOST_REORDERED else 0):
        other = _core(n, given + random.sample(candidates, len(candidates)), deadline)
        core = min(core, other or core, key=len)
    clauses = [*rules.one_sign_each(n), *(clause for rule in core for clause in rule.clauses)]
    with sat_solver(clauses, with_proof=True) as solver:
        if satisfiable(solver, (), deadline):
            raise AssertionError("the core of a contradiction is satisfiable")
        learned = [[int(x) for x in line.split()[:-1]] for line in solver.get_proof() or () if line[0] != "d"]
    used = [rule for rule in core if rule.name != "given"]
    return _proof(
        n, [rule.detail for rule in core if rule.name == "given"], used, list(filter(None, learned))
    )


def _single(some: Iterable[Rule]) -> list[Rule]:
    return [Rule(rule.name, rule.detail, [clause]) for rule in some for clause in rule.clauses]


def _core(n: int, candidates: Sequence[Rule], deadline: Deadline, shrink: bool = False) -> list[Rule] | None:
    """Rules that still contradict each other, or None if all of them together do not."""
    by_switch = dict(enumerate(candidates, 3 * len(all_statements(n)) + 1))
    with sat_solver(rules.one_sign_each(n)) as solver:
        for switch, rule in by_switch.items():
            deadline.check()
            solver.append_formula([(*clause, -switch) for clause in rule.clauses])
        if satisfiable(solver, list(by_switch), deadline):
            return None
        core = sorted(solver.get_core())
        for switch in core[::-1] if shrink else ():
            deadline.check()
            solver.conf_budget(_CONFLICTS)
            if switch in core and solver.solve_limited([x for x in core if x != switch]) is False:
                core = sorted(solver.get_core())
    found = [by_switch[switch] for switch in core]
    return found if shrink else _core(n, found, deadline, True)


def _proof(n: int, given: Iterable[int], used: Sequence[Rule], lemmas: Sequence[Sequence[int]]) -> Proof:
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
    return Proof(n, _mask(given, 1), _mask(given, -1), ordered, lemmas)


def _told(proof: Proof, rule: Rule) -> str:
    statements = all_statements(proof.n)
    if rule.name == "switching":
        return "negate variables so that " + ", ".join(
            f"a({spelled(statements[s])}) ≥ 0" for s in rule.detail
        )
    if rule.name == "logarithms" and _is_about_signs(proof.n, rule):
        return f"{len(rule.detail)} bounds on the sizes of minors exclude a pattern of signs"
    if rule.name != "signs":
        return _implication(proof.n, rule.clauses[0])
    numbers = rules.relation(proof.n, rule.detail)
    a, b, c, d = (f"a({spelled(statements[s])})" for s in numbers)
    match [s for s in numbers[:2] if proof.premises >> s & 1] or [
        s for s in numbers if proof.premises >> s & 1
    ]:
        case [s, *_]:
            left, right = (
                (b, f"{c} {d}") if s == numbers[0] else (a, f"-{c} {d}") if s == numbers[1] else (a, b)
            )
            return f"{spelled(statements[s])} ⇒ {left} has the sign of {right}"
    return f"{a}, -{b} and {c} {d} are all 0, or have both signs among them"


def _is_about_signs(n: int, rule: Rule) -> bool:
    return any(abs(x) > len(all_statements(n)) for x in rule.clauses[0])


def _implication(n: int, clause: Clause) -> str:
    premises, conclusions = _mask(clause, -1), _mask(clause, 1)
    return f"{listed(n, premises)} ⇒ {listed(n, conclusions, ' or ')}"


def _mask(literals: Iterable[int], side: int) -> int:
    return sum({1 << side * x - 1 for x in literals if side * x > 0})
