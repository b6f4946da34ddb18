"""The `dpp` command and its actions.

probabilities.py  probability, recommend, condition, masses, size, covariance and distance
baskets.py        sample and learn
kernels.py        convert, random, block and repair
common.py         reading a kernel, and showing numbers, tables and kernels
"""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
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

Action = Callable[[Namespace], Report]

# Each action's docstring is its help.
_ACTIONS: list[tuple[Callable[[ArgumentParser], None], Action]] = [
    (probabilities.configure_probability, probabilities.probability),
    (baskets.configure_sample, baskets.sample),
    (baskets.configure_learn, baskets.learn),
    (probabilities.configure_recommend, probabilities.recommend),
    (probabilities.configure_condition, probabilities.condition),
    (probabilities.configure_masses, probabilities.masses),
    (probabilities.configure_size, probabilities.size),
    (probabilities.configure_covariance, probabilities.covariance),
    (probabilities.configure_distance, probabilities.distance),
    (kernels.configure_convert, kernels.convert),
    (kernels.configure_random, kernels.random),
    (kernels.configure_block, kernels.block),
    (kernels.configure_repair, kernels.repair),
]


def configure(parser: ArgumentParser) -> None:
    parser.description = _HELP
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for add_options, action in _ACTIONS:
        description = getdoc(action) or action.__name__
        summary = description.splitlines()[0].rstrip(".")
        command = actions.add_parser(
            action.__name__,
            help=summary[0].lower() + summary[1:],
            description=description,
            allow_abbrev=False,
            formatter_class=RawDescriptionHelpFormatter,
        )
        command.set_defaults(action=action)
        add_options(command)


def run(args: Namespace) -> Report:
    action: Action = args.action
    return action(args)
