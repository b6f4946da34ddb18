"""Seeded random graphs from the families that have small local separators."""

import math
import random
from collections.abc import Callable
from fractions import Fraction

import networkx as nx

from exactpma.graphs.vertex_cuts import distances
from exactpma.numbers.rationals import rational
from exactpma.runtime.arguments import NumberLike, one_of, seed_or_fresh, whole
from exactpma.runtime.errors import InputError, LimitError, quoted

MAX_NODES = 1_000_000
MAX_EDGES = 5_000_000


def _tree(p: int, rng: random.Random) -> nx.Graph:
    return nx.random_labeled_tree(p, seed=rng)


def _bounded_degree(p: int, rng: random.Random, degree: Fraction, girth: int) -> nx.Graph:
    """Add random edges until no more fit the two bounds."""
    if degree % 1:
        raise InputError(f"degree is {quoted(degree)}; a largest degree is a whole number")
    girth = whole("girth", girth, 3)
    adjacency: dict[int, list[int]] = {v: [] for v in range(p)}
    unfinished = list(range(p)) if degree else []
    while unfinished:
        place = rng.randrange(len(unfinished))
        v = unfinished[place]
        partner = None
        if len(adjacency[v]) < degree:
            near = distances(adjacency, [v], girth - 2)
            for tries in (rng.choices(unfinished, k=20), unfinished):  # list them all only when few are left
                if fitting := [w for w in tries if w not in near and len(adjacency[w]) < degree]:
                    partner = rng.choice(fitting)
                    break
        if partner is None:  # distances only shrink and degrees only grow, so v is finished for good
            unfinished[place] = unfinished[-1]
            unfinished.pop()
        else:
            adjacency[v].append(partner)
            adjacency[partner].append(v)
    return nx.Graph(adjacency)


def _erdos_renyi(p: int, rng: random.Random, degree: Fraction) -> nx.Graph:
    chance = float(degree / p)
    return nx.fast_gnp_random_graph(p, chance if chance > 1e-15 else 0, seed=rng)


def _power_law(p: int, rng: random.Random, degree: Fraction, exponent: NumberLike) -> nx.Graph:
    """Chung and Lu's model: each node has a weight, and an edge's chance follows the product of two."""
    tail = rational("exponent", exponent)
    if tail <= 2:
        raise InputError(f"exponent is {quoted(exponent)}; give more than 2, or the mean degree is unbounded")
    weights = [(v + 1) ** -float(1 / (tail - 1)) for v in range(p)]
    scale = float(degree) * p / sum(weights) if degree > 1e-6 else 0
    return nx.expected_degree_graph([scale * weight for weight in weights], seed=rng, selfloops=False)


def _watts_strogatz(p: int, rng: random.Random, degree: Fraction, rewiring: NumberLike) -> nx.Graph:
    if degree % 2 or degree >= p:
        raise InputError(f"degree is {quoted(degree)}; a ring lattice needs an even one below p = {p}")
    if not 0 <= (chance := rational("rewiring", rewiring)) <= 1:
        raise InputError(f"rewiring is {quoted(rewiring)}; give a probability from 0 to 1")
    return nx.watts_strogatz_graph(p, int(degree), float(chance), seed=rng)


def _augmented_grid(p: int, rng: random.Random, degree: Fraction) -> nx.Graph:
    """A square grid filled row by row, plus G(p, degree / p)."""
    width = math.isqrt(p - 1) + 1
    graph = _erdos_renyi(p, rng, degree)
    graph.add_edges_from((v - 1, v) for v in range(p) if v % width)
    graph.add_edges_from((v - width, v) for v in range(width, p))
    return graph


# Each family's builder, and its parameters with their defaults.
FAMILIES: dict[str, tuple[Callable[..., nx.Graph], dict[str, NumberLike]]] = {
    "tree": (_tree, {}),
    "bounded-degree": (_bounded_degree, {"degree": 3, "girth": 5}),
    "erdos-renyi": (_erdos_renyi, {"degree": 1}),
    "power-law": (_power_law, {"degree": 1, "exponent": 3}),
    "watts-strogatz": (_watts_strogatz, {"degree": 2, "rewiring": "0.1"}),
    "augmented-grid": (_augmented_grid, {"degree": "0.5"}),
}


def random_graph(family: str, p: int, *, seed: int | None = None, **parameters: NumberLike) -> nx.Graph:
    """A graph on the nodes 0..p-1. It is drawn from one of these families.

    - `tree`: uniform among the labelled trees.
    - `bounded-degree`: degrees at most `degree` (3), no cycle shorter than `girth` (5), no room for more.
    - `erdos-renyi`: G(p, c/p), where c is `degree` (1).
    - `power-law`: mean `degree` (1), with a tail of the given `exponent` (3).
    - `watts-strogatz`: a ring lattice of even `degree` (2), each edge moved with chance `rewiring` (0.1).
    - `augmented-grid`: a square grid plus G(p, c/p), where c is `degree` (0.5).

    Parameters
    ----------
    family, parameters
        As listed, with the defaults in brackets.
    p
        The number of nodes.
    seed
        It fixes the graph. Without one, every call draws afresh.

    Returns
    -------
    A `networkx.Graph`.

    Raises
    ------
    InputError
        The family is unknown, a parameter does not suit it, or the graph would be too large.

    Examples
    --------
    >>> nx.is_tree(random_graph("tree", 30, seed=1))
    True
    """
    one_of("family", family, FAMILIES)
    build, defaults = FAMILIES[family]
    p = whole("p", p, 1)
    if p > MAX_NODES:
        raise LimitError(f"p is past the limit of {MAX_NODES:,} nodes; ask for a smaller graph")
    for name in sorted(parameters.keys() - defaults.keys()):
        raise InputError(f"the {family} family has no {name}; it takes {', '.join(defaults) or 'only p'}")
    chosen = defaults | parameters
    if "degree" in chosen:
        degree = chosen["degree"] = rational("degree", chosen["degree"])
        if degree < 0 or (degree > p and family != "bounded-degree"):
            raise InputError(f"degree is {quoted(degree)}; give a number from 0 to p = {p}")
        if (degree if degree < p else p) * p > 2 * MAX_EDGES:
            raise LimitError(f"the graph would pass the limit of {MAX_EDGES:,} edges; lower p or the degree")
    drawn = build(p, random.Random(seed_or_fresh(seed)), **chosen)
    graph = nx.empty_graph(p)
    graph.add_edges_from(sorted(map(sorted, drawn.edges)))
    return graph
