"""Count or list the sets of statements ij|K that obey the gaussoid axioms, or related ones.

A listing has one CInet string a line: 0 means independent, and an oriented gaussoid has + or - for 1.

examples:
  exactpma gaussoids --n 5
  exactpma gaussoids --n 4 --axioms semigraphoid --list classes
  exactpma gaussoids --n 4 --list all > gaussoids-4.txt
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report
from exactpma.implications.enumeration import MAX_LISTED, gaussoids


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--n", type=whole_number(2), required=True, help="the number of variables")
    parser.add_argument("--axioms", choices=list(MAX_LISTED), default="gaussoid", help="default: gaussoid")
    parser.add_argument(
        "--list",
        choices=("classes", "all"),
        help="print one of each class with the class's size, or them all",
    )
    add_budget(parser)
    add_outputs(parser)


def run(args: Namespace) -> Report:
    found = gaussoids(args.n, args.axioms, timeout=args.timeout)
    sizes = found.representatives.items()
    data: dict[str, Any] = {"n": found.n, "axioms": found.axioms}
    data |= {"count": str(found.count), "classes": str(found.classes)}
    lines: Iterable[str] = [str(found)]
    if args.list == "all":
        lines, data["structures"] = found, iter(found)
    elif args.list:
        lines = (f"{cinet} {size}" for cinet, size in sizes)
        data["representatives"] = ({"cinet": cinet, "labellings": str(size)} for cinet, size in sizes)
    return Report(text=lambda: lines, data=lambda: data)
