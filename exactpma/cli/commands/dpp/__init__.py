"""The `dpp` command and its actions.

probabilities.py  probability, recommend, condition, masses, size, covariance and distance
baskets.py        sample and learn
kernels.py        convert, random, block and repair
common.py         reading a kernel, and showing numbers, tables and kernels
"""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from inspect import getdoc

from exactpma.cli.commands.dpp import baskets, kernels, probabilities
from exactpma.cli.report import Report

_HELP = """Exact probabilities, exact samples and learning for determinantal point processes.

  exactpma dpp random --n 6 -o kernel.csv
  exactpma dpp probability kernel.csv --present 1,2 --absent 3
  exactpma dpp sample kernel.csv --count 100000 > baskets.txt
  exactpma dpp learn baskets.txt --admissible -o learnt.csv
  exactpma dpp recommend learnt.csv --basket 1,2

Each action has its own --help.
"""

# An action is a function whose docstring is its help, and `configure_NAME` beside it adds its options.
_ACTIONS = {
    baskets: ("sample", "learn"),
    probabilities: ("probability", "recommend", "condition", "masses", "size", "covariance", "distance"),
    kernels: ("convert", "random", "block", "repair"),
}


def configure(parser: ArgumentParser) -> None:
    parser.description = _HELP
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for module, names in _ACTIONS.items():
        for name in names:
            description = getdoc(getattr(module, name)) or name
            summary = description.splitlines()[0].rstrip(".")
            command = actions.add_parser(
                name,
                help=summary[0].lower() + summary[1:],
                description=description,
                allow_abbrev=False,
                formatter_class=RawDescriptionHelpFormatter,
            )
            command.set_defaults(action=getattr(module, name))
            getattr(module, f"configure_{name}")(command)


def run(args: Namespace) -> Report:
    report: Report = args.action(args)
    return report
