"""The step that upgrades a checkpoint of release 0.1.0 or 0.2.0. No other part of `claims` knows of them.

__init__.py    `upgrade`, which keeps the saved work that is still sound
identities.py  the identities that those releases gave a run
soundness.py   whether a claim avoids all that they got wrong

The files on disk are never changed. Work that is left out is done again, and a note says why.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from exactpma.claims.definition import Claim
from exactpma.claims.migrations.identities import identity_in_0_1_0, identity_in_0_2_0
from exactpma.claims.migrations.soundness import doubt_about
from exactpma.claims.stages import Settings
from exactpma.claims.stages.planning import plan
from exactpma.claims.stages.proving import Proving
from exactpma.runtime.checkpoints import Piece
from exactpma.runtime.errors import RunWarning, warn
from exactpma.tracing.paths import NotTraced

SavedSpan = dict[str, Any]

_QUESTION = ("claim", "command or number of cases", "seed")  # these keys have not changed


def upgrade(
    claims: Sequence[Claim], settings: Settings, identity: dict[str, str], pieces: list[Piece]
) -> list[Piece]:
    """The old pieces as this release would have saved them, under today's `identity` of the run."""
    upgraded = []
    notes: dict[str, None] = {}
    expected: dict[str, dict[str, str]] = {}
    for piece in pieces:
        if any(piece.identity.get(key) != identity[key] for key in _QUESTION):
            return [piece]  # it belongs to another run, and the checkpoint refuses it
        release = piece.identity.get("version of exactpma", "0.2.0")
        if release not in expected:
            recipe = identity_in_0_1_0 if release == "0.1.0" else identity_in_0_2_0
            expected[release] = recipe(claims, settings)
        is_same = expected[release].items() <= piece.identity.items()
        work = []
        for claim, spans in zip(claims, piece.work, strict=True):
            doubt = doubt_about(claim, settings, release)
            if not doubt and not is_same:
                doubt = "its code, data or space is not known to be the same"
            if not doubt and set(piece.files.values()) - {"no file"}:
                doubt = "it reads files"
            doubts = [doubt or _doubt_about_span(claim, settings, span) for span in spans]
            # 0.1.0 had one engine, which took the cases as the space lists them.
            work.append([{"order": "listed"} | s for s, d in zip(spans, doubts, strict=True) if not d])
            for reason in filter(None, doubts):
                notes[f"work that {release} saved on {claim.name} must be done again: {reason}"] = None
        if any(work):
            upgraded.append(replace(piece, identity=identity, work=work))
    for note in notes:
        warn(note, RunWarning)
    return upgraded


def _doubt_about_span(claim: Claim, settings: Settings, span: SavedSpan) -> str | None:
    number, order = int(span["stage"]), span.get("order", "listed")
    if span.get("floats"):
        return "a float took part"
    if int(span["restricted"]):
        return "its proof assumed that no divisor is zero"
    if order == "listed" and claim.space(settings.deep).parts[number].orbits(claim.invariant):
        return "it relied on a symmetry that was only tested"  # the Python engine's orbits had this name too
    if settings.search_cases and span["refuted"]:
        return "the search may now take another path to its counterexample"
    units = int(span["stop"]) - int(span["start"])
    has_walks = order in ("guided", "listed") and int(span["examined"]) > units
    if settings.search_cases and has_walks and span.get("values"):
        return "the search may now take another path to its best case"
    if order == "proofs" and not _proofs_hold(claim, settings, number, span["decisions"]):
        return "the checker does not confirm its proof for today's formula"
    return None


def _proofs_hold(claim: Claim, settings: Settings, number: int, decisions: list[dict[str, Any]]) -> bool:
    from exactpma import certificates
    from exactpma.checker import recheck

    stage = plan(claim, settings, number)
    for decision in decisions:
        if not isinstance(stage, Proving) or decision["verdict"] != "proved" or not decision["proof"]:
            return False
        try:
            formula, hazards = stage.formulas(int(decision["unit"]))
            if hazards:  # those releases kept no proof that the function raises no error
                return False
            if not recheck(json.dumps(certificates.proof(claim.name, "", formula, decision["proof"]))).valid:
                return False
        except (NotTraced, ValueError):  # the checker refuses steps that name nodes which the formula lacks
            return False
    return True
