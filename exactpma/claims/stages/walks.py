"""A search in Python: random walks that prefer degenerate cases and stay inside the hypotheses."""

from collections.abc import Iterable
from numbers import Real
from random import Random
from typing import Any, NamedTuple

from exactpma.claims.judge import Judge
from exactpma.claims.stages.counts import Closest, Counts, Settings
from exactpma.claims.stages.python import Stage
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mode, Part, seeded
from exactpma.spaces.showing import part_text
from exactpma.spaces.trial import Outcome, remarking


class Step(NamedTuple):
    member: Any
    met: bool
    slack: Any
    """The claim's `aim`, or the statistic with the sign that makes less better. None if there is neither."""


class Walks(Stage):
    """They descend on `aim`, or towards the extreme of a statistic."""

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
