"""All the signed kernels that share the minors of one, and their linear system over GF(2).

Minors multiply across components and are fixed across a cut vertex, so the blocks vary independently.
"""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

from exactpma.graphs.signed import Block, Cycle, Edge
from exactpma.linalg.gf2 import AffineSpace, Span, dot, solve, solve_with_galois
from exactpma.linalg.kernel import Kernel, rational_twin
from exactpma.linalg.subsets import Subset, bits
from exactpma.minors.engine import first_difference
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.pma.cuts import CutTree, cut_tree
from exactpma.pma.equivalence import equivalent
from exactpma.pma.signed.shape import Shape
from exactpma.pma.signed.sign_search import Objection, SignSearch, first_wrong_minor
from exactpma.runtime.budget import BudgetSpent, StepBudget
from exactpma.runtime.jit import import_galois
from exactpma.runtime.libraries import np
from exactpma.runtime.wording import count_text

if TYPE_CHECKING:
    import galois

CycleEquation = tuple[Cycle, int]
"""A positive cycle, and the number modulo 2 of its edges (i, j), i < j, at which K[i,j] is negative."""

MAX_GALOIS_SIGNS = 400
"""galois reduces a system of this size in 0.1 s. Beyond it, XOR on integers gives the same answer sooner."""

_MAX_SWEPT_BLOCK = 12  # larger blocks are first compared at random, which finds a difference without a sweep
_MODEST_SWEEP = 22


@dataclass(frozen=True, repr=False)
class SignSystem:
    """Equations over GF(2) on the signs of the entries above the diagonal, and all their solutions.

    The unknown of an edge is 1 where its entry is negative, and the system is `matrix @ x == parities`.

    Examples
    --------
    >>> from exactpma import solve_pma
    >>> system = solve_pma([0, 0, -1, 0, -4, -9, -12]).sign_system
    >>> system.edges, system.matrix.tolist(), system.parities.tolist(), system.solution_count
    (((0, 1), (0, 2), (1, 2)), [[1, 1, 1]], [1], 4)
    """

    equations: tuple[CycleEquation, ...]
    _shape: Shape
    _signs: int

    @property
    def edges(self) -> tuple[Edge, ...]:
        """The unknowns, in the order of the columns."""
        return self._shape.graph.edges

    @property
    def matrix(self) -> "galois.FieldArray":
        """The coefficients as a galois GF(2) array, with a row for each equation."""
        rows = np.zeros((len(self.equations), len(self.edges)), np.uint8)
        for row, vector in zip(rows, self._vectors(), strict=True):
            row[list(bits(vector))] = 1
        return import_galois().GF2(rows)

    @property
    def parities(self) -> "galois.FieldArray":
        """The right-hand sides as a galois GF(2) array."""
        return import_galois().GF2(np.array([parity for _, parity in self.equations], np.uint8))

    def _vectors(self) -> list[int]:
        return [self._shape.graph.vector(cycle) for cycle, _ in self.equations]

    def _null_space(self, vectors: list[int]) -> tuple[int, ...]:
        method = solve_with_galois if len(self.edges) <= MAX_GALOIS_SIGNS else solve
        space = method([(vector, 0) for vector in vectors], len(self.edges))
        assert space is not None  # zero solves it
        return space.null_space

    @cached_property
    def _space(self) -> AffineSpace:
        return AffineSpace(self._signs, self._null_space(self._vectors()))

    def beyond_switching(self) -> tuple[int, ...]:
        """The null space, as bits, once a spanning forest keeps its signs: one vector a switching class."""
        ends = Span()
        forest = [1 << k for k, (i, j) in enumerate(self.edges) if ends.add(1 << i | 1 << j)]
        return self._null_space(self._vectors() + forest)

    @property
    def kernel(self) -> Kernel:
        """One solution."""
        return self._shape.kernel(self._signs)

    @property
    def null_space(self) -> list[list[Edge]]:
        """A basis of the null space. Negating the entries on such a set of edges gives another solution."""
        edges = self._shape.graph.edges
        return [sorted(edges[k] for k in bits(vector)) for vector in self._space.null_space]

    @property
    def solution_count(self) -> int:
        return self._space.size

    def kernels(self) -> Iterator[Kernel]:
        """Every solution, lazily."""
        return map(self._shape.kernel, self._space)

    def __repr__(self) -> str:
        equations = count_text(len(self.equations), "equation")
        return (
            f"<{equations} over GF(2) in {len(self.edges):,} signs, with 2^{len(self.null_space)} solutions>"
        )


