"""From the unit that failed to a counterexample that is shrunk, confirmed and explained."""

from collections.abc import Iterable, Sequence
from typing import Any

from exactpma.claims.definition import Claim
from exactpma.claims.judge import Judge, Refuted
from exactpma.claims.loading import ClaimFile, origins
from exactpma.claims.results import Refutation
from exactpma.claims.shrinking import Shrinker
from exactpma.claims.stages.counts import Settings
from exactpma.claims.stages.python import Stage
from exactpma.linalg.determinants import determinant
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, checked_subset
from exactpma.numbers.conversion import Number
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mapped, Part
from exactpma.spaces.showing import case_source, case_text
from exactpma.spaces.trial import Outcome, Unmet, remarking

_VERIFY_BUDGET, _SEARCH_BUDGET = 500, 5_000


class _ReferenceKernel(Kernel):
    """Takes its minors by plain elimination on Python fractions, not through FLINT, and remembers them."""

    def __init__(self, kernel: Kernel, read: dict[Subset, Number]) -> None:
        super().__init__(kernel)
        self.__dict__["read"] = read

    def minor(self, indices: Iterable[int], columns: Iterable[int] | None = None) -> Number:
        if columns is not None:
            return super().minor(indices, columns)
        subset, read = checked_subset(indices, self.n), self.__dict__["read"]
        if subset not in read:
            read[subset] = determinant([[self.rows[i][j] for j in subset] for i in subset])
        value: Number = read[subset]
        return value


def refutation(
    stage: Stage,
    found: Refuted | None,
    stages: Sequence[Stage],
    clean: Sequence[Stage],
    exact: bool,
    deadline: Deadline,
) -> tuple[Refutation, Refuted, str | None]:
    """Also the member that it ends on, and the line of any float. `clean` stages hold no counterexample."""
    judge, settings = stage.judge, stage.settings
    if found is None:
        raise judge.complaint(
            "it was false on a case, but not when run again; remove its randomness or its state",
            f"in {stage.part.description}",
        )
    budget = _SEARCH_BUDGET if settings.search_cases else _VERIFY_BUDGET
    shrinker = Shrinker(judge, found.part, found.member, budget, deadline)
    shrinker.descend([s.part for s in stages if s.part.has_symbols == stage.part.has_symbols])
    smallest = shrinker.settle([s for s in stages if s not in clean])
    case = shrinker.part.build(shrinker.member)
    notes, minors, floats = _confirm(judge, shrinker.part, shrinker.member)
    # After a map, only what went into the user's function was measured.
    if any(s.part.mapped for s in stages) or floats or not exact:
        smallest = None
    text, snippet = case_text(case, judge.claim.labels), _snippet(judge.claim, case, settings)
    n = max(shrinker.part.sizes) if len(shrinker.part.sizes) == 1 else None
    return (
        Refutation(case, text, notes, minors, smallest, snippet, n),
        Refuted(shrinker.part, shrinker.member),
        floats,
    )


def _confirm(
    judge: Judge, part: Part, member: Any
) -> tuple[tuple[str, ...], dict[Subset, Number], str | None]:
    """Run the claim on the reference path: its notes, the minors read of a lone matrix, a float's line."""
    tables: list[dict[Subset, Number]] = []

    def on_reference(case: Any) -> Any:
        if type(case) is Kernel:
            tables.append({})
            return _ReferenceKernel(case, tables[-1])
        return tuple(map(on_reference, case)) if type(case) is tuple else case

    with remarking() as remarks:
        outcome, _, floats = judge.run(Mapped(part, on_reference, part.description), member)
    if outcome is not Outcome.FALSE:
        raise judge.complaint(
            f"it was false, then {outcome.value} on the reference path; remove its randomness or its state",
            f"on the case\n{judge.shown(part, member)}",
        )
    try:
        notes = tuple(str(note() if callable(note) else note) for note in remarks.notes)
    except (Exception, SystemExit, Unmet) as error:
        raise judge.fault(part, member, error) from error
    return (
        notes,
        {subset: value for subset, value in tables[0].items() if subset} if len(tables) == 1 else {},
        floats,
    )


def _snippet(claim: Claim, case: Any, settings: Settings) -> str:
    imports: set[str] = set()
    function, lines = getattr(claim.function, "__name__", "claim"), []
    function = function if function.isidentifier() else "claim"
    if origin := origins.get(claim):
        imports.add("from exactpma.claims import load_claims")
        target = f"{origin.path}:{claim.name}" if isinstance(origin, ClaimFile) else claim.name
        function, lines = "claim", [f"(claim,) = load_claims({target!r})"]
    elif claim.function.__module__ != "__main__" and claim.function.__qualname__.isidentifier():
        imports.add(f"from {claim.function.__module__} import {function}")
    try:
        lines.append(f"case = {case_source(case, imports)}")
    except LookupError:  # an object with no literal form is found again, which the seed makes certain
        imports.add("import exactpma")
        run = (
            f"search({function}, cases={settings.search_cases}"
            if settings.search_cases
            else f"verify({function}"
        )
        lines.append(
            f"case = exactpma.{run}, deep={settings.deep}, seed={settings.seed}, jobs=1).counterexample"
        )
    spread = "*" * (isinstance(case, tuple) and len(claim.labels) != 1)
    return "\n".join([*sorted(imports), *lines, f"print({function}({spread}case))  # False"])
