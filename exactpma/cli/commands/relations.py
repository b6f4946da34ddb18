"""Find the polynomial relations of one degree among the principal minors of a kind of matrix.

The answer is a basis of the homogeneous relations, each proved by expansion. p12 is the minor on
items 1 and 2, and p0, the empty minor, is 1.

examples:
  exactpma relations --n 3 --kind symmetric --degree 4
  exactpma relations --n 3 --kind signed --degree 7 --json
"""

from argparse import ArgumentParser, Namespace

from exactpma.cli.options import add_outputs, whole_number
from exactpma.cli.report import Report
from exactpma.ideals import KINDS, Relation, relations


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--n", type=whole_number(1), required=True, help="the size of the matrices")
    parser.add_argument("--kind", choices=KINDS, required=True, help="what stands below the diagonal")
    parser.add_argument(
        "--degree", type=whole_number(1), required=True, metavar="D", help="the minors in each term"
    )
    add_outputs(parser, latex=True)


def run(args: Namespace) -> Report:
    found = relations(args.n, args.kind, args.degree, timeout=args.timeout)
    count = f"{len(found) or 'no'} relation{'s' * (len(found) > 1)}"
    answer = f"{count} of degree {args.degree} among the minors of {args.kind} {args.n}×{args.n} matrices"
    reason = "; proved, and every other of that degree is a linear combination" if found else "; proved"
    return Report(
        text=lambda: [answer + reason, *(f"{relation} = 0" for relation in found)],
        data=lambda: {
            "n": args.n,
            "kind": args.kind,
            "degree": args.degree,
            "count": str(len(found)),
            "relations": list(map(str, found)),
        },
        latex=lambda: "\n\n".join(map(_latex, found)) or answer.replace("×", r"$\times$").capitalize() + ".",
    )


def _latex(relation: Relation) -> str:
    """In running mathematics, which LaTeX can break across lines."""
    return rf"\begin{{flushleft}}${relation.to_latex()} = 0$\end{{flushleft}}"
