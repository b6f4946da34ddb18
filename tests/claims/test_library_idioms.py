"""Idioms of NumPy, SymPy and NetworkX on which an exact run could part from what the user means."""

import math
import operator
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest
import sympy

from exactpma import Kernel, claim, spaces, verify
from exactpma.claims import ClaimError

x, y = sympy.symbols("x y")
NAMES = {
    "Counter": Counter,
    "Kernel": Kernel,
    "defaultdict": defaultdict,
    "inf": math.inf,
    "operator": operator,
    "np": np,
    "nx": nx,
    "sympy": sympy,
    "x": x,
    "y": y,
    "I": Kernel.identity(2),
    "D": np.array([0, 2]),
    "PATH": nx.path_graph(3),
    "HALF": nx.Graph([(0, 1, {"weight": 0.5})]),
}
SPACE = spaces.matrices(2, "symmetric", [0, 1], [1])


def verified(steps, space=SPACE):
    """The steps are parted by semicolons, and the last is the answer."""
    *effects, answer = steps.split("; ")
    exec("def f(K):\n    " + "\n    ".join([*effects, f"return {answer}"]), names := dict(NAMES))
    return verify(claim(space)(names["f"]), jobs=1)


INTEGER_ARRAYS = [
    "np.zeros(2, dtype='int')",
    "np.ones(2, np.dtype(int))",
    "np.empty(2, dtype=int)",
    "np.array([1, 2], 'int64')",
    "np.arange(2, dtype=int)",
    "np.array(K[0]).astype(int)",
    "np.asarray(D + 0, dtype=int)",
    "np.copy(np.zeros(2, dtype=int))",
    "np.zeros(2, dtype=np.zeros(2, dtype=int).dtype)",
    "nx.to_numpy_array(PATH, dtype=int)[0]",
    "2 * np.ones(2, dtype=int) - 1",
    "np.concatenate([np.ones(2, dtype=int)] * 2)",
    "np.dot(np.eye(2, dtype=int), np.ones(2, dtype=int))",
]
STORES = [
    "A.fill(1/2)",
    "A.put(0, 1/2)",
    "A.flat[0] = 1/2",
    "A += 1/2",
    "np.add.at(A, 0, 1/2)",
    "np.fill_diagonal(A, 1/2); np.fill_diagonal(A, 1)",
    "np.full_like(A, 1/2)",
    "np.insert(A, 0, 1/2)",
    "np.pad(A, 1, 'constant', constant_values=1/2)",
]
UNDECIDED = [
    *((f"A = {array}; A[0] = 1/2; A[0] == 1/2", "would cut") for array in INTEGER_ARRAYS),
    *((f"A = np.eye(2, dtype=int); {store}; True", "would cut") for store in STORES),
    ("np.sum([1/2, 1/2], dtype=int) == 1", "would cut"),
    ("nx.to_numpy_array(HALF, dtype=int)[0, 1] == 1/2", "would cut"),
    ("(np.zeros(2, dtype='uint8') - 1)[0] < 0", "uint8 wraps"),
    ("not np.any(K == K + I)", "not a mask"),
    ("np.all(K != K + I)", "not a mask"),
    ("np.count_nonzero(K != K + I) == 1", "not a mask"),
    ("np.mean(K == K + I) == 0", "not a mask"),
    ("np.array(K)[K == K + I].size == 0", "not a mask"),
    ("D.dtype != int", "dtype is not NumPy's"),
    ("D.dtype.kind == 'O'", "dtype is not NumPy's"),
    ("not isinstance(D[0] + 1, np.integer)", "may stand for a np.integer"),
    ("np.all({0: False}.values())", "for one entry"),
    ("not np.isin(D, {0, 2}).any()", "for one entry"),
    ("len(nx.adjacency_matrix(PATH).data) == 3", "sparse matrix"),
    ("not sympy.roots(x**5 - x - 1)", "only some of the roots"),
    ("not sympy.ask(sympy.Q.positive(x))", "could not tell"),
    ("not sympy.Matrix([[1, x], [0, 1]]).is_diagonal()", "could not tell"),
    ("np.array(K / 2, dtype=int).trace() == 1", "would cut"),
    ("np.full(2, 1/2, int).sum() == 1", "would cut"),
    ("M = K.to_sympy(); M - M.T == 0", "equals only a matrix"),
    ("v = sympy.Matrix([1, 0]); v.T * K.to_sympy() * v == K[0, 0]", "equals only a matrix"),
    ("M = K.to_sympy(); (M - M.T).is_zero", "is_zero_matrix"),
    ("M = K.to_sympy(); not (M - M.T)", "is_zero_matrix"),
    ("nx.complement(nx.complement(PATH)) == PATH", "graphs_equal"),
    ("PATH.copy() in [PATH]", "graphs_equal"),
    ("PATH.degree == PATH.copy().degree", "on both sides"),
    ("set(PATH) == PATH.nodes", "on both sides"),
    ("K.rows == [list(row) for row in K]", "on both sides"),
    ("[(K[0, 0], 1)] == [[K[0, 0], 1]]", "on both sides"),
    ("operator.eq([1], (1,))", "on both sides"),
    ("inf * K[0, 1] >= 0", "have no value"),
    ("not (inf + 1) * K[0, 1]", "have no value"),
    ("(sympy.oo * K[0, 1]) == 0", "with nan"),
    ("(K / 2).to_numpy(int).trace() == 1", "would cut"),
    ("[-inf + inf] <= [1]", "have no value"),
    ("(sympy.Integer(1) > 0) is True", "never `is True`"),
    ("np.all(D >= 0) is True", "never `is True`"),
    ("((x + 1) ** 2 - x * (x + 2)) is sympy.S.One", "`is` compares"),
    ("((x + 1) ** 2).coeff(x, 1) == 2", "from the spelling"),
    ("((1 + sympy.I) * (1 - sympy.I)).is_Integer", "from the spelling"),
    ("not ((x + 1) ** 2 - x * (x + 2)).free_symbols", "from the spelling"),
    ("len(sympy.solve((x**5 - x - sympy.sqrt(2)) * (x - 1), x)) == 6", "only some of the solutions"),
    ("len(sympy.solve(sympy.sin(x), x)) > 2", "only some of the solutions"),
    ("len(sympy.solve([x**5 - x - 1, y - 1], [x, y])) == 5", "only some of the solutions"),
    ("sympy.Matrix([[1, 0], [(x + 1) ** 2 - x * (x + 2) - 1, 1]]).is_upper", "from the spelling"),
    ("((x**2 - 1) / (x - 1)).is_polynomial(x)", "from the spelling"),
    ("not sympy.log(sympy.sqrt(3 + 2 * sympy.sqrt(2)) - sympy.sqrt(2))", "compares spellings"),
    ("sympy.Line((0, 0), (1, 1)) == sympy.Line((0, 0), (2, 2))", "compares spellings"),
    ("len(sympy.FiniteSet((x + 1) ** 2, x**2 + 2 * x + 1)) == 1", "compares spellings"),
    ("sympy.Derivative(x**2, x) == 2 * x", "compares spellings"),
    ("sympy.Trace(sympy.eye(2)) == 2", "compares spellings"),
]


