"""Finished work on disk. A checkpoint is a folder of pieces, each written whole, so jobs can share it."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactpma.runtime.atomic import write_text
from exactpma.runtime.errors import InputError, RunWarning, option, warn
from exactpma.runtime.watching import UNKNOWN, file_digest

FORMAT, VERSION = "exactpma-checkpoint", 2
Place = str | os.PathLike[str]


@dataclass(frozen=True)
class RunOptions:
    """How a run is spread over time and machines."""

    checkpoint: Place | None = None
    """The folder in which to save finished work, and from which to resume."""
    shard: tuple[int, int] | None = None
    """(r, m): do only the r-th of m shares, counted from 0."""
    merge: tuple[Place, ...] = ()
    """Checkpoints to add up, in place of any work."""
    scheduler: str | None = None
    """The address of a Dask scheduler."""

    def __post_init__(self) -> None:
        match self.shard:
            case None:
                pass
            case (int(r), int(m)) if 0 <= r < m:
                pass
            case _:
                raise InputError(f"the shard is {self.shard}; give r and m with r from 0 to m - 1")
        if self.merge and (self.shard or self.checkpoint or self.scheduler):
            others = ", ".join(option(name, ...) for name in ("shard", "checkpoint", "scheduler"))
            raise InputError(f"{option('merge', ...)} only adds up saved work; drop {others}")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Piece:
    """One file of a checkpoint."""

    path: Path
    version: int
    identity: dict[str, str]
    """Of the run that saved it."""
    work: Any
    files: dict[str, str]
    """The digest of each file that the work read."""


class Checkpoint:
    """The pieces of one run. A piece whose identity differs from this one, under any key, is refused.

    A key whose value is `UNKNOWN` matches nothing. `upgrade` is given the pieces of format version 1, and
    returns those that can be used, as they would be saved today. A piece that `is_outdated` is passed over,
    and its work is done again.
    """

    def __init__(
        self,
        options: RunOptions,
        identity: Mapping[str, str],
        upgrade: Callable[[list[Piece]], list[Piece]] = list,
        is_outdated: Callable[[Piece], bool] = lambda piece: False,
    ) -> None:
        self._options, self._identity = options, dict(identity)
        self._upgrade, self._is_outdated = upgrade, is_outdated
        self._files: dict[str, str] = {}
        self._folder = None if options.checkpoint is None else Path(options.checkpoint)
        if self._folder:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(
                    f"cannot keep a checkpoint in {self._folder}: {error.strerror}; name a folder"
                ) from error
            if not os.access(self._folder, os.W_OK):
                raise InputError(f"cannot write in {self._folder}; choose another folder for the checkpoint")

    def saved(self) -> Iterator[Any]:
        """The work in every piece."""
        pieces: list[Piece] = []
        for place in map(Path, self._options.merge or ([self._folder] if self._folder else [])):
            files = sorted(place.glob("piece-*.json")) if place.is_dir() else [place]
            if self._options.merge and not files:
                raise InputError(f"{place} holds no saved work; give the folder of a checkpoint")
            pieces += (piece for piece in map(_read_piece, files) if not self._is_outdated(piece))
        current = [piece for piece in pieces if piece.version == VERSION]
        older = [piece for piece in pieces if piece.version != VERSION]
        for piece in current + (self._upgrade(older) if older else []):
            self._require_same_run(piece)
            yield piece.work

    def depends_on(self, files: Mapping[str, str]) -> None:
        """Note the files that the work has read, with their digests from `watching`."""
        for path, content in files.items():
            before = self._files.get(path)
            self._files[path] = content if before in (None, content) else UNKNOWN
            if self._folder and self._files[path] == UNKNOWN and before != UNKNOWN:
                note = f"this run reads {path}, which may change unseen, so it cannot be resumed"
                warn(note, RunWarning)

    def _require_same_run(self, piece: Piece) -> None:
        mend = "use a new folder, or undo the change"
        for key in self._identity | piece.identity:
            if piece.identity.get(key) != self._identity.get(key):
                raise InputError(f"{piece.path} was saved with another {key}; {mend}")
        for source, content in (piece.identity | piece.files).items():
            if content == UNKNOWN:
                raise InputError(
                    f"{piece.path} rests on {source}, which may have changed; use a new folder, and read the "
                    "data into lists or arrays before the run"
                )
        for name, content in piece.files.items():
            if file_digest(name) != content:
                raise InputError(f"{piece.path} was saved with another content of {name}; {mend}")

    def save(self, name: str, work: object) -> None:
        if self._folder:
            piece = {"format": FORMAT, "version": VERSION, "run": self._identity, "work": work}
            if self._files:
                piece["files"] = self._files
            piece["sha256"] = _checksum(piece)
            write_text(self._folder / f"piece-{name}.json", json.dumps(piece) + "\n")


def _read_piece(path: Path) -> Piece:
    try:
        piece = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the name") from error
    except (ValueError, RecursionError):
        piece = None
    if not isinstance(piece, dict) or piece.get("format") != FORMAT:
        raise InputError(f"{path} is not a piece of a checkpoint; give the folder of a checkpoint")
    if (version := piece.get("version")) not in (1, VERSION):
        raise InputError(f"{path} has format version {version}, not {VERSION}; upgrade exactpma")
    if not isinstance(piece.get("run"), dict) or piece.get("sha256") != _checksum(piece):
        raise InputError(f"{path} is damaged; delete it, and its work will be done again")
    return Piece(path, version, piece["run"], piece.get("work"), piece.get("files", {}))


def _checksum(piece: Mapping[str, object]) -> str:
    return digest([piece["run"], piece.get("work"), *([piece["files"]] if "files" in piece else [])])
