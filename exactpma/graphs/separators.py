"""Separation, smallest local separators, the local separation number eta, and girth."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import networkx as nx

from exactpma.graphs.vertex_cuts import Adjacency, distances, full_cut, induced, short_cut
from exactpma.runtime.arguments import one_of, one_or_many, whole
from exactpma.runtime.budget import poll, time_limit
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.progress import track

_Pair = tuple[int, int]

CONVENTIONS = ("shorter", "at-most", "ball")


@dataclass(frozen=True)
class LocalSeparation:
    """`eta` is the size of `separator`, a smallest one for `worst_pair`; no other pair needs more.

    A complete graph has no pair to separate: its `worst_pair` is None and its `eta` is 0.

    Examples
    --------
    >>> local_separation(nx.cycle_graph(6)).eta
    2
    """

    eta: int
    gamma: int | None
    convention: str
    worst_pair: tuple[Any, Any] | None
    separator: tuple[Any, ...]

    def __str__(self) -> str:
        if self.worst_pair is None:
            return "eta = 0: every two nodes are adjacent, so there is nothing to separate"
        reason = describe_separator(self.worst_pair, self.separator, self.gamma, self.convention)
        return f"eta = {self.eta}\n{reason}, and no other pair needs more"


def describe_separator(
    pair: tuple[Hashable, Hashable], separator: Iterable[Hashable], gamma: int | None, convention: str
) -> str:
    paths = {
        "shorter": f" shorter than {gamma}",
        "at-most": f" of length at most {gamma}",
        "ball": f" inside the ball of radius {gamma} round {pair[0]}",
    }[convention]
    return (
        f"{{{','.join(map(str, separator))}}} is a smallest set that cuts the paths "
        f"from {pair[0]} to {pair[1]}{'' if gamma is None else paths}"
    )


def separates(
    graph: nx.Graph,
    left: Hashable | Iterable[Hashable],
    right: Hashable | Iterable[Hashable],
    given: Hashable | Iterable[Hashable] = (),
    gamma: int | None = None,
    convention: str = "shorter",
) -> bool:
    """Whether `given` meets every path from `left` to `right`; with `gamma`, every short one.

    Parameters
    ----------
    graph
        An undirected NetworkX graph.
    left, right, given
        Each a node or a collection of nodes. They are disjoint.
    gamma, convention
        Which paths are short, as for `local_separator`.

    Returns
    -------
    The answer.

    Raises
    ------
    InputError
        The graph is directed, a node is unknown, or the sets overlap.

    Examples
    --------
    >>> separates(nx.cycle_graph(6), 0, 2, [1]), separates(nx.cycle_graph(6), 0, 2, [1], gamma=4)
    (False, True)
    """
    check_graph(graph)
    radius = _radius(graph, gamma, convention)
    starts, ends, removed = (_node_set(graph, nodes) for nodes in (left, right, given))
    for shared in starts & ends | starts & removed | ends & removed:
        raise InputError(f"node {quoted(shared)} is in two of the three sets; make them disjoint")
    if convention != "ball":
        return ends.isdisjoint(distances(graph.adj, starts, radius, removed))
    balls = ((start, induced(graph.adj, distances(graph.adj, [start], radius))) for start in starts)
    return all(ends.isdisjoint(distances(ball, [start], len(ball), removed)) for start, ball in balls)


def local_separator(
    graph: nx.Graph,
    i: Hashable,
    j: Hashable,
    gamma: int | None = None,
    convention: str = "shorter",
    *,
    timeout: float | None = None,
) -> tuple[Hashable, ...]:
    """A smallest set of nodes that cuts the short paths from i to j; without `gamma`, all paths.

    Short means `shorter` than gamma edges, `at-most` gamma edges, or inside the `ball` of radius gamma
    round i.

    Parameters
    ----------
    graph
        An undirected NetworkX graph.
    i, j
        Two nodes that are not adjacent.
    gamma, convention
        The length, and which paths it makes short: "shorter", "at-most" or "ball".
    timeout
        In seconds.

    Returns
    -------
    The separator's nodes.

    Raises
    ------
    InputError
        The graph is directed, or the two nodes are unknown, equal or adjacent.
    TimeoutError
        The time ran out.

    References
    ----------
    Anandkumar, Tan and Willsky, *High-Dimensional Graphical Model Selection* (slides).

    Examples
    --------
    >>> local_separator(nx.cycle_graph(6), 0, 2, gamma=3)
    (1,)
    """
    nodes, adjacency = _numbered(graph)
    radius = _radius(graph, gamma, convention)
    if len(_node_set(graph, iter((i, j)))) == 1:
        raise InputError(f"both nodes are {quoted(i)}; give two different nodes")
    if graph.has_edge(i, j):
        raise InputError(
            f"{quoted(i)} and {quoted(j)} are adjacent, so no set separates them; give a pair with no edge"
        )
    with time_limit(timeout):
        cut = _cut(adjacency, nodes.index(i), nodes.index(j), radius, convention)
    return tuple(nodes[v] for v in sorted(cut))


def local_separation(
    graph: nx.Graph, gamma: int | None = None, convention: str = "shorter", *, timeout: float | None = None
) -> LocalSeparation:
    """The least eta such that every non-adjacent pair has a local separator of size eta or less.

    Parameters
    ----------
    graph
        An undirected NetworkX graph.
    gamma, convention
        Which paths are short, as for `local_separator`.
    timeout
        In seconds.

    Returns
    -------
    A `LocalSeparation`, with a pair that needs eta nodes.

    Raises
    ------
    InputError
        The graph is directed, or the convention is unknown.
    TimeoutError
        The time ran out.

    References
    ----------
    Anandkumar, Tan and Willsky, *High-Dimensional Graphical Model Selection* (slides).

    Examples
    --------
    >>> [local_separation(nx.petersen_graph(), 2, short).eta for short in ("shorter", "at-most", "ball")]
    [0, 1, 3]
    """
    nodes, adjacency = _numbered(graph)
    radius = _radius(graph, gamma, convention)
    with time_limit(timeout):
        worst, cut = _hardest_pair(adjacency, radius, convention)
    pair = None if worst is None else (nodes[worst[0]], nodes[worst[1]])
    return LocalSeparation(len(cut), gamma, convention, pair, tuple(nodes[v] for v in sorted(cut)))


def _hardest_pair(adjacency: Adjacency, radius: int, convention: str) -> tuple[_Pair | None, set[int]]:
    """A pair whose smallest separator is largest, with that separator. A complete graph has no pair."""
    simple = nx.Graph(adjacency)
    worst = _first_pair(simple)
    if worst is None:
        return None, set()
    largest = _cut(adjacency, *worst, radius, convention)

    # One cut vertex separates nodes of different blocks, and a path within a block never leaves it.
    blocks = [induced(adjacency, block) for block in nx.biconnected_components(simple) if len(block) > 3]
    with track("separators", sum(map(len, blocks)), "nodes") as advance:
        for block in blocks:
            for v, partners in _busiest_first(block, radius):
                # A node's neighbours separate it from the rest, so its degree caps what its pairs need.
                if len(block[v]) <= len(largest):
                    break
                poll()
                pairs = [(min(v, w), max(v, w)) for w in partners]
                for pair in pairs + [(j, i) for i, j in pairs if convention == "ball"]:
                    if len(block[v]) > len(largest):
                        cut = _cut(block, *pair, radius, convention, len(largest))
                        if len(cut) > len(largest):
                            worst, largest = pair, cut
                advance(1)
    return worst, largest


def girth(graph: nx.Graph) -> int | float:
    """The length of a shortest cycle; `math.inf` for a forest.

    Parameters
    ----------
    graph
        An undirected NetworkX graph.

    Returns
    -------
    The number of its edges.

    Raises
    ------
    InputError
        The graph is directed.

    Examples
    --------
    >>> girth(nx.petersen_graph())
    5
    """
    _, adjacency = _numbered(graph)
    core = nx.k_core(nx.Graph(adjacency), 2)  # the rest lies on no cycle, and is slow to search
    return int(nx.girth(core)) if core else math.inf


def _cut(adjacency: Adjacency, i: int, j: int, radius: int, convention: str, enough: int = 0) -> set[int]:
    poll()
    if convention != "ball" and radius < len(adjacency) - 1:
        return short_cut(adjacency, i, j, radius, enough)
    ball = induced(adjacency, distances(adjacency, [i], radius))
    if j not in ball:
        return set()
    return set(ball[j]) if len(ball[j]) <= enough else full_cut(ball, i, j)


def _first_pair(graph: nx.Graph) -> tuple[int, int] | None:
    """Two nodes at distance 2, which need a separator if any pair does; failing that, any without an edge."""
    components = [sorted(component) for component in nx.connected_components(graph)]
    for component in components:
        for v in component:
            if graph.degree[v] < len(component) - 1:
                return v, min(w for w, far in distances(graph.adj, [v], 2).items() if far == 2)
    return (components[0][0], components[1][0]) if len(components) > 1 else None


def _busiest_first(adjacency: Adjacency, radius: int) -> Iterator[tuple[int, list[int]]]:
    """Each node by falling degree, with the earlier nodes that are within reach but not adjacent."""
    rank: dict[int, int] = {}
    for v in sorted(adjacency, key=lambda v: (-len(adjacency[v]), v)):
        near = distances(adjacency, [v], radius)
        yield v, sorted((w for w, far in near.items() if far > 1 and w in rank), key=rank.__getitem__)
        rank[v] = len(rank)


def _radius(graph: nx.Graph, gamma: int | None, convention: str) -> int:
    """How far from its start a short path can reach."""
    one_of("convention", convention, CONVENTIONS)
    if gamma is None:
        return len(graph)
    return min(whole("gamma", gamma, 1) - (convention == "shorter"), len(graph))


def _numbered(graph: nx.Graph) -> tuple[list[Hashable], Adjacency]:
    """The nodes, and their neighbours by position. Loops and repeated edges change no separation."""
    check_graph(graph)
    nodes = list(graph)
    place = {node: v for v, node in enumerate(nodes)}
    return nodes, {v: sorted(place[w] for w in graph.adj[node] if w != node) for node, v in place.items()}


def _node_set(graph: nx.Graph, nodes: Hashable | Iterable[Hashable]) -> set[Any]:
    if nodes in graph:
        return {nodes}
    chosen = list(one_or_many(nodes))
    for node in chosen:
        if node not in graph:
            raise InputError(f"the graph has no node {quoted(node)}; give nodes as the graph names them")
    return set(chosen)


def check_graph(graph: nx.Graph) -> None:
    if not isinstance(graph, nx.Graph):
        raise InputError(f"{quoted(graph)} is not a graph; give a networkx.Graph, or use io.read_graph")
    if graph.is_directed():
        raise InputError("the graph is directed; give graph.to_undirected(), or its moral graph")


def short_paths(
    graph: nx.Graph, i: Hashable, j: Hashable, gamma: int | None, convention: str
) -> list[list[Hashable]]:
    if gamma is not None and convention == "ball":
        graph, gamma = nx.ego_graph(graph, i, gamma), None
    if j not in graph:
        return []
    longest = None if gamma is None else gamma - (convention == "shorter")
    return list(nx.all_simple_paths(graph, i, j, longest))


def reference_separator(
    graph: nx.Graph, i: Hashable, j: Hashable, gamma: int | None, convention: str
) -> tuple[Hashable, ...]:
    """`local_separator` by its definition: list the short paths, then try every set in order of size."""
    paths = [set(path) for path in short_paths(graph, i, j, gamma, convention)]
    others = [v for v in graph if v not in (i, j)]
    subsets = (subset for size in range(len(others) + 1) for subset in combinations(others, size))
    return next(subset for subset in subsets if not any(path.isdisjoint(subset) for path in paths))
