from functools import reduce
from operator import xor

from hypothesis import given, strategies as st

from exactpma.linalg.gf2 import Span, dot, solve, solve_with_galois
from exactpma.linalg.subsets import bits


def systems(most_unknowns):
    return st.integers(0, most_unknowns).flatmap(
        lambda n: st.tuples(
            st.lists(st.tuples(st.integers(0, 2**n - 1), st.integers(0, 1)), max_size=n + 2), st.just(n)
        )
    )


@given(systems(7))
def test_solve_finds_exactly_the_solutions(system):
    equations, n = system
    expected = [x for x in range(2**n) if all(dot(row, x) == value for row, value in equations)]
    space = solve(equations, n)
    assert sorted(space or []) == expected
    assert space is None or space.size == len(expected)


@given(systems(6) | systems(90))
def test_xor_on_integers_equals_galois(system):
    assert solve(*system) == solve_with_galois(*system)


@given(st.lists(st.integers(0, 255)), st.integers(0, 255))
def test_reduce_names_the_vectors_that_it_took_off(vectors, target):
    span = Span()
    accepted = [vector for vector in vectors if span.add(vector)]
    rest, combination = span.reduce(target)
    assert reduce(xor, (accepted[k] for k in bits(combination)), rest) == target
    assert not rest & span.pivots
    assert len(span) == len(accepted)
