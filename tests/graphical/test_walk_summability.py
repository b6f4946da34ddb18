from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from exactpma import InputError, Kernel
from exactpma.graphical import GaussianModel, IsingModel, random_gaussian, walk_summable
from exactpma.graphical.regimes.walk_summability import PerronProblem
from exactpma.graphs import random_graph
from exactpma.numbers.reals import ball, enclose
from exactpma.runtime.budget import BudgetSpent

TINY = Fraction(1, 10**60)


def side_by_minors(rows, bound):
    """The sign of norm - bound, from every principal minor of bound·D - |A|."""
    n = len(rows)
    matrix = Kernel(
        [[bound * x if i == j else -abs(x) for j, x in enumerate(row)] for i, row in enumerate(rows)]
    )
    least = min(matrix.minor(subset) for size in range(1, n + 1) for subset in combinations(range(n), size))
    return (least < 0) - (least > 0)


@st.composite
def precisions(draw):
    """Small entries make ties; rescaling the variables makes huge entries and changes no norm."""
    n = draw(st.integers(1, 5))
    scales = [draw(st.sampled_from([1, 1, 3, 10**200, Fraction(1, 10**200)])) for _ in range(n)]
    rows = [[Fraction(0)] * n for _ in range(n)]
    for i in range(n):
        rows[i][i] = Fraction(draw(st.sampled_from([2, 3, 4]))) * scales[i] ** 2
        for j in range(i):
            rows[i][j] = rows[j][i] = (
                Fraction(draw(st.sampled_from([0, 0, 1, -1, TINY]))) * scales[i] * scales[j]
            )
    assume(all(Kernel(rows).minor(range(size)) > 0 for size in range(1, n + 1)))
    return rows


BOUNDS = st.sampled_from([Fraction(k, 12) for k in range(12)])


@given(precisions(), st.none() | BOUNDS)
def test_the_decision_equals_the_test_on_all_minors(rows, alpha):
    result = walk_summable(GaussianModel.from_precision(rows), alpha)
    side = side_by_minors(rows, 1 if alpha is None else alpha)
    assert result.holds == (side < 0 if alpha is None else side <= 0)
    assert result.on_boundary == (side == 0)
    assert side_by_minors(rows, result.norm.lower) >= 0 >= side_by_minors(rows, result.norm.upper)
    assert (result.norm.upper - result.norm.lower) * 10**31 <= result.norm.lower


@given(precisions(), BOUNDS)
def test_the_exact_solve_alone_equals_the_test_on_all_minors(rows, bound):
    components = nx.connected_components(GaussianModel.from_precision(rows).graph)
    assert max(PerronProblem(rows, sorted(items)).compare(bound) for items in components) == side_by_minors(
        rows, bound
    )


@given(precisions())
def test_the_weights_prove_the_upper_bound(rows):
    result = walk_summable(GaussianModel.from_precision(rows))
    for i, (row, own) in enumerate(zip(rows, result.weights, strict=True)):
        pushed = sum(
            abs(entry) * x for j, (entry, x) in enumerate(zip(row, result.weights, strict=True)) if j != i
        )
        assert own > 0
        assert pushed <= result.norm.upper * (1 + Fraction(1, 10**31)) * row[i] * own


@pytest.mark.parametrize(("nudge", "holds"), [(-TINY, True), (0, False), (TINY, False)])
def test_a_frustrated_cycle_at_the_boundary(nudge, holds):
    rows = np.eye(6, dtype=object)
    for i in range(6):
        rows[i, i - 1] = rows[i - 1, i] = Fraction(1, 2) if i else -Fraction(1, 2) - nudge
    result = walk_summable(GaussianModel.from_precision(rows))
    assert (bool(result), result.on_boundary) == (holds, nudge == 0)
    assert ("exactly 1" in str(result)) == (nudge == 0)


def test_a_larger_model_agrees_with_floats():
    model = random_gaussian(random_graph("power-law", 150, degree=3, seed=0), "0.01", "0.15", seed=0)
    absolute = np.abs(np.eye(150) - model.precision.to_numpy(float))
    assert float(walk_summable(model).norm) == pytest.approx(np.linalg.norm(absolute, 2), rel=1e-12)


def test_a_bare_matrix_is_a_covariance():
    covariance = [[3, 2, 1], [2, 4, 2], [1, 2, 3]]  # the inverse of a path's precision, with norm sqrt(1/2)
    norm = walk_summable(covariance).norm
    assert norm.lower**2 <= Fraction(1, 2) <= norm.upper**2


def test_refusals():
    with pytest.raises(InputError, match="below 1"):
        walk_summable([[1]], 1)
    with pytest.raises(InputError, match="singular"):
        walk_summable([[1, 1], [1, 1]])
    with pytest.raises(InputError, match="ising_regime"):
        walk_summable(IsingModel.from_tanh([[0]]))
    with pytest.raises(BudgetSpent):
        walk_summable([[2, 1], [1, 2]], timeout=0)


@pytest.mark.parametrize(
    ("name", "holds"), [("cancelling", True), ("chord-039", True), ("chord-039039", False)]
)
def test_known_cases(cli, cases, tmp_path, name, holds):
    path, certificate = cases / f"{name}.precision.csv", tmp_path / "proof.json"
    outcome = cli("walk-summable", path, "--input", "precision", "--json", "--certificate", certificate)
    assert (outcome.status, outcome.json["holds"]) == (0, holds)
    exact = {
        "cancelling": lambda: (1 + ball(33).sqrt()) / 8,
        "chord-039": lambda: ball(Fraction("0.39")) * 8 / (ball(17).sqrt() - 1),
        "chord-039039": lambda: ball(Fraction("0.39039")) * 8 / (ball(17).sqrt() - 1),
    }[name]
    assert tuple(outcome.json["norm"]) == enclose(exact).strings()
    assert cli("recheck", certificate).status == 0


def test_alpha_on_the_command_line(cli, cases):
    command = ("walk-summable", cases / "cancelling.precision.csv", "--input", "precision")
    assert cli(*command, "--alpha", "0.8431").out.startswith("walk-summable")
    assert cli(*command, "--alpha", "0.843").out.startswith("not walk-summable")
    assert "0.84307033" in cli(*command, "--latex").out
    assert cli(*command, "--alpha", "2").status == cli(*command, "--degree", "2").status == 2
