"""Claims for every size: their verdicts, and what must never be proved."""

import json
from dataclasses import replace

import pytest

from exactpma import Kernel, assume, claim, search, spaces, verify
from exactpma.checker import recheck
from exactpma.claims import ClaimError, maximise
from exactpma.claims.results import covered_in_brief
from exactpma.claims.stages import Counts, Settings
from exactpma.claims.stages.planning import plan
from exactpma.graphical import GaussianModel
from exactpma.linalg.items import Item, ItemSet
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError, TracerError
from exactpma.tracing.models.every_size import SizelessKernel
from tests.every_size import statements
from tests.every_size.generator import verdicts
from tests.every_size.statements import DEFINITE, PROVED, REFUTED, on

SLOW = ("sylvester", "szasz", "plucker", "orders", "independence_of", "intersection", "contraction", "hyper")


def marked(conjecture, *values):
    marks = [pytest.mark.slow] * conjecture.name.startswith(SLOW)
    return pytest.param(conjecture, *values, id=conjecture.name, marks=marks)


@pytest.mark.parametrize("conjecture", [marked(each) for each in PROVED])
def test_a_true_statement_is_proved_and_certified(conjecture):
    result = verify(conjecture, jobs=1)
    assert (result.verdict, result.certified, result.warning) == ("proved", True, None)
    assert covered_in_brief(result) == "for every size"
    assert "vacuous" not in result.proof[-1]
    documents = result._documents()
    assert documents
    for document in documents:
        checked = recheck(json.dumps(document))
        assert checked.valid
        assert "for every size" in checked.reason


@pytest.mark.parametrize(("conjecture", "size"), [marked(*row) for row in REFUTED])
def test_a_false_statement_is_refuted_by_a_matrix_with_its_items_and_sets(conjecture, size):
    result = verify(conjecture, jobs=1)
    assert (result.verdict, result.counterexample[0].n) == ("refuted", size)
    assert conjecture(*result.counterexample) is False
    assert all(recheck(json.dumps(document)) for document in result._documents())


def test_a_counterexample_is_shown_counted_from_1_and_stored_counted_from_0(cli, tmp_path):
    path = tmp_path / "singular.py"
    path.write_text(
        "from exactpma import assume, claim, spaces\n"
        "@claim(over=spaces.every_size('symmetric', items='i', sets='S'))\n"
        "def stays_singular(K, i, S):\n"
        "    assume(K.minor(S) == 0)\n"
        "    return K.minor(S | i) == 0\n"
    )
    options = "verify", path, "--jobs", 1, "--checkpoint", tmp_path / "saved"
    assert "  i = 1\n  S = {2}\n" in cli(*options).out
    (resumed,) = cli(*options, "--json").json["claims"]
    assert resumed["counterexample"]["case"] == [[["0", "1"], ["1", "0"]], "0", ["1"]]


def by_size(K, i, S):
    return K.n < 4


def by_entry(K, i, S):
    return K[0, 0] == K[i, i]


def by_order(K, i, S):
    return i == 0


def by_emptiness(K, i, S):
    return not S


def by_truth_of_a_set(K, i, S):
    return bool(S | i) and (True if S else K.minor(i) > 0)


def by_indices(K, i, S):
    return len(S.indices) < 3


def by_determinant(K, i, S):
    return K.det() == K.minor(S | i)


def by_numbered_items(K, i, S):
    return K.minor([0]) == K.minor([i])


def by_equality_of_sets(K, i, S):
    return S | i == i


@pytest.mark.parametrize(
    "function",
    [
        *(by_size, by_entry, by_order, by_emptiness, by_truth_of_a_set, by_indices, by_determinant),
        *(by_numbered_items, by_equality_of_sets),
    ],
)
def test_what_the_rules_cannot_see_is_tried_at_each_place(function):
    result = verify(on(function, "symmetric", "i"), jobs=1)
    assert result.verdict == "refuted"
    assert function(*result.counterexample) is False


def test_small_sizes_prove_nothing():
    result = verify(on(lambda K, S: K.n < 9, "general"), jobs=1)
    assert (result.verdict, covered_in_brief(result)) == ("undecided", "no proof")
    assert "it reads `n`" in result.reason
    assert "in all 30 ways" in result.reason


def test_a_true_statement_that_fits_no_rule_is_undecided():
    def bordered(K, i, S):
        return K.minor(S | i) * K.minor(i) == 0

    result = verify(on(bordered, "skew", "i"), jobs=1)
    assert result.verdict == "undecided"
    assert "only some of its minors hold S" in result.reason


@pytest.mark.parametrize("kind", ["hermitian", "ising"])
def test_a_kind_with_no_rule_is_only_refuted(kind):
    assert verify(on(lambda K, i: K.n < 3, kind, "i", ""), jobs=1).verdict == "refuted"


