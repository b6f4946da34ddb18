import math
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError
from exactpma.graphical import sample_bounds


@given(st.integers(2, 10**12), st.integers(1, 199), st.integers(2, 9), st.none() | st.integers(0, 99))
def test_enclosures_hold_the_formulas_as_mpmath_computes_them(p, hundredths, alphabet, percent):
    kind = {"alphabet": alphabet} if percent is None else {"alpha": Fraction(percent, 100)}
    bounds = sample_bounds(p, Fraction(hundredths, 100), **kind)
    with mpmath.workdps(120):
        c = mpmath.mpf(hundredths) / 100
        entropy = -(c / p) * mpmath.log(c / p, 2) - (1 - c / p) * mpmath.log(1 - c / p, 2)
        if percent is None:
            divisor = 2 * mpmath.log(alphabet, 2)
        else:
            divisor = mpmath.log(2 * mpmath.pi * mpmath.e * (1 / (1 - mpmath.mpf(percent) / 100) + 1), 2)
        values = [mpmath.nstr(top / divisor, 90) for top in (c * mpmath.log(p, 2), (p - 1) * entropy)]
    for value, enclosure in zip(values, (bounds.slides, bounds.journal), strict=True):
        assert value in enclosure
        assert (enclosure.upper - enclosure.lower) * 10**30 < enclosure.lower


def test_either_form_can_be_the_larger_and_they_can_tie():
    assert [sample_bounds(p, c).larger for p, c in [(1000, 1), (1000, 10), (2, 1)]] == [
        "journal",
        "slides",
        "equal",
    ]


def test_a_complete_graph_has_no_entropy():
    assert sample_bounds(5, 5).journal.strings() == ("0", "0")


def test_the_command(cli):
    answer = cli("bounds", "--nodes", 1000, "--degree", 10, "--j-min", "0.1", "--json").json
    assert [round(float(answer[form][0]), 1) for form in ("slides", "journal")] == [49.8, 40.4]
    assert float(answer["cmit_order"][1]) == pytest.approx(math.log(1000) * 10**4)
    assert "Gaussian" in cli("bounds", "--nodes", 1000, "--degree", 10, "--alpha", "0.5").out
    assert "49.8289" in cli("bounds", "--nodes", 1000, "--degree", 10, "--latex").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"p": 1}, "2 or more"),
        ({"degree": 0}, "more than 0"),
        ({"degree": 11}, "at most p"),
        ({"alphabet": 1}, "2 or more"),
        ({"alpha": 1}, "below 1"),
        ({"alpha": "0.5", "alphabet": 2}, "only one"),
        ({"j_min": 0}, "j_min"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        sample_bounds(**{"p": 10, "degree": 1} | arguments)
