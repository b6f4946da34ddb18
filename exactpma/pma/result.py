"""What `solve_pma` answers, and the base of both solvers, which words an answer to say what it covers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import Minors
from exactpma.numbers.conversion import Number
from exactpma.pma.finding import Finding
from exactpma.pma.general.family import MatrixFamily
from exactpma.pma.properties import check_identifiable
from exactpma.pma.signed.solutions import SignSystem, Solutions
from exactpma.pma.source import MODEST_STEPS, MinorSource, items_of
from exactpma.runtime.budget import BudgetSpent, Deadline, StepBudget
from exactpma.runtime.errors import option
from exactpma.runtime.progress import track

Kind = Literal["signed", "symmetric", "skew", "hermitian", "general"]


@dataclass(frozen=True)
class Contradiction:
    """No matrix of the kind on `items` has both their minors of orders 1 and 2 and the minors on `subsets`.

    Examples
    --------
    >>> from exactpma import solve_pma
    >>> solve_pma([1, 1, 2], kind="symmetric").witness
    Contradiction(items=(0, 1), subsets=((0, 1),), minors=(Fraction(2, 1),))
    """

    items: Subset
    subsets: tuple[Subset, ...]
    minors: tuple[Number, ...]
    """The given value on each of `subsets`."""


@dataclass(frozen=True, repr=False, eq=False)
class SolveResult:
    """The answer of `solve_pma`. `reason` says what was compared and what was assumed.

    It is true when solved, false when there is no solution, and raises TimeoutError when undecided.
    Counting waits until it is asked for.

    Examples
    --------
    >>> from exactpma import solve_pma
    >>> result = solve_pma([1, 2, 2], kind="general")
    >>> bool(result), result.kernel, result.unique, result.second
    (True, Kernel([[1, 0], [0, 2]]), False, Kernel([[1, 1], [0, 2]]))
    """

    status: Literal["solved", "no-solution", "undecided"]
    reason: str
    names: tuple[str, ...]
    scope: Literal["full-list", "partial-list", "oracle"]
    queries: int
    """The distinct minors that were read to find the answer, apart from the final comparison with a list."""
    kernel: Kernel | None = None
    compared: Mapping[Subset, Number] = field(default_factory=dict)
    """The minors that `kernel`, or `candidate`, is known to have."""
    witness: Contradiction | None = None
    missing: Subset | None = None
    """A minor that a partial list lacks, and that the kernels which fit the list do not all share."""
    candidate: Kernel | None = None
    """When undecided: a kernel with the `compared` minors, if one was found."""
    kind: Kind = "signed"
    _solutions: Solutions | MatrixFamily | None = None
    """All the solutions, when the minors that were compared fix the rest."""
    _kernels: Callable[[StepBudget], Iterator[Kernel]] | None = None
    """Lists the solutions, which for a real kind can be done even when they differ in other minors."""

    def __bool__(self) -> bool:
        holds = None if self.status == "undecided" else self.status == "solved"
        return bool(Finding(holds, self.reason, undecided=True))

    @property
    def unique(self) -> bool | None:
        """Whether each solution of the kind is D K D⁻¹ or D Kᵀ D⁻¹. None if the minors do not tell."""
        return self.second is None if self._solutions else None

    @cached_property
    def second(self) -> Kernel | None:
        """A solution that shows `unique` to be False."""
        if isinstance(self._solutions, Solutions):
            identifiable = check_identifiable(self._solutions.kernel)
            return None if identifiable else identifiable.witness
        return self._solutions.second if self._solutions else None

    @cached_property
    def solution_count(self) -> int | None:
        """How many kernels of a real kind have these minors, or how many classes {D K D⁻¹} of a complex kind.

        None when minors are lacking, or there are infinitely many.
        """
        return self.count_solutions(steps=MODEST_STEPS)

    def count_solutions(self, timeout: float | None = None, *, steps: int | None = None) -> int | None:
        """The count, however long it takes; None when the time or steps run out, or minors are lacking."""
        if self.status == "no-solution":
            return 0
        if self._solutions:
            with suppress(BudgetSpent), track("counting", None, "steps") as advance:
                return self._solutions.count(StepBudget(Deadline(timeout), steps, advance))
        return None

    def kernels(self, timeout: float | None = None) -> Iterator[Kernel]:
        """One solution from each class {D K D⁻¹}, lazily, starting with `kernel`.

        A reducible general matrix has infinitely many classes, of which these are the block diagonal ones.
        Raises TimeoutError when the list cannot be finished.
        """
        if self.status == "undecided":
            raise BudgetSpent(self.reason)
        if self.status == "no-solution":
            return iter(())
        if self._kernels is None:
            raise BudgetSpent("the list lacks minors that would tell which matrices fit; add them")
        return self._kernels(StepBudget(Deadline(timeout)))

    @cached_property
    def sign_system(self) -> SignSystem | None:
        """All solutions as an affine space over GF(2), when the minors fix each positive cycle's sign."""
        solutions = self._solutions
        if isinstance(solutions, Solutions) and solutions.cycle_choices(StepBudget(Deadline())) == 1:
            return solutions.sign_system()
        return None

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}" + ("" if self.kernel is None else f"\n{self.kernel}")

    __repr__ = __str__


