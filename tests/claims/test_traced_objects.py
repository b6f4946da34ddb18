"""Objects with behaviour of their own, in a traced function. The right values are from plain Python."""

import functools
import operator
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

import networkx as nx
import numpy as np
import pytest
import sympy

from exactpma import assume, claim, principal_minors, spaces, tally, verify
from exactpma.claims import ClaimError, note
from exactpma.pma import check_condition3, check_signed

SPACE = spaces.matrices(2, "general", [-1, 0, 1], [-1, 0, 1])
PATH, T = nx.path_graph(2), sympy.Symbol("t")


class Ratio(NamedTuple):
    top: object
    bottom: object

    def __eq__(self, other):
        return self[0] * other[1] == self[1] * other[0]

    def __mul__(self, other):
        return self.top * other if isinstance(other, int | Fraction) else 0


class Pair(NamedTuple):
    first: object
    second: object

    @property
    def kind(self):
        return isinstance(self.first, Fraction)

    @property
    def total(self):
        return self.first + self.second


class OnSquare:
    def __init__(self, function):
        functools.update_wrapper(self, function)
        self.function = function

    def __call__(self, K):
        return self.function(K @ K)


@OnSquare
def corner(K):
    return K[0, 0]


@functools.singledispatch
def size(x):
    return 0


size.register(Fraction, abs)
HALF = Ratio(1, 2)


def union_under_a_condition(K):
    parts = nx.utils.UnionFind(range(2))
    if K[0, 1]:
        parts.union(0, 1)
    return len(list(parts.to_sets()))


def lookup_that_adds_a_key(K):
    parts = nx.utils.UnionFind()
    if K[0, 1]:
        parts[0]
    return len(list(parts))


def counters_that_ignore_zeros(K):
    first, second = Counter(), Counter()
    first["x"] += K[0, 1]
    return first == second


def closures_over_a_filtered_list(K):
    items = [i for i in range(2) if K[i, i]]
    return sum(read() for read in [lambda: i + 1 for i in items])  # noqa: B023


def generator_over_a_chosen_list(K):
    seen, turns = [] if K[0, 1] > 0 else [5], 0

    def unseen():
        for i in (0, 0):
            if i not in seen:
                yield i

    for i in unseen():
        seen.append(i)
        turns += 1
    return turns


def note_with_an_effect(K):
    entries = [K[0, 0], K[0, 1]]
    note(str(entries.pop()))
    return len(entries)


@functools.cache
def magnitude(minor):
    return abs(minor([0, 1]))


def cache_that_is_given_a_method(K):
    return magnitude(K.minor) if K.det() >= 0 else 0, magnitude(K.minor)


def key_added_by_getitem(K):
    table = defaultdict(int)
    if K[0, 1]:
        operator.getitem(table, 1)
    return len(table)


def tie_in_a_set_that_shrank(K):
    pairs = {(i, j) for i in range(4) for j in range(4)}
    pairs -= {(i, j) for i in range(4) for j in range(4) if i > 1 or j > 1}
    return max(pairs, key=lambda pair: K[pair])


def entry_or_none(K):
    return K[0, 0] if K[0, 1] else None


def word(K):
    return "ab" if K[0, 1] else "c"


def without_source(text):
    exec(text, names := dict(globals()))
    return names["f"]


def charpoly(K):
    return K.to_sympy().charpoly(T)


@pytest.mark.parametrize(
    ("function", "engine"),
    [
        (union_under_a_condition, "python"),
        (lookup_that_adds_a_key, "python"),
        (lambda K: ((1, 0) if K[0, 1] else (0, 1)) in PATH.edges, "python"),
        (lambda K: ((1, 0) in principal_minors(K), 0 in principal_minors(K).values()), "compiled"),
        (counters_that_ignore_zeros, "compiled"),
        (lambda K: Ratio(K[0, 0], 1) == Ratio(2, 2), "python"),
        (lambda K: (K[0, 0], 2 * K[0, 1]) == HALF, "python"),
        (lambda K: HALF * K[0, 1], "python"),
        (lambda K: Pair(K[0, 0], 1).kind, "python"),
        (lambda K: Pair(K[0, 0], 1).total, "compiled"),
        (lambda K: corner(K), "python"),
        (lambda K: size(K[0, 1]), "python"),
        (closures_over_a_filtered_list, "compiled"),
        (generator_over_a_chosen_list, "python"),
        (note_with_an_effect, "compiled"),
        (cache_that_is_given_a_method, "compiled"),
        (key_added_by_getitem, "compiled"),
        (tie_in_a_set_that_shrank, "compiled"),
        (without_source("f = lambda K: 1 if entry_or_none(K) is None else 2"), "python"),
        (without_source("f = lambda K: 'ab' in word(K)"), "compiled"),
        (without_source("def f(K): row = iter(K.rows[0]); return any(x for x in row), sum(row)"), "compiled"),
        (lambda K: isinstance(1 if K[0, 1] else Fraction(1), int), "python"),
        (lambda K: len((charpoly(K) - sympy.zeros(2).charpoly(T)).all_coeffs()), "python"),
        (lambda K: tuple(charpoly(K).all_coeffs()), "compiled"),
        (lambda K: (K[0, 1] * T / (T + K[0, 0])).subs(T, 0) == 0, "python"),
        (lambda K: K.to_sympy().subs(0, 5).det(), "python"),
        (lambda K: (charpoly(K).as_expr().coeff(T, 1), charpoly(K).as_expr().subs({T: 2})), "compiled"),
    ],
)
def test_a_tally_is_that_of_a_plain_loop(function, engine):
    found = tally(function, SPACE, jobs=1)
    assert (found.counts, found.engine) == (Counter(map(function, SPACE)), engine)


@pytest.mark.parametrize(
    "function",
    [
        lambda K: (K.to_sympy()[0, 0] > 0) is True,
        lambda K: ((K[0, 0] + T) * (K[1, 1] + T)).coeff(T) == 0,
        lambda K: sympy.factor(charpoly(K).as_expr()).coeff(T, 1) == 0,
    ],
)
def test_what_a_plain_loop_would_miscount_is_refused(function):
    with pytest.raises(ClaimError, match="not exact"):
        tally(function, SPACE, jobs=1)


def test_a_decimal_behind_a_wrapper_is_exact():
    small = np.vectorize(lambda x: x <= 0.1)
    assert verify(claim(SPACE)(lambda K: bool(small(K[0, 0] - 2))), jobs=1).exact


def test_an_error_in_reading_the_answer_is_raised():
    def generic(K):
        assume(K[0, 1] in (K[1, 0], K[1, 0] + 321))
        return check_condition3(K)

    with pytest.raises(ClaimError, match="not signed"):
        verify(claim(spaces.symbolic(2, "general"))(generic), jobs=1)


def test_an_answer_that_is_read_only_where_it_applies_is_proved():
    def generic(K):
        return check_condition3(K) if check_signed(K) else True

    assert verify(claim(spaces.symbolic(2, "general"))(generic), jobs=1).verdict == "proved"


def test_a_claim_that_always_divides_by_zero_is_an_error():
    with pytest.raises(ClaimError, match="singular"):
        verify(claim(spaces.symbolic(3, "skew"))(lambda K: K.inverse().det() == 5), jobs=1)
