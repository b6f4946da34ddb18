"""Decide a statement about minors for every size, by the two rules of checker/every_size.py.

A rule leaves a few formulas in real unknowns, which `decide` takes. For the Venn rule, a linear program on
logarithms first picks the few submodular inequalities that are needed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, islice, product
from math import prod
from typing import Any, NamedTuple

from exactpma.checker import Refused
from exactpma.checker.diagrams import Diagram, Minor
from exactpma.checker.every_size import (
    SUBMODULAR,
    Case,
    Statement,
    is_closed,
    schur_rule,
    submodular,
    venn_rule,
)
from exactpma.checker.limits import Rejected
from exactpma.checker.spelling import Speller
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import Formula, Node
from exactpma.formula.text import LatexSpeller
from exactpma.numbers.conversion import Number, to_number
from exactpma.prover.branch import as_product
from exactpma.prover.decision import Decision, decide, require_accepted
from exactpma.prover.programs import cancelling_weights
from exactpma.runtime.budget import BudgetSpent, poll, time_left, time_limit

_MOST_ATOMS = 9  # for the program on all elementary inequalities, which has 4,608 columns then
_MOST_REGIONS, _MOST_ALTERNATIVES = 100, 256
_WIDTH, _MOST_PRINTED, _MOST_POWER = 1_000, 20, 100

Pair = tuple[int, int]
Line = tuple[int, str, Sequence[Node]]  # a depth, a sentence with {} for each formula in it, and those


class _Ratio(NamedTuple):
    """A `condition` which says that a constant times powers of minors, keyed by region, is at least 1."""

    condition: Node
    powers: dict[int, int]
    constant: Fraction = Fraction(1)
    pair: Pair | None = None  # the two regions, if it is a submodular inequality

    @property
    def is_strict(self) -> bool:
        return self.condition.op == "lt"


Product = list[tuple[_Ratio, int]]  # ratios with their powers


@dataclass(frozen=True)
class SizelessDecision(Decision):
    """Its verdict is never `refuted`: only the claim's own function can confirm a counterexample."""

    suspect: tuple[list[list[Number]], Number] | None = None
    """A Schur complement M and a minor d at which the reduced formula fails."""


def decide_for_every_size(
    kind: str, diagram: Diagram, minors: Mapping[str, Minor], formula: Formula, seed: int = 0
) -> SizelessDecision:
    """`minors` says what the formula's unknowns are. It keeps to the `time_limit` in force."""
    read = {name: minors[name] for name in formula.unknowns}
    statement = Statement(kind, diagram, read, formula.hypothesis, formula.conclusion)
    obstacles = []
    for rule in ("Schur", "Venn"):
        try:
            with time_limit(time_left() / 2 if rule == "Schur" and kind in SUBMODULAR else None):
                found = _by_rule(statement, rule, seed)
        except Rejected as obstacle:
            obstacles.append(f"the {rule} rule does not apply, since {obstacle}")
            continue
        if found.verdict != "undecided" or found.suspect:
            return found
        obstacles.append(found.reason)
    return SizelessDecision("undecided", reason="; ".join(obstacles))


def _make(op: str, *args: Node, value: Any = None) -> Node:
    return nodes.make(op, args, value)


def _by_rule(statement: Statement, rule: str, seed: int) -> SizelessDecision:
    products = list(_contradictions(statement)) if rule == "Venn" and statement.kind in SUBMODULAR else []
    pairs = list(dict.fromkeys(ratio.pair for found in products for ratio, _ in found if ratio.pair))
    cases = venn_rule(statement, pairs, _make) if rule == "Venn" else schur_rule(statement, _make)
    decisions, proofs, lines = [], [], list[tuple[str, str]]()
    for number, case in enumerate(cases, 1):
        formula = _formula_of(statement, case)
        decision = decide(formula, seed, z3=rule == "Schur")
        if decision.verdict in ("refuted", "undecided"):
            return _unproved(rule, case, decision)
        decisions.append(decision)
        title = {"claim": f"case {number}", "statement": ""}
        proofs.append(title | nodes.to_json(formula) | (decision.proof or {}))
        lines += _spelled(((0, reason, []) for reason in case.reasons), formula)
        is_positive = statement.kind != "positive-semidefinite" or is_closed(statement)
        if 0 < len(products) < _MOST_PRINTED and all(map(_is_absurd, products)) and is_positive:
            lines += _spelled(_product_lines(products), formula)
        else:
            lines += [
                *_spelled(_fact_lines(case), formula),
                *zip(decision.lines, decision.latex, strict=True),
            ]

    is_vacuous = all(decision.verdict == "vacuous" for decision in decisions)
    found = SizelessDecision("vacuous" if is_vacuous else "proved")
    proof = _certificate_fields(statement, rule, pairs) | {"cases": proofs}
    if not all(decision.certified for decision in decisions):
        return found
    try:
        require_accepted("every-size", proof)
    except (BudgetSpent, Refused) as obstacle:
        why = obstacle if isinstance(obstacle, Refused) else "the checker ran out of time on it"
        return SizelessDecision("undecided", reason=f"the {rule} rule gave a proof, but {why}")
    plain, latex = zip(*lines, strict=True)
    return replace(found, certified=True, proof=proof, lines=plain, latex=latex)


