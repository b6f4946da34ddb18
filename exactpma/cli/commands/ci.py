"""Decide whether I is independent of J given other variables, and enclose their CMI.

I and J are variables, or sets such as a,b. Of a table, only the columns in the test are read.
On data, the answer is exact for the sample, and a p-value speaks of the population.

    exactpma ci marks.csv mechanics analysis --given algebra --input gaussian-data
"""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from exactpma import certificates
from exactpma.cli.inputs import find_items
from exactpma.cli.models import add_model_options, enclosed, load_model
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report
from exactpma.graphical.independence import ci
from exactpma.graphical.models.answers import Independence
from exactpma.minors.table import names_of
from exactpma.numbers.rationals import format_rational
from exactpma.numbers.reals import DIGITS, check_digits
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser, columns=False, samples=True)
    parser.add_argument("left", metavar="I")
    parser.add_argument("right", metavar="J")
    parser.add_argument(
        "--given", metavar="A,B", action="append", default=[], help="the conditioning variables"
    )
    parser.add_argument(
        "--digits", type=whole_number(1), default=DIGITS, help="of the enclosure in --json (default: 30)"
    )
    add_budget(parser)
    add_outputs(parser, certificate=True)


def run(args: Namespace) -> Report:
    check_digits(args.digits)
    sides: list[list[str]] = []

    def needed(names: Sequence[str]) -> list[int]:
        groups = [args.left], [args.right], args.given
        found = [[i for text in group if text.strip() for i in find_items(text, names)] for group in groups]
        if not (found[0] and found[1]):
            raise InputError("I or J is empty; give at least one variable for each")
        sides[:] = [names_of(side, names) for side in found]
        return sorted({i for side in found for i in side})

    with Deadline(args.timeout).polled():
        model = load_model(args, needed)
        if not sides:
            needed(model.names)
        result = ci(model, *sides)

    def certificate() -> dict[str, Any] | None:
        return certificates.independence(model, result.left, result.right, result.given, result.status)

    return Report(lambda: [str(result)], lambda: _data(result, args.digits), certificate=certificate)


def _data(result: Independence, digits: int) -> dict[str, Any]:
    names, relation, rho = result.names, result.relation, result._rho(digits)
    statistic = result.statistic
    return {
        "status": result.status,
        "reason": result.reason,
        "rho_squared": result.rho_squared,
        "sign": None if result.sign is None else str(result.sign),
        "rho": rho and rho.strings(digits),
        "cmi": enclosed(result.cmi, digits),
        "relation": relation
        and {
            "variable": names[relation.variable],
            "coefficients": {relation.names[i]: value for i, value in relation.coefficients},
            "constant": relation.constant,
        },
        "left": names_of(result.left, names),
        "right": names_of(result.right, names),
        "given": names_of(result.given, names),
        "items": names,
        "samples": None if result.samples is None else format_rational(result.samples),
        "test": result.test,
        "statistic": statistic if statistic is None or math.isfinite(statistic) else str(statistic),
        "degrees_of_freedom": None if result.test is None else str(result.degrees_of_freedom),
        "p_value": result.p_value,
    }
