"""Which gaussoids on five variables come from a Gaussian: one resumable run over all their classes.

Inverting a matrix dualises its structure, so a class here is one under relabelling and duality. Each round
tries one method on the classes that are still open, the cheap methods first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from exactpma.implications.boxes import Box
from exactpma.implications.construction import Rows, constructions, fits
from exactpma.implications.enumeration import classes
from exactpma.implications.reasoning import Reasoner
from exactpma.implications.settling import boxed
from exactpma.implications.statements import full_mask, marked
from exactpma.runtime.budget import BudgetSpent, Deadline
from exactpma.runtime.checkpoints import Checkpoint, Place, RunOptions, digest
from exactpma.runtime.progress import track
from exactpma.runtime.workers import run_shards

# The method, its effort, and the classes in a piece of the checkpoint. Then how many it settles.
ROUNDS = (
    ("signs", 0, 8000),  # 166,992
    ("construction", 6, 2000),  # 63,428
    ("construction", 30, 1000),  # 10,867
    ("box", 32, 500),  # 4,695
    ("logarithms", 100, 100),  # 5,192
    ("box", 256, 100),  # 830
    ("construction", 600, 200),  # 1,018
    ("box", 1024, 50),  # 439
    ("construction", 6000, 50),  # 91
    ("box", 3072, 20),  # 418
)


@dataclass(frozen=True)
class Classification:
    """`sizes` has a CInet string for each class. `settled` has a method, and any integer matrix or box."""

    sizes: Mapping[str, int]
    settled: Mapping[str, tuple[str, Rows | Box | None]]
    finished: bool

    def status(self, cinet: str) -> str:
        if cinet not in self.settled:
            return "open"
        return "realised" if self.settled[cinet][1] else "unrealisable"

    def method(self, cinet: str) -> str | None:
        return self.settled[cinet][0] if cinet in self.settled else None

    def data(self, cinet: str) -> dict[str, Any]:
        method, witness = self.settled.get(cinet, (None, None))
        return {
            "cinet": cinet,
            "labellings": str(self.sizes[cinet]),
            "status": self.status(cinet),
            "method": method,
            "kernel": [list(map(str, row)) for row in witness] if isinstance(witness, list) else None,
            "near": witness.data if isinstance(witness, Box) else None,
        }


def classify(
    n: int,
    *,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    checkpoint: Place | None = None,
    rounds: Sequence[tuple[str, int, int]] = ROUNDS,
) -> Classification:
    """When the time runs out, the result holds what was settled until then."""
    deadline = Deadline(timeout)
    sizes = classes(n, "gaussoid", True)
    settled: dict[str, tuple[str, Rows | Box | None]] = {}
    for number, (method, effort, size) in enumerate(rounds, 1):
        left = [cinet for cinet in sizes if cinet not in settled]
        work = partial(_piece, n, left, size, method, effort, f"{seed} {number}")
        options = RunOptions(None if checkpoint is None else Path(checkpoint, f"round-{number}"))
        count, fingerprint = -(-len(left) // size), digest([left, method, effort, size, seed])
        saved = Checkpoint(options, {"space or code": fingerprint, "number of shards": str(count)})
        try:
            with track(f"round {number} of {len(rounds)}: {method}", count, "pieces") as advance:
                for piece, found in run_shards(work, count, saved, jobs=jobs, deadline=deadline):
                    for place, *witness in found:
                        cinet = left[piece * size + place]
                        settled[cinet] = method, _witness(cinet, witness)
                    advance(1)
        except BudgetSpent:
            return Classification(sizes, settled, False)
    return Classification(sizes, settled, True)


def _piece(
    n: int, left: Sequence[str], size: int, method: str, effort: int, seed: str, piece: int
) -> list[Any]:
    """The place of each class that this round settles, with its witness in plain JSON."""
    reasoner, found = Reasoner(n), list[Any]()
    for place, cinet in enumerate(left[piece * size : (piece + 1) * size]):
        gaussoid = marked(cinet, "0")
        others = full_mask(n) ^ gaussoid
        if method == "construction":
            built = constructions(n, gaussoid, effort, Random(seed + cinet))
            if rows := next((rows for rows in built if rows and fits(rows, gaussoid, others)), None):
                found.append([place, _texts(rows)])
        elif not reasoner.ask(gaussoid, others) or (
            method == "logarithms" and reasoner.rules_out(gaussoid, effort)
        ):
            found.append([place])
        elif method == "box" and (box := boxed(reasoner, gaussoid, effort, Random(seed + cinet))):
            found.append([place, _texts(box.centre), box.radius, box.equations])
    return found


def _texts(rows: Rows) -> list[str]:
    return [" ".join(map(str, row)) for row in rows]


def _witness(cinet: str, saved: Sequence[Any]) -> Rows | Box | None:
    if not saved:
        return None
    rows = [list(map(int, row.split())) for row in saved[0]]
    return Box(marked(cinet, "0"), rows, *saved[1:]) if saved[1:] else rows
