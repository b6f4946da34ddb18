"""Claims that could get a wrong verdict: floats, roots, unseen questions, false symmetries, state."""

import functools
import math
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from exactpma import Kernel, assume, claim, note, spaces, verify
from exactpma.claims import ClaimError, load_claims
from exactpma.claims.results import covered_in_brief
from exactpma.runtime.errors import InputError

CASES = Path(__file__).parents[1] / "cases" / "claims"
TENTHS = spaces.matrices(1, entries=["1/10", "3/10"])
TOLERANCE, THIRD = 0.1, 1 / 3


def named(target, **options):
    return verify(f"{CASES / target}", **{"jobs": 1} | options)


@pytest.mark.parametrize("engine", ["auto", "python"])
@pytest.mark.parametrize(
    ("target", "verdicts"),
    [
        ("caught_exception.py", ["refuted", "undecided"]),
        ("unseen_questions.py:counter", ["refuted", "undecided"]),
        ("unseen_questions.py:finite-set", ["refuted", "undecided"]),
        ("unseen_questions.py:integer-det", ["refuted"]),
        ("floats.py:true-diag", ["holds"]),
        ("floats.py:false-strict", ["refuted"]),
        ("roots.py:strict-amgm", ["refuted"]),
    ],
)
def test_the_right_verdict(target, verdicts, engine):
    result = named(target, engine=engine)
    assert result.verdict in verdicts
    assert result.exact or result.verdict == "undecided"


def test_minkowski_holds_with_its_ties():
    assert named("roots.py:minkowski").verdict == "holds"


def test_a_division_by_zero_in_sympy_is_an_error():
    with pytest.raises(ClaimError, match=r"(?s)division by zero.*line 20"):
        named("unseen_questions.py:schur")


@pytest.mark.parametrize(("name", "line"), [("true-hadamard", 15), ("false-pd", 19)])
def test_a_float_is_named(name, line):
    result = named(f"floats.py:{name}")
    assert (result.exact, result.float_line, result.engine) == (False, f"floats.py, line {line}", "python")


def test_the_table_says_what_is_not_exact(cli):
    done = cli("verify", CASES / "floats.py", "--jobs", 1)
    assert "undecided, not exact  true-hadamard" in done.out
    assert "floats=True" in done.out


def at_least_a_tenth(x):
    return x >= TOLERANCE


@functools.cache
def cached_root(x):
    return math.sqrt(x)


def noted(K):
    note(f"about {float(K[0, 0]):.2f}")
    return True


@pytest.mark.parametrize("engine", ["auto", "python"])
@pytest.mark.parametrize(
    "function",
    [
        lambda K: K[0, 0] in (0.1, 0.3),
        lambda K: K[0, 0] + 0.2 <= 0.5 == 0.1 + 0.4,
        lambda K: all(map(at_least_a_tenth, K.rows[0])),
        lambda K: min(K[0, 0], 0.1) == Fraction(0.1) == Fraction(1, 10),
        lambda K: (K[0, 0] ** 3) ** (1 / 3) == K[0, 0],
        lambda K: (K[0, 0] ** 0.5) ** 2 == K[0, 0],
        lambda K: K.n / 10 <= K[0, 0] < math.inf,
        lambda K: K[0, 0] >= 10**-1,
        noted,
    ],
)
def test_decimals_and_powers_are_exact(function, engine):
    result = verify(claim(TENTHS)(function), jobs=1, engine=engine)
    assert (result.verdict, result.exact, result.engine) == (
        "holds",
        True,
        engine.replace("auto", "compiled"),
    )


@pytest.mark.parametrize(
    "function",
    [
        lambda K: K[0, 0] > THIRD,
        lambda K: K[0, 0] > math.pi,
        lambda K: float(K[0, 0]) > 1,
        lambda K: math.isclose(K[0, 0], 1),
        lambda K: cached_root(K[0, 0]) > 1,
        lambda K: np.linalg.matrix_rank(np.array([[0.5 * K[0, 0]]])) == 0,
    ],
)
def test_nothing_that_rests_on_a_float_is_smallest_or_certified(function):
    result = verify(claim(TENTHS, floats=True)(function), jobs=1)
    assert (result.verdict, result.exact, result.certified, result.refutation.smallest) == (
        "refuted",
        False,
        False,
        None,
    )


@pytest.mark.parametrize("name", ["tridiagonal", "tridiagonal-implication"])
def test_a_false_symmetry_with_thin_evidence_hides_nothing(name):
    assert named(f"false_symmetry.py:{name}").counterexample.det() == 6


def leading_minors_decide(K):
    leading = all(K.minor(range(k)) > 0 for k in range(1, K.n + 1))
    return not leading or K.trace() > 0


@pytest.mark.parametrize(
    ("function", "space", "standing"),
    [
        (lambda K: K.det() % 2 == 1, spaces.matrices(4, "signed", [-1, 1], [0]), "proved"),
        (lambda K: sum(x * x for row in K for x in row) == 20, spaces.matrices(5, "skew", [-1, 1]), "proved"),
        (
            lambda K: max(K.minor([i, j]) for i in range(4) for j in range(i)) <= 4,
            spaces.positive_definite(4, [-1, 0, 1], [2]),
            "proved",
        ),
        (leading_minors_decide, spaces.matrices(3, "symmetric", [-1, 0, 1]), "not proved, so not used"),
    ],
)
def test_the_coverage_says_how_a_symmetry_is_known(function, space, standing):
    result = verify(claim(space, invariant=("relabelling", "switching", "transposition"))(function), jobs=1)
    assert result.verdict == "holds"
    assert result.coverage[0].symmetry_check == standing


