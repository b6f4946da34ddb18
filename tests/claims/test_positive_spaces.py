"""Semidefinite, totally nonnegative and M-matrices, probability tables and DAGs."""

from fractions import Fraction
from itertools import combinations, product
from random import Random

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, LimitError, assume, claim, search, spaces, verify
from exactpma.spaces.positivity import passes_cauchon, square_blocks
from exactpma.spaces.symmetry import SYMMETRIES


def principal(K):
    return [K.minor(s) for k in range(K.n + 1) for s in combinations(range(K.n), k)]


def semidefinite(K):
    return K.is_symmetric and min(principal(K)) >= 0


def m_matrix(K):
    """By another of the equivalent definitions: the inverse has no negative entry."""
    signs = all(K[i, j] <= 0 for i in range(K.n) for j in range(K.n) if i != j)
    return signs and K.det() != 0 and min(map(min, K.inverse().rows)) >= 0


def nonnegative(K):
    return all(K.minor(*block) >= 0 for block in square_blocks(K.n))


@pytest.mark.parametrize(
    ("make", "definition", "kind", "n", "entries", "diagonal"),
    [
        (spaces.positive_semidefinite, semidefinite, "symmetric", 3, [-1, 0, 1], [0, 1, 2]),
        (spaces.positive_semidefinite, semidefinite, "symmetric", 5, [-1, 0], [2]),
        (spaces.m_matrices, m_matrix, "general", 3, [-1, 0, 1], [1]),
        (spaces.m_matrices, m_matrix, "general", 3, [-1, 0], [-1, 1, 2]),
        (spaces.totally_nonnegative, nonnegative, "general", 3, [0, 1], [0, 1, 2]),
    ],
)
def test_a_finite_space_is_its_definition_also_by_orbits(make, definition, kind, n, entries, diagonal):
    space, expected = (
        make(n, entries, diagonal),
        list(filter(definition, spaces.matrices(n, kind, entries, diagonal))),
    )
    assert list(space) == expected
    assert verify(claim(space, invariant=SYMMETRIES)(lambda K: True), jobs=1).cases == len(expected) > 0


@pytest.mark.parametrize("diagonal", [None, [1]])
@pytest.mark.parametrize(
    ("make", "definition"),
    [
        (spaces.positive_semidefinite, semidefinite),
        (spaces.m_matrices, m_matrix),
        (spaces.totally_nonnegative, nonnegative),
    ],
)
def test_many_draws_from_an_endless_space_belong_to_it(make, definition, diagonal):
    drawn = list(make(5, diagonal=diagonal).sample(30))
    assert len(set(drawn)) >= 8
    assert all(map(definition, drawn))


def test_cauchons_test_on_every_small_matrix():
    for K in spaces.matrices(3, "general", [0, 1], [0, 1, 2]):
        assert passes_cauchon([list(row) for row in K.rows]) == nonnegative(K)


@given(st.integers(0, 10**6), st.integers(0, 15), st.sampled_from([0, 1, -1, Fraction(1, 10**30), 10**30]))
def test_cauchons_test_near_the_boundary(seed, place, change):
    rows = [list(row) for row in spaces.totally_nonnegative(4).parts[0].draw(Random(seed)).rows]
    rows[place // 4][place % 4] += change
    assert nonnegative(Kernel(rows)) == passes_cauchon(rows)


@pytest.mark.parametrize(
    ("space", "function"),
    [
        (spaces.positive_semidefinite([2, 3, 4]), lambda K: K[0, 0] * K[1, 1] == 0 or K.det() > 0),
        (spaces.m_matrices([2, 3]), lambda K: K.is_symmetric),
        (spaces.totally_nonnegative([2, 3]), lambda K: K.det() == K[0, 0] * K[1, 1]),
    ],
)
def test_counterexamples_shrink_inside_the_space(space, function):
    found = search(claim(space)(function), cases=600, jobs=1).counterexample
    assert not function(found)
    assert found in list(spaces.of([found]).where(space.parts[0].ingredients[1]))
    assert found.n <= 3
    assert max(abs(x) for row in found.rows for x in row) <= 4


def test_dags_are_counted_also_by_orbits():
    assert [len(list(spaces.dags(n))) for n in range(1, 5)] == [1, 3, 25, 543]  # OEIS A003024
    assert len(list(spaces.dags(5).up_to("relabelling"))) == 302  # A003087
    assert len(list(spaces.dags(30).sample(5))) == 5


def test_a_dag_shrinks_to_a_collider():
    no_collider = claim(spaces.dags([3, 4, 5, 6]).sample(200))(lambda g: all(d < 2 for _, d in g.in_degree))
    result = verify(no_collider, jobs=1)
    assert nx.is_isomorphic(result.counterexample, nx.DiGraph([(0, 2), (1, 2)]))
    assert "→" in str(result)


def test_tables_keep_their_impossible_values():
    laws = list(spaces.probability_tables((2, 3), [0, 1]))
    assert len(laws) == 63
    for law in laws:
        assert [law.probability(state) for state in product(range(2), range(3))] == list(law.table.ravel())
        assert law.table.sum() == 1


@pytest.mark.parametrize("weights", [None, [0, 1]])
def test_pairwise_independence_is_not_joint_independence(weights):
    def joint(law):
        assume(law.independent(0, 1) and law.independent(0, 2) and law.independent(1, 2))
        return law.independent(0, 1, [2])

    result = search(claim(spaces.probability_tables(3, weights))(joint), cases=4000, jobs=1)
    assert sorted(result.counterexample.table.ravel()) == [0] * 4 + [Fraction(1, 4)] * 4
    assert "from_probabilities" in str(result)


def test_a_table_shrinks_to_fewer_variables():
    uniform = claim(spaces.probability_tables(range(2, 5)).sample(30))(lambda law: law.independent(0, 1))
    assert sorted(verify(uniform, jobs=1).counterexample.table.ravel()) == [
        0,
        0,
        Fraction(1, 2),
        Fraction(1, 2),
    ]


def test_refusals():
    for shape, weights in [((), None), ((2, 1), None), (2, [-1, 1]), ("22", None), (2, range(-9999, 9))]:
        with pytest.raises(InputError):
            spaces.probability_tables(shape, weights)
    with pytest.raises(LimitError):
        spaces.probability_tables(13)
    with pytest.raises(InputError, match="general or symmetric"):
        spaces.m_matrices(3, kind="skew")
