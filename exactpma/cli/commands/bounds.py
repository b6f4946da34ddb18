"""Fano's lower bounds on the samples that any method needs to learn a random graph G(p, c/p).

  exactpma bounds --nodes 1000 --degree 10                 (binary variables)
  exactpma bounds --nodes 1000 --degree 10 --alphabet 4
  exactpma bounds --nodes 1000 --degree 10 --alpha 0.9     (Gaussian, walk-summable)

The slides' form counts c log p for the graph's entropy; the journal form counts (p - 1) H(c/p).
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from exactpma import present
from exactpma.cli.options import add_outputs, whole_number
from exactpma.cli.report import Report
from exactpma.graphical.regimes.bounds import sample_bounds


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nodes", type=whole_number(2), required=True, metavar="P", help="how many variables"
    )
    parser.add_argument("--degree", required=True, metavar="C", help="c, the mean degree")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--alphabet", type=whole_number(2), metavar="K", help="values a variable (default: 2)")
    kind.add_argument("--alpha", metavar="A", help="Gaussian instead, walk-summable with this alpha")
    parser.add_argument("--j-min", metavar="J", help="the weakest coupling: also give the order CMIT needs")
    add_outputs(parser, latex=True)


def run(args: Namespace) -> Report:
    bounds = sample_bounds(
        args.nodes, args.degree, alphabet=args.alphabet, alpha=args.alpha, j_min=args.j_min
    )

    def data() -> dict[str, Any]:
        return {
            "slides": bounds.slides.strings(),
            "journal": bounds.journal.strings(),
            "larger": bounds.larger,
            "cmit_order": bounds.cmit_order and bounds.cmit_order.strings(),
            "nodes": str(bounds.p),
            "degree": bounds.degree,
            "alphabet": bounds.alphabet and str(bounds.alphabet),
            "alpha": bounds.alpha,
        }

    def table() -> str:
        rows = [["slides", *bounds.slides.strings(6)], ["journal", *bounds.journal.strings(6)]]
        return present.latex.table(["form of the bound", "from", "to"], rows)

    return Report(lambda: [str(bounds)], data, latex=table)
