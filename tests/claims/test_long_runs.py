"""Workers, checkpoints, shards and clusters give the answer of an unbroken run."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from exactpma import claim, spaces, tally, verify
from exactpma.claims import ClaimError
from exactpma.claims.running import run_claims
from exactpma.claims.stages import Settings
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import RunOptions

FROZEN = Path(__file__).parents[1] / "formats" / "checkpoint-1"
CLAIMS = """
from exactpma import assume, claim, spaces
from neighbour import is_singular

SIGNED = spaces.matrices([3, 4], "signed", [-1, 1], [0])

@claim(over=SIGNED)
def plain(K):
    assume(is_singular(K))
    return True

@claim(over=SIGNED, invariant=("relabelling", "switching"))
def reduced(K):
    return plain(K)

@claim(over=SIGNED, expected="refuted")
def false(K):
    return K.det() != 9 or K[2, 3] > 0

@claim(over=spaces.matrices(3).sample(300))
def sampled(K):
    return plain(K)
"""
# While the file `gate` exists, a process that has done 300 cases stops, so it is always killed in mid-run.
GATED = """
import os, sys, time
from exactpma import assume, claim, spaces
from neighbour import is_singular

@claim(over=spaces.matrices(4, "symmetric", [-1, 0, 1], [0]))
def gated(K):
    with open({log!r}, "a") as log:
        log.write(".")
    if os.path.exists({gate!r}):
        sys.cases_done = getattr(sys, "cases_done", 0) + 1
        time.sleep(0.01 if sys.cases_done < 300 else 600)
    assume(is_singular(K))
    return True
