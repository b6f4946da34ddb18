"""Verdicts with exactly what they cover, and their wording."""

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from exactpma.linalg.items import ItemSet
from exactpma.linalg.subsets import Subset
from exactpma.numbers.conversion import Number, format_number
from exactpma.runtime.arguments import Case
from exactpma.runtime.wording import count_text
from exactpma.spaces.parts import up_to_text

WIDTH = 100  # of a report, in columns
_MINORS_SHOWN = 7
_STANDING = {
    "yes": "a smallest one in this space",
    "size": "of the least N in this space",
    None: "not known to be smallest",
}
_DRAWN = {"sampled": "sampled", "searched": "tried by search"}


@dataclass(frozen=True)
class Coverage:
    """One part of a space. `size`, `examined` and `cases` count labelled cases, also under symmetry."""

    description: str
    n: tuple[int, ...]
    """The sizes of its matrices or graphs, before any `.map`; empty where they are not known."""
    method: str
    """`symbolic`, `exhaustive`, `sampled`, `searched`, or `representatives` (of an unproved symmetry).
    It is `uncounted`, with a size of 0, if the time ran out while `up_to` listed its orbits."""
    verdict: str
    size: int
    examined: int
    cases: int
    """Those examined that met the hypotheses."""
    evaluated: int
    symmetries: tuple[str, ...] = ()
    restricted: bool = False
    """Always false: no proof assumes that a divisor is not zero. Scripts may still read the key."""
    engine: str = "python"
    symmetry_check: str = ""
    """`proved` when the formula shows the symmetries; else how they were tested, or that none was used."""
    unproved: tuple[str, ...] = ()
    """The declared symmetries that were not proved."""
    up_to: tuple[str, ...] = ()
    """The symmetries under which the space itself has one case for each orbit."""
    by_orbits: bool = True
    """Whether each orbit was evaluated only once."""
    listed: bool = False
    """Whether its cases come from a list that someone chose, and so are no whole family."""
    every_size: bool = False
    """Whether it holds the matrices of every size."""
    float_steps: int = 0
    """The points that a search tried in floats, to propose some of its cases. They are no evidence."""

    @property
    def extent(self) -> str:
        some = count_text(self.examined)
        if self.examined != self.size:
            some += f" of {count_text(self.size)}"
        if self.method in _DRAWN:
            return f"{some} {_DRAWN[self.method]}"
        if self.method == "representatives":
            return f"{count_text(self.evaluated, 'representative')} of {count_text(self.size)}"
        if self.method == "uncounted":
            return "none, as the time ran out before the cases were counted"
        if _is_for_the_prover(self) and self.verdict == "undecided":
            return "not proved"
        if self.method == "symbolic":
            proved = "every size" if self.every_size else "all values"
            return "symbolic" if self.verdict == "refuted" else proved
        if self.engine == "prover":
            return f"all values in {some} cases" + " listed" * self.listed
        if self.listed:
            return f"{some} listed"
        some += " candidates" * _has_some_unmet(self)  # the description may name a hypothesis that they fail
        return f"all {some}" if self.examined == self.size else some

    def __str__(self) -> str:
        text = f"{self.description}: {self.extent}"
        if self.method == "representatives":
            text += f" under {', '.join(self.symmetries)}"
        elif self.symmetries and self.examined:
            unit = "orbit" if self.by_orbits else "representative"
            text += f", as {count_text(self.evaluated, unit)} under {', '.join(self.symmetries)}"
        if self.float_steps:
            text += f", guided by {count_text(self.float_steps)} more in floats"
        if _has_some_unmet(self):
            text += f"; {count_text(self.cases)} met the hypotheses"
        idle = self.examined and not self.cases and self.verdict != "undecided"
        return text + ", none meeting the hypotheses" * bool(idle)


def _is_for_the_prover(part: Coverage) -> bool:
    return part.engine == "prover" or part.method == "symbolic"


def _has_some_unmet(part: Coverage) -> bool:
    """Whether some of its cases are known to meet the hypotheses, and some to fail them."""
    is_open = part.method == "representatives" or (_is_for_the_prover(part) and part.verdict == "undecided")
    return 0 < part.cases < part.examined and part.method != "symbolic" and not is_open


def _total(parts: Sequence[Coverage]) -> Coverage:
    """Several parts of one kind as a single one."""
    sums: dict[str, Any] = {
        key: sum(getattr(part, key) for part in parts)
        for key in ("size", "examined", "cases", "evaluated", "float_steps")
    }
    sizes = sorted({n for part in parts for n in part.n}) if all(part.n for part in parts) else []
    by_orbits = all(part.by_orbits for part in parts)
    return replace(parts[-1], n=tuple(sizes), by_orbits=by_orbits, **sums)


