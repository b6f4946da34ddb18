"""Graphs: which of the layouts a file has, and the formats that NetworkX reads for us."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from exactpma.io.binary import decoding, read_binary
from exactpma.io.cells import in_quotes
from exactpma.io.content import Content, as_grid, parse_text
from exactpma.io.delimited import COMMENT
from exactpma.io.documents import cell_of, listed_names, member
from exactpma.io.edge_lists import (
    Edges,
    from_dot,
    from_edge_list,
    from_neighbours,
    from_tetrad,
    is_heading,
    neighbour_rows,
)
from exactpma.io.grid import Grid
from exactpma.io.layout import doubt
from exactpma.io.matrices import matrix_of
from exactpma.io.numbering import in_natural_order, is_count, whole_name
from exactpma.io.options import ReadOptions, chosen_layout, note
from exactpma.io.source import FilePath, Source, opened
from exactpma.io.spelling import TRUTH, is_word, looks_numeric
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.errors import InputError, option, quoted

if TYPE_CHECKING:
    import networkx as nx

# A sparse6 line that starts :~~ could ask for 2^36 nodes in nine characters.
_GRAPH6 = re.compile(r"(?:>>graph6<<)?[?-~]++|(?:>>sparse6<<)?:(?!~~)[?-~]++")
_GML = re.compile(r"\s*+(?:(?:#|Creator |Version ).*+\s*+)*+graph\s*+\[")
_NETWORKX_LISTS = re.compile(r"(#.*+)\n# GMT ")
_TUPLE = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
_TWO_TUPLES = re.compile(rf"^ *+{_TUPLE}(?:[ \t]++|[,;|]){_TUPLE}.*+", re.MULTILINE)
_RESPELLINGS = [
    (
        re.compile(r"""^((?:(?:"[^"\n]*+"|[^\s,;|{]++)[ ,;|\t]){2})\{(?:'.*)?\}$""", re.M),
        r"\1",
    ),  # NetworkX appends an edge's data
    (re.compile(r"^([0-9]++)--?([0-9]++) *+$", re.M), r"\1 \2"),
    (re.compile(r"^(\w++) ?(--?>|<--?|→|←) ?(\w++);? *+$", re.M), r"\1 \2 \3"),
    (re.compile(r"UndirectedEdge(?=\[)"), ""),  # Mathematica
]


def read_graph(
    path: FilePath, *, directed: bool | None = False, **options: Unpack[ReadOptions]
) -> "nx.Graph":
    r"""Read a simple graph, whose nodes are the items' names.

    Parameters
    ----------
    path, **options
        As for `read_matrix`.
    directed : bool or None
        False refuses a file with arrows, and None follows the file. True reads each pair as an arrow.

    Returns
    -------
    networkx.Graph or networkx.DiGraph

    Examples
    --------
    >>> _ = open("g.txt", "w").write("a -> c\nb -> c")
    >>> list(read_graph("g.txt", directed=None).in_edges("c"))
    [('a', 'c'), ('b', 'c')]
    """
    return graph_in(path, options, directed)


def graph_in(
    path: FilePath, options: ReadOptions, directed: bool | None, known_nodes: Collection[str] = ()
) -> "nx.Graph":
    """`read_graph`, for a caller who may know the nodes. A first line made of those is no header."""
    import networkx as nx

    with opened(path, options) as source:
        edges = _edges_in(source, directed, known_nodes)
        if edges.directed and directed is False:
            raise InputError(
                "the graph is directed (it has arrows, parents and children, or a matrix that is not "
                "symmetric), and an undirected one is needed here; list the edges under source,target"
            )
        if edges.directed is False and directed and edges.pairs:
            raise InputError("the graph is undirected, and arrows are needed here; write edges like a -> b")
        if edges.from_and_to and directed is None:
            raise InputError(
                "under its headings a pair may be an arrow or a plain edge; "
                f"give {option('directed')} or {option('directed', False)}"
            )
        if not edges.nodes or any(u == v for u, v in edges.pairs):
            raise InputError("the graph has a loop or no node; give a simple graph")
    graph = nx.DiGraph() if edges.directed or directed else nx.Graph()
    graph.add_nodes_from(map(str, edges.nodes))
    graph.add_edges_from(edges.pairs)
    return graph


