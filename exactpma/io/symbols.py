"""Cells of a matrix that hold symbols. In a table, a stray word must not pass for one."""

import re
import warnings
from collections.abc import Callable
from typing import Any

from exactpma.io.spelling import MISSING, Code, Typed
from exactpma.numbers.conversion import to_entry
from exactpma.numbers.polynomials import Expression
from exactpma.runtime.errors import InputError, InputWarning, LimitError, quoted

# One letter, but none that is mistyped for 0 or 1, or a Greek letter's name; then perhaps a subscript.
SHORT_SYMBOL = re.compile(
    r"(?:[^\W\dlOo]|alpha|beta|gamma|delta|eps|epsilon|theta|lambda|lam|mu|nu|rho|sigma|tau|phi)(?:[0-9]*|_\w+)"
)


class SymbolReader:
    """Reads a cell as a number and, failing that, as an expression. With `any_name`, any word will do."""

    def __init__(self, number: Callable[[str], Any], any_name: bool) -> None:
        self._number, self._any_name = number, any_name
        self._told: set[str] = set()

    def __call__(self, cell: str) -> Any:
        try:
            return self._number(cell)
        except LimitError:
            raise
        except InputError as refusal:
            if cell in MISSING:
                raise
            try:
                value = to_entry(cell)
            except InputError as error:
                raise error if "symbols" in str(error) or isinstance(error, LimitError) else refusal from None
            if type(cell) in (Code, Typed) or self._any_name:
                return value
            names = value.symbols if isinstance(value, Expression) else ()
            if not names or not all(map(SHORT_SYMBOL.fullmatch, names)):
                raise
            for name in sorted(set(names) - self._told)[: max(0, 3 - len(self._told))]:
                self._told.add(name)
                warnings.warn(f"{quoted(name)} was read as a symbol", InputWarning, stacklevel=2)
            return value
