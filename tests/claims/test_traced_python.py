"""Corners of Python in which a trace could differ from the function: it must agree, or end with its cause."""

import math
from collections import deque
from fractions import Fraction
from itertools import chain, combinations

import networkx as nx
import pytest

from exactpma import Kernel, assume, claim, maximise, spaces, tally, verify
from exactpma.graphical import GaussianModel
from exactpma.pma import check_signed

SPACE = spaces.matrices(2, "general", [-1, 0, 1], [1, 2])


def break_in_the_else_of_a_loop(K):
    rows = 0
    for row in K:
        rows += 1
        for x in row:
            if x < 0:
                break
        else:
            break
    return rows


def list_changed_after_it_is_returned(K):
    def support():
        found = [0]
        if K[0, 1] == 0:
            return found
        found.append(1)
        return found

    return len(support())


def name_changed_after_a_closure_is_returned(K):
    def scaling():
        factor = 1
        if K[0, 1] == 0:
            return lambda x: factor * x
        factor = 2
        return lambda x: factor * x

    return scaling()(K[0, 0])


def list_handed_out_before_a_return(K):
    def fill(blocks):
        block = []
        blocks.append(block)
        if K[0, 1] == 0:
            return
        block.append(1)

    fill(blocks := [])
    return len(blocks[0])


def list_picked_by_max(K):
    short, long = [], [0]
    if K[0, 1] == 0:
        max(short, long, key=len).append(1)
    return len(long)


def graph_built_under_an_if(K):
    graph, queue = nx.empty_graph(2), deque()
    if K[0, 1] != 0:
        graph.add_edge(0, 1)
    if K[1, 0] > 0:
        queue.append(1)
    return nx.is_connected(graph), len(queue)


def graph_changed_by_a_function(K):
    graph = nx.path_graph(2)
    if K[0, 1] != 0:
        nx.relabel_nodes(graph, {0: 5}, copy=False)
    return 5 in graph


def generator_that_reads_a_changing_list(K):
    def unseen():
        for i in range(2):
            if i not in seen:
                yield i

    seen, total = [], 0
    for i in unseen():
        seen.append(1)
        total += K[i, i]
    return total


def generator_that_reads_a_changing_name(K):
    def larger():
        for x in (K[0, 0], K[1, 1]):
            if x > best:
                yield x

    best = records = 0
    for x in larger():
        best, records = x, records + 1
    return records


def generator_with_an_effect(K):
    def entries(visited):
        for x in (K[0, 1], K[1, 0]):
            visited.append(x)
            yield x

    return any(entries(visited := [])), len(visited)


def generator_that_fills_a_list(K):
    def entries(items):
        for i in items:
            yield K[i, 1 - i]

    found = []
    for x in entries([0, 1]):
        found.append(x * x)
    return sum(found)


def iterator_in_a_list(K):
    rows = [iter(row) for row in K]
    if K[0, 1] == 0:
        next(rows[0])
    return next(rows[0], 7)


def iterators_under_map(K):
    rows = [iter(row) for row in K]
    if K[0, 1] == 0:
        sum(map(next, rows))
    return next(rows[0])


def iterators_under_zip(K):
    rows = {0: iter(K.rows[0])}.values()
    return K[0, 1] == 0 and next(zip(*rows, strict=True)), next(zip(*rows, strict=True))


def iterator_that_is_appended(K):
    rows = []
    rows.append(iter(K.rows[0]))
    return tuple(map(any, rows)), tuple(map(sum, rows))


def iterator_as_a_default(K):
    def entry(row=iter(K.rows[0])):  # noqa: B008
        return next(row)

    return K[0, 1] == 0 and entry(), entry()


def iterator_behind_a_method(K):
    row = {0: iter(K.rows[0])}.get
    return K[0, 1] == 0 and next(row(0)), next(row(0))


def hypothesis_that_is_caught(K):
    try:
        assume(K[0, 1] > 0)
    except BaseException:
        return 5
    return K[0, 0]


def sum_from_a_float_zero(K):
    total, row = 0.0, [1, 0.5]
    total += K[0, 0] + Fraction(1, 10**20)
    row[0] /= 3
    row[1] += K[1, 1] / 3
    return total, *row


SOURCELESS = {}
exec("def push(values): values.append(1)\ndef grow(values): values += [1]", SOURCELESS)
push, grow = SOURCELESS["push"], SOURCELESS["grow"]


def helpers_without_source(K):
    push(values := [])
    if K[0, 1] > 0:
        push(values)
    if K[1, 0] > 0:
        grow(values)
    return len(values)


def both_engines(function, space=SPACE):
    fast, plain = (tally(function, space, jobs=1, engine=engine) for engine in ("auto", "python"))
    assert fast.counts == plain.counts
    assert (fast.exact, plain.exact) == (True, True)
    return fast


