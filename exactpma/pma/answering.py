"""What both solvers share: asking for a minor, and wording an answer so that it says what was covered."""

from typing import Any, Literal

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.pma.effort import Effort
from exactpma.pma.result import Contradiction, Kind, SolveResult
from exactpma.pma.source import Source, items_of


class Solver:
    def __init__(self, source: Source, kind: Kind, effort: Effort) -> None:
        self._source, self._kind, self._effort = source, kind, effort

    def _minor(self, subset: Subset) -> Number:
        self._effort.spend()
        return self._source.minor(subset)

    @property
    def _noun(self) -> str:
        return {"general": "matrix", "hermitian": "Hermitian matrix"}.get(self._kind, f"{self._kind} kernel")

    @property
    def _compared(self) -> Minors | dict[Subset, Number]:
        return self._source.asked if self._source.table is None else self._source.table

    def _coverage(self) -> str:
        """What a solution was compared with, when those minors fix all others."""
        table, count = self._source.table, len(self._compared)
        if table is not None and table.complete:
            return f"the kernel has all {count:,} given minors"
        if table is not None:
            return f"{self._listed()}; any {self._noun} that fits shares them"
        if count == (1 << self._source.n) - 1:
            return f"the kernel has all {count:,} minors that the oracle can give"
        return (
            f"the kernel has the {count:,} minors that were asked for. The rest were not compared; "
            f"they agree too, assuming that the oracle's minors are those of a {self._noun}"
        )

    def _listed(self) -> str:
        return f"the kernel has the {len(self._compared):,} listed minors. The rest were not given"

    def _lacking(self, subset: Subset, candidate: Kernel | None = None) -> SolveResult:
        reason = f"the minor on {self._source.spelled(subset)} is needed and the list lacks it; add it"
        compared = {} if candidate is None else self._compared
        return self._result("undecided", reason, missing=subset, candidate=candidate, compared=compared)

    def _refuted(self, subsets: tuple[Subset, ...], reason: str) -> SolveResult:
        witness = Contradiction(items_of(subsets), subsets, tuple(map(self._source.minor, subsets)))
        if self._kind != "general":
            reason += "; --kind general allows any matrix"
        return self._result("no-solution", reason, witness=witness)

    def _result(
        self, status: Literal["solved", "no-solution", "undecided"], reason: str, **more: Any
    ) -> SolveResult:
        source = self._source
        scope: Literal["full-list", "partial-list", "oracle"] = (
            "oracle" if source.table is None else "full-list" if source.table.complete else "partial-list"
        )
        return SolveResult(status, reason, source.names, scope, len(source.asked), kind=self._kind, **more)
