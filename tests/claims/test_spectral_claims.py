"""Eigenvalues and sums of roots in claims: each engine and the checker against plain exact evaluation."""

import json
import math
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpma import (
    certificates,
    claim,
    majorises,
    maximise,
    minimise,
    search,
    spaces,
    sqrt,
    tally,
    verify,
)
from exactpma.checker import recheck
from exactpma.engines.compiled.floats import eigenvalue_balls
from exactpma.engines.compiled.integers import OUTER
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.spectral import program_for
from exactpma.engines.invariance import is_unchanged
from exactpma.engines.search.charts import REALS
from exactpma.engines.search.landscape import Landscape
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.graphs import adjacency, laplacian
from exactpma.prover import decide

HAIR = F(1, 10**18)  # below what a float can tell from 1
NAMES = [f"K{i}{j}" for i in range(4) for j in range(i + 1)]
K = [[nodes.var(f"K{max(i, j)}{min(i, j)}") for j in range(4)] for i in range(4)]
SPECTRUM = [nodes.eigenvalue(K, index) for index in range(4)]
BLOCK = [nodes.eigenvalue([row[:3] for row in K[:3]], index) for index in range(3)]

atoms = st.sampled_from([*SPECTRUM, *BLOCK, K[0][0], K[1][0], *map(nodes.const, (0, 1, 2, 1 + HAIR))])
numbers = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.builds(
            nodes.make,
            st.sampled_from(["add", "sub", "mul", "div", "min", "max", "mod"]),
            st.tuples(inner, inner),
        ),
        st.builds(nodes.make, st.sampled_from(["abs", "neg", "floor"]), st.tuples(inner)),
        st.builds(nodes.make, st.sampled_from(["root", "pow"]), st.tuples(inner), st.integers(2, 3)),
        st.builds(nodes.select, st.builds(nodes.less, atoms, atoms), inner, inner),
    ),
    max_leaves=2,
)
comparisons = st.builds(nodes.make, st.sampled_from(["lt", "le", "eq"]), st.tuples(numbers, numbers))
palettes = st.sampled_from(
    [[0, 1], [0, 0, 1, -1], [0, 0, 1, 1 + HAIR], [0, 1, HAIR], [0, 0, F(1, 3), 10**15]]
)


def cases(palette, count, seed):
    values = list(map(F, palette))
    codes = dict(zip(NAMES, np.random.default_rng(seed).integers(len(values), size=(10, count)), strict=True))
    return values, codes, [{name: values[codes[name][k]] for name in NAMES} for k in range(count)]


@settings(max_examples=40)
@given(st.lists(comparisons, min_size=1, max_size=2), palettes, st.integers(0, 99), st.booleans())
def test_the_compiled_path_equals_the_plain_one(tests, palette, seed, compiled):
    values, codes, points = cases(palette, 12, seed)
    program = program_for(tests, [], dict.fromkeys(NAMES, Unknown(values, OUTER)))
    expected = [evaluate(tests, point) for point in points]
    assert program.run(codes, 12, compiled)[0].T.tolist() == expected
    repeated = {name: np.tile(column, 250) for name, column in codes.items()}  # so that ties share answers
    assert program.run(repeated, 3_000, compiled)[0].T.tolist() == expected * 250


@settings(max_examples=40)
@given(comparisons, st.sampled_from([[0, 1], [0, 0, 1, -1], [0, 0, 1, 1 + HAIR]]), st.integers(0, 99))
def test_the_checker_accepts_the_true_side_alone(test, palette, seed):
    (point,) = cases(palette, 1, seed)[2]
    for side in (test, nodes.negation(test)):
        document = certificates.refutation("claim", "", nodes.Formula(nodes.TRUE, side), point)
        assert recheck(json.dumps(document)).valid == (not evaluate([side], point)[0])


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("palette", [[0, 1], [0, 1, 1 + HAIR, HAIR], [0, F(1, 3), -(10**40), F(1, 10**40)]])
def test_the_float_bound_holds_and_is_narrow(palette, compiled):
    values, codes, points = cases(palette, 64, 0)
    rounded = np.array(values, float)
    middles, radii = eigenvalue_balls([[rounded[codes[entry.value]] for entry in row] for row in K], compiled)
    for point, floats, radius in zip(points, middles.T, radii, strict=True):
        exact = evaluate(SPECTRUM, point)
        assert all(
            F(x) - F(radius) <= value <= F(x) + F(radius) for x, value in zip(floats, exact, strict=True)
        )
        assert radius <= 1e-6 * abs(floats).max()


def test_the_searchs_floats_are_close():
    *_, points = cases([0, 1, -2, F(1, 2)], 20, 0)
    positions = np.array([[float(point[name]) for name in NAMES] for point in points])
    aim = nodes.add(
        nodes.sub(SPECTRUM[3], nodes.mul(nodes.det(K), SPECTRUM[1])), nodes.mul(BLOCK[0], BLOCK[2])
    )
    heights = Landscape(dict.fromkeys(map(nodes.var, NAMES), REALS), [], aim).scores(positions)[:, 1]
    assert heights == pytest.approx([float(evaluate([aim], point)[0]) for point in points], abs=1e-9)


