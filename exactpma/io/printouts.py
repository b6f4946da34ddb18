"""Covariances as statistics programs print them: rules, stars, footnotes, and one triangle only."""

import re
import warnings
from dataclasses import replace

from exactpma.io.grid import Grid, filled_length
from exactpma.io.numbering import is_count, numbers_rows
from exactpma.io.spelling import is_word
from exactpma.runtime.errors import InputWarning

# Ruled lines, and what Stata and lavaan put above the matrix.
_ORNAMENT = re.compile(
    r"^(?:[+| ]*+[-=_─━]{3}[-=+_─━┼| ]*+|\. [a-z].*|\(obs=[0-9,]++\)|\$\w++|symmetric \S++) *+$", re.M
)
_STATA_RULE = re.compile(r"^ *+-++\+-++ *+$", re.M)
_FOOTNOTE = re.compile(r'(?:^[ \t"]*+(?:\*++[. ]*+[A-Za-z]|Notes?[.:] )[^\n]*+\s*+)++\Z', re.M)
_STARRED = re.compile(r"([-−+]?[0-9.,]++) ?\*{1,3}")
_SPSS_ROWS = ("Covariance", "Pearson Correlation")


def without_ornaments(text: str) -> str:
    """The text with such lines left blank. They hold no entry, as the square that remains confirms."""
    if _STATA_RULE.search(text[:10_000]):
        text = text.replace("|", " ")
    return _ORNAMENT.sub("", text[:-2000] + _FOOTNOTE.sub("", text[-2000:]))


def as_full_matrix(grid: Grid) -> Grid:
    """The grid without SPSS's other statistics and without stars, and with a lone triangle mirrored."""
    for statistic in _SPSS_ROWS:
        if places := [i for i, row in enumerate(grid.rows) if statistic in row[1:2]]:
            warnings.warn(f"only the rows headed {statistic!r} were read", InputWarning, stacklevel=2)
            names = [row[0] for row in grid.rows if row[0] and any(row[1:2]) and is_word(row[1])]
            rows = [[name, *grid.rows[i][2:]] for name, i in zip(names, places, strict=False)]
            grid = replace(grid, rows=rows, lines=[grid.lines[i] for i in places]).trimmed()
            break
    if any("*" in "".join(row) for row in grid.rows):
        rows = [[m[1] if (m := _STARRED.fullmatch(x)) else x for x in row] for row in grid.rows]
        if rows != grid.rows:
            warnings.warn("the stars after numbers were passed over", InputWarning, stacklevel=2)
            grid = replace(grid, rows=rows)
    return _mirrored(grid, 0) or _mirrored(grid, 1) or grid


def _mirrored(grid: Grid, start: int) -> Grid | None:
    """The full square, if the last rows hold exactly one triangle, to the right of `start` row names."""
    n = filled_length(grid.rows[-1]) - start
    if not 1 < n <= len(grid.rows) or grid.bare or grid.header is not None:
        return None
    above, block = grid.rows[:-n], grid.rows[-n:]
    side = [row[0] for row in block]
    if not (all(map(is_word, side)) or numbers_rows(side) if start else not is_word(side[-1])):
        return None
    lower = all(filled_length(row) == start + i + 1 and all(row[: start + i]) for i, row in enumerate(block))
    upper = (
        filled_length(row) == start + n and row[start : start + n].count("") == i and not any(row[start:][:i])
        for i, row in enumerate(block)
    )
    if not (lower or all(upper)) or (n == 2 and not above and not start and len(block[0]) > 1):
        return None  # one empty cell in four is more likely a slip
    top = [cell for cell in above[-1] if cell] if above else []
    if top and all(map(is_word, top)) and len(top) == (1 if start else n + 1):
        return None  # a triangle without its diagonal
    pick = (max, min) if lower else (min, max)
    rows = [
        [*side[i:][:start], *(block[pick[0](i, j)][start + pick[1](i, j)] for j in range(n))]
        for i in range(n)
    ]
    if start and len(top) == n and all(map(_abbreviates, top, side)):
        above = [*above[:-1], ["", *side]]
    warnings.warn(
        "one triangle was given, and was mirrored to make the matrix symmetric", InputWarning, stacklevel=2
    )
    grid = replace(grid, rows=above + rows)
    sizes = [i for i, row in enumerate(above[:2]) if filled_length(row) == 1 and is_count(row[0])]
    return grid.skipping(sizes[0] + 1, "a title or the sample size") if sizes else grid


def _abbreviates(short: str, name: str) -> bool:
    letters = iter(name)
    return all(letter in letters for letter in short)
