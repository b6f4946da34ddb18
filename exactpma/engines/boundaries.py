"""Cases on which a wrong formula would show: those on each side of every comparison.

A small space is listed whole. Otherwise each case gives two lists of comparisons: those that the user's
function makes of recorded numbers, and those that the formula makes. For a side that no case has yet taken,
the entries are moved until that side holds and the comparisons ahead of it come out as before. The entries
may leave a finite space, since a formula stands for the function on all rational entries.

Edges and codes (of complex numbers and field elements) record no comparisons. There the branches that the
tracer met stand in for the function's list, and get the first half of the work. Elsewhere they come last.

The work is counted in arguments of nodes evaluated, not in seconds, so every machine tries the same cases.
"""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from exactpma.engines.layout import Layout, SpaceFactor
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate, nearly, values_at
from exactpma.formula.nodes import ZERO, Node
from exactpma.runtime.budget import poll
from exactpma.spaces.entries import Values
from exactpma.spaces.parts import seeded
from exactpma.spaces.trial import Spreading, Unmet
from exactpma.tracing.paths import Trace
from exactpma.tracing.recording import Comparison, Recorded

Point = dict[str, Fraction]

WORK = 50_000
_FOR_A_PROOF = 2  # times as much, since a proof takes longer than a sweep and says more
SMALL_SPACE = 256
_DRAWS = 6
_MOST_PATHS = 32  # new combinations of sides are sought until there are this many cases
_ATTEMPTS = 2  # at one side, each from another case
_MOST_MOVES, _MOST_UNKNOWNS = 6, 4  # in one attempt, and tried for one move
_MOST_DEGREE = 5_000  # past this, the value at a moved entry may be too long to compute
_MOST_BITS = 128  # of a moved entry, beyond those of the constants: else each move would triple its length
_MOST_CODES = 64  # up to here, each value of a code is tried
_CALL_COST, _IRRATIONAL_COST = 25, 100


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
    side: Node
    start: Point
    path: Sequence[Comparison]
    position: int
    taken: set[Node] | None  # the sides that its path's kind has taken; None for a new combination


