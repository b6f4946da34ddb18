"""Find signs that fit the minors on a set of items, or the minors that no signs fit."""

from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import combinations, islice

from exactpma.graphs.cycles import CycleBasis, positive_cycle_basis
from exactpma.graphs.signed import SignedGraph
from exactpma.linalg.subsets import Subset
from exactpma.minors.compare import first_difference
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.pma.effort import Effort
from exactpma.pma.signed.shape import Shape
from exactpma.pma.signed.sign_search import Inconsistent, SignSearch
from exactpma.pma.source import MissingMinor, Source, items_of, listed_among
from exactpma.runtime.budget import BudgetSpent


class Fitting:
    """The problem on the items `items`. Its steps raise Inconsistent when it has no solution."""

    def __init__(self, source: Source, shape: Shape, effort: Effort, items: Subset | None = None) -> None:
        self.source, self.effort = source, effort
        self.items = tuple(range(source.n)) if items is None else items
        self.shape = shape if items is None else shape.restricted(items)
        self.search = SignSearch(self.shape)
        self.missing: list[Subset] = []
        """The minors of basis cycles that a partial list lacks."""

    def consult_cycles(self, basis: CycleBasis | None = None) -> CycleBasis:
        """One minor for each basis cycle, which fixes every sign of a generic kernel."""
        if basis is None:
            basis = positive_cycle_basis(self.shape.graph, timeout=self.effort.deadline.remaining)
        subsets = dict.fromkeys(tuple(sorted(cycle)) for cycle in basis)
        for subset in subsets:
            self.effort.spend()
            try:
                self.search.consult(subset, self.source.minor)
            except MissingMinor:
                self.missing.append(subset)
        self.search.propagate(self.effort)
        self._consult_four_cycles(subsets)
        if self.missing and self.effort.steps is None:  # naming the gap is more use than a blind search
            self.effort = self.effort.limited()
        return basis

    def _consult_four_cycles(self, consulted: Container[Subset]) -> None:
        """Where a choice is left, the other minors of order 4 are the cheapest way to narrow it."""
        for block in self.search.blocks:
            if self.search.unknowns(block):
                items = self.shape.graph.vertices(block.edges)
                for subset in islice(_four_cycles(self.shape.graph, items), 10 * len(items) ** 2 + 20_000):
                    self.effort.spend()
                    if subset not in consulted:
                        with suppress(MissingMinor):
                            self.search.consult(subset, self.source.minor)
                    if not self.search.unknowns(block):
                        break
        self.search.propagate(self.effort)

    def fit(self, solvable: set[Subset]) -> int:
        """A point that fits every listed minor on the items; for an oracle, every minor asked for.

        Each wrong minor joins the constraints, so none is wrong twice and the loop ends. `solvable` holds
        the smaller sets of items that were tried on their own.
        """
        while True:
            point = self.search.first_point(self.effort)
            wrong = self.listed_objection(point)
            if wrong is None:
                return point
            subset = wrong[0]
            self.search.require(subset, self.source.minor(subset))
            # If these items alone have no solution, learn it without varying all the others.
            if self.search.unknowns() and len(subset) < len(self.items) and subset not in solvable:
                solvable.add(subset)
                _solve_on(subset, self.source, self.shape, self.effort, solvable)

    def listed_objection(self, point: int) -> tuple[Subset, Number] | None:
        table = self.source.table
        if table is None:
            return None
        if len(self.items) == table.n:
            return first_wrong_minor(self.search, point, table, self.effort, self.source.jobs)
        kernel = self.shape.kernel(self.search.signs(point), self.items)
        place = {item: k for k, item in enumerate(self.items)}
        for subset in listed_among(table, self.items):
            self.effort.spend()
            if len(subset) > 2 and kernel.minor(place[item] for item in subset) != table[subset]:
                return subset, table[subset]
        return None


def first_wrong_minor(
    search: SignSearch, point: int, table: Minors, effort: Effort, jobs: int | None = None
) -> tuple[Subset, Number] | None:
    """A listed minor that the kernel at this point does not have, with its listed value."""
    effort.spend(0)
    kernel = search.shape.kernel(search.signs(point))
    wrong = first_difference(kernel, table, jobs=jobs, timeout=effort.deadline.remaining)
    if effort.steps is not None:  # charged afterwards: one comparison is always affordable
        effort.steps = max(0, effort.steps - (len(table) if wrong is None else table.n**2))
    return None if wrong is None else (wrong, table[wrong])


def narrowed(subsets: tuple[Subset, ...], source: Source, shape: Shape, effort: Effort) -> tuple[Subset, ...]:
    """Inconsistent minors on few items: drop each item, then each minor, that can go."""
    effort = effort.limited()
    with suppress(BudgetSpent):
        for item in reversed(items_of(subsets)):
            if item in (items := items_of(subsets)) and len(items) > 3:
                try:
                    _solve_on(tuple(i for i in items if i != item), source, shape, effort, set())
                except Inconsistent as smaller:
                    subsets = smaller.subsets
        shape = shape.restricted(items_of(subsets))
        for spared in subsets:
            if spared in subsets and len(subsets) > 1:
                search = SignSearch(shape)
                try:
                    for subset in (subset for subset in subsets if subset != spared):
                        effort.spend(len(subset))
                        search.require(subset, source.minor(subset))
                    search.first_point(effort)
                except Inconsistent as fewer:
                    subsets = fewer.subsets
    return subsets


def _solve_on(items: Subset, source: Source, shape: Shape, effort: Effort, solvable: set[Subset]) -> None:
    part = Fitting(source, shape, effort, items)
    part.consult_cycles()
    part.fit(solvable)


def _four_cycles(graph: SignedGraph, items: Subset) -> Iterator[Subset]:
    """The sets of four of these items that carry a cycle, each once, by least item."""
    inside = set(items)
    for first in items:
        inside.remove(first)
        seen: set[Subset] = set()
        for left, right in combinations(sorted(graph.neighbours[first].keys() & inside), 2):
            for far in sorted(graph.neighbours[left].keys() & graph.neighbours[right].keys() & inside):
                if (subset := (first, *sorted((left, right, far)))) not in seen:
                    seen.add(subset)
                    yield subset
