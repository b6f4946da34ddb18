"""Formulas, functions and finite fields in a census, against plain loops."""

from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import InputError, LimitError, principal_minors, spaces
from exactpma.census import census, plan
from exactpma.census.columns import IntColumn, RationalColumn, evaluate_columns
from exactpma.census.conditions import mask_of_minor, minor, parse_condition
from exactpma.census.entry import checked_plan, reference_census
from exactpma.census.family import KINDS, MatrixFamily
from exactpma.census.run import fibre_census
from exactpma.formula import nodes
from exactpma.formula.evaluation import evaluate
from exactpma.spaces.symmetry import SYMMETRIES

pytestmark = pytest.mark.filterwarnings("ignore:the entries are those above")
SIGNS, TRITS, HUGE = [-1, 1], [-1, 0, 1], 10**30


def assert_is_the_plain_count(test, n, kind, entries=None, diagonal=None, field=None, **options):
    """`test` takes a function from the digits of a name to that minor."""
    order, vectors = options.get("max_order", n), Counter()
    for K in spaces.matrices(n, kind, entries, diagonal, field=field):
        if test(lambda name, K=K: K.minor(int(digit) - 1 for digit in str(name))):
            vectors[tuple(x for subset, x in principal_minors(K).items() if len(subset) <= order)] += 1
    plans = [
        checked_plan(n, kind, entries, diagonal, field=field, symmetry=s, **options) for s in (True, False)
    ]
    expected = reference_census(plans[0])
    assert expected.fibres == Counter(vectors.values())
    assert [fibre_census(one, jobs=1) for one in plans] == [expected] * 2
    return expected


CONDITIONS = {
    "p12*p13 >= p1*p123 and det != 0": lambda p: p(12) * p(13) >= p(1) * p(123) and p(123) != 0,
    "p1 > 0 and p12 > 0 and p123 > 0": lambda p: min(p(1), p(12), p(123)) > 0,
    "p12 + p13 + p23 = 0 or not det > 0": lambda p: p(12) + p(13) + p(23) == 0 or p(123) <= 0,
    "p12 ≠ 0 and det/p12 < 0.1": lambda p: p(12) != 0 and p(123) / p(12) < Fraction(1, 10),
    "abs(det) % 2 == 0": lambda p: p(123) % 2 == 0,
    "-1 < max(p12, p13, p23) - p1^2 <= p0": lambda p: -1 < max(p(12), p(13), p(23)) - p(1) ** 2 <= 1,
    "nonsingular and p12^2 + p13^2 + p23^2 > 2": lambda p: (
        p(123) and p(12) ** 2 + p(13) ** 2 + p(23) ** 2 > 2
    ),
}


@given(
    st.sampled_from(list(CONDITIONS)),
    st.sampled_from(["signed", "symmetric", "skew"]),
    st.sampled_from([SIGNS, [0, 1], ["-1/2", "1/2"], [-HUGE, HUGE], [-(2**18), 2**18]]),
    st.sampled_from([[0], [1], SIGNS, ["1/3", 2]]),
    st.integers(1, 3),
)
def test_a_formula_equals_the_plain_count(text, kind, entries, diagonal, max_order):
    assert_is_the_plain_count(CONDITIONS[text], 3, kind, entries, diagonal, where=text, max_order=max_order)


def test_a_formula_that_prunes_gives_the_named_property():
    leading = "p1 > 0 and p12 > 0 and p123 > 0 and p1234 > 0 and det > 0"
    assert census(5, "symmetric", TRITS, [2], where=leading).matrices == 13_089


@pytest.mark.parametrize(
    ("where", "dropped"),
    [
        ("det^2 > 1", ""),
        ("p12*p34 + p13*p24 + p14*p23 == det", ""),
        ("det > 0", "row-negation"),
        ("p12 != 0", "relabelling"),
        ("p12*p13 >= p1*p123", "relabelling row-negation"),
        (lambda K: all(x != 0 for subset, x in principal_minors(K).items() if len(subset) == 3), ""),
    ],
)
def test_only_the_symmetries_of_the_formula_are_used(where, dropped):
    found = census(4, "signed", SIGNS, SIGNS, where=where)
    assert found.symmetries == tuple(name for name in SYMMETRIES if name not in dropped)
    assert found == census(4, "signed", SIGNS, SIGNS, where=where, symmetry=False)


