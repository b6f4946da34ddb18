import cmath
import pickle
import random
from fractions import Fraction as F

import flint
import numpy as np
import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, sqrt
from exactpma.linalg.determinants import determinant
from exactpma.linalg.domains import Domain
from exactpma.numbers.complexes import complex_number, complex_sqrt
from exactpma.numbers.conversion import format_number, to_entry, to_number
from exactpma.runtime.jit import import_galois

parts = st.sampled_from([0, 0, 1, -1, 2, -2, 3, 4, F(1, 2)]).map(F)
gaussians = st.builds(complex_number, parts, parts)
roots = st.builds(lambda a, z, b, w: a * complex_sqrt(z) + b * complex_sqrt(w), *[gaussians] * 4)


@given(gaussians)
def test_the_root_is_the_principal_one(z):
    assert complex_sqrt(z) ** 2 == z
    assert complex(complex_sqrt(z)) == pytest.approx(cmath.sqrt(complex(z)))


@given(roots, roots)
def test_complex_arithmetic(a, b):
    assert complex(a * b - b.conjugate()) == pytest.approx(complex(a) * complex(b) - complex(b).conjugate())
    assert (a + b) - b == a == to_number(format_number(a)) == pickle.loads(pickle.dumps(a))
    assert hash((a + b) - b) == hash(a)
    if b:
        assert b * (1 / b) == 1


@given(
    st.sampled_from([0, 1, 2, 4, 6, 10, 11]), st.sampled_from([1, 10**30]), st.randoms(use_true_random=True)
)
def test_gaussian_determinants_equal_the_elimination(n, size, rng):
    pool = [F(0), F(0), F(1), F(-size), F(2, 3)]
    rows = [[complex_number(rng.choice(pool), rng.choice(pool)) for _ in range(n)] for _ in range(n)]
    rows = [*rows[:-1], rows[0]] if n and rng.random() < 0.2 else rows
    K = Kernel(rows)
    assert K.det() == determinant(rows)
    if n < 5:
        assert K.rank() == Domain().rank(rows)
        assert Kernel(Domain().product(rows, rows)) == K @ K
        assert not K.det() or K.inverse() == Kernel(Domain().inverse(rows))
        assert not (n and K[0, 0]) or K.schur([0]).det() * K[0, 0] == K.det()


def test_complex_kernels():
    K = Kernel(np.array([[0.5, 0.1 + 0.2j], [0.1 - 0.2j, 0.4]], dtype=np.complex64))
    assert (K.det(), K.is_hermitian, K.is_symmetric) == (F(3, 20), True, False)
    assert K == eval(repr(K)) == Kernel(K.to_sympy()) == K.conjugate().transpose()
    R = Kernel([["sqrt(1+i)", "i*sqrt(2)", 1], [sqrt(3), 1j, 0], [1, 2, "1/2"]])
    assert R.det() == determinant(R.rows)
    assert R @ R.inverse() == Kernel.identity(3)
    with pytest.raises(InputError, match="no order"):
        assert K[0, 1] > 0
    with pytest.raises(InputError, match=r"row 1, column 2 is the complex number 1/10\+1/5\*i"):
        K.rational_rows()


@pytest.mark.parametrize("cells", [["0", "1", "t", "1/(t+1)", "t^2/3"], ["0", "a", "b", "c", "d/a", "f+1"]])
@pytest.mark.parametrize("seed", range(8))
def test_determinants_with_symbols_equal_the_elimination(cells, seed):
    rng = random.Random(seed)
    K = Kernel([rng.choices(cells, k=4) for _ in range(4)])
    assert to_entry(K.det()) == determinant(K.rows)


def test_sympy_symbols_come_back_as_they_were():
    t = sympy.Symbol("t", positive=True)
    assert sympy.sympify(Kernel([[t, 1], [1, t]]).det()).subs(t, 3) == 8
    with pytest.raises(InputError, match="beside symbols"):
        Kernel([[t, sqrt(2)], [1, 1]])


@pytest.mark.parametrize("order", [2, 9])
def test_determinants_equal_those_of_galois(order):
    GF = import_galois().GF(order, compile="python-calculate")
    for seed in range(20):
        array = GF.Random((4, 4), seed=seed)
        K = Kernel(array)
        assert K.det() == np.linalg.det(array)
        assert K.rank() == np.linalg.matrix_rank(array)
        assert K == Kernel(array.tolist(), field=order) == eval(repr(K)) == pickle.loads(pickle.dumps(K))
        assert not K.det() or K @ K.inverse() == Kernel.identity(4)


def test_finite_fields_are_never_read_as_integers():
    rows = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    GF2 = import_galois().GF2
    sources = [
        GF2(rows),
        list(GF2(rows)),
        flint.nmod_mat(rows, 2),
        flint.fmpz_mod_mat(rows, flint.fmpz_mod_ctx(2)),
    ]
    assert [int(Kernel(source).det()) for source in sources] == [0] * 4
    assert Kernel([["1/2", -1], [9, 0]], field=7).to_strings() == [["4", "6"], ["2", "0"]]
    with pytest.raises(InputError, match="no order"):
        assert Kernel(rows, field=2).det() >= 0


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Kernel([[1]], field=6), "no field has 6"),
        (lambda: Kernel([["1/2"]], field=2), "zero in GF"),
        (lambda: Kernel([[9]], field=9), "0 to 8"),
        (lambda: Kernel([["i"]], field=5), "not an element"),
        (lambda: Kernel(flint.nmod_mat([[1]], 4)), "not a field"),
        (lambda: Kernel([[1]], field=2) + Kernel([[1]], field=3), "not an element"),
    ],
)
def test_what_is_not_in_the_field(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_an_array_with_no_dtype_keeps_its_precision():
    array = np.array([[0.1]], dtype=np.float32)

    class Tensor:
        def __array__(self):
            return array

        def tolist(self):
            return array.tolist()

    assert Kernel(Tensor()) == Kernel(array) == Kernel([["1/10"]])
