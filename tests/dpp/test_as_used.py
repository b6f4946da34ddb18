"""Fixed sizes, features, rounded kernels and diagonal similarities."""

import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, certificates, dpp
from exactpma.checker import recheck
from exactpma.dpp import sampling
from exactpma.dpp.features import FeatureSampler
from exactpma.numbers.conversion import to_number
from exactpma.pma import check_admissible

RNG = st.randoms(use_true_random=True)
VECTORS = [[1, 0, 2], [0, 1, "1/2"], [1, 1, 0], [2, 0, 4], [0, 0, 0], [1, -1, 1]]


def gram(V):
    V = [list(map(Fraction, row)) for row in V]
    return Kernel([[sum(a * b for a, b in zip(u, v, strict=True)) for v in V] for u in V])


def assert_follows(baskets, masses):
    seen, total = Counter(baskets), sum(masses.values())
    assert all(masses.get(basket) for basket in seen)
    for basket, mass in masses.items():
        expected = len(baskets) * mass / total
        assert abs(seen[basket] - expected) <= 4.5 * math.sqrt(expected) + 1


def of_size(masses, size):
    return {basket: mass for basket, mass in masses.items() if size in (None, len(basket))}


@given(st.integers(1, 5), st.booleans(), RNG)
def test_probabilities_are_sums_of_point_masses(n, features, rng):
    rows = [
        [rng.choice([0, 0, 1, -1, Fraction(1, 2), 10**20]) for _ in range(3 if features else n)]
        for _ in range(n)
    ]
    model = dpp.Features(rows) if features else Kernel(rows)
    masses = dpp.point_masses(dpp.from_ensemble(gram(rows)) if features else model)
    assert not features or model.kernel == dpp.from_ensemble(gram(rows))
    for size in (None, *range(n + 2)):
        states = [rng.randrange(4) for _ in range(n)]
        present, absent = ({i for i in range(n) if states[i] == state} for state in (0, 1))
        sized = of_size(masses, size)
        if total := sum(sized.values()):
            wanted = sum(mass for Y, mass in sized.items() if present <= set(Y) and absent.isdisjoint(Y))
            assert dpp.probability(model, present, absent, size=size) == wanted / total
        else:
            with pytest.raises(InputError, match="no basket has exactly"):
                dpp.probability(model, present, absent, size=size)


@pytest.mark.parametrize("size", [0, 1, 3, 5])
def test_baskets_of_a_fixed_size(size):
    kernel = dpp.random_kernel(5, seed=1)
    drawn = dpp.sample(kernel, 2000, size=size, seed=0)
    assert_follows(list(drawn), of_size(dpp.point_masses(kernel), size))
    assert list(dpp.sample(kernel, 3, size=size, jobs=1, seed=0)) == list(drawn[:3])


def test_a_kernel_made_from_a_short_ensemble():
    L = gram([[10**9, 1, 2], [3, 10**8, 5], [7, 1, 10**7], [10**8, 10**8, 1]])
    kernel, pairs = dpp.from_ensemble(L), {pair: L.minor(pair) for pair in combinations(range(4), 2)}
    assert dpp.probability(kernel, [0], [1], size=2) == (pairs[0, 2] + pairs[0, 3]) / sum(pairs.values())
    assert_follows(list(dpp.sample(kernel, 500, size=2, seed=0)), pairs)


def test_a_size_that_no_scaling_makes_likely():
    tiny = Fraction(1, 10**9)
    kernel = dpp.from_ensemble([[tiny, 1, 2], [-1, 2 * tiny, 3], [-2, -3, 3 * tiny]])
    assert sampling.factor_for_size(dpp.size_law(kernel), 1) is None
    assert_follows(list(dpp.sample(kernel, 600, size=1, seed=0)), {(0,): 1, (1,): 2, (2,): 3})
    with pytest.raises(InputError, match="no basket has exactly 1 item"):
        dpp.sample([["1/2", "1/2"], ["-1/2", "1/2"]], size=1, seed=0)


