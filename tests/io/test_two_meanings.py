"""Ordinary files that could be misread. Each is read rightly, or refused with the option that settles it."""

import csv
import gzip
import io
import re
from pathlib import Path

import networkx as nx
import pytest

from exactpma import InputError, Kernel
from exactpma.io import (
    read_baskets,
    read_graph,
    read_matrix,
    read_minors,
    read_table,
    write_graph,
    write_matrix,
)

FILES = Path(__file__).parents[1] / "cases" / "files"


def text_of(name):
    return (FILES / name).read_text()


def edges(graph):
    return sorted(tuple(edge if graph.is_directed() else sorted(edge)) for edge in graph.edges)


def named(baskets):
    return [{baskets.names[i] for i in basket} for basket in baskets]


def refused(message):
    return pytest.raises(InputError, match=re.escape(message))


def test_tuples_as_nodes(tmp_path):
    with refused("--layout edges"):
        read_graph(FILES / "tuples.edges.txt")
    path = read_graph(FILES / "tuples.edges.txt", layout="edges")
    assert edges(path) == [("(1, 2)", "(3, 4)"), ("(3, 4)", "(5, 6)")]
    grid = nx.grid_2d_graph(2, 3)
    for write in (nx.write_edgelist, nx.write_adjlist):
        for delimiter in " ,|":
            write(grid, tmp_path / "grid", delimiter=delimiter)
            assert edges(read_graph(tmp_path / "grid")) == edges(nx.relabel_nodes(grid, str))


@pytest.mark.parametrize(
    "text", [text_of("bars.adjlist"), "a;b\nb;c\nc", "a: b\nb: a, c\nc:", "a\tb\nb\tc\nc\n"]
)
def test_lists_of_neighbours_with_any_separator(saved, text):
    assert edges(read_graph(saved(text, "g.adjlist"))) == [("a", "b"), ("b", "c")]


def test_lists_of_neighbours_with_an_unknown_separator(saved):
    with refused("--delimiter"):
        read_graph(path := saved("a/b\nb/c\nc", "g.adjlist"))
    assert edges(read_graph(path, delimiter="/")) == [("a", "b"), ("b", "c")]


@pytest.mark.parametrize("text", [text_of("hashtags.edges.csv"), "#tea rice\nrice oat\noat #tea"])
def test_a_row_that_starts_with_a_hashtag(saved, text):
    with refused("--comments or --no-comments"):
        read_graph(saved(text))
    assert edges(read_graph(saved(text), comments=False)) == [
        ("#tea", "oat"),
        ("#tea", "rice"),
        ("oat", "rice"),
    ]
    assert read_graph(saved(text.replace("oat #", "oat ")), comments=True).number_of_edges() == 2


def test_hashtags_in_baskets_and_tables(saved):
    with refused("--no-comments"):
        read_baskets(path := saved("#tea,#rice\noat\n#tea\n"))
    assert named(read_baskets(path, comments=False)) == [{"#tea", "#rice"}, {"oat"}, {"#tea"}]
    assert named(read_baskets(saved("#drawn today\n1,2\n2\n"))) == [{"1", "2"}, {"2"}]
    with refused("--no-comments"):
        read_table(path := saved("tag,x\n#a,1\n#b,2\nc,3"))
    assert len(read_table(path, comments=False).rows) == 3
    assert read_table(saved("#x,y\n1,2\n3,4")).names == ("x", "y")


@pytest.mark.parametrize(
    ("text", "needs_the_flag"),
    [
        (text_of("collider.arcs.csv"), False),
        (text_of("collider.tetrad.txt"), False),
        (text_of("collider.marks.csv"), True),
        ('"","from","to"\n"1","a","c"\n"2","b","c"', True),
        ('     from to \n[1,] "a"  "c"\n[2,] "b"  "c"', True),
    ],
)
def test_a_dag_keeps_its_arrows(cli, saved, text, needs_the_flag):
    ask = (
        "structure",
        FILES / "collider.covariance.csv",
        "--input",
        "covariance",
        "--json",
        "--graph",
        saved(text),
    )
    if needs_the_flag:
        done = cli(*ask)
        assert (done.status, "--directed" in done.err) == (2, True)
    found = cli(*ask, *["--directed"] * needs_the_flag).json
    assert (found["faithful"], found["directed"], found["edges"]) == (True, True, [["a", "c"], ["b", "c"]])


def test_a_second_file_with_two_meanings_can_be_settled(cli, saved, tmp_path):
    ask = ("structure", FILES / "collider.covariance.csv", "--input", "covariance", "--graph")
    assert "exactpma separators" in cli(*ask, path := saved("left right\na c\nb c")).err
    assert cli("separators", path, "--header", "-o", tmp_path / "g.json").status == 0
    assert cli(*ask, tmp_path / "g.json", "--json").json["edges"] == [["a", "c"], ["b", "c"]]


