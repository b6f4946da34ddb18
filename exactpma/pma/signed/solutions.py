"""All the signed kernels that share the minors of one.

Minors multiply across components and are fixed across a cut vertex, so the blocks vary independently.
"""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from itertools import combinations

from exactpma.graphs.cycles import CycleBasis
from exactpma.graphs.signed import Block
from exactpma.linalg.gf2 import AffineSpace, dot
from exactpma.linalg.kernel import Kernel, rational_twin
from exactpma.linalg.subsets import Subset
from exactpma.minors.compare import first_difference
from exactpma.minors.engine import principal_minors
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.pma.cuts.structure import CutTree, cut_tree
from exactpma.pma.effort import Effort
from exactpma.pma.equivalence import equivalent
from exactpma.pma.signed.sign_search import Objection, SignSearch
from exactpma.pma.signed.sign_system import SignSystem
from exactpma.runtime.budget import BudgetSpent

_TABLED_ITEMS = 12  # larger blocks are first compared at random, which finds a difference without a sweep
_MODEST_SWEEP = 22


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

    def difference(self, items: Subset, rival: int, effort: Effort) -> tuple[Subset, Number] | None:
        """A minor among these items that a rival changes, with its value here; None when all agree."""
        if rival == self.point or (items, rival) in self._agreeing:
            return None
        compare = self._against_table if len(items) <= _TABLED_ITEMS else self._by_equivalence
        if found := compare(items, self.shape.kernel(self.search.signs(rival), items), effort):
            effort.spend(len(items) ** 2)
            return tuple(items[k] for k in found[0]), found[1]
        self._agreeing.add((items, rival))
        effort.spend(1 << len(items) if len(items) <= _TABLED_ITEMS else len(items) ** 2)
        return None

    def _against_table(self, items: Subset, other: Kernel, effort: Effort) -> tuple[Subset, Number] | None:
        if items not in self._tables:
            own = self.shape.kernel(self.signs, items)
            self._tables[items] = principal_minors(own, jobs=self._jobs, timeout=effort.deadline.remaining)
        table = self._tables[items]
        subset = first_difference(other, table, jobs=self._jobs, timeout=effort.deadline.remaining)
        return None if subset is None else (subset, table[subset])

    def _by_equivalence(self, items: Subset, other: Kernel, effort: Effort) -> tuple[Subset, Number] | None:
        own, other = rational_twin(self.shape.kernel(self.signs, items)), rational_twin(other)
        sweep = _MODEST_SWEEP if effort.steps is not None and own.is_rational and other.is_rational else None
        answer = equivalent(own, other, max_sweep=sweep, jobs=self._jobs, timeout=effort.deadline.remaining)
        if answer.equivalent is None:
            effort.deadline.check()
            raise BudgetSpent(f"two kernels on {len(items)} items could not be told apart or proved alike")
        return None if answer.witness is None else (answer.witness.subset, answer.witness.minors[0])

    def rivals(self, unknowns: int, effort: Effort, objection: Objection | None = None) -> Iterator[int]:
        points = self.search.points(unknowns, self.point, effort, objection)
        return (point for point in points if point != self.point)

    def alike_in(self, block: Block, effort: Effort) -> Iterator[int]:
        """The rivals in one block that have all the same minors."""
        objection = partial(self.difference, self.shape.graph.vertices(block.edges), effort=effort)
        return self.rivals(self.search.unknowns(block), effort, objection)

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

    def cycle_choices(self, effort: Effort) -> int:
        """In how many ways the positive cycles can be signed. Transposing a block changes none of them."""
        effort.spend(0)
        with effort.deadline.polled():
            return math.prod(max(1, self._tree(block).class_count // 2) for block in self.open_blocks)

    def count(self, effort: Effort) -> int:
        """Each choice of the positive cycles' signs leaves 2^(edges - dimension) choices of the entries'."""
        choices = self.cycle_choices(effort)
        dimension = sum(len(block.generators) for block in self.search.blocks)
        return choices << len(self.shape.graph.edges) - dimension

    def kernels(
        self, basis: CycleBasis, effort: Effort, objection: Objection | None = None
    ) -> Iterator[Kernel]:
        """One kernel for each switching class; with an `objection`, for each class that it lets pass."""
        searches: list[Callable[[], Iterator[int]]]
        if objection:
            searches = [partial(self.rivals, self.search.unknowns(), effort, objection)]
        else:
            searches = [partial(self.alike_in, block, effort) for block in self.open_blocks]
        null_space = self.sign_system(basis).beyond_switching()
        for point in _combinations(self.point, searches):
            for signs in AffineSpace(self.search.signs(point), null_space):
                effort.spend()
                yield self.shape.kernel(signs)

    def sign_system(self, basis: CycleBasis) -> SignSystem:
        """The system that gives each basis cycle the sign that it has here."""
        equations = tuple((cycle, dot(self.shape.graph.vector(cycle), self.signs)) for cycle in basis)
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
