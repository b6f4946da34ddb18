"""Files that the readers read back. The suffix picks the format, and CSV is the default."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING, Any

from exactpma.io.cells import PADDING, R_POSITION, guard, name_cell
from exactpma.io.documents import VERSION
from exactpma.io.numbering import whole_name
from exactpma.io.source import FilePath, suffix_of
from exactpma.io.subset_keys import json_minors, key_parts
from exactpma.linalg.domains import Domain, domain_of
from exactpma.linalg.jsontext import json_pieces
from exactpma.linalg.kernel import as_kernel, item_names
from exactpma.minors.listing import listed, minors_text, values_in_mask_order
from exactpma.minors.table import Minors
from exactpma.numbers.aliases import MatrixLike
from exactpma.numbers.complexes import COMPLEXES
from exactpma.numbers.conversion import Surd, format_number
from exactpma.numbers.finite_fields import FiniteField, finite_field
from exactpma.numbers.polynomials import PARAMETERS
from exactpma.runtime.atomic import atomic_file
from exactpma.runtime.errors import InputError, quoted

if TYPE_CHECKING:
    import networkx as nx

_INEXACT_SUFFIXES = (".npy", ".npz", ".mat", ".xlsx", ".xls", ".mtx")
# Readers trim cells and unify line ends, and may take the start of a line for a comment or Excel's hint.
_LOST_IN_TEXT = re.compile(r"\A\Z|\s\Z|[\r\0]|\n(?![^\W\d])|\Asep=.\Z")


def write_matrix(matrix: MatrixLike, path: FilePath) -> None:
    """Write a matrix exactly, with a header and row names if its items have names or a cell may be a word.

    Parameters
    ----------
    matrix : Kernel, array or list of rows
    path : str or path
        Its suffix picks the format.

    Examples
    --------
    >>> write_matrix([[1, "1/2"], [0, 3]], "k.csv")
    """
    kernel = as_kernel(matrix)
    if suffix_of(path) == ".json":
        _write_json(path, "matrix", {"items": kernel.names, **field_member(kernel.domain), "kernel": kernel})
    elif kernel.names == item_names(None, kernel.n) and kernel.domain not in (COMPLEXES, PARAMETERS):
        _write_rows(path, kernel.to_strings())
    else:
        _require_readable(kernel.names, R_POSITION.fullmatch)
        names = [name_cell(name) for name in kernel.names]
        rows = ([name, *row] for name, row in zip(names, kernel.to_strings(), strict=True))
        _write_rows(path, [["item", *names], *rows])


def write_minors(minors: Minors, path: FilePath) -> None:
    """Write minors by subset; or, where that loses nothing and the suffix is .txt, as a plain list.

    Parameters
    ----------
    minors : Minors
    path : str or path
        Its suffix picks the format.

    Examples
    --------
    >>> from exactpma import principal_minors
    >>> write_minors(principal_minors([[1, 2], [3, 4]]), "minors.csv")
    """
    suffix, names = suffix_of(path), minors.names
    if suffix == ".json":
        field = field_member(domain_of(next(iter(minors.values()), None)))
        _write_json(path, "minors", {"n": minors.n, "items": names, **field, "minors": json_minors(minors)})
    elif suffix == ".txt" and minors.complete and names == item_names(None, minors.n):
        _write(path, ("\n".join(block) + "\n" for block in values_in_mask_order(minors)))
    else:
        _require_readable(names)
        parts = [part.replace('"', '""') for part in key_parts(names)]
        mark = "\t" if suffix == ".tsv" else ","
        blocks = (f"{block}\n" for block in minors_text(minors, parts, ('"', f'"{mark}', "")))
        if any(guard(part) != part for part in parts):
            pairs = (pair for block in listed(minors, parts) for pair in zip(*block, strict=True))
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
    """Write a NetworkX graph as an edge list, where a line of one name is a node with no edge.

    Parameters
    ----------
    graph : networkx.Graph
    path : str or path
        Its suffix picks the format.

    Examples
    --------
    >>> import networkx as nx
    >>> write_graph(nx.path_graph("abc"), "graph.csv")
    """
    if suffix_of(path) == ".json":
        edges = [[str(u), str(v)] for u, v in graph.edges()]
        _write_json(path, "graph", {"items": [str(node) for node in graph], "edges": edges})
    elif suffix_of(path) == ".g6":
        import networkx as nx

        _write(path, [nx.to_graph6_bytes(graph, header=False).decode()])
    else:
        _require_readable(map(str, graph), lambda name: whole_name(name) != name)
        pairs = [[name_cell(str(u)), name_cell(str(v))] for u, v in graph.edges()]
        lone = [[name_cell(str(node)), ""] for node, degree in graph.degree() if not degree]
        _write_rows(path, pairs + lone, header=["source", "target"])


def write_baskets(baskets: Iterable[Iterable[int]], names: Sequence[str], path: FilePath) -> None:
    """Write baskets, given as indices into `names`, one a line.

    Parameters
    ----------
    baskets : iterable of iterables of int
    names : sequence of str
    path : str or path
        Its suffix picks the format.

    Examples
    --------
    >>> write_baskets([[0, 1], [], [1]], ["tea", "rice"], "baskets.csv")
    """
    if suffix_of(path) == ".json":
        samples = ([names[i] for i in basket] for basket in baskets)
        _write_json(path, "baskets", {"items": list(names), "samples": samples})
    else:
        require_basket_names(names)
        _write_rows(path, ([name_cell(names[i]) for i in basket] for basket in baskets))


def require_basket_names(names: Iterable[str]) -> None:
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

    Examples
    --------
    >>> write_table(["dose", "barn"], [[2, "east"], [None, "west"]], "table.csv")
    """
    if suffix_of(path) == ".json":
        _write_json(path, "table", {"items": list(names), "rows": iter(rows)})
    else:
        _require_readable(names)
        _write_rows(path, (map(_cell, row) for row in rows), header=list(map(name_cell, names)))


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return name_cell(value)
    if isinstance(value, int | Fraction | Surd) and not isinstance(value, bool):
        return format_number(value)
    return "NA" if value is None else str(value)


def _write_rows(path: FilePath, rows: Iterable[Iterable[str]], header: Sequence[str] = ()) -> None:
    separator = "\t" if suffix_of(path) == ".tsv" else ","
    _write(path, (separator.join(row) + "\n" for row in chain([header] if header else [], rows)))


def _write_json(path: FilePath, kind: str, members: dict[str, Any]) -> None:
    _write(path, chain(json_pieces({"format": f"exactpma-{kind}", "version": VERSION} | members), ["\n"]))


def check_suffix(path: FilePath) -> None:
    if (suffix := suffix_of(path)) in _INEXACT_SUFFIXES:
        raise InputError(f"{path}: {suffix} files cannot hold exact numbers; write .csv, .tsv or .json")


def _write(path: FilePath, pieces: Iterable[str]) -> None:
    check_suffix(path)
    with atomic_file(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        try:
            text.writelines(pieces)
        finally:
            text.detach()