def test_plain_pairs_are_arrows_only_on_request(cli, saved):
    ask = ("structure", FILES / "collider.covariance.csv", "--input", "covariance", "--json", "--graph")
    assert cli(*ask, saved("a c\nb c"), "--directed").json["faithful"] is True
    assert cli(*ask, saved("a c\nb c")).json["directed"] is False
    assert cli(*ask, saved("from,to\na,c\nb,c"), "--no-directed").json["directed"] is False


@pytest.mark.parametrize("name", ["collider.arcs.csv", "collider.marks.csv", "collider.tetrad.txt"])
def test_arrows_are_not_dropped_where_edges_are_needed(name):
    with refused("undirected"):
        read_graph(FILES / name)


@pytest.mark.parametrize("link", ["o->", "<->", "---"])
def test_tetrads_other_graphs_are_no_dags(saved, link):
    with pytest.raises(InputError, match=r"give a DAG|of one kind"):
        read_graph(saved(text_of("collider.tetrad.txt").replace("-->", link, 1)), directed=None)


def test_a_lone_name_above_named_edges_is_a_node(saved):
    assert list(read_graph(saved("hub\n\ntea rice\nrice oat"))) == ["hub", "tea", "rice", "oat"]


def test_an_empty_second_column(saved, notes):
    assert list(read_graph(saved("source,target\na,\nb,"))) == ["a", "b"]
    assert "no edge" in notes()
    with refused("empty second cell"):
        read_graph(saved("node1,node2,note\na,,b\nb,,c"))


@pytest.mark.parametrize("count", [3, 60_000])
def test_the_line_ends_of_pythons_csv_on_windows(saved, count):
    rows = [["1", "2"], ["2", "3"], []] * (count // 3)
    csv.writer(text := io.StringIO()).writerows(rows)
    assert named(read_baskets(saved(text.getvalue().replace("\n", "\r\n")))) == list(map(set, rows))


@pytest.mark.parametrize("quote", ["", '"'])
def test_blank_lines_among_baskets(cli, saved, quote):
    path = saved(text_of("blank-lines.baskets.csv").replace("tea", f"{quote}tea{quote}"))
    plain, skip, empty = (
        cli("dpp", "learn", path, "--json", *flags)
        for flags in ([], ["--blank-lines", "skip"], ["--blank-lines", "empty"])
    )
    assert [done.json["baskets"] for done in (plain, skip, empty)] == ["7", "4", "7"]
    assert re.search("3 blank lines .* --blank-lines", plain.err)
    assert "blank" not in skip.err + empty.err


def test_only_blank_lines_are_counted_and_skipped(saved, notes):
    assert len(read_baskets(saved("1,2\n,\nNA,NA\n\n2,\n"))) == 5
    assert notes().startswith("2 blank lines")
    assert list(read_baskets(saved("1,2\n,\nNA,NA\n\n2,\n"), blank_lines="skip")) == [(0, 1), (), (1,)]
    assert list(read_baskets(saved("t,1\n\nu\n"), blank_lines="skip", row_names=True)) == [(0,), ()]


@pytest.mark.parametrize(
    "text",
    [
        text_of("quantities.baskets.csv"),
        "tea,rice,oat\n2.0,,1.0\n,3.0,\n1.0,1.0,\n,,\n",
        "tea,rice,oat\n1.0,,1.0\n,1.0,\n1.0,1.0,\n,,\n",
        ",tea,rice,oat\n0,2,0,1\n1,0,3,0\n2,1,1,0\n3,0,0,0\n",
        "who;tea;rice;oat\nann;0,5;;1\nbo;;3;\ncy;1;2;\ndi;;;\n",
    ],
)
def test_a_table_of_quantities(saved, text):
    with refused("--layout one-hot"):
        read_baskets(saved(text))
    assert named(read_baskets(saved(text), layout="one-hot")) == [
        {"tea", "oat"},
        {"rice"},
        {"tea", "rice"},
        set(),
    ]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_baskets, "Shopping list\nmilk,egg\nmilk", "--header"),
        (read_baskets, "tea,rice\nx,x\nx,\n,x", "--header"),
        (read_baskets, "1,tea\n1,rice\n2,tea\n3,salt\n3,tea", "--layout pairs"),
        (read_baskets, "1,7\n1,8\n2,7\n3,1\n3,9\n4,2\n5,7", "--layout pairs"),
        (read_baskets, "t1,tea,rice\nt2,tea\nt3,oat,rice", "--row-names"),
        (read_baskets, "2,0,0\n0,3,0\n1,1,4", "--layout one-hot"),
        (read_matrix, "t,1,2\n1,5,6\n2,6,7", "--no-header"),
        (read_matrix, "%%MatrixMarket matrix array complex hermitian\n1 1\n2 0.5", "is real"),
        (read_minors, "a: 1\nb: 2\nab: 3", "write it like a,b"),
        (read_minors, 'subset,minor\n1,\n2,\n"1,2",', "the cell is empty"),
        (read_matrix, ",a,b,Remarks\na,1,2,ok\nb,3,4,ok", "remove words such as 'ok'"),
        (read_graph, "caf\xe9,tea\ntea,cafe\u0301", "look the same"),
        (read_baskets, "rye bread,tea\nrye\xa0bread,tea", "look the same"),
        (read_graph, "hub,3\n1,2\n2,3", "--no-header"),
        (read_graph, "hub\n1,2\n2,3", "--no-header"),
        (read_graph, "New York\nBoston,Salem\nSalem,Fall River", "--no-header"),
        (read_table, "0,1\n0.1,0.99\n0.2,0.96", "--no-header"),
        (read_table, '{"ann": {"x": 1, "y": 2}, "bo": {"x": 3, "y": 4}}', "orient='split'"),
        (read_table, "x,2\n1,2\n3,4", "--header"),
        (read_table, '{"0": {"x": 1, "y": 2}, "1": {"x": 3, "y": 4}}', "orient='split'"),
    ],
)
def test_other_files_with_two_meanings(saved, read, text, message):
    with refused(message):
        read(saved(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (text_of("measurements.data.csv"), "every value is different"),
        ("x,y\n1,0\n1.0,1\n0,1\n0,0", "one number but different labels"),
        ("x,y\n12,30\n40,7", "--counts"),
    ],
)
def test_numbers_that_are_no_labels(cli, saved, text, message):
    ask = ("ci", saved(text), "x", "y", "--input", "discrete-data")
    done = cli(*ask)
    assert (done.status, message in done.err) == (2, True)
    assert cli(*ask, "--factors", "x,y").status == 0


