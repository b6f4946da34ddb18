"""Files as other programs save them: each kind has a sample in tests/cases/files, and more here."""

import gzip
import re
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from exactpma import InputError, Kernel
from exactpma.io import read_baskets, read_graph, read_matrix, read_minors, read_table
from exactpma.io.readers.matrices import read_rows

FILES = Path(__file__).parents[1] / "cases" / "files"
CHAIN = Kernel([[1, "1/2", "1/5"], ["1/2", 1, "2/5"], ["1/5", "2/5", 1]])


def edges(graph):
    return sorted("".join(edge if graph.is_directed() else sorted(edge)) for edge in graph.edges)


def named(baskets):
    return [{baskets.names[i] for i in basket} for basket in baskets]


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("savetxt.covariance.txt", "1 3 2"),
        ("tetrad.covariance.txt", "rain crop soil"),
        ("starred.covariance.csv", "sleep focus mood"),
    ],
)
def test_the_ends_of_a_chain_are_independent_given_its_middle(cli, name, variables):
    first, last, middle = variables.split()
    ask = ("ci", FILES / name, first, last, "--input", "covariance", "--json")
    assert cli(*ask, "--given", middle).json["status"] == "independent"
    assert cli(*ask).json["status"] == "dependent"


@pytest.mark.parametrize(
    ("name", "determinant"),
    [("octave.txt", 0), ("julia.txt", "7/16"), ("sparse.npz", 28), ("skew-zero.mtx", 1)],
)
def test_determinants(name, determinant):
    kernel = read_matrix(FILES / name)
    assert (kernel.det(), kernel.names[:2]) == (Fraction(determinant), ("1", "2"))


def test_doubles_in_full_get_a_note_and_can_be_taken_as_written(cli, notes):
    assert cli("check", FILES / "octave.txt", "--json").json["admissible"]["holds"] is True
    assert cli("check", FILES / "octave.txt", "--json", "--as-written").json["admissible"]["holds"] is False
    read_matrix(FILES / "octave.txt")
    assert "--as-written" in notes()


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("0.10000000000000001 0.5 3", "0.1"),
        ("0,10000000000000001;0,5;3", "0.1"),
        ("[1.000000000000000056e-01, 5e-1, 3]", "0.1"),
        ("0.10000000000000001 0.3 3", "0.10000000000000001"),  # 0.3 would print as 0.29999999999999999
        ("0.10000000000000001 1/2 3", "0.10000000000000001"),
        ("0.10000000000000002 0.5 3", "0.10000000000000002"),
        ("0.33333333333333333 0.5 3", "0.33333333333333333"),
        ("0.1000000000000000055511 0.5 3", "0.1000000000000000055511"),
        (f"{2**60} 0.5 3", 2**60),
        (f"{2**55} 0.5 3", 2**55),
    ],
)
def test_only_a_file_of_nothing_but_doubles_is_shortened(saved, text, first):
    assert read_minors(saved(text))[(0,)] == Fraction(first)


def test_numbers_that_name_columns(cli, saved, tmp_path):
    ask = ("ci", FILES / "numeric-header.data.csv", 450, 550, "--input", "gaussian-data", "--json")
    assert "--header" in cli(*ask).err
    assert "5894731/9301356" in cli(*ask, "--header").out
    years = pd.DataFrame([[3, 5], [4, 1], [8, 2], [1, 1]], columns=["2019", "2021"])
    with pytest.raises(InputError, match="--header or --no-header"):
        read_table(saved(years.to_csv(index=False)))
    years.to_excel(tmp_path / "years.xlsx", index=False)  # the sheet stores them as text
    for path in (saved(years.to_csv()), tmp_path / "years.xlsx"):
        assert (read_table(path).names, len(read_table(path).rows)) == (("2019", "2021"), 4)


COLLIDER = nx.DiGraph(["ac", "bc"])


