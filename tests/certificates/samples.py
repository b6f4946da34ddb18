"""One valid certificate of each kind, built from real answers."""

import json
import random
from fractions import Fraction
from functools import cache
from pathlib import Path

import networkx as nx

from exactpma import Kernel, certificates, graphical, graphs, pma, principal_minors, read_matrix, read_minors
from exactpma.certificates.documents import document
from exactpma.checker import Refused, recheck
from exactpma.checker.verdict import FORMAT
from exactpma.formula.nodes import TRUE, ZERO, Formula, at_most, less, power, var
from exactpma.minors.table import minors_in_mask_order
from exactpma.prover import decide

EVERY_SIZE = Path(__file__).parents[1] / "formats" / "certificate-every-size-3.json"
CASES = Path(__file__).parents[1] / "cases"


def verdict(certificate, timeout=60):
    return recheck(json.dumps(certificate), timeout)


def minors_certificate(kernel, subsets):
    """No command writes this kind. It has the fields of a solution, but for the family."""
    fields = certificates.solution(kernel, {tuple(s): kernel.minor(s) for s in subsets if s}, "general")
    return {key: fields[key] for key in fields if key not in ("symmetric", "family")} | {"kind": "minors"}


def with_fact(counterexample, fact):
    nested = {key: value for key, value in fact.items() if key not in ("format", "version")}
    return counterexample | {"case": [*counterexample["case"], {"label": "a further fact"} | nested]}


def accepted(certificate):
    try:
        return verdict(certificate).valid
    except Refused:
        return False


def solved(minors, kind="signed"):
    result = pma.solve_pma(minors, kind=kind)
    if result.status == "solved":
        return certificates.solution(result.kernel, result.compared, kind)
    return certificates.no_solution(minors, result.witness, kind)


def finding(kernel, name):
    return certificates.kernel_properties(kernel, {name: getattr(pma, f"check_{name}")(kernel)})


def independence(model, left, right, given):
    return certificates.independence(
        model, left, right, given, graphical.ci(model, left, right, given).status
    )


def learned(model, eta, threshold, test="cmi"):
    result = graphical.cmit(model, eta, threshold, test=test)
    return certificates.cmit(model, eta, threshold, result.edges, result.separators, test)


def tree(model):
    result = graphical.chow_liu(model)
    return certificates.chow_liu(model, result.edges, result.unique)


def separated(graph, gamma, convention):
    found = graphs.local_separation(graph, gamma, convention)
    return certificates.local_separation(
        graph, gamma, convention, found.eta, found.worst_pair, found.separator
    )


def cut_transposed_pair(n, rng):
    """Equal minors but no similarity: one side of a cut of rank one is transposed."""
    half, weights = n // 2, [rng.randint(1, 9) for _ in range(n)]
    a = [
        [weights[i] * weights[j] if (i < half) != (j < half) else rng.randrange(1, 1000) for j in range(n)]
        for i in range(n)
    ]
    return a, [[a[j][i] if max(i, j) < half else a[i][j] for j in range(n)] for i in range(n)]


