"""Find a point where a condition holds. Floats propose it, and exact arithmetic confirms it.

The first points are small and degenerate, since that is where inequalities are tight. Then the best of them
are varied, led by a margin that is positive just where the condition seems to hold.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import comb, isqrt

import numpy as np

from exactpma.formula.evaluation import evaluate
from exactpma.formula.margins import CONDITION_CODES, Floats, comparison_margin, logical_margin
from exactpma.formula.nodes import ZERO, Formula, Node, fold, in_order, negation, substitute, var
from exactpma.numbers.conversion import Number
from exactpma.prover.definitions import definitions
from exactpma.runtime.budget import poll

Point = dict[str, Number]

_PALETTES = (
    [0], [1], [0, 1], [0, -1], [-1, 1], [-1, 0, 1], [-2, -1, 0, 1, 2], [1, 2, 3], [0, 0, 0, 1, -1, 2], [0.5],
    [0, 0.25, 0.5, 0.75, 1], [-0.25, -0.125, 0, 0.125, 0.25], [2, 3, 5, 7, 11, 13], list(range(-9, 10)),
    [2.0**k for k in range(-8, 9)], [s * 4.0**k for k in range(-5, 6) for s in (1, -1)],
)  # fmt: skip
_PALETTE_TABLE = np.array([np.resize(np.array(palette, float), 3420) for palette in _PALETTES])
_ROUNDING = 1e-13  # two floats that differ by less than this share are taken to be equal
_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "neg": np.negative, "abs": np.abs,
    "floor": np.floor, "min": np.minimum, "max": np.maximum,
}  # fmt: skip


def _float_value(count: int, node: Node, args: list[Floats]) -> Floats:
    """A number's value, or a condition's margin, at `count` points at once."""
    poll()
    match node.op:
        case "const":
            return np.array(max(-1e300, min(1e300, node.value)), float)
        case "truth":
            return np.array(1.0 if node.value else -1.0)
        case "pow":
            return args[0] ** float(node.value)
        case "div":
            return np.where(args[1] == 0, 0, args[0] / args[1])
        case "mod":
            return np.where(args[1] == 0, args[0], args[0] % args[1])
        case "if":
            return np.where(args[0] > 0, args[1], args[2])
        case "det":  # rounded to 44 bits, so that equal minors come out equal
            rows = np.stack([np.broadcast_to(arg, count) for arg in args], -1).reshape(count, node.value, -1)
            mantissa, exponent = np.frexp(value := np.linalg.det(rows))
            noise = np.abs(value) < _ROUNDING * np.abs(rows).max(2).prod(1)
            return np.where(noise, 0, np.ldexp(np.round(mantissa * 2.0**44), exponent - 44))
        case "eig":
            rows = np.nan_to_num(np.stack([np.broadcast_to(arg, count) for arg in args], -1)).clip(
                -1e150, 1e150
            )
            value = np.linalg.eigvalsh(rows.reshape(count, isqrt(len(args)), -1))[:, node.value]
            return np.where(abs(value) < _ROUNDING * abs(rows).max(1), 0, value)
        case "root":
            size = abs(args[0]) ** (1 / node.value)
            return np.asarray(np.copysign(size, args[0]) if node.value % 2 else size)
        case "lt" | "le" | "eq":
            a, b = args
            scale = abs(a) + abs(b) + (ZERO in node.args)
            return comparison_margin(CONDITION_CODES.index(node.op), a, b, _ROUNDING * scale, scale)
        case "not" | "and" | "or" | "iff":
            return logical_margin(CONDITION_CODES.index(node.op), args[0], args[-1])
    return _ARITHMETIC[node.op](*args)


def in_floats(roots: Sequence[Node], names: Sequence[str], points: Floats) -> list[Floats]:
    """Each root's value or margin at each point. A point is a row, with a column for each name."""
    columns = dict(zip(map(var, names), points.T.copy(), strict=True))
    with np.errstate(all="ignore"):
        values = fold(roots, partial(_float_value, len(points)), columns)
    return [np.nan_to_num(values[root] + np.zeros(len(points)), nan=-1) for root in roots]


