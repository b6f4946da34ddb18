"""What the commands on graphical models share: `--input`, a graph beside the model, and rounded numbers."""

import math
import os
import re
import unicodedata
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactpma import io, present
from exactpma.cli.inputs import add_input_options, find_items, load_matrix, reading_options
from exactpma.cli.options import whole_number
from exactpma.graphical.models.covariances import conditional_from_precision
from exactpma.graphical.models.discrete import DiscreteModel
from exactpma.graphical.models.gaussian import GaussianModel
from exactpma.graphical.models.ising import IsingModel
from exactpma.graphical.models.model import Model
from exactpma.graphical.models.moments import covariance_of_sums
from exactpma.graphical.models.observations import (
    counting_column,
    heads_counts,
    is_text,
    is_truth_text,
    refuse_counts,
)
from exactpma.graphical.models.variables import arrows_of, edges_of, graph_of
from exactpma.io.containers.names import is_count, refuse_look_alikes
from exactpma.io.containers.source import about, note, opened
from exactpma.io.containers.spelling import note_doubles
from exactpma.io.readers.graphs import graph_in
from exactpma.io.readers.tables import index_doubt, is_index_column
from exactpma.minors.table import names_of
from exactpma.numbers.rationals import parse_rational
from exactpma.numbers.reals import Real, enclose
from exactpma.runtime.errors import InputError, InputWarning, quoted

INPUTS = ("covariance", "precision", "gaussian-data", "discrete-data", "ising")
_LONG_FILE_BYTES = 1 << 16  # a shorter file does not repay loading NumPy
_ISING = {
    "coupling": IsingModel.from_couplings,
    "tanh": IsingModel.from_tanh,
    "weight": IsingModel.from_weights,
}


def add_model_options(
    parser: ArgumentParser, kinds: Sequence[str] = INPUTS, *, columns: bool = True, samples: bool = False
) -> None:
    parser.add_argument("file", metavar="FILE", help="a matrix, or a table with one observation a row")
    parser.add_argument("--input", choices=kinds, required=True, help="what the file holds")
    if columns:
        parser.add_argument("--columns", metavar="A,B", help="use only these variables")
    parser.add_argument(
        "--missing",
        choices=("refuse", "drop", "pairwise", "label") if "discrete-data" in kinds else ("refuse", "drop"),
        help="a missing cell is refused (default), drops its row, drops it only from the tests that need "
        "the cell (pairwise), or is a label of its own",
    )
    parser.add_argument("--factors", metavar="A,B", help="columns that hold labels, whatever they look like")
    counts = parser.add_mutually_exclusive_group()
    counts.add_argument(
        "--counts", metavar="COLUMN", help="it holds the rows' counts, weights or probabilities"
    )
    counts.add_argument(
        "--no-counts", action="store_true", help="every column is a variable, however it looks"
    )
    if samples:
        parser.add_argument(
            "--samples", type=whole_number(2), metavar="N", help="the observations behind a sample covariance"
        )
    if "ising" in kinds:
        parser.add_argument(
            "--ising-scale",
            choices=tuple(_ISING),
            help="the matrix holds J (default), tanh J or exp(2J), with the fields on its diagonal",
        )
    parser.set_defaults(columns=None, samples=None, ising_scale=None)  # also where they are not offered
    add_input_options(parser, "matrix", "table")


def load_model(args: Namespace, needed: Callable[[Sequence[str]], Iterable[int]] | None = None) -> Model:
    """The model in `args.file`. Of a table, only the columns that `needed` picks by their names are read."""
    columns, samples = args.columns, args.samples
    is_table = args.input.endswith("-data")
    for option, misplaced in (
        ("--missing", args.missing and not is_table),
        ("--counts", args.counts is not None and not is_table),
        ("--factors", args.factors is not None and not is_table),
        ("--samples", samples and args.input != "covariance"),
        ("--ising-scale", args.ising_scale and args.input != "ising"),
        ("--columns", columns is not None and args.input == "ising"),
        ("--symmetrize", args.symmetrize and is_table),
    ):
        if misplaced:
            raise InputError(f"{option} does not apply to --input {args.input}; leave it out")
    if is_table:
        return _streamed_data(args, needed) or _load_data(args, needed, args.missing or "refuse")
    kernel = load_matrix(args, args.file, expect="symmetric")
    with about(args.file):
        if args.input == "ising":
            return _ISING[args.ising_scale or "coupling"](kernel)
        if args.input == "precision":
            model = GaussianModel.from_precision(kernel)
        else:
            model = GaussianModel(kernel, samples=samples)
    if columns is None:
        return model
    chosen = find_items(columns, model.names)
    if args.input == "precision" and kernel.is_rational:
        return GaussianModel(conditional_from_precision(kernel, chosen, ()), names_of(chosen, model.names))
    return GaussianModel(model.covariance.submatrix(chosen), samples=samples)


