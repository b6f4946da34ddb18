"""Finite fields, complex entries and graphs on the compiled engine, on one thread, in processor time.
The peer is the Python engine on a sample of the same space. For nauty's graphs it is a NumPy script that
reads them from `geng` and calls `eigvalsh` in batches, and both times include geng's.
"""

import os
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Row, duration, in_new_process
from exactpma import spaces, tally
from exactpma.graphs import laplacian
from exactpma.spaces.networks import _geng

SAMPLE = 2_000
TEN_NODES = """
from benchmarks.bench_families import processor_time, unlabelled
print(processor_time(lambda: unlabelled(10)))
"""


def processor_time(work: Callable[[], object]) -> float:
    """Of this process and its children."""
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def rank(K: Any) -> Any:
    return K.rank()


def determinant(K: Any) -> Any:
    return K.det()


def spanning_trees(G: Any) -> Any:
    return laplacian(G)[1:, 1:].det()


def has_odd_spanning_trees(G: Any) -> Any:
    return spanning_trees(G) % 2


def against_python(what: str, function: Callable[[Any], Any], space: spaces.Space) -> Row:
    assert space.size
    assert tally(function, space, jobs=1).engine == "compiled"
    ours = processor_time(lambda: tally(function, space, jobs=1)) / space.size
    peer = processor_time(lambda: tally(function, space.sample(SAMPLE), jobs=1, engine="python")) / SAMPLE
    measured = f"{duration(ours)} a case on {space.size:,}: {peer / ours:,.0f} times faster"
    return Row(what, measured, "1,000 times", peer / ours >= 1_000)


def unlabelled(n: int) -> None:
    assert tally(has_odd_spanning_trees, spaces.graphs(n).up_to("relabelling"), jobs=1).engine == "compiled"


def in_floats(n: int) -> None:
    lines = subprocess.run([_geng(), "-q", str(n)], check=True, capture_output=True).stdout
    sextets = np.frombuffer(lines, np.uint8).reshape(lines.count(b"\n"), -1)[:, 1:-1] - 63
    bits = np.unpackbits(sextets[:, :, None], axis=2)[:, :, 2:].reshape(len(sextets), -1)
    below, items = np.tril_indices(n, -1), np.arange(n)
    for batch in np.array_split(bits, 32):
        L = np.zeros((len(batch), n, n))
        L[:, below[0], below[1]] = L[:, below[1], below[0]] = -1.0 * batch[:, : len(below[0])]
        L[:, items, items] = -L.sum(axis=2)
        np.bincount(np.rint(np.linalg.eigvalsh(L)[:, 1:].prod(axis=1) / n).astype(int) % 2)


def rows() -> Iterator[Row]:
    yield against_python("a tally of ranks, 5×5 over GF(2)", rank, spaces.matrices(5, field=2))
    yield against_python("a tally of ranks, 4×4 over GF(3)", rank, spaces.matrices(4, field=3))
    yield against_python(
        "a tally of ranks, symmetric 4×4 over GF(4)", rank, spaces.matrices(4, "symmetric", field=4)
    )
    units = spaces.matrices(5, "hermitian", [0, 1, -1, "i", "-i"], [0])
    yield against_python("a tally of determinants, Hermitian 5×5", determinant, units)
    yield against_python(
        "the parity of spanning trees, labelled graphs of 7 nodes", has_odd_spanning_trees, spaces.graphs(7)
    )
    unlabelled(9)
    ours, peer = processor_time(lambda: unlabelled(9)), processor_time(lambda: in_floats(9))
    measured = f"{duration(ours)}, {ours / peer:.2f} of NumPy's {duration(peer)}"
    yield Row(
        "the same on the 274,668 unlabelled graphs of 9 nodes", measured, "3 times NumPy", ours <= 3 * peer
    )
    _, gigabytes, seconds = in_new_process(TEN_NODES)
    measured = f"{duration(float(seconds))}, {gigabytes:.2f} GB"
    yield Row("the same on the 12,005,168 of 10 nodes", measured, "1 GB", gigabytes < 1)