@pytest.mark.parametrize("options", [{"jobs": 2}, {"jobs": 2, "timeout": 200}])
def test_a_claim_with_state_stays_in_one_process(options):
    seen = {}

    def injective(x):
        time.sleep(0.002)
        return seen.setdefault(x % 299, x) == x

    assert verify(claim(spaces.of(range(300)))(injective), **options).counterexample == 299


def test_a_claim_with_state_does_not_hold_by_shards(tmp_path):
    for share in range(2):
        (fresh,) = load_claims(CASES / "hidden_state.py")
        verify(fresh, jobs=1, shard=(share, 2), checkpoint=tmp_path)
    result = named("hidden_state.py", merge=tmp_path)
    assert result.verdict == "undecided"
    assert "changes a variable" in result.reason


def test_a_chosen_list_is_not_all():
    assert (
        covered_in_brief(verify(claim(spaces.of([3, 5, 8]))(lambda k: k > 0), jobs=1)) == "on 3 listed cases"
    )


_WITH_T = spaces.symbolic(1, extra="t")
_PAIRS_OF_NUMBERS = spaces.of([(i, j) for i in range(90) for j in range(90)])


@pytest.mark.parametrize(
    ("space", "function"),
    [
        (spaces.product(_WITH_T, _WITH_T), lambda p, q: p[1] - q[1] != 12345),
        (spaces.symbolic(2, extra="t t"), lambda K, s, t: s - t != 12345),
        (spaces.symbolic(2, extra="K11"), lambda K, t: K[0, 0] - t != 12345),
        (spaces.symbolic(2, "signed", extra="e12"), lambda K, t: t != 12345),
        (spaces.product(_PAIRS_OF_NUMBERS, spaces.of(range(90))), lambda x, x1: x[0] - x1 != 89),
        (
            spaces.product(spaces.matrices(1, "general", range(900)), spaces.of(range(-900, 0))),
            lambda K, K11: K[0, 0] - K11 != 1799,
        ),
    ],
)
def test_two_unknowns_are_not_taken_for_one_because_of_their_names(space, function):
    assert verify(claim(space)(function), jobs=1).verdict == "refuted"


def _positive_draw(random):
    assume(k := random.randint(0, 3))
    return k


_BITS = spaces.matrices(2, entries=[0, 1])


@pytest.mark.parametrize(
    ("other", "value"),
    [
        (_BITS.sample(3), lambda B: B.det()),
        (spaces.matrices(2).sample(3), lambda B: B.det()),
        (spaces.positive_definite(2).sample(6), lambda B: B.det()),
        (spaces.symbolic(3, "signed").sample(2), lambda B: B.det()),
        (spaces.product(_BITS, spaces.of(range(9))).where(lambda B, k: k > 2).sample(7), lambda p: p[1]),
        (spaces.generated(_positive_draw, 8), lambda k: k),
        (spaces.probability_tables(1, [0, 1]), lambda law: 1),
    ],
)
def test_a_symbolic_space_is_proved_with_each_case_of_the_other_factor(other, value):
    space, values = spaces.product(spaces.symbolic(1), other), list(map(value, other))
    least = min(values)
    result = verify(claim(space)(lambda A, B: A[0, 0] ** 2 + value(B) >= least), jobs=1)
    assert result.as_expected
    assert (result.examined, result.cases) == (other.size, len(values))
    assert ("sampled" in covered_in_brief(result)) == (result.verdict == "not-refuted")
    assert verify(claim(space)(lambda A, B: A[0, 0] ** 2 + value(B) > least), jobs=1).verdict == "refuted"


def test_a_table_of_zeros_is_unmet_in_a_compiled_product():
    space = spaces.product(spaces.matrices(3, entries=[0, 1]), spaces.probability_tables(1, [0, 1]))
    result = verify(claim(space)(lambda K, law: K.det() <= 2), jobs=1)
    assert (result.verdict, result.engine, result.cases) == ("holds", "compiled", 3 * 512)


def test_two_symbolic_factors_are_not_listed_with_the_same_symbols():
    with pytest.raises(InputError, match="share their symbols"):
        list(spaces.product(spaces.symbolic(2), spaces.symbolic(2)))


@pytest.mark.parametrize(
    "other",
    [
        spaces.of([Kernel([[0, 2], [0, 0]])]),
        spaces.matrices(1, entries=[2]).map(lambda K: Kernel([[0, K[0, 0]], [0, 0]])),
    ],
)
def test_pairs_that_share_minors_may_come_from_different_summands(other):
    pairs = spaces.sharing_minors(spaces.matrices(2, "symmetric", [-1, 0, 1], [0]) + other)
    assert pairs.size == 4
    assert verify(claim(pairs)(lambda H, K: abs(H[0, 1]) == abs(K[0, 1])), jobs=1).verdict == "refuted"


def test_a_listed_subclass_of_kernel_keeps_its_own_methods():
    class Negated(Kernel):
        def det(self):
            return -super().det()

    cases = [(Negated if k == 777 else Kernel)([[k]]) for k in range(1, 3000)]
    assert verify(claim(spaces.of(cases))(lambda K: K.det() > 0), jobs=1).verdict == "refuted"


def test_a_report_speaks_of_hypotheses_just_where_some_case_fails_them():
    definite = verify(claim(spaces.positive_definite(3, [-1, 0, 1], [1, 2]))(lambda K: K.det() > 0), jobs=1)
    assert definite.covered()[0].endswith("positive definite: all 216 candidates; 96 met the hypotheses")
    plain = str(verify(claim(_BITS)(lambda K: K.det() <= 1), jobs=1))
    assert "Covered 16 cases:" in plain
    assert "hypotheses" not in plain
