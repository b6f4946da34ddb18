"""The polynomial relations that the principal minors of a kind of matrix satisfy.

A monomial in the minors is a row of subsets, as bit masks in increasing order. Its *multidegree* counts, for
each item, the minors that hold it. Scaling the row and the column of an item by t multiplies each such minor
by t². Every kind here is closed under that, so its relations split by multidegree.

Within one multidegree, the relations are found modulo primes, lifted to the rationals, and proved. A true
relation vanishes at every point modulo every prime, so the null space found at some points is at least as
large as the true one. When every vector of its basis lifts to a relation that is then proved, the two have
the same dimension, and the basis is complete. The random points affect only the time.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, count, product
from random import Random
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mpoly, fmpz_mpoly_ctx, nmod_mat
from numpy.typing import NDArray

from exactpma.linalg.expansion import all_principal_minors
from exactpma.linalg.kernel import as_kernel
from exactpma.linalg.subsets import Subset, subset_of
from exactpma.numbers.conversion import Number
from exactpma.runtime.arguments import MatrixLike, one_of, whole
from exactpma.runtime.budget import Deadline, poll
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import sympy
from exactpma.runtime.progress import track

__all__ = ["Relation", "relations"]

KINDS = ("signed", "symmetric", "skew", "hermitian", "general")
MAX_ITEMS, MAX_SIGNED_ITEMS, MAX_DEGREE = 9, 6, 40  # an item is one digit of a name
MAX_MONOMIALS = 5_000_000
MAX_IN_A_MULTIDEGREE = 5_000

Monomials = NDArray[np.uint16]
Vector = dict[int, int]  # the non-zero coefficients, by the number of the monomial
Polynomial = dict[tuple[int, ...], int]  # the non-zero coefficients, by the masks of the monomial


@dataclass(frozen=True)
class Relation:
    """A polynomial in the minors `p1`, `p12`, ..., where `p0`, the empty minor, stands for 1.

    Attributes
    ----------
    n
        The size of the matrices.
    terms
        Each term's whole coefficient, with the subsets whose minors it multiplies. Items count from 0 here,
        and from 1 in the names.

    Examples
    --------
    >>> relation = Relation(2, ((1, ((), (0, 1))), (-1, ((0,), (1,)))))
    >>> print(relation)
    p0*p12 - p1*p2
    >>> relation([[1, 2], [3, 4]])
    Fraction(-6, 1)
    """

    n: int
    terms: tuple[tuple[int, tuple[Subset, ...]], ...]

    @classmethod
    def _of_masks(cls, n: int, terms: Mapping[tuple[int, ...], int]) -> "Relation":
        """With the terms in a fixed order, and the first one positive."""
        keyed = sorted(
            (sorted((mask.bit_count(), subset_of(mask)) for mask in masks), coefficient)
            for masks, coefficient in terms.items()
        )
        sign = 1 if keyed[0][1] > 0 else -1
        return cls(n, tuple((sign * c, tuple(subset for _, subset in factors)) for factors, c in keyed))

    @property
    def multidegree(self) -> tuple[int, ...]:
        """For each item, the number of minors in a term that hold it. All terms agree."""
        return tuple(sum(item in subset for subset in self.terms[0][1]) for item in range(self.n))

    def __call__(self, matrix: MatrixLike) -> Number:
        """The exact value at the minors of a matrix."""
        kernel = as_kernel(matrix)
        if kernel.n != self.n:
            raise InputError(f"the matrix has {kernel.n} items, and the relation {self.n}; give that size")
        value: Any = sum(c * math.prod(map(kernel.minor, subsets)) for c, subsets in self.terms)
        return value  # type: ignore[no-any-return]

    def to_sympy(self) -> "sympy.Expr":
        """The polynomial in the symbols `p0`, `p1`, `p12`, ..."""
        terms = (sympy.Mul(c, *(sympy.Symbol(f"p{_digits(s)}") for s in sets)) for c, sets in self.terms)
        return sympy.Add(*terms)

    def to_latex(self) -> str:
        """The polynomial, for math mode."""
        return self._text(lambda digits, k: f"p_{{{digits}}}" + f"^{{{k}}}" * (k > 1), " ")

    def __str__(self) -> str:
        return self._text(lambda digits, k: f"p{digits}" + f"^{k}" * (k > 1), "*")

    def __repr__(self) -> str:
        return f"<Relation {self}>"

    def _text(self, power: Callable[[str, int], str], times: str) -> str:
        text = ""
        for c, subsets in self.terms:
            factors = [power(_digits(subset), k) for subset, k in Counter(subsets).items()]
            text += f" {'-' if c < 0 else '+'} " + times.join([str(abs(c))] * (abs(c) != 1) + factors)
        return text.strip().removeprefix("+ ")


def _digits(subset: Subset) -> str:
    return "".join(str(item + 1) for item in subset) or "0"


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

    Raises
    ------
    InputError
        For an unknown kind. Its subclass `LimitError`, when there are too many monomials.
    TimeoutError
        When `timeout` runs out.

    Examples
    --------
    >>> relations(3, "symmetric", 3)
    []
    >>> (hyperdeterminant,) = relations(3, "symmetric", 4)
    >>> len(hyperdeterminant.terms), hyperdeterminant([[1, 2, 3], [2, 4, 5], [3, 5, 6]])
    (12, Fraction(0, 1))
    """
    with Deadline(timeout).polled():
        return find_relations(*_checked(n, kind, degree), Sampling())


