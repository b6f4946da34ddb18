"""Find a Gaussian model with given conditional independences, or prove that there is none.

A structure is a list of the statements that hold, or a CInet string (0 independent, 1 dependent,
* either). With --n alone, tries every class of gaussoids on that many variables; for five this is
a long run, which --checkpoint makes resumable.

examples:
  exactpma realise "12|3, 13|4, 14|2"
  exactpma realise 111110111111111111111111 -o covariance.csv
  exactpma realise --n 4
  exactpma realise --n 5 --checkpoint five --timeout 3600
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping
from textwrap import indent
from typing import Any

from exactpma import certificates
from exactpma.cli.gaussian_answers import add_attempts, saver
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report, Status
from exactpma.implications.classification import classify
from exactpma.implications.enumeration import gaussoids
from exactpma.implications.questions import Realisation, realise
from exactpma.implications.statements import labellings, marked, statements_text
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError
from exactpma.runtime.progress import track

_LONG_RUN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("structure", nargs="?", metavar="STRUCTURE", help="statements, or a CInet string")
    parser.add_argument(
        "--n",
        type=whole_number(2),
        help="the number of variables; alone, every structure on them (at most 5)",
    )
    add_attempts(parser)
    parser.add_argument("--checkpoint", metavar="FOLDER", help="with --n 5 alone: save here, and resume")
    add_budget(parser, seed=True)
    add_outputs(parser, output="the covariance matrix (for one structure)", certificate=True)


def run(args: Namespace) -> Report:
    if args.structure is None and args.n is None:
        raise InputError('give a structure, such as "12|3, 13|4", or --n to try every structure')
    if args.structure is None and args.n >= _LONG_RUN:
        return _report_classification(args)
    if args.checkpoint:
        raise InputError("only --n 5 with no structure is a long run; drop --checkpoint")
    if args.structure is None:
        return _report_all(args)
    found = realise(args.structure, args.n, attempts=args.attempts, seed=args.seed, timeout=args.timeout)
    data = {"items": _items(found._answer.n)} | _data(found, labellings(found._answer.n, found.cinet))
    # A plain CInet string that is no gaussoid has a word of its own.
    status = "impossible" if found.method == "axioms" and set(args.structure) <= set("01") else found.status
    return Report(
        text=lambda: [str(found).replace(found.status, status, 1)],
        data=lambda: data | {"status": status},
        status={"unrealisable": Status.NO, "undecided": Status.UNDECIDED}.get(found.status, Status.DONE),
        save=saver(found.covariance),
        certificate=lambda: certificates.realisation(found),
    )


def _items(n: int) -> list[str]:
    return [str(k + 1) for k in range(n)]


def _data(found: Realisation, size: int | None) -> dict[str, Any]:
    return {
        "status": found.status,
        "method": found.method,
        "cinet": found.cinet,
        "labellings": size and str(size),
        "kernel": found.covariance,
        "near": found._answer.box and found._answer.box.data,
        "proof": found.steps,
    }


def _report_all(args: Namespace) -> Report:
    deadline, found = Deadline(args.timeout), {}
    sizes = gaussoids(args.n, timeout=args.timeout).representatives
    with track("realise", len(sizes), "classes") as advance:
        for cinet in sizes:
            found[cinet] = realise(cinet, attempts=args.attempts, seed=args.seed, timeout=deadline.remaining)
            deadline.check()
            advance(1)
    realised = [sizes[cinet] for cinet, each in found.items() if each.status == "realised"]
    return Report(
        text=lambda: _listing(args.n, sizes, found),
        data=lambda: {
            "items": _items(args.n),
            "classes": str(len(realised)),
            "labelled": str(sum(realised)),
            "gaussoid_classes": str(len(sizes)),
            "gaussoids": str(sum(sizes.values())),
            "structures": [_data(each, sizes[cinet]) for cinet, each in found.items()],
        },
        certificate=lambda: certificates.bundle(map(certificates.realisation, found.values())),
    )


def _listing(n: int, sizes: Mapping[str, int], found: Mapping[str, Realisation]) -> Iterator[str]:
    remarks = {
        "realised": "by integer covariance matrices",
        "realisable": "by matrices proved to lie in boxes",
        "unrealisable": "each with a proof",
        "undecided": "for which more --attempts may help",
    }
    groups = {status: [cinet for cinet in found if found[cinet].status == status] for status in remarks}
    for status, group in groups.items():
        if group:
            labelled = sum(sizes[cinet] for cinet in group)
            yield f"{status}: {len(group)} classes ({labelled} labelled), {remarks[status]}"
    yield f"gaussoids: {len(sizes)} classes ({sum(sizes.values())} labelled); no others can be realised"
    for cinet in (cinet for group in groups.values() for cinet in group):
        yield f"\n{cinet}  ({sizes[cinet]} labelled)"
        statements = statements_text(n, marked(cinet, "0")) or "no independence"
        yield indent(f"{statements}\n{found[cinet].covariance or found[cinet]}", "  ")


def _report_classification(args: Namespace) -> Report:
    found = classify(args.n, seed=args.seed, jobs=args.jobs, timeout=args.timeout, checkpoint=args.checkpoint)
    methods: dict[str, Counter[str]] = {status: Counter() for status in ("realised", "unrealisable", "open")}
    for cinet in found.sizes:
        methods[found.status(cinet)][found.method(cinet) or ""] += 1

    def lines() -> Iterator[str]:
        yield f"{len(found.sizes):,} gaussoids on {args.n} variables, up to relabelling and duality"
        for status, counts in methods.items():
            detail = ", ".join(f"{count:,} by {method}" for method, count in counts.items() if method)
            yield f"{status}: {counts.total():,}" + (f" ({detail})" if detail else "")
        if not found.finished:
            yield "the time ran out; " + (
                "the same command resumes" if args.checkpoint else "use --checkpoint"
            )

    return Report(
        text=lines,
        data=lambda: (
            {"items": _items(args.n), "finished": found.finished}
            | {status: str(counts.total()) for status, counts in methods.items()}
            | {"structures": map(found.data, found.sizes)}
        ),
        status=Status.DONE if found.finished else Status.UNDECIDED,
    )