def _formula_of(statement: Statement, case: Case) -> Formula:
    values = {nodes.var(name): value for name, value in case.values.items()}
    hypothesis, conclusion = nodes.substitute([statement.hypothesis, statement.conclusion], values)
    matrices = {name: tuple(map(tuple, rows)) for name, rows in case.matrices.items() if rows}
    return Formula(nodes.every([*case.facts, hypothesis]), conclusion, matrices=matrices)


def _unproved(rule: str, case: Case, decision: Decision) -> SizelessDecision:
    if decision.point is None:
        return SizelessDecision("undecided", reason=f"after the {rule} rule, {decision.reason}")
    if rule == "Venn":
        return SizelessDecision("undecided", reason="it does not follow from the Venn rule's inequalities")
    if not case.matrices:
        reason = (
            "the Schur rule leaves open the matrices whose minor on the common set is 0, since the statement "
            "is not closed under limits and does not `assume` them away"
        )
        return SizelessDecision("undecided", reason=reason)
    rows, *others = case.matrices.values()
    unknowns = [node.value for node in nodes.in_order(x for row in rows for x in row) if node.op == "var"]
    point = {name: to_number(decision.point.get(name, int(name == "d"))) for name in [*unknowns, "d"]}
    suspect = None if others else ([evaluate(row, point) for row in rows], point["d"])
    return SizelessDecision(
        "undecided", reason="the formula left by the Schur rule is false", suspect=suspect
    )


def _certificate_fields(statement: Statement, rule: str, pairs: Sequence[Pair]) -> dict[str, Any]:
    diagram = statement.diagram

    def atoms(region: int) -> list[str]:
        return diagram.names(diagram.atoms_in(region))

    fields = {
        "class": statement.kind,
        "items": list(diagram.items),
        "sets": list(diagram.sets),
        "disjoint": diagram.disjoint,
        "minors": [
            {"rows": diagram.names(rows), "columns": diagram.names(columns), "given": atoms(given)}
            for rows, columns, given in statement.minors.values()
        ],
        **nodes.to_json(Formula(statement.hypothesis, statement.conclusion)),
        "rule": rule,
    }
    return fields | ({"pairs": [{"x": atoms(x), "y": atoms(y)} for x, y in pairs]} if rule == "Venn" else {})


# The proof, for a reader


def _spelled(lines: Iterable[Line], formula: Formula) -> Iterator[tuple[str, str]]:
    """Each line in plain text, and for LaTeX's text mode."""
    roots = [formula.hypothesis, formula.conclusion]
    plain, latex = Speller(formula.matrices, roots, _WIDTH), LatexSpeller(formula.matrices, roots, _WIDTH)
    for depth, sentence, parts in lines:
        pieces = sentence.split("$")
        pieces[1::2] = (
            f"${latex.name(math)}$".replace("{", "{{").replace("}", "}}") for math in pieces[1::2]
        )
        yield (
            "  " * depth + sentence.replace("$", "").format(*map(plain, parts)),
            r"\quad " * depth + "".join(pieces).format(*(f"${latex(part)}$" for part in parts)),
        )


def _fact_lines(case: Case) -> Iterator[Line]:
    """What the rule hands to the prover."""
    heading, facts = "In particular,", [fact for fact in case.facts if fact.args[-1].op == "mul"]
    if case.matrices:
        formula = "By Schur's formula, in" if "M" in case.matrices else "In"
        heading = f"{formula} terms of the entries and minors of ${'$ and $'.join(case.matrices)}$,"
        facts = [nodes.equal(nodes.var(name), value) for name, value in case.values.items()]
        facts += [fact for fact in case.facts if fact.op == "eq"]
    if facts:
        yield 0, heading, []
        yield from ((1, "{}." if fact is facts[-1] else "{},", [fact]) for fact in facts)


def _is_absurd(found: Product) -> bool:
    """Floats kept the product of the constants down, so it is tested again here."""
    if not found or any(power > _MOST_POWER for _, power in found):
        return False
    constant = prod(ratio.constant**power for ratio, power in found)
    return constant < 1 or (constant == 1 and any(ratio.is_strict for ratio, _ in found))


def _product_lines(products: Sequence[Product]) -> Iterator[Line]:
    distinct = {tuple((ratio.condition, power) for ratio, power in found): found for found in products}
    if len(distinct) > 1:
        yield 0, f"If the statement fails, then one of the following {len(distinct)} cases arises.", []
    for number, found in enumerate(distinct.values(), 1):
        opening = f"Case {number}. Suppose that" if len(distinct) > 1 else "If the statement fails, then"
        assumed = [(ratio, power) for ratio, power in found if not ratio.pair]
        known = [(ratio, power) for ratio, power in found if ratio.pair]
        for heading, ratios in ((opening, assumed), ("By submodularity,", known)):
            yield from [(0, heading, [])] if ratios else []
            for place, (ratio, power) in enumerate(ratios, 1):
                times = f", taken {power} times" if power > 1 else ""
                yield 1, "{}" + times + ("." if place == len(ratios) else ","), [ratio.condition]
        constant = prod(ratio.constant**power for ratio, power in found)
        action = "Multiply these and cancel" if len(found) > 1 else "Cancel"
        left = "$1 < 1$" if constant == 1 else f"$1 ≤ {constant}$"
        yield 0, f"{action} the minors, which are positive. That leaves {left}, which is false.", []


