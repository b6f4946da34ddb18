"""Move a case's entries until some comparisons hold. This only proposes cases, and decides nothing.

A rational entry goes to or beside a zero of the gap between the two sides of a comparison. A code (an edge,
a complex number or a field element) has few values, which are tried in turn.

The work is counted in arguments of nodes evaluated, not in seconds, so every machine tries the same cases.
"""

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any

from flint import fmpq

from exactpma.engines.layout import Layout
from exactpma.formula import nodes
from exactpma.formula.evaluation import nearly, values_at
from exactpma.formula.flint_values import FlintEvaluator, FlintPoint, as_flint, as_fractions
from exactpma.formula.nodes import Node
from exactpma.numbers.rationals import from_flint, to_flint
from exactpma.spaces.entries import Values

Point = dict[str, Fraction]
_Curve = Callable[[fmpq], fmpq]  # a gap as a function of one entry

CALL_COST = 25
_IRRATIONAL_COST = 100
_MOST_MOVES, _MOST_UNKNOWNS = 6, 4  # in one attempt, and tried for one move
_MOST_BITS = 128  # of a moved entry, beyond those of the constants: else each move would triple its length
_MOST_CODES = 64  # up to here, each value of a code is tried
_SIGN_TESTS = {"lt": operator.lt, "le": operator.le, "eq": operator.eq, "not": operator.ne}


def cost_of(evaluated: Iterable[Node]) -> int:
    """The work of one evaluation of these nodes."""
    return CALL_COST + sum(len(node.args) + _IRRATIONAL_COST * node.is_irrational for node in evaluated)


class _Gap:
    """The left side of a comparison less its right side."""

    def __init__(self, test: Node) -> None:
        self._difference = nodes.sub(*_compared(test))
        self._evaluator = FlintEvaluator([self._difference])
        order = self._evaluator.order
        self.cost = cost_of(order)
        self.names = [node.value for node in order if node.op == "var"]
        self.most_bits = _MOST_BITS + sum(_bits(node.value) for node in order if node.op == "const")

    def at(self, point: FlintPoint) -> fmpq:
        value = self._evaluator.at(point)[self._difference]
        return value if isinstance(value, fmpq) else to_flint(nearly(value))


