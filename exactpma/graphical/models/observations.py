"""Data tables as columns: their labels, their missing cells, and the weights or counts of their rows."""

import math
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from exactpma.graphical.models.model import Gaps
from exactpma.graphical.models.variables import has_numbered_labels, index_of
from exactpma.linalg.unpacking import is_sequence, item_names
from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.errors import InputError, InputWarning, LimitError, as_typed, option, quoted, warn
from exactpma.runtime.libraries import np
from exactpma.runtime.limits import MAX_DIGITS, MAX_ITEMS

Column: TypeAlias = Any
"""The cells of one variable: a list, a tuple or a NumPy array."""
MISSING_LABEL = "(missing)"
_TRUTHS = {"false": 0, "true": 1}

_COUNTS = re.compile(r"counts?|cnt|freq|frequency|frequencies|n|nn|prob|probs|probability|proportion")
_ALSO_MEASUREMENTS = re.compile(r"weights?|wt|w|p|pr|cases|total|number|size|percent|pct")


class Observations(NamedTuple):
    names: tuple[str, ...]
    columns: list[Column]
    gaps: list[set[int]]
    """The rows that each column lacks. Only pairwise deletion leaves any."""
    weights: list[int] | None
    """Positive and whole; None when each row counts once."""
    samples: int | None
    """None when the weights were no counts."""
    categorical: list[int]
    numbered: bool

    @property
    def missing(self) -> Gaps | None:
        if not any(self.gaps):
            return None
        rows = range(len(self.columns[0]))
        masks = (int("".join("01"[row in gaps] for row in reversed(rows)), 2) for gaps in self.gaps)
        return Gaps(tuple(masks), self.weights, sum(self.weights) if self.weights else len(rows))


def read_columns(
    data: Any, names: Iterable[object] | None, missing: str, weights: Any, *, discrete: bool
) -> Observations:
    """The columns of a list of rows, an array, a data frame or a table read from a file."""
    rules = ("refuse", "drop", "pairwise", "label") if discrete else ("refuse", "drop", "pairwise")
    if missing not in rules:
        raise InputError(f"missing is {quoted(missing)}; for this kind of data choose {' or '.join(rules)}")
    found, columns = _unpack(data)
    if not columns or not len(columns[0]):
        raise InputError("the table is empty; give one row for each observation")
    if len(columns) > MAX_ITEMS:
        raise LimitError(
            f"the table has {len(columns):,} columns, past the limit of {MAX_ITEMS:,}; drop some"
        )
    names = None if names is None else list(names)
    titles, size = list(item_names(found if names is None else names, len(columns))), len(columns[0])
    sources = zip(titles, data.items() if hasattr(data, "items") else (), strict=False)
    categorical = {title for title, (_, cells) in sources if str(getattr(cells, "dtype", "")) == "category"}

    def place(row: int) -> str:
        lines = getattr(data, "lines", None)
        return f"line {lines[row]}" if isinstance(lines, Sequence) else f"row {row + 1}"

    whole, samples = _row_weights(weights, titles, columns, map(place, range(size)), discrete)
    unseen = {row for row, weight in enumerate(whole or ()) if not weight}
    gaps = [_missing_rows(column) - unseen for column in columns]
    incomplete = set().union(*gaps)
    if incomplete and missing == "refuse":
        row = min(incomplete)
        title = next(title for title, rows in zip(titles, gaps, strict=True) if row in rows)
        raise InputError(
            f"{place(row)}, column {quoted(title)} is missing ({sum(map(len, gaps)):,} missing in all); "
            f"fill the cells, or choose a rule: {' or '.join(option('missing', rule) for rule in rules[1:])}"
        )
    if incomplete and missing == "label":
        columns = [
            [MISSING_LABEL if row in rows else cell for row, cell in enumerate(column)]
            for column, rows in zip(columns, gaps, strict=True)
        ]
    if dropped := unseen | incomplete if missing == "drop" else unseen:
        kept = [row for row in range(size) if row not in dropped]
        if not kept:
            raise InputError(
                f"every row has a missing cell; use fewer columns, or {option('missing', 'pairwise')}"
            )
        if dropped != unseen:
            warn(f"dropped {len(incomplete):,} rows with missing cells; {len(kept):,} remain", InputWarning)
        columns = [c[kept] if hasattr(c, "dtype") else [c[row] for row in kept] for c in columns]
        whole = whole and [whole[row] for row in kept]
        samples = samples and (sum(whole) if whole else len(kept))
    gaps = [_missing_rows(column) if missing == "pairwise" else set() for column in columns]
    factors = [i for i, title in enumerate(titles) if title in categorical]
    return Observations(
        tuple(titles), columns, gaps, whole, samples, factors, has_numbered_labels(data, names)
    )


