"""The terms of a sum of real roots of rationals. Two are alike when their ratio is rational."""

import math
from collections.abc import Iterable
from fractions import Fraction

from flint import fmpq_mat, fmpz

from exactpma.numbers.rationals import from_flint, to_flint
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import LimitError

MAX_BITS = 1 << 22
_SMALL_DEGREE = 30

Term = tuple[int, Fraction]
"""(k, r) is the k-th root of |r| with the sign of r, for the least such k."""


def _exact_root(r: Fraction, k: int) -> Fraction | None:
    """The k-th root of |r| with the sign of r, if it is rational."""
    top, bottom = fmpz(abs(r.numerator)), fmpz(r.denominator)
    if (a := top.root(k)) ** k == top and (b := bottom.root(k)) ** k == bottom:
        return from_flint(a / to_flint(1 if r > 0 else -1) / b)
    return None


def least(k: int, r: Fraction) -> Term:
    for prime, _ in fmpz(k).factor():
        while k % prime == 0 and (smaller := _exact_root(r, int(prime))) is not None:
            k, r = k // int(prime), smaller
    return k, r


def _raised(r: Fraction, k: int) -> Fraction:
    """|r|^k with the sign of r."""
    if k * max(r.numerator.bit_length(), r.denominator.bit_length()) > MAX_BITS:
        raise LimitError(f"a number under a root has grown past the limit of {MAX_BITS:,} bits")
    return abs(r) ** k if r > 0 else -(abs(r) ** k)


def times(a: Term, b: Term) -> Term:
    index = math.lcm(a[0], b[0])
    return least(index, _raised(a[1], index // a[0]) * _raised(b[1], index // b[0]))


def collected(terms: Iterable[Term], unlike: Iterable[Term] = ()) -> list[Term]:
    """Add terms to others that are known to be unlike one another."""
    kept = list(unlike)
    for k, r in terms:
        poll()
        for place, (index, other) in enumerate(kept):
            if index == k and (ratio := _exact_root(r / other, k)) is not None:
                kept[place : place + 1] = [(k, other * _raised(1 + ratio, k))] if ratio != -1 else []
                break
        else:
            kept.append((k, r))
    return kept


def inverse_in_small_field(terms: tuple[Term, ...]) -> list[Term] | None:
    """The products of the terms span a field, where the sum acts as a matrix. None if the field is large."""
    basis: list[Term] = [(1, Fraction(1))]
    entries: dict[tuple[int, int], Fraction] = {}
    for column, element in enumerate(basis):  # which grows on the way
        for k, r in (times(element, term) for term in terms):
            ratios = (_exact_root(r / other, k) if index == k else None for index, other in basis)
            row, ratio = next(((i, x) for i, x in enumerate(ratios) if x), (len(basis), Fraction(1)))
            basis += [(k, r)] * (row == len(basis))
            entries[row, column] = ratio
        if len(basis) > _SMALL_DEGREE:
            return None
    places = range(len(basis))
    matrix = fmpq_mat([[to_flint(entries.get((i, j), 0)) for j in places] for i in places])
    solution = map(from_flint, matrix.solve(fmpq_mat([[int(i == 0)] for i in places])).entries())
    return [(k, r * _raised(x, k)) for (k, r), x in zip(basis, solution, strict=True) if x]
