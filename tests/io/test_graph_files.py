import json
import re

import networkx as nx
import pytest

from exactpma import InputError
from exactpma.io import read_graph


def shape(graph):
    return list(graph), sorted(map(sorted, graph.edges))


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n1 4",
        "2,3\r\n\r\n2,1\r\n1,2\r\n4,1\r\n",
        "# a path\n1\t2\n2\t3\n1\t4",
        "source,target\n1,2\n2,3\n1,4",
        "left;right\n1;2\n2;3\n1;4",
        ",from,to\n0,1,2\n1,2,3\n2,1,4",
        '"V1" "V2"\n"1" 1 2\n"2" 2 3\n"3" 1 4',
        "id,source,target\n7,1,2\n8,2,3\n9,1,4",
        "Source,Target,Type\n1,2,Undirected\n2,3,Undirected\n1,4,Undirected",
        "My small graph of 2024\n\n1 2\n2 3\n1 4",
        "Path\nu v\n1 2\n2 3\n1 4",
        "Path,\n,\n1,2\n2,3\n1,4",
        "1 2 {}\n2 3 {'weight': 2}\n1 4 {}",
        "1 2 0.5\n2 3 1\n1 4 2",
        "1 -- 2\n2 -- 3\n1 -- 4",
        "1-2\n2-3\n1-4",
        "1.000000000000000000e+00 2.0\n2 3\n1 4",
        "[(1, 2), (2, 3), (1, 4)]",
        "(1, 2)\n(2, 3)\n(1, 4)",
        "[1 2; 2 3; 1 4]",
        "0 1 0 1\n1 0 1 0\n0 1 0 0\n1 0 0 0",
        '{"edges": [["1", "2"], {"pair": [2, 3]}, [1, 4]]}',
        '{"1": [2, 4], "2": [1, 3], "3": [2], "4": [1]}',
        json.dumps(nx.node_link_data(nx.Graph([(1, 2), (2, 3), (1, 4)]), edges="links")),
        ">>graph6<<Ck\n",
        "Ck",
        nx.to_sparse6_bytes(nx.from_graph6_bytes(b"Ck"), header=False),
    ],
)
def test_forms(saved, text):
    assert shape(read_graph(saved(text))) == (list("1234"), [["1", "2"], ["1", "4"], ["2", "3"]])


@pytest.mark.parametrize(
    ("text", "nodes", "edges"),
    [
        ("a b\nb c", "abc", ["ab", "bc"]),
        ("a,b\nc,d", "abcd", ["ab", "cd"]),
        ("a b\nb c\nd", "abcd", ["ab", "bc"]),
        ("node1,node2\na,b\nb,c", "abc", ["ab", "bc"]),
        ("0,1\na,b\nb,c", "abc", ["ab", "bc"]),
        ("Who knows whom\nsource target\na b", "ab", ["ab"]),
        ("0 1\n1 2", "012", ["01", "12"]),
        ("0 1\n1 0", "01", ["01"]),
        ("0 1 1\n0 2 1\n1 2 1", "012", ["01", "02", "12"]),
        ("0 1 0\n1 0 0\n0 0 0", "123", ["12"]),
        (",a,b,c\na,0,1,0\nb,1,0,0\nc,0,0,0", "abc", ["ab"]),
        ('{"format": "exactpma-cmit", "version": 1, "items": ["c", "b", "a"], "edges": []}', "cba", []),
    ],
)
def test_what_is_an_edge(saved, text, nodes, edges):
    assert shape(read_graph(saved(text))) == (list(nodes), [list(edge) for edge in edges])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n2 2", "line 2, '2 2', joins a node to itself"),
        ("1 2 1\n2 3 0", "weight 0"),
        ("a b\nb New York", "line 2, 'b New York', is not an edge"),
        ("1 2 3 4\n2 1\n3 1\n4 1", "line 1"),
        ("4 3\n1 2\n2 3\n1 4", "--header"),
        ("4\n1 2\n2 3\n1 4", "--header"),
        ("person,friend\nann,bob\nbob,cy", "--header or --no-header"),
        ("u v\na b\nb c", "--header or --no-header"),
        ("0 1 0\n0 0 1\n0 0 0", "directed"),
        ("Ck\nC~", "--select"),
        (">>graph6<<I?", "not graph6"),
        ('{"items": ["a"], "edges": [["a", "b"]]}', "edge 1"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_graph(saved(text))


def test_options_and_notes(saved, notes):
    assert read_graph(saved("Ck\nC~"), select="2").number_of_edges() == 6
    assert read_graph(saved("4 3\n1 2\n2 3\n1 4"), header=True).number_of_edges() == 3
    assert read_graph(saved("4 3\n1 2\n2 3\n1 4"), header=False).number_of_edges() == 4
    assert not notes()


@pytest.mark.parametrize(
    ("text", "row_names"), [("|--|\n1|2|5\n3|4|5\n", None), ("0,1,2,x\n1,2,3,x\n5\n", True)]
)
def test_a_line_with_nothing_but_a_link_or_a_label(saved, text, row_names):
    with pytest.raises(InputError, match="is not an edge"):
        read_graph(saved(text), row_names=row_names)
