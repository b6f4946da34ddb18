"""Search a part that is too large to finish.

`Walks` are random walks in Python, which prefer degenerate cases and stay inside the hypotheses. `Guided`
also reads the formula: climbs in floats propose cases, and the user's function judges each.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import cached_property
from numbers import Real
from random import Random
from typing import Any, NamedTuple

from exactpma.claims.judge import Judge
from exactpma.claims.stages import Closest, Counts, Settings
from exactpma.claims.stages.python import Stage
from exactpma.claims.stages.tracing import LIGHT_CHECK, formula_of, traced
from exactpma.engines.layout import Factor, Layout
from exactpma.engines.search.charts import Unknowns
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate, narrowest
from exactpma.formula.nodes import Formula, Node
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.rationals import format_rational
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mode, Part, seeded
from exactpma.spaces.showing import part_text
from exactpma.spaces.trial import Outcome, remarking
from exactpma.tracing.paths import NotTraced

_TRACE_STEPS = 500_000
_CLIMBS, _MOST_EFFORT = 2, 8
_KEPT_SHARE = 1 / 16  # of a unit's cases, for the proposals and the walk from the best of them
_MEASURED, _LONG = 3, 500  # cases of a unit whose gap is worked out exactly, unless the formula is long


class Step(NamedTuple):
    """One case that a search has tried."""

    member: Any
    met: bool
    slack: Any
    """The claim's `aim`, or the statistic with the sign that makes less better. None if there is neither."""


class Walks(Stage):
    """Each unit is a walk, which descends on `aim`, or towards the extreme of a statistic."""

    STEPS = 200
    _RESTART, _UPHILL = 1 / 16, 1 / 50
    searched = True

    def __init__(self, judge: Judge, part: Part, settings: Settings, size: int) -> None:
        super().__init__(judge, part, settings, size)
        self.mode, self.units = Mode.SAMPLED, -(-size // self.STEPS)

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        random = seeded("walk", self.part.description, self.seed, unit)
        steps = self._steps(unit, min(self.STEPS, self.size - unit * self.STEPS), random, counts)
        aimed = [step for step in steps if isinstance(step.slack, Real) and step.slack == step.slack]
        if aimed and not self.settings.goal:
            member, _, slack = min(aimed, key=lambda step: step.slack)
            counts.come_close(Closest((1, slack), unit, slack, f"its aim is {part_text(slack)}", member))
        return unit + 1

    def _steps(self, unit: int, length: int, random: Random, counts: Counts) -> list[Step]:
        return self._walk(unit, range(length), random, counts)

    def _walk(
        self, unit: int, places: Iterable[int], random: Random, counts: Counts, here: Step | None = None
    ) -> list[Step]:
        steps = []
        for place in places:
            if here is None or (
                here.slack is None and random.random() < (self._RESTART if here.met else 0.3)
            ):
                step = here = self._step(self.part.start(random), counts, unit, place)
            else:
                step = self._step(self.part.vary(here.member, random), counts, unit, place)
                downhill = here.slack is None or (step.slack is not None and step.slack <= here.slack)
                if ((downhill or random.random() < self._UPHILL) and step.met) or not here.met:
                    here = step
            steps.append(step)
        return steps

    def _step(self, member: Any, counts: Counts, unit: int, place: int) -> Step:
        with remarking() as remarks:
            outcome, value = self._try(member, 1, counts, unit, place)
        if outcome is not Outcome.TRUE:
            return Step(member, False, None)
        goal = self.settings.goal
        return Step(member, True, remarks.slack if not goal else -value if goal == "maximise" else value)


class Guided(Walks):
    """Each unit is a walk, then some climbs. The walk finds what floats cannot, and follows `aim`."""

    order, led_by = "guided", "compiled"

    def __init__(self, judge: Judge, layout: Layout, settings: Settings, size: int) -> None:
        """Raises `NotTraced`."""
        super().__init__(judge, layout.part, settings, size)
        self._layout, self._unknowns = layout, Unknowns(layout)
        if layout.factors != layout.fixed_factors and not self._unknowns.domains:
            raise NotTraced("its cases have no entries to vary")
        self._formula = self._traced(layout.members(self.part.draw(seeded("pins"))))
        self.formula = None if settings.goal else self._formula
        self._measured = _MEASURED if len(nodes.in_order([self._formula.conclusion])) < _LONG else 1

    def _traced(self, members: Mapping[Factor, Any]) -> Formula:
        """For a statistic, the conclusion is its value."""
        fixed = {factor: members[factor] for factor in self._layout.fixed_factors}
        return formula_of(self._layout, traced(self.judge, self._layout, fixed, _TRACE_STEPS, LIGHT_CHECK))

    def _aim(self, formula: Formula) -> Node:
        if formula.conclusion.op in nodes.LOGIC:
            return nodes.negation(formula.conclusion)
        return formula.conclusion if self.settings.goal == "maximise" else nodes.neg(formula.conclusion)

    def _steps(self, unit: int, length: int, random: Random, counts: Counts) -> list[Step]:
        kept = max(int(self.STEPS * _KEPT_SHARE * min(1, 4 * length / self.STEPS)), 1)
        steps = self._walk(unit, range(length - kept), random, counts)
        # Most climbs are short, and a few are long: no one length suits every formula.
        effort = min((unit + 1) & -(unit + 1), _MOST_EFFORT) * length / self.STEPS
        for _ in range(_CLIMBS):
            met = self._best_first(steps)
            chosen = met and random.random() < 0.6
            start = met[int(len(met) * random.random() ** 4)].member if chosen else self.part.start(random)
            for member in self._proposals(start, effort, random, counts):
                if len(steps) < length:
                    steps.append(self._step(member, counts, unit, len(steps)))
        best = next(iter(self._best_first(steps)), None)
        steps += self._walk(unit, range(len(steps), length), random, counts, best)
        for step in () if self.settings.goal else self._best_first(steps)[: self._measured]:
            self._measure(step.member, counts, unit)
        return steps

    def _best_first(self, steps: Sequence[Step]) -> list[Step]:
        """Those that met the hypotheses, each once."""
        met = list({step.member: step for step in steps if step.met}.values())
        if self.settings.goal or not met:
            return sorted(met, key=lambda step: step.slack)
        if self._layout.fixed_factors:  # each has a formula of its proposed, and the latest were proposed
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

    def _proposals(self, start: Any, effort: float, random: Random, counts: Counts) -> Iterator[Any]:
        """Only the grids change: the start's graphs and listed cases stay."""
        from exactpma.engines.search.proposals import climb

        if not (formula := self._formula_for(start)):
            return
        point, members = self._layout.point(start), self._layout.members(start)
        fixed = {
            nodes.var(name): nodes.const(value)
            for name, value in point.items()
            if nodes.var(name) not in self._unknowns.terms
        }
        roots = [formula.hypothesis, self._aim(formula)]
        given, aim = nodes.substitute(roots, fixed) if fixed else roots
        points, tried = climb(self._unknowns, given, aim, point, effort, random)
        counts.float_steps += tried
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
