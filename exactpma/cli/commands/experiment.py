"""Simulate how often CMIT recovers a graph, against the samples n, the nodes p and the coupling Jmin.

  exactpma experiment --plot recovery.png
  exactpma experiment --model ising --nodes 20,40 --j-min 0.2 --samples 500,2000 --family tree --eta 1

Each trial draws a graph, a model with couplings ±Jmin on it, and samples. The counts are estimates from
random draws, not proofs. For Erdős-Rényi graphs, Fano's lower bound on n stands beside them.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from exactpma import io, present
from exactpma.cli.options import add_budget, add_family_options, add_outputs, family_parameters, whole_number
from exactpma.cli.report import Report
from exactpma.graphical.learning import experiment
from exactpma.graphical.learning.experiment import Recovery
from exactpma.graphs.families import FAMILIES
from exactpma.numbers.rationals import format_rational
from exactpma.numbers.reals import approximately
from exactpma.runtime.wording import aligned

_TITLES = {"gaussian": "Gaussian", "ising": "Ising"}


def configure(parser: ArgumentParser) -> None:
    def add_list(flag: str, item: Callable[[str], object], default: Sequence[object], what: str) -> None:
        parser.add_argument(
            flag,
            type=lambda text: [item(part.strip()) for part in text.split(",")],
            default=default,
            metavar="A,B",
            help=f"{what} (default: {','.join(map(str, default))})",
        )

    add_list("--model", str, experiment.KINDS, "the kinds of model")
    add_list("--nodes", whole_number(2), experiment.NODES, "the values of p")
    add_list("--j-min", str, experiment.J_MIN, "the sizes of the couplings")
    add_list("--samples", whole_number(2), experiment.SAMPLES, "the values of n")
    parser.add_argument(
        "--trials",
        type=whole_number(1),
        default=experiment.TRIALS,
        metavar="K",
        help="models a setting (default: %(default)s)",
    )
    parser.add_argument(
        "--eta", type=whole_number(0), default=2, metavar="K", help="largest conditioning set (default: 2)"
    )
    parser.add_argument("--threshold", metavar="X", help="CMIT's threshold in nats (default: Jmin² / 8)")
    parser.add_argument(
        "--sweeps", type=whole_number(1), metavar="K", help="allow Gibbs chains of K sweeps on dense graphs"
    )
    add_family_options(parser, "the random graphs", default="erdos-renyi")
    add_budget(parser, seed=True)
    add_outputs(parser, output="the counts as a table", latex=True, plot="the recovery curves")


def run(args: Namespace) -> Report:
    parameters = FAMILIES[args.family][1] | family_parameters(args)
    rows = experiment.recovery_experiment(
        kinds=args.model,
        p=args.nodes,
        j_min=args.j_min,
        n=args.samples,
        trials=args.trials,
        eta=args.eta,
        threshold=args.threshold,
        family=args.family,
        sweeps=args.sweeps,
        seed=args.seed,
        jobs=args.jobs,
        timeout=args.timeout,
        **parameters,
    )
    curves = [list(curve) for _, curve in groupby(rows, lambda row: (row.kind, row.p, row.j_min))]
    records = list(map(_record, rows))

    def text() -> Iterator[str]:
        yield f"simulation, not proof: trials out of {args.trials} in which CMIT recovered the whole graph"
        yield "(in brackets: with the best threshold for each sample, which takes knowing the graph)"
        yield ""
        yield from aligned(_table(curves))
        yield ""
        graphs = ", ".join(
            [f"{args.family} graphs", *(f"{name} {value}" for name, value in parameters.items())]
        )
        yield f"{graphs}; eta {args.eta}; threshold {args.threshold or 'Jmin² / 8'}; seed {args.seed}"
        if rows[0].lower_bound:
            yield "bound: the samples that any method needs as p grows (Fano, journal form)"
        if redrawn := sum(curve[0].redrawn for curve in curves):
            yield f"Gaussian models drawn again because they were not walk-summable: {redrawn}"

    def data() -> dict[str, Any]:
        return {
            "simulation": True,
            "family": args.family,
            "parameters": {name: str(value) for name, value in parameters.items()},
            "eta": str(args.eta),
            "seed": str(args.seed),
            "rows": [
                record | {"lower_bound": row.lower_bound and row.lower_bound.strings()}
                for record, row in zip(records, rows, strict=True)
            ],
        }

    def save(path: str) -> None:
        cells = [[*record.values(), _bound(row)] for record, row in zip(records, rows, strict=True)]
        io.write_table([*records[0], "lower_bound"], cells, path)

    def table() -> str:
        header, *body = _table(curves)
        legend = (
            f"Simulation: trials out of {args.trials} in which CMIT recovered the whole graph. "
            "In brackets: with the best threshold for each sample."
        )
        return f"{present.latex.table(header, body)}\n\n\\smallskip\n{legend}"

    return Report(text, data, save=save, latex=table, plot=lambda path: _plot(curves, path))


def _record(row: Recovery) -> dict[str, str]:
    numbers = ("p", "j_min", "n", "threshold", "trials", "recovered", "recoverable", "wrong_edges", "redrawn")
    return {"model": row.kind} | {name: format_rational(getattr(row, name)) for name in numbers}


def _bound(row: Recovery) -> str:
    return row.lower_bound.strings(3)[0] if row.lower_bound else ""


def _table(curves: list[list[Recovery]]) -> list[list[str]]:
    lines = [["model", "p", "Jmin", "bound", *(f"n={row.n}" for row in curves[0])]]
    for curve in curves:
        first = curve[0]
        counts = [f"{row.recovered} ({row.recoverable})" for row in curve]
        lines.append([first.kind, str(first.p), approximately(first.j_min), _bound(first) or "-", *counts])
    return lines


def _plot(curves: list[list[Recovery]], path: str) -> None:
    panels = []
    for (kind, p), group in groupby(curves, lambda curve: (curve[0].kind, curve[0].p)):
        shown = list(group)
        series = {
            f"Jmin = {approximately(curve[0].j_min)}": (
                [row.n for row in curve],
                [row.recovered / row.trials for row in curve],
            )
            for curve in shown
        }
        bounds = [float(curve[0].lower_bound) for curve in shown if curve[0].lower_bound]
        marks = {"Fano lower bound": max(bounds)} if any(bounds) else {}
        title = f"{_TITLES[kind]}, p = {p} (simulation, {shown[0][0].trials} trials)"
        panels.append(present.charts.Panel(title, "samples n", "share of graphs recovered", series, marks))
    present.charts.draw_curves(panels, path)
