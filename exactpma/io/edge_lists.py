"""Lists of edges, two names a line, lists of neighbours, and the DOT files that hold only edges."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from exactpma.io.cells import names_from
from exactpma.io.delimited import QUOTED, chosen_delimiter, comment_pattern, split_text
from exactpma.io.grid import Grid, filled_length
from exactpma.io.layout import Kind, doubt, lay_out
from exactpma.io.numbering import in_natural_order, note_odd_names, whole_name
from exactpma.io.options import ReadOptions, note
from exactpma.io.spelling import MISSING, is_word, looks_numeric
from exactpma.runtime.errors import InputError, option, quoted

_FORWARD, _BACKWARD = ("->", "-->", "→"), ("<-", "<--", "←")
_LINKS = frozenset([*_FORWARD, *_BACKWARD, "-", "--", "---", "<->", "–", "—"])
_END = re.compile(
    r"(?:(source|from|src|tail|start|parent)|(target|to|dst|dest|destination|head|end|child))"
    r"(?:[ _.]?node)?(?:[ _.]?id)?|(?:node|vertex|item|variable|var|id)[ _.]?[12ab]",
    re.IGNORECASE,
)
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


def is_heading(row: list[str], below: list[list[str]]) -> bool:
    """Headings of the two ends, unless nodes are named so too; or a word above a column of weights."""
    ends = {cell.lower() for cell in row if _END.fullmatch(cell)}
    if ends in ({"source", "target"}, {"from", "to"}, {"parent", "child"}):
        return True
    others = {name for other in below for name in other[:2] if name}
    if not others or others.intersection(row[:2]):
        return False
    if len(ends) == 2 and not any(map(looks_numeric, row)):
        return not any(map(_END.fullmatch, others))
    weighted = len(row) == len(below[-1]) == 3 and looks_numeric(below[-1][2])
    return weighted and is_word(row[2]) and not any(is_word(other[-1]) for other in below if len(other) > 2)


def from_edge_list(grid: Grid, options: ReadOptions, known_nodes: Collection[str] = ()) -> Edges:
    links = {row[1] for row in grid.rows if len(row) > 2 and row[1] in _LINKS}
    arrows = links.intersection(_FORWARD + _BACKWARD)
    if arrows and links != arrows:
        raise InputError("some edges have an arrow and some have none; give edges of one kind")
    rows = [_without_link(row) for row in grid.rows] if links else grid.rows
    body, columns, _ = lay_out(replace(grid, rows=rows), options, Kind(pooled=2, is_heading=is_heading))
    if columns is not None:
        body = _with_ends_first(body, columns)
    else:
        _refuse_other_formats(body)
        if body.has_header(options) is None and not links and not set(body.rows[0][:2]) <= set(known_nodes):
            _refuse_doubtful_start(body)
    types = {cell.lower() for row in body.rows for cell in row[2:]} & {"directed", "undirected"}  # Gephi's
    if len(types) > 1:
        raise InputError("some edges are directed and some are not; give edges of one kind")
    mentions, pairs, weighted = [], [], []
    for i, row in enumerate(body.rows):
        ends = [whole_name(name) for name in names_from(row[:2] if row[1:2] != [""] else row[:1])]
        extra = [cell for cell in row[2:] if cell not in MISSING and cell.lower() not in types]
        if fault := _fault(ends, extra, headed=len(columns or ()) >= filled_length(row)):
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
    note_odd_names(nodes, "nodes")
    headings = {end[0].lower() for cell in columns or () if (end := re.match("[A-Za-z]+", cell))}
    if arrows or "directed" in types or headings >= {"parent", "child"}:
        return Edges(nodes, pairs, directed=True)
    if links - {"-"} or types:
        return Edges(nodes, pairs, directed=False)
    return Edges(nodes, pairs, from_and_to=headings >= {"from", "to"} or headings >= {"tail", "head"})


def _with_ends_first(body: Grid, headings: list[str]) -> Grid:
    """The rows with the source and the target in front, wherever the headings put those."""
    ends = [j for j, cell in enumerate(headings) if _END.fullmatch(cell)]
    if len(ends) != 2:
        return body
    if (first := _END.fullmatch(headings[ends[0]])) and first[2]:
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


def _fault(ends: list[str], extra: list[str], headed: bool) -> str | None:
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


def _refuse_other_formats(body: Grid) -> None:
    last = body.rows[-1] or [""]
    dimacs = last[0] == "e" and any(row[:1] == ["p"] and len(row) == 4 for row in body.rows[:200])
    pajek = any(row[:1] in (["*edges"], ["*Edges"], ["*arcs"], ["*Arcs"]) for row in body.rows[1:])
    if dimacs or pajek or last in (["]"], ["}"]) or last[0].endswith(":"):
        raise InputError(
            f"{body.shown(-1)}, belongs to a graph format that is not read; give one edge a line"
        )


def _refuse_doubtful_start(body: Grid) -> None:
    """A first line that meets no other may be a header, or the numbers of nodes and edges."""
    top, *below = body.rows
    others = {name for row in below for name in row[:2] if name}
    sizes = [str(len(others)), str(len(below))]
    if below and body.delimiter and list(filter(None, top)) in (sizes[:1], sizes):
        raise doubt(body, "the numbers of nodes and edges", "part of the graph")
    if below and len(top) > 1 and all(top[:2]) and not others.intersection(top[:2]) and not body.bare:
        spelled_alike = set(map(_spelling_pattern, top[:2])) <= set(map(_spelling_pattern, others))
        if not spelled_alike or {name.lower() for name in top[:2]} in _DOUBTFUL_HEADINGS:
            raise doubt(body, "a header", "an edge")


def _spelling_pattern(name: str) -> str:
    """What `x1` and `x27` have in common, or two numbers, or two letters."""
    if looks_numeric(name):
        return "0"
    return "a" if len(name) == 1 else re.sub("[0-9]+", "0", name)


def neighbour_rows(text: str, options: ReadOptions) -> Grid:
    """Split lists of neighbours. Their lines differ in length, so only the marks can show the separator."""
    is_comment = comment_pattern(options).match
    data = QUOTED.sub("", "\n".join(line for line in text.split("\n") if not is_comment(line)))
    marks = [mark for mark in ",;|\t" if mark in re.sub(r"(?m)[;\t ]++$", "", data)]
    delimiter = chosen_delimiter(options)
    if delimiter is None and len(marks) > 1:
        raise InputError(
            f"both {marks[0]!r} and {marks[1]!r} may part the names; give {option('delimiter', ...)}"
        )
    if (
        delimiter is None
        and not marks
        and not re.search(r"\S +\S", data)
        and re.search(r"\w[^\w\s.]\w", data)
    ):
        raise InputError(f"no line holds two names; give the separator with {option('delimiter', ...)}")
    delimiter = delimiter or "".join(marks) or " "
    text = re.sub(r"(?m)^([^\s:,;|#]++) ?:(?:[ \t]++|$)", lambda node: node[1] + delimiter, text)  # a: b, c
    return split_text(text, options | {"delimiter": delimiter})


def from_neighbours(grid: Grid) -> Edges:
    rows = [names_from(filter(None, [row[0].removesuffix(":"), *row[1:]])) or [""] for row in grid.rows]
    if any(name.startswith("{") for row in rows for name in row):
        raise InputError("NetworkX's multiline lists are not read; save it with write_adjlist")
    edges = [(row[0], other) for row in rows for other in row[1:]]
    return Edges(in_natural_order(name for row in rows for name in row), edges)


def from_dot(text: str) -> Edges | None:
    """The graph, or None if the text is not DOT. Attributes are passed over."""
    if not (start := _DOT.match(text)):
        return None
    tokens = [token for token in _DOT_TOKEN.finditer(text, start.end()) if token.lastgroup]
    words = [token[0].strip('"').replace('\\"', '"') for token in tokens]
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


def from_tetrad(text: str) -> Edges | None:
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
        raise InputError("some edges have an arrow and some have none; give edges of one kind")
    return Edges(nodes, pairs, links.pop() if links else None)
