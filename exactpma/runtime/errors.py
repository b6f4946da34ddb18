"""The errors and warnings that users see. Any other exception is a fault of ours."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

_Converted = TypeVar("_Converted")


class ExactPMAError(Exception):
    """The root of every error that exactpma raises on purpose.

    Examples
    --------
    >>> from exactpma import Kernel
    >>> try:
    ...     Kernel([["1/0"]])
    ... except ExactPMAError as error:
    ...     print(type(error).__name__)
    InputError
    """


class InputError(ExactPMAError, ValueError):
    """Bad input. The message names the place and the mend.

    Examples
    --------
    >>> from exactpma import Kernel
    >>> try:
    ...     Kernel([[1, 2]])
    ... except InputError as error:
    ...     print(error)
    row 1 has 2 entries, but there are 1 rows; make the matrix square
    """


class LimitError(InputError):
    """Input past a stated limit.

    Examples
    --------
    >>> from exactpma import Kernel
    >>> try:
    ...     Kernel.identity(10**9)
    ... except LimitError as error:
    ...     print(error)
    n is 1,000,000,000, past the limit of ...; take fewer items
    """


class RunError(ExactPMAError, RuntimeError):
    """The input was good, but the machine failed: a worker, a solver or a cluster died, or a disk is full.

    Examples
    --------
    >>> issubclass(RunError, InputError)
    False
    """


class TracerError(ExactPMAError, RuntimeError):
    """A function and the formula that was traced from it disagree. The fault is exactpma's, and not yours.

    Examples
    --------
    >>> issubclass(TracerError, InputError)
    False
    """

    @classmethod
    def about(cls, subject: str, evidence: str, mend: str) -> "TracerError":
        """The one wording of it."""
        return cls(
            f"exactpma traced {subject} wrongly, and so gives no answer: {evidence}\n"
            f"This is a fault in exactpma; please report it with the function. Meanwhile, {mend}"
        )


class ExactPMAWarning(UserWarning):
    """The root of every warning that exactpma gives. The command line prints each as a note.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", ExactPMAWarning)  # stop at any of them
    """


class InputWarning(ExactPMAWarning):
    """Says how an input was read, or what in it was passed over.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", InputWarning)  # accept only input that leaves no doubt
    """


class StatisticalWarning(ExactPMAWarning):
    """The computation is exact, but the data may be too few or too degenerate to support its result.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", StatisticalWarning)
    """


class CertificateWarning(ExactPMAWarning):
    """The answer stands, but the checker could not follow it, so no certificate was written.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", CertificateWarning)  # insist on a certificate
    """


class RunWarning(ExactPMAWarning):
    """A run will be slow, or cannot use its workers, its cache or its checkpoint.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", RunWarning)
    """


_on_command_line = False


def option(keyword: str, value: object = True) -> str:
    """An option as this user types it: a flag on the command line, and a keyword argument in Python.

    >>> option("blank_lines", "skip"), option("header", False), option("counts", ...)
    ("blank_lines='skip'", 'header=False', 'counts=')
    >>> with naming_flags():
    ...     option("blank_lines", "skip"), option("header", False), option("counts", ...)
    ('--blank-lines skip', '--no-header', '--counts')
    """
    if not _on_command_line:
        return f"{keyword}=" if value is ... else f"{keyword}={value!r}"
    flag = keyword.replace("_", "-")
    if value is False:
        return f"--no-{flag}"
    return f"--{flag}" if value is True or value is ... else f"--{flag} {value}"


def as_typed(*, command: str, python: str) -> str:
    """Like `option`, for a mend that has different names on the command line and in Python."""
    return command if _on_command_line else python


@contextmanager
def naming_flags() -> Iterator[None]:
    """While a command runs, `option` names flags."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before


def quoted(value: object, width: int = 40) -> str:
    """A user's value, short enough for a one-line message."""
    text = str(value)
    return repr(text if len(text) <= width else text[: width - 1] + "…")


def warn(message: str, category: type[ExactPMAWarning]) -> None:
    """Give a warning that points at the caller's own line, however deep in the package it arises."""
    frame, level = sys._getframe(), 1
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith("exactpma."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def convert_each(
    convert: Callable[[Any], _Converted], values: Iterable[Any], place: Callable[[int], str]
) -> list[_Converted]:
    """Each value converted. The refusal of one starts with its `place`, which is worded from its index."""
    converted: list[_Converted] = []
    try:
        converted.extend(map(convert, values))
    except InputError as error:
        raise type(error)(f"{place(len(converted))}: {error}") from None
    return converted