class Steering:
    """Moves points of one layout, until its `work` is used up."""

    def __init__(self, layout: Layout, random: Random, work: int) -> None:
        self.work, self._random = work, random
        self.codes = {name: x for factor in layout.free_factors for name, x in factor.choices.items()}
        self.is_too_steep = False  # whether the value at a moved entry may be too long to compute
        self._signs = {name for factor in layout.factors for name in factor.signs.values()}
        self._unknowns: dict[Node, frozenset[str]] = {}
        self._gap_of = cache(_Gap)

    def onto_side(self, start: Point, side: Node, earlier: list[Node]) -> Point | None:
        """A point on this side. Where it can be done, the earlier comparisons hold there too."""
        wanted, moved = [side, *earlier], set[str]()
        point, evaluator, reached = as_flint(start), FlintEvaluator(wanted), None
        cost = cost_of(evaluator.order)
        broken: Node | None = side
        for _ in range(_MOST_MOVES):
            if broken is None or self.work <= 0 or not (better := self._moved(point, broken, moved)):
                break
            point = better
            self.work -= cost
            values = evaluator.at(point)
            broken = next((test for test in wanted if not values[test]), None)
            if broken is not side:
                reached = point
        return None if reached is None else as_fractions(reached)

    def onto_condition(self, start: Point, condition: Node, least_work: int) -> Point | None:
        """A point where it holds, found by mending one comparison at a time while more work is left."""
        point, values = start, values_at([condition], start)
        self.work -= 1 + cost_of(values)
        wanted = _sufficient_comparisons(condition, values, self._random)
        nodes.fold(wanted, _unknowns_of, self._unknowns)
        values_at(wanted, point, values)
        names = frozenset().union(*(self._unknowns[test] for test in wanted))
        moved: set[str] = set()
        for _ in range(_MOST_MOVES + 2 * len(names)):
            broken = [test for test in wanted if not values[test]]
            if not broken or self.work <= least_work:
                break
            test = self._random.choice(broken)
            if self._unknowns[test] <= self.codes.keys():
                point, values = self._recoded(test, wanted, point, values, least_work)
            elif self.is_too_steep or not (better := self._moved(as_flint(point), test, moved)):
                break
            else:
                point = as_fractions(better)
                values = values_at(wanted, point)
                self.work -= cost_of(values)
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
            codes = [code for code in _codes_to_try(self.codes[name], test) if code != point[name]]
            self._random.shuffle(codes)
            for code in codes:
                trial = point | {name: code}
                found = values_at(readers, trial, dict(unchanged))
                self.work -= cost_of(itertools.islice(found, len(unchanged), None))
                harm = sum(_shortfall(other, found) for other in readers) - before
                if least_harm is None or harm < least_harm:
                    least_harm, best = harm, (trial, found)
                if (harm < 0 and found[test]) or self.work <= least_work:
                    return best
            if least_harm is not None and least_harm < 0:
                break
        return best

    def _moved(self, point: FlintPoint, test: Node, moved: set[str]) -> FlintPoint | None:
        """The point with one entry changed so that the test holds, or else comes closer to holding."""
        whole_gap = self._gap_of(test)
        names = list(whole_gap.names)
        self._random.shuffle(names)
        names.sort(key=moved.__contains__)

        self.work -= whole_gap.cost
        here = whole_gap.at(point)
        least, closest = abs(here), None
        for name in names[:_MOST_UNKNOWNS]:
            gap = self._along(name, whole_gap, point, here)
            for x in self._values_to_try(name, point[name], gap, name in moved):
                if _bits(x) > whole_gap.most_bits:
                    continue
                if _SIGN_TESTS[test.op](there := gap(x), 0):
                    moved.add(name)
                    return point | {name: x}
                if abs(there) < least and x.denominator < 1_000:
                    least, closest = abs(there), point | {name: x}
                if self.work <= 0:
                    return None
        return closest

    def _along(self, name: str, whole_gap: _Gap, point: FlintPoint, here: fmpq) -> _Curve:
        """The gap as a function of one entry."""
        gaps = {str(point[name]): here}  # by text, since FLINT's hash is slow

        def gap(x: fmpq) -> fmpq:
            if (key := str(x)) not in gaps:
                self.work -= whole_gap.cost
                gaps[key] = whole_gap.at(point | {name: x})
            return gaps[key]

        return gap

    def _values_to_try(self, name: str, x: fmpq, gap: _Curve, was_moved: bool) -> Iterator[fmpq]:
        """For a rational entry, those at and beside the zeros of the gap, the cheapest to find first."""
        if name in self.codes:
            yield from map(to_flint, self.codes[name].simplest())
        elif name in self._signs:
            yield -x
        else:
            step = fmpq(1, 1000) if was_moved else fmpq(1)  # one that was moved is near a boundary already
            for zero in _likely_zeros(gap, x):
                yield zero
                yield ((zero / step).floor() + 1) * step
                yield ((zero / step).ceil() - 1) * step


def _bits(x: fmpq | Fraction) -> int:
    return int(x.numerator.bit_length() + x.denominator.bit_length())


def _compared(test: Node) -> tuple[Node, ...]:
    """The two numbers of a comparison, or of a denied equation."""
    return (test.args[0] if test.op == "not" else test).args


def _likely_zeros(gap: _Curve, x: fmpq) -> Iterator[fmpq]:
    """A minor is linear or quadratic in each entry. Any other function is searched for a change of sign."""
    here, above, below = gap(x), gap(x + 1), gap(x - 1)
    slope, curvature = (above - below) / 2, (above + below) / 2 - here
    if not here:
        yield x
    if curvature:
        vertex = x - slope / (2 * curvature)
        if (square := (vertex - x) ** 2 - here / curvature) > 0:
            root = fmpq(math.isqrt(int(square.numerator * square.denominator)), square.denominator)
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


def _bisected(gap: _Curve, near: fmpq, far: fmpq) -> fmpq:
    """A simple rational at or near the change of sign between two values."""
    while gap(far) and abs(far - near) > fmpq(1, 256):
        middle = (near + far) / 2
        if abs(far - near) > 2:
            middle = fmpq(round(middle))
        near, far = (middle, far) if gap(middle) * gap(near) > 0 else (near, middle)
    return to_flint(from_flint(far).limit_denominator(12)) if gap(far) else far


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
