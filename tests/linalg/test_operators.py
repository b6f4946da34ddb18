"""A matrix answers as a NumPy or SymPy user expects, or raises: on numbers, and on a claim's unknowns."""

# ruff: noqa: SIM300

import operator
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from flint import fmpq_mat
from hypothesis import given, settings, strategies as st
from scipy import sparse

from exactpma import InputError, Kernel, Matrix, claim, principal_minors, spaces, sqrt, verify

ROWS = [[1, 2], [3, 4]]
K, WIDE = Kernel(ROWS), Matrix([[1, 2, 3], [4, 5, 6]])
FORMS = [list, np.array, sympy.Matrix, sympy.ImmutableMatrix, pd.DataFrame, fmpq_mat, Matrix]
ANY = spaces.symbolic(2, "general")

ends = st.none() | st.integers(-5, 5)
simple_indices = st.integers(-3, 2) | st.builds(slice, ends, ends, st.sampled_from([None, 1, 2, -1]))


@settings(max_examples=200)
@given(simple_indices | st.lists(st.integers(-3, 2), max_size=4), simple_indices, st.booleans())
def test_indices_mean_what_they_mean_in_numpy(first, second, swapped):
    array = np.arange(12).reshape(3, 4)
    index = (second, first) if swapped else (first, second)
    found, expected = Matrix(array)[index], array[index]
    assert np.array_equal(found.to_numpy() if expected.ndim == 2 else np.array(found), expected)
    assert isinstance(found, Kernel) == (expected.ndim == 2 and len(set(expected.shape)) == 1)


def test_the_rarer_indices_of_numpy():
    assert K[np.int64(1), np.int8(-1)] == 4
    assert K[-1] == K[1, ...] == [3, 4]
    assert K[np.ix_([1, 0], [1])] == [[4], [2]]
    assert K[[False, True]] == K[np.array([False, True]), :] == [[3, 4]]
    assert K[:, 0][::-1] == [3, 1]
    for index in [(2, 0), (0, 0, 0), [True], (slice(None), [2])]:
        with pytest.raises(IndexError):
            K[index]


@pytest.mark.parametrize("form", FORMS)
def test_another_type_of_matrix_is_compared_and_combined_on_either_side(form):
    same, other = form(ROWS), form([[1, 2], [3, 5]])
    for a, b in [(K, same), (same, K)]:
        assert (a == b, a != b) == (True, False)
    for a, b in [(K, other), (other, K)]:
        assert (a == b, a != b) == (False, True)
    assert K - other == [[0, 0], [0, -1]]
    assert Kernel(other - K) == [[0, 0], [0, 1]]
    assert K @ other == [[7, 12], [15, 26]]
    assert Kernel(other @ K) == [[7, 10], [18, 26]]


def test_equality_with_zero_and_with_what_is_no_matrix():
    for zero in (0, Fraction(0), np.int64(0), np.False_, sympy.Integer(0), 0.0):
        assert (K - K == zero, K == zero, zero == K - K, K != zero) == (True, False, True, True)
    assert K[0] - K[0] == 0
    assert K == sparse.csr_array(ROWS)
    assert K[:1, 1:] == 2
    assert K not in (None, "K", WIDE, [[1]])
    assert hash(K) == hash(K.rows)
    assert Kernel([[2]], field=4) - [[2]] == 0


