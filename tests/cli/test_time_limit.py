"""`--timeout` in real processes. The limit is short, and the stuck work sleeps, so these cost little CPU."""

import json
import os
import signal
import subprocess
import sys
import time
from argparse import Namespace

import pytest

from exactpma.cli.main import COMMANDS
from exactpma.cli.options import Arguments

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for FLINT calls the C library")

# A command that does what its argument says. `stuck` holds the GIL and defers signals, as FLINT does.
STAND_IN = """
import ctypes, os, sys, time
from exactpma.cli.report import Report, Status
from exactpma.runtime.atomic import atomic_file
from exactpma.runtime.budget import BudgetSpent

def stuck(*_):
    print("stuck", file=sys.stderr, flush=True)
    while True:
        ctypes.PyDLL(None).sleep(100)

def configure(parser):
    parser.add_argument("does")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--output")
    parser.add_argument("--certificate")

def run(args):
    return globals()[args.does](args)

def writes(args):
    print("12345\\n678", end="", flush=True)
    with atomic_file(args.output) as file:
        file.write(b"half")
        stuck()

def has_a_worker(args):
    from exactpma.runtime.workers import process_workers
    with process_workers(stuck, 1) as workers:
        workers.submit(0).result()

def waits(args):
    print("waiting", file=sys.stderr, flush=True)
    time.sleep(1000)

def stops_in_mid_answer(args):
    def values():
        yield from range(10000)
        raise BudgetSpent("the time budget ran out")
    return Report(list, lambda: {"values": values()})

def says_no(args):
    return Report(lambda: ["no"], dict, Status.NO)

def crashes(args):
    os._exit(1)
"""


@pytest.fixture
def start(tmp_path):
    """Start the program, with the stand-in as its command `bounds`."""
    site = tmp_path / "site"
    site.mkdir()
    (site / "stand_in.py").write_text(STAND_IN)
    (site / "sitecustomize.py").write_text(
        "import sys, stand_in\nsys.modules['exactpma.cli.commands.bounds'] = stand_in\n"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}
    started = []

    def run(*arguments, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [sys.executable, "-m", "exactpma", *map(str, arguments)]
        started.append(subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, **pipes | options))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


def finish(process):
    """Returns only when every process that shares the pipes has ended, so an orphan fails the test."""
    out, err = process.communicate(timeout=40)
    return process.returncode, out, err


def test_nothing_delays_the_limit(start, tmp_path):
    (tmp_path / "out.txt").write_text("kept")
    (tmp_path / ".another-run.part").touch()
    (tmp_path / "c.json").write_text('{"format": "exactpma-certificate"}')
    reading = start("minors", "-", "--json", "--timeout", 1)
    writing = start("bounds", "writes", "--output", "out.txt", "--certificate", "c.json", "--timeout", 2)
    delegating = start("bounds", "has_a_worker", "--timeout=2")
    abandoned = start("bounds", "stuck", "--timeout", 2)
    abandoned.stderr.readline()
    abandoned.kill()

    assert reading.wait(40) == 3
    assert json.loads(finish(reading)[1]) == {"status": "undecided", "reason": "the time budget ran out"}
    assert finish(writing)[:2] == (3, "12345\nundecided: the time budget ran out\n")
    assert finish(delegating)[:2] == (3, "undecided: the time budget ran out\n")
    assert finish(abandoned)[:2] == (-signal.SIGKILL, "")
    assert (tmp_path / "out.txt").read_text() == "kept"
    assert set(os.listdir(tmp_path)) == {"site", "out.txt", ".another-run.part", "c.json.old"}


@pytest.mark.parametrize(
    ("does", "sent", "status"),
    [("waits", signal.SIGINT, 130), ("waits", signal.SIGKILL, -9), ("stuck", signal.SIGTERM, 143)],
)
def test_a_signal_ends_the_child_too(start, does, sent, status):
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = start("bounds", does, "--timeout", 1000, preexec_fn=listen)
    process.stderr.readline()
    process.send_signal(sent)
    assert finish(process)[:2] == (status, "")


def test_json_is_whole_or_undecided(start):
    status, out, _ = finish(start("bounds", "stops_in_mid_answer", "--json", "--timeout", 1000))
    assert (status, json.loads(out)["status"]) == (3, "undecided")


@pytest.mark.parametrize(
    ("arguments", "status", "out"), [(["says_no"], 1, "no\n"), (["crashes"], 70, ""), (["a", "b"], 2, "")]
)
def test_the_exit_status_is_the_childs_answer(start, arguments, status, out):
    assert finish(start("bounds", *arguments, "--timeout", 1000))[:2] == (status, out)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_limit_that_is_not_reached_changes_nothing(start, cli, cases, form):
    expected = cli("minors", cases / "square.csv", *form).out
    with open(cases / "square.csv") as file:
        assert finish(start("minors", "-", *form, "--timeout", 9e8, stdin=file)) == (0, expected, "")
    with open(cases / "square.csv") as file:  # as the shell passes <(...)
        path, fds = f"/dev/fd/{file.fileno()}", [file.fileno()]
        assert finish(start("minors", path, *form, "--timeout", 1000, pass_fds=fds)) == (0, expected, "")


@pytest.mark.parametrize("command", [*(name for name in COMMANDS if name != "dpp"), "dpp random", "dpp size"])
def test_every_command_takes_a_limit(cli, command):
    assert "--timeout SECONDS" in cli(*command.split(), "--help").out


def test_all_steps_share_one_limit():
    assert 0 < Arguments(Namespace(timeout=1000), time.monotonic() - 600).timeout <= 400
    assert Arguments(Namespace(timeout=1), time.monotonic() - 2).timeout == 0
    assert Arguments(Namespace(timeout=None), 0).timeout is None
