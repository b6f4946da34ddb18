import random
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpma import Kernel
from exactpma.linalg.subsets import subset_of
from exactpma.pma.admissibility import check_admissible, point_mass
from exactpma.pma.properties import cancellation_on, check_condition3, first_cancellation
from exactpma.runtime.budget import Deadline
from tests.pma.planted import just_past_the_norm_test
from tests.strategies import awkward_matrices


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("one-attracting-pair", {"signed": True, "dense": True, "condition3": True, "admissible": True}),
        ("tournament", {"signed": True, "dense": True, "condition3": False}),
        ("invertible-not-p", {"admissible": True}),
        ("square", {"dense": False, "condition3": False, "admissible": False}),
        ("zero-pivots", {"signed": False, "condition3": None, "identifiable": None}),
    ],
)
def test_known_kernels(cli, cases, name, expected):
    outcome = cli("check", cases / f"{name}.csv", "--json")
    assert outcome.status == 0
    for key, holds in expected.items():
        assert outcome.json[key]["holds"] is holds
        assert (outcome.json[key]["witness"] is not None) == (holds is False)


def test_the_perturbed_diagonal_has_a_negative_mass(cli, cases):
    witness = cli("check", cases / "perturbed-diagonal.csv", "--json").json["admissible"]["witness"]
    assert witness == {"subset": ["1", "2"], "probability": "-3/80"}


def assert_witnessed(kernel, finding):
    assert finding.holds is False
    assert finding.witness.probability == point_mass(kernel, finding.witness.subset) < 0


@settings(max_examples=max(80, settings().max_examples))
@given(
    awkward_matrices([2, 7, 8]),
    st.sampled_from([1, 2, 3, 4, 6, 12]),
    st.booleans(),
    st.randoms(use_true_random=True),
)
def test_shortcuts_agree_with_all_point_masses(kernel, shrink, symmetric, rng):
    entries = kernel.to_numpy() + symmetric * kernel.to_numpy().T
    entries /= (abs(entries).max() or 1) * shrink
    diagonals = rng.choice([[Fraction(1, 2)], [0, Fraction(1, 3), Fraction(1, 2), 1]])
    np.fill_diagonal(entries, rng.choices(diagonals, k=kernel.n))
    kernel = Kernel(entries)
    finding = check_admissible(kernel)
    assert finding.holds == all(point_mass(kernel, subset_of(mask)) >= 0 for mask in range(1 << kernel.n))
    if not finding:
        assert_witnessed(kernel, finding)


def gram(n, rank):
    factor = np.random.default_rng(0).integers(-3, 4, (n, rank))
    return (factor @ factor.T).astype(object) * Fraction(1, 10_000)


@pytest.mark.parametrize("rank", [5, 250])
def test_symmetric_kernels_of_200_items(rank):
    assert check_admissible(gram(200, rank)).holds is True
    too_big = Kernel(gram(200, rank) * 15)
    assert_witnessed(too_big, check_admissible(too_big))


def test_an_eigenvalue_that_floats_cannot_see():
    kernel = Kernel(gram(30, 5) - np.eye(30, dtype=int) * Fraction(1, 10**40))
    assert_witnessed(kernel, check_admissible(kernel))


def test_a_dominant_kernel_of_200_items():
    entries = np.random.default_rng(0).integers(-2, 3, (200, 200)).astype(object) * Fraction(1, 1000)
    np.fill_diagonal(entries, Fraction(1, 2))
    assert "dominant" in check_admissible(entries).reason


def ring(n, corner):
    """Each point mass is 2^-n ± corner·(3/5)^(n-1), and no shortcut sees it."""
    rows = [[Fraction(i == j, 2) + Fraction(3 * (j == i + 1), 5) for j in range(n)] for i in range(n)]
    rows[-1][0] = corner
    return Kernel(rows)


def test_the_sweep_decides_on_the_boundary():
    boundary = Fraction(1, 2**17) / Fraction(3, 5) ** 16
    assert "all 2^17" in check_admissible(ring(17, boundary)).reason
    beyond = ring(17, boundary + Fraction(1, 10**30))
    assert_witnessed(beyond, check_admissible(beyond))


@pytest.mark.parametrize(("n", "timeout"), [(40, None), (40, 0.1), (70, 1000)])
def test_a_sweep_out_of_reach_is_undecided(n, timeout):
    finding = check_admissible(just_past_the_norm_test(n), timeout=timeout)
    assert (finding.holds, finding.undecided) == (None, True)
    with pytest.raises(TimeoutError):
        bool(finding)


def signed(n, magnitude, rng):
    rows = [[0] * n for _ in range(n)]
    for i, j in combinations(range(n), 2):
        size = magnitude()
        rows[i][j], rows[j][i] = size * rng.choice([1, -1]), size * rng.choice([1, -1])
    return rows


def test_condition3_matches_its_definition():
    rng, seen = random.Random(0), set()
    for _ in range(400):
        K = Kernel(signed(4, lambda: rng.choice([0, 1, 1, 2, 2, 3, 6]), rng))
        tours = [(0, 1, 2, 3), (0, 1, 3, 2), (0, 2, 1, 3)]
        x, y, z = (K[a, b] * K[b, c] * K[c, d] * K[d, a] for a, b, c, d in tours)
        vanishing = [
            c for c in product((-1, 0, 1), repeat=3) if any(c) and c[0] * x + c[1] * y + c[2] * z == 0
        ]
        finding = check_condition3(K)
        assert finding.witness.coefficients in vanishing if vanishing else finding.holds
        seen.add(finding.witness and finding.witness.coefficients.count(0))
    assert seen == {None, 0, 1, 2}


@given(
    st.randoms(use_true_random=True),
    st.sampled_from(["equal", "sum", "difference", "zero"]),
    st.sampled_from([0, 0, Fraction(1, 10**30)]),
    st.sampled_from([10**6, 10**200]),
)
def test_the_condition3_filter_misses_no_tie(rng, tie, nudge, size):
    rows = signed(8, lambda: Fraction(rng.randint(1, size), rng.randint(1, 10**6)), rng)
    i, j, k, m = rng.sample(range(8), 4)
    y, z = 1 / abs(rows[i][k] * rows[j][m]), 1 / abs(rows[i][m] * rows[j][k])
    target = {"equal": y, "sum": y + z, "difference": y - z}.get(tie)
    rows[i][j] = rows[j][i] = nudge + (1 / (target * rows[k][m]) if target else 0)
    kernel = Kernel(rows)
    found, reference = (first_cancellation(kernel, Deadline(), filtered=flag) for flag in (True, False))
    assert (found is None) == (reference is None) == bool(nudge)
    assert found is None or found == cancellation_on(kernel, found.items)
