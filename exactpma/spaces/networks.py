"""Spaces of graphs. A graph's member is its adjacency matrix."""

import heapq
import math
import shutil
import subprocess
from collections import Counter
from collections.abc import Generator, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from random import Random

from exactpma.linalg.kernel import Kernel
from exactpma.runtime.errors import InputError, LimitError, RunError
from exactpma.runtime.libraries import np, nx
from exactpma.runtime.limits import require_memory
from exactpma.runtime.wording import count_text
from exactpma.spaces.entries import OptionTable
from exactpma.spaces.grid import Grid
from exactpma.spaces.kernels import Sizes, grids, with_property
from exactpma.spaces.space import Space
from exactpma.spaces.symmetry.orbits import Orbits

_ATLAS_NODES = 7
_MOST_NODES = 12  # 165 billion graphs
# By the number of nodes. geng splits its work at the graphs on n - 3 nodes, so more units would be empty.
_UNITS = {8: 50, 9: 230, 10: 1_500, 11: 18_000, 12: 400_000}
_LISTED_NODES = 9  # up to here one unit may be a tenth of the work, and generating them all is quick
_MOST_TRACED_NODES = 20  # the formula for `connected` grows as n³·log n
_MOST_RANGES = 4_096
_GRAPHS_A_BATCH = 1 << 15


class Graphs(Grid):
    """Undirected graphs. With `signed`, an entry of the member is the sign of that edge."""

    def __init__(self, grid: Grid, name: str, signed: bool) -> None:
        super().__init__(grid.items, grid.slots, f"{name} on {count_text(grid.items, 'node')}")
        self.is_signed, self.is_traced = signed, grid.items <= _MOST_TRACED_NODES

    def build(self, member: Kernel) -> "nx.Graph":
        graph, rows = nx.Graph(), member.rational_rows()
        graph.add_nodes_from(range(member.n))
        edges = [(i, j) for i, j in combinations(range(member.n), 2) if rows[i][j]]
        graph.add_edges_from((i, j, {"sign": int(rows[i][j])} if self.is_signed else {}) for i, j in edges)
        return graph

    def symmetries(self) -> tuple[str, ...]:
        return ("relabelling", "switching") if self.is_signed else ("relabelling",)

    def orbits_under(self, symmetries: tuple[str, ...]) -> Orbits:
        return super().orbits_under(symmetries) if self.is_signed else _UnlabelledGraphs(self)


class _OrientedGraphs(Grid):
    """The member is skew, with 1 at (i, j) for an arrow from i to j."""

    is_traced = False

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid.items, grid.slots, f"oriented graphs on {count_text(grid.items, 'node')}")

    def build(self, member: Kernel) -> "nx.Graph":
        graph, rows = nx.DiGraph(), member.rational_rows()
        graph.add_nodes_from(range(member.n))
        graph.add_edges_from((i, j) for i, row in enumerate(rows) for j, x in enumerate(row) if x > 0)
        return graph

    def draw(self, random: Random) -> Kernel:
        """Arrows follow a random order, since most oriented graphs have a cycle."""
        n, density = self.items, random.random()
        rows = [[0] * n for _ in range(n)]
        for i, j in combinations(random.sample(range(n), n), 2):
            if random.random() < density:
                rows[i][j], rows[j][i] = 1, -1
        return Kernel(rows)


