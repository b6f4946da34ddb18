"""Signed graphs, their blocks, and the space that their positive cycles span.

A set of edges is a vector over GF(2): an integer whose bit k stands for `graph.edges[k]`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from exactpma.linalg.gf2 import dot
from exactpma.linalg.kernel import as_kernel
from exactpma.linalg.subsets import bits
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.errors import InputError
from exactpma.runtime.libraries import nx

Edge = tuple[int, int]
Cycle = tuple[int, ...]
"""The vertices of a cycle, in the order in which it visits them."""


def steps(cycle: Sequence[int]) -> Iterator[Edge]:
    """Each vertex of a cycle with the next one."""
    return zip(cycle, (*cycle[1:], *cycle[:1]), strict=True)


@dataclass(frozen=True)
class Block:
    """A 2-connected component that has a cycle.

    `generators` is a basis of the space of its positive cycles, keyed by an edge that no other generator has.
    """

    edges: int
    balanced: bool
    generators: dict[int, int]


class SignedGraph:
    """A graph on the vertices 0..n-1 whose edges (i, j), i < j, each carry a sign, 1 or -1.

    Parameters
    ----------
    n
        The number of vertices.
    signs
        `{(i, j): sign}` for each edge.

    Examples
    --------
    >>> graph = SignedGraph.from_kernel([[0, 1, 2], [-1, 0, 3], [2, 3, 0]])
    >>> graph.signs, graph.cycle_sign([0, 1, 2])
    ({(0, 1): -1, (0, 2): 1, (1, 2): 1}, -1)
    """

    def __init__(self, n: int, signs: Mapping[Edge, int]) -> None:
        for (i, j), sign in signs.items():
            if not 0 <= i < j < n or sign not in (1, -1):
                raise InputError(f"edge {(i, j)} has sign {sign}; give pairs 0 ≤ i < j < {n}, signed 1 or -1")
        self.n = n
        self.signs = dict(sorted(signs.items()))
        # By larger end, so that the edges among the first k vertices come before all others.
        self.edges = tuple(sorted(signs, key=lambda edge: edge[::-1]))
        self.negative = sum(1 << k for k, edge in enumerate(self.edges) if signs[edge] < 0)
        self.neighbours: list[dict[int, int]] = [{} for _ in range(n)]  # neighbour -> place in `edges`
        for place, (i, j) in enumerate(self.edges):
            self.neighbours[i][j] = self.neighbours[j][i] = place

    @classmethod
    def from_kernel(cls, matrix: MatrixLike) -> "SignedGraph":
        """An edge for each non-zero pair of entries, of sign K[j,i] / K[i,j]."""
        kernel = as_kernel(matrix)
        kernel.require_real()
        signs = {}
        for i, row in enumerate(kernel.rows):
            for j in range(i + 1, kernel.n):
                entry, mirror = row[j], kernel.rows[j][i]
                if entry != mirror and entry != -mirror:
                    a, b = kernel.names[i], kernel.names[j]
                    raise InputError(
                        f"the matrix is not signed: entries ({a}, {b}) and ({b}, {a}) differ in magnitude; "
                        "give a matrix with K[j,i] = ±K[i,j]"
                    )
                if entry:
                    signs[i, j] = 1 if entry == mirror else -1
        return cls(kernel.n, signs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SignedGraph) and (self.n, self.signs) == (other.n, other.signs)

    def __hash__(self) -> int:
        return hash((self.n, self.edges, self.negative))

    def __repr__(self) -> str:
        return f"SignedGraph({self.n}, {self.signs})"

    def sign(self, i: int, j: int) -> int:
        """The sign of the edge between two vertices; 0 when there is none."""
        return self.signs.get((i, j) if i < j else (j, i), 0)

    def cycle_sign(self, cycle: Sequence[int]) -> int:
        return -1 if dot(self.vector(cycle), self.negative) else 1

    def vector(self, cycle: Sequence[int]) -> int:
        """The edges of a simple cycle, as a vector."""
        if len(cycle) < 3 or len(set(cycle)) < len(cycle) or not all(self.sign(*e) for e in steps(cycle)):
            raise InputError(
                f"{tuple(cycle)} is not a cycle; give 3 or more distinct vertices, each joined to the next"
            )
        return sum(1 << self.neighbours[i][j] for i, j in steps(cycle))

    def vertices(self, edges: int) -> tuple[int, ...]:
        """The ends of a set of edges."""
        return tuple(sorted({end for k in bits(edges) for end in self.edges[k]}))

    def blocks(self, vertices: Iterable[int] | None = None, without: int = 0) -> list[Block]:
        """The blocks of the subgraph induced on `vertices`, less the edges `without`.

        Fundamental cycles that share an edge lie in one block. In a block the positive simple cycles span
        every positive even subgraph: start an ear decomposition at a negative cycle, and each later ear can
        be closed by a path of either sign. So the positive fundamental cycles, and the sums of one negative
        fundamental cycle with each other one, are a basis.
        """
        groups: list[tuple[int, list[tuple[int, int]]]] = []
        for place, cycle in self._fundamental_cycles(
            range(self.n) if vertices is None else vertices, without
        ):
            edges, members, apart = cycle, [(place, cycle)], []
            for group in groups:
                if group[0] & cycle:
                    edges |= group[0]
                    members, fewer = sorted((members, group[1]), key=len, reverse=True)
                    members += fewer
                else:
                    apart.append(group)
            groups = [*apart, (edges, members)]
        return [self._block(edges, sorted(members)) for edges, members in groups]

    def _block(self, edges: int, fundamental_cycles: list[tuple[int, int]]) -> Block:
        first_negative = 0
        generators = {}
        for place, cycle in fundamental_cycles:
            if not dot(cycle, self.negative):
                generators[place] = cycle
            elif first_negative:
                generators[place] = cycle ^ first_negative
            else:
                first_negative = cycle
        return Block(edges, not first_negative, generators)

    def _fundamental_cycles(self, vertices: Iterable[int], without: int) -> Iterator[tuple[int, int]]:
        """Each edge outside a breadth-first forest, with the cycle that it closes."""
        waiting = dict.fromkeys(vertices)
        path: dict[int, int] = {}
        for root in list(waiting):
            if root in path:
                continue
            path[root] = 0
            queue = [root]
            for vertex in queue:
                del waiting[vertex]
                around = self.neighbours[vertex]
                for other in sorted(around.keys() & waiting.keys()):
                    edge = 1 << around[other]
                    if edge & without:
                        continue
                    if other in path:
                        yield around[other], path[vertex] ^ path[other] ^ edge
                    else:
                        path[other] = path[vertex] | edge
                        queue.append(other)

    def to_networkx(self) -> "nx.Graph":
        """A `networkx.Graph` on 0..n-1 whose edges have a `sign`."""
        graph = nx.empty_graph(self.n)
        graph.add_edges_from((i, j, {"sign": sign}) for (i, j), sign in self.signs.items())
        return graph
