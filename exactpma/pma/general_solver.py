"""The principal minor assignment problem for general and Hermitian matrices.

1. A full list splits into the parts over which its minors multiply. Every solution is irreducible on each.
2. If every item has a zero in its row or column, the solver turns to the minors of (A + Y)⁻¹ for a random
   diagonal Y. They follow from the list, and that matrix has no zeros.
3. `orientation.py` reads the entries from the minors to order 4, which may leave some choices.
4. A candidate is compared with the whole list. If the choices left are just cut-transposes, all candidates
   have the same minors, and one wrong minor refutes the list. Otherwise other shifts are tried, and at last
   every choice.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any, cast

from exactpma.linalg.domains import SingularMatrix
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset, mask_of, subset_of
from exactpma.minors.engine import first_difference
from exactpma.minors.table import ListedMinors, Minors, subsets_to_order
from exactpma.numbers.conversion import Number
from exactpma.pma.equivalence import equivalent
from exactpma.pma.general.family import Blocks, MatrixFamily, tree_normal_form
from exactpma.pma.general.orientation import Minor, NoMatrix, Orientation, full_item, pair_product
from exactpma.pma.result import Solver, SolveResult
from exactpma.pma.source import MAX_ASKED_IN_FULL, MODEST_STEPS, MissingMinor, subsets_given_among
from exactpma.runtime.budget import BudgetSpent, poll
from exactpma.runtime.errors import LimitError

_SHIFTS_BEFORE_TRYING_ALL = 3
_MAX_NARROWED = 20


class GeneralSolver(Solver):
    """Each method solves the problem on some of the items, and raises NoMatrix where it has no solution."""

    _unsettled = False

    def solve(self) -> SolveResult:
        source = self._source
        try:
            blocks = self._fit(tuple(range(source.n))) if source.n else {}
            family = MatrixFamily(blocks, source.names, self._kind == "hermitian")
        except NoMatrix as conflict:
            return self._no_matrix(conflict.items)
        except MissingMinor as gap:
            return self._lacking(gap.subset)
        except (BudgetSpent, LimitError) as stop:
            return self._result("undecided", str(stop))
        if self._unsettled:
            reason = f"{self._partial_coverage()}, and the matrices that fit may differ in them"
            return self._solved(family.kernel, reason)
        return self._all_found(family)

    def _minors_among(self, items: Subset) -> Minor:
        """The minors by places among these items."""

        def minor(positions: Subset) -> Number:
            subset = tuple(items[k] for k in positions)
            if (value := self._minor(subset)).imag and self._kind == "hermitian":
                raise NoMatrix(positions)
            return value

        return minor

    def _fit(self, items: Subset) -> Blocks:
        table = self._source.table
        try:
            if table is not None and table.complete:
                return self._from_full_list(items)
            if (root := full_item(self._minors_among(items), len(items))) is not None:
                orientation = self._oriented(self._minors_among(items), len(items), root)
                if table is not None:
                    return {items: tree_normal_form(self._from_partial_list(items, orientation))}
                try:
                    return {items: tree_normal_form(self._from_oracle(items, orientation))}
                except BudgetSpent:
                    if len(items) > MAX_ASKED_IN_FULL:
                        raise
            elif table is None and len(items) > MAX_ASKED_IN_FULL:
                raise BudgetSpent(
                    "every item has a zero in its row or column, so a cycle may show in one large minor "
                    f"alone. An oracle is asked for all minors only up to {MAX_ASKED_IN_FULL} items"
                )
            return self._from_full_list(items)
        except NoMatrix as conflict:
            raise NoMatrix([items[k] for k in conflict.items]) from None

    def _oriented(self, minor: Minor, n: int, root: int) -> Orientation:
        return Orientation(minor, n, root, self._kind == "hermitian", self._budget)

    def _full_list(self, items: Subset) -> list[Number]:
        return [Fraction(1), *map(self._minors_among(items), subsets_to_order(len(items), len(items)))]

    def _table(self, items: Subset) -> Minors:
        """All that is known of the minors among these items, by their places."""
        table = self._source.table
        if table is not None and len(items) == table.n:
            return table
        place = {item: k for k, item in enumerate(items)}
        known = self._source.asked if table is None else table
        values = {
            tuple(map(place.__getitem__, subset)): known[subset]
            for subset in subsets_given_among(known, items)
        }
        return ListedMinors(len(items), values)

    def _wrong_minor(self, kernel: Kernel, table: Minors) -> Subset | None:
        return first_difference(
            kernel, table, jobs=self._source.jobs, timeout=self._budget.deadline.remaining
        )

    def _from_full_list(self, items: Subset) -> Blocks:
        """Its conflicts, and those of the methods below, are in places among the items."""
        if self._source.table is not None and full_item(self._minors_among(items), len(items)) is not None:
            return {items: self._irreducible(items)}
        blocks = {}  # every minor is then a product of minors of the parts, so they can be solved apart
        for positions in irreducible_parts(self._full_list(items)):
            part = tuple(items[k] for k in positions)
            try:
                blocks[part] = self._irreducible(part)
            except NoMatrix as conflict:
                raise NoMatrix([positions[k] for k in conflict.items]) from None
        return blocks

    def _irreducible(self, items: Subset) -> Kernel:
        """One failure refutes all choices that are settled. Where they are not, another shift is tried."""
        table, wrong = self._table(items), None
        for attempt, (orientation, undo) in enumerate(self._dense_forms(items)):
            for turned in orientation.choices():
                with suppress(SingularMatrix):  # a solution's inverse is not singular
                    kernel = tree_normal_form(undo(orientation.kernel(turned)))
                    if (wrong := self._wrong_minor(kernel, table)) is None:
                        return kernel
                if orientation.is_settled(turned):
                    raise NoMatrix(wrong or range(len(items)))
                if attempt < _SHIFTS_BEFORE_TRYING_ALL:
                    break
            else:
                break
        raise NoMatrix(wrong or range(len(items)))

    def _dense_forms(self, items: Subset) -> Iterator[tuple[Orientation, Callable[[Kernel], Kernel]]]:
        """The problem for A itself if it has a root, then for (A + Y)⁻¹; each with the way back to A."""
        n = len(items)
        if (root := full_item(self._minors_among(items), n)) is not None:
            yield self._oriented(self._minors_among(items), n, root), lambda kernel: kernel
        for shift, minor in dense_shifts(self._full_list(items)):
            yield self._oriented(minor, n, 0), partial(_unshifted, shift)

    def _from_partial_list(self, items: Subset, orientation: Orientation) -> Kernel:
        table, budget, wrong = self._table(items), self._budget.limited(MODEST_STEPS), None
        try:
            for turned in orientation.choices():
                kernel, settled = orientation.kernel(turned), orientation.is_settled(turned)
                if (wrong := self._wrong_minor(kernel, table)) is None:
                    self._unsettled = not settled
                    return kernel
                if settled:
                    break
                budget.spend(len(items) ** 2)
        except BudgetSpent:
            if orientation.missing:
                raise MissingMinor(tuple(items[k] for k in orientation.missing)) from None
            raise
        raise NoMatrix(wrong or range(len(items)))

    def _from_oracle(self, items: Subset, orientation: Orientation) -> Kernel:
        """Play the choices off against one another, by asking for a minor in which they differ."""
        budget = self._search_budget()
        best: Kernel | None = None
        for turned in orientation.choices():
            kernel = orientation.kernel(turned)
            if best is None and orientation.is_settled(turned):
                best = kernel
                break
            budget.spend(len(items) ** 2)
            if best is not None:
                answer = equivalent(best, kernel, jobs=self._source.jobs, timeout=budget.deadline.remaining)
                if answer or not answer.witness:
                    continue
                if self._minors_among(items)(answer.witness.subset) == answer.witness.minors[0]:
                    continue
            best = kernel if self._wrong_minor(kernel, self._table(items)) is None else None
        if best is None:
            raise NoMatrix(range(len(items)))
        if wrong := self._wrong_minor(best, self._table(items)):
            raise NoMatrix(wrong)
        return best

    def _no_matrix(self, suspects: Subset) -> SolveResult:
        """Name few items whose minors already have no solution: try the suspects, then drop each in turn."""
        items = tuple(range(self._source.n))
        if suspects != items and self._is_refuted(suspects):
            items = suspects
        for item in reversed(items) if len(items) <= _MAX_NARROWED else ():
            if len(items) > 1 and self._is_refuted(fewer := tuple(i for i in items if i != item)):
                items = fewer
        subsets = tuple(subsets_given_among(self._compared, items))
        braced_names = self._source.braced_names(items)
        return self._refuted(
            subsets, f"no {self._noun} has the {len(subsets):,} given minors inside {braced_names}"
        )

    def _is_refuted(self, items: Subset) -> bool:
        with suppress(BudgetSpent, LimitError, MissingMinor):
            try:
                self._fit(items)
            except NoMatrix:
                return True
        return False


def _unshifted(shift: list[int], inverse: Kernel) -> Kernel:
    rows = inverse.inverse().rows
    return Kernel([[x - shift[i] if i == j else x for j, x in enumerate(row)] for i, row in enumerate(rows)])


def irreducible_parts(minors: Sequence[Number]) -> list[Subset]:
    """The finest partition over which the minors multiply. Every solution is irreducible on each part.

    A least subset whose minor is not the product over the parts so far has a non-zero cycle sum, so a cycle
    runs through all of it.
    """
    parts = [1 << i for i in range(len(minors).bit_length() - 1)]
    for mask in range(1, len(minors)):
        poll()
        first = next(part for part in parts if part & mask)
        if mask & ~first and minors[mask] != minors[mask & first] * minors[mask & ~first]:
            parts = [part for part in parts if not part & mask] + [sum(p for p in parts if p & mask)]
            if len(parts) == 1:
                break
    return sorted(map(subset_of, parts))


def dense_shifts(minors: Sequence[Number]) -> Iterator[tuple[list[int], Minor]]:
    """Random diagonals Y for which (A + Y)⁻¹ has no zero in its first row and column, with its minors.

    For an irreducible list, nearly every Y is one.
    """
    n, generator = len(minors).bit_length() - 1, random.Random(0)
    for spread in count(1000, 1000):
        shift = [generator.randrange(spread) for _ in range(n)]
        minor = _shifted_inverse(minors, shift)
        if minor and all(pair_product(minor, 0, j) for j in range(1, n)):
            yield shift, minor


def _shifted_inverse(minors: Sequence[Number], shift: Sequence[int]) -> Minor | None:
    """The minors of (A + Y)⁻¹, with Y = diag(shift), from those of A. None when A + Y is singular.

    A minor is linear in each diagonal entry, and a minor of an inverse is the complementary one over the
    determinant.
    """
    values: list[Any] = list(minors)
    if all(type(value) is Fraction for value in values):  # integers add ten times as fast
        scale = math.lcm(*{value.denominator for value in values})
        values = [value.numerator * (scale // value.denominator) for value in values]
    for y in shift:  # treat the lowest bit, and rotate it to the top
        poll()
        without = values[::2]
        values = without + [b + y * a for a, b in zip(without, values[1::2], strict=True)]
    if not values[-1]:
        return None
    inverse = Fraction(1) / values[-1]
    return lambda subset: cast(Number, values[-1 - mask_of(subset)] * inverse)
