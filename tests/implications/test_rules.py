"""Every rule holds on real matrices, and the checker rebuilds its clauses and rejects what is no proof."""

import json
import math
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from hypothesis import assume, given, settings, strategies as st

from exactpma.certificates.implications import _bound, _rule
from exactpma.checker import implications as checked
from exactpma.checker.fields import Fields
from exactpma.checker.limits import Budget, budget
from exactpma.checker.matrices import Forest
from exactpma.graphical import implies, realise
from exactpma.implications import rules
from exactpma.implications.boxes import box_around
from exactpma.implications.construction import constructions
from exactpma.implications.statements import marked
from exactpma.linalg.definiteness import is_positive_definite
from tests.certificates.samples import REMOVED, accepted, replaced, verdict
from tests.implications.plain import (
    BY_MAGNITUDES,
    IN_A_BOX,
    certificate,
    cinet,
    cycle,
    minor,
    signs,
    triples,
)

FROZEN = Path(__file__).parents[1] / "formats" / "certificate-implications-2.json"


@st.composite
def covariances(draw):
    """Small entries make many minors vanish."""
    n = draw(st.integers(3, 5))
    rows = [[draw(st.sampled_from((3, 4, 4, 6, 10**20)))] * n for _ in range(n)]
    for i, j, given_ in triples(n):
        if not given_:
            rows[i][j] = rows[j][i] = draw(st.sampled_from((0, 1, -1, 1, 2, -2)))
    assume(is_positive_definite(rows))
    return rows


def is_true(rows):
    true = {rules.literal(len(rows), s, sign) for s, sign in enumerate(signs(rows))}
    return lambda x: (abs(x) in true) == (x > 0)


@pytest.fixture
def _checking():
    token = budget.set(Budget(60))
    yield
    budget.reset(token)


@given(covariances())
@settings(max_examples=25)
def test_every_rule_and_bound_holds(rows):
    n, holds = len(rows), is_true(rows)
    assert all(any(map(holds, c)) for rule in (*rules.axioms(n), *rules.sign_rules(n)) for c in rule.clauses)
    subsets = [[k for k in range(n) if mask >> k & 1] for mask in range(1, 1 << n)]
    values = [1, *(minor(rows, subset, subset) for subset in subsets)]
    values += [abs(minor(rows, (i, *k), (j, *k))) for i, j, k in triples(n)]
    for bound in rules._bounds(n, signs(rows), True):
        assert all(map(holds, bound.needs))
        ratio = math.prod(Fraction(values[unknown]) ** power for unknown, power in bound.form.items())
        assert ratio > 1 if bound.strict is not None and all(map(holds, bound.strict)) else ratio == 1


def test_the_linear_program_passes_real_matrices():
    gaussoid = marked(realise("12|, 13|4, 14|23, 15|24, 24|35, 34|15").cinet, "0")
    built = [rows for rows in constructions(5, gaussoid, 30, Random(0)) if rows]
    assert built
    assert not any(rules.contradiction(5, signs(rows), True) for rows in built[:4])


@pytest.mark.usefixtures("_checking")
def test_the_checker_rebuilds_the_same_clauses():
    space, rows = checked.Statements(4), [[4, 0, 2, 1], [0, 4, 2, -1], [2, 2, 4, 0], [1, -1, 0, 4]]
    for rule in (*rules.axioms(4), *rules.sign_rules(4), rules.switching(4, 0)):
        rebuilt = checked.rule_clauses(Fields(_rule(4, rule)), space, Forest())
        assert set(map(frozenset, rebuilt)) == set(map(frozenset, rule.clauses))
    for bound in rules._bounds(4, signs(rows), True):
        form, needs, strict = checked._bound(Fields(_bound(4, bound, 1)), space)
        numbered = [(x + 15 if isinstance(x, int) else sum(1 << k for k in x), power) for x, power in form]
        assert (numbered, tuple(needs)) == (list(bound.form.items()), bound.needs)
        assert bound.strict == (None if strict is None else tuple(strict))


def test_a_box_needs_a_matrix_that_is_nearly_right():
    def box(entry, structure):
        rows = [[1, 0.5, entry], [0.5, 1, 0.5], [entry, 0.5, 1]]
        return box_around(marked(structure, "0"), rows, Random(0))

    assert cinet([[4, 2, 1], [2, 4, 2], [1, 2, 4]]) == "111011"
    assert box(0.25 + 1e-13, "111011")
    assert not box(0.25 + 1e-7, "111011")
    assert not box(0.25, "111111")
    assert not box(-0.9, "111111")


@pytest.fixture(scope="module")
def proofs():
    return {
        "signs": certificate(implies("12|3, 13|4, 14|2", "12|")),
        "cycle": certificate(implies(cycle(5), "12|")),
        "sizes": certificate(realise(BY_MAGNITUDES)),
        "matrix": certificate(implies("12|", "12|3")),
        "box": certificate(realise(IN_A_BOX)),
    }


@pytest.mark.parametrize(
    ("name", "path", "wrong", "reason"),
    [
        ("signs", ("premises", 0), REMOVED, "unit propagation"),
        ("signs", ("conclusions", 0), "23|", "unit propagation"),
        ("signs", ("rules", 0), REMOVED, "unit propagation"),
        ("signs", ("lemmas",), [], "no contradiction"),
        ("signs", ("lemmas", 0), [24], "lemma 1"),
        ("signs", ("lemmas", 0), [73], "malformed"),
        ("signs", ("rules", 0, "at"), "121|", "other variables"),
        ("signs", ("rules", 0), {"rule": "switching", "forest": ["12|", "12|3"]}, "cycle"),
        ("signs", ("n",), 10**9, "2 to 9"),
        ("cycle", ("rules", 0, "bounds", 0, "weight"), "2", "sum to zero"),
        ("cycle", ("rules", 0, "bounds", 0, "weight"), "-1", "positive"),
        ("cycle", ("premises", 4), REMOVED, "no contradiction"),
        ("sizes", ("cinet",), "1" * 80, "unit propagation"),
        ("matrix", ("premises", 0), "13|", "a premise fails"),
        ("matrix", ("conclusions", 0), "12|", "a conclusion holds"),
        ("matrix", ("covariance", 2, 2), "0", "not positive definite"),
        ("box", ("radius",), "1/100", "may vanish"),
        ("box", ("radius",), "1/1" + "0" * 30, "common zero"),
        ("box", ("equations", 0), REMOVED, "the rest"),
        ("box", ("equations", 1), "12|", "common zero"),
        ("box", ("centre", 0, 0), "2", "diagonal of 1"),
    ],
)
def test_the_checker_names_the_fault(proofs, name, path, wrong, reason):
    assert accepted(proofs[name])
    found = verdict(replaced(proofs[name], path, wrong))
    assert found.valid is False
    assert reason in found.reason


def test_the_frozen_certificates():
    frozen = json.loads(FROZEN.read_text())
    assert len({fact["kind"] for fact in frozen["facts"]}) == 4
    assert accepted(frozen)
