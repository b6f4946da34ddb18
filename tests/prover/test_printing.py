"""Printed formulas and proofs are read back from the text alone, and evaluated."""

import re
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from benchmarks import harder, literature
from exactpma import Kernel, verify
from exactpma.claims.loading import catalogue
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.text import node_text
from proofs_checks.classical import determinants, griffiths, minors
from tests.prover.building import decided, formula, iff, implies, unknowns

x, y, z = unknowns("x y z")
NAME = r"det \w+|(?:\w\.)?a\(\d\d\|\d+\)|(?:\w\.)?[^\W\d⁰¹²³⁴⁵⁶⁷⁸⁹][^\W⁰¹²³⁴⁵⁶⁷⁸⁹]*'*"
WORDS = {
    "·": "*", "=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "and": "and", "or": "or", "not": "not",
    "⇒": "<= ", "[": "[[", "]": "]]", ";": "], [",
}  # fmt: skip
DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def read(text, value_of):
    """The value of a printed formula, by Python's rules of precedence."""

    text = re.sub(r"\(1 if (e\d\d)·(\w+) = \2, else -1\)", r"\1", text).replace("det[", "determinant([")
    text = re.sub(r"(determinant\(\[[^]]*\])", r"\1)", text)

    def token(match):
        word = match[0]
        if word in WORDS:
            return WORDS[word]
        if word[0] in "⁰¹²³⁴⁵⁶⁷⁸⁹":
            return "**" + word.translate(DIGITS)
        if word == "determinant":
            return "D"
        return f"F({word})" if word.isdigit() else f"V({word!r})"

    code = re.sub(rf"[⁰¹²³⁴⁵⁶⁷⁸⁹]+|{NAME}|\d+|[·=≤≥≠⇒\[\];]", token, text)
    return eval(code, {"F": Fraction, "V": value_of, "D": lambda rows: Kernel(rows).det()})


def random_number(random, depth):
    if not depth:
        return random.choice([x.node, y.node, z.node, nodes.const(Fraction(random.randint(-4, 4), 2))])
    a, b = (random_number(random, random.randrange(depth)) for _ in "ab")
    made = [f(a, b) for f in (nodes.add, nodes.sub, nodes.mul, nodes.mul, nodes.div)]
    return random.choice([*made, nodes.neg(a), nodes.power(a, random.choice([2, 3]))])


def test_a_printed_expression_has_the_value_of_its_node():
    random, point = Random(0), {"x": Fraction(3, 7), "y": Fraction(-5, 11), "z": Fraction(13, 2)}
    for _ in range(1500):
        number = random_number(random, 6)
        for node in (number, nodes.less(number, nodes.ZERO), nodes.at_most(nodes.ZERO, number)):
            text = node_text(node, {})
            try:
                value = read(text.replace("true", "0 = 0").replace("false", "0 = 1"), point.get)
            except ZeroDivisionError:
                continue
            assert value == evaluate([node], point)[0], text


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ((x / z) * (y / z), "(x/z)·(y/z)"),
        (x - y * -z, "x + y·z"),
        ((-x) ** 2 * (y / 2), "x²·(1/2)·y"),
        (-x >= 0, "x ≤ 0"),
        (~((x != 0) & (y != 0)), "x = 0 or y = 0"),
        (~((x == 0) & (y != 0)), "x = 0 ⇒ y = 0"),
        (~((x < y) & (y != 0)), "y ≤ x or y = 0"),
        (implies((x == 0) & (y == 0), z > 0), "x = 0 and y = 0 ⇒ z > 0"),
        (~implies((x == 0) & (y == 0), z > 0), "x = 0 and y = 0 and z ≤ 0"),
        (iff(~((x == 0) & (y != 0)), z > 0), "(x = 0 ⇒ y = 0) ⇔ z > 0"),
    ],
)
def test_brackets_and_negations(term, text):
    assert node_text(term.node, {}) == text