def _row_weights(
    weights: Any, titles: list[str], columns: list[Column], places: Iterable[str], discrete: bool
) -> tuple[list[int] | None, int | None]:
    """The rows' weights and the number of samples. A column that holds the weights is taken out."""
    size = len(columns[0])
    if weights is None and (counts := counting_column(titles, columns, discrete=discrete)) is not None:
        raise refuse_counts(titles[counts])
    if weights is None or weights is False:
        return None, size
    if isinstance(weights, str) and len(titles) > 1:
        position = index_of(weights, titles)
        del titles[position]
        return whole_weights(columns.pop(position), places)
    if is_sequence(weights):
        weights = list(weights.__array__() if hasattr(weights, "__array__") else weights)
    if not is_sequence(weights) or len(weights) != size:
        mend = f"give a column's name, or a number for each of the {size:,} rows"
        raise InputError(f"weights is {quoted(weights)}; {mend}")
    return whole_weights(weights, places)


def level_codes(column: Column, name: str, gaps: Collection[int] = ()) -> tuple[tuple[Any, ...], Any]:
    """The levels of a column of labels, and an array of each cell's place among them; -1 in the gaps."""
    is_plain_array = hasattr(column, "dtype") and column.dtype.kind in "iubfU"
    if is_plain_array and not gaps:
        values = np.unique(column)
        return tuple(values.tolist()), np.searchsorted(values, column)
    cells = column.tolist() if is_plain_array else column
    try:
        present = {cell for row, cell in enumerate(cells) if row not in gaps}
    except TypeError:
        raise InputError(f"column {quoted(name)} holds a list or the like; give plain labels") from None
    levels = sorted(present, key=lambda v: (0, v, "") if isinstance(v, int) else (1, 0, str(v)))
    places = {level: place for place, level in enumerate(levels)}
    return tuple(levels), np.array([-1 if row in gaps else places[cell] for row, cell in enumerate(cells)])


def _all_words(column: Column, fits: Callable[[str], bool]) -> bool:
    found = False
    for cell in column:
        if not _is_gap(cell):
            if not (isinstance(cell, str) and fits(cell)):
                return False
            found = True
    return found


def is_truth_text(column: Column) -> bool:
    return _all_words(column, lambda cell: cell.casefold() in _TRUTHS)


def is_text(column: Column) -> bool:
    """Whether each cell starts with a letter. `1,5` and `12 kg` are faulty numbers sooner than labels."""
    are_words = _all_words(column, lambda cell: cell[:1].isalpha() and not cell.startswith("sqrt("))
    return are_words and not is_truth_text(column)


def truth_values(column: Column) -> Column:
    """TRUE and FALSE as 1 and 0, which is what a factor of two levels comes to."""
    return [_TRUTHS.get(str(cell).casefold()) for cell in column] if is_truth_text(column) else column


def _unpack(data: Any) -> tuple[Any, list[Any]]:
    if hasattr(data, "columns") and hasattr(data, "dtypes"):
        labels = list(data.columns)
        item_names(labels, len(labels))
        columns = [data[label].to_numpy() for label in labels]
        return (None if labels == list(range(len(labels))) else labels), columns
    if hasattr(data, "mask") and hasattr(data, "filled"):
        data = data.tolist()  # masked cells become None
    if hasattr(data, "dtype") and hasattr(data, "__array__"):
        array = data.__array__()
        if array.ndim != 2:
            raise InputError(f"the array has {array.ndim} dimensions; a table has 2")
        return None, list(array.T.copy())
    if isinstance(data, Mapping):
        if not all(is_sequence(column) for column in data.values()):
            raise InputError("a value of the mapping is not a list; give one list for each column")
        columns = [list(column) for column in data.values()]
        if len(set(map(len, columns))) > 1:
            raise InputError("the columns differ in length; give every column one cell for each observation")
        return list(data), columns
    found, rows = None, data
    if hasattr(data, "names") and hasattr(data, "rows"):
        found, rows = data.names, data.rows
    if not is_sequence(rows):
        raise InputError(f"{quoted(data)} is not a table; give a list of rows, or use read_table for a file")
    rows = list(rows)
    for number, row in enumerate(rows, 1):
        if type(row) not in (list, tuple) and not (is_sequence(row) and hasattr(row, "__len__")):
            raise InputError(f"row {number} is {quoted(row)}, not a list of cells; give a list of rows")
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} cells, but row 1 has {len(rows[0])}; even them")
    return found, list(zip(*rows, strict=True))


def _missing_rows(column: Column) -> set[int]:
    if hasattr(column, "dtype") and column.dtype.kind != "O":
        return set((column != column).nonzero()[0].tolist())
    return {row for row, cell in enumerate(column) if type(cell) is not Fraction and _is_gap(cell)}


