"""Diagonal similarities under which a shortcut may show a kernel admissible. They change no point mass."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number, sqrt
from exactpma.runtime.budget import poll

_SWEEPS = 200


def conjugated(K: Kernel, scales: Sequence[Number]) -> Kernel:
    """D K D⁻¹."""
    inverses = [1 / scale for scale in scales]
    rows = zip(scales, K.rows, strict=True)
    return Kernel([[x and d * x * e for x, e in zip(row, inverses, strict=True)] for d, row in rows], K.names)


def mirror_squares(K: Kernel) -> list[Fraction] | None:
    """For a rational K: the squares of a diagonal D that makes D K D⁻¹ signed, if there is one."""
    rows = K.rational_rows()
    squares: dict[int, Fraction] = {}
    for root in range(K.n):
        reached = [] if root in squares else [root]
        squares.setdefault(root, Fraction(1))
        for i in reached:
            poll()
            for j, x in enumerate(rows[i]):
                if x and rows[j][i] and j not in squares:
                    squares[j] = squares[i] * abs(x / rows[j][i])
                    reached.append(j)
                elif x and (j not in squares or abs(x) * squares[i] != abs(rows[j][i]) * squares[j]):
                    return None
    return [squares[i] for i in range(K.n)]


def promising_scales(K: Kernel) -> Iterator[Sequence[Number]]:
    """Rational diagonals for an irreducible kernel. All but the first are proposed by floats."""
    import numpy as np

    if K.is_rational and (squares := mirror_squares(K)) and set(squares) != {1}:
        roots = list(map(sqrt, squares))
        if all(isinstance(root, Fraction) for root in roots):
            yield roots
    try:
        sizes = np.abs(K.to_numpy(complex))
    except OverflowError:
        return
    room = np.minimum(sizes.diagonal(), 1 - sizes.diagonal())
    np.fill_diagonal(sizes, 0)
    with np.errstate(all="ignore"):
        balance = _balanced(sizes)
        guesses = balance, balance * _dominant(sizes * np.outer(balance, 1 / balance), room)
    for scales in guesses:
        if np.isfinite(scales).all() and scales.min() > 0 and scales.max() > 1.000001 * scales.min():
            yield [Fraction(f"{scale:.8e}") for scale in scales]


def _balanced(sizes: Any) -> Any:
    """Osborne's balancing, which gives each row the length of its column, from a fit to the logarithms."""
    import numpy as np

    both = (sizes > 0) & (sizes.T > 0)
    logs = np.log(np.where(both, sizes, 1))
    laplacian = np.diag(both.sum(axis=1)) - both
    scales = np.exp(np.linalg.lstsq(laplacian, (logs.T - logs).sum(axis=1) / 2, rcond=None)[0])
    squares = (sizes * np.outer(scales, 1 / scales)) ** 2
    for _ in range(_SWEEPS):
        poll()
        factors = (squares.sum(axis=0) / squares.sum(axis=1)) ** (1 / 8)  # half a step, as all move at once
        if not np.abs(factors - 1).max() > 1e-9:
            break
        scales *= factors
        squares *= np.outer(factors, 1 / factors) ** 2
    return scales


def _dominant(sizes: Any, room: Any) -> Any:
    """If any scaling makes the rows strictly dominant, (diag(room) - sizes)⁻¹ is positive and gives one."""
    import numpy as np

    try:
        return 1 / np.linalg.solve(np.diag(room) - sizes, np.ones(len(room)))
    except np.linalg.LinAlgError:
        return np.zeros(len(room))
