"""Every back end gives every operation the meaning that exact evaluation gives it."""

import json
import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import z3

from exactpma import certificates
from exactpma.census.columns import IntColumn, RationalColumn, evaluate_columns
from exactpma.checker import recheck
from exactpma.checker.spelling import Speller
from exactpma.engines.compiled.integers import OUTER
from exactpma.engines.compiled.lowering import Unknown
from exactpma.engines.compiled.spectral import program_for
from exactpma.engines.invariance import is_unchanged
from exactpma.engines.search.charts import REALS
from exactpma.engines.search.landscape import Landscape
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.formula.flint_values import FlintEvaluator, as_flint
from exactpma.formula.text import LatexSpeller
from exactpma.prover.points import in_floats
from exactpma.prover.smt import z3_term
from tests.prover.building import decided

X, Y = nodes.var("x"), nodes.var("y")
P, Q = nodes.less(X, Y), nodes.at_most(Y, nodes.ZERO)
SAMPLES = [
    *(X, nodes.const(Fraction(-3, 2)), nodes.TRUE, nodes.power(X, 3), nodes.det([[X, Y], [nodes.ONE, X]])),
    *(nodes.make(op, [X]) for op in ("neg", "abs", "floor")),
    *(nodes.make(op, [X, Y]) for op in ("add", "sub", "mul", "div", "mod", "min", "max", "lt", "le", "eq")),
    *(nodes.make(op, [P, Q]) for op in ("and", "or", "iff")),
    *(nodes.eigenvalue([[X, Y], [Y, X]], 1), nodes.root(nodes.power(X, 3), 3)),  # rational at every point
    *(nodes.select(Q, X, Y), nodes.negation(nodes.equal(X, Y))),
]
VALUES = [Fraction(k, 2) for k in (-4, -1, 0, 1, 2, 8)]  # floats hold their sums, products and quotients
POINTS = list(product(VALUES, repeat=2))
each_operation = pytest.mark.parametrize("node", SAMPLES, ids=lambda node: node.op)


def exactly(node):
    return [evaluate([node], {"x": x, "y": y})[0] for x, y in POINTS]


def has_value(node, value):
    if node.op in nodes.LOGIC:
        return nodes.iff(node, nodes.truth(value))
    return nodes.equal(node, nodes.const(value))


def by_folding_constants(node):
    return [nodes.substitute([node], {X: nodes.const(x), Y: nodes.const(y)})[0].value for x, y in POINTS]


def by_flint(node):
    evaluator = FlintEvaluator([node])
    return [evaluator.at(as_flint({"x": x, "y": y}))[node] for x, y in POINTS]


def by_the_provers_floats(node):
    (values,) = in_floats([node], "xy", np.array(POINTS, float))
    return values > 0 if node.op in nodes.LOGIC else values


def by_the_searchs_floats(node):
    heights = Landscape({X: REALS, Y: REALS}, [], node).scores(np.array(POINTS, float))[:, 1]
    return heights > 0 if node.op in nodes.LOGIC else heights


def by_the_compiled_engine(node):
    is_test = node.op in nodes.LOGIC
    program = program_for(
        [node] * is_test, [node] * (not is_test), dict.fromkeys("xy", Unknown(VALUES, OUTER))
    )
    codes = dict(zip("xy", np.divmod(np.arange(len(POINTS)), len(VALUES)), strict=True))
    tests, words = program.run(codes, len(POINTS), compiled=False)
    return tests[0] if is_test else [program.numbers(case)[0] for case in words.T]


def by_the_census(node):
    columns = dict(zip((X, Y), (2 * np.array(POINTS)).astype(np.int64).T, strict=True))
    (found,) = evaluate_columns(
        [node],
        lambda unknown: RationalColumn(IntColumn.of(columns[unknown]), IntColumn.of(2)),
        RationalColumn.constant,
    )
    if node.op in nodes.LOGIC:
        return np.broadcast_to(found, len(POINTS))
    return np.broadcast_to(found.top.values / found.bottom.values, len(POINTS))


def by_z3(node):
    term, found = nodes.fold([node], z3_term)[node], []
    for x, y in POINTS:
        value = z3.simplify(z3.substitute(term, (z3.Real("x"), z3.RealVal(x)), (z3.Real("y"), z3.RealVal(y))))
        found.append(z3.is_true(value) if node.op in nodes.LOGIC else value.as_fraction())
    return found


def test_each_operation_has_a_sample():
    assert sorted(node.op for node in SAMPLES) == sorted(nodes.OPERATIONS)


@each_operation
@pytest.mark.parametrize(
    "back_end",
    [
        by_folding_constants,
        by_flint,
        by_the_provers_floats,
        by_the_searchs_floats,
        by_the_compiled_engine,
        by_the_census,
        by_z3,
    ],
)
def test_values_at_zeros_and_ties(back_end, node):
    if node.is_irrational and back_end in (by_the_census, by_z3):
        pytest.skip("a census runs such a function in Python, and z3 gets an unknown with its definition")
    assert list(map(float, back_end(node))) == pytest.approx(list(map(float, exactly(node))), abs=1e-12)


@each_operation
def test_the_checker_finds_the_same_values(node):
    for (x, y), value in zip(POINTS, exactly(node), strict=True):
        formula = nodes.Formula(nodes.TRUE, nodes.negation(has_value(node, value)))
        assert recheck(json.dumps(certificates.refutation("claim", "", formula, {"x": x, "y": y}))).valid


@each_operation
def test_the_prover_expands_it_as_the_checker_does(node):
    number = nodes.select(node, X, Y) if node.op in nodes.LOGIC else node
    square = nodes.power(nodes.add(number, Y), 2)
    expanded = nodes.add(nodes.mul(number, nodes.add(number, nodes.add(Y, Y))), nodes.mul(Y, Y))
    assert decided(nodes.Formula(nodes.TRUE, nodes.equal(square, expanded))).verdict == "proved"


@each_operation
def test_the_normal_form_tells_a_change_from_none(node):
    assert is_unchanged([node], {X: nodes.sub(nodes.add(X, Y), Y)})
    assert is_unchanged([node], {X: nodes.add(X, nodes.ONE)}) == (node.op in ("const", "truth"))


@each_operation
def test_a_pickle_gives_the_same_node(node):
    assert pickle.loads(pickle.dumps(node)) is node


@pytest.mark.parametrize("speller", [Speller, LatexSpeller])
def test_no_two_are_spelled_alike(speller):
    assert len({speller({}, [node])(node) for node in SAMPLES}) == len(SAMPLES)
