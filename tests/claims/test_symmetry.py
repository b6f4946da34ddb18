"""Orbits against a closure under the group's generators, and the checks on a declared invariance."""

import shutil
from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings, strategies as st

from exactpma import InputError, assume, claim, search, spaces, tally, verify
from exactpma.claims import ClaimError
from exactpma.claims.running import run_claims
from exactpma.claims.stages import Settings
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import RunOptions
from exactpma.spaces import networks
from exactpma.spaces.symmetry import SYMMETRIES

SIMILARITIES = SYMMETRIES[:3]
SUBGROUPS = [names for size in range(1, 5) for names in combinations(SYMMETRIES, size)]


def neighbours(rows, symmetries):
    items = range(len(rows))

    def matrix(entry):
        return tuple(tuple(entry(i, j) for j in items) for i in items)

    if "transposition" in symmetries:
        yield matrix(lambda i, j: rows[j][i])
    for k in items:
        if "relabelling" in symmetries:
            order = [k if i == 0 else 0 if i == k else i for i in items]
            yield matrix(lambda i, j, order=order: rows[order[i]][order[j]])
        if "switching" in symmetries:
            yield matrix(lambda i, j, k=k: -rows[i][j] if (i == k) != (j == k) else rows[i][j])
        if "row-negation" in symmetries:
            yield matrix(lambda i, j, k=k: -rows[i][j] if i == k else rows[i][j])


def integers(K):
    return tuple(tuple(map(int, row)) for row in K.rows)


def orbit(rows, symmetries):
    found, waiting = {rows}, [rows]
    while waiting:
        new = set(neighbours(waiting.pop(), symmetries)) - found
        found |= new
        waiting += new
    return found


def check_orbits(space, symmetries, usable):
    orbits = space.parts[0].orbits(frozenset(symmetries))
    assert orbits.symmetries == tuple(usable)
    left = set(map(integers, space))
    for unit in range(orbits.units):
        for K, weight in orbits.representatives(unit):
            members = orbit(integers(K), usable)
            assert len(members) == weight
            assert members <= left
            left -= members
    assert not left


@pytest.mark.parametrize("symmetries", SUBGROUPS, ids="+".join)
@pytest.mark.parametrize("kind", ["signed", "general"])
def test_the_orbits_partition_the_space(kind, symmetries):
    check_orbits(spaces.matrices(3, kind, [-1, 0, 1], [0]), symmetries, symmetries)


@pytest.mark.parametrize(
    ("space", "usable"),
    [
        (spaces.matrices(4, "signed", [-1, 1], [0]), SYMMETRIES),
        (spaces.matrices(4, "symmetric", [-1, 0, 1], [0]), SIMILARITIES),
        (spaces.matrices(4, "skew", [-1, 0, 1]), SIMILARITIES),
        (spaces.matrices(3, "signed", [-1, 0, 1], [1, 2]), SIMILARITIES),
        (spaces.matrices(3, "general", [0, 1]), ["relabelling", "transposition"]),
        (spaces.kernels_on(nx.cycle_graph(4), "signed", [-1, 1], [1]), ["switching", "transposition"]),
        (spaces.block_kernels([2, 2], [-1, 1], [1]), ["switching", "transposition"]),
    ],
)
def test_only_symmetries_of_the_space_are_used(space, usable):
    check_orbits(space, SYMMETRIES, usable)


def singular(K):
    assume(K.det() == 0)
    return True


def bipartite(graph):
    assume(nx.is_bipartite(graph))
    return True


def balanced(graph):
    for cycle in nx.cycle_basis(graph):
        assume(sum(graph.edges[e]["sign"] < 0 for e in nx.utils.pairwise(cycle, cyclic=True)) % 2 == 0)
    return True


def has_an_independent_pair(model):
    assume(any(model.independent(i, j, []) for i, j in combinations(range(model.n), 2)))
    return True


