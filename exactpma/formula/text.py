"""A formula as text or LaTeX, in the words that `recheck` prints too.

>>> from exactpma.formula.nodes import TRUE, at_most, det, mul, var
>>> K = ((var("K11"), var("K12")), (var("K12"), var("K22")))
>>> claim = Formula(TRUE, at_most(det(K), mul(K[0][0], K[1][1])), matrices={"K": K})
>>> formula_text(claim)
'p12 ≤ p1·p2'
>>> print(LatexSpeller(claim.matrices, [claim.conclusion])(claim.conclusion))
p_{12} \\le p_{1} \\cdot p_{2}
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactpma.checker.spelling import Speller
from exactpma.formula.nodes import Formula, Node

Matrices = Mapping[str, Sequence[Sequence[Node]]]
_SYMBOLS = {
    "∪": r" \cup ", "∩": r" \cap ", "∖": r" \setminus ", "|": r" \mid ", "·": r" \cdot ", "≤": r"\le",
    "≥": r"\ge", "≠": r"\ne", **{sign: sign for sign in "(),=+<>/ "},
}  # fmt: skip


class LatexSpeller(Speller):
    """For math mode, with no package."""

    words = {  # noqa: RUF012
        "or": r" \mbox{ or } ", "and": r" \mbox{ and } ", "add": " + ", "mul": r" \cdot ",
        "min": ", ", "max": ", ",
        "dots": r"\ldots{}", "lt": "{} < {}", "le": r"{} \le {}", "eq": "{} = {}", "gt": "{} > {}",
        "ge": r"{} \ge {}", "ne": r"{} \ne {}", "not": r"\lnot {}", "iff": r"{} \Leftrightarrow {}",
        "implies": r"{} \Rightarrow {}", "group": "({})", "call": r"\{}({})", "div": "{} / {}",
        "mod": r"{} \bmod {}", "abs": "|{}|", "floor": r"\lfloor {} \rfloor",
        "if": r"({1} \mbox{{ if }} {0} \mbox{{, else }} {2})", "more": r"\ldots \mbox{{ {:,} more}}",
        "matrix": r"\det[{}]", "of": "{1}({0})", "p": "p_{{{}}}", "a": "a_{{{}|{}}}", "det": r"\det {}",
        "minor": r"\det {}[{}; {}]", "among": r"{} \in \{{{}\}}", "where": r"{} \mbox{{, where }} {}",
        "word": r"\mbox{{{}}}", "by": r"{0} \times {0}",
        "eig": r"\lambda_{{{}}}({})", "block": "{}[{}]", "rows": "[{}]", "sqrt": r"\sqrt{{{}}}",
        "root": r"\sqrt[{1}]{{{0}}}",
    }  # fmt: skip

    def name(self, text: str) -> str:
        if re.search(r"[ (∪∩∖]", text):  # an expression in sets, such as the minor p(S∪i)
            return re.sub(r"\w+|.", lambda part: _SYMBOLS.get(part[0]) or self._word(part[0]), text)
        return self._word(text)

    def _word(self, text: str) -> str:
        if text.isdecimal():
            return text
        if text.endswith("'"):
            return self._word(text[:-1]) + "'"
        stem = text.rstrip("0123456789_,")
        index = text[len(stem) :].replace("_", ",").strip(",")
        letters = "".join(map(_letter, stem))
        return (rf"\mathit{{{letters}}}" if len(stem) != 1 else letters) + (f"_{{{index}}}" if index else "")

    def number(self, value: Fraction) -> str:
        text = super().number(value)
        return rf"\mbox{{{text}}}" if " " in text else re.sub(r"([0-9]+)/([0-9]+)", r"\\frac{\1}{\2}", text)

    def factor(self, text: str) -> str:
        return text

    def raised(self, base: str, exponent: int) -> str:
        return f"{base}^{{{exponent}}}"


def _letter(letter: str) -> str:
    if "α" <= letter <= "ω" and letter not in "ος":
        return "{\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + "}"
    return letter if letter.isascii() and (letter.isalnum() or letter in ".'") else r"\_"


def node_text(node: Node, matrices: Matrices) -> str:
    """The node in plain text, with the minors of the matrices by name and long chains abridged."""
    return Speller(matrices, [node])(node)


def formula_text(formula: Formula) -> str:
    """`hypothesis ⇒ conclusion`, and the choices."""
    sides = formula.hypothesis, formula.conclusion
    return Speller(formula.matrices, sides).formula(*sides, formula.choices)
