"""Programs for formulas that hold eigenvalues or roots. Their answers are as exact as any others.

Such a number matters only through comparisons, which are settled in the cheapest way that is sure:
1. Integers. The eigenvalues add up to the trace, and Descartes' rule counts those above a rational.
2. Floats with proven bounds (floats.py), which settle all but ties and near ties.
3. Algebra, for the cases left open. Those with the same characteristic polynomials share one answer.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from exactpma.engines.compiled import floats
from exactpma.engines.compiled.floats import Ball
from exactpma.engines.compiled.integers import OUTER, NotCompiled
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.program import Array, Program
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import LOGIC, ONE, ZERO, Node
from exactpma.linalg.expansion import characteristic_coefficients
from exactpma.linalg.spectra import negative_roots, positive_roots
from exactpma.runtime.budget import poll
from exactpma.tracing.values import holds, real, real_node

Codes = Mapping[str, Array]

_MOST_EXPANDED = 12  # rows; past this, a characteristic polynomial is too long a program
_BATCH = 1 << 13  # cases, whose floats then stay in the cache
_CASES_BEFORE_A_PROGRAM = 200  # settled one by one, which takes about as long as building it
_MOST_REMEMBERED = 1 << 18
_ANSWER = Unknown([Fraction(0), Fraction(1)], OUTER)


def program_for(
    tests: Sequence[Node], numbers: Sequence[Node], unknowns: Mapping[str, Unknown], goal: str | None = None
) -> Program:
    """The program for any formula. With a goal, it serves that statistic, and test 0 is the hypothesis."""
    roots, packed = [*tests, *numbers], goal == "tally"
    if not any(node.is_irrational for node in nodes.in_order(roots)):
        return Program(tests, numbers, unknowns, packed)
    roots = _rewritten(roots, _collected)
    tests, numbers = roots[: len(tests)], roots[len(tests) :]
    comparisons = filter(_is_irrational_comparison, nodes.in_order(roots))
    if all(map(_is_countable, comparisons)) and not any(node.is_irrational for node in numbers):
        counted = _rewritten(roots, _counted)
        with suppress(NotCompiled):
            return Program(counted[: len(tests)], counted[len(tests) :], unknowns, packed)
    return _FilteredProgram(tests, numbers, unknowns, goal)


def _is_irrational_comparison(node: Node) -> bool:
    return node.op in LOGIC and any(arg.is_irrational for arg in node.args)


def _rewritten(roots: Sequence[Node], rule: Callable[[Node], Node]) -> list[Node]:
    def meaning(node: Node, args: list[Node]) -> Node:
        new = nodes.make(node.op, args, node.value) if args else node
        return rule(new) if node.op in ("lt", "le", "eq") and _is_irrational_comparison(new) else new

    found = nodes.fold(roots, meaning)
    return [found[root] for root in roots]


def _collected(comparison: Node) -> Node:
    """The same comparison, of a sum of as few irrational terms as can be seen with a rational."""
    gap = nodes.sub(*comparison.args)
    weights: dict[Node, Fraction] = defaultdict(Fraction, {gap: Fraction(1)})
    for node in reversed(nodes.in_order([gap])):
        if node.is_irrational and node in weights:
            if node.op == "mul" and node.args[0].op == "const":
                weights[node.args[1]] += node.args[0].value * weights.pop(node)
            elif signs := {"add": (1, 1), "sub": (1, -1), "neg": (-1,)}.get(node.op):
                weight = weights.pop(node)
                for sign, arg in zip(signs, node.args, strict=True):
                    weights[arg] += sign * weight
    for entries in dict.fromkeys(node.args for node in weights if node.op == "eig"):
        rows = nodes.in_rows(entries)
        spectrum = [nodes.eigenvalue(rows, index) for index in range(len(rows))]
        ((usual, _),) = Counter(weights[eigenvalue] for eigenvalue in spectrum).most_common(1)
        for i, eigenvalue in enumerate(spectrum):
            weights[eigenvalue] -= usual
            weights[rows[i][i]] += usual

    def total(is_irrational: bool, scale: Fraction) -> Node:
        terms = (term for term in weights if term.is_irrational == is_irrational)
        products = (nodes.mul(nodes.const(weights[term] * scale), term) for term in terms)
        return reduce(nodes.add, products, ZERO)

    lead = next((weight for term, weight in weights.items() if weight and term.is_irrational), Fraction(1))
    sides = [total(True, 1 / lead), total(False, -1 / lead)]
    return nodes.make(comparison.op, sides if lead > 0 else sides[::-1])


def _is_countable(comparison: Node) -> bool:
    """Whether it compares one eigenvalue of a small matrix with a rational."""
    irrational = [arg for arg in comparison.args if arg.is_irrational]
    return [arg.op for arg in irrational] == ["eig"] and len(irrational[0].args) <= _MOST_EXPANDED**2


def _counted(comparison: Node) -> Node:
    """A countable comparison with no eigenvalue in it."""
    is_left = comparison.args[0].is_irrational
    eigenvalue, threshold = comparison.args if is_left else comparison.args[::-1]
    shifted = list(_charpoly(eigenvalue.args))
    for end in range(len(shifted), 1, -1):  # Horner's rule turns p(x) into p(x + threshold)
        for k in range(1, end):
            shifted[k] += shifted[k - 1] * real(threshold)
    is_above = holds(positive_roots(shifted) >= len(shifted) - 1 - eigenvalue.value)
    is_below = holds(negative_roots(shifted) > eigenvalue.value)
    is_less, is_greater = (is_below, is_above) if is_left else (is_above, is_below)
    if comparison.op == "lt":
        return is_less
    return nodes.negation(is_greater if comparison.op == "le" else nodes.disjunction(is_less, is_greater))


@lru_cache(maxsize=16)
def _charpoly(entries: tuple[Node, ...]) -> tuple[Any, ...]:
    return tuple(characteristic_coefficients(nodes.in_rows(list(map(real, entries)))))


class _RationalNodes:
    """For `in_order`: the walk stops at these."""

    def __contains__(self, node: object) -> bool:
        return isinstance(node, Node) and not node.is_irrational


class _Algebra:
    """Exact answers about one irrational comparison or number, on chosen cases."""

    def __init__(self, node: Node, unknowns: Mapping[str, Unknown]) -> None:
        self.node, self._unknowns = node, unknowns
        self._one_by_one = _CASES_BEFORE_A_PROGRAM
        self._truths: dict[bytes, bool] = {}

    def at(self, point: Array) -> Any:
        """Its value, where the unknowns have these codes."""
        poll()
        pairs = zip(self._unknowns.items(), point, strict=True)
        return evaluate([self.node], {name: unknown.values[code] for (name, unknown), code in pairs})[0]

    def truths(self, points: Array, compiled: bool) -> Array:
        self._one_by_one -= len(points)
        if self._one_by_one > 0:
            return np.array(list(map(self.at, points)))
        if self._counting:
            return np.asarray(self._run(self._counting, points, compiled)[0][0])
        if len(self._truths) > _MOST_REMEMBERED:
            self._truths.clear()
        firsts, groups = self.grouped(points, compiled)
        self._truths |= {key: self.at(point) for key, point in firsts.items() if key not in self._truths}
        return np.array([self._truths[key] for key in firsts])[groups]

    def grouped(self, points: Array, compiled: bool) -> tuple[dict[bytes, Array], Array]:
        """A key and a point for each group of cases that must have one answer, and the group of each case."""
        rows = np.ascontiguousarray(np.vstack(self._run(self._keys, points, compiled)).T)
        keys = rows.view(f"V{rows[0].nbytes}").ravel()
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        return {rows[k].tobytes(): points[k].copy() for k in firsts}, groups

    def _run(self, program: Program, points: Array, compiled: bool) -> tuple[Array, Array]:
        return program.run(dict(zip(self._unknowns, points.T, strict=True)), len(points), compiled)

    @cached_property
    def _counting(self) -> Program | None:
        if self.node.op in LOGIC and _is_countable(self.node):
            with suppress(NotCompiled):
                return program_for([_counted(self.node)], [], self._unknowns)
        return None

    @cached_property
    def _keys(self) -> Program:
        """It computes rationals that fix the answer. A matrix enters only through its polynomial."""
        order = dict.fromkeys([*nodes.in_order(self.node.args, _RationalNodes()), self.node])
        read: list[Node] = [ONE]
        for node in order:
            if node.op == "eig" and len(node.args) <= _MOST_EXPANDED**2:
                read += map(real_node, _charpoly(node.args))
            else:
                read += node.args
        with suppress(NotCompiled):
            return _program_of_rationals(read, self._unknowns)[0]
        return _program_of_rationals([arg for node in order for arg in node.args], self._unknowns)[0]


def _program_of_rationals(
    read: Sequence[Node], unknowns: Mapping[str, Unknown]
) -> tuple[Program, list[Node], list[Node]]:
    """A program for those nodes that are not irrational, with its conditions and its numbers."""
    rational = [node for node in dict.fromkeys(read) if not node.is_irrational]
    conditions = [node for node in rational if node.op in LOGIC]
    numbers = [node for node in rational if node.op not in LOGIC]
    return program_for(conditions, numbers, unknowns), conditions, numbers


class _FilteredProgram(Program):
    """Irrational comparisons are settled first, and enter the program on integers as unknowns, 0 or 1.

    An irrational number gets one further word, a serial number. The word is 0 for a case that is sure
    not to be the extreme that the goal asks for.
    """

    has_lanes = False

    def __init__(
        self,
        tests: Sequence[Node],
        numbers: Sequence[Node],
        unknowns: Mapping[str, Unknown],
        goal: str | None,
    ) -> None:
        self._entries = {name: Unknown(unknown.values, OUTER) for name, unknown in unknowns.items()}
        rational = [*tests, *(node for node in numbers if not node.is_irrational)]
        every = set(filter(_is_irrational_comparison, nodes.in_order(rational)))
        read = [*rational, *(arg for node in nodes.in_order(rational, every) for arg in node.args)]
        outermost = [node for node in dict.fromkeys(read) if node in every]
        self._comparisons = {f"#{k}": _Algebra(node, self._entries) for k, node in enumerate(outermost)}
        self._numbers = [_Algebra(node, self._entries) for node in numbers if node.is_irrational]
        answers = {part.node: nodes.equal(nodes.var(name), ONE) for name, part in self._comparisons.items()}
        rational = nodes.substitute(rational, answers)
        answered = self._entries | dict.fromkeys(self._comparisons, _ANSWER)
        super().__init__(rational[: len(tests)], rational[len(tests) :], answered, goal == "tally")

        sides = [*(arg for node in outermost for arg in node.args), *(part.node for part in self._numbers)]
        self._irrationals = nodes.in_order(sides, _RationalNodes())
        read = [*sides, *(arg for node in self._irrationals for arg in node.args)]
        self._leaves, self._conditions, self._rationals = _program_of_rationals(read, self._entries)
        self._matrices = dict.fromkeys(node.args for node in self._irrationals if node.op == "eig")
        sizes = [math.isqrt(len(entries)) for entries in self._matrices]
        if self._leaves.most_bits > floats.MOST_BITS or max(sizes, default=0) > floats.MOST_ROWS:
            raise NotCompiled("its eigenvalues or roots are of numbers too long for floats")
        self.terms += self._leaves.terms + 30_000 + sum(100 * n**3 for n in sizes)  # steps of equal cost
        self.word_count += len(self._numbers)
        self._direction = {"maximise": 1, "minimise": -1}.get(goal or "", 0)
        self._serials: dict[tuple[_Algebra, bytes], int] = {}
        self._points: dict[int, Array] = {}

    def is_worth_compiling(self, cases: int) -> bool:
        return super().is_worth_compiling(cases // 100)  # NumPy is not so far behind on floats

    def run(self, codes: Codes, count: int, compiled: bool | None = None) -> tuple[Array, Array]:
        compiled = self.is_worth_compiling(count) if compiled is None else compiled
        pieces = []
        for start in range(0, count, _BATCH):
            batch = {name: column[start : start + _BATCH] for name, column in codes.items()}
            with np.errstate(all="ignore"):
                pieces.append(self._run_batch(batch, min(_BATCH, count - start), compiled))
        tests, words = map(np.hstack, zip(*pieces, strict=True))
        return tests, words

    def _run_batch(self, codes: Codes, count: int, compiled: bool) -> tuple[Array, Array]:
        def points(cases: Array) -> Array:
            """An unknown that has no codes is one that this formula does not read."""
            unread = np.zeros(count, np.int8)
            return np.stack([codes.get(name, unread)[cases] for name in self._entries], axis=1)

        ball, answers = self._balls(codes, count, compiled), {}
        for name, part in self._comparisons.items():
            gap = ball(part.node.args[0]) - ball(part.node.args[1])
            truths = (gap.middle < 0) & (part.node.op != "eq")
            if len(unsure := np.flatnonzero(~gap.is_nonzero)):
                truths[unsure] = part.truths(points(unsure), compiled)
            answers[name] = truths.view(np.int8)
        tests, words = super().run({**codes, **answers}, count, compiled)
        serials = np.zeros((len(self._numbers), count), np.int64)
        inside = tests[0] if len(tests) else np.ones(count, bool)
        for row, part in zip(serials, self._numbers, strict=True):
            if len(cases := self._contenders(ball(part.node), inside)):
                firsts, groups = part.grouped(points(cases), compiled)
                found = [self._serials.setdefault((part, key), len(self._serials) + 1) for key in firsts]
                self._points.update(zip(found, firsts.values(), strict=True))
                row[cases] = np.array(found)[groups]
        return tests, np.vstack([words, serials]) if self._numbers else words

    def _balls(self, codes: Codes, count: int, compiled: bool) -> Callable[[Node], Any]:
        """A function that gives the ball of an irrational node, or of one of its arguments."""
        truths, words = self._leaves.run(codes, count, compiled)
        quotients = self._leaves.floats(np.pad(words, [(0, 0), (0, -count % 64)], "edge"))
        rounded = dict(zip(self._rationals, quotients, strict=True))
        spectra = {
            entries: floats.eigenvalue_balls(nodes.in_rows([rounded[entry] for entry in entries]), compiled)
            for entries in self._matrices
        }
        found: dict[Node, Any] = dict(zip(self._conditions, truths, strict=True))

        def ball(node: Node) -> Any:
            return found[node] if node in found else Ball(rounded[node][:count])

        for node in self._irrationals:
            if node.op == "eig":
                middles, radius = spectra[node.args]
                found[node] = Ball(middles[node.value, :count], radius[:count])
            else:
                found[node] = floats.ball_of(node, list(map(ball, node.args)))
        return ball

    def _contenders(self, value: Ball, inside: Array) -> Array:
        """The cases that meet the hypothesis and, for an extreme, that no other is sure to beat."""
        if self._direction:
            height = self._direction * value.middle
            record = np.fmax.reduce(height - 2 * value.radius, where=inside, initial=-np.inf)
            inside = inside & ~(height + 2 * value.radius < record)
        return np.flatnonzero(inside)

    def numbers(self, words: Sequence[int]) -> list[Any]:
        """The rational numbers come first."""
        rational, beaten = len(self.words), -self._direction * math.inf if self._direction else 0
        pairs = zip(self._numbers, words[rational:], strict=True)
        irrational = [part.at(self._points[serial]) if serial else beaten for part, serial in pairs]
        return [*super().numbers(words[:rational]), *irrational]