def test_the_python_engine_proves_nothing():
    result = verify(on(lambda K, i: K.minor(i) > 0, DEFINITE, "i", ""), jobs=1, engine="python")
    assert result.verdict == "undecided"


@pytest.mark.parametrize("function", [lambda K, S: len(S) >= 0, lambda K, S: all(K[i, i] > 0 for i in S)])
def test_a_set_has_no_length_and_no_members(function):
    with pytest.raises(ClaimError, match="has no length and cannot be iterated"):
        verify(on(function, DEFINITE), jobs=1)


def test_a_division_is_not_assumed_away():
    def quotient(K, i, S):
        return K.minor(S | i) / K.minor(S) * K.minor(S) == K.minor(S | i)

    def guarded(K, i, S):
        assume(K.minor(S) != 0)
        return quotient(K, i, S)

    with pytest.raises(ClaimError, match=r"assume\(K.minor\(S\) != 0\)"):
        verify(on(quotient, "general", "i"), jobs=1)
    assert verify(on(guarded, "general", "i"), jobs=1).verdict == "proved"


@pytest.mark.parametrize(
    "function",
    [lambda K, A, B: K.minor(A, given=B) > 0, lambda K, A, B: GaussianModel(K).cmi(A, B) >= 0],
)
def test_sets_that_may_overlap_are_not_taken_for_disjoint(function):
    with pytest.raises(ClaimError, match=r"repeat an item|listed twice"):
        verify(on(function, DEFINITE, sets="A B"), jobs=1)
    assert verify(on(function, DEFINITE, sets="A B", disjoint=True), jobs=1).verdict == "proved"


def test_hypotheses_that_no_matrix_meets_make_it_vacuous():
    def impossible(K, i, S):
        assume(K.minor(S | i) < 0)
        return False

    result = verify(on(impossible, DEFINITE, "i"), jobs=1)
    assert (result.verdict, result.certified) == ("vacuous", True)


def test_a_proof_says_when_only_larger_classes_were_seen_to_meet_the_hypotheses():
    def unsigned(K, i, j):
        assume(K.minor([i], [j]) == 2 * K.minor([j], [i]) != 0)
        return K.minor([i], [j]) != 0

    assert verify(on(unsigned, "signed", "i j", ""), jobs=1).proof[-1].endswith("may be vacuous.")


def test_a_wrong_trace_is_caught_by_the_function_itself(monkeypatch):
    unknown = SizelessKernel.unknown
    monkeypatch.setattr(SizelessKernel, "unknown", lambda K, down, *rest: unknown(K, sorted(down), *rest))
    stage = plan(on(statements.orders_of_rows, "general", "i j k"), Settings(), 0)
    with pytest.raises(TracerError):
        stage.advance(0, 1, Counts(), Deadline())


def test_it_joins_other_spaces_and_searches():
    conjecture = on(statements.koteljanskii, "symmetric", "i j")
    assert search(conjecture, cases=1, jobs=1).verdict == "proved"
    both = replace(conjecture, over=conjecture.over + spaces.every_size("general", "i j", "S"))
    assert verify(both, jobs=1).verdict == "refuted"


def test_it_cannot_be_filtered_or_maximised():
    space = spaces.every_size("symmetric", sets="S")
    with pytest.raises(InputError, match="state hypotheses with `assume`"):
        verify(claim(over=space.where(lambda K, S: True))(lambda K, S: True), jobs=1)
    with pytest.raises(InputError, match="takes no statistic"):
        maximise(lambda K, S: K.minor(S), over=space, jobs=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("triangular", "i"), "the kind"),
        (("general",), "no items and no sets"),
        (("general", "i", "i"), "same name"),
        (("general", "1"), "needs a name"),
        (("general", "", "A B C D E F"), "limits"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        spaces.every_size(*arguments)


def test_given_follows_the_rows_and_the_columns():
    K = Kernel([[1, 2, 3, 4], [5, 7, 6, 8], [2, 0, 1, 9], [3, 1, 4, 1]])
    assert K.minor([2], [0], given=[3, 1]) == K.minor([2, 1, 3], [0, 1, 3]) == -K.minor([1, 2, 3], [0, 1, 3])
    assert K.minor([Item(2)], [Item(0)], given=ItemSet([1, 3])) == K.minor([2, 1, 3], [0, 1, 3])
    assert K.minor([2], given={0}) == K.minor([0, 2])
    with pytest.raises(InputError, match="repeat an item"):
        K.minor([0], [1], given=[1])


def test_no_generated_statement_is_proved_and_false(tmp_path):
    found = verdicts(range(10), tmp_path)
    assert found["proved"]
    assert found["refuted"]


@pytest.mark.slow
def test_no_statement_of_many_is_proved_and_false(tmp_path):
    assert verdicts(range(10, 500), tmp_path)["proved"] > 100
