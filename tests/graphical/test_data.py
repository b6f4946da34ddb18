"""Data as it comes: counts, factors, missing cells and numbers for labels."""

import pickle
import warnings
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

from exactpma import ExactPMAError, InputError, claim, cmit, spaces, verify
from exactpma.graphical import (
    DiscreteModel,
    GaussianModel,
    IsingModel,
    chow_liu,
    ci,
    ising_regime,
    pgmpy_test,
    structure,
)
from tests.graphical.models import statements

pytestmark = pytest.mark.filterwarnings(
    "ignore:a constant", "ignore:the test of", "ignore:.* (too few rows|keeps only)"
)
MODELS = pytest.mark.parametrize("kind", [DiscreteModel, GaussianModel])


@pytest.fixture
def files(cases):
    return cases / "files"


@pytest.fixture
def pandas():
    return pytest.importorskip("pandas")


def answer(result):
    return result.status, result.cmi, result.sign, result.samples


@pytest.mark.parametrize(
    "command", [["ci", "1", "2"], ["cmit", "--eta=1", "--threshold=0"], ["chow-liu"], ["structure"]]
)
@pytest.mark.parametrize("name", ["counts", "probabilities"])
@pytest.mark.parametrize("kind", ["discrete-data", "gaussian-data"])
def test_a_table_of_counts_needs_the_option(cli, files, tmp_path, command, name, kind):
    arguments = [command[0], files / f"{name}.data.csv", *command[1:], "--input", kind]
    refused = cli(*arguments)
    assert (refused.status, "--counts" in refused.err) == (2, True)
    found = cli(*arguments, "--counts", "3", "--json", "--certificate", tmp_path / "c.json").json
    assert len(found["items"]) == 2
    assert found.get("status") == "dependent" or len(found["edges"]) == 1
    assert cli("recheck", tmp_path / "c.json").status == 0
    assert cli(*arguments, "--no-counts").status == 0


def test_the_information_in_counts_and_in_probabilities(cli, files):
    options = "1", "2", "--input", "discrete-data", "--json", "--counts"
    found = cli("ci", files / "counts.data.csv", *options, "count").json
    assert (found["cmi"][0][:12], found["samples"], found["degrees_of_freedom"]) == (
        "0.2753961152",
        "100",
        "1",
    )
    assert found["statistic"] == pytest.approx(55.07922304)
    found = cli("ci", files / "probabilities.data.csv", *options, "prob").json
    assert (found["status"], found["samples"], found["p_value"]) == ("dependent", None, None)


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("0,0,40\n0,1,10\n1,0,11\n1,1,39", True),
        ("a,b,patients\nx,u,40\nx,v,10\ny,u,11\ny,v,39", True),
        ("Freq,a,b\n4,x,u\n1,x,v\n3,y,v", True),
        ("a;b;chance\nx;u;0,4\nx;v;0,1\ny;u;0,1\ny;v;0,4", True),
        ("a,b,c\n0,0,0\n0,1,1\n1,0,1\n1,1,2", False),
        ("a,b,count\nx,u,1\nx,u,2\ny,v,2\ny,u,1", False),
    ],
)
def test_what_looks_like_counts(cli, tmp_path, text, refused):
    (tmp_path / "t.csv").write_text(text + "\n")
    outcome = cli("chow-liu", tmp_path / "t.csv", "--input", "discrete-data")
    assert (outcome.status, "looks like counts" in outcome.err) == (2 * refused, refused)


def test_a_measured_weight_is_no_count():
    data = {"diet": [0, 0, 1, 1], "sex": [0, 1, 0, 1], "weight": [61, 75, 66, 83]}
    assert GaussianModel.from_data(data).n == 3
    with pytest.raises(InputError, match="weights="):
        DiscreteModel(data)


@pytest.mark.parametrize(
    ("cell", "message"), [("-1", "line 3 is '-1'"), ("NA", "line 3 is missing"), ("many", "line 3")]
)
def test_a_bad_count_is_refused_by_its_place(cli, tmp_path, cell, message):
    (tmp_path / "t.csv").write_text(f"a,b,n\n0,0,4\n0,1,{cell}\n1,1,2\n")
    outcome = cli("ci", tmp_path / "t.csv", "a", "b", "--input", "discrete-data", "--counts", "n")
    assert (outcome.status, message in outcome.err) == (2, True)


