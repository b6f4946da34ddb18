import pickle
from decimal import Decimal
from fractions import Fraction

import flint
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, LimitError
from exactpma.linalg.determinants import determinant
from exactpma.numbers.rationals import format_rational, parse_rational
from tests.strategies import awkward_matrices

ROWS = [[0.1, 2], [-0.25, 3]]
EXPECTED = ((Fraction(1, 10), 2), (Fraction(-1, 4), 3))


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        [["1e-1", " +2 "], ["−1/4", "3."]],
        [[Decimal("0.1"), np.int8(2)], [flint.fmpq(-1, 4), flint.fmpz(3)]],
        np.array(ROWS),
        np.array(ROWS, dtype=np.float32),
        np.array(ROWS, dtype=complex),
        scipy.sparse.csr_array(ROWS),
        sympy.Matrix(ROWS),
        sympy.Matrix(EXPECTED),
        flint.fmpq_mat([[flint.fmpq(1, 10), 2], [flint.fmpq(-1, 4), 3]]),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS[::-1], columns=["a", "b"], index=["b", "a"]),
    ],
)
def test_every_source_means_what_is_written(source):
    assert Kernel(source).rows == EXPECTED


def test_a_frame_keeps_long_integers_beside_floats():
    kernel = Kernel(pd.DataFrame({"a": [2**60 + 1, 0], "b": [0.5, 1.0]}))
    assert (kernel[0, 0], kernel.names) == (2**60 + 1, ("a", "b"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([[1, 2, 3], [4, 5, 6]], "row 1 has 3 entries"),
        ([[1, 2], [3]], "row 2 has 1 entries"),
        ([[1, float("nan")], [3, 4]], "row 1, column 2"),
        ([[1, 2], ["1/0", 4]], "row 2, column 1: '1/0' divides by zero"),
        ([["1 2/3"]], "not a finite number"),
        ([["1_0"]], "not a finite number"),
        ([[sympy.pi]], "not a rational"),
        (["12", "34"], "row 1"),
        ("kernel.csv", "read_matrix"),
        (np.zeros(4), "1 dimensions"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 2), "masked"),
    ],
)
def test_bad_matrices(source, message):
    with pytest.raises(InputError, match=message):
        Kernel(source)


@pytest.mark.parametrize("indices", [[0, 0], [2], [-1], [0.5], 1])
def test_bad_subsets(indices):
    with pytest.raises(InputError):
        Kernel(ROWS).minor(indices)


@pytest.mark.parametrize("text", ["1e999999999", "1e-" + "9" * 5000, "7" * 300_000], ids=len)
def test_numbers_past_the_limits(text):
    with pytest.raises(LimitError):
        parse_rational(text)


def test_a_kernel_is_a_value():
    kernel = Kernel(ROWS, names="ab")
    kernel.det()
    copy = pickle.loads(pickle.dumps(kernel))
    assert {kernel, copy, Kernel(EXPECTED)} == {kernel}
    assert copy.names == ("a", "b")
    with pytest.raises(AttributeError):
        kernel.rows = ()
    with pytest.raises(TypeError):
        kernel[0, 0] = 1


@given(st.fractions(), st.sampled_from([1, 3**2000, 7**9000]))
def test_numbers_round_trip_at_any_length(value, factor):
    for number in (value * factor, value / factor):
        assert parse_rational(format_rational(number)) == number


@given(awkward_matrices(range(1, 6)))
def test_conversions_and_determinants_agree(kernel):
    assert Kernel(kernel.to_sympy()) == Kernel(kernel.to_flint()) == Kernel(kernel.to_numpy()) == kernel
    assert eval(repr(kernel)) == kernel
    assert kernel.det() == determinant(kernel.rows) == kernel.to_sympy().det()
    assert kernel.to_networkx().number_of_edges() == np.count_nonzero(kernel.to_numpy())
