"""Exactly which cases a run covered, and how."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from exactpma.spaces.parts import up_to_text
from exactpma.spaces.showing import count_text

_DRAWN = {"sampled": "sampled", "searched": "tried by search"}


@dataclass(frozen=True)
class Coverage:
    """One part of a space. `size`, `examined` and `cases` count labelled cases, also under symmetry."""

    description: str
    n: tuple[int, ...]
    """The sizes of its matrices or graphs, before any `.map`; empty where they are not known."""
    method: str
    """`symbolic`, `exhaustive`, `sampled`, `searched`, or `representatives` (of an unproved symmetry)."""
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
    float_steps: int = 0
    """The points that a search tried in floats, to propose some of its cases. They are no evidence."""

    @property
    def extent(self) -> str:
        whole = self.examined == self.size
        some = count_text(self.examined) + ("" if whole else f" of {count_text(self.size)}")
        if self.method in _DRAWN:
            text = f"{some} {_DRAWN[self.method]}"
        elif self.method == "representatives":
            text = f"{count_text(self.evaluated, 'representative')} of {count_text(self.size)}"
        elif self.method == "symbolic":
            text = {"refuted": "symbolic", "undecided": "not proved"}.get(self.verdict, "all values")
        elif self.engine == "prover":
            text = (
                "not proved"
                if self.verdict == "undecided"
                else f"all values in {some} cases" + " listed" * self.listed
            )
        else:
            text = f"{some} listed" if self.listed else f"all {some}" if whole else some
        return text

    def __str__(self) -> str:
        text = f"{self.description}: {self.extent}"
        if self.method == "representatives":
            text += f" under {', '.join(self.symmetries)}"
        elif self.symmetries and self.examined:
            unit = "orbit" if self.by_orbits else "representative"
            text += f", as {count_text(self.evaluated, unit)} under {', '.join(self.symmetries)}"
        if self.float_steps:
            text += f", guided by {count_text(self.float_steps)} more in floats"
        idle = self.examined and not self.cases and self.verdict != "undecided"
        return text + ", none meeting the hypotheses" * bool(idle)


def _total(parts: Sequence[Coverage]) -> Coverage:
    sums: dict[str, Any] = {
        key: sum(getattr(part, key) for part in parts)
        for key in ("size", "examined", "cases", "evaluated", "float_steps")
    }
    sizes = sorted({n for part in parts for n in part.n}) if all(part.n for part in parts) else []
    by_orbits = all(part.by_orbits for part in parts)
    return replace(parts[-1], n=tuple(sizes), by_orbits=by_orbits, **sums)


def _span(sizes: Sequence[int], to: str = "..") -> str:
    unbroken = len(sizes) > 2 and sizes[-1] - sizes[0] == len(sizes) - 1
    return f"N = {sizes[0]}{to}{sizes[-1]}" if unbroken else f"N = {', '.join(map(str, sizes))}"


def _but_for_size(part: Coverage) -> tuple[Any, ...]:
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
        yield str(replace(total, description=f"{_span(total.n)}, {general}"))


def in_full(parts: Sequence[Coverage]) -> list[str]:
    return [line for _, group in groupby(parts, _but_for_size) for line in _joined(list(group))]


def symmetry_standing(parts: Sequence[Coverage]) -> Iterator[str]:
    """What became of the declared symmetries, in sentences."""
    reached = [part for part in parts if part.examined]
    if any(part.symmetry_check == "proved" for part in reached):
        sizes = sorted({n for part in reached if part.symmetry_check == "proved" for n in part.n})
        where = f" at {_span(sizes)}" if any(part.unproved for part in reached) else ""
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
    elif not total.listed and total.size > 1:
        counted = f"all {counted}"

    if total.engine == "prover" or total.method == "symbolic":
        text = "no proof" if total.verdict == "undecided" else "for all real values"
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
    return f"{text}, {_span(total.n, ' to ')}" if total.n else text


def in_brief(parts: Sequence[Coverage], passed: bool) -> str:
    """The reach of a verdict in one sentence. After a pass, it names each size that was vacuous."""
    kinds: dict[tuple[object, ...], list[Coverage]] = {}
    for part in parts:
        proving = part.engine == "prover" or part.method == "symbolic"
        unproved = proving and part.verdict == "undecided"
        kinds.setdefault((part.method, part.listed, part.up_to, proving, unproved), []).append(part)
    texts = [_reach(alike) for alike in kinds.values()]
    texts[1:] = [text if text.startswith("no proof") else f"also {text}" for text in texts[1:]]
    met, examined = sum(part.cases for part in parts), sum(part.examined for part in parts)
    is_counted = not any(part.method in ("symbolic", "representatives") for part in parts)
    if passed and is_counted and met < examined:
        texts.append(f"{count_text(met)} met the hypotheses")
    idle = {n for part in parts for n in part.n} - {n for part in parts if part.cases for n in part.n}
    if idle and passed:
        texts.append(f"vacuous at {_span(sorted(idle), ' to ')}")
    return "; ".join(texts) or "on no case"
