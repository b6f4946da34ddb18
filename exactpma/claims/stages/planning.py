"""Pick the stage, and so the engine, for each part of a claim's space."""

from exactpma.claims.definition import Claim
from exactpma.claims.judge import Judge
from exactpma.claims.stages import Settings
from exactpma.claims.stages.every_size import ProvingEverySize
from exactpma.claims.stages.proving import Proving
from exactpma.claims.stages.python import Reduced, Stage, Streamed
from exactpma.claims.stages.search import Guided, Walks
from exactpma.claims.stages.tracing import formula_of, traced
from exactpma.engines.axes import Axes
from exactpma.engines.compiled.integers import NotCompiled
from exactpma.engines.invariance import unproved_symmetries
from exactpma.engines.layout import MOST_LISTED, Layout
from exactpma.runtime.budget import BudgetSpent, time_left
from exactpma.runtime.errors import InputError, LimitError
from exactpma.spaces.grid import Grid
from exactpma.spaces.parts import Mode, Part
from exactpma.spaces.placements import EverySize
from exactpma.spaces.space import finite_size
from exactpma.spaces.symmetry.orbits import Orbits
from exactpma.tracing.paths import NotTraced, Trace

SEARCH_CASES = 20_000
BY_FIRST_FACTOR = "orbits of the first factor"  # the order of a reduced product
MOST_CASES_IN_ORDER = 1 << 16  # up to here a space is run in its own order
_MOST_FORMULAS, _LEAST_CASES_A_FORMULA = 2_000, 200
_SECONDS_TO_FINISH = 3_600  # at best; past this, an extreme is searched for
# A space up to these limits is run whole when its declared symmetry is not proved. They are counts and
# estimates, never timings, because every worker and every shard must make the same choice.
_MOST_CASES_IN_PYTHON, _SECONDS_WITHOUT_SYMMETRY = 100_000, 30


class Uncounted(Stage):
    """A part whose orbits were still being listed when the time ran out. Its one unit is never run."""

    def __init__(self, judge: Judge, part: Part, settings: Settings) -> None:
        super().__init__(judge, part, settings, 0)
        self.units, self.order = 1, "uncounted"

    def share(self, shard: tuple[int, int]) -> list[tuple[int, int]]:
        """Every shard has that unit, so that none passes for finished."""
        return [(0, 1)]


def plan(claim: Claim, settings: Settings, number: int) -> Stage:
    """The stage for one part."""
    judge, parts = Judge(claim, settings.goal), claim.space(settings.deep).parts
    try:
        return _stage_for(judge, parts[number], parts, settings)
    except BudgetSpent:
        if time_left():  # it was another budget than the run's own
            raise
        return Uncounted(judge, parts[number], settings)


