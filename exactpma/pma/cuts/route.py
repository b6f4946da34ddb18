"""The cut-transposes that turn one irreducible matrix into another with the same minors."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number
from exactpma.pma.cuts.colours import colourings
from exactpma.pma.cuts.transposing import Rows, similarity, transposed_at
from exactpma.pma.cuts.tree import Colours, decompose, in_line, joined


@dataclass(frozen=True)
class Route:
    """Transpose each of `cuts` in turn, then the whole if `transposed`, and conjugate by diag(scales)."""

    cuts: tuple[Subset, ...]
    transposed: bool
    scales: tuple[Number, ...]


def find_route(a: Kernel, b: Kernel, generator: random.Random) -> Route | None:
    """Fewer than N steps, each checked exactly. None if the minors differ, or by rare bad luck."""
    coloured = colourings([a, b], generator) if a.n > 3 else None
    if coloured is None:
        return None
    root, (start, end) = coloured
    others = tuple(i for i in range(a.n) if i != root)
    # Reversing every pair is a plain transposition, which commutes with the other steps and comes last.
    cuts = tuple(side for side in _reversals(start, end, others) if side != others)
    rows: Rows | None = a.rows
    for side in cuts:
        rows = rows and transposed_at(rows, side)
    found = rows and similarity(rows, b.rows)
    return Route(cuts, *found) if found else None


def _reversals(start: Colours, end: Colours, items: Subset) -> Iterator[Subset]:
    """From the outside in: turn each prime node the right way, and sort the children of each linear one."""
    turned: set[int] = set()
    for node in decompose(start, items):
        backwards = node.children[0][0] in turned
        if node.kind == "linear":
            order = list(reversed(node.children) if backwards else node.children)
            for place, child in enumerate(in_line(end, order)):
                if len(run := order[place : order.index(child) + 1]) > 1:
                    order[place : place + len(run)] = reversed(run)
                    turned ^= set(joined(run))
                    yield joined(run)
        elif node.directed_pair:
            i, j = node.directed_pair
            if (start[i][j] == end[i][j]) == backwards:
                turned ^= set(node.items)
                yield node.items
