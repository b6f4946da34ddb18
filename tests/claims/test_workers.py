"""A worker runs the caller's claim with the caller's values, or it is not used."""

import subprocess
import sys
import threading
from fractions import Fraction

import psutil
import pytest

from exactpma import RunError, RunWarning, claim, principal_minors, root, spaces, verify
from exactpma.claims import ClaimError, load_claims
from exactpma.claims.contents import Contents
from exactpma.claims.running import run_groups
from exactpma.claims.stages import Settings
from exactpma.runtime.budget import Deadline
from exactpma.runtime.children import kill_with_descendants
from exactpma.runtime.errors import naming_flags, option
from exactpma.runtime.workers import Caller, run_tasks

SCRIPT = """
import time
import settings
from exactpma import claim, spaces, verify

settings.FORBIDDEN = 999

@claim(over=spaces.of(list(range(1000))))
def allowed(k):
    time.sleep(0.001)
    return k != settings.FORBIDDEN

print(verify(allowed, jobs=2).verdict)
"""
BOUNDED = """
import os, pathlib
from exactpma import claim, spaces

FILE = pathlib.Path({file!r})
BOUND = int(os.environ.get("BOUND") or FILE.read_text())

@claim(over=spaces.of(range(5)))
def below(k):
    return k < BOUND
"""
CLUSTER = """
import sys, distributed
if __name__ == "__main__":
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", processes=True, dashboard_address=None
    )
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


def test_a_value_that_a_script_sets_in_a_module_counts(tmp_path):
    (tmp_path / "settings.py").write_text("FORBIDDEN = -1\n")
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True
    )
    assert done.stdout == "refuted\n"
    assert "has another value of FORBIDDEN on a worker; running in one process" in done.stderr


def test_what_cannot_be_compared_keeps_a_claim_in_one_process(tmp_path):
    text = (
        "from exactpma import *\nimport threading\nlock = threading.Lock()\n"
        "c = claim(spaces.of([1]))(lambda k: k == 1 or lock.locked())\n"
    )
    (tmp_path / "mine.py").write_text(text)
    with pytest.warns(RunWarning, match=r"reads lock \(a lock\), which may differ on a worker"):
        assert verify(tmp_path / "mine.py", timeout=900).verdict == "holds"


def test_a_list_whose_length_is_read_is_state():
    seen = []

    @claim(over=spaces.of([str(k) for k in range(100)]))
    def few(k):
        seen.append(k)
        return len(seen) < 100

    assert verify(few, jobs=2, timeout=900).verdict == "refuted"


def test_use_does_not_change_what_a_worker_must_match():
    table, model = next(iter(spaces.probability_tables(2, [1]))), next(iter(spaces.ising(2, ["1/2"])))
    cube_root, minors, log = root(2, 3), principal_minors([[1, 2], [3, 4]]), []

    def reading():
        log.append(1)
        return table.independent(0, 1), model.independent(0, 1), cube_root < Fraction(63, 50), dict(minors)

    before = Contents("worker", without_logs=True).digest(reading)
    reading()
    assert Contents("worker", without_logs=True).digest(reading) == before


def test_a_setting_in_an_installed_package_counts(monkeypatch):
    def reading():
        return psutil.PROCFS_PATH, psutil.cpu_count()

    before = Contents("worker").digest(reading)
    monkeypatch.setattr(psutil, "PROCFS_PATH", "elsewhere", raising=False)
    assert (contents := Contents("worker")).digest(reading) != before
    assert not contents.opaque


@pytest.mark.parametrize("caller", [Caller(python="2.7"), Caller(version="0.0.1")])
def test_a_worker_refuses_another_version(caller):
    assert Caller().run(abs, -1) == 1
    with pytest.raises(RunError, match="install the same versions"):
        caller.run(abs, -1)


def test_a_worker_names_options_as_its_caller_does():
    def in_a_worker():
        tasks = iter(["max_order"])
        return [
            text for _, text in run_tasks(option, lambda: next(tasks, None), Deadline(), local="processes")
        ]

    assert in_a_worker() == ["max_order=True"]
    with naming_flags():
        assert in_a_worker() == ["--max-order"]


def test_a_cluster_keeps_no_old_value_and_its_loss_is_one_message(cli, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    (bound := tmp_path / "bound.txt").write_text("5")
    (file := tmp_path / "mine.py").write_text(BOUNDED.format(file=str(bound)))
    (tmp_path / "cluster.py").write_text(CLUSTER)
    command, pipe = [sys.executable, tmp_path / "cluster.py"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as cluster:
        try:
            on_cluster = "--scheduler", cluster.stdout.readline().strip()
            assert cli("verify", file, *on_cluster).status == 0
            bound.write_text("4")
            assert cli("verify", file, *on_cluster).status == 1

            monkeypatch.setenv("BOUND", "3")  # the workers' environment has none
            refused = cli("verify", file, *on_cluster)
            assert refused.status == 2
            assert "has another value of BOUND on a worker" in refused.err

            killer = threading.Timer(2, kill_with_descendants, [cluster.pid])
            killer.start()
            slow = claim(spaces.of(["wait"]))(lambda _: __import__("time").sleep(900) is None)
            with pytest.raises(RunError, match=r"the Dask scheduler at \S+ was lost"):
                verify(slow, scheduler=on_cluster[1], engine="python")
        finally:
            kill_with_descendants(cluster.pid)


def test_groups_come_in_order_with_the_results_of_separate_runs():
    names = [["weyl", "schur-horn"], ["slide-bound-weaker"], ["signed-induced-cycles", "hadamard-fischer"]]
    groups = [load_claims(*group) for group in names]
    together = list(run_groups(groups, Settings(), 2, Deadline()))
    assert together == [[verify(one, jobs=1) for one in group] for group in groups]


def test_a_group_is_reported_before_a_later_claim_fails():
    good, bad = (claim(spaces.of(["a", "b"]))(test) for test in (lambda word: True, lambda word: word + 1))
    groups = run_groups([[good], [bad]], Settings(), 1, Deadline())
    assert [result.verdict for result in next(groups)] == ["holds"]
    with pytest.raises(ClaimError, match="TypeError"):
        next(groups)
