"""Count the matrices of a family, and their distinct vectors of principal minors.

Also gives the sizes of the fibres (the matrices that share one vector), and the order of minors
needed to fix all the others. Every count is exact and is of labelled objects. A LIST holds
rationals such as 0,1/3,0.25; in it, -2..2 means the integers from -2 to 2. With --field,
the entries default to the whole field.

examples:
  exactpma census --n 5 --kind signed --entries=-1,1 --diagonal=0
  exactpma census --n 7 --kind symmetric --entries=-1..1 --diagonal=2 --where positive-minors
  exactpma census --n 5 --kind signed --entries=-1,1 --diagonal=1 --where "p12*p13 >= p1*p123"
  exactpma census --n 5 --kind symmetric --field 3 --where "det != 0"
"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from exactpma import present
from exactpma.census.entry import checked_plan, count
from exactpma.census.family import KINDS
from exactpma.census.plan import Plan
from exactpma.census.result import Census
from exactpma.census.where import PROPERTIES
from exactpma.cli.options import add_budget, add_outputs, add_run_options, run_options_from, whole_number
from exactpma.cli.report import Report
from exactpma.linalg.unpacking import item_names
from exactpma.minors.table import names_of
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, quoted


def configure(parser: ArgumentParser) -> None:
    # Else argparse takes the list in `--entries -1,1` for an option.
    parser._negative_number_matcher = re.compile(r"-\.?[0-9]")
    parser.add_argument("--n", type=whole_number(1), required=True, help="the size of the matrices")
    parser.add_argument("--kind", choices=KINDS, required=True, help="what stands below the diagonal")
    parser.add_argument("--entries", metavar="LIST", help="the values above the diagonal")
    parser.add_argument("--diagonal", metavar="LIST", help="the values on the diagonal")
    parser.add_argument("--field", type=whole_number(2), metavar="Q", help="count over the field GF(Q)")
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="CONDITION",
        help="count only matrices that satisfy this (may be repeated): a formula in the minors p1, p12, ..., "
        f"det, or one of {', '.join(PROPERTIES)}",
    )
    parser.add_argument(
        "--max-order", type=whole_number(1), metavar="K", help="compare only the minors on at most K items"
    )
    parser.add_argument(
        "--no-symmetry", action="store_true", help="evaluate every labelled matrix: slower, same counts"
    )
    add_budget(parser)
    add_outputs(parser, latex=True)
    add_run_options(parser)


def run(args: Namespace) -> Report:
    if not args.field and None in (args.entries, args.diagonal):
        raise InputError("give both --entries and --diagonal, or --field")
    entries, diagonal = (
        None if text is None else _values(text, what)
        for text, what in ((args.entries, "entries"), (args.diagonal, "diagonal"))
    )
    plan = checked_plan(
        args.n, args.kind, entries, diagonal, args.where, args.max_order, not args.no_symmetry, args.field
    )
    deadline, options = Deadline(args.timeout), run_options_from(args)
    if options.shard:
        from exactpma.census.run import count_share

        done, total = count_share(plan, args.jobs, deadline, options)
        share = "/".join(map(str, options.shard))
        return Report(
            text=lambda: [
                f"shard {share} is saved: {done:,} of {total:,} pieces; add up all shards with --merge"
            ],
            data=lambda: {"status": "shard-saved", "shard": share, "pieces": str(done)} | _question(plan),
        )
    result = count(plan, args.jobs, deadline, options)
    return Report(
        text=lambda: str(result).splitlines(),
        data=lambda: _counts(result) | _question(plan),
        latex=lambda: _latex(result),
    )


def _values(text: str, what: str) -> Iterator[str | int]:
    for part in text.split(","):
        if span := re.fullmatch(r"\s*([+-]?[0-9]{1,18})\.\.([+-]?[0-9]{1,18})\s*", part):
            if int(span[1]) > int(span[2]):
                raise InputError(f"{what}: the range {quoted(part)} is empty; put the smaller end first")
            yield from range(int(span[1]), int(span[2]) + 1)
        else:
            yield part


def _question(plan: Plan) -> dict[str, Any]:
    family = plan.family
    return {
        "n": family.n,
        "items": item_names(None, family.n),
        "kind": family.kind,
        "entries": family.as_given(family.entries),
        "diagonal": family.as_given(family.diagonal),
        "field": family.field and str(family.field.order),
        "where": plan.where.labels,
        "max_order": plan.max_order,
        "space": str(family.size),
    }


def _counts(result: Census) -> dict[str, Any]:
    twins = result.twins
    return {
        "status": "counted",
        "matrices": str(result.matrices),
        "minor_vectors": str(result.minor_vectors),
        "fibres": {str(size): str(vectors) for size, vectors in result.fibres.items()},
        "order_needed": result.order_needed,
        "witness": twins
        and {
            "kernels": [twins.first, twins.second],
            "subset": names_of(twins.subset, twins.first.names),
            "minors": [twins.first.minor(twins.subset), twins.second.minor(twins.subset)],
        },
        "symmetries": result.symmetries,
        "evaluated": str(result.evaluated),
    }


def _latex(result: Census) -> str:
    rows: list[list[object]] = [[size, vectors, size * vectors] for size, vectors in result.fibres.items()]
    total = ["total", result.minor_vectors, result.matrices]
    return present.latex.table(["fibre size", "minor vectors", "matrices"], [*rows, total])