@dataclass(frozen=True)
class Component:
    """The matrices with K[j,i] = sign · K[i,j], pair by pair. A sign of 0 leaves both entries free."""

    n: int
    signs: tuple[int, ...]
    diagonal: int

    def minors(self, one: Any, unknown: Callable[[], Any]) -> list[Any]:
        """By mask, the empty one included, in the ring of `one`."""
        rows = [[one * self.diagonal] * self.n for _ in range(self.n)]
        for (i, j), sign in zip(combinations(range(self.n), 2), self.signs, strict=True):
            rows[i][j] = unknown() if sign or i else one
            rows[j][i] = rows[i][j] * sign if sign else unknown()
        return [one, *all_principal_minors(rows)]

    def sampled(self, count: int, prime: int, random: Random) -> NDArray[np.int64]:
        """The minors of random members modulo a prime, by mask and member."""

        def unknown() -> NDArray[np.object_]:
            return np.array([random.randrange(prime) for _ in range(count)], object)

        return np.array([minor % prime for minor in self.minors(np.ones(count, object), unknown)], np.int64)

    @cached_property
    def polynomials(self) -> list[fmpz_mpoly]:
        ring = fmpz_mpoly_ctx.get(("k", self.n * self.n), "lex")
        return self.minors(ring.constant(1), iter(ring.gens()).__next__)

    def satisfies(self, monomials: Sequence[Sequence[int]], relations: Sequence[Vector]) -> bool:
        """Whether each relation, given as coefficients by the place of the monomial, expands to zero."""
        minors, totals = self.polynomials, [0] * len(relations)
        for place in sorted({place for relation in relations for place in relation}):
            poll()
            value = minors[0]
            for mask in monomials[place]:
                value *= minors[mask]
            for number, relation in enumerate(relations):
                if place in relation:
                    totals[number] += relation[place] * value
        return all(total == 0 for total in totals)


def components(n: int, kind: str) -> Iterator[Component]:
    """A kind of matrix as a few polynomial maps from unknowns to minors.

    A relation of one multidegree keeps its zeros when a row and its column are scaled, over the complex
    numbers too, and when a row is negated. That justifies three savings:

    - The diagonal is all ones, unless it is zero: matrices that scale to such a one are dense in the kind.
    - In a general matrix the first row is all ones too, by a diagonal similarity, which changes no minor.
    - A signed matrix has K[j,0] = K[0,j], since negating row j flips the sign of that pair. Each choice of
      the other signs is one component.

    Hermitian matrices are a real form of all complex ones, so they have the relations of `general`.
    """
    pairs = list(combinations(range(n), 2))
    if kind == "signed":
        for signs in product(*((1, -1) if i else (1,) for i, _ in pairs)):
            yield Component(n, signs, 1)
    else:
        sign = {"symmetric": 1, "skew": -1}.get(kind, 0)
        yield Component(n, (sign,) * len(pairs), int(kind != "skew"))


@dataclass(frozen=True)
class Sampling:
    """How null spaces are guessed. Small primes or few points cost time, but never give a wrong answer."""

    first_prime: int = (1 << 31) - 1  # the product of two residues fits in a word
    step: int = -2  # from one candidate for a prime to the next
    spare_points: int = 2  # beyond the number of unknowns

    def primes(self) -> Iterator[int]:
        return (odd for odd in count(self.first_prime, self.step) if fmpz(odd).is_prime())


def find_relations(n: int, kind: str, degree: int, sampling: Sampling) -> list[Relation]:
    """Solve the multidegrees that are sorted, and get the others by relabelling the items."""
    family, blocks, solved = list(components(n, kind)), _monomials_by_multidegree(n, degree), {}
    with track("relations", sum(map(len, blocks.values())), "monomials") as advance:
        for multidegree, monomials in blocks.items():
            solved[multidegree] = _relations_among(monomials, family, sampling)
            advance(len(monomials))
    found = []
    for multidegree in product(range(degree, -1, -1), repeat=n):
        order = sorted(range(n), key=lambda item: -multidegree[item])
        if basis := solved[tuple(multidegree[item] for item in order)]:
            images = [0]  # of each mask, when item k is renamed order[k]
            for item in order:
                images += [image | 1 << item for image in images]
            for terms in basis:
                poll()
                relabelled = {tuple(images[mask] for mask in masks): c for masks, c in terms.items()}
                found.append(Relation._of_masks(n, relabelled))
    return found


