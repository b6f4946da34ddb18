"""Whether two square matrices have the same principal minors.

A principal minor is a signed sum of products of directed cycles. So an entry on no cycle is irrelevant, and
each cycle of two or more items lies inside one 2-connected block of the entries that remain. So the
matrices are compared one block at a time. A "yes" is the cut-transposes and the diagonal similarity that
turn one block into the other (`cuts.py`). A "no" is a minor found by random evaluation (`residues.py`).
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from exactpma.linalg.finite_fields import FiniteField
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import item_names
from exactpma.minors.engine import first_difference
from exactpma.minors.table import braced
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.cuts import Route, Rows, find_route, irreducible_blocks, similarity
from exactpma.pma.finding import Finding
from exactpma.pma.residues import RandomComparison
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.runtime.errors import InputError, InputWarning, option, quoted, warn
from exactpma.runtime.libraries import nx

_TRIALS = 4
_MAX_SWEEP = 26
_MAX_SWEEP_WITH_ROOTS = 12


@dataclass(frozen=True)
class CutTranspose:
    """In the submatrix on `block`, transpose the side `items` of a cut, as `cut_transpose` does."""

    block: Subset
    items: Subset


@dataclass(frozen=True)
class Similarity:
    """Turn the submatrix M on `block` into D M D⁻¹, or D Mᵀ D⁻¹ if `transposed`, with D = diag(scales)."""

    block: Subset
    transposed: bool
    scales: tuple[Number, ...]


Step = CutTranspose | Similarity


@dataclass(frozen=True)
class AgreeingBlock:
    """On these items `steps` turn A into B. With no steps, every minor of the block was compared instead.

    Where no cut is needed, B = D A D⁻¹ with D = diag(scales), and with Aᵀ for A if `transposed`. Elsewhere
    `scales` is None.
    """

    items: Subset
    transposed: bool = False
    scales: tuple[Number, ...] | None = None
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Difference:
    """A subset, and its minor in A and in B."""

    subset: Subset
    minors: tuple[Number, Number]


@dataclass(frozen=True)
class Equivalence:
    """`equivalent` is None when undecided. `a` and `b` are the matrices as compared, item for item."""

    equivalent: bool | None
    reason: str
    a: Kernel
    b: Kernel
    witness: Difference | None = None
    blocks: tuple[AgreeingBlock, ...] = ()
    """The blocks shown to agree: all of them after a yes."""
    error_bound: Fraction | None = None
    """When undecided: a bound on the chance that the random trials would all miss a difference."""

    @property
    def steps(self) -> tuple[Step, ...]:
        """The cut-transposes and the similarity that turn A into B, block after block."""
        return tuple(step for block in self.blocks for step in block.steps)

    def __bool__(self) -> bool:
        return bool(Finding(self.equivalent, self.reason, undecided=True))

    def __str__(self) -> str:
        answer = {True: "equivalent", False: "not equivalent", None: "undecided"}[self.equivalent]
        return "\n".join([f"{answer}: {self.reason}", *map(self._describe, self.blocks)])

    __repr__ = __str__

    def _describe(self, block: AgreeingBlock) -> str:
        where = f"  on {braced(block.items, self.a.names)}: "
        if not block.steps:
            return f"{where}no similarity, but all {(1 << len(block.items)) - 1:,} minors agree"
        matrix, cuts = "A", []
        for step in block.steps:
            if isinstance(step, CutTranspose):
                matrix = "C"
                cuts.append(braced(step.items, self.a.names))
                continue
            matrix += "ᵀ" * step.transposed
            if any(scale != 1 for scale in step.scales):
                matrix = f"D {matrix} D⁻¹ with D = diag({', '.join(map(format_number, step.scales))})"
        origin = f", where C is A cut-transposed at {', then '.join(cuts)}" if cuts else ""
        return f"{where}B = {matrix}{origin}"


def equivalent(
    a: MatrixLike,
    b: MatrixLike,
    *,
    max_sweep: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
) -> Equivalence:
    """Decide, in polynomial time, whether two matrices have the same principal minors. Yes and no are exact.

    Parameters
    ----------
    a, b
        Square matrices of one size, over any field.
    max_sweep
        Should the random choices find neither the steps nor a difference, a block of up to this many items
        has all its minors compared: by default 26, or 12 with square roots.
    jobs, timeout, seed
        Cores, seconds, and the seed of the random choices.

    Returns
    -------
    Equivalence
        A yes has the `steps` that turn A into B, and a no has a `witness`, a subset whose minors differ.

    Raises
    ------
    InputError
        The matrices differ in their size, their field, or the names of their items.

    References
    ----------
    Chatterjee, Ghosh, Gurjar and Raj, arXiv 2410.01961.

    Examples
    --------
    >>> equivalent([[1, 2], [3, 4]], [[1, 6], [1, 4]]).blocks[0].scales
    (Fraction(1, 1), Fraction(1, 3))
    """
    deadline = Deadline(timeout)
    A, B = as_kernel(a), as_kernel(b)
    comparison = _Comparison(*matched_by_name(A, B), deadline)
    if A.domain is not B.domain and FiniteField in (type(A.domain), type(B.domain)) and A.n:
        raise InputError(f"A is over {A.domain.name} and B over {B.domain.name}; give both over one field")
    if A.names != B.names and set(A.names) == set(B.names):
        message = "B lists the items in another order; they were matched by name"
        warn(message, InputWarning)
    try:
        with deadline.polled():
            subset = next(comparison.differences(random.Random(seed), max_sweep, jobs), None)
    except BudgetSpent:
        return comparison.undecided("the time ran out")
    return comparison.conclusion(subset)


class _Comparison:
    """The blocks of one comparison, each open until it is shown to agree."""

    def __init__(self, a: Kernel, b: Kernel, deadline: Deadline) -> None:
        self._a, self._b, self._deadline = a, b, deadline
        self._settled: list[AgreeingBlock] = []
        self._open: list[Subset] = []
        self._trials: dict[Subset, RandomComparison] = {}

    def differences(
        self, generator: random.Random, max_sweep: int | None, jobs: int | None
    ) -> Iterator[Subset]:
        """Subsets whose minors differ, by ever dearer methods. Blocks that agree are settled on the way."""
        a, b, deadline = self._a, self._b, self._deadline
        yield from ((i,) for i in range(a.n) if a[i, i] != b[i, i])
        for i, j in combinations(range(a.n), 2):
            deadline.check()
            if a[i, j] * a[j, i] != b[i, j] * b[j, i]:
                yield i, j
        on_cycles = cycle_entries(a), cycle_entries(b)
        self._open = common_blocks(*on_cycles)
        for items in list(self._open):
            first, second = (Kernel([[rows[i][j] for j in items] for i in items]) for rows in on_cycles)
            route = similarity(first.rows, second.rows)
            if not route:
                trials = self._trials[items] = RandomComparison(first, second, generator)
                for _ in range(_TRIALS):
                    if subset := trials.trial():
                        yield tuple(items[i] for i in subset)
                    if route := find_route(first, second, generator):
                        break
            if route:
                self._settle(_agreeing_block(items, route))
        for items in list(self._open):
            first, second = a.submatrix(items), b.submatrix(items)
            usual = _MAX_SWEEP if first.is_rational and second.is_rational else _MAX_SWEEP_WITH_ROOTS
            if len(items) <= (usual if max_sweep is None else max_sweep):
                if subset := first_difference(first, second, jobs=jobs, timeout=deadline.remaining):
                    yield tuple(items[i] for i in subset)
                self._settle(AgreeingBlock(items))

    def _settle(self, block: AgreeingBlock) -> None:
        self._settled.append(block)
        self._open.remove(block.items)

    def conclusion(self, subset: Subset | None) -> Equivalence:
        a, b = self._a, self._b
        if subset is not None:
            in_a, in_b = a.minor(subset), b.minor(subset)
            reason = (
                f"the minor on {braced(subset, a.names)} is {format_number(in_a)} in A "
                f"and {format_number(in_b)} in B"
            )
            return Equivalence(False, reason, a, b, Difference(subset, (in_a, in_b)))
        if self._open:
            return self.undecided(
                f"no steps were found for a block of {len(self._open[-1])} items, "
                f"and it is past the limit for comparing every minor ({option('max_sweep', ...)})"
            )
        reason = "every principal minor agrees"
        if (cycle_entries(a), cycle_entries(b)) != ([*map(list, a)], [*map(list, b)]):
            reason += "; entries that lie on no cycle are in no minor, and count as zero"
        return Equivalence(True, reason, a, b, blocks=tuple(sorted(self._settled, key=lambda x: x.items)))

    def undecided(self, cause: str) -> Equivalence:
        # To miss a difference, the trials on the block that has it must all miss.
        bounds = (self._trials[items].error_bound if items in self._trials else 1 for items in self._open)
        bound = Fraction(max(bounds, default=1))
        if bound < 1:
            digits = len(str(bound.denominator // bound.numerator)) - 1
            bound = Fraction(1, 10**digits)
            cause += f". Random trials found no difference; they miss one with chance at most 1e-{digits}"
        return Equivalence(None, cause, self._a, self._b, blocks=tuple(self._settled), error_bound=bound)


def matched_by_name(a: Kernel, b: Kernel) -> tuple[Kernel, Kernel]:
    """Items pair up by name when both matrices have names, and by position when one has none."""
    if a.n != b.n:
        raise InputError(f"the matrices have {a.n} and {b.n} items; give two of one size")
    if a.names == b.names:
        return a, b
    if set(a.names) == set(b.names):
        return a, b.submatrix(map(b.names.index, a.names))
    unnamed = item_names(None, a.n)
    if unnamed not in (a.names, b.names):
        stray = next(name for name in b.names if name not in a.names)
        raise InputError(
            f"only the second matrix has an item {quoted(stray)}; give both the same names, or leave the "
            "names out of one to match the items by position"
        )
    names = b.names if a.names == unnamed else a.names
    return Kernel(a, names), Kernel(b, names)


def cycle_entries(kernel: Kernel) -> Rows:
    """The matrix with every entry that lies on no directed cycle set to zero."""
    component = {i: k for k, items in enumerate(irreducible_blocks(kernel)) for i in items}
    zero = Fraction(0)
    return [
        [entry if component[i] == component[j] else zero for j, entry in enumerate(row)]
        for i, row in enumerate(kernel)
    ]


def common_blocks(a: Rows, b: Rows) -> list[Subset]:
    """The blocks of the graph that has an edge wherever either matrix has an entry, smallest first."""
    graph = nx.Graph()
    graph.add_edges_from(
        (i, j) for i in range(len(a)) for j in range(i) if a[i][j] or a[j][i] or b[i][j] or b[j][i]
    )
    blocks = (tuple(sorted(block)) for block in nx.biconnected_components(graph))
    return sorted(blocks, key=lambda block: (len(block), block))


def _agreeing_block(items: Subset, route: Route) -> AgreeingBlock:
    cuts = [CutTranspose(items, tuple(items[i] for i in side)) for side in route.cuts]
    steps: tuple[Step, ...] = (*cuts, Similarity(items, route.transposed, route.scales))
    if cuts:
        return AgreeingBlock(items, steps=steps)
    return AgreeingBlock(items, route.transposed, route.scales, steps)
