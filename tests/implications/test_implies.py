"""Implications against the realisable structures on four variables, and known ones on more."""

from collections import Counter
from random import Random

import pytest

from exactpma import InputError, LimitError
from exactpma.graphical import implies, structure
from exactpma.implications import settling
from tests.implications.plain import (
    BY_SIGNS,
    certificate,
    cinet,
    cycle,
    four,
    holding,
    realisable_on_four,
    rechecked,
    triples,
)


def spelled(i, j, given):
    return f"{i + 1}{j + 1}|" + "".join(str(k + 1) for k in given)


@pytest.mark.parametrize("count", [120, pytest.param(2000, marks=pytest.mark.slow)])
def test_four_variables_agree_with_the_realisable_structures(count):
    models, random, methods = [holding(each, 4) for each in realisable_on_four()], Random(0), Counter()
    # Random premises seldom need more than the axioms, so some are unrealisable gaussoids.
    hard = [sorted(holding(each, 4)) for each, found in four().items() if not found]
    for number in range(count):
        premises = random.sample(triples(4), random.randint(1, 6)) if number % 5 else random.choice(hard)
        others = [triple for triple in triples(4) if triple not in premises]
        parts = [random.sample(others, random.randint(1, 3)) for _ in range(random.choice((1, 1, 2)))]
        found = implies(premises, ", ".join(" or ".join(spelled(*s) for s in part) for part in parts), 4)

        def refutes(model, premises=premises, parts=parts):
            return model >= set(premises) and any(model.isdisjoint(part) for part in parts)

        assert found.holds is not any(map(refutes, models))
        assert found.holds is not None
        assert found.holds or refutes(holding(cinet(found.counterexample.rows), 4))
        assert rechecked(found)
        methods[found.method] += 1
    assert min(methods[name] for name in ("axioms", "signs", "construction")) >= count // 20


def test_signs_prove_an_implication_on_five_variables():
    found = implies(*BY_SIGNS)
    assert (found.holds, found.method, rechecked(found)) == (True, "signs", True)
    assert len(found.steps) < 25


@pytest.mark.parametrize("n", [5, 7])
def test_the_cycle_needs_logarithms_and_every_premise(n):
    found = implies(cycle(n), "12|")
    assert [step.partition(":")[0] for step in found.steps] == ["logarithms", "intersection"]
    assert rechecked(found)
    for dropped in range(n) if n == 5 else [0]:
        premises = cycle(n)[:dropped] + cycle(n)[dropped + 1 :]
        refuted = implies(premises, "12|")
        holds = {spelled(*triple) for triple in holding(cinet(refuted.counterexample.rows), n)}
        assert holds >= {"".join(sorted(text[:2])) + text[2:] for text in premises}
        assert "12|" not in holds
        assert rechecked(refuted)


def test_the_prover_is_the_last_resort(monkeypatch):
    monkeypatch.setattr(settling, "by_propagation", lambda *_: None)
    monkeypatch.setattr(settling, "by_gaussoids", lambda *_: None)
    proved, refuted = implies("12|, 13|2", "13|"), implies("12|", "12|3")
    assert (proved.holds, proved.method, certificate(proved)["kind"]) == (True, "prover", "proof")
    assert rechecked(proved)
    assert cinet(refuted.counterexample.rows).startswith("01")
    assert rechecked(refuted)


@pytest.mark.parametrize(
    "premises",
    [
        "21|, 31|2,",
        "(12|∅) and [13|2]",
        "1 ⊥ 2; 1 _||_ 3 | 2",
        "1 ⫫ 2 ∧ 3 \\perp 1 | {2}",
        " 1 2 |\r\n13|2\r\n",
        ["12|", (2, 0, [1])],
    ],
)
def test_ways_to_write_the_same_premises(premises):
    assert str(implies(premises, "13|")) == str(implies("12|, 13|2", "13|"))


def test_sets_and_alternatives():
    assert implies("12|, 13|2", "1 ⊥ 23")
    assert implies("1 ⊥ 23 | 4", "12|34, 13|24")
    assert implies("12|, 12|3", "1 ⊥ 23 or 2 ⊥ 13")
    assert not implies("12|, 12|3", "13| or 23|, 13|")
    assert not implies("", "12|")
    assert implies(structure([[2, 0, 0], [0, 2, 1], [0, 1, 2]]).statements, "12|3")


def test_n_only_pads_the_counterexample():
    assert structure(implies("12|", "12|3", n=5).counterexample).n == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("12", "13|"), "not a statement"),
        (("1,2|3", "13|"), "no commas inside"),
        (("12|3,4", "13|"), "no commas inside"),
        (("123|4", "13|"), "not a statement"),
        (("01|", "13|"), "from 1 to 9"),
        (("X ⊥ Y", "13|"), "one digit"),
        (("12|2", "13|"), "twice"),
        (("12| or 13|", "23|"), "only a conclusion"),
        (("12|", "13| or"), "not a statement"),
        (("12|", " "), "empty"),
        (("12|", "14|", 3), "need 4"),
        (([(0, 0, ())], "13|"), "all different"),
        ((None, "13|"), "no list"),
    ],
)
def test_bad_input_names_the_mend(arguments, message):
    with pytest.raises(InputError, match=message):
        implies(*arguments)


def test_limits():
    with pytest.raises(LimitError):
        implies("12|", "13|", n=10)
    with pytest.raises(LimitError):
        implies("12|", " or ".join(["1234 ⊥ 56789"] * 30))


def test_an_open_question_is_not_a_no(cli):
    with pytest.raises(TimeoutError):
        bool(implies(cycle(5), "12|", timeout=0))
    done = cli("implies", ", ".join(cycle(5)), "12|", "--timeout", 0, "--json")
    assert (done.status, done.json["holds"], done.json["counterexample"]) == (3, None, None)


def test_the_command(cli, tmp_path):
    saved, matrix = tmp_path / "answer.json", tmp_path / "covariance.csv"
    done = cli("implies", "12|, 13|2", "13|", "--json", "--certificate", saved)
    assert (done.status, done.json["holds"], done.json["method"]) == (0, True, "axioms")
    assert "obeys 12|, 13|2 ⇒ 13|" in cli("recheck", saved).out
    done = cli("implies", "12|", "12|3", "--json", "--certificate", saved, "-o", matrix)
    assert (done.status, done.json["holds"]) == (1, False)
    rows = [[*map(int, row)] for row in done.json["counterexample"]]
    assert (
        cli("structure", matrix, "--input", "covariance", "--json").json["cinet"] == cinet(rows) == "011111"
    )
    assert cli("recheck", saved).status == 0
    assert cli("implies", "12", "13|").status == 2