@MODELS
@given(rng=st.randoms(use_true_random=True))
def test_weights_equal_repeated_rows(kind, rng):
    rows = [[rng.choice([0, 1, 2.5, None if k else 1]) for k in range(3)] for _ in range(8)]
    weights = [2, *(rng.choice([0, 1, 3]) for _ in rows[1:])]
    repeated = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
    factors = range(3) if kind is DiscreteModel else ()
    weighted, plain = (
        kind.from_data(data, missing="pairwise", weights=w, factors=factors)
        for data, w in ((rows, weights), (repeated, False))
    )
    for question in statements(3):
        assert answer(ci(weighted, *question)) == answer(ci(plain, *question))


def test_weights_reach_the_compiled_filter():
    rng = np.random.default_rng(0)
    rows, weights = rng.integers(0, 2, (60, 14)), rng.integers(1, 5, 60)
    weighted, plain = DiscreteModel(rows, weights=weights), DiscreteModel(rows.repeat(weights, axis=0))
    assert cmit(weighted, 2, "0.004") == cmit(plain, 2, "0.004")


def test_probabilities_weigh_a_covariance():
    model = GaussianModel.from_data([[0, 0], [1, 2]], weights=["1/4", "3/4"])
    assert (model.covariance[0, 1], model.means, model.samples) == (Fraction(3, 8), (0.75, 1.5), None)


def test_arrays_of_any_dimension(pandas):
    array = np.array([[[1, 2], [2, 4]], [[3, 1], [6, 2]]], dtype=np.float32) / 10
    model = DiscreteModel.from_probabilities(array, "abc")
    assert (model.probability([1, 1, 0]), model.samples) == (Fraction(6, 21), None)
    assert model.independent("b", ["a", "c"])
    assert not model.independent("a", "c")
    frame = pandas.DataFrame({"x": list("aabbb"), "y": list("uvuvv")})
    for table in (pandas.crosstab(frame.x, frame.y), frame.value_counts()):
        counted = DiscreteModel.from_counts(table)
        assert answer(ci(counted, "x", "y")) == answer(ci(DiscreteModel(frame), "x", "y"))
    for bad in ([[1, -1]], [[0, 0]], [[1, 2], [3]], 5, [[0.5, 1]]):
        with pytest.raises(InputError):
            DiscreteModel.from_counts(bad)


def test_text_is_a_factor(cli, files, tmp_path):
    path, options = files / "categorical.data.csv", ("--input", "gaussian-data")
    outcome = cli(
        "ci", path, "dose", "gain", "--given", "barn", *options, "--json", "--certificate", tmp_path / "c"
    )
    assert (outcome.json["status"], outcome.json["degrees_of_freedom"]) == ("independent", "5")
    assert not (tmp_path / "c").exists()
    assert cli("ci", path, "dose", "gain", *options, "--json").json["status"] == "dependent"
    for command in (("ci", path, "dose", "barn"), ("structure", path), ("cmit", path, "--eta=1", "--path")):
        refused = cli(*command, *options)
        assert (refused.status, "'barn' holds labels" in refused.err) == (2, True)


def test_codes_are_a_factor_only_when_said_to_be(cli, files, pandas, tmp_path):
    frame = pandas.read_csv(files / "categorical.data.csv")
    frame["barn"] = frame.barn.map({"east": 1, "west": 2, "hill": 3})
    frame.to_csv(tmp_path / "t.csv", index=False)
    question = "dose", "gain", "barn"
    assert not ci(GaussianModel.from_data(frame), *question)
    assert ci(GaussianModel.from_data(frame, factors="barn"), *question)
    assert ci(GaussianModel.from_data(frame.astype({"barn": "category"})), *question)
    assert ci(GaussianModel.from_data({**frame, "barn": pandas.Categorical(frame.barn)}), *question)
    options = "--given", "barn", "--factors", "barn", "--input", "gaussian-data"
    assert cli("ci", tmp_path / "t.csv", "dose", "gain", *options).out.startswith("independent")


@pytest.mark.parametrize("column", [["1", "2", "x", "4"], ["1 kg", "2 kg", "3 kg", "5 kg"]])
def test_faulty_numbers_are_no_factor(column):
    with pytest.raises(InputError, match="column 'z'"):
        GaussianModel.from_data({"x": [1, 2, 3, 5], "y": [2, 1, 4, 4], "z": column})


