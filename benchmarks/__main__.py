"""Run every benchmark, or those named (`python -m benchmarks minors`), and print a Markdown table each.

Each row that has a target shows it, and says whether it was met.
"""

import os
import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[pool] = "1"  # peers run on one thread, as we do
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"no benchmark named {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    for name in sys.argv[1:] or known:
        module = import_module(f"benchmarks.bench_{name}")
        about = (module.__doc__ or "").strip()
        print(f"## {name}\n\n{about}\n\n| what | measured | target |\n| --- | --- | --- |")
        for row in module.rows():
            outcome = {True: ": met", False: ": MISSED", None: ""}[row.met]
            print(f"| {row.what} | {row.measured} | {row.target}{outcome} |", flush=True)
        print()


if __name__ == "__main__":
    main()
