"""Tallies and extremes, against plain loops."""

import csv
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

from exactpma import InputError, Kernel, assume, maximise, minimise, spaces, tally
from exactpma.claims import ClaimError
from exactpma.spaces.grid import matrix_complexity

SIMILARITIES = "relabelling", "switching", "transposition"
FILE = """
from exactpma import principal_minors, spaces, statistic

SPACE = spaces.matrices(3, "symmetric", [-1, 0, 1])

@statistic(over=SPACE)
def signs(K):
    return "".join("+" if m > 0 else "-" if m < 0 else "0" for m in principal_minors(K, 1).values())

@statistic(over=SPACE, invariant="relabelling")
def det(K):
    return K.det()

@statistic(over=SPACE, invariant="relabelling")
def denominator(K):
    return (K.det() / 4).denominator
"""


def rank_sequence(K):
    letters = ""
    for order in range(1, K.n + 1):
        nonzero = [K.minor(S) != 0 for S in combinations(range(K.n), order)]
        letters += "A" if all(nonzero) else "S" if any(nonzero) else "N"
    return letters


@pytest.mark.parametrize("n", [3, pytest.param(4, marks=pytest.mark.slow)])
def test_rank_sequences_equal_a_plain_loop(n):
    space = spaces.matrices(n, "symmetric", [-1, 0, 1])
    counts, simplest = Counter(), {}
    for K in space:
        counts[value := rank_sequence(K)] += 1
        simplest[value] = min(simplest.get(value, (99,)), matrix_complexity(K)[:3])
    for invariant in ((), SIMILARITIES):
        found = tally(rank_sequence, over=space, invariant=invariant, jobs=1)
        assert (found.counts, found.engine, found.exhaustive) == (counts, "compiled", True)
        assert {value: matrix_complexity(K)[:3] for value, K in found.witnesses.items()} == simplest
        assert all(rank_sequence(K) == value for value, K in found.witnesses.items())


@pytest.mark.parametrize(
    ("n", "largest"), [(6, 81), (8, 2_401), pytest.param(10, 33_489, marks=pytest.mark.slow)]
)
def test_the_largest_skew_determinants(n, largest):
    best = maximise(lambda K: K.det(), over=spaces.matrices(n, "skew", [-1, 1]), invariant=SIMILARITIES)
    assert (best.value, best.witness.det(), best.exhaustive) == (largest, largest, True)


@pytest.mark.parametrize("engine", ["auto", "python"])
def test_an_extreme_counts_its_cases_over_several_parts(engine):
    def ratio(K):
        assume(K.trace() > 0)
        return K.det() / K.trace()

    space = spaces.matrices([2, 3], "symmetric", [-1, 0, 1], [0, 1])
    values = Counter(K.det() / K.trace() for K in space if K.trace() > 0)
    for question, pick in ((maximise, max), (minimise, min)):
        best = question(ratio, over=space, jobs=1, engine=engine)
        assert (best.value, best.count, ratio(best.witness)) == (
            pick(values),
            values[pick(values)],
            pick(values),
        )


def test_an_endless_space_gives_a_bound():
    best = maximise(
        lambda K: K[0, 1] ** 2 / (K[0, 0] * K[1, 1]), over=spaces.positive_definite(2), cases=600, jobs=1
    )
    assert (best.exhaustive, best.count) == (False, None)
    assert Fraction(1, 2) < best.value < 1
    assert "a bound: the maximum is at least" in str(best)


def test_a_partial_tally_says_so():
    found = tally(lambda K: K.det(), over=spaces.matrices(3, "general", [0, 1]).sample(50), jobs=1)
    assert (found.exhaustive, sum(found.counts.values())) == (False, 50)
    assert "among the cases examined" in str(found)
    assert not tally(lambda K: K.det(), over=spaces.matrices(3, "general", [0, 1]), timeout=0).exhaustive


def test_no_case_gives_no_extreme():
    best = maximise(lambda K: assume(K.det() > 9) or 1, over=spaces.matrices(2, "general", [0, 1]), jobs=1)
    assert (best.value, best.witness, best.count) == (None, None, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tally(lambda K: [K.det()], spaces.matrices(1, entries=[1])), ClaimError, "can be a key"),
        (lambda: maximise(lambda K: "a", spaces.matrices(1, entries=[1])), ClaimError, "real number"),
        (lambda: tally(lambda K: 1), InputError, "has no space"),
        (lambda: tally(lambda K: 1, spaces.symbolic(2)), InputError, "give entries"),
        (lambda: bool(tally(Kernel.det, spaces.matrices(1, entries=[1]))), TypeError, "not True or False"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.py").write_text(FILE)
    return tmp_path / "mine.py"


def test_the_commands(cli, file, tmp_path):
    done = cli("tally", f"{file}:det", "--json", "--jobs", 1, "--plot", tmp_path / "det.png")
    (found,) = done.json["statistics"]
    assert sum(int(row["count"]) for row in found["values"]) == 729
    assert all(Kernel(row["witness"]).det() == int(row["value"]) for row in found["values"])
    assert (tmp_path / "det.png").read_bytes().startswith(b"\x89PNG")
    for command, row in (("minimise", found["values"][0]), ("maximise", found["values"][-1])):
        (best,) = cli(command, f"{file}:det", "--json", "--jobs", 1).json["statistics"]
        assert [best[key] for key in ("value", "count", "exhaustive")] == [row["value"], row["count"], True]
        assert r"\begin{array}" in cli(command, f"{file}:det", "--latex").out
    assert "total" in cli("tally", file, "--latex").out
    assert "has no claim" in cli("verify", file).err


@pytest.mark.parametrize("command", ["tally", "maximise"])
def test_latex_says_when_a_float_took_part(cli, tmp_path, command):
    (tmp_path / "rough.py").write_text(
        "import math\n"
        "from exactpma import spaces, statistic\n"
        "@statistic(over=spaces.of([1, 2]), floats=True)\n"
        "def rough(k):\n"
        "    return int(math.sin(k) > 0.9)\n"
    )
    assert "not exact" in cli(command, tmp_path / "rough.py", "--latex", "--jobs", 1).out


def test_a_sign_pattern_stays_text_in_a_spreadsheet(cli, file, tmp_path):
    cli("tally", f"{file}:signs", "-o", tmp_path / "counts.csv")
    rows = list(csv.DictReader((tmp_path / "counts.csv").read_text().splitlines()))
    assert (len(rows), rows[0]["value"], rows[0]["count"]) == (27, "'+++", "27")


@pytest.mark.parametrize("command", [("tally", ""), ("maximise", ":det"), ("minimise", ":denominator")])
def test_shards_and_checkpoints_add_up(cli, file, tmp_path, command):
    run = command[0], f"{file}{command[1]}", "--json", "--jobs", 1
    for share in range(3):
        assert cli(*run, "--shard", f"{share}/3", "--checkpoint", tmp_path / "saved").status == 0
    assert cli(*run, "--merge", tmp_path / "saved").json == cli(*run).json
