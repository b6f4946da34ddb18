"""The default `exactpma verify`, as a new process on all cores, against the same command at commit 30786e3.

That commit is taken from the repository's history and run here, so both times come from one machine and one
run. Each side runs once beforehand, which fills its caches of bytecode and of compiled code.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, duration

CHECKOUT = Path(__file__).resolve().parents[1]
EARLIER, TARGET = "30786e3", 3
VERIFY = """
import os, exactpma
from exactpma.cli.main import main
assert os.path.samefile(exactpma.__path__[0], "exactpma")
assert main(["verify"]) == 0
"""


def verify_in(folder: Path) -> tuple[float, float]:
    """The seconds on the clock and of CPU, workers included, that the code in this folder takes."""
    before, start = os.times(), time.perf_counter()
    subprocess.run([sys.executable, "-c", VERIFY], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    seconds, after = time.perf_counter() - start, os.times()
    return (
        seconds,
        after.children_user + after.children_system - before.children_user - before.children_system,
    )


def rows() -> Iterator[Row]:
    verify_in(CHECKOUT)
    seconds, cpu = verify_in(CHECKOUT)
    yield Row("the whole catalogue", f"{duration(seconds)}, with {duration(cpu)} of CPU")

    archive = subprocess.run(["git", "archive", EARLIER], cwd=CHECKOUT, stdout=subprocess.PIPE, check=False)
    if archive.returncode:
        yield Row(f"against {EARLIER}", "not measured: this checkout lacks that commit")
        return
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        verify_in(Path(folder))
        old_seconds, old_cpu = verify_in(Path(folder))
    yield Row(
        f"against {EARLIER}, on the clock",
        f"{old_seconds / seconds:.2f} times as fast as its {duration(old_seconds)}",
        f"{TARGET} times",
        old_seconds / seconds >= TARGET,
    )
    yield Row(f"against {EARLIER}, in CPU", f"{old_cpu / cpu:.2f} times as fast as its {duration(old_cpu)}")