@pytest.mark.parametrize("size", [None, 1, 2, 3])
@pytest.mark.parametrize("idle", [0, 200])
def test_baskets_from_features(size, idle):
    """Items without features are never drawn. Enough of them make the sampler work without forming K."""
    drawn = dpp.sample(dpp.Features([*VECTORS, *[[0] * len(VECTORS[0])] * idle]), 2000, size=size, seed=0)
    assert_follows(list(drawn), of_size(dpp.point_masses(dpp.from_ensemble(gram(VECTORS))), size))


@given(st.integers(2, 4), RNG)
def test_the_weights_of_the_feature_sampler_are_exact(size, rng):
    rows = [[rng.randint(-3, 3) for _ in range(4)] for _ in range(7)]
    L, basket = gram(rows), tuple(sorted(rng.sample(range(7), rng.randrange(size))))
    minors = {Y: L.minor(Y) for Y in combinations(range(7), size) if set(basket) <= set(Y)}
    if any(minors.values()):
        form = np.array(FeatureSampler(dpp.Features(rows))._form(basket, size - len(basket))[0].tolist())
        weights = [int(np.array(v, object) @ form @ np.array(v, object)) for v in rows]
        wanted = [sum(x for Y, x in minors.items() if i in Y and i not in basket) for i in range(7)]
        assert sum(weights) > 0
        assert [Fraction(w, sum(weights)) for w in weights] == [x / sum(wanted) for x in wanted]


@pytest.mark.parametrize(
    ("vectors", "message"),
    [([], "not a table"), ([1, 2], "not a table"), ([[1], [1, 2]], "row 2"), ([["x"]], "row 1")],
)
def test_bad_features(vectors, message):
    with pytest.raises(InputError, match=message):
        dpp.Features(vectors)


def test_the_commands(cli, cases):
    features, ensemble = cases / "features.csv", cases / "fixed-size.ensemble.csv"
    empty = cli("dpp", "probability", features, "--features", "--exactly", "{}", "--json")
    assert empty.json["probability"] == "5000/21741"
    for pair, chance in [("fig,oat", "1/7"), ("rye,yam", "1/7"), ("fig,rye", "4/21"), ("fig,yam", "4/21")]:
        found = cli("dpp", "probability", ensemble, "--ensemble", "--size", 2, "--exactly", pair, "--json")
        assert found.json["probability"] == chance
    for arguments in ([features, "--features"], [ensemble, "--ensemble"]):
        drawn = cli("dpp", "sample", *arguments, "--size", 2, "--count", 20, "--json")
        assert set(map(len, drawn.json["samples"])) == {2}
    assert "add --ensemble" in cli("dpp", "sample", ensemble, "--size", 2).err
    assert "no basket has exactly 3" in cli("dpp", "sample", features, "--features", "--size", 3).err


def projection(n, rank):
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(n, rank)))[0]
    return basis @ basis.T


@pytest.mark.parametrize(
    ("matrix", "form", "flags", "option"),
    [
        (np.eye(6) - 1 / 6, "%.6f", [], "--max-denominator"),
        (projection(8, 3), "%.6f", [], "--shrink"),
        (projection(40, 5), "%.18e", [], "--shrink"),
        (projection(30, 4).astype(np.float32), "%.8g", [], "--shrink"),
        (50 * projection(10, 2), "%.4f", ["--ensemble"], "--shrink"),
    ],
)
def test_a_rounded_kernel_is_told_the_option_that_mends_it(cli, tmp_path, matrix, form, flags, option):
    np.savetxt(tmp_path / "k.txt", (matrix + matrix.T) / 2, form)
    refused = cli("dpp", "sample", tmp_path / "k.txt", *flags)
    assert refused.status == 2
    value = refused.err.split(option)[1].split()[0]
    mended = cli("dpp", "sample", tmp_path / "k.txt", *flags, option, value, "--json")
    assert (mended.status, mended.json["admissible"]) == (0, True)
    if not flags:
        assert f"{option} {value}" in cli("check", tmp_path / "k.txt", "--only", "admissible").out
        assert cli("check", tmp_path / "k.txt", option, value, "--json").json["admissible"]["holds"]


