"""Each space holds exactly the cases that it names, and knows their number beforehand."""

from fractions import Fraction
from itertools import combinations, permutations, product

import networkx as nx
import pytest
import sympy

from exactpma import InputError, Kernel, claim, spaces, verify

TRITS, HALVES = [-1, 0, 1], [0, "1/2", "-1/2"]
KINDS = {
    "general": lambda a, b: True,
    "signed": lambda a, b: abs(a) == abs(b),
    "symmetric": lambda a, b: a == b,
    "skew": lambda a, b: a == -b,
}


def brute_force(n, kind, entries, diagonal):
    cells = [map(Fraction, diagonal if i == j else entries) for i in range(n) for j in range(n)]
    every = (Kernel([flat[i * n : (i + 1) * n] for i in range(n)]) for flat in product(*cells))
    return {K for K in every if all(KINDS[kind](K[i, j], K[j, i]) for i, j in combinations(range(n), 2))}


def members(space):
    listed = list(space)
    assert len(listed) == len(set(listed))
    return set(listed)


def whole(space):
    found = members(space)
    assert len(found) == space.size
    return found


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("entries", [TRITS, [-2, 2]])
def test_matrices(kind, entries):
    assert whole(spaces.matrices(3, kind, entries, [5])) == brute_force(3, kind, entries, [5])


def test_the_default_diagonal():
    assert whole(spaces.matrices(2, "signed", TRITS)) == brute_force(2, "signed", TRITS, TRITS)
    assert whole(spaces.matrices(2, "skew", TRITS)) == brute_force(2, "skew", TRITS, [0])


def test_sizes_are_known_without_enumeration():
    assert spaces.matrices(7, "signed", [-1, 1], [0]).size == 2**42
    assert spaces.matrices(2, "general", range(10**12)).size == 10**48
    assert spaces.matrices(2).size is None


@pytest.mark.parametrize("kind", KINDS)
def test_kernels_on_a_graph(kind):
    def on_the_path(K):
        return all(bool(K[i, j]) == (abs(i - j) == 1) for i, j in permutations(range(3), 2))

    expected = set(filter(on_the_path, brute_force(3, kind, TRITS, [1])))
    assert whole(spaces.kernels_on(nx.path_graph(3), kind, TRITS, [1])) == expected


def test_an_edge_sign_is_kept():
    space = spaces.kernels_on(nx.Graph([(0, 1, {"sign": -1})]), "signed", [1, 2], [0])
    assert whole(space) == {Kernel([[0, 1], [-1, 0]]), Kernel([[0, 2], [-2, 0]])}


def test_with_magnitudes():
    found = whole(spaces.with_magnitudes([[-7, 1, 0], [1, 8, 2], [0, -2, 9]]))
    signs = product((1, -1), repeat=4)
    assert found == {Kernel([[-7, a, 0], [b, 8, 2 * c], [0, 2 * d, 9]]) for a, b, c, d in signs}


def test_block_kernels():
    expected = {Kernel([[1, a, b], [-a, 1, c], [b, c, 1]]) for a, b, c in product(TRITS, repeat=3)}
    assert whole(spaces.block_kernels([2, 1], TRITS, [1])) == expected


def has_no_negative_mass(K):
    shifts = product((0, 1), repeat=K.n)
    return all((-1) ** sum(s) * (K.to_sympy() - sympy.diag(*s)).det() >= 0 for s in shifts)


def is_positive_definite(K):
    return K.to_sympy().is_positive_definite


def is_walk_summable(K):
    return sympy.Matrix(K.n, K.n, lambda i, j: K[i, j] if i == j else -abs(K[i, j])).is_positive_definite


@pytest.mark.parametrize(
    ("space", "grid", "test"),
    [
        (spaces.admissible(2, "signed", HALVES), (2, "signed", HALVES, HALVES), has_no_negative_mass),
        (spaces.positive_definite(3, TRITS, [1, 2]), (3, "symmetric", TRITS, [1, 2]), is_positive_definite),
        (spaces.walk_summable(3, TRITS, [2]), (3, "symmetric", TRITS, [2]), is_walk_summable),
    ],
    ids=["admissible", "positive definite", "walk-summable"],
)
def test_spaces_with_a_hypothesis(space, grid, test):
    every = brute_force(*grid)
    expected = set(filter(test, every))
    assert set() < expected < every
    assert (members(space), space.size) == (expected, len(every))
    result = verify(claim(space)(lambda K: True), jobs=1)
    assert (result.examined, result.cases) == (len(every), len(expected))


