"""The dense method for oracles against the sign search, which a full list always takes."""

import random
from fractions import Fraction
from itertools import combinations, islice

from hypothesis import given, settings, strategies as st

from exactpma import Kernel, principal_minors, solve_pma


@st.composite
def dense_kernels(draw):
    """Small entries give ties and zeros, and so make the method give up part of the way."""
    rng = random.Random(draw(st.integers(0, 10**6)))
    largest, bottom = draw(st.sampled_from([2, 9, 10**6, 10**40])), draw(st.sampled_from([1, 6]))
    negative, diagonal = draw(st.sampled_from([0, 0.07, 0.5, 0.9, 1])), draw(st.booleans())
    rows = [[rng.randint(-largest, largest) * diagonal * (i == j) for j in range(8)] for i in range(8)]
    for i, j in combinations(range(8), 2):
        rows[i][j] = Fraction(rng.choice((1, -1)) * rng.randint(1, largest), rng.randint(1, bottom))
        rows[j][i] = -rows[i][j] if rng.random() < negative else rows[i][j]
    return Kernel(rows)


@settings(max_examples=40, deadline=None)
@given(dense_kernels(), st.sampled_from(["signed", "signed", "symmetric", "skew"]))
def test_an_oracle_gives_what_the_full_list_does(kernel, kind):
    fast, plain = solve_pma(kernel.minor, 8, kind=kind), solve_pma(principal_minors(kernel), kind=kind)
    assert (fast.status, fast.solution_count) == (plain.status, plain.solution_count)
    if plain:
        assert principal_minors(fast.kernel) == principal_minors(kernel)
        if plain.sign_system is not None:
            assert fast.kernel == plain.kernel
            assert fast.sign_system.equations == plain.sign_system.equations
            assert list(islice(fast.kernels(), 3)) == list(islice(plain.kernels(), 3))


@settings(max_examples=25, deadline=None)
@given(dense_kernels(), st.data())
def test_a_solution_has_every_answer_even_if_one_is_false(kernel, data):
    false = data.draw(st.sampled_from([s for s in solve_pma(kernel.minor, 8).compared if len(s) > 2]))
    result = solve_pma(lambda subset: kernel.minor(subset) + (subset == false), 8)
    if result.status == "solved":
        assert all(result.kernel.minor(subset) == value for subset, value in result.compared.items())
    else:
        assert false in result.witness.subsets
