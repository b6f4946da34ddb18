"""`proved` means true for all values, even when the claim branches on one."""

import contextlib
import json
import subprocess
import sys

import pytest
import sympy

from exactpma import Kernel, assume, claim, note, present, spaces, verify
from exactpma.claims import ClaimError, determinant
from exactpma.claims.results import covered_in_brief
from exactpma.graphical import GaussianModel

RARE = 1_234_567  # no trial point takes this value


def run(function, space=None):
    return verify(claim(space or spaces.symbolic(2))(function), jobs=1)


def desnanot_jacobi(K):
    first, last = range(K.n - 1), range(1, K.n)

    def block(rows, columns):
        return determinant([[K[i, j] for j in columns] for i in rows])

    crossed = block(first, last) * block(last, first)
    return K.det() * K.minor(range(1, K.n - 1)) == K.minor(first) * K.minor(last) - crossed


def shifted(K, z):
    return (
        determinant([[K[0, 0] + z, K[0, 1]], [K[1, 0], K[1, 1] + z]])
        == z**2 + z * (K[0, 0] + K[1, 1]) + K.det()
    )


def explained(K):
    note(lambda: f"the determinant is {K.det()}")
    return K.det() == K.transpose().det()


@pytest.mark.parametrize(
    ("function", "space"),
    [
        (desnanot_jacobi, spaces.symbolic(range(2, 6))),
        (shifted, spaces.symbolic(2, extra="z")),
        (explained, spaces.symbolic(3)),
        (lambda K: K.det() == 0, spaces.symbolic([3, 5], "skew")),
        (lambda K: K[0, 1] ** 2 == K[1, 0] ** 2, spaces.symbolic(3, "signed")),
        (lambda K: K[0, 1] == -K[1, 0], spaces.symbolic(3, "signed", signs={(0, 1): -1})),
        (lambda K: sympy.Eq(K.to_sympy().det(), K.det()), spaces.symbolic(3)),
        (lambda K: (K.to_sympy() ** 2).det() == K.to_sympy().det() ** 2, spaces.symbolic(2)),
    ],
)
def test_identities_are_proved(function, space):
    result = run(function, space)
    assert (result.verdict, result.cases) == ("proved", space.size)
    assert not any(part.restricted for part in result.coverage)


@pytest.mark.parametrize("equal", [lambda a, b: a == b, sympy.Eq], ids=["python", "sympy"])
def test_one_sign_pattern_refutes_at_a_rational_point(equal):
    def formula(K):
        return equal(K.det(), K[0, 0] * K[1, 1] - K[0, 1] ** 2)

    assert run(formula, spaces.symbolic(2, "symmetric")).verdict == "proved"
    assert run(formula, spaces.symbolic(2, "signed")).counterexample == Kernel([[0, 1], [-1, 0]])


def test_a_polynomial_that_vanishes_on_small_integers_is_refuted():
    K = run(lambda K: sympy.prod([K[0, 0] - k for k in range(-20, 21)]) == 0).counterexample
    assert K[0, 0] not in range(-20, 21)


def test_an_inequality_can_be_refuted_and_shrunk():
    assert run(lambda K: K[0, 0] < 1000).counterexample == Kernel([[1000, 0], [0, 0]])


def test_a_divisor_may_be_assumed_not_to_be_zero():
    def schur(K):
        assume(K[0, 0] != 0)
        return K.det() == K[0, 0] * (K[1, 1] - K[1, 0] * K[0, 1] / K[0, 0])

    result = run(schur)
    assert result.verdict == "proved"
    assert result.covered() == ["general 2×2 matrices: all values"]


def caught_division(x):
    try:
        1 / (x - RARE)
    except ZeroDivisionError:
        return False
    return True


def suppressed_inverse(x):
    matrix = sympy.Matrix([[x - RARE]])
    with contextlib.suppress(ValueError):
        matrix.inv()
        return True
    return False


def caught_comparison(x):
    try:
        return not RARE <= x <= RARE
    except Exception:
        return True


def assumed_equation(x):
    assume(x == RARE)
    return False


