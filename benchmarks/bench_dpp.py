"""Sampling against DPPy, and learning against reading the file, each on one core.

Sampling: 2,000 baskets from a dense signed kernel and from a projection, admissibility check included,
against as many calls of DPPy's floating-point `dpp_sampler_generic_kernel`.
Learning: a million baskets of 100 items, drawn from planted kernels; `read_baskets` and `learn` in this
process against `line.split(",")` on each line. The memory is the peak of the whole command in a new process.
"""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import numpy as np
from flint import fmpq_mat

from benchmarks.harness import Row, best_time, duration, in_new_process
from exactpma import Kernel, dpp, io

DRAWS = 2_000
BASKETS = 1_000_000


def rows() -> Iterator[Row]:
    yield _sampling("dense signed", dpp.random_kernel(50, seed=0))
    yield _sampling("projection", _spanning_trees(nx.gnm_random_graph(20, 50, seed=1)))
    for what, diagonal in (("about 50", ("0.35", "0.65")), ("about 10", ("0.05", "0.15"))):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "baskets.txt"
            write_planted(path, diagonal)
            yield from _learning(what, path)


def _spanning_trees(graph: nx.Graph) -> Kernel:
    """The transfer current matrix, whose baskets are the uniform spanning trees."""
    incidence = nx.incidence_matrix(graph, oriented=True).toarray().astype(int)[1:]
    flows = fmpq_mat(incidence.tolist())
    return Kernel(flows.transpose() * (flows * flows.transpose()).inv() * flows)


def _sampling(what: str, kernel: Kernel) -> Row:
    from dppy.exact_sampling import dpp_sampler_generic_kernel

    rounded, state = kernel.to_numpy(float), np.random.RandomState(0)
    ours = best_time(lambda: dpp.sample(kernel, DRAWS, jobs=1, seed=0)) / DRAWS
    theirs = best_time(lambda: [dpp_sampler_generic_kernel(rounded, state) for _ in range(DRAWS)]) / DRAWS
    measured = f"{duration(ours)} a basket; DPPy {duration(theirs)}; ratio {ours / theirs:.2f}"
    return Row(f"Exact sampling, N = {kernel.n}, {what}", measured, "no slower than DPPy", ours <= theirs)


def write_planted(path: Path, diagonal: tuple[str, str]) -> None:
    """Ten independent dense groups of ten items, which are quick to sample: 450 edges and 350 signs."""
    groups = [dpp.random_kernel(10, seed=seed, diagonal=diagonal) for seed in range(10)]
    flags = np.hstack([dpp.sample(K, BASKETS, seed=seed).to_numpy() for seed, K in enumerate(groups)])
    names = np.arange(1, 101).astype(str).astype(object)
    with path.open("w") as file:
        file.writelines(",".join(names[basket]) + "\n" for basket in flags)


def _learning(what: str, path: Path) -> Iterator[Row]:
    def split() -> None:
        with path.open() as file:
            for line in file:
                line.split(",")

    with warnings.catch_warnings(action="ignore"):  # that no basket is empty
        ours = best_time(lambda: dpp.learn(io.read_baskets(path), jobs=1))
    reading = best_time(split)
    title = f"Learning from {BASKETS:,} baskets of 100 items, {what} in each"
    measured = f"{duration(ours)}; reading and splitting {duration(reading)}; ratio {ours / reading:.2f}"
    yield Row(title, measured, "within 3 times", ours <= 3 * reading)
    command = f"from exactpma.cli.main import main\nmain(['dpp', 'learn', {str(path)!r}, '--jobs', '1'])"
    seconds, peak, _ = in_new_process(command)
    yield Row("The same as a command", f"{peak:.2f} GB, {duration(seconds)}", "under 1 GB", peak < 1)
