"""The checker makes each reduction itself, so an edited statement does not keep its proof."""

import copy
import json
from functools import cache
from itertools import combinations

import pytest

from exactpma import verify
from exactpma.checker import recheck
from exactpma.checker.diagrams import Diagram, Minor
from exactpma.formula import nodes
from exactpma.prover.every_size import decide_for_every_size
from tests.every_size.statements import PROVED


@cache
def _written(name):
    (conjecture,) = [each for each in PROVED if each.name == name]
    return verify(conjecture, jobs=1)._documents()[0]


def certificate(name):
    return copy.deepcopy(_written(name))


def rejection(document):
    checked = recheck(json.dumps(document))
    assert checked.valid is False
    return checked.reason


def test_it_states_the_claim_with_its_sets():
    document = certificate("koteljanskii-symmetric")
    checked = recheck(json.dumps(document))
    assert document["version"] == 3
    assert "with any symmetric matrix, and the items i, j and the set S" in checked.established
    assert "with the formula: p(S)·p(S∪i∪j) ≤ p(S∪i)·p(S∪j)" in checked.established
    assert checked.established[-1].endswith("holds for every size, on every symmetric matrix")


@pytest.mark.parametrize(
    ("name", "kind", "reason"),
    [
        ("koteljanskii-symmetric", "signed", "class is not one of"),
        ("koteljanskii-symmetric", "totally-nonnegative", "class is not one of"),
        ("koteljanskii-symmetric", "general", "another conclusion"),
        ("koteljanskii-positive-definite", "symmetric", "assume what the rule does not give"),
        ("stays_singular-positive-semidefinite", "symmetric", "needs 2 cases"),
        ("submodular-positive-definite", "symmetric", "only for positive definite"),
        ("conditioning_lowers_variance-positive-definite", "m-matrix", "only some of its minors hold S"),
    ],
)
def test_another_class_is_rejected(name, kind, reason):
    assert reason in rejection(certificate(name) | {"class": kind})


def test_dropping_the_hypothesis_on_the_common_minor_is_rejected():
    document = certificate("zero_row_of_a_complement-general")
    table = document["nodes"]
    vanishes = table.index(["eq", table.index(["var", "p(S)"]), table.index(["const", "0"])])
    table[table.index(["not", vanishes])] = ["truth", True]
    assert "cases[1].nodes assume what the rule does not give" in rejection(document)


@pytest.mark.parametrize("name", ["zero_row_of_a_complement-general", "dodgson-skew"])
def test_dropping_the_singular_or_the_odd_case_is_rejected(name):
    document = certificate(name)
    assert "needs 2 cases" in rejection(document | {"cases": document["cases"][:1]})
    assert "cases[1].nodes" in rejection(document | {"cases": document["cases"][:1] * 2})


def test_density_is_not_granted_to_a_strict_inequality():
    document = certificate("koteljanskii-symmetric")
    document["nodes"][document["conclusion"]][0] = "lt"
    assert "needs 2 cases" in rejection(document)


def test_sets_that_overlap_or_an_inequality_that_is_not_listed_are_rejected():
    document = certificate("fischer-positive-semidefinite")
    assert "unknowns are not the minors" in rejection(document | {"disjoint": False})
    assert "assume what the rule does not give" in rejection(document | {"pairs": []})
    assert "holds the other" in rejection(document | {"pairs": [{"x": ["A"], "y": ["A", "B"]}]})


@pytest.mark.parametrize(
    ("minor", "reason"),
    [
        ({"rows": ["S"], "columns": ["i"], "given": []}, "no item"),
        ({"rows": ["i"], "columns": ["j"], "given": ["i"]}, "repeats an item"),
        ({"rows": ["i"], "columns": [], "given": ["S"]}, "not square"),
        ({"rows": [], "columns": [], "given": ["T"]}, "unknown atom"),
        ({"rows": [], "columns": [], "given": [["S"]]}, "unknown atom"),
        ({"rows": [], "columns": [], "given": ["i"]}, "unknowns are not the minors"),
    ],
)
def test_a_malformed_minor_is_rejected(minor, reason):
    document = certificate("koteljanskii-symmetric")
    document["minors"][0] = minor
    assert reason in rejection(document)


def test_a_case_that_limits_its_unknowns_or_lacks_its_steps_is_rejected():
    for change in ({"choices": {"d": ["1"]}}, {"steps": []}):
        document = certificate("koteljanskii-symmetric")
        document["cases"][0] |= change
        assert "cases[0]" in rejection(document)


@pytest.mark.parametrize("disjoint", [False, True])
def test_the_name_of_a_region_says_just_that_region(disjoint):
    diagram = Diagram(["i"], ["A", "B", "C"], disjoint)
    atoms = range(len(diagram.atoms))
    sets = {name: set(diagram.atoms_in(region)) for name, region in diagram.regions.items()}
    for chosen in (subset for size in atoms for subset in combinations(atoms, size + 1)):
        text = diagram.text(sum(1 << atom for atom in chosen))
        assert eval(text.translate(str.maketrans("∪∩∖", "|&-")), sets) == set(chosen)


DIAGRAM = Diagram([], ["S"], False)
MINOR = Minor((), (), DIAGRAM.regions["S"])


def square_decided(name):
    formula = nodes.Formula(nodes.TRUE, nodes.at_most(nodes.ZERO, nodes.power(nodes.var(name), 2)))
    return decide_for_every_size("symmetric", DIAGRAM, {name: MINOR}, formula)


def test_a_proof_whose_certificate_is_rejected_is_no_proof():
    """The rules take any name for a minor, but a certificate must use the diagram's."""
    assert square_decided(DIAGRAM.unknown(MINOR)).certified
    rejected = square_decided("misnamed")
    assert rejected.verdict == "undecided"
    assert "the checker rejected it (the unknowns are not the minors" in rejected.reason


def test_a_proof_whose_last_check_runs_out_of_time_is_undecided(monkeypatch):
    def with_no_time_for_the_whole(text, timeout):
        return recheck(text, 0 if json.loads(text)["kind"] == "every-size" else timeout)

    monkeypatch.setattr("exactpma.prover.decision.recheck", with_no_time_for_the_whole)
    found = square_decided(DIAGRAM.unknown(MINOR))
    assert (found.verdict, found.certified, found.proof) == ("undecided", False, None)
    assert "the Schur rule gave a proof, but the checker ran out of time on it" in found.reason
