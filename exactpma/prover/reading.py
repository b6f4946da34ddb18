"""A proof as a person reads it: its identities, lemmas and cases, without the bookkeeping of signs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from exactpma.checker.rules import ANY, NEGATIVE, NIL, NONZERO, POSITIVE, SIGN_NAMES
from exactpma.checker.spelling import Speller
from exactpma.formula.nodes import LOGIC, ZERO, Formula, Node, at_most, det, equal, every, less, negation, sub
from exactpma.formula.text import LatexSpeller
from exactpma.prover.expansion import sum_of_terms
from exactpma.prover.steps import Step, Term

_MAX_LINES, _MAX_CASES, _WIDTH = 40, 3, 160

Line = tuple[int, str, Sequence[Node]]
"""The depth of a sentence, the sentence with {} for each formula in it, and those."""


def sign_condition(node: Node, mask: int) -> Node:
    """That a node has one of these signs."""
    if node.op in LOGIC:
        return node if mask & POSITIVE else negation(node)
    a, b = node.args if node.op == "sub" and node.args[0].op != "sub" else (node, ZERO)
    if mask in (NIL, NONZERO):
        return equal(a, b) if mask == NIL else negation(equal(a, b))
    return (at_most if mask & NIL else less)(*((a, b) if mask & NEGATIVE else (b, a)))


def _equation(terms: Sequence[Term]) -> Node:
    """The first term on the left, turned round if it is a difference and that saves minus signs."""
    (c, first), *rest = terms
    left = sum_of_terms([(c / c, first)])
    if left.op == "sub" and rest and all(x / c > 0 for x, _ in rest):
        left, c = sub(*left.args[::-1]), -c
    right = sorted(((-x / c, factors) for x, factors in rest), key=lambda term: term[0] < 0)
    return equal(left, sum_of_terms(right))


def _is_shown(step: Step) -> bool:
    if step.kind == "case":
        return any(map(_is_shown, step.fields["steps"]))
    if step.kind == "definition":
        return bool(step.fields["node"].op == "eig")
    return step.kind not in ("given", "same", "signs", "unit") and not step.fields.get("silent")


def _lines(steps: Sequence[Step], depth: int) -> Iterator[Line]:
    shown = list(filter(_is_shown, steps))
    cases, seen = sum(step.kind == "case" for step in shown), 0
    for step in shown:
        fields = step.fields
        end, result = ", which the known signs rule out.", []
        if step.mask not in (0, ANY):
            end, result = ", so {}.", [sign_condition(step.node, step.mask)]
        match step.kind:
            case "case":
                seen += 1
                if seen <= _MAX_CASES or cases == seen == _MAX_CASES + 1:
                    yield depth, "Suppose that {}.", [sign_condition(step.node, SIGN_NAMES[fields["sign"]])]
                    yield from _lines(fields["steps"], depth + 1)
                elif seen == cases:
                    yield depth, f"The certificate rules out {cases - _MAX_CASES:,} more cases.", []
            case "identity":
                yield depth, "{}" + end, [_equation(fields["terms"]), *result]
            case "substitute":
                yield depth, "Put {1} for {0}.", [fields["node"], fields["value"]]
            case "name":
                yield depth, "Let {}.", [equal(fields["unknown"], fields["value"])]
            case "name-sign":
                yield depth, "Let {} be the sign of {}.", [fields["unknown"], fields["value"]]
            case "coefficients":
                within = "Within the bounds on its unknowns, the" if fields["bounds"] else "The"
                yield depth, within + " coefficients of {} share one sign" + end, [step.node, *result]
            case "definite":
                sentence = "The matrix of {} is positive definite, so its principal minors are positive."
                yield depth, sentence, [det(fields["matrix"])]
            case "definition" if fields["node"].op == "eig":
                yield (
                    depth,
                    "{} and the other eigenvalues ascend, and meet Vieta's formulas.",
                    [fields["node"]],
                )
            case "cholesky":
                diagonal = every(at_most(ZERO, row[-1]) for row in fields["unknowns"])
                sentence = "The matrix of {} is L D L' for a unit triangular L, with {}."
                yield depth, sentence, [det(fields["matrix"]), diagonal]
            case "logarithms":
                for ratio in fields["ratios"]:
                    (c, larger), (x, smaller), *_ = terms = ratio["terms"]
                    sides = sum_of_terms([(abs(x / c), smaller)]), sum_of_terms([(c / c, larger)])
                    times = f", taken {ratio['power']} times." if ratio["power"] > 1 else "."
                    if ratio["assumed"]:
                        yield depth, "As assumed, {} is at least {} in size" + times, sides[::-1]
                    else:
                        sentence = "{}, so {} is at least {} in size" + times
                        yield depth, sentence, [_equation(terms), *sides[::-1]]
                yield depth, "The product of these inequalities is a contradiction.", []
    if not shown or shown[-1].mask:
        yield depth, "The signs now contradict each other." if shown else "The known signs rule that out.", []


def proof_lines(
    formula: Formula, steps: Sequence[Step], vacuous: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lines of the proof in plain text, and for LaTeX's text mode."""
    opening: Line = 0, "Suppose that {} fails.", [formula.conclusion]
    if vacuous:
        opening = 0, "Suppose that the hypothesis holds.", []
    lines = [opening, *islice(_lines(steps, 0), _MAX_LINES)]
    if len(lines) > _MAX_LINES:
        lines[-1] = 0, "The certificate has the rest.", []
    roots = [formula.hypothesis, formula.conclusion]
    plain, latex = Speller(formula.matrices, roots, _WIDTH), LatexSpeller(formula.matrices, roots, 2 * _WIDTH)
    plain_lines, latex_lines = [], []
    for depth, sentence, nodes in lines:
        plain_lines.append("  " * depth + sentence.format(*map(plain, nodes)).replace("L'", "Lᵀ"))
        in_latex = sentence.replace("L D L'", "$L D L^T$").format(*(f"${latex(node)}$" for node in nodes))
        latex_lines.append(r"\quad " * depth + in_latex)
    return tuple(plain_lines), tuple(latex_lines)
