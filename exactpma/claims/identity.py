"""What identifies a run, so that a checkpoint is resumed only if all that its claims read is unchanged."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from exactpma import __version__
from exactpma.claims import released_identity
from exactpma.claims.contents import Contents
from exactpma.claims.definition import Claim
from exactpma.claims.loading import ClaimFile, origins
from exactpma.claims.stages.counts import Settings
from exactpma.runtime.checkpoints import Checkpoint, Earlier, RunOptions, digest
from exactpma.runtime.errors import RunWarning
from exactpma.runtime.watching import UNKNOWN
from exactpma.spaces.grid import Grid
from exactpma.spaces.parts import Filtered, Part

_RELEASED_KEY = "version of exactpma"


def space_digest(claim: Claim, settings: Settings) -> str:
    """What a worker must agree on."""
    return digest([__version__, _space(claim, settings)])


def checkpoint_for(claims: Sequence[Claim], settings: Settings, options: RunOptions) -> Checkpoint:
    """The checkpoint of these claims. The keys of its name say what differs in a refusal."""
    if options.checkpoint is None and not options.merge:
        return Checkpoint(options, {})
    command = settings.goal or ("search" if settings.search_cases else "verify")
    question = {
        "claim": " ".join(claim.name for claim in claims),
        "command or number of cases": f"{command} {settings.search_cases}"
        if settings.search_cases
        else command,
        "seed": str(settings.seed),
    }
    contents = Contents(file for claim in claims for file in _files(claim))
    code = contents.digest(
        [(_texts(claim), claim.function, claim.space(settings.deep).parts) for claim in claims]
    )
    run = question | {"space": digest([_space(claim, settings) for claim in claims])}
    run |= {f"code, or another value of {name}": own for name, own in contents.named.items()}
    run |= {"code": code} | dict.fromkeys(contents.opaque, UNKNOWN)
    if contents.opaque and not options.merge:
        warnings.warn(
            f"this run reads {contents.opaque[0]}, which may change unseen, so it cannot be resumed",
            RunWarning,
            stacklevel=1,
        )

    # The run may change what its claims read, but saved work is looked at before it starts.
    @cache
    def released() -> Earlier:
        spaces = [(claim, claim.space(settings.deep)) for claim in claims]
        codes = [[*_texts(c), *released_identity.code_key(c, space, _files(c))] for c, space in spaces]
        keys = {
            "space": digest([released_identity.space_key(*pair) for pair in spaces]),
            "code": digest(codes),
        }
        overlooked = [f"it could not tell a change in {name}" for name in contents.opaque + contents.subtle]
        if any(_gains_row_negation(part, claim.invariant) for claim, space in spaces for part in space.parts):
            overlooked.append("it did not use row negation, which makes the run far shorter")
        return Earlier(
            {_RELEASED_KEY: released_identity.VERSION} | question | keys, next(iter(overlooked), None)
        )

    def earlier(saved: Mapping[str, str]) -> Earlier | None:
        return released() if _RELEASED_KEY in saved else None

    return Checkpoint(options, run, earlier)


def _space(claim: Claim, settings: Settings) -> list[Any]:
    return [[part.signature() for part in claim.space(settings.deep).parts], sorted(claim.invariant)]


def _texts(claim: Claim) -> list[Any]:
    origin = origins.get(claim)
    return [origin.source, origin.helpers] if isinstance(origin, ClaimFile) else []


def _files(claim: Claim) -> set[str]:
    """Those of which `_texts` has the text."""
    if not isinstance(origin := origins.get(claim), ClaimFile):
        return set()
    folder = Path(origin.path).resolve().parent
    return {origin.path, *(str(folder / name) for name, _ in origin.helpers)}


def _gains_row_negation(part: Part, invariant: frozenset[str]) -> bool:
    """Version 0.1.0 negated rows only of a zero diagonal, and so numbered other orbits than these."""
    orbits = part.orbits(invariant) if "row-negation" in invariant else None
    while isinstance(part, Filtered):
        part = part.base
    if not orbits or "row-negation" not in orbits.symmetries or not isinstance(part, Grid):
        return False
    return any(slot.size != 1 for slot in part.slots if slot.i == slot.j)