class Reader:
    """Knows only what the page has said so far. A symbol that was not defined raises KeyError."""

    def __init__(self):
        self.random, self.free, self.defined, self.substitutions, self.own = Random(1), {}, {}, {}, None

    def declare(self, names):
        self.free |= {name: Fraction(self.random.randint(1, 10**6), 997) for name in names}
        self.free |= {name: self.random.choice([1, -1]) for name in self.free if re.fullmatch(r"e\d\d", name)}

    def declare_matrix(self, name, kind, n):
        items = range(1, n + 1)
        pairs = [[sorted((i, j)) if kind == "symmetric" else (i, j) for j in items] for i in items]
        rows = [[f"{name}{i}{j}" for i, j in row] for row in pairs]
        self.declare(entry for row in rows for entry in row)
        self.defined[name], self.own = f"[{'; '.join(map(', '.join, rows))}]", name

    def evaluator(self, cited):
        put = dict(self.substitutions[line] for line in cited if line in self.substitutions)
        put |= {f"{self.own}{name[1] * 2}": text for name, text in put.items() if re.fullmatch(r"p\d", name)}

        @cache
        def value_of(name):
            if name in put or name in self.defined:
                return read(put.get(name) or self.defined[name], value_of)
            if name in self.free:
                return self.free[name]
            if name.startswith("det "):
                return Kernel(value_of(name[4:])).det()
            if minor := re.fullmatch(r"(?:(\w)\.)?(?:p|a\((\d)(\d)\|)(\d+)\)?", name):
                matrix = value_of(minor[1] or self.own)
                rows, columns = (
                    [int(k) - 1 for k in (first or "") + minor[4]] for first in minor.group(2, 3)
                )
                return Kernel([[matrix[i][j] for j in columns] for i in rows]).det()
            if not re.fullmatch(r"\w\d\d", name):
                raise KeyError(name)
            return value_of(name[0])[int(name[1]) - 1][int(name[2]) - 1]

        return value_of

    def identities(self, lines):
        """Whether each identity on the page holds at a random point."""
        for line in map(str.strip, lines):
            number = re.match(r"\((\d+)\) ", line)
            if found := re.match(r"The matrix (\w+) is (real|symmetric) and (\d)×", line):
                self.declare_matrix(found[1], found[2], int(found[3]))
            elif found := re.match(r"The matrix (\w+) is (.*), with real unknowns", line):
                self.declare(re.findall(NAME, found[2]))
                self.defined[found[1]], self.own = found[2], found[1]
            elif found := re.match(r"The unknowns? (.*) (?:is|are) real", line) or re.match(
                r"\(\d+\) Let (\S+) = ", line
            ):
                self.declare(re.split(", | and ", found[1]))
            elif found := re.match(
                r"Write (\w+) for (?:the matrix )?(.*?)(?:, with the entries .*)?\.$", line
            ):
                self.defined[found[1]] = found[2]
                self.declare(re.findall(r"\b[dl]\d+'*", found[2]) if "the matrix" in line else ())
            elif found := re.search(r"put (\S+) = (.*?)(?: by \(\d.*)?\.$", line):
                self.substitutions[number[1]] = found[1], found[2]
            elif found := re.match(r"\(\d+\) By expansion((?: with .*?\))?), (.*?)\.(?: |$)", line):
                value_of = self.evaluator(re.findall(r"\d+", found[1]))
                if " is " not in found[2]:
                    yield line, read(found[2], value_of)


def check_page(lines, latex):
    checked = list(Reader().identities(lines))
    assert len(checked) == sum("By expansion" in line and " is " not in line for line in lines) > 0
    assert [line for line, holds in checked if not holds] == []
    assert not re.search("…|certificate|not \\(not", "\n".join(lines))
    numbers = [int(found[1]) for line in lines if (found := re.match(r" *\((\d+)\) ", line))]
    assert numbers == [*range(1, len(numbers) + 1)]
    assert len(latex) == len(lines)
    for line in latex:
        assert line.isascii(), line
        assert line.count("$") % 2 == 0, line
        assert line.count("{") == line.count("}"), line
        assert not re.search(r"[_^&\\]", re.sub(r"\$[^$]*\$|\\quad", "", line)), line


def cites_only_open_lines(lines):
    """A line may cite those above it, but none inside a case that has been closed."""
    open_lines = {}
    for line in lines:
        if found := re.match(r"( *)\((\d+)\) (.*)", line):
            open_lines = {number: depth for number, depth in open_lines.items() if depth <= len(found[1])}
            if not set(re.findall(r"(?<= )\((\d+)\)", found[3])) <= open_lines.keys():
                return False
            open_lines[found[2]] = len(found[1])
    return True


QUICK = [minors.hadamard, determinants.oppenheim, literature.hadamard_rows, harder.hermitian_hadamard]
NAMES = [
    "l-ensemble",
    "proposition-1",
    "least-neighbour-cmi",
    "gaussoid-axioms",
    "pairs-repel",
    "pair-covariance",
]
SLOW = [
    *(claim for claim in catalogue() if claim.name in NAMES),
    determinants.identity_plus_skew,
    griffiths.griffiths_first,
    harder.newton_for_m_matrices,
    literature.szasz,
]


@pytest.mark.parametrize(
    "claim", [*QUICK, *(pytest.param(claim, marks=pytest.mark.slow) for claim in SLOW)], ids=lambda c: c.name
)
def test_the_identities_of_a_printed_proof_hold(claim):
    result = verify(claim)
    check_page(result.proof, result._latex_proof)
    assert cites_only_open_lines(result.proof)


def test_the_reader_notices_a_wrong_identity_and_an_undefined_symbol():
    opening = "The matrix K is symmetric and 2×2, with the entries K11, K12 and so on."
    assert [holds for _, holds in Reader().identities([opening, "(1) By expansion, p1·p2 = p12."])] == [False]
    with pytest.raises(KeyError):
        list(Reader().identities([opening, "(1) By expansion, f1 = p12."]))


def test_a_cancelled_factor_is_shown_not_to_be_zero():
    lines = decided(formula((x * y == x * z) & (x > 1), y == z)).lines
    assert any("x·(y - z)" in line and "x > 0" in line for line in lines), lines


def test_what_is_too_long_to_print_is_placed_in_the_certificate():
    long = sum(unknowns(" ".join(f"x{k}" for k in range(300))), y)
    found = decided(formula(long > 1, long > 0))
    place = int(re.search(r"Write f1 for the long expression at node (\d+) of", "\n".join(found.lines))[1])
    assert nodes.table_of(formula(long > 1, long > 0)).place(long.node) == place


def test_shared_factors_do_not_make_the_page_exponential():
    power = x
    for _ in range(14):
        power = power * power
    found = decided(formula(power > 1, power > 0))
    assert found.verdict == "proved"
    assert sum(map(len, found.lines)) < 20_000