class Solver:
    """What the signed and the general solver share: asking for a minor, and wording the answer."""

    def __init__(self, source: MinorSource, kind: Kind, budget: StepBudget) -> None:
        self._source, self._kind, self._budget = source, kind, budget

    def _minor(self, subset: Subset) -> Number:
        self._budget.spend()
        return self._source.minor(subset)

    def _search_budget(self) -> StepBudget:
        """A search that may never end gets a limit of steps, unless the caller has set a timeout."""
        return self._budget.limited(MODEST_STEPS) if self._budget.deadline.remaining is None else self._budget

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
            return f"{self._partial_coverage()}; any {self._noun} that fits shares them"
        if count == (1 << self._source.n) - 1:
            return f"the kernel has all {count:,} minors that the oracle can give"
        return (
            f"the kernel has the {count:,} minors that were asked for. The rest were not compared; "
            f"they agree too, assuming that the oracle's minors are those of a {self._noun}"
        )

    def _partial_coverage(self) -> str:
        return f"the kernel has the {len(self._compared):,} listed minors. The rest were not given"

    def _all_found(self, solutions: Solutions | MatrixFamily) -> SolveResult:
        kernel, reason = solutions.kernel, self._coverage()
        return self._solved(kernel, reason, _solutions=solutions, _kernels=solutions.kernels)

    def _solved(self, kernel: Kernel, reason: str, **more: Any) -> SolveResult:
        return self._result("solved", reason, kernel=kernel, compared=self._compared, **more)

    def _lacking(self, subset: Subset, candidate: Kernel | None = None) -> SolveResult:
        reason = f"the minor on {self._source.braced_names(subset)} is needed and the list lacks it; add it"
        compared = {} if candidate is None else self._compared
        return self._result("undecided", reason, missing=subset, candidate=candidate, compared=compared)

    def _refuted(self, subsets: tuple[Subset, ...], reason: str) -> SolveResult:
        witness = Contradiction(items_of(subsets), subsets, tuple(map(self._source.minor, subsets)))
        if self._kind != "general":
            reason += f"; {option('kind', 'general')} allows any matrix"
        return self._result("no-solution", reason, witness=witness)

    def _result(
        self, status: Literal["solved", "no-solution", "undecided"], reason: str, **more: Any
    ) -> SolveResult:
        source = self._source
        scope: Literal["full-list", "partial-list", "oracle"] = "oracle"
        if source.table is not None:
            scope = "full-list" if source.table.complete else "partial-list"
        return SolveResult(status, reason, source.names, scope, len(source.asked), kind=self._kind, **more)
