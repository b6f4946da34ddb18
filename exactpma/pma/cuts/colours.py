"""Colour the pairs of items so that cuts become modules.

Let the row and the column of a *root* r have no zero, and colour (j, k) by A[j,k] / (A[j,r] A[r,k]). A
diagonal similarity keeps the colours. A set without r is a side of a cut exactly when it is a module, and a
cut-transpose reverses the pairs inside it.

With no such root, (A + Y)⁻¹ stands in for A, with Y a random diagonal. The off-diagonal blocks of an inverse
have the same ranks, so it has the same cuts, and for an irreducible A it has no zeros. That is done modulo a
prime where it can be, which may add a false cut but loses no true one: callers confirm each.
"""

import random
from collections.abc import Hashable, Sequence
from typing import Any

from exactpma.linalg.kernel import Kernel
from exactpma.pma.cuts.residues import shifted_inverses
from exactpma.pma.cuts.tree import Colours
from exactpma.runtime.budget import poll

_Rows = Sequence[Sequence[Any]]


def colourings(kernels: Sequence[Kernel], generator: random.Random) -> tuple[int, list[Colours]] | None:
    """A root, and the colours of each matrix, on one palette. None for a reducible one, or by bad luck."""
    matrices: Sequence[_Rows] | None = [kernel.rows for kernel in kernels]
    if matrices and _root(matrices) is None:
        matrices = shifted_inverses(kernels, generator)
    if not matrices or (root := _root(matrices)) is None:
        return None
    palette: dict[Hashable, int] = {}
    return root, [_colours(rows, root, palette) for rows in matrices]


def _root(matrices: Sequence[_Rows]) -> int | None:
    items = range(len(matrices[0]))
    # FLINT's field elements are all true, even zero.
    full = (r for r in items if all(r == j or A[r][j] != 0 != A[j][r] for A in matrices for j in items))
    return next(full, None)


def _colours(rows: _Rows, root: int, palette: dict[Hashable, int]) -> Colours:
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