def test_levels_that_start_with_a_digit(cli, saved):
    rows = "".join(f"{age},{x},{y}\n" for age in ("18-24", "25-34") for x in (0, 1) for y in (0, 1))
    ask = ("ci", saved("age,x,y\n" + rows), "x", "y", "--given", "age", "--input", "gaussian-data", "--json")
    assert "--factors" in (message := cli(*ask).err)
    assert "--row-names" not in message
    assert cli(*ask, "--factors", "age").json["status"] == "independent"


@pytest.mark.parametrize("start", ["id,x,y\n", "subject,x,y\n0,3,3\n"])
def test_a_column_of_row_numbers_is_no_variable(cli, saved, start):
    ask = ("chow-liu", saved(start + "1,5,3\n2,1,4\n3,7,9\n4,2,2"), "--input", "gaussian-data", "--json")
    assert "--row-names" in cli(*ask).err
    assert cli(*ask, "--row-names").json["items"] == ["x", "y"]


def test_inner_keys_name_the_rows_on_request(saved):
    table = read_table(saved('{"x": {"ann": 1, "bo": 3}, "y": {"ann": 2, "bo": 4}}'), row_names=True)
    assert (table.names, table.numbers()) == (("x", "y"), [[1, 2], [3, 4]])


def test_whole_numbers_in_single_precision():
    assert read_matrix(FILES / "whole-numbers.npy").det() == 0


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    "suffix", [".csv", ".tsv", ".json", ".graphml", ".gml", ".dot", ".csv.gz", ".json.gz"]
)
def test_a_graph_is_written_in_the_format_of_its_suffix(tmp_path, notes, kind, suffix):
    graph = kind([("tea", 'a "b" <c>'), ("größe", "tea")])
    graph.add_node("node")
    write_graph(graph, path := tmp_path / f"g{suffix}")
    back = read_graph(path, directed=None)
    assert (type(back), set(back), edges(back), notes()) == (kind, set(graph), edges(graph), "")
    if peer := {".graphml": nx.read_graphml, ".gml": nx.read_gml}.get(suffix):
        assert edges(peer(path)) == edges(graph)


@pytest.mark.parametrize(
    ("suffix", "peer"), [(".graph6", nx.read_graph6), (".s6", nx.read_sparse6), (".g6", nx.read_graph6)]
)
def test_graph6_and_sparse6(tmp_path, suffix, peer):
    write_graph(nx.path_graph("cab"), path := tmp_path / f"g{suffix}")
    assert edges(peer(path)) == [(0, 1), (1, 2)]
    with refused("cannot hold arrows"):
        write_graph(nx.DiGraph(["ab"]), path)


def test_a_suffix_gets_its_format_or_a_refusal(tmp_path):
    write_matrix(Kernel([[1, 2], [3, 4]]), tmp_path / "k.tsv.gz")
    assert gzip.decompress((tmp_path / "k.tsv.gz").read_bytes()) == b"1\t2\n3\t4\n"
    for name in ("k.graphml", "k.csv.bz2", "k.parquet", "k.npy.gz"):
        with refused("write .csv"):
            write_matrix([[1]], tmp_path / name)
    with refused("not written as a .gexf"):
        write_graph(nx.path_graph(2), tmp_path / "g.gexf")
