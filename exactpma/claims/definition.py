"""A claim: a statement, a function that tests it on one case, and the space of cases."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from exactpma.linalg.kernel import Kernel
from exactpma.runtime.arguments import Scalar, one_of, one_or_many
from exactpma.runtime.errors import InputError, quoted
from exactpma.spaces.space import Space, checked_space
from exactpma.spaces.symmetry import SYMMETRIES
from exactpma.tracing.exact_python.running import exact

EXPECTATIONS = ("holds", "not-refuted", "proved", "refuted")


@dataclass(frozen=True, eq=False)
class Claim:
    """Made by `@claim`. Calling it calls the function.

    Examples
    --------
    >>> from exactpma import Kernel, spaces
    >>> @claim(over=spaces.matrices(2, "symmetric", [0, 1]))
    ... def not_singular(K):
    ...     return K.det() != 0
    >>> not_singular.name, not_singular(Kernel.identity(2))
    ('not-singular', True)
    """

    function: Callable[..., Any]
    name: str
    statement: str
    over: Space
    deep: Space | None
    expected: str
    invariant: frozenset[str]
    floats: bool = False

    def __call__(self, *case: Any, **options: Any) -> Any:
        return exact(self.function)(*case, **options)

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        return self.function

    def space(self, deep: bool) -> Space:
        return self.deep if deep and self.deep is not None else self.over

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the arguments that take the case."""
        parameters = inspect.signature(self.function).parameters.values()
        return tuple(p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty)

    def __repr__(self) -> str:
        return f"<{type(self).__name__.lower()} {self.name}>"


class Statistic(Claim):
    """Made by `@statistic`: a function whose values are counted or compared."""


def claim(
    over: Space,
    *,
    deep: Space | None = None,
    expected: str = "holds",
    name: str | None = None,
    invariant: Iterable[str] | str = (),
    floats: bool = False,
) -> Callable[[Callable[..., object]], Claim]:
    """Declare that a function returns True on every case of a space.

    The first paragraph of the function's docstring is the statement.

    Parameters
    ----------
    over
        The space.
    deep
        The space to use instead in a deep run.
    expected
        `holds` or `not-refuted`: true, with the best verdict that the space allows; `proved`; `refuted`.
    name
        By default the function's, with hyphens for underscores.
    invariant
        The symmetries that change neither the hypotheses nor the answer, so that one case can stand for its
        orbit: `relabelling`, `switching`, `transposition`, `row-negation`. One that cannot be proved from
        the function is not relied on: the whole space is run, or, if that is too large, the verdict is at
        best `not-refuted`.
    floats
        Whether to accept a verdict in which floats take part. It is then marked "not exact", and is never
        `proved`. By default such a claim is `undecided`.

    Returns
    -------
    A decorator that makes a `Claim`.

    Raises
    ------
    InputError
        If `over` is not a space, or `expected` or `invariant` has an unknown word.

    Examples
    --------
    >>> from exactpma import spaces
    >>> @claim(over=spaces.symbolic(3, "skew"))
    ... def odd_skew_is_singular(K):
    ...     return K.det() == 0
    >>> odd_skew_is_singular
    <claim odd-skew-is-singular>
    """
    one_of("expected", expected, EXPECTATIONS)
    return _declaration(Claim, over, deep, expected, name, invariant, floats)


def statistic(
    over: Space,
    *,
    deep: Space | None = None,
    name: str | None = None,
    invariant: Iterable[str] | str = (),
    floats: bool = False,
) -> Callable[[Callable[..., object]], Statistic]:
    """Mark a function in a file for `exactpma tally`, `maximise` and `minimise`.

    Parameters
    ----------
    over, deep, name, invariant
        As for `claim`. A symmetry must keep the function's value.
    floats
        Whether to accept an answer in which floats take part. It is then marked "not exact". By default a
        float stops the run with a `ClaimError`.

    Returns
    -------
    A decorator. What it makes can also be given to `tally`, `maximise` and `minimise`, with no `over`.

    Raises
    ------
    InputError
        If `over` is not a space, or `invariant` has an unknown word.

    Examples
    --------
    >>> from exactpma import spaces, tally
    >>> @statistic(over=spaces.matrices(2, "general", [0, 1]))
    ... def rank(K):
    ...     return K.rank()
    >>> tally(rank).counts
    {0: 1, 1: 9, 2: 6}
    """
    return _declaration(Statistic, over, deep, "holds", name, invariant, floats)


_Kind = TypeVar("_Kind", bound=Claim)


def _declaration(
    kind: type[_Kind],
    over: Space,
    deep: Space | None,
    expected: str,
    name: str | None,
    invariant: Iterable[str] | str,
    floats: bool,
) -> Callable[[Callable[..., Any]], _Kind]:
    mark = kind.__name__.lower()
    if inspect.isfunction(over):
        raise InputError(f"@{mark} on {over.__name__} has no space; write @{mark}(over=spaces.matrices(...))")
    checked_space(over, "over")
    if deep is not None:
        checked_space(deep, "deep")
    symmetries = checked_symmetries(invariant)

    def declare(function: Callable[..., Any]) -> _Kind:
        if isinstance(function, Claim):
            function = function.function
        claim_name = name or getattr(function, "__name__", mark).strip("_<>").replace("_", "-")
        paragraph = re.split(r"\n\s*\n", (function.__doc__ or "").strip())[0]
        return kind(
            function, claim_name, " ".join(paragraph.split()), over, deep, expected, symmetries, floats
        )

    return declare


def checked_symmetries(invariant: Iterable[str] | str) -> frozenset[str]:
    symmetries = frozenset(one_or_many(invariant))
    if unknown := sorted(map(str, symmetries.difference(SYMMETRIES))):
        raise InputError(f"invariant has {quoted(unknown[0])}; choose from {', '.join(SYMMETRIES)}")
    return symmetries


def determinant(rows: Iterable[Iterable[Scalar]]) -> Scalar:
    """The exact determinant of nested lists: the same as `Kernel(rows).det()`.

    Parameters
    ----------
    rows
        Numbers, or the entries of a case.

    Returns
    -------
    An exact number.

    Raises
    ------
    InputError
        If the rows do not form a square.

    Examples
    --------
    >>> determinant([[2, "1/2"], [1, 3]])
    Fraction(11, 2)
    """
    return Kernel([list(row) for row in rows]).det()
