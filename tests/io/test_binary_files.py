import datetime
import re
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from exactpma import InputError, Kernel
from exactpma.io import read_baskets, read_graph, read_matrix, read_table

ARRAY = np.array([[0.1, -2], [3e-7, 0]])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("dtype", ["f4", ">f8", "c16", "U20", "S20"])
def test_a_float_is_the_decimal_it_prints_as(tmp_path, dtype):
    np.save(tmp_path / "k.npy", np.asfortranarray(ARRAY.astype(dtype)))
    assert read_matrix(tmp_path / "k.npy") == Kernel([["1/10", -2], ["3e-7", 0]])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[{}]]), "pickled"),
        (np.zeros((1, 1), "M8[D]"), "save numbers"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (np.array([[1, np.nan], [1, 1]]), "row 1, column 2: 'nan'"),
        (np.arange(6).reshape(3, 2), "not square"),
    ],
)
def test_refused_arrays(tmp_path, array, message):
    np.save(tmp_path / "k.npy", array)
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / "k.npy")


def test_several_arrays_need_select(tmp_path):
    np.savez(tmp_path / "k.npz", K=ARRAY, L=ARRAY.T)
    scipy.io.savemat(tmp_path / "k.mat", {"K": scipy.sparse.csc_array(ARRAY), "L": ARRAY.T})
    for path in (tmp_path / "k.npz", tmp_path / "k.mat"):
        with pytest.raises(InputError, match="--select one of 'K', 'L'"):
            read_matrix(path)
        assert read_matrix(path, select="K") == Kernel(ARRAY) == read_matrix(path, select="L").transpose()


def test_scalars_and_text_beside_a_matlab_matrix_are_passed_over(tmp_path):
    scipy.io.savemat(tmp_path / "k.mat", {"n": 2, "note": "mine", "K": ARRAY}, do_compression=True)
    assert read_matrix(tmp_path / "k.mat") == Kernel(ARRAY)


def test_workbooks(tmp_path):
    path = tmp_path / "k.xlsx"
    rows = [["Kernel"], [], [None, "a", "b"], [None, 0.125, "1/3"], [None, "0,5", 2]]
    kernel = read_matrix(workbook(path, notes=[["Read me"]], K=rows))
    assert (kernel, kernel.names) == (Kernel([["1/8", "1/3"], ["1/2", 2]]), ("a", "b"))
    pd.DataFrame(ARRAY).to_excel(path)
    assert read_matrix(path) == Kernel(ARRAY)
    assert read_table(workbook(path, data=[["x", "y"], [True, None], [False, 2]])).rows[0] == ("True", None)
    assert list(read_graph(workbook(path, edges=[["from", "to"], [1, 2]])).edges) == [("1", "2")]
    assert list(read_baskets(workbook(path, baskets=[["a", "b"], [], ["b"]]))) == [(0, 1), (), (1,)]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        (
            {"K": [[1, datetime.datetime(2024, 1, 2)], [3, 4]]},
            "row 1, column 2: '2024-01-02 00:00:00' is a date",
        ),
        ({"K": [[1, 2], [3, "=1/3"]]}, "row 2, column 2 is a formula with no stored value"),
        ({"K": [[1]], "L": [[2]]}, "--select one of 'K', 'L'"),
        ({}, "no sheet with data"),
    ],
)
def test_refused_workbooks(tmp_path, sheets, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_matrix(workbook(tmp_path / "k.xlsx", **sheets))


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    path = workbook(tmp_path / "k.xlsx", K=[[1]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=re.escape("exactpma[files]")):
        read_matrix(path)


def test_a_mat_file_on_which_scipy_crashes(tmp_path, saved):
    scipy.io.savemat(tmp_path / "k.mat", {"K": np.eye(3)})
    damaged = bytearray((tmp_path / "k.mat").read_bytes())
    damaged[176] = 0xFF
    with pytest.raises(InputError, match=r"not a sound \.mat file"):
        read_matrix(saved(bytes(damaged)))


@pytest.mark.parametrize(("dtype", "power"), [("f2", 7), ("f4", 15), ("c8", 15), ("f8", 30), ("f4", 50)])
def test_whole_numbers_that_a_float_holds_exactly(tmp_path, dtype, power):
    array = np.array([[4**power, 2**power], [2**power, 1]], dtype=float).astype(dtype)
    np.save(tmp_path / "k.npy", array)
    assert read_matrix(tmp_path / "k.npy") == Kernel([[4**power, 2**power], [2**power, 1]]) == Kernel(array)


def test_truncated_files(tmp_path, saved):
    np.save(tmp_path / "k.npy", ARRAY)
    scipy.io.savemat(tmp_path / "k.mat", {"K": ARRAY})
    for path in (tmp_path / "k.npy", tmp_path / "k.mat", workbook(tmp_path / "k.xlsx", K=[[1]])):
        with pytest.raises(InputError, match="not a sound"):
            read_matrix(saved(path.read_bytes()[:-9]))
