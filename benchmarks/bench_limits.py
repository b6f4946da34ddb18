"""Whole commands. Each is given a job that is too large and `--timeout 2`, and is timed to its exit. Then
each runs to its end on a usual job and on one at least about ten times as large, counted in entries, cases or
statements. Memory is the largest process's peak."""

import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, duration
from exactpma.cli.main import COMMANDS

TIMED = [name for name in COMMANDS if name != "examples"]  # which has no job to enlarge
TOO_LARGE = {
    "verify": "verify slow.py",
    "search": "search slow.py --cases 1000000000000",
    "tally": "tally slow.py",
    "maximise": "maximise slow.py",
    "minimise": "minimise slow.py",
    "census": "census --n 6 --kind signed --entries=-1,1 --diagonal=0 --no-symmetry",
    "relations": "relations --n 5 --kind symmetric --degree 5",
    "minors": "minors dense-40.txt --count-signs",
    "check": "check covariance-1500.txt",
    "cycles": "cycles covariance-1500.txt",
    "solve": "solve minors-20.txt",
    "equivalent": "equivalent covariance-1500.txt covariance-1500.txt",
    "recheck": "recheck -",  # from a pipe that stays silent
    "dpp": "dpp size covariance-300.txt --ensemble",
    "ci": "ci covariance-1500.txt 1 2 --given 3,4 --input precision",
    "structure": "structure covariance-18.txt --input covariance",
    "implies": "implies 12|3,23|4,34|5,45|6,56|1 13|245 --n 6 --attempts 1000000",
    "realise": "realise --n 4",
    "gaussoids": "gaussoids --n 5 --list all",
    "cmit": "cmit covariance-300.txt --input covariance --eta 4 --threshold 0",
    "chow-liu": "chow-liu covariance-1500.txt --input precision",
    "walk-summable": "walk-summable covariance-1500.txt --input covariance",
    "separators": "separators --family erdos-renyi --nodes 1000000 --degree 3 --gamma 4",
    "bounds": "bounds --nodes 1000000000000 --degree 1000000",
    "experiment": "experiment --trials 100000",
}

GROWING = {  # the arguments, what grows, and its two sizes
    "verify": ("verify cases-{}.py", "{} million cases", 14, 143),
    "search": ("search large.py --cases {}", "{:,} cases", 2000, 20_000),
    "tally": ("tally cases-{}.py", "{} million cases", 14, 143),
    "maximise": ("maximise cases-{}.py", "{} million cases", 14, 143),
    "minimise": ("minimise cases-{}.py", "{} million cases", 14, 143),
    "census": ("census --n {} --kind symmetric --entries=0,1 --diagonal=0,1 --no-symmetry", "N = {}", 5, 6),
    "relations": ("relations --n 4 --kind symmetric --degree {}", "degree {}", 4, 6),
    "minors": ("minors dense-{}.txt", "N = {}", 16, 19),
    "check": ("check covariance-{}.txt", "N = {}", 100, 300),
    "cycles": ("cycles covariance-{}.txt", "N = {}", 18, 60),
    "solve": ("solve minors-{}.txt", "N = {}", 17, 20),
    "equivalent": ("equivalent covariance-{0}.txt switched-{0}.txt", "N = {}", 100, 300),
    "recheck": ("recheck equivalent-{}.json", "N = {}", 100, 300),
    "dpp": ("dpp sample covariance-18.txt --ensemble --count {}", "{:,} baskets", 10_000, 100_000),
    "ci": ("ci covariance-{}.txt 1 2 --given 3,4 --input precision", "{} variables", 100, 300),
    "structure": ("structure covariance-{}.txt --input covariance", "{} variables", 8, 11),
    "implies": ("implies 12|3,13|4,14|2 12| --n {}", "{} variables", 5, 7),
    "realise": ("realise 12|,34|,13|24 --n {}", "{} variables", 4, 6),
    "gaussoids": ("gaussoids --n {}", "{} variables", 4, 5),
    "cmit": ("cmit data-{}.csv --input gaussian-data --eta 2 --threshold 0.01", "{:,} rows", 10_000, 100_000),
    "chow-liu": ("chow-liu data-{}.csv --input gaussian-data", "{:,} rows", 10_000, 100_000),
    "walk-summable": ("walk-summable covariance-{}.txt --input precision", "{} variables", 100, 300),
    "separators": (
        "separators --family erdos-renyi --nodes {} --degree 3 --gamma 4",
        "{:,} nodes",
        1000,
        10**4,
    ),
    "bounds": ("bounds --nodes {} --degree 3", "{:,} nodes", 1000, 10_000),
    "experiment": ("experiment --nodes 10 --trials {}", "{} trials", 5, 50),
}

