"""Random small formulas: none is both proved and false at a point, and the checker rejects corruptions."""

import json
import random
from fractions import Fraction
from itertools import product

import pytest

from exactpma.checker import Refused, recheck
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import from_json
from exactpma.prover import decision
from tests.certificates.samples import REMOVED, places, replaced
from tests.prover import statements
from tests.prover.building import (
    Term,
    certificate,
    decided,
    formula,
    greatest,
    iff,
    least,
    minor,
    select,
    unknowns,
)

x, y, e = unknowns("x y e")
GRID = [Fraction(k) for k in ("-3", "-1", "-1/2", "0", "1/3", "1", "2")]


def number(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([x, y, x, y, e, x - 1, y + 1, x * 0 + rng.randint(-2, 2)])
    a, b = number(rng, depth - 1), number(rng, depth - 1)
    rare = [a / b, abs(a), least(a, b), greatest(a, b), select(a < b, b, -a), minor([[a, b], [b, y]])]
    return rng.choice([a + b, a - b, a * b, a**2, a * a + b * b, rng.choice(rare), rng.choice(rare)])


def condition(rng, depth):
    if not depth or rng.random() < 0.4:
        a, b = number(rng, 2), number(rng, rng.randint(0, 1))
        return rng.choice([a < b, a <= b, a >= b, a >= 0, a > 0, a == b, a != b])
    p, q = condition(rng, depth - 1), condition(rng, depth - 1)
    return rng.choice([p & q, p | q, ~p | q, iff(p, q)])


def false_points(claim, limit=400):
    names = claim.unknowns
    rng, ranges = random.Random(0), [claim.choices.get(name, GRID) for name in names]
    drawn = product(*ranges) if len(names) < 4 else ([*map(rng.choice, ranges)] for _ in range(limit))
    points = (dict(zip(names, values, strict=True)) for values in drawn)
    return (p for p in points if evaluate([claim.hypothesis, claim.conclusion], p) == [True, False])


@pytest.fixture
def blind(monkeypatch):
    """With no search for points, a false claim reaches every method of proof."""
    monkeypatch.setattr(decision.PointSearch, "run", lambda self, rounds: None)


@pytest.mark.parametrize("count", [40, pytest.param(1500, marks=pytest.mark.slow)])
def test_nothing_false_is_proved(blind, count):
    rng, proved = random.Random(count), 0
    for _ in range(count):
        claim = formula(condition(rng, 1), condition(rng, 1))
        found = decided(claim, 0.5)
        assert "rejected" not in found.reason
        if found.verdict != "undecided":
            proved += 1
            assert next(false_points(claim), None) is None
        if found.verdict == "vacuous":
            assert next(false_points(formula(Term(claim.hypothesis), False)), None) is None
    assert proved >= count // 10


def test_a_bound_on_a_minimum_needs_no_divisor_to_be_nonzero(blind):
    found = decided(formula(y**4 + ((x - 1) / x) ** 2 == least(e, y), e >= 0))
    assert (found.verdict, found.certified) == ("proved", True)


def test_a_refutation_is_exact_and_a_grid_finds_no_more():
    rng = random.Random(1)
    for _ in range(40):
        claim = formula(condition(rng, 1), condition(rng, 1))
        if next(false_points(claim), None) is not None:
            assert decided(claim).verdict == "refuted"


SAMPLES = {
    "logarithms": statements.hadamard(3),
    "squares": statements.skew(4),
    "cholesky": statements.trace_of_product(2),
    "slack": statements.perturbed_diagonal(1),
    "units": statements.theorem_1(2),
    "coefficients": formula((x >= 0) & (x < 1) & (y > 2), y * y + x * x * y > 3 * x + 1),
    "division": formula(x > 0, x + 1 / x >= 2),
    "named signs": formula(True, abs(x * y) == abs(x) * abs(y)),
    "congruence": formula(True, minor([[x * x + y * y, x + 2 * y], [x + 2 * y, 5]]) >= 0, P=[[x, 1], [y, 2]]),
    "definition": formula(x > 4, Term(nodes.root(x.node, 2)) > 2),
}


def test_an_unknown_with_an_empty_name_does_not_crash_the_checker():
    claim = formula((x > 0) & (y > 0), x * y > 0)
    text = json.dumps(certificate(claim, decided(claim)))
    assert '"x"' in text
    assert recheck(text.replace('"x"', '""')).valid


def accepted(document):
    try:
        return recheck(json.dumps(document)).valid
    except Refused:
        return False


def corrupted(document, keys, rng, count):
    spots = [(path, value) for path, value in places(document) if len(path) > 0 and path[0] in keys]
    spots = [(path, value) for path, value in spots if not isinstance(value, dict | list) or len(path) > 1]
    for path, value in rng.sample(spots, min(count, len(spots))):
        if isinstance(value, bool):
            new = not value
        elif isinstance(value, int):
            new = value + rng.choice([-2, -1, 1, 2])
        elif isinstance(value, str) and value.lstrip("-").replace("/", "").isdigit():
            new = str(Fraction(value) + rng.choice([1, -1, Fraction(1, 10**12), Fraction(-1, 10**12)]))
        else:
            swaps = {
                "le": "lt",
                "lt": "le",
                "add": "sub",
                "sub": "add",
                "mul": "add",
                "and": "or",
                "eq": "le",
            }
            new = swaps.get(value, REMOVED) if isinstance(value, str) else REMOVED
        yield path, replaced(document, path, new)


@pytest.fixture(scope="module")
def proofs():
    return {name: certificate(claim, decided(claim)) for name, claim in SAMPLES.items()}


def test_the_samples_use_every_kind_of_step(proofs):
    from exactpma.checker.claims import _STEPS

    assert {value for path, value in places(proofs) if path[-1:] == ("step",)} == set(_STEPS)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_changed_formula_keeps_its_proof_only_if_it_is_still_true(proofs, name):
    document = {key: value for key, value in proofs[name].items() if key != "point"}
    keys, rejected = ("nodes", "hypothesis", "conclusion", "choices"), 0
    for _, changed in corrupted(document, keys, random.Random(0), 60):
        if accepted(changed):
            assert next(false_points(from_json(changed), 100), None) is None
        else:
            rejected += 1
    assert rejected


@pytest.mark.parametrize("name", SAMPLES)
def test_no_change_to_the_steps_proves_the_opposite(proofs, name):
    """Marked vacuous, a proof would show that the hypothesis cannot be met, and yet it can."""
    document = {key: value for key, value in proofs[name].items() if key != "point"}
    for _, changed in corrupted(document | {"vacuous": True}, ("steps", "more_nodes"), random.Random(0), 60):
        assert not accepted(changed)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_coefficient_and_each_step_is_needed(proofs, name):
    document, rng = proofs[name], random.Random(0)
    spots = [(path, value) for path, value in places(document) if path[-3:-2] == ("terms",) and path[-1] == 0]
    for path, value in rng.sample(spots, min(20, len(spots))):
        if len(dict(places(document))[path[:-2]]) > 1:
            assert not accepted(replaced(document, path, str(Fraction(value) + Fraction(1, 10**30))))
    assert not accepted(document | {"steps": document["steps"][:-1]})


def test_an_unknown_of_the_formula_cannot_be_renamed():
    """Otherwise "let x = 0" would prove that x is 0."""
    document = certificate(square := formula(True, x * x >= 0), decided(square))
    claim = nodes.Formula(nodes.TRUE, (x == 0).node)
    table = document | decision.to_json(claim) | {"more_nodes": []}
    steps = [{"step": "name", "unknown": 1, "value": 2}, {"step": "signs", "nodes": [3]}]
    assert "not new" in recheck(json.dumps(table | {"steps": steps})).reason
