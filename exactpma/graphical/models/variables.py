"""Variables by index and by name, and graphs on them."""

import operator
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from exactpma.linalg.subsets import Subset
from exactpma.linalg.unpacking import item_names
from exactpma.minors.table import braced
from exactpma.numbers.reals import Real, as_float
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.libraries import nx
from exactpma.runtime.wording import first_few

Pair: TypeAlias = tuple[int, int]
Statement: TypeAlias = tuple[int, int, Subset]
Variables: TypeAlias = int | str | Iterable[int | str]

SHOWN = 40  # of a long list in plain text


def index_of(variable: Any, names: Sequence[str], numbered: bool = False) -> int:
    """From a name or an index. `numbered` says that the user chose the labels, and may mean one."""
    if isinstance(variable, str):
        if variable not in names:
            raise InputError(f"no variable is named {quoted(variable)}; choose from {first_few(names)}")
        return names.index(variable)
    try:
        index = operator.index(variable)
    except TypeError:
        raise InputError(f"{quoted(variable)} is not a variable; give an index or a name") from None
    if not 0 <= index < len(names):
        label = f"; to name the label {index}, give the string '{index}'" * (str(index) in names)
        raise InputError(f"there is no variable {index}; indices run from 0 to {len(names) - 1}{label}")
    if numbered and str(index) in names and names[index] != str(index):
        raise InputError(
            f"{index} could be a label or a position, counted from 0; give the string '{index}' for the "
            f"label, or {quoted(names[index])} for the variable at that position"
        )
    return index


def has_numbered_labels(source: Any, names: Iterable[object] | None) -> bool:
    """Whether the user chose the labels, so that a number among them could be mistaken for an index."""
    if names is not None:
        return isinstance(names, Collection) and any(hasattr(name, "__index__") for name in names)
    if hasattr(source, "nodes"):
        return set(source) != set(range(len(source)))
    if hasattr(source, "columns") and hasattr(source, "dtypes"):
        return list(source.columns) != list(range(len(source.columns)))
    return isinstance(source, Mapping)


def variables_text(subset: Subset, names: Sequence[str]) -> str:
    """One variable by its bare name, and any other number of them in braces."""
    return names[subset[0]] if len(subset) == 1 else braced(subset, names)


def edge_text(pair: Pair, names: Sequence[str], *, directed: bool = False) -> str:
    return f"{names[pair[0]]} {'->' if directed else '--'} {names[pair[1]]}"


def named_pairs(pairs: Iterable[Pair], names: Sequence[str]) -> tuple[tuple[str, str], ...]:
    return tuple((names[i], names[j]) for i, j in pairs)


def graph_of(
    edges: Iterable[Pair],
    names: Sequence[str],
    *,
    directed: bool = False,
    weights: Mapping[Pair, Real | Fraction] | None = None,
) -> Any:
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from((i, {"name": name}) for i, name in enumerate(names))
    if weights is None:
        graph.add_edges_from(edges)
    else:
        graph.add_edges_from((*edge, {"weight": as_float(weights[edge])}) for edge in edges)
    return graph


def is_directed(graph: Any) -> bool:
    return bool(getattr(graph, "is_directed", bool)())


def edges_of(graph: Any, names: Sequence[str], numbered: bool = False) -> tuple[Pair, ...]:
    """The edges of a NetworkX graph, of a model or of a list of pairs, as sorted pairs of indices."""
    if is_directed(graph):
        raise InputError("the graph is directed; give an undirected one, such as its moral graph")
    return tuple(sorted({(min(pair), max(pair)) for pair in _pairs(graph, names, numbered)}))


def arrows_of(graph: Any, names: Sequence[str], numbered: bool = False) -> tuple[Pair, ...]:
    """The pairs (parent, child) of a directed acyclic graph, as indices."""
    arrows = tuple(sorted(set(_pairs(graph, names, numbered))))
    if not nx.is_directed_acyclic_graph(dag := nx.DiGraph(arrows)):
        cycle = [names[i] for i, _ in nx.find_cycle(dag)]
        raise InputError(f"the arrows form the cycle {' -> '.join([*cycle, cycle[0]])}; give a DAG")
    return arrows


def _names_by_position(graph: Any) -> tuple[str, ...] | None:
    """The names of a model, or of a graph from `graph_of`. The edges of those are sure to be positions."""
    if hasattr(graph, "names"):
        return tuple(graph.names)
    nodes = getattr(graph, "nodes", {})
    if nodes and all(i in nodes and "name" in nodes[i] for i in range(len(nodes))):
        return tuple(str(nodes[i]["name"]) for i in range(len(nodes)))
    return None


def _pairs(graph: Any, names: Sequence[str], numbered: bool) -> Iterator[Pair]:
    """A graph that names its variables is matched by name, unless one side has the default names."""
    labels = _names_by_position(graph) or ()
    by_name = all(tuple(side) != item_names(None, len(side)) for side in (labels, names))

    def index_of_node(node: Any) -> int:
        return index_of(labels[node] if by_name else node, names, numbered and not labels)

    for node in getattr(graph, "nodes", ()):
        index_of_node(node)
    for edge in getattr(graph, "edges", graph):
        if not isinstance(edge, tuple | list) or len(edge) != 2:
            raise InputError(f"{quoted(edge)} is not an edge; give a simple graph or a list of pairs")
        i, j = map(index_of_node, edge)
        if i == j:
            raise InputError(f"the graph has a loop at {quoted(names[i])}; remove it")
        yield i, j
