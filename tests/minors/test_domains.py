import importlib
import random
from collections import Counter
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

from exactpma import InputError, Kernel, principal_minors
from exactpma.minors import count_signs, first_with_sign
from exactpma.minors.packed import GaussianMinors
from exactpma.minors.table import reference_minors
from exactpma.numbers.complexes import complex_number
from exactpma.numbers.conversion import sign
from exactpma.runtime.jit import import_galois


@pytest.mark.parametrize("seed", range(6))
def test_compiled_complex_minors_equal_the_reference(seed, monkeypatch):
    importlib.import_module("exactpma.minors.packed")
    monkeypatch.setattr("exactpma.minors.blocks.BLOCK_ITEMS", 5)
    rng = random.Random(seed)
    pool = [F(0)] * (seed % 3 * 3) + [F(1), F(-1), F(2, 3), F(10**25 if seed % 2 else 2)]
    rows = [[complex_number(rng.choice(pool), rng.choice(pool)) for _ in range(8)] for _ in range(7)]
    K = Kernel([*rows, rows[5]])
    table, plain = principal_minors(K), reference_minors(K)
    assert isinstance(table, GaussianMinors)
    assert list(table.items()) == list(plain.items()) == [(subset, table[subset]) for subset in plain]
    assert list(table._texts()) == list(plain._texts())

    H = K + K.conjugate().transpose()
    plain = reference_minors(H)
    assert list(principal_minors(H).values()) == list(plain.values())
    assert +count_signs(H) == Counter(map(sign, plain.values()))


@pytest.mark.parametrize(("order", "n"), [(2, 8), (9, 5)])
def test_minors_equal_the_determinants_of_galois(order, n):
    array = import_galois().GF(order, compile="python-calculate").Random((n, n), seed=1)
    for subset, minor in principal_minors(array).items():
        assert int(minor) == int(np.linalg.det(array[np.ix_(subset, subset)]))


def test_minors_with_symbols_are_factored_sympy_expressions():
    t = sympy.Symbol("t")
    minors = principal_minors(sympy.Matrix([[t, t + 2, t + 4], [2 * t, 2 * t + 4, 1], [3, 1, t]]))
    assert minors[0, 1] == 0
    assert str(minors[0, 1, 2]) == "-2*(t + 3)*(2*t + 7)"
    assert all(isinstance(minor, sympy.Expr) for minor in minors.values())


@pytest.mark.parametrize(
    "K", [Kernel([[1, 1], [3, 1]], field=2), Kernel([[1j, 1], [1j, 1]]), Kernel([["t", 1]] * 2)]
)
def test_only_zero_is_a_sign_without_an_order(K):
    assert first_with_sign(K, {0}) == (0, 1)
    for refused in (count_signs, lambda K: first_with_sign(K, {-1}), lambda K: principal_minors(K).signs()):
        with pytest.raises(InputError, match=r"no (order|sign)|symbol"):
            refused(K)