@pytest.mark.parametrize(
    ("function", "space"),
    [
        (singular, spaces.matrices(range(1, 5), "signed", [-1, 1], [0])),
        (singular, spaces.admissible(3, "signed", [0, "1/2", "-1/2"], ["1/2"])),
        (has_an_independent_pair, spaces.ising(3, [0, "1/2", "-1/2"], [0, "1/3"])),
    ],
)
def test_labelled_totals_are_exact(function, space):
    plain, reduced = (verify(claim(space, invariant=names)(function), jobs=1) for names in ((), SYMMETRIES))
    assert 0 < reduced.cases == plain.cases < plain.examined == reduced.examined == space.size
    assert plain.coverage[-1].symmetries == ()
    assert reduced.coverage[-1].evaluated < plain.coverage[-1].evaluated


def test_the_orbits_of_signed_graphs_count_the_balanced_ones():
    result = verify(claim(spaces.signed_graphs(7, complete=True), invariant=SYMMETRIES)(balanced), jobs=1)
    assert (result.cases, result.coverage[0].evaluated) == (2**6, 54)  # OEIS A002854


def test_the_atlas_gives_the_labelled_bipartite_graphs():
    result = verify(claim(spaces.graphs(7), invariant="relabelling")(bipartite), jobs=1)
    assert (result.cases, result.coverage[0].evaluated) == (103_237, 1_044)  # OEIS A047864, A000088


@pytest.mark.skipif(not (shutil.which("nauty-geng") or shutil.which("geng")), reason="needs nauty")
@pytest.mark.slow
def test_geng_goes_beyond_the_atlas():
    result = verify(claim(spaces.graphs(8), invariant="relabelling")(bipartite), jobs=1)
    assert (result.cases, result.coverage[0].evaluated) == (2_922_446, 12_346)


