"""Statements about items and sets, each with its right verdict."""

from itertools import combinations, permutations
from math import prod

from exactpma import assume, claim, principal_minors
from exactpma.claims import determinant
from exactpma.graphical import GaussianModel
from exactpma.spaces import every_size

DEFINITE, SEMIDEFINITE = "positive-definite", "positive-semidefinite"


def dodgson(K, i, j, S):
    corners = K.minor([i], [j], given=S) * K.minor([j], [i], given=S)
    return K.minor(S) * K.minor(S | i | j) == K.minor(S | i) * K.minor(S | j) - corners


def sylvester(K, i, j, k, S):
    bordered = [[K.minor([a], [b], given=S) for b in (i, j, k)] for a in (i, j, k)]
    return determinant(bordered) == K.minor(S) ** 2 * K.minor(S | i | j | k)


def hyperdeterminant(K, i, j, k, S):
    p = K.minor
    opposite = [
        p(S) * p(S | i | j | k),
        p(S | i) * p(S | j | k),
        p(S | j) * p(S | i | k),
        p(S | k) * p(S | i | j),
    ]
    even = p(S) * p(S | i | j) * p(S | i | k) * p(S | j | k)
    odd = p(S | i) * p(S | j) * p(S | k) * p(S | i | j | k)
    squares, pairs = sum(x**2 for x in opposite), sum(x * y for x, y in combinations(opposite, 2))
    return squares - 2 * pairs + 4 * (even + odd) == 0


def weak_transitivity(K, i, j, k, S):
    independent = GaussianModel(K).independent
    assume(independent(i, j, S) and independent(i, j, S | k))
    return independent(i, k, S) or independent(j, k, S)


def intersection(K, i, j, k, S):
    assume(K.minor([i], [j], given=S | k) == 0 and K.minor([i], [k], given=S | j) == 0)
    return K.minor([i], [j], given=S) == 0 and K.minor([i], [k], given=S) == 0


def koteljanskii(K, i, j, S):
    return K.minor(S) * K.minor(S | i | j) <= K.minor(S | i) * K.minor(S | j)


def koteljanskii_for_p_matrices(K, i, j, S):
    assume(all(minor > 0 for minor in principal_minors(K).values()))
    return koteljanskii(K, i, j, S)


def submodular(K, A, B):
    return K.minor(A | B) * K.minor(A & B) <= K.minor(A) * K.minor(B)


def szasz(K, A, B, C, D):
    """The product over the unions of three blocks is at most that over the unions of two."""
    twos = prod(K.minor(X | Y) for X, Y in combinations((A, B, C, D), 2))
    return prod(K.minor(X | Y | Z) for X, Y, Z in combinations((A, B, C, D), 3)) <= twos


def shearer(K, A, B, C, D, E):
    edges = A | B, B | C, C | D, D | E, E | A
    return K.minor(A | B | C | D | E) ** 2 <= prod(map(K.minor, edges))


def fischer(K, A, B):
    return K.minor(A | B) <= K.minor(A) * K.minor(B)


def ingleton(K, A, B, C, D):
    smaller, larger = (A, B, C | D, A | B | C, A | B | D), (A | B, A | C, A | D, B | C, B | D)
    return prod(map(K.minor, smaller)) <= prod(map(K.minor, larger))


def mirrored_squares(K, i, j, S):
    return K.minor([i], [j], given=S) ** 2 == K.minor([j], [i], given=S) ** 2


def stays_singular(K, i, S):
    assume(K.minor(S) == 0)
    return K.minor(S | i) == 0


def weak_transitivity_of_a_set(K, i, j, S):
    independent = GaussianModel(K).independent
    assume(independent(i, j) and independent(i, j, S))
    return independent(i, S) or independent(j, S)


def chain_rule(K, A, B, C, S):
    cmi = GaussianModel(K).cmi
    return cmi(A, B | C, S) == cmi(A, B, S) + cmi(A, C, S | B)


def contraction(K, A, B, C, S):
    independent = GaussianModel(K).independent
    return (independent(A, B, S) and independent(A, C, S | B)) == independent(A, B | C, S)


