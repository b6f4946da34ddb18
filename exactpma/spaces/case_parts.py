"""Take a counterexample apart, for whatever prints it or certifies it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from exactpma.linalg.kernel import Matrix
from exactpma.numbers.algebraic import Surd
from exactpma.numbers.conversion import format_number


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
    if is_dataclass(case) and not isinstance(case, type):
        case = {field.name: getattr(case, field.name) for field in fields(case) if field.repr}
    elif hasattr(case, "_asdict"):
        case = case._asdict()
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