# The linear program of the Venn rule


def _contradictions(statement: Statement) -> Iterator[Product]:
    """For each way in which the statement could fail, ratios that rule it out; or none, if there are none."""
    regions = {nodes.var(name): minor.given for name, minor in statement.minors.items() if not minor.rows}
    failure = nodes.conjunction(statement.hypothesis, nodes.negation(statement.conclusion))
    for assumed in _alternatives(failure, regions):
        conditions = {ratio.condition for ratio in assumed}
        if any(nodes.negation(condition) in conditions for condition in conditions):
            continue
        found: Product = []
        for pairs in _candidate_pairs({region for ratio in assumed for region in ratio.powers}):
            poll()
            forms = [{x: 1, y: 1, x | y: -1} | ({x & y: -1} if x & y else {}) for x, y in pairs]
            weights = cancelling_weights(
                [*(ratio.powers for ratio in assumed), *forms],
                [ratio.is_strict for ratio in assumed] + [False] * len(forms),
                [ratio.constant for ratio in assumed] + [Fraction(1)] * len(forms),
            )
            for k, power in sorted((weights or {}).items()):
                if k < len(assumed):
                    found.append((assumed[k], power))
                else:
                    pair = pairs[k - len(assumed)]
                    found.append((_Ratio(submodular(statement.diagram, *pair, _make), {}, pair=pair), power))
            if found:
                break
        yield found


def _candidate_pairs(regions: set[int]) -> Iterator[list[Pair]]:
    """First the formula's own regions, which give a short proof. Then enough to imply all other pairs."""

    def crossing(among: set[int]) -> list[Pair]:
        return [(x, y) for x, y in combinations(sorted(among), 2) if x & ~y and y & ~x]

    if len(regions) <= _MOST_REGIONS:
        yield crossing(regions)
    atoms: list[int] = []  # the coarsest that the regions are unions of
    for region in sorted(regions):
        parts = [part for atom in atoms for part in (atom & region, atom & ~region)]
        atoms = list(filter(None, [*parts, region & ~sum(atoms)]))
    if 1 < len(atoms) <= _MOST_ATOMS:
        unions = [sum(chosen) for size in range(len(atoms) - 1) for chosen in combinations(atoms, size)]
        yield [
            (rest | a, rest | b) for rest in unions for a, b in combinations(atoms, 2) if not rest & (a | b)
        ]
    elif atoms[1:]:
        grown = regions | {region for x, y in crossing(regions) for region in (x | y, x & y)}
        if len(grown) <= _MOST_REGIONS:
            yield crossing(grown)


def _alternatives(condition: Node, regions: Mapping[Node, int]) -> list[list[_Ratio]]:
    """Lists of ratios, of which one holds wherever the condition does. What is no ratio is left out."""
    is_denied = condition.op == "not"
    node = condition.args[0] if is_denied else condition
    if node.op == "iff":
        p, q = node.args[0], nodes.negation(node.args[1]) if is_denied else node.args[1]
        return _alternatives(nodes.select(p, q, nodes.negation(q)), regions)
    if node.op in ("and", "or"):
        members = [nodes.negation(m) if is_denied else m for m in nodes.operands(node, node.op)]
        parts = [_alternatives(member, regions) for member in members]
        if (node.op == "or") != is_denied:
            return [alternative for part in parts for alternative in part][:_MOST_ALTERNATIVES]
        choices = islice(product(*parts), _MOST_ALTERNATIVES)
        return [[ratio for alternative in choice for ratio in alternative] for choice in choices]
    if node.op == "truth":
        return [[]] if node.value else []
    if node.op == "eq":
        a, b = node.args
        if is_denied:
            return [_ratios(nodes.less(a, b), regions), _ratios(nodes.less(b, a), regions)]
        return [_ratios(nodes.at_most(a, b), regions) + _ratios(nodes.at_most(b, a), regions)]
    return [_ratios(node, regions)]


def _ratios(comparison: Node, regions: Mapping[Node, int]) -> list[_Ratio]:
    """Its ratio, if both sides are products and quotients of principal minors and positive constants."""
    (a, below, _), (b, above, _) = map(as_product, comparison.args)
    if a < 0 or b < 0 or not regions.keys() >= {*below, *above}:
        return []
    powers = {regions[minor]: above.get(minor, 0) - below.get(minor, 0) for minor in below | above}
    return [_Ratio(comparison, {region: power for region, power in powers.items() if power}, b / a)]
