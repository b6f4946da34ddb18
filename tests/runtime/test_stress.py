"""Children that die, caches that are damaged, and limits that the machine sets."""

import ctypes
import os
import subprocess
import sys
import time

import psutil
import pytest

from exactpma import InputError, RunError
from exactpma.runtime.budget import BudgetSpent
from exactpma.runtime.children import call_in_child
from exactpma.runtime.limits import cgroup_limits


def test_a_child_gives_its_result_or_its_error():
    assert call_in_child(divmod, 7, 2, what="division", seconds=3e9) == (3, 1)
    assert call_in_child(print, "this is no answer", what="printing") is None
    with pytest.raises(ZeroDivisionError):
        call_in_child(divmod, 7, 0, what="division")


def test_a_child_that_crashes_or_overruns_is_told_apart():
    with pytest.raises(RunError, match=r"the reader crashed \(Segmentation fault") as crash:
        call_in_child(ctypes.string_at, 0, what="the reader")
    assert not isinstance(crash.value, InputError)
    with pytest.raises(BudgetSpent):
        call_in_child(time.sleep, 600, what="sleep", seconds=0.1)


def running(word):
    return [p for p in psutil.process_iter(["cmdline"]) if word in (p.info["cmdline"] or ())]


CLAIM = """
from exactpma import claim, spaces

@claim(over=spaces.of([1]))
def true(x):
    return x == 1
"""


@pytest.mark.parametrize(
    ("start", "seconds", "status"),
    [
        ("subprocess.run(PROGRAM)", 4, 3),
        ("subprocess.Popen(PROGRAM)", 3_000_000, 0),
        ("subprocess.run(['sh', '-c', '\"$@\" &', 'sh', *PROGRAM])", 600, 0),
    ],
    ids=["waits for it", "leaves it running", "leaves it an orphan"],
)
def test_a_program_that_a_claim_file_starts_cannot_outlast_the_timeout(tmp_path, start, seconds, status):
    marker = str(tmp_path / "marker")
    program = [sys.executable, "-c", "import time; time.sleep(600)", marker]
    (tmp_path / "c.py").write_text(f"import subprocess\nPROGRAM = {program!r}\n{start}\n{CLAIM}")
    command = [sys.executable, "-m", "exactpma", "verify", "c.py", "--jobs", "1", "--timeout", str(seconds)]
    try:
        done = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, timeout=100)
    finally:
        patience = time.monotonic() + (0 if "&" in start else 20)  # a killed process takes a moment to go
        while (survivors := running(marker)) and time.monotonic() < patience:
            time.sleep(0.05)
        for process in survivors:
            process.kill()
    assert done.returncode == status
    assert ("undecided" if status else "holds") in done.stdout
    assert not survivors or "&" in start  # an orphan is no longer ours to find


@pytest.mark.parametrize(
    ("membership", "files", "least"),
    [
        ("0::/slurm/job/step", {"slurm/job/memory.max": "4096", "slurm/job/step/memory.max": "max"}, 4096),
        ("0::/", {"memory.max": "512"}, 512),
        ("3:cpu:/a\n2:memory:/slurm/job", {"memory/slurm/job/memory.limit_in_bytes": "99"}, 99),
    ],
)
def test_the_memory_limit_of_an_enclosing_cgroup_is_found(tmp_path, membership, files, least):
    texts = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": files[name] for name in files}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_limits(tmp_path) == [least]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_ulimit_lowers_the_memory_limit():
    script = "from exactpma.runtime.limits import memory_limit; print(memory_limit())"
    limited = ["sh", "-c", 'ulimit -v 1000000; exec "$@"', "sh", sys.executable, "-c", script]
    assert 600e6 < int(subprocess.check_output(limited)) < 768e6


COMPILED = """
import os, resource, signal, sys
from exactpma.runtime.jit import compiled

@compiled
def double(x):
    return 2 * x

if "full" in sys.argv:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
if "read-only" in sys.argv:
    os.access = lambda *_: False  # permissions do not stop root, who runs CI
print(double(21), "loaded" if double.stats.cache_hits else "compiled")
"""


def test_a_damaged_full_or_read_only_cache_stops_nothing(tmp_path):
    (tmp_path / "job.py").write_text(COMPILED)
    cache = tmp_path / "cache"

    def run(*how):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        done = subprocess.run(
            [sys.executable, tmp_path / "job.py", *how], env=environment, capture_output=True, text=True
        )
        return done.stdout.strip(), "was not saved" in done.stderr

    assert run("read-only") == ("42 compiled", True)
    assert run("full") == ("42 compiled", True)
    assert run() == ("42 compiled", False)
    for kind in ("*.nbi", "*.nbc"):
        (file,) = cache.rglob(kind)
        file.write_bytes(file.read_bytes()[:40])
        assert run() == ("42 compiled", False)
    assert run("read-only") == ("42 loaded", False)
