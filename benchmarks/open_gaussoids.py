"""Give the general search an hour of CPU time on the 5-gaussoids that the classification leaves open.

    exactpma realise --n 5 --checkpoint five --json > five.json
    python -m benchmarks.open_gaussoids five.json

The claim for each class is that no Gaussian has exactly its independences, so a counterexample realises it.
Each one is confirmed again by FLINT's determinants, and printed.
"""

import json
import math
import sys
import time
from itertools import count
from pathlib import Path

from exactpma import Kernel, assume, claim, search, spaces
from exactpma.implications.construction import fits
from exactpma.implications.statements import all_statements, full_mask, marked

N = 5
CPU_SECONDS = 3600
CASES = 1600


def realisation(cinet: str, seed: int) -> Kernel | None:
    statements = list(zip(all_statements(N), cinet, strict=True))
    independent = tuple(statement for statement, mark in statements if mark == "0")
    dependent = tuple(statement for statement, mark in statements if mark != "0")

    @claim(over=spaces.positive_definite(N))
    def unrealisable(S: Kernel) -> bool:
        assume(all(S.minor([i, *given], [j, *given]) == 0 for i, j, given in independent))
        return any(S.minor([i, *given], [j, *given]) == 0 for i, j, given in dependent)

    found: Kernel | None = search(unrealisable, cases=CASES, seed=seed, jobs=1).counterexample
    return found


def main() -> None:
    structures = json.loads(Path(sys.argv[1]).read_text())["structures"]
    left = [each["cinet"] for each in structures if each["status"] == "open"]
    at_start, searches = len(left), 0
    for seed in count():
        for cinet in list(left):
            if time.process_time() > CPU_SECONDS:
                break
            searches += 1
            if (S := realisation(cinet, seed)) is not None:
                left.remove(cinet)
                scale = math.lcm(*(entry.denominator for row in S.rows for entry in row))
                rows = [[int(scale * entry) for entry in row] for row in S.rows]
                gaussoid = marked(cinet, "0")
                assert fits(rows, gaussoid, full_mask(N) ^ gaussoid)
                print(f"{cinet} {rows}", flush=True)
        if not left or time.process_time() > CPU_SECONDS:
            break
    print(f"{at_start - len(left)} of {at_start} classes realised, in {searches} searches")


if __name__ == "__main__":
    main()
