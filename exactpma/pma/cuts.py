"""Cuts: splits of the items, two or more on each side, whose off-diagonal blocks both have rank at most 1.

Transposing one side of a cut keeps every principal minor, and so does a diagonal similarity. Chatterjee,
Ghosh, Gurjar and Raj (arXiv 2410.01961) show that irreducible matrices with equal minors are joined by such
steps. This file finds all the cuts of a matrix, and the steps from one matrix to another.

The method is to colour the pairs of items so that cuts become modules (see `modular_decomposition.py`).
Let the row and the column of a *root* r have no zero, and colour (j, k) by A[j,k] / (A[j,r] A[r,k]). A
diagonal similarity keeps the colours. A set without r is a side of a cut exactly when it is a module, and a
cut-transpose reverses the pairs inside it.

With no such root, (A + Y)⁻¹ stands in for A, with Y a random diagonal. The off-diagonal blocks of an inverse
have the same ranks, so it has the same cuts, and for an irreducible A it has no zeros. That is done modulo a
prime where it can be, which may add a false cut but loses no true one: callers confirm each.
"""

import math
import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset, checked_subset
from exactpma.minors.table import braced
from exactpma.numbers.conversion import Number
from exactpma.pma.modular_decomposition import Colours, ModuleNode, in_line, modular_decomposition, union_of
from exactpma.pma.residues import FieldRows, shifted_inverses
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import BudgetSpent, poll, time_limit
from exactpma.runtime.errors import InputError
from exactpma.runtime.libraries import nx

_ATTEMPTS = 20

Rows = Sequence[Sequence[Number]]
_Factors = tuple[list[Number], list[Number]]


@dataclass(frozen=True)
class CutTree:
    """The sides of cuts that avoid one item, the root, are the modules of these nodes."""

    nodes: list[ModuleNode]

    def sides(self) -> Iterator[Subset]:
        """Enough cuts to give all others as unions. The first module, of all but the root, is no cut."""
        modules = (module for node in self.nodes for module in node.modules())
        next(modules, None)
        return modules

    @property
    def choices(self) -> int:
        """The yes-or-no choices that minors leave: one a prime node, one a pair of children in a line."""
        return sum(
            math.comb(len(node.children), 2) if node.kind == "linear" else node.directed_pair is not None
            for node in self.nodes
        )

    @property
    def class_count(self) -> int:
        """How many matrices have these minors, up to diagonal similarity."""
        return math.prod(
            math.factorial(len(node.children)) if node.kind == "linear" else 2
            for node in self.nodes
            if node.directed_pair
        )


def cut_tree(kernel: Kernel) -> CutTree:
    """The cuts of an irreducible matrix, each confirmed exactly."""
    generator = random.Random(0)
    for _ in range(_ATTEMPTS):
        if coloured := _colourings([kernel], generator):
            root, (colours,) = coloured
            tree = CutTree(modular_decomposition(colours, _outside([root], kernel.n)))
            if all(_factors(kernel.rows, side) for side in tree.sides()):
                return tree
    raise BudgetSpent("no random shift revealed the cuts")


def second_matrix(kernel: Kernel) -> Kernel | None:
    """One with the same minors that is not D K D⁻¹ or D Kᵀ D⁻¹; None when there is none."""
    others = (cut_transpose(kernel, side) for side in cut_tree(kernel).sides())
    return next((other for other in others if not similarity(kernel.rows, other.rows)), None)


def find_cuts(matrix: MatrixLike, *, timeout: float | None = None) -> list[Subset]:
    """The cuts of an irreducible matrix, in polynomial time.

    A cut splits the items, at least two on each side, so that both off-diagonal blocks have rank 1.

    Parameters
    ----------
    matrix
        A square matrix over any field, in which each item reaches each other along non-zero entries.
    timeout
        Seconds.

    Returns
    -------
    list of tuple of int
        One side each of fewer than 2N cuts; empty when there is no cut. There may be exponentially many
        cuts, and all follow from these by taking unions and differences of sides that overlap.

    Raises
    ------
    InputError
        The matrix is reducible.
    TimeoutError
        The time ran out.

    References
    ----------
    Chatterjee, Ghosh, Gurjar and Raj, arXiv 2410.01961.

    Examples
    --------
    >>> find_cuts([[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 1], [1, 1, 1, 0]])
    [(2, 3)]
    """
    kernel = as_kernel(matrix)
    if len(parts := irreducible_blocks(kernel)) > 1:
        raise InputError(
            f"the matrix is reducible: no cycle joins {braced(parts[0], kernel.names)} to the other items; "
            "give the submatrix of each irreducible part"
        )
    with time_limit(timeout):
        return list(cut_tree(kernel).sides()) if kernel.n > 3 else []


