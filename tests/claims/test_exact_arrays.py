"""On small integers nothing wraps, so an exact run of NumPy must agree with NumPy itself."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpma.tracing.exact_python.running import Floats, exact, watching

# A is a 3×3 array of integers, v is its first row, and M is the mask A > 0.
EXPRESSIONS = """
    np.logical_and(A, A.T); np.logical_or(A @ A, A).sum(); A[np.logical_not(A)]; np.logical_xor(A, 1)
    np.logical_or.reduce(A); np.logical_and([2, 0], [3, 3]); np.any(A, axis=0); A.all(axis=1); ~A.any(axis=0)
    v[[x > 0 for x in v]]; v[np.array([x > 0 for x in v])]; ~np.array([row.any() for row in A])
    A[:, [x > 0 for x in v]]; ~(M[0] & [x > 0 for x in v]); ~np.array([[x > 0 for x in row] for row in A])
    np.delete(v, [x > 0 for x in v]); ~np.concatenate([M[0], [v[0] > 0]]); ~np.where(M, True, False)
    ~np.sort([x > 0 for x in v]); ~np.maximum(M, M.T); np.sum([x > 0 for x in v]); np.add([True], [True])
    M + M.T; M @ M; np.dot(M, M); np.matmul(M, M, dtype=int); np.add(M, M, dtype=int); M * A; M / 2; M ** 2
    np.einsum("ij,jk", M, M, dtype=int); M.sum(axis=0); M.cumsum(); M.mean(); np.trace(M); np.outer(M, v)
    np.sum(A, where=M, initial=0); M.astype(int) @ M; np.diff(M); np.kron(M, M); np.triu(M); M.dot(v)
    (A * 1j + 2).real; (A * 1j + 2).imag; np.real(A + 1j); np.imag(A + 1j); np.conj(v * 1j).imag; A.imag
    A.tobytes() == (A + 0).tobytes(); A.tobytes() == A.T.tobytes(); np.unique(A, axis=0); np.unique(A)
    np.unique(A, return_counts=True); np.add.outer(v, v); np.multiply.reduce(A); np.maximum.accumulate(v)
    A.mean(); A.mean(axis=1); np.mean(A, axis=0, keepdims=True); A.var(); np.var(A, axis=0, ddof=1)
    np.round(A / 2); (A / 8).round(1); np.round(v[0] / 2); np.clip(A, 0, 1); A.clip(-1, 1); np.ptp(A)
    np.apply_along_axis(np.cumsum, 0, A); ~np.apply_along_axis(np.any, 1, A); np.arange(-1, 2, 0.5); M * 2
    np.vander(v); np.indices((2, 2)); np.linspace(0, 1, 5); np.array([x for x in v if x > 5]).sum()
    np.vectorize(lambda x: x / 2)(A); A[np.vectorize(lambda x: x > 0)(A)]; np.sign(A); abs(A); A // 2; A % 2
    A[np.argsort(v, kind="stable")]; A[np.ix_(M[0], M[1])]; A[np.nonzero(A)]; np.argwhere(M); A.argmax()
    np.linalg.matrix_power(A, 3); np.cross(v, A[1]); np.convolve(v, v); np.polyval(v, 2); np.cumprod(A)
    np.isin(A, [0, 1]); np.bincount(abs(v)); np.repeat(v, abs(v)); np.take(v, abs(v) % 3); np.gcd(A, 2)
    np.count_nonzero(A, axis=0); np.floor(A / 2); np.pad(A, 1); np.insert(v, 1, 5); np.setdiff1d(A, v)
    np.searchsorted(np.sort(v), 0); np.lexsort(A); np.full_like(A, 2); np.ones_like(M); np.tensordot(A, A)
    np.median(A); np.median(A[:2], axis=0); np.linalg.multi_dot([A, A, v]); M @ [1, 2, 3]
    sorted(nx.Graph(A).edges(data="weight")); sorted(nx.from_numpy_array(A / 2).edges(data="weight"))
    sorted(nx.from_numpy_array(A / 2, create_using=nx.DiGraph).edges(data="weight"))
""".replace("\n", ";").split(";")
FUNCTIONS = {text.strip(): eval(f"lambda A, v, M: {text}") for text in EXPRESSIONS if text.strip()}


@pytest.mark.parametrize("text", FUNCTIONS)
@settings(max_examples=8)
@given(st.lists(st.integers(-2, 3), min_size=9, max_size=9))
def test_an_exact_array_answers_as_numpys_own(text, entries):
    def run(entries):
        A = np.array(entries).reshape(3, 3)
        return FUNCTIONS[text](A, A[0], A > 0)

    token = watching.set(floats := Floats())
    try:
        found = exact(run)(entries)
    finally:
        watching.reset(token)
    assert floats.first is None
    np.testing.assert_allclose(np.array(found, dtype=float), np.array(run(entries), dtype=float), strict=True)


def test_a_function_is_not_cut_to_the_type_of_its_first_value():
    halves = exact(lambda: np.vectorize(lambda x: x / 2 if x else 0)(np.array([0, 1])))()
    assert (2 * halves).tolist() == [0, 1]


def test_networkx_is_left_as_it_was():
    exact(lambda: nx.Graph(np.eye(2)))()
    assert nx.from_numpy_array is nx.convert_matrix.from_numpy_array