def _sizes_text(sizes: Sequence[int], to: str = "..") -> str:
    unbroken = len(sizes) > 2 and sizes[-1] - sizes[0] == len(sizes) - 1
    return f"N = {sizes[0]}{to}{sizes[-1]}" if unbroken else f"N = {', '.join(map(str, sizes))}"


def _but_for_size(part: Coverage) -> tuple[Any, ...]:
    """What parts must share to be told on one line: first of all their description, with N for the size."""
    general = part.description
    if len(part.n) == 1:
        general = re.sub(rf"\b{part.n[0]}×{part.n[0]}\b", "N×N", general)
        general = re.sub(rf"\bon {part.n[0]} (node|spin)s?\b", r"on N \1s", general)
    done = part.verdict if part.examined == part.size else bool(part.examined)
    return general, part.method, part.symmetries, done, part.cases > 0


def _joined(parts: list[Coverage]) -> Iterator[str]:
    """One line for parts that differ only in N, else a line for each."""
    total, general = _total(parts), _but_for_size(parts[0])[0]
    if len(parts) == 1 or len(total.n) != len(parts) or general == parts[0].description:
        yield from map(str, parts)
    else:
        yield str(replace(total, description=f"{_sizes_text(total.n)}, {general}"))


def _symmetry_standing(parts: Sequence[Coverage]) -> Iterator[str]:
    """What became of the declared symmetries, in sentences."""
    reached = [part for part in parts if part.examined]
    if any(part.symmetry_check == "proved" for part in reached):
        sizes = sorted({n for part in reached if part.symmetry_check == "proved" for n in part.n})
        where = f" at {_sizes_text(sizes)}" if any(part.unproved for part in reached) else ""
        yield f"The symmetry was proved from the formula{where}."
    if unused := [part for part in reached if part.unproved and not part.symmetries]:
        yield f"Invariance under {_unproved_names(unused)} was not proved, so no case was skipped."
    if trusted := [part for part in reached if part.method == "representatives"]:
        yield (
            f"Invariance under {_unproved_names(trusted)} was {trusted[-1].symmetry_check}, but not proved, "
            "and the space is too large to run whole. So only the representatives are known. Use .up_to(...) "
            "to ask about them alone, or drop `invariant` to run every case."
        )


def _unproved_names(parts: Sequence[Coverage]) -> str:
    return ", ".join(dict.fromkeys(name for part in parts for name in part.unproved))


def _reach(parts: Sequence[Coverage]) -> str:
    """How far some parts of one kind were covered, in words that follow a verdict."""
    total = _total(parts)
    noun = "listed case" if total.listed else "case"
    counted = count_text(total.size, noun)
    if total.examined < total.size:
        counted = f"{count_text(total.examined)} of {counted}"
    elif total.method in _DRAWN:
        counted += f" {_DRAWN[total.method]}"
    elif not total.listed and total.size > 1:
        counted = f"all {counted}"

    if _is_for_the_prover(total):
        proved = "for every size" if total.every_size else "for all real values"
        text = "no proof" if total.verdict == "undecided" else proved
        if total.method != "symbolic" and total.verdict != "undecided":
            text += f" in {counted}"
    elif total.method == "representatives":
        text = f"on {total.extent} cases, by an unproved symmetry"
    elif total.method in _DRAWN:
        text = f"on {count_text(total.examined, 'case')} {_DRAWN[total.method]}"
    else:
        text = f"on {counted}"
    if total.up_to:
        text += up_to_text(total.up_to).removeprefix(",")
    return f"{text}, {_sizes_text(total.n, ' to ')}" if total.n else text


def _in_brief(parts: Sequence[Coverage], passed: bool) -> str:
    """The reach of a verdict in one sentence. After a pass, it names each size that was vacuous."""
    kinds: dict[tuple[object, ...], list[Coverage]] = {}
    for part in parts:
        proving = _is_for_the_prover(part)
        unproved = proving and part.verdict == "undecided"
        kind = part.method, part.listed, part.up_to, part.every_size, proving, unproved
        kinds.setdefault(kind, []).append(part)
    texts = [_reach(alike) for alike in kinds.values()]
    texts[1:] = [text if text.startswith("no proof") else f"also {text}" for text in texts[1:]]
    met, examined = sum(part.cases for part in parts), sum(part.examined for part in parts)
    is_counted = not any(part.method in ("symbolic", "representatives") for part in parts)
    if passed and is_counted and met < examined:
        texts.append(f"{count_text(met)} met the hypotheses")
    idle = {n for part in parts for n in part.n} - {n for part in parts if part.cases for n in part.n}
    if idle and passed:
        texts.append(f"vacuous at {_sizes_text(sorted(idle), ' to ')}")
    return "; ".join(texts) or "on no case"