def test_only_similar_matrices_are_taken_to_share_eigenvalues():
    relabelled = {K[i][j]: K[(i + 1) % 4][(j + 1) % 4] for i in range(4) for j in range(4)}
    assert is_unchanged(SPECTRUM, relabelled)
    assert is_unchanged(SPECTRUM, {K[i][0]: nodes.neg(K[i][0]) for i in (1, 2, 3)})
    assert not is_unchanged(SPECTRUM, {K[1][0]: nodes.neg(K[1][0])})
    assert not is_unchanged(SPECTRUM, {K[i][0]: nodes.neg(K[i][0]) for i in range(4)})
    assert not is_unchanged(BLOCK, relabelled)


SYMMETRIC = spaces.matrices(3, "symmetric", [-1, 0, 1], [0, 1])
STATISTICS = [
    (tally, SYMMETRIC, lambda K: K.eigenvalues()),
    (tally, SYMMETRIC, lambda K: (K.inertia(), K.charpoly(), sum(x > K[0, 0] for x in K.eigenvalues()))),
    (tally, SYMMETRIC, lambda K: (majorises((K @ K).eigenvalues(), K.eigenvalues() ** 2), K[0, 0] + sqrt(2))),
    (tally, spaces.matrices(shape=(2, 3), entries=[0, 1]), lambda A: A.singular_values()),
    (
        tally,
        spaces.matrices(2, "hermitian", [0, 1, "i", "1+i"], [0, 1]),
        lambda K: (K.eigenvalues(), K.inertia()),
    ),
    (tally, spaces.graphs(4), lambda G: laplacian(G).eigenvalues()[1] > 0),
    (maximise, SYMMETRIC, lambda K: K.eigenvalues()[2] - K.eigenvalues()[1] * K[0, 0]),
    (minimise, spaces.graphs(5).up_to("relabelling"), lambda G: adjacency(G).eigenvalues()[0]),
]


@pytest.mark.parametrize(("run", "space", "function"), STATISTICS)
def test_statistics_compile_and_agree_with_python(run, space, function):
    fast, plain = (run(function, over=space, jobs=1, engine=engine) for engine in ("auto", "python"))
    assert (fast.engine, plain.engine) == ("compiled", "python")
    assert fast.counts == plain.counts if run is tally else fast.value == plain.value


def test_a_matrix_that_may_not_be_symmetric_runs_in_python():
    @claim(over=spaces.matrices(2, entries=[-1, 0, 1]))
    def spectral_radius(K):
        return max(map(abs, K.eigenvalues())) <= K.singular_values()[0]

    result = verify(spectral_radius, jobs=1)
    assert (result.verdict, result.engine) == ("holds", "python")


def below_the_bound(G):
    return adjacency(G).eigenvalues()[-1] < sqrt(2 * G.number_of_edges() - len(G) + 1)


@pytest.mark.parametrize(
    ("run", "space", "function"),
    [
        (verify, spaces.graphs(4, connected=True), below_the_bound),  # false only at ties
        (verify, SYMMETRIC, lambda K: majorises([K[i, i] for i in range(3)], K.eigenvalues())),
        (verify, spaces.symbolic(3, "symmetric"), lambda K: K.eigenvalues()[1] <= max(K[0, 0], K[1, 1])),
        (search, spaces.matrices(7, "symmetric", [-1, 1]), lambda K: math.prod(K.eigenvalues()[-2:]) < 12),
    ],
)
def test_a_refutation_is_certified(run, space, function):
    """For such a formula, `certified` is set only once the checker has accepted the point."""
    result = run(claim(over=space, name="false")(function), jobs=1)
    assert (result.verdict, result.certified) == ("refuted", True)


@pytest.mark.parametrize(
    ("space", "function"),
    [
        (spaces.symbolic(3, "hermitian"), lambda A: (A @ A).trace() >= 0),
        (spaces.symbolic(2, "symmetric"), lambda K: math.prod(K.eigenvalues()) == K.det()),
        (spaces.symbolic(3, "positive-definite"), lambda K: min(K.eigenvalues()) > 0),
        (spaces.symbolic(2, "positive-definite"), lambda K: sqrt(K[0, 0]) + sqrt(K[1, 1]) > sqrt(K.trace())),
    ],
)
def test_a_proof_is_certified(space, function):
    result = verify(claim(over=space, name="true")(function), jobs=1)
    assert (result.verdict, result.certified) == ("proved", True)


def test_the_checker_refuses_what_is_no_eigenvalue():
    formula = nodes.Formula(nodes.TRUE, nodes.at_most(BLOCK[0], K[0][0]))
    text = json.dumps(certificates.proof("claim", "", formula, decide(formula, z3=False).proof))
    assert recheck(text).valid
    row = next(row for row in json.loads(text)["nodes"] if row[0] == "eig")
    for forged in ([*row[:-1], 1], [*row[:-1], 3], [row[0], row[1], row[1], *row[3:]], [*row, 0]):
        assert not recheck(text.replace(json.dumps(row), json.dumps(forged))).valid
