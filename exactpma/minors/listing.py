"""Tables of minors as text, a block at a time: a million lines are too many for a call each."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from operator import floordiv

from exactpma.linalg.subsets import Subset, mask_of, subset_of
from exactpma.linalg.unpacking import item_names
from exactpma.minors.table import Minors, subsets_to_order
from exactpma.numbers.conversion import format_number
from exactpma.numbers.rationals import format_rational
from exactpma.runtime.budget import Deadline
from exactpma.runtime.progress import track

BLOCK_ITEMS = 12


def keys_in_mask_order(names: Sequence[str]) -> Iterator[list[str]]:
    """`a`, `b`, `a,b`, `c`, …, in blocks."""
    heads = [""]
    for name in names[:BLOCK_ITEMS]:
        heads += [f"{head}{name}," for head in heads]
    yield [head[:-1] for head in heads[1:]]
    for block in range(1, 1 << max(0, len(names) - BLOCK_ITEMS)):
        tail = ",".join([names[BLOCK_ITEMS + i] for i in subset_of(block)])
        yield [head + tail for head in heads]


def keys_and_values(
    minors: Minors, names: Sequence[str], deadline: Deadline | None = None
) -> Iterator[tuple[list[str], list[str]]]:
    """Blocks of keys, each a subset's `names` between commas, and of the values that belong to them."""
    values, subsets = minors._texts(), iter(minors)
    blocks = iter(lambda: [",".join([names[i] for i in subset]) for subset in islice(subsets, 64)], [])
    with track("subsets", len(minors), "subsets") as advance:
        for keys in keys_in_mask_order(names) if minors._by_mask else blocks:
            (deadline or Deadline()).check()
            yield keys, list(islice(values, len(keys)))
            advance(len(keys))


def values_in_mask_order(minors: Minors) -> Iterator[list[str]]:
    """The values of a full table, in blocks."""
    ordered = (format_number(minors[subset]) for subset in subsets_to_order(minors.n, minors.n))
    texts = minors._texts() if minors._by_mask else ordered
    return iter(lambda: list(islice(texts, 1 << BLOCK_ITEMS)), [])


def minors_text(
    minors: Minors,
    names: Sequence[str],
    marks: tuple[str, str, str],
    parting: str = "\n",
    deadline: Deadline | None = None,
) -> Iterator[str]:
    """Blocks of entries, between which `parting` belongs too. `marks` stand around a key and its value."""
    before, between, after = marks
    for keys, values in keys_and_values(minors, names, deadline):
        pieces = [after + parting + before, "", between, ""] * len(keys)
        pieces[0], pieces[1::4], pieces[3::4] = before, keys, values
        yield "".join(pieces) + after


def quotient_texts(tops: list[int], bottoms: list[int]) -> list[str]:
    """What `format_number` makes of each quotient."""
    if max(max(tops), -min(tops), bottoms[-1]).bit_length() > 1900:  # Python's own str may refuse these
        return list(map(format_rational, map(Fraction, tops, bottoms)))
    if bottoms[-1] == 1:  # the last is a multiple of the others
        return [f"{top}" for top in tops]
    commons = list(map(math.gcd, tops, bottoms))
    lowest = list(map(floordiv, bottoms, commons))
    ends = {bottom: f"/{bottom}" for bottom in set(lowest)} | {1: ""}  # few denominators occur
    return [f"{top // gcd}{ends[low]}" for top, gcd, low in zip(tops, commons, lowest, strict=True)]


class MaskOrderMinors(Minors):
    """A full table, kept as the text of its whole numbers and fractions, which the reader has checked."""

    def __init__(self, texts: list[str], names: Iterable[object] | None) -> None:
        self.n, self._cells = len(texts).bit_length(), texts
        self.names = item_names(names, self.n)

    def is_spelled_like(self, other: Minors, deadline: Deadline) -> bool:
        """True proves that all minors are equal. False proves nothing, since 2/4 is 1/2."""
        cells = iter(self._cells)
        for block in values_in_mask_order(other):
            deadline.check()
            if block != list(islice(cells, len(block))):
                return False
        return len(other) == len(self)

    def _value(self, subset: Subset) -> Fraction:
        return _fraction(self._cells[mask_of(subset) - 1])

    def _in_order(self) -> Iterator[Fraction]:
        return map(_fraction, self._cells)


def _fraction(text: str) -> Fraction:
    top, _, bottom = text.partition("/")
    return Fraction(int(top), int(bottom)) if bottom else Fraction(int(top))
