import math
import tracemalloc
import warnings
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from statistics import NormalDist
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.sparse import csr_array

from benchmarks import learning_curve, registries
from exactpma import InputError, Kernel, LimitError, dpp, equivalent, io, principal_minors
from exactpma.dpp.baskets import pack_baskets
from exactpma.dpp.moments import CountedMoments, GivenMoments
from exactpma.dpp.significance import fisher_tail, significant_shape, unsigned_triple
from exactpma.graphs.cycles import positive_cycle_basis
from exactpma.graphs.signed import SignedGraph
from exactpma.linalg.gf2 import Span
from exactpma.pma.cycle_sums import cycle_product, cycle_sum
from exactpma.runtime.budget import BudgetSpent

pytestmark = pytest.mark.filterwarnings("ignore:no basket is empty")


@cache
def planted():
    K = dpp.random_kernel(5, seed=2)
    return K, dpp.sample(K, 20_000, seed=0)


@given(st.integers(1, 8), st.sampled_from([0.3, 0.5, 1]), st.integers(0, 10**6))
def test_exact_moments_give_an_equivalent_kernel_by_the_fit_alone(n, density, seed):
    K = dpp.random_kernel(graph=nx.gnp_random_graph(n, density, seed), seed=seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("exactpma.pma.solve_pma", None)
        estimate = dpp.learn(principal_minors(K))
    assert dict(principal_minors(estimate.kernel)) == dict(principal_minors(K))
    assert (estimate.undetermined, estimate.admissible.holds) == ((), True)
    assert estimate.edges == SignedGraph.from_kernel(K).signs


@pytest.mark.parametrize(
    "file",
    [
        "one-attracting-pair.csv",
        "negative-triangles.csv",
        "tournament.csv",
        "twins-a.csv",
        "twins-b.csv",
        "bowtie.csv",
        "irrational.minors.txt",
        "cancelling-roots.minors.txt",
    ],
)
def test_exact_moments_with_ties_and_square_roots(cases, file):
    minors = (
        io.read_minors(cases / file) if "minors" in file else principal_minors(io.read_matrix(cases / file))
    )
    assert dict(principal_minors(dpp.learn(minors).kernel)) == dict(minors)


def test_exact_moments_of_a_cycle_too_long_to_estimate():
    K = dpp.random_kernel(graph=nx.cycle_graph(12), attracting=1, seed=0)
    assert equivalent(dpp.learn(principal_minors(K)).kernel, K).equivalent


def test_moments_of_no_signed_kernel_are_not_passed_off_as_fitted(cases):
    with pytest.raises(InputError, match="no signed kernel"):
        dpp.learn(io.read_minors(cases / "no-signed-solution.minors.txt"))


def test_the_cumulant_is_the_signed_cycle_sum():
    K = dpp.random_kernel(6, seed=0)
    moments = GivenMoments(principal_minors(K))
    for size in range(1, 7):
        assert moments.cumulant(tuple(range(size))) == (-1) ** (size - 1) * cycle_sum(K, range(size))


@given(st.lists(st.sets(st.integers(0, 4)), min_size=1, max_size=150), st.sets(st.integers(0, 4), min_size=1))
def test_packed_counts_agree_with_plain_counting(baskets, subset):
    packed = pack_baskets(baskets, 5)
    moments = CountedMoments(packed.columns, packed.count, packed.names)
    assert moments.moment(tuple(sorted(subset))) == sum(subset <= basket for basket in baskets) / len(baskets)
    assert moments.empty_count == baskets.count(set())


@pytest.mark.parametrize("count", [1, 130, 70_001])
def test_triple_counts_agree_with_plain_counting(count):
    chances = [0.05, 1, 0, 0.19, 0.5, 1, 1, 0.01]  # rare items and common ones are counted differently
    flags = np.random.default_rng(count).random((count, len(chances))) < chances
    packed, items = pack_baskets(flags), np.array([0, 1, 2, 3, 5, 6, 7])
    counts = CountedMoments(packed.columns, packed.count, packed.names).triple_counts(items)
    for triple in combinations(range(len(items)), 3):
        assert counts[triple] == flags[:, items[list(triple)]].all(axis=1).sum()


def tied_flags(n, count, seed):
    """Each item is independent, constant or rare, or a noisy copy, negation or parity of earlier ones."""
    generator = np.random.default_rng(seed)
    flags = generator.random((count, n)) < generator.choice([0, 0.02, 0.3, 0.5, 0.5, 0.5, 1], n)
    for k in range(2, n):
        a, b = flags[:, generator.choice(k, 2, replace=False)].T
        tied = [flags[:, k], a, ~a, a ^ b][generator.integers(4)]
        flags[:, k] = tied ^ (generator.random(count) < generator.choice([0, 0.2, 0.4]))
    packed = pack_baskets(flags)
    return flags, CountedMoments(packed.columns, packed.count, packed.names)


def plain_unsigned_triple(flags, level):
    """Every triple in turn, from the centred indicators themselves."""
    (count, n), centred, spread = flags.shape, flags - flags.mean(axis=0), flags.std(axis=0)
    z = -NormalDist().inv_cdf(level / (2 * (math.comb(n, 3) + math.comb(n, 2))))

    def moment(items, extra=0):
        terms = centred[:, items].prod(axis=1)
        deviation = max(math.sqrt((terms**2).mean()), spread[list(items)].prod()) + extra
        return terms.mean(), z * deviation / math.sqrt(count) + z * z / count

    for triple in combinations(range(n), 3):
        sides = [moment([j for j in triple if j != i]) for i in triple]
        extra = sum(spread[i] * abs(covariance) for i, (covariance, _) in zip(triple, sides, strict=True))
        cumulant, error = moment(triple, extra)
        ends = product(*((-covariance - doubt, -covariance + doubt) for covariance, doubt in sides))
        sizes = [2 * math.sqrt(max(math.prod(corner), 0)) for corner in ends]
        if not min(sizes) - error <= abs(cumulant) <= max(sizes) + error:
            return triple
    return None


@given(st.integers(3, 7), st.sampled_from([1, 40, 500, 5000]), st.integers(0, 10**6))
def test_the_screen_passes_over_no_unsigned_triple(n, count, seed):
    flags, moments = tied_flags(n, count, seed)
    assert unsigned_triple(moments, 0.05) == plain_unsigned_triple(flags, 0.05)


@given(st.sampled_from([2, 16, 17, 35]), st.sampled_from([1, 40, 500]), st.integers(0, 10**6))
def test_the_screen_passes_over_no_pair_that_fishers_test_accepts(n, count, seed):
    _, moments = tied_flags(n, count, seed)
    counts, tail = moments.pair_counts.tolist(), 0.05 / (n * (n - 1))
    assert set(significant_shape(moments, 0.05).graph.signs) == {
        (i, j)
        for i, j in combinations(range(n), 2)
        if fisher_tail(counts[i][j], counts[i][i], counts[j][j], count) <= tail
    }


@given(st.lists(st.integers(0, 300), min_size=4, max_size=4).filter(any))
def test_the_tail_is_fishers(cells):
    both, first, second, total = cells[0], cells[0] + cells[1], cells[0] + cells[2], sum(cells)
    side = range(both + 1) if both * total < first * second else range(both, min(first, second) + 1)
    ways = sum(math.comb(first, k) * math.comb(total - first, second - k) for k in side)
    assert fisher_tail(both, first, second, total) == pytest.approx(
        ways / math.comb(total, second), rel=1e-8, abs=0
    )


def test_rare_independent_items_gain_no_edge():
    flags = np.random.default_rng(0).random((20, 3000, 40)) < 0.003
    assert sum(bool(dpp.learn(table, level=0.05).edges) for table in flags) <= 1


@pytest.mark.parametrize("name", learning_curve.PLANTED)
def test_the_error_falls_as_the_root_of_the_count_and_the_graph_is_recovered(name):
    curve = learning_curve.measure(
        learning_curve.PLANTED[name], (1_000, 4_000, 16_000, 64_000, 256_000), runs=3
    )
    assert -0.65 < curve.slope() < -0.35
    assert curve.error[-1] < 2.5 / math.sqrt(256_000)
    assert curve.graph_recovered[-1] == 1


def test_every_sign_reported_as_determined_is_right():
    settled = guessed = 0
    for seed in range(6):
        K = dpp.random_kernel(graph=nx.gnp_random_graph(7, 0.7, seed), seed=seed)
        baskets = dpp.sample(K, 60_000, seed=seed)
        for count in (15_000, 60_000):
            estimate = dpp.learn(baskets[:count])
            if not estimate.edges.items() <= SignedGraph.from_kernel(K).signs.items():
                continue
            graph = SignedGraph(7, estimate.edges)
            positive = [c for c in nx.simple_cycles(graph.to_networkx()) if graph.cycle_sign(c) > 0]
            determined = list(filter(estimate.is_determined, positive))
            assert all(cycle_product(K, c) * cycle_product(estimate.kernel, c) > 0 for c in determined)
            assert not any(map(estimate.is_determined, estimate.undetermined))
            assert len(estimate.undetermined) <= len(positive_cycle_basis(graph)) - len(
                Span(map(graph.vector, determined))
            )
            assert bool(estimate.undetermined) == (determined != positive)
            settled, guessed = settled + len(determined), guessed + len(estimate.undetermined)
    assert settled > 20
    assert guessed > 5


def test_cycles_that_cancel_are_reported_as_undetermined(cases):
    twins = io.read_matrix(cases / "twins-a.csv")
    K = Kernel([[Fraction(1, 2) if i == j else twins[i, j] / 8 for j in range(5)] for i in range(5)])
    estimate = dpp.learn(dpp.sample(K, 200_000, seed=0))
    assert estimate.edges == SignedGraph.from_kernel(K).signs
    assert estimate.undetermined  # only the full determinant tells the twins apart


def test_only_the_needed_moments_are_counted():
    tree = dpp.random_kernel(graph=nx.path_graph(8), seed=0)
    assert dpp.learn(dpp.sample(tree, 20_000, seed=0)).higher_moments == 0
    triangle = dpp.random_kernel(8, graph=[(0, 1), (1, 2), (0, 2)], attracting=0, seed=0)
    assert dpp.learn(dpp.sample(triangle, 20_000, seed=0)).higher_moments == 1


def test_every_form_of_baskets_gives_the_same_estimate(tmp_path):
    K, drawn = planted()
    lists = [list(basket) for basket in drawn]
    io.write_baskets(drawn, K.names, tmp_path / "baskets.txt")
    expected = dpp.learn(drawn).kernel
    words = [["abcde"[i] for i in basket] for basket in lists]
    frame = pd.DataFrame(drawn.to_numpy().astype(int), columns=list("abcde"))
    for form in (
        lists,
        map(np.array, lists),
        SimpleNamespace(list_of_samples=lists),
        drawn.to_numpy(),
        io.read_baskets(tmp_path / "baskets.txt"),
        words,
        frame,
    ):
        kernel = dpp.learn(form).kernel
        assert kernel == expected
        assert kernel.names == (tuple("abcde") if form is words or form is frame else K.names)
    assert dpp.learn(words, items=["e", "d", "c", "b", "a", "z"]).kernel[4, 4] == expected[0, 0]
    assert dpp.learn(lists, items=7).kernel.submatrix(range(5)) == expected


def test_a_stream_is_not_kept():
    dpp.learn([[0], []])
    tracemalloc.start()
    dpp.learn([0, 1, 2] if k % 2 else [] for k in range(150_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6  # the lists alone would take 11 MB


@pytest.mark.filterwarnings("ignore:no signed kernel fits")
def test_dropped_empty_baskets_are_noticed_and_can_be_put_back():
    _, drawn = planted()
    kept = [basket for basket in drawn if basket]
    with pytest.warns(UserWarning, match="no basket is empty"):
        biased = dpp.learn(kept)
    with warnings.catch_warnings(action="error"):
        assert dpp.learn(kept, dropped_empty=len(drawn) - len(kept)).kernel == dpp.learn(drawn).kernel
    assert biased.kernel != dpp.learn(drawn).kernel


@pytest.mark.parametrize(
    ("repeats", "context"), [(20, "would leave about 10 empty"), (1, "might leave none either")]
)
def test_the_warning_says_how_many_empty_baskets_to_expect(repeats, context):
    # Two independent items, each in half of the baskets, leave a quarter of them empty.
    with pytest.warns(UserWarning, match=context):
        dpp.learn([[0], [1]] * repeats)


def test_an_inadmissible_estimate_is_reported_and_repaired_on_request():
    baskets = list(combinations(range(4), 2)) * 200  # no DPP is uniform on the pairs of four items
    raw, mended = dpp.learn(baskets), dpp.learn(baskets, admissible=True)
    assert dpp.point_masses(raw.kernel)[raw.admissible.witness.subset] < 0
    assert raw.admissible.holds is False
    assert min(dpp.point_masses(mended.kernel).values()) > 0
    changes = abs(raw.kernel.to_numpy() - mended.kernel.to_numpy())
    assert (mended.repair.largest_change, mended.repair.squared_distance) == (
        changes.max(),
        (changes**2).sum(),
    )


def test_a_symmetric_fit_keeps_the_repelling_pairs():
    _, drawn = planted()
    signed, symmetric = dpp.learn(drawn), dpp.learn(drawn, symmetric=True)
    assert symmetric.kernel.is_symmetric
    assert symmetric.edges == {pair: 1 for pair, sign in signed.edges.items() if sign > 0} != signed.edges


@given(
    st.lists(
        st.sampled_from([0, 1, -1, 2, "1/2", "1/3", "-1/4", "1e400", "sqrt(1/5)"]), min_size=9, max_size=9
    )
)
def test_repair_always_ends_admissible_and_keeps_the_pattern(entries):
    K = Kernel([entries[:3], entries[3:6], entries[6:]])
    moved = dpp.repair(K)
    assert min(dpp.point_masses(moved.kernel).values()) >= 0
    assert (moved.kernel == K) == (min(dpp.point_masses(K).values()) >= 0) == (moved.largest_change == 0)
    for i, j in [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)]:
        for sign in (0, 1, -1):
            assert K[i, j] != sign * K[j, i] or moved.kernel[i, j] == sign * moved.kernel[j, i]


def test_repair_moves_little(cases):
    moved = dpp.repair(io.read_matrix(cases / "perturbed-diagonal.csv"))
    assert Fraction(3, 20) <= moved.largest_change < Fraction(151, 1000)  # the entry must fall to 1/20


@pytest.mark.parametrize(
    ("baskets", "options", "message"),
    [
        ([], {}, "nothing to learn"),
        ([[], []], {}, "nothing to learn"),
        ("baskets.txt", {}, "read_baskets"),
        (["ab", "c"], {}, "basket 1"),
        ([[0], ["a"]], {}, "only indices"),
        ([[0.5]], {}, "only indices"),
        ([[-1]], {}, "from 0"),
        (np.array([[0, 1, 1]]), {}, "dtype bool"),
        ([[3]], {"items": 3}, "not among"),
        ([["c"]], {"items": ["a", "b"]}, "'c'"),
        ([[0]], {"level": 1}, "level"),
        ([[0]], {"dropped_empty": -1}, "dropped_empty"),
    ],
)
def test_bad_input(baskets, options, message):
    with pytest.raises(InputError, match=message):
        dpp.learn(baskets, **options)


def test_limits():
    with pytest.raises(LimitError):
        dpp.learn([[10**30]])
    with pytest.raises(BudgetSpent):
        dpp.learn(planted()[1], timeout=0)


def test_the_held_out_score_is_the_law_given_a_basket_that_is_not_empty():
    K, drawn = planted()
    kept = [basket for basket in drawn[:50] if basket]
    masses = dpp.point_masses(K)
    flags = np.array([[i in basket for i in range(5)] for basket in kept])
    expected = [math.log(masses[basket] / (1 - masses[()])) for basket in kept]
    assert registries.scores(K.to_numpy(float), flags) == pytest.approx(expected)


@pytest.mark.parametrize(("file", "n", "count"), [("gifts", 16, 3968), ("safety", 36, 8892)])
def test_the_registries(public_data, file, n, count):
    with pytest.warns(UserWarning, match="no basket is empty"):
        estimate = dpp.learn(io.read_baskets(public_data / f"registries-{file}.csv"), admissible=True)
    assert (estimate.kernel.n, estimate.basket_count) == (n, count)
    assert estimate.edges
    assert dpp.sample(estimate.kernel, 3, seed=0).admissible.holds


@pytest.mark.parametrize("dtype", [bool, int])
def test_a_sparse_table_has_a_row_for_each_basket(dtype):
    _, drawn = planted()
    assert dpp.learn(csr_array(drawn.to_numpy(), dtype=dtype)).kernel == dpp.learn(drawn).kernel


def test_moments_with_symbols_are_refused():
    with pytest.raises(InputError, match="the minor on the indices"):
        dpp.learn(principal_minors([["t", 1], [1, 0]]))
