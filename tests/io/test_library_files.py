"""What the real libraries write reads back equal, or is refused with the cause."""

import random
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from exactpma import InputError, Kernel, io
from exactpma.numbers.rationals import to_fraction
from tests.io.library_writers import ARRAYS, BASKETS, FRAMES, GRAPHS, MATRICES, UNNAMED_GRAPHS

WORDS = ["tea", "rice", "oat", "fig", "yam", "rye", "nut", "egg"]
SEEDS = pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 80), marks=pytest.mark.slow)])


def read_back(read, write, path, value):
    """What was read; or None, after a refusal that this writer may get and that gives a mend."""
    write(path, value)
    try:
        return read(path)
    except InputError as error:
        if not (hasattr(write, "may_refuse") and re.search("; [a-z]", str(error))):
            raise
        return None


def numbers(seed, height, width):
    draw = np.random.default_rng(seed)
    return (
        draw.integers(-9, 10, (height, width))
        if seed % 4 == 3
        else draw.normal(size=(height, width)).round(2)
    )


def matrix(seed):
    n = 2 + seed % 5
    array = numbers(seed, n, n)
    return [array, np.triu(array) + np.triu(array, 1).T, np.triu(array, 1) - np.triu(array, 1).T][seed % 3]


def table(seed):
    return numbers(seed, 5 + seed % 7, 2 + seed % 3)


def graph(seed, named=True):
    draw, n = random.Random(seed), 3 + seed % 5
    found = nx.random_labeled_tree(n, seed=seed)
    found.add_edges_from(draw.sample(range(n), 2) for _ in range(seed % 3))
    if seed % 4 > 1:
        nx.set_edge_attributes(found, {e: draw.choice([0.5, 2, 3]) for e in found.edges}, "weight")
    return nx.relabel_nodes(found, dict(enumerate(WORDS))) if named and seed % 2 else found


def baskets(seed):
    draw = random.Random(seed)
    items = WORDS[:4] if seed % 2 else [1, 2, 3, 4]
    return [*(sorted(draw.sample(items, draw.randrange(4))) for _ in range(6 + seed % 5)), sorted(items)]


def edge_set(found, name=str):
    return {frozenset(map(name, edge)) for edge in found.edges}


@SEEDS
@pytest.mark.parametrize("name", MATRICES)
def test_matrices(tmp_path, name, seeds):
    for seed in seeds:
        array, labels = matrix(seed), WORDS[: 2 + seed % 5] if seed % 2 else None
        back = read_back(io.read_matrix, MATRICES[name], tmp_path / name, pd.DataFrame(array, labels, labels))
        assert back is None or back == Kernel(array), seed
        if back and labels and name in FRAMES and "bare" not in name:
            assert list(back.names) == labels, seed


@SEEDS
@pytest.mark.parametrize("name", ARRAYS | FRAMES)
def test_tables(tmp_path, name, seeds):
    for seed in seeds:
        array = table(seed)
        value = pd.DataFrame(array, columns=WORDS[: array.shape[1]] if seed % 2 else None)
        back = read_back(io.read_table, (ARRAYS | FRAMES)[name], tmp_path / name, value)
        assert back is None or back.numbers() == [list(map(to_fraction, row)) for row in array], seed


@pytest.mark.parametrize(
    "name", ["savetxt.txt", "savetxt.csv", "17g.tsv", "17.mtx", "17g.csv", "default.csv"]
)
def test_doubles_of_every_size_mean_what_they_do_in_an_array(tmp_path, name):
    draw = np.random.default_rng(0)
    array = draw.normal(size=(12, 12)) * 10.0 ** draw.integers(-30, 30, (12, 12))
    if name == "default.csv":  # it prints a large whole number rounded, and text means what it says
        array[abs(array) > 2**53] = 0.5
    assert read_back(io.read_matrix, MATRICES[name], tmp_path / name, array) == Kernel(array)


@SEEDS
@pytest.mark.parametrize("name", GRAPHS)
def test_graphs(tmp_path, name, seeds):
    for seed in seeds:
        back = read_back(io.read_graph, GRAPHS[name], tmp_path / name, graph(seed))
        assert back is None or (edge_set(back), len(back)) == (edge_set(graph(seed)), len(graph(seed))), seed


@SEEDS
@pytest.mark.parametrize("name", UNNAMED_GRAPHS)
def test_graphs_whose_nodes_are_numbered_by_place(tmp_path, name, seeds):
    for seed in seeds:
        back = read_back(io.read_graph, UNNAMED_GRAPHS[name], tmp_path / name, graph(seed, named=False))
        assert back is None or edge_set(back) == edge_set(graph(seed, named=False), lambda u: str(u + 1)), (
            seed
        )


@SEEDS
@pytest.mark.parametrize("name", BASKETS)
def test_baskets(tmp_path, name, seeds):
    for seed in seeds:
        back = read_back(io.read_baskets, BASKETS[name], tmp_path / name, baskets(seed))
        found = back and [{back.names[i] for i in basket} for basket in back]
        assert back is None or found == [set(map(str, basket)) for basket in baskets(seed)], seed
