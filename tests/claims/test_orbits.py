"""Grids and their orbits as arrays."""

import math
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import Kernel, LimitError, spaces
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.spaces.symmetry import SYMMETRIES, Group, random_images
from exactpma.spaces.symmetry.compiled import stabilisers
from exactpma.spaces.symmetry.orbits import stabiliser
from tests.claims.test_symmetry import integers, orbit

SIMILAR = frozenset(SYMMETRIES[:3])
SUBGROUPS = [names for size in range(1, 5) for names in combinations(SYMMETRIES, size)]


def matrices(table, k):
    return [
        tuple(map(tuple, rows))
        for rows in np.array(table.values, int)[table.codes].reshape(-1, k, k).tolist()
    ]


@pytest.mark.parametrize(
    "space",
    [
        spaces.matrices(3, "signed", [0, 1, "1/2"], [7]),
        spaces.matrices(2, "general", [-1, 3]),
        spaces.kernels_on(nx.path_graph(3), "skew", [1, 2]),
    ],
)
def test_levels_list_the_members_in_order(space):
    (grid,) = space.parts
    tables, listed = grid.option_tables()[::-1], []
    for options in product(*(table.codes for table in tables)):
        cells = {
            place: table.values[code]
            for table, codes in zip(tables, options, strict=True)
            for place, code in zip(table.cells, codes, strict=True)
        }
        listed.append(Kernel([[cells[i, j] for j in range(grid.items)] for i in range(grid.items)]))
    assert listed == list(space)


@pytest.mark.parametrize("symmetries", SUBGROUPS, ids="+".join)
def test_leading_blocks_partition_the_smaller_space(symmetries):
    orbits = spaces.matrices(4, "signed", [-1, 1], [-1, 1]).parts[0].orbits(frozenset(symmetries))
    assert orbits.symmetries == symmetries
    table, left = orbits.leading(3), set(map(integers, spaces.matrices(3, "signed", [-1, 1], [-1, 1])))
    for rows, weight in zip(matrices(table, 3), table.weights, strict=True):
        members = orbit(rows, symmetries)
        assert len(members) == weight
        assert members <= left
        left -= members
    assert not left
    assert (orbits.leading(0).codes.shape, orbits.leading(0).weights.tolist()) == ((1, 0), [1])


@given(st.sampled_from(SUBGROUPS), st.integers(1, 5), st.booleans(), st.data())
def test_the_compiled_test_equals_the_plain_one(symmetries, n, must_be_least, data):
    group = Group.on(symmetries, [0, 1, -1], list(product([0, 1, -1], repeat=2)))
    few = data.draw(st.lists(st.integers(0, 8), min_size=1, max_size=3))
    word = []
    for j in range(n):
        word += [data.draw(st.sampled_from(few)) % 3, *(data.draw(st.sampled_from(few)) for _ in range(j))]
    found = stabilisers(
        group, np.array([word[:-n]], np.uint16), np.array([word[-n:]], np.uint16), must_be_least
    )
    assert found[0, 0] == stabiliser(group, n, word, must_be_least)


@pytest.mark.parametrize(
    ("kind", "entries", "symmetries", "n", "count"),
    [
        ("symmetric", [0, 1], {"relabelling"}, 8, 12_346),  # graphs, OEIS A000088
        ("skew", [-1, 1], {"relabelling"}, 8, 6_880),  # tournaments, A000568
        ("symmetric", [-1, 1], SIMILAR, 9, 2_038),  # two-graphs, A002854
        ("general", [0, 1], {"relabelling"}, 5, 9_608),  # digraphs, A000273
    ],
)
def test_known_counts_of_orbits(kind, entries, symmetries, n, count):
    (grid,) = spaces.matrices(n, kind, entries, [0]).parts
    table = grid.orbits(frozenset(symmetries)).leading(n)
    assert (len(table.codes), int(table.weights.sum())) == (count, grid.size)


def test_units_and_leading_give_the_same_matrices():
    orbits = spaces.matrices(5, "symmetric", [-1, 0, 1], [0, 1]).parts[0].orbits(SIMILAR)
    found = [
        (integers(K), weight) for unit in range(orbits.units) for K, weight in orbits.representatives(unit)
    ]
    table = orbits.leading(5)
    assert found == list(zip(matrices(table, 5), table.weights.tolist(), strict=True))


def test_weights_past_a_word():
    (grid,) = spaces.kernels_on(nx.path_graph(66), "symmetric", [-1, 1], [1]).parts
    assert grid.orbits(frozenset({"switching"})).leading(3).weights.tolist() == [4]
    (grid,) = spaces.matrices(21, "symmetric", [0], [0, 1]).parts
    weights = grid.orbits(frozenset({"relabelling"})).leading(21).weights
    assert (weights.dtype, weights.tolist()) == (object, [math.comb(21, k) for k in range(22)])


def test_too_many_orbits_are_refused_and_a_deadline_is_kept():
    orbits = spaces.matrices(9, "signed", [-3, 3], [0]).parts[0].orbits(SIMILAR)
    with pytest.raises(LimitError, match="orbits of 9×9"):
        orbits.leading(9)
    with pytest.raises(BudgetSpent), Deadline(0).polled():
        orbits.leading(7)


@pytest.mark.parametrize("symmetry", SYMMETRIES)
def test_random_images_are_the_orbit(symmetry):
    rows, values = ((1, 2, 3), (4, 5, 6), (7, 8, 9)), range(-9, 10)
    codes = random_images(
        np.tile(np.array(rows, np.int32) + 9, (400, 1, 1)), values, symmetry, np.random.default_rng(0)
    )
    assert {tuple(map(tuple, image)) for image in (codes - 9).tolist()} | {rows} == orbit(rows, [symmetry])
