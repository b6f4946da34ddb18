"""Explain equal minors by cut-transposes and a diagonal similarity, one block at a time.

A principal minor is a signed sum of products of directed cycles. So an entry on no cycle is irrelevant, and
each cycle of two or more items lies inside one 2-connected block of the entries that remain.
"""

import random
from dataclasses import dataclass
from fractions import Fraction

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number
from exactpma.pma.cuts.route import find_route
from exactpma.pma.cuts.transposing import Rows, similarity


@dataclass(frozen=True)
class CutTranspose:
    """In the submatrix on `block`, transpose the side `items` of a cut, as `cut_transpose` does."""

    block: Subset
    items: Subset


@dataclass(frozen=True)
class Similarity:
    """Turn the submatrix M on `block` into D M D⁻¹, or D Mᵀ D⁻¹ if `transposed`, with D = diag(scales)."""

    block: Subset
    transposed: bool
    scales: tuple[Number, ...]


Step = CutTranspose | Similarity


@dataclass(frozen=True)
class Block:
    """On these items `steps` turn A into B. With no steps, every minor of the block was compared instead.

    Where no cut is needed, B = D A D⁻¹ with D = diag(scales), and with Aᵀ for A if `transposed`. Elsewhere
    `scales` is None.
    """

    items: Subset
    transposed: bool = False
    scales: tuple[Number, ...] | None = None
    steps: tuple[Step, ...] = ()


def cycle_entries(kernel: Kernel) -> Rows:
    """The matrix with every entry that lies on no directed cycle set to zero."""
    import networkx as nx

    graph = nx.empty_graph(kernel.n, nx.DiGraph)
    graph.add_edges_from((i, j) for i, row in enumerate(kernel) for j, entry in enumerate(row) if entry)
    component = {i: k for k, items in enumerate(nx.strongly_connected_components(graph)) for i in items}
    zero = Fraction(0)
    return [
        [entry if component[i] == component[j] else zero for j, entry in enumerate(row)]
        for i, row in enumerate(kernel)
    ]


def common_blocks(a: Rows, b: Rows) -> list[Subset]:
    """The blocks of the graph that has an edge wherever either matrix has an entry, smallest first."""
    import networkx as nx

    graph = nx.Graph()
    graph.add_edges_from(
        (i, j) for i in range(len(a)) for j in range(i) if a[i][j] or a[j][i] or b[i][j] or b[j][i]
    )
    blocks = (tuple(sorted(block)) for block in nx.biconnected_components(graph))
    return sorted(blocks, key=lambda block: (len(block), block))


def similar_block(a: Kernel, b: Kernel, items: Subset) -> Block | None:
    """The similarity between two blocks, if there is one."""
    found = similarity(a.rows, b.rows)
    return found and Block(items, *found, steps=(Similarity(items, *found),))


def cut_block(a: Kernel, b: Kernel, items: Subset, generator: random.Random) -> Block | None:
    """The cut-transposes and the similarity between two blocks, if they are found."""
    if (route := find_route(a, b, generator)) is None:
        return None
    cuts = (CutTranspose(items, tuple(items[i] for i in side)) for side in route.cuts)
    return Block(items, steps=(*cuts, Similarity(items, route.transposed, route.scales)))
