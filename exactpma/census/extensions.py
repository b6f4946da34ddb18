"""Every way to add one item to given matrices, with the minors of each result.

`Extender` takes one of the three routes of `Plan.route`. The usual one is `next_extensions`, a compiled
loop. With A the given matrix, c the new column, r the new row and d the corner,

    det K[S + new] = d det A[S] - r adj(A[S]) c.

The pairs (c[t], r[t]) are chosen depth first. Each choice updates that form for all S at once, and settles
the minors whose last old item is t, so a failed sign prunes every later choice. Nothing is divided, so zero
pivots need no care; `Plan.fits_words` says why nothing overflows.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactpma.census.columns import FieldColumn, IntColumn, RationalColumn, evaluate_columns, tables_of
from exactpma.census.conditions import Condition, mask_of_minor, no_answer
from exactpma.census.plan import Plan
from exactpma.census.row_counter import Words
from exactpma.formula.nodes import Node
from exactpma.linalg.expansion import all_principal_minors
from exactpma.linalg.subsets import subset_of
from exactpma.numbers.conversion import Number
from exactpma.runtime.jit import in_place, inner
from exactpma.spaces.coded import field_code
from exactpma.spaces.entries import digits

Symbols = NDArray[np.int16]
"""Matrices whose entries are written as the symbols of a `Plan`."""

_PLAIN_CHUNK_MINORS = 1 << 13
_STEP_WORDS = 1 << 26  # ends a call promptly even when nearly everything is pruned


class Extender:
    """Extends matrices of symbols to `size` items.

    An extension comes as a row of minors on `masks`, with one spare column, and as a path: the parent, then
    the places of the corner in the diagonal and of each pair in the family's pairs. Minors too large for a
    word are replaced by signed serial numbers, which are equal, opposite or zero exactly when they are.
    Over a finite field a minor is its signed code.
    """

    def __init__(self, plan: Plan, size: int) -> None:
        self.plan, self.size = plan, size
        self.masks = np.array(plan.masks_at(size), np.int64)
        self.chunk = max(64, plan.chunk_words // (len(self.masks) + size + 2))
        self._corners = np.array([plan.symbols[value] for value in plan.family.diagonal], np.int16)
        self._pairs = np.array(plan.pair_symbols, np.int16)
        above, below = self._pairs.T.astype(np.int64)
        # The sign of each pair's first non-zero entry. Under switching, a new column leads with a plus.
        self._leads = np.sign(np.where(above, above, below)) * ("switching" in plan.symmetries)
        self._rows = np.empty((self.chunk, len(self.masks) + 1), np.int64)
        self._paths = np.empty((self.chunk, size + 1), np.int64)
        self._condition, self._tables = plan.conditions[size], None
        if plan.family.field and plan.route != "flint":
            self._tables = tables_of(plan.family.field)
        self._computed = np.union1d(self.masks, np.array(self._condition.masks, np.int64))
        self._wide = self._rows  # with the minors that only the condition reads
        if len(self._computed) > len(self.masks):
            self._wide = np.empty((self.chunk, len(self._computed) + 1), np.int64)
        self._serials: dict[Number, int] = {Fraction(0): 0}

    def __call__(self, parents: Symbols) -> Iterator[tuple[Words, Words]]:
        """Chunks of rows and paths, each overwritten by the next. A chunk may be empty."""
        if self.plan.route == "flint":
            counts = self._on_flint(parents)
        else:
            found = self._in_words(parents) if self.plan.route == "words" else self._by_tables(parents)
            counts = (self._keep_accepted(parents, count) for count in found)
        return ((self._rows[:count], self._paths[:count]) for count in counts)

    def doublings(self, paths: Words) -> Words:
        """1 where an extension also stands for the one with the new item switched, else 0."""
        doubled = np.zeros(len(paths), np.int64)
        if "switching" in self.plan.symmetries and self.size > 1:
            doubled += 1 if self._leads.all() else (paths[:, 2:] != np.argmin(abs(self._leads))).any(axis=1)
        return doubled

    def matrices(self, parents: Symbols, paths: Words) -> Symbols:
        built = np.empty((len(paths), self.size, self.size), np.int16)
        built[:, :-1, :-1] = parents[paths[:, 0]]
        built[:, -1, -1] = self._corners[paths[:, 1]]
        built[:, :-1, -1], built[:, -1, :-1] = self._pairs[paths[:, 2:], 0], self._pairs[paths[:, 2:], 1]
        return built

    def _in_words(self, parents: Symbols) -> Iterator[int]:
        plan, half = self.plan, 1 << (self.size - 1)
        values, where = np.array(plan.scaled_values, np.int64), plan.required_at(self.size)
        least = 0 if "nonnegative-minors" in where or "admissible" in where else -1
        if "positive-minors" in where:
            least = 1
        scale = plan.scale if "admissible" in where else 0
        rules = Rules(least, "singular" in where, "nonsingular" in where, "condition3" in where, scale)
        choices = values[parents], values[self._corners], values[self._pairs], self._leads
        masks = self._computed[self._computed < half], self._computed[self._computed >= half] - half
        space = Workspace.for_size(self.size - 1)
        space.cursor[1] = -1
        while space.cursor[0] < len(parents):
            count = next_extensions(*choices, rules, *masks, space, self._wide, self._paths)
            if self._tables:  # a prime field, whose minors are those of the integers reduced
                self._wide[:count] = self._tables.codes[self._wide[:count] % self._tables.field.order]
            yield count

    def _every_path(self, parents: Symbols, chunk: int) -> Iterator[Words]:
        """In chunks, without those that switching the new item gives from another."""
        radices = [len(parents), len(self._corners), *[len(self._pairs)] * (self.size - 1)]
        for start in range(0, total := math.prod(radices), chunk):
            columns = digits(np.arange(start, min(start + chunk, total)), radices)
            lead = np.zeros_like(columns[0])
            for pairs in columns[2:]:
                lead = np.where(lead, lead, self._leads[pairs])
            yield np.column_stack(columns)[lead >= 0]

    def _by_tables(self, parents: Symbols) -> Iterator[int]:
        assert self._tables
        codes = np.array(self.plan.scaled_values, np.int64)
        for paths in self._every_path(parents, self.chunk):
            entries = codes[self.matrices(parents, paths).transpose(1, 2, 0)]
            minors = all_principal_minors([list(map(self._tables.of_codes, row)) for row in entries])
            for column, mask in enumerate(self._computed.tolist()):
                self._wide[: len(paths), column] = self._tables.codes[minors[mask - 1].signed]
            self._paths[: len(paths)] = paths
            yield len(paths)

    def _keep_accepted(self, parents: Symbols, count: int) -> int:
        """Move the extensions that satisfy the condition to the front, and return their number."""
        if self._condition == Condition() or not count:
            return count

        def column(unknown: Node) -> RationalColumn | FieldColumn:
            mask = mask_of_minor(unknown)
            minors = np.ascontiguousarray(self._wide[:count, np.searchsorted(self._computed, mask)])
            if self._tables:
                return self._tables.of_codes(minors)
            return RationalColumn(IntColumn.of(minors), IntColumn.of(self.plan.scale ** mask.bit_count()))

        constant = self._tables.constant if self._tables else RationalColumn.constant
        answers = evaluate_columns(self._condition.roots, column, constant)
        holds, raises = (np.broadcast_to(answer, count) for answer in answers)
        if raises.any():
            (symbols,) = self.matrices(parents, self._paths[[raises.argmax()]])
            raise no_answer(self.plan.kernel(symbols.tolist()))
        kept = holds.nonzero()[0]
        rows = self._wide.take(kept, axis=0)
        if self._wide is not self._rows:
            rows = rows.take([*np.searchsorted(self._computed, self.masks), -1], axis=1)
        self._rows[: len(kept)], self._paths[: len(kept)] = rows, self._paths.take(kept, axis=0)
        return len(kept)

    def _on_flint(self, parents: Symbols) -> Iterator[int]:
        subsets = list(map(subset_of, self.masks.tolist()))
        for paths in self._every_path(parents, min(self.chunk, max(1, _PLAIN_CHUNK_MINORS >> self.size))):
            count = 0
            for path, symbols in zip(paths, self.matrices(parents, paths).tolist(), strict=True):
                if self.plan.accepts(kernel := self.plan.kernel(symbols)):
                    self._rows[count, :-1] = [self._serial(kernel.minor(subset)) for subset in subsets]
                    self._paths[count] = path
                    count += 1
            yield count

    def _serial(self, minor: Any) -> int:
        minor = field_code(minor) if self.plan.family.field else minor
        serial = self._serials.setdefault(abs(minor), len(self._serials))
        return serial if minor > 0 else -serial


class Rules(NamedTuple):
    """What an extension must satisfy."""

    least_minor: int
    """1 for positive minors, 0 for non-negative ones, -1 for no condition."""
    singular: bool
    nonsingular: bool
    condition3: bool
    admissible_scale: int
    """The integer that stands for 1 when the matrix must be admissible, else 0."""


class Workspace(NamedTuple):
    """The state of the walk, kept between calls. Arrays end in the subset, so that loops vectorise."""

    cursor: Words
    """The matrix being bordered, and the depth: -1 before it is loaded, 0 the corner, t + 1 pair t."""
    choice: Words
    matrix: Words
    determinants: Words
    adjugates: Words
    minors: Words
    """At each depth, the new minors with the pairs that are not yet chosen taken as zero."""
    by_row: Words
    by_column: Words
    """At each depth, adj(A) c and r adj(A) so far: the coefficients of the entries still to be chosen."""
    masses: Words
    items: Words

    @classmethod
    def for_size(cls, m: int) -> "Workspace":
        half, n = 1 << m, m + 1
        by_subset = [(half,), (m, m, half), (n, half), (n, m, half), (n, m, half), (2 * half,)]
        return cls(*(np.zeros(shape, np.int64) for shape in [(2,), (n,), (n, n), *by_subset, (m,)]))


@in_place
def next_extensions(
    parents: Words,
    corners: Words,
    pairs: Words,
    leads: Words,
    rules: Rules,
    old_masks: Words,
    new_masks: Words,
    space: Workspace,
    rows: Words,
    paths: Words,
) -> int:
    """Continue the walk, and return how many extensions were written.

    `rows[k]` gets the minors on `old_masks`, then on `new_masks` plus the new item, and its last column is
    left alone. `paths[k]` gets the parent, the corner and the pairs chosen. While all pairs so far are zero,
    a pair whose `leads` is negative is skipped: switching the new item gives it from another.
    """
    cursor, choice, matrix, determinants, adjugates, minors, by_row, by_column, masses, items = space
    m, half = parents.shape[1], len(determinants)
    parent, depth, count = cursor[0], cursor[1], 0
    steps = _STEP_WORDS // (half + 16)
    while parent < len(parents) and count < len(rows) and steps > 0:
        steps -= 1
        if depth < 0:
            for i in range(m):
                for j in range(m):
                    matrix[i, j] = parents[parent, i, j]
            _fill_adjugates(matrix, determinants, adjugates, items)
            depth, choice[0] = 0, -1
            steps -= m * m
        chosen = choice[depth] = choice[depth] + 1
        if chosen == (len(pairs) if depth else len(corners)):
            depth -= 1
            parent += depth < 0
            continue

        if depth == 0:
            corner = matrix[m, m] = corners[chosen]
            for s in range(half):
                minors[0, s] = corner * determinants[s]
        else:
            t = depth - 1
            if leads[chosen] < 0:
                first = 0
                while first < t and not leads[choice[first + 1]]:
                    first += 1
                if first == t:
                    continue
            c = matrix[t, m] = pairs[chosen, 0]
            r = matrix[m, t] = pairs[chosen, 1]
            rc = r * c
            for s in range(half):
                change = r * by_row[t, t, s] + c * by_column[t, t, s] + rc * adjugates[t, t, s]
                minors[depth, s] = minors[t, s] - change
            if rules.condition3 and not _is_generic(matrix, t):
                continue
        if rules.least_minor >= 0:
            s = (1 << depth) >> 1
            while s < 1 << depth and minors[depth, s] >= rules.least_minor:
                s += 1
            if s < 1 << depth:
                continue

        if depth < m:
            if depth:
                t = depth - 1
                c, r = matrix[t, m], matrix[m, t]
                for j in range(depth, m):
                    for s in range(half):
                        by_row[depth, j, s] = by_row[t, j, s] + c * adjugates[j, t, s]
                    for s in range(half):
                        by_column[depth, j, s] = by_column[t, j, s] + r * adjugates[t, j, s]
            depth += 1
            choice[depth] = -1
            continue

        if rules.singular if minors[m, half - 1] else rules.nonsingular:
            continue
        if rules.admissible_scale:
            steps -= m
            if not _is_admissible(determinants, minors, masses, rules.admissible_scale):
                continue
        if len(new_masks) == half and not len(old_masks):
            for s in range(half):
                rows[count, s] = minors[m, s]
        else:
            for s in range(len(old_masks)):
                rows[count, s] = determinants[old_masks[s]]
            for s in range(len(new_masks)):
                rows[count, len(old_masks) + s] = minors[m, new_masks[s]]
        paths[count, 0] = parent
        for t in range(m + 1):
            paths[count, t + 1] = choice[t]
        count += 1
    cursor[0], cursor[1] = parent, depth
    return count


@inner
def _fill_adjugates(matrix: Words, determinants: Words, adjugates: Words, items: Words) -> None:
    """The determinant and adjugate of every principal submatrix, each from those with one item less."""
    m = len(adjugates)
    determinants[0] = 1
    for subset in range(1, len(determinants)):
        size = 0
        for i in range(m):
            items[size] = i
            size += subset >> i & 1
        total = 0
        for b in range(size):
            j = items[b]
            rest = subset ^ 1 << j
            for a in range(size):
                i = items[a]
                entry = determinants[rest] if a == b else 0
                for k in range(size):  # the adjugate of `rest` is zero in row and column j
                    entry -= adjugates[i, items[k], rest] * matrix[items[k], j]
                adjugates[i, j, subset] = entry
            total += matrix[j, items[0]] * adjugates[items[0], j, subset]
        determinants[subset] = total


@inner
def _is_generic(matrix: Words, t: int) -> bool:
    """Condition 3 on the sets of four that end in item t and the new item."""
    new = len(matrix) - 1
    for j in range(t):
        for i in range(j):
            # A 4-cycle is two of the three perfect matchings, and the condition ignores signs.
            x = abs(matrix[i, j] * matrix[t, new])
            y = abs(matrix[i, t] * matrix[j, new])
            z = abs(matrix[j, t] * matrix[i, new])
            low, high = min(x * y, x * z, y * z), max(x * y, x * z, y * z)
            middle = x * y + x * z + y * z - low - high
            if not 0 < low < middle < high or low + middle == high:
                return False
    return True


@inner
def _is_admissible(determinants: Words, minors: Words, masses: Words, scale: int) -> bool:
    """Whether inclusion-exclusion on the minors leaves every point mass non-negative."""
    half = len(determinants)
    for s in range(half):
        masses[s], masses[half + s] = determinants[s], minors[len(minors) - 1, s]
    for item in range(len(minors)):
        bit = 1 << item
        for start in range(0, 2 * half, 2 * bit):
            for s in range(start, start + bit):
                masses[s] = scale * masses[s] - masses[s + bit]
    sign_bits = 0
    for s in range(2 * half):
        sign_bits |= masses[s]
    return sign_bits >= 0
