"""A claim means what CPython computes on exact numbers, and nothing inexact gives a verdict."""

import cmath
import collections
import functools
import itertools
import math
import operator
import runpy
import statistics
import subprocess
import sys
import traceback
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.linalg
import scipy.special
import sympy
from hypothesis import given, strategies as st

from exactpma import InputError, Kernel, assume, claim, maximise, search, spaces, sqrt, tally, verify
from exactpma.census import census
from exactpma.claims import ClaimError, aim, load_claims, note
from exactpma.graphical import GaussianModel
from exactpma.tracing.exact_python.running import exact

CASES = Path(__file__).parents[1] / "cases" / "claims"
TENTH = spaces.matrices(2, "symmetric", ["1/10"], ["1/10", "3/10"])


def without_source(text):
    exec(text, names := {"__name__": "__main__"})
    return names


WITH_SOURCE = runpy.run_path(str(CASES / "exact_python.py"))
TYPED = without_source((CASES / "exact_python.py").read_text())


@pytest.mark.parametrize("name", WITH_SOURCE["CLAIMS"])
@pytest.mark.parametrize(
    ("module", "engine"),
    [(WITH_SOURCE, "auto"), (WITH_SOURCE, "python"), (TYPED, "auto")],
    ids=["traced", "python", "typed"],
)
def test_what_has_a_plain_meaning_is_exact(name, module, engine):
    result = verify(module["CLAIMS"][name], jobs=1, engine=engine)
    assert (result.verdict, result.exact, result.reason) == ("holds", True, None)


def test_a_run_leaves_the_users_objects_as_they_were():
    for name in ("outside containers", "outside nesting", "methods", "wrappers", "weights", "default"):
        verify(WITH_SOURCE["CLAIMS"][name], jobs=1, engine="python")
    assert repr([WITH_SOURCE["GRID"], WITH_SOURCE["NESTED"]]) == "[[0.1, 0.3], {'rows': [(0.1, [0.2])]}]"
    floats = (
        WITH_SOURCE["Ratio"](1, 3).value,
        WITH_SOURCE["cached"](1),
        WITH_SOURCE["WEIGHTED"][0][1]["weight"],
        *WITH_SOURCE["ON_MATRICES"]["default"].__defaults__,
    )
    assert {type(value) for value in floats} == {float}


@pytest.mark.parametrize("engine", ["auto", "python"])
@pytest.mark.parametrize(
    ("name", "verdict", "mend"),
    [
        ("rewritten_python.py:growing-queue", "refuted", None),
        ("rewritten_python.py:private-attribute", "refuted", None),
        ("rewritten_python.py:helper-named-aim", "holds", None),
        ("inexact.py:computed-constant", "undecided", "line 16: the float 2.23606797749979 was rounded"),
        ("inexact.py:float-root", "undecided", "line 21: `sqrt` of math is not exact; write exactpma.sqrt"),
        ("inexact.py:brouwer", "undecided", "line 26: `laplacian_spectrum`"),
        ("inexact.py:wrapped-integers", "refuted", None),
        ("inexact.py:wrapped-case", "holds", None),
        ("inexact.py:decimal-root", "undecided", "line 43: `Decimal` of decimal is not exact; use Fraction"),
        ("inexact.py:sympy-equality", "holds", None),
    ],
)
def test_claims_that_once_got_a_wrong_verdict(name, verdict, mend, engine):
    (statement,) = load_claims(str(CASES / name))
    result = verify(statement, jobs=1, engine=engine)
    assert (result.verdict, result.exact) == (verdict, mend is None)
    assert mend is None or (mend in result.reason and not result.certified and result.counterexample is None)


@pytest.mark.parametrize(("name", "false_cases"), [("growing-queue", 32), ("private-attribute", 122)])
def test_loops_and_private_names_are_pythons_own(name, false_cases):
    (statement,) = load_claims(f"{CASES / 'rewritten_python.py'}:{name}")
    assert (
        tally(statement.function, over=statement.over, jobs=1, engine="python").counts[False] == false_cases
    )


def test_a_rounded_entry_is_refused():
    with pytest.raises(InputError, match=r"was rounded; write Fraction\(1, 3\)"):
        load_claims(str(CASES / "third_as_entry.py"))