def _edges_in(source: Source, directed: bool | None, known_nodes: Collection[str]) -> Edges:
    options = source.options
    layout = chosen_layout(options, "edges", "matrix", "neighbours")
    content: Content | None = read_binary(source)
    if content is None:
        text = source.text()
        if found := from_dot(text) or from_tetrad(text) or _from_markup(text) or _from_graph6(text, source):
            return found
        if banner := _NETWORKX_LISTS.match(text):
            text = text[banner.end(1) :]
        if banner or source.suffix == ".adjlist":
            layout = layout or "neighbours"
        text = _with_tuples_quoted(text, layout)
        for pattern, replacement in _RESPELLINGS[layout == "neighbours" :]:
            text = pattern.sub(replacement, text)
        is_bracketed = re.search(r"^[\[{]", text, re.MULTILINE)
        content = (
            neighbour_rows(text, options)
            if layout == "neighbours" and not is_bracketed
            else parse_text(text, options)
        )
    if isinstance(content, dict):
        is_matrix = layout == "matrix" or ("kernel" in content and "edges" not in content)
        return _from_adjacency(content, options, directed) if is_matrix else _from_document(content, options)
    grid = as_grid(content).trimmed()
    if len(last := grid.rows[-1]) > 1 and TRUTH.keys() >= set(last[1:]):
        grid = replace(grid, rows=[[TRUTH.get(cell, cell) for cell in row] for row in grid.rows])
    layout = layout or _find_layout(grid)
    if layout == "matrix":
        return _from_adjacency(grid, options, directed)
    return from_neighbours(grid) if layout == "neighbours" else from_edge_list(grid, options, known_nodes)


def _with_tuples_quoted(text: str, layout: str | None) -> str:
    """NetworkX writes a node that is a tuple, as in a grid graph, with its brackets and its comma."""
    if not (line := _TWO_TUPLES.search(text)) or "[" in text[: line.start()]:
        return text
    if layout is None and not line[0].endswith("}"):
        raise InputError(
            f"{quoted(line[0].strip())} may be two edges, or one edge between two tuples; put one edge on a "
            f"line, and give {option('layout', 'edges')} if the nodes are tuples"
        )
    return re.sub(_TUPLE, lambda node: in_quotes(node[0]), text)


def _find_layout(grid: Grid) -> str:
    """Edges, unless the numbers form a square that a list of edges, with or without weights, could not."""
    rows, last = grid.rows, grid.rows[-1]
    if grid.is_matrix:
        return "matrix"
    if any(is_heading(row if row[3:] else row[:2], rows[k + 1 : 50]) for k, row in enumerate(rows[:3])):
        return "edges"
    firsts = {row[0] for row in rows}
    closed = len(firsts) == len(rows) and all(len(set(x)) == len(x) and firsts.issuperset(x) for x in rows)
    if closed and any(len(row) > 2 for row in rows):  # each node has a line of its own
        raise doubt(grid, "an edge", "a node and its neighbours", "layout", ("edges", "neighbours"))
    n = len(last) - is_word(last[0])
    if not 1 < n <= len(rows) or not all(map(looks_numeric, last[-n:])):
        return "edges"
    above = rows[:-n]
    if len(last) > 5:
        return "matrix" if len(rows) <= len(last) + 3 else "edges"
    if len(last) == len(rows) > 3 and is_word(rows[0][-1]):  # a header, and row numbers
        above, n = rows[:1], len(last) - 1
    square = [[whole_name(cell) for cell in row[-n:]] for row in rows[-n:]]
    if len(above) > (3 if len(last) > 3 else 1) or any(len(row) != n for row in square):
        return "edges"
    labelled = bool(above) and not above[0][0]
    sizes = [[cell.lstrip("-") for cell in row] for row in square]
    symmetric = sizes == [list(column) for column in zip(*sizes, strict=True)]
    bits = {cell for row in square for cell in row} <= {"0", "1"}
    if bits and (n > 2 or labelled):
        return "matrix"
    could_list = all(is_count(u) and is_count(v) and u != v for u, v in (x[n > 3 :][:2] for x in square))
    if len(last) > 3 and (symmetric or not could_list):
        return "matrix"
    if len(last) > 3 or (symmetric and could_list and n == 3):
        raise doubt(grid, "the start of a matrix", "of a list of edges", "layout", ("matrix", "edges"))
    entries = n == 3 or labelled or not (above or all(map(is_count, square[0] + square[1])))
    return "matrix" if symmetric and entries and not could_list else "edges"


def _from_adjacency(content: Content, options: ReadOptions, directed: bool | None) -> Edges:
    matrix = matrix_of(content, options)
    names = list(matrix.names)
    entries = {
        (names[i], names[j]): x
        for i, row in enumerate(matrix.rows)
        for j, x in enumerate(row)
        if x and i != j
    }
    one_way = any((v, u) not in entries for u, v in entries)
    unequal = not one_way and any(x != entries[v, u] for (u, v), x in entries.items())
    # causal-learn, Tetrad and pcalg put a small whole number at each end of an edge, for its tail or head.
    if (
        unequal
        and all(x in range(-1, 7) for x in entries.values())
        and not any(matrix[i, i] for i in range(matrix.n))
    ):
        if directed and all({x, entries[v, u]} == {-1, 1} for (u, v), x in entries.items()):
            return Edges(names, [pair for pair, x in entries.items() if x == -1], directed=True)
        if directed or options.get("layout") != "matrix":
            mend = (
                f"give {option('directed')} for a DAG in causal-learn's -1 and 1, or write edges like a -> b"
            )
            if directed is False:
                mend = f"for an undirected graph write 1 for each edge, or give {option('layout', 'matrix')}"
            raise InputError(
                f"mirrored entries differ, as if they marked the tails and heads of arrows; {mend}"
            )
    if any(x != 1 for x in entries.values()):
        note("this was read as a matrix, with an edge where an entry is not 0")
    return Edges(names, list(entries), directed=one_way)