class PointSearch:
    """Looks for a counterexample to a formula. `solved` gives some unknowns in terms of the others."""

    def __init__(self, formula: Formula, seed: int, solved: Mapping[Node, Node] | None = None) -> None:
        self._formula, self._random = formula, np.random.default_rng(seed)
        self._every_name = list(dict.fromkeys([*formula.unknowns, *formula.choices]))
        self._terms = substitute([var(name) for name in self._every_name], solved or {})
        self._roots = substitute([formula.hypothesis, negation(formula.conclusion)], solved or {})
        self._node_count = len(in_order(self._roots))
        self._names = [node.value for node in in_order(self._terms) if node.op == "var"]
        self._size = max(32, min(1024, 20_000_000 // (self._node_count + len(self._names))))
        self._best = np.zeros((0, len(self._names)))
        self._rounds = 0

    def run(self, rounds: int) -> Point | None:
        """Go on for so many more rounds, each on a batch of points."""
        for _ in range(rounds if self._names else 1):
            fresh = self._rounds < 2 or self._rounds % 25 == 0
            points = self._drawn() if fresh else np.concatenate([self._best, self._varied()])
            self._rounds += 1
            scores = self._scores(points := self._within_choices(points))
            hits = np.flatnonzero(scores > 0)
            if fresh:
                order = hits[np.argsort(_heights(points[hits]), kind="stable")]
                trials = [*order[:3], *order[3:][-2:], *range(3 * (self._rounds == 1))]
            else:
                trials = sorted(hits, key=lambda k: -scores[k])[:2]
            for values in (values for k in trials for values in _roundings(points[k])):
                if self._confirmed(values) is not None:
                    return self._confirmed(self._simplified(values))
            # A tie is a plateau that leads nowhere, and an unconfirmed hit is noise.
            ranks = np.where(scores > -1e-7, -1.0, scores)
            self._best = points[np.argsort(-ranks, kind="stable")[: self._size // 16]]
        return None

    def _scores(self, points: Floats) -> Floats:
        """Positive at a seeming counterexample, and below -2 where the hypothesis fails."""
        hypothesis, failure = in_floats(self._roots, self._names, points)
        return np.where(hypothesis > 0, failure, hypothesis - 2)

    def _drawn(self) -> Floats:
        """Each point takes the diagonals, the other entries and the other unknowns from one palette each."""
        random, size, place = self._random, self._size, {var(name): k for k, name in enumerate(self._names)}

        def drawn(count: int) -> Floats:
            palettes = random.integers(len(_PALETTES), size=(size, 1))
            return _PALETTE_TABLE[palettes, random.integers(_PALETTE_TABLE.shape[1], size=(size, count))]

        points = drawn(len(place))
        for rows in self._formula.matrices.values():
            n = len(rows)
            entries = drawn(n * n).reshape(size, n, n)
            if all(rows[i][j] is rows[j][i] for i in range(n) for j in range(i)):
                ranks = random.integers(1, 2 * n, size=(len(entries[::2]), 1, 1))
                vectors = entries[::2] * (np.arange(n) < ranks)
                entries[::2] = vectors @ vectors.transpose(0, 2, 1)
                entries[::4] += np.eye(n) * abs(drawn(n))[::4, None]
            entries[1::2, range(n), range(n)] = drawn(n)[1::2]
            entries[1::4, range(n), range(n)] = abs(entries[1::4]).sum(2) + (entries[1::4] == 0).all(2)
            entries[0], entries[1] = np.eye(n), 0
            entries[2] = [[comb(i + j, i) for j in range(n)] for i in range(n)]  # every minor is positive
            for i, j in np.ndindex(n, n):
                if rows[i][j] in place:
                    points[:, place[rows[i][j]]] = entries[:, i, j]
        return points

    def _varied(self) -> Floats:
        """Random steps from the best points, and steps along their differences."""
        random, shape = self._random, (self._size, len(self._names))
        first, second, third = (
            self._best[random.integers(len(self._best), size=self._size)] for _ in range(3)
        )
        step = 10 ** random.uniform(-3, 0, (self._size, 1)) * random.normal(size=shape)
        moved = first + step * (abs(first) + 0.1) * (random.random(shape) < random.random((self._size, 1)))
        moved[::2] = (first + (second - third) * random.random((self._size, 1)))[::2]
        return np.clip(moved, -1e9, 1e9)

    def _within_choices(self, points: Floats) -> Floats:
        for k, name in enumerate(self._names):
            if name in self._formula.choices:
                allowed = np.array(self._formula.choices[name], float)
                other = self._random.choice(allowed, len(points))
                points[:, k] = np.where(np.isin(points[:, k], allowed), points[:, k], other)
        return points

    def _confirmed(self, values: list[Fraction]) -> Point | None:
        poll()
        every_value = evaluate(self._terms, dict(zip(self._names, values, strict=True)))
        point = dict(zip(self._every_name, every_value, strict=True))
        return point if is_counterexample(self._formula, point) else None

    def _simplified(self, values: list[Fraction]) -> list[Fraction]:
        """Make one value after another plainer, while the point stays one."""
        for _ in range(min(2 * len(values), 1 + 50_000 // self._node_count)):
            trials = [
                [*values[:k], plain, *values[k + 1 :]]
                for k, value in enumerate(values)
                for plain in dict.fromkeys(
                    [*map(Fraction, (0, 1, -1, round(value))), value.limit_denominator(10)]
                )
                if _complexity(plain) < _complexity(value)
            ]
            if not trials:
                break
            hits = np.flatnonzero(self._scores(np.array(trials, float)) > 0)
            better = next((trials[k] for k in hits[:3] if self._confirmed(trials[k]) is not None), None)
            if better is None:
                break
            values = better
        return values


def is_counterexample(formula: Formula, point: Point) -> bool:
    """Exactly: the point keeps to the choices, meets the hypothesis and breaks the conclusion."""
    if any(point[name] not in allowed for name, allowed in formula.choices.items()):
        return False
    if not all(isinstance(value, Fraction) for value in point.values()) and definitions(formula):
        return False  # eigenvalues are exact, and roots are certified, only at rational points
    return all(evaluate([side], point)[0] for side in (formula.hypothesis, negation(formula.conclusion)))


def _complexity(value: Fraction) -> int:
    return abs(value.numerator) + value.denominator


def _heights(points: Floats) -> Floats:
    """How far each point is from one of zeros and ones."""
    heights: Floats = np.abs(np.log2(np.where(points == 0, 1, abs(points)))).sum(1) + (points != 0).sum(1)
    return heights


def _roundings(point: Floats) -> Iterator[list[Fraction]]:
    last = None
    for limit in (1024, 10**6, 10**15):
        values = [Fraction(float(x)).limit_denominator(limit) for x in point]
        if values != last:
            yield (last := values)
