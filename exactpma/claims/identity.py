"""What identifies a claim: its space, its code and its values.

A checkpoint is resumed, and a worker is trusted with a claim, only if these digests agree.
"""

from collections.abc import Sequence
from pathlib import Path

from exactpma.claims.contents import Contents
from exactpma.claims.definition import Claim
from exactpma.claims.loading import ClaimFile, origins
from exactpma.claims.stages import Settings
from exactpma.runtime.checkpoints import Piece, digest
from exactpma.runtime.errors import RunWarning, warn
from exactpma.runtime.watching import UNKNOWN


def run_identity(claims: Sequence[Claim], settings: Settings) -> dict[str, str]:
    """The identity of a run in a checkpoint. The keys are worded to follow "saved with another"."""
    contents = Contents("checkpoint", (file for claim in claims for file in source_files(claim)))
    code = contents.digest(
        [(source_texts(claim), claim.function, claim.space(settings.deep).parts) for claim in claims]
    )
    if contents.opaque:
        warn(
            f"this run reads {contents.opaque[0]}, which may change unseen, so it cannot be resumed",
            RunWarning,
        )
    command: str = settings.goal or ("search" if settings.search_cases else "verify")
    if settings.search_cases:
        command += f" {settings.search_cases}"
    return {
        "claim": " ".join(claim.name for claim in claims),
        "command or number of cases": command,
        "seed": str(settings.seed),
        "space": digest([space_signature(claim, settings) for claim in claims]),
        **{f"code, or another value of {name}": value for name, value in contents.variables.items()},
        "code": code,
        **dict.fromkeys(contents.opaque, UNKNOWN),
    }


def is_of_another_catalogue(claims: Sequence[Claim], identity: dict[str, str], piece: Piece) -> bool:
    """Whether the piece is of this run, but of other versions of the catalogue's claims. If so, warn.

    A release may rewrite those claims, or add to them. The user cannot undo that, so it is no reason to
    refuse the checkpoint.
    """
    saved = piece.identity
    if saved == identity or not all(map(_is_in_catalogue, claims)):
        return False
    if any(saved.get(key) != identity[key] for key in ("command or number of cases", "seed")):
        return False
    if not set(saved.get("claim", "").split()) <= {claim.name for claim in claims}:
        return False
    note = "saved work must be done again: it is from another release of the catalogue, or another depth"
    warn(note, RunWarning)
    return True


def _is_in_catalogue(claim: Claim) -> bool:
    return isinstance(origins.get(claim), str)


def worker_identity(claim: Claim, settings: Settings) -> dict[str, str]:
    """What a worker's copy of a claim must share with the caller's. The keys follow "has another"."""
    identity = {"space": digest(space_signature(claim, settings))}
    if _is_in_catalogue(claim):  # which comes with the version
        return identity
    contents = Contents("worker", without_logs=True)
    code = contents.digest((claim.function, claim.space(settings.deep).parts))
    identity |= {f"value of {name}": value for name, value in contents.variables.items()}
    return identity | {"code or data": code} | dict.fromkeys(contents.opaque, UNKNOWN)


def space_signature(claim: Claim, settings: Settings) -> list[object]:
    return [[part.signature() for part in claim.space(settings.deep).parts], sorted(claim.invariant)]


def source_texts(claim: Claim) -> list[object]:
    """The text of the claim's file and of its helpers, if it was loaded from a file."""
    origin = origins.get(claim)
    return [origin.source, origin.helpers] if isinstance(origin, ClaimFile) else []


def source_files(claim: Claim) -> set[str]:
    """The paths of the files in `source_texts`."""
    if not isinstance(origin := origins.get(claim), ClaimFile):
        return set()
    folder = Path(origin.path).resolve().parent
    return {origin.path, *(str(folder / name) for name, _ in origin.helpers)}
