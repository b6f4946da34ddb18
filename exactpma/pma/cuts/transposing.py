"""The two ways to change a matrix and keep its minors: a cut-transpose and a diagonal similarity."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import Subset, checked_subset
from exactpma.minors.table import braced
from exactpma.numbers.aliases import MatrixLike
from exactpma.numbers.conversion import Number
from exactpma.runtime.budget import poll
from exactpma.runtime.errors import InputError

Rows = Sequence[Sequence[Number]]
_Factors = tuple[list[Number], list[Number]]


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

    Examples
    --------
    >>> cut_transpose([[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 5], [1, 1, 7, 0]], [2, 3])
    Kernel([[0, 2, 1, 1], [3, 0, 1, 1], [1, 1, 0, 7], [1, 1, 5, 0]])
    """
    kernel = as_kernel(matrix)
    items = checked_subset(side, kernel.n)
    rows = transposed_at(kernel.rows, items)
    if rows is None:
        raise InputError(
            f"{braced(items, kernel.names)} is not a side of a cut, since a block between it and the other "
            "items has rank 2 or more; take one from find_cuts"
        )
    return Kernel(rows, kernel.names)


def transposed_at(rows: Rows, side: Subset) -> Rows | None:
    """The cut-transpose; None if this is no cut."""
    rest = sorted(set(range(len(rows))) - set(side))
    if not (factors := _factors(rows, side, rest)):
        return None
    (p, q), (v, u) = factors
    result = [list(row) for row in rows]
    for j, q_j, u_j in zip(side, q, u, strict=True):
        poll()
        for k in side:
            result[j][k] = rows[k][j]
        if q_j != u_j:
            for i, p_i, v_i in zip(rest, p, v, strict=True):
                result[i][j], result[j][i] = p_i * u_j, q_j * v_i
    return result


def is_cut(rows: Rows, side: Subset) -> bool:
    return _factors(rows, side, sorted(set(range(len(rows))) - set(side))) is not None


def _factors(rows: Rows, side: Subset, rest: Sequence[int]) -> tuple[_Factors, _Factors] | None:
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
        if line != [line[place] * entry for entry in row] if line[place] else any(line):
            return None
    return [line[place] for line in block], row


def similarity(a: Rows, b: Rows) -> tuple[bool, tuple[Number, ...]] | None:
    """For an irreducible A: whether it must be transposed, and the diagonal D with B = D A D⁻¹, if any."""
    for transposed in (False, True):
        if scales := diagonal_scales(list(zip(*a, strict=True)) if transposed else a, b):
            return transposed, scales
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
