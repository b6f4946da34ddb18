"""Certificates about a claim: the refutation or the proof of its formula, or else its case alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from exactpma.certificates.documents import (
    Document,
    about_kernel,
    document,
    is_checkable,
    warn_uncertified,
)
from exactpma.formula.nodes import Formula, point_to_json, to_json
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number
from exactpma.spaces.showing import case_parts, is_graph, part_text

_MAX_VARIABLES = 8  # the checker sums over the whole law of a model that it reads


def refutation(name: str, statement: str, formula: Formula, point: Mapping[str, Number]) -> Document:
    """A point at which the hypothesis is true and the conclusion false.

    An entry of a matrix that the formula never reads may be left out of the point.
    """
    fields = to_json(formula) | {"point": point_to_json(formula, point)}
    return document("refutation", claim=name, statement=statement, **fields)


def proof(name: str, statement: str, formula: Formula, steps: Mapping[str, Any]) -> Document:
    """The `proof` of the prover's `Decision` on this formula, for `proved` or `vacuous`."""
    return document("proof", claim=name, statement=statement, **to_json(formula), **steps)


def every_size(name: str, statement: str, fields: Mapping[str, Any]) -> Document:
    """The `proof` of a decision for every size, which holds the formula with its items and sets."""
    return document("every-size", claim=name, statement=statement, **fields)


def counterexample(name: str, statement: str, case: object, labels: Sequence[str] = ()) -> Document | None:
    """The case against a claim with no formula. `labels` name the claim's arguments."""
    parts = []
    for label, part in case_parts(case, labels):
        data = _data(part)
        if data:
            parts.append({"label": label or "the case", "kind": "data"} | data)
        if not data or (is_graph(part) and any(values for *_, values in part.edges(data=True))):
            parts.append({"label": label or "the case", "text": part_text(part)})
    if all("text" in part for part in parts):
        warn_uncertified(f"the counterexample to {name} holds no matrix, graph or model to record")
        return None
    return document("counterexample", claim=name, statement=statement, case=parts)


def _data(part: Any) -> Document | None:
    if isinstance(part, Kernel):
        return about_kernel(part) if part.n and is_checkable(part) else None
    from exactpma.certificates.graphical import about_graph, about_model
    from exactpma.graphical.models.model import Model

    if is_graph(part) and not (part.is_directed() or part.is_multigraph() or any(v in part[v] for v in part)):
        return about_graph(part)
    return about_model(part) if isinstance(part, Model) and part.n <= _MAX_VARIABLES else None