@pytest.mark.skipif(not (shutil.which("nauty-geng") or shutil.which("geng")), reason="needs nauty")
def test_the_shards_of_geng_are_even_and_cover_every_unit():
    orbits = spaces.graphs(9).parts[0].orbits(frozenset(["relabelling"]))
    shares = [[unit for span in orbits.share((r, 10)) for unit in range(*span)] for r in range(10)]
    assert sorted(unit for share in shares for unit in share) == list(range(orbits.units))
    sizes = {unit: size // 8 for unit, size in enumerate(networks._unit_sizes(9))}  # a graph takes 8 bytes
    assert sum(sizes.values()) == 274_668  # OEIS A000088
    assert max(sum(sizes.get(unit, 0) for unit in share) for share in shares) < 0.11 * 274_668


def test_without_geng(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install nauty"):
        verify(claim(spaces.graphs(8), invariant="relabelling")(bipartite), jobs=1)


@pytest.mark.parametrize(
    ("symmetry", "hypothesis"),
    [
        ("relabelling", lambda K: K[0, 1] == 0),
        ("switching", lambda K: K[0, 1] >= 0),
        ("transposition", lambda K: K[0, 1] >= 0),
        ("row-negation", lambda K: K.det() >= 0),
    ],
)
def test_a_false_declaration_changes_no_count(symmetry, hypothesis):
    space = spaces.matrices(3, "signed", [-1, 0, 1], [0]).where(hypothesis)
    result = verify(claim(space, invariant=symmetry)(lambda K: True), jobs=1)
    assert (result.cases, result.coverage[0].unproved) == (len(list(space)), (symmetry,))


@pytest.mark.slow
def test_a_false_declaration_on_a_large_space_is_found_by_its_images():
    space = spaces.matrices(10, "skew", [-1, 1])
    with pytest.raises(ClaimError, match="not invariant under"):
        verify(claim(space, invariant=SIMILARITIES)(lambda K: K.det() * K[0, 1] > 0), jobs=1)


def test_a_counterexample_that_no_representative_shows_is_not_passed_over():
    space = spaces.matrices(3, "symmetric", [-1, 1], [0])
    assert verify(claim(space, invariant="switching")(lambda K: K[0, 1] > 0), jobs=1).verdict == "refuted"


def test_time_that_runs_out_while_orbits_are_listed_leaves_no_answer():
    orbits = spaces.matrices(7, "signed", [-1, 1], [0]).up_to("relabelling", "switching")
    bounded = claim(orbits)(lambda K: K.det() < 10**6)
    for run in (verify, search):
        result = run(bounded, timeout=0, jobs=1)
        assert (result.verdict, result.complete, result.examined) == ("undecided", False, 0)
        assert result.covered()[0].endswith("the time ran out before the cases were counted")
    found = tally(lambda K: K.det(), orbits, timeout=0, jobs=1)
    assert (found.counts, found.exhaustive, found.complete) == ({}, False, False)


SIGNS = spaces.matrices(4, "symmetric", [-1, 1], [1])
PAIRS = spaces.product(SIGNS, spaces.matrices(4, "symmetric", [-1, 0, 1], [0, 1]))


@pytest.mark.parametrize(
    ("value", "used"),
    [
        (lambda S, K: K.hadamard(S).det(), ("switching",)),
        (lambda S, K: S.det() * K.det(), ("relabelling", "switching")),
        (lambda S, K: (S + K).det(), ()),  # it has both symmetries only if they act on S and K at once
    ],
)
def test_a_product_uses_the_symmetries_proved_of_its_first_factor(value, used):
    plain, reduced = (tally(value, PAIRS, invariant=names, jobs=1) for names in ((), SIMILARITIES[:2]))
    assert reduced.exhaustive
    assert reduced.counts == plain.counts
    assert reduced.coverage[0].symmetries == used


FIRST_FACTORS = [
    spaces.matrices(3, "signed", [-1, 1], [0]),
    spaces.matrices(3, "signed", [-1, 1], [0]).where(lambda S: S[0, 1] > 0),
    spaces.matrices(3, "symmetric", [-(10**30), 0, 10**30], [-1, 1]),
    spaces.matrices(3, "skew", [-2, -1, 0, 1, 2]),
]
TERMS = [
    lambda S, K: S.det() * K[0, 1],
    lambda S, K: S.hadamard(K).det(),
    lambda S, K: (S + K).det(),
    lambda S, K: abs(S[0, 1]) * K[0, 0],
    lambda S, K: S[0, 1] * S[1, 2] * S[2, 0],
    lambda S, K: S[0, 2] * K[2, 0],
]


@settings(max_examples=6)
@given(st.sampled_from(FIRST_FACTORS), st.sampled_from(TERMS), st.sampled_from(TERMS))
def test_a_reduced_product_counts_as_the_whole_one_does(first, f, g):
    pairs = spaces.product(first, spaces.matrices(3, "signed", [-1, 0, 1], [0, 1, 2]))
    plain, reduced = (
        tally(lambda S, K: f(S, K) + g(S, K), pairs, invariant=names, jobs=1) for names in ((), SYMMETRIES)
    )
    assert (reduced.counts, reduced.exhaustive) == (plain.counts, True)


@pytest.mark.parametrize(
    ("space", "value"),
    [
        (spaces.matrices(3, "symmetric", [0, "i", "2*i"], [0]), lambda K: 2 ** K[0, 1].imag),
        (spaces.matrices(3, "symmetric", None, [0], field=4), lambda K: [5, 7, 9, 1][int(K[0, 1])]),
    ],
)
def test_no_symmetry_is_proved_of_a_coded_entry_that_serves_as_an_index(space, value):
    plain, declared = (tally(value, space, invariant=names, jobs=1) for names in ((), SYMMETRIES))
    assert (declared.engine, declared.counts) == ("compiled", plain.counts)
    assert declared.coverage[0].symmetry_check == "not proved, so not used"


def test_a_product_does_not_take_a_built_in_hypothesis_as_symmetric():
    pairs = spaces.product(
        spaces.positive_definite(3, [-1, 0, 1], [-2, 2]), spaces.matrices(3, "general", [0, 1])
    )
    plain, reduced = (
        verify(claim(pairs, invariant=names)(lambda A, B: A.det() ** 2 > 0), jobs=1)
        for names in ((), SYMMETRIES)
    )
    assert reduced.cases == plain.cases


def test_work_saved_on_a_whole_product_is_kept(tmp_path):
    bounded = claim(PAIRS, invariant="switching")(lambda S, K: K.hadamard(S).det() < 100)
    whole = Settings(whole_products=True)  # as releases before 0.3.0 ran it
    run_claims([bounded], whole, RunOptions(tmp_path, shard=(0, 2)), 1, Deadline())
    result = verify(bounded, checkpoint=tmp_path, jobs=1)
    assert (result.verdict, result.cases, result.coverage[0].symmetries) == ("holds", PAIRS.size, ())
