"""Counts, long lists and tables in plain text."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from flint import fmpz

from exactpma.runtime.errors import quoted

_Item = TypeVar("_Item")


def aligned(rows: Iterable[Sequence[str]], sides: str = ">") -> list[str]:
    """A line for each row, with the columns lined up and two spaces apart.

    `sides` has `<` (flush left) or `>` (flush right) for each column. Its last mark serves for the rest.

    >>> aligned([("tea", "1", "1/2"), ("barley", "20", "3")], "<>")
    ['tea      1  1/2', 'barley  20    3']
    """
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [
        f"{side}{width}" for side, width in zip(sides.ljust(len(widths), sides[-1]), widths, strict=False)
    ]
    return ["  ".join(map(format, row, formats)).rstrip() for row in rows]


def count_text(count: int, noun: str = "") -> str:
    """A count with commas, or in powers of ten past 24 digits, and then the noun."""
    digits = str(fmpz(count))
    text = f"{count:,}" if len(digits) <= 24 else f"about {digits[0]}.{digits[1:3]}e{len(digits) - 1}"
    return f"{text} {noun}{'s' * (count != 1)}" if noun else text


def abridged(
    items: Collection[_Item], text: Callable[[_Item], str], most: int | None, where: str = ""
) -> Iterator[str]:
    """An indented line for each of the first items, and a count of the rest, with `where` to find them."""
    yield from (f"  {text(item)}" for item in islice(items, most))
    if most is not None and len(items) > most:
        yield f"  and {len(items) - most:,} more{where}"


def first_few(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + (", …" if len(names) > 12 else "")
