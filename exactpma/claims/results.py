"""Verdicts, with exactly what they cover."""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from exactpma.claims.closest import ClosestCall
from exactpma.claims.coverage import Coverage, in_brief, in_full, symmetry_standing
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number, format_number
from exactpma.runtime.arguments import Case
from exactpma.spaces.parts import up_to_text
from exactpma.spaces.showing import count_text

WIDTH = 100  # of a report, in columns
_MINORS_SHOWN = 7
_STANDING = {
    "yes": "a smallest one in this space",
    "size": "of the least N in this space",
    None: "not known to be smallest",
}


@dataclass(frozen=True)
class Refutation:
    case: Any
    text: str
    notes: tuple[str, ...]
    minors: Mapping[Subset, Number]
    """The minors that the claim read, when the case has one matrix."""
    smallest: str | None
    """`yes`; `size` when only the number of items is known to be least; None when nothing is known."""
    snippet: str
    n: int | None = None
    """The size of its matrix or graph, where that is known."""

    @property
    def standing(self) -> str:
        return _STANDING[self.smallest]

    @property
    def reasons(self) -> tuple[str, ...]:
        """The claim's own notes; failing those, the few minors that it read, with items counted from 1."""
        if self.notes or len(self.minors) > _MINORS_SHOWN:
            return self.notes
        return tuple(
            f"the minor on {{{','.join(str(i + 1) for i in subset)}}} is {format_number(value)}"
            for subset, value in self.minors.items()
        )

    def lines(self) -> Iterator[str]:
        for text in (self.text, *self.reasons):
            yield from (f"  {line}" for line in text.splitlines())


@dataclass(frozen=True, kw_only=True)
class Result:
    """What the results of claims and of statistics share. Each subclass also has `coverage`."""

    engine: str = field(default="python", repr=False)
    """`compiled`, `prover` or `python`: the one on which the answer rests. Of several, the last named."""
    engine_reason: str | None = field(default=None, repr=False)
    """For `python`, why: usually the line that could not be traced."""
    float_line: str | None = field(default=None, repr=False)
    """Where a float first took part in the answer."""

    @property
    def exact(self) -> bool:
        """False when a float took part in the answer."""
        return self.float_line is None

    @property
    def _parts(self) -> tuple[Coverage, ...]:
        return self.coverage  # type: ignore[attr-defined,no-any-return]

    @property
    def cases(self) -> int:
        """The cases that met the hypotheses."""
        return sum(part.cases for part in self._parts)

    @property
    def examined(self) -> int:
        return sum(part.examined for part in self._parts)

    def _reached(self) -> list[Coverage]:
        return list(self._parts)

    def covered(self) -> list[str]:
        """What was covered, part by part."""
        return in_full(self._reached())

    @property
    def _caveats(self) -> str:
        """What a headline must add about symmetry."""
        if any(part.method == "representatives" for part in self._parts):
            return ", by a symmetry that is not proved"
        symmetries = tuple(dict.fromkeys(name for part in self._parts for name in part.up_to))
        return up_to_text(symmetries) if symmetries else ""

    def _account(self) -> Iterator[str]:
        yield f"Covered, with {count_text(self.cases, 'case')} meeting the hypotheses:"
        yield from (f"  {line}" for line in self.covered())
        for sentence in symmetry_standing(self._reached()):
            yield from textwrap.wrap(sentence, WIDTH)
        if self.engine_reason:
            yield f"It ran in Python: {self.engine_reason}."
        if self.float_line:
            yield f"NOT EXACT: a float took part, at {self.float_line}."

    def __bool__(self) -> bool:
        raise TypeError(
            "a result is not True or False; read its attributes, such as .verdict or .as_expected"
        )


@dataclass(frozen=True)
class ClaimResult(Result):
    """The verdict on a claim, with exactly what it covers. docs/claims.md lists the attributes.

    Examples
    --------
    >>> from exactpma import claim, spaces, verify
    >>> result = verify(claim(spaces.matrices(2, "symmetric", [0, 1]))(lambda K: K.det() >= 0))
    >>> result.verdict, result.counterexample
    ('refuted', Kernel([[0, 1], [1, 0]]))
    """

    name: str
    statement: str
    verdict: str
    expected: str
    """For a claim expected to be true, the best verdict that its space allows."""
    coverage: tuple[Coverage, ...] = field(repr=False)
    refutation: Refutation | None = field(default=None, repr=False)
    complete: bool = True
    """Whether all the work asked for was done. A finished shard is complete, and still undecided."""
    certified: bool = field(default=False, repr=False)
    """Whether `recheck` establishes the verdict from a certificate."""
    formula: str | None = field(default=None, repr=False)
    """What was checked: at the counterexample's size, or else at the largest."""
    proof: tuple[str, ...] = field(default=(), repr=False)
    """The proof at the largest size, in lines for a person."""
    reason: str | None = field(default=None, repr=False)
    """Why it is `undecided`, where that is not for lack of time or of shards."""
    closest: ClosestCall | None = field(default=None, repr=False)
    """After a search that is `not-refuted`, the case that came nearest to failing."""
    warning: str | None = field(default=None, repr=False)
    """Says when a `not-refuted` rests on few cases."""
    _latex_proof: tuple[str, ...] = field(default=(), repr=False, compare=False)
    _documents: Callable[[], list[Any]] = field(default=list, repr=False, compare=False)

    @property
    def counterexample(self) -> Case:
        """The case on which the claim is false, or None."""
        return self.refutation.case if self.refutation else None

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    @property
    def surprising(self) -> bool:
        return not self.as_expected and self.verdict != "undecided"

    def _reached(self) -> list[Coverage]:
        return [part for part in self.coverage if part.examined or not self.refutation]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_documents": list}  # it holds the user's function

    def __str__(self) -> str:
        lines = [
            f"{self.name}: {qualified_verdict(self)}"
            + self._caveats * (not self.refutation)
            + f" (expected: {self.expected})" * self.surprising
        ]
        lines += textwrap.wrap(self.statement, WIDTH, initial_indent="  ", subsequent_indent="  ")
        if self.refutation:
            lines += [f"Counterexample, {self.refutation.standing}:", *self.refutation.lines()]
        lines += self._account()
        if self.warning:
            lines += textwrap.wrap(f"Warning: {self.warning}.", WIDTH, subsequent_indent="  ")
        if self.closest:
            lines += [
                f"Closest call: {self.closest.comparison}, on",
                textwrap.indent(self.closest.text, "  "),
            ]
        if self.reason:
            lines += textwrap.wrap(f"Undecided: {self.reason}.", WIDTH, subsequent_indent="  ")
        if self.formula:
            lines.append(f"Formula: {self.formula}")
        return "\n".join(lines + ["Proof:"] * bool(self.proof) + [f"  {line}" for line in self.proof])


def qualified_verdict(result: ClaimResult) -> str:
    """The verdict, with whatever weakens it."""
    uncertified = (
        result.verdict in ("proved", "vacuous") and result.engine == "prover" and not result.certified
    )
    return result.verdict + ", not exact" * (not result.exact) + ", uncertified" * uncertified


def covered_in_brief(result: ClaimResult) -> str:
    """The reach of the verdict, in words that follow it."""
    if result.refutation:
        return "by a counterexample" + (f", N = {result.refutation.n}" if result.refutation.n else "")
    return in_brief(result._reached(), result.verdict in ("proved", "holds", "not-refuted"))