def test_a_real_fault_is_not_called_rounding():
    with pytest.raises(dpp.InadmissibleKernel, match=r"dpp\.repair"):
        dpp.sample([["0.512345", "0.712345"], ["0.712345", "0.512345"]], seed=0)


def conjugated(rows, scales):
    return Kernel(
        [[Fraction(x) * scales[i] / scales[j] for j, x in enumerate(row)] for i, row in enumerate(rows)]
    )


def flat(n, diagonal, other):
    return [[diagonal if i == j else other for j in range(n)] for i in range(n)]


@pytest.mark.parametrize(
    "rows",
    [
        flat(40, "1/2", "1/100"),
        flat(40, "1/40", "1/40"),
        [
            [Fraction(1, 2) if i == j else Fraction((i * i + 7 * j) % 11 - 5, 200) for j in range(40)]
            for i in range(40)
        ],
        [
            [Fraction(i == j, 2) + Fraction(49 * (j == (i + 1) % 40), 100) for j in range(40)]
            for i in range(40)
        ],
    ],
    ids=["flat", "projection", "not signed", "ring"],
)
def test_admissibility_sees_through_a_similarity(rows):
    kernel = conjugated(rows, range(1, 41))
    assert check_admissible(kernel)
    proof = certificates.admissible(kernel)
    assert recheck(json.dumps(proof))
    assert recheck(json.dumps(proof | {"scales": ["0"] * 40})).valid is False


@pytest.mark.parametrize(("entry", "holds"), [("i/60", True), ("i/30", False)])
def test_a_hermitian_kernel_under_a_complex_similarity(entry, holds):
    z, d = to_number(entry), [to_number(f"{k}+i") for k in range(30)]
    rows = [[Fraction(1, 2) if i == j else z if i < j else -z for j in range(30)] for i in range(30)]
    assert (
        check_admissible([[d[i] * x / d[j] for j, x in enumerate(row)] for i, row in enumerate(rows)]).holds
        is holds
    )


def test_a_similarity_of_square_roots_on_and_past_the_boundary():
    weights = [Fraction(k, 820) for k in range(1, 41)]
    assert check_admissible([weights] * 40)
    witness = check_admissible([[x * Fraction(10**9 + 1, 10**9) for x in weights]] * 40).witness
    assert witness.probability < 0


@given(st.integers(7, 9), RNG)
def test_the_verdict_under_a_similarity_is_that_of_the_point_masses(n, rng):
    size, mirror = rng.choice([9, 11, 13, 16]), rng.random() < 0.5
    rows = [
        [Fraction(1, 2) if i == j else Fraction(rng.randint(-2, 2), size) for j in range(n)] for i in range(n)
    ]
    rows = [[rows[min(i, j)][max(i, j)] for j in range(n)] for i in range(n)] if mirror else rows
    kernel = conjugated(rows, [rng.randint(1, 50) * rng.choice([1, -1]) for _ in rows])
    assert check_admissible(kernel).holds is (min(dpp.point_masses(rows).values()) >= 0)


def test_learning_warns_when_no_signed_kernel_fits():
    cycle = [["1/2", "2/5", 0], [0, "1/2", "2/5"], ["2/5", 0, "1/2"]]
    with pytest.warns(UserWarning, match=r"no signed kernel fits the triples: the items \{1,2,3\}"):
        assert not dpp.learn(dpp.sample(cycle, 200_000, seed=0)).edges


@pytest.mark.filterwarnings("ignore:no basket is empty")
@pytest.mark.filterwarnings("error:no signed kernel")
@pytest.mark.parametrize("count", [5, 100, 20_000])
def test_learning_raises_no_false_alarm(count):
    for seed in range(6):
        diagonal = random.Random(seed).choice([("0.35", "0.65"), ("0.01", "0.05")])
        kernel = dpp.random_kernel(6, seed=seed, diagonal=diagonal)
        assert dpp.learn(dpp.sample(kernel, count, seed=seed), items=6).kernel.n == 6
