"""A decimal is its fraction wherever it goes, with source or without. Else the verdict is not exact."""

import functools
import itertools
import traceback
from bisect import bisect
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import claim, spaces, verify
from exactpma.tracing.exact_python.running import exact

TENTH = spaces.matrices(2, "symmetric", ["1/10"], ["1/10", "3/10"])
SMALL, GRID, ALLOWED, COUNTS = 0.1, [0.1, 0.3], {0.1, 0.3}, Counter({0.1: 1})


def without_source(text):
    exec(text, names := {"Fraction": Fraction})
    return names["f"]


def is_large(x):
    return x >= 0.1


@pytest.mark.parametrize("engine", ["auto", "python"])
@pytest.mark.parametrize(
    "function",
    [
        lambda K: {K[0, 1], SMALL} == {0.1},
        lambda K: Counter([K[0, 1]])[0.1] == 1,
        lambda K: bisect([0.1, 0.2], K[0, 1]) == 1,
        lambda K: bool(np.array([K[0, 1], 0.2]).sum() == 0.3),
        lambda K: any({K[0, 0]} == {t} for t in GRID),
        lambda K: any({K[0, 0]} == {t} for (t,) in itertools.product(GRID)),
        lambda K: len(list(itertools.takewhile(is_large, K.rows[0]))) == 2,
        lambda K, least=0.1: {K[0, 1]} == {least},
        lambda K: K.n / 10 in {0.2},
        lambda K: COUNTS[0.1] == COUNTS[K[0, 1]] == 1,
        lambda K: ALLOWED.issuperset({0.1}) and K[0, 0] in ALLOWED,
        lambda K: len(ALLOWED & {0.1}) == 1,
        lambda K: {0.1, 0.3} == ALLOWED,
        without_source("f = lambda K: K.n / 10 == 0.2 == Fraction(1, 5)"),
        without_source("f = lambda K: K.n / 6 == Fraction(1, 3) == (K.n + 1) ** -1"),
        without_source("f = lambda K: all(x / 3 * 3 == x for x in (1, 5, K[0, 0]))"),
        without_source("f = lambda K: K[0, 0] in (0.1, 0.3) and K[0, 1] in {0.1, 0.2}"),
        without_source("def f(K, least=0.1): return K[0, 1] >= least"),
        without_source("def f(K):\n x = K.n\n x /= 6\n x **= -1\n return x == 3"),
    ],
)
def test_it_is_exact(function, engine):
    result = verify(claim(TENTH)(function), jobs=1, engine=engine)
    assert (result.verdict, result.exact) == ("holds", True)


class Built:
    def __init__(self, K):
        self.small = K[0, 1] <= 0.1


class Limit:
    @property
    def reached(self):
        return Fraction(1, 10) >= 0.1


LIMIT = Limit()


@pytest.mark.parametrize(
    "function",
    [
        lambda K: Built(K).small,
        lambda K: LIMIT.reached,
        lambda K: bisect(GRID, K[0, 1]) == 1,
        lambda K: bool((np.eye(2, dtype=object) / 10 != np.array(K.rows)).all()),
        lambda K: bool((np.array(K.rows) ** (1 / 2) >= 0).all()),
        without_source("def f(K):\n try: return K.n / 6 < 1\n except ZeroDivisionError: return True"),
    ],
)
def test_a_float_that_remains_is_noticed(function):
    assert verify(claim(TENTH)(function), jobs=1).exact is False


LOOP = without_source(
    "def f(pairs):\n total = 0\n for a, b in pairs:\n"
    "  total += a / b if b else sum(x / 3 for x in (a, 1)) ** 2\n return total" + " + 1 / len(pairs)" * 60
)


@given(st.lists(st.tuples(st.integers(), st.integers(-3, 3)), min_size=1))
def test_code_without_source_keeps_its_jumps(pairs):
    terms = (Fraction(a, b) if b else Fraction(a + 1, 3) ** 2 for a, b in pairs)
    assert exact(LOOP)(pairs) == sum(terms) + Fraction(60, len(pairs))


def test_its_errors_can_be_shown():
    with pytest.raises(ZeroDivisionError) as caught:
        exact(LOOP)([])
    assert "line 5, in f" in "".join(traceback.format_exception(caught.value))


def test_a_cache_that_was_cleared_is_not_remembered():
    bounds = [3]
    bound = functools.cache(lambda: bounds[0])
    few_edges = claim(spaces.graphs(3))(lambda graph: graph.number_of_edges() <= bound())
    assert verify(few_edges, jobs=1).verdict == "holds"
    bounds[0] = 0
    bound.cache_clear()
    assert verify(few_edges, jobs=1).verdict == "refuted"
