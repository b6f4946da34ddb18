import io
import json
from fractions import Fraction

import pytest

from exactpma import Kernel, dpp, read_matrix
from exactpma.io import read_baskets, write_matrix
from tests.pma.planted import just_past_the_norm_test

SHOP = Kernel(
    [["1/2", "1/4", "1/8"], ["-1/4", "1/2", 0], ["1/8", 0, "1/4"]], ["bread", "butter, salted", "rice"]
)
ALL_PAIRS = "0 1\n0 2\n0 3\n1 2\n1 3\n2 3\n" * 200  # no DPP has this law


@pytest.fixture
def shop(tmp_path):
    write_matrix(SHOP, tmp_path / "shop.csv")
    return tmp_path / "shop.csv"


@pytest.fixture
def piped(monkeypatch):
    return lambda text: monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode())))
    )


@pytest.mark.parametrize(
    ("options", "value"),
    [
        (["--present", "1,2"], "5/16"),
        (["--present", "bread", "--present", "butter, salted"], "5/16"),
        (["--present", "bread", "--absent", "2"], "3/16"),
        (["--present", "2", "--given", "bread"], "5/8"),
        (["--absent", "2", "--given-absent", "bread"], "5/8"),
        (["--present", "1", "--given-absent", "1"], "0"),
        (["--exactly", "{}"], "29/128"),
        (["--exactly", ""], "29/128"),
        (["--exactly", "1,2,3"], "9/128"),
    ],
)
def test_probability(cli, shop, options, value):
    answer = cli("dpp", "probability", shop, *options, "--json").json
    assert (answer["probability"], answer["admissible"], answer["items"]) == (value, True, list(SHOP.names))
    assert f"] = {value}" in cli("dpp", "probability", shop, *options).out


def test_an_inadmissible_kernel_is_noted_by_formulas_and_refused_by_the_sampler(cli, cases, tmp_path):
    path = cases / "perturbed-diagonal.csv"
    noted = cli("dpp", "probability", path, "--exactly", "1,2", "--json")
    assert (noted.status, noted.json["probability"], noted.json["admissible"]) == (0, "-3/80", False)
    assert "not admissible" in noted.err
    refused = cli("dpp", "sample", path)
    assert (refused.status, refused.out) == (2, "")
    assert "P[Y = {1,2}] = -3/80" in refused.err
    moved = cli("dpp", "repair", path, "-o", tmp_path / "mended.csv", "--json").json["moved"]
    assert Fraction(moved["largest_change"]) > 0
    assert cli("dpp", "sample", tmp_path / "mended.csv").status == 0


def test_the_laws(cli, shop):
    masses = cli("dpp", "masses", shop, "--json").json["masses"]
    assert [Fraction(entry["probability"]) for entry in masses] == list(dpp.point_masses(SHOP).values())
    assert masses[5]["subset"] == ["bread", "rice"]
    assert list(map(Fraction, cli("dpp", "size", shop, "--json").json["size_law"])) == list(
        dpp.size_law(SHOP)
    )
    assert cli("dpp", "covariance", shop, "--json").json["pairs"] == [
        {"pair": ["bread", "butter, salted"], "relation": "attract", "covariance": "1/16"},
        {"pair": ["bread", "rice"], "relation": "repel", "covariance": "-1/64"},
    ]
    assert cli("dpp", "recommend", shop, "--basket", "bread", "--json").json["ranking"] == [
        {"item": "butter, salted", "probability": "5/8"},
        {"item": "rice", "probability": "7/32"},
    ]
    assert len(cli("dpp", "recommend", shop, "--top", "1", "--last").out.splitlines()) == 2


def test_printed_kernels_can_be_piped(cli, shop, piped):
    ensemble = cli("dpp", "convert", shop, "--to", "L").out
    piped(ensemble)
    assert Kernel(cli("dpp", "convert", "-", "--to", "K", "--json").json["kernel"]) == SHOP
    piped(ensemble)
    assert (
        cli("dpp", "probability", "-", "--ensemble", "--present", "rice", "--json").json["probability"]
        == "1/4"
    )
    piped(cli("dpp", "condition", shop, "--given", "bread").out)
    assert cli("dpp", "probability", "-", "--present", "rice", "--json").json["probability"] == "7/32"
    piped(cli("dpp", "random", "--n", "3", "--seed", "4").out)
    distance = cli("dpp", "distance", shop, "-", "--json").json["total_variation"]
    assert Fraction(distance) == dpp.total_variation(SHOP, dpp.random_kernel(3, seed=4))


