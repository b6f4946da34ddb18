"""Every principal minor of a square matrix, exactly.

exactpma minors kernel.csv
exactpma minors kernel.csv --max-order 3 -o minors.json
exactpma minors kernel.csv --first nonpositive      (keeps no table; stops at the first witness)
exactpma minors kernel.csv --field 9                (entries in GF(9), written as galois writes them)
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from exactpma import present
from exactpma.cli.inputs import add_input_options, load_matrix
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report
from exactpma.io import write_minors
from exactpma.io.writers import field_member, json_minors
from exactpma.linalg.kernel import Kernel
from exactpma.minors.engine import count_signs, first_with_sign, has_sign, principal_minors
from exactpma.minors.listing import minors_text
from exactpma.minors.table import Minors, braced, names_of, paced
from exactpma.numbers.conversion import format_number, to_entry
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError

_SIGNS = {"negative": {-1}, "zero": {0}, "nonpositive": {-1, 0}}
_MAX_LATEX_ROWS = 4096


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("matrix", metavar="MATRIX", help="a file, or - for standard input")
    parser.add_argument(
        "--max-order", type=whole_number(1), metavar="K", help="only minors of at most K rows"
    )
    summary = parser.add_mutually_exclusive_group()
    summary.add_argument("--first", choices=_SIGNS, help="report only the first minor of this kind")
    summary.add_argument("--count-signs", action="store_true", help="report only how many have each sign")
    add_input_options(parser, "matrix", "field")
    add_budget(parser)
    add_outputs(parser, output="the minors, for `exactpma solve`", latex=True)


def run(args: Namespace) -> Report:
    kernel = load_matrix(args, args.matrix)
    if args.first or args.count_signs:
        if args.output or args.latex:
            raise InputError(
                "--first and --count-signs keep no table for -o or --latex; drop one of the options"
            )
        return _first(kernel, args) if args.first else _counts(kernel, args)
    minors = principal_minors(kernel, args.max_order, jobs=args.jobs, timeout=args.timeout)
    if args.latex and len(minors) > _MAX_LATEX_ROWS:
        raise InputError(f"{len(minors):,} minors are too many for --latex; use --max-order")
    deadline = Deadline(args.timeout)
    over = f", over {kernel.domain.name}" if field_member(kernel.domain) else ""

    def text() -> Iterator[str]:
        yield f"# {len(minors):,} principal minors of {minors.n} items{over}"
        yield from minors_text(minors, minors.names, ("{", "}  ", ""), deadline=deadline)

    return Report(
        text=text,
        data=lambda: _heading(kernel) | {"minors": json_minors(minors, deadline)},
        save=lambda path: write_minors(minors, path),
        latex=lambda: _latex(minors),
    )


def _heading(kernel: Kernel) -> dict[str, Any]:
    return {"n": kernel.n, "items": kernel.names, **field_member(kernel.domain)}


def _scope(kernel: Kernel, args: Namespace) -> tuple[Minors | None, str]:
    """The table to read when only low orders are asked for, and what is covered."""
    if args.max_order is None or args.max_order >= kernel.n:
        return None, f"{2**kernel.n - 1:,} principal minors"
    minors = principal_minors(kernel, args.max_order)
    return minors, f"{len(minors):,} principal minors up to order {args.max_order}"


def _first(kernel: Kernel, args: Namespace) -> Report:
    minors, covered = _scope(kernel, args)
    if minors is None:
        subset = first_with_sign(kernel, _SIGNS[args.first], jobs=args.jobs, timeout=args.timeout)
    else:
        entries = paced(minors.items(), len(minors), Deadline(args.timeout))
        subset = next(
            (subset for subset, value in entries if has_sign(to_entry(value), _SIGNS[args.first])), None
        )
    answer, first = f"none of the {covered} is {args.first}", None
    if subset is not None:
        value = kernel.minor(subset)
        answer = f"the minor on {braced(subset, kernel.names)} is {format_number(value)}"
        first = {"subset": names_of(subset, kernel.names), "minor": value}
    return Report(lambda: [answer], lambda: _heading(kernel) | {"first": first})


def _counts(kernel: Kernel, args: Namespace) -> Report:
    by_sign = count_signs(kernel, args.max_order, jobs=args.jobs, timeout=args.timeout)
    counts = {"positive": by_sign[1], "zero": by_sign[0], "negative": by_sign[-1]}
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    return Report(
        lambda: [f"{summary}, of {_scope(kernel, args)[1]}"],
        lambda: _heading(kernel) | {"signs": {name: str(count) for name, count in counts.items()}},
    )


def _latex(minors: Minors) -> str:
    rows = [(present.latex.subset(subset, minors.names), value) for subset, value in minors.items()]
    return present.latex.table(["subset", "minor"], rows)
