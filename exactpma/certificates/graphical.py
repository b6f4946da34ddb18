"""Certificates about graphs and graphical models. Variables are indices, counted from 0."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import repeat
from typing import Any

from exactpma import graphical
from exactpma.certificates.documents import Document, can_sweep, document, warn_uncertified
from exactpma.checker.limits import MAX_BITS
from exactpma.graphical.models.discrete import DiscreteModel
from exactpma.graphical.models.gaussian import GaussianModel, as_model
from exactpma.graphical.models.ising import IsingModel
from exactpma.graphical.models.model import Model, ModelLike
from exactpma.linalg.kernel import Kernel, as_kernel
from exactpma.minors.table import names_of
from exactpma.numbers.rationals import format_rational, to_fraction
from exactpma.runtime.arguments import MatrixLike, NumberLike
from exactpma.runtime.libraries import nx
from exactpma.spaces.showing import node_name

Pair = tuple[int, int]

_ELIMINATED = 30  # up to here the checker decides walk-summability at once, with no witness


def independence(
    model: ModelLike, left: Iterable[int], right: Iterable[int], given: Iterable[int], status: str
) -> Document | None:
    """The answer of `ci`: "independent", "dependent" or "undefined"."""
    law = as_model(model)
    left_names, right_names, given_names = (names_of(side, law.names) for side in (left, right, given))
    fields = about_model(law, {*left_names, *right_names, *given_names})
    question = {"left": left_names, "right": right_names, "given": given_names}
    return fields and document("independence", **fields, **question, status=status)


def structure(model: ModelLike, cinet: str) -> Document | None:
    fields = about_model(as_model(model))
    return fields and document("structure", **fields, cinet=cinet)


def cmit(
    model: ModelLike,
    eta: int,
    threshold: NumberLike,
    edges: Iterable[Pair],
    separators: Mapping[Pair, Iterable[int]],
    statistic: str = "cmi",
) -> Document | None:
    law = as_model(model)
    fields = _rational_model(law)
    return fields and document(
        "cmit",
        **fields,
        test=statistic,
        eta=eta,
        threshold=format_rational(to_fraction(threshold)),
        edges=[names_of(edge, law.names) for edge in edges],
        separators=[
            {"pair": names_of(pair, law.names), "given": names_of(given, law.names)}
            for pair, given in separators.items()
        ],
    )


def chow_liu(model: ModelLike, edges: Iterable[Pair], unique: bool) -> Document | None:
    law = as_model(model)
    fields, tree = _rational_model(law), [names_of(edge, law.names) for edge in edges]
    return fields and document("chow-liu", **fields, edges=tree, unique=unique)


def walk_summability(precision: MatrixLike, alpha: NumberLike | None, holds: bool) -> Document:
    """Whether the norm of the absolute partial correlations is at most `alpha`, or below 1 if it is None."""
    kernel = as_kernel(precision)
    bound = Fraction(1) if alpha is None else to_fraction(alpha)
    weights = _walk_weights(kernel, bound, holds) if kernel.n > _ELIMINATED else None
    return document(
        "walk-summable",
        items=list(kernel.names),
        model={"type": "precision", "matrix": kernel.to_strings()},
        alpha=None if alpha is None else format_rational(bound),
        holds=holds,
        weights=weights and list(map(format_rational, weights)),
    )


def ising_regime(model: IsingModel, degree: NumberLike, holds: bool) -> Document:
    """Whether degree · tanh(Jmax) < 1."""
    fields = {"items": list(model.names), "model": _ising(model)}
    return document("ising-regime", **fields, degree=format_rational(to_fraction(degree)), holds=holds)


def local_separation(
    graph: Any, gamma: int | None, convention: str, eta: int | None, pair: Any, separator: Iterable[Any]
) -> Document:
    """A smallest separator of a pair of nodes and, unless `eta` is None, that no pair needs more."""
    return document(
        "local-separation",
        **about_graph(graph),
        gamma=gamma,
        convention=convention,
        pair=pair and [node_name(graph, node) for node in pair],
        separator=pair and [node_name(graph, node) for node in separator],
        eta=eta,
    )


def about_graph(graph: Any) -> Document:
    edges = [[node_name(graph, a), node_name(graph, b)] for a, b in graph.edges() if a != b]
    return {"items": [node_name(graph, node) for node in graph], "graph": edges}


def _rational_model(model: Model) -> Document | None:
    """`about_model`, for a fact that needs the probabilities themselves."""
    if isinstance(model, IsingModel) and model.scale == "coupling":
        warn_uncertified("the checker needs rational probabilities; give tanh J or e^2J, not J")
        return None
    return about_model(model)


def about_model(model: Model, used: set[str] | None = None) -> Document | None:
    """The model's fields. A covariance or a table is cut down to the variables that are `used`."""
    if model._gaps or getattr(model, "_observed", None):
        warn_uncertified("the checker needs one law; with factors or pairwise deletion there is none")
        return None
    if isinstance(model, GaussianModel) and not model._is_rational:
        warn_uncertified("the checker needs a rational model, and this one has square roots")
        return None
    if isinstance(model, IsingModel):
        fits = can_sweep(model.n, "the answer") and _short_couplings(model)
        return {"items": list(model.names), "model": _ising(model)} if fits else None
    if isinstance(model, GaussianModel) and model.source == "precision":
        matrix = model.precision.to_strings()
        return {"items": list(model.names), "model": {"type": "precision", "matrix": matrix}}
    kept = [i for i, name in enumerate(model.names) if used is None or name in used]
    if isinstance(model, GaussianModel):
        law: Document = {"type": "covariance", "matrix": model.covariance.submatrix(kept).to_strings()}
    else:
        assert isinstance(model, DiscreteModel)
        law = {"type": "table", "rows": _table_rows(model, kept)}
    return {"items": names_of(kept, model.names), "model": law}


