"""How each part of a space is covered.

A *stage* does the work on one part, as a row of numbered *units*: a case, a batch of orbits, a random walk or
a formula to prove. What a unit does depends on its number and the seed alone, so the answer is the same
however the units are shared out.

    __init__.py  `Settings`, which a run asks for, and `Counts`, which some units have found
    planning.py  picks the stage, and so the engine, for each part
    tracing.py   the checked trace of a claim on a part
    python.py    `Stage`, which runs the function case by case, and its variants for orbits
    compiled.py  ranges of cases, on the compiled engine
    proving.py   all real cases, by the prover
    every_size.py  all sizes, by the prover's two rules; or a counterexample at a small size
    search.py    random walks, guided by the formula where there is one
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from exactpma.tracing.paths import NotTraced

Goal = Literal["tally", "maximise", "minimise"]
SavedDecision = dict[str, Any]  # the prover's `Decision` on one unit, as a checkpoint stores it


@dataclass(frozen=True)
class Settings:
    """What a run asks for."""

    deep: bool = False
    seed: int = 0
    search_cases: int | None = None  # None to cover the whole space
    engine: str = "auto"
    goal: Goal | None = None  # None for a claim
    patient: bool = False  # whether a finite space is run to its end, however long that takes
    in_own_order: bool = False  # whether Python takes the cases as the space lists them, as saved work did
    whole_products: bool = False  # whether a product is run without its symmetries, as the saved work was

    def require_tracing(self) -> None:
        if self.engine == "python":
            raise NotTraced("the Python engine was asked for")


class Seen(NamedTuple):
    """How many cases have a value, and the simplest: the one at `place` in `unit`."""

    times: int
    complexity: tuple[int, ...]
    unit: int
    place: int
    member: Any

    def joined(self, other: "Seen") -> "Seen":
        return min(self, other, key=lambda seen: seen[1:4])._replace(times=self.times + other.times)


class Closest(NamedTuple):
    """A case of a search that came near to failing. The least `rank` is nearest."""

    rank: tuple[Any, ...]
    unit: int
    slack: Any
    comparison: str
    member: Any


@dataclass(slots=True)
class Counts:
    """What some units of a stage have found. Counts of different units add up."""

    examined: int = 0  # labelled cases, so an orbit counts for all its members
    met: int = 0
    evaluated: int = 0
    changed_state: bool = False
    floats: str | None = None  # the line at which a float first took part
    decisions: list[SavedDecision] = field(default_factory=list)  # the prover's, one for each unit
    values: dict[Any, Seen] = field(default_factory=dict)
    float_steps: int = 0  # the points that a search tried in floats, to propose its cases
    closest: Closest | None = None

    @property
    def is_undecided(self) -> bool:
        """Whether the prover left a formula open, which a resumed run tries again."""
        return any(decision["verdict"] == "undecided" for decision in self.decisions)

    def come_close(self, call: Closest | None) -> None:
        self.closest = min(filter(None, (self.closest, call)), key=lambda call: call[:2], default=None)

    def see(self, value: Any, seen: Seen) -> None:
        self.values[value] = self.values[value].joined(seen) if value in self.values else seen

    def keep_extreme(self, goal: Goal | None) -> None:
        if goal in ("maximise", "minimise") and len(self.values) > 1:
            best = (max if goal == "maximise" else min)(self.values)
            self.values = {best: self.values[best]}

    def __add__(self, other: "Counts") -> "Counts":
        total = Counts(
            examined=self.examined + other.examined,
            met=self.met + other.met,
            evaluated=self.evaluated + other.evaluated,
            changed_state=self.changed_state or other.changed_state,
            floats=self.floats or other.floats,
            decisions=self.decisions + other.decisions,
            values=dict(self.values),
            float_steps=self.float_steps + other.float_steps,
            closest=self.closest,
        )
        for value, seen in other.values.items():
            total.see(value, seen)
        total.come_close(other.closest)
        return total
