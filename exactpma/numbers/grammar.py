"""The one grammar for numbers and expressions. Text is parsed, never run.

    sum      = product {("+" | "-") product}
    product  = factor {("*" | "/" | "//") factor | factor}
    factor   = ("+" | "-") factor | power
    power    = atom [("^" | "**") factor]
    atom     = number | i | symbol | group | sqrt atom | \\frac group group | Rational(a, b) | Complex(a, b)

A product needs no `*` after a number (`2i`, `2 Sqrt[2]`, `3t`) or beside a bracket. Where readers would
disagree, as on `1/2i`, `1 2` or `2024-01-02`, the text is refused.
"""

import operator
import re
from fractions import Fraction
from typing import Any, NoReturn

from exactpma.numbers.algebraic import Surd, real_root
from exactpma.numbers.complexes import (
    IMAGINARY_UNIT,
    Complex,
    ComplexNumber,
    ComplexSurd,
    complex_sqrt,
    is_gaussian,
)
from exactpma.numbers.operators import whole_power
from exactpma.numbers.polynomials import Expression, symbol
from exactpma.numbers.rationals import TYPOGRAPHY, parse_rational
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_DIGITS, MAX_EXPONENT

MAX_DEPTH = 50
MAX_TOKENS = 100_000
MAX_TERMS = 256
_MAX_WORK = 1 << 26  # bits, in all the partial results together
_MAX_BITS = 8 * MAX_DIGITS

_GREEK = re.compile(
    r"\\(alpha|beta|gamma|delta|(var)?epsilon|z?eta|theta|kappa|lambda|[mn]u|xi|rho|sigma|tau|(var)?phi|chi"
    r"|psi|omega)(_.*)?"
)
_TOKEN = re.compile(
    r"\s*+(?:(?P<number>(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:(?:[eE]|\*\^)[+-]?[0-9]++)?+)"
    r"|(?P<name>\\?[^\W\d_⁰¹²³⁴-⁹](?:_\{\w++\}|[^\W⁰¹²³⁴-⁹])*+)|(?P<other>\*\*|//|\S))"
)
_COMMAND = re.compile(r"\\(?:left|right|[,;! ])|\\(?:mathrm|text)\{([ij])\}")
_WORDS = re.compile(r"(\\(?:[dt]?frac|sqrt|cdot|times))(?=[0-9])")
_SHORT_FRACTION = re.compile(r"(frac) ?([0-9]) ?([0-9])")
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹·⋅×", "-0123456789***")
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_UNITS = frozenset(["i", "j", "I", "J", "im", "ⅈ"])
_NOT_SYMBOLS = re.compile(  # constants, and the words of other programs for what is no number
    "e|pi|π|nan?|nat|null|none|nothing|missing|inf|infty|(complex)?infinity|z?oo|true|false|indeterminate"
)
_OTHER_MEANINGS = re.compile(
    r"^[+-]?[0-9.]++([-+][0-9.]++)++$|^[0-9]++/[0-9]++/[0-9]++$"  # a date, a range or Fortran's 1.5-100
    r"|(^|[0-9])\([0-9.]++\)$"  # an accountant's minus, an uncertainty or a recurring decimal
    r"|(?<![\w^])[0-9]++ *+\\[dt]?frac"  # a mixed number
    r"|^[+-]?[0-9]*+\.[0-9]*+[dDfFqQ][+-]?[0-9]++$"  # an exponent of Fortran or Julia
)
_NUMBER_MEND = "write it like 3, -0.25, 1e-3, 2/7, 1+2*sqrt(5) or 1/2+3*i"


def parse(text: str, symbols: bool) -> Any:
    """The text's exact value: a real or complex number or, where `symbols` are allowed, an Expression."""
    parser = _Parser(text, symbols)
    if _OTHER_MEANINGS.search(text.strip().translate(TYPOGRAPHY)):
        parser.refuse()
    try:
        value = parser.sum()
    except ZeroDivisionError:
        raise InputError(f"{quoted(text)} divides by zero; correct the denominator") from None
    if parser.next:
        parser.refuse()
    return value


