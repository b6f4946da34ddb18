"""The search that reads the formula: what it finds, what it reports, and its floats against exact values."""

import math
from fractions import Fraction
from random import Random

import networkx
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from benchmarks import false_claims
from exactpma import assume, claim, maximise, minimise, search, spaces, verify
from exactpma.claims import aim
from exactpma.engines.layout import Layout
from exactpma.engines.search.charts import REALS, Chart, Domain, Unknowns
from exactpma.engines.search.graph_moves import Moves
from exactpma.engines.search.landscape import Landscape
from exactpma.engines.search.optimisers import ascended
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate, narrowest
from exactpma.spaces.entries import Values

X, Y, Z = UNKNOWNS = [nodes.var(name) for name in "xyz"]


def random_formula(random):
    numbers = [*UNKNOWNS, nodes.ZERO, nodes.const(Fraction(1, 3)), nodes.const(-2)]
    conditions = [nodes.less(X, Y)]
    for _ in range(6):
        a, b = random.choices(numbers, k=2)
        p, q = random.choices(conditions, k=2)
        n = random.randint(2, 4)
        numbers.append(
            random.choice(
                [
                    *(nodes.make(op, (a, b)) for op in ("add", "sub", "mul", "div", "min", "max")),
                    *(nodes.make(op, (a,)) for op in ("neg", "abs", "floor")),
                    nodes.mod(a, random.choice(UNKNOWNS)),
                    nodes.power(a, 2),
                    nodes.select(p, a, b),
                    nodes.det([random.choices(numbers[:6], k=n) for _ in range(n)]),
                ]
            )
        )
        conditions.append(nodes.make(random.choice(("lt", "le", "eq")), (numbers[-1], b)))
        conditions.append(
            nodes.make(random.choice(("and", "or", "iff")), (conditions[-1], nodes.negation(q)))
        )
    return numbers[-1], conditions[-1]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.lists(st.fractions(-3, 3, max_denominator=3), min_size=3, max_size=3))
def test_floats_agree_with_exact_values_also_at_ties_and_zeros(seed, values):
    number, condition = random_formula(Random(seed))
    exact, holds = evaluate([number, condition], dict(zip("xyz", values, strict=True)))
    landscape = Landscape(dict.fromkeys(UNKNOWNS, REALS), [condition], number)
    ((broken, height),) = landscape.scores(np.array([values], float))
    assert (not broken) == holds
    assert height == pytest.approx(float(exact), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    "listed", [[0, 1], [-1, 1], [1, 2, 5], range(10**20, -(10**20), -7), ["1/2", 1, "3/2"]]
)
def test_a_domain_holds_the_values_of_its_set(listed):
    domain = Domain(values := Values(listed))
    for position in (domain.low, 0, domain.high):
        value = domain.value(Fraction(position))
        assert value in values
        assert domain.position(value) == position
        assert all(evaluate(domain.holding(X), {"x": value}))
        assert not all(evaluate(domain.holding(X), {"x": value + Fraction(1, 9)}))


def test_a_chart_meets_its_equations_at_any_parameters():
    layout = Layout(spaces.matrices(3, "signed").parts[0], ["K"])
    rows, unknowns = layout.factors[0].rows, Unknowns(layout)
    equations = nodes.conjunction(
        nodes.equal(nodes.det(rows), nodes.ONE), nodes.equal(rows[0][1], rows[1][2])
    )
    met = 0
    for random in map(Random, range(30)):
        chart = Chart(unknowns, equations, nodes.TRUE, random)
        values = {
            own.value: domain.value(Fraction(random.randint(max(domain.low, -99), min(domain.high, 99))))
            for own, domain in chart.domains.items()
        }
        entries = evaluate(list(chart.terms.values()), values)
        point = dict(zip((own.value for own in chart.terms), entries, strict=True))
        assert abs(point["K12"]) == abs(point["K21"])
        met += evaluate([equations], point)[0]
    assert met >= 20


def refutes(false, seed=0):
    result = search(false, seed=seed, jobs=1)
    case = result.counterexample
    return result.certified and not (false(*case) if isinstance(case, tuple) else false(case))


NAMED = ["three_imply", "three_imply_q", "four_imply_q", "ingleton", "hadamard_8"]


