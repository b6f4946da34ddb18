"""Two ways uphill on real parameters. Only the parameters at the indices `moving` change.

`ascended` follows slopes, and is by far the quicker where the formula is smooth. `evolved` needs none.
"""

import math

import numpy as np

from exactpma.engines.search.landscape import Array, Landscape, ranking
from exactpma.formula.margins import TIE

_NUDGE = 1e-7  # the relative step of a finite difference
_LENGTHS = np.array([9, 3, 1.7, 1, 0.55, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-5])  # tried along each direction
_FIRST_BARRIER, _LAST_BARRIER, _BARRIER_FALL = 0.02, 1e-11, 5
_STEPS_TO_ENTER = 15
_STEPS_PAST_ENOUGH = 3  # so that there is room for rounding
_PATIENCE = 40  # generations without a gain, beyond one for each unknown


@np.errstate(all="ignore")
def ascended(landscape: Landscape, start: Array, moving: Array, steps: int) -> Array:
    """The best point that an interior-point method sees.

    A falling logarithmic barrier keeps the hypotheses strictly true, so that the point survives rounding.
    The slopes are finite differences. They give the barrier's curvature, and BFGS learns the rest.
    """
    here = best = _inside(landscape, start, moving)
    values, slopes = _with_slopes(landscape, here, moving)
    if not (values[1:] > 0).all():
        return here
    reach = float(np.linalg.norm(here[moving])) or 1.0
    unit = float(np.linalg.norm(slopes[:, 0])) * reach or 1.0  # of height
    curvature = np.eye(len(moving)) * 4 * unit / reach**2
    highest, barrier = values[0], _FIRST_BARRIER * unit
    while steps and barrier > _LAST_BARRIER * unit:
        steps -= 1
        margins = values[1:]
        weights = np.concatenate([[1], barrier / (margins * (1 + margins))])
        walls = slopes[:, 1:] * weights[1:]
        direction = _solved(curvature + walls @ walls.T / barrier, slopes @ weights)
        points = _along(here, moving, direction)
        tried = np.vstack([values, _margins(landscape, points)])
        merits = tried[:, 0] - barrier * np.log1p(1 / tried[:, 1:]).sum(axis=1)
        chosen = int(np.argmax(np.where((tried[:, 1:] > 0).all(axis=1), merits, -math.inf)))
        if merits[chosen] - merits[0] < barrier / 10:
            barrier /= _BARRIER_FALL
        if not chosen:
            continue
        here, old_slopes = points[chosen - 1], slopes
        values, slopes = _with_slopes(landscape, here, moving)
        curvature = _updated(curvature, _LENGTHS[chosen - 1] * direction, (old_slopes - slopes) @ weights)
        if values[0] > highest:
            best, highest = here, values[0]
        if highest > landscape.enough:
            steps = min(steps, _STEPS_PAST_ENOUGH)
    return best


def _inside(landscape: Landscape, here: Array, moving: Array) -> Array:
    """A point that meets the hypotheses, if Gauss-Newton steps on the broken ones reach one."""
    for _ in range(_STEPS_TO_ENTER):
        values, slopes = _with_slopes(landscape, here, moving)
        if not (broken := 1 + np.flatnonzero(values[1:] <= 0)).size:
            break
        steepness = np.linalg.norm(slopes[:, broken], axis=0) + TIE
        normals, distances = slopes[:, broken] / steepness, -values[broken] / steepness
        direction = _solved(normals @ normals.T + 1e-6 * np.eye(len(moving)), normals @ distances)
        points = _along(here, moving, 1.1 * direction)
        shortfalls = np.maximum(-_margins(landscape, points)[:, 1:], 0).sum(axis=1)
        here = points[::-1][np.argmin(shortfalls[::-1])]  # the shortest step of the best
    return here


def _solved(matrix: Array, vector: Array) -> Array:
    try:
        return np.linalg.solve(matrix, vector)
    except np.linalg.LinAlgError:
        return np.zeros_like(vector)


