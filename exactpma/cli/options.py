"""Options that several commands share.

`--jobs` and `--timeout` govern the process itself, and `preview` reads them before any command is imported.
So this module imports nothing heavy at its top.
"""

import math
import re
import time
from argparse import ArgumentError, ArgumentParser, ArgumentTypeError, Namespace, _ArgumentGroup
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from exactpma.runtime.errors import quoted

if TYPE_CHECKING:
    from exactpma.runtime.checkpoints import RunOptions

DESTINATIONS = ("output", "certificate", "plot", "report")


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 100 and int(text) >= least):
            raise ArgumentTypeError(f"{quoted(text)} will not do; give a whole number, {least} or more")
        return int(text)

    return parse


def duration(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < 1e9:
        raise ArgumentTypeError(f"{quoted(text)} will not do; give a number of seconds")
    return seconds


def add_timeout(parser: ArgumentParser, default: float | None = None) -> None:
    meaning = "give up, undecided, after this long" + (f" (default: {default:g})" if default else "")
    parser.add_argument("--timeout", type=duration, default=default, metavar="SECONDS", help=meaning)


class CommandParser(ArgumentParser):
    """Gives `--timeout` to each command or action that does not add it itself."""

    _has_actions = False

    def add_subparsers(self, **options: Any) -> Any:
        self._has_actions = True
        return super().add_subparsers(**options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if not self._has_actions:
            with suppress(ArgumentError):
                add_timeout(self)
        return super().parse_known_args(args, namespace)


class Arguments(Namespace):
    """A parsed command line whose `timeout` is the time still left, so that all steps share one limit."""

    def __init__(self, parsed: Namespace, start: float) -> None:
        vars(self).update(vars(parsed))
        self._end = None if parsed.timeout is None else start + parsed.timeout

    @property
    def timeout(self) -> float | None:
        return None if self._end is None else max(0.0, self._end - time.monotonic())


def preview(argv: Sequence[str]) -> Namespace:
    """These options alone. If one is malformed none is set, and the command's own parser will say why."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    add_budget(parser)
    add_timeout(parser)
    parser.add_argument("--json", action="store_true")
    for option in (*DESTINATIONS, "checkpoint"):
        parser.add_argument(f"--{option}", *["-o"] * (option == "output"))
    try:
        return parser.parse_known_args(argv)[0]
    except ArgumentError:
        return parser.parse_args([])


def add_budget(parser: ArgumentParser, *, seed: bool = False) -> None:
    """`--jobs`, and `--seed` for random work. `CommandParser` adds `--timeout`."""
    parser.add_argument("--jobs", type=whole_number(1), metavar="K", help="cores to use (default: all)")
    if seed:
        add_seed(parser)


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=whole_number(0), default=0, help="seed of the random choices (default: 0)"
    )


def add_shrink(parser: ArgumentParser) -> None:
    parser.add_argument("--shrink", metavar="E", help="use (1 - 2E) K + E I, which mends rounding errors")


def add_outputs(
    parser: ArgumentParser,
    *,
    output: str | None = None,
    graph: str | None = None,
    certificate: bool = False,
    latex: bool = False,
    plot: str | None = None,
) -> None:
    """Add `--json` and the other forms that the command's Report offers; the strings say what is written.

    `graph` stands in for `output` where `-o` writes a graph, which may take other suffixes.
    """
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print one JSON object")
    if latex:
        printed.add_argument("--latex", action="store_true", help="print LaTeX")
    if output or graph:
        parser.add_argument("-o", "--output", metavar="FILE", help=f"write {output or graph}")
        parser.set_defaults(writes_graph=bool(graph))
    if certificate:
        parser.add_argument(
            "--certificate", metavar="FILE", help="write a certificate for `exactpma recheck`"
        )
    if plot:
        parser.add_argument("--plot", metavar="FILE", help=f"draw {plot} (.png, .pdf or .svg)")


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not match or int(match[1]) >= int(match[2]):
        raise ArgumentTypeError(f"{quoted(text)} will not do; give r/m with r from 0 to m - 1, such as 0/4")
    return int(match[1]), int(match[2])


def add_run_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("long runs")
    group.add_argument("--checkpoint", metavar="FOLDER", help="save finished work here, and resume from it")
    group.add_argument("--shard", type=_shard, metavar="R/M", help="do only share R of M, counted from 0")
    group.add_argument(
        "--merge",
        nargs="+",
        action="extend",
        metavar="FOLDER",
        help="add up the checkpoints of all the shards",
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def run_options_from(args: Namespace) -> "RunOptions":
    from exactpma.runtime.checkpoints import RunOptions

    return RunOptions(args.checkpoint, args.shard, tuple(args.merge or ()), args.scheduler)


def add_family_options(parser: ArgumentParser, title: str, default: str | None = None) -> _ArgumentGroup:
    from exactpma.graphs.families import FAMILIES

    group = parser.add_argument_group(title)
    group.add_argument(
        "--family",
        choices=FAMILIES,
        default=default,
        metavar="FAMILY",
        help=", ".join(name + " (default)" * (name == default) for name in FAMILIES),
    )
    group.add_argument("--degree", metavar="C", help="the mean degree; for bounded-degree, the largest")
    group.add_argument("--girth", type=whole_number(3), metavar="G", help="bounded-degree: the least girth")
    group.add_argument("--exponent", metavar="X", help="power-law: the exponent of the degrees' tail")
    group.add_argument("--rewiring", metavar="X", help="watts-strogatz: the chance that an edge moves")
    return group


def family_parameters(args: Namespace) -> dict[str, Any]:
    names = ("degree", "girth", "exponent", "rewiring")
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}
