"""The Python engine: the user's function on each case, or on one case of each orbit."""

import time
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from exactpma.claims.judge import Judge, Refuted
from exactpma.claims.stages import Counts, Seen, Settings
from exactpma.formula.nodes import Formula
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mode, Part, seeded
from exactpma.spaces.space import finite_size
from exactpma.spaces.symmetry import random_image
from exactpma.spaces.symmetry.orbits import Orbits
from exactpma.spaces.trial import ClaimError, Outcome

_BLOCKS_A_SHARD = 8  # interleaved, since the cost of a unit drifts along a stage


class Stage:
    """Every member of a part, one to a unit. The other stages override `advance`."""

    engine, reason = "python", ""
    led_by = ""  # the engine to report, where another than `engine` chooses its cases
    order = "listed"  # names the numbering of its units, which saved work must share
    formula: Formula | None = None
    symmetries: tuple[str, ...] = ()
    symmetry_check = ""
    unproved: tuple[str, ...] = ()  # the declared symmetries that the formula does not show
    by_orbits, searched = True, False
    seconds_a_case = 5e-6  # at best
    least_stride = 1  # the fewest units that are worth a task

    def __init__(self, judge: Judge, part: Part, settings: Settings, size: int) -> None:
        self.judge, self.part, self.settings = judge, part, settings
        self.seed, self.size = settings.seed, size
        self.mode, self.units, self.least_evaluations = part.mode, size, size
        self.member: Callable[[int, int], Any] = part.member

    @property
    def rests_on_declaration(self) -> bool:
        """Whether it skips cases on the strength of a symmetry that is not proved."""
        return bool(self.symmetries and self.unproved)

    def share(self, shard: tuple[int, int]) -> list[tuple[int, int]]:
        """The ranges of units that belong to a shard."""
        blocks = shard[1] * _BLOCKS_A_SHARD
        wanted = range(shard[0], blocks, shard[1])
        return [(self.units * block // blocks, self.units * (block + 1) // blocks) for block in wanted]

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        """Add this unit, and any more before `stop`, to the counts. Returns the next unit.

        `Refuted` or `ClaimError` is raised only for the first unit.
        """
        self._try(self.member(unit, self.seed), 1, counts, unit)
        return unit + 1

    def counterexample(self, unit: int, counts: Counts) -> Refuted | None:
        """What made this unit fail, in a run that found these counts."""
        try:
            self.advance(unit, unit + 1, Counts(), Deadline())
        except Refuted as found:
            return found
        return None

    def members(self) -> Iterator[Any]:
        """The members of an exhaustive part, or enough of them to stand for all."""
        return (self.part.member(index, 0) for index in range(finite_size(self.part)))

    def _try(
        self, member: Any, weight: int, counts: Counts, unit: int, place: int = 0
    ) -> tuple[Outcome, Any]:
        outcome, value, floats = self.judge.run(self.part, member)
        counts.examined += weight
        counts.evaluated += 1
        counts.floats = counts.floats or floats
        if outcome is not Outcome.UNMET:
            counts.met += weight
        if outcome is Outcome.FALSE:
            raise Refuted(self.part, member)
        if self.settings.goal and outcome is Outcome.TRUE:
            counts.see(value, Seen(weight, self.part.complexity(member) or (), unit, place, member))
            counts.keep_extreme(self.settings.goal)
        return outcome, value

    def _asymmetry(self, symmetry: str, member: Any, image: Any) -> ClaimError:
        def told(case: Any) -> str:
            outcome, value, _ = self.judge.run(self.part, case)
            shown = value if self.settings.goal and outcome is Outcome.TRUE else outcome.value
            return f"{shown} on\n{self.judge.shown(self.part, case)}"

        return self.judge.complaint(
            f"it is not invariant under {symmetry}, as it declares; remove that from `invariant`",
            f"it is {told(member)}\nbut {told(image)}",
        )


class Streamed(Stage):
    """Every member of a part that is made of representatives, in the batches in which they are generated."""

    order = "streamed"

    def __init__(self, judge: Judge, part: Part, settings: Settings, orbits: Orbits) -> None:
        super().__init__(judge, part, settings, finite_size(part))
        self._orbits, self.units = orbits, orbits.units

    def share(self, shard: tuple[int, int]) -> list[tuple[int, int]]:
        return self._orbits.share(shard) or super().share(shard)

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        for place, member in enumerate(self._orbits.streamed(unit)):
            self._try(member, 1, counts, unit, place)
        return unit + 1


class Reduced(Streamed):
    """One member of each orbit of a declared symmetry, which is only tested. So it counts as a sample."""

    order, symmetry_check = "orbits in Python", "tested on random images"
    _LEAST_IMAGES, _LEAST_RATE = 300, 1 / 24
    _SECONDS = 0.4  # for further images, so that a cheap function gets thousands

    def __init__(self, judge: Judge, part: Part, settings: Settings, orbits: Orbits) -> None:
        super().__init__(judge, part, settings, orbits)
        self.mode, self.symmetries, self.unproved = Mode.SAMPLED, orbits.symmetries, orbits.symmetries
        self.least_evaluations = max(1, self.size // orbits.order)
        likely = min(2 * self.least_evaluations + 50, 10**9)  # symmetric cases make orbits beyond the least
        self._images_a_case = max(self._LEAST_IMAGES / likely, self._LEAST_RATE) / len(self.symmetries)
        self._seconds_for_images = self._SECONDS / likely

    def advance(self, unit: int, stop: int, counts: Counts, deadline: Deadline) -> int:
        random = None  # most units are empty, and seeding costs more than finding that out
        for place, (member, weight) in enumerate(self._orbits.representatives(unit)):
            random, began = random or seeded("spot check", self.seed, unit), time.process_time()
            found = self._try(member, weight, counts, unit, place)
            least = int(self._images_a_case + random.random())
            if least or time.process_time() - began < self._seconds_for_images:
                self._test_images(member, found, least, weight - 1, Random(random.random()))
        return unit + 1

    def _test_images(self, member: Kernel, found: object, least: int, most: int, random: Random) -> None:
        end = time.process_time() + self._seconds_for_images
        for done in range(most):
            if done >= least and time.process_time() > end:
                return
            for symmetry in self.symmetries:
                image = random_image(member, symmetry, random)
                if image != member and self.judge.run(self.part, image)[:2] != found:
                    raise self._asymmetry(symmetry, member, image)
                member = image
