"""What a census requires of its matrices: named properties, formulas on minors, and functions."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from exactpma.census.conditions import Condition, parse_condition
from exactpma.census.family import MatrixFamily
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import subsets_to_order
from exactpma.numbers.conversion import sign
from exactpma.pma.admissibility import check_admissible
from exactpma.pma.properties import check_condition3
from exactpma.runtime.arguments import one_or_many
from exactpma.runtime.errors import InputError, RunWarning, quoted, warn

Requirement = str | Callable[[Kernel], object]
_IN_A_FIELD = {"singular": "det == 0", "nonsingular": "det != 0"}
_LOOKS_LIKE_A_NAME = re.compile(r"(?!p\d|det$)[\w -]*")


@dataclass(frozen=True)
class Property:
    """Relabelling, switching and transposition preserve every property here; row negation only some."""

    holds: Callable[[Kernel], bool]
    inherited: bool
    """Whether every principal submatrix has it too, so that a failure prunes all extensions."""
    survives_row_negation: bool


def _every_minor(test: Callable[[int], bool]) -> Callable[[Kernel], bool]:
    return lambda K: all(test(sign(K.minor(subset))) for subset in subsets_to_order(K.n, K.n))


PROPERTIES = {
    "positive-minors": Property(_every_minor(lambda minor: minor > 0), True, False),
    "nonnegative-minors": Property(_every_minor(lambda minor: minor >= 0), True, False),
    "singular": Property(lambda kernel: kernel.det() == 0, False, True),
    "nonsingular": Property(lambda kernel: kernel.det() != 0, False, True),
    "admissible": Property(lambda kernel: bool(check_admissible(kernel, jobs=1)), True, False),
    "condition3": Property(lambda kernel: bool(check_condition3(kernel)), True, True),
}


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
    """Sort the user's requirements into properties, one formula, and functions that are no formula."""
    requirements = list(_requirements(where))
    names = [name for name in PROPERTIES if name in requirements]
    if "condition3" in names and family.kind == "general":
        raise InputError("condition3 is defined for signed matrices; use the kind signed, symmetric or skew")
    labels, condition, functions = list(names), Condition(), list[Callable[[Kernel], bool]]()
    if family.field:
        for name in names:
            if name not in _IN_A_FIELD:
                raise InputError(f"{name} compares sizes, and {family.field.name} has no order; use == or !=")
            condition &= parse_condition(_IN_A_FIELD[name], family.n, family.field)
    for requirement in requirements:
        if callable(requirement):
            from exactpma.census.traced import as_condition, as_test

            name = getattr(requirement, "__name__", "")
            labels.append(f"{name}(K)" if name.isidentifier() else "the function holds")
            if not functions:  # a later function may rely on an earlier one, so it must be tested after it
                traced = as_condition(requirement, family)
                if isinstance(traced, Condition):
                    condition &= traced
                    continue
                note = f"{traced}; every matrix is tested in Python, with no symmetry"
                warn(note, RunWarning)
            functions.append(as_test(requirement))
        elif requirement in names:
            continue
        elif isinstance(requirement, str) and not _LOOKS_LIKE_A_NAME.fullmatch(requirement):
            condition &= parse_condition(requirement, family.n, family.field)
            labels.append(f"({requirement})" if " or " in requirement and requirements[1:] else requirement)
        else:
            raise InputError(
                f"there is no property {quoted(requirement)}; choose from {', '.join(PROPERTIES)}, "
                'or give a formula such as "p12 > 0"'
            )
    return Where(tuple(labels), () if family.field else tuple(names), condition, tuple(functions))


def _requirements(where: Requirement | Iterable[Requirement] | None) -> Iterator[Requirement]:
    for requirement in () if where is None else one_or_many(where):
        yield from _split(requirement) if isinstance(requirement, str) else [requirement]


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