CASES = """
from exactpma import claim, claims, spaces
space = spaces.product(spaces.matrices(5, "symmetric", [-1, 0, 1], [-1, 0, 1]), spaces.of(range(1, {} + 1)))

@claim(over=space)
def bounded(K, scale):
    return scale * K.det() <= 48 * scale

@claims.statistic(over=space)
def scaled(K, scale):
    return scale * K.det()
"""

LARGE = """
from exactpma import claim, spaces

@claim(over=spaces.matrices(8, "general", [-1, 1], [-1, 1]))
def hadamard(K):
    return K.det() <= 4096
"""

SLOW = """
from exactpma import claim, claims, spaces
space = spaces.matrices(9, "signed", entries=[-1, 0, 1], diagonal=[0])

@claim(over=space)
def bounded(K):
    return len(str(K.det())) < 100

@claims.statistic(over=space)
def digits(K):
    return len(str(K.det()))
"""


def write_inputs(folder):
    rng = np.random.default_rng(0)
    for n in (16, 19, 40):
        np.savetxt(folder / f"dense-{n}.txt", rng.integers(-9, 10, (n, n)), fmt="%d")
    for n in (8, 11, 17, 18, 20, 60, 100, 300, 1500):
        half = np.triu(rng.integers(1, 1000, (n, n)), 1)
        matrix, signs = half + half.T + 1000 * n * np.eye(n, dtype=int), rng.choice([-1, 1], n)
        np.savetxt(folder / f"covariance-{n}.txt", matrix, fmt="%d")
        np.savetxt(folder / f"switched-{n}.txt", matrix * np.outer(signs, signs), fmt="%d")
    for count in (10_000, 100_000):
        np.savetxt(folder / f"data-{count}.csv", rng.normal(size=(count, 30)), fmt="%.4f", delimiter=",")
    (folder / "slow.py").write_text(SLOW)
    (folder / "large.py").write_text(LARGE)
    for millions, scales in ((14, 1), (143, 10)):
        (folder / f"cases-{millions}.py").write_text(CASES.format(scales))
    for n in (17, 20):
        run(f"minors covariance-{n}.txt -o minors-{n}.txt", folder)
    for n in (100, 300):
        run(f"equivalent covariance-{n}.txt switched-{n}.txt --certificate equivalent-{n}.json", folder)


def run(arguments, folder):
    """The exit status, the seconds and the peak GB. A small launcher keeps our own peak out of the figure."""
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, "-m", "exactpma", *shlex.split(arguments)]
    silent, held = os.pipe()
    done = subprocess.run(command, cwd=folder, stdin=silent, capture_output=True, text=True, check=True)
    os.close(silent), os.close(held)
    status, seconds, peak = done.stdout.split()
    assert status in ("0", "1", "3"), f"{arguments}: {done.stderr}"
    return int(status), float(seconds), int(peak) * 1024 / 1e9


def limit_rows(folder):
    with ThreadPoolExecutor(2) as pool:  # two at a time, which only makes the limit harder to keep
        results = list(pool.map(lambda name: run(f"{TOO_LARGE[name]} --timeout 2", folder), TIMED))
    for name, (status, seconds, peak) in zip(TIMED, results, strict=True):
        outcome = "undecided" if status == 3 else "answered"
        yield Row(f"`{name}` with `--timeout 2`", f"{outcome} after {duration(seconds)}, {peak:.2f} GB")


def growth_rows(folder):
    for name in TIMED:
        arguments, what, *sizes = GROWING[name]
        run(arguments.format(sizes[0]), folder)  # so that nothing is left to compile
        results = [run(arguments.format(size), folder) for size in sizes]
        yield Row(
            f"`{name}`, " + " then ".join(map(what.format, sizes)),
            " then ".join(f"{duration(seconds)}, {peak:.2f} GB" for _, seconds, peak in results),
        )


def rows():
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        yield from limit_rows(folder)
        yield from growth_rows(folder)
