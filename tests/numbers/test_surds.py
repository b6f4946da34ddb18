import pickle
from fractions import Fraction
from itertools import combinations

import pytest
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, LimitError
from exactpma.linalg import root_matrices
from exactpma.linalg.determinants import determinant
from exactpma.linalg.root_matrices import RootMatrix, with_fewer_roots
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import format_number, sign, sqrt, to_number
from exactpma.numbers.root_terms import fingerprint

BIG = 2**127 - 1
squares = st.sampled_from([0, 1, 4, 2, 8, 3, 6, 12, 15, Fraction(2, 3), Fraction(49, 5), 2 * 101**2])
terms = st.builds(lambda k, square: k * sqrt(square), st.sampled_from([1, -1, 2, Fraction(-1, 3)]), squares)
numbers = st.lists(terms, min_size=1, max_size=4).map(sum)


def same(ours, theirs):
    return sympy.expand(sympy.sympify(ours) - theirs) == 0


@given(numbers, numbers)
def test_arithmetic_and_order_agree_with_sympy(a, b):
    x, y = sympy.sympify(a), sympy.sympify(b)
    assert same(a + b, x + y)
    assert same(a - b, x - y)
    assert same(a * b, x * y)
    assert same(a**3, x**3)
    assert (a < b, a == b, a >= b) == (bool(x < y), x == y, bool(x >= y))
    assert float(a) == pytest.approx(float(x), rel=1e-14)


@given(numbers, numbers.filter(bool))
def test_division_undoes_multiplication(a, b):
    assert a * b / b == a
    assert b**-2 * b * b == 1
    assert hash(a * b / b) == hash(a)


@given(numbers)
def test_a_number_survives_text_sympy_and_pickle(a):
    assert to_number(format_number(a)) == to_number(sympy.sympify(a)) == pickle.loads(pickle.dumps(a)) == a


def test_like_terms_cancel_without_factoring():
    assert sqrt(2 * BIG**2) - BIG * sqrt(2) == 0
    assert type(sqrt(BIG) * sqrt(4 * BIG)) is Fraction
    many = [sqrt(k) for k in range(2, 80)]
    assert sum(many) * (1 + sqrt(2)) - sum(x * (1 + sqrt(2)) for x in many) == 0


def test_sign_of_a_sum_far_below_float_precision():
    assert sign(sqrt(10**80 + 1) + sqrt(10**80 - 1) - 2 * 10**40) == -1
    assert sign((sqrt(2) - 1) ** 200) == 1


@given(st.integers(1, 10**30), st.integers(1, 10**6))
def test_fingerprints_ignore_square_factors(value, factor):
    assert fingerprint(value * factor**2) == fingerprint(value)


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("-sqrt(2/3)", "-sqrt(2/3)"),
        ("2*sqrt(5) + 1", "1+sqrt(20)"),
        ("1/√2", "sqrt(1/2)"),
        ("sqrt(3)/2", "sqrt(3/4)"),
        ("Sqrt(0.25)", "1/2"),
        ("sqrt(8)-2sqrt(2)", "0"),
    ],
)
def test_spellings(text, spelled):
    assert format_number(to_number(text)) == spelled


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(-2)",
        "sqrt(2",
        "sqrt(2) 3",
        "1/sqrt(0)",
        "sqrt(x)",
        "sqrt(1+sqrt(2))",
        "sqrt(2)+",
    ],
)
def test_bad_roots_are_refused(text):
    with pytest.raises(InputError):
        to_number(text)


@st.composite
def root_matrix(draw, sizes, most_roots):
    n = draw(sizes)
    pool = draw(st.lists(squares | st.just(3 * BIG), min_size=1, max_size=most_roots))
    random = draw(st.randoms(use_true_random=True))
    factors = [0, 1, -1, 2, Fraction(1, 3), draw(st.sampled_from([1, 10**40]))]
    rows = [
        [random.choice(factors) * sqrt(random.choice(pool)) + random.choice([0, 0, 0, 1]) for _ in range(n)]
        for _ in range(n)
    ]
    return [*rows[:-1], rows[0]] if draw(st.integers(0, 5)) == 0 else rows


@given(root_matrix(st.integers(1, 4), 4))
def test_every_minor_equals_elimination(rows):
    prepared = RootMatrix(rows)
    for size in range(len(rows) + 1):
        for subset in combinations(range(len(rows)), size):
            assert prepared.minor(subset) == determinant([[rows[i][j] for j in subset] for i in subset])


@given(root_matrix(st.integers(5, 6), 2))
def test_modular_determinants_equal_elimination(rows):
    assert RootMatrix(rows).minor(range(len(rows))) == determinant(rows)


def test_similarity_removes_the_roots_of_a_long_cycle():
    n = 60
    rows = [[Fraction(0)] * n for _ in range(n)]
    for i in range(n):
        rows[i][(i + 1) % n] = rows[(i + 1) % n][i] = sqrt((i + 2) * ((i + 1) % n + 2))
    twin = with_fewer_roots(rows)
    assert not any(isinstance(entry, Surd) for row in twin for entry in row)
    assert RootMatrix(rows).minor(range(n)) == determinant(twin)


def test_too_many_independent_roots_are_refused(monkeypatch):
    monkeypatch.setattr(root_matrices, "MAX_PRODUCTS", 1000)
    rows = [[sqrt(sympy.prime(8 * i + j + 1)) for j in range(8)] for i in range(8)]
    with pytest.raises(LimitError, match="independent square roots"):
        RootMatrix(rows).minor(range(8))


def test_roots_divide_with_a_remainder():
    assert divmod(sqrt(2), 1) == (1, sqrt(2) - 1)
    assert divmod(-sqrt(8), sqrt(2)) == (-2, 0)
    assert divmod(Fraction(3), -sqrt(2)) == (-3, 3 - sqrt(18))
    cube_root = 2 * sqrt(2) ** Fraction(2, 3)
    assert divmod(cube_root, sqrt(2)) == (1, cube_root - sqrt(2))
    assert divmod(sqrt(2), cube_root) == (0, sqrt(2))
