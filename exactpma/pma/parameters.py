"""The values of one parameter at which a kernel is admissible."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

from flint import fmpq_poly

from exactpma.linalg.expansion import characteristic_coefficients
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.linalg.subsets import mobius_inversion
from exactpma.minors.table import reference_minors
from exactpma.numbers.algebraic import Algebraic, real_roots
from exactpma.numbers.conversion import format_number
from exactpma.numbers.polynomials import Expression, univariate
from exactpma.pma.cuts import irreducible_blocks
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import poll, time_limit
from exactpma.runtime.errors import InputError, LimitError

MAX_SWEPT_ITEMS = 16


@dataclass(frozen=True)
class Interval:
    """Each end is an exact number, or None where there is none."""

    lower: Fraction | Algebraic | None
    upper: Fraction | Algebraic | None
    lower_closed: bool
    upper_closed: bool

    @property
    def ends(self) -> tuple[str, str]:
        lower, upper = (end if end is None else format_number(end) for end in (self.lower, self.upper))  # type: ignore[arg-type]
        return lower or "-inf", upper or "inf"

    def __repr__(self) -> str:
        lower, upper = self.ends
        if lower == upper:
            return f"{{{lower}}}"
        return f"{'[' if self.lower_closed else '('}{lower}, {upper}{']' if self.upper_closed else ')'}"


def parameters_of(K: Kernel) -> list[str]:
    entries: Iterator[object] = (entry for row in K.rows for entry in row)
    return sorted({name for entry in entries if isinstance(entry, Expression) for name in entry.names})


def admissible_for(matrix: MatrixLike, *, timeout: float | None = None) -> list[Interval]:
    """The real values of a kernel's one parameter at which it is defined and admissible.

    Parameters
    ----------
    matrix
        Its entries are polynomials, or quotients of them, in one symbol.
    timeout
        Seconds.

    Returns
    -------
    list of Interval
        In order, each with exact ends `lower` and `upper`, and with `lower_closed` and `upper_closed`.

    Raises
    ------
    InputError
        The matrix does not have exactly one symbol.
    LimitError
        A block that is not symmetric has more than 16 items.
    TimeoutError
        The time ran out.

    Examples
    --------
    >>> admissible_for([["1/2", "t"], ["2*t", "1/2"]])
    [[-sqrt(1/8), sqrt(1/8)]]
    """
    K = as_kernel(matrix)
    if len(names := parameters_of(K)) != 1:
        held = f"the parameters {', '.join(names)}" if names else "no parameter"
        raise InputError(f"the matrix has {held}; the admissible set is found for exactly one")
    with time_limit(timeout):
        blocks = map(K.submatrix, irreducible_blocks(K))
        conditions = (_sums_of_minors(B) if B.is_symmetric else _point_mass_signs(B) for B in blocks)
        return _where_not_negative(chain.from_iterable(conditions), _denominator(K))


def _denominator(K: Kernel) -> fmpq_poly:
    common = fmpq_poly([1])
    for row in K.rows:
        for _, bottom in map(univariate, row):
            common *= bottom // common.gcd(bottom)
    return common


def _sums_of_minors(K: Kernel) -> Iterator[fmpq_poly]:
    """A symmetric matrix is semidefinite when no sum of its minors of one order is negative."""
    square = _denominator(K) ** 2
    for side in (K, Kernel.identity(K.n) - K):
        rows = [[top * (square // bottom) for top, bottom in map(univariate, row)] for row in side.rows]
        yield from (fmpq_poly(x) * (-1) ** k for k, x in enumerate(characteristic_coefficients(rows)))


def _point_mass_signs(K: Kernel) -> Iterator[fmpq_poly]:
    """For each point mass, by inclusion and exclusion on the minors, a polynomial with its sign."""
    if K.n > MAX_SWEPT_ITEMS:
        raise LimitError(
            f"a block of {K.n} items that is not symmetric is past the limit of {MAX_SWEPT_ITEMS} for a "
            "parameter; give it a value"
        )
    scale = _denominator(K) ** (K.n + K.n % 2)  # a square, which clears every minor
    minors = map(univariate, reference_minors(K).values())
    masses = mobius_inversion([scale, *(top * (scale // bottom) for top, bottom in minors)])
    return iter({str(mass): mass for mass in masses}.values())


def _where_not_negative(polynomials: Iterable[fmpq_poly], poles: fmpq_poly) -> list[Interval]:
    """Where no polynomial is negative and `poles` is not zero.

    The line is kept as points in order, with a flag for each piece: the gap before the first point, that
    point, the next gap, and so on.
    """
    points = [root for root, _ in real_roots(poles)]
    allowed = [piece % 2 == 0 for piece in range(2 * len(points) + 1)]
    for polynomial in polynomials:
        poll()
        if polynomial.is_zero():
            continue
        crossings = {root: multiplicity % 2 == 1 for root, multiplicity in real_roots(polynomial)}
        positive = (polynomial.leading_coefficient() > 0) == (polynomial.degree() % 2 == 0)  # far to the left
        old, piece, kept, flags = set(points), 0, [], [allowed[0] and positive]
        for point in sorted(old | crossings.keys()):
            piece += point in old
            at = allowed[piece] and (positive or point in crossings)
            piece += point in old
            positive ^= crossings.get(point, False)
            after = allowed[piece] and positive
            if not flags[-1] == at == after:
                kept.append(point)
                flags += [at, after]
        points, allowed = kept, flags
        if not any(allowed):
            break
    return list(_intervals([None, *points, None], allowed))


def _intervals(ends: list[Fraction | Algebraic | None], allowed: list[bool]) -> Iterator[Interval]:
    start = 0
    for piece, flag in enumerate(allowed):
        if not flag:
            start = piece + 1
        elif piece + 1 == len(allowed) or not allowed[piece + 1]:
            yield Interval(ends[(start + 1) // 2], ends[piece // 2 + 1], start % 2 == 1, piece % 2 == 1)
