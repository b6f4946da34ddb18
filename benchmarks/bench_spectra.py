"""Brouwer's conjecture on every graph from nauty, on one thread, in the CPU time of a new process and its
children. The peer is a script on batches of `numpy.linalg.eigvalsh`, which needs a tolerance at the ties.
"""

import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, duration

OURS = """
from math import comb
from exactpma import claim, spaces, verify
from exactpma.graphs import laplacian

@claim(over=spaces.graphs({n}).up_to("relabelling"))
def brouwer(G):
    descending = laplacian(G).eigenvalues()[::-1]
    return all(sum(descending[:k]) <= G.number_of_edges() + comb(k + 1, 2) for k in range(1, len(G) + 1))

if __name__ == "__main__":
    result = verify(brouwer, jobs=1)
    assert (result.verdict, result.engine) == ("holds", "compiled")
    print(result.cases)
"""
PEER = """
import subprocess
import numpy as np

n, count = {n}, 0
j, i = np.tril_indices(n, -1)
k, width = np.arange(1, n + 1), 2 + (len(i) + 5) // 6
graphs = subprocess.Popen([{geng!r}, "-q", str(n)], stdout=subprocess.PIPE)
while text := graphs.stdout.read(width << 14):
    sextets = np.frombuffer(text, np.uint8).reshape(-1, width)[:, 1:-1] - 63
    edges = np.unpackbits(sextets[:, :, None], axis=2)[:, :, 2:].reshape(len(sextets), -1)[:, : len(i)]
    L = np.zeros((len(edges), n, n))
    L[:, i, j] = L[:, j, i] = -1.0 * edges
    L[:, k - 1, k - 1] = -L.sum(axis=2)
    sums = np.linalg.eigvalsh(L)[:, ::-1].cumsum(axis=1)
    assert (sums <= edges.sum(axis=1)[:, None] + k * (k + 1) / 2 + 1e-9).all()
    count += len(edges)
graphs.wait()
print(count)
"""


def measured(code: str) -> tuple[float, float, int]:
    """CPU seconds, the peak memory in GB of the largest process so far, and the number printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with TemporaryDirectory() as folder:  # a script in a file, since the tracer reads a claim's source
        (script := Path(folder, "script.py")).write_text(code)
        printed = subprocess.run([sys.executable, script], check=True, stdout=subprocess.PIPE).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, after.ru_maxrss * 1024 / 1e9, int(printed)


def rows() -> Iterator[Row]:
    geng = shutil.which("nauty-geng") or shutil.which("geng")
    if not geng:
        yield Row("Brouwer's conjecture", "not run: nauty is not installed")
        return
    for n, repeats in ((9, 3), (10, 1)):
        ours, memory, count = min(measured(OURS.format(n=n)) for _ in range(repeats))
        peer, _, peer_count = min(measured(PEER.format(n=n, geng=geng)) for _ in range(repeats))
        assert count == peer_count
        text = f"{duration(ours)} and {memory:.2f} GB: {ours / peer:.2f} times the peer's time"
        yield Row(f"{count:,} graphs of {n} nodes", text, "3 times, in 1 GB", ours <= 3 * peer and memory < 1)
