"""Do these independences imply those, in every regular Gaussian?

ij|K says that i is independent of j given K; the variables are 1 to 9. Commas mean and, and the
conclusion may use `or`. The answer is a proof (exit 0), a counterexample (1), or undecided (3).

examples:
  exactpma implies "12|, 13|2" "13|"
  exactpma implies "12|, 12|3" "13| or 23|" --certificate proof.json
  exactpma implies "12|3, 23|4, 34|5, 45|1" "12|" -o covariance.csv
"""

from argparse import ArgumentParser, Namespace

from exactpma.cli.gaussian_answers import add_attempts, saver
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report, Status
from exactpma.implications.questions import implies


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("premises", metavar="PREMISES", help='statements, in quotes: "12|, 13|2"')
    parser.add_argument("conclusion", metavar="CONCLUSION", help='statements, in quotes: "13| or 23|"')
    parser.add_argument("--n", type=whole_number(2), help="variables (default: the highest one named)")
    add_attempts(parser)
    add_budget(parser, seed=True)
    add_outputs(parser, output="the counterexample's covariance matrix", certificate=True)


def run(args: Namespace) -> Report:
    from exactpma import certificates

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
        save=saver(found.counterexample),
        certificate=lambda: certificates.implication(found),
    )
