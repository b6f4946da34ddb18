"""Every way of writing a real algebraic number has the same operators, and the ways mix."""

import math
import pickle
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from flint import fmpq_poly
from hypothesis import given, settings, strategies as st

from exactpma import Kernel, root, sqrt
from exactpma.graphical import Real, log
from exactpma.numbers.algebraic import RealRoot, real_roots


def roots_of(*coefficients):
    return [value for value, _ in real_roots(fmpq_poly(list(coefficients)))]


(PLASTIC,) = roots_of(-1, -1, 0, 1)
FORMS = [sqrt(2) - 3, root(5, 3) + 1, sqrt(1 + root(2, 3)), PLASTIC]


@pytest.mark.parametrize("x", FORMS, ids=str)
def test_the_protocols_of_a_number(x):
    near = float(sympy.sympify(x))
    assert isinstance(x, Real)
    assert float(x) == pytest.approx(near, rel=1e-15)
    for function in (int, round, math.floor, math.ceil, math.trunc, lambda y: y // 1, lambda y: round(-y)):
        assert function(x) == function(near)
    assert round(x, 3) == F(str(round(near, 3)))
    assert math.floor(x * 10**40) == sympy.floor(sympy.N(x, 60) * 10**40)
    assert near - 1e-9 < x < near + 1e-9
    assert x not in (near, math.nan, math.inf, None, "x", log(2))
    assert (x < log(100), log(100) < x, x < math.inf) == (True, False, True)
    assert x - np.uint8(1) == x - np.True_ == x - 1
    assert np.int64(2**62) * x * np.int64(4) == 2**64 * x
    assert x ** np.int64(2) == x * x
    assert len({x, pickle.loads(pickle.dumps(x)), (x + 1) * 2 / 2 - 1}) == 1


def test_equality_with_sympy_is_of_values_not_spellings():
    r, t = sympy.sqrt(2), sympy.Symbol("t")
    assert sqrt(2) - 1 == 1 / (1 + r)
    assert sqrt(2) != 1 / (1 + r)
    assert Kernel([["t", 1], [1, "t"]]).det() == t**2 - 1
    assert Kernel([["t"]]).det() != t + 1
    assert Kernel([["2*i"]]).det() == (1 + sympy.I) ** 2
    assert log(6) == sympy.log(2) + sympy.log(3)


def test_a_root_of_a_polynomial_ties_with_radicals():
    assert PLASTIC**3 == PLASTIC + 1
    assert PLASTIC + 1 + F(1, 10**90) > PLASTIC**3
    assert roots_of(-2, 0, 0, 1) == [root(2, 3)]
    *_, largest = roots_of(1, 0, -10, 0, 1)
    assert isinstance(largest, RealRoot)
    assert len({largest, sqrt(2) + sqrt(3)}) == 1
    assert Kernel([[PLASTIC, 1], [PLASTIC + 1, PLASTIC**2]]).det() == 0


@settings(max_examples=30)
@given(st.lists(st.sampled_from([0, 0, 1, -1, 2, F(1, 2), 10**20]), min_size=6, max_size=6))
def test_eigenvalues_sum_to_the_trace_and_multiply_to_the_determinant(entries):
    a, b, c, d, e, f = entries
    K = Kernel([[a, b, c], [b, d, e], [c, e, f]])
    found = real_roots(K.to_flint().charpoly())
    eigenvalues = [value for value, multiplicity in found for _ in range(multiplicity)]
    assert (len(eigenvalues), sum(eigenvalues), math.prod(eigenvalues)) == (3, K.trace(), K.det())
    assert eigenvalues[0] <= min(a, d, f) <= max(a, d, f) <= eigenvalues[-1]
