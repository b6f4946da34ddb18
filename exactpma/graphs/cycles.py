"""A basis of the positive cycle space, made of short simple cycles and found in polynomial time.

The greedy method gives a shortest basis from any candidates that span, length by length, all positive cycles.
Horton's candidates in the signed double cover do, but some of them are two negative cycles joined by a path,
and not simple. Only when such a walk is left outside the span does a bounded search look for simple cycles.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from exactpma.graphs.signed import Block, Cycle, SignedGraph
from exactpma.linalg.gf2 import Span
from exactpma.linalg.subsets import bits
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import poll, time_limit
from exactpma.runtime.errors import InputError

SEARCH_STEPS = 200_000


@dataclass(frozen=True)
class CycleBasis:
    """Simple positive cycles that span all others. `shortest` is True when no basis can have shorter ones.

    The positive cycles on the vertices of one basis cycle add to the span of the earlier ones only that
    cycle, or two dimensions when it has four vertices. So one minor has at most two new signs to settle.

    Examples
    --------
    >>> positive_cycle_basis([[2, 1, 1], [1, 2, 1], [1, 1, 2]]).cycles
    ((0, 1, 2),)
    """

    graph: SignedGraph
    cycles: tuple[Cycle, ...]
    shortest: bool

    def __iter__(self) -> Iterator[Cycle]:
        return iter(self.cycles)

    def __len__(self) -> int:
        return len(self.cycles)

    def __str__(self) -> str:
        return f"{len(self)} positive cycles, which need minors to order {self.order_needed}: {self.cycles}"

    @property
    def order_needed(self) -> int:
        """The largest order of the minors that give the magnitudes and the signs of these cycles."""
        return max(map(len, self.cycles), default=min(2, self.graph.n))

    @cached_property
    def _span(self) -> Span:
        return Span(map(self.graph.vector, self.cycles))

    def express(self, cycle: Sequence[int]) -> tuple[Cycle, ...]:
        """The basis cycles whose edges add up, modulo 2, to those of a positive cycle."""
        rest, combination = self._span.reduce(self.graph.vector(cycle))
        if rest:
            raise InputError(f"the cycle {tuple(cycle)} is negative; give a positive one")
        return tuple(self.cycles[k] for k in bits(combination))


def positive_cycle_basis(graph: SignedGraph | MatrixLike, *, timeout: float | None = None) -> CycleBasis:
    """A basis of short simple cycles for the positive cycles of a SignedGraph, or of a signed kernel.

    Parameters
    ----------
    graph
        A `SignedGraph`, or a kernel.
    timeout
        In seconds.

    Returns
    -------
    A `CycleBasis`.

    Raises
    ------
    InputError
        The matrix is not a signed kernel.
    TimeoutError
        The time ran out.

    References
    ----------
    Horton, SIAM Journal on Computing 16 (1987), for graphs without signs.

    Examples
    --------
    >>> positive_cycle_basis([[2, 1, 0, 1], [1, 2, 1, 0], [0, 1, 2, 1], [1, 0, 1, 2]]).cycles
    ((0, 1, 2, 3),)
    """
    signed = graph if isinstance(graph, SignedGraph) else SignedGraph.from_kernel(graph)
    builders = [_BlockBasis(signed, block) for block in signed.blocks() if block.generators]
    with time_limit(timeout):
        cycles = tuple(cycle for builder in builders for cycle in builder.build())
    return CycleBasis(signed, cycles, all(builder.shortest for builder in builders))


def cycle_sparsity(graph: SignedGraph | MatrixLike) -> int:
    """The least length to which induced cycles span all cycles, for a symmetric kernel; 2 for a forest.

    Parameters
    ----------
    graph
        A `SignedGraph`, or a kernel.

    Returns
    -------
    That length.

    Raises
    ------
    InputError
        The kernel is not symmetric.

    Examples
    --------
    >>> cycle_sparsity([[2, 1, 0, 1], [1, 2, 1, 0], [0, 1, 2, 1], [1, 0, 1, 2]])
    4
    """
    signed = graph if isinstance(graph, SignedGraph) else SignedGraph.from_kernel(graph)
    if signed.negative:
        raise InputError("cycle sparsity is defined for symmetric kernels; use order_needed for a signed one")
    return max(2, positive_cycle_basis(signed).order_needed)


_Candidate = tuple[int, int, dict[int, int], int, int]
"""A closed walk: its length, its edges, the tree that it lies in, and the two states that it joins."""


class _BlockBasis:
    """The greedy construction in one block. A state of the double cover is 2·vertex + (1 if negative)."""

    def __init__(self, graph: SignedGraph, block: Block) -> None:
        self.graph = graph
        self.dimension = len(block.generators)
        # A positive cycle is known by the generators' own edges, and such short vectors reduce faster.
        self.coordinates = sum(1 << place for place in block.generators)
        inside = set(graph.vertices(block.edges))
        self.moves = {
            i: [
                (2 * j + (graph.sign(i, j) < 0), 1 << place & self.coordinates)
                for j, place in sorted(graph.neighbours[i].items())
                if j in inside
            ]
            for i in sorted(inside)
        }
        # Each cycle is sought from the first of its vertices in this order.
        self.rank = {i: k for k, i in enumerate(sorted(self.moves, key=lambda i: -len(self.moves[i])))}
        self.roots = [i for i in self.rank if len(self._onward(i, 2 * i)) > 1]
        self.span = Span()
        self.cycles: list[Cycle] = []
        self.shortest = True
        self.steps_left = SEARCH_STEPS

    @property
    def done(self) -> bool:
        return len(self.cycles) == self.dimension

    def build(self) -> list[Cycle]:
        candidates = heapq.merge(*map(self._horton_walks, self.roots), key=lambda candidate: candidate[0])
        upcoming = next(candidates, None)
        unspanned: dict[int, list[int]] = {}  # walks that are not simple, by their remainder
        for length in range(3, len(self.moves) + 1):
            while upcoming and upcoming[0] == length and not self.done:
                _, vector, parents, one, other = upcoming
                if rest := self.span.reduce(vector)[0]:
                    walk = _path(parents, one)[::-1] + _path(parents, other)[:-1]
                    if len(set(walk)) == length:
                        self._accept(walk)
                    else:
                        unspanned.setdefault(rest, walk)
                upcoming = next(candidates, None)
            if self.done:
                break
            if self.shortest and any(vector not in self.span for vector in unspanned):
                self._search(length)
        for vector, walk in unspanned.items():
            while vector not in self.span:
                self._accept(self._cycle_near(walk))
        return self.cycles

    def _onward(self, root: int, state: int) -> list[tuple[int, int]]:
        rank, floor, parity = self.rank, self.rank[root], state & 1
        return [(move ^ parity, edge) for move, edge in self.moves[state >> 1] if rank[move >> 1] > floor]

    def _horton_walks(self, root: int) -> Iterator[_Candidate]:
        """By length, the positive closed walks made of two breadth-first paths and an edge."""
        parents, vectors = {2 * root: -1}, {2 * root: 0}
        level, depth = [2 * root], 0
        while level:
            poll()
            later = set(level)
            for state in level:
                later.remove(state)
                for other, edge in self._onward(root, state):
                    if other in later:
                        yield 2 * depth + 1, vectors[state] ^ vectors[other] ^ edge, parents, state, other
            reached: dict[int, None] = {}
            for state in level:
                for other, edge in self._onward(root, state):
                    if other in reached:
                        yield 2 * depth + 2, vectors[state] ^ vectors[other] ^ edge, parents, state, other
                    elif other not in parents:
                        reached[other], parents[other], vectors[other] = None, state, vectors[state] ^ edge
            level, depth = list(reached), depth + 1

    def _search(self, length: int) -> None:
        """Try every simple positive cycle of this length, until the steps run out."""
        for root in self.roots:
            poll()
            distance = {2 * root: 0}
            for state in (queue := [2 * root]):
                if 2 * distance[state] + 2 <= length:
                    fresh = [other for other, _ in self._onward(root, state) if other not in distance]
                    distance.update(dict.fromkeys(fresh, distance[state] + 1))
                    queue += fresh
            self.steps_left -= len(distance)
            closing = dict(self.moves[root])
            stack: list[tuple[Cycle, int, int]] = [((root,), 2 * root, 0)]
            while stack and not self.done:
                self.steps_left -= 1
                if self.steps_left < 0:
                    self.shortest = False
                    return
                path, state, vector = stack.pop()
                if len(path) == length:
                    if vector ^ closing[state] not in self.span:
                        self._accept(path)
                    continue
                stack += [
                    ((*path, other >> 1), other, vector ^ edge)
                    for other, edge in self._onward(root, state)
                    if len(path) + distance.get(other, length // 2 + 1) <= length and other >> 1 not in path
                ]

    def _accept(self, cycle: Sequence[int]) -> None:
        """Add a cycle from outside the span, after any such cycles on fewer of its vertices."""
        vector = self.graph.vector(cycle) & self.coordinates
        while vector not in self.span:
            fewest = list(cycle) if self.shortest else self._fewest_vertices(cycle)
            chosen = cycle if len(fewest) == len(cycle) else self._cycle_on(fewest)
            self.span.add(self.graph.vector(chosen) & self.coordinates)
            self.cycles.append(normal_cycle(chosen))

    def _adds_to_span(self, vertices: Sequence[int], without: int = 0) -> bool:
        poll()
        return any(
            vector & self.coordinates not in self.span
            for block in self.graph.blocks(vertices, without)
            for vector in block.generators.values()
        )

    def _cycle_near(self, walk: list[int]) -> Cycle:
        """A cycle outside the span, from the least neighbourhood of the walk that has one."""
        ball = dict.fromkeys(walk)
        while not self._adds_to_span(list(ball)):
            ball |= dict.fromkeys(move >> 1 for i in ball for move, _ in self.moves[i])
        return self._cycle_on(self._fewest_vertices(list(ball)))

    def _fewest_vertices(self, vertices: Sequence[int]) -> list[int]:
        kept = list(vertices)
        for vertex in reversed(vertices):
            if self._adds_to_span(fewer := [i for i in kept if i != vertex]):
                kept = fewer
        return kept

    def _cycle_on(self, vertices: list[int]) -> Cycle:
        """Drop every edge that can be spared. On a minimal set of vertices, one cycle through all is left."""
        around = {i: {j: k for j, k in self.graph.neighbours[i].items() if j in vertices} for i in vertices}
        dropped = 0
        for i in vertices:
            for j, place in list(around[i].items()):
                if i < j and self._adds_to_span(vertices, dropped | 1 << place):
                    dropped |= 1 << place
                    del around[i][j], around[j][i]
        cycle = [vertices[0], next(iter(around[vertices[0]]))]
        while len(cycle) < len(vertices):
            cycle.append(next(j for j in around[cycle[-1]] if j != cycle[-2]))
        return tuple(cycle)


def _path(parents: dict[int, int], state: int) -> list[int]:
    """The vertices from a state back to the root."""
    vertices = []
    while state >= 0:
        vertices.append(state >> 1)
        state = parents[state]
    return vertices


def normal_cycle(cycle: Sequence[int]) -> Cycle:
    """The same cycle from its least vertex, towards the lesser of its two neighbours."""
    start = cycle.index(min(cycle))
    first, *rest = *cycle[start:], *cycle[:start]
    return (first, *min(rest, rest[::-1]))
