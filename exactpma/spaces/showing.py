"""Cases and counts as text for a person, as JSON, and as Python source."""

import dataclasses
import re
from collections.abc import Mapping, Set
from fractions import Fraction
from typing import Any

from flint import fmpz

from exactpma.linalg.kernel import Kernel
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import format_number
from exactpma.spaces.case_parts import case_parts, is_graph, part_text

_WIDTH = 80


def count_text(count: int, noun: str = "") -> str:
    digits = str(fmpz(count))
    text = f"{count:,}" if len(digits) <= 24 else f"about {digits[0]}.{digits[1:3]}e{len(digits) - 1}"
    return f"{text} {noun}{'s' * (count != 1)}" if noun else text


def _is_number(case: Any) -> bool:
    return isinstance(case, int | Fraction | Surd) and not isinstance(case, bool)


def _fields(case: Any) -> dict[str, Any] | None:
    if dataclasses.is_dataclass(case) and not isinstance(case, type):
        return {field.name: getattr(case, field.name) for field in dataclasses.fields(case) if field.repr}
    return None


def plain_data(case: Any) -> Any:
    """Lists, dictionaries and strings that are the same in every process. A matrix is its rows."""
    if case is None or isinstance(case, bool | str):
        return case
    if _is_number(case):
        return format_number(case)
    if isinstance(case, Kernel):
        return case.to_strings()
    if is_graph(case):
        edges = [[plain_data(x) for x in (a, b, *data.values())] for a, b, data in case.edges(data=True)]
        return {"items": plain_data(list(case)), "edges": edges}
    if isinstance(case, list | tuple | range):
        return [plain_data(member) for member in case]
    if isinstance(case, Set):
        return sorted(map(plain_data, case), key=repr)
    if isinstance(members := _fields(case) or case, Mapping):
        return {str(key): plain_data(member) for key, member in members.items()}
    if hasattr(case, "tolist"):
        return plain_data(case.tolist())
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(case))


def case_text(case: Any, labels: tuple[str, ...] = ()) -> str:
    """The case for a person, with the claim's argument names as labels."""
    texts, parts = [], list(case_parts(case, labels))
    for label, part in parts:
        text = part_text(part)
        if isinstance(part, Kernel):
            text = "\n".join(f"[ {line} ]" for line in text.splitlines()) or "[]"
        prefix = label and (f"{label}: " if is_graph(part) or isinstance(part, str) else f"{label} = ")
        texts.append(prefix + text.replace("\n", "\n" + " " * len(prefix)))
    if all(isinstance(part, Kernel) for _, part in parts):
        return _side_by_side(texts) or repr(case)
    return "\n".join(texts)


def _side_by_side(texts: list[str]) -> str:
    blocks = [text.splitlines() for text in texts]
    if len(set(map(len, blocks))) > 1 or sum(len(block[0]) + 4 for block in blocks) > _WIDTH:
        return "\n".join(texts)
    return "\n".join(map("    ".join, zip(*blocks, strict=True)))


def case_source(case: Any, imports: set[str]) -> str:
    """A Python expression for the case; adds the imports that it needs. LookupError when there is none."""
    kind = type(case)
    if case is None or kind in (bool, int, float, str, range):
        return repr(case)
    if kind is Fraction:
        imports.add("from fractions import Fraction")
        return f'Fraction("{format_number(case)}")'
    if isinstance(case, Kernel):
        imports.add("from exactpma import Kernel")
        return repr(case)
    if kind in (tuple, list, set, frozenset):
        members = ", ".join(case_source(member, imports) for member in case)
        if kind is tuple:
            return f"({members}{',' * (len(case) == 1)})"
        return f"[{members}]" if kind is list else f"{kind.__name__}([{members}])"
    if kind is dict:
        pairs = (f"{case_source(k, imports)}: {case_source(v, imports)}" for k, v in case.items())
        return "{" + ", ".join(pairs) + "}"
    if kind.__name__ in ("Graph", "DiGraph") and is_graph(case) and not any(case.nodes.values()):
        imports.add("import networkx")
        return f"networkx.{kind.__name__}({case_source({a: dict(case[a]) for a in case}, imports)})"
    raise LookupError(kind.__name__)
