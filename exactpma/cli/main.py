"""Dispatch to a command, hold it to its time limit, and turn every failure into the right exit status."""

import gc
import os
import sys
import time
import traceback
import warnings
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from importlib import import_module
from inspect import getdoc
from io import TextIOWrapper
from pathlib import Path

from exactpma import __version__
from exactpma.cli.options import DESTINATIONS, Arguments, CommandParser, preview
from exactpma.cli.report import Delivery, Status, check_destinations, printing, tell
from exactpma.runtime.atomic import removing_drafts
from exactpma.runtime.budget import BudgetSpent, limit_library_threads
from exactpma.runtime.errors import ExactPMAError, InputError, TracerError, naming_flags
from exactpma.runtime.progress import before_compiling, erase_bar, showing_progress

COMPILING = "note: compiling to machine code; this takes a few seconds"

COMMANDS = {
    "verify": "check the catalogue of theorems, or the claims in your file",
    "search": "hunt for a counterexample in a space too big to finish",
    "tally": "the exact distribution of a function over a space",
    "maximise": "the greatest value of a function, with a witness",
    "minimise": "the least value of a function, with a witness",
    "census": "count the matrices of a family and their distinct minors",
    "relations": "polynomial relations among the minors of a kind of matrix",
    "minors": "all principal minors of a matrix",
    "check": "is a kernel signed, dense, generic, admissible, identifiable?",
    "cycles": "a kernel's signed graph, cycle basis and cycle sums",
    "solve": "find a signed kernel with given principal minors",
    "equivalent": "do two matrices have the same principal minors?",
    "recheck": "verify a certificate with the independent checker",
    "dpp": "probabilities, samples and learning for signed DPPs",
    "ci": "test one conditional independence",
    "structure": "every conditional independence of a model",
    "implies": "do these Gaussian independences imply those?",
    "realise": "find a Gaussian model with given independences, or prove that none has them",
    "gaussoids": "count and list gaussoids, semigraphoids and oriented gaussoids",
    "cmit": "learn a graph by thresholding conditional mutual information",
    "chow-liu": "the maximum-likelihood tree",
    "walk-summable": "is a Gaussian model walk-summable?",
    "separators": "smallest local separators of a graph",
    "bounds": "lower bounds on the samples needed to learn a graph",
    "experiment": "how often CMIT recovers a graph from samples",
    "examples": "copy the manual's sample files into a new folder",
}
_SHARED_MODULES = {
    "claims": ("verify", "search"),
    "statistics": ("tally", "maximise", "minimise"),
    "implications": ("implies", "realise", "gaussoids"),
}
_RUN_USERS_CODE = {*_SHARED_MODULES["claims"], *_SHARED_MODULES["statistics"]}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status.

    Given `argv`, the command runs in the caller's process and leaves its settings alone. `--timeout` then
    holds only where the work looks at the clock, as `timeout=` does in the library.
    """
    start = time.monotonic()
    words = sys.argv[1:] if argv is None else argv
    options = preview(words)
    if argv is None:
        limit_library_threads(options.jobs)
        if options.timeout is not None:
            return _exit_status(lambda: _supervise(words, options, start), options)
        before_compiling(lambda: tell(COMPILING))
    status = _exit_status(lambda: _run(words, start), options)
    if argv is None and _RUN_USERS_CODE.isdisjoint(words[:1]):
        # Python's last collections take 50 ms once Numba is loaded. Only users' code may need them, to close
        # a file that it left open.
        gc.freeze()
    return status


def _run(argv: Sequence[str], start: float, *, supervised: bool = False) -> int:
    args = Arguments(_parse(list(argv)), start)
    check_destinations(args)
    delivery = Delivery(args)
    try:
        with showing_progress(bool(sys.stderr and sys.stderr.isatty())), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(f"note: {message}")
            report = delivery.run_command()
            delivery.answer(report)
        return report.status
    except BudgetSpent as spent:
        if supervised and getattr(args, "json", False):  # the output is a file; take back half an object
            sys.stdout.seek(0)
            sys.stdout.truncate()
        delivery.undecided(str(spent))
        return Status.UNDECIDED


def _supervise(argv: Sequence[str], options: Namespace, start: float) -> int:
    from exactpma.runtime.supervisor import supervise

    # The grace lets a command save its work and give its own account. Starting alone can take a second.
    end = start + max(options.timeout, 2) + 1.2 + min(options.timeout / 50, 30)
    folders = [Path(path).resolve().parent for name in DESTINATIONS if (path := getattr(options, name))]
    folders += [Path(options.checkpoint)] if options.checkpoint else []
    delivery = Delivery(options)
    with removing_drafts(folders), printing():
        arguments = [str(os.getpid()), repr(start), *argv]
        status = supervise(_supervised, arguments, end, whole=options.json)
    if status is None:
        erase_bar()
        again = ". Run the same command again to go on." if options.checkpoint else ""
        delivery.undecided(f"the time budget ran out{again}")
        return Status.UNDECIDED
    if status < 0:
        tell("exactpma: the command crashed or was killed, perhaps for lack of memory; nothing was decided")
        return Status.INTERNAL_ERROR
    return status


def _supervised(supervisor: str, start: str, *argv: str) -> None:
    from exactpma.runtime.supervisor import follow_supervisor, leave

    follow_supervisor(int(supervisor))
    before_compiling(lambda: tell(COMPILING))
    try:
        status = _exit_status(lambda: _run(argv, float(start), supervised=True), preview(argv))
    except SystemExit as stop:  # --help, or bad usage
        status = stop.code if isinstance(stop.code, int) else Status.BAD_INPUT
    leave(status)


def _exit_status(work: Callable[[], int], options: Namespace) -> int:
    try:
        if sys.stdout is None:
            raise InputError("standard output is closed; send it to a file, or to /dev/null")
        if isinstance(sys.stdout, TextIOWrapper):  # as in our files; the locale's encoding may have no λ
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            with naming_flags():
                return work()
        finally:
            with printing():
                pass
    except TracerError as error:
        tell(str(error))
        return Status.INTERNAL_ERROR
    except ExactPMAError as error:
        tell(f"exactpma: {error}")
        return Status.BAD_INPUT
    except KeyboardInterrupt:
        resume = ". The same command resumes from the checkpoint" if options.checkpoint else ""
        tell(f"exactpma: interrupted; nothing was decided{resume}")
        return Status.INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        return Status.PIPE_CLOSED
    except MemoryError:
        tell("exactpma: out of memory; ask for a smaller job")
        return Status.BAD_INPUT
    except Exception:
        tell(traceback.format_exc().rstrip())
        tell("exactpma: internal error, not a mathematical answer; please report it with the input")
        return Status.INTERNAL_ERROR


def _parse(argv: list[str]) -> Namespace:
    parser = CommandParser(
        prog="exactpma",
        description="Exact checks for principal minors, signed DPPs and graphical models.",
        epilog="exit status: 0 done or yes, 1 a definite no, 2 bad input, 3 undecided, 70 internal error",
    )
    parser.add_argument("--version", action="version", version=f"exactpma {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        # Abbreviated flags would break as soon as a later release adds a similar one.
        command = commands.add_parser(
            name, help=summary, allow_abbrev=False, formatter_class=RawDescriptionHelpFormatter
        )
        if argv[:1] == [name]:  # only the chosen command is imported
            _load_command(name, command)
    return parser.parse_args(argv or ["--help"])


def _load_command(name: str, parser: ArgumentParser) -> None:
    shared = next((module for module, names in _SHARED_MODULES.items() if name in names), None)
    module = import_module(f"exactpma.cli.commands.{shared or name.replace('-', '_')}")
    suffix = f"_{name}" if shared else ""
    run = getattr(module, f"run{suffix}")
    parser.description = getdoc(run) if shared else module.__doc__
    parser.set_defaults(run=run)
    getattr(module, f"configure{suffix}")(parser)
