"""One run of a claim on one case, and what the claim may say while it runs."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from exactpma.linalg.vectors import WholeTruth
from exactpma.pma.finding import Finding
from exactpma.runtime.arguments import NumberLike
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.libraries import sympy
from exactpma.tracing.exact_python.running import run_exactly


class ClaimError(InputError):
    """A claim raised an exception, gave no truth value, or broke its own declaration. Never a verdict.

    Examples
    --------
    >>> from exactpma import claim, spaces, verify
    >>> try:
    ...     verify(claim(over=spaces.of([0]))(lambda k: 1 / k > 0), jobs=1)
    ... except ClaimError as error:
    ...     print("ZeroDivisionError" in str(error))
    True
    """


class Unmet(BaseException):
    """The case fails a hypothesis. Not an Exception, so that a claim's own `except` cannot swallow it."""


class Outcome(Enum):
    TRUE = "true"
    FALSE = "false"
    UNMET = "outside the hypotheses"


@dataclass
class Remarks:
    notes: list[Any] = field(default_factory=list)
    slack: Any = None


_remarks: ContextVar[Remarks | None] = ContextVar("remarks", default=None)


def assume(condition: object) -> None:
    """State a hypothesis. A case that fails it is counted, and is neither evidence nor a counterexample.

    Parameters
    ----------
    condition
        True when the case meets the hypothesis.

    Raises
    ------
    ClaimError
        If the condition is not a truth value.

    Examples
    --------
    >>> from exactpma import claim, spaces, verify
    >>> @claim(over=spaces.of(range(-2, 3)))
    ... def cube_is_larger(k):
    ...     assume(k >= 0)
    ...     return k**3 >= k
    >>> result = verify(cube_is_larger, jobs=1)
    >>> result.verdict, result.examined, result.cases
    ('holds', 5, 3)
    """
    if condition is True:
        return
    if isinstance(condition, Iterator) or inspect.isroutine(condition):
        raise ClaimError(
            f"assume was given a {type(condition).__name__}, which is always true; "
            "call a function, and wrap a generator in all(...)"
        )
    if not condition:
        raise Unmet("`assume` failed outside a run of a claim")


def note(text: str | Callable[[], str]) -> None:
    """Explain the case, should it be a counterexample. A function is called only when it is one.

    Parameters
    ----------
    text
        A line of text, or a function that returns one.

    Examples
    --------
    >>> from exactpma import claim, spaces, verify
    >>> @claim(over=spaces.of(range(5)))
    ... def small_square(k):
    ...     note(lambda: f"its square is {k * k}")
    ...     return k * k < 9
    >>> verify(small_square, jobs=1).refutation.notes
    ('its square is 9',)
    """
    if (remarks := _remarks.get()) is not None:
        remarks.notes.append(text)


def aim(slack: NumberLike) -> None:
    """Say how far the case is from failing. A search moves towards smaller values; no verdict uses it.

    Parameters
    ----------
    slack
        A number that is smaller when the case is closer to failing.

    Examples
    --------
    >>> from exactpma import claim, search, spaces
    >>> @claim(over=spaces.matrices(3, "general", [-1, 0, 1]))
    ... def small_determinant(K):
    ...     aim(4 - K.det())
    ...     return K.det() < 4
    >>> search(small_determinant, jobs=1).counterexample.det()
    Fraction(4, 1)
    """
    if (remarks := _remarks.get()) is not None:
        remarks.slack = slack


class Spreading:
    """A user's function on one case, in exact arithmetic. A tuple is spread over several arguments."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise InputError(f"{quoted(function)} is not a function; give one that takes a case")
        self.function, self._spreads = function, False
        with suppress(ValueError):  # some built-in functions have no signature
            parameters = inspect.signature(function).parameters.values()
            wanted = sum(p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters)
            self._spreads = wanted > 1 or any(p.kind == p.VAR_POSITIONAL for p in parameters)

    def arguments(self, case: Any) -> tuple[Any, ...]:
        return case if self._spreads and isinstance(case, tuple) else (case,)

    def __call__(self, case: Any) -> Any:
        return run_exactly(self.function, self.arguments(case))


def truth(answer: Any) -> bool:
    """The truth value of a claim's answer. None and numbers are mistakes, not verdicts."""
    is_of_numpy = type(answer).__name__ in ("bool", "bool_", "NumpyTruth")
    if isinstance(answer, bool | Finding | WholeTruth) or is_of_numpy:
        return bool(answer)
    if type(answer).__module__.startswith("sympy."):
        return _is_identity(answer)
    if isinstance(answer, Iterator):
        raise ClaimError("it returned a generator; wrap that in all(...)")
    shown = "None" if answer is None else f"{quoted(answer)} ({type(answer).__name__})"
    raise ClaimError(f"it returned {shown}; return True or False on every path")


def _is_identity(answer: Any) -> bool:
    """Whether a SymPy `Eq`, or an `And` of them, holds for all values of any symbols in it."""
    if answer is sympy.true or answer is sympy.false:
        return bool(answer)
    if isinstance(answer, sympy.And):
        return all(map(_is_identity, answer.args))
    if not isinstance(answer, sympy.Equality):
        raise InputError(f"it returned {quoted(answer)}, which is no identity; return sympy.Eq(left, right)")
    gap = answer.lhs - answer.rhs
    gaps = [sympy.cancel(entry.as_expr()) for entry in (gap.as_explicit() if gap.is_Matrix else [gap])]
    for entry in gaps:
        if not all(atom.is_Rational or atom.is_Symbol for atom in entry.atoms()) or not all(
            not part.is_Function and (not part.is_Pow or part.exp.is_Integer)
            for part in sympy.preorder_traversal(entry)
        ):
            raise InputError(
                f"{quoted(entry)} is not a quotient of polynomials with rational coefficients; "
                "clear roots and functions, and write Rational(1, 2) for 0.5"
            )
    return not any(gaps)


@contextmanager
def remarking() -> Iterator[Remarks]:
    """Collect what a claim says by `note` and `aim`."""
    token = _remarks.set(remarks := Remarks())
    try:
        yield remarks
    finally:
        _remarks.reset(token)
