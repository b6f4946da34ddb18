"""The checker accepts each sample, and rejects it when any field that bears on the result is corrupted."""

import json
import re
from fractions import Fraction

import pytest

from exactpma import principal_minors
from exactpma.checker.verdict import _CHECKS
from exactpma.minors.table import minors_in_mask_order
from tests.certificates.samples import CASES, REMOVED, accepted, places, replaced, samples, solved, verdict

SAMPLES = samples()
PROSE = {"claim", "statement", "label", "text"}  # reported as not established, or only as headings
WORDS = [
    list(_CHECKS),
    ["independent", "dependent", "undefined"],
    ["covariance", "precision", "table", "ising-weights", "ising-couplings"],
    ["shorter", "at-most", "ball"],
]
# In these, a changed number always makes the statement false.
RIGID = {"solution", "solution-roots", "solution-symmetric", "solution-partial", "equivalence"}
RIGID |= {"inequivalence", "inadmissible", "not-identifiable"}
ABOUT_FORMULAS = {"refutation", "proof", "every-size"}
# The statement of these holds whatever the diagonal, so it does not bear on the result.
DIAGONAL_FREE = {"signed", "dense", "condition3", "not-condition3", "identifiable"}
DIAGONAL_FREE |= {"independent-couplings", "ising-regime"}
# Any value here leaves a true statement: these kernels are symmetric too, and no gamma means no convention.
STILL_TRUE = {(name, ("symmetric",)) for name in ("solution-symmetric", "solution-roots", "solution-partial")}
STILL_TRUE |= {
    ("no-solution", ("symmetric",)),
    ("no-matrix", ("hermitian",)),
}


def corruptions(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1, 1] if value > 2 else [value + 1, value - 1]
    if re.fullmatch("[01]{6,}", value):
        return [value[:k] + "10"[int(value[k])] + value[k + 1 :] for k in range(len(value))]
    if "sqrt" in value:
        return [value + "+1", value.replace("sqrt(", "sqrt(1"), f"-{value}".replace("--", "")]
    if re.fullmatch(r"-?\d+(/\d+)?", value):
        number = Fraction(value)
        return [str(x) for x in (number + 1, number + Fraction(1, 10**40), -number, 0, 1000) if x != number]
    return next(([word for word in words if word != value] for words in WORDS if value in words), ["?"])


def test_every_kind_has_a_valid_sample():
    assert {value for _, value in places(SAMPLES) if isinstance(value, str)} >= set(_CHECKS)
    assert [name for name, sample in SAMPLES.items() if not accepted(sample)] == []


@pytest.mark.parametrize("name", SAMPLES)
def test_each_field_is_checked(name):
    sample = SAMPLES[name]
    fields = dict(places(sample))
    for path, value in fields.items():
        if isinstance(value, dict | list) or path[-1] in PROSE or (name, path) in STILL_TRUE:
            continue
        if (
            len(path) > 2
            and path[-3] in ("kernel", "matrix")
            and path[-1] == path[-2]
            and name in DIAGONAL_FREE
        ):
            continue
        if name.startswith("counterexample") and path[:2] == ("case", 0):
            continue  # the case is only recorded
        if path == ("version",):
            continue  # a later version has all the earlier kinds
        if name in ABOUT_FORMULAS:
            continue  # tests/prover and tests/every_size corrupt these
        if name == "no-matrix" and path[0] in ("all_minors", "shift"):
            continue  # nearly any shift will do, and tests/pma/test_general.py tries the solvable lists
        if name == "no-solution" and path[-1] == "value":
            continue  # most values leave the list unsolvable; a test below picks the one that does not
        wrongs = corruptions(value)
        if path[-2:-1] == ("items",):  # a name that nothing refers to is free, unless it repeats another
            wrongs = [fields[path[:-1]][path[-1] - 1]]
        survivors = [wrong for wrong in wrongs if accepted(replaced(sample, path, wrong))]
        assert (not survivors) if name in RIGID else survivors != wrongs, path


@pytest.mark.parametrize("name", SAMPLES)
def test_no_field_can_be_left_out_or_added(name):
    sample = SAMPLES[name]
    # Without these, a certificate states something else that is true, or states less.
    optional = {"alpha", "weights", "eta", "gamma", *["point"] * (name in ("proof", "every-size"))}
    for path, value in places(sample):
        if isinstance(value, dict) and path[-1:] not in (("matrices",), ("choices",)):
            assert not accepted(replaced(sample, path, value | {"proved": True})), path
            for key in value.keys() - optional:
                assert not accepted(replaced(sample, (*path, key), REMOVED)), (path, key)


