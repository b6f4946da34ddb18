"""True statements, written as users write them. Each must hold, exactly, with its source and without."""

import bisect
import collections
import contextlib
import dataclasses
import enum
import functools
import heapq
import itertools
import math
import operator
import statistics
import threading
import time
import types
from fractions import Fraction

import flint
import networkx as nx
import numpy as np
import sympy

from exactpma import Kernel, claim, spaces, sqrt
from exactpma.claims import aim, note

TENTH = spaces.matrices(2, "symmetric", [0.1], [0.1, 0.3])
GRAPHS = spaces.of([nx.path_graph(3), nx.cycle_graph(4), nx.complete_graph(4)])
THIRD, ONE_TENTH = Fraction(1, 3), Fraction(1, 10)
SMALL, GRID, ALLOWED, COUNTS = 0.1, [0.1, 0.3], {0.1, 0.3}, collections.Counter({0.1: 1})
NESTED, SETTINGS = {"rows": [(0.1, [0.2])]}, types.SimpleNamespace(least=0.1)
WHOLE, DECIMALS, NARROW = np.array([[2**40, 1], [1, 0]]), np.array([0.1, 0.2]), np.array([100], dtype=np.int8)
WEIGHTED = nx.Graph([(0, 1, {"weight": 0.1}), (1, 2, {"weight": 0.2})])
x = sympy.Symbol("x")


def third(n):
    return n / 3


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments) / 1

    return wrapper


@logged
def decorated(n):
    return n / 3


@functools.cache
def cached(n):
    return n / 3


@functools.singledispatch
def dispatched(n):
    return None


@dispatched.register
def _(n: int):
    return n / 3


@contextlib.contextmanager
def managed(n):
    yield n / 3


def scaled(factor):
    return lambda n: n * factor


class Ratio:
    LEAST = 0.1

    def __init__(self, top, bottom):
        self.__value, self.top = top / bottom, top

    @property
    def value(self):
        return self.__value

    @functools.cached_property
    def tenth(self):
        return self.top * 0.1

    @staticmethod
    def static(n):
        return n / 3

    @classmethod
    def unit(cls):
        return cls(1, 3)

    def __lt__(self, other):
        return self.top / 10**20 + 1 < other.top / 10**20 + 1

    def __call__(self, n):
        return n / 3

    def __getitem__(self, n):
        return n / 3


class Halved(Ratio):
    def __init__(self, top):
        super().__init__(top / 2, 3)


@dataclasses.dataclass(frozen=True, slots=True)
class Tolerance:
    least: float = 0.1


class Level(enum.Enum):
    LOW = 0.1


Point = collections.namedtuple("Point", "x y", defaults=[0.1])
RATIOS, TOLERANCE, POINT, BY_TENTH = [Ratio(2, 1), Ratio(1, 1)], Tolerance(), Point(0.3), scaled(0.1)
PARTIAL, VECTORIZED, HELPERS = functools.partial(operator.mul, 0.1), np.vectorize(third), {"third": third}
cached(1)


def in_place(K):
    a, b, values = 1, 3, np.array([1, 2])
    a /= 3
    b **= -1
    values /= 3
    return a == b == values[0] == THIRD


def catches(K):
    try:
        return K.n / 0
    except ZeroDivisionError:
        with managed(1) as value:
            return value == THIRD


def inner_definitions(K):
    from operator import truediv

    class Local:
        value = K.n / 6

    def inner(n: float, *, least=0.1) -> float:
        return n / 3 + least

    async def later():
        return K.n / 6

    with contextlib.suppress(StopIteration):
        later().send(None)
    return Local.value == truediv(1, 3) == inner(1) - ONE_TENTH == THIRD


def shadows(K):
    k = [1, 2]

    def inner():
        return [k / 3 for k in range(2)], len(k)

    sums = [sum(n / 3 for _ in range(n)) for n in k]
    return inner() == ([0, THIRD], 2) and all(sums[n - 1] == n * n * THIRD for n in k)


def matches(K):
    match TOLERANCE:
        case Tolerance(least=0.1):
            return True
    return False


def in_a_thread(K):
    found = []
    thread = threading.Thread(target=lambda: found.append(third(1)))
    thread.start()
    thread.join()
    return found == [THIRD]


def remarks(K):
    note(f"{math.sqrt(K.n):.3f} and {K.n / 3:.2f}")
    aim(float(K[0, 0]))
    aim(np.linalg.eigvalsh(K.to_numpy(float))[0] + np.linalg.norm(np.array([1, K.n])))
    time.sleep(0.0)
    return True


def fills_an_array(K):
    A = np.zeros((2, 2))
    A[0, 1] = A[1, 0] = K[0, 1]
    np.fill_diagonal(A, 1)
    return (A @ A)[0, 0] == 1.01


