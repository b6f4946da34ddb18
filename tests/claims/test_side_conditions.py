"""No verdict rests on a divisor that was assumed not to be zero, or on a symmetry that was not proved."""

import shutil

import networkx as nx
import pytest

from exactpma import InputError, Kernel, assume, claim, maximise, search, spaces, tally, verify
from exactpma.claims import ClaimError
from exactpma.claims.results import covered_in_brief
from tests.claims.test_symmetry import SUBGROUPS, integers, orbit

needs_nauty = pytest.mark.skipif(
    not (shutil.which("nauty-geng") or shutil.which("geng")), reason="needs nauty"
)


def run(function, space, invariant=(), **options):
    return verify(claim(space, invariant=invariant)(function), jobs=1, **options)


def diagonal_is_positive(K):
    rho_squared = K[0, 1] ** 2 / (K[0, 0] * K[1, 1])
    return K[0, 0] > 0 and rho_squared <= 1


def assumed_too_late(K):
    ratio = K[0, 1] / K[0, 0]
    assume(K[0, 0] != 0)
    return ratio * K[0, 0] == K[0, 1]


def rarely_zero(K):
    ratio = K[0, 1]
    ratio /= K[0, 0] - 1_234_567
    return ratio * (K[0, 0] - 1_234_567) == K[0, 1]


@pytest.mark.parametrize(
    ("function", "kind", "divisor"),
    [
        (diagonal_is_positive, "positive-semidefinite", "K[0, 0] * K[1, 1]"),
        (assumed_too_late, "general", "K[0, 0]"),
        (rarely_zero, "general", "K[0, 0] - 1234567"),
        (lambda K: (1 / (K[0, 0] ** 2 - 2)) ** 2 > 0, "general", "K[0, 0] ** 2 - 2"),
        (lambda K: K.det() == K[0, 0] * K.schur([0])[0, 0], "general", "K.minor([0])"),
        (lambda K: K.inverse().det() * K.det() == 1, "general", "K.det()"),
        (lambda K: (K + K.T).inverse().is_symmetric, "general", "(K + K.T).det()"),
        (lambda K: K[0, 0] ** -2 > 0, "general", "K[0, 0]"),
    ],
)
def test_a_divisor_that_can_be_zero_stops_a_symbolic_space(function, kind, divisor):
    with pytest.raises(ClaimError, match=r"on the case\n  K = \[") as stopped:
        run(function, spaces.symbolic(2, kind))
    assert f"add `assume({divisor} != 0)`" in str(stopped.value)


def test_without_source_the_divisor_is_named_from_the_formula():
    with pytest.raises(ClaimError, match="`assume` that K12 ≠ 0"):
        run(eval("lambda K: K[0, 1] / K[0, 1] == 1"), spaces.symbolic(2))


def test_it_stops_a_function_without_a_formula_too():
    with pytest.raises(ClaimError, match=r"assume\(K\[0, 0\] \* K\[1, 1\] != 0\)"):
        run(diagonal_is_positive, spaces.symbolic(2, "positive-semidefinite"), engine="python")


def test_a_counterexample_stands_beside_a_division_by_zero():
    found = run(lambda K: K[0, 1] / K[0, 0] >= 0, spaces.symbolic(2)).counterexample
    assert found[0, 1] / found[0, 0] < 0


def test_a_divisor_that_is_not_ruled_out_gives_no_proof():
    # Its only zero is the cube root of 2, which the prover cannot spell.
    result = run(lambda K: (1 / (K[0, 0] ** 3 - 2)) ** 2 > 0, spaces.symbolic(1), timeout=60)
    assert (result.verdict, result.certified) == ("undecided", False)
    assert "may divide by zero" in result.reason


def test_the_certificate_shows_that_no_divisor_is_zero(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from exactpma import claim, spaces\n"
        "@claim(over=spaces.symbolic(2, 'positive-definite'))\n"
        "def rho(K): return K[0, 1] ** 2 / (K[0, 0] * K[1, 1]) < 1\n"
    )
    done = cli("verify", tmp_path / "mine.py", "--jobs", 1, "--json", "--certificate", tmp_path / "rho.json")
    assert [(own["verdict"], own["certified"]) for own in done.json["claims"]] == [("proved", True)]
    checked = cli("recheck", tmp_path / "rho.json")
    assert checked.status == 0
    assert "the formula of 'rho does not divide by zero' holds" in checked.out


def never_the_path(G):
    return not (G.number_of_edges() == 5 and all(G.has_edge(i, i + 1) for i in range(5)))


def test_a_false_symmetry_hides_no_counterexample():
    result = run(never_the_path, spaces.graphs(6), "relabelling")
    assert nx.utils.graphs_equal(result.counterexample, nx.path_graph(6))


def test_a_small_space_is_run_whole_when_its_symmetry_is_not_proved():
    space = spaces.matrices(3, "symmetric", [-1, 0, 1])
    for engine in ("auto", "python"):
        found = tally(lambda K: K[0, 1], space, invariant="relabelling", jobs=1, engine=engine)
        assert (found.counts, found.exhaustive) == ({-1: 243, 0: 243, 1: 243}, True)
        assert (found.coverage[0].evaluated, found.coverage[0].unproved) == (729, ("relabelling",))
        assert "relabelling was not proved, so no case was skipped" in str(found)


