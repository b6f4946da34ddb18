"""Finished work on disk. A checkpoint is a folder of pieces, each written whole, so jobs can share it."""

import hashlib
import json
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactpma.runtime.atomic import write_text
from exactpma.runtime.errors import InputError, RunWarning
from exactpma.runtime.watching import UNKNOWN, file_digest

FORMAT, VERSION = "exactpma-checkpoint", 1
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
            raise InputError("--merge only adds up saved work; drop --shard, --checkpoint and --scheduler")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Earlier:
    """The name that version 0.1.0 gave this run, and what that name overlooked, if anything."""

    run: Mapping[str, str]
    overlooked: str | None = None


class Checkpoint:
    """The pieces of one run. `run` names it: a piece that differs under any of its keys is refused.

    A key whose value is `UNKNOWN` matches nothing. `earlier` is asked about the name in each piece, and
    answers None unless that name is of the earlier kind.
    """

    def __init__(
        self,
        options: RunOptions,
        run: Mapping[str, str],
        earlier: Callable[[Mapping[str, str]], Earlier | None] = lambda saved: None,
    ) -> None:
        self._options, self._run, self._earlier = options, dict(run), earlier
        self._files: dict[str, str] = {}
        self._noted: set[str] = set()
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
        for place in map(Path, self._options.merge or ([self._folder] if self._folder else [])):
            files = sorted(place.glob("piece-*.json")) if place.is_dir() else [place]
            if self._options.merge and not files:
                raise InputError(f"{place} holds no saved work; give the folders written by --checkpoint")
            for path in files:
                piece = self._read(path)
                if self._is_usable(path, piece):
                    yield piece["work"]

    def depends_on(self, files: Mapping[str, str]) -> None:
        """Note the files that the work has read, with their digests from `watching`."""
        for path, content in files.items():
            if self._files.setdefault(path, content) != content:
                self._files[path] = UNKNOWN
            if self._folder and self._files[path] == UNKNOWN:
                self._note(f"this run reads {path}, which may change unseen, so it cannot be resumed")

    def _note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            warnings.warn(text, RunWarning, stacklevel=1)

    def _read(self, path: Path) -> Any:
        try:
            piece = json.loads(path.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; check the name") from error
        except (ValueError, RecursionError):
            piece = None
        if not isinstance(piece, dict) or piece.get("format") != FORMAT:
            raise InputError(f"{path} is not a piece of a checkpoint; give what --checkpoint wrote")
        if piece.get("version") != VERSION:
            raise InputError(
                f"{path} has format version {piece.get('version')}, not {VERSION}; upgrade exactpma"
            )
        run = piece.get("run")
        if not isinstance(run, dict) or piece.get("sha256") != _seal(piece):
            raise InputError(f"{path} is damaged; delete it, and its work will be done again")
        return piece

    def _is_usable(self, path: Path, piece: Mapping[str, Any]) -> bool:
        run, files, earlier = piece["run"], piece.get("files", {}), self._earlier(piece["run"])
        own = earlier.run if earlier else self._run
        if differing := [key for key in {**own, **run} if run.get(key) != own.get(key)]:
            raise InputError(
                f"{path} was saved with another {differing[0]}; use a new folder, or undo the change"
            )
        if unknown := [key for key, value in (run | files).items() if value == UNKNOWN]:
            raise InputError(
                f"{path} rests on {unknown[0]}, which may have changed; use a new folder, and read the data "
                "into lists or arrays before the run"
            )
        if changed := [name for name, content in files.items() if file_digest(name) != content]:
            raise InputError(
                f"{path} was saved with another content of {changed[0]}; use a new folder, or undo the change"
            )
        if earlier and earlier.overlooked:
            self._note(
                f"the work that version 0.1.0 saved in {path.parent} is left out, and must be done again: "
                f"{earlier.overlooked}"
            )
            return False
        return True

    def save(self, name: str, work: Any) -> None:
        if self._folder:
            piece: dict[str, Any] = {"format": FORMAT, "version": VERSION, "run": self._run, "work": work}
            piece |= {"files": self._files} if self._files else {}
            write_text(
                self._folder / f"piece-{name}.json", json.dumps(piece | {"sha256": _seal(piece)}) + "\n"
            )


def _seal(piece: Mapping[str, Any]) -> str:
    return digest([piece["run"], piece.get("work"), *([piece["files"]] if "files" in piece else [])])
