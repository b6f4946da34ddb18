from fractions import Fraction

import pytest

from exactpma import InputError
from exactpma.graphical import recovery_experiment, sample_bounds
from exactpma.runtime.budget import BudgetSpent

SMALL = {
    "p": 5,
    "j_min": "0.3",
    "n": [20, 4000],
    "trials": 4,
    "eta": 1,
    "family": "tree",
    "jobs": 1,
    "seed": 0,
}


@pytest.fixture(scope="module")
def rows():
    return recovery_experiment(**SMALL)


def test_many_samples_recover_the_graph_and_few_do_not(rows):
    assert [(row.kind, row.n, row.recovered) for row in rows] == [
        ("gaussian", 20, 0),
        ("gaussian", 4000, 4),
        ("ising", 20, 0),
        ("ising", 4000, 4),
    ]
    for row in rows:
        assert row.recovered <= row.recoverable <= row.trials
        assert row.wrong_edges >= row.trials - row.recovered
        assert (row.threshold, row.lower_bound) == (Fraction("0.01125"), None)


def test_a_threshold_too_high_misses_every_edge_though_another_would_do():
    (row,) = recovery_experiment(**SMALL | {"kinds": "gaussian", "n": 4000, "threshold": 1})
    assert (row.recovered, row.recoverable, row.wrong_edges) == (0, 4, 4 * 4)


def test_only_the_seed_changes_the_counts(rows):
    assert recovery_experiment(**SMALL | {"jobs": 2}) == rows
    assert recovery_experiment(**SMALL | {"kinds": "ising"}) == rows[2:]
    assert recovery_experiment(**SMALL | {"seed": 1}) != rows


def test_erdos_renyi_graphs_come_with_the_lower_bound():
    gaussian, ising = recovery_experiment(**SMALL | {"family": "erdos-renyi", "degree": 2, "n": 20})
    assert ising.lower_bound == sample_bounds(5, 2).journal
    weakest, strongest = (float(sample_bounds(5, 2, alpha=alpha).journal) for alpha in ("0.999", "0.3"))
    assert weakest <= float(gaussian.lower_bound) <= strongest


def test_models_that_are_not_walk_summable_are_counted_and_set_aside():
    (row,) = recovery_experiment(**SMALL | {"kinds": "gaussian", "j_min": "0.56", "n": 20, "trials": 10})
    assert row.redrawn > 0  # of the trees on 5 nodes, only the path has a norm below 1 / 0.56


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"j_min": "0.9"}, "walk-summable"),
        ({"j_min": 0}, "more than 0"),
        ({"kinds": "potts"}, "gaussian, ising"),
        ({"n": []}, "empty"),
        ({"n": 10**13}, "memory"),
        ({"p": 10**5}, "limit"),
        ({"trials": 10**7}, "limit"),
        ({"threshold": -1}, "0 or more"),
        ({"girth": 4}, "no girth"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(InputError, match=message):
        recovery_experiment(**SMALL | change)


def test_a_spent_budget_gives_no_counts():
    with pytest.raises(BudgetSpent):
        recovery_experiment(**SMALL, timeout=0)


def test_the_command(cli, tmp_path):
    command = (
        "experiment",
        "--nodes",
        4,
        "--j-min",
        "0.3",
        "--samples",
        "20,200",
        "--trials",
        2,
        "--jobs",
        1,
    )
    outcome = cli(*command, "--plot", tmp_path / "curves.svg", "-o", tmp_path / "counts.csv")
    assert outcome.out.startswith("simulation, not proof")
    assert "<svg" in (tmp_path / "curves.svg").read_text()
    assert len((tmp_path / "counts.csv").read_text().splitlines()) == 1 + 4
    answer = cli(*command, "--json").json
    assert answer["simulation"] is True
    assert [(row["model"], row["n"]) for row in answer["rows"]][1:3] == [("gaussian", "200"), ("ising", "20")]
    assert all(len(row["lower_bound"]) == 2 for row in answer["rows"])
    assert "tabular" in cli(*command, "--latex").out