@pytest.mark.parametrize(
    "expression",
    [
        "K == 1", "K == [1, 2]", "K >= K", "0 < K", "array <= K", "K * K", "array * K", "K * ROWS", "K / K",
        "K + 1", "1 - K", "K + [1, 2]", "bool(0*K)", "K ** 0.5", "K[[0, 1], [1, 0]]", "K[None]", "K['1']",
        "K[0] < K[1]", "max(K)", "bool(K[0])", "K[0] == 1", "K[0] + (1,)", "K[0] * K", "K + WIDE", "WIDE @ K",
        "Kernel([[K, K], [K, K]])", "Kernel([[array]])", "Kernel(WIDE)", "Matrix([[1], [2, 3]])",
        "K.minor([True, False])", "K.submatrix(np.array([True, False]))", "K.is_positive_definite",
        "K - K.submatrix([1, 0])", "K @ K.submatrix([1, 0]).T", "Kernel.block([[K, [[1]]]])",
        "principal_minors(K) == [1, 4, -2]", "0 in principal_minors(K)", "principal_minors(K) != 0",
        "Kernel.block([[K], [WIDE]])", "Kernel([['t']]).is_positive_semidefinite",
    ],
)  # fmt: skip
def test_what_has_two_meanings_or_none_is_refused(expression):
    with pytest.raises(InputError):
        eval(expression, globals() | {"array": np.array(ROWS)})


MASKS = [
    "np.all(K != 0)", "np.any(K == 0)", "np.count_nonzero(K == 0)", "np.sum(K[0] != 0)",
    "np.where(K == 0, 1, 0)", "np.any(K == np.eye(2))", "np.any((K == 0) | (K.T == 0))", "~(K == 0)",
    "np.logical_not(K == 0)", "np.ones(2) * (K == 0)", "K[K == 0]", "K * (K != 0)",
    "np.any(K[0] == K[1])", "np.array(K == 0)", "np.eye(2)[K == 0]",
]  # fmt: skip


@pytest.mark.parametrize("expression", MASKS)
def test_equality_is_never_taken_for_a_mask(expression):
    with pytest.raises(InputError, match="not a mask"):
        eval(expression)
    function = eval(f"lambda K: [{expression}] is not None")
    with pytest.raises(InputError, match="not a mask"):
        verify(claim(over=spaces.matrices(2, entries=[0, 1]), name="mask")(function), jobs=1, engine="python")


def test_equality_combines_and_counts_as_a_bool_does():
    zero, nonzero = K - K == 0, K == 0
    assert (zero | nonzero, zero & nonzero, zero <= nonzero, sum([zero, nonzero, zero])) == (
        True,
        False,
        False,
        2,
    )


def test_vectors_compute_as_in_numpy():
    u, v = K
    assert (u + v, 2 * u, u * v, [1, 1] - u, u / 2) == ([4, 6], [2, 4], [3, 8], [0, -1], [0.5, 1])
    assert sum(K) == np.array(ROWS).sum(axis=0)
    assert (u @ v, K @ u, u @ K, np.array([1, 2]) @ K @ [1, 2]) == (11, [5, 11], [7, 10], 27)
    assert (4 in K, 0 in K, [1, 2] in K, (1, 3) in K) == (True, False, True, False)
    assert (abs(-u) ** 2, 0.1 in u / 10, Kernel([[1]], field=2)[0, 0] == 1.0) == ([1, 4], True, True)
    assert np.array(K).tolist() == ROWS
    assert np.sum(K) == 10


def test_a_table_of_minors_is_a_mapping_from_subsets():
    minors = principal_minors(K)
    assert minors == {(0,): 1, (1,): 4, (0, 1): -2} != principal_minors(2 * K)
    assert minors[np.int64(1)] == minors[np.array([1])] == 4
    assert ((1, 0) in minors, (2,) in minors) == (True, False)


def test_numpy_scalars_multiply_exactly():
    assert np.int64(2**62) * K == K * 2**62 == K * np.int64(2**62)
    assert np.True_ * K == K
    big = np.int64(2**40)
    for entry, square in [(Fraction(big), 2**80), (Fraction(1, big), Fraction(1, 2**80))]:
        assert (Kernel([[entry]]) * entry).det() == square
    assert np.float64(0.1) * K == K / 10


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.matmul, Kernel.hadamard])
def test_the_same_names_in_another_order_pair_by_name(operation):
    A, B = Kernel(np.arange(9).reshape(3, 3), "abc"), Kernel(np.arange(9).reshape(3, 3).T ** 2, "abc")
    found = operation(A, B.submatrix([2, 0, 1]))
    assert (found, found.names) == (operation(A, B), ("a", "b", "c"))
    assert operation(A, pd.DataFrame(B.submatrix([2, 0, 1]).rows, columns=list("cab"))) == found
    assert operation(A, Kernel(B, "xyz")) == found
    assert A @ pd.Series({"c": 1, "a": 0, "b": 0}) == A[:, 2]


