"""Linear structural equations: each variable is a weighted sum of its parents, plus noise of its own."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from exactpma.graphical.models.variables import Pair, arrows_of, has_numbered_labels, index_of
from exactpma.linalg.domains import RATIONALS, SQUARE_ROOTS
from exactpma.linalg.kernel import Kernel
from exactpma.numbers.conversion import Number, to_number
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.libraries import nx


def solve_equations(
    coefficients: Any, variances: Any, names: Iterable[object] | None
) -> tuple[Kernel, tuple[Pair, ...], bool]:
    """The covariance, the arrows, and whether numbers among the nodes are labels."""
    if isinstance(coefficients, Mapping):
        if not all(isinstance(key, tuple) and len(key) == 2 for key in coefficients):
            raise InputError("a key of the coefficients is no pair; give {(parent, child): coefficient}")
        coefficients = nx.DiGraph([(*arrow, {"weight": x}) for arrow, x in coefficients.items()])
    effects = (
        _of_graph(coefficients, names) if isinstance(coefficients, nx.Graph) else Kernel(coefficients, names)
    )
    effects.require("real numbers", RATIONALS, SQUARE_ROOTS)
    numbered = has_numbered_labels(coefficients, names)
    if numbered and isinstance(variances, Mapping):
        variances = {str(label): x for label, x in variances.items()}
    n, noise = effects.n, _variances(variances, effects.names)
    dag = nx.DiGraph([(i, j) for i, row in enumerate(effects) for j, x in enumerate(row) if x])
    dag.add_nodes_from(range(n))
    arrows = arrows_of(dag, effects.names)
    rows: list[list[Number]] = [[Fraction(0)] * n for _ in range(n)]
    earlier: list[int] = []
    for child in nx.topological_sort(dag):
        earlier.append(child)
        parents = [(rows[i], effects[i, child]) for i in dag.pred[child]]
        for other in earlier:
            noise_term = noise[child] if other == child else Fraction(0)
            rows[child][other] = rows[other][child] = sum((row[other] * x for row, x in parents), noise_term)
    return Kernel(rows, effects.names), arrows, numbered


def _of_graph(graph: "nx.DiGraph", names: Iterable[object] | None) -> Kernel:
    """Nodes that are indices keep their places. Other nodes are the variables' names."""
    if not graph.is_directed() or graph.is_multigraph():
        raise InputError("structural equations need one arrow from each parent; give a networkx.DiGraph")
    labels = None if names is None else list(map(str, names))
    if labels is None and set(graph) == set(range(len(graph))):
        labels = [str(graph.nodes[i].get("name", i + 1)) for i in range(len(graph))]
        place = {i: i for i in graph}
    elif labels is None:
        labels, place = list(map(str, graph)), {node: i for i, node in enumerate(graph)}
    else:
        numbered = has_numbered_labels(graph, names)
        place = {node: index_of(str(node) if numbered else node, labels) for node in graph}
    rows: list[list[Any]] = [[0] * len(labels) for _ in labels]
    for parent, child, weight in graph.edges(data="weight", default=1):
        rows[place[parent]][place[child]] = weight
    return Kernel(rows, labels)


def _variances(variances: Any, names: tuple[str, ...]) -> list[Number]:
    if isinstance(variances, Mapping):
        given = {index_of(key, names): x for key, x in variances.items()}
        variances = [given.get(i, 1) for i in range(len(names))]
    elif isinstance(variances, str) or not isinstance(variances, Iterable):
        variances = [variances] * len(names)
    values = list(map(to_number, variances))
    if len(values) != len(names):
        raise InputError(f"{len(values)} variances for {len(names)} variables; give one for each")
    for name, value in zip(names, values, strict=True):
        if value < 0:
            raise InputError(f"the variance of the noise of {quoted(name)} is negative; give 0 or more")
    return values
