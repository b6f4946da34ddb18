"""One matrix from each orbit, with the orbit's size, by Read's orderly generation.

A matrix is *least* when no symmetry makes its word smaller. A symmetry of a leading block extends to the
whole matrix, so every leading block of a least matrix is least, and least matrices are found by bordering
least blocks: a *border* is the row and column of one more item. The same test counts the symmetries that fix
a matrix, which gives the size of its orbit.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, combinations, product
from typing import TYPE_CHECKING, Any, cast

from exactpma.linalg.kernel import Kernel
from exactpma.runtime.budget import poll
from exactpma.runtime.libraries import np
from exactpma.runtime.limits import require_memory
from exactpma.spaces.entries import Cell, OptionTable, Slot, digits
from exactpma.spaces.symmetry import Group, Pair, symmetries_of, word_length

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]


# These three fix the numbers of the units, which checkpoints store.
_MOST_PAIR_VALUES = 4_096  # beyond this a space is too large to finish, reduced or not
_LISTED_CANDIDATES = 5_000  # leading blocks are listed by every worker while they cost no more than this
_BORDERS_A_UNIT = 128

PLAIN_CANDIDATES = 8_000  # Python tests this many before the compiled code has loaded
_CHUNK = 1 << 15
_QUICK_CANDIDATES = 1_000_000  # are never interrupted, so that a run that is out of time can still be planned
_MOST_IN_A_WORD = 1 << 62

Choices = tuple[tuple[int, ...], ...]  # the codes that each place of a border may hold


def _options(slots: Sequence[Slot]) -> tuple[dict[int, list[Fraction]], dict[Cell, list[Pair]]]:
    """What K[i,i] may be, and what (K[i,j], K[j,i]) may be for i < j."""
    options = {(slot.i, slot.j): list(map(slot.option, range(slot.size or 0))) for slot in slots}
    diagonals, pairs = {}, {}
    for (i, j), above in options.items():
        if i == j:
            diagonals[i] = [a for a, _ in above]
        elif (j, i) not in options:
            pairs[i, j] = cast(list[Pair], above)
        elif i < j:
            pairs[i, j] = [(a, b) for a, _ in above for b, _ in options[j, i]]
    return diagonals, pairs


def grid_symmetries(slots: Sequence[Slot]) -> tuple[str, ...]:
    """The symmetries that map a grid to itself. There are none if it has too many values to list."""
    for slot in slots:
        slots_in_pair = 1 if slot.mirrors or slot.i == slot.j else 2
        if slot.size is None or slot.size**slots_in_pair > _MOST_PAIR_VALUES:
            return ()
    diagonals, pairs = _options(slots)
    return symmetries_of(set(map(frozenset, diagonals.values())), set(map(frozenset, pairs.values())))


class Orbits:
    """The orbits of a grid: as arrays for a leading block, or as Kernels in `units` that can be run apart."""

    is_streamed = False  # whether there may be too many to list, so that they must be run unit by unit

    def __init__(self, n: int, slots: Sequence[Slot], symmetries: tuple[str, ...]) -> None:
        on, off = _options(slots)
        diagonals, pairs = [entry for i in range(n) for entry in on[i]], list(chain(*off.values()))
        self._n, self.symmetries = n, symmetries
        self._group = group = Group.on(symmetries, diagonals, pairs)
        self._values = tuple(dict.fromkeys(diagonals + [entry for pair in pairs for entry in pair]))
        self.order = group.order(n)
        self._choices: tuple[Choices, ...] = tuple(
            (
                tuple(group.diagonal_codes[entry] for entry in on[j]),
                *(tuple(group.pair_codes[pair] for pair in off[i, j]) for i in range(j)),
            )
            for j in range(n)
        )
        self._counts = list(map(_border_count, self._choices))
        likely_blocks = 4 * _fewest_orbits(group, self._choices[:-1])
        self._compiled = _worth_compiling(group, self._choices, likely_blocks)
        self._option_tables: dict[int, OptionTable] = {}
        self._last_tested: dict[int, tuple[list[int], bool]] = {}

    def leading(self, k: int) -> OptionTable:
        """The least k×k leading block of each orbit, in the order of their words. Cells go row by row."""
        if k not in self._option_tables:
            _require_room(_fewest_orbits(self._group, self._choices[:k]), k)
            self._option_tables[k] = self._option_table(k, *_least_words(self._group, self._choices[:k]))
        return self._option_tables[k]

    def _option_table(self, k: int, words: "Array", weights: "Array") -> OptionTable:
        group, place = self._group, {value: code for code, value in enumerate(self._values)}
        on = np.array([place[entry] for entry in group.diagonals], np.int32)
        off = np.array([[place.get(entry, -1) for entry in pair] for pair in group.pairs], np.int32)
        codes = np.empty((len(words), k, k), np.int32)
        for j in range(k):
            codes[:, j, j] = on[words[:, word_length(j)]]
            if j:
                pairs = words[:, word_length(j) + 1 : word_length(j + 1)]
                codes[:, :j, j], codes[:, j, :j] = off[pairs, 0], off[pairs, 1]
        cells = tuple(product(range(k), range(k)))
        return OptionTable(cells, self._values, codes.reshape(len(words), k * k), weights)

    @property
    def count(self) -> int:
        """The number of orbits."""
        return len(self.leading(self._n).codes)

    def representative(self, index: int) -> Kernel:
        """The matrix that stands for the orbit with this number."""
        return self.leading(self._n).kernel(index)

    def table(self) -> OptionTable:
        """All the representatives, by number. Each stands for itself alone."""
        return replace(self.leading(self._n), weights=None)

    def batches(self, unit: int) -> Generator[OptionTable]:
        """The representatives of one unit, in tables of bounded size. Only streamed orbits have them."""
        raise NotImplementedError

    def streamed(self, unit: int) -> Iterator[Kernel]:
        """The same, one by one."""
        return (table.kernel(k) for table in self.batches(unit) for k in range(len(table.codes)))

    def is_representative(self, kernel: Kernel) -> bool:
        """For a member of the grid."""
        return bool(self._stabiliser(self._n, self._group.word(kernel)))

    @cached_property
    def _first_blocks(self) -> tuple[int, "Array"]:
        """The largest size of leading block that is quick to list, and the least such blocks."""
        size, blocks = 0, _least_words(self._group, ())[0]
        while size < self._n - 1 and len(blocks) * self._counts[size] <= _LISTED_CANDIDATES:
            size += 1
            blocks = _least_words(self._group, self._choices[:size])[0]
        return size, blocks

    @cached_property
    def _radices(self) -> list[int]:
        """A unit is a listed block, one border for each further item, and a run of last borders."""
        size, blocks = self._first_blocks
        return [len(blocks), *self._counts[size:-1], -(-self._counts[-1] // _BORDERS_A_UNIT)]

    @property
    def units(self) -> int:
        return math.prod(self._radices)

    def share(self, shard: tuple[int, int]) -> list[tuple[int, int]] | None:
        """The ranges of units that belong to a shard, where the usual equal ranges would be unfair."""
        return None

    def representatives(self, unit: int) -> Iterator[tuple[Kernel, int]]:
        """The least matrices of one unit, each with the size of its orbit."""
        first_block, *middle_borders, run = digits(unit, self._radices)
        size, blocks = self._first_blocks
        block = blocks[first_block].tolist()
        for item, border in enumerate(middle_borders, size):
            block = block + _border(self._choices[item], border)
            tested, is_least = self._last_tested.get(item, ([], False))
            if tested != block:  # neighbouring units share their blocks
                is_least = bool(self._stabiliser(item + 1, block))
                self._last_tested[item] = block, is_least
            if not is_least:
                return
        first = run * _BORDERS_A_UNIT
        borders = _borders(self._choices[-1], first, min(first + _BORDERS_A_UNIT, self._counts[-1]))
        (counts,) = _stabilisers(self._group, [block], borders, self._compiled)
        for k in counts.nonzero()[0]:
            yield self._group.kernel(self._n, block + borders[k].tolist()), self.order // int(counts[k])

    def orbit_size(self, kernel: Kernel) -> int:
        """For any member of the grid, least or not."""
        return self.order // self._stabiliser(self._n, self._group.word(kernel), must_be_least=False)

    def _stabiliser(self, n: int, word: list[int], must_be_least: bool = True) -> int:
        return int(_stabilisers(self._group, [word[:-n]], [word[-n:]], self._compiled, must_be_least)[0, 0])


def _border_count(choices: Choices) -> int:
    return math.prod(map(len, choices))


def _fewest_orbits(group: Group, choices: Sequence[Choices]) -> int:
    """A lower bound, since no orbit is larger than the group."""
    return max(1, math.prod(map(_border_count, choices)) // group.order(len(choices)))


def _worth_compiling(group: Group, choices: Sequence[Choices], blocks: int) -> bool:
    n = len(choices)
    return blocks * _border_count(choices[-1]) * n > 4 * PLAIN_CANDIDATES and group.order(n) < _MOST_IN_A_WORD


def _require_room(orbits: int, k: int) -> None:
    size = orbits * (4 * k * k + 4 * word_length(k) + 16)
    require_memory(size, f"listing the orbits of {k}×{k} blocks", "use fewer entries, or .sample the space")


def _border(choices: Choices, index: int) -> list[int]:
    """The border with this number, as codes."""
    return [allowed[k] for allowed, k in zip(choices, digits(index, list(map(len, choices))), strict=True)]


def _borders(choices: Choices, start: int, stop: int) -> "Array":
    if stop > _MOST_IN_A_WORD:
        return np.array([_border(choices, index) for index in range(start, stop)], np.uint16)
    columns = map(np.take, choices, digits(np.arange(start, stop), list(map(len, choices))))
    return np.column_stack(list(columns)).astype(np.uint16)


def _stabilisers(
    group: Group, blocks: Any, borders: Any, compiled: bool, must_be_least: bool = True
) -> "Array":
    """For each block and border, the number of symmetries that fix their word, or 0 if it is not least."""
    blocks, borders = np.asarray(blocks, np.uint16), np.asarray(borders, np.uint16)
    if compiled:
        from exactpma.spaces.symmetry.compiled import stabilisers

        return stabilisers(group, blocks, borders, must_be_least)
    n, ends = borders.shape[1], borders.tolist()
    counts = [[stabiliser(group, n, block + end, must_be_least) for end in ends] for block in blocks.tolist()]
    return np.array(counts, np.int64 if group.order(n) < _MOST_IN_A_WORD else object)


@lru_cache(maxsize=32)
def _least_words(group: Group, choices: tuple[Choices, ...]) -> tuple["Array", "Array"]:
    """The least words with these choices for each item, and the sizes of their orbits."""
    if not choices:
        return np.zeros((1, 0), np.uint16), np.ones(1, np.int64)
    blocks, n, count = _least_words(group, choices[:-1])[0], len(choices), _border_count(choices[-1])
    compiled = _worth_compiling(group, choices, len(blocks))
    chunk = _CHUNK if compiled else _BORDERS_A_UNIT
    stride, words, weights, found = max(1, chunk // count), [], [], 0
    borders = _borders(choices[-1], 0, min(chunk, count))
    for first in range(0, len(blocks), stride):
        for start in range(0, count, chunk):
            if len(blocks) * count > _QUICK_CANDIDATES:
                poll()
            if count > chunk:
                borders = _borders(choices[-1], start, min(start + chunk, count))
            counts = _stabilisers(group, blocks[first : first + stride], borders, compiled)
            rows, columns = counts.nonzero()
            words.append(np.hstack([blocks[first + rows], borders[columns]]))
            weights.append(group.order(n) // counts[rows, columns])
            found += len(rows)
        _require_room(found, n)
    return np.concatenate(words), np.concatenate(weights)


_Codes = Sequence[Sequence[int]]
_Chosen = tuple[Sequence[int], _Codes]  # an item's pairs, and how its gauge with another acts on them


class _NotLeast(Exception):
    pass


def stabiliser(group: Group, n: int, flat: Sequence[int], must_be_least: bool = True) -> int:
    """The number of symmetries that fix the word of an n×n matrix, or 0 when one makes it smaller.

    This is the plain reference for `compiled.stabilisers`.

    Symmetries are built item by item. Those that first leave the identity at a given place, in a given
    way, hold either no automorphism or a whole coset of them. So one automorphism settles that branch:
    its other words have been seen already, and the counts of such branches multiply.
    """
    word = [flat[word_length(j) : word_length(j + 1)] for j in range(n)]
    gauged, gauges, swapped = group.gauged_pairs, range(len(group.gauges)), group.swapped
    straight = [[0] * n for _ in range(n)]  # the code of each pair (K[i,j], K[j,i])
    for i, j in combinations(range(n), 2):
        straight[i][j], straight[j][i] = word[j][i + 1], swapped[word[j][i + 1]]

    def extends(chosen: Sequence[_Chosen], rest: list[int], item: int, gauge: int, pairs: _Codes) -> bool:
        target = word[len(chosen)]
        gap = group.gauged_diagonals[gauge][word[item][0]] - target[0]
        place = 0
        while not gap and place < len(chosen):
            row, tables = chosen[place]
            place += 1
            gap = tables[gauge][row[item]] - target[place]
        if gap:
            if gap < 0 and must_be_least:
                raise _NotLeast
            return False
        rest = [other for other in rest if other != item]
        chosen = [*chosen, (pairs[item], gauged[gauge])]
        for other in rest if group.relabels else rest[:1]:
            for next_gauge in gauges:
                if extends(chosen, rest, other, next_gauge, pairs):
                    return True
        return not rest

    def branches(fixed: int, pairs: _Codes) -> Iterator[bool]:
        chosen, rest = [(pairs[i], gauged[0]) for i in range(fixed)], list(range(fixed, n))
        for item in rest if group.relabels else rest[:1]:
            for gauge in gauges:
                is_identity = pairs is straight and item == fixed and not gauge
                yield is_identity or extends(chosen, rest, item, gauge, pairs)

    try:
        count = math.prod(sum(branches(fixed, straight)) for fixed in reversed(range(n)))
        return count * (1 + (group.transposes and any(branches(0, list(zip(*straight, strict=True))))))
    except _NotLeast:
        return 0
