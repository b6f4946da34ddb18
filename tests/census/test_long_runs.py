"""Workers, checkpoints, shards and clusters give the counts of an unbroken run."""

import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from exactpma.census import census

SIGNED = ("census", "--kind", "signed", "--entries=-1,1", "--diagonal=0", "--json")
FIVE = (*SIGNED, "--n", 5, "--no-symmetry")


@pytest.fixture
def many_pieces(monkeypatch):
    monkeypatch.setattr("exactpma.census.run.shard_count", lambda time: 40)


def pieces(folder):
    return sorted(folder.glob("piece-*.json"))


def wait_for_pieces(folder, count):
    end = time.monotonic() + 200
    while len(pieces(folder)) < count:
        assert time.monotonic() < end
        time.sleep(0.005)


def test_the_answer_and_witness_do_not_depend_on_the_workers(cli, many_pieces):
    assert cli(*FIVE, "--jobs", 1).json == cli(*FIVE, "--jobs", 3).json


def test_huge_entries_run_in_processes(many_pieces):
    huge = census(5, "symmetric", [0, 10**30], [0], jobs=2, where="singular", symmetry=True)
    assert huge.fibres == census(5, "symmetric", [0, 1], [0], where="singular").fibres


def test_shards_merge(cli, many_pieces, tmp_path):
    folders = [tmp_path / str(r) for r in range(3)]
    for r, folder in enumerate(folders):
        share = cli(*FIVE, "--shard", f"{r}/3", "--checkpoint", folder)
        assert share.status == 0
        assert "matrices" not in share.json
    partial = cli(*FIVE, "--merge", *folders[:2])
    assert partial.status == 2
    assert "missing" in partial.err
    assert cli(*FIVE, "--merge", *folders, folders[0]).json == cli(*FIVE).json


def test_more_shards_than_pieces(cli, tmp_path):
    for r in range(3):
        assert cli(*SIGNED, "--n", 3, "--shard", f"{r}/3", "--checkpoint", tmp_path / str(r)).status == 0
    assert cli(*SIGNED, "--n", 3, "--merge", *tmp_path.iterdir()).json["minor_vectors"] == "12"


@pytest.mark.parametrize("change", [("--max-order", 4), ("--where", "singular"), ("--entries=-2,2",)])
def test_a_checkpoint_of_another_census_is_refused(cli, tmp_path, change):
    cli(*SIGNED, "--n", 5, "--checkpoint", tmp_path)
    done = cli(*SIGNED, "--n", 5, *change, "--checkpoint", tmp_path)
    assert done.status == 2
    assert "was saved with another" in done.err


def test_the_frozen_checkpoint_resumes(cli, tmp_path):
    folder = shutil.copytree(
        Path(__file__).parents[1] / "formats" / "census-checkpoint-1", tmp_path / "saved"
    )
    saved = {piece: piece.read_bytes() for piece in pieces(folder)}
    run = ("census", "--n", 6, "--kind", "symmetric", "--entries=-1..1", "--diagonal=-1..1", "--json")
    assert "was saved with another" in cli(*run, "--where", "singular", "--checkpoint", folder).err
    run += ("--where", "nonsingular")
    assert cli(*run, "--checkpoint", folder).json == cli(*run).json
    assert saved == {piece: piece.read_bytes() for piece in saved}  # none was done again


def test_a_timeout_leaves_no_thread_at_work():
    before = set(threading.enumerate())
    with pytest.raises(TimeoutError), pytest.warns(UserWarning, match="matrices; expect"):
        census(2, "general", range(999), range(999), max_order=1, timeout=0.5)
    for thread in set(threading.enumerate()) - before:
        thread.join(20)
        assert not thread.is_alive()


def test_resume_after_sigkill(cli, tmp_path):
    arguments = [*SIGNED, "--n", "7", "--jobs", "1"]
    unbroken = cli(*arguments, "--checkpoint", tmp_path / "whole").json
    folder = tmp_path / "killed"
    with subprocess.Popen([sys.executable, "-m", "exactpma", *arguments, "--checkpoint", folder]) as run:
        try:
            wait_for_pieces(folder, 1)
        finally:
            run.kill()
    assert run.returncode == -signal.SIGKILL
    saved = {piece: piece.stat().st_ino for piece in pieces(folder)}
    assert len(saved) < len(pieces(tmp_path / "whole"))
    assert cli(*arguments, "--checkpoint", folder).json == unbroken
    assert saved == {piece: piece.stat().st_ino for piece in saved}  # none was done again


def test_a_dask_worker_is_killed(cli, many_pieces, tmp_path):
    distributed = pytest.importorskip("distributed")
    unbroken, left = cli(*SIGNED, "--n", 7).json, []
    options = {"n_workers": 0, "host": "127.0.0.1", "processes": True, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0"]
        workers = [subprocess.Popen(command)]

        def replace_the_worker():
            wait_for_pieces(tmp_path, 2)
            workers[0].kill()
            left.append(40 - len(pieces(tmp_path)))
            workers.append(subprocess.Popen(command))

        killer = threading.Thread(target=replace_the_worker)
        killer.start()
        try:
            spread = "--scheduler", cluster.scheduler_address, "--checkpoint", tmp_path, "--timeout", 200
            done = cli(*SIGNED, "--n", 7, *spread)
        finally:
            killer.join()
            for worker in workers:
                worker.kill()
                worker.wait()
    assert left[0] > 0
    assert done.json == unbroken
