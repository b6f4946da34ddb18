"""Which units of a claim's stages are done, and what they counted."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpz

from exactpma.claims.stages.counts import Counts, Goal
from exactpma.claims.stages.python import Stage
from exactpma.runtime.budget import Deadline

_BLOCKS_A_SHARD = 8  # interleaved, since the cost of a unit drifts along a stage
Position = tuple[int, int]  # a stage and a unit


@dataclass(frozen=True)
class Span:
    """The units from `start` up to `stop`. When it is `refuted`, the last of them holds a counterexample."""

    stage: int
    start: int
    stop: int
    counts: Counts
    refuted: bool = False

    def saved(self, order: str) -> dict[str, Any]:
        """A value is not stored: the place of its simplest case is, from which it is worked out again."""
        counts = self.counts
        numbers = (
            self.stage,
            self.start,
            self.stop,
            counts.examined,
            counts.met,
            counts.evaluated,
        )
        values = [
            [str(fmpz(x)) for x in (seen.times, seen.unit, seen.place)] for seen in counts.values.values()
        ]
        more = {
            "changed_state": counts.changed_state,
            "floats": counts.floats,
            "decisions": counts.decisions,
            "values": values,
            "float_steps": counts.float_steps,
            "closest": counts.closest and str(counts.closest.unit),
        }
        saved: dict[str, Any] = dict(zip(_KEYS, (str(fmpz(x)) for x in numbers), strict=True))
        return (
            saved | {"refuted": self.refuted, "order": order} | {key: own for key, own in more.items() if own}
        )

    @classmethod
    def restored(cls, saved: dict[str, Any], stage: Stage) -> "Span":
        number, start, stop, examined, met, evaluated = (int(fmpz(saved[key])) for key in _KEYS)
        counts = Counts(
            examined,
            met,
            evaluated,
            changed_state=saved.get("changed_state", False),
            floats=saved.get("floats"),
        )
        counts.decisions, units = saved.get("decisions", []), dict[int, Counts]()
        for times, unit, place in ([int(fmpz(x)) for x in value] for value in saved.get("values", ())):
            if unit not in units:
                stage.advance(unit, unit + 1, units.setdefault(unit, Counts()), Deadline())
            # The place tells apart the values of a unit that has several.
            value, seen = min(units[unit].values.items(), key=lambda pair: pair[1].place != place)
            counts.see(value, seen._replace(times=times))
        counts.float_steps = int(saved.get("float_steps", 0))
        if "closest" in saved:
            stage.advance(unit := int(saved["closest"]), unit + 1, again := Counts(), Deadline())
            counts.closest = again.closest
        return cls(number, start, stop, counts, saved["refuted"])


_KEYS = ("stage", "start", "stop", "examined", "met", "evaluated")


class Ledger:
    """Disjoint spans in order, with neighbours joined."""

    def __init__(self, goal: Goal | None = None) -> None:
        self.spans: list[Span] = []
        self._goal = goal

    def add(self, new: Span) -> bool:
        """Record a span, unless it overlaps one already here: no unit is ever counted twice."""
        listed = self.spans
        place = bisect_left(listed, (new.stage, new.start), key=lambda old: (old.stage, old.start))
        nearby = [old for old in listed[max(place - 1, 0) : place + 1] if old.stage == new.stage]
        if new.start == new.stop or any(old.start < new.stop and new.start < old.stop for old in nearby):
            return False
        listed.insert(place, new)
        for left in (place, place - 1):
            if 0 <= left < len(listed) - 1:
                a, b = listed[left : left + 2]
                if (a.stage, a.stop) == (b.stage, b.start) and not a.refuted:
                    listed[left : left + 2] = [replace(b, start=a.start, counts=a.counts + b.counts)]
                    listed[left].counts.keep_extreme(self._goal)
        return True

    def first_refuted(self) -> Position | None:
        return next(((old.stage, old.stop - 1) for old in self.spans if old.refuted), None)

    def gaps(self, stage: int, start: int, stop: int) -> Iterator[tuple[int, int]]:
        for old in self.spans:
            if old.stage == stage and old.start < stop and start < old.stop:
                if start < old.start:
                    yield start, old.start
                start = old.stop
        if start < stop:
            yield start, stop

    def counts(self, stage: int) -> Counts:
        """The stage's totals up to the first counterexample, which do not depend on who ran what."""
        last = self.first_refuted()
        counted = (s for s in self.spans if s.stage == stage and (not last or (stage, s.start) <= last))
        return sum((span.counts for span in counted), Counts())


def share(units: int, shard: tuple[int, int] | None) -> list[tuple[int, int]]:
    """The ranges of a stage's units that belong to a shard."""
    if shard is None:
        return [(0, units)]
    blocks = shard[1] * _BLOCKS_A_SHARD
    return [(units * b // blocks, units * (b + 1) // blocks) for b in range(shard[0], blocks, shard[1])]
