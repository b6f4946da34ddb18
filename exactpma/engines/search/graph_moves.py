"""Where a walk on graphs starts, and how it steps.

Nearly every graph is dense, and changing one edge of a tree either cuts it or closes a cycle. Yet extremal
graphs are often sparse. So half the starts are trees, and most moves carry a leaf or a subtree elsewhere.
"""

from fractions import Fraction
from itertools import combinations
from random import Random
from typing import Any

from exactpma.engines.layout import Layout, SpaceFactor
from exactpma.linalg.kernel import Kernel
from exactpma.spaces.entries import Rows
from exactpma.spaces.networks import Graphs

_ZERO, _ONE = Fraction(0), Fraction(1)
_LEAST_NODES = 4
_ATTEMPTS = 5  # at a move that changes something
_SHARE_OF_PLAIN_MOVES = 0.15  # the space's own, which also change the signs of edges


class Moves:
    """A part's own starts and moves, with better ones for the graphs among its factors."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.graphs = list(filter(_can_be_rewired, layout.factors))

    def start(self, random: Random) -> Any:
        member = self._layout.part.start(random)
        if not self.graphs:
            return member
        members = self._layout.members(member)
        for factor in self.graphs:
            members[factor] = _first_graph(members[factor], random)
        return self._layout.member(members)

    def vary(self, member: Any, random: Random) -> Any:
        factor = random.choice(self._layout.factors) if self.graphs else None
        if factor not in self.graphs or random.random() < _SHARE_OF_PLAIN_MOVES:
            return self._layout.part.vary(member, random)
        members = self._layout.members(member)
        old = [list(row) for row in members[factor].rational_rows()]
        rows = [row.copy() for row in old]
        for move in random.choices(_MOVES, k=_ATTEMPTS):
            move(rows, random)
            if rows != old:
                break
        return self._layout.member(members | {factor: Kernel(rows)})


def _can_be_rewired(factor: SpaceFactor) -> bool:
    """Not if every pair must be joined, or if only one graph of each orbit is a member."""
    part = factor.part
    return isinstance(part, Graphs) and part.items >= _LEAST_NODES and 0 in part.free_slots[0].values


def _first_graph(drawn: Kernel, random: Random) -> Kernel:
    """A tree, a tree with some of the drawn edges, or the drawn graph, which has about half of all edges."""
    n, edges = drawn.n, drawn.rational_rows()
    share = random.choice((0, 0, random.random() ** 2, 1))
    if share == 1:
        return drawn
    rows = [[_ZERO] * n for _ in range(n)]
    inner = random.randint(1, n)  # the other nodes are leaves
    for node in range(1, n):
        _join(rows, node, random.randrange(min(node, inner)), _ONE)
    for i, j in combinations(range(n), 2):
        if edges[i][j] and random.random() < share:
            _join(rows, i, j, edges[i][j])
    return Kernel(rows)


def _join(rows: Rows, i: int, j: int, sign: Fraction) -> None:
    """The sign 0 takes the edge away. A loop is never made."""
    if i != j:
        rows[i][j] = rows[j][i] = sign


def _neighbours(rows: Rows, node: int) -> list[int]:
    return [other for other, sign in enumerate(rows[node]) if sign]


def _node_other_than(rows: Rows, taken: int, random: Random) -> int:
    """Half the time a neighbour of a random node, which favours the hubs."""
    others = [node for node in range(len(rows)) if node != taken]
    near = [node for node in _neighbours(rows, random.choice(others)) if node != taken]
    return random.choice(near if near and random.random() < 0.5 else others)


def _carry_edge(rows: Rows, end: int, old: int, new: int) -> None:
    sign = rows[end][old]
    _join(rows, end, old, _ZERO)
    _join(rows, end, new, sign)


def _remove_edge(rows: Rows, random: Random) -> None:
    node = random.randrange(len(rows))
    _join(rows, node, random.choice(_neighbours(rows, node) or [node]), _ZERO)


def _rewire_edge(rows: Rows, random: Random) -> None:
    """In a tree, this moves a leaf or a subtree."""
    end = random.randrange(len(rows))
    if near := _neighbours(rows, end):
        _carry_edge(rows, end, random.choice(near), _node_other_than(rows, end, random))


def _move_node(rows: Rows, random: Random) -> None:
    """Contract an edge, and bring the spare node back as a leaf, inside an edge, or as half of another node.

    This keeps a graph connected, and a tree a tree.
    """
    spare = random.randrange(len(rows))
    near = _neighbours(rows, spare)
    heir = random.choice(near or [spare])
    for end in near:
        _carry_edge(rows, end, spare, heir)
    host = _node_other_than(rows, spare, random)
    near = _neighbours(rows, host)
    count = min(len(near), random.choice((0, 0, 1, len(near) // 2)))
    for end in random.sample(near, count):
        _carry_edge(rows, end, host, spare)
    _join(rows, spare, host, _ONE)


def _move_leaves(rows: Rows, random: Random) -> None:
    """All those of one node go to another."""
    old = random.choice(_neighbours(rows, random.randrange(len(rows))) or [0])
    new = _node_other_than(rows, old, random)
    for end in _neighbours(rows, old):
        if end != new and len(_neighbours(rows, end)) == 1:
            _carry_edge(rows, end, old, new)


def _make_twin(rows: Rows, random: Random) -> None:
    """Give a node the neighbours of another, which grows cliques and complete bipartite graphs."""
    twin, model = random.sample(range(len(rows)), 2)
    for end in range(len(rows)):
        if end != model:
            _join(rows, twin, end, rows[model][end])


_MOVES = (
    _remove_edge,
    _make_twin,
    _rewire_edge,
    _move_leaves,
    _move_leaves,
    _move_node,
    _move_node,
    _move_node,
)
