"""Realising structures, checked by plain determinants and by the checker."""

import json
import shutil
from pathlib import Path

import pytest

from exactpma.graphical import realise
from exactpma.implications.classification import classify
from tests.implications.plain import BY_MAGNITUDES, IN_A_BOX, cinet, four, realisable_on_four, rechecked

FORMATS = Path(__file__).parents[1] / "formats"


def test_53_classes_have_integer_witnesses_and_five_have_proofs():
    statuses = [found.status for found in four().values()]
    assert (statuses.count("realised"), statuses.count("unrealisable"), len(statuses)) == (53, 5, 58)
    for structure, found in four().items():
        assert cinet(found.covariance.rows) == structure if found else structure not in realisable_on_four()
        assert rechecked(found)


def test_the_command_lists_three_variables(cli):
    data = cli("realise", "--n", 3, "--json").json
    assert (data["classes"], data["labelled"], data["gaussoids"]) == ("5", "11", "11")
    assert all(
        cinet([[*map(int, row)] for row in each["kernel"]]) == each["cinet"] for each in data["structures"]
    )
    assert cli("realise", "--n", 3).out.startswith("realised: 5 classes (11 labelled)")
    assert cli("realise", "--n", 3, "--json").json == data


@pytest.mark.parametrize(
    "wanted", ["0", "111110111111111111111111", "1" * 7 + "0" + "1" * 68 + "0" + "1" * 3]
)
def test_one_structure_reads_back(cli, tmp_path, wanted):
    matrix, certificate = tmp_path / "found.csv", tmp_path / "found.json"
    assert cli("realise", wanted, "-o", matrix, "--certificate", certificate).status == 0
    assert cli("structure", matrix, "--input", "covariance", "--json").json["cinet"] == wanted
    assert cli("recheck", certificate).status == 0
    assert wanted in json.dumps(json.loads(certificate.read_text()))


def test_statements_are_all_that_hold(cli):
    done = cli("realise", "13|2", "--n", 4, "--json")
    assert (done.json["cinet"], done.json["labellings"]) == ("111110111111111111111111", "12")
    assert cli("realise", "12|, 13|2", "--json").json["status"] == "unrealisable"
    assert cinet(realise("", n=3).covariance.rows) == "111111"


@pytest.mark.parametrize(
    "pattern", ["0**0" + "*" * 19 + "1", "*0***0**1*" + "*" * 14, "10****0**0" + "*" * 14]
)
def test_wildcards(pattern):
    def matches(structure):
        return all(mark in ("*", actual) for mark, actual in zip(pattern, structure, strict=True))

    found = realise(pattern)
    assert bool(found) == any(map(matches, realisable_on_four()))
    assert not found or matches(cinet(found.covariance.rows))
    assert rechecked(found)


def test_no_gaussoid_is_a_definite_no(cli):
    done = cli("realise", "001111")
    assert (done.status, done.out.partition(":")[0]) == (1, "impossible")
    assert "weak transitivity" in done.out
    assert cli("realise", "001111", "--json").json["status"] == "impossible"


def test_a_gaussoid_may_be_unrealisable(cli):
    done = cli("realise", "101111011011111111111111", "--json")
    assert (done.status, done.json["status"], done.json["kernel"]) == (1, "unrealisable", None)


def test_the_sizes_of_the_minors_rule_out_what_their_signs_allow():
    found = realise(BY_MAGNITUDES)
    assert (found.status, found.method, rechecked(found)) == ("unrealisable", "logarithms", True)


def test_a_box_where_no_rational_matrix_is_found(cli, tmp_path):
    done = cli("realise", IN_A_BOX, "--json", "--certificate", tmp_path / "box.json")
    assert (done.status, done.json["status"], done.json["kernel"]) == (0, "realisable", None)
    assert float(done.json["near"]["radius"]) < 1e-9
    assert cli("recheck", tmp_path / "box.json").status == 0


def test_a_class_that_stays_open_leaves_the_whole_list_undecided(cli, monkeypatch):
    monkeypatch.setattr("exactpma.cli.commands.implications.realise", lambda s, **_: realise(s, timeout=0))
    done = cli("realise", "--n", 3)
    assert done.status == 3
    assert "undecided: " in done.out


def test_a_spent_budget_is_undecided(cli):
    done = cli("realise", "111110111111111111111111", "--timeout", 0, "--json")
    assert (done.status, done.json["status"], done.json["kernel"]) == (3, "undecided", None)
    assert cli("realise", "--n", 4, "--timeout", 0).status == 3
    with pytest.raises(TimeoutError):
        bool(realise("13|2", timeout=0))


@pytest.mark.parametrize(
    "arguments",
    [("0101",), ("11x111",), ("--n", 6), (), ("",), ("011111", "--n", 4), ("12|", "--checkpoint", "x")],
)
def test_refusals(cli, arguments):
    assert cli("realise", *arguments).status == 2


ROUNDS = (("signs", 0, 30), ("construction", 1, 30), ("box", 8, 30))


def settled_as_on_four(found):
    assert found.finished
    assert sum(found.sizes.values()) == 679
    assert {method for method, _ in found.settled.values()} == {"signs", "construction", "box"}
    for structure in found.sizes:
        method, witness = found.settled[structure]
        assert (found.status(structure) == "realised") == (structure in realisable_on_four())
        assert method != "construction" or cinet(witness) == structure


def test_a_classification_resumes(tmp_path):
    assert not classify(4, timeout=0, checkpoint=tmp_path, rounds=ROUNDS).settled
    classify(4, jobs=1, checkpoint=tmp_path, rounds=ROUNDS[:1])
    (tmp_path / "round-1" / "piece-0.json").unlink()
    settled_as_on_four(classify(4, jobs=1, checkpoint=tmp_path, rounds=ROUNDS))


def test_the_frozen_checkpoint_of_version_1(tmp_path):
    shutil.copytree(FORMATS / "classification-1", tmp_path, dirs_exist_ok=True)

    def pieces():
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in tmp_path.rglob("piece-*")}

    before = pieces()
    settled_as_on_four(classify(4, checkpoint=tmp_path, rounds=ROUNDS))
    assert before
    assert pieces() == before  # nothing was computed and saved again


@pytest.mark.slow
def test_the_long_run_reports_what_it_has(cli):
    done = cli("realise", "--n", 5, "--timeout", 0)
    assert done.status == 3
    assert "open: 254,826" in done.out
