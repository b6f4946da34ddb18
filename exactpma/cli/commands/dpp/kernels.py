"""The actions that make a kernel: convert, random, block and repair."""

from argparse import ArgumentParser, Namespace
from typing import Any

from exactpma import dpp, io
from exactpma.cli.commands.dpp import common
from exactpma.cli.inputs import add_input_options, load_matrix, reading_options
from exactpma.cli.options import add_budget, add_seed, whole_number
from exactpma.cli.report import Report
from exactpma.dpp.admissibility import decide_admissible
from exactpma.pma.finding import Finding
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import StatisticalWarning, warn


def configure_convert(parser: ArgumentParser) -> None:
    parser.add_argument("matrix", metavar="MATRIX", help="a file, or - for standard input")
    parser.add_argument("--to", required=True, type=str.upper, choices=("K", "L"), help="the form wanted")
    add_input_options(parser, "matrix")
    common.add_kernel_outputs(parser)


def convert(args: Namespace) -> Report:
    """Turn the marginal kernel K into the L-ensemble L = K (I - K)⁻¹, or back.

    exactpma dpp convert kernel.csv --to L
    """
    matrix = load_matrix(args, args.matrix)
    if args.to == "L":
        return common.kernel_report(args, dpp.to_ensemble(matrix), "the ensemble L = K (I - K)^-1", form="L")
    return common.kernel_report(args, dpp.from_ensemble(matrix), "the kernel K = L (I + L)^-1", form="K")


def configure_random(parser: ArgumentParser) -> None:
    pattern = parser.add_mutually_exclusive_group(required=True)
    pattern.add_argument("--n", type=whole_number(1), help="a dense kernel on this many items")
    pattern.add_argument("--graph", metavar="FILE", help="a kernel whose edges are this graph's")
    add = parser.add_argument
    add("--attracting", default="1/2", metavar="P", help="the chance that a pair attracts (default: 1/2)")
    add("--diagonal", nargs=2, default=("0.35", "0.65"), metavar=("LOW", "HIGH"), help="(default: 0.35 0.65)")
    add("--strength", default="0.95", metavar="S", help="of the ties, from 0 to 1 (default: 0.95)")
    add_seed(parser)
    add_input_options(parser, "graph")
    common.add_kernel_outputs(parser)


def random(args: Namespace) -> Report:
    """A random signed kernel that is proved admissible, dense or on a graph.

    exactpma dpp random --n 8 --seed 1 -o kernel.csv
    """
    options = {key: getattr(args, key) for key in ("seed", "attracting", "diagonal", "strength")}
    graph = args.graph and io.read_graph(args.graph, **reading_options(args))
    kernel = dpp.random_kernel(args.n, graph=graph, **options)
    return common.kernel_report(
        args, kernel, f"an admissible signed kernel on {kernel.n} items", admissible=True
    )


def configure_block(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--sizes", required=True, type=_sizes, metavar="3,2", help="the number of items in each group")
    add("--diagonal", required=True, metavar="P", help="each item's chance: one number, or a list of them")
    add("--within", required=True, metavar="X", help="the entry for two items of one group, which attract")
    add("--between", required=True, metavar="X", help="the entry for items of different groups, which repel")
    add_budget(parser)
    common.add_kernel_outputs(parser, certificate=True)


def _sizes(text: str) -> list[int]:
    return [whole_number(1)(part.strip()) for part in text.split(",")]


def block(args: Namespace) -> Report:
    """A signed block kernel: items attract within a group and repel between groups.

    exactpma dpp block --sizes 3,2 --diagonal 1/2 --within 1/5 --between 1/20
    """
    diagonal = args.diagonal.split(",") if "," in args.diagonal else args.diagonal
    kernel = dpp.block_kernel(args.sizes, diagonal, args.within, args.between)
    finding = decide_admissible(kernel, jobs=args.jobs, deadline=Deadline(args.timeout))
    if not finding.holds:
        state = "is not" if finding.holds is False else "may not be"
        warn(f"this kernel {state} admissible ({finding.reason}); weaken the ties", StatisticalWarning)
    remark = f"a signed block kernel on {kernel.n} items"
    return common.kernel_report(args, kernel, remark, finding, **common.admissibility(kernel, finding))


def configure_repair(parser: ArgumentParser) -> None:
    common.add_kernel(parser)
    common.add_kernel_outputs(parser, certificate=True)


def repair(args: Namespace) -> Report:
    """An admissible kernel near the given one, and how far it is.

    exactpma dpp repair kernel.csv -o admissible.csv
    """
    kernel = common.as_marginal(common.load_model(args, args.kernel)[0])
    moved = dpp.repair(kernel, jobs=args.jobs, timeout=args.timeout)
    keys = {"admissible": True, "moved": movement(moved)}
    return common.kernel_report(args, moved.kernel, str(moved), Finding(True, ""), **keys)


def movement(moved: "dpp.Repair") -> dict[str, Any]:
    return {"largest_change": moved.largest_change, "squared_distance": moved.squared_distance}
