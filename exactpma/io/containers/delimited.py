"""CSV, TSV and columns of plain text, with the separator found from the lines themselves."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.source import ReadOptions, either
from exactpma.io.containers.spelling import MISSING, is_word, looks_numeric
from exactpma.runtime.errors import InputError, option, quoted
from exactpma.runtime.limits import MAX_DIGITS

# Neither a spreadsheet's error value nor the heading `#` of a column of row numbers is a comment.
COMMENT = re.compile(r"[ \t]*+(?:#(?![,;]|N/A|[A-Z/0]+[!?])|%(?:[ %]|$)|```)")
_NO_COMMENT = re.compile("(?!)")
QUOTED = re.compile(r'"[^"]*+"')
_DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_EXCEL_HINT = re.compile(r'\s*"?sep=(.)"?\n')
_MATLAB_DISPLAY = re.compile(
    r"^ *+(?:[0-9][-+0-9.e/]*+ *+\* *+$|Common scale factor.*|Columns [0-9]++ (?:through|and) [0-9]++"
    r"|# type: (?:sparse|diagonal|permutation).*)",
    re.MULTILINE,
)
_MARKDOWN_RULE = re.compile(r"[ |:]*+---[-| :]*+")
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)')
# Only after numbers: `Room 1 # 2` is a label.
_TRAILING_COMMENT = re.compile(r'^([-+0-9.,;/eE \t]++)(?<= )# [^"\n]*+$', re.MULTILINE)
HASHTAG = re.compile(r"\s*+#\w")
_SPACED_SLASH = re.compile(r'("[^"]*+")|(?<=[0-9]) / (?=[0-9])')
_SPACED_COMPLEX = re.compile(r"(?<=[0-9]) ([-+]) ++(?=[0-9.]++(?:e[-+][0-9]++)?(?:im|[ij])\b)")
_SAMPLE_CHARACTERS = 1 << 20


def chosen_delimiter(options: ReadOptions) -> str | None:
    given = options.get("delimiter")
    if given is None:
        return None
    delimiter = _DELIMITER_NAMES.get(given, given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"{option('delimiter', given)} will not do; give one character, tab or space")
    return delimiter


def without_excel_hint(text: str, options: ReadOptions) -> tuple[str, ReadOptions, int]:
    """The text below a line such as `sep=;`, the options with that separator, and the lines dropped."""
    if not (hint := _EXCEL_HINT.match(text)):
        return text, options, 0
    delimiter = options.get("delimiter") or hint[1]
    return text[hint.end() :], options | {"delimiter": delimiter}, hint[0].count("\n")


def split_text(text: str, options: ReadOptions) -> CellGrid:
    if sign := _MATLAB_DISPLAY.search(text[:1000]):
        raise InputError(
            f"{quoted(sign[0].strip())} marks a MATLAB or Octave print-out that is scaled, wrapped or packed;"
            " paste the output of mat2str(full(K), 17), or save a .mat file with '-v7'"
        )
    text, options, dropped = without_excel_hint(text, options)
    text, delimiter = "\n" * dropped + text, chosen_delimiter(options)
    if " # " in text or " / " in text:
        text = _SPACED_SLASH.sub(lambda found: found[1] or "/", _TRAILING_COMMENT.sub(r"\1", text))
    if " + " in text or " - " in text:
        text = _SPACED_COMPLEX.sub(r"\1", text)
    lines = text.split("\n")
    delimiter = delimiter or _find_delimiter(lines, options)
    rows: list[list[str]] = []
    numbers: list[int] = []
    comments: dict[int, str] = {}
    header_comment = None
    is_comment = comment_pattern(options).match
    for number, record in _records(lines, delimiter, options):
        if is_comment(record):
            comments[number] = record
            if not rows and delimiter != " ":
                header_comment = [cell.strip() for cell in record.lstrip("#% \t").split(delimiter)]
        elif record.strip() and not (delimiter == "|" and _MARKDOWN_RULE.fullmatch(record)):
            rows.append(split_line(record, delimiter, number))
            numbers.append(number)
    if options.get("comments") is None:
        _refuse_hashtag_rows(comments, rows, delimiter)
    return CellGrid(rows, numbers, delimiter, comment=header_comment)


def comment_pattern(options: ReadOptions) -> re.Pattern[str]:
    return _NO_COMMENT if options.get("comments") is False else COMMENT


def _refuse_hashtag_rows(comments: dict[int, str], rows: list[list[str]], delimiter: str) -> None:
    """Refuse a comment such as `#tea,rice` if it is shaped like the data, or made of the data's words."""
    tagged = {number: line for number, line in comments.items() if HASHTAG.match(line)}
    words = set(filter(is_word, set().union(*rows))) if tagged else set()
    for number, line in tagged.items():
        cells = split_line(line, delimiter, number)
        last = rows[-1] if rows else cells
        alike = len(cells) == len(last) and all(
            looks_numeric(cell) == looks_numeric(other) or cell in MISSING or other in MISSING
            for cell, other in zip(cells, last, strict=True)
        )
        if alike or cells[0] in words or (len(cells) > 1 and words.issuperset(cells[1:])):
            raise hashtag_doubt(line, number)