def is_symbol_name(name: str) -> bool:
    return name.isidentifier() and name not in _UNITS and not _NOT_SYMBOLS.fullmatch(name.lower())


class _Parser:
    """Recursive descent, with a method for each rule. It computes as it reads, and counts its work."""

    def __init__(self, text: str, symbols: bool) -> None:
        self.text, self.symbols, self.position, self.depth, self.work = text, symbols, 0, 0, 0
        spelled = _SHORT_FRACTION.sub(r"\1{\2}{\3}", _WORDS.sub(r"\1 ", _COMMAND.sub(r" \1", text)))
        spelled = _SUPERSCRIPTS.sub(r"^(\g<0>)", spelled).translate(TYPOGRAPHY).translate(_PLAIN).rstrip()
        self.tokens: list[tuple[str, str, bool]] = []  # each with whether a space comes before it
        for match in _TOKEN.finditer(spelled):
            kind = match.lastgroup or ""
            token = "*" if match[kind] in (r"\cdot", r"\times") else match[kind]
            self.tokens.append(("other" if token == "*" else kind, token, match.start(kind) > match.start()))
            if len(self.tokens) > MAX_TOKENS:
                self.limit(f"{MAX_TOKENS:,} parts")
        self.tokens.append(("end", "", False))

    @property
    def next(self) -> str:
        return self.tokens[self.position][1]

    def take(self, *wanted: str) -> str | None:
        if self.next not in wanted:
            return None
        self.position += 1
        return self.tokens[self.position - 1][1]

    def refuse(self, mend: str = _NUMBER_MEND) -> NoReturn:
        raise InputError(f"{quoted(self.text)} is not a finite number; {mend}")

    def limit(self, what: str) -> NoReturn:
        raise LimitError(f"{quoted(self.text)} is past the limit of {what}; simplify it")

    def combine(self, operation: str, a: Any, b: Any) -> Any:
        """One step of arithmetic, refused if short text would make it take long."""
        if isinstance(a, Expression) != isinstance(b, Expression) and Fraction not in (type(a), type(b)):
            raise InputError(
                f"{quoted(self.text)} mixes symbols with roots or i; beside symbols, use rationals"
            )
        if operation == "/" and _size(b)[0] > (4 if isinstance(b, ComplexSurd) else 8):
            self.limit("8 real roots, or 4 complex ones, in a divisor")
        if operation in "*/" and _size(a)[0] * _size(b)[0] > 4 * MAX_TERMS:
            self.limit(f"{MAX_TERMS} terms")
        value = _OPERATIONS[operation](a, b)
        terms, bits = _size(value)
        length = len(value.top) + len(value.bottom) if isinstance(value, Expression) else terms
        self.work += length * (bits + 64)
        if self.work > _MAX_WORK:
            self.limit("the arithmetic that one entry may take")
        if terms > MAX_TERMS or bits > _MAX_BITS:
            self.limit(f"{MAX_TERMS} terms" if terms > MAX_TERMS else f"{MAX_DIGITS:,} digits")
        return value

    def sum(self) -> Any:
        value = self.product()
        while operation := self.take("+", "-"):
            value = self.combine(operation, value, self.product())
        return value

    def product(self) -> Any:
        value, divided = self.factor(), False
        while True:
            kind, token, spaced = self.tokens[self.position]
            if self.take("*", "/", "//"):
                value, divided = self.combine(token[0], value, self.factor()), token != "*"
            elif kind == "name" or token in ("(", "{", "√"):
                before_kind, before, _ = self.tokens[self.position - 1]
                if divided and not spaced and token.lower() not in ("sqrt", "√"):
                    self.refuse("put * or brackets after a quotient, as in (1/2)*i or 1/(2*i)")
                if before_kind == "name" and token == "(" and not spaced and before not in _UNITS:
                    self.refuse(f"{quoted(before)} is no known function; for a product write {before}*(...)")
                value = self.combine("*", value, self.factor())
            else:
                return value

    def factor(self) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.limit(f"{MAX_DEPTH} nested brackets")
        if sign := self.take("+", "-"):
            if self.next in ("+", "-"):
                self.refuse()
            value = self.factor() if sign == "+" else -self.factor()
        else:
            value = self.atom()
            if self.take("^", "**"):
                value = self.power(value, self.factor())
        self.depth -= 1
        return value

    def power(self, base: Any, exponent: Any) -> Any:
        if not isinstance(exponent, Fraction) or exponent.denominator > 2:
            self.refuse("an exponent must be a whole number, or half of one")
        if abs(exponent) > MAX_EXPONENT:
            self.limit(f"±{MAX_EXPONENT:,} for an exponent")
        if exponent.denominator == 2:
            base = self.sqrt(base)
        value = whole_power(base, abs(exponent.numerator), lambda a, b: self.combine("*", a, b))
        return value if exponent >= 0 else self.combine("/", Fraction(1), value)

    def sqrt(self, square: Any) -> Any:
        if isinstance(square, ComplexNumber) and is_gaussian(square):
            return complex_sqrt(square)
        if isinstance(square, Fraction | Surd):
            if square < 0:
                raise InputError(
                    f"{quoted(self.text)} is not real; write -sqrt(2), or i*sqrt(2) if i is meant"
                )
            if isinstance(value := real_root(square, 2), Fraction | Surd):
                return value
        raise InputError(
            f"{quoted(self.text)} is not an exact number here; only a rational may be under a root"
        )

    def group(self, count: int = 1) -> list[Any]:
        opening = self.take(*_CLOSING) or self.refuse()
        values = [self.sum()]
        while len(values) < count and self.take(","):
            values.append(self.sum())
        if len(values) < count or not self.take(_CLOSING[opening]):
            self.refuse()
        return values

    def atom(self) -> Any:
        kind, token, _ = self.tokens[self.position]
        if token in ("(", "{"):
            return self.group()[0]
        if kind not in ("number", "name") and token != "√":
            self.refuse()
        self.position += 1
        word = token.lower().removeprefix("\\")
        if kind == "number":
            return parse_rational(token.replace("*^", "e"))
        if word in ("sqrt", "√"):
            if token == r"\sqrt" and self.next == "[":
                self.refuse("only square roots are read")
            if self.next in _CLOSING:
                return self.sqrt(self.group()[0])
            return self.sqrt(self.atom() if self.tokens[self.position][0] == "number" else self.refuse())
        if token in (r"\frac", r"\dfrac", r"\tfrac"):
            return self.combine("/", self.group()[0], self.group()[0])
        if word in ("rational", "fraction") and self.next in _CLOSING:
            return self.combine("/", *self.group(2))
        if word == "complex" and self.next in _CLOSING:
            real, imag = self.group(2)
            return self.combine("+", real, self.combine("*", imag, IMAGINARY_UNIT))
        if token in _UNITS:
            return IMAGINARY_UNIT
        name = token.replace("{", "").replace("}", "")
        name = name[1:] if _GREEK.fullmatch(name) else name
        if not self.symbols or not is_symbol_name(name):
            self.refuse()
        return symbol(name)


def _size(value: Any) -> tuple[int, int]:
    """How many roots a value adds up, and the bits of its longest number."""
    if isinstance(value, Fraction):
        return 1, value.numerator.bit_length() + value.denominator.bit_length()
    if isinstance(value, Expression):
        coefficients = (*value.top.coeffs(), *value.bottom.coeffs())
        return 1, max(int(x.height_bits()) for x in coefficients)
    if isinstance(value, Complex):
        parts = [value.real, value.imag]
    else:
        parts = [z for _, z in value.terms] if isinstance(value, ComplexSurd) else value.squares
    terms, bits = zip(*map(_size, parts), strict=True)
    return max(terms) if isinstance(value, Complex) else len(parts), max(bits)