@pytest.mark.parametrize(
    "text",
    [
        (FILES / "collider.edges.txt").read_text(),
        "a->c\nc<-b",
        "a --> c\nb --> c",
        'digraph G {\n rankdir=LR; node [shape=box];\n "a" -> c [label="x -> y"]; // why\n b -> c\n}',
        "dag { a -> c <- b }",
        ",a,b,c\na,0,0,1\nb,0,0,1\nc,0,0,0",
        "Target,Source,Type\nc,a,Directed\nc,b,Directed",
        '{"directed": true, "links": [{"source": "a", "target": "c"}, {"source": "b", "target": "c"}]}',
        "\n".join(nx.generate_gml(COLLIDER)),
        "\n".join(nx.generate_graphml(COLLIDER)),
    ],
)
def test_arrows_are_kept_or_refused(saved, cli, text):
    for directed in (None, True):
        graph = read_graph(saved(text), directed=directed)
        assert (graph.is_directed(), edges(graph)) == (True, ["ac", "bc"])
    done = cli("separators", saved(text), "--pair", "a,b")
    assert (done.status, "arrows" in done.err) == (2, True)


def test_edges_without_arrows(saved):
    assert not read_graph(saved("c a\nb c"), directed=None).is_directed()
    assert edges(read_graph(saved("c a\nb c"), directed=True)) == ["bc", "ca"]
    assert edges(read_graph(saved("graph { a -- b -- c; d }"))) == ["ab", "bc"]
    for text in ("a -- b", "a -> b\nb -- c", "digraph { a -> {b c} }"):
        with pytest.raises(InputError, match=r"undirected|one kind"):
            read_graph(saved(text), directed=True)


@pytest.mark.parametrize(
    ("name", "second", "expected"),
    [
        ("weighted-path.edges.csv", "id,weight,from,to\n1,2,1,2\n2,2,2,3\n3,7,3,4\n4,1,4,5", "12 23 34 45"),
        ("logical.adjacency.csv", "false true false true\ntrue false true false\n" * 2, "12 14 23 34"),
        ("triangle.adjacency.mtx", "1 .3 .2\n.3 1 .4\n.2 .4 1", "12 13 23"),
        ("tree.adjlist", "#script.py\n# GMT Mon\n# \n1 0 3 4\n0 2\n2 5 6\n3\n4\n5\n6", "01 02 13 14 25 26"),
    ],
)
def test_graphs(saved, name, second, expected):
    for path in (FILES / name, saved(second)):
        assert [edge.replace("V", "") for edge in edges(read_graph(path))] == expected.split()


@pytest.mark.parametrize(
    ("text", "layout", "count"),
    [
        ((FILES / "tree.adjlist").read_text(), "neighbours", 6),
        ("2 1 3\n1 2 4\n3 4 5", "matrix", 3),
        (",u,v,w\n0,1,2,0.5\n1,2,3,0.5\n2,3,4,0.5", "edges", 3),
    ],
)
def test_graphs_with_two_readings(saved, text, layout, count):
    with pytest.raises(InputError, match=f"--layout {layout}"):
        read_graph(saved(text))
    assert read_graph(saved(text), layout=layout).number_of_edges() == count


def test_one_hot_baskets(saved):
    expected = [{"tea"}, {"tea", "rice"}, set()]
    assert named(read_baskets(FILES / "one-hot.baskets.csv")) == expected
    for text in ('"","tea","rice"\n"1",1,0\n"2",1,1\n"3",0,0', "who;tea;rice\nann;1;0\nbo;1;1\ncy;0;0"):
        assert named(read_baskets(saved(text))) == expected
    for text in ("1 0\n1 1\n0 0", "[[true, false], [true, true], [false, false]]"):
        with pytest.raises(InputError, match="--layout one-hot"):
            read_baskets(saved(text))
        assert list(read_baskets(saved(text), layout="one-hot")) == [(0,), (0, 1), ()]


