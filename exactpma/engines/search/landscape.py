"""Conditions and an aim as a program on floats, with the compiled loops that run it and anneal on it.

A number comes with a `size`, of which its rounding error is a tiny share, so a tie is told from a gap.
A condition becomes a margin (formula/margins.py), which is positive where it seems to hold.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactpma.engines.search.charts import REALS, Domain, as_float
from exactpma.formula.margins import AND, CONDITION_CODES, NOT, TIE, comparison_margin, logical_margin
from exactpma.formula.nodes import LOGIC, ZERO, Node, fold, in_order
from exactpma.runtime.jit import compiled, inner

Array = NDArray[Any]
Program = tuple[Array, Array, Array, int, Array, Array, Array]
"""The code, the entries of its matrices, and the registers of the hypotheses and of the aim. Then the
value and the size in each register, and room to work on a matrix."""

_NUMBER_CODES = ("add", "sub", "mul", "div", "neg", "abs", "floor", "mod", "pow", "min", "max", "det", "if")
_CODES = (*CONDITION_CODES, *_NUMBER_CODES, "eig", "root")
ADD, SUB, MUL, DIV, NEG, ABS, FLOOR, MOD, POW, MIN, MAX, DET, IF = map(_CODES.index, _NUMBER_CODES)
EIG, ROOT = IF + 1, IF + 2
WITH_ZERO, IN_HYPOTHESIS, UNSCALED = 1, 2, 4  # flags of a comparison
LOW, HIGH, ORIGIN, STEP, TABLE, WHOLE = range(6)  # columns that describe a parameter
_NOISE = 1e-14  # the share of a number's size that may be rounding
_PENALTY = 0.02  # for each broken hypothesis, however narrowly

_comparison_margin, _logical_margin = inner(comparison_margin), inner(logical_margin)


@inner
def _determinant(
    entries: Array, first: int, n: int, value: Array, size: Array, work: Array
) -> tuple[float, float]:
    largest = 0.0
    for k in range(n * n):
        work[k] = value[entries[first + k]]
        largest = max(largest, size[entries[first + k]])
    sign, least, others = 1.0, 1.0, 1.0  # the least pivot, and the product of the rest
    for k in range(n):
        best = k
        for i in range(k + 1, n):
            if abs(work[i * n + k]) > abs(work[best * n + k]):
                best = i
        if best != k:
            sign = -sign
            for j in range(k, n):
                work[k * n + j], work[best * n + j] = work[best * n + j], work[k * n + j]
        pivot = work[k * n + k]
        if k == 0 or abs(pivot) < abs(least):
            least, others = pivot, others * least
        else:
            others *= pivot
        if pivot != 0:
            for i in range(k + 1, n):
                ratio = work[i * n + k] / pivot
                for j in range(k + 1, n):
                    work[i * n + j] -= ratio * work[k * n + j]
    return sign * least * others, n * largest * abs(others)


@inner
def _tridiagonalise(entries: Array, first: int, n: int, value: Array, work: Array) -> None:
    """Householder's reflections. They leave the diagonal in place, and the subdiagonal's squares below it."""
    for k in range(n * n):
        work[k] = value[entries[first + k]]
    for m in range(n - 1, 0, -1):  # row m is the reflection's vector, and `spare` its image
        row, spare, square = m * n, n * n, 0.0
        for j in range(m):
            square += work[row + j] ** 2
        if m > 1 and square > 1e-300:
            length = math.copysign(math.sqrt(square), work[row + m - 1])
            half, along = square + work[row + m - 1] * length, 0.0
            work[row + m - 1] += length
            for i in range(m):
                total = 0.0
                for j in range(m):
                    total += work[i * n + j] * work[row + j]
                work[spare + i] = total / half
                along += work[spare + i] * work[row + i]
            for i in range(m):
                work[spare + i] -= along / (2 * half) * work[row + i]
            for i in range(m):
                x, y = work[row + i], work[spare + i]
                for j in range(m):
                    work[i * n + j] -= x * work[spare + j] + y * work[row + j]
        work[row + m - 1] = square


@inner
def _eigenvalue(n: int, index: int, work: Array) -> tuple[float, float]:
    """Of the tridiagonal matrix in `work`, by bisection: negative pivots count the eigenvalues below."""
    norm = work[0] ** 2
    for i in range(1, n):
        norm += work[i * n + i] ** 2 + 2 * work[i * n + i - 1]
    middle, step = 0.0, (norm := math.sqrt(norm))
    for _ in range(48):
        pivot = work[0] - middle
        below = int(pivot < 0)
        for i in range(1, n):
            pivot = work[i * n + i] - middle - work[i * n + i - 1] / (pivot if pivot != 0 else 1e-150)
            below += pivot < 0
        step /= 2
        middle += -step if below > index else step
    return middle, n * norm


@inner
def _run(program: Program, softness: float) -> tuple[float, float]:
    """How badly the hypotheses are broken, and the height of the aim."""
    code, entries, given, aim, value, size, work = program
    first = len(value) - len(code)
    for k in range(len(code)):
        op, i, j, extra = code[k, 0], code[k, 1], code[k, 2], code[k, 3]
        a, b, p, q = value[i], value[j], size[i], size[j]
        v, s = 0.0, 0.0
        if op == MUL:
            v, s = a * b, p * abs(b) + q * abs(a)
        elif op in (ADD, SUB):
            v, s = a + b if op == ADD else a - b, p + q
        elif op == DET:
            v, s = _determinant(entries, extra + 1, entries[extra], value, size, work)
        elif op == EIG:  # `entries` has the index, whether the matrix is new, its size, and then its entries
            if entries[extra + 1]:
                _tridiagonalise(entries, extra + 3, entries[extra + 2], value, work)
            v, s = _eigenvalue(entries[extra + 2], entries[extra], work)
        elif op == ROOT:
            v = math.pow(abs(a), 1 / extra)
            s = v + (math.pow(abs(a) + _NOISE * p, 1 / extra) - v) / _NOISE
            v = math.copysign(v, a) if extra % 2 else v
        elif op == DIV:
            if abs(b) > _NOISE * q:
                v, s = a / b, (p + q * abs(a / b)) / abs(b)
        elif op == NEG:
            v, s = -a, p
        elif op == ABS:
            v, s = abs(a), p
        elif op == FLOOR:
            v = np.floor(a + _NOISE * p)
        elif op == MOD:
            v, s = a - b * np.floor((a + math.copysign(_NOISE * p, b)) / b) if b != 0 else a, p
        elif op == POW:
            v = math.pow(a, extra - 1.0)
            v, s = v * a, extra * abs(v) * p
        elif op == IF:
            v, s = (a, p) if value[extra] > 0 else (b, q)
        elif op == MIN:
            v, s = (a, p) if a < b else (b, q)
        elif op == MAX:
            v, s = (a, p) if a > b else (b, q)
        elif op == AND and a < 0 and b < 0:  # they add up, so that a step towards either part is a gain
            v = a + b - (_PENALTY if max(a, b) == -TIE else 0.0)  # so that failures at a tie are counted
        elif op >= NOT:
            v = _logical_margin(op, a, b)
        else:
            scale = p + q + 1e-6 if extra & WITH_ZERO else abs(a) + abs(b)
            scale += 1.0 if extra & IN_HYPOTHESIS else softness
            v = _comparison_margin(op, a, b, _NOISE * (p + q), 1.0 if extra & UNSCALED else scale)
        value[first + k], size[first + k] = v, s
    broken = 0.0
    for k in range(len(given)):
        if not value[given[k]] > 0:
            broken += _PENALTY - value[given[k]]
    return (broken, value[aim]) if broken + abs(value[aim]) < 1e300 else (1e300, 0.0)


@inner
def _set_parameter(program: Program, parameters: Array, tables: Array, k: int, position: float) -> float:
    """Give a parameter the allowed position that is nearest."""
    position = min(max(position, parameters[k, LOW]), parameters[k, HIGH])
    position = np.floor(position + 0.5) if parameters[k, WHOLE] else position
    if parameters[k, TABLE] >= 0:
        x = tables[int(parameters[k, TABLE] + position)]
    else:
        x = parameters[k, ORIGIN] + parameters[k, STEP] * position
    program[4][k], program[5][k] = x, abs(x)
    return position


@compiled
def score(
    program: Program, parameters: Array, tables: Array, softness: float, points: Array, scores: Array
) -> None:
    for row in range(len(points)):
        for k in range(len(parameters)):
            _set_parameter(program, parameters, tables, k, points[row, k])
        scores[row, 0], scores[row, 1] = _run(program, softness)
        for k in range(scores.shape[1] - 2):
            scores[row, 2 + k] = program[4][program[2][k]]


@inner
def _moved(parameters: Array, here: Array, k: int) -> float:
    low, count = parameters[k, LOW], parameters[k, HIGH] - parameters[k, LOW] + 1
    kind, u = np.random.random(), np.random.random()
    if count <= 4 or (kind < 0.1 and parameters[k, WHOLE]):
        return float(low + (here[k] - low + 1 + np.floor(u * (count - 1))) % count)
    if kind < 0.15:
        return 0.0
    if kind < 0.3:  # a tie with another parameter, or the opposite sign
        return float(here[int(u * len(here))] if kind < 0.25 else -here[k])
    step = (abs(here[k]) + 1) * math.exp(-5 * u)
    step = max(step, 1.0) if parameters[k, WHOLE] else step
    return float(here[k] + (step if kind < 0.65 else -step))


@inner
def _median(estimate: float, change: float) -> float:
    """One step of a running estimate of the median size of a change."""
    if abs(change) <= 4 * TIE or abs(change) > 1e299:
        return estimate
    nudge = 1.03 if abs(change) > estimate else 1 / 1.03
    return abs(change) if estimate == TIE else estimate * nudge


@compiled
def anneal(
    program: Program, parameters: Array, tables: Array, softness: float, here: Array, best: Array,
    steps: int, heat: float, enough: float, seed: int,
) -> int:  # fmt: skip
    """Leave in `best` the highest point that broke the hypotheses least. Returns the steps taken.

    The temperature is a falling share of the median change, so it needs no scale. The hypotheses weigh
    more while they are broken and less while they hold, which keeps the walk near their boundary.
    """
    np.random.seed(seed)
    n = len(here)
    for k in range(n):
        here[k] = best[k] = _set_parameter(program, parameters, tables, k, here[k])
    least, highest = broken, height = _run(program, softness)
    usual_break, usual_rise, weight, cooling = TIE, TIE, 1.0, math.pow(0.1, 1 / steps)
    for step in range(steps):
        if least == 0 and highest > enough:
            return step
        i, j = int(np.random.random() * n), int(np.random.random() * n)
        j = j if np.random.random() < 0.2 else i
        x = y = _set_parameter(program, parameters, tables, i, _moved(parameters, here, i))
        if j != i:
            y = _set_parameter(program, parameters, tables, j, _moved(parameters, here, j))
        new_broken, new_height = _run(program, softness)
        usual_break = _median(usual_break, new_broken - broken)
        usual_rise = _median(usual_rise, new_height - height)
        fall = min(max((height - new_height) / usual_rise, -30), 30)
        loss = weight * (new_broken - broken) / usual_break + fall
        is_best = new_broken < least or (new_broken == least and new_height > highest)
        if is_best or loss <= 0 or np.random.random() < math.exp(-loss / heat):
            here[i], here[j], broken, height = x, y, new_broken, new_height
        else:
            _set_parameter(program, parameters, tables, i, here[i])
            _set_parameter(program, parameters, tables, j, here[j])
        if is_best:
            least, highest = broken, height
            for k in range(n):
                best[k] = here[k]
        weight = min(weight * 1.002, 1e3) if broken > 0 else max(weight / 1.002, 0.05)
        heat *= cooling
    return steps


class Landscape:
    """A point gives each parameter a position in its domain.

    The margin of a ≤ b is (b - a) / (|a| + |b| + softness): a ratio when `softness` is 0, and in effect a
    difference when it is large. A ratio is flat far from a tie, which would stop a climb that follows slopes.
    So with `is_smooth` the margin is b - a in a hypothesis, and against a constant other than 0.
    """

    def __init__(
        self,
        domains: Mapping[Node, Domain],
        given: Sequence[Node],
        aim: Node,
        softness: float = 0.0,
        is_smooth: bool = False,
    ) -> None:
        self.softness, self.steps = softness, 0
        self.enough = 0.0 if aim.op in LOGIC else math.inf
        """A height above this ends the climb."""
        order, stated = in_order([*given, aim]), set(in_order(given))
        constants = [node for node in order if node.op in ("const", "truth")]
        computed = [node for node in order if node.args]
        code, entries, in_work = list[tuple[int, int, int, int]](), list[int](), tuple[Node, ...]()

        def emit(node: Node, args: list[int]) -> int:
            """Add the node's instruction, and return its register."""
            nonlocal in_work
            extra = node.value or 0
            if node.op == "det":
                extra, in_work = len(entries), ()
                entries.extend([node.value, *args])
            elif node.op == "eig":
                extra = len(entries)
                entries.extend([node.value, node.args != in_work, math.isqrt(len(args)), *args])
                in_work = node.args
            elif node.op == "if":
                extra = args.pop(0)
            elif node.op in ("lt", "le", "eq"):
                extra = WITH_ZERO * (ZERO in node.args) + IN_HYPOTHESIS * (node in stated)
                has_bound = any(arg.op == "const" and arg.value for arg in node.args)
                extra += UNSCALED * (is_smooth and (has_bound or node in stated))
            code.append((_CODES.index(node.op), args[0], args[-1], extra))
            return len(registers)

        registers = {node: k for k, node in enumerate([*domains, *constants])}
        fold([*given, aim], emit, registers)
        values = np.zeros(len(registers))
        for node in constants:
            values[registers[node]] = as_float(node.value) if node.op == "const" else 2 * node.value - 1
        sizes = [math.isqrt(len(node.args)) for node in computed if node.op in ("det", "eig")]
        self.cost = 20 + len(computed) + len(given) + sum(n * n + n**3 // 12 for n in sizes)
        self.cost += sum(60 * math.isqrt(len(node.args)) for node in computed if node.op == "eig")
        """Of one point, in simple operations."""
        self._program = (
            np.array(code, np.int64).reshape(-1, 4),
            np.array(entries, np.int64),
            np.array([registers[node] for node in given], np.int64),
            registers[aim],
        )
        self._values, self._largest = values, max(sizes, default=0)
        tables: list[float] = []
        rows = {}
        for domain in dict.fromkeys(domains.values()):
            table = len(tables) if domain.table else -1
            origin, step = as_float(domain.origin), as_float(domain.step)
            rows[domain] = domain.low, domain.high, origin, step, table, not domain.endless
            tables += domain.floats
        parameters = np.array([rows[domain] for domain in domains.values()], float).reshape(-1, 6)
        self._parameters = parameters, np.array(tables, float)

    def _arguments(self) -> tuple[Program, Array, Array, float]:
        """With fresh registers, so that threads may share a landscape."""
        registers = self._values.copy(), abs(self._values), np.zeros((self._largest + 1) ** 2)
        return (*self._program, *registers), *self._parameters, self.softness

    def scores(self, points: Array) -> Array:
        """For each point, how badly it breaks the conditions (0 if not at all), and the aim's height."""
        return self._scored(points, 2)

    def margins(self, points: Array) -> Array:
        """For each point, the aim's height and then the margin of each condition."""
        return self._scored(points, 2 + len(self._program[2]))[:, 1:]

    def _scored(self, points: Array, columns: int) -> Array:
        scores = np.empty((len(points), columns))
        score(*self._arguments(), np.ascontiguousarray(points, float), scores)
        self.steps += len(points)
        return scores

    def annealed(self, start: Array, steps: int, heat: float, seed: int) -> Array:
        best = start.copy()
        self.steps += anneal(*self._arguments(), start.copy(), best, steps, heat, self.enough, seed)
        return best


def ranking(scores: Array) -> Array:
    """The points from best to worst."""
    return np.lexsort((-scores[:, 1], scores[:, 0]))


def ranker(aim: Node) -> Callable[[Sequence[Mapping[str, Fraction]]], Array]:
    """A function that ranks exact points by the aim's height in floats."""
    unknowns = [node for node in in_order([aim]) if node.op == "var"]
    landscape = Landscape(dict.fromkeys(unknowns, REALS), [], aim)

    def rank(points: Sequence[Mapping[str, Fraction]]) -> Array:
        rows = [[as_float(point[unknown.value]) for unknown in unknowns] for point in points]
        return ranking(landscape.scores(np.array(rows)))

    return rank
