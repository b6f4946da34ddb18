"""From the text of a cell to its exact value.

`Spelling` reads numbers as people and spreadsheets write them, and `nearest_fractions` undoes
rounding on request.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

from exactpma.io.containers.source import ReadOptions, either, note
from exactpma.numbers.complexes import Complex, complex_number
from exactpma.numbers.conversion import Number, format_number, to_entry, to_number
from exactpma.numbers.polynomials import Expression
from exactpma.numbers.rationals import TYPOGRAPHY, float_text
from exactpma.runtime.arguments import whole
from exactpma.runtime.errors import InputError, LimitError, option, quoted

TRUTH = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}
MISSING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "NULL", "?", "."])

_NUMERIC = re.compile(
    r"[-+−–]?\s?(?:[.,]?[0-9][0-9.,'’\s]*+(?:[eEdD][-+−]?[0-9]++)?(?:\s*+[/⁄∕]\s*+-?[0-9.,]++)?\s?%?|[¼-¾⅐-⅞])"
    r"|[-+−0-9./*( ]*+(?:[sS]qrt[(\[]|√|\\(?:[a-z]{0,4}frac|sqrt|left|times|cdot)).*|-?[0-9]++//[0-9]++"
    r"|\(?-?[0-9.][-+0-9./e ]*+\*?(?:im|[ijI])\)?|[-+](?:im|[iI])|[-+0-9./]*+(?:im|[ijI])[*/][0-9s].*"
)
_DECIMAL = re.compile(r"(?:[0-9]++(?:[.,][0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]{1,3})?")
_DECIMALS_ONLY = re.compile(rf"\(?[-+−]?{_DECIMAL.pattern}(?:(?:[-+]{{1,2}}{_DECIMAL.pattern})?[ij])?\)?")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}([{others}'’\s])[0-9]{{3}}(?:\1[0-9]{{3}})*(?:[{mark}][0-9]*)?")
    for mark, others in ((".", ","), (",", "."))
}
_EITHER_MARK = re.compile(r"[-+−–]?[1-9][0-9]{0,2}[.,][0-9]{3}\s?%?")
_DATE = re.compile(
    r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ T].*)?|[0-9]{1,2}[-. ]+[^\W\d]{3,4}\.?(?:[- ][0-9]+)?"
    r"|[^\W\d]{3}[- ][0-9]{1,2}"
)
_FORTRAN_EXPONENT = re.compile(r"(?<=[0-9.])[dD](?=[-+]?[0-9]+$)")
_VULGAR_FRACTION = re.compile(r"[-+]?[¼-¾⅐-⅞]")

# One letter, but none that is mistyped for 0 or 1, or a Greek letter's name; then perhaps a subscript.
SHORT_SYMBOL = re.compile(
    r"(?:[^\W\dlOo]|alpha|beta|gamma|delta|eps|epsilon|theta|lambda|lam|mu|nu|rho|sigma|tau|phi)(?:[0-9]*|_\w+)"
)


class Typed(str):
    """A cell that its format stores as a number, so that its decimal mark is a point in any locale."""

    __slots__ = ()


class Code(str):
    """A cell that stood without quotes in pasted code: a symbol or an expression, rather than a label."""

    __slots__ = ()


def looks_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number. This tells headers from data, and never gives a value."""
    return type(cell) is Typed or _NUMERIC.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in MISSING and not looks_numeric(cell)


def prints_doubles(cells: Iterable[str]) -> bool:
    """Whether each number is a double printed to 17, 18 or 19 digits, and some print is not the shortest."""
    longer = False
    for cell in cells:
        if not _DECIMALS_ONLY.fullmatch(cell):
            if looks_numeric(cell):
                return False
            continue
        for text in _DECIMAL.findall(cell):
            written, double = Decimal(text.replace(",", ".")), float(text.replace(",", "."))
            digits, shortest = len(written.as_tuple().digits), Decimal(repr(double))
            long = sum(map(str.isdigit, text.lower().partition("e")[0])) >= 17 and not text.isdigit()
            if digits > 19 or written != Decimal(f"{double:.{digits - 1 if long else 16}e}"):
                return False
            longer = longer or (written != shortest and not text.isdigit())  # a whole number proves nothing
    return longer


def note_doubles() -> None:
    note(
        "the numbers are doubles printed in full, so 0.10000000000000001 was read as 0.1, as in a "
        f".npy file; give {option('as_written')} to keep every digit"
    )