def test_baskets_in_a_column(saved):
    baskets = read_baskets(FILES / "list-column.baskets.csv")
    assert (len(baskets), baskets.names, named(baskets)[0]) == (6, ("milk", "rice", "tea"), {"tea", "rice"})
    expected = [{"tea", "rye bread"}, set(), {"tea"}]
    assert named(read_baskets(saved("id\titems\n7\t{'tea', 'rye bread'}\n8\tset()\n9\t{'tea'}"))) == expected
    pairs = saved("order,item\n7,tea\n8,\n9,tea\n7,rye bread")
    with pytest.raises(InputError, match="--layout pairs"):
        read_baskets(pairs)
    assert named(read_baskets(pairs, layout="pairs")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "/covariance\n90\nsleep\tmood\tfocus\n1\n.5\t1\n.2\t.4\t1\n",
        "$cov\n      sleep  mood focs\nsleep 1.000\nmood  0.500 1.000\nfocus 0.200 0.400 1.000\n",
        ". pwcorr sleep mood focus, star(.05)\n(obs=90)\n\n         |   sleep    mood   focus\n"
        "---------+------------------------\n   sleep |  1.0000\n    mood |  0.5000* 1.0000\n"
        "   focus |  0.2000  0.4000* 1.0000\n",
        "symmetric r(C)[3,3]\n       sleep mood focus\nsleep  1\nmood  .5  1\nfocus  .2  .4  1",
        "Correlations\n\t\tsleep\tmood\tfocus\nsleep\tPearson Correlation\t1\t,500**\t,200\n"
        "\tSig. (2-tailed)\t\t,000\t,060\n\tN\t90\t90\t90\nmood\tPearson Correlation\t,500**\t1\t,400**\n"
        "\tN\t90\t90\t90\nfocus\tPearson Correlation\t,200\t,400**\t1\n\tN\t90\t90\t90\n"
        "**. Correlation is significant at the 0.01 level (2-tailed).\n",
        ",sleep,mood,focus\nsleep,1,,\nmood,.5***,1,\nfocus,.2,.4*,1\nNote. * p < .05,,,\n",
        ",sleep,mood,focus\nsleep,1,.5,.2\nmood,,1,.4\nfocus,,,1",
        "=====\nsleep mood focus\n-----\n1 .5 .2\n.5 1 .4\n.2 .4 1\n=====",
    ],
)
def test_printed_covariances(saved, text):
    kernel = read_matrix(saved(text))
    assert (kernel, kernel.names) == (CHAIN, ("sleep", "mood", "focus"))


@pytest.mark.parametrize(
    "text",
    [
        "a b c\n.5\n.2 .4",
        "   a  b  c\na\nb .5\nc .2 .4",
        "1,\n.5,1",
        "1\n.5 1\n.2 1",
        "1,,\n.5,1,\n,.4,1",
        "a 1\nb .5 1\n  .01\nc .2 .4 1\n  .06 .02",
    ],
)
def test_what_is_not_a_whole_triangle_is_refused(saved, text):
    with pytest.raises(InputError):
        read_matrix(saved(text))


ROOTS = Kernel([["2*sqrt(2)", "1/2+sqrt(5)/2"], ["-1/2", 0]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("julia> K\n2×2 Matrix{Rational{Int64}}:\n 1//2  -1//4\n 3     1//1", [[0.5, -0.25], [3, 1]]),
        ("2×2 Diagonal{Int64, Vector{Int64}}:\n 2  ⋅\n ⋅  3\n", [[2, 0], [0, 3]]),
        (
            "2×2 Matrix{ComplexF64}:\n 1.0+0.0im  0.5-2.0im\n 0.5 + 2.0im  3.0+0.0im",
            [[1, 0.5 - 2j], [0.5 + 2j, 3]],
        ),
        ("{{2 Sqrt[2], (1 + Sqrt[5])/2}, {-(1/2), 0}}", ROOTS),
        ("In[3]:= k\n\nOut[3]= {{2 Sqrt[2], 1/2 (1 +\n Sqrt[5])}, {-1/(2 Sqrt[1]), 0}}", ROOTS),
        ("[2*sqrt(2) (1 + sqrt(5))/2; -1/2 0]", ROOTS),
        ("2 Sqrt[2],(1 + Sqrt[5])/2\n-1/2,0", ROOTS),
        ("%1 = [1/2, -1; 3, 4]", [[0.5, -1], [3, 4]]),
        ("? M\n%12 = \n[1/2 -1]\n\n[  3  4]\n", [[0.5, -1], [3, 4]]),
        ("sage: M\n[          2*sqrt(2) 1/2*sqrt(5) + 1/2]\n[               -1/2                 0]", ROOTS),
        (
            "\\left(\\begin{array}{rr}\n2 \\, \\sqrt{2} & \\frac{1}{2} \\, \\sqrt{5} + \\frac{1}{2} \\\\\n"
            "-\\frac{1}{2} & 0\n\\end{array}\\right)",
            ROOTS,
        ),
        ("[[(1+2j), -0.5j], [complex(1, 1), 3]]", [[1 + 2j, -0.5j], [1 + 1j, 3]]),
        ("[[Fraction(-1, 2)**2, 1/Fraction(1, 2)], [S(1)/2, 2*np.sqrt(4)]]", [[0.25, 2], [0.5, 4]]),
        (
            "1.0000 + 0.0000i   0.5000 - 2.0000i\n0.5000 + 2.0000i   3.0000 + 0.0000i",
            [[1, 0.5 - 2j], [0.5 + 2j, 3]],
        ),
        ("# type: complex matrix\n (1,0) (0.10000000000000001,-2)\n (0,1) (3,0)", [[1, 0.1 - 2j], [1j, 3]]),
    ],
)
def test_print_outs(saved, text, expected):
    kernel = read_matrix(saved(text))
    assert (kernel, kernel.names) == (Kernel(expected), ("1", "2"))