class Solutions:
    """The solutions around `point`. A *rival* is another point: a positive cycle has the other sign."""

    def __init__(self, search: SignSearch, point: int, jobs: int | None = None) -> None:
        self.search, self.point, self._jobs = search, point, jobs
        self.shape = search.shape
        self.signs = search.signs(point)
        self.open_blocks = [block for block in search.blocks if search.unknowns(block)]
        self._block_kernels: dict[int, Kernel] = {}  # by their edges; a small one remembers its minors
        self._trees: dict[int, CutTree] = {}
        self._harmless: set[int] = set()  # sets of edges, each in one block, whose signs can all be changed

    @cached_property
    def kernel(self) -> Kernel:
        return self.shape.kernel(self.signs)

    def difference(self, rival: int, budget: StepBudget) -> tuple[Subset, Number] | None:
        """A minor that a rival changes, with its value here; None when all agree."""
        signs = self.search.signs(rival)
        for block in self.open_blocks:
            changed = (signs ^ self.signs) & block.edges
            if changed and changed not in self._harmless:
                items = self.shape.graph.vertices(block.edges)
                current, other = self._block_kernel(block), rational_twin(self.shape.kernel(signs, items))
                if positions := self._unequal_minor(current, other, budget):
                    return tuple(items[k] for k in positions), current.minor(positions)
                self._harmless.add(changed)
        return None

    def _unequal_minor(self, a: Kernel, b: Kernel, budget: StepBudget) -> Subset | None:
        if a.n <= _MAX_SWEPT_BLOCK:
            subset = first_difference(a, b, jobs=self._jobs, timeout=budget.deadline.remaining)
            budget.spend(a.n**2 if subset else 1 << a.n)
            return subset
        sweep = _MODEST_SWEEP if budget.steps is not None and a.is_rational and b.is_rational else None
        answer = equivalent(a, b, max_sweep=sweep, jobs=self._jobs, timeout=budget.deadline.remaining)
        budget.spend(a.n**2)
        if answer.equivalent is None:
            raise BudgetSpent(f"two kernels on {a.n} items could not be told apart or proved alike")
        return answer.witness.subset if answer.witness else None

    def rivals(self, unknowns: int, budget: StepBudget, objection: Objection | None = None) -> Iterator[int]:
        points = self.search.points(unknowns, self.point, budget, objection)
        return (point for point in points if point != self.point)

    def _block_kernel(self, block: Block) -> Kernel:
        if block.edges not in self._block_kernels:
            items = self.shape.graph.vertices(block.edges)
            self._block_kernels[block.edges] = rational_twin(self.shape.kernel(self.signs, items))
        return self._block_kernels[block.edges]

    def _tree(self, block: Block) -> CutTree:
        if block.edges not in self._trees:
            self._trees[block.edges] = cut_tree(self._block_kernel(block))
        return self._trees[block.edges]

    def order_tests(self, block: Block) -> list[Subset] | None:
        """Minors that, shared by a rival in this block, make it share all; None if cuts do not show any.

        Cut-transposes give rivals that span one dimension less than the tree's `choices`, the last being the
        transposition. If that is all the unknowns, each rival turns prime nodes and pairs of children in
        linear ones. It remains to keep those children in some order. Their items that have outside neighbours
        are all joined, and a minor of order 4 tells a cyclic three from an ordered three.
        """
        tree, graph = self._tree(block), self.shape.graph
        if self.search.unknowns(block).bit_count() != tree.choices - 1:
            return None
        items = graph.vertices(block.edges)
        tests = []
        for node in tree.nodes:
            if node.kind == "linear" and len(node.children) > 2:
                inside = [{items[k] for k in child} for child in node.children]
                outer, *ends = (
                    next(i for i in sorted(side) if (graph.neighbours[i].keys() - side).intersection(items))
                    for side in (set(items).difference(*inside), *inside)
                )
                tests += [tuple(sorted((outer, *three))) for three in combinations(ends, 3)]
        return tests

    def is_settled(self, block: Block, known: Container[Subset]) -> bool:
        """Whether the rivals in this block that have the known minors share all others too."""
        tests = self.order_tests(block)
        return tests is not None and all(subset in known for subset in tests)

    def cycle_choices(self, budget: StepBudget) -> int:
        """In how many ways the positive cycles can be signed. Transposing a block changes none of them."""
        budget.spend(0)
        with budget.deadline.polled():
            return math.prod(max(1, self._tree(block).class_count // 2) for block in self.open_blocks)

    def count(self, budget: StepBudget) -> int:
        """Each choice of the positive cycles' signs leaves 2^(edges - dimension) choices of the entries'."""
        choices = self.cycle_choices(budget)
        dimension = sum(len(block.generators) for block in self.search.blocks)
        return choices << len(self.shape.graph.edges) - dimension

    def kernels(self, budget: StepBudget, table: Minors | None = None) -> Iterator[Kernel]:
        """One kernel for each switching class that has all the same minors, or just those of a `table`."""
        null_space = self.sign_system().beyond_switching()
        for first in self._fitting_signs(budget, table):
            for signs in AffineSpace(first, null_space):
                budget.spend()
                yield self.shape.kernel(signs)

    def _fitting_signs(self, budget: StepBudget, table: Minors | None) -> Iterator[int]:
        def objection(point: int) -> tuple[Subset, Number] | None:
            if table is None:
                return self.difference(point, budget)
            return first_wrong_minor(self.search, point, table, budget)

        yield self.signs
        if self.open_blocks:
            yield from map(self.search.signs, self.rivals(self.search.unknowns(), budget, objection))

    def sign_system(self) -> SignSystem:
        """The system that gives each basis cycle the sign that it has here."""
        graph, basis = self.shape.graph, self.shape.cycle_basis
        equations = tuple((cycle, dot(graph.vector(cycle), self.signs)) for cycle in basis)
        return SignSystem(equations, self.shape, self.signs)
