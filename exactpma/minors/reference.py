"""The plain reference: one determinant a subset."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import TypeVar

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, subset_of
from exactpma.minors.table import ListedMinors
from exactpma.runtime.budget import Deadline
from exactpma.runtime.progress import track

Step = TypeVar("Step")


def subsets_to_order(n: int, max_order: int) -> Iterator[Subset]:
    """Non-empty subsets: in mask order for a full table, else by size and then lexicographically."""
    if max_order < n:
        for size in range(1, max_order + 1):
            yield from combinations(range(n), size)
        return
    low = min(n, 10)
    heads: list[Subset] = [()]
    for item in range(low):
        heads += [(*head, item) for head in heads]
    yield from heads[1:]
    for block in range(1, 1 << (n - low)):
        tail = subset_of(block << low)
        yield from [head + tail for head in heads]


def paced(steps: Iterable[Step], total: int, deadline: Deadline) -> Iterator[Step]:
    """The steps, under a progress bar and a deadline."""
    with track("subsets", total, "subsets") as advance:
        for step in steps:
            deadline.check()
            yield step
            advance(1)


def reference_minors(kernel: Kernel, deadline: Deadline | None = None) -> ListedMinors:
    subsets = paced(subsets_to_order(kernel.n, kernel.n), (1 << kernel.n) - 1, deadline or Deadline())
    return ListedMinors(kernel.n, {subset: kernel.minor(subset) for subset in subsets}, kernel.names)


def first_subset(n: int, wanted: Callable[[Subset], bool], deadline: Deadline) -> Subset | None:
    """The first wanted subset in mask order, the empty one included."""
    return () if wanted(()) else next(filter(wanted, paced(subsets_to_order(n, n), 1 << n, deadline)), None)
