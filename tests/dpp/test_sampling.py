import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, LimitError, dpp, read_matrix
from exactpma.dpp.float_filter import UNDECIDED, SamplerFilter
from exactpma.dpp.sampling import DecisionTree, Sampler
from exactpma.runtime.budget import BudgetSpent
from tests.pma.planted import just_past_the_norm_test

BITS = 256


def projection(n, rank, seed):
    vectors = Kernel(
        np.random.default_rng(seed).integers(-9, 10, (n, n)) + 20 * np.eye(n, dtype=int)
    ).to_flint()
    vectors = type(vectors)(vectors.tolist()[:rank])
    return Kernel(vectors.transpose() * (vectors * vectors.transpose()).inv() * vectors)


def rescaled(K, factor):
    """The same DPP with huge and tiny entries."""
    return Kernel([[K[i, j] * Fraction(factor) ** (i - j) for j in range(K.n)] for i in range(K.n)])


SKEW = [[0, 1, 0, 2], [-1, 0, 0, 0], [0, 0, 0, 1], [-2, 0, -1, 0]]
SMALL = {
    "dense": dpp.random_kernel(5, seed=1, strength=1),
    "blocks": dpp.block_kernel([2, 2], "1/2", "1/4", "1/8"),
    "both or neither": Kernel([["1/2", "1/2"], ["-1/2", "1/2"]]),
    "sure and impossible": Kernel([[1, 0, 0], [0, "1/3", 0], [0, 0, 0]]),
    "even sizes": dpp.from_ensemble(SKEW),
    "projection": projection(5, 2, seed=0),
}


def decide(sampler, uniforms):
    """The states that these numbers, given to BITS bits and then followed by zeros, lead to."""
    words = [[u >> shift & (1 << 64) - 1 for shift in range(BITS - 64, -1, -64)] for u in uniforms]
    first = np.array([w[0] for w in words], np.uint64)
    more = lambda place: itertools.chain(words[place][1:], itertools.repeat(0))  # noqa: E731
    return sampler.decide(first, more, lambda: None).tolist()


