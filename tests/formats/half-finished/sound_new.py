"""The kinds that 0.2.0 added. The checkpoints beside this file depend on its text: never edit it."""

from exactpma import claim, spaces, statistic

BITS = [0, 1]


def is_small(K):
    return K.rank() <= 3


CLAIMS = [
    claim(spaces.dags(3), name="dags")(lambda graph: graph.number_of_edges() <= 3),
    claim(spaces.m_matrices(2, [0, -1], [1, 2]), name="m-matrices")(is_small),
    claim(spaces.positive_semidefinite(2, BITS, BITS), name="positive-semidefinite")(is_small),
    claim(spaces.totally_nonnegative(2, BITS, BITS), name="totally-nonnegative")(is_small),
    claim(spaces.probability_tables(2, [1, 2]), name="probability-tables")(lambda table: table is not None),
    claim(spaces.matrices(2, "symmetric", field=3), name="finite-field")(is_small),
    claim(spaces.matrices(2, "hermitian", ["i", 1], BITS), name="complex")(is_small),
    claim(spaces.matrices(2, "hermitian").sample(10), name="hermitian")(is_small),
    claim(spaces.of(range(8)).beyond(spaces.of(range(8, 16))), name="beyond")(lambda k: k < 16),
    claim(spaces.matrices(3, "signed", [-1, 1], [0]), name="orbits", invariant="switching")(
        lambda K: K.det() <= 2
    ),
    claim(spaces.product(spaces.symbolic(2, "symmetric"), spaces.of([1, 2])), name="proof")(
        lambda K, k: k * K.det() <= k * K[0, 0] * K[1, 1]
    ),
    statistic(spaces.matrices(2, "general", BITS), name="tally")(lambda K: K.det()),
    statistic(spaces.matrices(2, "general", [0, 1, 2]), name="maximise")(lambda K: K.det()),
]
