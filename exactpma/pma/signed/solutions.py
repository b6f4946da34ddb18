"""All the signed kernels that share the minors of one, and their linear system over GF(2).

Minors multiply across components and are fixed across a cut vertex, so the blocks vary independently.
"""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import TYPE_CHECKING

from exactpma.graphs.cycles import CycleBasis, positive_cycle_basis
from exactpma.graphs.signed import Block, Cycle, Edge
from exactpma.linalg.gf2 import AffineSpace, Span, dot, solve, solve_with_galois
from exactpma.linalg.kernel import Kernel, rational_twin
from exactpma.linalg.subsets import Subset, bits
from exactpma.minors.engine import first_difference, principal_minors
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.pma.cuts import CutTree, cut_tree
from exactpma.pma.equivalence import equivalent
from exactpma.pma.signed.shape import Shape
from exactpma.pma.signed.sign_search import Objection, SignSearch
from exactpma.runtime.budget import BudgetSpent, StepBudget
from exactpma.runtime.jit import import_galois

if TYPE_CHECKING:
    import galois

CycleEquation = tuple[Cycle, int]
"""A positive cycle, and the number modulo 2 of its edges (i, j), i < j, at which K[i,j] is negative."""

MAX_GALOIS_SIGNS = 400
"""galois reduces a system of this size in 0.1 s. Beyond it, XOR on integers gives the same answer sooner."""

_TABLED_ITEMS = 12  # larger blocks are first compared at random, which finds a difference without a sweep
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
        import numpy as np

        rows = np.zeros((len(self.equations), len(self.edges)), np.uint8)
        for row, vector in zip(rows, self._vectors(), strict=True):
            row[list(bits(vector))] = 1
        return import_galois().GF2(rows)

    @property
    def parities(self) -> "galois.FieldArray":
        """The right-hand sides as a galois GF(2) array."""
        import numpy as np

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
        equations = f"{len(self.equations):,} equation{'s' * (len(self.equations) != 1)}"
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
        self._trees: dict[int, CutTree] = {}
        self._tables: dict[Subset, Minors] = {}
        self._agreeing: set[tuple[Subset, int]] = set()

    @cached_property
    def basis(self) -> CycleBasis:
        return positive_cycle_basis(self.shape.graph)

    def difference(self, items: Subset, rival: int, budget: StepBudget) -> tuple[Subset, Number] | None:
        """A minor among these items that a rival changes, with its value here; None when all agree."""
        if rival == self.point or (items, rival) in self._agreeing:
            return None
        compare = self._against_table if len(items) <= _TABLED_ITEMS else self._by_equivalence
        if found := compare(items, self.shape.kernel(self.search.signs(rival), items), budget):
            budget.spend(len(items) ** 2)
            return tuple(items[k] for k in found[0]), found[1]
        self._agreeing.add((items, rival))
        budget.spend(1 << len(items) if len(items) <= _TABLED_ITEMS else len(items) ** 2)
        return None

    def _against_table(
        self, items: Subset, other: Kernel, budget: StepBudget
    ) -> tuple[Subset, Number] | None:
        if items not in self._tables:
            current = self.shape.kernel(self.signs, items)
            self._tables[items] = principal_minors(
                current, jobs=self._jobs, timeout=budget.deadline.remaining
            )
        table = self._tables[items]
        subset = first_difference(other, table, jobs=self._jobs, timeout=budget.deadline.remaining)
        return None if subset is None else (subset, table[subset])

    def _by_equivalence(
        self, items: Subset, other: Kernel, budget: StepBudget
    ) -> tuple[Subset, Number] | None:
        current, other = rational_twin(self.shape.kernel(self.signs, items)), rational_twin(other)
        sweep = (
            _MODEST_SWEEP if budget.steps is not None and current.is_rational and other.is_rational else None
        )
        answer = equivalent(
            current, other, max_sweep=sweep, jobs=self._jobs, timeout=budget.deadline.remaining
        )
        if answer.equivalent is None:
            budget.deadline.check()
            raise BudgetSpent(f"two kernels on {len(items)} items could not be told apart or proved alike")
        return None if answer.witness is None else (answer.witness.subset, answer.witness.minors[0])

    def rivals(self, unknowns: int, budget: StepBudget, objection: Objection | None = None) -> Iterator[int]:
        points = self.search.points(unknowns, self.point, budget, objection)
        return (point for point in points if point != self.point)

    def alike_in(self, block: Block, budget: StepBudget) -> Iterator[int]:
        """The rivals in one block that have all the same minors."""
        objection = partial(self.difference, self.shape.graph.vertices(block.edges), budget=budget)
        return self.rivals(self.search.unknowns(block), budget, objection)

    def _tree(self, block: Block) -> CutTree:
        if block.edges not in self._trees:
            items = self.shape.graph.vertices(block.edges)
            self._trees[block.edges] = cut_tree(self.shape.kernel(self.signs, items))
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

    def kernels(self, budget: StepBudget, objection: Objection | None = None) -> Iterator[Kernel]:
        """One kernel for each switching class; with an `objection`, for each class that it lets pass."""
        searches: list[Callable[[], Iterator[int]]]
        if objection:
            searches = [partial(self.rivals, self.search.unknowns(), budget, objection)]
        else:
            searches = [partial(self.alike_in, block, budget) for block in self.open_blocks]
        null_space = self.sign_system().beyond_switching()
        for point in _combinations(self.point, searches):
            first = self.signs if point == self.point else self.search.signs(point)
            for signs in AffineSpace(first, null_space):
                budget.spend()
                yield self.shape.kernel(signs)

    def sign_system(self) -> SignSystem:
        """The system that gives each basis cycle the sign that it has here."""
        equations = tuple((cycle, dot(self.shape.graph.vector(cycle), self.signs)) for cycle in self.basis)
        return SignSystem(equations, self.shape, self.signs)


def _combinations(point: int, searches: Sequence[Callable[[], Iterator[int]]]) -> Iterator[int]:
    """The point, with each search's part of it kept or taken from one of its rivals: a lazy odometer."""
    running = [search() for search in searches]
    changes = [0] * len(searches)
    while True:
        yield point ^ sum(changes)
        for wheel, search in enumerate(searches):
            rival = next(running[wheel], None)
            if rival is not None:
                changes[wheel] = rival ^ point
                break
            running[wheel], changes[wheel] = search(), 0
        else:
            return
