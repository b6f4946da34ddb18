"""What the actions share: reading a kernel, and showing numbers, tables and kernels."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactpma import certificates, dpp, io, present
from exactpma.cli.inputs import add_input_options, find_items, load_matrix, reading_options
from exactpma.cli.options import add_budget, add_outputs, add_shrink, whole_number
from exactpma.cli.report import Report
from exactpma.dpp.admissibility import decide_admissible, rounding_mend
from exactpma.dpp.features import Features
from exactpma.io.containers.source import about, label_of
from exactpma.io.readers.matrices import read_rows
from exactpma.io.writers import matrix_cells
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import names_of
from exactpma.numbers.complexes import is_real
from exactpma.numbers.conversion import Number, format_number
from exactpma.numbers.reals import approximately
from exactpma.pma.finding import Finding
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputWarning, warn
from exactpma.runtime.wording import aligned

_WIDEST_EXACT = 48

Model = Kernel | Features


def add_kernel(parser: ArgumentParser, *, seed: bool = False) -> None:
    parser.add_argument("kernel", metavar="KERNEL", help="a file, or - for standard input")
    add_reading(parser)
    add_budget(parser, seed=seed)


def add_reading(parser: ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--ensemble", action="store_true", help="the matrix is L, not the marginal kernel K")
    form.add_argument("--features", action="store_true", help="the file holds V, a row an item, and L = V Vᵀ")
    add_shrink(parser)
    add_input_options(parser, "matrix")


def add_size(parser: ArgumentParser) -> None:
    parser.add_argument("--size", type=whole_number(0), metavar="K", help="Y has exactly K items: the k-DPP")


def add_items(parser: ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(flag, action="append", metavar="A,B", help=meaning)


def add_kernel_outputs(parser: ArgumentParser, *, certificate: bool = False) -> None:
    add_outputs(parser, output="the matrix", latex=True, plot="its signed graph", certificate=certificate)


def items_of(texts: Sequence[str] | None, kernel: Model) -> set[int]:
    """The items that the uses of one option name."""
    return {item for text in texts or () if text.strip() for item in find_items(text, kernel.names)}


def load_model(args: Namespace, path: str) -> tuple[Model, Callable[[], str | None]]:
    """The DPP, and a way to learn which option would mend it, should it be inadmissible."""
    if args.features:
        table = read_rows(path, **reading_options(args))
        with about(path):
            features = Features(table.rows, table.names)
        return dpp.shrink(features.kernel, args.shrink) if args.shrink else features, lambda: None
    matrix = load_matrix(args, path)
    marginal = dpp.from_ensemble if args.ensemble else Kernel
    kernel = marginal(matrix)

    def mend() -> str | None:
        if found := rounding_mend(matrix, marginal):
            return found
        like_ensemble = not args.ensemble and any(kernel[i, i].real > 1 for i in range(kernel.n))
        return "if the matrix is L, add --ensemble" if like_ensemble else None

    return dpp.shrink(kernel, args.shrink) if args.shrink else kernel, mend


def as_marginal(model: Model) -> Kernel:
    return model.kernel if isinstance(model, Features) else model


def load_model_noting_doubt(args: Namespace, path: str) -> tuple[Model, dict[str, Any]]:
    """The DPP and its JSON keys. The formulas hold for any matrix, so an inadmissible one gets a note."""
    model, mend = load_model(args, path)
    if isinstance(model, Features):
        return model, admissibility(model, Finding(True, ""))
    finding = decide_admissible(model, jobs=args.jobs, deadline=Deadline(args.timeout))
    if not finding.holds:
        state = "is not admissible" if finding.holds is False else "may not be admissible"
        outcome = "are not" if finding.holds is False else "may not be"
        message = f"{label_of(path)} {state} ({finding.reason}), so these numbers {outcome} probabilities"
        warn("; ".join(filter(None, [message, mend()])), InputWarning)
    return model, admissibility(model, finding)


def load_noting_doubt(args: Namespace, path: str) -> tuple[Kernel, dict[str, Any]]:
    model, keys = load_model_noting_doubt(args, path)
    return as_marginal(model), keys


def admissibility(kernel: Model, finding: Finding[Any]) -> dict[str, Any]:
    found = finding.witness
    witness = found and {"subset": names_of(found.subset, kernel.names), "probability": found.probability}
    return {"items": kernel.names, "admissible": finding.holds, "witness": witness}


def _certificate(kernel: Kernel, finding: Finding[Any]) -> dict[str, Any] | None:
    if finding.witness is not None:
        return certificates.inadmissible(kernel, finding.witness.subset)
    return certificates.admissible(kernel) if finding.holds else None


def decimal(value: Number) -> str:
    if not is_real(value):
        return f"{decimal(value.real)}+{decimal(value.imag or Fraction(0))}*i".replace("+-", "-")
    return approximately(value if isinstance(value, Fraction) else Fraction(float(value.real)), 6)


def stated(value: Number) -> str:
    exact = format_number(value)
    return exact if exact.lstrip("-").isdigit() else f"{exact} = {decimal(value)}"


def table_report(
    header: Sequence[str], rows: Callable[[], Iterable[Sequence[Any]]], data: Callable[[], dict[str, Any]]
) -> Report:
    """Rows of labels that end in one exact number. The text gives it rounded, and in full if it is short."""

    def text() -> Iterator[str]:
        lines = [[*header, "exactly"]]
        for *labels, value in rows():
            exact = format_number(value)
            lines.append([*labels, decimal(value), exact if len(exact) <= _WIDEST_EXACT else "(see --json)"])
        yield from aligned(lines, "<")

    return Report(
        text,
        data,
        save=lambda path: io.write_table(header, rows(), path),
        latex=lambda: present.latex.table(header, rows()),
    )


def kernel_report(
    args: Namespace, kernel: Kernel, remark: str, finding: Finding[Any] | None = None, **keys: Any
) -> Report:
    """The text is CSV under a comment, for the next command to read. `finding` is about admissibility."""

    def text() -> Iterator[str]:
        yield f"# {remark}"
        if not args.output:
            yield from map(",".join, matrix_cells(kernel))

    return Report(
        text,
        lambda: {"items": kernel.names, "kernel": kernel} | keys,
        save=lambda path: io.write_matrix(kernel, path),
        certificate=None if finding is None else lambda: _certificate(kernel, finding),
        latex=lambda: present.latex.matrix(kernel),
        plot=lambda path: present.networks.draw_signed_graph(kernel, path),
    )
