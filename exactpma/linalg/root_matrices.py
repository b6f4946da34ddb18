"""Principal minors of matrices whose entries are sums of square roots.

A diagonal similarity, which keeps every principal minor, first makes the entries on a spanning forest
rational. That often leaves no root at all, and usually one for each block.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import or_

from flint import fmpz, fmpz_mat, nmod_mat

from exactpma.linalg.determinants import integer_minor
from exactpma.linalg.gf2 import dot
from exactpma.linalg.subsets import bits
from exactpma.numbers.algebraic import Surd, from_unlike_roots, rational_sqrt, signed_squares
from exactpma.numbers.conversion import Number
from exactpma.numbers.root_terms import divides_oddly, independent_radicands, radicand
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import LimitError

MAX_CONJUGATED_ROOTS = 10
MAX_PRODUCTS = 5_000_000

Rows = Sequence[Sequence[Number]]
_Element = dict[int, int]
"""Integer coefficients of products of independent roots; a product is the bit mask of its factors."""


def squared_scales(rows: Rows) -> dict[int, int]:
    """D², for a positive diagonal D that makes a spanning forest of the entries of D·M·D⁻¹ rational."""
    n = len(rows)
    classes: dict[int, int] = {}
    for root in range(n):
        if root in classes:
            continue
        classes[root] = 1
        for i in (queue := [root]):
            for j in range(n):
                entry = j not in classes and (rows[i][j] or rows[j][i])
                if entry and len(signed_squares(entry)) == 1:
                    step = radicand(entry.squares[0]) if isinstance(entry, Surd) else 1
                    classes[j] = classes[i] * step // math.gcd(classes[i], step) ** 2
                    queue.append(j)
    return classes


def with_fewer_roots(rows: Rows) -> list[list[Number]]:
    """D·M·D⁻¹, for the D of `squared_scales`."""
    classes = squared_scales(rows)
    return [
        [
            entry * rational_sqrt(Fraction(classes[i], classes[j]))
            if entry and classes[i] != classes[j]
            else entry
            for j, entry in enumerate(row)
        ]
        for i, row in enumerate(rows)
    ]


class RootMatrix:
    """A matrix prepared for many principal minors. `determinant` is the plain reference.

    >>> from exactpma import sqrt
    >>> RootMatrix([[Fraction(1), sqrt(2)], [sqrt(3), Fraction(1)]]).minor([0, 1])
    1-sqrt(6)
    """

    def __init__(self, rows: Rows) -> None:
        similar = with_fewer_roots(rows)
        roots = (entry for row in similar for entry in row if isinstance(entry, Surd))
        self._factors = independent_radicands(radicand(s) for entry in roots for s in entry.squares)
        self._radicands: dict[int, int] = {}
        self._scales: list[int] = []
        self._rows: list[list[_Element]] = []
        for row in similar:
            cells = [self._coordinates(entry) if entry else {} for entry in row]
            scale = math.lcm(*(part.denominator for cell in cells for part in cell.values()))
            self._scales.append(scale)
            self._rows.append(
                [{mask: x.numerator * (scale // x.denominator) for mask, x in cell.items()} for cell in cells]
            )

    def minor(self, subset: Sequence[int]) -> Number:
        rows = [[self._rows[i][j] for j in subset] for i in subset]
        masks = sorted({mask for row in rows for cell in row for mask in cell})
        used = reduce(or_, masks, 0)
        if not used:
            element = {0: integer_minor([[cell.get(0, 0) for cell in row] for row in rows], range(len(rows)))}
        elif used.bit_count() <= min(len(rows) - 3, MAX_CONJUGATED_ROOTS):
            element = self._by_conjugates(rows, masks, used)
        else:
            element = self._by_expansion(rows)
        scale = math.prod(self._scales[i] for i in subset)
        if not any(mask and x for mask, x in element.items()):
            return Fraction(element.get(0, 0), scale)
        return from_unlike_roots(
            [Fraction(x * abs(x) * self._radicand(mask), scale**2) for mask, x in element.items() if x]
        )

    def _radicand(self, mask: int) -> int:
        if mask not in self._radicands:
            self._radicands[mask] = math.prod(self._factors[k] for k in bits(mask))
        return self._radicands[mask]

    def _coordinates(self, entry: Number) -> dict[int, Fraction]:
        if not isinstance(entry, Surd):
            return {0: entry}
        coordinates = {}
        for square in entry.squares:
            value = radicand(square)
            mask = sum(1 << k for k, factor in enumerate(self._factors) if divides_oddly(factor, value))
            size = Fraction(
                math.isqrt(value * self._radicand(mask)), square.denominator * self._radicand(mask)
            )
            coordinates[mask] = size if square > 0 else -size
        return coordinates

    def _by_expansion(self, rows: list[list[_Element]]) -> _Element:
        """Laplace's expansion row by row, keeping one minor for each set of columns. It never divides."""
        minors: dict[int, _Element] = {0: {0: 1}}
        products = 0
        for done, row in enumerate(rows, 1):
            cells = [(j, cell) for j, cell in enumerate(row) if cell]
            # A column that no later row can fill must be taken by now.
            due = sum(1 << j for j in range(len(rows)) if not any(later[j] for later in rows[done:]))
            larger: dict[int, _Element] = {}
            for columns, minor in minors.items():
                poll()
                for j, cell in cells:
                    if columns >> j & 1 or due & ~(columns | 1 << j):
                        continue
                    total = larger.setdefault(columns | 1 << j, {})
                    sign = -1 if (columns >> j).bit_count() % 2 else 1
                    for a, x in cell.items():
                        for b, y in minor.items():
                            total[a ^ b] = total.get(a ^ b, 0) + sign * x * y * self._radicand(a & b)
                    products += len(cell) * len(minor) + 1
                if products > MAX_PRODUCTS:
                    raise LimitError(
                        f"a minor of order {len(rows)} has too many independent square roots to expand; "
                        "take fewer items, or round the entries to rationals"
                    )
            minors = {key: {mask: x for mask, x in minor.items() if x} for key, minor in larger.items()}
        return next(iter(minors.values()), {})

    def _by_conjugates(self, rows: list[list[_Element]], masks: list[int], used: int) -> _Element:
        """Modulo primes in which the roots exist, take the determinant under each choice of their signs.

        A coefficient times its root is a signed mean of those conjugates. Each conjugate is at most the
        product of the rows' 1-norms, so residues modulo more than twice that product fix the coefficient.
        """
        roots = list(bits(used))
        products = [sum(1 << roots[k] for k in bits(choice)) for choice in range(1 << len(roots))]
        layers = [fmpz_mat([[cell.get(mask, 0) for cell in row] for row in rows]) for mask in masks]
        ceilings = {mask: math.isqrt(self._radicand(mask) - 1) + 1 for mask in masks}
        bound = math.prod(sum(abs(x) * ceilings[m] for cell in row for m, x in cell.items()) for row in rows)
        element, modulus = dict.fromkeys(products, 0), 1
        primes = _splitting_primes(tuple(self._factors[k] for k in roots))
        while modulus <= 2 * bound:
            prime, images = next(primes)
            image = dict(zip(products, images, strict=True))
            parts = [nmod_mat(layer, prime) * image[mask] for layer, mask in zip(layers, masks, strict=True)]
            conjugates = []
            for flipped in products:
                first, *rest = (-x if dot(m, flipped) else x for x, m in zip(parts, masks, strict=True))
                conjugates.append(int(sum(rest, first).det()))
            for mask, total in zip(products, _walsh_hadamard(conjugates), strict=True):
                weight = len(products) * image[mask]
                step = (total - element[mask] * weight) * pow(weight * modulus, -1, prime) % prime
                element[mask] += modulus * step
            modulus *= prime
        return {mask: x - modulus if 2 * x > modulus else x for mask, x in element.items()}


def _walsh_hadamard(values: list[int]) -> list[int]:
    for _ in range(len(values).bit_length() - 1):
        pairs = list(zip(values[::2], values[1::2], strict=True))
        values = [a + b for a, b in pairs] + [a - b for a, b in pairs]
    return values


def _splitting_primes(factors: tuple[int, ...]) -> Iterator[tuple[int, list[int]]]:
    prime = 1 << 62 | 1
    while True:
        prime, images = _splitting_prime_below(prime, factors)
        yield prime, images


@lru_cache(maxsize=1024)
def _splitting_prime_below(odd: int, factors: tuple[int, ...]) -> tuple[int, list[int]]:
    """A prime modulo which each factor is a non-zero square, and the images of all products of the roots."""
    prime = fmpz(odd - 2)
    while not (all(fmpz(factor).jacobi(prime) == 1 for factor in factors) and prime.is_prime()):
        prime -= 2
    images = [1]
    for factor in factors:
        root = (factor % prime).sqrtmod(prime)
        images += [int(image * root % prime) for image in images]
    return int(prime), images
