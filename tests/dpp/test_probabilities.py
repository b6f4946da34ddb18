from fractions import Fraction
from itertools import combinations

import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, LimitError, dpp
from exactpma.linalg.determinants import gaussian_elimination
from exactpma.numbers.conversion import sqrt

ENTRIES = st.sampled_from([0, 0, 1, -1, Fraction(1, 2), Fraction(-1, 3), Fraction(10**30, 7)])
ROOTS = Kernel(
    [["1/2", "sqrt(1/32)", "sqrt(1/48)"], ["-sqrt(1/32)", "1/3", "1/7"], ["sqrt(1/48)", "-1/7", "1/2"]]
)


@st.composite
def matrices(draw):
    n = draw(st.integers(0, 4))
    return Kernel([[draw(ENTRIES) for _ in range(n)] for _ in range(n)])


def subsets(items):
    return [subset for size in range(len(items) + 1) for subset in combinations(items, size)]


def masses_by_definition(K):
    everything = subsets(range(K.n))
    return {
        J: sum((-1) ** (len(S) - len(J)) * K.minor(S) for S in everything if set(J) <= set(S))
        for J in everything
    }


def chance(masses, present, absent):
    return sum(mass for J, mass in masses.items() if set(present) <= set(J) and not set(absent) & set(J))


@given(st.one_of(matrices(), st.just(ROOTS)), st.lists(st.sampled_from("+-.."), min_size=4, max_size=4))
def test_every_quantity_agrees_with_the_point_masses(K, states):
    masses = masses_by_definition(K)
    present, absent, rest = ([i for i in range(K.n) if states[i] == state] for state in "+-.")
    assert dpp.point_masses(K) == masses
    assert dpp.size_law(K) == tuple(sum(m for J, m in masses.items() if len(J) == k) for k in range(K.n + 1))
    covariances = dpp.covariances(K)
    for i in range(K.n):
        for j in range(K.n):
            assert covariances[i, j] == chance(masses, {i, j}, ()) - K[i, i] * K[j, j]
    event = chance(masses, present, absent)
    assert dpp.probability(K, present, absent) == event
    if not event:
        with pytest.raises(InputError, match="probability 0"):
            dpp.condition(K, present, absent)
        return
    given_event = dpp.condition(K, present, absent)
    assert given_event.names == tuple(K.names[i] for i in rest)
    for J in subsets(range(len(rest))):
        assert given_event.minor(J) * event == chance(masses, present + [rest[j] for j in J], absent)
    for J in subsets(range(K.n)):
        conditional = dpp.probability(K, J[1:], J[:1], given=present, given_absent=absent)
        assert conditional * event == chance(masses, [*present, *J[1:]], [*absent, *J[:1]])
    ranking = dpp.recommend(K, present, absent)
    assert dict(ranking) == {i: chance(masses, [*present, i], absent) / event for i in rest}
    assert [p for _, p in ranking] == sorted((p for _, p in ranking), reverse=True)
    completions = {i: masses[tuple(sorted([*present, i]))] for i in rest}
    if total := sum(completions.values()):
        assert dict(dpp.recommend(K, present, absent, last=True)) == {
            i: m / total for i, m in completions.items()
        }
    else:
        with pytest.raises(InputError, match="never completed"):
            dpp.recommend(K, present, absent, last=True)


@given(matrices(), st.integers(0, 4))
def test_flint_conditions_as_plain_elimination_does(K, size):
    size = min(size, K.n)
    rank, _, rest = gaussian_elimination(K.rows, size)
    plain = rest if rank == size else None
    assert (plain is None) == (K.minor(range(size)) == 0)
    if plain is not None:
        assert dpp.condition(K, range(size)) == Kernel(plain)


@given(st.one_of(matrices(), st.just(ROOTS)))
def test_the_ensemble_weighs_the_baskets_and_converts_back(K):
    masses = masses_by_definition(K)
    if not masses[()]:
        with pytest.raises(InputError, match="never empty"):
            dpp.to_ensemble(K)
        return
    L = dpp.to_ensemble(K)
    assert {J: L.minor(J) * masses[()] for J in masses} == masses
    assert dpp.from_ensemble(L) == K


def test_known_values():
    assert dpp.to_ensemble([["1/2", "1/2"], ["-1/2", "1/2"]]) == Kernel([[0, 1], [-1, 0]])
    with pytest.raises(InputError, match="defines no DPP"):
        dpp.from_ensemble([[-1]])
    assert dpp.probability([[sqrt("1/2")]], absent=[0]) == 1 - sqrt("1/2")
    z = sympy.Symbol("z")
    K = dpp.random_kernel(6, seed=0)
    generating = sympy.Poly((sympy.eye(6) + (z - 1) * K.to_sympy()).det(method="berkowitz"), z)
    assert list(dpp.size_law(K)) == generating.all_coeffs()[::-1]


def test_total_variation_is_the_largest_gap_over_events():
    A, B = dpp.random_kernel(3, seed=1), ROOTS
    a, b = masses_by_definition(A), masses_by_definition(B)
    assert dpp.total_variation(A, B) == max(sum(a[J] - b[J] for J in event) for event in subsets(list(a)))
    assert dpp.total_variation(A, A.transpose()) == 0
    assert dpp.total_variation([[0]], [[1]]) == 1


def test_total_variation_matches_items_by_name():
    A = Kernel(dpp.random_kernel(3, seed=0), "abc")
    assert dpp.total_variation(A, A.submatrix([2, 0, 1])) == 0
    with pytest.raises(InputError, match="'x'"):
        dpp.total_variation(A, Kernel(A, "abx"))
    with pytest.raises(InputError, match="3 and 1 items"):
        dpp.total_variation(A, [[1]])


def test_bad_requests():
    with pytest.raises(InputError, match="both present and absent"):
        dpp.probability([[1]], [0], [0])
    with pytest.raises(LimitError, match="submatrix"):
        dpp.point_masses(dpp.block_kernel([30], 0, 0, 0))
