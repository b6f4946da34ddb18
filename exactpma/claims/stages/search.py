"""Search a part that is too large to finish.

`Walks` are random walks in Python, which prefer degenerate cases, stay inside the hypotheses, and narrow the
gaps in the comparisons that the claim makes as it runs. `Guided` also reads the formula: climbs in floats
propose cases, and the user's function judges each.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import cached_property
from itertools import islice
from numbers import Real
from random import Random
from typing import Any, NamedTuple

from exactpma.claims.judge import Judge, Refuted
from exactpma.claims.stages import Closest, Counts, Settings
from exactpma.claims.stages.python import Stage
from exactpma.claims.stages.tracing import LIGHT_CHECK, formula_of, traced
from exactpma.engines.layout import Layout, SpaceFactor
from exactpma.engines.search.charts import Unknowns, as_float
from exactpma.engines.search.graph_moves import Moves
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate, narrowest
from exactpma.formula.nodes import Formula, Node
from exactpma.linalg.kernel import Kernel
from exactpma.numbers import reals
from exactpma.numbers.rationals import format_rational
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mode, seeded
from exactpma.spaces.showing import part_text
from exactpma.spaces.trial import Outcome, remarking
from exactpma.tracing.exact_python.run_state import Compared, logging_comparisons
from exactpma.tracing.paths import NotTraced

_TRACE_STEPS = 500_000
_CLIMBS, _MOST_EFFORT = 2, 8
_OPENING = 16  # cases before the first ascent, so that a plainly false claim never waits for Numba
_FIRST_ASCENTS, _ASCENTS = 16, 2  # in the first unit, and in each later one
_MOST_TERMS_TO_ASCEND = 50_000
_FOLLOWED = (0, 0, 0, 0, 0, 0, 1, 2)  # most often the last comparison, which gave the answer
_REALS = Real, reals.Real
_KEPT_SHARE = 1 / 16  # of a unit's cases, for the proposals and the walk from the best of them
_MEASURED, _LONG = 3, 500  # cases of a unit whose gap is worked out exactly, unless the formula is long


class Step(NamedTuple):
    """One case that a search has tried."""

    member: Any
    met: bool
    slack: Any = None
    """The claim's `aim`, or the statistic with the sign that makes less better. None if there is neither."""
    gaps: Sequence[float] = ()
    """Between the sides of the comparisons that the walk follows, from the narrowest."""

    def is_within(self, share: float, other: "Step") -> bool:
        """Whether its gaps are narrower than this share of the other's. Ties in both are passed over."""
        return bool(self.gaps) and list(self.gaps) <= [share * gap for gap in other.gaps]