def assumed_after_branching(x):
    if not (differs := x != RARE):
        return False
    assume(differs)
    return True


FALSE_AT_ONE_VALUE = {
    "inequation": lambda x: x != RARE,
    "negation": lambda x: not x == RARE,  # noqa: SIM201
    "truth": lambda x: bool(x - RARE),
    "list": lambda x: x not in [RARE],
    "set": lambda x: len({x, RARE}) == 2,
    "order": lambda x: (x - RARE) ** 2 > 0,
    "kernel": lambda x: determinant([[x, RARE], [1, 1]]) != 0,
    "text": lambda x: f"{x}" != str(RARE),
    "sympy text": lambda x: str(sympy.sympify(x)) != str(RARE),
    "sympy inequation": lambda x: sympy.sympify(x) != RARE,
    "sympy truth": lambda x: bool(sympy.sympify(x - RARE)),
    "sympy is_zero": lambda x: not sympy.sympify(x - RARE).is_zero,
    "sympy rank": lambda x: sympy.Matrix([[x - RARE]]).rank() == 1,
    "sympy set": lambda x: len({sympy.sympify(x), sympy.Integer(RARE)}) == 2,
    "caught division": caught_division,
    "suppressed inverse": suppressed_inverse,
    "caught comparison": caught_comparison,
    "assumed equation": assumed_equation,
    "assumed after branching": assumed_after_branching,
}


@pytest.mark.parametrize("test", FALSE_AT_ONE_VALUE.values(), ids=FALSE_AT_ONE_VALUE)
def test_a_branch_on_a_value_is_never_proved(test):
    assert run(lambda K: test(K[0, 0]), spaces.matrices(1, entries=[RARE])).verdict == "refuted"
    result = run(lambda K: test(K[0, 0]), spaces.symbolic(1))
    assert (result.verdict, result.engine) in [("refuted", "prover"), ("undecided", "python")]
    assert result.counterexample in (None, Kernel([[RARE]]))


@pytest.mark.parametrize(
    "unseen",
    [
        lambda K: K.is_rational,
        lambda K: not isinstance(K[0, 0], int),
        lambda K: type(K[0, 0]) is not int,
        lambda K: K[0, 0] is not K.n,
        lambda K: hasattr(K[0, 0], "numerator"),
    ],
)
def test_a_question_that_the_tracer_cannot_see_gets_no_proof(unseen):
    result = run(unseen)
    assert (result.verdict, result.engine, result.formula) == ("undecided", "python", None)
    assert "test_symbolic.py, line" in result.engine_reason


def test_a_decimal_is_exact():
    assert run(lambda K: K[0, 0] * 0.1 * 10 == K[0, 0]).verdict == "proved"


def test_an_error_that_some_real_case_raises_is_no_proof():
    with pytest.raises(ClaimError, match="precision matrix"):
        run(lambda J: GaussianModel.from_precision(J).n == 2, spaces.symbolic(2, "symmetric"))


def unmet(K):
    assume(K[0, 0] ** 2 < 0)
    return False


@pytest.mark.parametrize(
    ("function", "space", "verdict"),
    [
        (lambda K: K[0, 1] ** 2 >= 0, spaces.symbolic(2), "proved"),
        (lambda K: K[0, 0] ** 2 != 2, spaces.symbolic(1), "refuted"),
        (unmet, spaces.symbolic(1), "vacuous"),
        (lambda K: K.det() <= K[0, 0] * K[1, 1], spaces.symbolic(2, "positive-semidefinite"), "proved"),
        (lambda K: K.det() ** 0.5 <= K.trace() / 2, spaces.symbolic(2, "positive-definite"), "proved"),
        (lambda K: K.inverse()[0, 1] >= 0, spaces.symbolic(3, "m-matrix"), "proved"),
        (
            lambda K: K.det() == K[0, 0] * K[1, 1] - abs(K[0, 1]) ** 2,
            spaces.symbolic(2, "hermitian"),
            "proved",
        ),
        (lambda K: K.det() == K[0, 0] * K[1, 1] - K[0, 1] ** 2, spaces.symbolic(2, "hermitian"), "refuted"),
        (lambda m: m.independent(0, 2, [1]), spaces.symbolic(3, "ising", signs={(0, 2): 0}), "proved"),
        (lambda m: m.independent(0, 2), spaces.symbolic(3, "ising", signs={(0, 2): 0}), "refuted"),
        (
            lambda S: (m := GaussianModel(S)).cmi(0, [1, 2]) >= m.cmi(0, 1),
            spaces.symbolic(3, "positive-definite"),
            "proved",
        ),
    ],
)
def test_verdicts_on_all_real_matrices(function, space, verdict):
    result = run(function, space)
    assert (result.verdict, result.engine, result.certified) == (verdict, "prover", True)


