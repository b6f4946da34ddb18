"""Find a matrix with given principal minors, or prove that there is none.

MINORS is a plain list of 2^N - 1 values in the order {1}, {2}, {1,2}, {3}, ..., or a list by subset, which
may be partial. The exit status is 0 when solved, 1 when there is no solution, and 3 when undecided.

  exactpma minors kernel.csv --json | exactpma solve - -o recovered.csv
  exactpma minors matrix.csv --json | exactpma solve - --kind general
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, get_args

from exactpma import certificates, io, present
from exactpma.cli.inputs import add_input_options, reading_options
from exactpma.cli.options import add_budget, add_outputs
from exactpma.cli.report import Report, Status
from exactpma.graphs.signed import steps
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import Minors, braced, names_of
from exactpma.numbers.conversion import format_number
from exactpma.pma.cuts import find_cuts, irreducible_blocks
from exactpma.pma.result import Kind, SolveResult
from exactpma.pma.solver import solve_pma
from exactpma.pma.source import MODEST_STEPS
from exactpma.present import latex
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.runtime.errors import InputError

_STATUSES = {"solved": Status.DONE, "no-solution": Status.NO, "undecided": Status.UNDECIDED}
_COMPLEX_KINDS = ("general", "hermitian")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("minors", metavar="MINORS", help="a file, or - for standard input")
    parser.add_argument(
        "--kind", choices=get_args(Kind), help="of matrix (default: signed, K[j,i] = ±K[i,j])"
    )
    parser.add_argument("--symmetric", action="store_true", help="the same as --kind symmetric")
    parser.add_argument(
        "--sign-system", action="store_true", help="print the equations over GF(2) on the signs"
    )
    parser.add_argument("--all", action="store_true", help="list one solution from each class {D K D⁻¹}")
    parser.add_argument("--count", action="store_true", help="count the solutions, however long it takes")
    add_input_options(parser, "minors")
    add_budget(parser)
    add_outputs(parser, output="the kernel", certificate=True, latex=True, plot="the kernel's signed graph")


def run(args: Namespace) -> Report:
    if args.sign_system and args.kind in _COMPLEX_KINDS:
        raise InputError(f"--kind {args.kind} has no system of signs; leave out --sign-system")
    minors = io.read_minors(args.minors, **reading_options(args))
    deadline = Deadline(args.timeout)
    result = solve_pma(minors, kind=args.kind, symmetric=args.symmetric, jobs=args.jobs, timeout=args.timeout)
    kernel = result.kernel

    @cache
    def count() -> int | None:
        return result.count_solutions(deadline.remaining, steps=None if args.count else MODEST_STEPS)

    classes: Iterable[Kernel] | None = None
    finished = True
    if args.all and result.status != "undecided":
        classes = result.kernels(deadline.remaining)
        if args.json and args.timeout is not None:  # a time-out in mid-stream would break the JSON
            classes, finished = _until_timeout(classes)

    def data() -> dict[str, Any]:
        listing = {"solutions": classes, "solutions_complete": classes is not None and finished}
        return _data(result, count(), deadline) | (listing if args.all else {})

    def text() -> Iterator[str]:
        yield from str(result).splitlines()
        if result.witness:
            yield f"witness: the items {braced(result.witness.items, result.names)}"
        if kernel is not None:
            yield f"solutions: {_count_text(result, kernel, count())}"
            yield from _uniqueness(result) if result.kind not in ("signed", "symmetric") else ()
            yield from _equations(result) if args.sign_system else ()
        for number, other in enumerate(classes or (), 1):
            relation = "similarity" if result.kind in _COMPLEX_KINDS else "switching"
            yield f"\n{relation} class {number}\n{other}"

    return Report(
        text,
        data,
        _STATUSES[result.status] if finished else Status.UNDECIDED,
        save=None if kernel is None else lambda path: io.write_matrix(kernel, path),
        certificate=lambda: _certificate(result, minors),
        latex=lambda: _latex(result, classes),
        plot=None if kernel is None else lambda path: present.networks.draw_signed_graph(kernel, path),
    )


def _until_timeout(kernels: Iterable[Kernel]) -> tuple[list[Kernel], bool]:
    found: list[Kernel] = []
    try:
        found.extend(kernels)
    except BudgetSpent:
        return found, False
    return found, True


def _count_text(result: SolveResult, kernel: Kernel, count: int | None) -> str:
    if count is not None:
        return format_number(count) + ", up to diagonal similarity" * (result.kind in _COMPLEX_KINDS)
    if result.kind == "general" and result.unique is False and len(irreducible_blocks(kernel)) > 1:
        return "infinitely many, since an entry on no cycle is in no minor"
    if result.missing:
        return f"not counted, since the minor on {braced(result.missing, result.names)} is not given"
    if result.scope == "partial-list":
        return "not counted; that needs more of the minors"
    return "not counted within the budget; --count goes on until --timeout, or to the end"


def _uniqueness(result: SolveResult) -> Iterator[str]:
    if result.unique is not None:
        answer = "yes" if result.unique else f"no; a second solution is\n{result.second}"
        yield f"unique up to diagonal similarity and transposition: {answer}"
    if cuts := _cuts(result):
        yield f"cuts: {' '.join(braced(side, result.names) for side in cuts)}"


def _cuts(result: SolveResult) -> list[Subset] | None:
    if result.kernel is None or result.kind not in _COMPLEX_KINDS:
        return None
    return find_cuts(result.kernel) if len(irreducible_blocks(result.kernel)) == 1 else None


def _equations(result: SolveResult) -> Iterator[str]:
    if (system := result.sign_system) is None:
        yield "sign system: none, since these minors do not fix the sign of every positive cycle"
        return
    yield f"sign system: {repr(system).strip('<>')}; x{{i,j}} is 1 where K[i,j] is negative"
    for cycle, parity in system.equations:
        pairs = sorted(tuple(sorted(step)) for step in steps(cycle))
        yield f"  {' + '.join(f'x{braced(pair, result.names)}' for pair in pairs)} = {parity}"
    yield "null space: negating the entries on one line gives another solution"
    for edges in system.null_space:
        yield f"  {' '.join(braced(edge, result.names) for edge in edges)}"


def _data(result: SolveResult, count: int | None, deadline: Deadline) -> dict[str, Any]:
    names, witness, cuts = result.names, result.witness, _cuts(result)
    system = None if count is None or deadline.expired else result.sign_system
    return {
        "status": result.status,
        "reason": result.reason,
        "kind": result.kind,
        "items": names,
        "kernel": result.kernel,
        "unique": result.unique,
        "second": result.second,
        "cuts": cuts and [names_of(side, names) for side in cuts],
        "solution_count": None if count is None else format_number(count),
        "queries": str(result.queries),
        "scope": result.scope,
        "compared": str(len(result.compared)),
        "witness": witness
        and {
            "items": names_of(witness.items, names),
            "subsets": [names_of(subset, names) for subset in witness.subsets],
            "minors": witness.minors,
        },
        "missing": result.missing and names_of(result.missing, names),
        "candidate": result.candidate,
        "sign_system": system
        and {
            "equations": [
                {"cycle": names_of(cycle, names), "parity": odd} for cycle, odd in system.equations
            ],
            "null_space": [[names_of(edge, names) for edge in edges] for edges in system.null_space],
        },
    }


def _certificate(result: SolveResult, minors: Minors) -> dict[str, Any] | None:
    if result.kernel is not None:
        return certificates.solution(result.kernel, minors, kind=result.kind)
    return certificates.no_solution(minors, result.witness, kind=result.kind) if result.witness else None


def _latex(result: SolveResult, classes: Iterable[Kernel] | None) -> str:
    if result.kernel is not None:
        return "\n".join(map(latex.matrix, classes or [result.kernel]))
    answer = latex.escape(str(result))
    if not result.witness:
        return answer
    subsets = [latex.subset(subset, result.names) for subset in result.witness.subsets]
    return f"{answer}\n\n{latex.table(('subset', 'minor'), zip(subsets, result.witness.minors, strict=True))}"