@pytest.mark.parametrize(
    "text",
    [
        "3×3 Matrix{Int64}:\n 1  2\n 3  4",
        "40×40 Matrix{Int64}:\n 1  …  2\n ⋮  ⋱\n 3  …  4",
        "[1, 2 -3; 4, 5]",
    ],
)
def test_print_outs_that_are_not_whole(saved, text):
    with pytest.raises(InputError, match=r"shape|shortened|commas and spaces"):
        read_matrix(saved(text))


@pytest.mark.parametrize("symmetry", ["general", "hermitian", "skew-symmetric", "symmetric"])
def test_complex_and_structured_files(tmp_path, symmetry):
    upper = np.array([[0, 0.1 + 0.2j, -3j], [0, 0, 2.25], [0, 0, 0]])
    array = upper + {"hermitian": upper.conj().T, "skew-symmetric": -upper.T}.get(symmetry, upper.T)
    scipy.io.mmwrite(tmp_path / "dense.mtx", array, symmetry=symmetry)
    scipy.io.mmwrite(tmp_path / "sparse.mtx", scipy.sparse.coo_array(array), symmetry=symmetry)
    (tmp_path / "k.mtx.gz").write_bytes(gzip.compress((tmp_path / "sparse.mtx").read_bytes()))
    scipy.sparse.save_npz(tmp_path / "k.npz", scipy.sparse.csc_array(array), compressed=False)
    scipy.io.savemat(tmp_path / "k.mat", {"K": array}, format="4")
    np.savetxt(tmp_path / "k.txt", array)
    (tmp_path / "str.txt").write_text(str(array))
    (tmp_path / "repr.txt").write_text(repr(array))
    pd.DataFrame(array).to_csv(tmp_path / "k.csv")
    for path in tmp_path.iterdir():
        assert read_matrix(path) == Kernel(array), path.name


def test_a_skew_matrix_may_store_only_zeros_on_its_diagonal(saved):
    text = "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 2\n2 1 3\n2 2 "
    assert read_matrix(saved(text + "-0.000e+00")) == Kernel([[0, -3], [3, 0]])
    with pytest.raises(InputError, match="line 4"):
        read_matrix(saved(text + "0.5"))


def test_matlabs_hidden_variables_are_passed_over(tmp_path, saved):
    scipy.io.savemat(tmp_path / "k.mat", {"K": np.eye(2), "XXworkspace": np.zeros((1, 90), "u1")})
    hidden = (tmp_path / "k.mat").read_bytes().replace(b"XXworkspace", b"__workspace")
    assert read_matrix(saved(hidden)) == Kernel(np.eye(2))


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"PAR1\x15\x04", "Parquet"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"\x80\x04\x95", "pickle"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "R data"),
        (b"<stata_dta>", "Stata"),
        (gzip.compress(b"1 2\n3 4\n" * 9, mtime=0)[:-9], "gzip"),
    ],
    ids=range(6),
)
def test_a_format_that_is_not_read_is_named(saved, start, name):
    with pytest.raises(InputError, match=re.escape(name)):
        read_matrix(saved(start))


@pytest.mark.parametrize(
    ("text", "names"),
    [("0.5,1\n2,3\n4,5", "123"), ("a,0.5,1\nb,2,3\nc,4,5", "abc"), (",x,y\na,0.5,1\nb,2,3\nc,4,5", "abc")],
)
def test_a_rectangular_matrix(saved, text, names):
    assert read_rows(saved(text)) == ([[Fraction(1, 2), 1], [2, 3], [4, 5]], tuple(names))