class _UnlabelledGraphs(Orbits):
    """Isomorphism classes from NetworkX's atlas, and from nauty's geng beyond it."""

    def __init__(self, grid: Grid) -> None:
        if grid.items > _MOST_NODES:
            raise LimitError(
                f"graphs on {grid.items} nodes are past the limit of {_MOST_NODES}; "
                ".sample them, or use search"
            )
        super().__init__(grid.items, grid.slots, ("relabelling",))
        self.is_streamed = self._n > _ATLAS_NODES
        if self.is_streamed:
            _geng()

    @property
    def count(self) -> int:
        return _unlabelled_graph_count(self._n)

    def representative(self, index: int) -> Kernel:
        width = _line_width(self._n)
        require_memory(self.count * 2 * width, f"listing the graphs on {self._n} nodes", "use fewer nodes")
        return _decoded(self._n, _all_lines(self._n)[index * width : (index + 1) * width]).kernel(0)

    def table(self) -> OptionTable:
        if self._n > _LISTED_NODES:
            raise LimitError(f"the graphs on {self._n} nodes are too many to hold at once")
        return _decoded(self._n, _all_lines(self._n))

    def is_representative(self, kernel: Kernel) -> bool:
        """Of geng's graphs none is recognised, which costs only some shrinking."""
        return not self.is_streamed and kernel in _atlas_matrices(self._n)

    @property
    def units(self) -> int:
        return _UNITS[self._n] if self.is_streamed else self.count

    def share(self, shard: tuple[int, int]) -> list[tuple[int, int]] | None:
        """geng's units differ widely in size, so each is dealt to the shard that has the least so far."""
        if not self.is_streamed:
            return None
        (wanted, shards), step = shard, -(-self.units // _MOST_RANGES)
        work = dict.fromkeys(((k, min(k + step, self.units)) for k in range(0, self.units, step)), 1)
        if self._n <= _LISTED_NODES:
            work = dict(zip(work, _unit_sizes(self._n), strict=True))
        loads, ranges = [(0, number) for number in range(min(shards, len(work)))], []
        for span in sorted(work, key=lambda span: -work[span]):
            load, number = loads[0]
            heapq.heapreplace(loads, (load + work[span], number))
            if number == wanted:
                ranges.append(span)
        return sorted(ranges) or [(0, 0)]

    def batches(self, unit: int) -> Generator[OptionTable]:
        return (_decoded(self._n, lines) for lines in _generated(self._n, unit, self.units))

    def representatives(self, unit: int) -> Iterator[tuple[Kernel, int]]:
        for adjacency in self.streamed(unit) if self.is_streamed else [self.representative(unit)]:
            yield adjacency, self.orbit_size(adjacency)


def _line_width(n: int) -> int:
    """A line of graph6 is a byte for n, a byte for every six pairs of nodes, and a newline."""
    return 2 + -(-math.comb(n, 2) // 6)


def _decoded(n: int, lines: bytes) -> OptionTable:
    """The adjacency matrices of lines of graph6, which has the upper triangle column by column."""
    sextets = np.frombuffer(lines, np.uint8).reshape(-1, _line_width(n))[:, 1:-1].T.copy() - 63
    entries = np.zeros((n, n, sextets.shape[1]), np.uint8)
    for k, (i, j) in enumerate(zip(*np.tril_indices(n, -1), strict=True)):
        entries[i, j] = entries[j, i] = sextets[k // 6] >> (5 - k % 6) & 1
    cells = tuple(product(range(n), range(n)))
    return OptionTable(cells, (Fraction(0), Fraction(1)), entries.reshape(n * n, -1).T)


@cache
def _unlabelled_graph_count(n: int) -> int:
    """By Burnside's lemma: the mean number of graphs that a permutation of the nodes fixes."""
    total = Fraction(0)
    for lengths in _partitions(n, n):  # of the permutation's cycles
        within = sum(k // 2 for k in lengths)  # the cycles that it makes on pairs of nodes
        between = sum(math.gcd(*two) for two in combinations(lengths, 2))
        centraliser = math.prod(lengths) * math.prod(map(math.factorial, Counter(lengths).values()))
        total += Fraction(2 ** (within + between), centraliser)
    return int(total)


def _partitions(n: int, largest: int) -> Iterator[tuple[int, ...]]:
    if n == 0:
        yield ()
    for first in range(1, min(n, largest) + 1):
        yield from ((first, *rest) for rest in _partitions(n - first, first))


@cache
def _atlas() -> "list[nx.Graph]":
    return list(nx.graph_atlas_g())


@cache
def _all_lines(n: int) -> bytes:
    """The graphs on n nodes, in graph6."""
    if n > _ATLAS_NODES:
        return b"".join(_generated(n, 0, 1))
    return b"".join(nx.to_graph6_bytes(graph, header=False) for graph in _atlas() if len(graph) == n)


@cache
def _atlas_matrices(n: int) -> frozenset[Kernel]:
    table = _decoded(n, _all_lines(n))
    return frozenset(map(table.kernel, range(len(table.codes))))


def _generated(n: int, unit: int, units: int) -> Iterator[bytes]:
    """One unit of geng's graphs in graph6, a batch at a time."""
    with subprocess.Popen([_geng(), "-q", str(n), f"{unit}/{units}"], stdout=subprocess.PIPE) as geng:
        assert geng.stdout
        while lines := geng.stdout.read(_GRAPHS_A_BATCH * _line_width(n)):
            if len(lines) % _line_width(n):  # it was cut off
                break
            yield lines
    if geng.returncode or lines:
        raise RunError(f"nauty's geng stopped with status {geng.returncode}; run again")


@cache
def _unit_sizes(n: int) -> list[int]:
    return [sum(map(len, _generated(n, unit, _UNITS[n]))) for unit in range(_UNITS[n])]


def _geng() -> str:
    """The path of the program."""
    if program := shutil.which("nauty-geng") or shutil.which("geng"):
        return program
    raise InputError(
        f"graphs on more than {_ATLAS_NODES} nodes, up to relabelling, need nauty's geng; "
        "install it (apt install nauty, brew install nauty), or .sample the space"
    )


def _only_connected(parts: list[Graphs], connected: bool) -> Space:
    def is_connected(graph: "nx.Graph") -> bool:
        return bool(nx.is_connected(graph))

    return with_property(parts, is_connected, "connected") if connected else Space(parts)


def graphs(n: Sizes, connected: bool = False) -> Space:
    """Every labelled graph on the nodes 0..n-1.

    Parameters
    ----------
    n
        A number of nodes, or several.
    connected
        Count the disconnected graphs as unmet.

    Returns
    -------
    Space
        Of `networkx.Graph`s.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> len(list(graphs(4, connected=True)))
    38
    """
    return _only_connected([Graphs(g, "graphs", False) for g in grids(n, "symmetric", (0, 1), 0)], connected)


def signed_graphs(n: Sizes, complete: bool = False, connected: bool = False) -> Space:
    """Every labelled graph with a `sign` of 1 or -1 on each edge.

    Parameters
    ----------
    n, connected
        As in `graphs`.
    complete
        Join every pair.

    Returns
    -------
    Space
        Of `networkx.Graph`s.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> signed_graphs(3).size, signed_graphs(3, complete=True).size
    (27, 8)
    """
    name, signs = ("signed complete graphs", (1, -1)) if complete else ("signed graphs", (0, 1, -1))
    return _only_connected([Graphs(g, name, True) for g in grids(n, "symmetric", signs, 0)], connected)


def _is_acyclic(graph: "nx.Graph") -> bool:
    return bool(nx.is_directed_acyclic_graph(graph))


def dags(n: Sizes) -> Space:
    """Every labelled directed acyclic graph on the nodes 0..n-1.

    Parameters
    ----------
    n
        A number of nodes, or several.

    Returns
    -------
    Space
        Of `networkx.DiGraph`s. Its `size` counts the oriented graphs, of which those with a cycle are unmet.
        A sample is not uniform: each draw takes a random order of the nodes and a random density.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> len(list(dags(3)))
    25
    """
    parts = map(_OrientedGraphs, grids(n, "skew", (0, 1, -1), 0))
    return with_property(parts, _is_acyclic, "acyclic", frozenset({"relabelling"}))
