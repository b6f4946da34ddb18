"""No output replaces an input or another output, and a write that fails does not cost the answer."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from exactpma import InputError, RunError
from exactpma.io import read_matrix, write_matrix

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full or /proc")

CLAIMS = """
from exactpma import claim, spaces, statistic
from bounds_of_mine import BOUND

with open("start.txt") as file:
    START = int(file.read())
SPACE = spaces.matrices(2, "signed", entries=[-1, 1], diagonal=[0])

@claim(over=SPACE)
def small(K):
    return K.det() < BOUND

@statistic(over=SPACE)
def shifted(K):
    with open("shift.txt") as file:
        return K.det() + int(file.read())
"""


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    """A folder of inputs, which must all be as they were afterwards."""
    monkeypatch.chdir(tmp_path)
    files = {"k.csv": "1/2,1/4\n1/4,1/2\n", "b.csv": "1,2\n1\n2\n", "g.csv": "1 2\n", "c.py": CLAIMS}
    files |= {"bounds_of_mine.py": "BOUND = 1\n", "start.txt": "0", "shift.txt": "5"}
    for name, text in files.items():
        Path(name).write_text(text)
    Path("folder").mkdir()
    Path("link.csv").symlink_to("k.csv")
    Path("link.svg").symlink_to("k.csv")
    Path("link.html").symlink_to("bounds_of_mine.py")
    Path("hard.csv").hardlink_to("k.csv")
    yield
    assert {name: Path(name).read_text() for name in files} == files
    assert not list(tmp_path.glob("*.part"))


@pytest.mark.parametrize(
    "command",
    [
        "minors k.csv -o k.csv",
        "minors k.csv -o folder/../k.csv",
        "minors k.csv -o link.csv",
        "minors link.csv -o k.csv",
        "minors k.csv -o hard.csv",
        "check k.csv --certificate k.csv",
        "cycles k.csv --plot link.svg",
        "dpp learn b.csv -o b.csv",
        "dpp random --graph g.csv -o g.csv",
        "cmit k.csv --input covariance --eta 0 --threshold 0.1 --truth g.csv -o g.csv",
        "verify c.py --certificate c.py",
        "verify c.py:small --certificate bounds_of_mine.py",
        "verify c.py --report link.html",
        "search c.py --certificate start.txt",
        "tally c.py -o shift.txt --jobs 1",
        "tally c.py -o shift.txt --jobs 2",
    ],
)
def test_no_output_replaces_an_input(cli, command):
    done = cli(*command.split())
    assert (done.status, done.out, "would replace" in done.err) == (2, "", True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("dpp repair k.csv -o new --certificate ./new", "the same file as --output"),
        ("dpp repair k.csv -o new.svg --plot new.svg", "the same file as --output"),
        ("verify c.py --certificate new.html --report new.html", "the same file as --certificate"),
        ("verify c.py --checkpoint new --certificate new", "belongs to a checkpoint"),
        ("verify c.py --checkpoint folder --certificate folder/piece-0.json", "belongs to a checkpoint"),
        ("tally c.py --merge folder -o folder/piece-0.json", "belongs to a checkpoint"),
        ("tally c.py -o new.xlsx", "cannot hold exact numbers"),
        ("minors k.csv -o new.dot", "not written as a .dot"),
        pytest.param("verify c.py --report /proc/new.html", "cannot write", marks=linux_only),
    ],
)
def test_an_output_is_refused_before_the_work(cli, command, message):
    done = cli(*command.split())
    assert (done.status, done.out, message in done.err) == (2, "", True)
    assert not list(Path().glob("new*"))


def test_an_earlier_output_is_replaced(cli):
    for name in ("counts.csv", "counts.csv", "counts.json"):
        assert cli("tally", "c.py", "-o", name, "--jobs", 1).status == 0
    assert Path("counts.csv").read_text().startswith("statistic,value,count,")
    assert Path("counts.json").read_text().startswith('{"format": "exactpma-table"')


@linux_only
@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("minors k.csv -o /dev/full", "{1,2}  3/16"),
        ("dpp convert k.csv --to L -o /dev/full", "5/3,4/3"),
        ("verify c.py --jobs 1 --report full.html --certificate found.json", "refuted"),
    ],
)
def test_the_answer_is_printed_though_the_disk_is_full(cli, command, answer):
    Path("full.html").symlink_to("/dev/full")
    done = cli(*command.split())
    assert (done.status, answer in done.out, done.err.count("No space left")) == (2, True, 1)
    assert Path("found.json").exists() == ("found.json" in command)
    with pytest.raises(RunError, match="No space left"):
        write_matrix([[1]], "/dev/full")


@linux_only
def test_files_that_the_shell_opens():
    def run(rest):
        command = f'"{sys.executable}" -m exactpma minors {rest}'
        return subprocess.run(command, shell=True, capture_output=True, text=True, env=os.environ)

    assert "would replace" in run("- -o k.csv < k.csv").stderr
    assert "the same file as standard output" in run("k.csv -o both > both").stderr
    Path("log").write_text("earlier\n")
    assert run("k.csv -o /dev/stdout >> log").returncode == 0
    assert Path("log").read_text().startswith("earlier\nsubset,minor\n")


def test_a_message_names_a_flag_to_a_command_and_a_keyword_to_python(cli):
    Path("either.csv").write_text("1;1,234\n3;4\n")
    assert "give --decimal point or --decimal comma" in cli("minors", "either.csv").err
    with pytest.raises(InputError, match="give decimal='point' or decimal='comma'"):
        read_matrix("either.csv")