@pytest.mark.parametrize(
    "entries", [[2**0.5], np.linspace(0, 1, 11), [1j / 3], [sympy.sqrt(2).n()], [math.pi, sympy.sqrt(2)]]
)
def test_rounded_entries_of_every_kind_are_refused(entries):
    with pytest.raises(InputError, match="was rounded"):
        spaces.matrices(2, "general", entries)


ROOT, ROOTS, SINGLE, x = math.sqrt(5), {"five": [math.sqrt(5)]}, np.float32(0.1), sympy.Symbol("x")
ROOT_VIEW = ROOTS.values()
PATH, HALVES = nx.path_graph(3), nx.Graph([(0, 1, {"weight": 0.5})])
ALIASED, PARTIAL = np.linalg.matrix_rank, functools.partial(math.isclose, rel_tol=0.1)


class Norm:
    def __len__(self):
        return int(math.sqrt(2))


@functools.cache
def remembered(n):
    return int(math.sqrt(n))


def says_later(K):
    say = note
    small = math.sqrt(K.n) < 2
    say("done")
    return small


def keeps_a_remark(K):
    note(f"{(root := math.sqrt(K.n))}")
    return root > 1


def remarks_and_decides(K):
    note(f"{ROOTS}")
    return max(ROOTS["five"]) > K.n or True


def stores_in_a_note(K):
    found = []
    note(str(found.append(math.sqrt(K.n) > 1)))
    return found[0]


def sets_in_an_aim(K):
    is_large = None

    def slack():
        nonlocal is_large
        is_large = math.sqrt(K.n) > 1
        return 0

    aim(slack())
    return is_large


def swallows_a_refusal(K):
    try:
        return len(np.unique(np.array(K.rows), axis=0)) > 0
    except TypeError:
        return False


THIRDS, ROOT_OF_THIRD = [Kernel([[1 / 3]])], sqrt(1 / 3)
BINARY_TENTH, ROUNDED_MODEL = Fraction(0.1), GaussianModel([[1, 1 / 3], [1 / 3, 1]])


def counts_spellings(K):
    counts = collections.Counter()
    for key in ((x + 1) ** 2, x**2 + 2 * x + 1):
        counts[key] += 1
    return len(counts) > 0


def assumes(K):
    assume(math.sqrt(K.n) > 2)
    return True


def stores_a_half(K):
    rows = np.zeros((2, 2), dtype=int)
    rows[0][0] = 1 / 2
    return rows[0, 0] != 0


def changes_an_outside_array(K, counts=np.zeros(1, dtype=int)):  # noqa: B008
    counts[0] = 1
    return True