def _ising(model: IsingModel) -> Document:
    rows = [list(row) for row in model.parameters.rational_rows()]
    if model.scale == "tanh":
        rows = [[(1 + x) / (1 - x) for x in row] for row in rows]
    kind = "ising-couplings" if model.scale == "coupling" else "ising-weights"
    return {"type": kind, "matrix": Kernel(rows).to_strings()}


def _short_couplings(model: IsingModel) -> bool:
    """The checker's integers for rational couplings grow with their common denominator."""
    if model.scale != "coupling":
        return True
    entries = [x for row in model.parameters.rational_rows() for x in row]
    size = math.lcm(*(x.denominator for x in entries)) * sum(map(abs, entries)) * (2 * model.n + 1)
    if size > MAX_BITS:
        warn_uncertified("the couplings have too many digits for the checker; give tanh J instead")
    return size <= MAX_BITS


def _table_rows(model: DiscreteModel, kept: list[int]) -> list[Document]:
    counts: Counter[tuple[int, ...]] = Counter()
    states = zip(*model.codes[kept].tolist(), strict=True)
    for state, count in zip(states, model.counts or repeat(1), strict=False):
        counts[state] += count
    labels = [_labels(model.levels[i]) for i in kept]
    return [
        {
            "values": [label[code] for label, code in zip(labels, state, strict=True)],
            "weight": format_rational(n),
        }
        for state, n in sorted(counts.items())
    ]


def _labels(levels: Sequence[object]) -> list[str]:
    """Distinct levels must stay distinct as text, as 1 and "1" would not."""
    texts = list(map(str, levels))
    return texts if len(set(texts)) == len(texts) else [f"{k}: {text}" for k, text in enumerate(texts)]


def _walk_weights(precision: Kernel, bound: Fraction, holds: bool) -> list[Fraction] | None:
    """The Perron vector, as a witness that the checker can test in one pass; None at or next to a tie."""
    model = GaussianModel.from_precision(precision)
    weights = list(graphical.walk_summable(model).weights)
    slack = [
        bound * row[i] * weights[i] - sum(abs(x) * weights[j] for j, x in enumerate(row) if x and j != i)
        for i, row in enumerate(precision.rational_rows())
    ]
    if holds:
        return weights if min(slack) > 0 else None
    for part in nx.connected_components(model.graph):
        if sum(slack[i] * weights[i] for i in part) < 0:
            return [weight * (i in part) for i, weight in enumerate(weights)]
    return None
