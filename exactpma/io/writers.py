"""Write files that the readers read back. The suffix picks the format, and CSV is the default."""

import gzip
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

from exactpma.io.containers.documents import VERSION
from exactpma.io.containers.names import (
    PADDING,
    R_POSITION,
    guard,
    in_quotes,
    name_cell,
    refuse_look_alikes,
    whole_name,
)
from exactpma.io.containers.source import suffix_of
from exactpma.io.readers.minors import name_in_key, read_keys
from exactpma.linalg.domains import COMPLEXES, PARAMETERS, Domain, domain_of
from exactpma.linalg.finite_fields import FiniteField, finite_field
from exactpma.linalg.kernel import Kernel, Matrix, as_kernel
from exactpma.linalg.unpacking import item_names
from exactpma.minors.listing import keys_and_values, minors_text, values_in_mask_order
from exactpma.minors.table import Minors
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import format_number, is_exact
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.atomic import FilePath, atomic_file
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.libraries import nx

_INEXACT_SUFFIXES = (".npy", ".npz", ".mat", ".xlsx", ".xls", ".mtx")
_GRAPH_SUFFIXES = (".g6", ".graph6", ".s6", ".sparse6", ".graphml", ".gml", ".dot", ".gv")
# A name that promises one of these must not get CSV.
_FOREIGN_SUFFIX = re.compile(
    r"\.(?:gz|bz2|xz|zst|zip|7z|tar|tgz|parquet|feather|arrow|h5|hdf5|jld2|pkl|pickle|rds|rda|rdata|dta|sav|ods"
    r"|db|sqlite|jsonl|ndjson|ya?ml|xml|html?|tex|md|pdf|png|svg|gexf|net|adjlist|d6|digraph6|gpickle)"
)
# Readers trim cells and unify line ends, and may take the start of a line for a comment or Excel's hint.
_LOST_IN_TEXT = re.compile(r"\A\Z|\s\Z|[\r\0]|\n(?![^\W\d])|\Asep=.\Z")


def write_matrix(matrix: MatrixLike, path: FilePath) -> None:
    """Write a matrix exactly, with a header and row names if its items have names or a cell may be a word.

    Parameters
    ----------
    matrix : Kernel, array or list of rows
    path : str or path
        Its suffix picks the format.

    Raises
    ------
    InputError
        If the format cannot hold it, or the path cannot be written. A full disk is a `RunError`.

    Examples
    --------
    >>> write_matrix([[1, "1/2"], [0, 3]], "k.csv")
    """
    kernel = as_kernel(matrix)
    if output_suffix(path) == ".json":
        members = {"items": kernel.names, **field_member(kernel.domain), "kernel": kernel}
        _write(path, json_document("matrix", members))
    else:
        _write_rows(path, matrix_cells(kernel))


def matrix_cells(kernel: Kernel) -> list[list[str]]:
    if kernel.names == item_names(None, kernel.n) and kernel.domain not in (COMPLEXES, PARAMETERS):
        return kernel.to_strings()
    _require_readable(kernel.names, R_POSITION.fullmatch)
    names = [name_cell(name) for name in kernel.names]
    return [["item", *names], *([name, *row] for name, row in zip(names, kernel.to_strings(), strict=True))]


def write_minors(minors: Minors, path: FilePath) -> None:
    """Write minors by subset; or, where that loses nothing and the suffix is .txt, as a plain list.

    Parameters
    ----------
    minors : Minors
    path : str or path
        Its suffix picks the format.

    Raises
    ------
    InputError
        If the format cannot hold it, or the path cannot be written. A full disk is a `RunError`.

    Examples
    --------
    >>> from exactpma import principal_minors
    >>> write_minors(principal_minors([[1, 2], [3, 4]]), "minors.csv")
    """
    suffix, names = output_suffix(path), minors.names
    if suffix == ".json":
        field = field_member(domain_of(next(iter(minors.values()), None)))
        members = {"n": minors.n, "items": names, **field, "minors": json_minors(minors)}
        _write(path, json_document("minors", members))
    elif suffix == ".txt" and minors.complete and names == item_names(None, minors.n):
        _write(path, ("\n".join(block) + "\n" for block in values_in_mask_order(minors)))
    else:
        _require_readable(names)
        parts = [part.replace('"', '""') for part in _key_parts(names)]
        mark = "\t" if suffix == ".tsv" else ","
        blocks = (f"{block}\n" for block in minors_text(minors, parts, ('"', f'"{mark}', "")))
        if any(guard(part) != part for part in parts):
            pairs = (pair for block in keys_and_values(minors, parts) for pair in zip(*block, strict=True))
            blocks = (f'"{guard(key)}"{mark}{value}\n' for key, value in pairs)
        _write(path, chain([f"subset{mark}minor\n"], blocks))