@pytest.mark.parametrize(
    ("name", "path", "wrong", "reason"),
    [
        ("solution", ("all_minors", 14), REMOVED, "must hold 2^4 - 1"),
        ("solution", ("symmetric",), True, "not symmetric"),
        ("no-solution", ("minors", 6), REMOVED, "some kernel does have"),
        ("no-solution", ("minors", 6, "value"), "14", "some kernel does have"),
        ("no-solution", ("minors", 3), REMOVED, "is needed"),
        ("no-symmetric-solution", ("symmetric",), False, "some kernel does have"),
        ("equivalence", ("blocks",), [], "no block holds"),
        ("equivalence", ("blocks", 0, "scales"), ["0", "0", "0"], "non-zero"),
        ("equivalence", ("blocks", 0, "transposed"), False, "does not turn"),
        ("inequivalence", ("subset",), ["1"], "not what is listed"),
        ("inadmissible", ("subset",), ["1"], "is 7/80"),
        ("independent", ("given",), [], "are dependent"),
        ("independent", ("given",), ["1"], "disjoint"),
        ("independent", ("model", "matrix", 0, 0), "1/2", "not positive semidefinite"),
        ("cmit", ("separators",), [], "each pair"),
        ("cmit", ("separators", 0, "given"), [], "does not separate"),
        ("chow-liu", ("edges", 0), ["1", "3"], "is heavier"),
        ("walk-summable-weights", ("weights",), ["-5", "-7", "-5"], "do not show"),
        ("local-separation", ("separator",), ["1", "2", "5"], "a smaller set"),
        ("counterexample-graph", ("case", 0), REMOVED, "no fact"),
        ("counterexample", ("case", 2, "facts"), [], "empty"),
    ],
)
def test_the_reason_names_the_fault(name, path, wrong, reason):
    found = verdict(replaced(SAMPLES[name], path, wrong))
    assert found.valid is False
    assert reason in found.reason
    assert not found.established


@pytest.mark.parametrize("place", range(7))
def test_each_minor_of_a_no_solution_is_checked(place):
    true = list(principal_minors([[1, 2, 3], [-2, 5, 7], [3, 7, 11]]).values())
    sample = solved(minors_in_mask_order([*true[:place], true[place] + 1, *true[place + 1 :]]))
    assert sample["kind"] == "no-solution"
    assert accepted(sample)
    subset = [str(i + 1) for i in range(3) if place + 1 >> i & 1]
    row = [entry["subset"] for entry in sample["minors"]].index(subset)
    assert not accepted(replaced(sample, ("minors", row, "value"), str(true[place])))


def test_blocks_may_not_hide_a_cycle():
    """Each edge of a triangle is similar on its own, though the triangle's product changes sign."""
    a, b = ([["0", "1", x], ["1", "0", "1"], [x, "1", "0"]] for x in ("1", "-1"))
    blocks = [
        {"subset": list(pair), "transposed": False, "scales": ["1", scale]}
        for pair, scale in (("xy", "1"), ("yz", "1"), ("xz", "-1"))
    ]
    assert "overlap" in verdict(SAMPLES["equivalence"] | {"a": a, "b": b, "blocks": blocks}).reason


def test_a_fact_cannot_swap_the_kernel():
    sample = SAMPLES["counterexample"]
    swapped = replaced(sample, ("case", 2, "facts", 0, "kernel"), sample["case"][2]["kernel"])
    assert "repeats a field" in verdict(swapped).reason


def test_a_switching_is_no_second_kernel():
    sample = SAMPLES["not-identifiable"]
    blocks = [{"subset": sample["items"]}]
    assert "only a switching" in verdict(sample | {"other": sample["kernel"], "blocks": blocks}).reason


def test_a_counterexample_says_that_the_claim_was_not_run():
    found = verdict(SAMPLES["counterexample"])
    assert found.reason.startswith("no refutation was checked")
    assert "that the case refutes 'all-admissible'" in found.not_established[0]
    assert "P[Y = {1,2}] = -3/80" in str(found)


def test_the_frozen_sample_of_version_1():
    frozen = json.loads((CASES.parent / "formats" / "certificate-1.json").read_text())
    assert accepted(frozen)


def test_frozen_certificates_with_cuts_families_and_scales_are_valid():
    frozen = json.loads((CASES.parent / "formats" / "certificate-matrices-2.json").read_text())
    assert [fact["kind"] for fact in frozen["facts"]] == [
        "equivalence",
        "solution",
        "no-solution",
        "no-matrix",
        "admissible",
    ]
    assert accepted(frozen)