@pytest.mark.parametrize(("steps", "cause"), UNDECIDED)
def test_what_would_mislead_is_undecided(steps, cause):
    result = verified(steps)
    assert result.verdict == "undecided"
    assert cause in result.reason


@pytest.mark.parametrize(
    "steps",
    [
        "A = np.empty(2, dtype='bool'); A[0] = 2; A[0] == 1",
        "A = np.eye(2, dtype=int); np.fill_diagonal(A, 4/2); A.dtype == int and A.trace() == 4",
        "A = np.eye(2, dtype=int).astype(object); A[0, 0] = 1/2; A[0, 0] == 1/2",
        "A = np.zeros(2, dtype=np.array(K).dtype); A[0] = 1/2; A.sum() == 1/2",
        "A = np.array(K, dtype=int); np.asarray(A, dtype=int)[0, 0] = 7; A[0, 0] == 7",
        "A = np.array(K); A.real[0, 0] = 7; A[0, 0] == 7",
        "A = np.zeros((2, 2)); A[:] = True; np.dot(A.tolist(), A.tolist())[0, 0] == 2",
        "(nx.to_numpy_array(PATH, dtype='bool') @ np.ones(3, dtype=bool)).sum() == 3",
        "np.all(K == K.T) and not np.all(K == K + I) and np.any(K != K + I) and not np.any(K != K.T)",
        "K[[d > 0 for d in D], :].shape == (1, 2)",
        "isinstance(D[0], np.integer) and isinstance(1, (int, np.integer))",
        "((D > 0) << 70).max() == 2**70",
        "all((d >= 0) is True for d in D.tolist())",
        "(K - K == 0) is True",
        "np.floor(np.array([sympy.sqrt(10**40 - 1)]))[0] == 10**20 - 1",
        "np.arange(1 + K.n / 10**20).tolist() == [0, 1] and np.arange(1, 0, -0.5).tolist() == [1, 0.5]",
        "np.fromfunction(lambda i, j: 1 / (i + j + 1), (3, 3)).sum() == 3.7",
        "np.apply_along_axis(lambda row: row.sum() / 2 if row[0] else 0, 1, [[0, 1], [1, 2]])[1] == 1.5",
        "(4 / K.n).is_integer() and not (K.n / 4).is_integer() and sympy.Integer(2).is_integer",
        "PATH.size(weight='weight') == PATH.size() == 2 and HALF.size('weight') == 1/2",
        "B = nx.incidence_matrix(PATH, oriented=True); (B @ B.T == nx.laplacian_matrix(PATH)).all()",
        "sympy.roots(x**2 - 1) == {1: 1, -1: 1} and not sympy.roots(x**2 + 1, filter='R')",
        "A = np.ones(2, dtype=int) / 1; A[0] = 1/2; A.sum() == 3/2",
        "A = np.ones(2, dtype=int) + np.zeros(2); A[0] = 1/2; A.sum() == 3/2",
        "np.prod(np.full(70, 2), 0, int) == 2 ** (35 * K.n)",
        "M = K.to_sympy(); M**2.0 == M * M == M ** sympy.Integer(2)",
        "sympy.Poly(2 * x + 2).monic() == sympy.Poly(x + 1) != sympy.Poly(x + 2)",
        "sympy.Poly(x**2 + 1)(K[0, 1]) == K[0, 1] ** 2 + 1",
        "M = K.to_sympy(); M.charpoly(x) == M.charpoly(y)",
        "sympy.expand((x + 1) ** 2).coeff(x, 1) == 2 and not sympy.sqrt(2).is_Rational",
        "sympy.solve(x**2 - 1, x) == [-1, 1] and sympy.solveset(x**2 - 1, x) != {1}",
        "sympy.solve([x + y - 1, sympy.Eq(x, y)], [x, y]) == {x: 1/2, y: 1/2}",
        "sympy.linsolve([x + y - 1, x - y], x, y) == {(1/2, 1/2)}",
        "np.array_equal([sympy.Poly(x + 1).monic()], [sympy.Poly(x + 1)])",
        "inf + K[0, 1] == 2 * inf > 10**400 > 1 - inf and min(inf, K[0, 0]) == 1",
        "np.insert([1, 2], 0, 1/2).sum() == 7/2 and np.full_like([1, 2], 1/2).sum() == 1",
        "(~np.delete([d > 0 for d in D], 1)).sum() == 1",
        "np.array(K / 2).astype(int).trace() == 0",
        "PATH == PATH and PATH in [HALF, PATH] and PATH.edges == PATH.copy().edges",
        "f'{2.675:.2f}' == '2.68'",
    ],
)
def test_what_has_one_meaning_holds(steps):
    assert verified(steps).verdict == "holds"