def _stage_for(judge: Judge, part: Part, parts: tuple[Part, ...], settings: Settings) -> Stage:
    if settings.goal:
        return _for_statistic(judge, part, settings)
    if isinstance(part, EverySize):
        return ProvingEverySize(judge, part, settings)
    if settings.search_cases is None:
        return _whole(judge, part, settings)

    # A search still finishes the parts that fit in their share of the cases, and proves the symbolic ones.
    share = settings.search_cases // len(parts)
    whole = [p for p in parts if p.size == 0 or (p.mode is not Mode.SAMPLED and 0 < (p.size or 0) <= share)]
    left = settings.search_cases - sum(map(finite_size, whole))
    each = max(1, left // max(len(parts) - len(whole), 1))
    return _whole(judge, part, settings) if part in whole else _searched(judge, part, settings, each)


def _for_statistic(judge: Judge, part: Part, settings: Settings) -> Stage:
    """With `search_cases`, an extreme is searched for on a part that cannot be finished."""
    if settings.goal == "tally" and part.has_symbols:
        raise InputError(f"a tally counts cases, and the {part.description} are all real ones; give entries")
    if settings.search_cases is None or (part.size is not None and not part.has_symbols):
        stage = _whole(judge, part, settings)
        quick = stage.least_evaluations < _SECONDS_TO_FINISH / stage.seconds_a_case
        if settings.search_cases is None or settings.patient or quick:
            return stage
    return _searched(judge, part, settings, settings.search_cases)


def _searched(judge: Judge, part: Part, settings: Settings, cases: int) -> Stage:
    layout = Layout(part, judge.claim.labels)
    try:
        settings.require_tracing()
        return Guided(judge, layout, settings, cases)
    except (NotTraced, LimitError, BudgetSpent) as obstacle:
        stage = Walks(judge, layout, settings, cases)
        stage.reason = str(obstacle)
    return stage


def _whole(judge: Judge, part: Part, settings: Settings) -> Stage:
    """Prove the part, or run all of it."""
    layout = Layout(part, judge.claim.labels)
    stage = Proving(judge, layout, settings) if part.has_symbols else _finite(judge, layout, settings)
    if layout.is_renamed:
        stage.order += ", with distinct unknowns"  # work that was saved without them is unsound
    if layout.samples:
        stage.order += ", by draws"  # other saved work numbers the members of the space that is sampled
    return stage


def _finite(judge: Judge, layout: Layout, settings: Settings) -> Stage:
    """On the compiled engine if possible, and else in Python."""
    part, size = layout.part, finite_size(layout.part)
    orbits = part.orbits(judge.claim.invariant) if part.mode is Mode.EXHAUSTIVE else None
    free = layout.free_factors
    slots = [slot for factor in free if isinstance(factor.part, Grid) for slot in factor.part.slots]
    tabled = bool(free) and all(slot.size is not None and slot.size <= MOST_LISTED for slot in slots)
    in_own_order = size <= MOST_CASES_IN_ORDER and (
        layout.formula_count == 1 or layout.factors[-len(free) :] == free
    )
    try:
        settings.require_tracing()
        if free and not tabled:
            raise NotCompiled("an entry takes too many values to be listed")
        return _compiled(judge, layout, settings, orbits, in_own_order)
    except (NotTraced, NotCompiled, LimitError, BudgetSpent) as obstacle:
        reason = str(obstacle)
    stage: Stage
    if stream := part.stream():
        stage = Streamed(judge, part, settings, stream)
    elif orbits and size > _MOST_CASES_IN_PYTHON:
        stage = Reduced(judge, part, settings, orbits)
    else:
        stage = Stage(judge, part, settings, size)
        if tabled and part.mode is Mode.EXHAUSTIVE and not (in_own_order or settings.in_own_order):
            stage.order, stage.member = "by item", Axes(layout).member
        if orbits:
            _mark_symmetries_unused(stage, orbits.symmetries)
    stage.reason = reason
    return stage


def _mark_symmetries_unused(stage: Stage, unproved: tuple[str, ...]) -> None:
    """The order gets a name of its own, since a checkpoint of this claim may hold work done by orbits."""
    stage.order += ", without symmetry"
    stage.unproved, stage.symmetry_check = unproved, "not proved, so not used"


def _compiled(
    judge: Judge, layout: Layout, settings: Settings, orbits: Orbits | None, in_own_order: bool
) -> Stage:
    """Raises `NotTraced` or `NotCompiled`, with the reason."""
    part, formula_count = layout.part, layout.formula_count
    sampled = part.mode is Mode.SAMPLED
    if len(layout.fixed_factors) == len(layout.factors):
        raise NotTraced("its cases are not made of rational numbers")
    # To draw a graph or some codes costs about as much as to run the claim on them.
    if sampled and (layout.fixed_factors or settings.goal or any(f.choices for f in layout.factors)):
        raise NotCompiled("its cases are drawn one by one")
    if not formula_count or (
        formula_count > 1
        and (formula_count > _MOST_FORMULAS or finite_size(part) < formula_count * _LEAST_CASES_A_FORMULA)
    ):
        raise NotCompiled("each of its cases would need a formula of its own")
    traces = [
        traced(judge, layout, layout.fixed_members(choice, settings.seed)) for choice in range(formula_count)
    ]

    from exactpma.claims.stages.compiled import Batches, Drawn, Exhaustive

    def every_case() -> Stage:
        axes = Axes(layout, in_order=in_own_order)
        stage = (
            Drawn(judge, settings, axes, traces[0]) if sampled else Exhaustive(judge, settings, axes, traces)
        )
        stage.order = "listed" if in_own_order or sampled else "by item"
        return stage

    unproved = unproved_symmetries(layout, traces[0], orbits.symmetries) if orbits else ()
    stage: Stage
    if stream := part.stream():
        stage = Batches(judge, settings, layout, traces[0], stream)
    elif orbits is None:
        reduced = None if in_own_order or sampled else _by_first_factor(judge, layout, settings, traces)
        stage = reduced or every_case()
    elif unproved and (stage := every_case()).size < _SECONDS_WITHOUT_SYMMETRY / stage.seconds_a_case:
        _mark_symmetries_unused(stage, unproved)
    else:
        stage = Exhaustive(judge, settings, Axes(layout, orbits), traces, orbits.symmetries, unproved)
        stage.order = "orbits"
    stage.formula = formula_of(layout, traces[0])
    return stage


def _by_first_factor(judge: Judge, layout: Layout, settings: Settings, traces: list[Trace]) -> Stage | None:
    """A product, reduced by the declared symmetries that are proved to hold of its first matrix alone."""
    from exactpma.claims.stages.compiled import Exhaustive

    first, *others = layout.factors
    if settings.whole_products or not others or layout.fixed_factors:
        return None
    if not (declared := first.part.orbits(judge.claim.invariant)):
        return None
    proved = frozenset(declared.symmetries) - set(unproved_symmetries(layout, traces[0], declared.symmetries))
    if not (orbits := first.part.orbits(proved)):
        return None
    stage = Exhaustive(judge, settings, Axes(layout, orbits), traces, orbits.symmetries)
    # The units depend on which symmetries were proved, so the order names them.
    stage.order, stage.by_orbits = f"{BY_FIRST_FACTOR} under {' '.join(orbits.symmetries)}", False
    return stage
