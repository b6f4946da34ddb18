"""Sums of roots, term by term. Two terms are alike when their ratio holds no root.

Real roots of rationals whose ratios are irrational are linearly independent over the rationals, and so are
such square roots of Gaussian rationals. A sum is therefore zero only when like terms cancel. Like terms are
found by testing for perfect powers, so no integer is ever factored.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from flint import fmpq, fmpq_mat, fmpz

from exactpma.numbers.rationals import flint_matrix, from_flint
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import LimitError

MAX_BITS = 1 << 22
_SMALL_DEGREE = 30
_PRIMES = (3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59)

_AnyTerm = TypeVar("_AnyTerm")
Term = tuple[int, Fraction]
"""(k, r) is the k-th root of |r| with the sign of r, for the least such k."""


def collect_like_terms(
    unlike: Iterable[_AnyTerm],
    added: Iterable[_AnyTerm],
    ratio: Callable[[_AnyTerm, _AnyTerm], Any],
    scaled: Callable[[_AnyTerm, Any], _AnyTerm],
    group_of: Callable[[_AnyTerm], Hashable] = lambda term: 0,
    most_terms: float = math.inf,
) -> list[_AnyTerm]:
    """Add terms to others that are known to be unlike one another.

    `ratio` gives the quotient of two like terms, and None for unlike ones. `scaled` multiplies a term by such
    a number. Only terms with the same `group_of` are tried against one another.
    """
    groups: dict[Hashable, list[_AnyTerm]] = {}
    for term in unlike:
        groups.setdefault(group_of(term), []).append(term)
    for term in added:
        group = groups.setdefault(group_of(term), [])
        if len(group) > 8:  # a long search must notice its deadline
            poll()
        for index, other in enumerate(group):
            if (factor := ratio(term, other)) is not None:
                group[index : index + 1] = [] if factor == -1 else [scaled(other, 1 + factor)]
                break
        else:
            group.append(term)
        if len(group) > most_terms:
            raise LimitError(f"a sum has more than the limit of {most_terms:,} roots; take fewer items")
    return [term for group in groups.values() for term in group]


# Real roots of any index


def exact_root(r: Fraction, k: int) -> Fraction | None:
    """The k-th root of |r| with the sign of r, if it is rational."""
    top, bottom = fmpz(abs(r.numerator)), fmpz(r.denominator)
    if k == 2 and not (top.is_square() and bottom.is_square()):  # the commonest case has a quick test
        return None
    a, b = top.root(k), bottom.root(k)
    if a**k != top or b**k != bottom:
        return None
    return from_flint(fmpq(a if r.numerator > 0 else -a, b))


def least_index(k: int, r: Fraction) -> Term:
    for prime, _ in fmpz(k).factor():
        while k % prime == 0 and (smaller := exact_root(r, int(prime))) is not None:
            k, r = k // int(prime), smaller
    return k, r


def _raised(r: Fraction, k: int) -> Fraction:
    """|r|^k with the sign of r."""
    if k * max(r.numerator.bit_length(), r.denominator.bit_length()) > MAX_BITS:
        raise LimitError(f"a number under a root has grown past the limit of {MAX_BITS:,} bits")
    return abs(r) ** k if r > 0 else -(abs(r) ** k)


def term_product(a: Term, b: Term) -> Term:
    index = math.lcm(a[0], b[0])
    return least_index(index, _raised(a[1], index // a[0]) * _raised(b[1], index // b[0]))


def term_ratio(a: Term, b: Term) -> Fraction | None:
    return exact_root(a[1] / b[1], a[0]) if a[0] == b[0] else None


def scaled_term(term: Term, factor: Fraction) -> Term:
    k, r = term
    return k, r * _raised(factor, k)


def inverse_in_small_field(terms: tuple[Term, ...]) -> list[Term] | None:
    """The products of the terms span a field, where the sum acts as a matrix. None if the field is large."""
    basis: list[Term] = [(1, Fraction(1))]
    entries: dict[tuple[int, int], Fraction] = {}
    for column, element in enumerate(basis):  # which grows on the way
        for product in (term_product(element, term) for term in terms):
            for row, other in enumerate(basis):
                if ratio := term_ratio(product, other):
                    entries[row, column] = ratio
                    break
            else:
                entries[len(basis), column] = Fraction(1)
                basis.append(product)
        if len(basis) > _SMALL_DEGREE:
            return None
    indices = range(len(basis))
    matrix = flint_matrix([entries.get((i, j), 0) for j in indices] for i in indices)
    solution = map(from_flint, matrix.solve(fmpq_mat([[int(i == 0)] for i in indices])).entries())
    return [scaled_term(term, x) for term, x in zip(basis, solution, strict=True) if x]


# Square roots: positive integers up to square factors


def radicand(square: Fraction) -> int:
    """An integer whose root is a rational multiple of that of |square|."""
    return abs(square.numerator) * square.denominator


def fingerprint(value: int) -> int:
    """A hash that square factors do not change: quadratic characters of the parts prime to small primes."""
    key = 0
    for prime in _PRIMES:
        unit = value
        while not unit % prime:
            unit //= prime
        key = 2 * key + (pow(unit % prime, prime // 2, prime) == 1)
    return key


def independent_radicands(values: Iterable[int]) -> list[int]:
    """Pairwise coprime non-squares, such that each value is a square times a product of some of them.

    No product of them is a square, so their roots can change sign independently of one another.
    """
    classes: dict[int, list[int]] = {}
    for value in set(values):
        alike = classes.setdefault(fingerprint(value), [])
        index = next((k for k, other in enumerate(alike) if fmpz(value * other).is_square()), None)
        if index is None:
            alike.append(value)
        else:
            alike[index] = math.gcd(alike[index], value)  # in the same class, with fewer square factors
    roots = [value for alike in classes.values() for value in alike if not fmpz(value).is_square()]
    return sorted(factor for factor in coprime_base(roots) if not fmpz(factor).is_square())


def coprime_base(values: Iterable[int]) -> list[int]:
    """Pairwise coprime integers, of whose powers each value is a product."""
    return list(coprime_powers(dict.fromkeys(values, 1)))


def coprime_powers(exponents: Mapping[int, int]) -> dict[int, int]:
    """The product Π base^exponent, rewritten with pairwise coprime bases. It is 1 just when none is left."""
    coprime: dict[int, int] = {}
    pending = list(exponents.items())
    while pending:
        base, exponent = pending.pop()
        if base <= 1 or not exponent:
            continue
        for other in coprime:
            if (common := math.gcd(base, other)) > 1:
                other_exponent = coprime.pop(other)
                (rest, power), (other_rest, other_power) = _without(base, common), _without(other, common)
                pending += [(rest, exponent), (other_rest, other_exponent)]
                pending.append((common, exponent * power + other_exponent * other_power))
                break
        else:
            coprime[base] = exponent
    return coprime


def _without(value: int, factor: int) -> tuple[int, int]:
    """The value with every power of the factor divided out, and the exponent of that power."""
    if value % factor:
        return value, 0
    rest, pairs = _without(value // factor, factor * factor)
    return (rest, 2 * pairs + 1) if rest % factor else (rest // factor, 2 * pairs + 2)


def divides_oddly(factor: int, value: int) -> bool:
    """Whether `factor`, one of the independent radicands, is needed to make up the class of `value`."""
    part = 1
    while (common := math.gcd(value, factor)) > 1:
        value //= common
        part *= common
    return part > 1 and not fmpz(part).is_square()