def test_constructors(cli, cases):
    on_graph = cli(
        "dpp", "random", "--graph", cases / "hexagon.edges.txt", "--attracting", "0", "--json"
    ).json
    assert Kernel(on_graph["kernel"]).is_symmetric
    assert sum(entry != "0" for row in on_graph["kernel"] for entry in row) == 18
    options = [
        "dpp",
        "block",
        "--sizes",
        "2,1",
        "--diagonal",
        "1/2",
        "--between",
        "1/8",
        "--json",
        "--within",
    ]
    assert Kernel(cli(*options, "1/4").json["kernel"]) == dpp.block_kernel([2, 1], "1/2", "1/4", "1/8")
    strong = cli(*options, "1")
    assert (strong.json["admissible"], "not admissible" in strong.err) == (False, True)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_sample_then_learn(cli, shop, tmp_path, form):
    baskets = tmp_path / "baskets"
    baskets.write_text(cli("dpp", "sample", shop, "--count", 20_000, "--seed", 3, *form).out)
    assert list(read_baskets(baskets)) == list(dpp.sample(SHOP, 20_000, seed=3))
    learnt = cli("dpp", "learn", baskets, "-o", tmp_path / "learnt.csv", "--json", "--blank-lines", "empty")
    assert (learnt.err, learnt.json["admissible"], learnt.json["baskets"]) == ("", True, "20000")
    assert learnt.json["edges"] == [
        {"pair": ["bread", "butter, salted"], "sign": "-1"},
        {"pair": ["bread", "rice"], "sign": "1"},
    ]
    assert dpp.total_variation(SHOP, read_matrix(tmp_path / "learnt.csv")) < Fraction(1, 50)


def test_a_name_that_baskets_would_lose_is_refused(cli, tmp_path):
    write_matrix(Kernel([["1/2", 0], [0, "1/2"]], ["NA", "tea"]), tmp_path / "k.json")
    outcome = cli("dpp", "sample", tmp_path / "k.json")
    assert (outcome.status, "'NA'" in outcome.err) == (2, True)


def test_learn_warns_and_repairs(cli, piped):
    text = ALL_PAIRS
    piped(text)
    raw = cli("dpp", "learn", "-")
    assert "no basket is empty" in raw.err
    assert "admissible: no" in raw.out
    piped(text)
    mended = cli("dpp", "learn", "-", "--admissible", "--dropped-empty", "1", "--json")
    assert (mended.err, mended.json["admissible"], mended.json["items"]) == ("", True, list("0123"))
    assert Fraction(mended.json["moved"]["largest_change"]) > 0


def test_undecided_admissibility_must_be_assumed(cli, tmp_path):
    write_matrix(just_past_the_norm_test(30), tmp_path / "k.csv")
    refused = cli("dpp", "sample", tmp_path / "k.csv")
    assert (refused.status, "--assume-admissible" in refused.out) == (3, True)
    drawn = cli("dpp", "sample", tmp_path / "k.csv", "--assume-admissible", "--json")
    assert (drawn.status, drawn.json["admissible"], len(drawn.json["samples"])) == (0, None, 1)


def test_certificates_pass_the_checker(cli, shop, tmp_path):
    baskets, certificate = tmp_path / "baskets.txt", tmp_path / "certificate.json"
    baskets.write_text(ALL_PAIRS)
    for arguments in (
        ["probability", shop, "--present", "2", "--given-absent", "1"],
        ["probability", shop, "--exactly", "2"],
        ["learn", baskets],
        ["learn", baskets, "--admissible"],
        ["repair", shop],
    ):
        assert cli("dpp", *arguments, "--certificate", certificate).status == 0
        assert json.loads(certificate.read_text())
        assert cli("recheck", certificate, "--json").json["valid"]
        certificate.unlink()


def test_latex_and_plots(cli, shop, tmp_path):
    assert r"\frac{5}{8}" in cli("dpp", "recommend", shop, "--basket", "1", "--latex").out
    assert cli("dpp", "covariance", shop, "--plot", tmp_path / "pairs.svg").status == 0
    assert "<svg" in (tmp_path / "pairs.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["probability"], "say which event"),
        (["probability", "--present", "1", "--exactly", "1"], "say which event"),
        (["probability", "--present", "bred"], "did you mean 'bread'"),
        (["probability", "--present", "1", "--absent", "1"], "both present and absent"),
        (["condition", "--given", "1,2,3"], "decides every item"),
        (["sample", "--count", "-1"], "whole number"),
    ],
)
def test_bad_usage(cli, shop, arguments, message):
    outcome = cli("dpp", arguments[0], shop, *arguments[1:])
    assert (outcome.status, message in outcome.err) == (2, True)


def test_a_spent_budget_prints_no_baskets(cli, shop):
    outcome = cli("dpp", "sample", shop, "--count", 10**8, "--timeout", "0.05")
    assert (outcome.status, outcome.out.split(":")[0]) == (3, "undecided")
