"""What a census is asked, and the whole numbers that stand for its entries."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from exactpma.census.conditions import Condition
from exactpma.census.family import MatrixFamily
from exactpma.census.properties import PROPERTIES, has_all
from exactpma.census.where import Where
from exactpma.linalg.kernel import Kernel

MAX_TABLED_FIELD = 256


@dataclass(frozen=True)
class Plan:
    family: MatrixFamily
    where: Where
    max_order: int
    symmetries: tuple[str, ...]
    fibre_order: int
    """Leading submatrices share a fibre when they agree to this order. It affects no count."""

    @classmethod
    def of(cls, family: MatrixFamily, where: Where, max_order: int, symmetry: bool) -> "Plan":
        # Checkpoints name the symmetries, and never had row negation for a diagonal matrix of these kinds.
        unused = "row-negation" if family.kind in ("symmetric", "skew") else None
        usable = [s for s in family.symmetries if symmetry and s != unused and where.is_kept_by(s, family.n)]
        return cls(family, where, max_order, tuple(usable), max_order)

    def required_at(self, size: int) -> tuple[str, ...]:
        """The properties that a leading submatrix of this size must have."""
        whole = size == self.family.n
        return tuple(name for name in self.where.properties if whole or PROPERTIES[name].inherited)

    @cached_property
    def conditions(self) -> list[Condition]:
        """For each size, what a leading submatrix must satisfy."""
        return [*map(self.where.condition.within, range(self.family.n)), self.where.condition]

    def accepts(self, kernel: Kernel) -> bool:
        """The plain test of a matrix, or of a leading submatrix."""
        functions = self.where.functions if kernel.n == self.family.n else ()
        return (
            has_all(kernel, self.required_at(kernel.n))
            and self.conditions[kernel.n](kernel)
            and all(function(kernel) for function in functions)
        )

    @cached_property
    def route(self) -> str:
        """How minors are computed: in compiled `words`, by a small field's `tables`, or on `flint`."""
        field = self.family.field
        if self.where.functions or (field and field.order > MAX_TABLED_FIELD):
            return "flint"
        if self.fits_words and not (field and field.degree > 1):
            return "words"
        return "tables" if field else "flint"

    def masks_at(self, size: int) -> list[int]:
        """The subsets whose minors tell the extensions of one fibre apart, in increasing order.

        Before the last item these are the whole minor vector, which the normal form needs.
        """
        masks = range(1, 1 << size)
        if size < self.family.n:
            return [mask for mask in masks if mask.bit_count() <= self.fibre_order]
        return [
            mask
            for mask in masks
            if mask.bit_count() <= self.max_order
            and (mask >> (size - 1) or mask.bit_count() > self.fibre_order)
        ]

    def group_order(self, size: int) -> int:
        """The most matrices of this size that one representative can stand for."""
        orders = {
            "relabelling": math.factorial(size),
            "switching": 1 << max(size - 1, 0),
            "transposition": 1 if self.family.kind == "symmetric" else 2,
            "row-negation": 1 << size,
        }
        return math.prod(orders[name] for name in self.symmetries)

    @cached_property
    def values(self) -> tuple[Fraction, ...]:
        """The entry that each symbol stands for. Symbols are signed: `values[-s] == -values[s]`."""
        sizes = sorted({abs(value) for value in self.family.entries + self.family.diagonal} - {0})
        return (Fraction(0), *sizes, *(-size for size in reversed(sizes)))

    @cached_property
    def symbols(self) -> dict[Fraction, int]:
        count = len(self.values)
        return {value: place - count if value < 0 else place for place, value in enumerate(self.values)}

    @cached_property
    def pair_symbols(self) -> tuple[tuple[int, int], ...]:
        """The family's pairs, in the same order."""
        return self.family.pairs_of([self.symbols[entry] for entry in self.family.entries])

    def kernel(self, symbols: list[list[int]]) -> Kernel:
        return self.family.kernel([[self.values[symbol] for symbol in row] for row in symbols])

    @cached_property
    def scaled_values(self) -> list[int]:
        return [int(value * self.scale) for value in self.values]

    @cached_property
    def scale(self) -> int:
        """The common denominator. Scaling by it multiplies all minors of one order alike."""
        return math.lcm(*(value.denominator for value in self.values))

    @cached_property
    def fits_words(self) -> bool:
        """Whether every number that the compiled code meets fits in 64 bits.

        With the scaled diagonal at most d and other entries at most a, let R = d² + (n-1)a². By Hadamard's
        inequality a minor of order k, principal or not, is at most R^(k/2), and a² <= R. Every intermediate
        value is a sum of at most n² terms, each a product of such minors and entries of total order at most
        n, so it is at most n² R^(n/2). Point masses are minors of K - I_J, so d covers that diagonal too.
        """
        corners = [abs(value) for value in self.family.diagonal]
        if "admissible" in self.where.properties:
            corners += [abs(1 - value) for value in self.family.diagonal] + [Fraction(1)]
        corner, entry = max(corners) * self.scale, max(map(abs, self.family.entries)) * self.scale
        n = self.family.n
        row = corner**2 + max(n - 1, 1) * entry**2
        return row < 1 << 126 and n**4 * row**n < 1 << 126
