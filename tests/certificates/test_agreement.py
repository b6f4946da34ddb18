"""On random inputs the checker accepts the library's answer and rejects the opposite one."""

import random
from fractions import Fraction
from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from exactpma import Kernel, certificates, graphical, graphs, pma, principal_minors
from exactpma.certificates.graphical import about_graph
from exactpma.minors.table import ListedMinors
from exactpma.numbers.conversion import format_number, sqrt
from tests.certificates import samples
from tests.certificates.samples import accepted, verdict

RNG = st.randoms(use_true_random=True)
RATIONALS = [0, 0, 1, -1, 2, Fraction(-1, 3), 10**30]
ROOTS = [0, 0, 1, -1, sqrt(2), -sqrt(3), sqrt(6), sqrt(8), sqrt("2/3"), sqrt(12), sqrt(18)]
ENTRIES = st.sampled_from([RATIONALS, ROOTS, [0, 1, -1], [1, -1]])


def general(n, entries, rng):
    return Kernel([[rng.choice(entries) for _ in range(n)] for _ in range(n)])


def signed(n, entries, rng, signs=(1, -1)):
    rows = [[rng.choice([0, 1, 2]) for _ in range(n)] for _ in range(n)]
    for i, j in combinations(range(n), 2):
        rows[i][j] = rng.choice(entries)
        rows[j][i] = rows[i][j] * rng.choice(signs)
    return Kernel(rows)


def random_model(rng, n=4):
    kind = rng.choice(["singular", "precision", "table", "ising"])
    if kind == "singular":
        factors = [[rng.choice([0, 0, 1, -1, 2]) for _ in range(n)] for _ in range(n)]
        gram = [[sum(x * y for x, y in zip(a, b, strict=True)) for b in factors] for a in factors]
        return graphical.GaussianModel(gram)
    if kind == "table":
        return graphical.DiscreteModel([[rng.choice("ab") for _ in range(n)] for _ in range(8)])
    rows = signed(n, [0, 0, 1, -1, 2], rng, [1])
    if kind == "ising":
        return graphical.IsingModel.from_tanh([[x / 3 for x in row] for row in rows])
    return graphical.GaussianModel.from_precision(
        [[7 if i == j else x for j, x in enumerate(row)] for i, row in enumerate(rows)]
    )


@given(st.integers(1, 4), st.sampled_from([RATIONALS, [*ROOTS, 1 + sqrt(2)]]), RNG)
def test_minors_and_masses(n, entries, rng):
    kernel = general(n, entries, rng)
    subsets = list(principal_minors(kernel))
    assert accepted(samples.minors_certificate(kernel, subsets))
    assert accepted(certificates.point_masses(kernel, [(), *subsets]))
    if n > 1:
        assert accepted(samples.minors_certificate(kernel, subsets[1:]))


@given(st.integers(3, 6), ENTRIES, st.booleans(), RNG)
def test_a_list_has_a_solution_or_a_refutation_never_both(n, entries, symmetric, rng):
    kernel = signed(min(n, 4) if entries is ROOTS else n, entries, rng, [1] if symmetric else [1, -1])
    values, kind = dict(principal_minors(kernel)), "symmetric" if symmetric else "signed"
    assert accepted(samples.solved(ListedMinors(kernel.n, values), kind))
    if all(isinstance(value, Fraction) for value in values.values()):
        everything = pma.Contradiction(tuple(range(kernel.n)), tuple(values), ())
        for change in (0, rng.choice([-8, -4, 1, 4])):
            values[rng.choice(list(values))] += change
            minors = ListedMinors(kernel.n, values)
            answer = samples.solved(minors, kind)
            assert accepted(answer)
            refuted = accepted(certificates.no_solution(minors, everything, kind))
            assert refuted == (answer["kind"] == "no-solution")


@given(st.integers(1, 5), ENTRIES, RNG)
def test_equivalence(n, entries, rng):
    a = general(min(n, 4) if entries is ROOTS else n, entries, rng)
    scales = [rng.choice([x for x in entries if x]) for _ in a]
    b = [[a[j, i] * scales[i] / scales[j] for j in range(a.n)] for i in range(a.n)]
    assert accepted(certificates.equivalence(pma.equivalent(a, b)))
    b[0][-1], b[-1][0] = b[-1][0], b[0][-1]
    result = pma.equivalent(a, b)
    assert accepted(certificates.equivalence(result))
    same = certificates.equivalence(pma.equivalent(a, a))
    swept = same | {"b": Kernel(b).to_strings(), "blocks": [{"subset": same["items"]}]}
    assert accepted(swept) == result.equivalent


@given(st.integers(2, 5), st.sampled_from([RATIONALS, ROOTS, [1, -1], [1, 2, 3, -5]]), RNG)
def test_properties(n, entries, rng):
    rows = signed(min(n, 4) if entries is ROOTS else n, entries, rng)
    scale = rng.choice([3, 6, 20])
    kernel = Kernel(
        [[Fraction(1, 2) * (i == j) + x / scale for j, x in enumerate(r)] for i, r in enumerate(rows)]
    )
    for name in ("signed", "dense", "condition3", "admissible", "identifiable"):
        answer = samples.finding(kernel, name)
        assert accepted(answer)
        bare = {key: answer[key] for key in ("format", "version", "kind", "items", "kernel")}
        hints = {"subsets": []} if name == "identifiable" else {}
        assert accepted(bare | hints | {"holds": True}) == answer["holds"]