def field_member(domain: Domain | None) -> dict[str, str]:
    """What keeps the elements of a finite field, in JSON, from being read back as integers."""
    if not isinstance(domain, FiniteField):
        return {}
    if domain is not finite_field(domain.order):
        raise InputError(f"this {domain.name} is not built on the Conway polynomial, so it would be misread")
    return {"field": str(domain.order)}


def write_graph(graph: "nx.Graph", path: FilePath) -> None:
    """Write a NetworkX graph as an edge list, or as JSON, graph6, sparse6, GraphML, GML or DOT.

    Parameters
    ----------
    graph : networkx.Graph
    path : str or path
        Its suffix picks the format.

    Raises
    ------
    InputError
        If the format cannot hold it, or the path cannot be written. A full disk is a `RunError`.

    Examples
    --------
    >>> import networkx as nx
    >>> write_graph(nx.path_graph("abc"), "graph.csv")
    """
    suffix, directed = output_suffix(path, graph=True), graph.is_directed()
    if nx.number_of_selfloops(graph):
        raise InputError("the graph has a loop, and only simple graphs are read back; remove it")
    nodes = item_names(map(str, graph), len(graph))
    edges = list(dict.fromkeys((str(u), str(v)) for u, v in graph.edges()))
    if suffix == ".json":
        arrows = {"directed": True} if directed else {}
        _write(path, json_document("graph", {"items": nodes, "edges": edges, **arrows}))
    elif suffix in (".dot", ".gv"):
        _write(path, _dot_lines(nodes, edges, directed))
    elif suffix in _GRAPH_SUFFIXES:
        _write(path, [_through_networkx(nodes, edges, directed, suffix)])
    else:
        refuse_look_alikes(nodes)
        _require_readable(nodes, lambda name: whole_name(name) != name)
        header = ["source", "target"]
        rows = [[name_cell(u), name_cell(v)] for u, v in edges]
        if directed:  # Gephi's column
            header, rows = [*header, "type"], [[*row, "Directed"] for row in rows]
        padding = [""] * (len(header) - 1)
        rows += [[name_cell(str(node)), *padding] for node in nx.isolates(graph)]
        _write_rows(path, [header, *rows])


def _dot_lines(nodes: Sequence[str], edges: Sequence[tuple[str, str]], directed: bool) -> Iterator[str]:
    _require_readable(nodes, lambda name: "\\" in name or "\n" in name)
    ids = {name: '"' + name.replace('"', '\\"') + '"' for name in nodes}
    yield "digraph {\n" if directed else "graph {\n"
    yield from (f"  {ids[name]};\n" for name in nodes)
    yield from (f"  {ids[u]} {'->' if directed else '--'} {ids[v]};\n" for u, v in edges)
    yield "}\n"


def _through_networkx(
    nodes: Sequence[str], edges: Sequence[tuple[str, str]], directed: bool, suffix: str
) -> str:
    graph = nx.empty_graph(nodes, nx.DiGraph if directed else nx.Graph)
    graph.add_edges_from(edges)
    if suffix == ".gml":
        return "\n".join(nx.generate_gml(graph)) + "\n"
    if suffix == ".graphml":
        _require_readable(nodes, lambda name: not name.isprintable())
        return "\n".join(nx.generate_graphml(graph)) + "\n"
    if directed:
        raise InputError(f"a {suffix} file cannot hold arrows; write .csv, .json, .dot, .gml or .graphml")
    encode = nx.to_graph6_bytes if suffix in (".g6", ".graph6") else nx.to_sparse6_bytes
    return str(encode(nx.convert_node_labels_to_integers(graph), header=False).decode())


def write_baskets(baskets: Iterable[Iterable[int]], names: Sequence[str], path: FilePath) -> None:
    """Write baskets, given as indices into `names`, one a line.

    Parameters
    ----------
    baskets : iterable of iterables of int
    names : sequence of str
    path : str or path
        Its suffix picks the format.

    Raises
    ------
    InputError
        If the format cannot hold it, or the path cannot be written. A full disk is a `RunError`.

    Examples
    --------
    >>> write_baskets([[0, 1], [], [1]], ["tea", "rice"], "baskets.csv")
    """
    if output_suffix(path) == ".json":
        samples = ([names[i] for i in basket] for basket in baskets)
        _write(path, json_document("baskets", {"items": list(names), "samples": samples}))
    else:
        require_basket_names(names)
        _write_rows(path, ([name_cell(names[i]) for i in basket] for basket in baskets))


def require_basket_names(names: Sequence[str]) -> None:
    refuse_look_alikes(names)
    _require_readable(names, lambda name: "\n" in name or name in PADDING or whole_name(name) != name)


