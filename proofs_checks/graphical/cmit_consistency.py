"""From exact statistics CMIT finds the graph, provided that no edge is cancelled by other paths."""

from exactpma import Kernel, assume, claim
from exactpma.claims import note
from exactpma.graphical import cmit, recovering_thresholds, walk_summable
from exactpma.graphs import local_separation
from proofs_checks.graphical._models import (
    equal_strengths,
    gaussian,
    ising,
    on_every_graph,
    statements,
    support,
    told,
    two_strengths,
)


@claim(
    over=(two_strengths(3) + equal_strengths(4)).up_to("relabelling") + on_every_graph(5),
    deep=two_strengths(4).up_to("relabelling") + on_every_graph(5, 6),
)
def cmit_exact_statistics(precision: Kernel) -> bool:
    """If exact separators of at most η nodes exist, and no such set makes the ends of an edge independent,
    then some threshold makes CMIT return the graph: Gaussian and Ising."""
    graph = support(precision)
    eta = local_separation(graph).eta
    on_edges = [(i, j, given) for i, j, given in statements(precision.n, eta) if graph.has_edge(i, j)]
    models = [gaussian(precision), ising(precision)]
    generic = [model for model in models if not any(model.independent(*test) for test in on_edges)]
    assume(bool(generic))
    for model in generic:
        thresholds = recovering_thresholds(model, graph, eta)
        if not thresholds.exists or set(cmit(model, eta, thresholds.lower).edges) != set(graph.edges):
            return False
    return True


@claim(over=two_strengths(4), expected="refuted")
def cmit_without_genericity(precision: Kernel) -> bool:
    """For every walk-summable model with exact separators of at most η nodes, some threshold makes CMIT
    return the graph."""
    graph, model = support(precision), gaussian(precision)
    assume(walk_summable(model).holds)
    eta = local_separation(graph).eta
    if recovering_thresholds(model, graph, eta).exists:
        return True
    for i, j, given in statements(precision.n, eta):
        if graph.has_edge(i, j) and model.independent(i, j, given):
            note(f"with this precision matrix, {told(i, j, given)} are independent, yet adjacent")
    return False
