from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, dpp
from exactpma.pma.admissibility import is_contraction


def edge_signs(K):
    return {(i, j): K[j, i] / K[i, j] for j in range(K.n) for i in range(j) if K[i, j]}


def test_blocks_attract_within_and_repel_between():
    K = dpp.block_kernel([2, 2], ["0.4", "0.5", "0.5", "0.6"], "1/5", "1/10")
    covariances = dpp.covariances(K)
    assert covariances[0, 1] == covariances[2, 3] == Fraction(1, 25)
    assert {covariances[i, j] for i in (0, 1) for j in (2, 3)} == {Fraction(-1, 100)}
    assert K[3, 3] == Fraction(3, 5)


@given(
    st.integers(1, 7),
    st.integers(0, 999),
    st.sampled_from([("0.35", "0.65"), ("0.01", "0.1"), ("0.1", "0.99")]),
)
def test_random_kernels_are_dense_signed_and_admissible(n, seed, diagonal):
    K = dpp.random_kernel(n, seed=seed, diagonal=diagonal, strength=1)
    signs = edge_signs(K)
    assert len(signs) == n * (n - 1) // 2
    assert set(signs.values()) <= {1, -1}
    assert min(dpp.point_masses(K).values()) >= 0


def test_random_kernels_follow_the_seed_and_the_graph():
    assert dpp.random_kernel(5, seed=3) == dpp.random_kernel(5, seed=3) != dpp.random_kernel(5, seed=4)
    assert dpp.random_kernel(5, attracting=0, seed=0).is_symmetric
    assert set(edge_signs(dpp.random_kernel(5, attracting=1, seed=0)).values()) == {-1}
    assert set(edge_signs(dpp.random_kernel(4, graph=[(3, 1), (0, 1)], seed=0))) == {(0, 1), (1, 3)}
    K = dpp.random_kernel(graph=nx.Graph([("a", "b", {"sign": -1}), ("b", "c", {"sign": 1})]), seed=0)
    assert (K.names, edge_signs(K)) == (("a", "b", "c"), {(0, 1): -1, (1, 2): 1})
    assert edge_signs(dpp.random_kernel(graph=nx.empty_graph(3), seed=0)) == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "number of items"),
        ({"n": 10**6}, "past the limit"),
        ({"n": 3, "graph": [(1, 1)]}, "two different"),
        ({"n": 3, "graph": [(1, 3)]}, "below 3"),
        ({"n": 3, "graph": nx.path_graph(4)}, "4 nodes"),
        ({"n": 3, "strength": 2}, "from 0 to 1"),
        ({"n": 3, "strength": "1e-9"}, "rounds to 0"),
        ({"n": 3, "diagonal": (0, 1)}, "strictly inside"),
        ({"n": 3, "seed": 0.5}, "seed is"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(InputError, match=message):
        dpp.random_kernel(**options)


@given(st.lists(st.sampled_from([0, 0, 1, -1, 2, -2, 4, 10**400]), min_size=9, max_size=9), st.integers(0, 8))
def test_contraction_agrees_with_the_minors_of_its_quadratic_form(eighths, diagonal):
    K = Kernel(
        [[Fraction(diagonal if i == j else eighths[3 * i + j], 8) for j in range(3)] for i in range(3)]
    )
    M = K.to_numpy()
    form = Kernel(M + M.T - 2 * M.T @ M)
    semidefinite = all(form.minor(J) >= 0 for J in [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)])
    assert is_contraction(K) == semidefinite
    assert not semidefinite or min(dpp.point_masses(K).values()) >= 0


@pytest.mark.parametrize("digits", [3, 9, 12, 14, 17, 40])
def test_contraction_is_exact_at_the_boundary(digits):
    for step, inside in ((-1, True), (0, True), (1, False)):
        entry = Fraction(1, 3) + Fraction(step, 10**digits)
        assert is_contraction(Kernel([["1/3", entry], [entry, "1/3"]])) == inside
