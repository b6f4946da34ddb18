"""Find smallest local separators, exactly: eta for a whole graph, or the separator of one pair.

  exactpma separators graph.txt --gamma 4
  exactpma separators graph.txt --gamma 4 --convention ball --pair a,b
  exactpma separators --family erdos-renyi --nodes 1000 --degree 3 --gamma 4

A local separator of two non-adjacent nodes cuts the short paths between them. Without --gamma it cuts all.
"""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import networkx as nx

from exactpma import certificates, graphs, io, present
from exactpma.cli.inputs import add_input_options, find_items, reading_options
from exactpma.cli.options import add_budget, add_family_options, add_outputs, family_parameters, whole_number
from exactpma.cli.report import Report
from exactpma.graphs.separators import CONVENTIONS, describe_separator
from exactpma.present import latex
from exactpma.runtime.errors import InputError, quoted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("graph", nargs="?", metavar="GRAPH", help="an edge list, graph6 or other graph file")
    parser.add_argument("--gamma", type=whole_number(1), metavar="G", help="the length scale (default: none)")
    parser.add_argument(
        "--convention",
        choices=CONVENTIONS,
        default="shorter",
        help="short paths are shorter than G (default), at most G long, or in the ball of radius G",
    )
    parser.add_argument("--pair", metavar="I,J", help="separate only these two nodes")
    family = add_family_options(parser, "draw the graph at random instead of reading it")
    family.add_argument("--nodes", type=whole_number(1), metavar="P", help="how many nodes")
    add_input_options(parser, "graph")
    add_budget(parser, seed=True)
    add_outputs(parser, graph="the graph", certificate=True, latex=True, plot="the pair and its separator")


def run(args: Namespace) -> Report:
    graph = _graph(args)
    names = list(graph)
    eta: int | None = None
    pair: tuple[str, str] | None
    if args.pair is None:
        result = graphs.local_separation(graph, args.gamma, args.convention, timeout=args.timeout)
        eta, pair, separator, answer = result.eta, result.worst_pair, result.separator, str(result)
    else:
        chosen = find_items(args.pair, names)
        if len(chosen) != 2:
            raise InputError(f"--pair is {quoted(args.pair)}; give two nodes, as in --pair 1,3")
        pair = names[chosen[0]], names[chosen[1]]
        separator = graphs.local_separator(graph, *pair, args.gamma, args.convention, timeout=args.timeout)
        answer = f"size {len(separator)}\n{describe_separator(pair, separator, args.gamma, args.convention)}"
    girth = graphs.girth(graph)
    size = {"eta": str(eta), "worst_pair": pair} if args.pair is None else {"pair": pair}

    def text() -> Iterator[str]:
        yield answer
        cycles = "no cycle" if girth == math.inf else f"girth {girth}"
        yield f"graph: {len(graph):,} nodes, {graph.number_of_edges():,} edges, {cycles}"

    def data() -> dict[str, Any]:
        return size | {
            "separator": separator,
            "gamma": None if args.gamma is None else str(args.gamma),
            "convention": args.convention,
            "girth": None if girth == math.inf else str(girth),
            "items": names,
            "edges": iter(graph.edges),
        }

    def certificate() -> dict[str, Any] | None:
        return certificates.local_separation(graph, args.gamma, args.convention, eta, pair, separator)

    def table() -> str:
        header = [latex.Raw(r"$\gamma$"), "convention", "pair", "separator", "size"]
        sets = [latex.subset(range(len(nodes)), nodes) for nodes in (pair or (), separator)]
        return latex.table(header, [[args.gamma, args.convention, *sets, len(separator)]])

    return Report(
        text,
        data,
        save=lambda path: io.write_graph(graph, path),
        certificate=certificate,
        latex=table,
        plot=lambda path: present.networks.draw_graph(graph, path, pair=pair, separator=separator),
    )


def _graph(args: Namespace) -> nx.Graph:
    parameters = family_parameters(args)
    if args.graph is not None:
        if args.family or args.nodes or parameters:
            raise InputError("a GRAPH file leaves no use for --family and its options; give one or the other")
        return io.read_graph(args.graph, **reading_options(args))
    if not (args.family and args.nodes):
        raise InputError("no graph was given; give a GRAPH file, or --family and --nodes")
    drawn = graphs.random_graph(args.family, args.nodes, seed=args.seed, **parameters)
    return nx.relabel_nodes(drawn, lambda v: str(v + 1))
