"""The adjacency matrix and the Laplacian of a NetworkX graph, exactly."""

from collections.abc import Iterator
from typing import Any

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.unpacking import as_entry
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import nx
from exactpma.runtime.limits import MAX_ITEMS


def adjacency(graph: "nx.Graph") -> Kernel:
    """The matrix whose entry (i, j) is the `sign` times the `weight` of the edge from node i to node j.

    Parameters
    ----------
    graph
        Any NetworkX graph. A missing sign or weight is 1, and parallel edges add up.

    Returns
    -------
    Kernel
        Item k is the graph's k-th node. Nodes that are strings name their items.

    Raises
    ------
    InputError
        If a sign is not 1 or -1, or a weight is no exact number.

    Examples
    --------
    >>> import networkx
    >>> adjacency(networkx.Graph([(0, 1, {"sign": -1}), (1, 2, {"weight": 3})]))
    Kernel([[0, -1, 0], [-1, 0, 3], [0, 3, 0]])
    """
    rows = _zeros(graph)
    for i, j, sign, weight in _arrows(graph):
        rows[i][j] += sign * weight
    return _on_nodes(graph, rows)


def laplacian(graph: "nx.Graph") -> Kernel:
    """D - A, where A is the adjacency matrix, and D holds the total weight that leaves each node.

    Signs do not count in D, so a signed graph gives its signed Laplacian.

    Parameters
    ----------
    graph
        As for `adjacency`.

    Returns
    -------
    Kernel
        On the same items as the adjacency matrix.

    Raises
    ------
    InputError
        As for `adjacency`.

    Examples
    --------
    >>> import networkx
    >>> laplacian(networkx.Graph([(0, 1, {"sign": -1}), (1, 2, {"weight": 3})]))
    Kernel([[1, 1, 0], [1, 4, -3], [0, -3, 3]])
    """
    rows = _zeros(graph)
    for i, j, sign, weight in _arrows(graph):
        rows[i][i] += weight
        rows[i][j] -= sign * weight
    return _on_nodes(graph, rows)


def _zeros(graph: "nx.Graph") -> list[list[Any]]:
    if not hasattr(graph, "adj"):
        raise InputError(f"{quoted(graph)} is not a graph; give a networkx.Graph")
    if len(graph) > MAX_ITEMS:
        raise LimitError(f"the graph has {len(graph):,} nodes, past the limit of {MAX_ITEMS:,} for a matrix")
    return [[0] * len(graph) for _ in graph]


def _arrows(graph: "nx.Graph") -> Iterator[tuple[int, int, int, Any]]:
    """The ends of each edge as items, with its sign and weight. An undirected edge goes both ways."""
    item = {node: k for k, node in enumerate(graph)}
    for a, b, data in graph.edges(data=True):
        sign, weight = data.get("sign", 1), data.get("weight", 1)
        if sign not in (1, -1):
            raise InputError(f"edge {a}-{b} has the sign {quoted(sign)}; give 1 or -1")
        try:
            weight = weight if type(weight) is int else as_entry(weight)
        except InputError as error:
            raise InputError(f"the weight of edge {a}-{b}: {error}") from None
        yield item[a], item[b], int(sign), weight
        if a != b and not graph.is_directed():
            yield item[b], item[a], int(sign), weight


def _on_nodes(graph: "nx.Graph", rows: list[list[Any]]) -> Kernel:
    return Kernel(rows, list(graph) if all(isinstance(node, str) for node in graph) else None)