@pytest.mark.parametrize("name", [*NAMED, "magic_square", "ramsey_3_5"])
def test_hard_counterexamples_are_found_without_an_aim(name):
    assert refutes(getattr(false_claims, name))


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMED)
def test_they_are_found_on_nine_seeds_of_ten(name):
    assert sum(refutes(getattr(false_claims, name), seed) for seed in range(10)) >= 9


@pytest.mark.parametrize(
    "name", ["commutator", "narrow_valley", "five_cycle", "attraction", "doubly_stochastic"]
)
def test_a_smooth_claim_is_refuted_within_a_few_cases(name):
    assert search(getattr(false_claims, name), cases=40, jobs=1).verdict == "refuted"


@pytest.mark.slow
def test_bapat_and_sunder_are_refuted_from_their_statement():
    assert refutes(false_claims.bapat_sunder)


@pytest.mark.slow
def test_aouchiche_and_hansen_are_refuted_from_their_statement():
    graph = search(false_claims.aouchiche_hansen, jobs=1).counterexample
    largest = np.linalg.eigvalsh(networkx.to_numpy_array(graph))[-1]
    assert networkx.is_connected(graph)
    assert largest + len(networkx.max_weight_matching(graph)) < math.sqrt(18) + 1 - 1e-6


def test_an_ascent_enters_the_hypotheses_and_stops_just_inside_them():
    in_disc = nodes.at_most(nodes.add(nodes.power(X, 2), nodes.power(Y, 2)), nodes.const(2))
    landscape = Landscape(dict.fromkeys([X, Y], REALS), [in_disc], nodes.add(X, Y), is_smooth=True)
    x, y = map(Fraction, ascended(landscape, np.array([-7.0, 3.0]), np.arange(2), 100))
    assert x * x + y * y < 2
    assert x + y > 2 - Fraction(1, 10**6)


@pytest.mark.parametrize(
    "function",
    [
        lambda G: sum(networkx.eccentricity(G).values()) < 102,
        lambda G: networkx.diameter(G) != 11,
        lambda G: all(networkx.eccentricity(G, node) <= 10 for node in G) and len(G) > 2,
    ],
)
def test_a_walk_follows_the_comparisons_of_a_claim_with_no_formula(function):
    """Of the connected graphs on 12 nodes, only the path refutes these."""
    result = search(claim(spaces.graphs(12, connected=True))(function), cases=3000, jobs=1)
    assert result.engine == "python"
    assert networkx.is_isomorphic(result.counterexample, networkx.path_graph(12))


@pytest.mark.parametrize(
    "space",
    [
        spaces.graphs(5),
        spaces.signed_graphs(5),
        spaces.signed_graphs(5, complete=True),
        spaces.graphs(5).up_to("relabelling"),
        spaces.product(spaces.graphs(4), spaces.matrices(2, entries=[1, 2])),
    ],
)
def test_moves_stay_in_the_space(space):
    (part,), random = space.parts, Random(0)
    moves, seen = Moves(Layout(part, ())), set()
    for _ in range(20):
        member = moves.start(random)
        for _ in range(10):
            assert part.contains(member)
            seen.add(member := moves.vary(member, random))
    assert len(seen) > 20


def near(x, y):
    return abs(x - Fraction(317, 1000)) + abs(y + Fraction(211, 1000)) < Fraction(1, 10**5)


@pytest.mark.parametrize(
    ("space", "function"),
    [
        (spaces.matrices(2, "signed"), lambda K: not (near(K[0, 1], K[0, 0]) and K[1, 0] < 0)),
        (spaces.kernels_on(networkx.path_graph(3)), lambda K: not near(K[0, 1], K[2, 1])),
        (spaces.matrices(2, "hermitian"), lambda K: not near(K[0, 1].real, K[0, 1].imag)),
        (spaces.matrices(2).sample(10**6).map(lambda K: K @ K), lambda K: not near(K[0, 1], K[1, 0])),
        (spaces.product(spaces.of([2, 3]), spaces.matrices(2)), lambda k, K: not near(k * K[0, 0], K[1, 1])),
        (
            spaces.product(spaces.graphs(2), spaces.matrices(2)),
            lambda G, K: not near(K[0, 0], K[1, 1] + G.number_of_edges()),
        ),
    ],
)
def test_a_needle_is_found_in_each_kind_of_space(space, function):
    result = search(claim(space)(function), cases=3000, jobs=1)
    assert (result.verdict, result.engine) == ("refuted", "compiled")


