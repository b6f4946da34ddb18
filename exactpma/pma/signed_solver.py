"""The principal minor assignment problem for signed kernels: any zeros, any magnitudes, any list."""

from contextlib import suppress
from functools import partial
from itertools import islice

from exactpma.graphs.signed import Block
from exactpma.linalg.subsets import Subset, bits
from exactpma.minors.table import Minors, subsets_to_order
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.result import Solver, SolveResult
from exactpma.pma.signed.dense import DenseSolutions, NotGeneric
from exactpma.pma.signed.shape import LocalMinor, Shape, read_shape
from exactpma.pma.signed.sign_search import Fitting, Inconsistent, smallest_contradiction
from exactpma.pma.signed.solutions import Solutions
from exactpma.pma.source import MAX_ASKED_IN_FULL, MODEST_STEPS, MissingMinor, items_of
from exactpma.runtime.budget import BudgetSpent, StepBudget

_RIVALS_BEFORE_ASKING_ALL = 3
_LEAST_DENSE = 8


class SignedSolver(Solver):
    """Orders 1 and 2 fix all but the signs. One minor for each basis cycle fixes those of a generic kernel.

    Where several choices survive, minors of order 4 narrow them, and a search takes the rest. A candidate is
    compared with the whole list, and each wrong minor becomes a constraint. An oracle is asked until all
    the kernels that fit share every minor.
    """

    def solve(self) -> SolveResult:
        try:
            if self._source.table is None and self._source.n >= _LEAST_DENSE:
                with suppress(NotGeneric):
                    return self._all_found(DenseSolutions(self._minor, self._source.names, self._kind))
            for subset in subsets_to_order(self._source.n, 2):
                if fault := self._fault(subset):
                    return self._refuted((subset,), f"{fault}, so no real {self._noun} has them")
            return self._solve_signs(read_shape(self._minor, self._source.names))
        except MissingMinor as gap:
            return self._lacking(gap.subset)
        except BudgetSpent as spent:
            return self._result("undecided", str(spent))

    def _fault(self, subset: Subset) -> str | None:
        """How a minor of order 1 or 2 rules out every kernel of the kind."""
        value, braced_names = self._minor(subset), self._source.braced_names
        if value.imag or (value and len(subset) == 1 and self._kind == "skew"):
            return f"the minors include {braced_names(subset)} = {format_number(value)}"
        if len(subset) == 1 or self._kind == "signed":
            return None
        product = self._minor(subset[:1]) * self._minor(subset[1:]) - value
        square = -product if self._kind == "skew" else product
        if square < 0:
            return (
                f"the minors on {braced_names(subset)} make the square of their entry {format_number(square)}"
            )
        return None

    def _solve_signs(self, shape: Shape) -> SolveResult:
        fitting = Fitting(self._source, shape, self._budget)
        table = self._source.table
        try:
            asked_before = [subset for subset in self._source.asked if len(subset) > 2]
            fitting.consult_cycles()
            if table is None:
                for subset in asked_before:  # by the dense method, which then gave up
                    fitting.search.require(subset, self._minor(subset))
                return self._from_oracle(fitting)
            solutions = Solutions(fitting.search, fitting.fit(set()), self._source.jobs)
        except Inconsistent as conflict:
            subsets = smallest_contradiction(conflict.subsets, self._source, shape, self._budget)
            return self._no_signs(shape, subsets)
        except BudgetSpent:
            if fitting.missing:
                return self._lacking(fitting.missing[0])
            raise
        if table.complete:
            return self._all_found(solutions)
        return self._from_partial_list(fitting, solutions, table)

    def _from_partial_list(self, fitting: Fitting, solutions: Solutions, table: Minors) -> SolveResult:
        """A kernel fits the list. Do all that fit it agree on the minors that it leaves out?"""
        budget = fitting.budget = self._budget.limited(MODEST_STEPS)
        missing = None

        def objection(point: int) -> tuple[Subset, Number] | None:
            return None if point == solutions.point else fitting.listed_objection(point)

        with suppress(BudgetSpent):
            if all(solutions.is_settled(block, table) for block in solutions.open_blocks):
                return self._all_found(solutions)
            for rival in solutions.rivals(fitting.search.unknowns(), budget, objection):
                if missing := self._changed_minor(fitting, solutions, rival):
                    break
            else:
                return self._all_found(solutions)
        if fitting.missing:
            return self._lacking(missing or fitting.missing[0], solutions.kernel)
        rest = f"differ at {self._source.braced_names(missing)}" if missing else "may differ in them"
        reason = f"{self._partial_coverage()}, and the kernels that fit {rest}"
        kernels = partial(solutions.kernels, table=table)
        return self._solved(solutions.kernel, reason, missing=missing, _kernels=kernels)

    def _changed_minor(self, fitting: Fitting, solutions: Solutions, rival: int) -> Subset | None:
        """A minor in which a rival differs; if possible, one that the cycle basis wanted."""
        signs = fitting.search.signs(rival)
        for subset in fitting.missing:
            minor = LocalMinor(fitting.shape, subset)
            if minor.under(signs) != minor.under(solutions.signs):
                return subset
        found = solutions.difference(rival, fitting.budget)
        return found[0] if found else None

    def _from_oracle(self, fitting: Fitting) -> SolveResult:
        """Ask until every kernel that fits the answers has the same minors."""
        budget = self._search_budget()
        learnt: set[Subset] = set()
        while True:
            solutions = Solutions(fitting.search, fitting.search.first_point(self._budget), self._source.jobs)
            try:
                questions = (
                    self._questions(solutions, block, learnt, budget) for block in solutions.open_blocks
                )
                subsets = next(filter(None, questions), None)
            except BudgetSpent as spent:
                reason = f"several kernels fit the answers, and they may differ in other minors: {spent}"
                return self._result("undecided", reason, candidate=solutions.kernel, compared=self._compared)
            if subsets is None:
                return self._all_found(solutions)
            learnt.update(subsets)
            for subset in subsets:
                fitting.search.require(subset, self._minor(subset))

    def _questions(
        self, solutions: Solutions, block: Block, learnt: set[Subset], budget: StepBudget
    ) -> list[Subset]:
        """Minors of this block that rule out some kernel that fits so far; none when the block is settled."""
        items = solutions.shape.graph.vertices(block.edges)
        small = len(items) <= MAX_ASKED_IN_FULL
        if (order_tests := solutions.order_tests(block)) is not None:
            return [subset for subset in order_tests if subset not in learnt]
        # Cuts may leave countless rivals with the same minors, so look first along each single unknown.
        for unknown in islice(bits(solutions.search.unknowns(block)), 0 if small else None):
            for rival in solutions.rivals(1 << unknown, budget):
                if found := solutions.difference(rival, budget):
                    return [found[0]]
        rivals = solutions.rivals(solutions.search.unknowns(block), budget)
        for rival in islice(rivals, _RIVALS_BEFORE_ASKING_ALL if small else None):
            if found := solutions.difference(rival, self._budget if small else budget):
                return [found[0]]
        if next(rivals, None) is None:
            return []
        asked = []
        kernel = solutions.shape.kernel(solutions.signs, items)
        for positions in subsets_to_order(len(items), len(items)):
            asked.append(tuple(items[k] for k in positions))
            if self._minor(asked[-1]) != kernel.minor(positions):
                return asked
        return []

    def _no_signs(self, shape: Shape, subsets: tuple[Subset, ...]) -> SolveResult:
        braced_names = self._source.braced_names
        given = [f"{braced_names(s)} = {format_number(self._source.minor(s))}" for s in subsets[:6]]
        if len(subsets) == 1 and len((minor := LocalMinor(shape, subsets[0])).cycles) <= 2:
            values = sorted({minor(parities) for parities in range(1 << len(minor.cycles))})
            reason = (
                f"the minor on {given[0].replace(' = ', ' is ')}, but with these minors of orders 1 and 2 "
                f"a {self._noun} has {' or '.join(map(format_number, values))} there"
            )
        else:
            more = f" and {len(subsets) - len(given):,} more" if len(subsets) > len(given) else ""
            reason = (
                f"orders 1 and 2 fix the entries on {braced_names(items_of(subsets))} up to sign, "
                f"and no signs give {', '.join(given)}{more}"
            )
        return self._refuted(subsets, reason)
