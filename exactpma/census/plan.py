"""The plan of a census: the question, how its minors will be computed, and what that should cost.

The fast count keeps matrices in arrays of small integers, called *symbols*. Symbol 0 stands for the entry 0,
symbols 1, 2, ... for the absolute values of the other entries in increasing order, and -s for the negative of
what s stands for. With the entries -1/2, 0 and 3, the symbols are -1, 0 and 2. A symmetry can then negate an
entry by negating its symbol.

The estimates of cost only size the shards and announce long runs. They decide no count.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from exactpma.census.conditions import Condition
from exactpma.census.family import MatrixFamily
from exactpma.census.where import PROPERTIES, Where
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.errors import RunWarning, option, warn
from exactpma.runtime.limits import require_memory

MAX_TABLED_FIELD = 256
_SECOND = 10**9
_HOUR = 3600 * _SECOND
_YEAR = 8766 * _HOUR
_SHARD = _SECOND // 10
_MAX_SHARDS = 4096


@dataclass(frozen=True)
class Plan:
    """A census that is ready to be counted. Minors are compared on at most `max_order` items."""

    family: MatrixFamily
    where: Where
    max_order: int
    symmetries: tuple[str, ...]
    fibre_order: int
    """Leading submatrices share a fibre when they agree to this order. It affects no count."""
    chunk_words: int = 1 << 18
    """The size of the arrays in which extensions are made: small enough for the processor's cache."""

    @classmethod
    def of(cls, family: MatrixFamily, where: Where, max_order: int, symmetry: bool) -> "Plan":
        """With `symmetry`, the plan uses every symmetry that keeps both the family and `where`."""
        # Row negation keeps these kinds only if they are diagonal. Stored checkpoints never used it there.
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
        """Whether a matrix, or a leading submatrix, satisfies `where`. This is the plain reference."""
        functions = self.where.functions if kernel.n == self.family.n else ()
        return (
            all(PROPERTIES[name].holds(kernel) for name in self.required_at(kernel.n))
            and self.conditions[kernel.n](kernel)
            and all(function(kernel) for function in functions)
        )

    @cached_property
    def route(self) -> Literal["words", "tables", "flint"]:
        """How minors are computed: in 64-bit `words`, by a small field's `tables`, or singly on `flint`."""
        field = self.family.field
        if self.where.functions or (field and field.order > MAX_TABLED_FIELD):
            return "flint"
        if self.fits_words and not (field and field.degree > 1):
            return "words"
        return "tables" if field else "flint"

    def masks_at(self, size: int) -> list[int]:
        """The subsets, as bit masks, whose minors are computed when a matrix is extended to `size` items.

        Before the last item, the whole minor vector is needed, for its normal form. At the last item, minors
        are only compared within one fibre. Its members already agree on the old items up to `fibre_order`,
        so those subsets are left out.
        """
        masks = range(1, 1 << size)
        if size < self.family.n:
            return [mask for mask in masks if mask.bit_count() <= self.fibre_order]
        last_item = 1 << (size - 1)
        compared = (mask for mask in masks if mask.bit_count() <= self.max_order)
        return [mask for mask in compared if mask & last_item or mask.bit_count() > self.fibre_order]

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
        """The entry that each symbol stands for. A negative symbol indexes from the end."""
        sizes = sorted({abs(value) for value in self.family.entries + self.family.diagonal} - {0})
        return (Fraction(0), *sizes, *(-size for size in reversed(sizes)))

    @cached_property
    def symbols(self) -> dict[Fraction, int]:
        """The inverse of `values`."""
        count = len(self.values)
        return {value: place - count if value < 0 else place for place, value in enumerate(self.values)}

    @cached_property
    def pair_symbols(self) -> tuple[tuple[int, int], ...]:
        """The symbols of each choice in `family.pairs`."""
        return self.family.pairs_of([self.symbols[entry] for entry in self.family.entries])

    def kernel(self, symbols: list[list[int]]) -> Kernel:
        return self.family.kernel([[self.values[symbol] for symbol in row] for row in symbols])

    @cached_property
    def scaled_values(self) -> list[int]:
        """`values` times `scale`: the integers with which minors are computed."""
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


def is_tiny(plan: Plan) -> bool:
    """Whether the reference would finish before the compiled code had loaded."""
    matrices = plan.family.size
    if plan.where.labels and matrices > 1 << 10:
        return False
    return matrices << plan.family.n <= 1 << 16  # the minors in all


def nanoseconds(plan: Plan, size: int, parents: int, branching: int | None = None) -> int:
    """The time on one core to extend this many matrices to `size` items.

    `branching` is the extensions that each parent had at the size before, which shows how pruning bites.
    """
    family = plan.family
    choices = len(family.pairs) ** (size - 1) * len(family.diagonal)
    choices = max(1, choices // (1 + ("switching" in plan.symmetries)))
    if branching is not None and _is_pruned(plan) and plan.route == "words":
        choices = min(choices, 4 * branching * len(family.pairs))
    each = {"words": 50 + (2 << size), "tables": 50 + (4 * size << size), "flint": 20_000 + (4_000 << size)}
    return int(parents * choices * each[plan.route])


def shard_count(time: int) -> int:
    return max(1, min(_MAX_SHARDS, time // _SHARD))


def require_room(members: int, size: int, what: str = "this census") -> None:
    """Refuse to store more matrices than fit. Joining them needs a second copy."""
    require_memory(members * (4 * size * size + 32), what, "ask for a smaller n or fewer entries")


class Announcer:
    """Says, before the work, that a run will be long, and again only if it proves far longer."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._said = plan, _HOUR // 10
        size = plan.family.size
        self._space = f"{size:,}" if size < 10**18 else f"about 10^{math.log10(size):.0f}"

    def start(self) -> None:
        plan, last = self._plan, self._plan.family.n - 1
        parents = max(1, plan.family.size_at(last) // plan.group_order(last))
        time = nanoseconds(plan, last + 1, parents)
        if not _is_pruned(plan):
            require_room(
                parents, last, f"a census of {self._space} matrices would take {_duration(time)}, and"
            )
            self.expect(time)
        elif time > _YEAR:
            warn(
                f"the space has {self._space} matrices, which is {_duration(time)} unless most of them fail "
                f"{' and '.join(plan.required_at(last) or plan.where.labels)} early",
                RunWarning,
            )

    def expect(self, time: int) -> None:
        if time > 10 * self._said:
            self._said = time
            warn(
                f"the space has {self._space} matrices; expect {_duration(time)} "
                f"(see {option('checkpoint', ...)}, {option('scheduler', ...)} and {option('timeout', ...)})",
                RunWarning,
            )


def _is_pruned(plan: Plan) -> bool:
    """Whether `where` can reject a leading submatrix, and with it all of its extensions."""
    last = plan.family.n - 1
    return bool(plan.required_at(last)) or plan.conditions[last] != Condition()


def _duration(time: int) -> str:
    if time >= 10**6 * _YEAR:
        return f"about 10^{math.log10(time // _YEAR):.0f} years on one core"
    for unit, length in ("years", _YEAR), ("days", 24 * _HOUR), ("hours", _HOUR), ("minutes", 60 * _SECOND):
        if time >= 2 * length:
            return f"about {time // length:,} {unit} on one core"
    return f"about {time // _SECOND:,} seconds on one core"
