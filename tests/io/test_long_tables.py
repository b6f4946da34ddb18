"""The streaming reader gives the plain reader's model, or hands over to it."""

import random
import warnings
from argparse import ArgumentParser
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from exactpma.cli.models import _load_data, _streamed_data, add_model_options
from exactpma.graphical import DiscreteModel

ROWS = 2100
CELLS = {
    "fixed": lambda rng: f"{rng.gauss(0, 9):.3f}",
    "shortest": lambda rng: repr(rng.gauss(0, 1) * 10 ** rng.randint(-7, 3)),
    "savetxt": lambda rng: f"{rng.choice([0, rng.gauss(0, 1), rng.gauss(0, 1e-6)]):.18e}",
    "mixed": lambda rng: rng.choice(["0", "-0.", "+.5", "007", "1E3", "-2e-20", "-899999999999999999"]),
    "digits": lambda rng: rng.choice(["0", "1", "-1", "10"]),
    "words": lambda rng: rng.choice(["no", '"no"', "été", "sehr_unzufrieden", "ganz_unzufrieden", ">=3"]),
}
ODD_CELLS = [
    *("", "NA", ".", "-", "1.2.3", "1-2", "--1", "1e", "e1", "1e1.0", "1e1e1", "1e999", "1e99", "1/3", "5%"),
    *("9223372036854775808", "1" * 30, "0.10000000000000001", "1.0", "01", " 1", "1,5", "1 000", "−1", "#"),
    *("1.000000000000000001e+00", "1.000000000000000000e+22", "inf", "nan"),
    *("No", "total", "a", "'-1", '"a', "a;", "#DIV/0!", "1\n", "1\n2", "True", "e\u0301te\u0301", "1_0"),
]


def rows_of(kind, seed=0, count=ROWS):
    rng = random.Random(seed)
    return [["a", "b", "c"]] + [[CELLS[kind](rng) for _ in range(3)] for _ in range(count)]


def readings(saved, rows, kind, *flags, delimiter=",", ending="\n"):
    """What each reader makes of the rows. None if the stream hands them over."""
    parser = ArgumentParser()
    add_model_options(parser)
    path = saved("#" + " " * 70_000 + ending + ending.join(map(delimiter.join, rows)))
    data = "discrete-data" if kind in ("digits", "words") else "gaussian-data"
    args = parser.parse_args([str(path), "--input", data, *flags])
    fast = with_notes(_streamed_data, args, None)
    return fast and (fast, with_notes(_load_data, args, None, "refuse"))


def with_notes(load, *arguments):
    with warnings.catch_warnings(record=True, action="always") as notes:
        model = load(*arguments)
    assert model or not notes
    return model and (contents(model), [str(note.message) for note in notes])


def contents(model):
    if hasattr(model, "codes"):
        return model.names, model.samples, model.levels, model.codes.tolist(), model.counts
    return model.names, model.samples, model.means, model.covariance.rows


@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize(("delimiter", "index"), [(",", None), (",", "{}"), (" ", '"{}"'), ("\t", None)])
def test_regular_files_are_streamed(saved, kind, delimiter, index):
    header, *rows = rows_of(kind)
    if index:
        header = ["", *header] if delimiter == "," else header
        rows = [[index.format(number), *row] for number, row in enumerate(rows, int(delimiter == " "))]
    fast, plain = readings(
        saved, [header, *rows], kind, "--columns", "c,a", delimiter=delimiter, ending="\r\n"
    )
    assert fast == plain


@settings(max_examples=50, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(list(CELLS)),
    st.sampled_from(ODD_CELLS) | st.text("0123456789.-+eE", max_size=22),
    st.sampled_from([0, 1, ROWS - 1, ROWS]),
    st.integers(0, 2),
    st.sampled_from(",; "),
)
def test_an_odd_cell_is_read_alike_or_handed_over(saved, kind, cell, row, column, delimiter):
    rows = rows_of(kind)
    rows[row][column] = cell
    if both := readings(saved, rows, kind, delimiter=delimiter):
        assert both[0] == both[1]


@pytest.mark.parametrize("value", [0.1, -1.0, 9.99, 123456.789, 3e-5, 7e-12])
def test_a_last_digit_that_no_double_prints_is_handed_over(saved, value):
    figures, exponent = f"{value:.18e}".split("e")
    wrong = f"{figures[:-1]}{int(figures[-1]) ^ 1}e{exponent}"
    assert readings(saved, [*rows_of("savetxt"), [wrong] * 3], "savetxt") is None


def test_later_blocks_may_have_more_decimals(saved):
    rows = [*rows_of("fixed", count=22_000), ["1e-9", "2", "3"]]
    fast, plain = readings(saved, rows, "fixed")
    assert fast == plain


@pytest.mark.parametrize("last", [["a", "b", "c"], ["Total", "no", "no"], ["no", "no"], ["no", "NO", "no"]])
def test_a_last_row_that_needs_a_word_is_handed_over(saved, last):
    assert readings(saved, [*rows_of("words"), last], "words") is None


def test_a_table_of_counts_is_handed_over(saved):
    rows = [[str(a), str(b), "9999"] for a in range(50) for b in range(50)]
    assert readings(saved, [["a", "b", "c"], *rows], "digits") is None


def test_long_tables_are_counted_alike_by_bits():
    _, *rows = rows_of("digits")
    law = DiscreteModel(rows).marginal([0, 1, 2])
    assert {state: share * ROWS for state, share in law.items()} == Counter(map(tuple, rows))
