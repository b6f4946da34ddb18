"""Find signs that fit the minors, or the minors that no signs fit.

`SignSearch` uses linear algebra over GF(2) as far as the minors force the signs, and then backjumping.
`Fitting` chooses the minors to show it.

Switching and transposing blocks change no minor, so only one edge for each dimension of the positive cycle
space needs a sign; the rest stay positive. A *point* has bit k + 1 set when the entry at edge k is negative,
and bit 0 always set. A *form* is a vector whose dot product with a point is the parity of a cycle.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, islice
from operator import or_, xor

from exactpma.graphs.signed import Block, SignedGraph
from exactpma.linalg.gf2 import Span, dot
from exactpma.linalg.subsets import Subset, bits
from exactpma.minors.engine import first_difference
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.pma.signed.shape import LocalMinor, Shape
from exactpma.pma.source import MODEST_STEPS, MinorSource, MissingMinor, items_of, subsets_given_among
from exactpma.runtime.budget import BudgetSpent, StepBudget

_MOST_UNKNOWNS = 4  # a minor with more is not tried on every choice; it waits for the search

Objection = Callable[[int], tuple[Subset, Number] | None]
"""Given a point: a minor that it gets wrong, with the right value; or None."""


class Inconsistent(Exception):
    """No choice of signs gives all of these minors."""

    def __init__(self, subsets: Iterable[Subset]) -> None:
        self.subsets = tuple(subsets)


@dataclass(frozen=True, eq=False)
class _Constraint:
    minor: LocalMinor
    value: Number
    forms: list[int]
    """The parities of the minor's cycles, in unknowns that no equation has eliminated."""
    equations_used: int

    @property
    def unknowns(self) -> int:
        return reduce(or_, self.forms, 0) & ~1

    def fits(self, point: int) -> bool:
        return self.minor(sum(dot(form, point) << k for k, form in enumerate(self.forms))) == self.value