def conditioning_lowers_variance(K, i, S):
    return K.minor(S | i) / K.minor(S) <= K.minor(i)


def independence_of_a_set_passes_on(K, i, j, S):
    independent = GaussianModel(K).independent
    assume(independent(i, j, S) and independent(i, S))
    return independent(i, j)


def zero_row_of_a_complement(K, i, j, S):
    """It is not closed under limits, so it needs its hypothesis on p(S)."""
    assume(K.minor(S) != 0)
    assume(K.minor(S | i) == 0 and K.minor([i], [j], given=S) == 0)
    return K.minor(S | i | j) == 0


def one_parity_vanishes(K, i, S):
    return K.minor(S) * K.minor(S | i) == 0


def bordered_vanishes(K, i, S):
    return K.minor(S | i) == 0


def antisymmetric_minors(K, i, j, S):
    return K.minor([i], [j], given=S) == -K.minor([j], [i], given=S)


def symmetric_minors(K, i, j, S):
    return K.minor([i], [j], given=S) == K.minor([j], [i], given=S)


def orders_of_rows(K, i, j, k, S):
    return all(
        determinant([[K.minor([a], [b], given=S) for b in (i, j)] for a in rows])
        == K.minor(S) * K.minor(rows, [i, j], given=S)
        for rows in permutations((i, j, k), 2)
    )


def plucker(K, i, j, k, m, S):
    corners = [[K.minor([a], [b], given=S) for b in (k, m)] for a in (j, i)]
    return determinant(corners) == K.minor(S) * K.minor([j, i], [k, m], given=S)


def on(function, kind, items="", sets="S", disjoint=False):
    return claim(over=every_size(kind, items, sets, disjoint), name=f"{function.__name__}-{kind}")(function)


PROVED = [
    on(dodgson, "general", "i j"),
    on(dodgson, "signed", "i j"),
    on(dodgson, "skew", "i j"),
    on(sylvester, "general", "i j k"),
    on(hyperdeterminant, "symmetric", "i j k"),
    on(weak_transitivity, DEFINITE, "i j k"),
    on(intersection, DEFINITE, "i j k"),
    on(koteljanskii, "symmetric", "i j"),
    on(koteljanskii, "m-matrix", "i j"),
    on(koteljanskii, DEFINITE, "i j"),
    on(submodular, DEFINITE, sets="A B"),
    on(submodular, "m-matrix", sets="A B"),
    on(szasz, DEFINITE, sets="A B C D", disjoint=True),
    on(shearer, DEFINITE, sets="A B C D E", disjoint=True),
    on(fischer, SEMIDEFINITE, sets="A B", disjoint=True),
    on(stays_singular, SEMIDEFINITE, "i"),
    on(chain_rule, DEFINITE, sets="A B C S", disjoint=True),
    on(contraction, DEFINITE, sets="A B C S", disjoint=True),
    on(conditioning_lowers_variance, DEFINITE, "i"),
    on(independence_of_a_set_passes_on, DEFINITE, "i j"),
    on(zero_row_of_a_complement, "general", "i j"),
    on(one_parity_vanishes, "skew", "i"),
    on(symmetric_minors, "symmetric", "i j"),
    on(orders_of_rows, "general", "i j k"),
    on(plucker, "general", "i j k m"),
]

# With the least size of a counterexample.
REFUTED = [
    (on(hyperdeterminant, "general", "i j k"), 3),
    (on(intersection, SEMIDEFINITE, "i j k"), 3),
    (on(koteljanskii_for_p_matrices, "general", "i j"), 2),
    (on(fischer, DEFINITE, sets="A B"), 1),
    (on(ingleton, DEFINITE, sets="A B C D", disjoint=True), 4),
    (on(ingleton, DEFINITE, sets="A B C D"), 1),
    (on(mirrored_squares, "signed", "i j"), 3),
    (on(stays_singular, "symmetric", "i"), 2),
    (on(weak_transitivity_of_a_set, DEFINITE, "i j"), 4),
    (on(bordered_vanishes, "skew", "i"), 2),
    (on(antisymmetric_minors, "skew", "i j"), 3),
    (on(submodular, "symmetric", sets="A B"), 3),
]
