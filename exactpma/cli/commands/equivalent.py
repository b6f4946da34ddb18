"""Do two square matrices have the same principal minors?

A "no" gives a subset whose minors differ. A "yes" gives, block by block, the cut-transposes
and the diagonal similarity that turn A into B. Both are exact, and take polynomial time.

    exactpma equivalent a.csv b.csv --certificate same.json
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from exactpma import certificates
from exactpma.cli.inputs import add_input_options, load_matrix
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report, Status
from exactpma.minors.table import names_of
from exactpma.pma.equivalence import CutTranspose, Equivalence, Step, equivalent
from exactpma.present import latex
from exactpma.runtime.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a square matrix")
    parser.add_argument("b", metavar="B", help="another, of the same size")
    parser.add_argument(
        "--max-sweep",
        type=whole_number(0),
        metavar="N",
        help="as a last resort, compare all minors of blocks up to this size (default: 26; 12 with roots)",
    )
    add_input_options(parser, "matrix", "field")
    add_budget(parser, seed=True)
    add_outputs(parser, certificate=True, latex=True)


def run(args: Namespace) -> Report:
    if args.a == args.b == "-":
        raise InputError("A and B cannot both be standard input; put one in a file")
    a, b = load_matrix(args, args.a), load_matrix(args, args.b)
    result = equivalent(a, b, max_sweep=args.max_sweep, jobs=args.jobs, timeout=args.timeout, seed=args.seed)
    return Report(
        text=lambda: str(result).splitlines(),
        data=lambda: _data(result),
        status={True: Status.DONE, False: Status.NO, None: Status.UNDECIDED}[result.equivalent],
        certificate=lambda: certificates.equivalence(result),
        latex=lambda: _latex(result),
    )


def _data(result: Equivalence) -> dict[str, Any]:
    names, witness = result.a.names, result.witness
    return {
        "equivalent": result.equivalent,
        "reason": result.reason,
        "items": names,
        "witness": witness and {"subset": names_of(witness.subset, names), "minors": witness.minors},
        "blocks": [
            {"items": names_of(block.items, names), "transposed": block.transposed, "scales": block.scales}
            for block in result.blocks
        ],
        "steps": [_step(step, names) for step in result.steps],
        "error_bound": result.error_bound,
    }


def _step(step: Step, names: tuple[str, ...]) -> dict[str, Any]:
    block = names_of(step.block, names)
    if isinstance(step, CutTranspose):
        return {"kind": "cut-transpose", "block": block, "items": names_of(step.items, names)}
    return {"kind": "similarity", "block": block, "transposed": step.transposed, "scales": step.scales}


def _latex(result: Equivalence) -> str:
    names = result.a.names
    if witness := result.witness:
        header = ("subset", latex.Raw("minor in $A$"), latex.Raw("minor in $B$"))
        return latex.table(header, [(latex.subset(witness.subset, names), *witness.minors)])
    if not (result.equivalent and result.blocks):
        return latex.escape(str(result).splitlines()[0])
    rows: list[tuple[latex.Raw, latex.Raw, latex.Raw | None]] = []
    for block in result.blocks:
        where = latex.subset(block.items, names)
        for step in block.steps:
            if isinstance(step, CutTranspose):
                action = latex.Raw(f"cut-transpose $A$ at {latex.subset(step.items, names)}")
                rows.append((where, action, None))
            else:
                relation = r"$B = D A^{\top} D^{-1}$" if step.transposed else "$B = D A D^{-1}$"
                scales = latex.Raw(rf"$\mathrm{{diag}}({', '.join(map(latex.number, step.scales))})$")
                rows.append((where, latex.Raw(relation), scales))
        if not block.steps:
            rows.append((where, latex.Raw("every minor agrees"), None))
    return latex.table(("block", "relation", latex.Raw("$D$")), rows)
