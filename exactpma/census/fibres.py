"""Fibres of leading submatrices, grown one item at a time.

Two matrices with the same minors have leading submatrices with the same minors. So all matrices that share a
minor vector arise from one fibre of smaller matrices, and distinct vectors can be counted one fibre at a
time, with no table of them all. Fibres that a symmetry maps to each other have the same future, so one is
kept, with the number of labelled fibres that it stands for.

Such fibres are recognised by normal forms, each of which maps an object to one of its own images. So equal
normal forms prove equivalence. Two equivalent objects that keep different forms only cost time.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from exactpma.census.extensions import Extender, Symbols
from exactpma.census.plan import Plan, require_room
from exactpma.census.row_counter import RowCounter, Words, scramble
from exactpma.runtime.budget import Deadline
from exactpma.runtime.jit import in_place, inner


@dataclass(frozen=True)
class Fibres:
    """Fibre f is `members[starts[f] : starts[f + 1]]`, and stands for `orbits[f]` labelled minor vectors.

    Member k stands for `weights[k]` matrices of its own fibre: its switchings and transposes. Words hold
    these safely: a weight is at most 2^n and an orbit at most n! 2^n.
    """

    members: Symbols
    weights: Words
    starts: Words
    orbits: Words
    branching: int
    """The extensions found for each parent when these were grown, from which the next cost is guessed."""

    @classmethod
    def of_empty_matrix(cls) -> "Fibres":
        return cls(np.zeros((1, 0, 0), np.int16), np.ones(1, np.int64), np.arange(2), np.ones(1, np.int64), 1)

    def __len__(self) -> int:
        return len(self.orbits)


@dataclass(frozen=True)
class Batch:
    """The extensions of a few whole fibres. The arrays are valid until the next batch is made."""

    vectors: Words
    """The distinct rows of minors; the last column is the parent's fibre."""
    sizes: Words
    """How many labelled matrices share each."""
    examples: Words
    """The path of one extension for each."""
    extensions: list[tuple[Words, Words, Words]]
    """If asked for: the vector's number, path and weight of every extension, in chunks."""
    parents: int
    evaluated: int