def irreducible_blocks(K: Kernel) -> list[list[int]]:
    """The strongly connected parts, smallest first. Minors and point masses factor over them."""
    graph = nx.empty_graph(K.n, nx.DiGraph)
    graph.add_edges_from((i, j) for i, row in enumerate(K) for j, entry in enumerate(row) if entry)
    return sorted(map(sorted, nx.strongly_connected_components(graph)), key=lambda b: (len(b), b))


def with_blocks(rows: Rows, blocks: Iterable[tuple[Subset, Kernel]], names: Sequence[str]) -> Kernel:
    """The matrix with each of these principal submatrices replaced."""
    result = [list(row) for row in rows]
    for items, block in blocks:
        for i, row in zip(items, block.rows, strict=True):
            for j, entry in zip(items, row, strict=True):
                result[i][j] = entry
    return Kernel(result, names)


def cut_transpose(matrix: MatrixLike, side: Iterable[int]) -> Kernel:
    """Transpose one side of a cut, which changes no principal minor.

    With `side` last, [[M, p qᵀ], [u vᵀ, N]] becomes [[M, p uᵀ], [q vᵀ, Nᵀ]]. The first entries of q and u
    that are not zero are 1.

    Parameters
    ----------
    matrix
        A square matrix over any field.
    side
        The items to transpose, counted from 0.

    Returns
    -------
    Kernel

    Raises
    ------
    InputError
        The items are not a side of a cut.

    References
    ----------
    Chatterjee, Ghosh, Gurjar and Raj, arXiv 2410.01961.

    Examples
    --------
    >>> cut_transpose([[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 5], [1, 1, 7, 0]], [2, 3])
    Kernel([[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 7], [1, 1, 5, 0]])
    """
    kernel = as_kernel(matrix)
    items = checked_subset(side, kernel.n)
    rows = _transposed_at(kernel.rows, items)
    if rows is None:
        raise InputError(
            f"{braced(items, kernel.names)} is not a side of a cut, since a block between it and the other "
            "items has rank 2 or more; take one from find_cuts"
        )
    return Kernel(rows, kernel.names)


def _transposed_at(rows: Rows, side: Subset) -> Rows | None:
    """The cut-transpose; None if this is no cut."""
    if not (factors := _factors(rows, side)):
        return None
    (p, q), (v, u) = factors
    rest = _outside(side, len(rows))
    result = [list(row) for row in rows]
    for j, q_j, u_j in zip(side, q, u, strict=True):
        poll()
        for k in side:
            result[j][k] = rows[k][j]
        if q_j != u_j:
            for i, p_i, v_i in zip(rest, p, v, strict=True):
                result[i][j], result[j][i] = p_i * u_j, q_j * v_i
    return result


def _outside(items: Iterable[int], n: int) -> Subset:
    return tuple(sorted(set(range(n)).difference(items)))


def _factors(rows: Rows, side: Subset) -> tuple[_Factors, _Factors] | None:
    """(p, q) and (v, u), as in `cut_transpose`; None if this is no cut."""
    rest = _outside(side, len(rows))
    inward = _rank_one([[rows[i][j] for j in side] for i in rest], len(side))
    outward = inward and _rank_one([[rows[j][i] for j in side] for i in rest], len(side))
    return (inward, outward) if inward and outward else None


def _rank_one(block: Rows, width: int) -> _Factors | None:
    """A column, and a row that starts with 1, whose product is the block; None if its rank is higher."""
    first = next(filter(any, block), None)
    if first is None:
        return [Fraction(0)] * len(block), [Fraction(0)] * width
    place = next(j for j, entry in enumerate(first) if entry)
    inverse = 1 / first[place]
    row = [entry * inverse for entry in first]
    for line in block:
        poll()
        factor = line[place]
        misfit = line != [factor * entry for entry in row] if factor else any(line)
        if misfit:
            return None
    return [line[place] for line in block], row