def hashtag_doubt(line: str, number: int) -> InputError:
    return InputError(
        f"line {number}, {quoted(line)}, may be a comment or data that starts with #; "
        f"give {either('comments')}"
    )


def unclosed_quote(delimiter: str) -> re.Pattern[str]:
    """Matches the whole of a line that ends inside a quoted cell."""
    parting = r"\s" if delimiter == " " else re.escape(delimiter)
    return re.compile(rf'(?:(?: *+"(?:[^"]|"")*+"|(?! *")) *?[^{parting}]*+{parting})*+ *+"(?:[^"]|"")*+')


def _records(lines: Iterable[str], delimiter: str, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """The lines with their numbers, joined where a quoted cell runs over a line end."""
    unclosed = unclosed_quote(delimiter)
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        pieces = [line]
        is_open = '"' in line and not comment_pattern(options).match(line) and unclosed.fullmatch(line)
        while is_open:
            _, more = next(numbered, (0, None))
            if more is None:
                raise InputError(f"line {number} opens a quote that is never closed; close or remove it")
            pieces.append(more)
            is_open = unclosed.fullmatch('"' + more)
        yield number, "\n".join(pieces)


def split_line(line: str, delimiter: str, number: int) -> list[str]:
    if delimiter != ";" and line.rstrip().endswith(";"):  # MATLAB's end of a row
        line = line.rstrip()[:-1]
    if delimiter == " ":
        if '"' not in line:
            return line.split()
        return [bare or inner.replace('""', '"').strip() for inner, bare in _SPACED_CELL.findall(line)]
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_DIGITS))
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"line {number} is not valid CSV ({error}); check its quotes") from None


def _find_delimiter(lines: list[str], options: ReadOptions) -> str:
    """The separator that cuts most lines into the same number of cells; on a tie, the rarest in prose."""
    sample = _sample(lines, options)
    spaced = [line.split() for line in sample]
    candidates = "\t;|, "
    commas_are_decimal = options.get("decimal") == "comma" and not any('"' in line for line in sample)
    if commas_are_decimal or _spaced_decimal_commas(spaced):
        candidates = candidates.replace(",", "")

    def agreement(delimiter: str) -> int:
        if delimiter == " ":
            widths = [len(cells) for cells in spaced if not any(cell[-1] in ",;|" for cell in cells[:-1])]
        else:
            widths = [line.count(delimiter) + 1 for line in sample if delimiter in line.rstrip(";")]
        if delimiter == "\t" and all(re.search(r"[,;]\t", line) for line in sample):
            return 0
        counts = Counter(width for width in widths if width > 1)
        # R leaves the header one cell short.
        return max((count + min(1, counts[width - 1]) for width, count in counts.items()), default=0)

    best = max(candidates, key=agreement)
    if 2 * agreement(best) >= len(sample) and agreement(best):
        return best
    present = (mark for mark in candidates if 2 * sum(mark in line for line in sample) > len(sample))
    default = "," if "," in candidates else ";"
    return next(present, best if agreement(best) > 1 else default)


def _sample(lines: list[str], options: ReadOptions) -> list[str]:
    """The first lines of data, with each quoted cell reduced to a pair of quotes."""
    sample: list[str] = []
    size = 0
    is_comment = comment_pattern(options).match
    for line in lines:
        if line.strip(" \t,;") and not is_comment(line):
            sample.append(line.strip(" "))
            size += len(line)
            if len(sample) == 200 or (size > _SAMPLE_CHARACTERS and len(sample) > 12):
                break
    return QUOTED.sub('""', "\n".join(sample)).split("\n")


def _spaced_decimal_commas(spaced: list[list[str]]) -> bool:
    """Whether the lines read like `0,5 0,25`, where a cut at the commas would leave cells like `5 0`."""
    rows = [cells[1:] if len(cells) > 2 else cells for cells in spaced[-3:]]
    return all(
        len(cells) > 1
        and all(looks_numeric(cell) and cell.strip(",;") == cell for cell in cells)
        and all(cell.count(",") < 2 for cell in cells)
        for cells in rows
    )
