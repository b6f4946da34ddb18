import math
import pickle
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, LimitError, root, sqrt

terms = st.builds(
    root, st.sampled_from([0, 1, 2, 16, 54, 4, 3, F(1, 4), F(27, 8)]), st.sampled_from([1, 2, 3, 6])
)
sums = st.builds(lambda a, b, k: a + k * b, terms, terms, st.sampled_from([0, 1, -1, F(-1, 2)]))


@given(sums, sums)
def test_arithmetic_and_order_agree_with_sympy(a, b):
    x, y = sympy.sympify(a), sympy.sympify(b)
    for ours, theirs in [(a + b, x + y), (a * b, x * y), (abs(a - b), abs(x - y)), (a**3, x**3)]:
        assert abs(sympy.N(sympy.sympify(ours) - theirs, 50)) < 1e-40
    gap = sympy.N(x - y, 50)
    assert (a < b, a == b, a > b) == (gap < -1e-40, abs(gap) < 1e-40, gap > 1e-40)
    assert (a + b) - b == a == pickle.loads(pickle.dumps(a))
    assert hash((a + b) - b) == hash(a)
    assert not b or a / b * b == a
    assert math.floor(a) == sympy.floor(sympy.N(x, 50))


def test_ties_of_minkowski_and_near_ties():
    A = Kernel([[2, 1, 0], [1, 3, 1], [0, 1, 3]])
    assert root((3 * A).det(), 3) == root(A.det(), 3) + root((2 * A).det(), 3)
    assert root(10**90 + 1, 3) + root(10**90 - 1, 3) < 2 * 10**30
    assert sum(root(k, 7) for k in range(40)) * 2 == sum(root(128 * k, 7) for k in range(40))


def test_rational_results_are_fractions():
    c, cardano = root(2, 3), root(2 + sqrt(5), 3) + root(2 - sqrt(5), 3)
    values = [
        c**3,
        c * root(4, 3),
        (c + 1) / (2 * c + 2),
        cardano,
        root(-27, 3),
        c ** F(-6),
        sqrt(1 + c) ** 2 - c,
    ]
    assert values == [2, 2, F(1, 2), 1, -3, F(1, 4), 1]
    assert {type(value) for value in values} == {F}


def test_nested_roots():
    c = root(2, 3)
    assert root(c - 1, 3) == root(F(1, 9), 3) - root(F(2, 9), 3) + root(F(4, 9), 3)  # Ramanujan's
    assert root(c - 1, 3) < root(F(1, 9), 3) - root(F(2, 9), 3) + root(F(4, 9), 3) + F(1, 10**80)
    assert 1 / (c - 1) == c * c + c + 1
    assert len({root(7 + 5 * sqrt(2), 3), 1 + sqrt(2), sqrt(3 + sqrt(8))}) == 1
    assert sqrt(2) ** F(2, 3) == c
    assert float(sqrt(2 + sqrt(2))) == pytest.approx(2 * math.cos(math.pi / 8))


def test_roots_as_entries():
    K = Kernel([[2, 1, 0], [1, 3, 1], [5, 1, 3]])
    assert (K / root(K.det(), 3)).det() == 1
    M = K + Kernel.identity(3) * root(2, 3)
    assert M @ M.inverse() == Kernel.identity(3)


def test_refusals_and_the_hook():
    with pytest.raises(InputError, match="not real"):
        root(-2, 4)
    with pytest.raises(InputError, match="index"):
        root(2, 0)
    with pytest.raises(LimitError):
        root(2, 10**16)

    class Own:
        def _root_(self, index):
            return index

    assert (sqrt(Own()), root(Own(), 5)) == (2, 5)
