"""Exact eigenvalues of concrete matrices: their order, their ties, and answers known from elsewhere."""

import math
import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import accumulate, combinations, product

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given, settings, strategies as st

from exactpma import InputError, Kernel, Matrix, majorises, sqrt
from exactpma.graphs import adjacency, laplacian

REALS = [0, 0, 1, 1, -1, 2, F(1, 2)]
COMPLEXES = [*REALS, "i", "-i", "1+i", "1/2-2*i"]


def matrices(entries, most):
    def of_size(n):
        return st.lists(st.lists(st.sampled_from(entries), min_size=n, max_size=n), min_size=n, max_size=n)

    return st.integers(0, most).flatmap(of_size).map(Kernel)


def generic(n, denominator=1):
    """A symmetric matrix whose characteristic polynomial is irreducible."""
    rows = np.random.default_rng(n).integers(-3, 4, (n, n))
    return Kernel(rows + rows.T) / denominator


@settings(max_examples=40)
@given(matrices(REALS, 4) | matrices(COMPLEXES, 3))
def test_eigenvalues_are_the_roots_of_the_characteristic_polynomial_in_order(K):
    values = K.eigenvalues()
    assert (len(values), sum(values), math.prod(values)) == (K.n, K.trace(), K.det())
    assert list(values) == sorted(values, key=lambda z: (z.real, z.imag))
    assert np.allclose(np.poly(list(map(complex, values))), list(map(complex, K.charpoly())))
    assert Counter(pickle.loads(pickle.dumps(tuple(values)))) == Counter(K.T.eigenvalues())


@settings(max_examples=30)
@given(matrices([*REALS, 10**20], 4) | matrices(COMPLEXES, 3))
def test_hermitian_matrices(A):
    K = A + A.T.conjugate()
    values = K.eigenvalues()
    assert K.inertia() == (sum(x > 0 for x in values), sum(x < 0 for x in values), values.count(0))
    assert majorises(values, [K[i, i] for i in range(K.n)])
    assert K.singular_values() == sorted(map(abs, values), reverse=True)


@pytest.mark.parametrize("K", [generic(9), generic(7, denominator=10)], ids=["whole", "decimal"])
def test_symmetric_functions_of_many_roots_are_rational(K):
    values = K.eigenvalues()
    assert not any(isinstance(x, F) for x in values)
    found = sum(values), math.prod(values), sum(values**2), sum(1 / values)
    assert found == (K.trace(), K.det(), (K @ K).trace(), K.inverse().trace())
    assert {type(x) for x in found} == {F}
    assert sum((x - y) ** 2 for x, y in combinations(values, 2)) == K.n * (K @ K).trace() - K.trace() ** 2


def test_ties_and_near_ties_between_polynomials():
    K, hair = generic(6), F(1, 10**60)
    values = K.eigenvalues()
    assert (K + Kernel.identity(6)).eigenvalues() == values + 1
    assert sum((2 * K).eigenvalues()[3:]) == 2 * sum(values[3:])
    assert sum(values[:3]) + hair > K.trace() - sum(values[3:]) > sum(values[:3]) - hair
    assert math.prod(K.singular_values()) == abs(K.det())
    assert (K + hair * Kernel([[int(i == j == 0) for j in range(6)] for i in range(6)])).eigenvalues()[
        0
    ] > values[0]
    assert values[0] + values[1] != values[0] + values[2]


def test_complex_eigenvalues():
    cycle = Kernel([[int(j == (i + 1) % 5) for j in range(5)] for i in range(5)]).eigenvalues()
    assert [abs(z) for z in cycle] == [z**5 for z in cycle] == [1] * 5
    assert cycle[2].real == cycle[3].real == (sqrt(5) - 1) / 4
    assert complex(sympy.sympify(cycle[0])) == pytest.approx(complex(cycle[0]))
    skew = Kernel([[0, 1, 0, 0], [-1, 0, 1, 0], [0, -1, 0, 1], [0, 0, -1, 0]])
    assert [type(z.real) for z in skew.eigenvalues()] == [F] * 4
    assert Kernel([["i", 1, 0], [0, "i", 0], [0, 0, "-i"]]).eigenvalues() == ["-i", "i", "i"]


def test_what_has_no_exact_spectrum_is_refused():
    for K in (Kernel([["sqrt(2)"]]), Kernel([["t"]]), Kernel([[1]], field=2), Kernel([["i*sqrt(2)"]])):
        with pytest.raises(InputError, match="eigenvalues need"):
            K.eigenvalues()
    for K in (Kernel([[0, 1], [0, 0]]), Kernel([["t"]]), Kernel([[1]], field=2)):
        with pytest.raises(InputError):
            K.inertia()
    with pytest.raises(InputError, match="pad"):
        majorises([1], [1, 0])
    with pytest.raises(InputError, match="complex"):
        majorises(["i"], ["i"])


def test_the_rest_works_in_other_domains_and_shapes():
    assert Kernel([["sqrt(2)", 1], [1, 0]]).inertia() == (1, 1, 0)
    assert Kernel([["t", 1], [1, 0]]).charpoly() == [1, "-t", -1]
    assert Kernel([[1, 1], [1, 0]], field=2).charpoly() == Matrix([[1, 1, 1]], field=2)[0]
    assert Matrix([[3], ["4*i"]]).singular_values() == [5]


def test_brouwers_bound_is_tight_on_threshold_graphs_alone():
    tight = Counter()
    for graph in nx.graph_atlas_g()[2:]:
        sums = accumulate(laplacian(graph).eigenvalues()[::-1])
        slack = min(graph.size() + math.comb(k + 1, 2) - total for k, total in enumerate(sums, 1))
        assert slack >= 0
        tight[len(graph)] += slack == 0
    assert list(tight.values()) == [1, 3, 7, 15, 31, 63]


def test_where_schur_horn_is_tight():
    ties = Counter()
    for a, b, c, d, e, f in product([-1, 0, 1], repeat=6):
        values = Kernel([[a, b, c], [b, d, e], [c, e, f]]).eigenvalues()
        ties[values[2] == max(a, d, f), values[2] + values[1] == a + d + f - min(a, d, f)] += 1
    assert ties == {(False, False): 642, (True, False): 30, (False, True): 30, (True, True): 27}


@pytest.mark.parametrize(("leaves", "sign"), [((7, 7), 0), ((7, 8), -1)])
def test_aouchiche_hansen_on_two_stars(leaves, sign):
    graph = nx.path_graph(3)
    graph.add_edges_from(
        (centre, (centre, k)) for centre, count in zip((0, 2), leaves, strict=True) for k in range(count)
    )
    gap = adjacency(graph).eigenvalues()[-1] + len(nx.max_weight_matching(graph)) - sqrt(len(graph) - 1) - 1
    assert (gap > 0) - (gap < 0) == sign
