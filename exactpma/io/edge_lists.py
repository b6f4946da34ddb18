"""Lists of edges, two names a line, lists of neighbours, and the DOT files that hold only edges."""

import re
import warnings
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from exactpma.io.cells import names_from
from exactpma.io.grid import Grid
from exactpma.io.layout import Kind, doubt, lay_out
from exactpma.io.numbering import in_natural_order, note_odd_names, whole_name
from exactpma.io.options import ReadOptions
from exactpma.io.spelling import MISSING, is_word, looks_numeric
from exactpma.runtime.errors import InputError, InputWarning, quoted

_FORWARD, _BACKWARD = ("->", "-->", "→"), ("<-", "<--", "←")
_LINKS = frozenset([*_FORWARD, *_BACKWARD, "-", "--", "---", "<->", "–", "—"])
_END = re.compile(
    r"(?:(source|from|src|tail|start|parent)|(target|to|dst|dest|destination|head|end|child))"
    r"(?:[ _.]?node)?(?:[ _.]?id)?|(?:node|vertex|item|variable|var|id)[ _.]?[12ab]",
    re.IGNORECASE,
)
_DOUBTFUL_HEADINGS = ({"u", "v"}, {"i", "j"}, {"v1", "v2"}, {"x1", "x2"}, {"column1", "column2"})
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


def is_heading(row: list[str], below: list[list[str]]) -> bool:
    """Headings of the two ends, unless nodes are named so too; or a word above a column of weights."""
    ends = {cell.lower() for cell in row if _END.fullmatch(cell)}
    if ends in ({"source", "target"}, {"from", "to"}):
        return True
    others = {name for other in below for name in other[:2] if name}
    if not others or others.intersection(row[:2]):
        return False
    if len(ends) == 2 and not any(map(looks_numeric, row)):
        return not any(map(_END.fullmatch, others))
    weighted = len(row) == len(below[-1]) == 3 and looks_numeric(below[-1][2])
    return weighted and is_word(row[2]) and not any(is_word(other[-1]) for other in below if len(other) > 2)


def from_edge_list(grid: Grid, options: ReadOptions) -> Edges:
    links = {row[1] for row in grid.rows if len(row) > 2 and row[1] in _LINKS}
    arrows = links.intersection(_FORWARD + _BACKWARD)
    if arrows and links != arrows:
        raise InputError("some edges have an arrow and some have none; give edges of one kind")
    rows = [_without_link(row) for row in grid.rows] if links else grid.rows
    body, columns, _ = lay_out(replace(grid, rows=rows), options, Kind(pooled=2, is_heading=is_heading))
    if columns is None:
        _refuse_doubtful_start(body, options)
    elif len(ends := [j for j, cell in enumerate(columns) if _END.fullmatch(cell)]) == 2:
        if (first := _END.fullmatch(columns[ends[0]])) and first[2]:
            ends.reverse()  # the target stands before the source
        if ends != [0, 1]:
            body.require_width(len(columns))
            order = ends + [j for j in range(len(columns)) if j not in ends]
            body = replace(body, rows=[[row[j] for j in order] for row in body.rows])
    mentions, edges = [], []
    for place, row in enumerate(body.rows):
        names = [whole_name(name) for name in names_from(row[:2] if row[1:2] != [""] else row[:1])]
        if fault := _fault(names, [cell for cell in row[2:] if cell not in MISSING], bool(columns)):
            raise InputError(f"{body.place(place)}, {quoted(' '.join(row))}, {fault}")
        mentions += names
        if len(names) == 2:
            edges.append((names[0], names[1]))
    if not mentions or not (edges or columns):
        raise InputError("no line holds an edge; give two names a line, or the separator with --delimiter")
    weighted = [any(row[2:]) for row in body.rows if any(row[1:2])]
    if any(weighted) and not all(weighted) and not columns:
        raise InputError(
            "some lines have a third value and some have none; give a weight on every line or on none, "
            "or --layout neighbours if each line lists the neighbours of its first node"
        )
    if any(weighted):
        warnings.warn(
            "only the two ends of each edge were read, and not the other columns", InputWarning, stacklevel=2
        )
    nodes = in_natural_order(mentions)
    note_odd_names(nodes, "nodes")
    typed = any("Directed" in row[2:] for row in body.rows)  # Gephi's column
    return Edges(nodes, edges, bool(arrows or typed) if links - {"-"} or typed else None)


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
    if len(ends) == 2 and ends[0] == ends[1]:
        return "joins a node to itself; remove the loop"
    if len(extra) == 1 and "0" in extra[0] and not extra[0].strip("-0.,"):
        return "has weight 0, which may mean that there is no edge; remove the line or the weight"
    return None


def _refuse_doubtful_start(body: Grid, options: ReadOptions) -> None:
    """A first line that meets no other may be a header, or the numbers of nodes and edges."""
    top, *below = body.rows
    last = body.rows[-1] or [""]
    dimacs = last[0] == "e" and any(row[:1] == ["p"] and len(row) == 4 for row in body.rows[:200])
    if (
        dimacs
        or any(row[:1] in (["*edges"], ["*Edges"], ["*arcs"], ["*Arcs"]) for row in below)
        or last in (["]"], ["}"])
        or last[0].endswith(":")
    ):
        raise InputError(
            f"{body.shown(-1)}, belongs to a graph format that is not read; give one edge a line"
        )
    if body.has_header(options) is not None or not below:
        return
    others = {name for row in below for name in row[:2] if name}
    if body.delimiter and list(filter(None, top)) in (
        [str(len(others))],
        [str(len(others)), str(len(below))],
    ):
        raise doubt(body, "the numbers of nodes and edges", "part of the graph")
    if len(top) > 1 and not others.intersection(top[:2]) and any(map(is_word, top[:2])):
        if {name.lower() for name in top[:2]} in _DOUBTFUL_HEADINGS:
            raise doubt(body, "a header", "an edge")
        warnings.warn(
            f"{body.place(0)} was read as an edge that meets no other; give --header if it is a header",
            InputWarning,
            stacklevel=2,
        )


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
