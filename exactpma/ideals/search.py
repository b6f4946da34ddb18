"""Find the relations of one degree modulo primes, lift them to the rationals, and prove them.

A true relation vanishes at every point modulo every prime. So the null space found at some points is at least
as large as the true one. When every vector of its basis lifts to a relation that is then proved, the two have
the same dimension, and the basis is complete. The random points affect only the time.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import count, product
from random import Random
from typing import TYPE_CHECKING, Any

from flint import fmpz, nmod_mat

from exactpma.ideals.components import KINDS, Component, components
from exactpma.ideals.monomials import by_multidegree, relabelled_masks, require_few
from exactpma.ideals.relation import Relation
from exactpma.runtime.arguments import whole
from exactpma.runtime.budget import Deadline, poll
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.progress import track

if TYPE_CHECKING:
    from exactpma.ideals.monomials import Monomials

MAX_ITEMS, MAX_SIGNED_ITEMS, MAX_DEGREE = 9, 6, 40  # an item is one digit of a name
PRIMES_BELOW = 1 << 31  # the product of two residues fits in a word
_SPARE_POINTS = 2

Vector = dict[int, int]  # the non-zero coefficients, by the place of the monomial


def relations(n: int, kind: str, degree: int, *, timeout: float | None = None) -> list[Relation]:
    """A basis of the homogeneous polynomials of a degree that vanish on the minors of a kind of matrix.

    Each is proved by expansion, and the basis is proved complete. It includes multiples of lower relations.

    Parameters
    ----------
    n, kind
        The matrices are n×n, and `signed`, `symmetric`, `skew`, `hermitian` or `general`, with any entries.
    degree
        The number of minors in each term. The empty minor `p0`, which is 1, pads a term to that number.
    timeout
        Seconds, after which TimeoutError is raised.

    Returns
    -------
    list of Relation
        In order of multidegree; empty when there is none.

    Examples
    --------
    >>> relations(3, "symmetric", 3)
    []
    >>> (hyperdeterminant,) = relations(3, "symmetric", 4)
    >>> len(hyperdeterminant.terms), hyperdeterminant([[1, 2, 3], [2, 4, 5], [3, 5, 6]])
    (12, Fraction(0, 1))
    """
    n, degree = _checked(n, kind, degree)
    with Deadline(timeout).polled():
        family, blocks, found = list(components(n, kind)), by_multidegree(n, degree), {}
        with track("relations", sum(map(len, blocks.values())), "monomials") as advance:
            for multidegree, monomials in blocks.items():
                found[multidegree] = _relations_among(monomials, family)
                advance(len(monomials))
        return list(_relabelled(n, degree, found))


def _checked(n: int, kind: str, degree: int) -> tuple[int, int]:
    n, degree = whole("n", n, 1), whole("the degree", degree, 1)
    if kind not in KINDS:
        raise InputError(f"there is no kind {quoted(kind)}; choose from {', '.join(KINDS)}")
    if n > (most := MAX_SIGNED_ITEMS if kind == "signed" else MAX_ITEMS):
        raise LimitError(f"n is {quoted(n)}, past the limit of {most} for {kind} relations; give a smaller n")
    if degree > MAX_DEGREE:
        raise LimitError(f"the degree is {quoted(degree)}, past the limit of {MAX_DEGREE}; give a lower one")
    require_few(n, degree)
    return n, degree


def _relabelled(
    n: int, degree: int, found: dict[tuple[int, ...], list[dict[Any, int]]]
) -> Iterator[Relation]:
    for multidegree in product(range(degree, -1, -1), repeat=n):
        order = sorted(range(n), key=lambda item: -multidegree[item])
        if basis := found[tuple(multidegree[item] for item in order)]:
            images = relabelled_masks(order)
            for terms in basis:
                poll()
                yield Relation._of_masks(
                    n, {tuple(images[m] for m in masks): c for masks, c in terms.items()}
                )


def _relations_among(block: "Monomials", family: Sequence[Component]) -> list[dict[Any, int]]:
    """A proved basis of the relations among the monomials of one multidegree."""
    import numpy as np

    # The odd minors of a skew matrix vanish, and each multiple of one is a relation by itself.
    vanishing: Any = np.zeros(len(block), bool)
    if not family[0].diagonal:
        vanishing = (np.bitwise_count(block) & 1).any(axis=1)
    alone: list[dict[Any, int]] = [{tuple(masks): 1} for masks in block[vanishing].tolist()]
    block = block[~vanishing]
    monomials = list(map(tuple, block.tolist()))
    basis = next(
        lifted
        for lifted in _candidates(block, family)
        if not lifted or all(component.satisfies(monomials, lifted) for component in family)
    )
    return alone + [{monomials[place]: c for place, c in vector.items()} for vector in basis]


def _candidates(block: "Monomials", family: Sequence[Component]) -> Iterator[list[Vector]]:
    """Ever better guesses at the reduced basis, each with at least as many vectors as the true one."""
    modulus, residues, best = 1, list[Vector](), None
    for prime in map(_prime, count()):
        rows = _null_space(block, family, prime)
        shape = len(rows), [min(row) for row in rows]
        if shape != best:  # one of the two draws was unlucky, so start afresh
            modulus, residues, best = 1, [{} for _ in rows], shape
        step = modulus * pow(modulus, -1, prime)
        modulus *= prime
        residues = [
            {k: (old.get(k, 0) + (new.get(k, 0) - old.get(k, 0)) * step) % modulus for k in old | new}
            for old, new in zip(residues, rows, strict=True)
        ]
        lifted = [_lifted(vector, modulus) for vector in residues]
        if all(lifted):
            yield lifted


def _null_space(block: "Monomials", family: Sequence[Component], prime: int) -> list[Vector]:
    """In reduced echelon form: what vanishes at enough random points of each component."""
    basis, size, random = None, len(block), Random(prime)
    for component in family:
        poll()
        if not size:
            break
        minors = component.sampled(size + _SPARE_POINTS, prime, random)
        values = minors[block[:, 0]]
        for masks in block.T[1:]:
            values = values * minors[masks] % prime
        matrix = nmod_mat(values.shape[1], len(block), values.T.ravel().tolist(), prime)
        spanning, size = (matrix if basis is None else matrix * basis).nullspace()
        rows = spanning.nrows()
        kept = nmod_mat(rows, size, [spanning[i, j] for i in range(rows) for j in range(size)], prime)
        basis = kept if basis is None else basis * kept
    if basis is None or not size:
        return []
    return [{k: int(x) for k, x in enumerate(row) if x} for row in basis.transpose().rref()[0].tolist()]


@cache
def _prime(number: int) -> int:
    start = _prime(number - 1) if number else PRIMES_BELOW
    return next(odd for odd in range((start - 2) | 1, 2, -2) if fmpz(odd).is_prime())


def _lifted(residues: Vector, modulus: int) -> Vector:
    """The whole multiple of the small fractions with these residues; empty when one has no such fraction."""
    bound, fractions = math.isqrt(modulus // 2), {}
    for place, residue in residues.items():
        (above, top), (before, bottom) = (modulus, residue), (0, 1)
        while top > bound:  # Euclid's algorithm keeps top = bottom · residue
            above, top, before, bottom = top, above % top, bottom, before - above // top * bottom
        if abs(bottom) > bound or not top:
            return {}
        fractions[place] = Fraction(top, bottom)
    scale = math.lcm(*(value.denominator for value in fractions.values()))
    return {place: int(value * scale) for place, value in fractions.items()}