@pytest.mark.parametrize(
    ("function", "space", "engine"),
    [
        (lambda G: len(G) == 7, spaces.graphs(7), "python"),
        pytest.param(
            lambda K: K.det() >= K[0, 1],
            spaces.matrices(10, "skew", [-1, 1]),
            "compiled",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_large_space_is_only_not_refuted(function, space, engine):
    result = run(
        function, space, ("relabelling", "switching"), engine="auto" if engine == "compiled" else engine
    )
    assert (result.verdict, result.engine, result.coverage[0].method) == (
        "not-refuted",
        engine,
        "representatives",
    )
    assert "by an unproved symmetry" in covered_in_brief(result)


def test_counts_by_an_unproved_symmetry_are_not_exhaustive():
    space, symmetries = spaces.signed_graphs(7, complete=True), ("relabelling", "switching")
    found = tally(len, space, invariant=symmetries, jobs=1, engine="python")
    assert (found.counts, found.exhaustive) == ({7: 2**21}, False)
    assert str(found).splitlines()[0].endswith("by a symmetry that is not proved")
    best = maximise(len, space, invariant=symmetries, jobs=1, engine="python")
    assert (best.value, best.count, best.exhaustive) == (7, None, False)


def test_a_false_symmetry_that_is_noticed_stops_a_large_space():
    with pytest.raises(ClaimError, match="not invariant under relabelling"):
        run(lambda G: assume(G.has_edge(0, 6)) is None, spaces.graphs(7), "relabelling", engine="python")


@pytest.mark.parametrize("symmetries", SUBGROUPS, ids="+".join)
@pytest.mark.parametrize("n", [1, 2, 3])
def test_up_to_has_one_case_for_each_orbit(n, symmetries):
    space = spaces.matrices(n, "signed", [-1, 1], [-1, 1])
    orbits = [orbit(integers(K), symmetries) for K in space.up_to(*symmetries)]
    assert sum(map(len, orbits)) == len(set().union(*orbits)) == space.size


@pytest.mark.parametrize(
    ("space", "symmetries", "size", "met"),
    [
        (spaces.graphs(range(1, 8)), ["relabelling"], 1_252, 1_252),  # OEIS A000088
        (spaces.graphs(6, connected=True), ["relabelling"], 156, 112),  # A001349
        (spaces.dags(4), ["relabelling"], 42, 31),  # A001174, A003087
        (spaces.signed_graphs(6, complete=True), ["switching", "relabelling"], 16, 16),  # A002854
        (spaces.ising(3, [0, "1/2"]), ["relabelling"], 4, 4),
        (spaces.matrices(2, field=2), ["relabelling"], 10, 10),
        pytest.param(
            spaces.graphs(8), ["relabelling"], 12_346, 12_346, marks=[needs_nauty, pytest.mark.slow]
        ),
    ],
)
def test_a_verdict_counts_the_representatives(space, symmetries, size, met):
    result = run(lambda case: True, space.up_to(*symmetries))
    assert (result.verdict, result.examined, result.cases) == ("holds", size, met)
    assert "up to relabelling" in covered_in_brief(result)


@needs_nauty
def test_graphs_are_counted_without_being_listed():
    assert spaces.graphs(12).up_to("relabelling").size == 165_091_172_592
    assert [len(graph) for graph in spaces.graphs(8).up_to("relabelling").sample(2)] == [8, 8]


def test_both_engines_run_just_the_representatives():
    space = spaces.positive_definite(3, [-1, 0, 1], [1, 2]).up_to("relabelling", "switching")
    values = [K[0, 0] + 3 * K[1, 2] for K in space]
    for engine, used in (("auto", "compiled"), ("python", "python")):
        found = tally(lambda K: K[0, 0] + 3 * K[1, 2], space, jobs=1, engine=engine)
        assert (found.engine, found.exhaustive) == (used, True)
        assert found.counts == {value: values.count(value) for value in values}


def test_many_representatives_are_run_in_batches():
    space = spaces.matrices(3, "general", range(5), range(3)).up_to("relabelling")
    found = tally(lambda K: K.trace(), space, jobs=1)
    # By Burnside's lemma. A swap fixes 5³·3² matrices, and a 3-cycle 5²·3. A zero trace is a zero diagonal.
    assert sum(found.counts.values()) == (5**6 * 3**3 + 3 * 5**3 * 3**2 + 2 * 5**2 * 3) // 6
    assert (found.engine, found.counts[0]) == ("compiled", (5**6 + 3 * 5**3 + 2 * 5**2) // 6)


def test_a_counterexample_is_one_of_the_representatives():
    space = spaces.matrices(range(2, 5), "symmetric", [-1, 0, 1], [2]).up_to("relabelling", "switching")
    small = claim(space)(lambda K: K.det() > 0)
    cases = set(space)
    assert verify(small, jobs=1).counterexample in cases
    assert search(claim(space.sample(60))(small), cases=60, jobs=1).counterexample in cases
    pairs = spaces.product(space, spaces.of([Kernel([[1]])]))
    assert run(lambda K, one: K.det() != 7, pairs).examined == space.size


@pytest.mark.parametrize(
    ("space", "symmetries", "message"),
    [
        (spaces.graphs(3), [], "names no symmetry"),
        (spaces.graphs(3), ["rotation"], "give one of"),
        (spaces.graphs(3), ["switching"], "choose from relabelling"),
        (spaces.m_matrices(2, [-1, 0, 1], [2]), ["switching"], "choose from relabelling, transposition"),
        (spaces.graphs(3).where(nx.is_tree), ["relabelling"], "before any .where"),
        (spaces.symbolic(2), ["relabelling"], "finite family"),
        (spaces.matrices(2), ["relabelling"], "give entries"),
        (spaces.graphs(3).up_to("relabelling"), ["relabelling"], "in one up_to"),
    ],
)
def test_up_to_refuses_what_has_no_such_orbits(space, symmetries, message):
    with pytest.raises(InputError, match=message):
        space.up_to(*symmetries)