INEXACT = {
    "constant": lambda K: K.n < ROOT,
    "constant within": lambda K: K.n < max(ROOTS["five"]),
    "constant of a module": lambda K: K.n < math.pi,
    "long literal": lambda K: K.n < 3.141592653589793,
    "literal that loses digits": lambda K: K.n <= 2.00000000000000000001,
    "lost term without source": without_source("f = lambda K: K.n <= 2 + 1e-20")["f"],
    "default": lambda K, third=1 / 3: K.n > third,
    "single precision": lambda K: K.n > SINGLE,
    "short result": lambda K: math.sqrt(K.n * 2) == 2,
    "irrational power": lambda K: K.n ** (K.n**0.5) > 1,
    "float": lambda K: float(K[0, 0]) > 0,
    "float as a key": lambda K: max(K.rows[0], key=float) > 0,
    "function as a key": lambda K: max(K.rows[0], key=math.log) > 0,
    "isclose": lambda K: PARTIAL(K.n, 2),
    "cmath": lambda K: abs(cmath.sqrt(-K.n)) > 0,
    "complex": lambda K: abs(complex(K.n, 1)) > 0,
    "stdev": lambda K: statistics.stdev([1, K.n]) > 0,
    "Decimal": lambda K: Decimal(1) / K.n > 0,
    "eval": lambda K: eval("1 / 3") > 0,
    "special method": lambda K: len(Norm()) == 1,
    "cache": lambda K: remembered(2) == 1,
    "note named earlier": says_later,
    "kept from a note": keeps_a_remark,
    "first read in a note": remarks_and_decides,
    "stored in a note": stores_in_a_note,
    "set in an aim": sets_in_an_aim,
    "swallowed refusal": swallows_a_refusal,
    "matrix of rounded floats": lambda K: 3 * THIRDS[0].det() == 1,
    "root of a rounded float": lambda K: 3 * ROOT_OF_THIRD**2 == 1,
    "lost term in a tuple": without_source("f = lambda K: max((1, 1 + 1e-20)) == 1")["f"],
    "lost term in a default": without_source("f = lambda K: (lambda x=1 + 1e-20: x)() == 1")["f"],
    "remainder of infinity": lambda K: K.n % math.inf > 0,
    "two hashes of one key": lambda K: len({K[0, 1]: 0, sympy.Rational(1, 10): 0}) > 0,
    "fraction of a float": lambda K: 10 * BINARY_TENTH == 1,
    "model of rounded floats": lambda K: ROUNDED_MODEL.cmi(0, 1) > 0,
    "a count by another hash": lambda K: collections.Counter([sympy.Rational(1, 10)])[K[0, 1]] == 1,
    "SymPy's quotient by zero": lambda K: sympy.Rational(1, 0) != 0,
    "spellings as keys": counts_spellings,
    "spellings in two sets": lambda K: len({(x + 1) ** 2} | {x**2 + 2 * x + 1}) > 0,
    "spellings in a comprehension": lambda K: len({p for p in ((x + 1) ** 2, x**2 + 2 * x + 1)}) > 0,  # noqa: C416
    "floats from a map": lambda K: all(value > 0 for value in map(eval, ["1 / 3"])),
    "view of floats": lambda K: all(value[0] > 0 for value in ROOT_VIEW),
    "hypothesis": assumes,
    "rank": lambda K: ALIASED(np.array([[1, 2], [3, 4]])) == 2,
    "array of floats": lambda K: bool((np.array(K.rows, dtype=float) > 0).all()),
    "our array of floats": lambda K: bool((K.to_numpy(float) > 0).all()),
    "narrow integers": lambda K: np.array([100]).astype("int8")[0] != 0,
    "a fraction in an array of integers": stores_a_half,
    "size of a sparse matrix": lambda K: (2 * nx.adjacency_matrix(PATH)).size == 9,
    "outside array": changes_an_outside_array,
    "either kind of truth": lambda K: bool(~(np.array([1, 2]).sum() == 3)),
    "SciPy": lambda K: scipy.linalg.issymmetric(np.eye(2)),
    "ufunc of SciPy": lambda K: scipy.special.gamma(K.n) > 0,
    "density": lambda K: nx.density(PATH) > 0,
    "density as a key": lambda K: len(max([PATH], key=nx.density)) == 3,
    "floats from a generator": lambda K: all(p > 0 for _, _, p in nx.jaccard_coefficient(PATH)),
    "floats in a dictionary": lambda K: len(set(nx.square_clustering(nx.cycle_graph(4)).values())) == 1,
    "spectral": lambda K: len(nx.spectral_ordering(PATH)) == 3,
    "weighted matching": lambda K: len(nx.max_weight_matching(HALVES)) == 1,
    "evalf": lambda K: bool(sympy.sqrt(K.n).evalf() > 1),
    "spellings in a set": lambda K: len({(x + 1) ** 2, x**2 + 2 * x + 1}) > 0,
    "spellings counted": lambda K: [(x + 1) ** 2].count(x**2 + 2 * x + 1) >= 0,
    "functions": lambda K: sympy.sin(x) ** 2 + sympy.cos(x) ** 2 != 1,
    "unknown sign": lambda K: not x.is_positive,
}


@pytest.mark.parametrize("engine", ["auto", "python"])
@pytest.mark.parametrize("name", INEXACT)
def test_nothing_inexact_gives_a_verdict(name, engine):
    result = verify(claim(TENTH)(INEXACT[name]), jobs=1, engine=engine)
    assert (result.verdict, result.exact) == ("undecided", False)
    assert f"not exact at {result.float_line}: " in result.reason
    assert ", line " in result.float_line


def test_pandas_is_not_exact():
    pandas = pytest.importorskip("pandas")
    assert verify(claim(TENTH)(lambda K: pandas.Series([2**62]).sum() > 0), jobs=1).verdict == "undecided"