def test_rectangles_powers_and_blocks():
    assert (WIDE.T.shape, WIDE.rank(), (WIDE * sqrt(2)).T.rank(), WIDE.minor([1], [2])) == ((3, 2), 2, 2, 6)
    assert pickle.loads(pickle.dumps(WIDE)) == eval(repr(WIDE)) == WIDE.to_sympy()
    assert Matrix(ROWS).det() == -2
    assert WIDE[:0].T @ WIDE[:0] == 0 * Kernel.identity(3)
    for exponent in (-2, 0, 1, 5, np.int64(6)):
        assert K**exponent == sympy.Matrix(ROWS) ** int(exponent)
    assert Kernel.block([[K, WIDE], [WIDE.T, Kernel.identity(3)]]) == np.block(
        [[np.array(ROWS), WIDE.to_numpy()], [WIDE.T.to_numpy(), np.eye(3)]]
    )


@settings(max_examples=40)
@given(st.data(), st.integers(1, 6), st.sampled_from([1, sqrt(2), 1j]))
def test_definiteness_agrees_with_the_signs_of_all_minors(data, n, unit):
    cells = st.lists(st.lists(st.integers(-1, 1), min_size=n, max_size=n), min_size=n, max_size=n)
    factor = Kernel(data.draw(cells)) + unit * Kernel(data.draw(cells))
    factor = factor[:, : data.draw(st.integers(1, n))]
    gram = factor @ factor.T.conjugate() - data.draw(st.sampled_from([0, 0, 1])) * Kernel.identity(n) / 4
    minors = [gram.minor([i for i in range(n) if mask >> i & 1]) for mask in range(1, 1 << n)]
    assert (gram.is_positive_definite, gram.is_positive_semidefinite) == (min(minors) > 0, min(minors) >= 0)


def never_commute(A, B):
    return A @ B - B @ A != 0


def cayley_hamilton(A):
    return A @ A - A.trace() * A + A.det() * Kernel.identity(2) == 0


def never_the_identity(A):
    return A != [[1, 0], [0, 1]]


def column_is_row(A):
    return sum(A[:, 0]) == sum(A[0, :])


def vocabulary(A):
    wide = Kernel.block([[A, A.T**2]])
    return (
        (wide @ wide.T).is_symmetric
        and wide[:, 2:].det() == A.det() ** 2
        and A @ [1, 2] == A[:, 0] + 2 * A[:, -1]
        and A[0] @ A[1] == (A @ A.T)[0, 1]
        and wide.shape == (2, 4)
        and wide.minor([0], [1]) in A
    )


def gram_is_semidefinite(A):
    return (A.T @ A).is_positive_semidefinite


def gram_is_definite(A):
    return (A.T @ A).is_positive_definite


def no_zero_entry_if_regular(A):
    return A.det() == 0 or 0 not in A


def a_row_has_rank_one(A):
    return A[:1].rank() == 1


def equals_an_array(A):
    return A != np.eye(2, dtype=int)


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (never_commute, "refuted"), (cayley_hamilton, "proved"), (never_the_identity, "refuted"),
        (column_is_row, "refuted"), (vocabulary, "proved"), (gram_is_semidefinite, "proved"),
        (gram_is_definite, "refuted"), (no_zero_entry_if_regular, "refuted"), (a_row_has_rank_one, "refuted"),
        (equals_an_array, "refuted"),
    ],
)  # fmt: skip
def test_the_operators_mean_the_same_on_unknowns(function, verdict):
    space = spaces.product(ANY, ANY) if function is never_commute else ANY
    assert verify(claim(over=space)(function), jobs=1).verdict == verdict
