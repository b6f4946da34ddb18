"""Local separation numbers of 1,000-node graphs of mean degree 3, at gamma = 4, on one thread.

The peer is what a NetworkX script can do: `minimum_node_cut` inside each ball, which answers the `ball`
convention only. It is timed on 200 evenly spaced pairs, where both must agree, and scaled to all the pairs
that share a ball. Most of the gain is from the pairs that exactpma proves it can skip.
"""

from collections.abc import Iterator
from functools import partial

import networkx as nx

from benchmarks.harness import Row, best_time, duration
from exactpma.graphs import local_separation, local_separator, random_graph
from exactpma.graphs.separators import CONVENTIONS

NODES, DEGREE, GAMMA = 1000, 3, 4


def rows() -> Iterator[Row]:
    for family in ("erdos-renyi", "bounded-degree", "power-law"):
        graph = random_graph(family, NODES, degree=DEGREE, seed=0)
        for convention in CONVENTIONS:
            work = partial(local_separation, graph, GAMMA, convention)
            seconds = best_time(work)
            what = f"eta at gamma = {GAMMA}, {family}, {NODES:,} nodes, {convention}"
            yield Row(what, f"{duration(seconds)} (eta = {work().eta})", "under a minute", seconds < 60)
    yield _against_networkx()


def _against_networkx() -> Row:
    graph = random_graph("erdos-renyi", NODES, degree=DEGREE, seed=0)
    pairs = [
        (i, j)
        for i in graph
        for j, far in nx.single_source_shortest_path_length(graph, i, GAMMA).items()
        if far > 1
    ]
    sample = pairs[:: len(pairs) // 200][:200]
    sizes: list[int] = []
    cuts = (len(nx.minimum_node_cut(nx.ego_graph(graph, i, GAMMA), i, j)) for i, j in sample)
    peer = best_time(lambda: sizes.extend(cuts), repeats=1, warm_up=False) * len(pairs) / len(sample)
    if sizes != [len(local_separator(graph, i, j, GAMMA, "ball")) for i, j in sample]:
        raise AssertionError("NetworkX and exactpma disagree on a separator's size")
    ours = best_time(partial(local_separation, graph, GAMMA, "ball"))
    return Row(
        f"eta in balls against a NetworkX cut for each of {len(pairs):,} pairs (extrapolated)",
        f"{duration(ours)} against {duration(peer)}",
    )
