"""Each verdict, on statements whose answer is known."""

import pickle
import time
from dataclasses import replace
from fractions import Fraction

import pytest

from exactpma.formula import nodes
from exactpma.formula.text import LatexSpeller, formula_text
from exactpma.prover import decide
from exactpma.runtime.budget import time_limit
from tests.prover import statements as known
from tests.prover.building import (
    Term,
    decided,
    definite,
    formula,
    greatest,
    matrix,
    minor,
    semidefinite,
    unknowns,
)

x, y, z = unknowns("x y z")
EPSILON = Fraction(1, 10**12)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        *(
            ("theorem_1", 3),
            ("theorem_2", 3),
            ("short_cycles_span", 5),
            ("induced_cycles", 3),
            ("l_ensemble", 3),
        ),
        *(("pair_covariance", 2), ("perturbed_diagonal", 2), ("perturbed_diagonal_hollow", 3)),
        *(("gaussoid_axioms", 4), ("separation", 4), ("tree_factorisation", 4), ("trace_of_product", 2)),
        *(
            slow("theorem_1", 5),
            slow("theorem_2", 4),
            slow("theorem_2", 6),
            slow("short_cycles_span", 6),
            slow("induced_cycles", 4),
        ),
        *(slow("condition_3_magnitudes", 4), slow("pair_covariance", 3), slow("perturbed_diagonal", 4)),
        *(slow("perturbed_diagonal_hollow", 4), slow("gaussoid_axioms", 5), slow("tree_factorisation", 5)),
    ],
)
def test_statements_of_the_catalogue(name, size):
    found = decided(getattr(known, name)(size), 300)
    assert (found.verdict, found.reason) == ("proved", "")


@pytest.mark.parametrize(
    "claim",
    [
        formula(True, x**2 >= 0),
        formula(True, x * x + y * y + z * z >= x * y + y * z + z * x),
        formula(True, x**4 * y**2 + x**2 * y**4 + 1 >= 3 * x**2 * y**2),  # no sum of squares
        formula(True, x * x + x + 1 > 0),
        formula(True, abs(x + y) <= abs(x) + abs(y)),
        formula(x * x + y * y == 0, x == 0),
        formula(x * x + y * y <= 1, x * y <= Fraction(1, 2)),
        formula(x * x + y * y == 1, x**4 - y**4 == x * x - y * y),
        formula((x > 0) & (y > 0) & (x * y == 1), x + y >= 2),
        formula(greatest(abs(x), abs(y)) <= 1, x * y <= 1),
        formula(y == 0, x / y == 0),
        known.koteljanskii(3, semidefinite),
        known.oppenheim(2, semidefinite),
        known.griffiths(3, tanh=True),
    ],
    ids=formula_text,
)
def test_small_truths(claim):
    found = decided(claim)
    assert (found.verdict, found.reason) == ("proved", "")
    assert len(found.lines) == len(found.latex) > 1


CLASSICAL = {
    "hadamard": 6,
    "koteljanskii": 5,
    "hadamard_fischer": 4,
    "skew": 6,
    "oppenheim": 3,
    "griffiths": 4,
}


@pytest.mark.parametrize("name", CLASSICAL)
@pytest.mark.parametrize("change", ["strict", "added", "scaled"])
def test_a_tight_inequality_cannot_be_tightened(name, change):
    claim = getattr(known, name)(CLASSICAL[name])
    sides = [map(Term, part.args) for part in nodes.operands(claim.conclusion, "and")]
    tighter = {
        "strict": lambda a, b: a < b,
        "added": lambda a, b: a + EPSILON <= b,
        "scaled": lambda a, b: a * (1 + EPSILON) <= b,
    }[change]
    conclusion = nodes.every(tighter(*pair).node for pair in sides)
    assert decided(replace(claim, conclusion=conclusion)).verdict == "refuted"


def test_what_fails_only_at_an_irrational_point():
    found = decide(formula(True, x * x != 2))
    assert (found.verdict, found.point["x"].lstrip("-")) == ("refuted", "sqrt(2)")
    found = decide(formula(True, x**3 != 2))
    assert (found.verdict, found.point) == ("undecided", None)
    assert "cannot spell" in found.reason


def test_a_counterexample_in_a_thin_set():
    K = matrix(3)
    hypothesis = definite(K) & (minor(K, [0, 2], [1, 2]) == 0) & (K[0][2] == Fraction(17, 31) * K[0][0])
    assert decided(formula(hypothesis, K[0][1] == 0, K=K)).verdict == "refuted"


@pytest.mark.parametrize("conclusion", [x > 5, x * x >= 0, True])
def test_hypotheses_that_nothing_meets(conclusion):
    assert decided(formula(x * x + y * y < 2 * x * y, conclusion)).verdict == "vacuous"


def test_z3_alone_is_not_certified():
    found = decide(formula(True, Term(nodes.floor(x.node)) <= x))
    assert (found.verdict, found.certified, found.proof) == ("proved", False, None)


def test_undecided_says_what_is_left_and_keeps_its_deadline():
    start = time.monotonic()
    with time_limit(1):
        found = decide(known.oppenheim(5))
    assert time.monotonic() - start < 10
    assert found.verdict == "undecided"
    assert "tried counterexamples" in found.reason
    assert "left to rule out" in found.reason
    with pytest.raises(TypeError):
        bool(found)


def test_the_proof_can_be_read():
    K = matrix(2)
    found = decided(formula(True, minor(K) <= K[0][0] * K[1][1], K=K))
    assert any("p1·p2 - p12 = (K12)²" in line for line in found.lines)
    assert any(r"$p_{1} \cdot p_{2} - p_{12} = K_{12}^{2}$" in line for line in found.latex)


def test_a_deep_formula_is_printed_and_pickled():
    claim = formula(True, sum(x * k for k in range(5000)) <= y)
    assert pickle.loads(pickle.dumps(claim)).conclusion is claim.conclusion
    assert len(formula_text(claim)) < 500
    assert "more" in formula_text(claim)
    assert r"\mbox" in LatexSpeller({}, [claim.conclusion])(claim.conclusion)


def test_a_remainder_is_refuted_at_an_irrational_point():
    root = nodes.equal(nodes.power(x.node, 2), nodes.const(2))
    whole = nodes.equal(nodes.mod(x.node, nodes.ONE), nodes.ZERO)
    found = decide(nodes.Formula(root, whole))
    assert found.verdict == "refuted"
    assert found.point["x"].lstrip("-") == "sqrt(2)"


@pytest.mark.parametrize("seconds", [3_000_000, 1e300])
def test_z3_takes_a_limit_past_what_the_systems_timers_count(seconds):
    with time_limit(seconds):
        assert decide(formula(True, Term(nodes.floor(x.node)) <= x)).verdict == "proved"


@pytest.mark.parametrize(
    ("stand_in", "reason"),
    [
        ("import os; os._exit(139)", "z3 crashed (exit status 139)"),
        ("from unittest.mock import Mock; Z3Exception = OSError; __getattr__ = lambda name: Mock(); "
         "set_param = Mock(side_effect=Z3Exception('out of memory'))", "z3 failed (out of memory)"),
    ],
)  # fmt: skip
def test_a_failure_of_z3_is_named(tmp_path, monkeypatch, stand_in, reason):
    (tmp_path / "z3.py").write_text(stand_in)
    monkeypatch.syspath_prepend(tmp_path)  # the child process has the same path
    found = decide(formula(True, Term(nodes.floor(x.node)) <= x))
    assert found.verdict == "undecided"
    assert reason in found.reason