@dataclass(frozen=True)
class ClosestCall:
    """Of the cases that a search measured, the one that met the hypotheses and came nearest to failing."""

    case: Any
    text: str
    slack: Any
    """The exact distance between the sides of the deciding comparison, or else the claim's `aim`."""
    comparison: str


@dataclass(frozen=True)
class Refutation:
    """A counterexample, with what explains it."""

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
            f"the minor on {ItemSet(subset)} is {format_number(value)}"
            for subset, value in self.minors.items()
        )

    def lines(self) -> Iterator[str]:
        for text in (self.text, *self.reasons):
            yield from (f"  {line}" for line in text.splitlines())


@dataclass(frozen=True, kw_only=True)
class Result:
    """What the results of claims and of statistics share."""

    name: str
    coverage: tuple[Coverage, ...] = field(repr=False)
    complete: bool = field(repr=False)
    """Whether all the work asked for was done. A finished shard is complete, and still undecided."""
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
    def cases(self) -> int:
        """The cases that met the hypotheses."""
        return sum(part.cases for part in self.coverage)

    @property
    def examined(self) -> int:
        return sum(part.examined for part in self.coverage)

    def _reached(self) -> list[Coverage]:
        return list(self.coverage)

    def covered(self) -> list[str]:
        """What was covered, part by part."""
        return [line for _, alike in groupby(self._reached(), _but_for_size) for line in _joined(list(alike))]

    @property
    def _rests_on_declaration(self) -> bool:
        return any(part.method == "representatives" for part in self.coverage)

    @property
    def _caveats(self) -> str:
        """What a headline must add about symmetry."""
        if self._rests_on_declaration:
            return ", by a symmetry that is not proved"
        symmetries = tuple(dict.fromkeys(name for part in self.coverage for name in part.up_to))
        return up_to_text(symmetries) if symmetries else ""

    def _account(self) -> Iterator[str]:
        proviso = " if the symmetry is true" if self._rests_on_declaration else ""
        if any(map(_is_for_the_prover, self.coverage)):  # a proof is no count of cases
            yield f"Covered{proviso}:"
        elif self.cases == self.examined:
            yield f"Covered {count_text(self.cases, 'case')}{proviso}:"
        else:
            yield f"Covered, with {count_text(self.cases, 'case')} meeting the hypotheses{proviso}:"
        yield from (f"  {line}" for line in self.covered())
        for sentence in _symmetry_standing(self._reached()):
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

    statement: str
    verdict: str
    expected: str
    """For a claim expected to be true, the best verdict that its space allows."""
    refutation: Refutation | None = field(default=None, repr=False)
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
    """Says when a `not-refuted` rests on few cases, a proof may be vacuous, or a formula ignores the case."""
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

    def _doubts(self) -> list[str]:
        """The sentences that every form of the report must carry."""
        remarks = {"Warning": self.warning, "Undecided": self.reason}
        return [f"{title}: {remark}." for title, remark in remarks.items() if remark]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_documents": list}  # it holds the user's function

    def __str__(self) -> str:
        is_for_every_size = self.verdict == "proved" and all(part.every_size for part in self.coverage)
        lines = [
            f"{self.name}: {qualified_verdict(self)}"
            + ", for every size" * is_for_every_size
            + self._caveats * (not self.refutation)
            + f" (expected: {self.expected})" * self.surprising
        ]
        lines += textwrap.wrap(self.statement, WIDTH, initial_indent="  ", subsequent_indent="  ")
        if self.refutation:
            lines += [f"Counterexample, {self.refutation.standing}:", *self.refutation.lines()]
        lines += self._account()
        for doubt in self._doubts():
            lines += textwrap.wrap(doubt, WIDTH, subsequent_indent="  ")
        if self.closest:
            lines.append(f"Closest call: {self.closest.comparison}, on")
            lines.append(textwrap.indent(self.closest.text, "  "))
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
    return _in_brief(result._reached(), result.verdict in ("proved", "holds", "not-refuted"))