def test_a_function_of_minors_is_a_formula():
    def koteljanskii(K):
        return K.minor([0, 1]) * K.minor([0, 2]) >= K[0, 0] * K.minor([0, 1, 2])

    traced = census(5, "signed", SIGNS, [1], where=koteljanskii)
    assert traced.fibres == census(5, "signed", SIGNS, [1], where="p12*p13 >= p1*p123").fibres
    assert str(traced).splitlines()[3].endswith("where koteljanskii(K)")


@pytest.mark.filterwarnings("ignore:the function reads more")
def test_any_other_function_runs_in_python(tmp_path):
    arguments = 4, "signed", SIGNS, [0]
    with pytest.warns(UserWarning, match="more than principal minors"):
        found = fibre_census(checked_plan(*arguments, lambda K: K[0, 1] > K[1, 0]))
    assert (found.matrices, found.symmetries) == (1_024, ())
    with pytest.raises(InputError, match="formula on principal minors"):
        census(*arguments, where=lambda K: K[0, 1] > 0, checkpoint=tmp_path)


@pytest.mark.parametrize("n", [2, 5])
def test_a_division_by_zero_is_no_answer(n):
    with pytest.raises(InputError, match="divides by zero"):
        census(n, "symmetric", TRITS, [1], where="1/det > 0")


def test_a_rounded_float_is_refused_and_a_decimal_is_exact():
    with pytest.raises(InputError, match=r"entries, value 1: .* write Fraction\(1, 3\)"):
        census(2, "symmetric", [1 / 3], [1, "1/9"], where="singular")
    assert census(2, "symmetric", [0.1], [1, 0.01], where="singular").matrices == 2


def test_a_checkpoint_knows_the_formula_of_a_function(tmp_path):
    def above(bound):
        return census(4, "signed", SIGNS, [0], where=lambda K: K.det() > bound, checkpoint=tmp_path)

    assert above(0) == above(0)
    with pytest.raises(InputError, match="another census"):
        above(3)


def test_the_frozen_checkpoint_of_a_formula_is_read(cli):
    folder = Path(__file__).parents[1] / "formats" / "census-checkpoint-formula-1"
    run = ("census", "--n", 5, "--kind", "symmetric", "--field", 3, "--where", "det^2 == 1", "--json")
    assert cli(*run, "--merge", folder).json == cli(*run).json


def _numbers(inner):
    two = st.sampled_from(["add", "sub", "mul", "div", "mod", "min", "max"])
    return (
        st.builds(nodes.make, two, st.tuples(inner, inner))
        | st.builds(nodes.make, st.sampled_from(["neg", "abs", "floor"]), st.tuples(inner))
        | st.builds(nodes.power, inner, st.integers(-2, 5))
        | st.builds(lambda a, b, c: nodes.select(nodes.less(a, b), b, c), inner, inner, inner)
        | st.builds(lambda a, b, c: nodes.det([[a, b], [c, a]]), inner, inner, inner)
    )


_WORDS = st.sampled_from([0, 1, -1, 2, 3, 2**31, -(2**32), 2**62, 1 - 2**63])
_LEAVES = st.sampled_from([1, 2, 3]).map(minor) | st.sampled_from([2, Fraction(-1, 3), HUGE]).map(nodes.const)


@given(st.recursive(_LEAVES, _numbers, max_leaves=7), st.lists(st.tuples(_WORDS, _WORDS, _WORDS), min_size=1))
def test_columns_equal_the_plain_evaluation(node, rows):
    def column(unknown):
        mask = mask_of_minor(unknown)
        return RationalColumn(IntColumn.of(np.array(rows)[:, mask - 1]), IntColumn.of(mask))

    (found,) = evaluate_columns([node], column, RationalColumn.constant)
    tops, bottoms = (
        np.broadcast_to(np.array(x.values, object), len(rows)) for x in (found.top, found.bottom)
    )
    for row, top, bottom in zip(rows, tops, bottoms, strict=True):
        point = {minor(mask).value: Fraction(row[mask - 1], mask) for mask in (1, 2, 3)}
        assert bottom > 0
        assert [Fraction(top, bottom)] == evaluate([node], point)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("det", "compare it"),
        ("p14 > 0", "from 1 to 3"),
        ("p11 > 0", "different items"),
        ("q > 0", "no minor"),
        ("p1 p2 > 0", "write it like"),
        ("(p1 > 0) + 1 > 0", "true or false"),
        ("p1^(1/2) > 0", "whole number"),
        ("__import__('os').getcwd() > 0", "cannot be used"),
        ("p1.real > 0", "not understood"),
        ("det > 0 # and p1 > 0", "use minors"),
        ("singular or p1 > 0", "no minor"),
        ("", "no property"),
    ],
)
def test_bad_formulas_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        census(3, "signed", SIGNS, [0], where=text)


