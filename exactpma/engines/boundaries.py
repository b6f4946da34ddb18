"""Cases on which a wrong formula would show: those on each side of every comparison.

A small space is listed whole. Otherwise each case gives two lists of comparisons: those that the user's
function makes of recorded numbers, and those that the formula makes. For a side that no case has yet taken,
steering.py moves the entries until that side holds and the comparisons ahead of it come out as before. The
entries may leave a finite space, since a formula stands for the function on all rational entries.

Edges and codes (of complex numbers and field elements) record no comparisons. There the branches that the
tracer met stand in for the function's list, and get the first half of the work. Elsewhere they come last.
"""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from exactpma.engines.layout import Layout, SpaceFactor
from exactpma.engines.steering import CALL_COST, Point, Steering, cost_of
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate, values_at
from exactpma.formula.flint_values import FlintEvaluator, as_flint, as_fractions
from exactpma.formula.nodes import ZERO, Node
from exactpma.numbers.rationals import to_flint
from exactpma.runtime.budget import poll
from exactpma.spaces.parts import seeded
from exactpma.spaces.trial import Spreading, Unmet
from exactpma.tracing.paths import Trace
from exactpma.tracing.recording import Comparison, Recorded, Relation, opposite, relation_node

WORK = 50_000
_FOR_A_PROOF = 2  # times as much, since a proof takes longer than a sweep and says more
SMALL_SPACE = 256
_DRAWS = 6
_MOST_PATHS = 32  # new combinations of sides are sought until there are this many cases
_ATTEMPTS = 2  # at one side, each from another case
_MOST_DEGREE = 5_000  # past this, the value at a moved entry may be too long to compute


class Probe(NamedTuple):
    """A member of the part, and what the formula says of it."""

    member: Any
    raises: bool
    meets_hypotheses: bool
    results: list[Any]


