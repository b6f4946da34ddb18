import csv
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, io
from exactpma.io.containers.spelling import MISSING
from exactpma.linalg.subsets import subset_of
from exactpma.minors.table import ListedMinors
from exactpma.numbers.conversion import sqrt

ODD = [
    "<script>",
    "a_b & c%",
    "=1+1",
    "-x",
    "@a",
    "'=b",
    "a,b",
    'say "hi"',
    "a;b",
    "a b",
    "a",
    "b",
    "# c",
    "0",
    "1",
]
ODD += [
    "2",
    "1,2",
    "0.5",
    "{a}",
    "[[1]]",
    "größe",
    "item",
    "source",
    "target",
    "a\tb",
    "a\nb",
    "x =",
    "1/2",
    " a",
    "1 / 2",
    "12",
]
fractions = st.fractions(max_denominator=50) | st.builds(Fraction, st.integers(-(10**40), 10**40), st.just(7))
numbers = fractions | st.builds(lambda a, b, c: a + b * sqrt(c), fractions, fractions, st.integers(2, 7))
floats = st.floats(allow_nan=False, allow_infinity=False)
suffixes = st.sampled_from([".csv", ".tsv", ".txt", ".json"])
typed = st.text("ab1 ,;'\"=-#{([|:.", min_size=1, max_size=4).filter(lambda name: name == name.rstrip())
names = st.lists(
    st.sampled_from(ODD) | typed.filter(lambda name: name not in MISSING), min_size=1, max_size=4, unique=True
)


def squares(entries, n=None):
    sizes = st.integers(1, 4) if n is None else st.just(n)
    return sizes.flatmap(
        lambda n: st.lists(st.lists(entries, min_size=n, max_size=n), min_size=n, max_size=n)
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


@given(st.data(), st.none() | names, suffixes)
def test_matrices(folder, data, names, suffix):
    kernel = Kernel(data.draw(squares(numbers, names and len(names))), names)
    io.write_matrix(kernel, folder / f"k{suffix}")
    back = io.read_matrix(folder / f"k{suffix}")
    assert (back, back.names) == (kernel, kernel.names)


@given(st.data(), st.none() | names, st.integers(1, 4), suffixes)
def test_minors(folder, data, names, max_order, suffix):
    n = len(names) if names else data.draw(st.integers(1, 4))
    subsets = [subset for subset in map(subset_of, range(1, 1 << n)) if len(subset) <= max_order]
    minors = ListedMinors(n, {subset: data.draw(numbers) for subset in subsets}, names)
    io.write_minors(minors, folder / f"m{suffix}")
    back = io.read_minors(folder / f"m{suffix}")
    assert (dict(back), back.names) == (dict(minors), minors.names)


@given(st.data(), names, suffixes)
def test_graphs(folder, data, names, suffix):
    graph = nx.empty_graph(names)
    graph.add_edges_from(pair for pair in combinations(names, 2) if data.draw(st.booleans()))
    io.write_graph(graph, folder / f"g{suffix}")
    assert nx.utils.graphs_equal(io.read_graph(folder / f"g{suffix}"), graph)


@given(st.integers(1, 70), st.integers(0, 99))
def test_graph6(folder, n, seed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(n, 0.3, seed), lambda node: str(node + 1))
    io.write_graph(graph, folder / "g.g6")
    assert nx.utils.graphs_equal(io.read_graph(folder / "g.g6"), graph)


@given(st.data(), names.filter(lambda names: "a\nb" not in names), suffixes)
def test_baskets(folder, data, names, suffix):
    baskets = data.draw(st.lists(st.sets(st.integers(0, len(names) - 1)), max_size=9))
    baskets.append(set(range(len(names))))
    io.write_baskets(baskets, names, folder / f"b{suffix}")
    lone = len(names) == 1 and "," in names[0]
    back = io.read_baskets(folder / f"b{suffix}", delimiter="comma" if lone and suffix != ".json" else None)
    assert [{back.names[i] for i in basket} for basket in back] == [{names[i] for i in b} for b in baskets]


@given(st.data(), names, suffixes)
def test_tables(folder, data, names, suffix):
    row = st.lists(st.none() | fractions, min_size=len(names), max_size=len(names))
    rows = data.draw(st.lists(row.filter(any), min_size=1, max_size=4))
    io.write_table(names, rows, folder / f"t{suffix}")
    back = io.read_table(folder / f"t{suffix}", header=True)
    assert (back.names, back.numbers()) == (tuple(names), rows)


def joined(rows, start, cell, between, row_end, end):
    return start + row_end.join(between.join(map(cell, row)) for row in rows) + end


def latex(x):
    return rf"{'-' * (x < 0)}\frac{{{abs(x.numerator)}}}{{{x.denominator}}}"


@pytest.mark.parametrize(
    "syntax",
    [
        ("", str, " ", "\n", ""),
        ("", str, ";", "\r\n", ""),
        ("K = [[", repr, ", ", "],\n [", "]]"),
        ("[", str, " ", "; ", "];"),
        ("{{", str, ", ", "}, {", "}}"),
        (r"\begin{pmatrix}", latex, " & ", r"\\", r"\end{pmatrix}"),
    ],
)
@given(rows=squares(fractions))
def test_pasted_syntaxes(folder, syntax, rows):
    (folder / "k").write_text(joined(rows, *syntax))
    assert io.read_matrix(folder / "k") == Kernel(rows)


def save_workbook(path, array):
    book = openpyxl.Workbook()
    for row in array.tolist():
        book.active.append(row)
    book.save(path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("k.npy", np.save),
        ("k.npz", np.savez_compressed),
        pytest.param(
            "k.mat", lambda path, array: scipy.io.savemat(path, {"K": array}), marks=pytest.mark.slow
        ),
        ("k.mtx", scipy.io.mmwrite),
        ("k.mtx", lambda path, array: scipy.io.mmwrite(path, scipy.sparse.coo_array(array))),
    ],
)
@given(rows=squares(floats))
def test_files_of_floats(folder, name, save, rows):
    if name == "k.mtx":  # SciPy prints a large whole number rounded, and text means what it says
        rows = [[x if abs(x) < 2**53 else 0.5 for x in row] for row in rows]
    save(folder / name, np.array(rows))
    assert io.read_matrix(folder / name) == Kernel(rows)


