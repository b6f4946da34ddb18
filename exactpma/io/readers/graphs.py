"""Read a graph. Each format gives `Edges`, and `graph_in` checks those against what the caller needs.

A grid of cells may be a list of edges, a matrix or lists of neighbours, and `_find_layout` tells which.
DOT, Tetrad's text, GraphML, GML, graph6 and JSON say what they are.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, Unpack

from exactpma.io.containers.binary import decoding, read_binary
from exactpma.io.containers.content import Content, as_grid, parse_text
from exactpma.io.containers.delimited import COMMENT, QUOTED, chosen_delimiter, comment_pattern, split_text
from exactpma.io.containers.documents import cell_of, declared_names, member
from exactpma.io.containers.grid import CellGrid, filled_length
from exactpma.io.containers.names import (
    in_natural_order,
    in_quotes,
    is_count,
    names_from,
    note_odd_names,
    refuse_look_alikes,
    whole_name,
)
from exactpma.io.containers.source import ReadOptions, Source, chosen_layout, either, note, opened
from exactpma.io.containers.spelling import MISSING, TRUTH, is_word, looks_numeric
from exactpma.io.readers.layout import Kind, doubt, lay_out
from exactpma.io.readers.matrices import matrix_of
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.atomic import FilePath
from exactpma.runtime.errors import InputError, option, quoted
from exactpma.runtime.libraries import nx

# A sparse6 line that starts :~~ could ask for 2^36 nodes in nine characters.
_GRAPH6 = re.compile(r"(?:>>graph6<<)?[?-~]++|(?:>>sparse6<<)?:(?!~~)[?-~]++")
_GML = re.compile(r"\s*+(?:(?:#|Creator |Version ).*+\s*+)*+graph\s*+\[")
_NETWORKX_LISTS = re.compile(r"(#.*+)\n# GMT ")
_TUPLE = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
_TWO_TUPLES = re.compile(rf"^ *+{_TUPLE}(?:[ \t]++|[,;|]){_TUPLE}.*+", re.MULTILINE)
# NetworkX appends an edge's data, as a dictionary.
_EDGE_WITH_DATA = re.compile(r"""^((?:(?:"[^"\n]*+"|[^\s,;|{]++)[ ,;|\t]){2})\{(?:'.*)?\}$""", re.M)
_RESPELLINGS = [
    (re.compile(r"^([0-9]++)--?([0-9]++) *+$", re.M), r"\1 \2"),
    (re.compile(r"^(\w++) ?(--?>|<--?|→|←) ?(\w++);? *+$", re.M), r"\1 \2 \3"),
    (re.compile(r"UndirectedEdge(?=\[)"), ""),  # Mathematica
]
_FORWARD, _BACKWARD = ("->", "-->", "→"), ("<-", "<--", "←")
_LINKS = frozenset([*_FORWARD, *_BACKWARD, "-", "--", "---", "<->", "–", "—"])
_END_HEADING = re.compile(
    r"(?:(source|from|src|tail|start|parent)|(target|to|dst|dest|destination|head|end|child))"
    r"(?:[ _.]?node)?(?:[ _.]?id)?|(?:node|vertex|item|variable|var|id)[ _.]?[12ab]",
    re.IGNORECASE,
)
_MIXED_EDGES = "some edges are arrows and some are not; give edges of one kind"
_DOUBTFUL_HEADINGS = ({"u", "v"}, {"i", "j"}, {"v1", "v2"}, {"x1", "x2"}, {"column1", "column2"})
_TETRAD = re.compile(r"\s*+Graph Nodes:(?P<nodes>[^:]*?)\n\s*+Graph Edges:(?P<edges>.*)", re.DOTALL)
_TETRAD_EDGE = re.compile(r"\s*+[0-9]++\. ++(\S++) ++(-->|<--|---) ++(\S++)")
_DOT_NAME = r'"(?:[^"\\]|\\.)*+"|-?[\w.]++'
_DOT = re.compile(
    rf"\s*+(?:(?://|#).*+\s*+)*+(?:strict\s++)?(digraph|dag|graph)\s*+(?:{_DOT_NAME})?\s*+\{{", re.I
)
_DOT_TOKEN = re.compile(
    r'[\s;]++|(?://|#).*+|/\*(?:[^*]|\*(?!/))*+\*/|(?:\b(?:node|edge|graph)\s*+)?\[(?:"(?:[^"\\]|\\.)*+"|[^\]"\[])*+\]'
    rf"|(?:{_DOT_NAME})\s*+=\s*+(?:{_DOT_NAME})|(?P<link>->|<-(?!>)|--)|(?P<name>{_DOT_NAME})|\}}\s*+\Z|(?P<other>/\*[\s\S]*+|.)"
)


class Edges(NamedTuple):
    """`directed` is what the file says, and None where it says nothing."""

    nodes: list[str]
    pairs: list[tuple[str, str]]
    directed: bool | None = None
    from_and_to: bool = False
    """The headings are those that bnlearn gives to arrows, and igraph to edges of either kind."""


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

    Raises
    ------
    InputError
        If the file holds no simple graph of the kind asked for, or can be read in two ways.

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
                f"under its headings a pair may be an arrow or a plain edge; give {either('directed')}"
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
        if found := _from_dot(text) or _from_tetrad(text) or _from_markup(text) or _from_graph6(text, source):
            return found
        if banner := _NETWORKX_LISTS.match(text):
            text = text[banner.end(1) :]
        if banner or source.suffix == ".adjlist":
            layout = layout or "neighbours"
        text = _with_tuples_quoted(text, layout)
        for pattern, replacement in _RESPELLINGS:
            text = pattern.sub(replacement, text)
        if layout != "neighbours":
            content = parse_text(_EDGE_WITH_DATA.sub(r"\1", text), options)
        elif re.search(r"^[\[{]", text, re.MULTILINE):  # JSON or pasted code
            content = parse_text(text, options)
        else:
            content = _neighbour_rows(text, options)
    if isinstance(content, dict):
        is_matrix = layout == "matrix" or ("kernel" in content and "edges" not in content)
        return _from_adjacency(content, options, directed) if is_matrix else _from_document(content, options)
    grid = as_grid(content).trimmed()
    if len(last := grid.rows[-1]) > 1 and TRUTH.keys() >= set(last[1:]):
        grid = replace(grid, rows=[[TRUTH.get(cell, cell) for cell in row] for row in grid.rows])
    layout = layout or _find_layout(grid)
    if layout == "matrix":
        return _from_adjacency(grid, options, directed)
    return _from_neighbours(grid) if layout == "neighbours" else _from_edge_list(grid, options, known_nodes)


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


def _find_layout(grid: CellGrid) -> str:
    """Edges, unless the numbers form a square that a list of edges, with or without weights, could not."""
    rows, last = grid.rows, grid.rows[-1]
    if grid.is_matrix:
        return "matrix"
    if any(_heads_edges(row if row[3:] else row[:2], rows[k + 1 : 50]) for k, row in enumerate(rows[:3])):
        return "edges"
    firsts = {row[0] for row in rows}
    closed = len(firsts) == len(rows) and all(len(set(x)) == len(x) and firsts.issuperset(x) for x in rows)
    if closed and any(len(row) > 2 for row in rows):  # each node has a line of its own
        raise doubt(grid, "an edge", "a node and its neighbours", "layout", ("edges", "neighbours"))
    # The last n rows and columns may be a matrix, with names on their left and titles or a header above.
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
    ends = (row[1:3] if n > 3 else row[:2] for row in square)  # a wider list of edges starts with an index
    could_list = all(is_count(u) and is_count(v) and u != v for u, v in ends)
    if len(last) > 3 and (symmetric or not could_list):
        return "matrix"
    if len(last) > 3 or (symmetric and could_list and n == 3):
        raise doubt(grid, "the start of a matrix", "of a list of edges", "layout", ("matrix", "edges"))
    entries = n == 3 or labelled or not (above or all(map(is_count, square[0] + square[1])))
    return "matrix" if symmetric and entries and not could_list else "edges"


def _from_adjacency(content: Content, options: ReadOptions, directed: bool | None) -> Edges:
    matrix = matrix_of(content, options)
    names = list(matrix.names)
    rows = zip(names, matrix.rows, strict=True)
    entries = {(u, v): x for u, row in rows for v, x in zip(names, row, strict=True) if x}
    has_diagonal = any(u == v for u, v in entries)
    pairs = [(u, v) for u, v in entries if u != v]
    one_way = any((v, u) not in entries for u, v in pairs)
    # causal-learn, Tetrad and pcalg put a small whole number at each end of an edge, for its tail or head.
    like_marks = not one_way and not has_diagonal and all(x in range(-1, 7) for x in entries.values())
    if like_marks and any(entries[u, v] != entries[v, u] for u, v in pairs):
        if directed and all({entries[u, v], entries[v, u]} == {-1, 1} for u, v in pairs):
            return Edges(names, [pair for pair in pairs if entries[pair] == -1], directed=True)
        problem = "mirrored entries differ, as if they marked the tails and heads of arrows"
        if directed is False and options.get("layout") != "matrix":
            mend = f"for an undirected graph write 1 for each edge, or give {option('layout', 'matrix')}"
            raise InputError(f"{problem}; {mend}")
        if directed is not False:
            mend = f"give {option('directed')} for a DAG in causal-learn's -1 and 1"
            raise InputError(f"{problem}; {mend}, or write edges like a -> b")
    if any(entries[pair] != 1 for pair in pairs):
        note("this was read as a matrix, with an edge where an entry is not 0")
    return Edges(names, pairs, directed=one_way)


def _from_markup(text: str) -> Edges | None:
    """GraphML or GML. Nodes go by their `name` or `label`, if each has one of its own."""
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
    codes = [line.strip() for line in text.split("\n") if line.strip() and not COMMENT.match(line)]
    declared = source.suffix in (".g6", ".s6", ".graph6") or text.startswith((">>graph6", ">>sparse6"))
    if not codes or not (declared or all(map(_GRAPH6.fullmatch, codes))) or codes[0] in ("{}", "[]"):
        return None
    chosen = source.options.get("select") or "1"
    if not (is_count(chosen) and 1 <= int(chosen) <= len(codes)):
        raise InputError(f"{option('select', chosen)} names no graph; give a number from 1 to {len(codes)}")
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
        raise InputError(f"it holds {len(codes):,} graphs; give {option('select', '1')} to read the first")
    return Edges([str(u + 1) for u in graph], [(str(u + 1), str(v + 1)) for u, v in graph.edges()], False)


def _from_document(document: dict[str, Any], options: ReadOptions) -> Edges:
    """JSON: a list of edges, NetworkX's node-link form, columns of sources and targets, or neighbours."""
    edge_list = member(document, ("edges", "links"), options)
    if edge_list is None and {key.lower() for key in document} >= {"source", "target"}:
        return _from_edge_list(as_grid(document), options)
    if edge_list is None and document and all(isinstance(others, list) for others in document.values()):
        edges = _json_edges([[node, other] for node, others in document.items() for other in others], None)
        return Edges(in_natural_order([*map(cell_of, document), *(end for _, end in edges)]), edges)
    if not isinstance(edge_list, list):
        raise InputError('there is no list of "edges"; give one, such as [["a", "b"], ["b", "c"]]')
    nodes = declared_names(document)
    if nodes is None and isinstance(document.get("nodes"), list):
        nodes = [cell_of(node.get("id") if isinstance(node, dict) else node) for node in document["nodes"]]
    edges = _json_edges(edge_list, None if nodes is None else set(item_names(nodes, len(nodes))))
    directed = document["directed"] is True if "directed" in document else None
    return Edges(nodes or in_natural_order(end for edge in edges for end in edge), edges, directed)


def _json_edges(edge_list: list[Any], nodes: set[str] | None) -> list[tuple[str, str]]:
    edges = []
    for number, edge in enumerate(edge_list, 1):
        if isinstance(edge, dict):
            pair = next((edge[key] for key in ("pair", "items", "edge") if key in edge), None)
            edge = pair or [edge.get("source", edge.get("from")), edge.get("target", edge.get("to"))]
        is_pair = isinstance(edge, list) and len(edge) in (2, 3) and None not in edge[:2]
        ends = [str(cell_of(end)) for end in edge[:2]] if is_pair else []
        if len(set(ends)) != 2 or (nodes is not None and not nodes.issuperset(ends)):
            raise InputError(f"edge {number} does not join two different items of the graph; correct it")
        edges.append((ends[0], ends[1]))
    return edges


def _heads_edges(row: list[str], below: list[list[str]]) -> bool:
    """Headings of the two ends, unless nodes are named so too; or a word above a column of weights."""
    ends = {cell.lower() for cell in row if _END_HEADING.fullmatch(cell)}
    if ends in ({"source", "target"}, {"from", "to"}, {"parent", "child"}):
        return True
    others = {name for other in below for name in other[:2] if name}
    if not others or others.intersection(row[:2]):
        return False
    if len(ends) == 2 and not any(map(looks_numeric, row)):
        return not any(map(_END_HEADING.fullmatch, others))
    weighted = len(row) == len(below[-1]) == 3 and looks_numeric(below[-1][2])
    return weighted and is_word(row[2]) and not any(is_word(other[-1]) for other in below if len(other) > 2)


def _from_edge_list(grid: CellGrid, options: ReadOptions, known_nodes: Collection[str] = ()) -> Edges:
    links = {row[1] for row in grid.rows if len(row) > 2 and row[1] in _LINKS}
    arrows = links.intersection(_FORWARD + _BACKWARD)
    if arrows and links != arrows:
        raise InputError(_MIXED_EDGES)
    rows = [_without_link(row) for row in grid.rows] if links else grid.rows
    body, columns, _ = lay_out(replace(grid, rows=rows), options, Kind(pooled=2, is_heading=_heads_edges))
    if columns is not None:
        body = _with_ends_first(body, columns)
    else:
        _refuse_other_formats(body)
        if body.has_header(options) is None and not links and not set(body.rows[0][:2]) <= set(known_nodes):
            _refuse_doubtful_start(body)
    types = {cell.lower() for row in body.rows for cell in row[2:]} & {"directed", "undirected"}  # Gephi's
    if len(types) > 1:
        raise InputError(_MIXED_EDGES)
    mentions, pairs, weighted = [], [], []
    for i, row in enumerate(body.rows):
        ends = [whole_name(name) for name in names_from(row[:2] if row[1:2] != [""] else row[:1])]
        extra = [cell for cell in row[2:] if cell not in MISSING and cell.lower() not in types]
        if fault := _fault_in_edge(ends, extra, headed=len(columns or ()) >= filled_length(row)):
            raise InputError(f"{body.place(i)}, {quoted(' '.join(row))}, {fault}")
        mentions += ends
        if len(ends) == 2:
            pairs.append((ends[0], ends[1]))
            weighted.append(bool(extra))
    if not mentions or not (pairs or columns):
        raise InputError(
            f"no line holds an edge; give two names a line, or the separator with {option('delimiter', ...)}"
        )
    if any(weighted) and not all(weighted) and not columns:
        raise InputError(
            "some lines have a third value and some have none; give a weight on every line or on none, "
            f"or {option('layout', 'neighbours')} if each line lists the neighbours of its first node"
        )
    if any(weighted):
        note("only the two ends of each edge were read, and not the other columns")
    if not pairs:
        note("the second column is empty, so the graph has no edge")
    nodes = in_natural_order(mentions)
    refuse_look_alikes(nodes)
    note_odd_names(nodes, "nodes")
    headings = {end[0].lower() for cell in columns or () if (end := re.match("[A-Za-z]+", cell))}
    if arrows or "directed" in types or headings >= {"parent", "child"}:
        return Edges(nodes, pairs, directed=True)
    if links - {"-"} or types:
        return Edges(nodes, pairs, directed=False)
    return Edges(nodes, pairs, from_and_to=headings >= {"from", "to"} or headings >= {"tail", "head"})


def _with_ends_first(body: CellGrid, headings: list[str]) -> CellGrid:
    """The rows with the source and the target in front, wherever the headings put those."""
    ends = [j for j, cell in enumerate(headings) if _END_HEADING.fullmatch(cell)]
    if len(ends) != 2:
        return body
    if (first := _END_HEADING.fullmatch(headings[ends[0]])) and first[2]:
        ends.reverse()  # the target stands before the source
    if ends == [0, 1]:
        return body
    body.require_width(len(headings))
    order = ends + [j for j in range(len(headings)) if j not in ends]
    return replace(body, rows=[[row[j] for j in order] for row in body.rows])


def _without_link(row: list[str]) -> list[str]:
    if len(row) < 3 or row[1] not in _LINKS or not (row[0] and row[2]):
        return row
    return [row[2], row[0], *row[3:]] if row[1] in _BACKWARD else [row[0], *row[2:]]


def _fault_in_edge(ends: list[str], extra: list[str], headed: bool) -> str | None:
    odd = not headed and (len(extra) > 1 or not all(map(looks_numeric, extra)) or "{}" in ends)
    if not ends or "" in ends or odd:
        return "is not an edge; give two names a line, between commas or in quotes if they hold spaces"
    if len(ends) == 1 and extra and ends[0].lower() in ("total", "sum"):
        return "sums up the rows above it; remove it"
    if len(ends) == 1 and extra:
        return "has an empty second cell and a full one after it; put the two ends of an edge side by side"
    if len(ends) == 2 and ends[0] == ends[1]:
        return "joins a node to itself; remove the loop"
    if len(extra) == 1 and "0" in extra[0] and not extra[0].strip("-0.,"):
        return "has weight 0, which may mean that there is no edge; remove the line or the weight"
    return None


def _refuse_other_formats(body: CellGrid) -> None:
    last = body.rows[-1] or [""]
    dimacs = last[0] == "e" and any(row[:1] == ["p"] and len(row) == 4 for row in body.rows[:200])
    pajek = any(row[:1] in (["*edges"], ["*Edges"], ["*arcs"], ["*Arcs"]) for row in body.rows[1:])
    if dimacs or pajek or last in (["]"], ["}"]) or last[0].endswith(":"):
        raise InputError(
            f"{body.shown(-1)}, belongs to a graph format that is not read; give one edge a line"
        )


def _refuse_doubtful_start(body: CellGrid) -> None:
    """A first line that is unlike the others may be a title, a header, or the numbers of nodes and edges."""
    top, *below = body.rows
    others = {name for row in below for name in row[:2] if name}
    sizes = [str(len(others)), str(len(below))]
    if below and body.delimiter and list(filter(None, top)) in (sizes[:1], sizes):
        raise doubt(body, "the numbers of nodes and edges", "part of the graph")
    if any(is_word(name) and name not in others for name in top[:2]) and not body.bare:
        lone_prose = filled_length(top) == 1 and " " in top[0]
        if lone_prose or 2 * sum(map(looks_numeric, others)) > len(others):
            raise doubt(body, "a title", "part of the graph")
    if below and len(top) > 1 and all(top[:2]) and not others.intersection(top[:2]) and not body.bare:
        spelled_alike = set(map(_spelling_pattern, top[:2])) <= set(map(_spelling_pattern, others))
        if not spelled_alike or {name.lower() for name in top[:2]} in _DOUBTFUL_HEADINGS:
            raise doubt(body, "a header", "an edge")


def _spelling_pattern(name: str) -> str:
    """What `x1` and `x27` have in common, or two numbers, or two letters."""
    if looks_numeric(name):
        return "0"
    return "a" if len(name) == 1 else re.sub("[0-9]+", "0", name)


def _neighbour_rows(text: str, options: ReadOptions) -> CellGrid:
    """Split lists of neighbours. Their lines differ in length, so only the marks can show the separator."""
    is_comment = comment_pattern(options).match
    data = QUOTED.sub("", "\n".join(line for line in text.split("\n") if not is_comment(line)))
    marks = [mark for mark in ",;|\t" if mark in re.sub(r"(?m)[;\t ]++$", "", data)]
    delimiter = chosen_delimiter(options)
    other_mark = not marks and re.search(r"\w[^\w\s.]\w", data) and not re.search(r"\S +\S", data)
    if delimiter is None and (len(marks) > 1 or other_mark):
        raise InputError(f"it is unclear which mark parts the names; give {option('delimiter', ...)}")
    delimiter = delimiter or "".join(marks) or " "
    text = re.sub(r"(?m)^([^\s:,;|#]++) ?:(?:[ \t]++|$)", lambda node: node[1] + delimiter, text)  # a: b, c
    return split_text(text, options | {"delimiter": delimiter})


def _from_neighbours(grid: CellGrid) -> Edges:
    rows = [names_from(filter(None, [row[0].removesuffix(":"), *row[1:]])) or [""] for row in grid.rows]
    if any(name.startswith("{") for row in rows for name in row):
        raise InputError("NetworkX's multiline lists are not read; save it with write_adjlist")
    edges = [(row[0], other) for row in rows for other in row[1:]]
    return Edges(in_natural_order(name for row in rows for name in row), edges)


def _from_dot(text: str) -> Edges | None:
    """The graph, or None if the text is not DOT. Attributes are passed over."""
    if not (start := _DOT.match(text)):
        return None
    tokens = [token for token in _DOT_TOKEN.finditer(text, start.end()) if token.lastgroup]
    words = [token[0].removeprefix('"').removesuffix('"').replace('\\"', '"') for token in tokens]
    directed = start[1].lower() != "graph"
    kinds = "".join(str(token.lastgroup)[0] for token in tokens)  # name, link or other
    links = {token[0] == "--" for token in tokens if token["link"]}
    if not re.fullmatch("(?:n(?:ln)*+)++", kinds) or directed in links or not text.rstrip().endswith("}"):
        raise InputError(
            "of DOT, only nodes and plain edges of one kind are read; remove subgraphs and ports"
        )
    ends = [k for k, kind in enumerate(kinds) if kind == "n"]
    steps = [(a, b) if words[a + 1] != "<-" else (b, a) for a, b in pairwise(ends) if b > a + 1]
    return Edges(in_natural_order(words[k] for k in ends), [(words[a], words[b]) for a, b in steps], directed)


def _from_tetrad(text: str) -> Edges | None:
    """A graph as Tetrad and causal-learn print it, or None for any other text."""
    if not (sections := _TETRAD.match(text)):
        return None
    nodes = list(filter(None, re.split(r"[;,\s]+", sections["nodes"])))
    pairs, links = [], set()
    for line in filter(str.strip, sections["edges"].partition("\nGraph ")[0].split("\n")):
        edge = _TETRAD_EDGE.match(line)
        if not edge or not {edge[1], edge[3]} <= set(nodes):
            raise InputError(f"{quoted(line)} is no arrow or plain edge between the listed nodes; give a DAG")
        pairs.append((edge[3], edge[1]) if edge[2] == "<--" else (edge[1], edge[3]))
        links.add(edge[2] != "---")
    if len(links) > 1:
        raise InputError(_MIXED_EDGES)
    return Edges(nodes, pairs, links.pop() if links else None)
