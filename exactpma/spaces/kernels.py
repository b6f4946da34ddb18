"""Spaces of matrices."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from random import Random
from typing import Any

from exactpma import pma
from exactpma.linalg.finite_fields import finite_field
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.numbers.complexes import ComplexNumber
from exactpma.runtime.arguments import MatrixLike, one_of, one_or_many, whole
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import nx
from exactpma.spaces.coded import complex_grids, exact_entries, field_grids
from exactpma.spaces.entries import Entries, Rows, Slot, Values, bordered, mirrors_of, pair_slots
from exactpma.spaces.grid import Grid
from exactpma.spaces.parts import Filtered, Mapped, Part, up_to_text
from exactpma.spaces.space import Space
from exactpma.spaces.symmetry import SIMILARITIES
from exactpma.spaces.symmetry.orbits import Orbits
from exactpma.tracing.exact_python.constants import without_slips

MAX_SIZE = 200
KINDS = ("signed", "symmetric", "skew", "hermitian", "general")
Sizes = int | Iterable[int]
Shape = tuple[int, int]


def sizes_of(n: Sizes) -> list[int]:
    """The distinct sizes that a user gave, in order."""
    sizes = []
    for size in one_or_many(n):
        sizes.append(whole("n", size, 1))
        if sizes[-1] > MAX_SIZE:
            raise LimitError(f"n is {size}, past the limit of {MAX_SIZE} for a space; use spaces.generated")
    if not sizes:
        raise InputError("n holds no size; give a number, or a range such as range(2, 5)")
    return sorted(set(sizes))


def _value_sets(
    kind: str, entries: Entries, diagonal: Entries, nonzero: bool = False
) -> tuple[Values, Values, str]:
    """The values off the diagonal and on it, and the words that describe them."""
    entries = list(entries) if isinstance(entries, Iterator) else entries
    usual = 0 if kind == "skew" else entries
    off, on = Values(entries, nonzero=nonzero), Values(usual if diagonal is None else diagonal, "diagonal")
    return off, on, f"entries in {off}, diagonal in {on}"


def grids(
    n: Sizes,
    kind: str,
    entries: Entries,
    diagonal: Entries,
    shape: Callable[[Rows, Random], Rows] | None = None,
) -> Iterator[Grid]:
    """One grid of rational matrices of this kind for each size."""
    mirrors = mirrors_of(kind)
    off, on, values = _value_sets(kind, entries, diagonal)
    for size in sizes_of(n):
        slots = bordered(size, lambda i: on, lambda i, j: pair_slots(i, j, off, mirrors))
        yield Grid(size, slots, f"{kind} {size}×{size} matrices, {values}", shape)


def with_property(
    parts: Iterable[Part], test: Callable[[Any], bool], name: str, keeps: frozenset[str] = SIMILARITIES
) -> Space:
    """The members with a property, which the symmetries in `keeps` preserve."""
    return Space(Filtered(part, test, f"{part.description}, {name}", keeps) for part in parts)


class Rectangles(Mapped):
    """The leading block of a square grid whose other entries are 0, so that it moves and shrinks alike."""

    _SYMMETRIES = frozenset({"row-negation"})  # the others treat a row and a column as one item

    def __init__(self, grid: Part, shape: Shape, description: str) -> None:
        height, width = self.shape = shape

        def leading_block(kernel: Kernel) -> Any:
            return kernel[:height, :width]

        super().__init__(grid, leading_block, description)
        self.mapped, self.ingredients = False, (grid,)

    def orbits(self, symmetries: frozenset[str]) -> Orbits | None:
        return self.base.orbits(symmetries & self._SYMMETRIES)

    def up_to(self, symmetries: tuple[str, ...]) -> Part:
        self.require_symmetries(symmetries, self._SYMMETRIES)
        return Rectangles(self.base.up_to(symmetries), self.shape, self.description + up_to_text(symmetries))


def shapes_of(n: Sizes | None, kind: str, shape: object) -> list[Shape]:
    """The shapes that the arguments ask for: `shape` may stand in place of `n`."""
    if (n is None) == (shape is None):
        raise InputError(
            "give either n, for square matrices of one size or several, or shape=(rows, columns)"
        )
    if n is not None:
        return [(size, size) for size in sizes_of(n)]
    if not isinstance(shape, tuple | list) or len(shape) != 2:
        raise InputError(f"shape is {quoted(shape)}; give the numbers of rows and columns, such as (2, 4)")
    height, width = (whole("each number in shape", size, 1) for size in shape)
    if height != width and kind != "general":
        raise InputError(f"{kind} matrices are square; give n in place of shape, or the kind general")
    return [(height, width)]


def cropped(grid: Part, shape: Shape) -> Part:
    """The matrices of this shape, from a new square grid that is just large enough to hold them."""
    (height, width), n, zero = shape, grid.items, Values(0)
    if height == width:
        return grid
    assert isinstance(grid, Grid)
    grid.slots = [s if s.i < height and s.j < width else Slot(s.i, s.j, zero) for s in grid.slots]
    grid.description, grid.sizes = grid.description.replace(f"{n}×{n}", f"{height}×{width}"), frozenset()
    return Rectangles(grid, shape, grid.description)


def matrices(
    n: Sizes | None = None,
    kind: str = "general",
    entries: Entries = None,
    diagonal: Entries = None,
    *,
    field: int | None = None,
    shape: Shape | None = None,
) -> Space:
    """Every matrix of a kind.

    Parameters
    ----------
    n
        A size, or several: `(2, 4)` means the 2×2 and the 4×4 matrices.
    kind
        `signed`, `symmetric`, `skew`, `hermitian` or `general`: what stands below the diagonal.
    entries
        The rational or complex values above the diagonal. Without them the space is endless: all rationals,
        or all Gaussian rationals for `hermitian`.
    diagonal
        The values on it. By default the entries, but 0 for `skew` and the real entries for `hermitian`.
    field
        A prime power Q, for matrices over GF(Q). `entries` then default to the whole field.
    shape
        The numbers of rows and columns, in place of `n`. Only `general` matrices can be rectangular.

    Returns
    -------
    Space
        Of kernels, or of `Matrix` objects where they are not square.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> matrices(4, "signed", entries=[-1, 1], diagonal=[0]).size
    4096
    >>> sum(K.det() != 0 for K in matrices(2, field=4))
    180
    >>> matrices(shape=(2, 4), entries=[0, 1])
    <space, 256 cases: general 2×4 matrices, entries in {0, 1}, diagonal in {0, 1}>
    """
    if n is None or shape is not None:
        (shape,) = shapes_of(n, kind, shape)
        (square,) = matrices(max(shape), kind, entries, diagonal, field=field).parts
        return Space([cropped(square, shape)])
    entries, diagonal = (list(x) if isinstance(x, Iterator) else x for x in (entries, diagonal))
    one_of("the kind", kind, KINDS)
    if field is not None:
        return Space(field_grids(sizes_of(n), kind, entries, diagonal, finite_field(field)))
    try:
        if kind != "hermitian":
            return Space(grids(n, kind, entries, diagonal))
    except InputError:
        if not any(map(_has_complex, (entries, diagonal))):
            raise
    return Space(complex_grids(sizes_of(n), kind, entries, diagonal))


def _has_complex(values: Entries) -> bool:
    with suppress(InputError):
        return values is not None and any(isinstance(z, ComplexNumber) for z in exact_entries(values, ""))
    return False


def kernels_on(
    graph: "nx.Graph | Iterable[nx.Graph]",
    kind: str = "signed",
    entries: Entries = None,
    diagonal: Entries = None,
) -> Space:
    """Kernels that are non-zero exactly on the edges of a NetworkX graph, or of each in a list.

    Item k is the graph's k-th node. For `signed`, an edge's attribute `sign` fixes K[j,i] / K[i,j].

    Parameters
    ----------
    graph
        A simple undirected graph, or a list of them.
    kind, entries, diagonal
        As in `matrices`, with rational entries. 0 is left out of the entries.

    Returns
    -------
    Space
        Of kernels.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> import networkx
    >>> kernels_on(networkx.cycle_graph(4), "signed", entries=[1], diagonal=[0]).size
    16
    """
    mirrors = mirrors_of(kind)
    off, on, values = _value_sets(kind, entries, diagonal, nonzero=True)
    zero = Values(0)

    def grid_on(support: "nx.Graph") -> Grid:
        if not hasattr(support, "adj") or support.is_directed() or support.is_multigraph():
            raise InputError(f"{quoted(support)} is not a simple undirected graph; give a networkx.Graph")
        nodes = list(support)
        if any(support.has_edge(node, node) for node in nodes):
            raise InputError("the graph has a self-loop; remove it, and give the diagonal in `diagonal`")

        def pair(i: int, j: int) -> list[Slot]:
            if not support.has_edge(nodes[i], nodes[j]):
                return pair_slots(i, j, zero, (1,))
            sign = support[nodes[i]][nodes[j]].get("sign") if kind == "signed" else None
            if sign not in (None, 1, -1):
                raise InputError(f"edge {nodes[i]}-{nodes[j]} has the sign {quoted(sign)}; give 1 or -1")
            return pair_slots(i, j, off, mirrors if sign is None else (int(sign),))

        (n,) = sizes_of(len(nodes))
        edges = [f"{i}-{j}" for i, j in combinations(range(n), 2) if support.has_edge(nodes[i], nodes[j])]
        description = f"{kind} {n}×{n} kernels on the edges {' '.join(edges) or '(none)'}, {values}"
        return Grid(n, bordered(n, lambda i: on, pair), description)

    several = isinstance(graph, Iterable) and not hasattr(graph, "adj")
    return Space(map(grid_on, graph if several else [graph]))


def with_magnitudes(matrix: MatrixLike, kind: str = "signed") -> Space:
    """Every choice of signs off the diagonal of a matrix that gives this kind. The diagonal is kept.

    Parameters
    ----------
    matrix
        Any rational matrix.
    kind
        `signed`, `symmetric`, `skew` or `general`.

    Returns
    -------
    Space
        Of kernels.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> with_magnitudes([[5, 2], [2, 7]]).size
    4
    """
    mirrors = mirrors_of(kind)
    kernel = without_slips(as_kernel(matrix))
    rows = kernel.rational_rows()

    def pair(i: int, j: int) -> list[Slot]:
        above, below = (Values([value, -value]) for value in (rows[i][j], rows[j][i]))
        if not mirrors:
            return [Slot(i, j, above), Slot(j, i, below)]
        if abs(rows[i][j]) != abs(rows[j][i]):
            raise InputError(
                f"entries ({i}, {j}) and ({j}, {i}) differ in magnitude; mend one, or use kind='general'"
            )
        return [Slot(i, j, above, mirrors)]

    (n,) = sizes_of(kernel.n)
    lines = (" ".join(str(x if i == j else abs(x)) for j, x in enumerate(row)) for i, row in enumerate(rows))
    description = f"{kind} {n}×{n} kernels with the magnitudes [{'; '.join(lines)}]"
    return Space([Grid(n, bordered(n, lambda i: Values(rows[i][i]), pair), description)])


def block_kernels(sizes: Iterable[int], entries: Entries = None, diagonal: Entries = None) -> Space:
    """Signed block kernels: items attract inside a group (K[j,i] = -K[i,j]) and repel across groups.

    Parameters
    ----------
    sizes
        The number of items in each group.
    entries, diagonal
        As in `matrices`, with rational entries.

    Returns
    -------
    Space
        Of kernels.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> block_kernels([2, 1], entries=[-1, 1], diagonal=[1]).size
    8
    """
    if not isinstance(sizes, Iterable):
        raise InputError(f"sizes is {quoted(sizes)}; give the size of each group, such as [2, 3]")
    counts = [whole("a group's size", size, 1) for size in sizes]
    (n,) = sizes_of(sum(counts))
    group = [place for place, count in enumerate(counts) for _ in range(count)]
    off, on, values = _value_sets("signed", entries, diagonal)
    slots = bordered(n, lambda i: on, lambda i, j: [Slot(i, j, off, (-1 if group[i] == group[j] else 1,))])
    return Space([Grid(n, slots, f"signed block kernels with groups of {counts}, {values}")])


def admissible(n: Sizes, kind: str = "signed", entries: Entries = None, diagonal: Entries = None) -> Space:
    """The matrices that define a determinantal point process. The others are counted as unmet.

    Parameters
    ----------
    n, kind, entries, diagonal
        As in `matrices`, with rational entries.

    Returns
    -------
    Space
        Of kernels.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> len(list(admissible(2, "symmetric", entries=[0, "1/2", 1], diagonal=["1/2"])))
    2
    """

    def is_admissible(kernel: Kernel) -> bool:
        return bool(pma.check_admissible(kernel, jobs=1))

    def near_the_middle(rows: Rows, random: Random) -> Rows:
        reach = max(sum(map(abs, row)) for row in rows) or 1
        scale = Fraction(1, random.randint(1, 3) * math.ceil(reach)) if entries is None else Fraction(1)
        scaled = [[x * scale for x in row] for row in rows]
        for i, row in enumerate(rows):
            scaled[i][i] = Fraction(random.randint(1, 5), 6) if diagonal is None else row[i]
        return scaled

    return with_property(grids(n, kind, entries, diagonal, near_the_middle), is_admissible, "admissible")
