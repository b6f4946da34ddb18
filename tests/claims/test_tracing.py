"""The library's traced forms against the library itself, and the proof of a symmetry against brute force."""

import math
from itertools import combinations, permutations

import pytest
import sympy

from exactpma import Kernel, assume, equivalent, principal_minors, root, spaces, tally
from exactpma.dpp import covariances, from_ensemble, point_masses, probability, to_ensemble
from exactpma.graphical import GaussianModel, IsingModel, ci, log
from exactpma.pma import (
    check_admissible,
    check_condition3,
    check_dense,
    check_signed,
    cycle_sum,
    decomposition,
)

SIGNED = spaces.matrices(3, "signed", [0, "1/4"], ["1/4", "1/2", 2])
GENERAL = spaces.matrices(3, "general", [-1, 0], [0, 2])
DEFINITE = spaces.positive_definite(3, [-1, 0, 1], [1, 2])
FOUR = spaces.positive_definite(4, [0, 1], [2])
WEIGHTS = spaces.matrices(3, "symmetric", [1, 2, "4/5"], [1, 2])
SPINS = spaces.ising(4, [0, "1/2"], "1/3")
Z = sympy.Symbol("z")


def gaussian(model):
    return (
        model.independent(0, 1),
        model.independent(0, [1, 2]),
        model.independent(2, 0, [1]),
        model.conditional_covariance(0, 1, [2]),
        model.conditional_covariance(1, 1, [0]),
        model.conditional_covariance(2, 0),
        model.cmi(0, 1) <= model.cmi(0, 2, [1]),
        model.cmi(0, [1, 2]) > log(2) / 4,
        ci(model, 0, 2, [1]).rho_squared,
        ci(model, 0, 2).status,
        model.covariance.det(),
        len(model.edges),
    )


def spins(model):
    return (
        model.independent(0, 1),
        model.independent(0, [1, 2]),
        model.cmi(0, 2, [1]) == 0,
        model.variation(0, 1, [2]),
        model.probability({0: 1, 2: -1}),
        tuple(model.marginal([2, 0]).values()),
        model.tanh(0, 1),
    )


def ensembles(K):
    assume((Kernel.identity(3) - K).det() != 0)
    return to_ensemble(K).det(), from_ensemble(to_ensemble(K)) == K


def generator_of_nonzeros(K):
    def nonzeros():
        for row in K:
            yield from (x for x in row if x)

    return sum(1 for _ in nonzeros()), math.prod(nonzeros())


def with_sympy(K):
    M = K.to_sympy()
    shifted = sympy.expand((M + Z * sympy.eye(3)).det())
    return shifted.coeff(Z, 1), shifted.subs(Z, 2), (M * M.T).det() == K.det() ** 2


