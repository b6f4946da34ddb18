"""Large kernels at the edge of admissibility, where rounding or square roots defeat the easy tests."""

import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpma import Kernel, certificates, sqrt
from exactpma.checker import recheck
from exactpma.checker.kernels import is_well_inside
from exactpma.checker.limits import Budget, budget
from exactpma.linalg import definiteness, root_matrices
from exactpma.numbers.conversion import to_number
from exactpma.pma import check_admissible, check_identifiable
from exactpma.pma.admissibility import is_chance, point_mass
from exactpma.runtime.budget import Deadline


def rank_one(n, factor=1):
    """A projection with square roots, times the factor."""
    items = range(1, n + 1)
    return Kernel([[sqrt(i * j) * factor / sum(items) for j in items] for i in items])


def test_a_rounded_projection_is_refuted_without_elimination(monkeypatch):
    monkeypatch.delattr(definiteness, "symmetric_elimination")
    basis = np.linalg.qr(np.random.default_rng(1).normal(size=(80, 20)))[0]
    kernel = Kernel((basis @ basis.T + (basis @ basis.T).T) / 2)
    witness = check_admissible(kernel).witness
    assert point_mass(kernel, witness.subset) == witness.probability < 0


@given(st.integers(1, 14), st.sampled_from([0, 1, -1]), st.sampled_from([3, 16, 40]), st.integers(0, 99))
def test_the_guessed_minor_agrees_with_elimination(rank, sign, places, seed):
    factor = np.random.default_rng(seed).integers(-1, 2, (14, rank))
    rows = [list(map(Fraction, row)) for row in (factor @ factor.T).tolist()]
    rows[seed % 14][seed % 14] += Fraction(sign, 10**places)
    (found, subset), (expected, _) = (
        definiteness.rank_or_witness(rows),
        definiteness.symmetric_elimination(rows),
    )
    assert found == expected
    assert subset is None or Kernel(rows).minor(subset) < 0


def test_a_symmetric_kernel_with_roots_needs_no_sweep():
    assert check_admissible(rank_one(40), max_sweep=0).holds is True
    assert check_admissible(rank_one(40, 1 + Fraction(1, 10**30)), max_sweep=0).witness.probability < 0


def test_too_many_roots_leave_the_question_open(monkeypatch):
    monkeypatch.setattr(root_matrices, "MAX_PRODUCTS", 10)
    kernel = [[sqrt(Fraction(101 + i * j, 1000)) if i != j else "1/2" for j in range(6)] for i in range(6)]
    assert check_admissible(kernel).undecided


def test_elimination_heeds_the_deadline():
    with pytest.raises(TimeoutError), Deadline(0).polled():
        definiteness.symmetric_elimination([[Fraction(1)]])


@pytest.mark.parametrize("entry", [sqrt(2) / 60, Fraction(1, 42)])
def test_the_checker_follows_the_norm_test(entry):
    kernel = Kernel([[entry * (-1) ** (i * j) if i != j else "1/2" for j in range(24)] for i in range(24)])
    assert recheck(json.dumps(certificates.admissible(kernel))).valid


@pytest.mark.parametrize("places", [1, 8, 14, 17, 19, 40])
def test_the_checkers_norm_test_refuses_any_excess(places):
    def kernel(excess):
        return [[(1 + excess) / 40 + Fraction(i == j, 2) for j in range(20)] for i in range(20)]

    budget.set(Budget(60))
    assert not is_well_inside(kernel(Fraction(1, 10**places)))
    assert is_well_inside(kernel(-Fraction(1, 10 ** min(places, 8))))


def test_no_certificate_is_written_that_needs_too_large_a_sweep():
    with pytest.warns(UserWarning, match="checker stops"):
        assert certificates.admissible(rank_one(30)) is None


def test_a_kernel_with_an_irrational_square_has_a_certificate():
    kernel = Kernel([[i + j + sqrt(2) for j in range(3)] for i in range(3)])
    found = certificates.kernel_properties(kernel, {"identifiable": check_identifiable(kernel)})
    assert recheck(json.dumps(found)).valid


@given(st.sampled_from([9, 14, 18, 30]), st.sampled_from([1, -1, "i"]), st.randoms(use_true_random=True))
@settings(max_examples=20)
def test_a_complex_kernel_with_weights_gets_the_verdict_of_its_point_masses(size, first_weight, rng):
    """W H is similar to a Hermitian matrix only if the weights W are positive."""
    n, i_unit = 7, to_number("i")
    weights = [to_number(first_weight), *(Fraction(rng.randint(1, 5), 3) for _ in range(n - 1))]
    rows = [[Fraction(1, 2)] * n for _ in range(n)]
    for i, j in combinations(range(n), 2):
        entry = (rng.randint(-2, 2) + rng.randint(-2, 2) * i_unit) / size
        rows[i][j], rows[j][i] = weights[i] * entry, weights[j] * entry.conjugate()
    masses = (point_mass(rows, subset) for k in range(n + 1) for subset in combinations(range(n), k))
    assert check_admissible(rows).holds is all(map(is_chance, masses))
