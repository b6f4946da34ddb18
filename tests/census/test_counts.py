"""Published counts, and the fast census against the plain reference."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from exactpma.census import census
from exactpma.census.entry import checked_plan as plan_of, reference_census
from exactpma.census.family import KINDS, MatrixFamily
from exactpma.census.row_counter import RowCounter
from exactpma.census.run import fibre_census
from exactpma.census.where import PROPERTIES

SIGNS = [-1, 1]
HUGE = 10**30

pytestmark = pytest.mark.filterwarnings("ignore:the entries are those above")


def fast(*arguments, **options):
    """The compiled census, even where the space is so small that `census` would take the reference."""
    return fibre_census(plan_of(*arguments, **options), jobs=1)


def assert_matches_reference(*arguments, **options):
    expected = reference_census(plan_of(*arguments, **options))
    for symmetry in (True, False):
        found = fast(*arguments, symmetry=symmetry, **options)
        assert found == expected
        if found.twins:
            for kernel in (found.twins.first, found.twins.second):
                assert all(PROPERTIES[name].holds(kernel) for name in found.where)
                assert all(
                    (kernel[i, j], kernel[j, i]) in found.family.pairs
                    for j in range(kernel.n)
                    for i in range(j)
                )
    return expected


@pytest.mark.parametrize("symmetry", [True, False])
@pytest.mark.parametrize(
    ("kind", "entries", "diagonal", "options", "count", "expected"),
    [
        ("signed", SIGNS, [0], {}, "matrices", [4, 64, 4096, 1048576]),
        ("signed", SIGNS, [0], {}, "minor_vectors", [2, 12, 272, 29904]),
        ("signed", SIGNS, [0], {"max_order": 4}, "minor_vectors", [2, 12, 272, 29424]),
        ("signed", SIGNS, [0], {"where": "singular"}, "matrices", [0, 32, 0, 203776]),
        ("symmetric", [0, 1], [2], {"where": "positive-minors"}, "matrices", [2, 8, 61, 819]),
        ("symmetric", [-1, 0, 1], [2], {"where": "positive-minors"}, "matrices", [3, 23, 393, 13089]),
    ],
)
def test_known_counts(kind, entries, diagonal, options, count, expected, symmetry):
    results = [census(n, kind, entries, diagonal, symmetry=symmetry, jobs=1, **options) for n in range(2, 6)]
    assert [getattr(result, count) for result in results] == expected
    assert [fast(n, kind, entries, diagonal, symmetry=symmetry, **options).fibres for n in (4, 5)] == [
        result.fibres for result in results[2:]
    ]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [([0, 1], [17417, 506609]), ([-1, 0, 1], [737595, 58969079])],
    ids=["A085657", "A114601"],
)
def test_oeis_counts_to_seven(entries, expected):
    results = [census(n, "symmetric", entries, [2], where="positive-minors") for n in (6, 7)]
    assert [result.matrices for result in results] == expected
    assert census(6, "symmetric", entries, [2], where="positive-minors", symmetry=False) == results[0]


@pytest.mark.parametrize(("n", "vectors"), [(6, 15788672), (7, 33603746112)])
def test_signed_kernels_need_their_determinant(n, vectors):
    result = census(n, "signed", SIGNS, [0])
    assert (result.matrices, result.minor_vectors, result.order_needed) == (
        4 ** (n * (n - 1) // 2),
        vectors,
        n,
    )
    assert min(result.fibres) == 2 ** (n - 1)  # the switchings of a symmetric kernel


def test_fibres_do_not_depend_on_row_negation():
    """A shift keeps the fibres, since det(K + I) is a sum of minors, but it forbids row negation."""
    shifted = census(6, "signed", SIGNS, [1])
    assert "row-negation" not in shifted.symmetries
    assert shifted.fibres == census(6, "signed", SIGNS, [0]).fibres


@pytest.mark.slow
def test_large_counts_by_other_routes():
    assert census(6, "signed", SIGNS, [0], symmetry=False) == census(6, "signed", SIGNS, [0])
    assert census(7, "signed", SIGNS, [1]).fibres == census(7, "signed", SIGNS, [0]).fibres


@pytest.mark.parametrize("symmetry", [True, False])
def test_the_fibre_of_zero_is_the_acyclic_digraphs(symmetry):
    result = census(5, "general", [0, 1], [0], symmetry=symmetry)
    assert max(result.fibres) == 29281  # OEIS A003024


_ENTRY_SETS = [
    [0], [1], [0, 1], [-1, 1], [-1, 0, 1], [1, 2], [-2, -1, 1, 2], [-1, 0, 2], ["-1/4", "1/4"],
    ["-1/2", 0, "1/2"], ["1/3", "1/5"], [-HUGE, HUGE], [0, HUGE + 1], [f"-1/{HUGE}", 0, f"1/{HUGE}"],
]  # fmt: skip
_DIAGONALS = [[0], [1], [2], ["1/2"], [-1, 1], [0, 1], ["1/4", "2/3"], [-1, 0, 1], [HUGE], [-HUGE, HUGE]]


@given(
    st.sampled_from(KINDS),
    st.sampled_from(_ENTRY_SETS),
    st.sampled_from(_DIAGONALS),
    st.sets(st.sampled_from(list(PROPERTIES)), max_size=2),
    st.integers(1, 6),
)
def test_equals_the_reference(kind, entries, diagonal, where, max_order):
    assume(kind != "general" or "condition3" not in where)
    n = max(n for n in range(1, 6) if n == 1 or MatrixFamily.of(n, kind, entries, diagonal).size <= 800)
    assert_matches_reference(n, kind, entries, diagonal, where=where, max_order=min(n, max_order))


@pytest.mark.parametrize(
    ("n", "kind", "entries", "diagonal", "where"),
    [
        (3, "signed", ["-1/2", "-1/4", 0, "1/4", "1/2"], ["1/2"], "admissible"),
        (3, "general", [0, "1/2"], ["1/4", "1/2", 1], "admissible"),
        (4, "symmetric", [1, 2, 3], [0], "condition3"),
        (4, "skew", [-1, 0, 1], [0], "singular"),
        (4, "symmetric", [-1, 0, 1], [1], "nonnegative-minors"),
        (3, "signed", [-1, 0, 1], [-1, 1], "nonsingular"),
    ],
)
def test_each_property_keeps_some_and_drops_some(n, kind, entries, diagonal, where):
    result = assert_matches_reference(n, kind, entries, diagonal, where=where)
    assert 0 < result.matrices < result.family.size


@pytest.mark.parametrize(
    ("n", "kind", "entries", "diagonal", "where", "order"),
    [
        (2, "general", [-1, 0, 2], SIGNS, "singular", 1),
        (3, "general", ["-1/2", 0, "1/2"], SIGNS, "singular", 1),
        (4, "symmetric", [1, 2], ["1/4", "2/3"], "singular", 2),
    ],
)
def test_order_needed_when_the_leading_items_need_more(n, kind, entries, diagonal, where, order):
    """In each of these the first pass cannot settle the order, so coarser passes follow."""
    assert assert_matches_reference(n, kind, entries, diagonal, where=where).order_needed == order


@pytest.mark.parametrize(("kind", "where"), [("signed", "singular"), ("symmetric", None), ("skew", None)])
def test_order_needed_is_where_the_count_stops_growing(kind, where):
    full = census(5, kind, SIGNS, [0], where=where)
    counts = [fast(5, kind, SIGNS, [0], where, order).minor_vectors for order in range(1, 6)]
    assert full.order_needed == 1 + counts.index(full.minor_vectors)


@pytest.mark.parametrize("shift", range(17, 24))
def test_scaling_across_the_word_boundary_changes_nothing(shift):
    """At 2^22 a wrapped determinant would be 0; the bound must hand over to FLINT before that."""
    size = 2**shift
    scaled = fast(3, "signed", [-size, size], [0, size], where="singular")
    assert scaled.fibres == fast(3, "signed", SIGNS, [0, 1], where="singular").fibres
    assert plan_of(3, "signed", [-size, size], [0, size]).fits_words == (shift < 20)


def test_tiny_entries_are_not_rounded_away():
    entries = [1, 1 + Fraction(1, HUGE)]
    assert fast(3, "symmetric", entries, [1]).fibres == {1: 8}


@pytest.mark.parametrize("dropped", ["relabelling", "switching", "transposition", "row-negation"])
def test_any_symmetry_may_be_left_out(dropped):
    plan = plan_of(4, "signed", [-1, 0, 1], [-1, 1])
    fewer = replace(plan, symmetries=tuple(name for name in plan.symmetries if name != dropped))
    assert fibre_census(fewer, jobs=1) == fibre_census(plan, jobs=1)


def test_a_fibre_larger_than_a_chunk():
    plan = plan_of(4, "general", [-1, 0, 1], [0], max_order=3)
    expected = fibre_census(plan, jobs=1)
    assert fibre_census(replace(plan, chunk_words=1), jobs=1) == expected
    assert expected.matrices == 3**12


@pytest.mark.parametrize("multipliers", [None, np.zeros(2, np.int64)])
@given(
    st.lists(
        st.tuples(st.tuples(st.integers(-2, 2), st.sampled_from([0, -(2**63), 2**63 - 1])), st.integers(0, 9))
    )
)
def test_rows_are_counted_exactly_even_if_every_hash_collides(multipliers, weighted):
    table, expected = RowCounter(2, multipliers), Counter()
    for row, weight in weighted:
        table.add(np.array([row]), np.array([weight]))
        expected[row] += weight
    assert list(zip(map(tuple, table.rows.tolist()), table.weights.tolist(), strict=True)) == list(
        expected.items()
    )


@pytest.mark.parametrize(
    ("kind", "entries", "diagonal", "where", "expected"),
    [
        ("signed", SIGNS, [0], (), "relabelling switching transposition row-negation"),
        ("general", SIGNS, SIGNS, "singular", "relabelling switching transposition row-negation"),
        ("signed", SIGNS, [0], "nonnegative-minors", "relabelling switching transposition"),
        ("signed", SIGNS, [1], (), "relabelling switching transposition"),
        ("symmetric", SIGNS, [0], (), "relabelling switching transposition"),
        ("general", [0, 1], [0], (), "relabelling transposition"),
        ("skew", [0, 1], [0], (), ""),
    ],
)
def test_only_valid_symmetries_are_used(kind, entries, diagonal, where, expected):
    assert plan_of(4, kind, entries, diagonal, where).symmetries == tuple(expected.split())
