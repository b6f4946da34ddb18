"""Find the spanning tree of greatest mutual information, which has the greatest likelihood.

Ties are reported.

    exactpma chow-liu coronary.csv --input discrete-data
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from exactpma import certificates, present
from exactpma.cli.models import add_model_options, decimal_cell, enclosed, load_model
from exactpma.cli.options import add_budget, add_outputs
from exactpma.cli.report import Report, save_edges
from exactpma.graphical.learning.trees import chow_liu
from exactpma.minors.table import names_of


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    add_budget(parser)
    add_outputs(parser, graph="the tree", certificate=True, latex=True, plot="the tree")


def run(args: Namespace) -> Report:
    model = load_model(args)
    tree = chow_liu(model, timeout=args.timeout)
    names = tree.names

    def data() -> dict[str, Any]:
        return {
            "items": names,
            "edges": [names_of(edge, names) for edge in tree.edges],
            "unique": tree.unique,
            "information": [enclosed(nats) for nats in tree.information],
            "ties": (
                {"edge": names_of(edge, names), "other": names_of(other, names)} for edge, other in tree.ties
            ),
        }

    def table() -> str:
        weighted = zip(tree.edges, tree.information, strict=True)
        rows = ([*names_of(edge, names), decimal_cell(nats)] for edge, nats in weighted)
        return present.latex.table(["variable", "variable", "mutual information (nats)"], rows)

    return Report(
        lambda: [str(tree)],
        data,
        save=lambda path: save_edges(tree.edges, names, path),
        certificate=lambda: certificates.chow_liu(model, tree.edges, tree.unique),
        latex=table,
        plot=lambda path: present.networks.draw_graph(tree.graph, path),
    )
