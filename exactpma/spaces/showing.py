"""Cases and counts as text for a person, as JSON, and as Python source."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from exactpma.linalg.items import Item, ItemSet
from exactpma.linalg.kernel import Kernel, Matrix
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import format_number

_WIDTH = 80


def case_parts(case: Any, labels: Sequence[str] = ()) -> Iterator[tuple[str, Any]]:
    """Labelled parts: matrices, graphs, models, exact numbers and text. `labels` name the arguments."""
    if len(labels) > 1 and isinstance(case, tuple) and len(case) == len(labels):
        for label, argument in zip(labels, case, strict=True):
            yield from _parts(argument, label)
    else:
        yield from _parts(case, labels[0] if labels else "")


def is_graph(value: Any) -> bool:
    return hasattr(value, "adj") and hasattr(value, "edges")


def node_name(graph: Any, node: Any) -> str:
    return str(graph.nodes[node].get("name", node))


def part_text(value: Any) -> str:
    """One piece of a case, on one line unless it is a matrix."""
    if isinstance(value, Fraction | Surd) or type(value) is int:
        return format_number(value)
    if is_graph(value):
        nodes = ", ".join(node_name(value, node) for node in value)
        link = "→" if value.is_directed() else "–"
        edges = ", ".join(
            f"{node_name(value, a)}{link}{node_name(value, b)}"
            + (f" {part_text([*data.values()])}" if data else "")
            for a, b, data in value.edges(data=True)
        )
        return f"nodes {nodes}; edges {edges or 'none'}"
    if isinstance(value, tuple | list):
        return f"({', '.join(map(part_text, value))})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{part_text(key)}: {part_text(part)}" for key, part in value.items()) + "}"
    return str(value)


def _parts(case: Any, label: str) -> Iterator[tuple[str, Any]]:
    case = case._asdict() if hasattr(case, "_asdict") else _unpacked(case)
    if isinstance(case, Mapping) and all(isinstance(key, str) for key in case):
        for key, part in case.items():
            yield from _parts(part, f"{label}.{key}" if label else key)
    elif isinstance(case, tuple | list) and (not label or any(map(_holds_figure, case))):
        for place, part in enumerate(case, 1):
            yield from _parts(part, f"{label or 'argument'} {place}")
    else:
        yield label, case


def _holds_figure(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_holds_figure, value))
    return isinstance(value, Matrix) or hasattr(value, "edges")


def _unpacked(case: Any) -> Any:
    """A dataclass as a dictionary of the fields that it shows. Anything else stays as it is."""
    if is_dataclass(case) and not isinstance(case, type):
        return {field.name: getattr(case, field.name) for field in fields(case) if field.repr}
    return case


def plain_data(case: Any) -> Any:
    """Lists, dictionaries and strings that are the same in every process. A matrix is its rows."""
    if case is None or isinstance(case, bool | str):
        return case
    if isinstance(case, int | Fraction | Surd):
        return format_number(case)
    if isinstance(case, Matrix):
        return case.to_strings()
    if isinstance(case, ItemSet):
        return plain_data(int(case) if isinstance(case, Item) else case.indices)
    if is_graph(case):
        edges = [[plain_data(x) for x in (a, b, *data.values())] for a, b, data in case.edges(data=True)]
        return {"items": plain_data(list(case)), "edges": edges}
    if isinstance(case, list | tuple | range):
        return [plain_data(member) for member in case]
    if isinstance(case, Set):
        return sorted(map(plain_data, case), key=repr)
    if isinstance(members := _unpacked(case) or case, Mapping):
        return {str(key): plain_data(member) for key, member in members.items()}
    if hasattr(case, "tolist"):
        return plain_data(case.tolist())
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(case))


def case_text(case: Any, labels: tuple[str, ...] = ()) -> str:
    """The case for a person, with the claim's argument names as labels."""
    texts, parts = [], list(case_parts(case, labels))
    for label, part in parts:
        text = part_text(part)
        if isinstance(part, Matrix):
            text = "\n".join(f"[ {line} ]" for line in text.splitlines()) or "[]"
        prefix = label and (f"{label}: " if is_graph(part) or isinstance(part, str) else f"{label} = ")
        texts.append(prefix + text.replace("\n", "\n" + " " * len(prefix)))
    if all(isinstance(part, Matrix) for _, part in parts):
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
    if isinstance(case, Matrix):
        imports.add(f"from exactpma import {'Kernel' if isinstance(case, Kernel) else 'Matrix'}")
        return repr(case)
    if isinstance(case, ItemSet):
        imports.add(f"from exactpma.linalg.items import {kind.__name__}")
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
