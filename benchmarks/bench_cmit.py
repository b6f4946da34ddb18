"""CMIT at p = 100 and eta = 2, on one thread after warm-up, against float peers on the same input.

The NumPy peer does all 24 million tests by rank-one Schur updates and keeps each pair's least rho². The other
peer is causal-learn's stable skeleton search to depth 2, with Fisher's z at level 0.01. Our time covers the
whole answer: exact covariance or proof of definiteness, graph, separators and margin. The data are 1,000
samples of a sparse model, as full doubles and rounded to 6 decimals. The exact covariances invert sparse
precision matrices whose entries have 3 or 16 digits. At threshold 0 every true zero has to be found and
proved.
"""

import os
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, best_time, duration, in_new_process
from exactpma.graphical import DiscreteModel, GaussianModel, IsingModel, cmit

P, SAMPLES, THRESHOLD = 100, 1000, "0.01"


def sparse_model(graph: nx.Graph, digits: int = 3) -> GaussianModel:
    generator = random.Random(1)
    rows = [[Fraction(i == j) for j in graph] for i in graph]
    for i, j in graph.edges:
        size = Fraction(generator.randrange(18 * 10 ** (digits - 2), 26 * 10 ** (digits - 2)), 10**digits)
        rows[i][j] = rows[j][i] = generator.choice([-1, 1]) * size
    return GaussianModel.from_precision(rows)


def samples(p: int) -> np.ndarray:
    covariance = np.linalg.inv(sparse_model(nx.random_regular_graph(3, p, seed=1)).precision.to_numpy(float))
    return np.random.default_rng(1).standard_normal((SAMPLES, p)) @ np.linalg.cholesky(covariance).T


def float_sweep(covariance: np.ndarray) -> np.ndarray:
    """Each pair's least rho² over the sets of at most two other variables."""
    least = np.ones_like(covariance)

    def visit(conditional: np.ndarray, first: int, depth: int) -> None:
        variances = conditional.diagonal()
        np.fmin(least, conditional**2 / np.outer(variances, variances), out=least)
        for k in range(first, len(conditional) if depth else 0):
            reduced = conditional - np.outer(conditional[k], conditional[k] / conditional[k, k])
            reduced[k, k] = np.nan
            visit(reduced, k + 1, depth - 1)

    visit(covariance, 0, 2)
    return least


def learn_from_data(data: np.ndarray, threshold: str = THRESHOLD) -> object:
    return cmit(GaussianModel.from_data(data), 2, threshold, jobs=1)


def against(what: str, work: Callable[[], object], peer: float, most: float | None) -> Row:
    seconds = best_time(work)
    measured = f"{duration(seconds)}, {seconds / peer:.2f} of the NumPy sweep's {duration(peer)}"
    return Row(what, measured, *(() if most is None else (f"at most {most:g}", seconds <= most * peer)))


def sampled_rows(data: np.ndarray, peer: float) -> Iterator[Row]:
    from causallearn.utils.cit import CIT
    from causallearn.utils.PCUtils.SkeletonDiscovery import skeleton_discovery

    kept = np.argwhere(np.triu(float_sweep(np.cov(data.T)) > -np.expm1(-2 * float(THRESHOLD)), 1))
    assert learn_from_data(data).edges == tuple(map(tuple, kept.tolist())), "the peers disagree"
    covariance = GaussianModel.from_data(data).covariance
    yield against("CMIT from the sample covariance", partial(cmit, covariance, 2, THRESHOLD, jobs=1), peer, 1)
    integers = np.rint(np.cov(data.T) * 10**6).astype(np.int64)
    yield against(
        "CMIT from a NumPy array of integers to `.graph`",
        lambda: cmit(integers, 2, THRESHOLD, jobs=1).graph,
        peer,
        0.15,
    )
    yield against("CMIT from data of 6 decimals", partial(learn_from_data, data.round(6)), peer, 1)
    yield against("CMIT from data of full doubles", partial(learn_from_data, data), peer, 1)
    yield against(
        "the same at threshold 0, where no pair ends early", partial(learn_from_data, data, "0"), peer, None
    )
    ours = best_time(partial(learn_from_data, data))
    theirs = best_time(
        lambda: skeleton_discovery(data, 0.01, CIT(data, "fisherz"), show_progress=False, max_k=2), 2, False
    )
    measured = f"{theirs / ours:.0f} times faster than causal-learn's {duration(theirs)}"
    yield Row("CMIT from data of full doubles, against PC", measured, "at least 20", theirs >= 20 * ours)


def exact_rows(peer: float) -> Iterator[Row]:
    graphs = {
        "tree": nx.balanced_tree(2, 6).subgraph(range(P)),
        "cycle": nx.cycle_graph(P),
        "cubic graph": nx.random_regular_graph(3, P, seed=1),
    }
    for name, graph in graphs.items():
        for digits in (3, 16):
            covariance = sparse_model(graph, digits).covariance
            length = len(covariance.to_strings()[0][0])
            for threshold in ("0.001", "0"):
                what = f"exact covariance of a {name} ({length:,} characters an entry), threshold {threshold}"
                yield against(what, partial(cmit, covariance, 2, threshold, jobs=1), peer, 3)


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        data = samples(P)
        peer = best_time(lambda: float_sweep(np.cov(data.T)))
        yield from sampled_rows(data, peer)
        yield from exact_rows(peer)
        spins = IsingModel.from_tanh(nx.to_numpy_array(nx.circular_ladder_graph(P // 2)) / 4).sample(
            SAMPLES, seed=0
        )
        seconds = best_time(lambda: cmit(DiscreteModel(spins), 2, THRESHOLD, jobs=1))
        yield Row("CMIT from 1,000 samples of 100 spins", duration(seconds))
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    seconds, peak, _ = in_new_process(
        f"import sys; sys.path.insert(0, {root!r})\n"
        "from benchmarks.bench_cmit import learn_from_data, samples; learn_from_data(samples(500))"
    )
    yield Row("CMIT at p = 500, whole process", f"{peak:.2f} GB, {duration(seconds)}", "under 1 GB", peak < 1)
