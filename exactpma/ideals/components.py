"""A family of matrices as a few polynomial maps from unknowns to minors.

A relation of one multidegree keeps its zeros when a row and its column are scaled, over the complex numbers
too, and when a row is negated. That justifies three savings:

- The diagonal is all ones, unless it is zero: matrices that scale to such a one are dense in the family.
- In a general matrix the first row is all ones too, by a diagonal similarity, which changes no minor.
- A signed matrix has K[j,0] = K[0,j], since negating row j flips the sign of that pair. Each choice of the
  other signs is one component.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from random import Random
from typing import TYPE_CHECKING, Any

from flint import fmpz_mpoly_ctx

from exactpma.linalg.expansion import all_principal_minors
from exactpma.runtime.budget import poll

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

KINDS = ("signed", "symmetric", "skew", "hermitian", "general")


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

    def sampled(self, count: int, prime: int, random: Random) -> "NDArray[np.int64]":
        """The minors of random members modulo a prime, by mask and member."""
        import numpy as np

        def unknown() -> Any:
            return np.array([random.randrange(prime) for _ in range(count)], object)

        return np.array([minor % prime for minor in self.minors(np.ones(count, object), unknown)], np.int64)

    @cached_property
    def polynomials(self) -> list[Any]:
        ring = fmpz_mpoly_ctx.get(("k", self.n * self.n), "lex")
        return self.minors(ring.constant(1), iter(ring.gens()).__next__)

    def satisfies(self, monomials: Sequence[Sequence[int]], relations: Sequence[dict[int, int]]) -> bool:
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
    """Hermitian matrices are a real form of all complex ones, so they have the relations of `general`."""
    pairs = list(combinations(range(n), 2))
    if kind == "signed":
        for signs in product(*((1, -1) if i else (1,) for i, _ in pairs)):
            yield Component(n, signs, 1)
    else:
        sign = {"symmetric": 1, "skew": -1}.get(kind, 0)
        yield Component(n, (sign,) * len(pairs), int(kind != "skew"))
