"""The actions about a whole distribution: masses, size, covariance and distance."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import combinations

from exactpma import dpp
from exactpma.cli.commands.dpp import common
from exactpma.cli.options import add_budget, add_outputs, braced, named
from exactpma.cli.report import Report
from exactpma.numbers.conversion import sign
from exactpma.runtime.errors import InputError


def configure_masses(parser: ArgumentParser) -> None:
    common.add_kernel(parser)
    add_outputs(parser, output="the table", latex=True)


configure_size = configure_masses


def masses(args: Namespace) -> Report:
    """The probability of each of the 2^N baskets.

    exactpma dpp masses kernel.csv
    """
    kernel, keys = common.load_noting_doubt(args, args.kernel)
    law = dpp.point_masses(kernel, timeout=args.timeout).items()
    return common.table_report(
        ["basket", "probability"],
        lambda: ((braced(subset, kernel.names), mass) for subset, mass in law),
        lambda: (
            {"masses": ({"subset": named(J, kernel.names), "probability": mass} for J, mass in law)} | keys
        ),
    )


def size(args: Namespace) -> Report:
    """The law of the number of items in the basket.

    exactpma dpp size kernel.csv
    """
    kernel, keys = common.load_model_noting_doubt(args, args.kernel)
    law = dpp.size_law(kernel)
    rows = [(str(count), chance) for count, chance in enumerate(law)]
    return common.table_report(["size", "probability"], lambda: rows, lambda: {"size_law": law} | keys)


def configure_covariance(parser: ArgumentParser) -> None:
    common.add_kernel(parser)
    add_outputs(parser, output="the table", latex=True, plot="the signed graph")


def covariance(args: Namespace) -> Report:
    """Which pairs of items attract and which repel, strongest first. Independent pairs are left out.

    exactpma dpp covariance kernel.csv
    """
    kernel, keys = common.load_noting_doubt(args, args.kernel)
    matrix = dpp.covariances(kernel)
    tied = sorted(filter(matrix.__getitem__, combinations(range(kernel.n), 2)), key=lambda p: -abs(matrix[p]))
    rows = [(*named(p, kernel.names), "attract" if sign(matrix[p]) > 0 else "repel", matrix[p]) for p in tied]
    pairs = ({"pair": [a, b], "relation": relation, "covariance": value} for a, b, relation, value in rows)
    report = common.table_report(
        ["item", "other", "relation", "covariance"], lambda: rows, lambda: {"pairs": pairs} | keys
    )
    return replace(report, plot=common.kernel_report(args, kernel, "").plot)


def configure_distance(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a kernel")
    parser.add_argument("second", metavar="B", help="a kernel on the same items")
    common.add_reading(parser)
    add_budget(parser)
    add_outputs(parser)


def distance(args: Namespace) -> Report:
    """The total variation distance between two small DPPs.

    exactpma dpp distance kernel.csv learnt.csv
    """
    if args.first == args.second == "-":
        raise InputError("standard input holds only one kernel; give the other as a file")
    (first, a), (second, b) = (common.load_noting_doubt(args, path) for path in (args.first, args.second))
    value = dpp.total_variation(first, second, timeout=args.timeout)
    return Report(
        lambda: [f"total variation = {common.stated(value)}"],
        lambda: {
            "total_variation": value,
            "items": first.names,
            "admissible": [a["admissible"], b["admissible"]],
        },
    )