def load_graph_on(path: str, names: Sequence[str], *, directed: bool | None = False) -> Any:
    """A graph file whose nodes are the model's variables, on their indices. Names go by 1..N too."""
    try:
        graph = graph_in(path, {}, directed, known_nodes=names)
    except InputError as error:
        if not re.search(r" --(?!directed|no-directed)[a-z]", str(error)):
            raise
        raise InputError(
            f"{error}. Here the options for reading apply to the model's file, so give that one to "
            "`exactpma separators GRAPH -o graph.json`, and use the file that it writes"
        ) from None
    nodes = names
    if not any(map(is_count, names)) and all(map(is_count, graph)):
        nodes = [str(number) for number in range(1, len(names) + 1)]
    with about(path):
        directed = graph.is_directed()
        return graph_of((arrows_of if directed else edges_of)(graph, nodes), names, directed=directed)


def named_test(test: tuple[int, int, Sequence[int]] | None, names: Sequence[str]) -> dict[str, Any] | None:
    if test is None:
        return None
    i, j, given = test
    return {"pair": [names[i], names[j]], "given": [names[k] for k in given]}


def enclosed(value: Real | Fraction | None, digits: int = 30) -> tuple[str, str] | None:
    return None if value is None else enclose(value, digits).strings(digits)


def decimal_cell(value: Real | Fraction) -> str:
    """Four significant digits, for a LaTeX table."""
    bounds = enclose(value, 20)
    if not bounds.upper or bounds.upper == math.inf:
        return present.latex.Raw(r"$\infty$" if bounds.upper else "$0$")
    rounded = Decimal(f"{Decimal(bounds.strings(20)[1]):.3e}")
    if -4 <= rounded.adjusted() < 4:
        return present.latex.Raw(f"${rounded:f}$")
    digits, exponent = f"{rounded:e}".split("e")
    return present.latex.Raw(rf"${digits} \times 10^{{{int(exponent)}}}$")


def _load_data(
    args: Namespace, needed: Callable[[Sequence[str]], Iterable[int]] | None, missing: str
) -> Model:
    """The model of a table, each of whose columns is a variable, a factor, the counts, or left out."""
    table, discrete = io.read_table(args.file, **reading_options(args)), args.input == "discrete-data"
    names, cells = table.names, list(zip(*table.rows, strict=True))
    asked = list(needed(names)) if needed else []
    counts = _counts_column(args, names, cells, asked)
    asked = _variables(args, table, asked if needed else None, counts)
    if not asked or set(asked) & set(counts):
        raise InputError(f"{quoted(args.counts)} holds the counts, so it is no variable; ask about others")
    factors = find_items(args.factors, names) if args.factors else ()
    labels = [j for j in asked if discrete or j in factors or is_text(cells[j]) or is_truth_text(cells[j])]
    numeric = [j for j in (*asked, *counts) if j not in labels]
    columns: dict[int, Sequence[Any]] = {j: cells[j] for j in labels}
    if numeric:
        columns |= zip(numeric, zip(*table.numbers(numeric), strict=True), strict=True)
    data = io.Table(
        tuple(names[j] for j in asked), list(zip(*(columns[j] for j in asked), strict=True)), table.lines
    )
    weights = columns[counts[0]] if counts else False
    chosen = [names[j] for j in factors if j in asked]
    with about(args.file):
        if not discrete:
            return GaussianModel.from_data(data, missing=missing, weights=weights, factors=chosen)
        if not (counts or factors or args.no_counts) and _is_crossed(cells):
            raise InputError(
                "the cells may be counts; if so, write a row for each cell, with its two labels and its "
                "count, and give --counts; if each row is one sample, give --no-counts"
            )
        model = DiscreteModel.from_data(data, missing=missing, weights=weights, factors=chosen)
        for j, levels in zip(asked, model.levels, strict=True):
            if j not in factors:
                _question_labels(names[j], levels)
    return model


