"""Is a model in the regime where correlations decay along its graph? Decided exactly.

  exactpma walk-summable precision.csv --input precision
  exactpma walk-summable precision.csv --input precision --alpha 0.9
  exactpma walk-summable couplings.csv --input ising

A Gaussian model is walk-summable when its absolute partial correlations have norm below 1. For an Ising
model the counterpart is alpha = tanh(Jmax) / tanh(J*) < 1, where J* = atanh(1 / degree).
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from exactpma import certificates, present
from exactpma.cli.models import add_model_options, load_model
from exactpma.cli.options import add_budget, add_outputs
from exactpma.cli.report import Report
from exactpma.graphical.regimes.correlation_decay import ising_regime
from exactpma.graphical.regimes.walk_summability import walk_summable
from exactpma.minors.table import names_of
from exactpma.numbers.reals import Enclosure
from exactpma.runtime.errors import InputError


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser, kinds=("covariance", "precision", "gaussian-data", "ising"))
    parser.add_argument("--alpha", metavar="A", help="Gaussian: ask whether the norm is at most A")
    parser.add_argument(
        "--degree", metavar="C", help="Ising: the c of G(p, c/p) (default: the graph's largest degree)"
    )
    add_budget(parser)
    add_outputs(parser, certificate=True, latex=True)


def run(args: Namespace) -> Report:
    if args.input == "ising" and args.alpha is not None:
        raise InputError("--alpha is for Gaussian models; leave it out, and the Ising alpha is reported")
    if args.input != "ising" and args.degree is not None:
        raise InputError("--degree is for --input ising; leave it out")
    return (_ising if args.input == "ising" else _gaussian)(load_model(args), args)


def _gaussian(model: Any, args: Namespace) -> Report:
    result = walk_summable(model, args.alpha, timeout=args.timeout)

    def data() -> dict[str, Any]:
        return {
            "holds": result.holds,
            "norm": result.norm.strings(),
            "alpha": result.alpha,
            "on_boundary": result.on_boundary,
            "items": model.names,
        }

    return Report(
        lambda: [str(result)],
        data,
        certificate=lambda: certificates.walk_summability(model.precision, result.alpha, result.holds),
        latex=lambda: _table({"norm": result.norm}),
    )


def _ising(model: Any, args: Namespace) -> Report:
    regime = ising_regime(model, args.degree)
    values = {"alpha": regime.alpha, "j_star": regime.j_star, "j_max": regime.j_max, "j_min": regime.j_min}

    def data() -> dict[str, Any]:
        details = {name: value.strings() for name, value in values.items()}
        edge = regime.strongest_edge and names_of(regime.strongest_edge, model.names)
        return {
            "holds": regime.holds,
            "norm": None,
            "ising": {**details, "degree": regime.degree, "strongest_edge": edge},
            "items": model.names,
        }

    return Report(
        lambda: [str(regime)],
        data,
        certificate=lambda: certificates.ising_regime(model, regime.degree, regime.holds),
        latex=lambda: _table(values),
    )


def _table(values: dict[str, Enclosure]) -> str:
    return present.latex.table(
        ["", "from", "to"], [[name, *value.strings(12)] for name, value in values.items()]
    )