def test_a_case_that_seems_false_is_shown_as_a_suspect():
    result = verify(claim(spaces.of([1, 2]))(lambda n: math.sqrt(n) ** 2 == n), jobs=1)
    assert (result.verdict, result.counterexample) == ("undecided", None)
    assert result.reason.endswith("came out false, is n = 2")


def test_a_float_that_was_remembered_still_counts():
    memory = {}

    def has_a_root(n):
        if n not in memory:
            memory[n] = math.sqrt(n) ** 2 == n
        return memory[n]

    assert verify(claim(spaces.of([2]))(has_a_root), jobs=1).verdict == "undecided"


def test_floats_can_be_accepted_but_prove_nothing():
    def result(space, function):
        found = verify(claim(space, floats=True)(function), jobs=1)
        return found.verdict, found.exact, found.certified

    assert result(TENTH, lambda K: np.linalg.eigvalsh(K.to_numpy(float))[1] > 0) == ("holds", False, False)
    assert result(spaces.of([2]), lambda n: math.sqrt(n) ** 2 == n) == ("refuted", False, False)
    assert result(spaces.symbolic(1, "symmetric"), lambda K: K.det() ** 2 > -ROOT)[0] == "undecided"


@pytest.mark.parametrize(
    "space",
    [
        TENTH.where(lambda K: math.sqrt(K[0, 0]) > 0),
        TENTH.map(lambda K: int(math.sqrt(K.n))),
        spaces.of([1 / 3]),
        spaces.of([np.array([1 / 3])]),
        spaces.of([nx.Graph([(0, 1, {"weight": 1 / 3})])]),
    ],
)
@pytest.mark.parametrize("run", [verify, search])
def test_an_inexact_space_gives_no_verdict(space, run):
    assert run(claim(space)(lambda case: True), jobs=1).verdict == "undecided"


@pytest.mark.parametrize("run", [tally, maximise])
def test_a_statistic_stops_at_a_float_unless_it_accepts_them(run):
    with pytest.raises(ClaimError, match=r"not exact at .*, line \d+: `sqrt` of math.*floats=True"):
        run(lambda K: int(math.sqrt(K.n)), over=TENTH, jobs=1)
    assert run(lambda K: math.sqrt(K.n), over=TENTH, jobs=1, floats=True).exact is False


def test_a_tally_does_not_count_one_value_under_two_spellings():
    def square(n):
        return (1 + sympy.sqrt(2)) ** 2 if n else 3 + 2 * sympy.sqrt(2)

    with pytest.raises(ClaimError, match="return it expanded"):
        tally(square, over=spaces.of([0, 1]), jobs=1)
    found = tally(lambda n: sympy.expand(square(n)), over=spaces.of([0, 1]), jobs=1)
    assert list(found.counts.values()) == [2]


@pytest.mark.filterwarnings("ignore:the function is not a formula")
def test_a_census_stops_at_a_float():
    with pytest.raises(InputError, match="`where` is not exact at"):
        census(2, "symmetric", [0, 1], [1], where=lambda K: math.sqrt(K[0, 0]) > 0, jobs=1)


