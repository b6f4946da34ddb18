"""Tell a file's format from what it holds, and parse it into a `CellGrid` or a JSON document.

Julia's print-outs and Matrix Market files are parsed here too. SciPy's reader of the latter will not do,
because it rounds to doubles and takes 1/3 for 1.
"""

import json
import re
from dataclasses import replace
from typing import Any, TypeAlias

from exactpma.io.containers.binary import read_binary
from exactpma.io.containers.delimited import split_text
from exactpma.io.containers.documents import grid_of, parse_json
from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.pasted import is_latex, is_pasted, parse_latex, parse_pasted
from exactpma.io.containers.source import ReadOptions, Source
from exactpma.io.containers.spelling import Typed
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.limits import MAX_ITEMS

Content: TypeAlias = CellGrid | list[Any] | dict[str, Any]

_JSON_OBJECT = re.compile(
    r"""(?:(?://|#)[^\n]*+\s*+)*+(?:\[\s*+)?\{\s*+(?://|"(?:[^"\\]|\\.)*+"\s*+:|'[^']*+'\s*+:|\}\s*+\Z)"""
)
# The command that was typed, and the mark before its answer, in Julia, Sage, Mathematica and PARI/GP.
_SESSION = re.compile(
    r"\s*+(?:(?:julia>|sage:|In\[[0-9]++\]:=) .*+\n\s*+(?=\S))*+"
    r"(?:(?:(?:\?|gp >) .*+\s*+)?%[0-9]++ =|Out\[[0-9]++\](?://\w++)?=|(?:julia>|sage:|In\[[0-9]++\]:=) )?"
)
_JULIA = re.compile(r"\s*+([0-9]{1,9})(?:×([0-9]{1,9})|-element) \S.*:[ \t]*+$", re.MULTILINE)

_MATRIX_MARKET = "%%matrixmarket"
# How far below the diagonal the stored part of a column starts.
_OFFSETS = {"general": None, "symmetric": 0, "hermitian": 0, "skew-symmetric": 1}


def read_content(source: Source) -> Content:
    return read_binary(source) or parse_text(source.text(), source.options)


def parse_text(text: str, options: ReadOptions) -> Content:
    if "# type: complex" in text[:1000]:  # Octave writes (re,im)
        text = re.sub(r"\(([^\s,()]++),([^\s,()]++)\)", r"\1+\2i", text).replace("+-", "-")
    found = None if options.get("delimiter") else parse_structured(text)
    return split_text(text, options) if found is None else found


def parse_structured(text: str, *, lines_are_rows: bool = True) -> Content | None:
    """The content of any text but delimited rows, for which the answer is None."""
    if (session := _SESSION.match(text)) and session[0].strip():
        text = "\n" * session[0].count("\n") + text[session.end() :]
    if banner := _JULIA.match(text):
        return _julia_print_out(text, banner)
    start = text[:10_000].lstrip()
    if start.lower().startswith(_MATRIX_MARKET):
        return parse_matrix_market(text)
    is_object = _JSON_OBJECT.match(start)
    if is_object or start.startswith("["):
        try:
            document: Content = parse_json(text)
            if is_object or not lines_are_rows or "[" in start[1:] or "\n" not in start.strip():
                return document
        except json.JSONDecodeError as error:
            if is_object:
                return _json_lines(text, error)
    if is_latex(text):
        return parse_latex(text)
    return parse_pasted(text, lines_are_rows=lines_are_rows) if is_pasted(text) else None


def _julia_print_out(text: str, banner: re.Match[str]) -> CellGrid:
    """The rows under a line such as `2×2 Matrix{Float64}:`, whose shape is believed."""
    lists = parse_pasted(
        "\n" * banner[0].count("\n") + f"[{text[banner.end() :].replace('⋅', '0')}]", lines_are_rows=True
    )
    grid = replace(grid_of(lists), header=False)
    if [len(row) for row in grid.rows] != [int(banner[2] or 1)] * min(int(banner[1]), len(grid.rows) + 1):
        raise InputError(f"the entries do not have the shape of {quoted(banner[0].strip())}; paste them all")
    return grid


def _json_lines(text: str, error: json.JSONDecodeError) -> list[Any]:
    try:
        return [parse_json(line) for line in text.split("\n") if line.strip()]
    except json.JSONDecodeError:
        raise InputError(
            f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg}); correct it. JSON "
            "has double quotes, no comments, no comma before a closing bracket, and fractions in quotes"
        ) from None


def as_grid(content: Content) -> CellGrid:
    return content if isinstance(content, CellGrid) else grid_of(content)


_ZERO = Typed("0")


def parse_matrix_market(text: str) -> CellGrid:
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
    by_columns = ((i, j) for j in range(1, width + 1) for i in range(1, height + 1))
    positions = ((i, j) for i, j in by_columns if offset is None or i >= j + offset)
    cells: dict[tuple[int, int], str] = {}
    for number, words in entries:
        parts = {"pattern": 0, "complex": 2}.get(field, 1)
        if len(words) != (count := parts + 2 * (layout == "coordinate")) or not count:
            raise InputError(f"line {number} has {len(words)} values, not {count}; correct it")
        i, j = next(positions) if layout == "array" else _whole_numbers(words[:2], 2, number)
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
            cells[j, i] = _signed_cell(value, bool(offset), symmetry != "symmetric")
        cells[i, j] = _signed_cell(value, False, False)
    rows: list[list[str]] = [[_ZERO] * width for _ in range(height if width else 0)]
    for (i, j), cell in cells.items():
        rows[i - 1][j - 1] = cell
    return CellGrid(rows, range(1, len(rows) + 1), unit="row", header=False, is_matrix=height == width)


def _whole_numbers(words: list[str], count: int, line: int) -> list[int]:
    if len(words) != count or not all(word.isascii() and word.isdigit() and len(word) < 19 for word in words):
        raise InputError(f"line {line}: {quoted(' '.join(words))} is not {count} whole numbers; correct it")
    return list(map(int, words))


def _signed_cell(parts: list[str], *negated: bool) -> str:
    """A real part, and perhaps an imaginary one, each with its sign changed if so asked."""
    real, *imaginary = (
        ("+" if part.startswith("-") == flip else "-") + part[part[0] in "+-" :]
        for part, flip in zip(parts, negated, strict=False)
    )
    return Typed(real.removeprefix("+") + "".join(f"{part}j" for part in imaginary))