"""


def claim_file(folder, text):
    folder.mkdir()
    (folder / "neighbour.py").write_text("def is_singular(K):\n    return K.det() == 0\n")
    (folder / "mine.py").write_text(text)
    return folder / "mine.py"


@pytest.fixture
def file(tmp_path):
    return claim_file(tmp_path / "code", CLAIMS)


@pytest.fixture
def gated(tmp_path):
    return claim_file(tmp_path / "code", GATED.format(log=str(tmp_path / "log"), gate=str(tmp_path / "gate")))


def saved_cases(folder):
    pieces = (json.loads(path.read_text()) for path in folder.glob("piece-*.json"))
    return sum(int(span["examined"]) for piece in pieces for work in piece["work"] for span in work)


def wait_until(condition):
    end = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


@pytest.mark.parametrize("command", [("verify",), ("search", "--cases", 900, "--seed", 3)])
def test_the_answer_does_not_depend_on_the_workers(cli, file, command):
    alone = cli(*command, file, "--json", "--jobs", 1)
    shared = cli(*command, file, "--json", "--jobs", 3, "--timeout", 900)  # a limit starts workers at once
    assert (alone.status, shared.err) == (0, "")
    assert alone.json == shared.json


def test_the_first_failure_in_the_order_of_the_space_is_the_answer():
    def slow_at_first(k):
        time.sleep(1.5 * (k == 0))
        return 1 / (k - 3) > 0

    assert verify(claim(spaces.of(range(9)))(slow_at_first), jobs=2, timeout=900).counterexample == 0
    with pytest.raises(ClaimError, match="k = 3"):
        verify(claim(spaces.of([5, 4, 3, 2, 1]))(slow_at_first), jobs=2, timeout=900)


def test_a_worker_that_crashes_gives_no_verdict(cli, tmp_path):
    text = "import os\nfrom exactpma import claim, spaces\nc = claim(spaces.of([1]))(lambda k: os._exit(0))\n"
    done = cli("verify", claim_file(tmp_path / "code", text), "--timeout", 200)
    assert done.status == 2
    assert "died twice" in done.err


def test_shards_merge(cli, file, tmp_path):
    run, folders = ("verify", file, "--json", "--jobs", 1), [tmp_path / str(r) for r in range(3)]
    for r, folder in enumerate(folders):
        share = cli(*run, "--shard", f"{r}/3", "--checkpoint", folder)
        assert (share.status, share.json["claims"][0]["verdict"]) == (0, "undecided")
    partial = cli(*run, "--merge", *folders[:2])
    assert (partial.status, partial.json["claims"][0]["verdict"]) == (3, "undecided")
    merged = cli(*run, "--merge", *folders, folders[0])
    assert (merged.status, merged.json) == (0, cli(*run).json)


def test_overlapping_shards_count_no_case_twice(cli, file, tmp_path):
    run = ("verify", f"{file}:plain", "--json", "--jobs", 1)
    for name, shard in (("a", "0/2"), ("b", "1/2"), ("c", "1/3")):
        cli(*run, "--shard", shard, "--checkpoint", tmp_path / name)
    assert cli(*run, "--merge", *(tmp_path / name for name in "cab")).json == cli(*run).json


@pytest.mark.parametrize(
    ("command", "name", "edit", "difference"),
    [
        (("verify",), "reduced", None, "claim"),
        (("verify", "--seed", 1), "sampled", None, "seed"),
        (("search",), "sampled", None, "command"),
        (("verify",), "sampled", ("mine.py", "sample(300)", "sample(301)"), "space"),
        (("verify",), "sampled", ("mine.py", "return True", "return False"), "code"),
        (("verify",), "sampled", ("neighbour.py", "== 0", "== 10"), "code"),
    ],
)
def test_a_foreign_checkpoint_is_refused(cli, file, tmp_path, command, name, edit, difference):
    saved = ("--checkpoint", tmp_path / "saved", "--jobs", 1)
    assert cli("verify", f"{file}:sampled", *saved).status == 0
    assert cli("verify", f"{file}:sampled", *saved).status == 0
    if edit:
        path = file.parent / edit[0]
        path.write_text(path.read_text().replace(*edit[1:]))
    done = cli(*command, f"{file}:{name}", *saved)
    assert done.status == 2
    assert f"was saved with another {difference}" in done.err


def test_a_checkpoint_knows_the_data_of_a_claim_without_a_file(tmp_path):
    def below(bound):
        return claim(spaces.of(range(9)))(lambda k: k < bound)

    for _ in range(2):
        assert verify(below(9), checkpoint=tmp_path, jobs=1).verdict == "holds"
    with pytest.raises(ValueError, match="another code"):
        verify(below(5), checkpoint=tmp_path, jobs=1)


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "frozen")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"refuted": false', '"refuted": true', "is damaged"),
        ('"version": 1', '"version": 3', "format version 3"),
        ("}]]", "", "not a piece of a checkpoint"),
    ],
)
def test_a_damaged_checkpoint_is_refused(cli, frozen, old, new, message):
    piece = frozen / "piece-0.json"
    piece.write_text(piece.read_text().replace(old, new))
    done = cli("verify", frozen / "claim.py", "--checkpoint", frozen)
    assert done.status == 2
    assert message in done.err


def test_resume_after_sigkill(cli, gated, tmp_path):
    run, folder = ["verify", str(gated), "--json", "--jobs", "1"], tmp_path / "saved"
    unbroken = cli(*run).json
    (tmp_path / "gate").touch()
    with subprocess.Popen([sys.executable, "-m", "exactpma", *run, "--checkpoint", folder]) as process:
        try:
            wait_until(lambda: saved_cases(folder))
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    (tmp_path / "gate").unlink()
    (tmp_path / "log").unlink()
    saved = saved_cases(folder)
    assert cli(*run, "--checkpoint", folder).json == unbroken
    assert 0 < len((tmp_path / "log").read_text()) == 729 - saved  # no saved case ran again


def test_a_terminal_shows_progress_and_ctrl_c_saves_the_work(gated, tmp_path):
    (tmp_path / "gate").touch()
    terminal, device = pty.openpty()
    command = [sys.executable, "-m", "exactpma", "verify", gated, "--jobs", "2", "--checkpoint", tmp_path]
    environment, shown = os.environ | {"TERM": "xterm", "COLUMNS": "120"}, b""
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores it)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=device, env=environment, preexec_fn=listen
    ) as process:
        os.close(device)
        try:
            while not re.search(rb"cases/s, \d+:\d\d:\d\d left", shown):
                shown += os.read(terminal, 4096)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=200)[0] == b""
        finally:
            process.kill()
            os.close(terminal)
    assert process.returncode == 130
    assert saved_cases(tmp_path) > 0


def test_a_dask_worker_is_killed(cli, gated, tmp_path):
    distributed = pytest.importorskip("distributed")
    unbroken, folder, saved = cli("verify", gated, "--json", "--jobs", 1).json, tmp_path / "saved", []
    (tmp_path / "gate").touch()
    options = {"n_workers": 0, "host": "127.0.0.1", "processes": True, "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0"]
        workers = [subprocess.Popen(command)]

        def replace_the_worker():
            wait_until(lambda: saved_cases(folder))
            workers[0].kill()
            saved.append(saved_cases(folder))
            (tmp_path / "gate").unlink()
            shutil.rmtree(gated.parent)  # the new worker has only what is sent to it
            workers.append(subprocess.Popen(command))

        killer = threading.Thread(target=replace_the_worker)
        killer.start()
        try:
            spread = "--scheduler", cluster.scheduler_address, "--checkpoint", folder, "--timeout", 200
            done = cli("verify", gated, "--json", *spread)
        finally:
            killer.join()
            for worker in workers:
                worker.kill()
                worker.wait()
    assert 0 < saved[0] < 729
    assert done.json == unbroken


def test_compiled_claims_tallies_and_proofs_run_on_dask():
    distributed = pytest.importorskip("distributed")
    signed = spaces.matrices(4, "signed", [-1, 0, 1], [0, 1])
    both = claim(spaces.symbolic(2).beyond(signed))(lambda K: K.det() == K.transpose().det())
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", processes=True, **options) as cluster:
        checked = verify(both, scheduler=cluster.scheduler_address)
        counted = tally(lambda K: K.rank(), signed, scheduler=cluster.scheduler_address)
    assert (checked.verdict, checked.certified, checked.cases) == ("proved", True, 1 + signed.size)
    assert (counted.engine, counted) == ("compiled", tally(lambda K: K.rank(), signed, jobs=1))


def test_an_error_after_a_counterexample_does_not_stop_the_later_claims():
    def slow_at_first(k):
        time.sleep(1.5 * (k == 0))
        return 1 / (k - 1) > 0

    claims = [claim(spaces.of(range(2)))(slow_at_first), claim(spaces.of(range(50)))(lambda k: str(k) != "")]
    results = run_claims(claims, Settings(engine="python"), RunOptions(), 2, Deadline(900))
    assert [result.verdict for result in results] == ["refuted", "holds"]


@pytest.mark.parametrize("shard", [None, (0, 2)])
def test_the_time_limit_covers_the_counting_of_orbits_for_a_checkpoint(tmp_path, shard):
    orbits = spaces.matrices(7, "signed", [-1, 1], [0]).up_to("relabelling", "switching")
    bounded = claim(orbits)(lambda K: K.det() < 10**6)
    result = verify(bounded, timeout=0, jobs=1, checkpoint=tmp_path, shard=shard)
    assert (result.verdict, result.complete, result.coverage[0].method) == ("undecided", False, "uncounted")
    assert not list(tmp_path.iterdir())
