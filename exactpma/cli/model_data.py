"""`--input gaussian-data` and `discrete-data`: which columns are variables, labels or counts."""

import re
import unicodedata
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from exactpma import io
from exactpma.cli.inputs import find_items, load_table
from exactpma.graphical.models.discrete import DiscreteModel
from exactpma.graphical.models.gaussian import GaussianModel
from exactpma.graphical.models.model import Model
from exactpma.graphical.models.observations import counting_column, is_text, is_truth_text, refuse_counts
from exactpma.io.containers.source import about, note
from exactpma.io.readers.tables import index_doubt, is_index_column
from exactpma.numbers.rationals import parse_rational
from exactpma.runtime.errors import InputError, quoted


def load_data(
    args: Namespace, needed: Callable[[Sequence[str]], Iterable[int]] | None, missing: str
) -> Model:
    table, discrete = load_table(args, args.file), args.input == "discrete-data"
    names, cells = table.names, list(zip(*table.rows, strict=True))
    asked = list(needed(names)) if needed else []
    counts = _counts(args, names, cells, asked)
    if getattr(args, "columns", None) is not None:
        asked = [j for j in find_items(args.columns, names) if j not in counts]
    elif not needed:
        asked = [j for j in range(len(names)) if j not in counts]
        if args.row_names is None and len(names) > 1 and is_index_column(names[0], cells[0]):
            with about(args.file):
                raise index_doubt(names[0])
    if not asked or set(asked) & set(counts):
        raise InputError(f"{quoted(args.counts)} holds the counts, so it is no variable; ask about others")
    factors = find_items(args.factors, names) if getattr(args, "factors", None) else ()
    labels = [j for j in asked if discrete or j in factors or is_text(cells[j]) or is_truth_text(cells[j])]
    numeric = [j for j in (*asked, *counts) if j not in labels]
    columns: dict[int, Sequence[Any]] = {j: cells[j] for j in labels}
    if numeric:
        columns |= zip(numeric, zip(*table.numbers(numeric), strict=True), strict=True)
    data = io.Table(
        tuple(names[j] for j in asked), list(zip(*(columns[j] for j in asked), strict=True)), table.lines
    )
    weights = columns[counts[0]] if counts else False
    with about(args.file):
        if not discrete:
            chosen = [names[j] for j in factors if j in asked]
            return GaussianModel.from_data(data, missing=missing, weights=weights, factors=chosen)
        model = DiscreteModel.from_data(data, missing=missing, weights=weights)
        if not (counts or factors or args.no_counts) and _is_crossed(cells):
            raise InputError(
                "the cells may be counts; if so, write a row for each cell, with its two labels and its "
                "count, and give --counts; if each row is one sample, give --no-counts"
            )
        for j, levels in zip(asked, model.levels, strict=True):
            if j not in factors:
                _refuse_measurements(names[j], levels, None if counts else len(data.rows))
                _question_labels(names[j], levels)
    return model


def _counts(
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


def _refuse_measurements(name: str, labels: Sequence[str], samples: int | None) -> None:
    """A column whose values hardly repeat determines every other, so that any test given it is void."""
    if samples is None:
        return
    decimals = any(re.fullmatch(r"-?[0-9]*[.,][0-9]*[1-9][0-9]*(?:[eE].*)?", label) for label in labels)
    if len(labels) == samples >= (3 if decimals else 5):
        how_many = "every value is different"
    elif len(labels) > max(4 if decimals else 20, samples // 2):
        how_many = f"{len(labels):,} of {samples:,} values are different"
    else:
        return
    raise InputError(
        f"in column {quoted(name)} {how_many}, so these are no labels; give --input gaussian-data for "
        "measurements, --row-names if it names the rows, or list it in --factors if they are labels"
    )


def _question_labels(name: str, labels: Sequence[str]) -> None:
    """Labels are compared as text; say so where the user may have meant otherwise."""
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