@pytest.mark.parametrize("size", ["1/40", "1/20"], ids=["dominant", "contraction"])
def test_admissible_past_the_sweep(size):
    rows = signed(15, [Fraction(size)], random.Random(0))
    kernel = Kernel([["1/2" if i == j else x for j, x in enumerate(row)] for i, row in enumerate(rows)])
    assert accepted(certificates.admissible(kernel))
    assert not accepted(certificates.admissible([[8 * x if x != 0.5 else x for x in row] for row in kernel]))


@given(RNG)
def test_independence(rng):
    model = random_model(rng)
    if rng.random() < 0.2:
        model = graphical.IsingModel.from_couplings(signed(4, [0, 0, "1/2", -1], rng, [1]))
    order = rng.sample(range(4), 4)
    split = rng.randint(1, 2)
    answer = samples.independence(model, order[:split], [order[split]], order[split + 1 : rng.randint(2, 4)])
    for status in ("independent", "dependent", "undefined"):
        assert accepted(answer | {"status": status}) == (status == answer["status"])
    assert accepted(certificates.structure(model, graphical.structure(model).cinet))


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(RNG, st.integers(0, 2), st.sampled_from(["0", "0.01", "1/9", "1/2"]), st.booleans())
def test_learned_graphs(rng, eta, threshold, sibling):
    model = random_model(rng)
    other = "covariance" if isinstance(model, graphical.GaussianModel) else "variation"
    answer = samples.learned(model, eta, threshold, other if sibling else "cmi")
    assert accepted(answer)
    if answer["separators"]:
        first, *rest = answer["separators"]
        assert not accepted(answer | {"separators": rest, "edges": [*answer["edges"], first["pair"]]})
    best = samples.tree(model)
    assert accepted(best)
    assert not accepted(best | {"unique": not best["unique"]})


def test_a_threshold_next_to_the_information():
    model = graphical.GaussianModel([[2, 1], [1, 2]])
    bounds = model.cmi(0, 1).enclosure(60)
    kept, dropped = (samples.learned(model, 0, Fraction(end)) for end in (bounds.lower, bounds.upper))
    assert (len(kept["edges"]), len(dropped["edges"])) == (1, 0)
    assert accepted(kept)
    assert accepted(dropped)
    assert not accepted(kept | {"threshold": dropped["threshold"]})
    assert not accepted(dropped | {"threshold": kept["threshold"]})


@given(RNG, st.sampled_from([None, "0", "1/7", "2/7", "1/2"]))
def test_walk_summability(rng, alpha):
    rows = signed(rng.randint(2, 4), [0, 1, -1, 2], rng, [1])
    precision = [[7 if i == j else x for j, x in enumerate(row)] for i, row in enumerate(rows)]
    holds = graphical.walk_summable(graphical.GaussianModel.from_precision(precision), alpha).holds
    assert accepted(certificates.walk_summability(precision, alpha, holds))
    assert not accepted(certificates.walk_summability(precision, alpha, not holds))


@pytest.mark.parametrize(("alpha", "holds"), [("0.7", True), ("0.6", False)])
def test_a_large_model_carries_its_weights(alpha, holds):
    precision = [[3 if i == j else int(abs(i - j) == 1 and i + j != 9) for j in range(40)] for i in range(40)]
    answer = certificates.walk_summability(precision, alpha, holds)
    assert len(answer["weights"]) == 40
    assert accepted(answer)
    assert not accepted(answer | {"holds": not holds})


@given(RNG, st.sampled_from([0, 1, 2, 3, "5/2"]))
def test_ising_regime(rng, degree):
    build = rng.choice([graphical.IsingModel.from_tanh, graphical.IsingModel.from_couplings])
    model = build([[x / 6 for x in row] for row in signed(3, [0, 1, -2, 3], rng, [1])])
    holds = graphical.ising_regime(model, degree).holds
    assert accepted(certificates.ising_regime(model, degree, holds))
    assert not accepted(certificates.ising_regime(model, degree, not holds))


@given(RNG, st.sampled_from([None, 1, 2, 3, 4]), st.sampled_from(["shorter", "at-most", "ball"]))
def test_separators_and_girth(rng, gamma, convention):
    graph = nx.gnp_random_graph(rng.randint(2, 9), rng.random(), rng)
    answer = samples.separated(graph, gamma, convention)
    assert accepted(answer)
    for pair in list(nx.non_edges(graph))[:4]:
        separator = graphs.local_separator(graph, *pair, gamma, convention)
        assert accepted(certificates.local_separation(graph, gamma, convention, None, pair, separator))
        as_worst = certificates.local_separation(graph, gamma, convention, len(separator), pair, separator)
        assert accepted(as_worst) == (len(separator) == answer["eta"])
    length = 0 if nx.is_forest(graph) else nx.girth(graph)
    assert accepted(
        {"format": answer["format"], "version": 1, "kind": "girth", "length": length} | about_graph(graph)
    )


def test_numbers_past_the_digits_that_python_converts():
    huge = 7**9000
    kernel = Kernel([[huge, Fraction(1, huge + 1)], [sqrt(huge + 2), -huge]])
    answer = samples.minors_certificate(kernel, [[0], [1], [0, 1]])
    assert "too long to print" in str(verdict(answer))
    assert not accepted(answer | {"all_minors": [*answer["all_minors"][:2], format_number(kernel.det() + 1)]})


def test_what_the_checker_cannot_verify_has_no_certificate():
    with pytest.warns(UserWarning, match="no matrix"):
        assert certificates.counterexample("numbers", "", (1, 2)) is None
    with pytest.warns(UserWarning, match="rational probabilities"):
        assert samples.tree(graphical.IsingModel.from_couplings([[0, 1], [1, 0]])) is None
