"""Spaces of matrices whose minors have given signs: definite, walk-summable, M- and totally nonnegative.

Each hypothesis is its plain definition, which a claim's formula can take in. Only a large matrix of numbers,
whose minors are too many, is tested by elimination.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations
from random import Random

from exactpma import graphical
from exactpma.linalg.kernel import Kernel, Matrix
from exactpma.numbers.complexes import IMAGINARY_UNIT
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.runtime.arguments import NumberLike, whole
from exactpma.runtime.errors import InputError, quoted
from exactpma.spaces.entries import Entries, Rows
from exactpma.spaces.grid import Grid
from exactpma.spaces.kernels import Sizes, cropped, grids, matrices, sizes_of, with_property
from exactpma.spaces.parts import Filtered, Mapped, Part
from exactpma.spaces.space import Space
from exactpma.tracing.exact_python.arithmetic import unrounded

_MOST_ITEMS_BY_MINORS = 4  # past this, elimination is quicker than taking every minor


def _heavy_diagonal(rows: Rows, random: Random) -> Rows:
    """A diagonal near the row sums, so that many draws are positive definite and some barely so."""
    weight = Fraction(random.randint(4, 10), 10)
    for i, row in enumerate(rows):
        row[i] = Fraction(math.floor(weight * (sum(map(abs, row)) - abs(row[i]))) + random.randint(1, 2))
    return rows


def _light_entries(rows: Rows, random: Random) -> Rows:
    """The same aim where the diagonal is given: scale the rest."""
    heaviest = max((sum(map(abs, row)) - abs(row[i])) / (abs(row[i]) or 1) for i, row in enumerate(rows))
    scale = math.floor(heaviest * random.randint(4, 10) / 10) + 1
    return [[x if i == j else x / scale for j, x in enumerate(row)] for i, row in enumerate(rows)]


def _symmetric_grids(n: Sizes, entries: Entries, diagonal: Entries) -> Iterator[Grid]:
    return grids(n, "symmetric", entries, diagonal, _heavy_diagonal if diagonal is None else _light_entries)


def _is_positive_definite(kernel: Kernel) -> bool:
    return kernel.is_positive_definite


def positive_definite(n: Sizes, entries: Entries = None, diagonal: Entries = None) -> Space:
    """Positive definite matrices, to be read as covariance or as precision matrices.

    Parameters
    ----------
    n, entries, diagonal
        As in `matrices`, with rational entries.

    Returns
    -------
    Space
        Of kernels. Its `size` counts all the symmetric matrices.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> len(list(positive_definite(3, entries=[-1, 0, 1], diagonal=[2])))
    23
    """
    return with_property(_symmetric_grids(n, entries, diagonal), _is_positive_definite, "positive definite")


def walk_summable(
    n: Sizes, entries: Entries = None, diagonal: Entries = None, alpha: NumberLike | None = None
) -> Space:
    """Precision matrices whose absolute partial correlations have norm below 1, or at most `alpha`.

    Parameters
    ----------
    n, entries, diagonal
        As in `matrices`, with rational entries.
    alpha
        A bound from 0 up to, but not, 1.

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
    >>> len(list(walk_summable(3, entries=[0, 1], diagonal=[2])))
    7
    """
    bound = None if alpha is None else to_fraction(unrounded(alpha))
    if bound is not None and not 0 <= bound < 1:
        raise InputError(f"alpha is {format_rational(bound)}; give a number from 0 up to, but not, 1")

    def is_walk_summable(kernel: Kernel) -> bool:
        model_of = graphical.GaussianModel.from_precision
        return kernel.is_positive_definite and graphical.walk_summable(model_of(kernel), bound).holds

    name = "walk-summable" if bound is None else f"{format_rational(bound)}-walk-summable"
    return with_property(_symmetric_grids(n, entries, diagonal), is_walk_summable, name)


def _is_positive_semidefinite(kernel: Kernel) -> bool:
    return kernel.is_positive_semidefinite


def _is_m_matrix(kernel: Kernel) -> bool:
    items = range(kernel.n)
    signs = [kernel[i, j] <= 0 for i in items for j in items if i != j]
    return all(signs) and all(kernel.minor(range(size + 1)) > 0 for size in items)


def _is_totally_nonnegative(kernel: Kernel) -> bool:
    if kernel.n > _MOST_ITEMS_BY_MINORS and kernel.is_rational:
        return passes_cauchon([list(row) for row in kernel.rational_rows()])
    return all(kernel.minor(rows, columns) >= 0 for rows, columns in square_blocks(kernel.n))


def square_blocks(n: int) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """The rows and the columns of every minor."""
    for size in range(1, n + 1):
        subsets = list(combinations(range(n), size))
        yield from ((rows, columns) for rows in subsets for columns in subsets)


def passes_cauchon(rows: Rows) -> bool:
    """Total nonnegativity in n⁴ steps, by Cauchon's elimination from the last entry back to the first.

    By a theorem of Goodearl, Launois and Lenagan, the matrix is totally nonnegative exactly when what is left
    has no negative entry, and each zero has only zeros above it or only zeros to its left.
    """
    n = len(rows)
    for j in reversed(range(n)):
        for b in reversed(range(n)):
            if (pivot := rows[j][b]) < 0:
                return False
            for row in rows[:j] if pivot else ():
                if ratio := row[b] / pivot:
                    row[:b] = [x - ratio * y for x, y in zip(row[:b], rows[j], strict=False)]
    return all(
        rows[j][b] or not any(rows[j][:b]) or not any(row[b] for row in rows[:j])
        for j in range(n)
        for b in range(n)
    )


def _gram(rows: Rows, random: Random) -> Rows:
    """The inner products of the rows, cut short at random, so that every rank occurs."""
    rank = min(len(rows), random.randint(1, len(rows) + 1))
    vectors = [
        [Fraction(random.randint(-3, 3)) + x / 2 * (x.denominator > 1) for x in r[:rank]] for r in rows
    ]
    return [[sum((x * y for x, y in zip(a, b, strict=True)), Fraction(0)) for b in vectors] for a in vectors]


def _gram_matrices(n: int, rank: int | None, is_complex: bool) -> Part:
    """A member is the n vectors, so that a search stays among these matrices however it moves."""
    dimension = rank or n

    def inner_products(vectors: Matrix) -> Kernel:
        """Each row holds the real parts of a vector, and then any imaginary parts."""
        real, imaginary = vectors[:, :dimension], vectors[:, dimension:]
        rows = [list(row) for row in vectors @ vectors.T]
        for i, j in combinations(range(n), 2):
            turn = imaginary[i] @ real[j] - real[i] @ imaginary[j] if is_complex else 0
            rows[i][j], rows[j][i] = rows[i][j] + IMAGINARY_UNIT * turn, rows[i][j] - IMAGINARY_UNIT * turn
        return Kernel(rows)

    def are_spanning(vectors: Matrix) -> bool:
        if is_complex:
            vectors = Matrix(
                [[v[k] + IMAGINARY_UNIT * v[dimension + k] for k in range(dimension)] for v in vectors]
            )
        return (vectors.T.conjugate() @ vectors).minor(range(dimension)) != 0

    shape = n, dimension * (1 + is_complex)
    (grid,) = grids(max(shape), "general", None, None)
    grid.letter, grid.sizes = "V", frozenset()
    vectors = cropped(grid, shape)
    description = f"positive semidefinite {n}×{n} matrices{f' of rank {rank}' if rank else ''}"
    description += f", as Gram matrices of {'Gaussian ' * is_complex}rational vectors"
    if rank:
        vectors = Filtered(vectors, are_spanning, vectors.description, frozenset())
    part = Mapped(vectors, inner_products, description)
    part.items, part.sizes, part.ingredients = n, frozenset([n]), (vectors,)
    return part


def positive_semidefinite(
    n: Sizes,
    entries: Entries = None,
    diagonal: Entries = None,
    *,
    rank: int | None = None,
    complex: bool = False,
) -> Space:
    """Symmetric or Hermitian matrices with no negative principal minor.

    Parameters
    ----------
    n, entries, diagonal
        As in `matrices`. Draws from the endless space have every rank.
    rank
        Take only the matrices of exactly this rank.
    complex
        Take Hermitian matrices.

    Returns
    -------
    Space
        Of kernels. Its `size` counts all the symmetric or Hermitian matrices. With `rank` or `complex` and no
        entries, each case is the Gram matrix of n rational vectors, and a search moves the vectors.

    Raises
    ------
    InputError
        If an argument is not of the form described. A size past the limits is a `LimitError`.

    Examples
    --------
    >>> len(list(positive_semidefinite(3, entries=[-1, 0, 1], diagonal=[1])))
    11
    >>> {K.rank() for K in positive_semidefinite(7, rank=2, complex=True).sample(5)}
    {2}
    """
    sizes = sizes_of(n)
    if rank is not None and whole("rank", rank, 1) > sizes[0]:
        raise InputError(f"rank is {rank}, and no {sizes[0]}×{sizes[0]} matrix has it; give a lower rank")
    if (rank or complex) and entries is None:
        if diagonal is not None:
            raise InputError("with `rank` or `complex`, a diagonal needs entries; give both, or neither")
        return Space(_gram_matrices(size, rank, bool(complex)) for size in sizes)

    def has_the_rank(kernel: Kernel) -> bool:
        return kernel.rank() == rank

    parts: Iterable[Part]
    if complex:
        parts = matrices(sizes, "hermitian", entries, diagonal).parts
    else:
        parts = grids(sizes, "symmetric", entries, diagonal, _gram if diagonal is None else _light_entries)
    space = with_property(parts, _is_positive_semidefinite, "positive semidefinite")
    return with_property(space.parts, has_the_rank, f"of rank {rank}") if rank else space


def m_matrices(n: Sizes, entries: Entries = None, diagonal: Entries = None, kind: str = "general") -> Space:
    """Nonsingular M-matrices: no entry off the diagonal is positive, and every principal minor is.

    Parameters
    ----------
    n, entries, diagonal
        As in `matrices`. With `entries`, give a positive `diagonal` too.
    kind
        `general`, or `symmetric` for Stieltjes matrices.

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
    >>> len(list(m_matrices(3, entries=[-1, 0], diagonal=[1])))  # I - A, for each acyclic digraph A
    25
    """
    if kind not in ("general", "symmetric"):
        raise InputError(f"the kind is {quoted(kind)}; M-matrices are general or symmetric")

    def near_singular(rows: Rows, random: Random) -> Rows:
        signed = [[x if i == j else -abs(x) for j, x in enumerate(row)] for i, row in enumerate(rows)]
        return (_heavy_diagonal if diagonal is None else _light_entries)(signed, random)

    parts = grids(n, kind, entries, diagonal, near_singular)
    return with_property(parts, _is_m_matrix, "M-matrices", frozenset({"relabelling", "transposition"}))


def totally_nonnegative(n: Sizes, entries: Entries = None, diagonal: Entries = None) -> Space:
    """Matrices with no negative minor, principal or not.

    Parameters
    ----------
    n, entries, diagonal
        As in `matrices`. Draws from the endless space are products of bidiagonal matrices.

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
    >>> len(list(totally_nonnegative(2, entries=[0, 1])))
    13
    """

    def bidiagonal_product(drawn: Rows, random: Random) -> Rows:
        size = len(drawn)
        rows = [
            [Fraction(i == j and random.choice((0, 1, 1, 1, 1, 2, 3))) for j in range(size)]
            for i in range(size)
        ]
        for _ in range(2):  # add multiples of rows to the next, and then the same with columns
            for last in range(1, size):
                for i in range(last, 0, -1):
                    weight = min(abs(random.choice(random.choice(drawn))), Fraction(3))
                    rows[i] = [x + weight * y for x, y in zip(rows[i], rows[i - 1], strict=True)]
            rows = [list(column) for column in zip(*rows, strict=True)]
        if diagonal is None:
            return rows
        return [[x * drawn[i][i] / (row[i] or 1) for x in row] for i, row in enumerate(rows)]

    parts = grids(n, "general", entries, diagonal, bidiagonal_product)
    return with_property(parts, _is_totally_nonnegative, "totally nonnegative", frozenset({"transposition"}))
