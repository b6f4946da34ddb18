"""Congruences, Gram matrices and changes of unknowns: what they prove, and what they must not."""

import json
from math import comb, prod

import pytest

from benchmarks import harder, literature
from exactpma import assume, claim, spaces, verify
from exactpma.checker import recheck
from tests.prover.building import certificate, decided, formula, matrix, minor, semidefinite

HARD = [
    literature.hadamard_rows,
    literature.levy_desplanques,
    harder.inverse_reverses_order,
    harder.hermitian_hadamard,
    pytest.param(harder.fiedler_markham, marks=pytest.mark.slow),
    pytest.param(harder.newton_for_m_matrices, marks=pytest.mark.slow),
]


@pytest.mark.parametrize("statement", HARD, ids=lambda statement: statement.name)
def test_it_is_certified(statement):
    result = verify(statement)
    assert (result.verdict, result.certified) == ("proved", True)


@claim(over=literature.two(2, "positive-definite"))
def squares_keep_order(A, B):
    assume((A - B).is_positive_semidefinite)
    return (A @ A - B @ B).is_positive_semidefinite


@claim(over=spaces.symbolic(3))
def weak_dominance(K):
    assume(all(abs(K[i, i]) >= sum(abs(K[i, j]) for j in range(3) if j != i) for i in range(3)))
    return K.det() != 0


@claim(over=spaces.symbolic(3))
def strict_hadamard(K):
    return K.det() ** 2 < prod(sum(K[i, j] ** 2 for j in range(3)) for i in range(3))


@claim(over=spaces.symbolic(4, "m-matrix"))
def strict_newton(K):
    c = [sum(literature.minors(K, order)) / comb(4, order) for order in range(5)]
    return c[2] ** 2 > c[1] * c[3]


@pytest.mark.parametrize("statement", [squares_keep_order, weak_dominance, strict_hadamard, strict_newton])
def test_a_false_neighbour_is_refuted(statement):
    assert verify(statement).verdict == "refuted"


@pytest.fixture(scope="module")
def congruence():
    """Pᵀ H P is semidefinite if H is."""
    H, P, items = matrix(2, name="H"), matrix(2, "general", "P"), range(2)
    X = [[sum(P[a][i] * H[a][b] * P[b][j] for a in items for b in items) for j in items] for i in items]
    asked = formula(semidefinite(H), minor(X) >= 0, H=H, P=P)
    return certificate(asked, decided(asked))


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def negated(document, step, part):
    """-X is the sum with the weight -1, so only the test of the weight can reject this."""
    first = len(document["nodes"]) + len(document["more_nodes"])
    document["more_nodes"] += [["neg", entry] for row in step["matrix"] for entry in row]
    step["matrix"], part["weight"] = [[first, first + 1], [first + 2, first + 3]], "-1"


def without_hypothesis(document, step, part):
    document["steps"] = [step]


CORRUPTIONS = [
    (negated, "a weight is not positive"),
    (without_hypothesis, "not known to be semidefinite"),
    (lambda document, step, part: part.update(weight="0"), "a weight is not positive"),
    (lambda document, step, part: part.update(weight="2"), "an identity does not hold"),
    (lambda document, step, part: part.update(outer=transposed(part["outer"])), "an identity does not hold"),
    (lambda document, step, part: part.update(inner=part["outer"]), "not symmetric"),
    (lambda document, step, part: part.update(outer=[[part["outer"][0][0]]]), "differ in size"),
    (lambda document, step, part: part["outer"][0].pop(), "not square"),
    (lambda document, step, part: step.update(parts=[]), "an identity does not hold"),
    (lambda document, step, part: step["matrix"][1].__setitem__(0, part["inner"][0][0]), "does not hold"),
]


@pytest.mark.parametrize(("corrupt", "reason"), CORRUPTIONS)
def test_a_corrupted_congruence_is_rejected(congruence, corrupt, reason):
    document = json.loads(json.dumps(congruence))
    assert document["version"] == 3
    (step,) = (step for step in document["steps"] if step["step"] == "congruence")
    corrupt(document, step, step["parts"][0])
    checked = recheck(json.dumps(document))
    assert checked.valid is False
    assert reason in checked.reason
