"""Stored certificates about claims: each opens, and says no more than it shows."""

from pathlib import Path

import pytest

from exactpma.checker import recheck

TESTS = Path(__file__).parents[1]


def test_the_frozen_sample_of_version_2():
    found = recheck((TESTS / "formats" / "certificate-2.json").read_text())
    assert found.valid
    assert "with the formula: p1 > 0 and p12 > 0 and det K > 0 ⇒ det K ≤ p1·p2·p3" in str(found)
    assert "is false at x = " in str(found)


def test_the_frozen_sample_of_a_congruence():
    text = (TESTS / "formats" / "certificate-congruence-3.json").read_text()
    assert recheck(text).valid
    assert "an identity does not hold" in recheck(text.replace('"weight": "1"', '"weight": "2"')).reason


@pytest.mark.parametrize(
    ("name", "line", "text"),
    [
        ("item-order", 2, "  with rows and columns in the order 2, 3, 1"),
        ("irrelevant", 0, "valid: no refutation was checked"),
    ],
)
def test_what_version_1_left_unsaid(name, line, text):
    found = recheck((TESTS / "cases" / f"{name}.certificate.json").read_text())
    assert str(found).splitlines()[line].startswith(text)
