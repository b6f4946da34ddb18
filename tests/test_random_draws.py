"""From Python, draws are fresh unless a seed is given. A command always has a seed."""

import networkx as nx
import numpy as np
import pytest

from exactpma import LimitError, dpp
from exactpma.graphical import GaussianModel, IsingModel, random_gaussian, random_ising, recovery_experiment
from exactpma.graphs import random_graph

COINS = np.eye(4) / 2
NOISY = {"kinds": "gaussian", "p": [4, 5, 6], "j_min": "0.2", "n": [5, 9, 14], "trials": 2, "eta": 0}

# Each of these has so many likely outcomes that three fresh draws never all agree.
DRAWS = {
    "baskets": lambda **seed: list(dpp.sample(COINS, 20, **seed)),
    "baskets of one size": lambda **seed: list(dpp.sample(COINS, 30, size=2, **seed)),
    "baskets from features": lambda **seed: list(dpp.sample(dpp.Features([[1]] * 201), 9, **seed)),
    "kernel": lambda **seed: dpp.random_kernel(5, **seed),
    "graph": lambda **seed: list(random_graph("tree", 30, **seed).edges),
    "gaussian": lambda **seed: random_gaussian(nx.path_graph(9), "0.1", "0.2", **seed).precision,
    "ising": lambda **seed: random_ising(nx.path_graph(9), "0.1", "0.2", **seed).parameters,
    "gaussian rows": lambda **seed: GaussianModel(COINS).sample(3, **seed).tolist(),
    "ising rows": lambda **seed: IsingModel.from_tanh(COINS).sample(30, **seed).tolist(),
    "experiment": lambda **seed: [row.wrong_edges for row in recovery_experiment(**NOISY, jobs=1, **seed)],
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_only_a_seed_repeats_a_draw(draw):
    assert draw(seed=0) == draw(seed=0) != draw(seed=1)
    assert not draw() == draw() == draw()


@pytest.mark.parametrize(
    "command",
    [
        "dpp random --n 5",
        "separators --family tree --nodes 300",
        "experiment --model gaussian --nodes 5 --j-min 0.2 --samples 5,9,14 --trials 2 --jobs 1",
    ],
)
def test_a_command_has_the_seed_zero(cli, command):
    words = [*command.split(), "--json"]
    assert cli(*words).json == cli(*words, "--seed", 0).json


def test_the_sample_command_has_the_seed_zero(cli, tmp_path):
    (tmp_path / "k.csv").write_text("1/2,0\n0,1/2\n")
    drawn = cli("dpp", "sample", tmp_path / "k.csv", "--count", 40, "--json").json["samples"]
    assert drawn == [[str(i + 1) for i in basket] for basket in dpp.sample(COINS[:2, :2], 40, seed=0)]


def test_gibbs_chains_must_be_asked_for():
    model = random_ising(nx.complete_graph(22), "0.5", attractive=True)
    with pytest.raises(LimitError, match=r"too dense.*sweeps=200"):
        model.sample(5)
    assert set(model.sample(20, seed=0, sweeps=20).sum(axis=1)) == {-22, 22}