def _from_markup(text: str) -> Edges | None:
    """GraphML or GML. Nodes go by their `name` or `label`, if each has one of its own."""
    import networkx as nx

    is_xml = text.lstrip().startswith(("<?xml", "<graphml"))
    if not is_xml and not _GML.match(text):
        return None
    if is_xml and "<graphml" not in text:
        raise InputError("of the XML formats only GraphML is read; save it as GraphML, or one edge a line")
    with decoding("GraphML" if is_xml else "GML"):
        graph = nx.parse_graphml(text.strip()) if is_xml else nx.parse_gml(text, label=None)
    names = {u: str(data.get("name", data.get("label", u))) for u, data in graph.nodes(data=True)}
    if len(set(names.values())) < len(names):
        names = {u: str(u) for u in graph}
    return Edges(list(names.values()), [(names[u], names[v]) for u, v in graph.edges()], graph.is_directed())


def _from_graph6(text: str, source: Source) -> Edges | None:
    import networkx as nx

    codes = [line.strip() for line in text.split("\n") if line.strip() and not COMMENT.match(line)]
    declared = source.suffix in (".g6", ".s6", ".graph6") or text.startswith((">>graph6", ">>sparse6"))
    if not codes or not (declared or all(map(_GRAPH6.fullmatch, codes))) or codes[0] in ("{}", "[]"):
        return None
    chosen = source.options.get("select") or "1"
    if not (is_count(chosen) and 1 <= int(chosen) <= len(codes)):
        raise InputError(f"--select {quoted(chosen)} names no graph; give a number from 1 to {len(codes)}")
    code = codes[int(chosen) - 1]
    try:
        decode = nx.from_sparse6_bytes if ":" in code else nx.from_graph6_bytes
        graph = decode(code.encode()) if _GRAPH6.fullmatch(code) else None
    except (ValueError, IndexError, nx.NetworkXError):
        graph = None
    if graph is None:
        if not declared:
            return None
        raise InputError(f"{quoted(code)} is not graph6; check that the line is whole")
    if len(codes) > 1 and source.options.get("select") is None:
        raise InputError(f"it holds {len(codes):,} graphs; give --select K to read the K-th")
    return Edges([str(u + 1) for u in graph], [(str(u + 1), str(v + 1)) for u, v in graph.edges()], False)


def _from_document(document: dict[str, Any], options: ReadOptions) -> Edges:
    listed = member(document, ("edges", "links"), options)
    if listed is None and {key.lower() for key in document} >= {"source", "target"}:
        return from_edge_list(as_grid(document), options)
    if listed is None and document and all(isinstance(others, list) for others in document.values()):
        edges = _pairs([[node, other] for node, others in document.items() for other in others], None)
        return Edges(in_natural_order([*map(cell_of, document), *(end for _, end in edges)]), edges)
    if not isinstance(listed, list):
        raise InputError('there is no list of "edges"; give one, such as [["a", "b"], ["b", "c"]]')
    nodes = listed_names(document)
    if nodes is None and isinstance(document.get("nodes"), list):
        nodes = [cell_of(node.get("id") if isinstance(node, dict) else node) for node in document["nodes"]]
    edges = _pairs(listed, None if nodes is None else set(item_names(nodes, len(nodes))))
    said = document["directed"] is True if "directed" in document else None
    return Edges(nodes or in_natural_order(end for edge in edges for end in edge), edges, said)


def _pairs(listed: list[Any], nodes: set[str] | None) -> list[tuple[str, str]]:
    edges = []
    for number, edge in enumerate(listed, 1):
        if isinstance(edge, dict):
            pair = next((edge[key] for key in ("pair", "items", "edge") if key in edge), None)
            edge = pair or [edge.get("source", edge.get("from")), edge.get("target", edge.get("to"))]
        is_pair = isinstance(edge, list) and len(edge) in (2, 3) and None not in edge[:2]
        ends = [str(cell_of(end)) for end in edge[:2]] if is_pair else []
        if len(set(ends)) != 2 or (nodes is not None and not nodes.issuperset(ends)):
            raise InputError(f"edge {number} does not join two different items of the graph; correct it")
        edges.append((ends[0], ends[1]))
    return edges