class FibreExtension:
    """Extends fibres in batches, and notes the two closest distinct minor vectors that share a fibre."""

    def __init__(self, plan: Plan, fibres: Fibres, deadline: Deadline) -> None:
        self.fibres, self._deadline = fibres, deadline
        self.extender = Extender(plan, fibres.members.shape[1] + 1)
        self.twin_order = 0
        """The largest order at which two such vectors first differ."""
        self.twins: list[list[list[int]]] = []
        self._orders = np.append(np.bitwise_count(self.extender.masks), 0)
        self._vectors = RowCounter(len(self._orders))

    def batches(self, start: int, stop: int, keep_extensions: bool = False) -> Iterator[Batch]:
        starts, wanted = self.fibres.starts, 1
        while start < stop:
            end = int(np.searchsorted(starts, starts[start] + wanted, side="right")) - 1
            end = min(max(end, start + 1), stop)
            batch = self._extend(start, end, keep_extensions)
            self._find_closer_twins(batch)
            yield batch
            # Aim at one chunk a batch: small enough for the cache, large enough to hide Python's share.
            wanted = min(4 * batch.parents, batch.parents * self.extender.chunk // (batch.evaluated + 1))
            start = end

    def _extend(self, start: int, stop: int, keep_extensions: bool) -> Batch:
        fibres, counter = self.fibres, self._vectors
        first, last = fibres.starts[start], fibres.starts[stop]
        fibre_of = np.repeat(np.arange(start, stop), np.diff(fibres.starts[start : stop + 1]))
        counter.clear()
        examples, extensions, evaluated = [], [], 0
        for rows, paths in self.extender(fibres.members[first:last]):
            self._deadline.check()
            rows[:, -1] = fibre_of[paths[:, 0]]
            paths[:, 0] += first
            weights = fibres.weights[paths[:, 0]] << self.extender.doublings(paths)
            numbers, fresh = counter.add(rows, weights)
            examples.append(paths.take(fresh, axis=0))
            evaluated += len(rows)
            if keep_extensions:
                require_room(evaluated, self.extender.size)
                extensions.append((numbers, paths.copy(), weights))
        parents = int(last - first)
        return Batch(counter.rows, counter.weights, np.concatenate(examples), extensions, parents, evaluated)

    def _find_closer_twins(self, batch: Batch) -> None:
        while self.twin_order < self._orders.max():
            pair = self._vectors.first_repeat(self._orders <= self.twin_order)
            if not pair:
                return
            self.twin_order = int(self._orders[np.not_equal(*batch.vectors[pair])].min())
            self.twins = self.extender.matrices(self.fibres.members, batch.examples[pair]).tolist()


def grow(extension: FibreExtension, deadline: Deadline, advance: Callable[[int], None]) -> Fibres:
    """The fibres with one more item: one of each class, with all its members."""
    fibres, extender = extension.fibres, extension.extender
    size, used = extender.size, extender.plan.symmetries
    classes, merged = RowCounter(len(extender.masks)), RowCounter(size * size + 1)
    members, weights = [np.empty((0, size, size), np.int16)], [np.empty(0, np.int64)]
    counts, evaluated, stored = [np.zeros(1, np.int64)], 0, 0
    for batch in extension.batches(0, len(fibres), keep_extensions=True):
        known = classes.count
        new_class = np.full(len(batch.vectors), -1)
        for start in range(0, len(batch.vectors), extender.chunk):
            deadline.check()
            vectors = batch.vectors[start : start + extender.chunk]
            normal = _normal_vectors(np.ascontiguousarray(vectors[:, :-1]), extender.masks, size, used)
            numbers, fresh = classes.add(normal, fibres.orbits[vectors[:, -1]])
            new_class[start + fresh] = numbers[fresh] - known

        merged.clear()
        for numbers, paths, chunk_weights in batch.extensions:
            deadline.check()
            kept = new_class[numbers] >= 0
            flat = _normal_matrices(extender.matrices(fibres.members, paths[kept]), used)
            merged.add(np.column_stack([flat, new_class[numbers[kept]]]), chunk_weights[kept])
        order = np.argsort(merged.rows[:, -1], kind="stable")
        members.append(merged.rows[order, :-1].astype(np.int16).reshape(-1, size, size))
        weights.append(merged.weights[order])
        counts.append(np.bincount(merged.rows[:, -1]))
        evaluated, stored = evaluated + batch.evaluated, stored + merged.count
        require_room(stored, size)
        advance(batch.parents)
    starts, branching = np.concatenate(counts).cumsum(), 1 + evaluated // max(len(fibres.members), 1)
    return Fibres(np.concatenate(members), np.concatenate(weights), starts, classes.weights.copy(), branching)


def _normal_vectors(vectors: Words, masks: Words, n: int, symmetries: tuple[str, ...]) -> Words:
    """Relabel the items of each minor vector, and negate rows, so that equivalent vectors coincide."""
    normal = np.empty_like(vectors)
    room = (np.zeros(n, np.int64), *(np.zeros(1 << n, np.int64) for _ in range(6)))
    relabelling, negation = "relabelling" in symmetries, "row-negation" in symmetries
    _normalise_vectors(vectors, masks, relabelling, negation, room, normal)
    return normal


@in_place
def _normalise_vectors(
    vectors: Words, masks: Words, relabelling: bool, negation: bool, room: tuple[Words, ...], normal: Words
) -> None:
    colours, minors, seeds, image, signs, span, scratch = room
    n = len(colours)
    for row in range(len(vectors)):
        for column in range(len(masks)):
            minor = minors[masks[column]] = vectors[row, column]
            seeds[masks[column]] = scramble(abs(minor) if negation else minor)
        if relabelling:
            _colour_items(seeds, colours, scratch)
        for item in range(n):
            place = 0
            for other in range(n):
                place += colours[other] < colours[item] or (colours[other] == colours[item] and other < item)
            span[place] = 1 << item
        for place in range(n):
            for mask in range(1 << place):
                image[mask | 1 << place] = image[mask] | span[place]

        # Negating rows multiplies the minors by a character of the masks. Choose it, one independent mask
        # at a time, to make that minor positive; `signs` holds it on the span so far, and 0 elsewhere.
        for mask in range(1 << n):
            signs[mask] = 0 if negation else 1
        signs[0], span[0], spanned = 1, 0, 1
        for column in range(len(masks)):
            mask = masks[column]
            minor = minors[image[mask]]
            if minor and not signs[mask]:
                for place in range(spanned):
                    span[spanned + place] = span[place] ^ mask
                    signs[span[place] ^ mask] = signs[span[place]] if minor > 0 else -signs[span[place]]
                spanned *= 2
            normal[row, column] = minor * signs[mask]


@inner
def _colour_items(seeds: Words, colours: Words, sums: Words) -> None:
    """Colour each item by the minors that contain it and the colours in them; split ties arbitrarily."""
    n = len(colours)
    for item in range(n):
        colours[item] = 1
    ties_before = n * n
    for _ in range(2 * n):
        sums[0] = 0
        for item in range(n):
            for mask in range(1 << item):
                sums[mask | 1 << item] = sums[mask] + colours[item]
        for mask in range(len(sums)):
            sums[mask] = scramble(sums[mask] + seeds[mask])
        for item in range(n - 1, -1, -1):
            total = 3 * colours[item]
            for mask in range(1 << item):
                total += sums[mask | 1 << item]
                sums[mask] += sums[mask | 1 << item]
            colours[item] = scramble(total)
        ties, tied = 0, -1
        for item in range(n):
            for other in range(item):
                if colours[item] == colours[other]:
                    ties += 1
                    if tied < 0 or colours[item] < colours[tied]:
                        tied = item
        if not ties:
            break
        if ties == ties_before:
            colours[tied] = scramble(colours[tied] + 1)
        ties_before = ties


def _normal_matrices(matrices: Symbols, symmetries: tuple[str, ...]) -> Words:
    """Switch and transpose each matrix so that equivalent ones coincide. The rows come back flat."""
    count, n = len(matrices), matrices.shape[1]
    normal = np.empty((count, n * n), np.int64)
    room = np.empty(n * n, np.int64), np.ones(n, np.int64), np.empty(n, np.int64)
    _normalise_matrices(matrices, "switching" in symmetries, "transposition" in symmetries, room, normal)
    return normal


@in_place
def _normalise_matrices(
    matrices: Symbols, switching: bool, transposition: bool, room: tuple[Words, ...], normal: Words
) -> None:
    candidate, signs, queue = room
    n = len(signs)
    for row in range(len(matrices)):
        for turn in range(2 if transposition else 1):
            for i in range(n):
                for j in range(n):
                    candidate[i * n + j] = matrices[row, j, i] if turn else matrices[row, i, j]
            if switching:
                _switch(candidate, signs, queue)
            place = 0
            while turn and place < n * n - 1 and candidate[place] == normal[row, place]:
                place += 1
            if not turn or candidate[place] > normal[row, place]:
                for place in range(n * n):
                    normal[row, place] = candidate[place]


@inner
def _switch(flat: Words, signs: Words, queue: Words) -> None:
    """Conjugate by signs so that the edges of a breadth-first forest lead with a positive entry."""
    n = len(signs)
    for item in range(n):
        signs[item] = 0
    head = tail = 0
    for root in range(n):
        if not signs[root]:
            signs[root], queue[tail] = 1, root
            tail += 1
        while head < tail:
            i = queue[head]
            head += 1
            for j in range(n):
                entry = flat[i * n + j] if flat[i * n + j] else flat[j * n + i]
                if entry and not signs[j]:
                    signs[j], queue[tail] = signs[i] if entry > 0 else -signs[i], j
                    tail += 1
    for i in range(n):
        for j in range(n):
            flat[i * n + j] *= signs[i] * signs[j]