class _Search:
    def __init__(
        self, layout: Layout, fixed: Mapping[SpaceFactor, Any], function: Spreading, trace: Trace, work: int
    ) -> None:
        self._layout, self._fixed, self._function, self._trace = layout, dict(fixed), function, trace
        self._work, self._random = work, seeded("check", layout.part.description)
        self._nodes = nodes.in_order([trace.raises, trace.hypothesis, *trace.results])
        self._signs = {name for factor in layout.factors for name in factor.signs.values()}
        self._choices = {name: x for factor in layout.free_factors for name, x in factor.choices.items()}
        self._goals: list[_Goal] = []
        self._numbers = itertools.count()
        self._taken: tuple[set[Node], set[Node]] = set(), set()  # by the function, and by the formula
        self._combinations: set[int] = set()
        self._attempts: Counter[Node] = Counter()
        self._tried: set[frozenset[tuple[str, Fraction]]] = set()
        self._degrees: dict[Node, int] = {}
        self._is_too_steep = False
        self._cases: list[tuple[Point, dict[Node, Any]]] = []  # those probed, with the values known there
        self._unknowns: dict[Node, frozenset[str]] = {}

    def probes(self) -> Iterator[Probe]:
        layout, free = self._layout, self._layout.free_factors
        size = math.prod(factor.part.size or math.inf for factor in free)
        if size * layout.formula_count <= SMALL_SPACE and size * _cost(self._nodes) <= 20 * self._work:
            for indices in itertools.product(*(range(factor.part.size or 0) for factor in free)):
                members = {f: f.part.member(index, 0) for f, index in zip(free, indices, strict=True)}
                yield self._probe(layout.member(members | self._fixed))[0]
            return
        for node in (self._trace.raises, self._trace.hypothesis, *self._trace.results):
            self._degree(node)
        if self._choices:
            yield from self._branch_probes(self._work // 2)
        yield from self._comparison_probes()
        if not self._choices:
            yield from self._branch_probes(self._work // 10)

    def _drawn(self) -> Any:
        free = self._layout.free_factors
        drawn = {factor: (factor.grid or factor.part).draw(self._random) for factor in free}
        return self._layout.member(drawn | self._fixed)

    def _comparison_probes(self) -> Iterator[Probe]:
        for _ in range(_DRAWS):  # they alternate with the others, so that a long formula gets some of each
            yield from self._explore(self._drawn())
            if self._work <= 0:
                return
            for member in itertools.islice(self._steered_members(), 3):
                yield from self._explore(member)
        for member in self._steered_members():
            yield from self._explore(member)

    def _probe(self, member: Any) -> tuple[Probe, dict[Node, Any]]:
        poll()
        point, trace = self._layout.point(member), self._trace
        values = values_at([trace.raises, trace.hypothesis], point)
        raises, is_met = values[trace.raises], values[trace.hypothesis]
        if is_met and not raises:
            values_at(trace.results, point, values)
        self._cases.append((point, values))
        return Probe(member, raises, is_met, [values.get(node) for node in trace.results]), values

    def _explore(self, member: Any) -> Iterator[Probe]:
        point = self._layout.point(member)
        self._work -= _CALL_COST
        if (key := frozenset(point.items())) in self._tried:
            return
        self._tried.add(key)
        probe, values = self._probe(member)
        yield probe
        self._work -= 3 * _cost(values)  # the plain run and the recorded one are alike in length
        if self._work > 0:
            paths = self._function_path(point), _formula_path(self._trace, values)
            for path, other, taken in zip(paths, reversed(paths), self._taken, strict=True):
                self._add_goals(point, path, {comparison.side for comparison in other}, taken)

    def _branch_probes(self, share: int) -> Iterator[Probe]:
        """A case on each side of the tracer's branches that none has yet taken, while the share lasts."""
        least_work = self._work - share
        for side in self._branch_sides() if share > 0 else ():
            if self._work <= least_work:
                return
            if not self._choices and self._degree(side) > _MOST_DEGREE:
                continue
            if any(self._values(side, point, values)[side] for point, values in reversed(self._cases)):
                continue
            # A side may be out of reach, so no one side gets all that is left.
            member = self._member_on(side, (self._work + least_work) // 2)
            if member is not None:
                probe, values = self._probe(member)
                self._work -= 2 * _cost(values)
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
        for branches in (lost, kept) if self._choices else (lost,):
            yield from (nodes.both(ahead, condition) for ahead, condition in branches)
            yield from (nodes.both(ahead, nodes.negation(condition)) for ahead, condition in branches)

    def _values(self, root: Node, point: Point, known: dict[Node, Any]) -> dict[Node, Any]:
        """`values_at`, with its work counted."""
        count = len(known)
        values_at([root], point, known)
        self._work -= 1 + sum(map(_node_cost, itertools.islice(reversed(known), len(known) - count)))
        return known

    def _member_on(self, side: Node, least_work: int) -> Any:
        """A member that meets the condition, or None if none is found before the work falls so low."""
        for _ in range(_ATTEMPTS):
            self._work -= _CALL_COST
            start = self._layout.point(self._drawn())
            values = self._values(side, start, {})
            wanted = _sufficient_comparisons(side, values, self._random)
            point = self._meeting_all(wanted, start, values, least_work)
            if point is not None:
                return self._layout.member_at(point, self._fixed)
            if self._work <= least_work:
                break
        return None

    def _meeting_all(
        self, wanted: list[Node], point: Point, values: dict[Node, Any], least_work: int
    ) -> Point | None:
        """A point where all these comparisons hold, found by mending one that fails at a time."""
        nodes.fold(wanted, _unknowns_of, self._unknowns)
        values_at(wanted, point, values)
        moved: set[str] = set()
        for _ in range(_MOST_MOVES + 2 * len(frozenset().union(*map(self._unknowns.__getitem__, wanted)))):
            broken = [test for test in wanted if not values[test]]
            if not broken or self._work <= least_work:
                break
            test = self._random.choice(broken)
            if self._unknowns[test] <= self._choices.keys():
                point, values = self._recoded(test, wanted, point, values, least_work)
            elif self._is_too_steep or not (better := self._moved(point, test, moved)):
                break
            else:
                point, values = better, values_at(wanted, better)
                self._work -= _cost(values)
        return point if all(values[test] for test in wanted) else None

    def _recoded(
        self, test: Node, wanted: list[Node], point: Point, values: dict[Node, Any], least_work: int
    ) -> tuple[Point, dict[Node, Any]]:
        """Change one code of a failing test: to the first value that helps, or else the one that harms least.

        All the comparisons that read the code have a say, since it stands for several coordinates.
        """
        names = sorted(self._unknowns[test])
        self._random.shuffle(names)
        least_harm, best = None, (point, values)
        for name in names:
            readers = [other for other in wanted if name in self._unknowns[other]]
            unchanged = {
                node: x for node, x in values.items() if name not in self._unknowns.get(node, [name])
            }
            before = sum(_shortfall(other, values) for other in readers)
            codes = [code for code in _codes_to_try(self._choices[name], test) if code != point[name]]
            self._random.shuffle(codes)
            for code in codes:
                trial = point | {name: code}
                found = values_at(readers, trial, dict(unchanged))
                self._work -= _cost(itertools.islice(found, len(unchanged), None))
                harm = sum(_shortfall(other, found) for other in readers) - before
                if least_harm is None or harm < least_harm:
                    least_harm, best = harm, (trial, found)
                if (harm < 0 and found[test]) or self._work <= least_work:
                    return best
            if least_harm is not None and least_harm < 0:
                break
        return best

    def _function_path(self, point: Point) -> list[Comparison]:
        log: list[Comparison] = []

        def recorded(entry: Node) -> Fraction:
            return entry.value if entry.op == "const" else Recorded(evaluate([entry], point)[0], entry, log)

        # The plain run has already shown any true error. A library may also refuse recorded numbers.
        with suppress(Unmet, Exception):
            self._function(self._layout.case_of(recorded, self._fixed))
        return list(dict.fromkeys(log))

    def _add_goals(self, point: Point, path: list[Comparison], shared: set[Node], taken: set[Node]) -> None:
        """First come the comparisons that only one of the two made, and then those of low degree."""
        combination = 0
        taken.update(comparison.side for comparison in path)
        for position, comparison in enumerate(path):
            degree = self._degree(comparison.outcome)
            for side in comparison.other_sides:
                if side not in taken and self._attempts[side] < _ATTEMPTS:
                    rank = self._attempts[side], comparison.side in shared, degree, -next(self._numbers)
                    heapq.heappush(self._goals, _Goal(rank, side, point, path, position, taken))
            opposite = nodes.negation(comparison.outcome)
            if len(self._tried) < _MOST_PATHS and hash((combination, opposite)) not in self._combinations:
                self._combinations.add(hash((combination, opposite)))
                rank = _ATTEMPTS, comparison.side in shared, opposite.op != "eq", -next(self._numbers)
                heapq.heappush(self._goals, _Goal(rank, opposite, point, path, position, None))
            self._combinations.add(combination := hash((combination, comparison.outcome)))

    def _degree(self, node: Node) -> int:
        """A bound on its degree in the entries, with quotients counted as products."""
        for part in nodes.in_order([node], self._degrees):
            degrees = [self._degrees[arg] for arg in part.args] or [int(part.op == "var")]
            if part.op in ("pow", "det"):
                self._degrees[part] = max(degrees) * part.value
            else:
                self._degrees[part] = sum(degrees) if part.op in ("mul", "div") else max(degrees)
            self._is_too_steep |= self._degrees[part] > _MOST_DEGREE
        return self._degrees[node]

    def _steered_members(self) -> Iterator[Any]:
        while self._goals and self._work > 0 and not self._is_too_steep:
            goal = heapq.heappop(self._goals)
            if goal.taken is None and len(self._tried) >= _MOST_PATHS:
                return
            if goal.taken is not None:
                if goal.side in goal.taken or self._attempts[goal.side] >= _ATTEMPTS:
                    continue
                self._attempts[goal.side] += 1
            earlier = [comparison.outcome for comparison in goal.path[: goal.position]]
            point = self._steered(goal.start, goal.side, earlier)
            if point and (member := self._layout.member_at(point, self._fixed)) is not None:
                yield member

    def _steered(self, point: Point, side: Node, earlier: list[Node]) -> Point | None:
        """A point on this side. Where it can be done, the earlier comparisons hold there too."""
        wanted, moved, reached = [side, *earlier], set[str](), None
        broken: Node | None = side
        for _ in range(_MOST_MOVES):
            if broken is None or self._work <= 0 or not (better := self._moved(point, broken, moved)):
                break
            point = better
            values = values_at(wanted, point)
            self._work -= _cost(values)
            reached = point if values[side] else reached
            broken = next((test for test in wanted if not values[test]), None)
        return reached

    def _moved(self, point: Point, test: Node, moved: set[str]) -> Point | None:
        """The point with one entry changed so that the test holds, or else comes closer to holding."""
        difference = nodes.sub(*_compared(test))
        order = nodes.in_order([difference])
        names, cost = [node.value for node in order if node.op == "var"], _cost(order)
        most_bits = _MOST_BITS + sum(_bits(node.value) for node in order if node.op == "const")
        self._random.shuffle(names)
        names.sort(key=moved.__contains__)

        def gap_at(trial: Point) -> Fraction:
            self._work -= cost
            return nearly(evaluate([difference], trial)[0])

        least, closest = abs(here := gap_at(point)), None
        for name in names[:_MOST_UNKNOWNS]:
            gaps = {point[name]: here}

            def gap(x: Fraction, name: str = name, gaps: dict[Fraction, Fraction] = gaps) -> Fraction:
                if x not in gaps:
                    gaps[x] = gap_at(point | {name: x})
                return gaps[x]

            # An entry that was moved before is near a boundary already, so it gets a short step.
            step = Fraction(1, 1000) if name in moved else Fraction(1)
            options = [-point[name]] if name in self._signs else []
            if name in self._choices:
                options = self._choices[name].simplest()
            for x in options or _candidates(gap, point[name], step):
                if _bits(x) > most_bits:
                    continue
                if _SIGN_TESTS[test.op](gap(x)):
                    moved.add(name)
                    return point | {name: x}
                if abs(gap(x)) < least and x.denominator < 1_000:
                    least, closest = abs(gap(x)), point | {name: x}
                if self._work <= 0:
                    return None
        return closest


_SIGN_TESTS: dict[str, Callable[[Fraction], bool]] = {
    "lt": lambda gap: gap < 0,
    "le": lambda gap: gap <= 0,
    "eq": lambda gap: gap == 0,
    "not": lambda gap: gap != 0,
}


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def _cost(order: Iterable[Node]) -> int:
    return _CALL_COST + sum(map(_node_cost, order))


def _node_cost(node: Node) -> int:
    return len(node.args) + _IRRATIONAL_COST * node.is_irrational


def _compared(test: Node) -> tuple[Node, ...]:
    """The two numbers of a comparison, or of a denied equation."""
    return (test.args[0] if test.op == "not" else test).args


def _unknowns_of(node: Node, of_arguments: list[frozenset[str]]) -> frozenset[str]:
    return frozenset([node.value]) if node.op == "var" else frozenset().union(*of_arguments)


def _shortfall(test: Node, values: Mapping[Node, Any]) -> Fraction:
    """0 where a comparison holds. Else it is from 1 to 2, and grows with the gap."""
    if values[test]:
        return Fraction(0)
    a, b = (nearly(values[node]) for node in _compared(test))
    return 2 - 1 / (1 + abs(a - b))


def _codes_to_try(codes: Values, test: Node) -> list[Fraction]:
    """All of a short list. Of a large field: the simplest, and those that the comparison names."""
    size = codes.size or 0
    if 0 < size <= _MOST_CODES:
        return [codes[index] for index in range(size)]
    constants = [node.value for node in nodes.in_order([test]) if node.op == "const"]
    likely = (code for x in constants for code in (x, -x, size - x) if code in codes)
    return list(dict.fromkeys([*codes.simplest(), *likely]))


def _sufficient_comparisons(condition: Node, values: Mapping[Node, Any], random: Random) -> list[Node]:
    """Comparisons that together imply the condition. Of two alternatives, one that holds already is kept."""
    found, seen, stack = [], set(), [(condition, True)]
    while stack:
        if (top := stack.pop()) in seen:
            continue
        seen.add(top)
        node, truth = top
        if node.op in ("lt", "le", "eq"):
            found.append(node if truth else nodes.negation(node))
        elif node.op == "not":
            stack.append((node.args[0], not truth))
        elif node.op == "iff":
            p, q = node.args
            stack += [(p, values[p]), (q, values[p] == truth)]
        elif node.op == ("and" if truth else "or"):
            stack += [(arg, truth) for arg in node.args]
        elif node.args:
            settled = [arg for arg in node.args if values[arg] == truth]
            stack.append((random.choice(settled or node.args), truth))
    return found


def _formula_path(trace: Trace, values: Mapping[Node, Any]) -> list[Comparison]:
    """The comparisons that settle the formula at a point, in the order in which Python would make them."""
    path, seen = [], set()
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
            stack += [(node, True), *((arg, False) for arg in reversed(read))]
    return list(dict.fromkeys(path))


def _comparison_in(node: Node, values: Mapping[Node, Any]) -> list[Comparison]:
    """A maximum, an absolute value and a quotient each hide one."""
    if node.op in ("lt", "le", "eq"):
        return [Comparison.of(node, values[node], values[node.args[0]] == values[node.args[1]])]
    if node.op in ("min", "max"):
        a, b = node.args
        return [Comparison.of(nodes.less(a, b), values[a] < values[b], values[a] == values[b])]
    if node.op not in ("abs", "div", "mod") or (last := node.args[-1]).op == "const":
        return []
    if node.op == "abs":
        return [Comparison.of(nodes.less(last, ZERO), values[last] < 0, values[last] == 0)]
    return [Comparison.of(nodes.equal(last, ZERO), values[last] == 0, values[last] == 0)]


def _candidates(gap: Callable[[Fraction], Fraction], x: Fraction, step: Fraction) -> Iterator[Fraction]:
    """Values at and beside the zeros of a function of one entry, the cheapest to find first."""
    for zero in _likely_zeros(gap, x):
        yield zero
        yield (zero // step + 1) * step
        yield -(-zero // step + 1) * step


def _likely_zeros(gap: Callable[[Fraction], Fraction], x: Fraction) -> Iterator[Fraction]:
    """A minor is linear or quadratic in each entry. Any other function is searched for a change of sign."""
    here, above, below = gap(x), gap(x + 1), gap(x - 1)
    slope, curvature = (above - below) / 2, (above + below) / 2 - here
    if not here:
        yield x
    if curvature:
        vertex = x - slope / (2 * curvature)
        if (square := (vertex - x) ** 2 - here / curvature) > 0:
            root = Fraction(math.isqrt(square.numerator * square.denominator), square.denominator)
            yield from (vertex + root, vertex - root)
        yield vertex
    if above != here:
        yield x - here / (above - here)
    if (slope or curvature) and gap(x + 2) == here + 2 * slope + 4 * curvature:
        return
    for far in (x + sign * distance for distance in (4, 100, 10**6) for sign in (1, -1)):
        if gap(far) * here <= 0:
            yield _bisected(gap, x, far)
            return


def _bisected(gap: Callable[[Fraction], Fraction], near: Fraction, far: Fraction) -> Fraction:
    """A simple rational at or near the change of sign between two values."""
    while gap(far) and abs(far - near) > Fraction(1, 256):
        middle = (near + far) / 2
        middle = Fraction(round(middle)) if abs(far - near) > 2 else middle
        near, far = (middle, far) if gap(middle) * gap(near) > 0 else (near, middle)
    return far.limit_denominator(12) if gap(far) else far
