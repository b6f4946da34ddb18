"""Covariances with square roots, and precision matrices that are never inverted."""

import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpma import InputError, cmit, sqrt
from exactpma.graphical import GaussianModel, chow_liu, ci, log, structure
from exactpma.linalg.definiteness import scaled_floats
from tests.graphical.models import gaussian_models, sparse_definite, statements

ROOTS = [[1, "sqrt(1/2)", "1/3"], ["sqrt(1/2)", 1, "1/3"], ["1/3", "1/3", 1]]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=settings().max_examples // 2)
@given(gaussian_models(range(2, 5)))
def test_scaling_by_square_roots_changes_no_answer(model):
    scales = [sqrt(x) for x in (2, 3, 1, 6)]
    scaled = GaussianModel(
        [[x * scales[i] * scales[j] for j, x in enumerate(row)] for i, row in enumerate(model.covariance)]
    )
    for question in statements(model.n):
        found, expected = ci(scaled, *question), ci(model, *question)
        assert (found.status, found.cmi, found.sign) == (expected.status, expected.cmi, expected.sign)
    assert structure(scaled) == structure(model)
    assert cmit(scaled, 1, "0.01") == cmit(model, 1, "0.01")


def test_an_irrational_partial_correlation():
    model = GaussianModel(ROOTS)
    found, precision = ci(model, 0, 1, [2]), np.linalg.inv(model.covariance.to_numpy(float))
    rho = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert found.rho_squared == (9 * sqrt("1/2") - 1) ** 2 / 64
    assert (float(found.rho), float(found.cmi)) == pytest.approx((rho, -np.log1p(-(rho**2)) / 2))
    assert model.cmi(0, [1, 2]) == model.cmi(0, 2) + found.cmi < model.cmi(0, 2) + found.cmi + log("1.000001")
    assert cmit(model, 1, found.cmi).edges == ()
    assert float(cmit(model, 1, "0.2", test="covariance").weights[0, 1]) == pytest.approx(0.5**0.5 - 1 / 9)
    assert not chow_liu(model).unique
    assert GaussianModel.from_precision(model.precision).cmi(0, 1, [2]) == found.cmi
    assert np.cov(model.sample(20_000, seed=0).T)[0, 1] == pytest.approx(0.5**0.5, abs=0.03)


@pytest.mark.parametrize(
    "rows",
    [
        [[1, "sqrt(2)"], ["sqrt(2)", 1]],
        [[0, "sqrt(2)"], ["sqrt(2)", 0]],
        [[0, "sqrt(2)"], ["sqrt(2)", 1]],
        [[1, "sqrt(2)", 1], ["sqrt(2)", 2, 1], [1, 1, 1]],
    ],
)
def test_an_indefinite_matrix_of_roots_is_refused(rows):
    with pytest.raises(InputError, match=r"principal minor on .* is -"):
        GaussianModel(rows)


def test_square_roots_get_an_answer_and_no_certificate(cli, tmp_path):
    (tmp_path / "m.csv").write_text("1,sqrt(1/2),1/2\nsqrt(1/2),1,sqrt(1/2)\n1/2,sqrt(1/2),1\n")
    options = "--input", "covariance", "--json", "--certificate", tmp_path / "c.json"
    assert cli("ci", tmp_path / "m.csv", 1, 3, "--given", 2, *options).json["status"] == "independent"
    assert cli("structure", tmp_path / "m.csv", *options).json["faithful"]
    assert cli("cmit", tmp_path / "m.csv", "--eta=1", "--threshold=0", *options).json["edges"] == [
        ["1", "2"],
        ["2", "3"],
    ]
    assert not (tmp_path / "c.json").exists()


@given(st.integers(0, 10**6))
def test_solving_for_a_few_columns_equals_the_inverse(seed):
    rng = random.Random(seed)
    rows = sparse_definite(14, rng, (0,) * 12 + (1, Fraction(-1, 3), 10**20))
    model, inverse = (
        GaussianModel.from_precision(rows),
        GaussianModel(GaussianModel.from_precision(rows).covariance),
    )
    order, split = rng.sample(range(14), rng.randint(3, 14)), rng.choice([2, 3])
    question = order[:1], order[1:split], order[split:]
    found, expected = ci(model, *question), ci(inverse, *question)
    assert found == expected
    for j in order[:3]:
        assert model.conditional_covariance(order[0], j, order[2:]) == inverse.conditional_covariance(
            order[0], j, order[2:]
        )
    assert "covariance" not in vars(model)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([1, 9, 2**28]), st.integers(12, 15))
def test_an_array_of_integers_is_read_as_its_fractions_are(seed, largest, rank):
    factor = np.random.default_rng(seed).integers(-largest, largest + 1, (14, rank))
    array = factor @ factor.T
    fractions = [list(map(Fraction, row)) for row in array.tolist()]
    assert (scaled_floats(array.tolist()) == scaled_floats(fractions)).all()
    fast, plain = GaussianModel(array), GaussianModel(fractions)
    assert (fast.covariance, fast.is_regular) == (plain.covariance, plain.is_regular)
    assert fast.conditional_covariance(0, 1, [2, 3]) == plain.conditional_covariance(0, 1, [2, 3])
