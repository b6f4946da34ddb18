"""Guesses that may settle admissibility without a sweep. The caller confirms each one exactly.

Towards a "yes", they are diagonal similarities under which a shortcut may apply. Towards a "no", they are
events that look as if their probability were negative. Those come from walking the sampler's tree in floats:
the pivot of an item is its chance given the items decided so far.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number, sqrt
from exactpma.pma.cuts import diagonal_scales
from exactpma.runtime.budget import poll
from exactpma.runtime.libraries import np

_BALANCING_STEPS = 200
_RANDOM_WALKS = 16
_NOISE = 1e-12


def promising_scales(K: Kernel) -> Iterator[Sequence[Number]]:
    """Rational diagonals for an irreducible kernel. All but the first are proposed by floats."""
    if K.is_rational and (scales := _signing_scales(K)):
        yield scales
    try:
        sizes = np.abs(K.to_numpy(complex))
    except OverflowError:
        return
    room = np.minimum(sizes.diagonal(), 1 - sizes.diagonal())
    np.fill_diagonal(sizes, 0)
    with np.errstate(all="ignore"):
        balance = _balanced(sizes)
        guesses = balance, balance * _dominant(sizes * np.outer(balance, 1 / balance), room)
    for guess in guesses:
        if np.isfinite(guess).all() and guess.min() > 0 and guess.max() > 1.000001 * guess.min():
            yield [Fraction(f"{scale:.8e}") for scale in guess]


def _signing_scales(K: Kernel) -> list[Number] | None:
    """A rational diagonal D, other than I, that makes D K D⁻¹ signed."""
    sizes = [list(map(abs, row)) for row in K.rational_rows()]
    squares = diagonal_scales(sizes, list(zip(*sizes, strict=True)))
    if not squares or set(squares) == {1}:
        return None
    roots = list(map(sqrt, squares))
    return roots if all(isinstance(root, Fraction) for root in roots) else None


def _balanced(sizes: "np.ndarray") -> "np.ndarray":
    """Osborne's balancing, which gives each row the length of its column, from a fit to the logarithms."""
    mutual = (sizes > 0) & (sizes.T > 0)
    logs = np.log(np.where(mutual, sizes, 1))
    laplacian = np.diag(mutual.sum(axis=1)) - mutual
    scales: np.ndarray = np.exp(np.linalg.lstsq(laplacian, (logs.T - logs).sum(axis=1) / 2, rcond=None)[0])
    squares = (sizes * np.outer(scales, 1 / scales)) ** 2
    for _ in range(_BALANCING_STEPS):
        poll()
        factors = (squares.sum(axis=0) / squares.sum(axis=1)) ** (1 / 8)  # half a step, as all move at once
        if not np.abs(factors - 1).max() > 1e-9:
            break
        scales *= factors
        squares *= np.outer(factors, 1 / factors) ** 2
    return scales


def _dominant(sizes: "np.ndarray", room: "np.ndarray") -> "np.ndarray":
    """If any scaling makes the rows strictly dominant, (diag(room) - sizes)⁻¹ is positive and gives one."""
    try:
        return 1 / np.linalg.solve(np.diag(room) - sizes, np.ones(len(room)))
    except np.linalg.LinAlgError:
        return np.zeros(len(room))


def likely_completion(K: Kernel, pattern: Mapping[int, bool]) -> dict[int, bool]:
    """The pattern, with each further item decided the likelier way, which keeps the sign of the mass."""
    whole = dict(pattern)
    fixed, rest = list(pattern), [i for i in range(K.n) if i not in pattern]
    with np.errstate(all="ignore"):
        try:
            matrix = K.to_numpy(float)
            corner = matrix[np.ix_(fixed, fixed)] - np.diag([not pattern[i] for i in fixed])
            matrix -= matrix[:, fixed] @ np.linalg.solve(corner, matrix[fixed])
        except (OverflowError, np.linalg.LinAlgError):
            return whole | dict.fromkeys(rest, False)
        for item in rest:
            whole[item] = bool(matrix[item, item] > 0.5)
            _condition(matrix, item, whole[item])
    return whole


def suspicious_patterns(K: Kernel) -> Iterator[dict[int, bool]]:
    """Patterns whose last chance looks negative, from a few walks: all present, all absent, random."""
    try:
        start = K.to_numpy(float)
    except OverflowError:
        return
    coins = np.random.default_rng(0).random((_RANDOM_WALKS, K.n)) < 0.5
    for wanted in (np.ones(K.n, bool), np.zeros(K.n, bool), *coins):
        with np.errstate(all="ignore"):
            pattern = _walk(start.copy(), wanted)
        if pattern:
            yield pattern


def _walk(matrix: "np.ndarray", wanted: "np.ndarray") -> dict[int, bool] | None:
    pattern: dict[int, bool] = {}
    undecided = np.arange(len(matrix))
    while len(undecided):
        chances = matrix.diagonal()[undecided]
        worst = np.minimum(chances, 1 - chances).argmin()
        if min(chances[worst], 1 - chances[worst]) < -_NOISE:
            return pattern | {int(undecided[worst]): bool(chances[worst] < 0)}
        pivots = np.where(wanted[undecided], chances, 1 - chances)
        if not pivots.max() > _NOISE:
            return None
        item = int(undecided[pivots.argmax()])  # the largest pivot keeps rounding errors small
        pattern[item] = bool(wanted[item])
        _condition(matrix, item, pattern[item])
        undecided = undecided[undecided != item]
    return None


def _condition(matrix: "np.ndarray", item: int, present: bool) -> None:
    matrix -= matrix[:, [item]] * (matrix[item] / (matrix[item, item] - (not present)))
