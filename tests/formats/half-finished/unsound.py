"""Claims to which 0.2.0 gave a verdict that it should not have. The checkpoints need this very text."""

import math

import networkx as nx

from exactpma import claim, note, spaces

FREE, GRID = spaces.symbolic(2, "general"), spaces.matrices(3, "symmetric", [-1, 0, 1], [0, 1])
TRIANGLE = nx.cycle_graph(3)


@claim(over=FREE)
def kernel_equality(A):
    return A != [[1, 0], [0, 1]]


@claim(over=FREE)
def kernel_slice(A):
    return sum(A[:, 0]) <= sum(A[0, :])


@claim(over=spaces.symbolic(2, "positive-semidefinite"))
def assumed_divisor(K):
    rho_squared = K[0, 1] ** 2 / (K[0, 0] * K[1, 1])
    return K[0, 0] > 0 and rho_squared <= 1


@claim(over=spaces.graphs(6), invariant="relabelling")
def tested_symmetry(G):
    return not (G.number_of_edges() == 5 and all(G.has_edge(i, i + 1) for i in range(5)))


@claim(over=FREE)
def effect_in_note(K):
    faults = []

    def look():
        if K[0, 0] == 7:
            faults.append("K11")

    note(look())
    return not faults


@claim(over=GRID)
def abandoned_trace(K):
    zeros = [(u, v) for u, v in TRIANGLE.edges if K[u, v] == 0]
    TRIANGLE.remove_edges_from(zeros)
    cycles = len(nx.cycle_basis(TRIANGLE))
    TRIANGLE.add_edges_from(zeros)
    return cycles == 0


@claim(over=spaces.of(range(4)))
def growing_queue(k):
    queue = [(0, math.inf)]
    for depth, width in queue:
        if depth < k:
            queue += [(depth + 1, width)]
    return len(queue) <= 2


def aim(x):
    return x * 0.1 * 3 <= x * 0.3


@claim(over=spaces.of(range(4)))
def helper_named_aim(k):
    return aim(k)


@claim(over=spaces.of(range(4)))
def floats(k):
    return math.sqrt(10**20 + k) <= 10**10
