"""`solve_pma` with `kind="general"` or `"hermitian"`, and `equivalent`, on seeded matrices with entries below
100. A list is timed from a finished table, against the time to make that table with one FLINT determinant a
subset. An oracle's answer is checked afterwards by `equivalent`. The pairs with cuts are glued from eleven
pieces of 20 items, each inside the last, and differ by transposing every other piece, which takes ten nested
cut-transposes, and by a random diagonal similarity; the items are shuffled. Their time includes writing the
certificate and checking it, against one exact determinant of the matrix."""

import json
import random
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from benchmarks.harness import Row, best_time, duration
from exactpma import Kernel, certificates, equivalent, principal_minors, solve_pma
from exactpma.checker import recheck
from exactpma.minors.table import reference_minors
from exactpma.numbers.complexes import complex_number
from exactpma.pma import cut_transpose
from tests.pma.planted import glued, pair_with_cuts, piece, scaled

ENTRIES = range(1, 100)
COMPLEX = [complex_number(Fraction(a), Fraction(b)) for a in range(1, 10) for b in range(-9, 10)]


def from_list(name: str, kind: Any, matrix: Any) -> Row:
    minors = principal_minors(matrix)
    ours = best_time(lambda: solve_pma(minors, kind=kind, jobs=1), 1)
    peer = best_time(lambda: reference_minors(Kernel(matrix)), 1, warm_up=False)
    measured = f"{duration(ours)}, {ours / peer:.1f} times the time to list the minors"
    return Row(
        f"full list, {name}, N = 14", measured, "< 10 s", bool(solve_pma(minors, kind=kind)) and ours < 10
    )


def from_oracle(name: str, kind: Any, matrix: Any) -> Row:
    kernel, results = Kernel(matrix), []
    seconds = best_time(
        lambda: results.append(solve_pma(kernel.minor, kernel.n, kind=kind)), 1, warm_up=False
    )
    share = results[0].queries / kernel.n**2
    measured = f"{results[0].queries:,} queries ({share:.2f} N²), {duration(seconds)}"
    right = bool(results[0] and equivalent(results[0].kernel, kernel))
    return Row(f"oracle, {name}, N = {kernel.n}", measured, "2 N²", right and share <= 2)


def nested_cuts(density: float, rng: random.Random) -> Row:
    rows = piece(20, rng, ENTRIES, density)
    for _ in range(10):
        rows = glued(rows, len(rows) - 1, piece(20, rng, ENTRIES, density))
    a = b = Kernel(rows)
    for start in range(19, 199, 18):
        b = cut_transpose(b, range(start, 200))
    order = rng.sample(range(200), 200)
    a, b = Kernel(a.submatrix(order).rows), Kernel(scaled(b.submatrix(order).rows, rng, ENTRIES))
    verdicts = []
    ours = best_time(
        lambda: verdicts.append(recheck(json.dumps(certificates.equivalence(equivalent(a, b))))),
        1,
        warm_up=False,
    )
    peer = best_time(lambda: Kernel(b.rows).det(), 1, warm_up=False)
    measured = f"{duration(ours)}, {ours / peer:.0f} times one determinant"
    what = f"equivalent, ten nested cuts, pieces of density {density}, N = 200"
    return Row(what, measured, "< 60 s", bool(verdicts[0]) and ours < 60)


def rows() -> Iterator[Row]:
    rng = random.Random(0)

    def with_cuts(sizes: list[int], density: float) -> Any:
        return pair_with_cuts(sizes, rng, lambda n: piece(n, rng, ENTRIES, density))[0]

    yield from_list("dense", "general", piece(14, rng, ENTRIES, 1))
    yield from_list("sparse", "general", piece(14, rng, ENTRIES, 0.15))
    yield from_list("five cuts", "general", with_cuts([4] * 6, 0.3))
    yield from_list("sparse Hermitian", "hermitian", piece(14, rng, COMPLEX, 0.3, hermitian=True))
    yield from_oracle("dense", "general", piece(100, rng, ENTRIES, 1))
    yield from_oracle("entries ±1", "general", piece(100, rng, (1, -1), 1))
    yield from_oracle("dense with six cuts", "general", with_cuts([16] * 7, 1))
    yield from_oracle("dense Hermitian", "hermitian", piece(100, rng, COMPLEX, 1, hermitian=True))
    yield nested_cuts(1, rng)
    yield nested_cuts(0.1, rng)