def _checked(n: int, kind: str, degree: int) -> tuple[int, str, int]:
    n, degree = whole("n", n, 1), whole("the degree", degree, 1)
    one_of("the kind", kind, KINDS)
    if n > (most := MAX_SIGNED_ITEMS if kind == "signed" else MAX_ITEMS):
        raise LimitError(f"n is {quoted(n)}, past the limit of {most} for {kind} relations; give a smaller n")
    if degree > MAX_DEGREE:
        raise LimitError(f"the degree is {quoted(degree)}, past the limit of {MAX_DEGREE}; give a lower one")
    if (monomials := math.comb((1 << n) + degree - 1, degree)) > MAX_MONOMIALS:
        many = f"{monomials:,}" if monomials < 10**15 else "over 10^15"
        raise LimitError(
            f"the minors of {n} items have {many} monomials of degree {degree}, past the limit of "
            f"{MAX_MONOMIALS:,}; lower n or the degree"
        )
    return n, kind, degree


def _relations_among(block: Monomials, family: Sequence[Component], sampling: Sampling) -> list[Polynomial]:
    """A proved basis of the relations among the monomials of one multidegree."""
    # The odd minors of a skew matrix vanish, and each multiple of one is a relation by itself.
    vanishing: Any = np.zeros(len(block), bool)
    if not family[0].diagonal:
        vanishing = (np.bitwise_count(block) & 1).any(axis=1)
    alone: list[Polynomial] = [{tuple(masks): 1} for masks in block[vanishing].tolist()]
    block = block[~vanishing]
    monomials = list(map(tuple, block.tolist()))
    basis = next(
        lifted
        for lifted in _candidates(block, family, sampling)
        if not lifted or all(component.satisfies(monomials, lifted) for component in family)
    )
    return alone + [{monomials[place]: c for place, c in vector.items()} for vector in basis]


def _candidates(block: Monomials, family: Sequence[Component], sampling: Sampling) -> Iterator[list[Vector]]:
    """Ever better guesses at the reduced basis, each with at least as many vectors as the true one."""
    modulus, residues, best = 1, list[Vector](), None
    for prime in sampling.primes():
        rows = _null_space(block, family, prime, sampling.spare_points)
        shape = len(rows), [min(row) for row in rows]
        if shape != best:  # one of the two draws was unlucky, so start afresh
            modulus, residues, best = 1, [{} for _ in rows], shape
        # The Chinese remainder theorem joins the new residues to the old.
        step = modulus * pow(modulus, -1, prime)
        modulus *= prime
        residues = [
            {k: (old.get(k, 0) + (new.get(k, 0) - old.get(k, 0)) * step) % modulus for k in old | new}
            for old, new in zip(residues, rows, strict=True)
        ]
        lifted = [_lifted(vector, modulus) for vector in residues]
        if all(lifted):
            yield lifted


def _null_space(block: Monomials, family: Sequence[Component], prime: int, spare_points: int) -> list[Vector]:
    """In reduced echelon form: what vanishes at enough random points of each component."""
    basis, size, random = None, len(block), Random(prime)
    for component in family:
        poll()
        if not size:
            break
        minors = component.sampled(size + spare_points, prime, random)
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


def _monomials_by_multidegree(n: int, degree: int) -> dict[tuple[int, ...], Monomials]:
    """The monomials of each non-increasing multidegree. Relabelling the items gives all the others."""
    rows = np.arange(1 << n, dtype=np.uint16)[:, None]
    for _ in range(degree - 1):
        poll()
        heads = [rows[rows[:, -1] <= mask] for mask in range(1 << n)]
        rows = np.vstack([np.insert(head, head.shape[1], mask, axis=1) for mask, head in enumerate(heads)])
    counts = np.column_stack([(rows >> item & 1).sum(axis=1, dtype=np.uint16) for item in range(n)])
    ordered = (counts[:, :-1] >= counts[:, 1:]).all(axis=1)
    rows, counts = rows[ordered], counts[ordered]
    multidegrees, groups, sizes = np.unique(counts, axis=0, return_inverse=True, return_counts=True)
    if sizes.max() > MAX_IN_A_MULTIDEGREE:
        raise LimitError(
            f"one multidegree has {sizes.max():,} monomials, past the limit of {MAX_IN_A_MULTIDEGREE:,}; "
            "lower n or the degree"
        )
    order = np.lexsort([*rows.T[::-1], groups.ravel()])
    blocks = np.split(rows[order], sizes.cumsum()[:-1])
    return dict(zip(map(tuple, multidegrees.tolist()), blocks, strict=True))