def walk(sampler, n, uniforms=(), mass=Fraction(1)):
    """The sampler's law, found from outside: bisect for the number at which each decision changes."""
    k = len(uniforms)
    if k == n:
        return {tuple(i for i, state in enumerate(decide(sampler, uniforms)) if state): mass}
    low, high = 0, 1 << BITS
    while low < high:
        middle = (low + high) // 2
        taken = decide(sampler, [*uniforms, middle] + [1 << BITS - 2] * (n - k - 1))[k]
        low, high = (middle + 1, high) if taken else (low, middle)
    chance = Fraction(low, 1 << BITS).limit_denominator(1 << BITS // 2 - 2)
    law = walk(sampler, n, (*uniforms, low // 2), mass * chance) if chance else {}
    if chance < 1:
        law |= walk(sampler, n, (*uniforms, (low + (1 << BITS)) // 2), mass * (1 - chance))
    return law


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("name", SMALL)
def test_the_decision_tree_has_exactly_the_point_masses(name, filtered):
    K = SMALL[name]
    law = walk(Sampler(K, trusted=True, filtered=filtered), K.n)
    masses = dpp.point_masses(K)
    assert law == {subset: mass for subset, mass in masses.items() if mass}
    assert (0 in masses.values()) == (name not in ("dense", "blocks"))


HARD = [
    *SMALL.values(),
    dpp.random_kernel(12, strength=1, seed=0),
    projection(12, 6, seed=1),
    dpp.from_ensemble([[Fraction(10**9, i + j + 1) for j in range(8)] for i in range(8)]),
    *(rescaled(SMALL["dense"], factor) for factor in (10, 10**9, 10**70, 10**400)),
    Kernel([["1e-320", "1e-171"], ["-1e-171", 1 - Fraction(1, 10**20)]]),
    Kernel([["sqrt(1/3)", "sqrt(1/20)"], ["-sqrt(1/20)", "1/2"]]),
]


@given(st.data(), st.booleans())
@pytest.mark.parametrize("K", HARD, ids=range(len(HARD)))
def test_the_filter_agrees_with_exact_arithmetic_next_to_each_threshold(K, data, trusted):
    tree, node, uniforms = DecisionTree(K), b"", []
    for _ in range(K.n):
        chance = tree.chance(node)
        near = Fraction(float(chance)) if not isinstance(chance, Fraction) else chance
        offset = data.draw(st.sampled_from([-1, 1])) << BITS - data.draw(st.integers(1, 70))
        uniforms.append(min(max(math.floor(near * (1 << BITS)) + offset, 0), (1 << BITS) - 1))
        node += b"\1" if Fraction(uniforms[-1], 1 << BITS) < chance else b"\0"
    for filtered in (False, True):
        assert decide(Sampler(K, trusted=trusted, filtered=filtered), uniforms) == list(node)


@pytest.mark.parametrize(
    "K", [dpp.random_kernel(120, strength=1, seed=0), projection(60, 30, 0)], ids=["signed", "projection"]
)
def test_floats_alone_decide_large_kernels(K):
    words, states = np.random.PCG64(0).random_raw(20 * K.n), np.full(20 * K.n, UNDECIDED, np.int8)
    assert SamplerFilter(K.to_numpy(float), trusted=True).advance(words, states, 0, len(words)) == len(words)
    tree = DecisionTree(K.submatrix(range(25)))
    assert tree.walk(words[:25].tolist(), lambda place: iter(())) == states[:25].tobytes()


def test_the_seed_fixes_the_baskets_whatever_the_method():
    K = dpp.random_kernel(7, seed=0)
    many = dpp.sample(K, 30_000, seed=5, jobs=2)
    assert np.array_equal(many.to_numpy(), dpp.sample(K, 30_000, seed=5, jobs=1).to_numpy())
    assert list(many[:50]) != list(dpp.sample(K, 50, seed=6))
    words = np.random.PCG64(5).random_raw(50 * K.n)
    exact = Sampler(K, trusted=True, filtered=False).decide(words, lambda place: iter(()), lambda: None)
    assert np.array_equal(exact.reshape(50, K.n), many[:50].to_numpy())
    assert list(dpp.sample(K, 50, seed=5)) == list(many[:50]) == [many[k] for k in range(50)]


def test_frequencies_match_the_point_masses():
    K, count = SMALL["dense"], 100_000
    seen = Counter(dpp.sample(K, count, seed=0))
    chi_squared = sum((seen[J] - count * p) ** 2 / (count * p) for J, p in dpp.point_masses(K).items())
    assert 10 < chi_squared < 65  # 31 degrees of freedom


def test_an_inadmissible_kernel_is_refused_with_its_witness(cases):
    with pytest.raises(dpp.InadmissibleKernel, match=r"P\[Y = \{1,2\}\] = -3/80") as refusal:
        dpp.sample(read_matrix(cases / "perturbed-diagonal.csv"), seed=0)
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.present, error.absent, error.probability) == ((0, 1), (), Fraction(-3, 80))
    K = dpp.block_kernel([1] * 50, "1/2", 0, "1/90")
    with pytest.raises(dpp.InadmissibleKernel) as refusal:
        dpp.sample(K, seed=0)
    assert dpp.probability(K, refusal.value.present, refusal.value.absent) == refusal.value.probability < 0


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("excess", [Fraction(1, 10), Fraction(1, 10**30)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_chance_outside_the_unit_interval_stops_the_run(sign, excess, filtered):
    entry = Fraction(1, 2) + excess
    K = Kernel([["1/2", entry, 0], [sign * entry, "1/2", 0], [0, 0, "1/2"]])
    words = np.random.PCG64(0).random_raw(30)
    with pytest.raises(dpp.InadmissibleKernel, match="none of") as stop:
        Sampler(K, trusted=False, filtered=filtered).decide(words, lambda place: iter(()), lambda: None)
    assert dpp.probability(K, stop.value.present, stop.value.absent) == stop.value.probability < 0


def test_undecided_admissibility_must_be_assumed():
    K = just_past_the_norm_test(70)
    with pytest.raises(TimeoutError, match="give assume_admissible=True"):
        dpp.sample(K, 5)
    drawn = dpp.sample(K, 5, seed=0, assume_admissible=True)
    assert drawn.admissible.holds is None
    assert "undecided" in repr(drawn)


def test_a_similarity_changes_neither_the_verdict_nor_the_baskets():
    drawn = dpp.sample(rescaled(dpp.random_kernel(70, seed=0), "11/10"), 5, seed=0)
    assert drawn.admissible
    assert list(drawn) == list(dpp.sample(dpp.random_kernel(70, seed=0), 5, seed=0))


def test_edges_and_budgets():
    assert list(dpp.sample([], 2, seed=0)) == [(), ()]
    assert list(dpp.sample([[1]], 0, seed=0)) == []
    with pytest.raises(InputError, match="count"):
        dpp.sample([[1]], -1, seed=0)
    with pytest.raises(LimitError, match="memory"):
        dpp.sample([[1]], 10**15, seed=0)
    with pytest.raises(BudgetSpent):
        dpp.sample(SMALL["dense"], 10**7, timeout=0.05, seed=0)


@pytest.mark.parametrize("index", [[0, 1], np.array([True, False, True])])
def test_several_baskets_are_not_read_as_one(index):
    with pytest.raises(TypeError):
        dpp.sample([[1, 0], [0, 1]], 3)[index]
