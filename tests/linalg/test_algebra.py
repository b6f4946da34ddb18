import itertools
import math
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, principal_minors, sqrt
from exactpma.linalg.determinants import determinant
from exactpma.linalg.domains import Domain

ENTRIES = st.sampled_from([0, 0, 0, 1, -1, 2, Fraction(1, 3), Fraction(-5, 2), 10**30])


def kernels(entries=ENTRIES, most=6):
    def square(n):
        return st.lists(st.lists(entries, min_size=n, max_size=n), min_size=n, max_size=n)

    return st.integers(0, most).flatmap(square).map(Kernel)


@given(kernels(most=7))
def test_small_tables_and_single_minors_equal_the_elimination(K):
    table = principal_minors(K)
    assert len(table) == 2**K.n - 1
    for subset, value in table.items():
        assert value == K.minor(subset) == determinant(K.submatrix(subset).rows)


@given(kernels() | kernels(st.sampled_from([0, 1, sqrt(2), 1 - sqrt(3)]), 3), st.data())
def test_inverse_rank_and_schur_complement(K, data):
    assert K.rank() == Domain().rank(K.rows)
    assert (K.rank() == K.n) == bool(K.det())
    if K.det():
        assert K @ K.inverse() == Kernel.identity(K.n)
    else:
        with pytest.raises(ZeroDivisionError, match="singular"):
            K.inverse()
    block = [i for i in range(K.n) if data.draw(st.booleans())]
    rest = [i for i in range(K.n) if i not in block]
    if not K.minor(block):
        with pytest.raises(InputError, match="singular"):
            K.schur(block)
        return
    S = K.schur(block)
    for (a, i), (b, j) in itertools.product(enumerate(rest), repeat=2):
        assert S[a, b] == K.minor([*block, i], [*block, j]) / K.minor(block)


@given(kernels())
def test_permanent_is_the_sum_over_permutations(K):
    terms = (math.prod(K[i, j] for i, j in enumerate(p)) for p in itertools.permutations(range(K.n)))
    assert K.permanent() == sum(terms)


def test_operators():
    A, B = Kernel([[1, 2], [3, 4]], "ab"), Kernel([[0, 1], [1, "1/2"]])
    a, b = A.to_sympy(), B.to_sympy()
    assert Kernel(2 * a - b / 10 + a * b) == 2 * A - B * 0.1 + A @ B
    assert Kernel(-a / 2) == -A / 2
    assert A.hadamard(B) == Kernel(sympy.matrix_multiply_elementwise(a, b))
    assert sum([A, B]).names == ("a", "b")
    assert A.trace() == 5
    assert pickle.loads(pickle.dumps(A)).det() == -2
    with pytest.raises(InputError, match="2 and 3 items"):
        A + Kernel.identity(3)
    with pytest.raises(TypeError, match="hadamard"):
        A * B
    with pytest.raises(InputError, match="as many"):
        A.minor([0], [0, 1])


class Sealed(Domain):
    priority = 1000

    def convert(self, value):
        return value if isinstance(value, Opaque) else Opaque(Fraction(value))

    def det(self, rows):
        return Opaque(opened(rows).det())

    def inverse(self, rows):
        return opened(rows).inverse().rows

    def equal(self, rows, other_rows):
        return "as it is"


def opened(rows):
    return Kernel([[Opaque.domain.convert(x).value for x in row] for row in rows])


class Opaque:
    """A number that only adds, subtracts and multiplies."""

    domain = Sealed()
    __hash__ = __bool__ = __str__ = __eq__ = None

    def __init__(self, value):
        self.value = value

    def __add__(self, other):
        return Opaque(self.value + self.domain.convert(other).value)

    def __mul__(self, other):
        return Opaque(self.value * self.domain.convert(other).value)

    def __sub__(self, other):
        return self + other * -1

    __radd__, __rmul__ = __add__, __mul__


def test_a_foreign_domain_is_never_looked_into():
    rows = [[2, 1, 0], [1, 3, 1], [0, "1/2", 4]]
    plain, K = Kernel(rows), Kernel([[Opaque(Fraction(2)), 1, 0], *rows[1:]])
    assert K.domain is Opaque.domain
    assert (plain == K) == K.is_symmetric == "as it is"
    assert opened((K @ plain + K / 2).schur([1])) == (plain @ plain + plain / 2).schur([1])
    assert (K.permanent().value, K.trace().value) == (plain.permanent(), 9)
    assert [x.value for x in principal_minors(K).values()] == list(principal_minors(plain).values())
    with pytest.raises(InputError, match="needs rational entries"):
        K.rational_rows()