class SignSearch:
    """What the minors seen so far say about the signs. Nothing that fits them is ever discarded."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.blocks = shape.graph.blocks()
        self._coordinates = sum(1 << place for block in self.blocks for place in block.generators)
        self._equations = Span()  # forms that must vanish
        self._sources: list[tuple[Subset, int]] = []  # of each equation: a minor, and the equations it used
        self._undigested: list[_Constraint] = []  # minors that say more than their linear consequences

    def unknowns(self, block: Block | None = None) -> int:
        """The bits of a point that no equation fixes, in one block or in all."""
        return (self._coordinates & (block.edges if block else -1)) << 1 & ~self._equations.pivots

    def signs(self, point: int) -> int:
        """The signs of all edges, completed by the equations."""
        return self._equations.orthogonal(point) >> 1

    def consult(self, subset: Subset, minor: Callable[[Subset], Number]) -> None:
        """Ask for a minor and learn from it, unless the equations already fix its value."""
        local = LocalMinor(self.shape, subset)
        forms, used = self._forms(local)
        if any(form > 1 for form in forms):
            self._digest(_Constraint(local, minor(subset), forms, used))

    def require(self, subset: Subset, value: Number) -> None:
        """Learn from a minor in any case."""
        self._digest(self._constraint(LocalMinor(self.shape, subset), value))

    def propagate(self, budget: StepBudget) -> None:
        """Go over the undigested minors again, until they yield no new equation."""
        known = -1
        while known < len(self._equations):
            known, waiting, self._undigested = len(self._equations), self._undigested, []
            for constraint in waiting:
                budget.spend()
                if constraint.unknowns & self._equations.pivots:
                    self._digest(self._constraint(constraint.minor, constraint.value))
                else:
                    self._undigested.append(constraint)

    def _forms(self, minor: LocalMinor) -> tuple[list[int], int]:
        reduced = [self._equations.reduce((cycle & self._coordinates) << 1) for cycle in minor.cycles]
        return [form for form, _ in reduced], reduce(or_, (used for _, used in reduced), 0)

    def _constraint(self, minor: LocalMinor, value: Number) -> _Constraint:
        return _Constraint(minor, value, *self._forms(minor))

    def _digest(self, constraint: _Constraint) -> None:
        """Try each choice of the minor's unknowns, and add the equations that all fitting ones satisfy."""
        local = Span()
        unknowns = [form & ~1 for form in constraint.forms if local.add(form & ~1)]
        if len(unknowns) > _MOST_UNKNOWNS:
            self._undigested.append(constraint)
            return
        in_unknowns = [(local.reduce(form & ~1)[1], form & 1) for form in constraint.forms]
        fitting = [
            choice
            for choice in range(1 << len(unknowns))
            if constraint.value
            == constraint.minor(sum((dot(x, choice) ^ odd) << k for k, (x, odd) in enumerate(in_unknowns)))
        ]
        if not fitting:
            raise Inconsistent(self._causes([constraint]))
        directions = Span(choice ^ fitting[0] for choice in fitting)
        for free in bits((1 << len(unknowns)) - 1 & ~directions.pivots):
            normal = directions.orthogonal(1 << free)
            self._equations.add(reduce(xor, (unknowns[k] for k in bits(normal))) | dot(normal, fitting[0]))
            self._sources.append((constraint.minor.subset, constraint.equations_used))
        if len(fitting) < 1 << len(directions):
            self._undigested.append(constraint)

    def _causes(self, constraints: Iterable[_Constraint]) -> list[Subset]:
        """These minors, after those behind every equation that they rely on."""
        last = list(constraints)
        needed = reduce(or_, (constraint.equations_used for constraint in last), 0)
        subsets = [constraint.minor.subset for constraint in reversed(last)]
        for k in reversed(range(len(self._sources))):
            if needed >> k & 1:
                subsets.append(self._sources[k][0])
                needed |= self._sources[k][1]
        return list(dict.fromkeys(reversed(subsets)))

    def first_point(self, budget: StepBudget) -> int:
        """A point that fits every minor seen so far; Inconsistent when there is none."""
        self.propagate(budget)
        failed: dict[_Constraint, None] = {}
        point = next(self.points(self.unknowns(), 1, budget, failed=failed), None)
        if point is None:
            raise Inconsistent(self._causes(sorted(failed, key=lambda c: c.unknowns.bit_length())))
        return point

    def points(
        self,
        unknowns: int,
        point: int,
        budget: StepBudget,
        objection: Objection | None = None,
        failed: dict[_Constraint, None] | None = None,
    ) -> Iterator[int]:
        """Each point that fits the minors seen, meets no objection, and equals `point` outside `unknowns`.

        Depth first, with conflict-directed backjumping: a minor is tested as soon as its last unknown is set,
        and a dead end returns to the latest unknown that had a part in it. Call `propagate` first.
        """
        order = list(bits(unknowns))
        depth_of = {place: depth for depth, place in enumerate(order)}
        tests: list[list[tuple[_Constraint, int]]] = [[] for _ in order]

        def watch(constraint: _Constraint) -> int:
            if involved := constraint.unknowns & unknowns:
                tests[depth_of[involved.bit_length() - 1]].append((constraint, involved))
            return involved

        for constraint in self._undigested:
            watch(constraint)
        tried, blamed, depth = [0] * (len(order) + 1), [0] * (len(order) + 1), 0
        while True:
            budget.spend()
            if depth == len(order):
                if wrong := objection and objection(point):
                    culprits = watch(self._constraint(LocalMinor(self.shape, wrong[0]), wrong[1]))
                else:
                    yield point
                    culprits = unknowns
            elif tried[depth] == 2:
                culprits = blamed[depth]
            else:
                point = point & ~(1 << order[depth]) | tried[depth] << order[depth]
                tried[depth] += 1
                broken = next((test for test in tests[depth] if not test[0].fits(point)), None)
                if broken is None:
                    depth += 1
                    tried[depth] = blamed[depth] = 0
                    continue
                culprits = broken[1]
                if failed is not None:
                    failed[broken[0]] = None
            if not culprits:
                return
            latest = culprits.bit_length() - 1
            depth = depth_of[latest]
            blamed[depth] |= culprits ^ 1 << latest