def test_booleans_are_indicators(cli, tmp_path):
    (tmp_path / "t.csv").write_text("x,y,z\n1,2,TRUE\n2,1,TRUE\n3,2,TRUE\n5,8,FALSE\n6,7,FALSE\n7,8,FALSE\n")
    assert (
        cli("structure", tmp_path / "t.csv", "--input", "gaussian-data", "--json").json["cinet"] == "101111"
    )


@given(st.randoms(use_true_random=True))
def test_factors_equal_their_indicators(rng):
    count = rng.choice([3, 6, 15])
    data = {name: [rng.choice([0, 1, -2, 0.5, 10**20]) for _ in range(count)] for name in "xyz"}
    labels = {
        name: [rng.choice(levels) for _ in range(count)] for name, levels in (("f", "abc"), ("g", "uv"))
    }
    indicators = {level: [x == level for x in column] for column in labels.values() for level in set(column)}
    model, plain = (GaussianModel.from_data(data | more, weights=False) for more in (labels, indicators))
    for left, rest in (("x", ["z"]), (["x", "z"], [])):
        found, expected = ci(model, left, "y", [*rest, *labels]), ci(plain, left, "y", [*rest, *indicators])
        assert (answer(found), found.p_value) == (answer(expected), expected.p_value)
    assert model.conditional_covariance("x", "y", ["f", "g"]) == plain.conditional_covariance(
        "x", "y", indicators
    )


def test_pairwise_deletion(cli, files, tmp_path):
    path, options = files / "pairwise-missing.data.csv", ("--input", "gaussian-data", "--missing", "pairwise")
    found = [cli("ci", path, *pair, *options, "--json").json for pair in combinations("123", 2)]
    assert [each["rho_squared"] for each in found] == ["27/52", "75/124", "192/217"]
    assert {each["samples"] for each in found} == {"3"}
    outcome = cli(
        "cmit", path, *options, "--eta=1", "--threshold=0.4", "--json", "--certificate", tmp_path / "c"
    )
    assert outcome.json["edges"] == [["wind", "tide"], ["wave", "tide"]]
    assert not (tmp_path / "c").exists()
    assert cli("ci", path, 1, 2, "--given", 3, *options).out.startswith("undefined")
    assert "--missing drop" in cli("structure", path, *options).err


@MODELS
@given(rng=st.randoms(use_true_random=True))
def test_pairwise_deletion_drops_only_the_rows_of_each_test(kind, rng):
    rows = [[rng.choice([0, 1, 1, 3, None]) for _ in range(4)] for _ in range(12)]
    model, least = kind.from_data(rows, missing="pairwise", weights=False), {}
    untested = False
    for i, j, rest in statements(4, 1):
        kept = [cells for row in rows if None not in (cells := [row[k] for k in (i, j, *rest)])]
        if len(kept) > (kind is GaussianModel):
            expected = ci(kind.from_data(kept, weights=False), 0, 1, range(2, 2 + len(rest)))
            assert answer(ci(model, i, j, rest)) == answer(expected)
        else:
            expected = ci(model, i, j, rest)
            assert expected.status == "undefined"
        if expected.cmi is None and not rest:
            untested |= all(len({row[k] for row in rows} - {None}) > 1 for k in (i, j))
        if expected.cmi is not None or not rest:
            least.setdefault((i, j), []).append(expected.cmi or 0)
    if untested:
        with pytest.raises(InputError, match="cannot be tested"):
            cmit(model, 1, 0)
        return
    assert {x.pair: x.value for x in cmit(model, 1, 0).path} == {pair: min(x) for pair, x in least.items()}
    assert chow_liu(pickle.loads(pickle.dumps(model))).edges == chow_liu(model).edges


def test_a_pair_that_few_rows_hold_gets_a_note():
    with pytest.warns(UserWarning, match="keeps only 20% of the data"):
        cmit(DiscreteModel([[0, None], [1, None], [None, 0], [None, 1], [0, 0]], missing="pairwise"), 0, 0)


@MODELS
def test_a_pair_that_no_row_holds_is_not_called_independent(kind):
    model = kind.from_data([[0, None], [1, None], [None, 0], [None, 1]], missing="pairwise")
    for learn in (chow_liu, lambda model: cmit(model, 0, 0)):
        with pytest.raises(InputError, match="1 -- 2 cannot be tested"):
            learn(model)


