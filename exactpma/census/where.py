"""What a census requires of its matrices: named properties, formulas on minors, and functions."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from exactpma.census.condition_text import parse_condition
from exactpma.census.conditions import Condition
from exactpma.census.family import MatrixFamily
from exactpma.census.properties import PROPERTIES
from exactpma.linalg.kernel import Kernel
from exactpma.runtime.errors import InputError, RunWarning, quoted

Requirement = str | Callable[[Kernel], object]
_IN_A_FIELD = {"singular": "det == 0", "nonsingular": "det != 0"}


@dataclass(frozen=True)
class Where:
    """A matrix is tested in this order: the properties, the condition, the functions."""

    labels: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()
    condition: Condition = field(default_factory=Condition)
    functions: tuple[Callable[[Kernel], bool], ...] = ()
    """Those that are no formula on principal minors."""

    def is_kept_by(self, symmetry: str, n: int) -> bool:
        negatable = all(PROPERTIES[name].survives_row_negation for name in self.properties)
        if self.functions or (symmetry == "row-negation" and not negatable):
            return False
        return self.condition.is_kept_by(symmetry, n)


def checked_where(where: Requirement | Iterable[Requirement] | None, family: MatrixFamily) -> Where:
    given = (
        list(where)
        if isinstance(where, Iterable) and not isinstance(where, str)
        else [where] * (where is not None)
    )
    parts = [part for one in given for part in (_split(one) if isinstance(one, str) else [one])]
    names = [name for name in PROPERTIES if name in parts]
    if "condition3" in names and family.kind == "general":
        raise InputError("condition3 is defined for signed matrices; use the kind signed, symmetric or skew")
    labels, condition, functions = list(names), Condition(), list[Callable[[Kernel], bool]]()
    for name in names if family.field else ():
        if family.field and name not in _IN_A_FIELD:
            raise InputError(f"{name} compares sizes, and {family.field.name} has no order; use == or !=")
        condition &= parse_condition(_IN_A_FIELD[name], family.n, family.field)
    for part in parts:
        if callable(part):
            from exactpma.census.traced import as_condition, as_test

            name = getattr(part, "__name__", "")
            labels.append(f"{name}(K)" if name.isidentifier() else "the function holds")
            if isinstance(traced := as_condition(part, family), Condition) and not functions:
                condition &= traced
                continue
            if not functions:
                warnings.warn(
                    f"{traced}; every matrix is tested in Python, with no symmetry", RunWarning, stacklevel=4
                )
            functions.append(as_test(part))
        elif not isinstance(part, str) or (part not in names and re.fullmatch(r"(?!p\d|det$)[\w -]*", part)):
            raise InputError(
                f"there is no property {quoted(part)}; choose from {', '.join(PROPERTIES)}, "
                'or give a formula such as "p12 > 0"'
            )
        elif part not in names:
            condition &= parse_condition(part, family.n, family.field)
            labels.append(f"({part})" if " or " in part and len(parts) > 1 else part)
    return Where(tuple(labels), () if family.field else tuple(names), condition, tuple(functions))


def _split(text: str) -> Iterator[str]:
    """At the commas outside brackets, and at each `and` that joins a named property to the rest."""
    for part in _outside_brackets(text, ","):
        joined = _outside_brackets(part, r"\band\b")
        plain = len(_outside_brackets(part, r"\bor\b")) == 1
        yield from joined if plain and PROPERTIES.keys() & joined else [part]


def _outside_brackets(text: str, separator: str) -> list[str]:
    parts, start, depth = [], 0, 0
    for match in re.finditer(rf"[()]|{separator}", text):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if not depth and match[0] not in "()":
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]