def conjugated(K: Kernel, scales: Sequence[Number]) -> Kernel:
    """D K D⁻¹, with D = diag(scales)."""
    inverses = [1 / scale for scale in scales]
    rows = zip(scales, K.rows, strict=True)
    return Kernel([[x and d * x * e for x, e in zip(row, inverses, strict=True)] for d, row in rows], K.names)


@dataclass(frozen=True)
class Route:
    """Transpose each of `cuts` in turn, then the whole if `transposed`, and conjugate by diag(scales)."""

    cuts: tuple[Subset, ...]
    transposed: bool
    scales: tuple[Number, ...]


def similarity(a: Rows, b: Rows) -> Route | None:
    """The route from an irreducible A to B that needs no cut, if there is one."""
    for transposed in (False, True):
        if scales := diagonal_scales(list(zip(*a, strict=True)) if transposed else a, b):
            return Route((), transposed, scales)
    return None


def diagonal_scales(a: Rows, b: Rows) -> tuple[Number, ...] | None:
    """Solve d[i] a[i][j] = b[i][j] d[j] outwards from d[0] = 1."""
    scales: dict[int, Number] = {0: Fraction(1)}
    reached = [0]
    for i in reached:
        poll()
        for j, (x, y) in enumerate(zip(a[i], b[i], strict=True)):
            if bool(x) != bool(y):
                return None
            if x and j not in scales:
                scales[j] = scales[i] * x / y
                reached.append(j)
            elif x and scales[i] * x != y * scales[j]:
                return None
    return tuple(scales[i] for i in range(len(a))) if len(scales) == len(a) else None


def find_route(a: Kernel, b: Kernel, generator: random.Random) -> Route | None:
    """Fewer than N steps, each checked exactly. None if the minors differ, or by rare bad luck."""
    coloured = _colourings([a, b], generator) if a.n > 3 else None
    if coloured is None:
        return None
    root, (start, end) = coloured
    others = _outside([root], a.n)
    # Reversing every pair is a plain transposition, which commutes with the other steps and comes last.
    cuts = tuple(side for side in _reversals(start, end, others) if side != others)
    rows: Rows | None = a.rows
    for side in cuts:
        rows = rows and _transposed_at(rows, side)
    found = rows and similarity(rows, b.rows)
    return Route(cuts, found.transposed, found.scales) if found else None


def _reversals(start: Colours, end: Colours, items: Subset) -> Iterator[Subset]:
    """From the outside in: turn each prime node the right way, and sort the children of each linear one."""
    turned: set[int] = set()
    for node in modular_decomposition(start, items):
        backwards = node.children[0][0] in turned
        if node.kind == "linear":
            order = list(reversed(node.children) if backwards else node.children)
            for place, child in enumerate(in_line(end, order)):
                if len(run := order[place : order.index(child) + 1]) > 1:
                    order[place : place + len(run)] = reversed(run)
                    turned ^= set(union_of(run))
                    yield union_of(run)
        elif node.directed_pair:
            i, j = node.directed_pair
            if (start[i][j] == end[i][j]) == backwards:
                turned ^= set(node.items)
                yield node.items


def _colourings(kernels: Sequence[Kernel], generator: random.Random) -> tuple[int, list[Colours]] | None:
    """A root, and the colours of each matrix, on one palette. None for a reducible one, or by bad luck."""
    matrices: Sequence[FieldRows] | None = [kernel.rows for kernel in kernels]
    if matrices and _root(matrices) is None:
        matrices = shifted_inverses(kernels, generator)
    if not matrices or (root := _root(matrices)) is None:
        return None
    palette: dict[Hashable, int] = {}
    return root, [_colours(rows, root, palette) for rows in matrices]


def _root(matrices: Sequence[FieldRows]) -> int | None:
    items = range(len(matrices[0]))
    # FLINT's field elements are all true, even zero.
    full = (r for r in items if all(r == j or A[r][j] != 0 != A[j][r] for A in matrices for j in items))
    return next(full, None)


def _colours(rows: FieldRows, root: int, palette: dict[Hashable, int]) -> Colours:
    others = [j for j in range(len(rows)) if j != root]
    columns = [(k, 1 / rows[root][k]) for k in others]
    colours = [[-1] * len(rows) for _ in rows]
    for j in others:
        poll()
        scale = 1 / rows[j][root]
        for k, factor in columns:
            if j != k:
                colours[j][k] = palette.setdefault(rows[j][k] * scale * factor, len(palette))
    return colours