@cache
def _samples():
    def matrix(name):
        return read_matrix(CASES / f"{name}.csv")

    pair, general = matrix("one-attracting-pair"), Kernel([[1, 2, 3], [5, 7, 11], [13, 17, 23]], "xyz")
    scaled = Kernel([[general[j, i] * 2**i / 2**j for j in range(3)] for i in range(3)], "xyz")
    chain = Kernel([[4, 2, 1], [2, 4, 2], [1, 2, 4]])
    path = graphical.GaussianModel.from_precision([[3, 1, 0], [1, 3, 1], [0, 1, 3]])
    table = graphical.DiscreteModel.from_probabilities(
        {("a", "x"): 1, ("a", "y"): 2, ("b", "x"): 3, ("b", "y"): 6}
    )
    ising = graphical.IsingModel.from_weights([[2, 3, 1], [3, 1, 5], [1, 5, 1]])
    couplings = graphical.IsingModel.from_couplings([[1, "1/2", 0], ["1/2", 0, "-1/4"], [0, "-1/4", 0]])
    walk = certificates.walk_summability(path.precision, Fraction(1, 2), True)
    square = Formula(TRUE, at_most(ZERO, power(var("x"), 2)))
    outside = matrix("perturbed-diagonal")
    cut = certificates.equivalence(pma.equivalent(*cut_transposed_pair(4, random.Random(0))))
    facts = finding(outside, "admissible"), finding(outside, "signed")
    return {
        "solution": solved(principal_minors(pair)),
        "solution-symmetric": solved(principal_minors(chain), "symmetric"),
        "solution-roots": solved(read_minors(CASES / "irrational.minors.txt")),
        "solution-several-roots": solved(read_minors(CASES / "cancelling-roots.minors.txt")),
        "solution-partial": certificates.solution(chain, dict(principal_minors(chain, 2))),
        "no-solution": solved(read_minors(CASES / "no-signed-solution.minors.txt")),
        "no-symmetric-solution": solved(principal_minors([[1, 1], [-1, 1]]), "symmetric"),
        "no-matrix": solved(
            minors_in_mask_order([0, 0, -1, 0, -1, -1, 2, 0, -1, -1, 2, -1, 2, 2, 5]), "general"
        ),
        "equivalence": certificates.equivalence(pma.equivalent(general, scaled)),
        "equivalence-cut": cut,
        "equivalence-swept": cut | {"blocks": [{"subset": cut["items"]}]},
        "inequivalence": certificates.equivalence(pma.equivalent([[1, 2], [3, 4]], [[1, 5], [7, 4]])),
        "signed": finding(pair, "signed"),
        "dense": finding(pair, "dense"),
        "condition3": finding(pair, "condition3"),
        "not-condition3": finding(matrix("tournament"), "condition3"),
        "admissible": finding(pair, "admissible"),
        "inadmissible": finding(matrix("perturbed-diagonal"), "admissible"),
        "identifiable": finding(pair, "identifiable"),
        "not-identifiable": finding(matrix("bowtie"), "identifiable"),
        "independent": independence(chain, [0], [2], [1]),
        "dependent": independence(path, [0], [2], []),
        "undefined": independence([[1, 1, 1], [1, 1, 1], [1, 1, 2]], [0], [2], [1]),
        "independent-table": independence(table, [0], [1], []),
        "independent-ising": independence(ising, [0], [2], [1]),
        "independent-couplings": independence(couplings, [0], [2], [1]),
        "structure": certificates.structure(matrix("unfaithful.covariance"), "111110111111111111111111"),
        "cmit": learned(chain, 1, "0.01"),
        "cmit-ising": learned(ising, 1, "0.01"),
        "chow-liu": tree(chain),
        "walk-summable": certificates.walk_summability(matrix("chord-039.precision"), None, True),
        "not-walk-summable": certificates.walk_summability(matrix("chord-039039.precision"), None, False),
        "walk-summable-weights": walk | {"weights": ["5", "7", "5"]},
        "ising-regime": certificates.ising_regime(couplings, 2, True),
        "local-separation": separated(nx.cycle_graph(6), 3, "at-most"),
        "counterexample": with_fact(
            certificates.counterexample("all-admissible", "", (outside, 3)),
            certificates.bundle(facts, "items", "kernel"),
        ),
        "proof": certificates.proof("square", "", square, decide(square).proof),
        "every-size": json.loads(EVERY_SIZE.read_bytes())["facts"][0] | {"format": FORMAT, "version": 3},
        "refutation": certificates.refutation("positive", "", Formula(TRUE, less(ZERO, var("x"))), {"x": 0}),
        "implication": certificates.implication(graphical.implies("12|, 13|2", "13|")),
        "non-implication": certificates.implication(graphical.implies("12|", "12|3")),
        "unrealisable": certificates.realisation(graphical.realise("001111")),
        "realisable": document(
            "realisable", cinet="0", centre=[["1", "0"], ["0", "1"]], radius="1/1000", equations=["12|"]
        ),
        "counterexample-model": certificates.counterexample("faithful", "It is faithful.", path),
        "minors": minors_certificate(general, [[0], [0, 1, 2]]),
        "point-masses": certificates.point_masses(outside, [[0], [0, 1]]),
        "counterexample-graph": certificates.counterexample("girth", "", nx.cycle_graph(4), labels=["G"]),
    }


def samples():
    return json.loads(json.dumps(_samples()))


def places(value, path=()):
    """Every place in a JSON value, with what is there."""
    yield path, value
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


REMOVED = object()


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    if len(path) > 1:
        copy[path[0]] = replaced(value[path[0]], path[1:], new)
    elif new is REMOVED:
        del copy[path[0]]
    else:
        copy[path[0]] = new
    return copy
