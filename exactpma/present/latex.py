"""LaTeX that needs no package. A long table breaks across pages if the document loads `longtable`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from exactpma.linalg.kernel import Kernel, Matrix
from exactpma.linalg.unpacking import item_names
from exactpma.numbers.algebraic import Algebraic, Surd
from exactpma.numbers.conversion import Number, format_number, is_exact
from exactpma.numbers.polynomials import Expression
from exactpma.runtime.libraries import sympy

_LONGEST_UNBROKEN = 50  # characters; a longer cell would push its table off the page
_MOST_UNBROKEN_ROWS = 20
# A longtable where the package is loaded and the page has one column, which it needs; else a tabular.
_CHOOSE_LONG_TABLE = (
    r"% To break this table across pages, put \usepackage{longtable} in the preamble.",
    r"\def\unbroken{\def\tablekind{tabular}\def\endhead{}}\def\tablekind{longtable}%",
    r"\ifdefined\longtable\ifdim\columnwidth<\textwidth\unbroken\fi\else\unbroken\fi",
)
_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega le ge ne approx pm times cdot "
    "perp in notin subseteq subset cup cap emptyset infty to Rightarrow surd Vert sum prod"
)
_MATH_SYMBOLS = dict(
    zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈±×·⊥∈∉⊆⊂∪∩∅∞→⇒√‖∑∏", _COMMANDS.split(), strict=True)
)
_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "#$%&_{}"}
    # After a row's \\ these would be read as its options.
    | {special: "{" + special + "}" for special in "[]*"}
    | {symbol: rf"\ensuremath{{\{command}}}" for symbol, command in _MATH_SYMBOLS.items()}
    | {
        raised: rf"\textsuperscript{{{low}}}"
        for raised, low in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", "0123456789-T", strict=True)
    }
    | {lowered: rf"\textsubscript{{{digit}}}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "−": r"\ensuremath{-}",
        "–": r"\textendash{}",
        "…": r"\ldots{}",
    }
)


class Raw(str):
    """A table cell that is LaTeX already."""


def escape(text: str) -> str:
    """Text that prints as it reads, on one line."""
    visible = "".join(" " if unicodedata.category(letter)[0] in "CZ" else letter for letter in text)
    return re.sub(r"([-',])(?=\1)", r"\1{}", visible.translate(_ESCAPES))  # -- '' ,, are ligatures


def number(value: Number | int) -> str:
    """An exact number, for math mode."""
    needs_sympy = isinstance(value, Expression | Algebraic) and not isinstance(value, Surd)
    if needs_sympy or hasattr(value, "is_Atom"):
        return str(sympy.latex(sympy.sympify(value, strict=True)))
    quotients = re.sub(r"(?<![0-9])([0-9]++)/([0-9]+)", r"\\frac{\1}{\2}", format_number(value))
    return re.sub(r"sqrt\(([^()]*+)\)", r"\\sqrt{\1}", quotients).replace("*", r"\,")


def subset(indices: Iterable[int], names: Sequence[str]) -> Raw:
    return Raw(escape("{" + ", ".join(names[i] for i in indices) + "}"))


def matrix(kernel: Kernel) -> str:
    """A displayed matrix, with the names of its items if it has any."""
    return "\\[\n" + array(kernel) + "\n\\]"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table. Text is escaped; numbers and matrices are set as mathematics; None is a dash."""
    body = list(rows)
    columns = "".join(_column([row[k] for row in body]) for k in range(len(header)))
    lines = [" & ".join(map(table_cell, row)) + r" \\" for row in [header, *body]]
    is_long = len(body) > _MOST_UNBROKEN_ROWS
    kind = r"\tablekind" if is_long else "tabular"
    return "\n".join(
        [
            r"{\renewcommand{\arraystretch}{1.3}%",
            *_CHOOSE_LONG_TABLE * is_long,
            rf"\begin{{{kind}}}{{{columns}}}",
            r"\hline",
            lines[0],
            r"\hline\endhead" if is_long else r"\hline",
            *lines[1:],
            r"\hline",
            rf"\end{{{kind}}}}}",
        ]
    )


def array(kernel: Matrix) -> str:
    """A matrix, for math mode."""
    rows = [" & ".join(map(number, row)) for row in kernel]
    separator = " \\\\[4pt]\n" if any(r"\frac" in row for row in rows) else " \\\\\n"
    columns = "r" * max(kernel.shape[1], 1)
    if not isinstance(kernel, Kernel) or kernel.names == item_names(None, kernel.n):
        return rf"\left(\begin{{array}}{{{columns}}}" + f"\n{separator.join(rows)}\n" + r"\end{array}\right)"
    labels = [rf"\mbox{{{escape(name)}}}" for name in kernel.names]
    body = separator.join(f"{label} & {row}" for label, row in zip(labels, rows, strict=True))
    header = " & ".join(["", *labels]) + " \\\\ \\hline\n\\rule{0pt}{2.6ex}"
    return rf"\begin{{array}}{{l|{columns}}}" + f"\n{header}{body}\n" + r"\end{array}"


def _column(cells: list[object]) -> str:
    if cells and all(cell is None or is_number(cell) for cell in cells):
        return "r"
    is_prose = any(type(cell) is str and len(cell) > _LONGEST_UNBROKEN for cell in cells)
    return r"p{0.55\linewidth}" if is_prose else "l"


def is_number(value: object) -> bool:
    return type(value) is int or is_exact(value) or hasattr(value, "is_Atom")


def table_cell(value: Any) -> str:
    if isinstance(value, Raw):
        return value
    if isinstance(value, Matrix):
        return f"${array(value)}$"
    if is_number(value):
        return f"${number(value)}$"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "--" if value is None else escape(str(value))
