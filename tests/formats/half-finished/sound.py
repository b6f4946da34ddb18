"""One claim for each kind of space. The checkpoints beside this file depend on its text: never edit it."""

from fractions import Fraction
from itertools import combinations

import networkx as nx

from exactpma import Kernel, assume, claim, principal_minors, spaces

BITS, HALVES, BOUNDS = [0, 1], [0, "1/2"], {"determinant": Fraction(9), "order": 2}
SMALL = spaces.matrices(2, "general", BITS)


def is_small(K):
    return abs(K.det()) <= BOUNDS["determinant"]


def has_small_minors(K):
    assume(K[0, 0] >= 0)
    return all(abs(K.minor(S)) <= 9 for S in combinations(range(K.n), BOUNDS["order"]))


def has_few_edges(graph):
    return graph.number_of_edges() <= 3


def is_regular(K):
    return K.det() != 0


def draw(random):
    return Kernel([[random.randint(0, 3)]])


CLAIMS = [
    claim(SMALL, name="matrices")(has_small_minors),
    claim(spaces.admissible(3, "signed", HALVES, ["1/2"]), name="admissible")(is_small),
    claim(spaces.block_kernels([1, 2], BITS, BITS), name="block-kernels")(is_small),
    claim(spaces.kernels_on(nx.path_graph(3), "signed", [1], BITS), name="kernels-on")(is_small),
    claim(spaces.with_magnitudes([[1, 1, 1]] * 3), name="with-magnitudes")(is_small),
    claim(spaces.positive_definite(2, BITS, [1, 2]), name="positive-definite")(is_small),
    claim(spaces.walk_summable(3, entries=HALVES, diagonal=[1]), name="walk-summable")(is_small),
    claim(spaces.graphs(3), name="graphs")(has_few_edges),
    claim(spaces.signed_graphs(3, connected=True), name="signed-graphs")(has_few_edges),
    claim(spaces.ising(3, HALVES), name="ising")(lambda model: model is not None),
    claim(spaces.of(range(40)), name="range")(lambda k: k != 40),
    claim(spaces.of([Kernel([[k]]) for k in range(8)]), name="list")(is_small),
    claim(spaces.generated(draw, 20), name="generated")(is_small),
    claim(spaces.sharing_minors(SMALL), name="sharing-minors")(lambda H, K: H.det() == K.det()),
    claim(spaces.product(SMALL, spaces.of(BITS)), name="product")(lambda K, k: K.det() <= k + 1),
    claim(SMALL + spaces.matrices(2, "skew", BITS), name="sum")(is_small),
    claim(SMALL.where(is_regular), name="where")(lambda K: max(principal_minors(K).values()) <= 1),
    claim(SMALL.map(lambda K: K.transpose()), name="map")(is_small),
    claim(spaces.matrices(3, "general", BITS).sample(20, seed=1), name="sample")(is_small),
    claim(spaces.matrices(3, "general", BITS).explore(20), name="explore")(is_small),
    claim(spaces.matrices(2, "symmetric"), name="search")(lambda K: K.det() <= K[0, 0] * K[1, 1]),
    claim(SMALL, name="refuted")(lambda K: K.det() >= 0),
]