def probes(
    layout: Layout, fixed: Mapping[SpaceFactor, Any], function: Spreading, trace: Trace, work: int = WORK
) -> Iterator[Probe]:
    """The cases on which to hold a trace against its function. The work is shared among a part's formulas."""
    work *= _FOR_A_PROOF if layout.part.has_symbols else 1
    return _Search(layout, fixed, function, trace, work // max(1, layout.formula_count)).probes()


class _Goal(NamedTuple):
    """A side to reach, from a case that came out otherwise. The least rank goes first."""

    rank: tuple[int, ...]
    side: Relation
    start: Point
    path: Sequence[Comparison]
    position: int
    taken: set[Relation] | None  # the sides that its path's kind has taken; None for a new combination


class _Search:
    def __init__(
        self, layout: Layout, fixed: Mapping[SpaceFactor, Any], function: Spreading, trace: Trace, work: int
    ) -> None:
        self._layout, self._fixed, self._function, self._trace = layout, dict(fixed), function, trace
        self._random = seeded("check", layout.part.description)
        self._steering = Steering(layout, self._random, work)
        self._evaluator = FlintEvaluator([trace.raises, trace.hypothesis, *trace.results])
        self._nodes = self._evaluator.order
        self._comparing = nodes.fold(self._nodes, _has_comparison)
        self._goals: list[_Goal] = []
        self._numbers = itertools.count()
        self._taken: tuple[set[Relation], set[Relation]] = set(), set()  # by the function, and the formula
        self._combinations: set[int] = set()
        self._attempts: Counter[Relation] = Counter()
        self._tried: set[tuple[tuple[int, int], ...]] = set()
        self._degrees: dict[Node, int] = {}
        self._cases: list[tuple[Point, dict[Node, Any]]] = []  # those probed, with the values known there

    def probes(self) -> Iterator[Probe]:
        layout, free = self._layout, self._layout.free_factors
        size = math.prod(factor.part.size or math.inf for factor in free)
        is_small = size * layout.formula_count <= SMALL_SPACE
        if is_small and size * cost_of(self._nodes) <= 20 * self._steering.work:
            for indices in itertools.product(*(range(factor.part.size or 0) for factor in free)):
                members = {f: f.part.member(index, 0) for f, index in zip(free, indices, strict=True)}
                member = layout.member(members | self._fixed)
                yield self._probe(member, layout.point(member))[0]
            return
        for node in (self._trace.raises, self._trace.hypothesis, *self._trace.results):
            self._degree(node)
        if self._steering.codes:
            yield from self._branch_probes(self._steering.work // 2)
        yield from self._comparison_probes()
        if not self._steering.codes:
            yield from self._branch_probes(self._steering.work // 10)

    def _drawn(self) -> Any:
        free = self._layout.free_factors
        drawn = {factor: (factor.grid or factor.part).draw(self._random) for factor in free}
        return self._layout.member(drawn | self._fixed)

    def _comparison_probes(self) -> Iterator[Probe]:
        for _ in range(_DRAWS):  # they alternate with the others, so that a long formula gets some of each
            yield from self._explore(self._drawn())
            if self._steering.work <= 0:
                return
            for member in itertools.islice(self._steered_members(), 3):
                yield from self._explore(member)
        for member in self._steered_members():
            yield from self._explore(member)

    def _probe(self, member: Any, point: Point) -> tuple[Probe, dict[Node, Any]]:
        """What the formula says of the member, and the values that went into that."""
        poll()
        values, trace = self._evaluator.at(as_flint(point)), self._trace
        raises, is_met = values[trace.raises], values[trace.hypothesis]
        results = as_fractions({node: values[node] for node in trace.results if is_met and not raises})
        return Probe(member, raises, is_met, list(map(results.get, trace.results))), values

    def _explore(self, member: Any) -> Iterator[Probe]:
        point = self._layout.point(member)
        self._steering.work -= CALL_COST
        if (key := tuple(x.as_integer_ratio() for x in point.values())) in self._tried:
            return
        self._tried.add(key)
        probe, values = self._probe(member, point)
        self._cases.append((point, values))
        yield probe
        self._steering.work -= 3 * cost_of(values)  # the plain run and the recorded one are alike in length
        if self._steering.work > 0:
            paths = self._function_path(point), self._formula_path(values)
            for path, other, taken in zip(paths, reversed(paths), self._taken, strict=True):
                self._add_goals(point, path, {comparison.side for comparison in other}, taken)

    def _branch_probes(self, share: int) -> Iterator[Probe]:
        """A case on each side of the tracer's branches that none has yet taken, while the share lasts."""
        least_work = self._steering.work - share
        cases: list[tuple[Point, dict[Node, Any]]] = []
        for side in self._branch_sides() if share > 0 else ():
            cases += [(point, as_fractions(values)) for point, values in self._cases[len(cases) :]]
            if self._steering.work <= least_work:
                return
            if not self._steering.codes and self._degree(side) > _MOST_DEGREE:
                continue
            if any(self._values(side, point, values)[side] for point, values in reversed(cases)):
                continue
            # A side may be out of reach, so no one side gets all that is left.
            member = self._member_on(side, (self._steering.work + least_work) // 2)
            if member is not None:
                probe, values = self._probe(member, point := self._layout.point(member))
                self._cases.append((point, values))
                self._steering.work -= 2 * cost_of(values)
                yield probe

    def _branch_sides(self) -> Iterator[Node]:
        """Those that the formula has lost go first, and the late before the early, which they often imply."""
        in_formula = set(self._nodes)
        lost, kept = [], []
        for branch in reversed(self._trace.branches):
            if branch.condition in in_formula or nodes.negation(branch.condition) in in_formula:
                kept.append(branch)
            else:
                lost.append(branch)
        for branches in (lost, kept) if self._steering.codes else (lost,):
            yield from (nodes.conjunction(ahead, condition) for ahead, condition in branches)
            yield from (nodes.conjunction(ahead, nodes.negation(condition)) for ahead, condition in branches)

    def _values(self, root: Node, point: Point, known: dict[Node, Any]) -> dict[Node, Any]:
        """`values_at`, with its work counted."""
        count = len(known)
        values_at([root], point, known)
        added = itertools.islice(reversed(known), len(known) - count)
        self._steering.work -= 1 + cost_of(added) - CALL_COST
        return known

    def _member_on(self, side: Node, least_work: int) -> Any:
        """A member that meets the condition, or None if none is found before the work falls so low."""
        for _ in range(_ATTEMPTS):
            point = self._steering.onto_condition(self._layout.point(self._drawn()), side, least_work)
            if point is not None:
                return self._layout.member_at(point, self._fixed)
            if self._steering.work <= least_work:
                break
        return None

    def _function_path(self, point: Point) -> list[Comparison]:
        log: list[Comparison] = []

        @cache  # a mirror image is the same entry
        def recorded(entry: Node) -> Fraction:
            value: Fraction = point[entry.value] if entry.op == "var" else evaluate([entry], point)[0]
            return value if entry.op == "const" else Recorded(to_flint(value), entry, log)

        # The plain run has already shown any true error. A library may also refuse recorded numbers.
        with suppress(Unmet, Exception):
            self._function(self._layout.case_of(recorded, self._fixed))
        return list(dict.fromkeys(log))

    def _add_goals(
        self, point: Point, path: list[Comparison], shared: set[Relation], taken: set[Relation]
    ) -> None:
        """First come the comparisons that only one of the two made, and then those of low degree."""
        combination = 0
        taken.update(comparison.side for comparison in path)
        for position, comparison in enumerate(path):
            outcome, is_shared = comparison.outcome, comparison.side in shared
            for side in comparison.other_sides():
                if side not in taken and (attempts := self._attempts.get(side, 0)) < _ATTEMPTS:
                    degree = max(self._degree(outcome[1]), self._degree(outcome[2]))
                    rank = attempts, is_shared, degree, -next(self._numbers)
                    heapq.heappush(self._goals, _Goal(rank, side, point, path, position, taken))
            side = opposite(outcome)
            if len(self._tried) < _MOST_PATHS and hash((combination, side)) not in self._combinations:
                self._combinations.add(hash((combination, side)))
                rank = _ATTEMPTS, is_shared, side[0] != "eq", -next(self._numbers)
                heapq.heappush(self._goals, _Goal(rank, side, point, path, position, None))
            self._combinations.add(combination := hash((combination, outcome)))

    def _degree(self, node: Node) -> int:
        """A bound on its degree in the entries, with quotients counted as products."""
        if node not in self._degrees:
            nodes.fold([node], _degree_of, self._degrees)
            self._steering.is_too_steep |= self._degrees[node] > _MOST_DEGREE
        return self._degrees[node]

    def _steered_members(self) -> Iterator[Any]:
        while self._goals and self._steering.work > 0 and not self._steering.is_too_steep:
            goal = heapq.heappop(self._goals)
            if goal.taken is None and len(self._tried) >= _MOST_PATHS:
                return
            if goal.taken is not None:
                if goal.side in goal.taken or self._attempts[goal.side] >= _ATTEMPTS:
                    continue
                self._attempts[goal.side] += 1
            earlier = [relation_node(comparison.outcome) for comparison in goal.path[: goal.position]]
            point = self._steering.onto_side(goal.start, relation_node(goal.side), earlier)
            if point and (member := self._layout.member_at(point, self._fixed)) is not None:
                yield member

    def _formula_path(self, values: Mapping[Node, Any]) -> list[Comparison]:
        """The comparisons that settle the formula at a point, in the order that Python would make them."""
        path, seen, trace = [], set(), self._trace
        roots = [trace.raises, trace.hypothesis, *(node for node in trace.results if node in values)]
        stack = [(root, False) for root in reversed(roots)]
        while stack:
            node, arguments_done = stack.pop()
            if arguments_done:
                path += _comparison_in(node, values)
            elif node not in seen:
                seen.add(node)
                read = node.args
                if node.op == "if":
                    read = read[0], read[1 if values[read[0]] else 2]
                elif node.op in ("and", "or") and values[read[0]] == (node.op == "or"):
                    read = read[:1]
                stack.append((node, True))
                stack += [(arg, False) for arg in reversed(read) if self._comparing[arg]]
        return list(dict.fromkeys(path))


def _degree_of(node: Node, degrees: list[int]) -> int:
    if node.op in ("pow", "det"):
        return int(max(degrees) * node.value)
    return sum(degrees) if node.op in ("mul", "div") else max(degrees, default=int(node.op == "var"))


def _has_comparison(node: Node, of_arguments: list[bool]) -> bool:
    """Whether there may be one in it or beneath it. Most of a formula is arithmetic, which has none."""
    return node.op in ("lt", "le", "eq", "min", "max", "abs", "div", "mod") or any(of_arguments)


def _comparison_in(node: Node, values: Mapping[Node, Any]) -> list[Comparison]:
    """A maximum, an absolute value and a quotient each hide one."""
    if node.op in ("lt", "le", "eq"):
        a, b = node.args
        return [Comparison.of(node.op, a, b, values[node], values[a] == values[b])]
    if node.op in ("min", "max"):
        a, b = node.args
        return [Comparison.of("lt", a, b, values[a] < values[b], values[a] == values[b])]
    if node.op not in ("abs", "div", "mod") or (last := node.args[-1]).op == "const":
        return []
    if node.op == "abs":
        return [Comparison.of("lt", last, ZERO, values[last] < 0, values[last] == 0)]
    return [Comparison.of("eq", last, ZERO, values[last] == 0, values[last] == 0)]
