"""What stands for a NetworkX graph whose edges depend on the case, and for its views.

The nodes are 0..n-1, and each view lists its members in NetworkX's order.
"""

import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

from exactpma.formula import nodes
from exactpma.formula.nodes import TRUE, Node
from exactpma.linalg.kernel import Kernel
from exactpma.tracing.exact_python.source import home
from exactpma.tracing.merging import Selection, Stream, View, guarded, settle
from exactpma.tracing.run import Untraceable, current
from exactpma.tracing.values import Real, Traced, condition, holds


class TracedGraph(Traced):
    """`rows` is the adjacency matrix: 0 or 1, or the signs of a signed graph."""

    attributes = (
        "adj", "degree", "edges", "has_edge", "neighbors", "nodes", "number_of_edges", "number_of_nodes",
        "order", "size",
    )  # fmt: skip

    def __init__(self, rows: Sequence[Sequence[Any]], is_signed: bool) -> None:
        self.rows, self.is_signed = rows, is_signed
        self.nodes = _Nodes((TRUE, v) for v in self)
        self.adj = current().share({v: _Neighbours(self, v) for v in self})
        self.degree, self.edges = _Degrees(self), _Edges(self)

    def __len__(self) -> int:
        return len(self.rows)

    number_of_nodes = order = __len__

    def __iter__(self) -> Any:
        return iter(range(len(self)))

    def __getitem__(self, v: object) -> Any:
        return self.adj[_node(v)]

    def neighbors(self, v: object) -> Stream:
        return _Unlisted(guarded(self[v]))

    def has_edge(self, u: object, v: object) -> Any:
        u, v = _node(u), _node(v)
        return u in self.adj and v in self.adj and self.rows[int(u)][int(v)] != 0

    def multiplicity(self, u: int, v: int) -> Any:
        """1 for an edge of either sign, else 0."""
        return abs(self.rows[u][v]) if self.is_signed else self.rows[u][v]

    def number_of_edges(self) -> Any:
        return sum(itertools.starmap(self.multiplicity, itertools.combinations(self, 2)))

    size = number_of_edges

    def data(self, u: int, v: int) -> dict[str, Any]:
        """The attributes of an edge, which the function may not change."""
        return current().share({"sign": self.rows[u][v]} if self.is_signed else {})


def _node(value: object) -> Any:
    """A node that depends on the case, such as one of greatest degree, forks the path."""
    value = settle(value)
    return operator.index(value) if isinstance(value, Real) else value


class _Unlisted(Stream):
    """An iterator over a view. Taking its members one by one would fork on every edge."""

    def __next__(self) -> NoReturn:
        raise Untraceable("it lists edges or neighbours one by one")


class _Nodes(View):
    def __call__(self) -> View:
        return self


class _Neighbours(View):
    def __init__(self, graph: TracedGraph, u: int) -> None:
        super().__init__((holds(entry), v) for v, entry in enumerate(graph.rows[u]) if v != u)
        self._graph, self._u = graph, u

    def __getitem__(self, v: object) -> dict[str, Any]:
        current().require(holds(self._graph.has_edge(self._u, v)))
        return self._graph.data(self._u, int(_node(v)))


class _Degrees(View):
    def __init__(self, graph: TracedGraph) -> None:
        self._degrees = {u: sum(graph.multiplicity(u, v) for v in graph) for u in graph}
        super().__init__((TRUE, pair) for pair in self._degrees.items())

    def __getitem__(self, v: object) -> Any:
        return self._degrees[_node(v)]

    def __call__(self, v: object = None) -> Any:
        return self if v is None else self[v]


class _Edges(View):
    def __init__(self, graph: TracedGraph) -> None:
        super().__init__((holds(graph.rows[u][v]), (u, v)) for u, v in itertools.combinations(graph, 2))
        self._graph = graph

    def where_contains(self, edge: Any) -> Node:
        return holds(self._graph.has_edge(*settle(edge)[:2]))  # as in NetworkX, a set is no edge

    def __getitem__(self, edge: Any) -> Any:
        u, v = edge
        return self._graph[u][v]

    def __call__(self, *, data: bool | str = False) -> View:
        def with_data(u: int, v: int) -> tuple[Any, ...]:
            attributes = self._graph.data(u, v)
            return u, v, attributes if data is True else attributes.get(str(data))

        if data is False:
            return self
        return _EdgesWithData((there, with_data(*edge)) for there, edge in self.members)


class _EdgesWithData(View):
    def where_contains(self, edge: object) -> NoReturn:
        raise Untraceable("it looks for an edge together with its data")


def _laplacian(graph: TracedGraph) -> Kernel:
    return Kernel([[graph.degree[u] if u == v else -graph.rows[u][v] for v in graph] for u in graph])


def _complement(graph: TracedGraph) -> TracedGraph:
    return TracedGraph([[0 if u == v else 1 - graph.multiplicity(u, v) for v in graph] for u in graph], False)


def _is_connected(graph: TracedGraph) -> Any:
    """Each round doubles the length of the paths. It treats all nodes alike, so its symmetry is provable."""
    pairs = [frozenset(pair) for pair in itertools.combinations(graph, 2)]
    joined = {pair: holds(graph.has_edge(*pair)) for pair in pairs}

    def in_two_steps(u: int, v: int) -> Iterable[Node]:
        for w in graph:
            if w not in (u, v):
                yield nodes.conjunction(joined[frozenset((u, w))], joined[frozenset((w, v))])

    for _ in range((len(graph) - 2).bit_length()):
        joined = {pair: nodes.some([joined[pair], *in_two_steps(*pair)]) for pair in pairs}
    return condition(nodes.every(joined.values()))


def _combinations(view: View | _Unlisted, size: int) -> Stream:
    choices = itertools.combinations(guarded(view), size)
    return _Unlisted(
        (nodes.every(there for there, _ in chosen), tuple(member for _, member in chosen))
        for chosen in choices
    )


_OF_GRAPHS: dict[tuple[str, str], Callable[..., Any]] = {
    ("exactpma", "adjacency"): lambda graph: Kernel(graph.rows),
    ("exactpma", "laplacian"): _laplacian,
    ("networkx", "complement"): _complement,
    ("networkx", "is_connected"): _is_connected,
    ("networkx", "number_of_edges"): TracedGraph.number_of_edges,
    ("networkx", "number_of_nodes"): len,
}


def modelled(function: object, first: object) -> Callable[..., Any] | None:
    """What to run in place of a library's function, where its first argument is a graph or a view of one."""
    if isinstance(first, TracedGraph):
        return _OF_GRAPHS.get((home(function).partition(".")[0], getattr(function, "__name__", "")))
    if isinstance(first, _Unlisted) or (isinstance(first, View) and not first.is_fixed):
        if function is list:
            return lambda view: Selection(guarded(view))
        if function is itertools.combinations:
            return _combinations
    return None
