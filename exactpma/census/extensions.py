"""Every way to add one item to given matrices, by one of the three routes of `Plan.route`."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from exactpma.census.bordering import Rules, Workspace, next_extensions
from exactpma.census.conditions import Condition, mask_of_minor, no_answer
from exactpma.census.normal_forms import Symbols
from exactpma.census.plan import Plan
from exactpma.census.tally import Words
from exactpma.census.vectors import Integers, Rationals, evaluate_columns, tables_of
from exactpma.formula.nodes import Node
from exactpma.linalg.expansion import all_principal_minors
from exactpma.linalg.subsets import subset_of
from exactpma.numbers.conversion import Number
from exactpma.spaces.alphabets import field_code

_CHUNK_WORDS = 1 << 18
_PLAIN_CHUNK_MINORS = 1 << 13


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
        self.chunk = max(64, _CHUNK_WORDS // (len(self.masks) + size + 2))
        self._corners = np.array([plan.symbols[value] for value in plan.family.diagonal], np.int16)
        self._pairs = np.array(plan.pair_symbols, np.int16)
        above, below = self._pairs.T.astype(np.int64)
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
        least = (
            1 if "positive-minors" in where else 0 if {"nonnegative-minors", "admissible"} & {*where} else -1
        )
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

    def _by_tables(self, parents: Symbols) -> Iterator[int]:
        assert self._tables
        codes = np.array(self.plan.scaled_values, np.int64)
        radices = [len(parents), len(self._corners), *[len(self._pairs)] * (self.size - 1)]
        for start in range(0, total := math.prod(radices), self.chunk):
            left = np.arange(start, min(start + self.chunk, total))
            paths = np.empty((len(left), len(radices)), np.int64)
            lead = np.zeros(len(left), np.int64)
            for column in reversed(range(len(radices))):
                left, paths[:, column] = np.divmod(left, radices[column])
                if column > 1:
                    lead = np.where(own := self._leads[paths[:, column]], own, lead)
            paths = paths[lead >= 0]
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

        def column(unknown: Node) -> Any:
            mask = mask_of_minor(unknown)
            minors = np.ascontiguousarray(self._wide[:count, np.searchsorted(self._computed, mask)])
            if self._tables:
                return self._tables.of_codes(minors)
            return Rationals(Integers.of(minors), Integers.of(self.plan.scale ** mask.bit_count()))

        constant = self._tables.constant if self._tables else Rationals.constant
        holds, raises = (
            np.broadcast_to(own, count) for own in evaluate_columns(self._condition.roots, column, constant)
        )
        if raises.any():
            raise no_answer(
                self.plan.kernel(self.matrices(parents, self._paths[[raises.argmax()]])[0].tolist())
            )
        kept = holds.nonzero()[0]
        rows = self._wide.take(kept, axis=0)
        if self._wide is not self._rows:
            rows = rows.take([*np.searchsorted(self._computed, self.masks), -1], axis=1)
        self._rows[: len(kept)], self._paths[: len(kept)] = rows, self._paths.take(kept, axis=0)
        return len(kept)

    def _on_flint(self, parents: Symbols) -> Iterator[int]:
        plan, family, leads = self.plan, self.plan.family, self._leads.tolist()
        subsets = [subset_of(mask) for mask in self.masks.tolist()]
        choices = [range(len(family.diagonal))] + [range(len(family.pairs))] * (self.size - 1)
        count = tried = 0
        for place, parent in enumerate(parents):
            rows = [[plan.values[symbol] for symbol in row] for row in parent.tolist()]
            for corner, *pairs in product(*choices):
                if next((leads[pair] for pair in pairs if leads[pair]), 0) < 0:
                    continue
                upper = [[*row, family.pairs[pair][0]] for row, pair in zip(rows, pairs, strict=True)]
                kernel = family.kernel(
                    [*upper, [*(family.pairs[pair][1] for pair in pairs), family.diagonal[corner]]]
                )
                if plan.accepts(kernel):
                    self._rows[count, :-1] = [self._serial(kernel.minor(subset)) for subset in subsets]
                    self._paths[count] = place, corner, *pairs
                    count += 1
                tried += 1
                if count == self.chunk or tried << self.size >= _PLAIN_CHUNK_MINORS:
                    yield count
                    count = tried = 0
        yield count

    def _serial(self, minor: Any) -> int:
        minor = field_code(minor) if self.plan.family.field else minor
        serial = self._serials.setdefault(abs(minor), len(self._serials))
        return serial if minor > 0 else -serial
