"""The way in and out for every kind of exact number: conversion, roots and text."""

import numbers
import operator
import re
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from exactpma.numbers.algebraic import Algebraic, Surd, rational_sqrt, real_root
from exactpma.numbers.complexes import IMAGINARY_UNIT, ComplexNumber, complex_number
from exactpma.numbers.grammar import is_symbol_name, parse
from exactpma.numbers.polynomials import Expression, symbol
from exactpma.numbers.rationals import format_rational, parse_rational, to_fraction
from exactpma.runtime.arguments import NumberLike, Scalar, whole
from exactpma.runtime.errors import InputError, quoted

Number: TypeAlias = Fraction | Surd
"""An exact number. Any other exact kind, such as a complex number, computes where these two do."""

_PLAIN = re.compile(r"-?[0-9.]++(?:[eE][+-]?[0-9]++)?(?:/[0-9]++)?")  # most text, which needs no grammar


def root(value: NumberLike, index: int) -> Scalar:
    """An exact real root. It adds, multiplies, divides, takes powers and compares with no rounding.

    Parameters
    ----------
    value
        A rational, or a number made with `sqrt` or `root`. It may be negative if the index is odd.
    index
        2 for the square root, 3 for the cube root, and so on.

    Returns
    -------
    A Fraction whenever the value is rational.

    Raises
    ------
    InputError
        For an even root of a negative number.

    Examples
    --------
    >>> root(2, 3) + root(16, 3) == root(54, 3)
    True
    >>> root("-8/27", 3), root(2, 3) * sqrt(2)
    (Fraction(-2, 3), root(32, 6))
    """
    index = whole("the index of a root", index, 1)
    if not hasattr(type(value), "_root_"):
        value = to_number(value)
    hook = getattr(type(value), "_root_", real_root)
    return hook(value, index)


def sqrt(value: NumberLike) -> Number:
    """An exact square root.

    Parameters
    ----------
    value
        A real number that is not negative, or a complex one with rational parts.

    Returns
    -------
    A Fraction whenever the value is rational.

    Raises
    ------
    InputError
        For a negative number, whose root is written `"i*sqrt(2)"`.

    Examples
    --------
    >>> sqrt(8) - sqrt(2), sqrt("9/4")
    (sqrt(2), Fraction(3, 2))
    """
    if type(value) is Fraction and value >= 0:
        return rational_sqrt(value)
    result: Number = root(value, 2)
    return result


def is_exact(value: object) -> bool:
    """Whether this can be an entry of a matrix as it stands, which a Python integer cannot."""
    if type(value) is Fraction or isinstance(value, (Algebraic, ComplexNumber, Expression)):
        return True
    return hasattr(getattr(type(value), "domain", None), "det")  # it brings a domain: see linalg/domains.py


def sign(value: Number | int) -> int:
    return value.compare(0) if isinstance(value, Algebraic) else (value > 0) - (value < 0)


def format_number(value: Number | int) -> str:
    """`3`, `-2/7` or `-sqrt(2/3)`: the spelling that `to_number` reads back."""
    if isinstance(value, Fraction | int):
        return format_rational(value)
    return format_number(to_entry(value)) if hasattr(value, "is_Atom") else str(value)  # SymPy's, or ours


def to_number(value: Any) -> Number:
    """The exact value of a real or complex scalar, given as such, as text or from SymPy.

    >>> to_number("(1 + Sqrt[5])/2"), to_number(0.1 + 2j)
    (1/2+sqrt(5/4), 1/10+2*i)
    """
    if hasattr(getattr(type(value), "domain", None), "characteristic"):
        raise InputError(f"{quoted(value)} is in {value.domain.name}, which has no order; give a number")
    number: Number = _convert(value, symbols=False)
    return number


def to_entry(value: Any) -> Any:
    """The same, where symbols are allowed too.

    >>> to_entry("t^2/2 - 2")
    (t+2)*(t-2)/2
    """
    return _convert(value, symbols=True)


def _convert(value: Any, symbols: bool) -> Any:
    if isinstance(value, str):
        return parse_rational(value) if _PLAIN.fullmatch(value) else parse(value, symbols)
    if is_exact(value):
        if isinstance(value, Expression) and not symbols:
            raise InputError(f"{quoted(value)} holds a symbol; give a number")
        return value
    if isinstance(value, int | float):
        return to_fraction(value)
    if hasattr(value, "free_symbols") and hasattr(value, "is_Atom"):
        return _from_sympy(value, symbols)
    if isinstance(value, numbers.Complex) and value.imag:
        return complex_number(to_fraction(value.real), to_fraction(value.imag))
    return to_fraction(value)


def _from_sympy(value: Any, symbols: bool) -> Any:
    if value.is_Symbol:
        if not symbols:
            raise InputError(f"{quoted(value)} is a symbol; give a number")
        if not is_symbol_name(value.name):
            raise InputError(f"a symbol named {quoted(value.name)} would be misread; rename it")
        return symbol(value.name, value)
    if value.is_Add or value.is_Mul or value.is_Pow:
        parts = [_from_sympy(part, symbols) for part in value.args]
        with suppress(TypeError):  # such as a symbol times a root
            if not value.is_Pow:
                return reduce(operator.add if value.is_Add else operator.mul, parts)
            base, exponent = parts
            if isinstance(exponent, Fraction) and exponent.denominator <= 2:
                base = base if exponent.denominator == 1 else root(base, 2)
                if isinstance(base, Surd) or not isinstance(base, Algebraic):
                    return base**exponent.numerator
        raise InputError(
            f"{quoted(value)} is not exact here; use square roots of rationals, or symbols with rationals"
        )
    return IMAGINARY_UNIT if value.is_Atom and str(value) == "I" and value.is_number else to_fraction(value)
