"""A bound on the degree of an expression in roots, which is what makes a tie provable.

A conjugate of the expression is the same expression with the roots of each polynomial permuted, and with some
branch of each radical. Permutations that leave the expression as it is give nothing new. So the sum of four
roots of a polynomial of degree 9 has at most C(9, 4) conjugates, not 9⁴, and a symmetric function of all nine
is rational, as Vieta's formulas say.

To see which roots can be exchanged, the expression is expanded into a *form*: a polynomial in numbered atoms.
Equal forms are equal as functions of the roots. Unequal ones may be too, which only weakens the bound.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from fractions import Fraction

from exactpma.runtime.budget import poll

Form = dict[tuple[int, ...], Fraction]
Coefficients = tuple[int, ...]

_MOST_TERMS = 500  # a longer product is left unexpanded
_I = 0  # the atom whose square is -1


class Forms:
    """Builds forms, with the two roots in `exchanged` put in each other's place."""

    def __init__(self) -> None:
        self.exchanged: dict[tuple[Coefficients, int], int] = {}
        self.polynomials: set[Coefficients] = set()
        self.branches: dict[Hashable, int] = {}  # of each radical
        self._atoms: dict[Hashable, int] = {"i": _I}

    def atom(self, *key: Hashable) -> Form:
        return {(self._atoms.setdefault(key, len(self._atoms)),): Fraction(1)}

    def constant(self, value: Fraction) -> Form:
        return {(): value} if value else {}

    def root(self, polynomial: Coefficients, index: int) -> Form:
        self.polynomials.add(polynomial)
        return self.atom("root", polynomial, self.exchanged.get((polynomial, index), index))

    def radical(self, a: Form, index: int) -> Form:
        self.branches[key := (frozenset(a.items()), index)] = index
        return self.atom("radical", key)

    def imaginary_unit(self) -> Form:
        self.branches["i"] = 2
        return {(_I,): Fraction(1)}

    def inverse(self, a: Form) -> Form:
        return self.atom("inverse", frozenset(a.items()))

    def sum(self, *weighted: tuple[Fraction | int, Form]) -> Form:
        total: Form = defaultdict(Fraction)
        for weight, form in weighted:
            for monomial, coefficient in form.items():
                total[monomial] += weight * coefficient
        return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}

    def product(self, a: Form, b: Form) -> Form:
        poll()
        if len(a) * len(b) > _MOST_TERMS or any(len(monomial) > _MOST_TERMS for monomial in (*a, *b)):
            a, b = (self.atom("bracket", frozenset(form.items())) for form in (a, b))
        terms = []
        for left, x in a.items():
            for right, y in b.items():
                monomial = tuple(sorted(left + right))
                terms.append((-x, {monomial[2:]: y}) if monomial[:2] == (_I, _I) else (x, {monomial: y}))
        return self.sum(*terms)


def degree_bound(expand: Callable[[Forms], Form]) -> int:
    """At least the degree over the rationals of the number whose form `expand` builds."""
    forms = Forms()
    form = expand(forms)
    if not any(form):  # no monomial holds an atom
        return 1
    bound = math.prod(forms.branches.values())

    def can_exchange(polynomial: Coefficients, i: int, j: int) -> bool:
        forms.exchanged = {(polynomial, i): j, (polynomial, j): i}
        return expand(forms) == form

    for polynomial in list(forms.polynomials):
        # Each root of a class can be exchanged with its first, and those exchanges generate all others.
        degree, class_sizes = len(polynomial) - 1, dict[int, int]()
        for index in range(degree):
            first = next((i for i in class_sizes if can_exchange(polynomial, i, index)), index)
            class_sizes[first] = class_sizes.get(first, 0) + 1
        bound *= math.factorial(degree) // math.prod(map(math.factorial, class_sizes.values()))
    return bound
