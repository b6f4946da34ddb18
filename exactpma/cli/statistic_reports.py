"""What `tally`, `maximise` and `minimise` share: their options, their run and their report."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from fractions import Fraction
from typing import Any

from exactpma import io
from exactpma.claims.definition import Statistic
from exactpma.claims.loading import load
from exactpma.claims.stages import Goal, Settings
from exactpma.claims.stages.planning import SEARCH_CASES
from exactpma.claims.statistics import Extreme, Tally, extreme_settings, on_one_line, run_statistics
from exactpma.cli.claim_reports import account, add_engine, listing, unfinished
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report, Status
from exactpma.cli.run_options import add_run_options, run_options_from
from exactpma.runtime.errors import InputError
from exactpma.spaces.showing import part_text, plain_data


def add_statistic_options(parser: ArgumentParser, goal: Goal) -> None:
    parser.add_argument("statistics", nargs="+", metavar="FILE.py", help="FILE.py:NAME picks one @statistic")
    parser.add_argument("--deep", action="store_true", help="use each statistic's larger space")
    parser.add_argument("--list", action="store_true", help="name the statistics, and run none")
    if goal != "tally":
        effort = f"the effort of a search, where a space cannot be finished (default: {SEARCH_CASES:,})"
        parser.add_argument("--cases", type=whole_number(1), default=SEARCH_CASES, metavar="M", help=effort)
    add_engine(parser)
    add_budget(parser, seed=True)
    if goal == "tally":
        add_outputs(parser, output="the values and their counts as CSV", latex=True, plot="a histogram")
    else:
        add_outputs(parser, latex=True)
    add_run_options(parser)


def statistics_report(args: Namespace, goal: Goal) -> Report:
    options, counting = run_options_from(args), goal == "tally"
    with redirect_stdout(sys.stderr):  # what a function prints is no part of the answer
        statistics = load(Statistic, args.statistics)
        if args.list:
            return listing(statistics, args.deep, "statistics")
        if counting and args.plot and len(statistics) > 1:
            raise InputError(f"--plot draws one statistic; name it, as in FILE.py:{statistics[0].name}")
        if counting:
            settings = Settings(args.deep, args.seed, None, args.engine, goal)
        else:
            settings = extreme_settings(goal, args.cases, args.deep, args.seed, args.engine, options)
        results = run_statistics(statistics, settings, options, args.jobs, args.timeout)
    done = all(result.complete for result in results)

    def text() -> Iterator[str]:
        if args.shard and done:
            yield f"Shard {args.shard[0]}/{args.shard[1]} is done. Add up all the shards with --merge."
        yield "\n\n".join(map(str, results))
        yield from () if done else ("", unfinished(args))

    return Report(
        text=text,
        data=lambda: {"statistics": list(map(_data, results)), "seed": str(args.seed)},
        status=Status.DONE if done else Status.UNDECIDED,
        latex=lambda: "\n\n".join(map(_latex, results)),
        save=lambda path: _save(results, path),
        plot=lambda path: _plot(results[0], path),
    )


def _data(result: Tally | Extreme) -> dict[str, Any]:
    own: dict[str, Any]
    if isinstance(result, Tally):
        rows = ((value, count, result.witnesses[value]) for value, count in result.counts.items())
        own = {
            "values": [
                dict(zip(("value", "count", "witness"), map(plain_data, row), strict=True)) for row in rows
            ]
        }
    else:
        own = plain_data({"value": result.value, "witness": result.witness, "count": result.count})
    return {
        "name": result.name,
        **own,
        "exhaustive": result.exhaustive,
        "cases": plain_data(result.cases),
    } | account(result)


def _cell(value: Any) -> int | Fraction | str:
    return value if isinstance(value, int | Fraction) and not isinstance(value, bool) else part_text(value)


def _save(results: Sequence[Tally], path: str) -> None:
    rows = (
        [tally.name, _cell(value), count, on_one_line(tally.witnesses[value]), tally.exhaustive]
        for tally in results
        for value, count in tally.counts.items()
    )
    io.write_table(["statistic", "value", "count", "witness", "exhaustive"], rows, path)


def _latex(result: Tally | Extreme) -> str:
    from exactpma.present import latex

    if isinstance(result, Extreme):
        headline = re.sub(r" ≈ [^,]*", "", result.headline) + result._caveats
        lines = [rf"\par {latex.escape(f'{result.name}: {headline}.')}"]
        return "\n".join(lines + ([] if result.value is None else latex.case(result.witness, result._labels)))
    rows = [[_cell(value), count] for value, count in result.counts.items()]
    return latex.table([result.name, _counted(result)], [*rows, ["total", result.cases]])


def _counted(result: Tally) -> str:
    return ("cases" if result.exhaustive else "cases examined") + result._caveats


def _plot(result: Tally, path: str) -> None:
    from exactpma.present.charts import draw_histogram

    draw_histogram(result.counts, result.name, _counted(result), path)
