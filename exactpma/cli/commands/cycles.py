"""Show a signed kernel's graph, a basis of short positive cycles, and the order of minors that it needs.

With --subset: the travelings of those items, their sum π, and the minor as a sum of products of π.

  exactpma cycles kernel.csv --subset 1,2,4
"""

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from exactpma import io, present
from exactpma.cli.inputs import add_input_options, find_items, load_matrix
from exactpma.cli.options import add_budget, add_outputs
from exactpma.cli.report import Report
from exactpma.graphs.cycles import CycleBasis, positive_cycle_basis
from exactpma.graphs.signed import Cycle, SignedGraph, steps
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import braced, names_of
from exactpma.numbers.conversion import format_number
from exactpma.pma.cycle_sums import cycle_product, cycle_sum, decomposition, travelings
from exactpma.runtime.errors import InputError, LimitError, RunWarning

_SHOWN = 60
_Entry = TypeVar("_Entry")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("kernel", metavar="KERNEL", help="a file, or - for standard input")
    parser.add_argument("--subset", metavar="ITEMS", help="decompose the minor on these items, such as 1,2,4")
    parser.add_argument(
        "--cycle", metavar="ITEMS", help="write this positive cycle, given in order, in the basis"
    )
    add_input_options(parser, "matrix")
    add_budget(parser)
    add_outputs(
        parser,
        output="the graph",
        output_is_graph=True,
        latex=True,
        plot="the signed graph, with --cycle marked",
    )


def run(args: Namespace) -> Report:
    kernel = load_matrix(args, args.kernel, expect="signed")
    graph, names = SignedGraph.from_kernel(kernel), kernel.names
    cycle = None if args.cycle is None else _positive_cycle(args.cycle, graph, names)
    minor = (
        None if args.subset is None else _Minor(kernel, graph, tuple(sorted(find_items(args.subset, names))))
    )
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
        if minor:
            return minor.latex()
        rows = [(_walk(c, names), len(c), cycle_product(kernel, c)) for c in summands or basis]
        return present.latex.table(("positive cycle", "length", "product"), rows)

    def save(path: str) -> None:
        import networkx as nx

        io.write_graph(nx.relabel_nodes(graph.to_networkx(), dict(enumerate(names))), path)

    return Report(
        text,
        data,
        save=save,
        latex=table,
        plot=lambda path: present.networks.draw_signed_graph(kernel, path, cycle=cycle),
    )


class _Minor:
    """One subset's cycle sum, travelings and decomposition; a list too long to make is None."""

    def __init__(self, kernel: Kernel, graph: SignedGraph, subset: Subset) -> None:
        self._kernel, self._graph, self._subset, self._names = kernel, graph, subset, kernel.names
        self._pi, self._minor = cycle_sum(kernel, subset), kernel.minor(subset)
        self._travelings = self._if_short(travelings, "travelings")
        self._terms = self._if_short(decomposition, "terms of the minor")

    def _if_short(self, lister: Callable[[Kernel, Subset], list[_Entry]], what: str) -> list[_Entry] | None:
        try:
            return lister(self._kernel, self._subset)
        except LimitError as error:
            warnings.warn(f"the {what} are not listed: {error}", RunWarning, stacklevel=1)
            return None

    def _sign(self, cycle: Cycle) -> int | None:
        return self._graph.cycle_sign(cycle) if len(cycle) > 2 else None

    def text(self) -> Iterator[str]:
        names, label = self._names, braced(self._subset, self._names)
        kinds = {1: "  (positive)", -1: "  (negative: cancels with its reverse)", None: ""}
        yield f"π{label} = {format_number(self._pi)}"
        if self._travelings == []:
            yield "  no cycle visits exactly these items"
        yield from _some(
            self._travelings or [],
            lambda c: (
                f"{_walk(c, names)}: {format_number(cycle_product(self._kernel, c))}{kinds[self._sign(c)]}"
            ),
        )
        yield f"minor on {label} = {format_number(self._minor)}"
        yield from _some(
            self._terms or [],
            lambda term: (
                f"{'-' if term.sign < 0 else '+'} {' '.join('π' + braced(p, names) for p in term.parts)}"
                f" = {format_number(term.value)}"
            ),
        )
        yield ""

    def data(self) -> dict[str, Any]:
        names = self._names
        return {
            "subset": names_of(self._subset, names),
            "pi": self._pi,
            "minor": self._minor,
            "travelings": self._travelings
            and (
                {
                    "cycle": names_of(c, names),
                    "sign": self._sign(c),
                    "product": cycle_product(self._kernel, c),
                }
                for c in self._travelings
            ),
            "decomposition": self._terms
            and (
                {
                    "parts": [names_of(part, names) for part in term.parts],
                    "sign": term.sign,
                    "cycle_sums": term.cycle_sums,
                    "value": term.value,
                }
                for term in self._terms
            ),
        }

    def latex(self) -> str:
        from exactpma.present import latex

        def product(parts: Sequence[Subset]) -> str:
            return latex.Raw(" ".join(rf"$\pi${latex.subset(part, self._names)}" for part in parts))

        rows: list[Any] = [(product(term.parts), term.sign, term.value) for term in self._terms or ()]
        return latex.table(("partition", "sign", "term"), [*rows, ("minor", None, self._minor)])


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
    yield from (f"  {line(entry)}" for entry in entries[:_SHOWN])
    if len(entries) > _SHOWN:
        yield f"  and {len(entries) - _SHOWN:,} more; --json lists all"


def _walk(cycle: Cycle, names: Sequence[str]) -> str:
    return "(" + " ".join(names_of(cycle, names)) + ")"
