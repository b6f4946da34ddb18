"""A verdict says no more than the run has shown."""

import itertools
import sys
import time

import pytest

from exactpma import InputError, Kernel, assume, claim, note, search, spaces, verify
from exactpma.claims import ClaimError, assert_claim
from exactpma.claims.results import covered_in_brief

SIGNED = spaces.matrices(range(1, 4), "signed", [-1, 0, 1], [2])
TEN = spaces.of(range(10))


def run(space, function, **options):
    return verify(claim(space)(function), **{"jobs": 1} | options)


def transposing_keeps_the_determinant(K):
    return K.det() == K.transpose().det()


@pytest.mark.parametrize(
    ("space", "verdict"),
    [
        (spaces.symbolic(3), "proved"),
        (SIGNED, "holds"),
        (SIGNED + spaces.symbolic(3), "holds"),
        (SIGNED.sample(10**6), "holds"),
        (SIGNED.sample(30), "not-refuted"),
        (spaces.matrices(3).explore(5), "not-refuted"),
        (spaces.symbolic(2) + SIGNED + spaces.matrices(3).sample(1), "not-refuted"),
        (spaces.symbolic(4, "signed").sample(3), "not-refuted"),
        (spaces.generated(lambda random: Kernel([[random.randrange(9)]]), 3), "not-refuted"),
        (spaces.product(SIGNED, spaces.of(range(99)).sample(2)).map(lambda K, _: K), "not-refuted"),
        (SIGNED.where(lambda K: K.n > 3), "vacuous"),
        (spaces.of([]), "vacuous"),
    ],
)
def test_the_weakest_part_sets_the_verdict(space, verdict):
    result = run(space, transposing_keeps_the_determinant)
    assert result.verdict == verdict
    assert result.as_expected == (verdict != "vacuous")


def test_exhaustive_does_not_pass_for_proved():
    result = verify(claim(SIGNED, expected="proved")(transposing_keeps_the_determinant), jobs=1)
    assert (result.verdict, result.as_expected) == ("holds", False)


def test_hypotheses_are_counted_and_cannot_be_swallowed():
    def even(k):
        try:
            assume(k % 2 == 0)
        except Exception:
            return False
        return True

    result = run(TEN, even)
    assert (result.verdict, result.cases, result.examined) == ("holds", 5, 10)


def test_a_size_with_no_case_is_named():
    result = run(SIGNED.where(lambda K: K.n < 3), lambda K: True)
    assert covered_in_brief(result) == "on all 131 cases, N = 1 to 3; 6 met the hypotheses; vacuous at N = 3"
    assert result.covered()[-1].endswith("all 125, none meeting the hypotheses")


def test_a_deep_run_takes_the_larger_space():
    small = claim(TEN, deep=spaces.of(range(20)))(lambda k: k < 15)
    assert verify(small, jobs=1).verdict == "holds"
    assert verify(small, deep=True, jobs=1).counterexample == 15


def test_a_spent_budget_is_undecided():
    result = run(SIGNED, transposing_keeps_the_determinant, timeout=0)
    assert (result.verdict, result.as_expected, result.complete) == ("undecided", False, False)


def test_the_budget_stops_a_case_that_never_ends():
    began = time.monotonic()
    assert run(TEN, lambda k: time.sleep(600), timeout=1.5).verdict == "undecided"
    assert time.monotonic() - began < 60


def test_a_space_of_years_is_announced():
    with pytest.warns(UserWarning, match=r"18,446,744,073,709,551,616 cases: more than [\d,]+ years"):
        run(spaces.matrices(8, entries=[0, 1]), lambda K: True, timeout=0)


@pytest.mark.parametrize("expected", ["holds", "refuted"])
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda k: 1 / (k - 3) != 0, r"(?s)ZeroDivisionError.*k = 3.*test_verdicts.py, line"),
        (lambda k: sys.exit(0), "SystemExit"),
        (lambda k: True if k < 4 else None, r"(?s)returned None.*k = 4"),
        (lambda k: k + 1, r"returned '1' \(int\)"),
        (lambda k: (k > j for j in range(3)), "returned a generator"),
        (lambda k: assume(k > j for j in range(3)) or True, "assume was given a generator"),
        (lambda k: assume(k.bit_length) or True, "call a function"),
        (lambda k: note(lambda: 1 / k) or False, "ZeroDivisionError"),
    ],
)
def test_a_mistake_is_never_a_verdict(function, message, expected):
    with pytest.raises(ClaimError, match=message):
        verify(claim(TEN, expected=expected)(function), jobs=1)


def test_a_mistake_in_a_hypothesis_shows_its_input():
    with pytest.raises(ClaimError, match=r"(?s)IndexError.*K = \[ 2 \]"):
        run(SIGNED.where(lambda K: K.rows[1]), lambda K: True)


def test_a_failure_that_does_not_repeat_is_no_counterexample():
    calls = itertools.count()
    with pytest.raises(ClaimError, match="not when run again"):
        run(TEN, lambda k: next(calls) != 3)


def test_a_counterexample_is_confirmed_without_flint(monkeypatch):
    monkeypatch.setattr(Kernel, "minor", lambda self, indices: -1)
    with pytest.raises(ClaimError, match="reference path"):
        run(spaces.matrices(1, entries=[1]), lambda K: K.det() > 0)


def test_a_result_has_no_truth_value():
    with pytest.raises(TypeError, match="verdict"):
        bool(run(TEN, lambda k: False))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: claim(transposing_keeps_the_determinant), "has no space"),
        (lambda: claim([1, 2]), "spaces.of"),
        (lambda: claim(TEN, expected="vacuous"), "give one of"),
        (lambda: claim(TEN, invariant="rotation"), "choose from"),
        (lambda: verify(transposing_keeps_the_determinant), "not a claim"),
        (lambda: run(spaces.matrices(2), lambda K: True), "no end"),
        (lambda: search(claim(TEN)(lambda k: True), cases=0), "1 or more"),
    ],
)
def test_bad_declarations(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_pytest_helper_passes_the_expected_verdict():
    assert assert_claim(claim(TEN)(lambda k: k < 10)).cases == 10
    assert assert_claim(claim(TEN, expected="refuted")(lambda k: k < 7)).counterexample == 7


@pytest.mark.parametrize(
    ("failing", "options", "message"),
    [
        (claim(TEN)(lambda k: k < 7), {}, r"(?s)refuted \(expected: holds\).*k = 7.*case = 7"),
        (claim(TEN, expected="refuted")(lambda k: True), {}, r"holds \(expected: refuted\)"),
        (claim(TEN)(lambda k: assume(k < 0)), {}, "vacuous"),
        (claim(TEN)(lambda k: True), {"timeout": 0}, "undecided"),
    ],
)
def test_the_pytest_helper_fails_any_other(failing, options, message):
    with pytest.raises(AssertionError, match=message):
        assert_claim(failing, **options)
