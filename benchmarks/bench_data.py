"""From a CSV of 100,000 rows and 40 columns to the exact answer, each in a process of its own, start-up
included. The peer is a script of `numpy.loadtxt` and `numpy.cov`. The data are a Gaussian chain, with 6
decimals, as shortest doubles, as `numpy.savetxt` prints them, and cut into three labels. CMIT has eta = 2 and
one thread."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, duration, in_new_process

ROWS = 100_000
COMMANDS = {"chow-liu": [], "cmit": ["--eta", "2", "--threshold", "0.01", "--jobs", "1"]}
FILES = {
    "6 decimals": ("gaussian-data", "%.6f"),
    "shortest doubles": ("gaussian-data", "%s"),
    "doubles in full": ("gaussian-data", "%.18e"),
    "labels": ("discrete-data", "%d"),
}


def write_chain(path: Path, kind: str, spelling: str, columns: int, repeats: int = 1) -> None:
    cells = np.random.default_rng(0).standard_normal((ROWS, columns))
    for j in range(1, columns):
        cells[:, j] += cells[:, j - 1] / 2
    if kind == "discrete-data":
        cells = np.digitize(cells, [-0.5, 0.5])
    line = ",".join([spelling] * columns) + "\n"
    body = "".join(line % tuple(row) for row in cells.tolist())
    with path.open("w") as file:
        file.writelines([",".join(f"x{j}" for j in range(columns)) + "\n", *[body] * repeats])


def command(name: str, path: Path, kind: str) -> str:
    arguments = [name, str(path), "--input", kind, *COMMANDS[name]]
    return f"import sys\nfrom exactpma.cli.main import main\nsys.argv[1:] = {arguments}\nassert not main()"


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        script = f"import numpy as np; np.cov(np.loadtxt({str(path)!r}, delimiter=',', skiprows=1).T)"
        for what, (kind, spelling) in FILES.items():
            write_chain(path, kind, spelling, 40)
            for name in COMMANDS:
                codes = command(name, path, kind), script
                turns = [[in_new_process(code)[0] for code in codes] for _ in range(3)]
                ours, peer = map(min, zip(*turns, strict=True))
                measured = f"{duration(ours)}, {ours / peer:.1f} times the script's {duration(peer)}"
                yield Row(f"{name}, {what}", measured, "at most 3", ours <= 3 * peer)
        for what in ("6 decimals", "labels"):
            kind, spelling = FILES[what]
            write_chain(path, kind, spelling, 100, repeats=10)
            seconds, peak, _ = in_new_process(command("chow-liu", path, kind))
            measured = f"{peak:.2f} GB, {duration(seconds)}"
            yield Row(f"chow-liu, a million rows of 100 columns, {what}", measured, "under 1 GB", peak < 1)
