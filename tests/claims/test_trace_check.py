"""The check of a trace against its function, and the faults of the tracer that it was built to stop."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import Kernel, TracerError, assume, claim, note, spaces, tally, verify
from exactpma.claims import ClaimError, aim
from exactpma.claims.judge import Judge
from exactpma.claims.stages.tracing import check_trace, leaving_unchanged, traced
from exactpma.engines.layout import Layout
from exactpma.formula.evaluation import values_at
from exactpma.formula.flint_values import FlintEvaluator, as_flint, as_fractions
from tests.claims.generated_claims import compare

FREE = spaces.symbolic(2, "symmetric")
GRID = spaces.matrices(3, "symmetric", [-1, 0, 1], [0, 1])
PATTERN = np.array([[0, 1], [1, 0]])
TRIANGLE = nx.cycle_graph(3)
NESTED = {"graphs": [TRIANGLE]}
ITEMS, LOG = {0, 1}, []
REMOVE, NODES = TRIANGLE.remove_edge, TRIANGLE.nodes


def numpy_truth(K):
    assume(all(K[i, j] == 0 for i in range(2) for j in range(2) if ~(PATTERN[i, j] == 1)))
    return K.det() == 0


def normalised(A):
    return (x / A.det() for row in A.rows for x in row)


def lazy_inner_loop(K):
    return len([x for A in [K] if A.det() != 0 for x in normalised(A)]) == 4


def abandoned_trace(K):
    zeros = [(u, v) for u, v in TRIANGLE.edges if K[u, v] == 0]
    TRIANGLE.remove_edges_from(zeros)
    cycles = len(nx.cycle_basis(TRIANGLE))
    TRIANGLE.add_edges_from(zeros)
    return cycles == 0


def effect_in_note(K):
    faults = []

    def look():
        if K[0, 0] == 7:
            faults.append("K11")
        return "looked"

    note(look())
    return not faults


@pytest.mark.parametrize("function", [numpy_truth, lazy_inner_loop, effect_in_note])
def test_a_false_claim_is_refuted_by_its_formula(function):
    result = verify(claim(FREE)(function), jobs=1)
    assert (result.verdict, result.engine) == ("refuted", "prover")
    assert not function(result.counterexample)


def test_a_trace_that_is_given_up_leaves_the_graph_whole():
    assert tally(abandoned_trace, GRID, jobs=1).counts == {False: 64, True: 152}
    assert TRIANGLE.number_of_edges() == 3


def judged(function, space, goal=None):
    judge = Judge(claim(space)(function), goal)
    return judge, Layout(space.parts[0], judge.claim.labels)


def check(function, wrong, space=FREE, goal=None):
    """Offer the trace of `wrong` as that of `function`."""
    judge, layout = judged(function, space, goal)
    check_trace(judge, layout, {}, traced(Judge(claim(space)(wrong), goal), layout, {}))


def true(*_):
    return True


def all_zero(K):
    return assume(all(x == 0 for row in K.rows for x in row)) or K.det() == 0


def always_dividing(K):
    return 1 / K.det() != 0


def positive(K):
    return assume(K.det() > 0) or True


def two_flags(K):
    first, second = K[0, 0] == 7, K[1, 1] == -3
    return not first & second


WRONG_TRACES = [
    (numpy_truth, all_zero, FREE),  # what the tracer made of these three, before it was mended
    (lazy_inner_loop, always_dividing, FREE),
    (effect_in_note, true, FREE),
    (two_flags, true, FREE),
    (lambda K: K[0, 0] + K[1, 1] != 50 or K[0, 0] != 77 or K[0, 1] != 1234, true, FREE),
    (lambda K: not Fraction(100, 301) < K[0, 1] < Fraction(100, 299), true, FREE),
    (lambda K: K[0, 0] ** 3 != 4913, true, FREE),
    (lambda K: K[0, 0] % 1000 != 777, true, FREE),
    (lambda K: abs(K[0, 1]) != 91, true, FREE),
    (lambda K: math.floor(K[0, 1] / 10) != 77, true, FREE),
    (lambda K: (K[0, 0] - 70) ** 2 + (K[1, 1] + 31) ** 2 > 0, true, FREE),
    (lambda K: 1 / (K[0, 0] - 1001) != 0, true, FREE),
    (lambda K: K.det() <= 1001, lambda K: K.det() < 1001, FREE),
    (true, lambda K: K.det() != 1001, FREE),  # only the formula makes the comparison
    (true, lambda K: assume(K[0, 0] != 1001) or True, FREE),
    (true, lambda K: 1 / (K.trace() - 1001) != 0, FREE),
    (positive, lambda K: assume(K.det() > 0 or K[0, 1] == 1001) or True, FREE),  # outside the hypotheses
    (lambda K: K[0, 3] != 1001, true, spaces.symbolic(4, "positive-definite")),
    (lambda K: K.det() != 1001, true, spaces.symbolic(4, "signed")),
    (lambda K: K[0, 1].imag != 1001, true, spaces.symbolic(2, "hermitian")),
    (lambda K, z: z != K[0, 0] + 1001, true, spaces.symbolic(2, extra="z")),
    (lambda K: K.det() != 48, true, spaces.matrices(5, "general", [-1, 1])),
    (lambda n: n != 1001, true, spaces.of(range(5000))),
    (lambda K: str(K.rows) != str(GRID.parts[0].member(177, 0).rows), true, GRID),  # no comparison shows it
]


@pytest.mark.parametrize(("function", "wrong", "space"), WRONG_TRACES)
def test_a_wrong_trace_is_reported(function, wrong, space):
    check(wrong, wrong, space)
    with pytest.raises(TracerError, match=r"(?s)but its formula .* on the case.*fault in exactpma"):
        check(function, wrong, space)


def is_diagonal(K):
    return all(K[i, j] == 0 for i in range(K.n) for j in range(K.n) if i != j)


def is_given(K):
    return K.rows == ((1, 0, 3), (2, 2, 0), (3, 1, 1))


def is_a_path(G):
    return all(G.has_edge(u, v) == (v == u + 1) for v in range(6) for u in range(v))


COMPLEX = spaces.matrices(3, entries=[0, 1, 2, 3, "i", "1+i", "2+i", "3+i", "-i"])
RARE_BRANCHES = [
    (is_diagonal, spaces.matrices(4, field=5)),
    (is_diagonal, spaces.matrices(4, "symmetric", field=9)),
    (is_diagonal, COMPLEX),
    (is_diagonal, spaces.matrices(4, "hermitian", [0, 1, "i", "-i"], [1, 2])),
    (is_given, spaces.matrices(3, field=4)),
    (is_given, spaces.matrices(3, field=11)),
    (is_given, COMPLEX),
    (lambda K: assume(K.det() != 0) or is_given(K), spaces.matrices(3, field=7)),
    (lambda K: Kernel.identity(3) == K, COMPLEX),
    (lambda K: K[0, 1] == 777 and K[1, 0] == 500, spaces.matrices(2, field=1009)),
    (lambda K: K[0, 0] == 3 and K[1, 0] == 2 and K[0, 1] ** 2 == -1 and K[1, 1].imag < 0, COMPLEX),
    (is_a_path, spaces.graphs(6)),
    (lambda G: G.number_of_edges() == 21, spaces.graphs(7)),
]


@pytest.mark.parametrize("forks", [False, True])
@pytest.mark.parametrize(("is_rare", "space"), RARE_BRANCHES)
def test_a_wrong_branch_that_left_no_mark_on_the_formula_is_reported(is_rare, space, forks):
    def answering(answer):
        def merging(case):
            if is_rare(case):
                return answer
            return True

        def forking(case):
            answers = [True]
            if is_rare(case):
                answers.append(answer)
            return answers[-1]

        return forking if forks else merging

    judge, layout = judged(answering(False), space)
    wrong_judge, _ = judged(answering(True), space)
    wrong = layout.trace(wrong_judge.test, {})
    check_trace(wrong_judge, layout, {}, wrong)
    with pytest.raises(TracerError, match="gives False, but its formula gives True"):
        check_trace(judge, layout, {}, wrong)


@pytest.mark.parametrize("goal", ["tally", "maximise"])
def test_a_wrong_value_is_reported(goal):
    space = spaces.matrices(3, "general", range(100))
    with pytest.raises(TracerError, match="gives 2, but its formula gives 1"):
        check(lambda K: 2 if K[0, 1] == 77 else 1, lambda K: 1, space, goal)


def test_an_object_that_tracing_changed_is_reported():
    graph = nx.cycle_graph(3)
    judge, layout = judged(lambda K: graph.has_edge(0, 1), GRID)
    with pytest.raises(TracerError, match="changed an object"), leaving_unchanged(judge, layout, {}):
        graph.remove_edge(0, 1)


@dataclass
class Settings:
    graph: nx.Graph
    shared = TRIANGLE


class Counting:
    def __len__(self):
        LOG.append(1)
        return 1


SETTINGS, COUNTING = Settings(TRIANGLE), Counting()


@pytest.mark.parametrize(
    "change",
    [
        lambda: TRIANGLE.remove_edge(0, 1),
        lambda graph=TRIANGLE: graph.clear(),
        lambda: NESTED["graphs"][0].add_node(9),
        lambda: SETTINGS.graph.add_node(9),
        lambda: Settings.shared.add_node(9),
        lambda: REMOVE(0, 1),
        lambda: TRIANGLE.nodes[0].update(colour=1),
        lambda: NODES[0].update(colour=1),
        lambda: nx.set_edge_attributes(TRIANGLE, 5, "weight"),
        lambda: np.fill_diagonal(PATTERN, 5),
        lambda: PATTERN[0].fill(5),
        lambda: operator.setitem(NESTED, "more", 1),
        lambda: operator.ior(ITEMS, {2}),
        lambda: len(COUNTING),
        lambda: note(LOG.append(1)),
    ],
)
def test_tracing_changes_nothing(change):
    def state():
        return repr((TRIANGLE.adj, TRIANGLE.nodes.data(), PATTERN, list(NESTED), ITEMS, LOG))

    before = state()
    with pytest.raises(Exception, match=r"test_trace_check.py, line \d+: .*it ") as refusal:
        traced(*judged(lambda K: (change(), K[0, 0] > 0)[1], FREE), {})
    assert (refusal.typename, state()) == ("NotTraced", before)


def slack(K):
    return float(K.det()) / 2 + math.hypot(K[0, 0], 1)


def test_floats_and_text_in_a_remark_do_not_stop_a_proof():
    def remarking(K):
        note(f"{K} has the trace {float(K.trace()):.2f}, " + ", ".join(str(x) for x in K.rows[0]))
        aim(slack(K) + math.sqrt(2) * K[0, 0].numerator)
        return K[0, 1] ** 2 >= 0

    assert verify(claim(FREE)(remarking), jobs=1).verdict == "proved"


def misspelt(K):
    LOG += [1]  # noqa: F823, F841
    return True


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (lambda K: aim(1 / K[0, 0]) or True, "ZeroDivisionError"),
        (lambda K: aim(math.sqrt(K[0, 1])) or True, "ValueError"),
        (misspelt, "UnboundLocalError"),
    ],
)
def test_an_error_of_the_function_is_its_own(function, error):
    with pytest.raises(ClaimError, match=error):
        verify(claim(GRID)(function), jobs=1)


def test_a_cache_never_hands_back_a_recorded_number():
    doubled = cache(lambda x: 2 * x)
    assert verify(claim(FREE)(lambda K: doubled(K[0, 0]) == 2 * K[0, 0]), jobs=1).verdict == "proved"
    assert {type(doubled(Fraction(k))) for k in range(-30, 31)} == {Fraction}


ENTRIES = st.one_of(st.integers(-2, 2), st.fractions(-(10**30), 10**30, max_denominator=10**30)).map(Fraction)


@given(st.lists(ENTRIES, min_size=3, max_size=3))
def test_the_checks_quick_values_are_the_references(entries):
    def every_operation(K):
        a, b, c = K[0, 0], K[0, 1], K[1, 1]
        ratio = a / K.det() + b % c if a < b or a == c else -(b**3)
        return (max(ratio, a // c) <= min(abs(a - b), K.det())) == (a != 0)

    judge, layout = judged(every_operation, FREE)
    trace = layout.trace(judge.test, {})
    roots, point = [trace.raises, *trace.results], dict(zip(("K11", "K12", "K22"), entries, strict=True))
    quick, reference = FlintEvaluator(roots).at(as_flint(point)), values_at(roots, point)
    assert as_fractions({node: quick[node] for node in reference}) == reference


def test_generated_claims_are_traced_rightly():
    traces = [compare(seed, check=seed < 20) for seed in range(300)]
    assert traces.count(True) > 240


@pytest.mark.parametrize("space", [FREE, GRID])
def test_a_formula_that_never_reads_the_case_is_pointed_out(space):
    idle = verify(claim(space)(lambda K: all(K[i, i] > 0 for i in range(K.n) if i > K.n)), jobs=1)
    assert "Warning: its formula does not depend on the entries" in str(idle)
    assert verify(claim(space)(lambda K: K[0, 1] ** 2 >= 0), jobs=1).warning is None


@pytest.mark.parametrize(
    "answer",
    [
        "any(x * x >= 0 for x in K.rows[0])",
        "all(x * x >= 0 for x in K.rows[0])",
        "tuple(x for x in K.rows[0])[1] ** 2 >= 0",
    ],
)
def test_a_claim_without_source_is_proved_on_every_python(answer):
    """From 3.14, these calls compile to an `is`, which a function without source may not use."""
    assert verify(claim(FREE)(eval(f"lambda K: {answer}")), jobs=1).verdict == "proved"


def test_annotations_and_defaults_are_bound_as_python_binds_them():
    def annotated(K: "unknown", /, shift: int = 1, *rest: int, scale: int = 2, **more: int) -> bool:  # noqa: F821
        return scale * K[0, 1] ** 2 + shift > len(rest) + len(more)

    assert verify(claim(FREE)(annotated), jobs=1).verdict == "proved"