def walks(G):
    A = nx.to_numpy_array(G)
    return np.linalg.matrix_power(A, 2).trace() == 2 * G.number_of_edges()


ON_MATRICES = {
    "decimals in sets": lambda K: {K[0, 1], SMALL} == {0.1} and K.n / 10 in {0.2},
    "outside containers": lambda K: bisect.bisect(GRID, K[0, 1]) == 1 and K[0, 0] in ALLOWED,
    "outside counter": lambda K: COUNTS[0.1] == COUNTS[K[0, 1]] == 1,
    "outside nesting": lambda K: NESTED["rows"][0][0] + sum(NESTED["rows"][0][1]) == 0.3,
    "outside attributes": lambda K: SETTINGS.least == Ratio.LEAST == Level.LOW.value == TOLERANCE.least == K[0, 1],
    "generated methods": lambda K: Tolerance(K[0, 1]) == TOLERANCE and Point(0.3) == POINT == (0.3, K[0, 1]),
    "default": lambda K, least=0.1, *, most=0.3: least == K[0, 1] and K[0, 0] <= most,
    "folded constants": lambda K: (K.n + 6) ** (1 / 3) == 2 and K[0, 0] in (0.1, 0.3) and 1/3 == THIRD,
    "complex literal": lambda K: (1 + 2j) * K[0, 1] * (1 - 2j) == 0.5,
    "infinity": lambda K: K[0, 0] < math.inf and 1 / float("inf") == 0 and not isinstance(K.n, float),
    "callbacks": lambda K: list(map(third, [1])) == [THIRD] == list(itertools.starmap(HELPERS["third"], [(1,)])),
    "wrappers": lambda K: decorated(1) == cached(1) == dispatched(1) == VECTORIZED([1])[0] == THIRD,
    "closures": lambda K: BY_TENTH(3) == PARTIAL(3) == 0.3,
    "methods": lambda K: Ratio(1, 3).value == Ratio.static(1) == Ratio.unit()(1) == RATIOS[0][1] == THIRD,
    "inheritance": lambda K: Halved(2).value == THIRD and Ratio(3, 1).tenth == 0.3,
    "special methods": lambda K: sorted(RATIOS)[0] is RATIOS[1] is heapq.nsmallest(1, RATIOS)[0],
    "built-in powers": lambda K: pow(3, -1) == functools.reduce(operator.truediv, [1, 3]) == THIRD,
    "whole functions of math": lambda K: math.isqrt(10**40) == 10**20 and math.floor(K[0, 1] * 30) == 3,
    "statistics": lambda K: statistics.mean([0, 0, 1]) == statistics.variance([0, 0, 1]) == THIRD,
    "rounding": lambda K: round(K[0, 1] / 3, 2) == 0.03 and divmod(K[0, 1] * 3, 0.1) == (3, 0),
    "arrays of entries": lambda K: np.array([K[0, 1], 0.2]).sum() == 0.3 == DECIMALS.sum(),
    "arrays never wrap": lambda K: (WHOLE @ WHOLE)[0, 0] == 2**80 + 1 and (NARROW * 2)[0] == 200,
    "lists never wrap": lambda K: np.prod([2**40] * 2) == np.dot([2**40], [2**40]) == np.power(2, 80) == 2**80,
    "products of arrays": lambda K: math.prod(np.arange(1, 26)) == math.factorial(25) == np.arange(1, 26).prod(),
    "quotients of arrays": lambda K: (np.eye(2) / 10)[0, 0] == K[0, 1] and np.mean([0, 0, 1]) == THIRD,
    "roots of arrays": lambda K: bool((np.array(K.rows) ** (1 / 2) == sqrt(K[0, 1])).any()),
    "indexing": lambda K: np.array(K.rows)[np.ix_([0], [1])].item() == np.array(K.rows)[np.triu_indices(2, 1)][0],
    "order": lambda K: np.array([3, 1, 2])[np.argsort([3, 1, 2])].tolist() == [1, 2, 3],
    "deleting": lambda K: np.delete(np.array(K.rows), np.arange(1), axis=0).shape == (1, 2),
    "to NumPy": lambda K: Kernel(np.kron(K.to_numpy(), np.eye(2, dtype=int))).det() == K.det() ** 2,
    "masks": lambda K: np.count_nonzero(np.array(K.rows) > 0) == (np.array(K.rows) > 0).sum() == 4,
    "truth of NumPy": lambda K: not ~(WHOLE[0, 1] == 1) and not ~(WHOLE > 0).any() and (WHOLE > 0)[0, 0],
    "masks never wrap": lambda K: ((WHOLE > 0) * 2**62 * 4)[0, 0] == (WHOLE > 0)[0, 0] * 2**62 * 4 == 2**64,
    "dtype never wraps": lambda K: np.arange(1, 26).prod(dtype=int) == math.factorial(25),
    "whole parts": lambda K: math.floor(sympy.sqrt(10**40 - 1)) == math.floor(sqrt(10**40 - 1)) == 10**20 - 1,
    "comprehensions": lambda K: {k: k / 3 for k in {j for j in range(K.n) if j}} == {1: THIRD},
    "einsum": lambda K: np.einsum("ii", np.array(K.rows)) == np.trace(K.rows) == K.trace(),
    "weights": lambda K: nx.dijkstra_path_length(WEIGHTED, 0, 2) == 0.3,
    "polynomials": lambda K: (x + 1) ** 2 == x**2 + 2 * x + 1 != (x + 2) ** 2,
    "eigenvalues": lambda K: math.prod(K.to_sympy().eigenvals(multiple=True)) == K.det(),
    "spellings in lists": lambda K: [(1 + sympy.sqrt(2)) ** 2] == [3 + 2 * sympy.sqrt(2)],
    "spellings searched": lambda K: 1 / (1 + sympy.sqrt(2)) in {sympy.sqrt(2) - 1},
    "spellings in matrices": lambda K: sympy.Matrix([[x, 1], [1, x]]).inv() * sympy.Matrix([[x, 1], [1, x]]) == sympy.eye(2),
    "hidden zero": lambda K: not (1 + sympy.sqrt(2)) * (1 - sympy.sqrt(2)) + 1,
    "hidden zeros": lambda K: not any([sympy.sqrt(8) - (1 + sympy.sqrt(2)) ** 2 + 3]) and not bool((1 + sympy.sqrt(2)) ** 2 - 3 - sympy.sqrt(8)),
    "SymPy's hashes": lambda K: K[0, 1] in sympy.diag(K[0, 1]).eigenvals(),
    "constants of two types": lambda K: sympy.Rational(1, 10) in {1, ONE_TENTH},
    "spellings in libraries": lambda K: np.array_equal([(1 + sympy.sqrt(2)) ** 2], [3 + sympy.sqrt(8)]) and not list(filter(None, [(1 + sympy.sqrt(2)) ** 2 - 3 - sympy.sqrt(8)])),
    "spellings in tuples": lambda K: ((1 + sympy.sqrt(2)) ** 2, 1) < (3 + sympy.sqrt(8), 2),
    "sets of SymPy's rationals": lambda K: {K[0, 1]} <= set(K.to_sympy()) and {K[0, 1]}.issubset(K.to_sympy()) and len({K[0, 1], sympy.Rational(1, 10)}) == 1,
    "masks never wrap": lambda K: (np.arange(3) > 0) @ [2**62, 2**62, 2**62] == 2**63 == np.linalg.multi_dot([[[2**62]], [[2]]])[0, 0],
    "enumerated entries": lambda K: all(entry**64 > 0 for _, entry in np.ndenumerate([2])),
    "generators for NumPy": lambda K: not np.all(entry < 0 for entry in K[0]) and np.sum(entry for entry in K[0]) == sum(K[0]),
    "mean of roots": lambda K: statistics.mean([sqrt(K.n), 0]) == sqrt(1 / 2),
    "matrices of two kinds": lambda K: K.to_sympy() == K,
    "FLINT": lambda K: flint.fmpq(1, 10) == K[0, 1] and [flint.fmpz(1)] == [10 * K[0, 1]] and flint.fmpz(2) != K[0, 1],
    "a field's element in a set": lambda K: Kernel([[2]], field=3).det() in {-1, 1},
    "harmonic mean": lambda K: statistics.harmonic_mean([K.n, 1]) == 4 / 3,
    "two kinds of root": lambda K: sympy.sqrt(2) == sqrt(2),
    "rational SymPy": lambda K: K.to_sympy().det() == K.det() and sympy.Rational(0.1) == K[0, 1],
    **{f.__name__: f for f in (in_place, catches, inner_definitions, shadows, matches, in_a_thread, remarks, fills_an_array)},
}
ON_GRAPHS = {
    "walks": walks,
    "laplacian": lambda G: Kernel(nx.laplacian_matrix(G).toarray()).rank() == len(G) - 1,
    "adjacency": lambda G: nx.adjacency_matrix(G).todense().sum() / len(G) * len(G) == sum(d for _, d in G.degree),
    "from a matrix": lambda G: nx.from_numpy_array(nx.to_numpy_array(G)).size() == G.size(),
    "matching": lambda G: len(nx.max_weight_matching(G)) == len(G) // 2,
    "connectivity": lambda G: nx.node_connectivity(G) <= min(dict(G.degree()).values()) <= len(G) - nx.diameter(G),
    "cliques": lambda G: max(map(len, nx.find_cliques(G.subgraph([0, 1])))) == 2 and nx.girth(G) > 2,
}
CLAIMS = {name: claim(TENTH)(f) for name, f in ON_MATRICES.items()}
CLAIMS |= {name: claim(GRAPHS)(f) for name, f in ON_GRAPHS.items()}
