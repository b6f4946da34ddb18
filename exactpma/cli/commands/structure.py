"""List every independence of two variables given a set of others; check faithfulness and the gaussoid axioms.

exactpma structure covariance.csv --input covariance
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from exactpma import certificates, present
from exactpma.cli.models import add_model_options, load_graph_on, load_model, named_test
from exactpma.cli.options import add_budget, add_outputs
from exactpma.cli.report import Report
from exactpma.graphical.independence import Structure, structure
from exactpma.graphical.models.variables import SHOWN, Statement
from exactpma.minors.table import names_of
from exactpma.runtime.errors import InputError


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--graph", metavar="GRAPH", help="compare with this graph or DAG (default: the model's own)"
    )
    parser.add_argument("--directed", action=BooleanOptionalAction, help="each pair in GRAPH is an arrow")
    parser.add_argument("--all", action="store_true", help="print long lists in full, as --json does")
    add_budget(parser)
    add_outputs(parser, certificate=True, latex=True, plot="the graph")


def run(args: Namespace) -> Report:
    if args.directed is not None and not args.graph:
        raise InputError("--directed only says how to read --graph; add that, or leave it out")
    model = load_model(args)
    graph = load_graph_on(args.graph, model.names, directed=args.directed) if args.graph else None
    found = structure(model, graph, jobs=args.jobs, timeout=args.timeout)

    return Report(
        lambda: found._lines(None if args.all else SHOWN),
        lambda: _data(found),
        certificate=lambda: certificates.structure(model, found.cinet),
        latex=lambda: _latex(found),
        plot=None if found.edges is None else lambda path: present.networks.draw_graph(found.graph, path),
    )


def _data(found: Structure) -> dict[str, Any]:
    def listing(statements: Sequence[Statement]) -> Iterator[object]:
        return (named_test(statement, found.names) for statement in statements)

    broken = found.gaussoid_violation
    return {
        "items": found.names,
        "statements": listing(found.statements),
        "cinet": found.cinet,
        "faithful": found.faithful,
        "edges": None if found.edges is None else [names_of(edge, found.names) for edge in found.edges],
        "directed": found.directed,
        "unfaithful": listing(found.unfaithful),
        "non_markov": listing(found.non_markov),
        "undefined": listing(found.undefined),
        "gaussoid": found.is_gaussoid,
        "gaussoid_violation": broken
        and {
            "axiom": broken.axiom,
            "premises": listing(broken.premises),
            "conclusions": listing(broken.conclusions),
        },
    }


def _latex(found: Structure) -> str:
    names, unfaithful = found.names, set(found.unfaithful)

    def separated(statement: Statement) -> bool | None:
        return None if found.edges is None else statement not in unfaithful

    rows = (
        [names[i], names[j], present.latex.subset(given, names), separated((i, j, given))]
        for i, j, given in found.statements
    )
    return present.latex.table(
        ["variable", "independent of", "given", "d-" * found.directed + "separated"], rows
    )
