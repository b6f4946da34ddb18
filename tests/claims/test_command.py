"""`exactpma verify` and `exactpma search`, on files as users write them."""

import subprocess
import sys
from pathlib import Path

import pytest

from proofs_checks import CONTENTS

EXAMPLE = Path(__file__).parents[2] / "exactpma" / "examples" / "hadamard.py"
HEAD = "from exactpma import assume, claim, spaces\nSMALL = spaces.matrices(2, 'signed', [0, 1], [2])\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "mine.py").write_text(HEAD + text)
        return tmp_path / "mine.py"

    return write


@pytest.mark.parametrize("command", ["verify", "search"])
def test_json(cli, command):
    done = cli(command, EXAMPLE, "--json", "--jobs", 1)
    keys = ("name", "verdict", "expected", "cases")
    true, false = done.json["claims"]
    assert done.status == 0
    assert [true[key] for key in keys] == ["hadamard-symmetric", "holds", "holds", "419"]
    assert [false[key] for key in keys] == ["hadamard-signed", "refuted", "refuted", "3"]
    assert true["counterexample"] is None
    assert false["counterexample"]["case"] == [["2", "1"], ["-1", "2"]]
    assert false["counterexample"]["smallest"] == "yes"


@pytest.mark.parametrize(
    ("expected", "body", "options", "verdict", "status"),
    [
        ("holds", "K.det() > 0", (), "holds", 0),
        ("holds", "K.det() <= 4", (), "refuted", 1),
        ("refuted", "K.det() <= 4", (), "refuted", 0),
        ("refuted", "K.det() > 0", (), "holds", 1),
        ("holds", "assume(K.n > 2)", (), "vacuous", 1),
        ("holds", "K.det() > 0", ("--timeout", 0), "undecided", 3),
        ("refuted", "K.det() <= 4", ("--timeout", 0), "undecided", 3),
    ],
)
def test_exit_status(cli, file, expected, body, options, verdict, status):
    path = file(f"@claim(over=SMALL, expected={expected!r})\ndef mine(K):\n    return {body}\n")
    done = cli("verify", path, *options)
    assert done.status == status
    assert done.out.startswith(f"mine: {verdict}")


def test_the_table_gives_each_verdict_with_its_reach_and_statement(cli):
    assert cli("verify", EXAMPLE, "--jobs", 1).out.splitlines()[:6] == [
        "2 claims: 1 holds, 1 refuted. All as expected.",
        "",
        "holds    hadamard-symmetric: on all 759 cases, N = 2 to 4; 419 met the hypotheses",
        "           The determinant is at most the product of the diagonal.",
        "refuted  hadamard-signed: by a counterexample, N = 2",
        "           The same for every signed matrix.",
    ]


@pytest.mark.parametrize("options", [(), ("--list",)])
def test_long_names_and_statements_fit_100_columns(cli, file, options):
    source = "@claim(over=SMALL + spaces.of([0]))\ndef {}(K):\n    {!r}\n    return {}\n"
    path = file(source.format("a" * 70, "word " * 60, True) + source.format("b" * 70, "", False))
    text = cli("verify", path, "--jobs", 1, *options).out.partition("To see it again")[0]
    assert text.count("word") == 60
    assert max(map(len, text.splitlines())) <= 100


def test_the_catalogue_is_shown_by_subject(cli):
    lines = cli("verify", "--timeout", 0).out.splitlines()
    assert [line for line in lines if line in CONTENTS] == list(CONTENTS)
    assert (lines[0], lines[2].split()[1]) == (next(iter(CONTENTS)), "theorem-1:")
    assert max(map(len, lines)) <= 100


def test_the_snippet_runs_and_the_certificate_rechecks(cli, tmp_path):
    certificate = tmp_path / "found.json"
    done = cli("search", f"{EXAMPLE}:hadamard-signed", "--json", "--certificate", certificate)
    snippet = done.json["claims"][0]["counterexample"]["snippet"]
    assert subprocess.run([sys.executable, "-c", snippet], capture_output=True).stdout == b"False\n"
    assert cli("recheck", certificate).status == 0
    certificate.write_text(certificate.read_text().replace('"1"', '"one"', 1).replace('"-', '"--'))
    assert cli("recheck", certificate).status == 1


def test_what_a_claim_prints_stays_out_of_the_json(cli, file):
    done = cli("verify", file("@claim(over=SMALL)\ndef mine(K):\n    return not print('hello')\n"), "--json")
    assert done.json["claims"][0]["verdict"] == "holds"
    assert "hello" in done.err


def test_list_runs_nothing(cli, file):
    done = cli("verify", file("@claim(over=SMALL)\ndef mine(K):\n    1 / 0\n"), "--list", "--json")
    assert done.json["claims"] == [{"name": "mine", "statement": "", "expected": "holds", "size": "3"}]


def test_latex_and_html(cli, tmp_path):
    done = cli("verify", EXAMPLE, "--jobs", 1, "--latex", "--report", tmp_path / "report.html")
    assert r"\begin" in done.out
    assert "hadamard-signed" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def mine(K)\n", ["SyntaxError", "line 3"]),
        ("import no_such_module\n", ["no_such_module", "line 3"]),
        ("@claim(over=spaces.matrixes(2))\ndef mine(K): ...\n", ["matrixes", "line 3"]),
        ("@claim\ndef mine(K): ...\n", ["has no space", "line 3"]),
        ("def mine(K): ...\n", ["has no claim"]),
        ("assume(False)\n", ["outside a run", "line 3"]),
        ("raise SystemExit(0)\n", ["does not load"]),
        (
            "@claim(SMALL)\ndef a(K): return False\n@claim(SMALL)\ndef a(K): return True\n",
            ["line 6", "line 4"],
        ),
        ("@claim(SMALL)\ndef mine(K):\n    return K.dett() > 0\n", ["dett", "K = [ 2  0 ]", "line 5"]),
    ],
)
def test_a_mistake_in_the_file(cli, file, text, words):
    done = cli("verify", file(text), "--json")
    assert (done.status, done.out) == (2, "")
    assert [word for word in [*words, "mine.py"] if word not in done.err] == []
    assert "Traceback" not in done.err


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("theorem2", "did you mean theorem-2?"),
        (f"{EXAMPLE}:hadamard-sined", "did you mean hadamard-signed?"),
        ("absent.py", "cannot read absent.py"),
    ],
)
def test_a_wrong_name(cli, target, message):
    done = cli("verify", target)
    assert done.status == 2
    assert message in done.err
