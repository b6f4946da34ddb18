"""Tables in plain text."""

from collections.abc import Iterable, Sequence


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