def test_alpha_bounds_the_walk_sums():
    space = spaces.walk_summable(2, range(4), [4], alpha="1/2")
    assert {K[0, 1] for K in space} == {0, 1, 2}


@pytest.mark.parametrize(
    ("space", "size", "count"),
    [
        (spaces.graphs(4), 64, 64),
        (spaces.graphs(4, connected=True), 64, 38),
        (spaces.signed_graphs(3), 27, 27),
        (spaces.signed_graphs(3, connected=True), 27, 20),
        (spaces.signed_graphs(4, complete=True), 64, 64),
    ],
)
def test_graphs(space, size, count):
    edges = [frozenset(graph.edges(data="sign")) for graph in space]
    assert (space.size, len(edges), len(set(edges))) == (size, count, count)


def test_ising_models():
    space = spaces.ising(3, HALVES, [0, "1/3"])
    assert len(set(map(repr, space))) == space.size == 6**3


@pytest.mark.parametrize("choice", [{"max_order": 2}, {"subsets": [(0, 1, 2)]}])
def test_pairs_that_share_minors(choice):
    subsets = choice.get("subsets") or list(combinations(range(3), 2))
    minors = {K: [K.minor(s) for s in subsets] for K in brute_force(3, "signed", [-1, 1], [0])}
    expected = {(H, K) for H, K in permutations(minors, 2) if minors[H] == minors[K]}
    assert whole(spaces.sharing_minors(spaces.matrices(3, "signed", [-1, 1], [0]), **choice)) == expected


@pytest.mark.parametrize(("kind", "size"), [("general", 1), ("skew", 1), ("signed", 8)])
def test_sign_patterns(kind, size):
    space = spaces.symbolic(3, kind)
    assert len(set(map(str, space))) == space.size == size


def test_spaces_compose():
    space = spaces.product(spaces.of([1, 2]) + spaces.of([3]), spaces.of([10, 20]))
    assert whole(space) == set(product([1, 2, 3], [10, 20]))
    odd_sums = space.where(lambda a, b: a % 2 == 1).map(lambda a, b: a + b)
    assert (sorted(odd_sums), odd_sums.size) == ([11, 13, 21, 23], 6)


@pytest.mark.parametrize("draw", ["sample", "explore"])
def test_draws_are_seeded_and_stay_in_the_space(draw):
    def drawn(seed):
        return getattr(spaces.matrices([3, 4], "signed", range(-99, 100), [1, 2]), draw)(51, seed)

    assert list(drawn(0)) == list(drawn(0)) != list(drawn(1))
    assert len(list(drawn(0))) == drawn(0).size == 51
    for K in drawn(0):
        assert {K[i, i] for i in range(K.n)} <= {1, 2}
        assert all(abs(K[i, j]) == abs(K[j, i]) in range(100) for i, j in combinations(range(K.n), 2))


def test_generated_cases_are_seeded():
    space = spaces.generated(lambda random: random.getrandbits(60), 5)
    assert whole(space) == set(space)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: spaces.matrices(0), "n is"),
        (lambda: spaces.matrices(range(3, 3)), "no size"),
        (lambda: spaces.matrices(2, "unitary"), "give one of signed"),
        (lambda: spaces.matrices(2, entries=[]), "no value"),
        (lambda: spaces.matrices(2, entries=["1/0"]), "entries:"),
        (lambda: spaces.with_magnitudes([[0, 1], [2, 0]]), "differ in magnitude"),
        (lambda: spaces.kernels_on(nx.DiGraph([(0, 1)])), "undirected"),
        (lambda: spaces.ising(2, [1]), "between -1 and 1"),
        (lambda: spaces.of({1, 2}), "fixed order"),
        (lambda: spaces.product([1]), "not a space"),
        (lambda: list(spaces.matrices(2)), "no end"),
        (lambda: spaces.sharing_minors(spaces.matrices(5, entries=TRITS)), "past the limit"),
    ],
)
def test_bad_spaces_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_the_spaces_under_claims_have_the_same_public_names():
    from exactpma.claims.spaces import __all__ as names

    assert "matrices" in names
    assert names == spaces.__all__