def correlations(S):
    return S[0, 1] * S[0, 2] * S[1, 2] / (S[0, 0] * S[1, 1] * S[2, 2])


def test_a_bound_is_the_exact_value_of_its_witness():
    best = minimise(correlations, spaces.symbolic(3, "positive-definite"), cases=600, jobs=1)
    assert Fraction(-1, 8) < best.value == correlations(best.witness) < Fraction(-12499, 100000)
    assert (best.exhaustive, best.count, best.engine) == (False, None, "compiled")
    assert best.value <= Fraction(best.headline.split("at most ")[1].split()[0]) < Fraction(-12499, 100000)


def test_annealing_reaches_a_known_maximum():
    best = maximise(lambda K: K.det(), spaces.matrices(12, "skew", [-1, 1]), cases=1600, jobs=1)
    assert (best.value, best.exhaustive) == (11**6, False)


@claim(spaces.matrices(5, "general", [-1, 1]))
def below_fifty(K):
    return K.det() <= 50


def test_a_search_that_fails_reports_its_closest_call():
    result = search(below_fifty, cases=450, jobs=1)
    assert (result.verdict, result.examined, result.cases, result.warning) == ("not-refuted", 450, 450, None)
    assert (result.closest.slack, result.closest.case.det()) == (2, 48)
    assert "Closest call: 48 ≤ 50, with a slack of 2, on" in str(result)
    assert f"450 tried by search, guided by {result.coverage[0].float_steps:,} more in floats" in str(result)


def test_shards_and_checkpoints_give_one_answer(tmp_path):
    whole = search(below_fifty, cases=600, jobs=1)
    for shard in range(2):
        search(below_fifty, cases=600, jobs=1, shard=(shard, 2), checkpoint=tmp_path / str(shard))
    assert search(below_fifty, cases=600, merge=[tmp_path / "0", tmp_path / "1"]) == whole


@pytest.mark.slow
def test_workers_give_one_answer():
    assert search(below_fifty, cases=600, jobs=2, timeout=300) == search(below_fifty, cases=600, jobs=1)


def test_the_narrowest_comparison_decides():
    point = {"x": Fraction(1), "y": Fraction(2), "z": Fraction(10)}
    narrow, wide = nodes.less(X, Y), nodes.less(X, Z)
    assert narrowest(nodes.conjunction(narrow, wide), point).slack == 1
    assert narrowest(nodes.disjunction(narrow, wide), point).slack == 9
    assert narrowest(nodes.disjunction(narrow, nodes.negation(wide)), point).slack == 1
    assert narrowest(nodes.negation(nodes.equal(Y, Z)), point)[1:] == (8, 2, "≠", 10)
    assert narrowest(nodes.equal(nodes.add(X, X), Y), point) is None


def test_without_a_formula_the_closest_call_is_the_least_aim():
    def aimed(K):
        aim(abs(K[0, 0] - 3) + 1)
        return True

    result = search(claim(spaces.matrices(2))(aimed), cases=400, jobs=1, engine="python")
    assert (result.closest.slack, result.closest.case[0, 0]) == (1, 3)
    assert (result.engine, result.coverage[0].float_steps) == ("python", 0)


def test_few_cases_get_a_warning(cli, tmp_path):
    def rare(K):
        assume(K[0, 0] == 1 and K[1, 1] == 2)
        return math.prod(K.rows[0]) < 9

    space = spaces.matrices(2, entries=range(5))
    result = verify(claim(space.sample(500))(rare), jobs=1)
    assert f"only {result.cases} of the 500 cases tried met the hypotheses" in result.warning
    assert verify(claim(space)(rare), jobs=1).warning is None

    (file := tmp_path / "rare.py").write_text(
        "from exactpma import assume, claim, spaces\n"
        "@claim(spaces.matrices(2))\n"
        "def rare(K):\n"
        "    assume(K[0, 0] == 1009 and K[1, 1] == 2003)\n"
        "    return K.trace() < 3013\n"
    )
    (data,) = cli("search", file, "--cases", 400, "--json", "--jobs", 1).json["claims"]
    assert (data["verdict"], data["closest"]["slack"]) == ("not-refuted", "1")
    assert f"only {data['cases']} of the 400" in data["warning"]