def _variables(args: Namespace, table: io.Table, asked: list[int] | None, counts: Sequence[int]) -> list[int]:
    """The columns that `--columns` lists, or else those that a question names, or else all but the counts."""
    names = table.names
    if args.columns is not None:
        return [j for j in find_items(args.columns, names) if j not in counts]
    if asked is not None:
        return asked
    if args.row_names is None and len(names) > 1 and is_index_column(names[0], [r[0] for r in table.rows]):
        with about(args.file):
            raise index_doubt(names[0])
    return [j for j in range(len(names)) if j not in counts]


def _streamed_data(args: Namespace, needed: Callable[[Sequence[str]], Iterable[int]] | None) -> Model | None:
    """What `_load_data` gives, for a long and regular file; None for any other."""
    if args.file == "-" or not os.path.isfile(args.file) or os.path.getsize(args.file) < _LONG_FILE_BYTES:
        return None
    if args.counts is not None or args.factors is not None or args.missing == "label":
        return None
    from exactpma.graphical.models.array_sums import decimal_sums
    from exactpma.io.readers.long_tables import Irregular, LongTable, require

    discrete = args.input == "discrete-data"
    model: Model | None = None
    with (
        suppress(Irregular, InputError, InputWarning),
        warnings.catch_warnings(action="error", category=InputWarning),
        opened(args.file, reading_options(args)) as source,
    ):
        table = LongTable(args.file, source)
        names = table.head.names
        require(args.no_counts or not any(heads_counts(name, discrete=discrete) for name in names))
        asked = _variables(args, table.head, list(needed(names)) if needed else None, ())
        require(asked)
        chosen = tuple(names[j] for j in asked)
        if not discrete:
            blocks = ((digits[asked], decimals[asked]) for digits, decimals in table.decimals())
            samples, products, sums, scale = decimal_sums(blocks, len(asked))
            law = covariance_of_sums(samples, products, sums, scale)
            model = GaussianModel._of_sample(law, chosen, samples)
        else:
            levels, codes = table.labels()
            # If the other columns may list every joint value, the last may hold the counts.
            require(args.no_counts or math.prod(map(len, levels[:-1])) != codes.shape[1])
            for j in asked:
                _question_labels(names[j], levels[j])
            model = DiscreteModel._of_codes(chosen, tuple(levels[j] for j in asked), codes[asked])
    if model is not None and table.holds_doubles:
        note_doubles()
    return model


def _counts_column(
    args: Namespace, names: Sequence[str], cells: Sequence[Any], asked: Sequence[int]
) -> tuple[int, ...]:
    """The column of counts, if there is one. A column that a question names is meant as a variable."""
    if args.counts is not None:
        if len(found := find_items(args.counts, names)) != 1:
            raise InputError(f"--counts is {quoted(args.counts)}; give one column")
        return found
    if not args.no_counts:
        suspect = counting_column(names, cells, discrete=args.input == "discrete-data")
        if suspect is not None and suspect not in asked:
            with about(args.file):
                raise refuse_counts(names[suspect])
    return ()


def _is_crossed(columns: Sequence[Sequence[str | None]]) -> bool:
    """Whether a table looks like a cross-tabulation: whole numbers, too large and too varied to be labels."""
    counts = [column for column in columns if all(cell and cell.isdecimal() for cell in column)]
    varied = all(len(set(column)) == len(column) for column in counts)
    return (
        len(counts) > max(1, len(columns) - 2) and varied and any(len(cell or "") > 1 for cell in counts[0])
    )


def _question_labels(name: str, labels: Sequence[str]) -> None:
    """Labels are compared as text; say so where the user may have meant otherwise."""
    refuse_look_alikes(labels)
    if error := next((label for label in labels if re.fullmatch(r"#[A-Z/0]+[!?]", label)), None):
        raise InputError(f"column {quoted(name)}: {quoted(error)} is a spreadsheet's error; correct the cell")
    seen: dict[str | Fraction, str] = {}
    for label in labels:
        folded = unicodedata.normalize("NFKC", label).casefold()
        meaning: str | Fraction = folded
        with suppress(InputError):
            meaning = parse_rational(folded)
        if seen.setdefault(meaning, label) != label:
            twins = f"column {quoted(name)}: {quoted(seen[meaning])} and {quoted(label)}"
            if isinstance(meaning, Fraction):
                raise InputError(
                    f"{twins} are one number but different labels; spell it one way, "
                    "or list the column in --factors"
                )
            note(f"{twins} count as different labels")
            return
    words = [label for meaning, label in seen.items() if isinstance(meaning, str)]
    if words and 2 * len(words) < len(seen):
        note(f"column {quoted(name)}: {quoted(words[0])} counts as a label among numbers")
