"""A search that reads the formula. Climbs in floats propose cases, and the user's function judges each."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any

from exactpma.claims.judge import Judge
from exactpma.claims.stages.counts import Closest, Counts, Settings
from exactpma.claims.stages.tracing import LIGHT_CHECK, formula_of, traced
from exactpma.claims.stages.walks import Step, Walks
from exactpma.engines.layout import Factor, Layout
from exactpma.engines.search.charts import Unknowns
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate, narrowest
from exactpma.formula.nodes import Formula, Node
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.rationals import format_rational
from exactpma.spaces.parts import seeded
from exactpma.tracing.paths import NotTraced

_TRACE_STEPS = 500_000
_CLIMBS, _MOST_EFFORT = 2, 8
_KEPT_SHARE = 1 / 16  # of a unit's cases, for the proposals and the walk from the best of them
_MEASURED, _LONG = 3, 500  # cases of a unit whose gap is worked out exactly, unless the formula is long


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
        if self._layout.fixed_factors:  # each has a formula of its own, and the latest were proposed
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
        for own in points:
            grids = {
                factor: Kernel([evaluate(row, own) for row in factor.rows]) for factor in self._unknowns.grids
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
