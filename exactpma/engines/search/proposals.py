"""One climb: draw a chart, go uphill on it in floats, and round the top to small rationals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np

from exactpma.engines.search.charts import Chart, Domain, Unknowns
from exactpma.engines.search.landscape import Array, Landscape
from exactpma.engines.search.optimisers import ascended, evolved, population
from exactpma.formula.evaluation import evaluate
from exactpma.formula.nodes import Node
from exactpma.spaces.entries import Values

_MOST_PROPOSALS = 4
_WORK = 2_500_000  # simple operations, for an effort of 1
_GENERATIONS = 150  # likewise
_ASCENT_STEPS, _ASCENT_WORK = 60, 150_000_000  # and four more steps for each parameter, within that work
_MANY_VALUES, _MOST_MOVING = 30, 150
_REACHES, _SHARE_ON_INTEGERS = (1, 2, 3, 5, 10, 30, 100, 300, 1_000), 0.15
_GRIDS = (1, 2, 3, 4, 6, 10, 20, 50, 100, 300, 1_000, 10**4, 10**5, 10**6, 10**8, 10**10, 10**13)
_CLOSE = 1e-6  # a rounding that loses no more than this share of the height is fine enough

Point = dict[str, Fraction]


class Climb:
    """Draws a chart on which to meet `given` and do well on `aim`. A smooth climb follows slopes."""

    def __init__(
        self, unknowns: Unknowns, given: Node, aim: Node, effort: float, random: Random, is_smooth: bool
    ) -> None:
        self._unknowns, self._effort, self._random, self._is_smooth = unknowns, effort, random, is_smooth
        self._chart = Chart(unknowns, given, aim, random)
        self._softness = random.choice((0.0, 0.0, 1.0, 1e6))
        self._is_endless = any(domain.endless for domain in self._chart.domains.values())
        self.float_steps = 0
        """How many points have been tried in floats."""

    def proposals(self, start: Point) -> Iterator[Point]:
        """Exact points near the top, the plainest first."""
        domains, known = self._chart.domains, self._unknowns.at(start)
        if self._is_endless and not self._is_smooth and self._random.random() < _SHARE_ON_INTEGERS:
            domains, known = self._on_integers(self._random.choice(_REACHES[:5])), {}
        landscape = Landscape(domains, self._chart.given, self._chart.aim, self._softness, self._is_smooth)
        top = _first_positions(domains, known, self._random)
        if self._is_smooth:
            top = _ascend(landscape, domains, top, self._random)
        else:
            top = _anneal_or_evolve(landscape, domains, top, self._effort, self._random)
        self.float_steps += landscape.steps
        misses = 1 if self._is_smooth else _MOST_PROPOSALS
        for positions in _rounded(landscape, list(domains.values()), top, misses):
            yield _point(self._chart, domains, positions)

    def plainer(self) -> Iterator[Point]:
        """Points with small whole parameters that seem to reach the aim.

        Shrinking moves single entries, which leaves the chart. So a plainer case is looked for here.
        """
        for reach in sorted(2 * _REACHES) if self._is_endless else ():
            domains = self._on_integers(reach)
            landscape = Landscape(domains, self._chart.given, self._chart.aim, self._softness)
            top = _first_positions(domains, {}, self._random)
            top = _anneal_or_evolve(landscape, domains, top, self._effort, self._random)
            ((broken, height),) = landscape.scores(top[None])
            if not broken and height > landscape.enough:
                for positions in _rounded(landscape, list(domains.values()), top):
                    yield _point(self._chart, domains, positions)

    def _on_integers(self, reach: int) -> dict[Node, Domain]:
        return {
            unknown: _integers(reach) if domain.endless else domain
            for unknown, domain in self._chart.domains.items()
        }


@cache
def _integers(reach: int) -> Domain:
    return Domain(Values(range(-reach, reach + 1)))


def _first_positions(domains: Mapping[Node, Domain], known: Mapping[Node, Fraction], random: Random) -> Array:
    positions = np.zeros(len(domains))
    for k, (unknown, domain) in enumerate(domains.items()):
        width = 1 if domain.endless else domain.size / 6
        positions[k] = domain.position(known[unknown]) if unknown in known else random.gauss(0, width)
    return positions


def _ascend(landscape: Landscape, domains: Mapping[Node, Domain], start: Array, random: Random) -> Array:
    """Brief annealing picks the other parameters. Then a shake, since slopes vanish at zeros and ties."""
    moving = np.flatnonzero([domain.endless for domain in domains.values()])
    steps = min(_ASCENT_STEPS + 4 * len(moving), _ASCENT_WORK // landscape.cost // (len(moving) + 10))
    if not 0 < len(moving) <= _MOST_MOVING or steps < len(moving):
        return start
    if len(moving) < len(domains):
        start = landscape.annealed(start, _WORK // 8 // landscape.cost + 1, 0.5, random.getrandbits(32))
    spread = (float(abs(start[moving]).mean()) or 1) * random.choice((0.01, 0.1, 1))
    start[moving] += [random.gauss(0, spread) for _ in moving]
    return ascended(landscape, start, moving, steps)


def _anneal_or_evolve(
    landscape: Landscape, domains: Mapping[Node, Domain], top: Array, effort: float, random: Random
) -> Array:
    """Parameters with few values are annealed. Those with many are annealed or evolved."""
    moving = np.flatnonzero([domain.size > _MANY_VALUES for domain in domains.values()])
    share = 0.8 if any(domain.endless for domain in domains.values()) else 0.5
    evolving = 0 < len(moving) <= _MOST_MOVING and random.random() < share
    steps = max(100, int(effort * _WORK / landscape.cost))
    if domains and (not evolving or len(moving) < len(domains)):
        heat = math.exp(random.uniform(math.log(0.1), 0))
        top = landscape.annealed(top, steps // (4 if evolving else 1), heat, random.getrandbits(32))
    if evolving:
        spread = (float(np.median(abs(top[moving]))) or 1) * random.choice((0.1, 0.5, 1))
        generations = min(int(_GENERATIONS * max(effort, 1)), max(20, 2 * steps // population(len(moving))))
        top = evolved(landscape, top, moving, spread, generations, random.getrandbits(32))
    return top


def _rounded(
    landscape: Landscape, domains: Sequence[Domain], top: Array, misses: int = 1
) -> Iterator[list[Fraction]]:
    """The coarsest roundings that are high enough; failing that, the last `misses` that gained height."""
    endless = np.array([domain.endless for domain in domains], bool)
    top = np.clip(top, [domain.low for domain in domains], [domain.high for domain in domains])
    # Where the scale does not matter, a climb drifts to any scale.
    scaled = np.where(endless, top / (abs(top[endless]).max(initial=0) or 1), top)
    (_, summit), (broken, height) = landscape.scores(np.array([top, scaled]))
    near = summit - _CLOSE * max(abs(summit), 1e-3 if landscape.enough else 1 / (1 + landscape.softness))
    top = scaled if not broken and height >= near else top
    hits: list[list[Fraction]] = []
    gains: list[list[Fraction]] = []
    highest = -math.inf
    for positions in _roundings(domains, top):
        ((broken, height),) = landscape.scores(np.array([positions], float))
        if broken or positions in hits:
            continue
        if height > landscape.enough:
            hits.append(positions)
            yield positions
        elif height > highest:
            gains.append(positions)
            highest = height
        if len(hits) == _MOST_PROPOSALS or (summit <= landscape.enough and height >= near):
            break
    if not hits:
        yield from gains[-misses:]


def _roundings(domains: Sequence[Domain], top: Array) -> Iterator[list[Fraction]]:
    """To a common denominator, which keeps the case plain, and to each one's own, which hits a sharp top."""
    pairs = zip(map(Fraction, top.tolist()), domains, strict=True)
    exact = [x if domain.endless else Fraction(math.floor(x + Fraction(1, 2))) for x, domain in pairs]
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
