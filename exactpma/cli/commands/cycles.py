"""Show a signed kernel's graph, a basis of short positive cycles, and the order of minors that it needs.

With --subset: the travelings of those items, their sum π, and the minor as a sum of products of π.

  exactpma cycles kernel.csv --subset 1,2,4
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from exactpma import present
from exactpma.cli.inputs import add_input_options, find_items, load_matrix
from exactpma.cli.options import add_budget, add_outputs
from exactpma.cli.report import Report, save_edges
from exactpma.graphs.cycles import CycleBasis, positive_cycle_basis
from exactpma.graphs.signed import Cycle, SignedGraph, steps
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import braced, names_of
from exactpma.numbers.conversion import format_number
from exactpma.pma.cycle_sums import Term, cycle_product, cycle_sum, decomposition, travelings
from exactpma.present import latex
from exactpma.runtime.errors import InputError, LimitError, RunWarning, warn
from exactpma.runtime.wording import abridged

_SHOWN = 60
_REMARKS = {1: "  (positive)", -1: "  (negative: cancels with its reverse)", None: ""}
_Entry = TypeVar("_Entry")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("kernel", metavar="KERNEL", help="a file, or - for standard input")
    parser.add_argument("--subset", metavar="ITEMS", help="decompose the minor on these items, such as 1,2,4")
    parser.add_argument(
        "--cycle", metavar="ITEMS", help="write this positive cycle, given in order, in the basis"
    )
    add_input_options(parser, "matrix")
    add_budget(parser)
    add_outputs(parser, graph="the graph", latex=True, plot="the signed graph, with --cycle marked")


def run(args: Namespace) -> Report:
    kernel = load_matrix(args, args.kernel, expect="signed")
    graph, names = SignedGraph.from_kernel(kernel), kernel.names
    cycle = None if args.cycle is None else _positive_cycle(args.cycle, graph, names)
    minor = None if args.subset is None else _minor_report(kernel, graph, find_items(args.subset, names))
    basis = positive_cycle_basis(graph, timeout=args.timeout)
    summands = basis.express(cycle) if cycle else ()

    def text() -> Iterator[str]:
        if minor:
            yield from minor.text()
        if cycle:
            total = " + ".join(_walk(c, names) for c in summands)
            yield f"{_walk(cycle, names)} = {total}, as sets of edges\n"
        yield from _graph_text(basis, kernel)

    def data() -> dict[str, Any]:
        found = {
            "items": names,
            "edges": [names_of(edge, names) for edge in graph.signs],
            "signs": list(graph.signs.values()),
            "basis": [names_of(c, names) for c in basis],
            "order_needed": basis.order_needed,
            "shortest": basis.shortest,
            "cycle_sparsity": None if graph.negative else max(2, basis.order_needed),
        }
        if cycle:
            found |= {"cycle": names_of(cycle, names), "in_basis": [names_of(c, names) for c in summands]}
        return found | (minor.data() if minor else {})

    def table() -> str:
        rows = [(_walk(c, names), len(c), cycle_product(kernel, c)) for c in summands or basis]
        return latex.table(("positive cycle", "length", "product"), rows)

    return Report(
        text,
        data,
        save=lambda path: save_edges(graph.signs, names, path),
        latex=minor.latex if minor else table,
        plot=lambda path: present.networks.draw_signed_graph(kernel, path, cycle=cycle),
    )


def _minor_report(kernel: Kernel, graph: SignedGraph, items: Sequence[int]) -> Report:
    """One subset's cycle sum, travelings and decomposition. A list too long to make is None."""
    subset, names = tuple(sorted(items)), kernel.names
    pi, minor = cycle_sum(kernel, subset), kernel.minor(subset)
    cycles = _if_short(lambda: travelings(kernel, subset), "travelings")
    terms = _if_short(lambda: decomposition(kernel, subset), "terms of the minor")

    def sign(cycle: Cycle) -> int | None:
        return graph.cycle_sign(cycle) if len(cycle) > 2 else None

    def cycle_line(cycle: Cycle) -> str:
        return f"{_walk(cycle, names)}: {format_number(cycle_product(kernel, cycle))}{_REMARKS[sign(cycle)]}"

    def term_line(term: Term) -> str:
        factors = " ".join("π" + braced(part, names) for part in term.parts)
        return f"{'-' if term.sign < 0 else '+'} {factors} = {format_number(term.value)}"

    def text() -> Iterator[str]:
        yield f"π{braced(subset, names)} = {format_number(pi)}"
        if cycles == []:
            yield "  no cycle visits exactly these items"
        yield from _some(cycles or [], cycle_line)
        yield f"minor on {braced(subset, names)} = {format_number(minor)}"
        yield from _some(terms or [], term_line)
        yield ""

    def cycle_data(cycle: Cycle) -> dict[str, Any]:
        return {"cycle": names_of(cycle, names), "sign": sign(cycle), "product": cycle_product(kernel, cycle)}

    def term_data(term: Term) -> dict[str, Any]:
        parts = [names_of(part, names) for part in term.parts]
        return {"parts": parts, "sign": term.sign, "cycle_sums": term.cycle_sums, "value": term.value}

    def data() -> dict[str, Any]:
        return {
            "subset": names_of(subset, names),
            "pi": pi,
            "minor": minor,
            "travelings": cycles and map(cycle_data, cycles),
            "decomposition": terms and map(term_data, terms),
        }

    def term_row(term: Term) -> tuple[object, ...]:
        factors = " ".join(rf"$\pi${latex.subset(part, names)}" for part in term.parts)
        return latex.Raw(factors), term.sign, term.value

    rows = chain(map(term_row, terms or ()), [("minor", None, minor)])
    return Report(text, data, latex=lambda: latex.table(("partition", "sign", "term"), rows))


def _if_short(listing: Callable[[], list[_Entry]], what: str) -> list[_Entry] | None:
    try:
        return listing()
    except LimitError as error:
        warn(f"the {what} are not listed: {error}", RunWarning)
        return None


def _positive_cycle(text: str, graph: SignedGraph, names: Sequence[str]) -> Cycle:
    cycle = find_items(text, names)
    if len(cycle) < 3:
        raise InputError(f"--cycle has {len(cycle)} items; give 3 or more, in the order of the cycle")
    for i, j in steps(cycle):
        if not graph.sign(i, j):
            raise InputError(
                f"--cycle: no edge joins {names[i]} and {names[j]}; give the items in cycle order"
            )
    if graph.cycle_sign(cycle) < 0:
        raise InputError(
            f"--cycle {_walk(cycle, names)} is negative, so no minor sees it; give a positive cycle"
        )
    return cycle


def _graph_text(basis: CycleBasis, kernel: Kernel) -> Iterator[str]:
    graph, names = basis.graph, kernel.names
    yield f"order needed: {basis.order_needed}" + ("" if basis.shortest else " (a shorter basis may exist)")
    if not graph.negative:
        yield f"cycle sparsity: {max(2, basis.order_needed)}"
    yield f"positive cycles in the basis: {len(basis):,}"
    yield from _some(basis.cycles, lambda cycle: _walk(cycle, names))
    yield f"edges: {len(graph.edges):,}, of which {graph.negative.bit_count():,} negative"
    yield from _some(list(graph.signs), lambda e: f"{'+' if graph.signs[e] > 0 else '-'} {braced(e, names)}")


def _some(entries: Sequence[_Entry], line: Callable[[_Entry], str]) -> Iterator[str]:
    return abridged(entries, line, _SHOWN, "; --json lists all")


def _walk(cycle: Cycle, names: Sequence[str]) -> str:
    return "(" + " ".join(names_of(cycle, names)) + ")"
