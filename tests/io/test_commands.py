"""What one command writes, the next reads; and what a command says about doubtful input."""

import io
import sys

import pytest

from exactpma import Kernel
from exactpma.io import write_matrix

NAMES = ["<script>", "a_b & c%", "=1+1", "$x$"]
KERNEL = [
    ["1/2", "1/8", 0, "1/9"],
    ["-1/8", "1/2", "1/7", 0],
    [0, "1/7", "1/2", "1/6"],
    ["-1/9", 0, "1/6", "1/2"],
]
ROOTS = [[1, "sqrt(2)", "sqrt(3)"], ["-sqrt(2)", 0, "sqrt(6)"], ["sqrt(3)", "-sqrt(6)", 2]]


@pytest.fixture(params=[".csv", ".tsv", ".txt", ".json", "--json"])
def passed(request, cli, tmp_path, monkeypatch):
    """Run a command, and give the argument by which the next one reads its answer."""

    def run(*arguments):
        if request.param != "--json":
            path = tmp_path / (arguments[0] + request.param)
            assert cli(*arguments, "-o", path).status == 0
            return path
        piped = io.BufferedReader(io.BytesIO(cli(*arguments, "--json").out.encode()))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
        return "-"

    return run


@pytest.mark.parametrize("kernel", [Kernel(KERNEL, NAMES), Kernel(ROOTS)], ids=["names", "roots"])
def test_minors_to_solve_and_back(cli, passed, tmp_path, kernel):
    write_matrix(kernel, start := tmp_path / "k.csv")

    def solved():
        return passed("solve", passed("minors", start))

    assert cli("minors", solved(), "--json").json == cli("minors", start, "--json").json
    assert cli("equivalent", start, solved(), "--json").json["equivalent"] is True
    assert cli("check", solved(), "--json").json["signed"]["holds"] is True


def test_samples_to_learn(cli, passed, tmp_path):
    write_matrix(Kernel(KERNEL, NAMES), start := tmp_path / "k.csv")
    sampling = ("dpp", "sample", start, "--count", 200)
    samples = cli(*sampling, "--json").json["samples"]
    learnt = cli("dpp", "learn", passed(*sampling), "--json").json
    diagonal = dict(zip(learnt["items"], Kernel(learnt["kernel"]).to_numpy().diagonal() * 200, strict=True))
    assert diagonal == {name: sum(name in basket for basket in samples) for name in NAMES}


def test_a_learned_graph_to_separators(cli, passed, tmp_path):
    write_matrix(Kernel([[3, 1, 0, 1], [1, 3, 1, 0], [0, 1, 3, 1], [1, 0, 1, 3]], NAMES), tmp_path / "j.csv")
    graph = passed("cmit", tmp_path / "j.csv", "--input", "precision", "--eta", 2, "--threshold", "0.001")
    found = cli("separators", graph, "--pair", "<script>,=1+1", "--json").json
    assert sorted(found["separator"]) == ["$x$", "a_b & c%"]


@pytest.mark.parametrize(
    ("cell", "note"), [("1", ""), ("１", "different labels"), ("#DIV/0!", "a spreadsheet's error")]
)
def test_a_stray_label_is_pointed_out(cli, saved, cell, note):
    done = cli("ci", saved(f"a,b\n0,0\n0,1\n1,1\n1,{cell}\n"), "a", "b", "--input", "discrete-data")
    assert note in done.err if note else not done.err
