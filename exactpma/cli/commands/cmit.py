"""Learn a graph by thresholding conditional mutual information (CMI).

The edge ij stays iff the CMI of i and j exceeds the threshold given every set of at most K other variables.

    exactpma cmit marks.csv --input gaussian-data --eta 2 --threshold 0.01
    exactpma cmit marks.csv --input gaussian-data --eta 2 --alpha 0.05
    exactpma cmit marks.csv --input gaussian-data --eta 2 --path
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Container, Iterator, Sequence
from itertools import combinations
from typing import Any

from exactpma import certificates, present
from exactpma.cli.models import (
    add_model_options,
    decimal_cell,
    enclosed,
    load_graph_on,
    load_model,
    named_test,
)
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report, save_edges
from exactpma.graphical.learning.learned import LearnedGraph, Thresholds, value_text
from exactpma.graphical.learning.search import LeastTest, LeastTests
from exactpma.graphical.learning.statistics import TESTS
from exactpma.graphical.learning.thresholding import checked_threshold, cmit, search_for
from exactpma.graphical.models.variables import SHOWN, Pair, edge_text, graph_of
from exactpma.minors.table import braced, names_of
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError
from exactpma.runtime.wording import abridged

_LABELS = {"cmi": "CMI (nats)", "covariance": "|conditional covariance|", "variation": "variation distance"}


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser, samples=True)
    add = parser.add_argument
    add("--eta", type=whole_number(0), required=True, metavar="K", help="the largest conditioning set")
    cut = parser.add_mutually_exclusive_group()
    cut.add_argument(
        "--threshold", metavar="X", help="an exact number, such as 0.01 or 1/300; CMI is in nats"
    )
    cut.add_argument("--alpha", metavar="A", help="take the threshold from this test level, such as 0.05")
    add("--path", action="store_true", help="list each pair with its least CMI: the graph at every threshold")
    add(
        "--test",
        choices=TESTS,
        default="cmi",
        help="threshold the CMI (default), a Gaussian conditional covariance, or a binary variation distance",
    )
    add(
        "--truth",
        metavar="GRAPH",
        help="say which thresholds return this graph (default: that of a precision matrix or an Ising model)",
    )
    add(
        "--all",
        action="store_true",
        help="print long lists in full, as --json does; in --latex, non-edges too",
    )
    add("--draw", choices=("graph", "statistics"), help="what --plot shows (default: graph)")
    add_budget(parser)
    add_outputs(parser, graph="the graph", certificate=True, latex=True, plot="the result")


def run(args: Namespace) -> Report:
    deadline, most = Deadline(args.timeout), None if args.all else SHOWN
    if args.draw and not args.plot:
        raise InputError("--draw only says what --plot shows; add --plot FILE")
    if args.threshold is None and args.alpha is None:
        return _path_alone(args, deadline)
    threshold = None if args.threshold is None else checked_threshold(args.threshold)
    model = load_model(args)
    truth = load_graph_on(args.truth, model.names) if args.truth else None
    if truth is None and args.input in ("precision", "ising") and args.columns is None:
        truth = model.edges
    options = {"alpha": args.alpha, "test": args.test, "truth": truth, "jobs": args.jobs}
    found = cmit(model, args.eta, threshold, **options, timeout=deadline.remaining)
    least, names = found._least, found.names
    with deadline.polled():
        path = least.path() if args.path or (args.latex and args.all) else None
        edges = least(found.edges if args.json or args.latex else found.edges[:most])

    def text() -> Iterator[str]:
        yield from found._lines(most)
        if path is not None:
            yield from _path_lines(path, names, found.test, most)

    def data() -> dict[str, Any]:
        fields = _data(found) | {"weights": [enclosed(edge.value) for edge in edges]}
        return fields if path is None else fields | {"path": _path_data(path, names)}

    def table() -> str:
        if path is None:
            return _latex(edges, names, found.test)
        return _latex(path, names, found.test, set(found.edges))

    def certificate() -> dict[str, Any] | None:
        return certificates.cmit(model, found.eta, found.threshold, found.edges, found.separators, found.test)

    return Report(
        text,
        data,
        save=lambda file: save_edges(found.edges, names, file),
        certificate=certificate,
        latex=table,
        plot=lambda file: _plot(found, file, args.draw, deadline),
    )


def _path_alone(args: Namespace, deadline: Deadline) -> Report:
    if not args.path:
        raise InputError(
            "give --threshold X, or --alpha A for a test level, or --path to see every threshold"
        )
    for option in ("truth", "output", "certificate", "plot"):
        if getattr(args, option):
            raise InputError(f"--{option} needs a graph; add --threshold X or --alpha A")
    names = (model := load_model(args)).names
    least = LeastTests(lambda: search_for(model, args.eta, args.test, args.jobs))
    with deadline.polled():
        search, path = least.search, least.path()
    search.statistic.warn()
    return Report(
        lambda: _path_lines(path, names, args.test, None if args.all else SHOWN),
        lambda: {"items": names, "test": args.test, "eta": str(search.eta), "path": _path_data(path, names)},
        latex=lambda: _latex(path, names, args.test),
    )


def _path_lines(
    path: Sequence[LeastTest], names: Sequence[str], test: str, most: int | None
) -> Iterator[str]:
    def line(least: LeastTest) -> str:
        value = value_text(least.value, test)
        return f"{edge_text(least.pair, names)}: {value}, given {braced(least.given, names)}"

    yield "each pair is an edge at the thresholds below its least value:"
    yield from abridged(path, line, most)


def _path_data(path: Sequence[LeastTest], names: Sequence[str]) -> Iterator[dict[str, Any]]:
    return (
        {"pair": names_of(pair, names), "value": enclosed(x), "given": names_of(given, names)}
        for pair, x, given in path
    )


def _data(found: LearnedGraph) -> dict[str, Any]:
    names = found.names

    def interval(thresholds: Thresholds) -> dict[str, Any]:
        return {
            "exists": thresholds.exists,
            "lower": enclosed(thresholds.lower),
            "upper": enclosed(thresholds.upper),
            "non_edge": named_test(thresholds.non_edge, names),
            "edge": named_test(thresholds.edge, names),
            "example": thresholds.example,
        }

    return {
        "items": names,
        "test": found.test,
        "eta": str(found.eta),
        "threshold": found.threshold,
        "alpha": found.alpha,
        "edges": [names_of(edge, names) for edge in found.edges],
        "separators": (named_test((*pair, given), names) for pair, given in found.separators.items()),
        "margin": interval(found.margin),
        "recovered": None if found.truth is None else found.truth == found.edges,
        "recovery": None if found.recovery is None else interval(found.recovery),
    }


def _latex(
    tests: Sequence[LeastTest], names: Sequence[str], test: str, edges: Container[Pair] | None = None
) -> str:
    from exactpma.present import latex

    header = ["variable", "variable", f"least {_LABELS[test]}", "given"]
    rows: list[list[Any]] = [
        [*names_of(pair, names), decimal_cell(x), latex.subset(given, names)] for pair, x, given in tests
    ]
    if edges is None:
        return latex.table(header, rows)
    return latex.table(
        [*header, "edge"], ([*row, least.pair in edges] for row, least in zip(rows, tests, strict=True))
    )


def _plot(found: LearnedGraph, path: str, draw: str | None, deadline: Deadline) -> None:
    if draw != "statistics":
        truth = None if found.truth is None else graph_of(found.truth, found.names)
        present.networks.draw_graph(graph_of(found.edges, found.names), path, truth=truth)
        return
    pairs = list(combinations(range(len(found.names)), 2))
    with deadline.polled():
        values = dict(zip(pairs, found._least.search.estimates(pairs), strict=True))
    edge_values = [values.pop(edge) for edge in (found.edges if found.truth is None else found.truth)]
    present.charts.draw_threshold(
        edge_values, values.values(), found.threshold, path, label=_LABELS[found.test]
    )
