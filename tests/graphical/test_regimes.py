import math
from fractions import Fraction

import networkx as nx
import pytest

from exactpma import InputError
from exactpma.graphical import IsingModel, ising_regime, random_gaussian, random_ising
from exactpma.graphs import random_graph
from exactpma.numbers.reals import ball, enclose

TINY = Fraction(1, 10**50)
STAR = nx.star_graph(3)


@pytest.mark.parametrize(("nudge", "holds"), [(-TINY, True), (0, False), (TINY, False)])
def test_the_critical_tanh_is_outside(nudge, holds):
    regime = ising_regime(random_ising(STAR, Fraction(1, 3) + nudge, scale="tanh", seed=0))
    assert bool(regime) == holds
    assert regime.alpha.lower == regime.alpha.upper == 1 + 3 * nudge


def test_couplings_either_side_of_the_critical_one():
    critical = enclose(lambda: ball(Fraction(1, 3)).atanh(), 60)
    assert ising_regime(random_ising(STAR, critical.lower, seed=0)).holds
    assert not ising_regime(random_ising(STAR, critical.upper, seed=0)).holds


def test_the_three_scales_agree():
    by_weight = IsingModel.from_weights([[5, 2, 1], [2, 1, "1/3"], [1, "1/3", 1]])
    by_tanh = IsingModel.from_tanh([[0, "1/3", 0], ["1/3", 0, "-1/2"], [0, "-1/2", 0]])
    low, high = math.atanh(1 / 3), -math.atanh(1 / 2)
    by_coupling = IsingModel.from_couplings([[9, low, 0], [low, 0, high], [0, high, 0]])
    for model in (by_weight, by_tanh, by_coupling):
        regime = ising_regime(model, degree="1.5")
        values = [float(x) for x in (regime.alpha, regime.j_min, regime.j_max, regime.j_star)]
        assert values == pytest.approx([0.75, low, -high, math.atanh(2 / 3)])
        assert regime.strongest_edge == (1, 2)
        assert regime.holds


def test_no_coupling_is_too_strong_at_degree_one():
    for model, degree in [
        (random_ising(nx.path_graph(2), 200, seed=0), None),
        (random_ising(STAR, 5, seed=0), "0.5"),
    ]:
        regime = ising_regime(model, degree)
        assert regime.holds
        assert regime.j_star.lower == math.inf
    assert ising_regime(random_ising(nx.empty_graph(3), 1, seed=0)).alpha.upper == 0


def test_the_command(cli, tmp_path):
    path = tmp_path / "couplings.csv"
    path.write_text("a,b,c\n0,0.2,0\n0.2,0,-0.5\n0,-0.5,0\n")
    answer = cli("walk-summable", path, "--input", "ising", "--json").json
    assert (answer["holds"], answer["ising"]["strongest_edge"]) == (True, ["b", "c"])
    assert float(answer["ising"]["alpha"][0]) == pytest.approx(2 * math.tanh(0.5))
    assert cli("walk-summable", path, "--input", "ising", "--degree", "3").out.startswith("outside")
    assert cli("walk-summable", path, "--input", "ising", "--alpha", "0.5").status == 2


@pytest.mark.parametrize(
    ("draw", "strength"),
    [
        (random_gaussian, lambda model, edge: -model.precision[edge]),
        (random_ising, lambda model, edge: model.parameters[edge]),
    ],
)
def test_seeded_models_have_the_graph_and_the_strengths_asked_for(draw, strength):
    graph = random_graph("bounded-degree", 30, seed=0)
    first, again, other = (draw(graph, "0.1", "0.3", seed=seed) for seed in (1, 1, 2))
    assert first.edges == tuple(graph.edges)
    strengths = [[strength(model, edge) for edge in graph.edges] for model in (first, again, other)]
    assert strengths[0] == strengths[1] != strengths[2]
    assert all(Fraction("0.1") <= abs(value) <= Fraction("0.3") for value in strengths[0])
    assert min(strengths[0]) < 0 < max(strengths[0])
    attractive = draw(graph, "0.2", attractive=True)
    assert {strength(attractive, edge) for edge in graph.edges} == {Fraction(1, 5)}
    assert draw(nx.Graph(["ba", "ac"]), "0.1").names == ("b", "a", "c")


def test_refusals():
    with pytest.raises(InputError, match="not positive definite"):
        random_gaussian(STAR, "0.6", seed=0)
    with pytest.raises(InputError, match="j_min <= j_max"):
        random_ising(STAR, "0.3", "0.2", seed=0)
    with pytest.raises(InputError, match="IsingModel"):
        ising_regime([[1]])
    with pytest.raises(InputError, match="0 or more"):
        ising_regime(random_ising(STAR, 1, seed=0), -1)
