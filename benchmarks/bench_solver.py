"""`solve_pma` recovers a kernel with random signs and 6-digit entries from an oracle, which answers with one
FLINT determinant. Own time is the whole less the time inside the oracle. Each answer is checked afterwards,
by finding the similarity to the hidden kernel. The full lists are timed from a finished table."""

import random
import time
from collections.abc import Iterator
from itertools import combinations

import networkx as nx

from benchmarks.harness import Row, best_time, duration
from exactpma import Kernel, equivalent, principal_minors, solve_pma

FAMILIES = {
    "dense": nx.complete_graph,
    "cycle": nx.cycle_graph,
    "grid": lambda n: nx.convert_node_labels_to_integers(nx.grid_2d_graph(*GRIDS[n])),
    "random, mean degree 3": lambda n: nx.gnm_random_graph(n, 3 * n // 2, seed=n),
}
GRIDS = {20: (4, 5), 50: (5, 10), 100: (10, 10), 200: (10, 20)}


def signed_kernel(n: int, edges: list[tuple[int, int]], largest: int, negative: float = 0.5) -> Kernel:
    generator = random.Random(n)
    rows = [[generator.randint(1, largest) * (i == j) for j in range(n)] for i in range(n)]
    for i, j in edges:
        rows[i][j] = generator.choice((1, -1)) * generator.randint(1, largest)
        rows[j][i] = -rows[i][j] if generator.random() < negative else rows[i][j]
    return Kernel(rows)


def from_oracle(name: str, kernel: Kernel) -> Row:
    inside = 0.0

    def oracle(subset: tuple[int, ...]) -> object:
        nonlocal inside
        start = time.perf_counter()
        value = kernel.minor(subset)
        inside += time.perf_counter() - start
        return value

    kernel.minor([0])  # the kernel's one-off preparation is no part of a query
    start = time.perf_counter()
    result = solve_pma(oracle, n=kernel.n)
    own = time.perf_counter() - start - inside
    share = result.queries / kernel.n**2
    dense = name == "dense"
    quick = own <= 3 * inside if dense else own <= 5 * inside or own < 10
    right = result.status == "solved" and equivalent(result.kernel, kernel).equivalent is True
    return Row(
        f"oracle, {name}, N = {kernel.n}",
        f"{result.queries:,} queries ({share:.2f} N²) to order {max(map(len, result.compared))}; "
        f"own time {duration(own)}, {own / inside:.1f} times the oracle's",
        "2 N²; 3 times" if dense else "2 N²; 5 times or 10 s",
        right and share <= 2 and quick,
    )


def from_list(name: str, kernel: Kernel) -> Row:
    minors = principal_minors(kernel)
    seconds = best_time(lambda: solve_pma(minors, jobs=1))
    solved = solve_pma(minors).status == "solved"
    return Row(f"full list, {name}, N = {kernel.n}", duration(seconds), "< 10 s", solved and seconds < 10)


def rows() -> Iterator[Row]:
    for name, family in FAMILIES.items():
        for n in GRIDS:
            yield from_oracle(name, signed_kernel(n, list(family(n).edges), 10**6))
    yield from_oracle("dense", signed_kernel(1000, list(combinations(range(1000), 2)), 10**6))
    yield from_oracle("dense, skew", signed_kernel(100, list(combinations(range(100), 2)), 10**6, negative=1))
    pairs = list(combinations(range(12), 2))
    yield from_list("entries ±1", signed_kernel(12, pairs, 1))
    yield from_list("entries ±1, skew", signed_kernel(12, pairs, 1, negative=1))
    yield from_list(
        "transitive tournament", Kernel([[(i < j) - (i > j) for j in range(12)] for i in range(12)])
    )