def test_the_table_shows_both_reaches():
    both = spaces.symbolic([2, 3]).beyond(spaces.matrices(4, "signed", [-1, 1], [0]))
    result = run(explained, both)
    assert (result.verdict, covered_in_brief(result)) == (
        "proved",
        "for all real values, N = 2, 3; also on all 4,096 cases, N = 4",
    )
    assert run(lambda K: K.n < 4 or K.det() < 9, both).verdict == "refuted"


def test_proofs_and_refutations_recheck(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from exactpma import claim, spaces\n"
        "@claim(over=spaces.symbolic([2, 3], 'positive-definite'))\n"
        "def true(K): return K.minor([0, 1]) <= K[0, 0] * K[1, 1]\n"
        "@claim(over=spaces.symbolic(2, 'signed'), expected='refuted')\n"
        "def false(K): return true(K)\n"
    )
    run = "verify", tmp_path / "mine.py", "--jobs", 1
    done = cli(*run, "--json", "--certificate", tmp_path / "both.json")
    assert [(own["verdict"], own["certified"]) for own in done.json["claims"]] == [
        ("proved", True),
        ("refuted", True),
    ]
    checked = cli("recheck", tmp_path / "both.json")
    assert (checked.status, checked.out.count("p12 ≤ p1·p2") >= 3) == (0, True)
    assert "Proof of true" in cli(*run, "--latex").out


def test_a_function_without_source_is_traced_too():
    script = """
import json, sympy
from exactpma import claim, spaces, verify
def nonnegative(K):
    for i in range(K.n):
        if K[i, i] < 0:
            return True
    return all(K[i, i] * 0.1 >= 0 for i in range(K.n))
runs = [
    (nonnegative, spaces.matrices(3, "symmetric", [-1, 0, 1])),
    (nonnegative, spaces.symbolic(2)),
    (lambda K: sympy.Eq(K.to_sympy().det(), K.det()), spaces.symbolic(3)),
    (lambda K: type(K[0, 0]) is not int, spaces.symbolic(1)),
    (lambda K: K[0, 0] >= 0.1, spaces.matrices(1, entries=["1/10"])),
    (lambda K: (K[0, 0] ** 0.5) ** 2 <= 2, spaces.matrices(1, entries=[2]).where(lambda K: bool(str(K)))),
]
print(json.dumps([(r.verdict, r.engine, r.exact) for f, s in runs for r in [verify(claim(s)(f), jobs=1)]]))
"""
    done = subprocess.run([sys.executable, "-"], input=script, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == [
        ["holds", "compiled", True],
        ["proved", "prover", True],
        ["proved", "prover", True],
        ["undecided", "python", True],
        ["holds", "compiled", True],
        ["holds", "compiled", True],
    ]


def test_every_report_says_when_a_proof_may_be_vacuous():
    def positive(K):
        assume(K[0, 0] ** 3 == 2)  # no point that the prover can spell meets this
        return K[0, 0] ** 2 > 0

    declared = claim(spaces.symbolic(1))(positive)
    result = verify(declared, jobs=1)
    assert result.verdict == "proved"
    verdicts = [(declared, result)]
    for report in (str(result), present.html.report(verdicts), present.verdicts.as_latex(verdicts)):
        assert "may be vacuous" in " ".join(report.split())
    assert run(lambda K: K[0, 0] ** 2 >= 0).warning is None
