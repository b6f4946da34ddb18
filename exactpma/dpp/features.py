"""L = V Vᵀ from a row of d features for each item, worked with through the d×d matrix C = VᵀV.

Given that Y holds the items S, the others have the ensemble V P Vᵀ, where P projects away from the rows in S.
The sums of its principal minors are those of P C, so nothing of size N×N is formed.
"""

import math
import random
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from typing import Any

from flint import fmpq_mat, fmpz, fmpz_mat

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import converted_rows, item_names
from exactpma.numbers.rationals import from_flint, to_fraction
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_ITEMS, require_memory

MAX_FEATURES = 1_000


class Features:
    """The DPP with L = V Vᵀ, for `probability`, `size_law` and `sample`. It is always admissible.

    Parameters
    ----------
    vectors
        V: a row of rational features for each item, as lists, an array or a data frame.
    names
        The items' names.

    Examples
    --------
    >>> from exactpma import dpp
    >>> model = Features([[1, 0], [0, 1], [1, 1]])
    >>> dpp.probability(model, [0, 1]), dpp.probability(model, [0, 1], size=2)
    (Fraction(1, 8), Fraction(1, 3))
    """

    def __init__(self, vectors: MatrixLike, names: Iterable[object] | None = None) -> None:
        if hasattr(vectors, "index") and hasattr(vectors, "to_numpy"):
            labels = list(vectors.index)
            names = labels if names is None and labels != list(range(len(labels))) else names
            vectors = vectors.to_numpy()
        rows = _rational_rows(vectors)
        self.n, self._width = len(rows), len(rows[0])
        self.names = item_names(names, self.n)
        scale = math.lcm(*{x.denominator for row in rows for x in row})
        self._rows = [[x.numerator * (scale // x.denominator) for x in row] for row in rows]
        self._unit = scale * scale  # the integer rows give L times this

    def __repr__(self) -> str:
        return f"<{self.n:,} items with {self._width:,} features>"

    @cached_property
    def kernel(self) -> Kernel:
        """The marginal kernel K = V (I + C)⁻¹ Vᵀ."""
        return self._scaled_kernel(Fraction(1))

    def _scaled_kernel(self, factor: Fraction) -> Kernel:
        if self.n > MAX_ITEMS:
            raise LimitError(
                f"K would have {self.n:,} rows, past the limit of {MAX_ITEMS:,}; use fewer items"
            )
        V = fmpz_mat(self._rows)
        top, bottom = factor.as_integer_ratio()
        solved = (top * self._gram + bottom * self._unit * self._identity).solve(top * V.transpose())
        bits = solved.numer_denom()[1].bit_length()
        require_memory(self.n**2 * (200 + bits // 2), "the kernel of these features", "use fewer items")
        return Kernel([list(map(from_flint, row)) for row in (V * solved).tolist()], self.names)

    @cached_property
    def _identity(self) -> fmpz_mat:
        return fmpz_mat([[int(i == j) for j in range(self._width)] for i in range(self._width)])

    @cached_property
    def _gram(self) -> fmpz_mat:
        return self._gram_of(range(self.n))

    def _matrix(self, items: Sequence[int]) -> fmpz_mat:
        return fmpz_mat(len(items), self._width, [x for i in items for x in self._rows[i]])

    def _gram_of(self, items: Sequence[int]) -> fmpz_mat:
        V = self._matrix(items)
        return V.transpose() * V

    def _projection(self, items: Subset) -> tuple[fmpz, fmpq_mat]:
        """The minor of these items, and P. Raises ZeroDivisionError when the minor is 0."""
        V = self._matrix(items)
        inner = V * V.transpose()
        return inner.det(), fmpq_mat(self._identity) - V.transpose() * inner.solve(V)

    def _weights(self, inside: Subset, outside: Subset) -> list[Fraction]:
        """By size, the sum of det L_Y over the baskets Y that hold `inside` and none of `outside`."""
        try:
            minor, projection = self._projection(inside)
        except ZeroDivisionError:
            return []
        sums = (-projection * (self._gram - self._gram_of(outside))).charpoly().coeffs()[::-1]
        weights = [0] * len(inside) + [minor * total for total in sums]
        return [from_flint(x) / self._unit**k if x else Fraction(0) for k, x in enumerate(weights)]

    @cached_property
    def _totals(self) -> list[Fraction]:
        return self._weights((), ())

    def _size_masses(self, inside: Subset, outside: Subset) -> list[Fraction]:
        total = sum(self._totals)
        return [x / total for x in (self._weights(inside, outside) if inside or outside else self._totals)]


class FeatureSampler:
    """Draws the size, then the items one by one, each in proportion to its chance of being among the rest.

    With r items to go and e_j the sum of the minors of order j of P C, that chance is vᵀ Q v / e_r, where
    Q = Σ (-1)^j e_(r-1-j) (P C)^j P comes from the Faddeev-LeVerrier recurrence. The weights are integers, so
    each draw is exact. Summed over a block of items they are the trace of Q times the block's own C.
    """

    def __init__(self, features: Features) -> None:
        self._features = features
        length = max(features._width, math.isqrt(features.n))
        self._blocks = [range(i, min(i + length, features.n)) for i in range(0, features.n, length)]
        self._grams = fmpz_mat([features._gram_of(block).entries() for block in self._blocks])
        scale = math.lcm(*(total.denominator for total in features._totals))
        self._sizes = list(accumulate(int(total * scale) for total in features._totals))
        self._form = lru_cache(256)(self._quadratic_form)

    def draw(self, size: int | None, generator: random.Random) -> Subset:
        size = _pick(self._sizes, generator) if size is None else size
        basket: Subset = ()
        while len(basket) < size:
            form, by_block = self._form(basket, size - len(basket))
            block = self._blocks[_pick(by_block, generator)]
            V = self._features._matrix(block)
            weights = V * form * V.transpose()
            place = _pick(list(accumulate(int(weights[k, k]) for k in range(len(block)))), generator)
            basket = tuple(sorted((*basket, block[place])))
        return basket

    def _quadratic_form(self, basket: Subset, left: int) -> tuple[fmpz_mat, list[int]]:
        """A positive multiple of Q, and the running sums of the weights over the blocks."""
        width = self._features._width
        projection, scale = self._features._projection(basket)[1].numer_denom()
        step, form = projection * self._features._gram, projection
        for order in range(1, left):
            poll()
            product = step * form
            # Since P Q = Q, the trace of `product` is `scale` times that of Q C.
            trace = sum(product[k, k] for k in range(width))
            form = _primitive(trace * projection - order * scale * product)
        by_block = self._grams * fmpz_mat(width * width, 1, form.entries())
        return form, list(accumulate(map(int, by_block.entries())))


def _primitive(matrix: fmpz_mat) -> fmpz_mat:
    return matrix / reduce(fmpz.gcd, matrix.entries(), fmpz(0))


def _pick(running_sums: Sequence[int], generator: random.Random) -> int:
    return bisect_right(running_sums, generator.randrange(running_sums[-1]))


def _rational_rows(vectors: Any) -> Sequence[Sequence[Fraction]]:
    try:
        rows = [list(row) for row in vectors if not isinstance(row, str)]
    except TypeError:
        rows = []
    if not rows or not rows[0] or len(rows) != len(vectors):
        raise InputError(f"{quoted(vectors)} is not a table of features; give a row of numbers for each item")
    if (width := len(rows[0])) > MAX_FEATURES:
        raise LimitError(f"{width:,} features are past the limit of {MAX_FEATURES:,}; give L = V Vᵀ itself")
    for i, row in enumerate(rows):
        if len(row) != width:
            raise InputError(f"row {i + 1} has {len(row)} features and row 1 has {width}; give each as many")
    return converted_rows(to_fraction, rows)
