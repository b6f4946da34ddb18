"""The signs of a learnt kernel's entries: which cycles to read them from, and the nearest fit.

The cumulant of the items J is (-1)^(|J|-1) times the sum of twice the entry product of each positive cycle
through all of J. The sign of such a product is a linear equation, over GF(2), in the signs of the entries.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from operator import xor
from typing import Any

import numpy as np

from exactpma.dpp.moments import Moments
from exactpma.dpp.repairing import Floats
from exactpma.graphs.cycles import normal_cycle
from exactpma.graphs.signed import Cycle, Edge, SignedGraph, steps
from exactpma.linalg.gf2 import Span, dot
from exactpma.linalg.subsets import Subset, bits
from exactpma.pma.cycle_sums import travelings
from exactpma.pma.signed.shape import Shape
from exactpma.runtime.budget import poll
from exactpma.runtime.progress import track

MAX_CYCLE = 10  # a cumulant of k items needs 2^k moments
_MAX_CHOICES = 6
_MAX_DROPPED_CHORDS_CYCLE = 6
# In standard errors: a weaker cycle could hardly be settled, and a still weaker one is a coin toss.
_WORTH_TESTING, _WORTH_GUESSING = 1.5, 0.25

_NEIGHBOURS = 10
_PER_EDGE = 3
_EDGES_AT_ONCE = 2048


@dataclass(frozen=True)
class Signs:
    """As sets of edges: those negative above the diagonal, and those whose parity the data settle."""

    negative: int
    settled: tuple[int, ...]
    guessed: tuple[Cycle, ...]


@dataclass(frozen=True)
class _Fit:
    """The sign choices that one cumulant allows. Bit k of a choice is the parity of `unknowns[k]`."""

    unknowns: list[int]
    nearest: int
    plausible: list[int]

    def settled(self) -> Iterator[int]:
        """The equations on which all plausible choices agree. Two cycles that cancel still give one."""
        for mask in range(1, 1 << len(self.unknowns)):
            if not any(dot(mask, choice ^ self.nearest) for choice in self.plausible):
                yield reduce(xor, (self.unknowns[k] for k in bits(mask))) << 1 | dot(mask, self.nearest)


class SignFitter:
    """An equation is a set of edges, shifted up one bit over the parity of its minus signs."""

    def __init__(self, shape: Shape, moments: Moments) -> None:
        self._shape, self._graph, self._moments = shape, shape.graph, moments
        self._doubt = cache(self._relative_variance)
        self._known = Span()
        self._terms = cache(self._cycle_terms)

    def fit(self, ranked: Sequence[tuple[Cycle, float]], level: float) -> Signs:
        """Settle what the data settle, best-determined cycles first; then guess the rest in the same order.

        A choice is dropped when the nearest is likelier by (cycles tested) / `level`, under normal errors.
        """
        dimension = sum(len(block.generators) for block in self._graph.blocks())
        waiting = [cycle for cycle, strength in ranked if strength >= _WORTH_TESTING]
        allowance = math.ceil(2 * math.log(max(1, len(waiting)) / level))
        settled, guessed = [], []
        with track("fitting signs", dimension, "cycles") as advance:
            while waiting:  # a later equation may break the tie that held up an earlier cycle
                rank, tried = len(self._known), []
                for cycle in self._open(waiting, dimension):
                    tried.append(cycle)
                    if fit := self._fit(cycle, allowance):
                        new = [equation >> 1 for equation in fit.settled() if self._known.add(equation)]
                        settled += new
                        advance(len(new))
                waiting = tried if len(self._known) > rank else []
            strengths = dict(ranked)
            for cycle in self._open(list(strengths), dimension):
                fit = self._fit(cycle, allowance) if strengths[cycle] >= _WORTH_GUESSING else None
                rest = self._rest(cycle) >> 1
                parity = dot(Span(fit.unknowns).reduce(rest)[1], fit.nearest) if fit else 0
                advance(self._known.add(rest << 1 | parity))
                guessed.append(cycle)
        return Signs(self._known.orthogonal(1) >> 1, tuple(settled), tuple(guessed))

    def _rest(self, cycle: Cycle) -> int:
        """The cycle less what is known: 0 or 1, its parity, once the equations fix that."""
        return self._known.reduce(self._graph.vector(cycle) << 1)[0]

    def _open(self, cycles: list[Cycle], dimension: int) -> Iterator[Cycle]:
        for cycle in cycles:
            poll()
            if len(self._known) == dimension:
                return
            if self._rest(cycle) > 1:
                yield cycle

    def _fit(self, cycle: Cycle, allowance: int) -> _Fit | None:
        if len(cycle) > MAX_CYCLE:
            return None
        subset = tuple(sorted(cycle))
        terms, variance = self._terms(subset)
        free, unknowns, parts = Span(), [], []
        for other, value in terms:
            rest = self._rest(other)
            if free.add(rest >> 1):
                unknowns.append(rest >> 1)
            parts.append((free.reduce(rest >> 1)[1], -value if rest & 1 else value))
        if len(unknowns) > _MAX_CHOICES:
            return None
        observed = self._moments.cumulant(subset)
        misses = [
            (observed - sum(-value if dot(made_of, choice) else value for made_of, value in parts)) ** 2
            for choice in range(1 << len(unknowns))
        ]
        least = min(misses)
        # Data that fit no choice are not from this model, and their miss then stands in for the error.
        limit = least + allowance * max(variance, least / 4)
        return _Fit(unknowns, misses.index(least), [k for k, miss in enumerate(misses) if miss <= limit])

    def _cycle_terms(self, subset: Subset) -> tuple[list[tuple[Cycle, Any]], float]:
        """What each positive cycle adds to the cumulant at even parity, and the variance of the miss."""
        graph, terms, variance = self._graph, [], self._moments.variance(subset)
        # A pair that was too weak to keep may still close a cycle, whose share counts as error.
        every_pair = bool(variance) and len(subset) <= _MAX_DROPPED_CHORDS_CYCLE
        pattern = tuple(tuple(int(every_pair or graph.sign(i, j) != 0) for j in subset) for i in subset)
        for positions in _cycles_through_all(pattern):
            cycle = tuple(subset[place] for place in positions)
            pairs = [(i, j) if i < j else (j, i) for i, j in steps(cycle)]
            if not all(pair in graph.signs for pair in pairs):
                variance += 4 * math.prod(abs(self._moments.cumulant(pair)) for pair in pairs)
            elif graph.cycle_sign(cycle) > 0:
                term = self._shape.unsigned_product(cycle) * (2 if len(cycle) % 2 else -2)
                if variance:  # estimated moments
                    variance += float(term) ** 2 * sum(map(self._doubt, pairs))
                terms.append((cycle, float(term) if variance else term))
        return terms, variance

    def _relative_variance(self, edge: Edge) -> float:
        """Of a magnitude, which is the square root of a covariance."""
        return float(self._moments.variance(edge) / (2 * self._moments.cumulant(edge)) ** 2)


@lru_cache(4096)
def _cycles_through_all(pattern: tuple[tuple[int, ...], ...]) -> list[Cycle]:
    """The Hamiltonian cycles of a small graph, each in one of its two directions."""
    return [cycle for cycle in travelings(pattern, range(len(pattern))) if cycle[1] < cycle[-1]]


def ranked_cycles(shape: Shape, count: int) -> list[tuple[Cycle, float]]:
    """Cycles that span the positive ones, each with the standard errors by which it should move its moment.

    A cycle adds ±2 Π|K[i,j]| to a cumulant whose standard error is near Π σ_i / √count, with σ² = p(1 - p).
    The shortest basis ensures the span; the strongest triangles and squares on each edge improve on it.
    """
    graph, spreads = shape.graph, [math.sqrt(p * (1 - p)) for p in map(float, shape.diagonal)]
    weights = np.zeros((graph.n, graph.n))  # signed, so that positive cycles have positive products
    for (i, j), sign in graph.signs.items():
        size = float(shape.magnitudes[i, j]) / math.sqrt(spreads[i] * spreads[j])
        weights[i, j] = weights[j, i] = sign * size
    found = {cycle: math.prod(weights.item(step) for step in steps(cycle)) for cycle in shape.cycle_basis}
    if found:
        found.update(_strong_short_cycles(graph, weights))
    scale = 2 * math.sqrt(count)
    return sorted(((cycle, scale * product) for cycle, product in found.items()), key=lambda entry: -entry[1])


def _strong_short_cycles(graph: SignedGraph, weights: Floats) -> Iterator[tuple[Cycle, float]]:
    strongest = np.argsort(-np.abs(weights), axis=1, kind="stable")[:, :_NEIGHBOURS]
    width = strongest.shape[1]
    for start in range(0, len(graph.edges), _EDGES_AT_ONCE):
        poll()
        i, j = np.array(graph.edges[start : start + _EDGES_AT_ONCE]).T[:, :, None]
        third = np.hstack([strongest[i[:, 0]], strongest[j[:, 0]]])
        yield from _strongest_cycles(weights[i, j] * weights[j, third] * weights[third, i], i, j, third)
        third, fourth = np.repeat(strongest[j[:, 0]], width, axis=1), np.tile(strongest[i[:, 0]], width)
        products = weights[i, j] * weights[j, third] * weights[third, fourth] * weights[fourth, i]
        yield from _strongest_cycles(products * ((third != i) & (fourth != j)), i, j, third, fourth)


def _strongest_cycles(products: Floats, *corners: np.ndarray) -> Iterator[tuple[Cycle, float]]:
    """In each row, the few cycles with the largest positive products."""
    positions = np.argsort(-products, axis=1, kind="stable")[:, :_PER_EDGE]
    chosen = [
        np.take_along_axis(np.broadcast_to(x, products.shape), positions, axis=1)
        for x in (products, *corners)
    ]
    for product, *cycle in zip(*(x[chosen[0] > 0].tolist() for x in chosen), strict=True):
        yield normal_cycle(cycle), product
