"""The graphical claims can fail: each true one is refuted once the code beneath it is broken."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import networkx as nx
import pytest

from exactpma import verify
from exactpma.graphical import (
    GaussianModel,
    IsingModel,
    chow_liu,
    cmit,
    sample_bounds,
    walk_summable,
)
from exactpma.graphs import girth, local_separator, separates
from exactpma.spaces.trial import Unmet
from proofs_checks.graphical import (
    chow_liu as chow_liu_claims,
    cmit_consistency,
    correlation_decay,
    degree_separator,
    gaussoids,
    girth_separation,
    lower_bounds,
    markov_property,
    neighbour_information,
    tree_factorisation,
    treewidth_separation,
    variation_distance,
    walk_sum_decay,
    zero_information,
)

independent = IsingModel.independent


def always_a_star(model):
    return replace(chow_liu(model), edges=tuple((0, v) for v in range(1, model.n)))


def one_step_short(graph, i, j, given, gamma, convention):
    return separates(graph, i, j, given, gamma, "shorter")


def halved_norm(model):
    result = walk_summable(model)
    return replace(result, norm=replace(result.norm, lower=result.norm.lower / 2))


class precision_sometimes:
    def __init__(self, matrix):
        self.models = GaussianModel(matrix), GaussianModel.from_precision(matrix)

    def independent(self, i, j, given):
        return self.models[bool(given)].independent(i, j, given)


FAULTS = [
    (
        zero_information.cmi_zero_iff_independent,
        IsingModel,
        "independent",
        lambda m, i, j, _: independent(m, i, j),
    ),
    (zero_information.cmi_zero_iff_independent, GaussianModel, "cmi", lambda *_: Fraction(1, 10**40)),
    (markov_property.separation_implies_independence, markov_property, "combinations", lambda *_: [(0, 1)]),
    (correlation_decay.ising_correlation_decay, correlation_decay, "permutations", combinations),
    (neighbour_information.least_neighbour_cmi, neighbour_information, "combinations", lambda *_: [(0, 1)]),
    (
        markov_property.independence_implies_separation_repaired,
        markov_property,
        "separates",
        lambda *a: separates(*a[:3]),
    ),
    (gaussoids.gaussoid_axioms, gaussoids, "GaussianModel", precision_sometimes),
    (tree_factorisation.tree_factorisation, tree_factorisation, "prod", sum),
    (chow_liu_claims.chow_liu_maximum_likelihood, chow_liu_claims, "chow_liu", always_a_star),
    (
        degree_separator.degree_separator,
        degree_separator,
        "local_separator",
        lambda *a: local_separator(*a, 3),
    ),
    (girth_separation.girth_local_separation_repaired, girth_separation, "girth", lambda g: girth(g) + 1),
    (walk_sum_decay.walk_sum_decay, walk_sum_decay, "separates", one_step_short),
    (walk_sum_decay.walk_sum_decay, walk_sum_decay, "walk_summable", halved_norm),
    (cmit_consistency.cmit_exact_statistics, cmit_consistency, "cmit", lambda m, eta, t: cmit(m, 0, t)),
    (
        variation_distance.variation_zero_iff_independent_repaired,
        IsingModel,
        "variation",
        lambda *_: Fraction(1, 10**40),
    ),
    (
        lower_bounds.slide_bound_weaker_repaired,
        lower_bounds,
        "sample_bounds",
        lambda p, c: sample_bounds(p, 1),
    ),
]


@pytest.mark.parametrize(
    ("claim", "owner", "name", "fault"), FAULTS, ids=[f"{row[0].name}:{row[2]}" for row in FAULTS]
)
def test_a_fault_refutes_the_claim(monkeypatch, claim, owner, name, fault):
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, fault)
        result = verify(claim, jobs=1, engine="python")  # the tracer models the sound library
    assert result.verdict == "refuted"
    case = result.counterexample
    with suppress(Unmet):  # without the fault, the case may miss a hypothesis
        assert claim(*case) if isinstance(case, tuple) else claim(case), "the fault alone must be to blame"


def test_the_graph_counterexamples_are_the_smallest():
    assert nx.is_isomorphic(verify("girth-local-separation", jobs=1).counterexample, nx.cycle_graph(4))
    found = verify("treewidth-local-separation", jobs=1).counterexample
    assert nx.is_isomorphic(found, nx.complete_bipartite_graph(2, 3))


@pytest.mark.parametrize("name", ["independence-implies-separation", "cmit-without-genericity"])
def test_a_path_cancels_an_edge_on_three_variables(name):
    precision = verify(name, jobs=1).counterexample
    covariance = precision.to_sympy().inv()
    assert precision.n == 3
    assert any(precision[i, j] and not covariance[i, j] for i in range(3) for j in range(i))


def test_the_variation_distance_needs_four_spins_and_a_field_to_mislead():
    weights = verify("variation-zero-iff-independent", jobs=1).counterexample
    assert weights.n == 4
    assert any(weights[i, i] != 1 for i in range(4))
    assert variation_distance.variation_zero_iff_independent_repaired(weights)


def test_the_slides_bound_first_exceeds_the_journals_on_three_nodes():
    assert verify("slide-bound-weaker", jobs=1).counterexample == (3, 2)


def test_treewidth_on_known_graphs():
    graphs = [nx.empty_graph(3), nx.star_graph(4), nx.cycle_graph(6), nx.wheel_graph(6), nx.complete_graph(5)]
    assert list(map(treewidth_separation._treewidth, graphs)) == [0, 1, 2, 3, 4]
