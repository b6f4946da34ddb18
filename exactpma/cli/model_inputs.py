"""`--input`: read a file as a Gaussian, Ising or discrete model."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactpma import io
from exactpma.cli.inputs import add_input_options, find_items, load_matrix
from exactpma.cli.model_data import load_data
from exactpma.cli.options import whole_number
from exactpma.graphical.models.covariances import conditional_from_precision
from exactpma.graphical.models.gaussian import GaussianModel
from exactpma.graphical.models.ising import IsingModel
from exactpma.graphical.models.model import Model
from exactpma.graphical.models.variables import Pair, arrows_of, edges_of, graph_of
from exactpma.io.containers.names import is_count
from exactpma.io.containers.source import about
from exactpma.minors.table import names_of
from exactpma.numbers.reals import Real, enclose
from exactpma.runtime.errors import InputError

INPUTS = ("covariance", "precision", "gaussian-data", "discrete-data", "ising")
_ISING = {
    "coupling": IsingModel.from_couplings,
    "tanh": IsingModel.from_tanh,
    "weight": IsingModel.from_weights,
}


def add_model_options(
    parser: ArgumentParser, kinds: Sequence[str] = INPUTS, *, columns: bool = True, samples: bool = False
) -> None:
    parser.add_argument("file", metavar="FILE", help="a matrix, or a table with one observation a row")
    parser.add_argument("--input", choices=kinds, required=True, help="what the file holds")
    if columns:
        parser.add_argument("--columns", metavar="A,B", help="use only these variables")
    if any(kind.endswith("-data") for kind in kinds):
        parser.add_argument(
            "--missing",
            choices=("refuse", "drop", "pairwise", "label")
            if "discrete-data" in kinds
            else ("refuse", "drop"),
            help="a missing cell is refused (default), drops its row, drops it only from the tests that need "
            "the cell (pairwise), or is a label of its own",
        )
        parser.add_argument(
            "--factors", metavar="A,B", help="columns that hold labels, whatever they look like"
        )
        counts = parser.add_mutually_exclusive_group()
        counts.add_argument(
            "--counts", metavar="COLUMN", help="it holds the rows' counts, weights or probabilities"
        )
        counts.add_argument(
            "--no-counts", action="store_true", help="every column is a variable, however it looks"
        )
    if samples:
        parser.add_argument(
            "--samples", type=whole_number(2), metavar="N", help="the observations behind a sample covariance"
        )
    if "ising" in kinds:
        parser.add_argument(
            "--ising-scale",
            choices=tuple(_ISING),
            help="the matrix holds J (default), tanh J or exp(2J), with the fields on its diagonal",
        )
    add_input_options(parser, "matrix", "table")


def load_model(args: Namespace, needed: Callable[[Sequence[str]], Iterable[int]] | None = None) -> Model:
    """The model in `args.file`. Of a table, only the columns that `needed` picks by their names are read."""
    missing, scale, columns, samples = (
        getattr(args, key, None) for key in ("missing", "ising_scale", "columns", "samples")
    )
    is_table = args.input.endswith("-data")
    for option, misplaced in (
        ("--missing", missing and not is_table),
        ("--counts", getattr(args, "counts", None) is not None and not is_table),
        ("--factors", getattr(args, "factors", None) is not None and not is_table),
        ("--samples", samples and args.input != "covariance"),
        ("--ising-scale", scale and args.input != "ising"),
        ("--columns", columns is not None and args.input == "ising"),
        ("--symmetrize", getattr(args, "symmetrize", False) and is_table),
    ):
        if misplaced:
            raise InputError(f"{option} does not apply to --input {args.input}; leave it out")
    if is_table:
        return load_data(args, needed, missing or "refuse")
    kernel = load_matrix(args, args.file, expect="symmetric")
    with about(args.file):
        if args.input == "ising":
            return _ISING[scale or "coupling"](kernel)
        model = (
            GaussianModel.from_precision(kernel)
            if args.input == "precision"
            else GaussianModel(kernel, samples=samples)
        )
    if columns is None:
        return model
    chosen = find_items(columns, model.names)
    if args.input == "precision" and kernel.is_rational:
        return GaussianModel(conditional_from_precision(kernel, chosen, ()), names_of(chosen, model.names))
    return GaussianModel(model.covariance.submatrix(chosen), samples=samples)


def load_graph_on(path: str, names: Sequence[str], *, directed: bool | None = False) -> Any:
    """A graph file whose nodes are the model's variables, on their indices. Names go by 1..N too."""
    from exactpma.io.readers.graphs import graph_in

    graph = graph_in(path, {}, directed, known_nodes=names)
    nodes = names
    if not any(map(is_count, names)) and all(map(is_count, graph)):
        nodes = [str(number) for number in range(1, len(names) + 1)]
    with about(path):
        directed = graph.is_directed()
        return graph_of((arrows_of if directed else edges_of)(graph, nodes), names, directed=directed)


def save_edges(edges: Iterable[Pair], names: Sequence[str], path: str) -> None:
    import networkx as nx

    graph = nx.Graph()
    graph.add_nodes_from(names)
    graph.add_edges_from((names[i], names[j]) for i, j in edges)
    io.write_graph(graph, path)


def named_test(test: tuple[int, int, Sequence[int]] | None, names: Sequence[str]) -> dict[str, Any] | None:
    if test is None:
        return None
    i, j, given = test
    return {"pair": [names[i], names[j]], "given": [names[k] for k in given]}


def enclosed(value: Real | Fraction | None, digits: int = 30) -> tuple[str, str] | None:
    return None if value is None else enclose(value, digits).strings(digits)


def decimal_cell(value: Real | Fraction) -> str:
    """Four significant digits, for a LaTeX table."""
    from exactpma.present.latex import Raw

    bounds = enclose(value, 20)
    if not bounds.upper or bounds.upper == math.inf:
        return Raw(r"$\infty$" if bounds.upper else "$0$")
    rounded = Decimal(f"{Decimal(bounds.strings(20)[1]):.3e}")
    if -4 <= rounded.adjusted() < 4:
        return Raw(f"${rounded:f}$")
    digits, exponent = f"{rounded:e}".split("e")
    return Raw(rf"${digits} \times 10^{{{int(exponent)}}}$")
