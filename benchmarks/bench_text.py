"""The 1,048,575 minors of a signed kernel of 20 items as text, with entries that are hundredths.

Listing starts from the computed table. The peer formats or parses one subset at a time, as we do for partial
or edited lists; it is timed at N = 16, and scaled by the number of minors, which flatters it. Times are
those of the processor.
"""

import gc
import random
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, duration, in_new_process
from exactpma import Kernel, Minors, io, principal_minors
from exactpma.minors.listing import minors_text
from exactpma.minors.table import braced, paced
from exactpma.numbers.conversion import format_number
from exactpma.runtime.budget import Deadline


def kernel(n: int) -> Kernel:
    draw = random.Random(n)
    rows = [[Fraction(draw.randint(40, 60), 100)] * n for _ in range(n)]
    for i in range(n):
        for j in range(i):
            size = Fraction(draw.randint(1, 9), 100)
            rows[i][j], rows[j][i] = draw.choice([size, -size]), draw.choice([size, -size])
    return Kernel(rows)


def by_blocks(minors: Minors) -> str:
    return "\n".join(["# minors", *minors_text(minors, minors.names, ("{", "}  ", "")), ""])


def by_subsets(minors: Minors) -> str:
    pairs = paced(minors.items(), len(minors), Deadline())
    return "".join(f"{braced(subset, minors.names)}  {format_number(x)}\n" for subset, x in pairs)


def timed(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, gc.enable, time.process_time, repeat=2, number=1))


def compared(what: str, ours: float, peer: float) -> Row:
    return Row(what, f"{duration(ours)} against {duration(16 * peer)}: {16 * peer / ours:.1f} times faster")


def rows() -> Iterator[Row]:
    large, small = principal_minors(kernel(20)), principal_minors(kernel(16))
    yield compared("listing", timed(lambda: by_blocks(large)), timed(lambda: by_subsets(small)))
    with tempfile.TemporaryDirectory() as folder:
        for name in ("printed", "minors.csv", "minors.json", "plain.txt"):
            paths = [Path(folder, f"{minors.n}-{name}") for minors in (large, small)]
            for minors, path in zip((large, small), paths, strict=True):
                path.write_text(by_blocks(minors)) if name == "printed" else io.write_minors(minors, path)
            peer = timed(partial(io.read_minors, paths[1], decimal="point"))  # an option takes the plain way
            yield compared(f"reading `{name}`", timed(partial(io.read_minors, paths[0])), peer)
        solve = f"from exactpma.cli.main import main; main(['solve', {str(Path(folder, '20-printed'))!r}])"
        seconds, peak, _ = in_new_process(solve)
        yield Row("`solve` on the printed list, whole process", f"{duration(seconds)}, {peak:.2f} GB")