OVER_A_FIELD = spaces.matrices(2, "symmetric", field=3)


@pytest.mark.parametrize(
    "steps",
    [
        "set(K[0]) <= {0, 1, -1}",
        "set(K[0]) <= {0, 1, 1/2}",
        "not set(K[0]) - {0, 1, -1}",
        "set(K[0]).issubset([0, 1, -1])",
        "(K[0, 0], 0) in {(0, 0), (1, 0), (-1, 0)}",
        "{0: 0, 1: 1, -1: 1}.get(K[0, 0]) == K[0, 0] ** 2",
        "Counter(K[0])[-1] == list(K[0]).count(-1)",
        "d = defaultdict(int); d[K[0, 0]] += 1; d[0] + d[1] + d[-1] == 1",
    ],
)
def test_a_key_does_not_miss_an_equal_element_of_a_field(steps):
    result = verified(steps, OVER_A_FIELD)
    assert result.verdict == "undecided"
    assert "use int(x) as keys" in result.reason


def test_a_field_that_the_claim_brings_in_is_watched_too():
    assert verified("{Kernel([[2]], field=3).det()} == {-1}").verdict == "undecided"


def test_elements_of_a_field_can_be_counted():
    steps = "image = {tuple(K @ [a, b]) for a in range(3) for b in range(3)}; len(image) == 3 ** K.rank()"
    assert verified(steps, OVER_A_FIELD).verdict == "holds"
    assert verified("set(K[0]) <= {0, 1, 2} and K.det() in {0, 1, -1}", OVER_A_FIELD).verdict == "holds"


def test_a_counterexample_does_not_change_what_later_runs_notice():
    assert verified("K.to_numpy(int).sum() < 0").verdict == "refuted"
    assert verified("(K / 2).to_numpy(int).trace() == 1").verdict == "undecided"


def test_a_set_is_no_edge():
    with pytest.raises(ClaimError, match="not subscriptable"):
        verify(claim(spaces.graphs(3))(lambda G: all({u, v} in G.edges for u, v in G.edges)), jobs=1)


def test_a_mask_is_not_taken_for_items():
    with pytest.raises(ClaimError, match="not a set of items"):
        verified("K.minor([d > 0 for d in D]) == K.det()")
