"""Options that several commands share."""

from argparse import ArgumentParser

from exactpma.cli.arguments import add_jobs, add_timeout, whole_number as whole_number
from exactpma.minors.table import braced as braced


def add_budget(parser: ArgumentParser, *, seed: bool = False) -> None:
    add_jobs(parser)
    add_timeout(parser)
    if seed:
        parser.add_argument(
            "--seed", type=whole_number(0), default=0, help="seed of the random choices (default: 0)"
        )


def add_shrink(parser: ArgumentParser) -> None:
    parser.add_argument("--shrink", metavar="E", help="use (1 - 2E) K + E I, which mends rounding errors")


def add_outputs(
    parser: ArgumentParser,
    *,
    output: str | None = None,
    output_is_graph: bool = False,
    certificate: bool = False,
    latex: bool = False,
    plot: str | None = None,
) -> None:
    """Add `--json` and the other forms that the command's Report offers; the strings say what is written."""
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print one JSON object")
    if latex:
        printed.add_argument("--latex", action="store_true", help="print LaTeX")
    if output:
        parser.add_argument("-o", "--output", metavar="FILE", help=f"write {output}")
        parser.set_defaults(writes_graph=output_is_graph)
    if certificate:
        parser.add_argument(
            "--certificate", metavar="FILE", help="write a certificate for `exactpma recheck`"
        )
    if plot:
        parser.add_argument("--plot", metavar="FILE", help=f"draw {plot} (.png, .pdf or .svg)")
