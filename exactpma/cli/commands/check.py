"""Report whether a kernel is signed, dense, meets Condition 3, is admissible, and is identifiable.

Each "no" names its witness. The exit status is 0, or 3 when --timeout leaves a question open.
For a kernel with one parameter, it gives the exact set of values at which the kernel is admissible.

  exactpma check kernel.csv
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactpma import certificates, pma, present
from exactpma.cli.inputs import add_input_options, load_matrix
from exactpma.cli.options import add_budget, add_outputs, add_shrink
from exactpma.cli.report import Report, Status
from exactpma.dpp.admissibility import rounding_mend, shrink
from exactpma.linalg.domains import PARAMETERS
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import names_of
from exactpma.numbers.algebraic import RealRoot
from exactpma.pma.admissibility import NegativeMass
from exactpma.pma.finding import Finding
from exactpma.pma.parameters import Interval, parameters_of
from exactpma.pma.properties import Cancellation
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.runtime.errors import LimitError

_PROPERTIES = ("signed", "dense", "condition3", "admissible", "identifiable")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("kernel", metavar="KERNEL", help="a file, or - for standard input")
    parser.add_argument(
        "--only", action="append", choices=_PROPERTIES, help="decide just this; may be repeated"
    )
    add_shrink(parser)
    add_input_options(parser, "matrix")
    add_budget(parser)
    add_outputs(parser, certificate=True, latex=True)


def run(args: Namespace) -> Report:
    kernel = load_matrix(args, args.kernel)
    kernel = shrink(kernel, args.shrink) if args.shrink else kernel
    asked = [name for name in _PROPERTIES if name in (args.only or _PROPERTIES)]
    deadline = Deadline(args.timeout)
    findings: dict[str, Finding[Any]] = {}
    for index, name in enumerate(asked):
        # An equal share of what is left, so that one hard question does not starve the rest.
        share = None if deadline.remaining is None else deadline.remaining / (len(asked) - index)
        findings[name] = _decide(name, kernel, args.jobs, share)

    def text() -> Iterator[str]:
        for name, finding in findings.items():
            yield f"{name:<14}{_answer(finding):<16}{finding.reason}"
            if isinstance(finding.witness, Kernel) and kernel.n <= 20:
                yield from (" " * 30 + row for row in str(finding.witness).splitlines())

    def data() -> dict[str, Any]:
        members: dict[str, Any] = {"items": kernel.names}
        if "admissible" in findings and isinstance(intervals := findings["admissible"].witness, list):
            members["parameter"] = parameters_of(kernel)[0]
            members["admissible_for"] = list(map(_interval, intervals))
        for name, finding in findings.items():
            members[name] = {
                "holds": finding.holds,
                "witness": _witness(finding.witness, kernel),
                "reason": finding.reason,
                "undecided": finding.undecided,
            }
        return members

    def table() -> str:
        rows = [(name, _answer(finding), finding.reason) for name, finding in findings.items()]
        return f"{present.latex.matrix(kernel)}\n{present.latex.table(['property', 'holds', 'reason'], rows)}"

    timed_out = args.timeout is not None and any(finding.undecided for finding in findings.values())
    return Report(
        text,
        data,
        Status.UNDECIDED if timed_out else Status.DONE,
        certificate=lambda: certificates.kernel_properties(kernel, findings),
        latex=table,
    )


def _decide(name: str, kernel: Kernel, jobs: int | None, timeout: float | None) -> Finding[Any]:
    match name:
        case "signed":
            return pma.check_signed(kernel)
        case "dense":
            return pma.check_dense(kernel)
        case "condition3":
            return pma.check_condition3(kernel, timeout=timeout)
        case "admissible" if kernel.domain is PARAMETERS:
            return _admissible_set(kernel, timeout)
        case "admissible":
            finding = pma.check_admissible(kernel, jobs=jobs, timeout=timeout)
            mend = finding.holds is False and rounding_mend(kernel)
            return replace(finding, reason=f"{finding.reason}; {mend}") if mend else finding
    return pma.check_identifiable(kernel, timeout=timeout)


def _admissible_set(kernel: Kernel, timeout: float | None) -> Finding[list[Interval]]:
    name, *others = parameters_of(kernel)
    if others:
        return Finding(None, f"it depends on {len(others) + 1} parameters; give all but one a value")
    try:
        intervals = pma.admissible_for(kernel, timeout=timeout)
    except (BudgetSpent, LimitError) as spent:
        return Finding(None, str(spent), undecided=True)
    if not intervals or intervals[0].ends == ("-inf", "inf"):
        return Finding(bool(intervals), f"for {'every' if intervals else 'no'} real {name}", intervals)
    roots = dict.fromkeys(end for x in intervals for end in (x.lower, x.upper) if isinstance(end, RealRoot))
    near = "".join(f"; {root} ≈ {float(root):.6g}" for root in roots)
    return Finding(None, f"exactly for {name} in {' ∪ '.join(map(str, intervals))}{near}", intervals)


def _interval(interval: Interval) -> dict[str, Any]:
    lower, upper = interval.ends
    return {
        "lower": lower,
        "upper": upper,
        "lower_closed": interval.lower_closed,
        "upper_closed": interval.upper_closed,
    }


def _answer(finding: Finding[Any]) -> str:
    if finding.holds is not None:
        return "yes" if finding.holds else "no"
    if isinstance(finding.witness, list):
        return "in part"
    return "undecided" if finding.undecided else "not applicable"


def _witness(witness: object, kernel: Kernel) -> dict[str, Any] | None:
    match witness:
        case NegativeMass(subset, probability):
            return {"subset": names_of(subset, kernel.names), "probability": probability}
        case Cancellation(items, products, coefficients):
            return {
                "subset": names_of(items, kernel.names),
                "products": products,
                "coefficients": coefficients,
            }
        case Kernel():
            return {"kernel": witness}
        case (int(i), int(j)):
            return {"pair": names_of((i, j), kernel.names), "entries": [kernel[i, j], kernel[j, i]]}
    return None
