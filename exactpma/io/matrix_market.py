"""Matrix Market files, read as text, because SciPy's reader rounds to doubles and takes 1/3 for 1."""

from collections.abc import Iterator

from exactpma.io.grid import Grid
from exactpma.io.spelling import Typed
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_ITEMS

BANNER = "%%matrixmarket"
_ZERO = Typed("0")
# How far below the diagonal the stored part of a column starts.
_OFFSETS = {"general": None, "symmetric": 0, "hermitian": 0, "skew-symmetric": 1}


def parse_matrix_market(text: str) -> Grid:
    numbered = [(number, line.split()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    banner = [word.lower() for word in numbered[0][1]]
    lines = [(number, words) for number, words in numbered if not words[0].startswith("%")]
    if len(banner) != 5 or banner[2] not in ("array", "coordinate") or banner[4] not in _OFFSETS or not lines:
        raise InputError(
            "the Matrix Market header is incomplete; start with a line like "
            "'%%MatrixMarket matrix coordinate real general', then the sizes"
        )
    _, _, layout, field, symmetry = banner
    (number, words), *entries = lines
    height, width, *declared = _whole_numbers(words, 2 if layout == "array" else 3, number)
    if max(height, 1) * max(width, 1) > MAX_ITEMS**2:
        raise LimitError(f"{height:,} × {width:,} is past the limit of {MAX_ITEMS:,}² entries; use a part")
    offset = _OFFSETS[symmetry]
    if offset is not None and height != width:
        raise InputError(f"line {number}: a {symmetry} matrix is square; correct the sizes")
    stored = height * width if offset is None else (height - offset) * (height - offset + 1) // 2
    if len(entries) != (expected := declared[0] if declared else stored):
        raise InputError(f"line {number} announces {expected} entries, but {len(entries)} follow; correct it")
    places = _column_major(height, width, offset)
    cells: dict[tuple[int, int], str] = {}
    for number, words in entries:
        parts = {"pattern": 0, "complex": 2}.get(field, 1)
        if len(words) != (count := parts + 2 * (layout == "coordinate")) or not count:
            raise InputError(f"line {number} has {len(words)} values, not {count}; correct it")
        i, j = next(places) if layout == "array" else _whole_numbers(words[:2], 2, number)
        value = words[-parts:] if parts else ["1"]
        if not (1 <= i <= height and 1 <= j <= width) or (i, j) in cells:
            raise InputError(f"line {number}: entry ({i}, {j}) is repeated or out of range; correct it")
        zero_on_diagonal = {"skew-symmetric": value, "hermitian": value[1:]}.get(symmetry, [])
        if i == j and any(part.lower().partition("e")[0].strip("-+0.") for part in zero_on_diagonal):
            must_be = "real" if symmetry == "hermitian" else "zero"
            raise InputError(
                f"line {number}: the diagonal of a {symmetry} matrix is {must_be}, and entry ({i}, {j}) is "
                "not; correct it, or the header"
            )
        if offset is not None:
            cells[j, i] = _cell(value, bool(offset), symmetry != "symmetric")
        cells[i, j] = _cell(value, False, False)
    rows: list[list[str]] = [[_ZERO] * width for _ in range(height if width else 0)]
    for (i, j), cell in cells.items():
        rows[i - 1][j - 1] = cell
    return Grid(rows, range(1, len(rows) + 1), unit="row", header=False, is_matrix=height == width)


def _whole_numbers(words: list[str], count: int, line: int) -> list[int]:
    if len(words) != count or not all(word.isascii() and word.isdigit() and len(word) < 19 for word in words):
        raise InputError(f"line {line}: {quoted(' '.join(words))} is not {count} whole numbers; correct it")
    return list(map(int, words))


def _column_major(height: int, width: int, offset: int | None) -> Iterator[tuple[int, int]]:
    for j in range(1, width + 1):
        for i in range(1 if offset is None else j + offset, height + 1):
            yield i, j


def _cell(parts: list[str], *negated: bool) -> str:
    """A real part, and perhaps an imaginary one, each with its sign changed if so asked."""
    real, *imaginary = (
        ("+" if part.startswith("-") == flip else "-") + part[part[0] in "+-" :]
        for part, flip in zip(parts, negated, strict=False)
    )
    return Typed(real.removeprefix("+") + "".join(f"{part}j" for part in imaginary))