def _require_readable(names: Iterable[str], is_misread: Callable[[str], object] = lambda _: False) -> None:
    for name in names:
        if _LOST_IN_TEXT.search(name) or is_misread(name):
            raise InputError(
                f"the name {quoted(name)} would not be read back from text; rename it, or write JSON"
            )


def write_table(names: Sequence[str], rows: Iterable[Sequence[object]], path: FilePath) -> None:
    """Write rows of numbers, text and None under a header. Text stays text in a spreadsheet.

    Parameters
    ----------
    names : sequence of str
    rows : iterable of sequences
    path : str or path
        Its suffix picks the format.

    Raises
    ------
    InputError
        If the format cannot hold it, or the path cannot be written. A full disk is a `RunError`.

    Examples
    --------
    >>> write_table(["dose", "barn"], [[2, "east"], [None, "west"]], "table.csv")
    """
    if output_suffix(path) == ".json":
        _write(path, json_document("table", {"items": list(names), "rows": iter(rows)}))
    else:
        _require_readable(names)
        _write_rows(path, (map(_table_cell, row) for row in chain([names], rows)))


def _table_cell(value: object) -> str:
    if isinstance(value, str):
        return name_cell(value)
    if isinstance(value, int | Fraction | Surd) and not isinstance(value, bool):
        return format_number(value)
    return "NA" if value is None else str(value)


def _write_rows(path: FilePath, rows: Iterable[Iterable[str]]) -> None:
    separator = "\t" if output_suffix(path) == ".tsv" else ","
    _write(path, (separator.join(row) + "\n" for row in rows))


def json_document(kind: str, members: Mapping[str, object]) -> Iterator[str]:
    """One line of JSON that opens with its format and its version."""
    return chain(json_pieces({"format": f"exactpma-{kind}", "version": VERSION, **members}), ["\n"])


def output_suffix(path: FilePath, *, graph: bool = False) -> str:
    """The suffix that picks the format, under any `.gz`. That of a format we do not write is refused."""
    suffix = suffix_of(PurePath(path).stem if suffix_of(path) == ".gz" else path)
    choices = ".csv, .tsv, .json, .g6, .s6, .graphml, .gml or .dot" if graph else ".csv, .tsv or .json"
    if suffix in _INEXACT_SUFFIXES:
        raise InputError(f"{path}: {suffix} files cannot hold exact numbers; write {choices}")
    if _FOREIGN_SUFFIX.fullmatch(suffix) or (suffix in _GRAPH_SUFFIXES and not graph):
        raise InputError(f"{path}: this is not written as a {suffix} file; write {choices}")
    return suffix


def _write(path: FilePath, pieces: Iterable[str]) -> None:
    with atomic_file(path) as file, ExitStack() as stack:
        sink: IO[bytes] | gzip.GzipFile = file
        if suffix_of(path) == ".gz":  # with no name or time in it, so that equal answers give equal files
            sink = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
        text = io.TextIOWrapper(sink, "utf-8", newline="")
        stack.callback(text.detach)  # which flushes it, and leaves the file open
        text.writelines(pieces)


@dataclass(frozen=True)
class JsonMembers:
    """A JSON object whose members come in runs that are JSON already, such as `"a": 1, "b": 2`."""

    runs: Iterable[str]


def json_pieces(value: Any) -> Iterator[str]:
    """JSON with exact numbers as strings, piece by piece, so that a long answer needs no memory."""
    if isinstance(value, JsonMembers):
        yield "{"
        yield from (f"{', ' if index else ''}{run}" for index, run in enumerate(value.runs))
        yield "}"
    elif isinstance(value, Mapping):
        yield "{"
        for index, (key, member) in enumerate(value.items()):
            yield f"{', ' if index else ''}{json.dumps(str(key))}: "
            yield from json_pieces(member)
        yield "}"
    elif isinstance(value, list | tuple | Iterator | Matrix):
        yield "["
        for index, member in enumerate(value):
            yield ", " if index else ""
            yield from json_pieces(member)
        yield "]"
    else:
        yield json.dumps(format_number(value) if is_exact(value) else value, allow_nan=False)


def json_minors(minors: Minors, deadline: Deadline | None = None) -> JsonMembers:
    parts = [json.dumps(name_in_key(name))[1:-1] for name in minors.names]
    return JsonMembers(minors_text(minors, parts, ('"', '": "', '"'), ", ", deadline))


def _key_parts(names: Sequence[str]) -> list[str]:
    """The names for a list with no line of items: all in quotes, if plain keys would imply other items."""
    parts = [name_in_key(name) for name in names]
    with suppress(InputError):
        if read_keys(parts, None)[1] == list(names):
            return parts
    return list(map(in_quotes, names))
