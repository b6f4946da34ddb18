"""The actions about baskets: sample and learn."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactpma import dpp, io
from exactpma.cli.commands.dpp import common
from exactpma.cli.commands.dpp.kernels import movement
from exactpma.cli.inputs import add_input_options, reading_options
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report
from exactpma.io.containers.names import name_cell
from exactpma.io.writers import require_basket_names
from exactpma.minors.table import names_of
from exactpma.runtime.wording import aligned

_MAX_SHOWN_ITEMS = 12
_MAX_SHOWN_CYCLES = 10


def configure_sample(parser: ArgumentParser) -> None:
    parser.add_argument("--count", type=whole_number(0), default=1, metavar="M", help="baskets (default: 1)")
    parser.add_argument(
        "--assume-admissible", action="store_true", help="draw even if admissibility is too costly to decide"
    )
    common.add_size(parser)
    common.add_kernel(parser, seed=True)
    add_outputs(parser, output="the baskets")


def sample(args: Namespace) -> Report:
    """Draw baskets with exactly the law of the DPP, one a line. An empty line is an empty basket.

    exactpma dpp sample kernel.csv --count 1000 --seed 7 > baskets.txt
    exactpma dpp sample vectors.csv --features --size 5
    """
    kernel, mend = common.load_model(args, args.kernel)
    options = {key: getattr(args, key) for key in ("size", "seed", "assume_admissible", "jobs", "timeout")}
    try:
        drawn = dpp.sample(kernel, args.count, **options)
    except dpp.InadmissibleKernel as refusal:
        refusal.mend = refusal.mend or mend()
        raise

    def text() -> Iterator[str]:
        if args.output:
            yield f"wrote {len(drawn):,} baskets"
        else:
            require_basket_names(kernel.names)
            cells = [name_cell(name) for name in kernel.names]
            yield from (",".join([cells[i] for i in basket]) for basket in drawn)

    def data() -> dict[str, Any]:
        samples = (names_of(basket, kernel.names) for basket in drawn)
        return {"items": kernel.names, "admissible": drawn.admissible.holds, "samples": samples}

    return Report(text, data, save=lambda path: io.write_baskets(drawn, kernel.names, path))


def configure_learn(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("baskets", metavar="BASKETS", help="a file with one basket a line, or - for standard input")
    add("--level", default="0.01", metavar="P", help="the chance of keeping any false edge (default: 0.01)")
    add("--admissible", action="store_true", help="move the estimate, if need be, until it is admissible")
    add("--symmetric", action="store_true", help="fit a symmetric kernel: keep only the pairs that repel")
    add("--dropped-empty", type=whole_number(0), default=0, metavar="COUNT", help="empty baskets to put back")
    add_input_options(parser, "baskets")
    add_budget(parser)
    common.add_kernel_outputs(parser, certificate=True)


def learn(args: Namespace) -> Report:
    """Estimate a signed kernel from baskets, by the method of moments.

    exactpma dpp learn baskets.txt --admissible -o kernel.csv
    """
    options = ("level", "symmetric", "admissible", "dropped_empty", "jobs", "timeout")
    baskets = io.read_baskets(args.baskets, **reading_options(args))
    estimate = dpp.learn(baskets, **{key: getattr(args, key) for key in options})
    kernel, names = estimate.kernel, estimate.kernel.names
    report = common.kernel_report(
        args,
        kernel,
        "",
        estimate.admissible,
        **common.admissibility(kernel, estimate.admissible),
        moved=estimate.repair and movement(estimate.repair),
        baskets=str(estimate.basket_count),
        edges=({"pair": names_of(edge, names), "sign": str(sign)} for edge, sign in estimate.edges.items()),
        undetermined=[names_of(cycle, names) for cycle in estimate.undetermined],
    )
    return replace(report, text=lambda: _described(estimate, args))


def _described(estimate: "dpp.Estimate", args: Namespace) -> Iterator[str]:
    kernel, names = estimate.kernel, estimate.kernel.names
    yield from str(estimate).splitlines()
    if not estimate.admissible.holds:
        yield f"  {estimate.admissible.reason}; --admissible gives a kernel that is"
    if guessed := estimate.undetermined:
        cycles = ["(" + " ".join(names_of(cycle, names)) + ")" for cycle in guessed[:_MAX_SHOWN_CYCLES]]
        if len(guessed) > len(cycles):
            cycles.append(f"and {len(guessed) - len(cycles):,} more, listed by --json")
        yield f"the signs of these cycles are guesses: {' '.join(cycles)}"
    if kernel.n <= _MAX_SHOWN_ITEMS:
        yield "the kernel, rounded:"
        rows = [
            [name, *(f"{float(x): .4f}" if x else " 0" for x in row)]
            for name, row in zip(names, kernel, strict=True)
        ]
        yield from aligned([["", *(f" {name}" for name in names)], *rows], "<")
    if not args.output:
        yield "-o FILE or --json gives the kernel exactly"