class Walks(Stage):
    """Each unit is a walk. It descends on `aim`, on a statistic, or on the claim's own comparisons."""

    STEPS = 200
    _STEPS_ON_GRAPHS = 500  # a graph's shape takes long to change
    _RESTART, _UPHILL = 1 / 16, 1 / 50
    _PATIENCE, _GAIN = 100, 0.05  # a walk starts anew after so many steps that narrow no gap by this share
    _WIDENING = 0.1  # the mean share by which a step may widen a gap
    searched = True

    def __init__(self, judge: Judge, layout: Layout, settings: Settings, size: int) -> None:
        super().__init__(judge, layout.part, settings, size)
        self._layout, self._moves = layout, Moves(layout)
        self._length = self._STEPS_ON_GRAPHS if self._moves.graphs and not self.led_by else self.STEPS
        self.mode, self.units = Mode.SAMPLED, -(-size // self._length)
        if self._length != self.STEPS:
            self.order = "long walks"
        self._follows_comparisons = not settings.goal

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        random = seeded("walk", self.part.description, self.seed, unit)
        steps = self._steps(unit, min(self._length, self.size - unit * self._length), random, counts)
        aimed = [step for step in steps if isinstance(step.slack, Real) and step.slack == step.slack]
        if aimed and not self.settings.goal:
            member, _, slack, _ = min(aimed, key=lambda step: step.slack)
            counts.come_close(Closest((1, slack), unit, slack, f"its aim is {part_text(slack)}", member))
        return unit + 1

    def _steps(self, unit: int, length: int, random: Random, counts: Counts) -> list[Step]:
        return self._walk(unit, range(length), random, counts)

    def _walk(
        self, unit: int, places: Iterable[int], random: Random, counts: Counts, here: Step | None = None
    ) -> list[Step]:
        # One walk in three roams freely, and so meets more degenerate cases. On matrices it is the first.
        roams = not self._follows_comparisons or unit % 3 == (2 if self._moves.graphs else 0)
        followed = None if roams else random.choice(_FOLLOWED)
        steps, record, stalled = [], here, 0
        for place in places:
            if here is None or self._is_time_to_restart(here, stalled, random):
                step = here = record = self._step(self._moves.start(random), counts, unit, place, followed)
            else:
                step = self._step(self._moves.vary(here.member, random), counts, unit, place, followed)
                here = step if self._is_accepted(step, here, random) else here
            if not (record and record.gaps) or (any(step.gaps) and step.is_within(1 - self._GAIN, record)):
                record = step
            stalled = 0 if record is step else stalled + 1
            steps.append(step)
        return steps

    def _is_time_to_restart(self, here: Step, stalled: int, random: Random) -> bool:
        if here.slack is not None:
            return False
        if here.gaps:
            return stalled > self._PATIENCE
        return random.random() < (self._RESTART if here.met else 0.3)

    def _is_accepted(self, step: Step, here: Step, random: Random) -> bool:
        """A gap may widen a little. A strict descent would perfect a poor shape, and never leave it."""
        if here.slack is None and here.gaps:
            return step.is_within(1 + self._WIDENING * random.expovariate(1), here)
        downhill = here.slack is None or (step.slack is not None and step.slack <= here.slack)
        return ((downhill or random.random() < self._UPHILL) and step.met) or not here.met

    def _step(self, member: Any, counts: Counts, unit: int, place: int, followed: int | None = None) -> Step:
        with remarking() as remarks, nullcontext(()) if followed is None else logging_comparisons() as log:
            outcome, value = self._try(member, 1, counts, unit, place)
        if outcome is not Outcome.TRUE:
            return Step(member, False)
        if goal := self.settings.goal:
            return Step(member, True, -value if goal == "maximise" else value)
        return Step(member, True, remarks.slack, _gaps(log, followed or 0))


def _gaps(log: Sequence[Compared], followed: int) -> list[float]:
    """The gaps at one place in the claim's code. The places count from 0, back from the last comparison.

    A loop such as `any` passes over some comparisons and stops at one that comes out otherwise. So only
    those count that lean the same way as the last.
    """
    of_numbers = [entry for entry in reversed(log) if all(isinstance(side, _REALS) for side in entry[1:])]
    places = list(dict.fromkeys(place for place, _, _ in of_numbers))
    if not places:
        return []
    chosen = places[followed % len(places)]
    differences = [as_float(left) - as_float(right) for place, left, right in of_numbers if place == chosen]
    return sorted(abs(difference) for difference in differences if difference * differences[0] >= 0)


@dataclass(eq=False)
class _RefutedByClimb(Refuted):
    plainer: Iterable[Any]
    """Members that may refute the claim too. They are not worked out until they are asked for."""


class Guided(Walks):
    """Each unit is a walk and some climbs. The walk finds what floats cannot, and follows `aim`."""

    order, led_by = "guided", "compiled"

    def __init__(self, judge: Judge, layout: Layout, settings: Settings, size: int) -> None:
        """Raises `NotTraced`."""
        super().__init__(judge, layout, settings, size)
        self._unknowns = Unknowns(layout)
        self._follows_comparisons &= bool(self._moves.graphs)  # a climb changes one or two edges at a time
        if layout.factors != layout.fixed_factors and not self._unknowns.domains:
            raise NotTraced("its cases have no entries to vary")
        self._formula = self._traced(layout.members(self.part.draw(seeded("pins"))))
        self.formula = None if settings.goal else self._formula
        terms = len(nodes.in_order([self._formula.conclusion]))
        self._measured = _MEASURED if terms < _LONG else 1
        has_reals = any(domain.endless for domain in self._unknowns.domains.values())
        self._ascends = has_reals and terms < _MOST_TERMS_TO_ASCEND

    def _traced(self, members: Mapping[SpaceFactor, Any]) -> Formula:
        """For a statistic, the conclusion is its value."""
        fixed = {factor: members[factor] for factor in self._layout.fixed_factors}
        return formula_of(self._layout, traced(self.judge, self._layout, fixed, _TRACE_STEPS, LIGHT_CHECK))

    def _aim(self, formula: Formula) -> Node:
        if formula.conclusion.op in nodes.LOGIC:
            return nodes.negation(formula.conclusion)
        return formula.conclusion if self.settings.goal == "maximise" else nodes.neg(formula.conclusion)

    def _steps(self, unit: int, length: int, random: Random, counts: Counts) -> list[Step]:
        kept = max(int(self.STEPS * _KEPT_SHARE * min(1, 4 * length / self.STEPS)), 1)
        steps = self._walk(unit, range(min(_OPENING, length - kept)) if self._ascends else (), random, counts)
        for _ in range((_ASCENTS if unit else _FIRST_ASCENTS) * self._ascends):
            self._climb(steps, length - kept, counts, unit, random, is_smooth=True)
        steps += self._walk(unit, range(len(steps), length - kept), random, counts)
        for _ in range(_CLIMBS):
            self._climb(steps, length, counts, unit, random, is_smooth=False)
        best = next(iter(self._best_first(steps)), None)
        steps += self._walk(unit, range(len(steps), length), random, counts, best)
        for step in () if self.settings.goal else self._best_first(steps)[: self._measured]:
            self._measure(step.member, counts, unit)
        return steps

    def counterexample(self, unit: int, counts: Counts) -> Refuted | None:
        found = super().counterexample(unit, counts)
        if not isinstance(found, _RefutedByClimb):
            return found
        for member in found.plainer:
            if self.judge.is_false(self.part, member):
                plainest = min(member, found.member, key=lambda case: self.part.complexity(case) or ())
                return Refuted(self.part, plainest)
        return found

    def _best_first(self, steps: Sequence[Step]) -> list[Step]:
        """Those that met the hypotheses, each once."""
        met = list({step.member: step for step in steps if step.met}.values())
        if self.settings.goal or not met:
            return sorted(met, key=lambda step: step.slack)
        if self._layout.fixed_factors:  # no one formula ranks them all, so the latest proposals go first
            return met[::-1]
        return [met[k] for k in self._ranking([self._layout.point(step.member) for step in met])]

    @cached_property
    def _ranking(self) -> Callable[[Sequence[Mapping[str, Fraction]]], Iterable[int]]:
        """Numba is loaded only now, so a claim that the first walk refutes never waits for it."""
        from exactpma.engines.search.landscape import ranker

        return ranker(self._aim(self._formula))

    def _formula_for(self, member: Any) -> Formula | None:
        with suppress(NotTraced):
            return self._traced(self._layout.members(member)) if self._layout.fixed_factors else self._formula
        return None

    def _climb(
        self, steps: list[Step], most: int, counts: Counts, unit: int, random: Random, is_smooth: bool
    ) -> None:
        """Add what one climb proposes to the steps, until there are `most`. Only the grids change."""
        if len(steps) >= most:
            return
        from exactpma.engines.search.proposals import Climb

        met = self._best_first(steps) if random.random() < (0.3 if is_smooth else 0.6) else []
        start = met[int(len(met) * random.random() ** 4)].member if met else self._moves.start(random)
        if not (formula := self._formula_for(start)):
            return
        point = self._layout.point(start)
        fixed = {
            nodes.var(name): nodes.const(value)
            for name, value in point.items()
            if nodes.var(name) not in self._unknowns.terms
        }
        roots = [formula.hypothesis, self._aim(formula)]
        given, aim = nodes.substitute(roots, fixed) if fixed else roots
        # Most climbs are short, and a few are long: no one length suits every formula.
        effort = min((unit + 1) & -(unit + 1), _MOST_EFFORT) * most / self.STEPS
        climb = Climb(self._unknowns, given, aim, effort, random, is_smooth)
        try:
            for member in islice(self._members_at(climb.proposals(point), start), most - len(steps)):
                steps.append(self._step(member, counts, unit, len(steps)))
        except Refuted as found:
            raise _RefutedByClimb(self.part, found.member, self._members_at(climb.plainer(), start)) from None
        finally:
            counts.float_steps += climb.float_steps

    def _members_at(self, points: Iterable[Mapping[str, Fraction]], start: Any) -> Iterator[Any]:
        members = self._layout.members(start)
        for proposed in points:
            grids = {
                factor: Kernel([evaluate(row, proposed) for row in factor.rows])
                for factor in self._unknowns.grids
            }
            if all(factor.part.contains(kernel) for factor, kernel in grids.items()):
                yield self._layout.member(members | grids)

    def _measure(self, member: Any, counts: Counts, unit: int) -> None:
        formula = self._formula_for(member)
        point: dict[str, Fraction] = self._layout.point(member)
        if gap := formula and narrowest(formula.conclusion, point):
            text = f"{_short(gap.left)} {gap.sign} {_short(gap.right)}"
            text += f", with a slack of {_short(gap.slack)}"
            rank = 0, gap.share, gap.slack, self.part.complexity(member) or ()
            counts.come_close(Closest(rank, unit, gap.slack, text, member))


def _short(value: Fraction) -> str:
    if max(abs(value.numerator), value.denominator) < 10**9:
        return format_rational(value)
    return f"about {Context(7, Emin=MIN_EMIN, Emax=MAX_EMAX).divide(value.numerator, value.denominator):g}"