class Spelling:
    """Reads the cells of one file, all with the same decimal mark.

    `1,234` takes its meaning from the file's other numbers, and is refused if none settles it.
    So is `1.234` between semicolons, the separator of the locales that group digits with a point.
    """

    def __init__(
        self, rows: Sequence[Sequence[str | None]], delimiter: str | None, options: ReadOptions
    ) -> None:
        def cells() -> Iterator[str]:
            return filter(None, chain.from_iterable(rows))

        decimal = options.get("decimal")
        self._known: dict[str, Number] = {}
        self._symbols_noted: set[str] = set()
        self._doubtful = ""
        self._must_tell = decimal is None
        self._evidence = option("decimal", decimal)
        self._mark = "," if decimal == "comma" else "."
        if decimal is None:
            self._infer_mark(cells(), delimiter)
        long = not options.get("as_written") and max(map(len, cells()), default=0) > 17
        self._doubles = long and prints_doubles(cells())
        if self._doubles:
            note_doubles()

    def _infer_mark(self, cells: Iterable[str], delimiter: str | None) -> None:
        for cell in cells:
            marked = "." in cell or "," in cell
            if marked and type(cell) is not Typed and looks_numeric(cell) and not _DATE.fullmatch(cell):
                if _EITHER_MARK.fullmatch(cell):
                    continue
                last = cell[max(cell.rfind("."), cell.rfind(","))]
                grouping = cell.count(last) > 1 and not set("/([ijI").intersection(cell)
                self._mark = {".": ",", ",": "."}[last] if grouping else last
                self._evidence = quoted(cell)
                return
        self._doubtful = ".," if delimiter == ";" else ","

    def number(self, cell: str) -> Number:
        if self._doubles and len(cell) > 16 and _DECIMALS_ONLY.fullmatch(cell):
            plain = cell.replace(",", ".") if self._mark == "," else cell
            return to_number(
                _DECIMAL.sub(lambda found: float_text(float(found[0])), plain).replace("+-", "-")
            )
        if type(cell) is Typed:
            return to_number(cell)
        value = self._known.get(cell)
        if value is None:
            value = self._read(cell)
            if len(self._known) < 1 << 16:
                self._known[cell] = value
        return value

    def _read(self, cell: str) -> Number:
        if not cell:
            raise InputError("the cell is empty; write its value, 0 included")
        if any(mark in cell for mark in self._doubtful) and _EITHER_MARK.fullmatch(cell):
            raise InputError(
                f"{quoted(cell)} may have decimals or thousands; give {either('decimal', ('point', 'comma'))}"
            )
        text = cell if cell.isascii() else cell.translate(TYPOGRAPHY)
        percent = text.endswith("%")
        try:
            value = to_number(self._plain(text[:-1].rstrip() if percent else text))
        except LimitError:
            raise
        except InputError as error:
            raise self._explained(cell, error) from None
        return value * Fraction(1, 100) if percent else value

    def _plain(self, text: str) -> str:
        if grouped := _GROUPED[self._mark].fullmatch(text):
            plain = text.replace(grouped[1], "")
            if self._must_tell and _EITHER_MARK.fullmatch(text):
                self._must_tell = False
                note(
                    f"{quoted(text)} was read as {plain}, to fit {self._evidence}; "
                    f"see {option('decimal', ...)}"
                )
            text = plain
        if self._mark == ",":
            text = text.translate({ord(","): ".", ord("."): ","})
        if _VULGAR_FRACTION.fullmatch(text):
            return unicodedata.normalize("NFKC", text)
        return _FORTRAN_EXPONENT.sub("e", text)

    def _explained(self, cell: str, error: InputError) -> InputError:
        if _DATE.fullmatch(cell):
            return InputError(
                f"{quoted(cell)} is a date, which is what a spreadsheet makes of a fraction such as 1/2; "
                "format the cells as text and type the fraction again"
            )
        if looks_numeric(cell) and ("," if self._mark == "." else ".") in cell:
            name = "point" if self._mark == "." else "comma"
            return InputError(
                f"{quoted(cell)} does not fit the decimal {name} of {self._evidence}; "
                f"spell all numbers one way, or give {option('delimiter', ...)} if these are two cells"
            )
        return error

    def entry(self, any_name: bool, cell: str) -> Any:
        """A number or, failing that, an expression. With `any_name`, any word will do as a symbol."""
        try:
            return self.number(cell)
        except LimitError:
            raise
        except InputError as refusal:
            if cell in MISSING:
                raise
            try:
                value = to_entry(cell)
            except InputError as error:
                raise error if "symbols" in str(error) or isinstance(error, LimitError) else refusal from None
            if type(cell) in (Code, Typed) or any_name:
                return value
            names = value.symbols if isinstance(value, Expression) else ()
            if not names or not all(map(SHORT_SYMBOL.fullmatch, names)):
                raise
            for name in sorted(set(names) - self._symbols_noted)[: max(0, 3 - len(self._symbols_noted))]:
                self._symbols_noted.add(name)
                note(f"{quoted(name)} was read as a symbol")
            return value


def nearest_fractions(
    rows: list[list[Any]], options: ReadOptions, place: Callable[[int, int], str]
) -> list[list[Any]]:
    """Each rational replaced by the nearest one that `max_denominator` allows. None stays None."""
    if (limit := options.get("max_denominator")) is None:
        return rows
    whole("max_denominator", limit, 1)
    rounded = [[_nearest(value, limit) for value in row] for row in rows]
    present = [(i, j) for i, row in enumerate(rows) for j, value in enumerate(row) if value is not None]
    changes = {
        (i, j): _largest_part(rows[i][j] - rounded[i][j]) for i, j in present if rows[i][j] != rounded[i][j]
    }
    report = "changed nothing"
    if changes:
        i, j = max(changes, key=changes.__getitem__)
        report = (
            f"changed {len(changes):,} of {len(present):,} values; the largest change is "
            f"{decimal_text(changes[i, j], 2)}, at {place(i, j)}, "
            f"from {decimal_text(rows[i][j])} to {format_number(rounded[i][j])}"
        )
    note(f"{option('max_denominator', limit)} {report}")
    return rounded


def _nearest(value: Any, limit: int) -> Any:
    if isinstance(value, Complex):
        return complex_number(_nearest(value.real, limit), _nearest(value.imag, limit))
    return value.limit_denominator(limit) if isinstance(value, Fraction) else value


def _largest_part(change: Any) -> Any:
    return max(abs(change.real), abs(change.imag))


def decimal_text(value: Number, digits: int = 20) -> str:
    if not isinstance(value, Fraction):
        return str(value)
    return f"{Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator)):g}"
