"""Orbits under relabelling, switching and transposition, on one thread with a warm cache of compiled code.
The peer is the plain Python test of whether a matrix is least, on the same candidates.
"""

from collections.abc import Iterator
from unittest.mock import patch

from benchmarks.harness import Row, best_time, duration
from exactpma import relations, spaces
from exactpma.spaces.symmetry import SIMILARITIES, orbits


def listed(n: int, kind: str, entries: list[int], diagonal: list[int]) -> tuple[float, int]:
    counts = []

    def work() -> None:
        orbits._least_words.cache_clear()
        found = spaces.matrices(n, kind, entries, diagonal).parts[0].orbits(SIMILARITIES)
        assert found
        counts.append(len(found.leading(n).codes))

    return best_time(work, 1, warm_up=False), counts[0]


def rows() -> Iterator[Row]:
    small = 5, "symmetric", [-1, 0, 1], [0, 1]
    with patch.object(orbits, "PLAIN_CANDIDATES", 0):
        ours = min(listed(*small)[0] for _ in range(3))
    with patch.object(orbits, "PLAIN_CANDIDATES", 10**9):
        peer, count = listed(*small)
    yield Row(f"{count:,} orbits, against Python", f"{duration(ours)}: {peer / ours:,.0f} times faster")
    for what, family in {
        "signed ±1, N = 6": (6, "signed", [-1, 1], [0]),
        "skew ±1, N = 9": (9, "skew", [-1, 1], [0]),
        "symmetric {-1, 0, 1}, N = 6": (6, "symmetric", [-1, 0, 1], [-1, 0, 1]),
    }.items():
        seconds, count = listed(*family)
        yield Row(what, f"{duration(seconds)} for {count:,} orbits")
    seconds = best_time(lambda: relations(4, "signed", 7), 1, warm_up=False)
    yield Row("the relations of degree 7 of signed matrices, N = 4", duration(seconds))
