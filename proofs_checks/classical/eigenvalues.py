"""Eigenvalues of symmetric matrices, and of the Laplacians of graphs."""

from math import comb

import networkx as nx

from exactpma import Kernel, claim, majorises, spaces
from exactpma.graphs import laplacian

PAIR = spaces.symbolic(2, "symmetric")


@claim(over=spaces.symbolic([2, 3], "symmetric"), expected="proved")
def cauchy_interlacing(K: Kernel) -> bool:
    """The eigenvalues of a symmetric K without its last row and column lie between those of K."""
    outer, inner = K.eigenvalues(), K[:-1, :-1].eigenvalues()
    return all(outer[i] <= inner[i] <= outer[i + 1] for i in range(K.n - 1))


@claim(over=spaces.product(PAIR, PAIR), expected="proved")
def weyl(A: Kernel, B: Kernel) -> bool:
    """For symmetric A and B, the greatest eigenvalue of A + B is at most the sum of those of A and of B."""
    return bool(max((A + B).eigenvalues()) <= max(A.eigenvalues()) + max(B.eigenvalues()))


@claim(
    over=spaces.matrices(range(2, 5), "symmetric", [-1, 0, 1]),
    deep=spaces.matrices(range(2, 6), "symmetric", [-1, 0, 1]),
)
def schur_horn(K: Kernel) -> bool:
    """The eigenvalues of a symmetric matrix majorise its diagonal, which is Schur's half of the theorem."""
    return majorises(K.eigenvalues(), [K[i, i] for i in range(K.n)])


@claim(
    over=spaces.graphs(range(2, 8)).up_to("relabelling"),
    deep=spaces.graphs(range(2, 11)).up_to("relabelling"),
)
def brouwer(G: nx.Graph) -> bool:
    """The k greatest Laplacian eigenvalues of a graph sum to at most its number of edges plus k(k + 1)/2."""
    descending = laplacian(G).eigenvalues()[::-1]
    return all(sum(descending[:k]) <= G.number_of_edges() + comb(k + 1, 2) for k in range(1, len(G) + 1))
