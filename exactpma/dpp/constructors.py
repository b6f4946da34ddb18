"""Signed block kernels, and random admissible signed kernels."""

import itertools
import math
import random
from collections.abc import Iterable
from fractions import Fraction

from exactpma.graphs.signed import Edge
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number, to_number
from exactpma.numbers.rationals import to_fraction
from exactpma.runtime.arguments import NumberLike, seed_or_fresh, whole
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import np, nx
from exactpma.runtime.limits import MAX_ITEMS

_DIGITS = 6


def block_kernel(
    sizes: Iterable[int], diagonal: NumberLike | Iterable[NumberLike], within: NumberLike, between: NumberLike
) -> Kernel:
    """Consecutive groups of these sizes, whose items attract within a group and repel between groups.

    Above the diagonal the entries are `within` or `between`; below it, `-within` or `between`. `diagonal`
    is one number or one for each item. The kernel is built as asked, admissible or not.

    Parameters
    ----------
    sizes
        The number of items in each group.
    diagonal, within, between
        The entries.

    Returns
    -------
    Kernel

    Raises
    ------
    InputError
        A size is not positive, or the diagonal has the wrong length.

    Examples
    --------
    >>> print(block_kernel([2, 1], "1/2", "1/4", "1/8"))
     1/2  1/4  1/8
    -1/4  1/2  1/8
     1/8  1/8  1/2
    """
    sizes = [whole("a group's size", size, least=1) for size in sizes]
    n = _item_count(sum(sizes))
    groups = [group for group, size in enumerate(sizes) for _ in range(size)]
    entries = diagonal if isinstance(diagonal, Iterable) and not isinstance(diagonal, str) else [diagonal] * n
    chances = list(map(to_number, entries))
    if len(chances) != n:
        raise InputError(f"the diagonal has {len(chances)} values for {n} items; give one, or one for each")
    above, across = to_number(within), to_number(between)
    below = -above

    def entry(i: int, j: int) -> Number:
        if groups[i] != groups[j]:
            return across
        if i == j:
            return chances[i]
        return above if i < j else below

    return Kernel([[entry(i, j) for j in range(n)] for i in range(n)])


def random_kernel(
    n: int | None = None,
    *,
    graph: "nx.Graph | None" = None,
    seed: int | None = None,
    attracting: NumberLike = "1/2",
    diagonal: tuple[NumberLike, NumberLike] = ("0.35", "0.65"),
    strength: NumberLike = "0.95",
) -> Kernel:
    """A signed kernel with decimal entries that is proved admissible, at any size.

    It is dense on `n` items, or has the edges of `graph`: a NetworkX graph, whose nodes become the items,
    or pairs of indices below `n`. A pair attracts with probability `attracting` (0 gives a symmetric
    kernel), unless its edge has a `sign`: -1 attracts, +1 repels. The diagonal is uniform on the range
    `diagonal`. The other entries are `strength` times the most that ‖2K - I‖ ≤ 1 allows.

    Parameters
    ----------
    n, graph
        The items, and which pairs are tied.
    seed
        It fixes the kernel. Without one, every call draws afresh.
    attracting, diagonal, strength
        How the entries are drawn.

    Returns
    -------
    Kernel

    Raises
    ------
    InputError
        An option is out of its range, or an edge would round to 0.

    Examples
    --------
    >>> random_kernel(5, attracting=0).is_symmetric
    True
    """
    from exactpma.dpp.repairing import largest_scale, rounded_contraction

    n, names, edges = _pattern(n, graph)
    share, scale = _unit_fraction(attracting, "attracting"), _unit_fraction(strength, "strength")
    if not isinstance(diagonal, list | tuple) or len(diagonal) != 2:
        raise InputError(f"the diagonal range is {quoted(diagonal)}; give its two ends, such as 0.2 and 0.4")
    low, high = (_unit_fraction(end, "an end of the diagonal range") for end in diagonal)
    if not 0 < low <= high < 1:
        raise InputError(f"the diagonal range is {low} to {high}; give ends in order, strictly inside 0 to 1")
    draws = random.Random(seed_or_fresh(seed))
    chances = [low + (high - low) * Fraction(int(draws.random() * 101), 100) for _ in range(n)]
    spreads = [math.sqrt(p * (1 - p)) for p in chances]
    entries = np.zeros((n, n))
    for (i, j), edge_sign in edges.items():
        size = (1 + draws.random()) * spreads[i] * spreads[j]
        entries[i, j] = size if draws.random() < 0.5 else -size
        attracts = draws.random() < share
        entries[j, i] = entries[i, j] * (edge_sign or (-1 if attracts else 1))
    entries *= float(scale) * largest_scale(np.array(chances, dtype=float), entries, most=1024.0)
    kernel = rounded_contraction(chances, entries, _DIGITS, names)
    if scale and not all(kernel[edge] for edge in edges):
        raise InputError(
            f"an edge rounds to 0 at {_DIGITS} decimals; raise the strength, or move the diagonal towards 1/2"
        )
    return kernel


def _item_count(n: int | None) -> int:
    if (count := whole("the number of items", n, least=1)) > MAX_ITEMS:
        raise LimitError(f"{count:,} items are past the limit of {MAX_ITEMS:,}; ask for fewer")
    return count


def _unit_fraction(value: NumberLike, what: str) -> Fraction:
    if not 0 <= (number := to_fraction(value)) <= 1:
        raise InputError(f"{what} is {quoted(value)}; give a number from 0 to 1")
    return number


def _pattern(
    n: int | None, graph: "nx.Graph | None"
) -> tuple[int, list[object] | None, dict[Edge, int | None]]:
    """The number of items, their names, and the edges (i, j), i < j, each with its sign if it has one."""
    if graph is None:
        n = _item_count(n)
        return n, None, dict.fromkeys(itertools.combinations(range(n), 2))
    names = None
    if hasattr(graph, "nodes"):
        nodes = list(graph.nodes)
        if n not in (None, len(nodes)):
            raise InputError(f"n is {n}, but the graph has {len(nodes)} nodes; give the graph alone")
        n = len(nodes)
        names = None if set(nodes) == set(range(n)) else nodes
        index = {node: i for i, node in enumerate(names or range(n))}
        signed = [((index[a], index[b]), edge_sign) for a, b, edge_sign in graph.edges(data="sign")]
    else:
        signed = [(pair, None) for pair in graph]
    n = _item_count(n)
    edges = {}
    for pair, edge_sign in signed:
        ends = sorted(whole("an end of an edge", end) for end in pair) if isinstance(pair, Iterable) else []
        if len(ends) != 2 or not ends[0] < ends[1] < n:
            raise InputError(f"the edge {quoted(pair)} will not do; give two different indices below {n}")
        if edge_sign not in (None, 1, -1):
            raise InputError(f"the edge {quoted(pair)} has the sign {quoted(edge_sign)}; give 1 or -1")
        edges[ends[0], ends[1]] = edge_sign
    return n, names, dict(sorted(edges.items()))