class Fitting:
    """The problem on the items `items`. Its steps raise Inconsistent when it has no solution."""

    def __init__(
        self, source: MinorSource, shape: Shape, budget: StepBudget, items: Subset | None = None
    ) -> None:
        self.source, self.budget = source, budget
        self.items = tuple(range(source.n)) if items is None else items
        self.shape = shape if items is None else shape.restricted(items)
        self.search = SignSearch(self.shape)
        self.missing: list[Subset] = []
        """The minors of basis cycles that a partial list lacks."""

    def consult_cycles(self) -> None:
        """One minor for each basis cycle, which fixes every sign of a generic kernel."""
        subsets = dict.fromkeys(tuple(sorted(cycle)) for cycle in self.shape.cycle_basis)
        for subset in subsets:
            self.budget.spend()
            try:
                self.search.consult(subset, self.source.minor)
            except MissingMinor:
                self.missing.append(subset)
        self.search.propagate(self.budget)
        self._consult_four_cycles(subsets)
        if self.missing and self.budget.steps is None:  # naming the gap is more use than a blind search
            self.budget = self.budget.limited(MODEST_STEPS)

    def _consult_four_cycles(self, consulted: Container[Subset]) -> None:
        """Where a choice is left, the other minors of order 4 are the cheapest way to narrow it."""
        for block in self.search.blocks:
            if self.search.unknowns(block):
                items = self.shape.graph.vertices(block.edges)
                for subset in islice(_four_cycles(self.shape.graph, items), 10 * len(items) ** 2 + 20_000):
                    self.budget.spend()
                    if subset not in consulted:
                        with suppress(MissingMinor):
                            self.search.consult(subset, self.source.minor)
                    if not self.search.unknowns(block):
                        break
        self.search.propagate(self.budget)

    def fit(self, solvable: set[Subset]) -> int:
        """A point that fits every listed minor on the items; for an oracle, every minor asked for.

        Each wrong minor joins the constraints, so none is wrong twice and the loop ends. `solvable` holds
        the smaller sets of items that were tried on their own.
        """
        while True:
            point = self.search.first_point(self.budget)
            wrong = self.listed_objection(point)
            if wrong is None:
                return point
            subset = wrong[0]
            self.search.require(subset, self.source.minor(subset))
            # If these items alone have no solution, learn it without varying all the others.
            if self.search.unknowns() and len(subset) < len(self.items) and subset not in solvable:
                solvable.add(subset)
                _solve_on(subset, self.source, self.shape, self.budget, solvable)

    def listed_objection(self, point: int) -> tuple[Subset, Number] | None:
        table = self.source.table
        if table is None:
            return None
        if len(self.items) == table.n:
            return first_wrong_minor(self.search, point, table, self.budget, self.source.jobs)
        kernel = self.shape.kernel(self.search.signs(point), self.items)
        place = {item: k for k, item in enumerate(self.items)}
        for subset in subsets_given_among(table, self.items):
            self.budget.spend()
            if len(subset) > 2 and kernel.minor(place[item] for item in subset) != table[subset]:
                return subset, table[subset]
        return None


def first_wrong_minor(
    search: SignSearch, point: int, table: Minors, budget: StepBudget, jobs: int | None = None
) -> tuple[Subset, Number] | None:
    """A listed minor that the kernel at this point does not have, with its listed value."""
    budget.spend(0)
    kernel = search.shape.kernel(search.signs(point))
    wrong = first_difference(kernel, table, jobs=jobs, timeout=budget.deadline.remaining)
    if budget.steps is not None:  # charged afterwards: one comparison is always affordable
        budget.steps = max(0, budget.steps - (len(table) if wrong is None else table.n**2))
    return None if wrong is None else (wrong, table[wrong])


def smallest_contradiction(
    subsets: tuple[Subset, ...], source: MinorSource, shape: Shape, budget: StepBudget
) -> tuple[Subset, ...]:
    """Inconsistent minors on few items: drop each item, then each minor, that can go."""
    budget = budget.limited(MODEST_STEPS)
    with suppress(BudgetSpent):
        for item in reversed(items_of(subsets)):
            if item in (items := items_of(subsets)) and len(items) > 3:
                try:
                    _solve_on(tuple(i for i in items if i != item), source, shape, budget, set())
                except Inconsistent as smaller:
                    subsets = smaller.subsets
        shape = shape.restricted(items_of(subsets))
        for spared in subsets:
            if spared in subsets and len(subsets) > 1:
                search = SignSearch(shape)
                try:
                    for subset in (subset for subset in subsets if subset != spared):
                        budget.spend(len(subset))
                        search.require(subset, source.minor(subset))
                    search.first_point(budget)
                except Inconsistent as fewer:
                    subsets = fewer.subsets
    return subsets


def _solve_on(
    items: Subset, source: MinorSource, shape: Shape, budget: StepBudget, solvable: set[Subset]
) -> None:
    part = Fitting(source, shape, budget, items)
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