def _along(here: Array, moving: Array, direction: Array) -> Array:
    points = here[None].repeat(len(_LENGTHS), axis=0)
    points[:, moving] += _LENGTHS[:, None] * direction
    return points


def _margins(landscape: Landscape, points: Array) -> Array:
    """A hypothesis that holds at a tie, such as an equation that the chart has solved, is no wall."""
    values = landscape.margins(points)
    values[:, 1:][values[:, 1:] == TIE] = 1
    return values


def _with_slopes(landscape: Landscape, here: Array, moving: Array) -> tuple[Array, Array]:
    """The height and the margins at a point, and a row of their slopes for each parameter."""
    sizes = abs(here[moving])
    nudges = _NUDGE * (sizes + (sizes.sum() / len(sizes) or 1) / 10)
    points = here[None].repeat(len(moving) + 1, axis=0)
    points[np.arange(1, len(points)), moving] += nudges
    values = _margins(landscape, points)
    return values[0], (values[1:] - values[0]) / nudges[:, None]


def _updated(curvature: Array, move: Array, change: Array) -> Array:
    """BFGS, with Powell's damping, which keeps the matrix positive definite."""
    foreseen = curvature @ move
    expected, found = move @ foreseen, move @ change
    if found < expected / 5:
        share = 0.8 * expected / (expected - found)
        change, found = share * change + (1 - share) * foreseen, expected / 5
    updated: Array = curvature + change[:, None] * change / found - foreseen[:, None] * foreseen / expected
    return updated


@np.errstate(all="ignore")
def evolved(
    landscape: Landscape, start: Array, moving: Array, spread: float, generations: int, seed: int
) -> Array:
    """The best point that CMA-ES sees.

    This is the evolution strategy with covariance matrix adaptation, with its usual constants. It reads only
    the order of the points. So hypotheses need no weights, and corners and scales do no harm.
    """
    random, n = np.random.default_rng(seed), len(moving)
    count = population(n)
    weights = math.log(count / 2 + 0.5) - np.log(np.arange(1, count // 2 + 1))
    weights /= weights.sum()
    mass = 1 / float(weights @ weights)
    path_rate, step_rate = (4 + mass / n) / (n + 4 + 2 * mass / n), (mass + 2) / (n + mass + 5)
    rank_one = 2 / ((n + 1.3) ** 2 + mass)
    rank_many = min(1 - rank_one, 2 * (mass - 2 + 1 / mass) / ((n + 2) ** 2 + mass))
    damping = 1 + step_rate + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1)
    usual_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))

    mean, covariance, path, steps = start[moving], np.eye(n), np.zeros(n), np.zeros(n)
    points, best, gained = np.tile(start, (count, 1)), start, 0
    least, highest = landscape.scores(start[None])[0]
    for generation in range(generations):
        if (not least and highest > landscape.enough) or generation > gained + _PATIENCE + n:
            break
        try:
            factor = np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:
            break
        normal = random.standard_normal((count, n))
        moves = normal @ factor.T
        points[:, moving] = mean + spread * moves
        if not abs(points).max() < 1e30:
            break
        scores = landscape.scores(points)
        chosen = ranking(scores)[: count // 2]
        broken, height = scores[chosen[0]]
        if (broken, -height) < (least, -highest):
            if broken < least - 1e-9 or height - highest > 1e-9 * abs(height):
                gained = generation
            best, least, highest = points[chosen[0]].copy(), broken, height
        moves = moves[chosen]
        move = weights @ moves
        mean = mean + spread * move
        normal_move = weights @ normal[chosen]
        steps = (1 - step_rate) * steps + math.sqrt(step_rate * (2 - step_rate) * mass) * normal_move
        path = (1 - path_rate) * path + math.sqrt(path_rate * (2 - path_rate) * mass) * move
        covariance *= 1 - rank_one - rank_many
        covariance += rank_one * path[:, None] * path + rank_many * (moves.T * weights) @ moves
        spread *= math.exp(min(1, step_rate / damping * (math.sqrt(steps @ steps) / usual_length - 1)))
    return best


def population(unknowns: int) -> int:
    return 24 + 2 * unknowns
