"""Certificates for implications between Gaussian independences, and for what is realisable."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

from exactpma.certificates import counterexamples, graphical
from exactpma.certificates.documents import Document, bundle, document, warn_uncertified
from exactpma.graphical import GaussianModel, structure
from exactpma.implications.statements import all_statements, cinet_of, full_mask, statement_text
from exactpma.linalg.subsets import bits

if TYPE_CHECKING:
    from exactpma.implications.boxes import Box
    from exactpma.implications.questions import Implication, Realisation
    from exactpma.implications.rules import Bound, Rule, RuleSite
    from exactpma.implications.settling import Answer


def implication(found: "Implication") -> Document | None:
    parts = []
    for answer in found._answers:
        premises, conclusions = (_texts(answer.n, bits(x)) for x in (answer.independent, answer.dependent))
        question = {"n": answer.n, "premises": premises, "conclusions": conclusions}
        if answer.rows:
            rows = [[str(entry) for entry in row] for row in answer.rows]
            return document("non-implication", **question, covariance=rows)
        parts.append(_without_matrix(answer, "implication", question))
    return bundle(parts) if all(parts) else None


def realisation(found: "Realisation") -> Document | None:
    if (covariance := found.covariance) is not None:
        model = GaussianModel.from_covariance(covariance)
        return graphical.structure(model, structure(model).cinet if "*" in found.cinet else found.cinet)
    return _without_matrix(found._answer, "unrealisable", {"cinet": found.cinet})


def _without_matrix(answer: "Answer", kind: str, question: Document) -> Document | None:
    from exactpma.implications.reasoning import Proof

    if answer.box:
        return _box(answer.box)
    if isinstance(proof := answer.proof, Proof):
        rules = [_rule(answer.n, rule) for rule in proof.rules]
        once = [rule for place, rule in enumerate(rules) if rule not in rules[:place]]
        return document(kind, **question, rules=once, lemmas=proof.learned_clauses())
    if proof and proof.decision.proof is not None:
        return counterexamples.proof(kind, "", proof.formula, proof.decision.proof)
    if proof:
        warn_uncertified("the prover's method for this question leaves no certificate")
    return None


def _box(box: "Box") -> Document:
    n = len(box.centre)
    return document(
        "realisable",
        cinet=cinet_of(n, box.gaussoid, full_mask(n) ^ box.gaussoid),
        centre=[[str(Fraction(entry)) for entry in row] for row in box.data["centre"]],
        radius=str(Fraction(box.data["radius"])),
        equations=_texts(n, box.equations),
    )


def _texts(n: int, numbers: Iterable[int]) -> list[str]:
    return [statement_text(all_statements(n)[s]) for s in numbers]


def _digits(variables: Iterable[int]) -> str:
    return "".join(str(k + 1) for k in variables)


def _at(place: "RuleSite", relation: bool) -> Document:
    at = {"at": f"{_digits(place[:3])}|{_digits(place.given)}"}
    return at | {"with": _digits(place.extra)} if relation else at


def _rule(n: int, rule: "Rule") -> Document:
    if rule.name == "switching":
        return {"rule": rule.name, "forest": _texts(n, rule.detail)}
    if rule.name == "logarithms":
        return {"rule": rule.name, "bounds": [_bound(n, *each) for each in rule.detail]}
    return {"rule": rule.name} | _at(rule.detail, rule.name == "signs")


def _bound(n: int, bound: "Bound", weight: int) -> Document:
    head = {"bound": bound.kind, "weight": str(weight)}
    if bound.kind != "terms":
        return head | {"of": statement_text(all_statements(n)[bound.detail])}
    place, signs, large, small = bound.detail
    marks = "".join("0+-"[sign] for sign in signs)
    return head | _at(place, relation=True) | {"signs": marks, "large": large, "small": small}