def test_constants_are_worked_out_from_their_source():
    assert exact(lambda: (0.1 + 0.2, 1 + 1e-20, [2**0.5 * 2**0.5, 0.3 // 0.1, 0.123456789012345]))() == (
        Fraction(3, 10),
        1 + Fraction(1, 10**20),
        [2, 3, Fraction("0.123456789012345")],
    )


LOOP = without_source(
    "def f(pairs):\n total = 0\n for a, b in pairs:\n"
    "  total += a / b if b else sum(x / 3 for x in (a, 1)) ** 2\n return total" + " + 1 / len(pairs)" * 60
)["f"]


@given(st.lists(st.tuples(st.integers(), st.integers(-3, 3)), min_size=1))
def test_edited_code_keeps_its_jumps(pairs):
    terms = (Fraction(a, b) if b else Fraction(a + 1, 3) ** 2 for a, b in pairs)
    assert exact(LOOP)(pairs) == sum(terms) + Fraction(60, len(pairs))


def test_its_errors_keep_their_lines():
    with pytest.raises(ZeroDivisionError) as caught:
        exact(LOOP)([])
    assert "line 5, in f" in "".join(traceback.format_exception(caught.value))


def test_an_inner_default_is_worked_out_from_its_source():
    def outer():
        def inner(x=1 + 1e-20, y=0.1):
            return x, y

        return inner(), (lambda x=1 - 1e-20: x)()

    tiny = Fraction(1, 10**20)
    assert exact(outer)() == ((1 + tiny, Fraction(1, 10)), 1 - tiny)


def test_a_helper_of_aim_may_keep_floats_to_itself():
    def slack(K):
        roots = []
        for row in K:
            roots.append(math.sqrt(row[0]))
        return min(roots)

    def aiming(K):
        aim(slack(K) + np.linalg.eigvalsh(K.to_numpy(float))[0])
        return True

    assert verify(claim(TENTH)(aiming), jobs=1).verdict == "holds"


@pytest.mark.parametrize("entry", [1 / 3, -(2**0.5)])
def test_a_matrix_of_rounded_floats_is_no_case(entry):
    with pytest.raises(InputError, match="was rounded"):
        spaces.of([Kernel([[entry]])])
    with pytest.raises(InputError, match="was rounded"):
        spaces.with_magnitudes([[1, entry], [entry, 1]])


def test_long_decimals_may_be_data():
    data = [Kernel([[0.8414709848078965]]), Kernel([["0.9999999999999999"]])]
    assert verify(claim(spaces.of(data))(lambda K: K.det() < 1 > data[0].det()), jobs=1).verdict == "holds"


def test_a_draw_divides_exactly_and_may_use_floats():
    thirds = spaces.generated(lambda random: Kernel([[(1 + (random.random() < 0.5)) / 3]]), 20)
    assert set(tally(Kernel.det, over=thirds, jobs=1).counts) == {Fraction(1, 3), Fraction(2, 3)}


def test_a_tally_counts_a_rational_of_sympy_with_its_fraction():
    found = tally(lambda n: (sympy.Rational(1, 2) if n else 1 / 2,), over=spaces.of([0, 1]), jobs=1)
    assert found.counts == {(Fraction(1, 2),): 2}


def test_an_iterator_that_the_first_case_would_use_up_is_refused():
    pairs = itertools.combinations(range(2), 2)
    with pytest.raises(ClaimError, match="keep its values in a list"):
        verify(claim(TENTH)(lambda K: all(K[i, j] > 0 for i, j in pairs)), jobs=1)
    with pytest.raises(ClaimError, match="keep its values in a list"):
        verify(claim(TENTH)(lambda K, held={0: pairs}: all(K[i, j] > 0 for i, j in held[0])), jobs=1)
    with pytest.raises(InputError, match="keep its values in a list"):
        spaces.of([pairs])


def test_sympy_compares_spellings_again_after_a_run():
    assert exact(lambda: operator.eq((x + 1) ** 2, x**2 + 2 * x + 1))()
    assert (x + 1) ** 2 != x**2 + 2 * x + 1
    assert (x + 1) ** 2 - x**2 - 2 * x - 1


def test_a_listed_case_is_whole_again_for_the_next_run():
    def loses_a_node(graph, node):
        graph.remove_node(node)
        return len(graph) == 2

    cases = spaces.product(spaces.of([PATH]), spaces.of(range(3)))
    assert (verify(claim(cases)(loses_a_node), jobs=1).verdict, len(PATH)) == ("holds", 3)


def test_a_cached_function_of_a_script_reaches_the_workers(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import functools\nfrom exactpma import claim, spaces, verify\n"
        "@functools.cache\ndef total(n):\n    return n and total(n - 1) + n / 3\n"
        "print(verify(claim(spaces.of([1, 2]))(lambda n: total(n) <= 1), timeout=600).verdict)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("holds\n", "")


def test_a_cache_that_was_cleared_is_not_remembered():
    bounds = [3]
    bound = functools.cache(lambda: bounds[0])
    few_edges = claim(spaces.graphs(3))(lambda graph: graph.number_of_edges() <= bound())
    assert verify(few_edges, jobs=1).verdict == "holds"
    bounds[0] = 0
    bound.cache_clear()
    assert verify(few_edges, jobs=1).verdict == "refuted"
