"""Whether a kernel defines a determinantal point process: whether no point mass is negative.

Cheap arguments come first, and the sweep over all 2^N subsets last. Point masses factor over the diagonal
blocks of the block triangular form, so each block is decided alone:

- Yes, if K and I - K are diagonally dominant, since each point mass is then the determinant of a dominant
  matrix. Yes too if ‖2K - I‖ ≤ 1, since P[Y = J] = det(I + S(2K - I)) / 2^N for a diagonal S of signs.
- No, if an event on one or two items, or one that `hints.py` suggests, has a negative probability.
- Yes, if the first tests pass for D K D⁻¹, which has the same point masses. `hints.py` proposes D.
- A matrix that is diagonally similar to a symmetric or Hermitian one is admissible exactly when K and I - K
  are positive semidefinite. A + iB is semidefinite exactly when the real [[A, -B], [B, A]] is.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from typing import cast

from flint import fmpz_mat

from exactpma.linalg.definiteness import guessed_negative_minor, negative_minor
from exactpma.linalg.determinants import clear_denominators, doubled
from exactpma.linalg.kernel import Kernel, as_kernel, rational_twin
from exactpma.linalg.subsets import Subset, checked_subset, subset_of
from exactpma.minors.engine import MAX_SWEEP_ITEMS, is_gaussian_matrix, may_compile, worth_compiling
from exactpma.minors.family import masses_family
from exactpma.minors.table import braced, first_subset
from exactpma.numbers.complexes import is_real
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.cuts import Rows, conjugated, diagonal_scales, irreducible_blocks
from exactpma.pma.finding import Finding
from exactpma.pma.hints import likely_completion, promising_scales, suspicious_patterns
from exactpma.runtime.arguments import MatrixLike
from exactpma.runtime.budget import BudgetSpent, Deadline, poll
from exactpma.runtime.errors import LimitError
from exactpma.runtime.libraries import np

_ROUNDING_BITS = 44
_MAX_CONTRACTION_ITEMS = 200  # for the exact test of a kernel on the boundary
_SMALL_ITEMS = 6  # up to here the sweep is quicker than loading NumPy for a shortcut
_MAX_UNTIMED_ITEMS = 36  # beyond this a sweep takes hours, so it starts only under a timeout
_MAX_COMPLEX_SWEEP = 16

_DOMINANT = "K and I - K are diagonally dominant"
_SEMIDEFINITE = "K and I - K are positive semidefinite"

Pattern = Mapping[int, bool]
"""Some items, each present (True) or absent."""


@dataclass(frozen=True)
class NegativeMass:
    """A basket whose `probability` is negative, or not real."""

    subset: Subset
    probability: Number


def point_mass(matrix: MatrixLike, subset: Iterable[int]) -> Number:
    """P[Y = subset], which is negative somewhere exactly when the kernel is not admissible."""
    K = as_kernel(matrix)
    items = checked_subset(subset, K.n)
    return pattern_mass(K, {i: i in items for i in range(K.n)})


def pattern_mass(K: Kernel, pattern: Pattern) -> Number:
    """The probability of a pattern: the determinant with rows of K for present items, of I - K for absent."""
    rows = [[K[i, j] if present else (i == j) - K[i, j] for j in pattern] for i, present in pattern.items()]
    return Kernel(rows).det()


def check_admissible(
    matrix: MatrixLike, *, jobs: int | None = None, timeout: float | None = None, max_sweep: int | None = None
) -> Finding[NegativeMass]:
    """Whether some DPP has this kernel. The witness is a subset with a negative point mass.

    A block of more than `max_sweep` items that no shortcut settles is left undecided.

    Parameters
    ----------
    matrix
        A square matrix.
    jobs, timeout
        Cores and seconds.
    max_sweep
        The most items whose point masses are all computed.

    Returns
    -------
    Finding

    Raises
    ------
    InputError
        The matrix is not a square table of real or complex numbers.

    References
    ----------
    Brunel, *Learning Signed Determinantal Point Processes through the Principal Minor Assignment
    Problem*, NeurIPS 2018, Proposition 1.

    Examples
    --------
    >>> check_admissible([["1/20", "-1/5"], ["-1/5", "1/20"]]).reason
    'P[Y = {1,2}] = -3/80'
    """
    K, deadline = as_kernel(matrix), Deadline(timeout)
    K.require_numbers()
    if max_sweep is None:
        max_sweep = _MAX_UNTIMED_ITEMS if timeout is None else MAX_SWEEP_ITEMS
    try:
        with deadline.polled():
            outcome = _decide(K, min(max_sweep, MAX_SWEEP_ITEMS), jobs, deadline)
            if isinstance(outcome, str):
                return Finding(True, outcome)
            witness = _complete(K, outcome)
    except (BudgetSpent, LimitError) as spent:
        return Finding(None, str(spent), undecided=True)
    relation = describe_mass(witness.probability)
    return Finding(False, f"P[Y = {braced(witness.subset, K.names)}] {relation}", witness)


def describe_mass(mass: Number) -> str:
    """What to print after P[...], for a mass that is no probability. A long value is not shown."""
    if len(value := format_number(mass)) <= 80:
        return f"= {value}"
    return "< 0" if is_real(mass) else "is not real"


def _decide(K: Kernel, max_sweep: int, jobs: int | None, deadline: Deadline) -> str | Pattern:
    """Why the kernel is admissible, or a pattern whose probability is negative."""
    if K.domain.ordered and is_dominant(K):
        return _DOMINANT
    if K.n <= _SMALL_ITEMS:
        return _sweep(K, jobs, deadline)
    blocks = irreducible_blocks(K)
    outcomes = []
    unfinished: Exception | None = None
    for block in blocks:
        try:
            outcome = _decide_block(K.submatrix(block), max_sweep, jobs, deadline)
        except (BudgetSpent, LimitError) as spent:  # a later block may still give a "no"
            unfinished = spent
            continue
        if not isinstance(outcome, str):
            return {block[i]: present for i, present in outcome.items()}
        outcomes.append(outcome)
    if unfinished:
        raise unfinished
    return outcomes[0] if len(blocks) == 1 else f"K is block triangular, with {len(blocks)} admissible blocks"


def _decide_block(K: Kernel, max_sweep: int, jobs: int | None, deadline: Deadline) -> str | Pattern:
    if K.n > _SMALL_ITEMS:
        if outcome := _real_shortcut(K) if K.domain.ordered else _complex_shortcut(K):
            return outcome
        if not K.domain.ordered and deadline.remaining is None:
            max_sweep = min(max_sweep, _MAX_COMPLEX_SWEEP)
        if K.n > max_sweep:
            raise BudgetSpent(
                f"no shortcut applies, and a sweep of 2^{K.n} subsets is past the budget of 2^{max_sweep}"
            )
    return _sweep(K, jobs, deadline)


def _real_shortcut(K: Kernel) -> str | Pattern | None:
    if is_dominant(K):
        return _DOMINANT
    sides = _hermitian_sides(rational_twin(K))
    for present, rows in sides.items():  # before the norm test, which is slow on the boundary
        if subset := guessed_negative_minor(cast(list[list[Fraction]], rows)):
            return dict.fromkeys(subset, present)
    if is_contraction(K):
        return _SEMIDEFINITE if K.is_symmetric else "the norm of 2K - I is at most 1"
    if pattern := next(_negative_small_patterns(K), None):
        return pattern
    for pattern in suspicious_patterns(K):
        poll()
        if pattern_mass(K, pattern) < 0:
            return pattern
    if not K.is_symmetric and proving_scales(K):
        return "for a diagonal D, D K D⁻¹ is diagonally dominant or has ‖2 D K D⁻¹ - I‖ ≤ 1"
    return _by_definiteness(K, sides) if sides else None


def _complex_shortcut(K: Kernel) -> str | Pattern | None:
    if sides := _hermitian_sides(K):
        return _by_definiteness(K, sides)
    for size in (1, 2, 3):  # most other complex matrices have a small minor that is not real
        for items in combinations(range(K.n), size):
            poll()
            if not is_chance(K.minor(items)):
                return dict.fromkeys(items, True)
    return None


def is_chance(mass: Number) -> bool:
    """Whether a mass is real and not negative. A sum of such masses is one too."""
    return is_real(mass) and mass >= 0


def _hermitian_sides(K: Kernel) -> dict[bool, Rows]:
    """Hermitian matrices whose minors have the signs of those of K (True) and of I - K (False), if any.

    They are W K and W (I - K) for a positive diagonal W, which exists exactly when the irreducible K is
    diagonally similar to a Hermitian matrix. Only entries with rational parts are tried.
    """
    if not (K.is_rational or is_gaussian_matrix(K)):
        return {}
    weights = None
    if not K.is_hermitian:
        weights = diagonal_scales(K.rows, list(zip(*K.conjugate().rows, strict=True)))
        if not weights or any(weight.imag or weight < 0 for weight in weights):
            return {}
    complement = [[1 - x if i == j else -x for j, x in enumerate(row)] for i, row in enumerate(K.rows)]
    sides: dict[bool, Rows] = {True: K.rows, False: complement}
    if weights is None:
        return sides
    return {key: [[weights[i] * x for x in row] for i, row in enumerate(side)] for key, side in sides.items()}


def _by_definiteness(K: Kernel, sides: dict[bool, Rows]) -> str | Pattern:
    for present, rows in sides.items():
        if items := negative_minor(rows) if K.domain.ordered else _negative_complex_minor(Kernel(rows)):
            return dict.fromkeys(items, present)
    return _SEMIDEFINITE if K.is_hermitian else f"{_SEMIDEFINITE}, up to a similarity"


def _negative_complex_minor(K: Kernel) -> list[int] | None:
    """Items with a negative minor. A least set on which the Hermitian K is not semidefinite is one."""
    items = _indefinite_part(K, range(K.n))
    while items and K.minor(items) >= 0:
        smaller = (_indefinite_part(K, [i for i in items if i != left_out]) for left_out in items)
        items = next(filter(None, smaller))
    return items


def _indefinite_part(K: Kernel, items: Sequence[int]) -> list[int] | None:
    subset = negative_minor(real_form(K.submatrix(items)).rational_rows())
    return None if subset is None else sorted({items[k // 2] for k in subset})


def has_shortcut(K: Kernel) -> bool:
    return is_dominant(K) or is_contraction(K)


def proving_scales(K: Kernel) -> Sequence[Number] | None:
    """For an irreducible kernel: a diagonal D such that a shortcut shows D K D⁻¹ admissible."""
    return next((scales for scales in promising_scales(K) if has_shortcut(conjugated(K, scales))), None)


def is_dominant(K: Kernel) -> bool:
    return _dominant_rows(K.rows) or _dominant_rows(zip(*K.rows, strict=True))


def _dominant_rows(rows: Iterable[tuple[Number, ...]]) -> bool:
    """Then every mixture of rows of K and I - K is dominant too, and its determinant is not negative."""
    for i, row in enumerate(rows):
        room = min(row[i], 1 - row[i])
        for entry in filter(None, row[:i] + row[i + 1 :]):
            room -= abs(entry)
            if room < 0:
                return False
        if room < 0:
            return False
    return True


def _negative_small_patterns(K: Kernel) -> Iterator[Pattern]:
    chances = [{True: K[i, i], False: 1 - K[i, i]} for i in range(K.n)]
    for i, present in product(range(K.n), (True, False)):
        if chances[i][present] < 0:
            yield {i: present}
    for i, j in combinations(range(K.n), 2):
        if repulsion := K[i, j] * K[j, i]:
            alike = repulsion > 0  # repulsion lowers both-or-neither; attraction lowers just-one
            for present in (True, False):
                if chances[i][present] * chances[j][present == alike] < abs(repulsion):
                    yield {i: present, j: present == alike}


def _sweep(K: Kernel, jobs: int | None, deadline: Deadline) -> str | Pattern:
    subset = _first_negative_mass(rational_twin(K), jobs, deadline)
    if subset is None:
        return f"all 2^{K.n} point masses are at least 0"
    return {i: i in subset for i in range(K.n)}


def _first_negative_mass(K: Kernel, jobs: int | None, deadline: Deadline) -> Subset | None:
    if may_compile(K):
        family = masses_family(*clear_denominators(K.rational_rows()))
        if worth_compiling(family, cost=8):  # each of these determinants is N×N, and is built from fractions
            from exactpma.minors.packed import first_mask_with_sign

            mask = first_mask_with_sign(family, {-1}, jobs, deadline)
            return None if mask is None else subset_of(mask)
    return first_subset(K.n, lambda subset: not is_chance(point_mass(K, subset)), deadline)


def _complete(K: Kernel, pattern: Pattern) -> NegativeMass:
    """Decide the other items. A pattern's mass is the sum of its two extensions', so one stays negative."""
    whole = {i: pattern.get(i, False) for i in range(K.n)}
    if len(pattern) < K.n and K.domain.ordered:
        whole = likely_completion(K, pattern)
    if is_chance(mass := pattern_mass(K, whole)):
        whole = dict(pattern)
        for item in range(K.n):
            poll()
            if item not in whole:
                whole[item] = is_chance(pattern_mass(K, whole | {item: False}))
        mass = pattern_mass(K, whole)
    return NegativeMass(tuple(sorted(i for i, present in whole.items() if present)), mass)


def has_real_form(K: Kernel) -> bool:
    """Whether K is complex and Hermitian, with rational parts."""
    return is_gaussian_matrix(K) and K.is_hermitian


def real_form(K: Kernel) -> Kernel:
    """A real symmetric kernel with the eigenvalues of K, twice over."""
    return Kernel(doubled(K.rows))


def is_contraction(kernel: Kernel) -> bool:
    """True proves that ‖2K - I‖ ≤ 1. False proves nothing: floats only propose what integers then check.

    That is enough for admissibility. With S the diagonal matrix that is +1 on J and -1 elsewhere, P[Y = J] =
    det(I + S(2K - I)) / 2^N. When the norm is at most 1, the real eigenvalues of I + S(2K - I) are not
    negative and the others come in conjugate pairs, so no point mass is negative. For symmetric K the
    condition is also necessary.

    >>> is_contraction(Kernel([["1/2", "1/2"], ["-1/2", "1/2"]]))
    True
    """
    if not all(0 <= kernel[i, i] <= 1 for i in range(kernel.n)):
        return False
    # An item tied to no other is a block of its own, and may sit on the boundary at no cost.
    lines = zip(kernel.rows, zip(*kernel.rows, strict=True), strict=True)
    tied = [i for i, cross in enumerate(lines) if any(any(line[:i]) or any(line[i + 1 :]) for line in cross)]
    if not tied:
        return True
    core = kernel if len(tied) == kernel.n else kernel.submatrix(tied)
    try:
        rounded = core.to_numpy(float)
    except OverflowError:
        return False
    if np.abs(rounded).max() > 2:
        return False
    centred = 2 * rounded - np.eye(core.n)
    gap = float(np.linalg.eigvalsh(np.eye(core.n) - centred.T @ centred)[0])
    if gap < -1e-9:
        return False
    if gap > 0 and _cholesky_certifies(centred, gap):
        return True
    return core.is_rational and _on_or_inside_boundary(core)


def _cholesky_certifies(centred: "np.ndarray", gap: float) -> bool:
    """Whether r²I - CᵀC - RRᵀ is diagonally dominant, for integer matrices C ≈ 2^b (2K - I) and R.

    If so, ‖C‖ ≤ r. No entry of C is out by more than 1, so ‖2^b (2K - I)‖ ≤ r + n, and r is 2^b - n.
    """
    n = len(centred)
    try:
        factor = np.linalg.cholesky((1 - gap / 2) * np.eye(n) - centred.T @ centred)
    except np.linalg.LinAlgError:
        return False
    C, R = (
        fmpz_mat(np.rint(np.ldexp(x, _ROUNDING_BITS)).astype(np.int64).tolist()) for x in (centred, factor)
    )
    rows = (C.transpose() * C + R * R.transpose()).tolist()  # the diagonal is not negative
    return all(sum(map(abs, row)) <= ((1 << _ROUNDING_BITS) - n) ** 2 for row in rows)


def _on_or_inside_boundary(kernel: Kernel) -> bool:
    """Whether K + Kᵀ - 2KᵀK, which is (I - CᵀC) / 2 for C = 2K - I, has no negative eigenvalue."""
    K = kernel.to_flint()
    negated = 2 * K.transpose() * K - K - K.transpose()
    if not any(negated.entries()):  # a projection, at any size
        return True
    return kernel.n <= _MAX_CONTRACTION_ITEMS and all(c >= 0 for c in negated.charpoly().coeffs())