def test_limits_and_many_items():
    for text in ("((9^99)^99)^99 > det", "p1 + " * 30_000 + "p2 > 0", "-" * 9_000 + "p1 > 0"):
        with pytest.raises(LimitError):
            parse_condition(text, 3)
    assert parse_condition("p_1_2 > p_12 + p3", 12).masks == [3, 4, 2048]
    with pytest.raises(InputError, match="separate them"):
        parse_condition("p12 > 0", 12)


def test_the_command(cli):
    run = ("census", "--n", 4, "--kind", "symmetric", "--json")
    found = cli(*run, "--entries=-1..1", "--diagonal=2", "--where", "positive-minors, max(det, 0) >= 16").json
    assert (found["matrices"], found["where"]) == ("1", ["positive-minors", "max(det, 0) >= 16"])
    found = cli(*run, "--field", 3, "--where", "nonsingular").json
    assert (found["matrices"], found["entries"], found["field"]) == ("37908", ["0", "1", "2"], "3")
    assert "--entries" in cli(*run).err


@pytest.mark.parametrize(("n", "q", "count"), [(5, 2, 9_999_360), (4, 3, 24_261_120), (3, 4, 181_440)])
def test_the_orders_of_the_general_linear_groups(n, q, count):
    assert census(n, "general", field=q, where="det != 0").matrices == count


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("q", "entries", "diagonal"),
    [(2, None, [0, 1]), (3, SIGNS, [1]), (4, [1, 2], [0, 3]), (9, [4, 8], [5, 7]), (251, [9, 242], [200])],
)
def test_a_field_equals_the_plain_count(kind, q, entries, diagonal):
    def test(p):
        return p(12) == 0 or p(123) / p(12) + p(1) != 1

    assert_is_the_plain_count(test, 3, kind, entries, diagonal, q, where="p12 == 0 or det/p12 + p1 != 1")


def test_the_routes_of_a_field_agree(monkeypatch):
    def counted():
        asked = checked_plan(4, "symmetric", SIGNS, SIGNS, "det^2 != -1", field=5)
        return asked.route, fibre_census(asked, jobs=1)

    route, expected = counted()
    assert (route, expected.matrices > 0) == ("words", True)
    monkeypatch.setattr(plan.Plan, "fits_words", False)
    assert counted() == ("tables", expected)
    monkeypatch.setattr(plan, "MAX_TABLED_FIELD", 2)
    assert counted() == ("flint", expected)


@pytest.mark.parametrize("where", ["det > 0", "abs(det) == 1", "positive-minors", "admissible", "det == 2"])
def test_a_field_has_no_order(where):
    with pytest.raises(InputError, match=r"no order|below 2"):
        census(2, "general", field=4, where=where)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("entries", [SIGNS, [0, 1], [1], [0]])
@pytest.mark.parametrize("diagonal", [[0], SIGNS, [1]])
def test_a_census_and_a_space_have_the_symmetries_that_keep_the_family(kind, entries, diagonal):
    """Row negation needs only a diagonal that is closed under negation, not a zero one."""
    from tests.claims.test_symmetry import integers, neighbours

    family = MatrixFamily.of(3, kind, entries, diagonal)
    members = set(map(integers, family))
    kept = tuple(s for s in SYMMETRIES if all(members.issuperset(neighbours(rows, [s])) for rows in members))
    orbits = spaces.matrices(3, kind, entries, diagonal).parts[0].orbits(frozenset(SYMMETRIES))
    assert family.symmetries == (orbits.symmetries if orbits else ()) == kept
    assert family.size == len(members)
