"""False claims that are hard to refute, for bench_search.py. None calls `aim`."""

import math
from fractions import Fraction
from itertools import combinations

import networkx as nx

from exactpma import Kernel, assume, claim, spaces, sqrt
from exactpma.graphical import GaussianModel
from exactpma.graphs import adjacency


def cycle_implies(S):
    model, n = GaussianModel(S), S.n
    for i in range(n - 1):
        assume(model.independent(i, i + 1, [(i + 2) % n]))
    return model.independent(0, 1, [])


@claim(over=spaces.positive_definite(4, entries=range(-20, 21), diagonal=range(1, 60)))
def three_imply(S):
    """12|3, 23|4 and 34|1 imply 12|, on integers."""
    return cycle_implies(S)


@claim(over=spaces.positive_definite(4))
def three_imply_q(S):
    """The same on the rationals."""
    return cycle_implies(S)


@claim(over=spaces.positive_definite(5))
def four_imply_q(S):
    """12|3, 23|4, 34|5 and 45|1 imply 12|."""
    return cycle_implies(S)


@claim(over=spaces.positive_definite(4))
def ingleton(S):
    """The Ingleton ratio is at most 1.68."""
    above = math.prod(S.minor(items) for items in ([0], [1], [2, 3], [0, 1, 2], [0, 1, 3]))
    below = math.prod(S.minor(items) for items in ([0, 1], [0, 2], [0, 3], [1, 2], [1, 3]))
    return above / below <= Fraction(168, 100)


@claim(over=spaces.matrices(8, "general", [-1, 1]))
def hadamard_8(K):
    """An 8×8 ±1 matrix has a determinant below 4,096."""
    return K.det() < 4096


@claim(over=spaces.matrices(10, "skew", [-1, 1]))
def skew_10(K):
    """A skew 10×10 ±1 matrix has a determinant below 33,489."""
    return K.det() < 33_489


@claim(over=spaces.matrices(9, "general", [0, 1]))
def binary_9(K):
    """A 9×9 matrix of zeros and ones has a determinant below 144."""
    return K.det() < 144


@claim(over=spaces.matrices(12, "symmetric", [0, 1], [0]))
def ramsey_3_5(A):
    """A graph on 12 nodes with no triangle has 5 independent nodes."""
    assume(all(A[i, j] + A[i, k] + A[j, k] < 3 for i, j, k in combinations(range(12), 3)))
    return any(sum(A[i, j] for i, j in combinations(S, 2)) == 0 for S in combinations(range(12), 5))


@claim(over=spaces.matrices(3, "general", range(1, 100)))
def magic_square(K):
    """No 3×3 square of different numbers has the sum 111 on every row, column and diagonal."""
    lines = [[(i, j) for j in range(3)] for i in range(3)] + [[(j, i) for j in range(3)] for i in range(3)]
    lines += [[(i, i) for i in range(3)], [(i, 2 - i) for i in range(3)]]
    assume(all(sum(K[place] for place in line) == 111 for line in lines))
    return any(a == b for a, b in combinations([K[i, j] for i in range(3) for j in range(3)], 2))


@claim(over=spaces.matrices(4))
def doubly_stochastic(K):
    """A doubly stochastic 4×4 matrix has a permanent above 0.094. The least is 3/32."""
    items = range(4)
    assume(all(K[i, j] >= 0 for i in items for j in items))
    assume(all(sum(K[i, j] for j in items) == 1 and sum(K[j, i] for j in items) == 1 for i in items))
    return K.permanent() > Fraction(94, 1000)


@claim(over=spaces.positive_definite(5, diagonal=[1]))
def five_cycle(R):
    """The correlations round a 5-cycle add up to more than -4.04. The bound is -5·cos(π/5)."""
    return sum(R[i, (i + 1) % 5] for i in range(5)) > Fraction(-404, 100)


@claim(over=spaces.product(spaces.matrices(3), spaces.matrices(3)))
def commutator(A, B):
    """|AB - BA|² ≤ 1.999·|A|²·|B|². The sharp constant is 2."""

    def norm(M):
        return sum(M[i, j] ** 2 for i in range(3) for j in range(3))

    return norm(A @ B - B @ A) <= Fraction(1999, 1000) * norm(A) * norm(B)


@claim(over=spaces.admissible(3, "signed"))
def attraction(K):
    """In a signed DPP, the covariances of three items add up to at most 0.74."""
    return sum(
        K.minor(pair) - K[pair[0], pair[0]] * K[pair[1], pair[1]] for pair in combinations(range(3), 2)
    ) <= Fraction(74, 100)


@claim(over=spaces.matrices(2))
def narrow_valley(K):
    """Rosenbrock's function of four entries is above one millionth."""
    x = [K[0, 0] - Fraction(22, 7), K[0, 1] + 11, K[1, 0] * 17, K[1, 1] - Fraction(5, 13)]
    return sum(100 * (x[k + 1] - x[k] ** 2) ** 2 + (1 - x[k]) ** 2 for k in range(3)) > Fraction(1, 10**6)


@claim(over=spaces.m_matrices(4))
def m_matrix_ratio(K):
    """An M-matrix with a determinant of 1 and a trace of 9 has p12 + p34 below 12."""
    assume(K.det() == 1 and K.trace() == 9)
    return K.minor([0, 1]) + K.minor([2, 3]) < 12


@claim(over=spaces.positive_semidefinite(7, rank=2, complex=True))
def bapat_sunder(A):
    """per(A ∘ Ā) ≤ per A · ∏ A[i,i] for a positive semidefinite matrix A."""
    items = range(A.n)
    entrywise = Kernel([[A[i, j] * A[j, i] for j in items] for i in items])
    return entrywise.permanent() <= A.permanent() * math.prod(A[i, i] for i in items)


@claim(over=spaces.graphs(19, connected=True))
def aouchiche_hansen(G):
    """The largest eigenvalue and the matching number of a connected graph add up to at least √(n - 1) + 1."""
    matching_number = len(nx.max_weight_matching(G))
    return adjacency(G).eigenvalues()[-1] + matching_number >= sqrt(len(G) - 1) + 1