@pytest.mark.parametrize(
    "function",
    [
        break_in_the_else_of_a_loop,
        list_changed_after_it_is_returned,
        name_changed_after_a_closure_is_returned,
        list_handed_out_before_a_return,
        list_picked_by_max,
        graph_built_under_an_if,
        generator_that_fills_a_list,
        sum_from_a_float_zero,
        helpers_without_source,
        lambda K: sum(map(K.minor, chain.from_iterable(combinations(range(2), r) for r in (1, 2)))),
        lambda K: sum(a * b for a, b in zip(*[iter(K.rows[0])] * 2, strict=True)),
        lambda K: K.to_sympy()[0, 1] == 0,
        lambda K: max((x for row in K for x in row if x), key=lambda x: 1 / x),
        lambda K: 0 in (1 / K[0, 1] if i else K[0, 1] for i in range(2)),
    ],
)
def test_the_trace_is_the_function(function):
    assert both_engines(function).engine_reason is None


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (graph_changed_by_a_function, "under a condition"),
        (generator_that_reads_a_changing_list, "changes an object"),
        (generator_that_reads_a_changing_name, "`best`"),
        (generator_with_an_effect, "changes an object"),
        (iterator_in_a_list, "iterator"),
        (iterators_under_map, "iterator"),
        (iterators_under_zip, "iterator"),
        (iterator_that_is_appended, "iterator"),
        (iterator_as_a_default, "iterator"),
        (iterator_behind_a_method, "iterator"),
        (lambda K: (any(row := iter(K.rows[0])), next(row, 9)), "iterator"),
        (lambda K: tuple(map(any, [iter(K.rows[0])] * 2)), "iterator"),
        (hypothesis_that_is_caught, "catch"),
        (lambda K: check_signed(K) == check_signed(K), "compares"),
    ],
)
def test_what_is_not_modelled_ends_the_trace(function, cause):
    assert cause in both_engines(function).engine_reason


def test_the_edges_of_a_model_are_a_tuple():
    space = spaces.positive_definite(2, [0, 1], [2])
    assert both_engines(lambda K: GaussianModel(K).edges == (), space).counts == {True: 1, False: 1}
    assert verify(claim(space)(lambda K: GaussianModel(K).edges != []), jobs=1).verdict == "undecided"


def test_a_graph_built_under_a_rare_condition_is_refuted():
    @claim(over=spaces.matrices(2, "symmetric", range(1, 500), [0]))
    def connected(K):
        graph = nx.empty_graph(2)
        if K[0, 1] != 321:
            graph.add_edge(0, 1)
        return nx.is_connected(graph)

    assert verify(connected, jobs=1).counterexample == Kernel([[0, 321], [321, 0]])


def test_an_extreme_with_a_long_denominator():
    tiny = Fraction(1, 10**15)
    best = maximise(lambda K: K.det() + 10**9 * K[0, 0], spaces.matrices(2, "symmetric", [0, tiny]), jobs=1)
    assert (best.value, best.engine) == (tiny**2 + 10**9 * tiny, "compiled")


@pytest.mark.parametrize(
    ("function", "value"),
    [
        (lambda K: math.prod(x for x in (0.1, 10**20 + 1)), Fraction(10**20 + 1, 10)),
        (lambda K: [K[0, 0] / (10 * K[0, 0]), 0.1].count(0.1), 2),
        (lambda K: {0.1: 5}.get(K[0, 0] / (10 * K[0, 0]), 0), 5),
        (lambda K: K[0, 0] / (10 * K[0, 0]) in {0.1: 5}, True),
        (lambda K: (-K).to_sympy()[0, 0] ** (1 / 3) <= -1, True),
        (lambda K: divmod(K[0, 0], 0.1)[1], 0),
        (lambda K: sorted([0.1, Fraction(10**19 + 1, 10**20)])[0] == 0.1, True),
        (lambda K: (Fraction(1, 10), 1) in [(0.1, 1)], True),
        (lambda K: max(x for x in (0.1, Fraction(10**19 + 1, 10**20))), Fraction(10**19 + 1, 10**20)),
    ],
)
def test_decimals_are_exact_wherever_they_are_written(function, value):
    assert both_engines(function).counts == {value: 36}


def test_the_size_of_a_complex_float_is_not_exact():
    assert not tally(lambda K: abs(complex(K[0, 0], 0)) > 1, SPACE, jobs=1, floats=True).exact


def test_a_comparison_of_two_sure_conditions_counts_as_one():
    @claim(over=SPACE)
    def bounded(K):
        return K[0, 1] + ((K[0, 0] > 0) == (K[1, 1] > 0)) < 2

    assert verify(bounded, jobs=1).verdict == "refuted"
