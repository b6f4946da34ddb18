from fractions import Fraction

import networkx as nx
import pytest

from exactpma import Kernel
from exactpma.graphs import adjacency, laplacian
from exactpma.runtime.errors import InputError


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_the_matrices_are_those_of_networkx(kind):
    graph = kind()
    graph.add_weighted_edges_from([(5, 1, 2), (1, 5, -7), (1, 1, 3), (1, 0, 4), (5, 1, 6)])
    graph.add_edge(0, 5)
    assert adjacency(graph) == nx.adjacency_matrix(graph).toarray()
    assert laplacian(graph) == nx.laplacian_matrix(graph).toarray()


def test_a_signed_laplacian_is_singular_exactly_when_the_cycle_is_balanced():
    for signs, determinant in [((1, 1, 1), 0), ((1, -1, -1), 0), ((1, 1, -1), 4), ((-1, -1, -1), 4)]:
        graph = nx.Graph([(k, (k + 1) % 3, {"sign": sign}) for k, sign in enumerate(signs)])
        assert laplacian(graph).det() == determinant


def test_weights_are_exact_and_nodes_name_the_items():
    graph = nx.Graph([("b", "a", {"weight": 0.1}), ("a", "c", {"weight": 0.2})])
    assert laplacian(graph)[1, 1] == Fraction(3, 10)
    assert adjacency(graph).names == ("b", "a", "c")
    assert adjacency(nx.Graph()) == Kernel([])


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([[0, 1], [1, 0]], "is not a graph"),
        (nx.Graph([(0, 1, {"sign": 2})]), "edge 0-1 has the sign '2'"),
        (nx.Graph([(0, 1, {"weight": None})]), "the weight of edge 0-1"),
    ],
)
def test_bad_input_is_named(graph, message):
    with pytest.raises(InputError, match=message):
        laplacian(graph)
