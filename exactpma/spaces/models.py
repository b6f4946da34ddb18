"""Spaces of Gaussian and Ising models."""

import math
from fractions import Fraction
from random import Random
from typing import Any

from exactpma.linalg.kernel import Kernel
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.errors import InputError
from exactpma.spaces.grid import Grid
from exactpma.spaces.kernels import Entries, Sizes, grids, restricted, sizes_of
from exactpma.spaces.slots import Rows, Slot, bordered
from exactpma.spaces.space import Space
from exactpma.spaces.trial import assume
from exactpma.spaces.values import Values
from exactpma.tracing.exact_python.arithmetic import unrounded


def heavy_diagonal(rows: Rows, random: Random) -> Rows:
    """A diagonal near the row sums, so that many draws are positive definite and some barely so."""
    weight = Fraction(random.randint(4, 10), 10)
    for i, row in enumerate(rows):
        row[i] = Fraction(math.floor(weight * (sum(map(abs, row)) - abs(row[i]))) + random.randint(1, 2))
    return rows


def light_entries(rows: Rows, random: Random) -> Rows:
    """The same aim where the diagonal is given: scale the rest."""
    heaviest = max((sum(map(abs, row)) - abs(row[i])) / (abs(row[i]) or 1) for i, row in enumerate(rows))
    scale = math.floor(heaviest * random.randint(4, 10) / 10) + 1
    return [[x if i == j else x / scale for j, x in enumerate(row)] for i, row in enumerate(rows)]


def _symmetric(n: Sizes, entries: Any, diagonal: Any) -> list[Grid]:
    return list(
        grids(n, "symmetric", entries, diagonal, heavy_diagonal if diagonal is None else light_entries)
    )


def _is_positive_definite(kernel: Kernel) -> bool:
    return all(kernel.minor(range(size)) > 0 for size in range(1, kernel.n + 1))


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

    Examples
    --------
    >>> len(list(positive_definite(3, entries=[-1, 0, 1], diagonal=[2])))
    23
    """
    return restricted(_symmetric(n, entries, diagonal), _is_positive_definite, "positive definite")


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

    Examples
    --------
    >>> len(list(walk_summable(3, entries=[0, 1], diagonal=[2])))
    7
    """
    bound = None if alpha is None else to_fraction(unrounded(alpha))
    if bound is not None and not 0 <= bound < 1:
        raise InputError(f"alpha is {format_rational(bound)}; give a number from 0 up to, but not, 1")

    def is_walk_summable(kernel: Kernel) -> bool:
        from exactpma.graphical.models.gaussian import GaussianModel
        from exactpma.graphical.regimes.walk_summability import walk_summable as check

        return _is_positive_definite(kernel) and check(GaussianModel.from_precision(kernel), bound).holds

    name = "walk-summable" if bound is None else f"{format_rational(bound)}-walk-summable"
    return restricted(_symmetric(n, entries, diagonal), is_walk_summable, name)


class _IsingModels(Grid):
    """The member has tanh J off the diagonal and tanh h on it."""

    letter = "t"

    def build(self, member: Kernel) -> Any:
        from exactpma.graphical import IsingModel

        assume(all(-1 < entry < 1 for i, row in enumerate(member.rows) for entry in row[i:]))
        return IsingModel.from_tanh(member)

    def symmetries(self) -> tuple[str, ...]:
        # Flipping a spin also negates its field, which switching a matrix does not.
        fieldless = all(s.size == 1 and 0 in s.values for s in self.slots if s.i == s.j)
        meaningful = ("relabelling", "switching") if fieldless else ("relabelling",)
        return tuple(name for name in super().symmetries() if name in meaningful)


def ising(n: Sizes, couplings: Entries = None, fields: Entries = 0) -> Space:
    """Ising models with these values of tanh J and tanh h, so that every probability is rational.

    Parameters
    ----------
    n
        A number of spins, or several.
    couplings, fields
        The values of tanh J and of tanh h, between -1 and 1. None means all such rationals.

    Returns
    -------
    Space
        Of `IsingModel`s.

    Examples
    --------
    >>> ising(3, couplings=[0, "1/2"]).size
    8
    """
    off, on = Values(couplings, "couplings"), Values(fields, "fields")
    for values, role in ((off, "couplings"), (on, "fields")):
        if outside := next((x for x in values.listed or () if not -1 < x < 1), None):
            raise InputError(f"{role} has {format_rational(outside)}; give values of tanh, between -1 and 1")

    def inside(rows: Rows, random: Random) -> Rows:
        scale = math.floor(max(abs(x) for row in rows for x in row)) + 1
        free = {True: fields is None, False: couplings is None}
        return [[x / scale if free[i == j] else x for j, x in enumerate(row)] for i, row in enumerate(rows)]

    def models(size: int) -> _IsingModels:
        slots = bordered(size, lambda i: on, lambda i, j: [Slot(i, j, off, (1,))])
        return _IsingModels(
            size, slots, f"Ising models on {size} spins, tanh J in {off}, tanh h in {on}", inside
        )

    return Space(map(models, sizes_of(n)))
