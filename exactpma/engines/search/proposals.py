"""One climb: draw a chart, anneal or evolve on it in floats, and round the top to small rationals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np

from exactpma.engines.search.charts import Chart, Domain, Unknowns
from exactpma.engines.search.landscape import Array, Landscape, ranking
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import Node
from exactpma.spaces.entries import Values

_MOST_PROPOSALS = 4
_WORK = 2_500_000  # simple operations, for an effort of 1
_GENERATIONS = 150  # likewise
_MANY_VALUES, _MOST_EVOLVED = 30, 150
_REACHES, _SHARE_ON_INTEGERS = (1, 2, 3, 5, 10, 30, 100, 300, 1_000), 0.15
_GRIDS = (1, 2, 3, 4, 6, 10, 20, 50, 100, 300, 1_000, 10**4, 10**5, 10**6, 10**8, 10**10, 10**13)
_CLOSE = 1e-6  # a rounding that loses no more than this share of the height is fine enough

Point = dict[str, Fraction]
_PATIENCE = 40  # generations without a gain, beyond one for each unknown


def climb(
    unknowns: Unknowns, given: Node, aim: Node, start: Point, effort: float, random: Random
) -> tuple[list[Point], int]:
    """Exact points that seem to meet `given` and do well on `aim`, and how many were tried in floats."""
    chart, softness, tried = Chart(unknowns, given, aim, random), random.choice((0.0, 0.0, 1.0, 1e6)), 0

    hits: list[Point] = []

    def attempt(domains: Mapping[Node, Domain], known: Mapping[Node, Fraction]) -> list[Point]:
        nonlocal tried
        landscape = Landscape(domains, chart.given, chart.aim, softness)
        top = _climb_in_floats(landscape, domains, known, effort, random)
        found = _rounded(landscape, list(domains.values()), top)
        tried += landscape.steps
        points = [_point(chart, domains, positions) for positions, _ in found]
        high = (point for point, (_, height) in zip(points, found, strict=True) if height > landscape.enough)
        hits.extend(point for point in high if all(evaluate([given, aim], point)))
        return points

    def on_integers(reach: int) -> dict[Node, Domain]:
        return {
            unknown: _integers(reach) if domain.endless else domain
            for unknown, domain in chart.domains.items()
        }

    endless = any(domain.endless for domain in chart.domains.values())
    if endless and random.random() < _SHARE_ON_INTEGERS:
        points = attempt(on_integers(random.choice(_REACHES[:5])), {})
    else:
        points = attempt(chart.domains, unknowns.at(start))
    if not hits:
        return points, tried
    # Shrinking moves single entries, which leaves the chart. So a plainer case is looked for here.
    first = len(hits)
    for reach in sorted(2 * _REACHES) * endless:
        attempt(on_integers(reach), {})
        if len(hits) > first:
            break
    return [min(hits, key=_digits)], tried


@cache
def _integers(reach: int) -> Domain:
    return Domain(Values(range(-reach, reach + 1)))


def _digits(point: Point) -> int:
    common = math.lcm(*(x.denominator for x in point.values()))
    return sum(int(x * common).bit_length() for x in point.values())


def _climb_in_floats(
    landscape: Landscape,
    domains: Mapping[Node, Domain],
    known: Mapping[Node, Fraction],
    effort: float,
    random: Random,
) -> Array:
    """Parameters with few values are annealed. Those with many are annealed or evolved."""
    top = np.zeros(len(domains))
    for k, (unknown, domain) in enumerate(domains.items()):
        width = 1 if domain.endless else domain.size / 6
        top[k] = domain.position(known[unknown]) if unknown in known else random.gauss(0, width)
    moving = np.flatnonzero([domain.size > _MANY_VALUES for domain in domains.values()])
    share = 0.8 if any(domain.endless for domain in domains.values()) else 0.5
    evolving = 0 < len(moving) <= _MOST_EVOLVED and random.random() < share
    steps = max(100, int(effort * _WORK / landscape.cost))
    if domains and (not evolving or len(moving) < len(domains)):
        heat = math.exp(random.uniform(math.log(0.1), 0))
        top = landscape.annealed(top, steps // (4 if evolving else 1), heat, random.getrandbits(32))
    if evolving:
        spread = (float(np.median(abs(top[moving]))) or 1) * random.choice((0.1, 0.5, 1))
        generations = min(int(_GENERATIONS * max(effort, 1)), max(20, 2 * steps // _population(len(moving))))
        with np.errstate(all="ignore"):
            top = _evolved(landscape, top, moving, spread, generations, random.getrandbits(32))
    return top


def _rounded(
    landscape: Landscape, domains: Sequence[Domain], top: Array
) -> list[tuple[list[Fraction], float]]:
    """The coarsest roundings that are high enough; failing that, the last few that gained height."""
    endless = np.array([domain.endless for domain in domains], bool)
    top = np.clip(top, [domain.low for domain in domains], [domain.high for domain in domains])
    # Where the scale does not matter, a climb drifts to any scale.
    scaled = np.where(endless, top / (abs(top[endless]).max(initial=0) or 1), top)
    (_, summit), (broken, height) = landscape.scores(np.array([top, scaled]))
    near = summit - _CLOSE * max(abs(summit), 1e-3 if landscape.enough else 1 / (1 + landscape.softness))
    top = scaled if not broken and height >= near else top
    found: list[tuple[list[Fraction], float]] = []
    highest, hits = -math.inf, 0
    for positions in _roundings(domains, top):
        ((broken, height),) = landscape.scores(np.array([positions], float))
        if not broken and height > min(highest, landscape.enough) and (positions, height) not in found:
            found.append((positions, height))
            highest, hits = height, hits + (height > landscape.enough)
            if hits == _MOST_PROPOSALS or (summit <= landscape.enough and height >= near):
                break
    return found[-_MOST_PROPOSALS:]


def _roundings(domains: Sequence[Domain], top: Array) -> Iterator[list[Fraction]]:
    """To a common denominator, which keeps the case plain, and to each one's own, which hits a sharp top."""
    exact = list(map(Fraction, top.tolist()))
    exact = [
        x if domain.endless else Fraction(math.floor(x + Fraction(1, 2)))
        for x, domain in zip(exact, domains, strict=True)
    ]
    for grid in _GRIDS if any(domain.endless for domain in domains) else (1,):
        yield [Fraction(round(x * grid), grid) for x in exact]
        # A strict hypothesis may forbid the 0 to which a climb tends.
        yield [Fraction(round(x * grid) or (x > 0) - (x < 0), grid) for x in exact]
        if 10 <= grid <= 10**4:
            yield [x.limit_denominator(grid) for x in exact]


def _point(chart: Chart, domains: Mapping[Node, Domain], positions: Sequence[Fraction]) -> Point:
    pairs = zip(domains.items(), positions, strict=True)
    values: Mapping[str, Fraction] = {unknown.value: domain.value(x) for (unknown, domain), x in pairs}
    entries = evaluate(list(chart.terms.values()), values)
    return {unknown.value: entry for unknown, entry in zip(chart.terms, entries, strict=True)}


def _evolved(
    landscape: Landscape, start: Array, moving: Array, spread: float, generations: int, seed: int
) -> Array:
    """The best point that CMA-ES sees. Only the parameters at the indices `moving` change.

    This is the evolution strategy with covariance matrix adaptation, with its usual constants. It reads only
    the order of the points. So hypotheses need no weights, and corners and scales do no harm.
    """
    random, n = np.random.default_rng(seed), len(moving)
    count = _population(n)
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


def _population(unknowns: int) -> int:
    return 24 + 2 * unknowns