def test_too_few_rows_give_no_covariance_of_zero():
    rows = [[0, 0, 0], [1, 1, 1], [2, 2, None], [3, 4, None], [None, 1, 2], [1, None, 5]]
    model = GaussianModel.from_data(rows, missing="pairwise")
    assert (0, 1) in cmit(model, 1, 0, test="covariance").edges


def test_a_true_model_is_matched_by_name():
    path = GaussianModel([[3, 2, 1], [2, 4, 2], [1, 2, 3]], "abc")
    shuffled = GaussianModel(path.covariance.submatrix([1, 0, 2]))
    for truth in (path, path.graph):
        assert cmit(shuffled, 1, 0, truth=truth).truth == shuffled.edges == ((0, 1), (0, 2))
        assert structure(shuffled, truth).faithful


def test_numbered_labels_do_not_disturb_questions_that_name_no_variable():
    model = IsingModel.from_tanh([[0, "1/2", 0], ["1/2", 0, "1/2"], [0, "1/2", 0]], names=[1, 2, 3])
    assert model.probability([1, 1, 1]) == Fraction(9, 32)
    assert ising_regime(model).strongest_edge == (0, 1)
    assert cmit(model, 1, 0, truth=model).truth == structure(model, model.graph).edges


@MODELS
def test_a_number_that_is_a_label_and_a_position_is_refused(kind, pandas):
    rows = [[0, 0, 1], [0, 1, 1], [1, 0, 0], [1, 1, 0], [1, 1, 0]]
    model = kind.from_data(pandas.DataFrame(rows, columns=[1, 2, 3]))
    for ask in (lambda: ci(model, 1, 2), lambda: cmit(model, 1, 0, truth=[(1, 2)])):
        with pytest.raises(InputError, match="give the string '1' for the label, or '2'"):
            ask()
    with pytest.raises(InputError, match="give the string '3'"):
        ci(model, "1", 3)
    with warnings.catch_warnings(action="error"):
        assert ci(model, "1", "2").left == (0,)
        assert ci(kind.from_data(pandas.DataFrame(rows)), 1, 2) == ci(kind.from_data(rows), 1, 2)
        (oracle := pgmpy_test(model))(1, 3)
        assert oracle.effect_size_ == float(model.cmi("1", "3"))
        assert len(structure(model).cinet) == 6


def test_a_traced_model_refuses_the_same_numbers():
    space = spaces.positive_definite(3, entries=[0, 1], diagonal=[2])
    by_label = claim(space)(lambda K: GaussianModel(K, names=[1, 2, 3]).cmi("1", "2") >= 0)
    assert verify(by_label, jobs=1).verdict == "holds"
    with pytest.raises(ExactPMAError, match="could be a label or a position"):
        verify(claim(space)(lambda K: GaussianModel(K, names=[1, 2, 3]).cmi(1, 2) >= 0), jobs=1)


@pytest.mark.parametrize("missing", ["refuse", "pairwise", "label"])
@pytest.mark.parametrize("kind", [float, str, Fraction])
def test_measurements_are_no_labels(kind, missing):
    """Given such a column, every two others would be independent."""
    gaps = [] if missing == "refuse" else [None] * 10
    coin = [row % 2 for row in range(6 + len(gaps))]
    data = {"x": coin, "y": coin, "height": [kind(f"1.{row}3") for row in range(6)] + gaps}
    with pytest.raises(InputError, match=r"'height' every value is different.*GaussianModel.*factors="):
        DiscreteModel(data, missing=missing)
    model = DiscreteModel.from_data(data, missing=missing, factors="height")
    assert model.independent("x", "y", "height") == (missing != "label")


def test_values_that_are_said_to_be_labels_need_not_repeat():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"face": range(6), "odd": [0, 1] * 3})
    with pytest.raises(InputError, match="no labels"):
        DiscreteModel(frame.to_numpy())
    for die in (
        DiscreteModel(frame.astype("category")),
        DiscreteModel(frame, weights=[1] * 6),
        DiscreteModel.from_counts(frame.value_counts()),
    ):
        assert die.probability([3, 1]) == Fraction(1, 6)
