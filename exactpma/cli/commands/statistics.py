"""The commands that run statistics: `tally`, `maximise` and `minimise`."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from fractions import Fraction
from typing import Any

from exactpma import io, present
from exactpma.claims.definition import Statistic
from exactpma.claims.loading import load
from exactpma.claims.stages import Goal, Settings
from exactpma.claims.statistics import Extreme, Tally, caveats, on_one_line, run_statistics
from exactpma.cli.commands.claims import account, add_cases, add_running, listing, with_progress
from exactpma.cli.options import add_outputs, run_options_from
from exactpma.cli.report import Report, Status
from exactpma.present import latex
from exactpma.present.verdicts import case_lines
from exactpma.runtime.errors import InputError
from exactpma.spaces.showing import part_text, plain_data


def configure_tally(parser: ArgumentParser) -> None:
    _add_statistic_options(parser)
    add_outputs(parser, output="the values and their counts", latex=True, plot="a histogram")


def run_tally(args: Namespace) -> Report:
    """The exact distribution of a function over a space, with a simplest case for each value.

    Mark the function with @statistic(over=...). It may return a number, a string or a tuple.

      exactpma tally ranks.py
      exactpma tally ranks.py:signs -o counts.csv --plot counts.png
    """
    return _run(args, "tally")


def configure_maximise(parser: ArgumentParser) -> None:
    _add_statistic_options(parser)
    add_cases(parser, "the effort of a search, where a space cannot be finished")
    add_outputs(parser, latex=True)


def run_maximise(args: Namespace) -> Report:
    """The greatest value of a function over a space, with a witness.

    Mark the function with @statistic(over=...). On a space that can be finished the value is exact, and
    the cases that attain it are counted. On any other it is the best exact value found, which is a bound.

      exactpma maximise determinants.py
    """
    return _run(args, "maximise")


configure_minimise = configure_maximise


def run_minimise(args: Namespace) -> Report:
    """The least value of a function over a space, with a witness.

    Mark the function with @statistic(over=...). On a space that can be finished the value is exact, and
    the cases that attain it are counted. On any other it is the best exact value found, which is a bound.

      exactpma minimise determinants.py
    """
    return _run(args, "minimise")


def _add_statistic_options(parser: ArgumentParser) -> None:
    parser.add_argument("statistics", nargs="+", metavar="FILE.py", help="FILE.py:NAME picks one @statistic")
    add_running(parser, "statistic")


def _run(args: Namespace, goal: Goal) -> Report:
    options, counting = run_options_from(args), goal == "tally"
    with redirect_stdout(sys.stderr):  # what a function prints is no part of the answer
        statistics = load(Statistic, args.statistics)
        if args.list:
            return listing(statistics, args.deep, "statistics")
        if counting and args.plot and len(statistics) > 1:
            raise InputError(f"--plot draws one statistic; name it, as in FILE.py:{statistics[0].name}")
        settings = Settings(args.deep, args.seed, None if counting else args.cases, args.engine, goal)
        results = run_statistics(statistics, settings, options, args.jobs, args.timeout)
    first = results[0]
    done = all(result.complete for result in results)
    return Report(
        text=lambda: with_progress(["\n\n".join(map(str, results))], done, args),
        data=lambda: {"statistics": list(map(_data, results)), "seed": str(args.seed)},
        status=Status.DONE if done else Status.UNDECIDED,
        latex=lambda: "\n\n".join(map(_latex, results)),
        save=lambda path: _save(results, path),
        plot=lambda path: present.charts.draw_histogram(first.counts, first.name, _counted(first), path),
    )


def _data(result: Tally | Extreme) -> dict[str, Any]:
    data: dict[str, Any] = {"name": result.name}
    if isinstance(result, Tally):
        data["values"] = [
            plain_data({"value": value, "count": count, "witness": result.witnesses[value]})
            for value, count in result.counts.items()
        ]
    else:
        data |= plain_data({"value": result.value, "witness": result.witness, "count": result.count})
    return data | {"exhaustive": result.exhaustive, "cases": plain_data(result.cases)} | account(result)


def _cell(value: object) -> int | Fraction | str:
    return value if isinstance(value, int | Fraction) and not isinstance(value, bool) else part_text(value)


def _save(results: Sequence[Tally], path: str) -> None:
    rows = (
        [tally.name, _cell(value), count, on_one_line(tally.witnesses[value]), tally.exhaustive]
        for tally in results
        for value, count in tally.counts.items()
    )
    io.write_table(["statistic", "value", "count", "witness", "exhaustive"], rows, path)


def _latex(result: Tally | Extreme) -> str:
    if isinstance(result, Extreme):
        headline = re.sub(r" ≈ [^,]*", "", result.headline) + caveats(result)
        witness = [] if result.value is None else case_lines(result.witness, result._labels)
        return "\n".join([rf"\par {latex.escape(f'{result.name}: {headline}.')}", *witness])
    rows = [[_cell(value), count] for value, count in result.counts.items()]
    return latex.table([result.name, _counted(result)], [*rows, ["total", result.cases]])


def _counted(result: Tally) -> str:
    return ("cases" if result.exhaustive else "cases examined") + caveats(result)
