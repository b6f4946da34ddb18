import pickle
from contextlib import suppress

import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, LimitError
from exactpma.numbers.conversion import format_number, to_entry, to_number


@pytest.mark.parametrize(
    ("spelled", "texts"),
    [
        (
            "1/2+3*i",
            ["1/2+3*i", "0.5+3j", "(0.5+3J)", "1//2 + 3im", "1/2 + 3 I", "Complex[1/2, 3]", ".5+3.i"],
        ),
        ("i*sqrt(2)", ["i*sqrt(2)", "I Sqrt[2]", "√2 i", r"\mathrm{i}\sqrt{2}", "2^(1/2)*im", "i√2"]),
        ("-i", ["-i", "1/i", "-0-1j", "i**3", "-1.0e+00j"]),
        (
            "sqrt(8)",
            ["2 Sqrt[2]", "2√2", r"2\sqrt2", r"2\cdot\sqrt{2}", "2**1.5", "sqrt(2)sqrt(4)", "4/√(2)"],
        ),
        ("1/2+sqrt(5/4)", ["(1 + Sqrt[5])/2", r"\frac{1+\sqrt{5}}{2}", r"\left(1+\sqrt 5\right)/2"]),
        ("3/2000", ["1.5*^-3", "1.5*10^-3", r"1.5\times10^{-3}", "1.5×10⁻³", "Rational(3, 2000)"]),
        ("-1/2", [r"-\frac12", r"\tfrac{-1}{2}", "- 1 / 2", "1/-2", "-1//2", "-2^-1", "−1⁄2"]),
        ("-4", ["-2^2", "-2²"]),
        ("512", ["2^3^2"]),
        ("1+i", ["sqrt(2i)"]),
        ("1+sqrt(2)", ["sqrt(3+2*sqrt(2))"]),
        ("1-sqrt(1+i)", ["1 - sqrt(4+4j)/2"]),
        ("(t+1)*(t-1)", ["t^2-1", "t**2 - 1", "(t-1)(t+1)", "t²-1", "(t^4-1)/(t^2+1)"]),
        ("2*a_1/(3*rho)", [r"\frac{2a_{1}}{3\rho}", "2/3 a_1 rho^-1"]),
        ("-x*λ+1", ["1 - λ x"]),
        ("1", ["t/t", "(t+1)-t"]),
    ],
)
def test_spellings(spelled, texts):
    for text in [*texts, spelled]:
        value = to_entry(text)
        assert format_number(value) == spelled, text
        assert value == to_entry(sympy.sympify(value)) == pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize(
    "text",
    [
        *[
            "",
            "1 2",
            "1 2/3",
            "1/2i",
            "1/2t",
            "--1",
            "1+",
            "(1",
            "1)",
            "1,5",
            "1.2.3",
            "2^t",
            "2^(1/3)",
            "0^-1",
        ],
        *[
            "NaN",
            "inf",
            "NA",
            "pi",
            "2e",
            "1e+",
            "exp(1)",
            "sin(t)",
            "sqrt(t)",
            "i*t",
            r"\sqrt[3]{2}",
            r"\pi",
        ],
        *["1/2/2024", "2024-01-02", "3-4", "(0.5)", "0.1(6)", r"2\frac12", "1.0D+00"],
        *["1/(t-t)", "__import__('os')", "t.real", "[1]", "1_000", "½"],
    ],
)
def test_what_is_unclear_is_refused(text):
    with pytest.raises(InputError):
        to_entry(text)


def test_a_number_holds_no_symbol():
    with pytest.raises(InputError, match="not a finite number"):
        to_number("2*t")


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9",
        "(9^9999)^9999",
        "(" * 500 + "1" + ")" * 500,
        "(a+b+c+d+f+g)^999",
        "(t^9999)^9999",
        "1+" * 10**6,
    ],
    ids=len,
)
def test_limits(text):
    with pytest.raises(LimitError):
        to_entry(text)


@given(st.lists(st.sampled_from([*"0123()+-*/^it .{}√", "sqrt", r"\frac", "e"]), max_size=10).map("".join))
def test_any_text_is_read_back_or_refused(text):
    with suppress(InputError):
        value = to_entry(text)
        assert to_entry(format_number(value)) == value
