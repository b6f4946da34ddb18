"""Floating-point guesses at where a probability is negative. Callers confirm each one exactly.

Both guesses walk the sampler's tree: the pivot of an item is its chance given the items decided so far.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from exactpma.linalg.kernel import Kernel

_RANDOM_WALKS = 16
_NOISE = 1e-12


def likely_completion(K: Kernel, pattern: Mapping[int, bool]) -> dict[int, bool]:
    """The pattern, with each further item decided the likelier way, which keeps the sign of the mass."""
    import numpy as np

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
    import numpy as np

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


def _walk(matrix: Any, wanted: Any) -> dict[int, bool] | None:
    import numpy as np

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


def _condition(matrix: Any, item: int, present: bool) -> None:
    matrix -= matrix[:, [item]] * (matrix[item] / (matrix[item, item] - (not present)))
