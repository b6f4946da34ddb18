"""Standard output that fails, earlier certificates, library threads and the notice of compiling."""

import os
import subprocess
import sys

import pytest

from exactpma.cli.main import COMPILING

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full or /proc")


@linux_only
@pytest.mark.parametrize(
    ("rest", "status", "message"),
    [
        ("> /dev/full", 2, "No space left"),
        ("--timeout 1000 > /dev/full", 2, "No space left"),
        ("--timeout 1000 --json > /dev/full", 2, "No space left"),
        ("--help > /dev/full", 2, "No space left"),
        (">&-", 2, "standard output is closed"),
        ("2>&-", 0, ""),
        ("--max-order 1 --first zero --latex 2> /dev/full", 2, ""),
    ],
)
def test_a_stream_that_fails_is_no_internal_error(cases, rest, status, message):
    command = f'"{sys.executable}" -m exactpma minors square.csv {rest}'
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run(command, shell=True, cwd=cases, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (status, bool(message))
    assert message in done.stderr


def test_an_earlier_certificate_is_set_aside(cli, tmp_path):
    claim, path = tmp_path / "claim.py", tmp_path / "found.json"

    def verify(bound):
        claim.write_text(
            "from exactpma import claim, spaces\n"
            "@claim(over=spaces.matrices(2, 'signed', entries=[-1, 1], diagonal=[0]))\n"
            f"def small(K):\n    return K.det() < {bound}\n"
        )
        return cli("verify", claim, "--certificate", path, "--jobs", 1, "--timeout", 0 if bound > 1 else 1000)

    (tmp_path / "found.json.old").write_text("mine")
    assert verify(1).status == 1
    certificate = path.read_text()
    assert f"the earlier one is now {path}.old1" in verify(100).err
    assert not path.exists()
    assert (tmp_path / "found.json.old1").read_text() == certificate
    assert (tmp_path / "found.json.old").read_text() == "mine"

    path.write_text("my thesis")
    assert f"{path} is not from this run" in verify(100).err
    assert path.read_text() == "my thesis"


@linux_only
def test_one_job_means_one_thread(cases):
    program = (
        "import os; from exactpma.cli.main import main; main(); import numpy, scipy.linalg;"
        "a = numpy.eye(300); scipy.linalg.inv(a @ a); print(len(os.listdir('/proc/self/task')))"
    )
    command = [sys.executable, "-c", program, "minors", cases / "square.csv", "--jobs", "1"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "4", "OMP_NUM_THREADS": "4"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "1"


def test_compiling_is_announced_once_and_only_when_it_happens(cases, tmp_path):
    (tmp_path / "tiny.py").write_text(
        "from exactpma.runtime.jit import in_place\n\n@in_place\ndef twice(x):\n    return 2 * x\n"
    )
    program = (
        "from exactpma.cli.main import main; main();"
        f"import exactpma; exactpma.__path__.append({str(tmp_path)!r});"  # only our own code is announced
        "from exactpma.tiny import twice; twice(1)"
    )
    command = [sys.executable, "-c", program, "minors", cases / "square.csv"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    notes = [subprocess.run(command, env=environment, capture_output=True, text=True).stderr for _ in "12"]
    assert notes == [f"{COMPILING}\n", ""]
