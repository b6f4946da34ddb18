"""Structural equations, d-separation, and arrows that must not be dropped."""

from fractions import Fraction
from itertools import combinations

import networkx as nx
import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, cmit, graphs, sqrt
from exactpma.graphical import GaussianModel, structure
from exactpma.graphical.statement_sets import d_separations, d_separations_by_networkx


@st.composite
def arrows(draw, n):
    order = draw(st.permutations(range(n)))
    return [pair for pair in combinations(order, 2) if draw(st.booleans())]


@given(arrows(6))
def test_the_bayes_ball_equals_networkx(dag):
    assert d_separations(6, dag) == d_separations_by_networkx(6, dag)


@given(arrows(4), st.randoms(use_true_random=True))
def test_the_covariance_solves_the_equations(dag, rng):
    effects, noise = sympy.zeros(4), [rng.choice([0, 1, 3]) for _ in range(4)]
    for arrow in dag:
        effects[arrow] = rng.choice([1, -1, sympy.Rational(2, 3), 10**30])
    model, inverse = GaussianModel.from_sem(effects, noise), (sympy.eye(4) - effects).inv()
    assert model.covariance.to_sympy() == inverse.T * sympy.diag(*noise) * inverse
    assert set(model.dag.edges) == set(dag)
    assert not structure(model).non_markov


def test_paths_that_cancel_are_unfaithful():
    def triangle(direct):
        return structure(GaussianModel.from_sem({("a", "b"): 2, ("b", "c"): "1/2", ("a", "c"): direct}))

    assert triangle(-1).unfaithful == ((0, 2, ()),)
    assert triangle(Fraction(1, 10**50) - 1).faithful


def test_the_ways_to_give_equations():
    expected = GaussianModel.from_sem([[0, 0, 2], [0, 0, 1], [0, 0, 0]], [1, 5, 1]).covariance
    by_index = nx.DiGraph([(1, 2), (0, 2, {"weight": 2})])
    assert GaussianModel.from_sem(by_index, {1: 5}).covariance == expected
    assert GaussianModel.from_sem({("y", "z"): 1, ("x", "z"): 2}, {"y": 5}, "xyz").covariance == expected
    labelled = GaussianModel.from_sem({(1, 3): 2, (2, 3): 1}, {2: 5})
    assert labelled.covariance.submatrix(map(labelled.names.index, "123")) == expected
    assert GaussianModel.from_sem({(0, 1): sqrt(2)}).covariance[1, 1] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 1], [1, 0]],), "cycle . -> . -> ."),
        (([[1]],), "loop"),
        ((nx.path_graph(2),), "DiGraph"),
        (([[0, 1], [0, 0]], [1, -1]), "negative"),
        (([[0, 1], [0, 0]], [1]), "1 variances"),
    ],
)
def test_bad_equations_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        GaussianModel.from_sem(*arguments)


def test_a_collider_is_faithful_to_its_dag_and_not_to_its_skeleton():
    model, dag = [[1, 0, 1], [0, 1, 1], [1, 1, 3]], nx.DiGraph([(0, 2), (1, 2)])
    assert structure(model, dag).faithful
    assert structure(model, dag.to_undirected()).non_markov == ((0, 1, (2,)),)
    assert structure(model, dag.reverse()).unfaithful == ((0, 1, ()),)


@pytest.mark.parametrize(
    "call",
    [
        graphs.girth,
        graphs.local_separation,
        lambda dag: graphs.local_separator(dag, 0, 1),
        lambda dag: graphs.separates(dag, 0, 1, [2]),
        lambda dag: cmit([[1, 0, 1], [0, 1, 1], [1, 1, 3]], 1, 0, truth=dag),
    ],
)
def test_what_needs_an_undirected_graph_refuses_arrows(call):
    with pytest.raises(InputError, match="directed"):
        call(nx.DiGraph([(0, 2), (1, 2)]))


def test_the_commands_keep_arrows_or_refuse_them(cli, cases, tmp_path):
    model, dag = cases / "files/collider.covariance.csv", cases / "files/collider.edges.txt"
    arguments = "structure", model, "--input", "covariance", "--graph"
    found = cli(*arguments, dag, "--json", "--plot", tmp_path / "dag.svg").json
    assert (found["faithful"], found["directed"], found["edges"]) == (True, True, [["a", "c"], ["b", "c"]])
    (tmp_path / "fork.txt").write_text("3 -> 1\n3 -> 2\n")
    assert cli(*arguments, tmp_path / "fork.txt", "--json").json["faithful"] is False
    (tmp_path / "cycle.txt").write_text("a -> b\nb -> c\nc -> a\n")
    assert "cycle" in cli(*arguments, tmp_path / "cycle.txt").err
    learning = "cmit", model, "--input", "covariance", "--eta=1", "--threshold=0", "--truth"
    for refused in (cli("separators", dag), cli(*learning, dag)):
        assert (refused.status, "directed" in refused.err) == (2, True)
