import shutil
import subprocess
from fractions import Fraction

import pytest

from exactpma import Kernel, claim, spaces, verify
from exactpma.numbers.conversion import sqrt
from exactpma.present import latex
from exactpma.present.verdicts import as_latex
from tests.present.examples import NAMED, verdicts


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (3, "3"),
        (Fraction(-2, 7), r"-\frac{2}{7}"),
        (-sqrt("2/3"), r"-\sqrt{\frac{2}{3}}"),
        (Fraction(1, 2) + sqrt(5), r"\frac{1}{2}+\sqrt{5}"),
        (Fraction(1, 10**5000), r"\frac{1}{1" + "0" * 5000 + "}"),
    ],
    ids=range(5),
)
def test_numbers(value, expected):
    assert latex.number(value) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a_b & c%", r"a\_b \& c\%"),
        ("$x$", r"\$x\$"),
        ("<script>", r"\textless{}script\textgreater{}"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("^^5c", r"\textasciicircum{}\textasciicircum{}5c"),
        ("[1]--\n\n", "{[}1{]}-{}-  "),
        ("λ ≤ 1", r"\ensuremath{\lambda} \ensuremath{\le} 1"),
    ],
)
def test_text_stays_text(text, expected):
    assert latex.escape(text) == expected


def test_matrix():
    assert latex.matrix(Kernel([[1, 2], [3, 4]])).splitlines()[2:4] == [r"1 & 2 \\", "3 & 4"]
    assert latex.matrix(NAMED).count(r"\mbox{a\_b \& c\%}") == 2


def test_table_cells():
    table = latex.table(["a_b", "n"], [["$", Fraction(1, 2)], [latex.Raw("$x$"), None]])
    assert r"\begin{tabular}{lr}" in table
    assert table.splitlines()[5:7] == [r"\$ & $\frac{1}{2}$ \\", r"$x$ & -- \\"]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX")
def test_it_compiles_with_no_package(tmp_path):
    body = as_latex(verdicts()) + latex.matrix(Kernel([[1] * 12] * 12))
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.run(["pdftotext", "a.pdf", "-"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert all(name in text for name in ("<script>", "& c%", "$x$", "=1+1", r"[\input{x}"))


def test_a_column_of_sentences_wraps():
    assert r"{lp{0.55\linewidth}r}" in latex.table("abc", [("short", "word " * 20, 1), ("x", "y", None)])


def test_only_a_long_table_asks_for_longtable():
    assert "longtable" not in latex.table(["n"], [[k] for k in range(20)])
    assert r"\usepackage{longtable}" in latex.table(["n"], [[k] for k in range(21)])


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX")
@pytest.mark.parametrize(
    ("preamble", "breaks"),
    [(r"\usepackage{longtable}", True), ("", False), (r"\usepackage{longtable}\twocolumn", False)],
)
def test_a_long_table_breaks_where_it_can_and_always_compiles(tmp_path, preamble, breaks):
    table = latex.table(["heading", "n"], [(f"row{k}", k) for k in range(100)])
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}{preamble}\begin{{document}}{table}\end{{document}}", "utf-8"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.run(["pdftotext", "a.pdf", "-"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert ("row99" in text, text.count("heading") > 1) == (breaks, breaks)


def test_a_verdict_says_what_it_covers():
    square = claim(spaces.symbolic([1, 2], "symmetric"), name="square")(lambda K: K.det() ** 2 >= 0)
    assert "square: for all real values, N = 1, 2." in as_latex([(square, verify(square, jobs=1))])