def _is_gap(cell: object) -> bool:
    """None, or a value unequal to itself: NaN, NaT and pandas' NA."""
    return cell is None or str(cell == cell) != "True"


def whole_weights(weights: Iterable[Any], places: Iterable[str]) -> tuple[list[int], int | None]:
    """Integers in proportion to the weights, and the number of samples if the weights were whole."""
    exact = []
    for weight, place in zip(weights, places, strict=False):
        try:
            exact.append(to_fraction(weight))
        except InputError:
            exact.append(Fraction(-1))
        if exact[-1] < 0:
            shown = "missing" if weight is None else quoted(weight)
            raise InputError(f"the weight of {place} is {shown}; give a number that is not negative")
    if not any(exact):
        raise InputError("no state has a positive weight; give at least one")
    scale = common_denominator({weight.denominator for weight in exact}, "weights", "round them")
    whole = [weight.numerator * (scale // weight.denominator) for weight in exact]
    return whole, sum(whole) if scale == 1 else None


def common_denominator(denominators: Iterable[int], what: str, mend: str) -> int:
    common = 1
    for denominator in denominators:
        if (common := math.lcm(common, denominator)).bit_length() > 4 * MAX_DIGITS:
            raise LimitError(
                f"the {what}' common denominator is past the limit of {MAX_DIGITS:,} digits; {mend}"
            )
    return common


def states_and_weights(table: Any) -> tuple[list[tuple[Hashable, ...]], list[Any], list[Any] | None]:
    """The states, their weights and any names of variables, from a mapping, an array or pandas' tables."""
    if hasattr(table, "columns") and hasattr(table, "index"):  # a cross-tabulation
        names, weights = [*table.index.names, *table.columns.names], list(table.to_numpy().ravel())
        states = [(*_state(a), *_state(b)) for a, b in product(table.index, table.columns)]
    elif hasattr(table, "index") and hasattr(table, "to_numpy"):  # `value_counts`
        names, weights = list(table.index.names), list(table.to_numpy())
        states = list(map(_state, table.index))
    elif isinstance(table, Mapping):
        names, states, weights = [None], list(map(_state, table)), list(table.values())
    else:
        array = np.asarray(table) if hasattr(table, "__array__") else np.array(table, dtype=object)
        if not array.ndim:
            raise InputError(
                f"{quoted(table)} is no table; give an array, or a mapping from states to weights"
            )
        names, states, weights = [None], list(np.ndindex(array.shape)), list(array.ravel())
    return states, weights, None if None in names else names


def _state(key: Hashable) -> tuple[Hashable, ...]:
    return key if isinstance(key, tuple) else (key,)


def counting_column(names: Sequence[str], columns: Sequence[Column], *, discrete: bool) -> int | None:
    """A column that seems to count the rows: the others are labels, and no row of theirs repeats.

    It must be headed like counts. In a discrete table a last column of any name will do, if the others list
    every joint value and it holds probabilities, or numbers too large to be labels.
    """
    for place in reversed(range(len(names) if len(names) > 2 else 0)):
        headed = heads_counts(names[place], discrete=discrete)
        if headed or (discrete and place == len(names) - 1):
            others = [column for k, column in enumerate(columns) if k != place]
            if _looks_like_counts(columns[place], others, headed):
                return place
    return None


def heads_counts(name: str, *, discrete: bool) -> bool:
    heading = name.casefold()
    return bool(_COUNTS.fullmatch(heading) or (discrete and _ALSO_MEASUREMENTS.fullmatch(heading)))


def _looks_like_counts(column: Column, others: Sequence[Column], headed: bool) -> bool:
    rows, seen = len(column), set()
    try:
        for state in zip(*others, strict=True):
            if state in seen:
                return False
            seen.add(state)
        levels = [len(set(other)) for other in others]
        if max(levels) > max(2, rows // 2) or not (headed or (min(levels) > 1 and math.prod(levels) == rows)):
            return False
        values = [to_fraction(cell.replace(",", ".") if isinstance(cell, str) else cell) for cell in column]
    except (InputError, TypeError):
        return False
    chances = Fraction(49, 50) < sum(values, Fraction(0)) < Fraction(51, 50) and max(values) < 1
    return min(values) >= 0 and (headed or chances or max(values) > rows)


def refuse_counts(name: str) -> InputError:
    counts = as_typed(command="--counts", python="weights=")
    no_counts = as_typed(command="--no-counts", python="weights=False")
    return InputError(
        f"column {quoted(name)} looks like counts or probabilities of the rows, not like a variable; name it "
        f"with {counts}, or give {no_counts} if it is a variable"
    )
