"""The commands on Gaussian independence statements: `implies`, `realise` and `gaussoids`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from textwrap import indent
from typing import Any

from exactpma import certificates, io
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report, Status
from exactpma.implications.classification import classify
from exactpma.implications.enumeration import MAX_LISTED, gaussoids
from exactpma.implications.questions import Realisation, implies, realise
from exactpma.implications.settling import ATTEMPTS
from exactpma.implications.statements import labellings, marked, statements_text
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.unpacking import item_names
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError
from exactpma.runtime.progress import track


def configure_implies(parser: ArgumentParser) -> None:
    parser.add_argument("premises", metavar="PREMISES", help='statements, in quotes: "12|, 13|2"')
    parser.add_argument("conclusion", metavar="CONCLUSION", help='statements, in quotes: "13| or 23|"')
    parser.add_argument("--n", type=whole_number(2), help="variables (default: the highest one named)")
    _add_attempts(parser)
    add_budget(parser, seed=True)
    add_outputs(parser, output="the counterexample's covariance matrix", certificate=True)


def run_implies(args: Namespace) -> Report:
    """Do these independences imply those, in every regular Gaussian?

    ij|K says that i is independent of j given K; the variables are 1 to 9. Commas mean and, and the
    conclusion may use `or`. The answer is a proof (exit 0), a counterexample (1), or undecided (3).

    examples:
      exactpma implies "12|, 13|2" "13|"
      exactpma implies "12|, 12|3" "13| or 23|" --certificate proof.json
      exactpma implies "12|3, 23|4, 34|5, 45|1" "12|" -o covariance.csv
    """
    found = implies(
        args.premises, args.conclusion, args.n, attempts=args.attempts, seed=args.seed, timeout=args.timeout
    )
    first = found._answers[0]
    return Report(
        text=lambda: [str(found)],
        data=lambda: {
            "holds": found.holds,
            "method": found.method,
            "n": found.n,
            "proof": found.steps,
            "counterexample": found.counterexample,
            "near": first.box and first.box.data,
            "reason": first.reason or None,
        },
        status={True: Status.DONE, False: Status.NO, None: Status.UNDECIDED}[found.holds],
        save=_saver(found.counterexample),
        certificate=lambda: certificates.implication(found),
    )


def configure_gaussoids(parser: ArgumentParser) -> None:
    parser.add_argument("--n", type=whole_number(2), required=True, help="the number of variables")
    parser.add_argument("--axioms", choices=list(MAX_LISTED), default="gaussoid", help="default: gaussoid")
    parser.add_argument(
        "--list",
        choices=("classes", "all"),
        help="print one of each class with the class's size, or them all",
    )
    add_budget(parser)
    add_outputs(parser)


def run_gaussoids(args: Namespace) -> Report:
    """Count or list the sets of statements ij|K that obey the gaussoid axioms, or related ones.

    A listing has one CInet string a line: 0 means independent, and an oriented gaussoid has + or - for 1.

    examples:
      exactpma gaussoids --n 5
      exactpma gaussoids --n 4 --axioms semigraphoid --list classes
      exactpma gaussoids --n 4 --list all > gaussoids-4.txt
    """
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


_LONG_RUN = 5


def configure_realise(parser: ArgumentParser) -> None:
    parser.add_argument("structure", nargs="?", metavar="STRUCTURE", help="statements, or a CInet string")
    parser.add_argument(
        "--n",
        type=whole_number(2),
        help="the number of variables; alone, every structure on them (at most 5)",
    )
    _add_attempts(parser)
    parser.add_argument("--checkpoint", metavar="FOLDER", help="with --n 5 alone: save here, and resume")
    add_budget(parser, seed=True)
    add_outputs(parser, output="the covariance matrix (for one structure)", certificate=True)


def run_realise(args: Namespace) -> Report:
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
    if args.structure is None and args.n is None:
        raise InputError('give a structure, such as "12|3, 13|4", or --n to try every structure')
    if args.structure is None and args.n >= _LONG_RUN:
        return _report_classification(args)
    if args.checkpoint:
        raise InputError("only --n 5 with no structure is a long run; drop --checkpoint")
    if args.structure is None:
        return _report_all(args)
    found = realise(args.structure, args.n, attempts=args.attempts, seed=args.seed, timeout=args.timeout)
    data = {"items": item_names(None, found._answer.n)} | _data(
        found, labellings(found._answer.n, found.cinet)
    )
    # A plain CInet string that is no gaussoid has a word of its own.
    status = "impossible" if found.method == "axioms" and set(args.structure) <= set("01") else found.status
    return Report(
        text=lambda: [str(found).replace(found.status, status, 1)],
        data=lambda: data | {"status": status},
        status={"unrealisable": Status.NO, "undecided": Status.UNDECIDED}.get(found.status, Status.DONE),
        save=_saver(found.covariance),
        certificate=lambda: certificates.realisation(found),
    )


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
    is_settled = all(each.status != "undecided" for each in found.values())
    return Report(
        text=lambda: _listing(args.n, sizes, found),
        data=lambda: {
            "items": item_names(None, args.n),
            "classes": str(len(realised)),
            "labelled": str(sum(realised)),
            "gaussoid_classes": str(len(sizes)),
            "gaussoids": str(sum(sizes.values())),
            "structures": [_data(each, sizes[cinet]) for cinet, each in found.items()],
        },
        status=Status.DONE if is_settled else Status.UNDECIDED,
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
            {"items": item_names(None, args.n), "finished": found.finished}
            | {status: str(counts.total()) for status, counts in methods.items()}
            | {"structures": map(found.data, found.sizes)}
        ),
        status=Status.DONE if found.finished else Status.UNDECIDED,
    )


def _add_attempts(parser: ArgumentParser) -> None:
    meaning = f"random starts for each structure (default: {ATTEMPTS})"
    parser.add_argument("--attempts", type=whole_number(1), default=ATTEMPTS, metavar="K", help=meaning)


def _saver(covariance: Kernel | None) -> Callable[[str], None] | None:
    return None if covariance is None else lambda path: io.write_matrix(covariance, path)