@pytest.mark.parametrize(
    ("function", "space"),
    [
        (lambda K: tuple(principal_minors(K).values()), GENERAL),
        (lambda K: principal_minors(K) == principal_minors(K.hadamard(K)), GENERAL),
        (lambda K: (cycle_sum(K, [0, 1, 2]), sum(t.value for t in decomposition(K, range(3)))), GENERAL),
        (lambda K: (bool(check_admissible(K)), tuple(point_masses(K).values())), SIGNED),
        (lambda K: (probability(K, [0], [1], given=[2]), covariances(K)[0, 1]), SIGNED),
        (lambda K: (check_signed(K).holds, check_dense(K).holds, check_condition3(K).holds), GENERAL),
        (lambda K: bool(check_condition3(K)), spaces.matrices(4, "symmetric", [1, 2, -3], [0])),
        (lambda K: bool(equivalent(K, K.hadamard(K))), GENERAL),
        (lambda K: (K.rank(), K.permanent(), K.minor([0, 1], [2, 1]), K.is_symmetric), GENERAL),
        (lambda K: (K.inverse()[0, 1], K.schur([0]).det(), (2 * K - K @ K).trace()), DEFINITE),
        (lambda K: (root(K.det(), 3) <= K.trace() / 3, root(K[0, 1], 3) * root(K[0, 0], 2) < -1), DEFINITE),
        (lambda K: gaussian(GaussianModel(K)), DEFINITE),
        (lambda K: gaussian(GaussianModel.from_precision(K)), FOUR),
        (lambda K: spins(IsingModel.from_weights(K)), WEIGHTS),
        (spins, SPINS),
        (ensembles, SIGNED),
        (generator_of_nonzeros, GENERAL),
        (with_sympy, spaces.matrices(3, "symmetric", [0, 1], [0])),
        (
            lambda K: "".join("+" if m > 0 else "-" if m < 0 else "0" for m in principal_minors(K).values()),
            GENERAL,
        ),
        (lambda K: "NSA"[sum(K[i, i] != 0 for i in range(2))], GENERAL),
        (lambda K, S: K.minor(S), spaces.product(GENERAL, spaces.of([[0], [0, 2], []]))),
        (lambda K: K.det(), GENERAL.where(lambda K: K[0, 0] > 0).map(lambda K: K @ K + K)),
        (lambda K: K.det(), spaces.admissible(3, "signed", [0, "1/4"], ["1/4", 2])),
        (
            lambda K: K.rank(),
            spaces.positive_semidefinite(3, [0, 1]) + spaces.totally_nonnegative(2, [0, 1, 2]),
        ),
    ],
)
def test_the_traced_library_is_the_library(function, space):
    fast, plain = (tally(function, space, jobs=1, engine=engine) for engine in ("auto", "python"))
    assert (fast.engine, fast.engine_reason) == ("compiled", None)
    assert fast.counts == plain.counts
    assert len(plain.counts) > 1


def test_an_exponent_may_be_a_count_but_not_an_entry():
    counted = tally(lambda K: K[0, 0] ** (1 + (K[0, 1] > 0)), GENERAL, jobs=1)
    assert counted.engine == "compiled"
    assert counted.counts == tally(lambda K: K[0, 0] ** (1 + (K[0, 1] > 0)), GENERAL, engine="python").counts
    assert "an exponent" in tally(lambda K: K[0, 0] ** abs(K[0, 1]), GENERAL, jobs=1).engine_reason


def triangles(K):
    return sum(K[i, j] * K[j, k] * K[k, i] for i, j, k in permutations(range(K.n), 3))


FUNCTIONS = [
    lambda K: K.det(),
    lambda K: K.det() ** 2,
    lambda K: K.minor([0, 1]),
    lambda K: K.minor([0, 1, 2], [1, 2, 3]),
    lambda K: sum(K.minor(S, T) for S in combinations(range(4), 3) for T in combinations(range(4), 3)),
    lambda K: sum(abs(K.minor(S, T)) for S in combinations(range(4), 3) for T in combinations(range(4), 3)),
    lambda K: sum(K.minor(S) > 0 for S in combinations(range(4), 3)),
    lambda K: any(K[i, j] > 0 for i, j in combinations(range(4), 2)),
    lambda K: min(K[i, j] * K[j, i] for i, j in combinations(range(4), 2)),
    lambda K: (K + Kernel.identity(4)).det() / (1 + abs(K.det())),
    triangles,
]


@pytest.mark.parametrize("symmetry", ["relabelling", "switching", "transposition", "row-negation"])
def test_a_symmetry_is_proved_only_where_it_is_true(symmetry):
    space, standings = spaces.matrices(4, "signed", [-1, 1], [0]), []
    for function in FUNCTIONS:
        reduced = tally(function, space, invariant=symmetry, jobs=1)
        standings.append(reduced.coverage[0].symmetry_check.split()[0])
        assert reduced.counts == tally(function, space, jobs=1).counts
    assert standings.count("proved") >= 2
    assert standings.count("not") >= 2