@given(squares(st.integers(-(10**9), 10**9).map(lambda k: k / 1000)))
def test_workbooks(folder, rows):
    save_workbook(folder / "k.xlsx", np.array(rows))
    assert io.read_matrix(folder / "k.xlsx") == Kernel(rows)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "+a", "-b", "@c"]
    io.write_matrix(Kernel(np.eye(4), names), tmp_path / "k.csv")
    io.write_minors(ListedMinors(4, {(0, 1): 1, (3,): 2}, names), tmp_path / "m.csv")
    io.write_graph(nx.path_graph(names), tmp_path / "g.csv")
    io.write_baskets([[0, 1], [2, 3]], names, tmp_path / "b.csv")
    io.write_table(names, [names], tmp_path / "t.csv")
    for path in tmp_path.iterdir():
        cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
        assert any(cell.startswith("'=1+1") for cell in cells)
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_formats_that_would_round_are_not_written(tmp_path):
    with pytest.raises(InputError, match="cannot hold exact numbers"):
        io.write_matrix([[1]], tmp_path / "k.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("max_order", [1, 3])
@pytest.mark.parametrize(
    "names", [("a;b", "a", "b"), ("a", "a b", "b"), ("2", "1", "0"), ("1", "2", "12"), ("x\ny", "1 / 2", "y")]
)
def test_minors_whose_names_look_like_subsets_or_numbers(tmp_path, names, max_order):
    subsets = [subset for subset in map(subset_of, range(1, 8)) if len(subset) <= max_order]
    minors = ListedMinors(3, {subset: k for k, subset in enumerate(subsets)}, names)
    io.write_minors(minors, tmp_path / "m.csv")
    back = io.read_minors(tmp_path / "m.csv")
    assert (dict(back), back.names) == (dict(minors), names)


WRITERS = {
    "matrix": (lambda names, path: io.write_matrix(Kernel(np.eye(2), names), path), io.read_matrix),
    "minors": (
        lambda names, path: io.write_minors(ListedMinors(2, {(0,): 1, (1,): 2}, names), path),
        io.read_minors,
    ),
    "graph": (lambda names, path: io.write_graph(nx.path_graph(names), path), io.read_graph),
    "baskets": (lambda names, path: io.write_baskets([[0, 1]], names, path), io.read_baskets),
    "table": (lambda names, path: io.write_table(names, [[1, 2]], path), io.read_table),
}


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *((kind, name) for kind in WRITERS for name in ("'=a ", "a\rb", "a\0", "a\n# b", "sep=;")),
        ("matrix", "[,1]"),
        ("graph", "3.0"),
        ("baskets", "1e+03"),
        ("baskets", "NA"),
        ("baskets", "a\nb"),
    ],
)
def test_a_name_that_text_would_lose_is_refused_and_json_keeps_it(tmp_path, kind, name):
    write, read = WRITERS[kind]
    with pytest.raises(InputError, match="would not be read back"):
        write((name, "z"), tmp_path / "f.csv")
    assert not list(tmp_path.iterdir())
    write((name, "z"), tmp_path / "f.json")
    back = read(tmp_path / "f.json")
    assert (tuple(back) if kind == "graph" else back.names) == (name, "z")
