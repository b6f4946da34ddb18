"""The steps of a proof, and the few that a contradiction rests on. docs/certificates.md has the format."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import count
from typing import Any

from exactpma.formula.nodes import FALSE, Node, NodeTable
from exactpma.numbers.rationals import format_rational

Term = tuple[Fraction, tuple[tuple[Node, int], ...]]
"""A coefficient, and nodes with their exponents."""

_clock = count()
_FOR_READERS = ("silent", "assumed", "needs", "found", "squares", "by_leading")  # only for the printed proof


class Step:
    """That `node` has only the signs in `mask`. Most steps are never used, so `needs` may be put off."""

    __slots__ = ("_needs", "fields", "kind", "mask", "node", "time")

    def __init__(
        self,
        kind: str,
        fields: dict[str, Any],
        needs: "Iterable[Step | None] | Callable[[], Iterable[Step | None]]" = (),
        node: Node = FALSE,
        mask: int = 0,
    ) -> None:
        self.kind, self.fields, self._needs, self.node, self.mask = kind, fields, needs, node, mask
        self.time = next(_clock)

    @property
    def needs(self) -> list["Step"]:
        self._needs = needs = list(filter(None, self._needs() if callable(self._needs) else self._needs))
        return needs


class Closed(Exception):
    """The assumptions in force contradict each other."""

    def __init__(self, step: Step) -> None:
        self.step = step


def used_since(last: Step, start: int) -> tuple[list[Step], list[Step]]:
    """The steps after the time `start` that lead to `last`, in order, and the earlier ones that they need."""
    seen, stack = {last}, [last]
    while stack:
        if (step := stack.pop()).time > start:
            new = [need for need in step.needs if need not in seen]
            seen.update(new)
            stack += new
    ordered = sorted(seen, key=lambda step: step.time)
    return [step for step in ordered if step.time > start], [step for step in ordered if step.time <= start]


def steps_to_json(steps: Sequence[Step], table: NodeTable) -> list[dict[str, Any]]:
    """The steps as a certificate holds them. New nodes are added to the table."""

    def plain(key: str, value: Any) -> Any:
        if key == "steps":
            return steps_to_json(value, table)
        if key == "terms":
            return [
                [format_rational(c), *plain("", [x for pair in factors for x in pair])]
                for c, factors in value
            ]
        if isinstance(value, dict):
            return {
                name: plain(name, part)
                for name, part in value.items()
                if part is not None and name not in _FOR_READERS
            }
        if isinstance(value, list | tuple):
            return [plain("", part) for part in value]
        if isinstance(value, Fraction):
            return format_rational(value)
        return table.place(value) if isinstance(value, Node) else value

    rows: list[dict[str, Any]] = []
    for step in steps:
        if step.kind == "signs" and rows and rows[-1]["step"] == "signs":
            rows[-1]["nodes"] += plain("", step.fields["nodes"])
        elif step.kind not in ("given", "same"):
            rows.append({"step": step.kind} | plain("", step.fields))
    return rows
